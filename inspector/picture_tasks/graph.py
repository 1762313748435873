"""The graph of one picture, as its record says that it is drawn."""

from typing import TypeAlias

from msgspec import Struct

Point: TypeAlias = tuple[float, float]
Box: TypeAlias = tuple[float, float, float, float]
Segment: TypeAlias = tuple[Point, Point]
Rgb: TypeAlias = tuple[int, int, int]


class Paint(Struct, frozen=True):
    """A colour that has a meaning in the task, such as "red"."""

    name: str
    rgb: Rgb | None = None


class Node(Struct, frozen=True):
    label: str
    center: Point
    box: Box
    paint: Paint | None = None


class EdgeText(Struct, frozen=True):
    """A word or a weight, drawn in a box that hides what lies under it."""

    text: str
    box: Box
    font_size_px: float


class Edge(Struct, frozen=True):
    """`source` and `target` are positions in the list of nodes. An arc has a control point."""

    source: int
    target: int
    control: Point | None = None
    paint: Paint | None = None
    text: EdgeText | None = None
    weight: float | None = None


class Style(Struct, frozen=True):
    """How the graph is drawn, under the keys of `render_spec.style`. The defaults are Trace's.

    Trace's records state the shape and the font size, but no size of an edge or an arrowhead.
    """

    node_shape_variant: str = "circle"
    edge_width_px: float = 4.5
    arrow_length_px: float = 12
    arrow_half_width_px: float = 7
    # If false, an edge ends half a box width from the centre, whatever the glyph's shape.
    edges_meet_outline: bool = False
    label_font_size_px: float = 20


class Graph(Struct, frozen=True):
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    directed: bool
    style: Style
    size: tuple[int, int]
    panel: Box
    # The nodes that the question or the answer names. A reader must be able to read their labels.
    named: frozenset[int] = frozenset()

    def edges_at(self, node: int, mode: str = "degree") -> tuple[int, ...]:
        """The edges that add to a node's "in_degree" or "out_degree". Any other mode counts both."""
        return tuple(
            number
            for number, edge in enumerate(self.edges)
            if (edge.source == node and mode != "in_degree") or (edge.target == node and mode != "out_degree")
        )

    def counted_at(self, node: int, mode: str) -> tuple[int, ...]:
        """The edges that a reader counts for a node's degree. Only a misread graph leaves one out."""
        return self.edges_at(node, mode)

    def text_of(self, edge: int) -> EdgeText | None:
        """The text that a reader finds for an edge. Only a misread graph gives another edge's."""
        return self.edges[edge].text

    def far_end(self, edge: int, node: int) -> int:
        return self.edges[edge].source + self.edges[edge].target - node

    def ends(self, edge: Edge) -> tuple[int, int]:
        """The source and the target. In an undirected graph, the lower position comes first."""
        ends = edge.source, edge.target
        return ends if self.directed else (min(ends), max(ends))

    def segment(self, edge: int) -> Segment:
        return self.nodes[self.edges[edge].source].center, self.nodes[self.edges[edge].target].center
