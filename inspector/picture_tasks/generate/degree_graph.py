"""A generated graph, with the degree question about it."""

from inspector.picture_tasks.graph import Edge, Graph, Segment


class DegreeGraph(Graph, frozen=True, kw_only=True):
    queried: int
    mode: str

    def degree(self, node: int) -> int:
        """The node's degree in the mode that the question asks for."""
        return len(self.edges_at(node, self.mode))

    @property
    def counted(self) -> tuple[Edge, ...]:
        return tuple(self.edges[edge] for edge in self.edges_at(self.queried, self.mode))

    @property
    def answer(self) -> int:
        return self.degree(self.queried)

    @property
    def annotation(self) -> tuple[Segment, ...]:
        return tuple(map(self.segment, self.edges_at(self.queried, self.mode)))
