"""The graph of one picture, and the question about it."""

from typing import TypeAlias

from msgspec import Struct

Point: TypeAlias = tuple[float, float]
Box: TypeAlias = tuple[float, float, float, float]
Segment: TypeAlias = tuple[Point, Point]


class Node(Struct, frozen=True):
    label: str
    center: Point
    box: Box


class Edge(Struct, frozen=True):
    """`source` and `target` are positions in the list of nodes. An arc has a control point."""

    source: int
    target: int
    control: Point | None = None


class Style(Struct, frozen=True):
    """How the graph is drawn, under the keys of `render_spec.style`. The defaults are Trace's."""

    node_shape_variant: str = "circle"
    edge_width_px: float = 4.5
    arrow_length_px: float = 12
    arrow_half_width_px: float = 7
    # If false, an edge ends half a box width from the centre, whatever the glyph's shape.
    edges_meet_outline: bool = False


class Graph(Struct, frozen=True):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    directed: bool
    queried: int
    mode: str
    style: Style
    size: tuple[int, int]
    panel: Box

    def counts(self, edge: Edge, node: int | None = None) -> bool:
        """Whether the edge adds to the node's degree in the asked mode. The default is the queried node."""
        node = self.queried if node is None else node
        leaves, enters = edge.source == node, edge.target == node
        return {"in_degree": enters, "out_degree": leaves}.get(self.mode, leaves or enters)

    def degree(self, node: int) -> int:
        """The node's degree in the mode that the question asks for."""
        return sum(self.counts(edge, node) for edge in self.edges)

    @property
    def counted(self) -> tuple[Edge, ...]:
        return tuple(edge for edge in self.edges if self.counts(edge))

    @property
    def answer(self) -> int:
        return self.degree(self.queried)

    @property
    def annotation(self) -> tuple[Segment, ...]:
        return tuple((self.nodes[e.source].center, self.nodes[e.target].center) for e in self.counted)
