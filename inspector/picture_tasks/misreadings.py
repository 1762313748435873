"""The ways in which a reader can get a picture wrong, and the graph that the reader then has in mind."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from msgspec import Struct, structs

from inspector.picture_tasks.graph import Edge, EdgeText, Graph

# Many flaws deceive only a reader who looks at one place, because the rest of the edge gives them away.
#   "whole"      The reader has the wrong graph.
#   "route"      A reader who sets out from the node `at` takes an edge to point the other way.
#   "direction"  Counting the arrows into or out of the node `at` takes an edge to point the other way.
#   "lines"      Counting the lines at the node `at` misses an edge.
#   "heads"      Counting the arrowheads at the node `at` misses an edge.
#   "text"       Looking up one edge's text finds another's.
Extent: TypeAlias = Literal["whole", "route", "direction", "lines", "heads", "text"]


class Misreading(Struct, frozen=True, omit_defaults=True):
    """The reader misses the edges numbered in `dropped`, and sees those in `added` in their place."""

    dropped: tuple[int, ...] = ()
    added: tuple[Edge, ...] = ()
    extent: Extent = "whole"
    at: int | None = None
    missed_node: int | None = None

    def moves_texts(self, graph: Graph) -> bool:
        """Whether the edges are read rightly, and only their texts are mixed up."""
        before = [graph.ends(graph.edges[number]) for number in self.dropped]
        return bool(before) and before == list(map(graph.ends, self.added))

    def applied_to(self, graph: Graph) -> Graph:
        """The graph as it is misread. Nodes keep their positions, unless one of them is missed."""
        if self.extent != "whole":
            return _MisreadInOnePlace(**structs.asdict(graph), misreading=self)
        edges = [
            *(edge for number, edge in enumerate(graph.edges) if number not in self.dropped),
            *self.added,
        ]
        kept = [node for node in range(len(graph.nodes)) if node != self.missed_node]
        return structs.replace(
            graph,
            nodes=tuple(graph.nodes[node] for node in kept),
            edges=tuple(
                structs.replace(edge, source=kept.index(edge.source), target=kept.index(edge.target))
                for edge in edges
                if self.missed_node not in (edge.source, edge.target)
            ),
        )


class _MisreadInOnePlace(Graph, frozen=True, kw_only=True):
    """The true graph, which answers wrongly when a solver asks about one place."""

    misreading: Misreading

    def edges_at(self, node: int, mode: str = "degree") -> tuple[int, ...]:
        is_misled = self.misreading.extent == "route"
        return self.counted_at(node, mode) if is_misled else Graph.edges_at(self, node, mode)

    def counted_at(self, node: int, mode: str) -> tuple[int, ...]:
        found, misread = set(Graph.edges_at(self, node, mode)), self.misreading
        if node == misread.at:
            if misread.extent in ("route", "direction") and mode in ("in_degree", "out_degree"):
                found ^= set(misread.dropped)
            elif misread.extent == "lines" or (misread.extent == "heads" and mode == "in_degree"):
                found -= set(misread.dropped)
        return tuple(sorted(found))

    def text_of(self, edge: int) -> EdgeText | None:
        if self.misreading.extent == "text" and edge in self.misreading.dropped:
            return self.misreading.added[0].text
        return self.edges[edge].text


def turned(graph: Graph, edges: Iterable[int], extent: Extent = "whole", at: int | None = None) -> Misreading:
    """The edges seem to point the other way."""
    numbers = tuple(edges)
    added = (structs.replace(edge, source=edge.target, target=edge.source) for edge in _edges(graph, numbers))
    return Misreading(numbers, tuple(added), extent, at)


def rerouted(graph: Graph, *routes: tuple[int, int, int]) -> Misreading:
    """Each route is an edge's number, and the source and the target that the edge seems to have.

    An edge with two routes is read as two edges. A route along an edge that is there anyway adds nothing.
    """
    dropped = tuple(dict.fromkeys(number for number, _, _ in routes))
    present = {graph.ends(edge) for number, edge in enumerate(graph.edges) if number not in dropped}
    added, has_text = [], set()
    for number, source, target in routes:
        edge = structs.replace(graph.edges[number], source=source, target=target, control=None)
        if source != target and graph.ends(edge) not in present:
            added.append(structs.replace(edge, text=None) if number in has_text else edge)
            has_text.add(number)
    return Misreading(dropped, tuple(added))


def text_taken(graph: Graph, edge: int, owner: int) -> Misreading:
    """A reader who looks for the text of `edge` finds that of `owner`."""
    return Misreading((edge,), (_with_text_of(*_edges(graph, (edge, owner))),), "text")


def texts_swapped(graph: Graph, one: int, other: int) -> Misreading:
    first, second = _edges(graph, (one, other))
    return Misreading((one, other), (_with_text_of(first, second), _with_text_of(second, first)))


def _edges(graph: Graph, numbers: Iterable[int]) -> list[Edge]:
    return [graph.edges[number] for number in numbers]


def _with_text_of(edge: Edge, owner: Edge) -> Edge:
    return structs.replace(edge, text=owner.text, weight=owner.weight)
