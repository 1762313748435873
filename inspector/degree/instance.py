"""One degree task as people see it: a graph, a question, and the stored answer."""

import math

import msgspec
from msgspec import Struct

from inspector.base.words import quoted
from inspector.degree.contract import QUERY_OF_MODE
from inspector.degree.findings import UnusableError
from inspector.degree.graph import Box, Edge, Graph, Node, Segment, Style
from inspector.degree.records import Row, Trace

# These are far above the contract's limits. A larger graph would only make the checks slow.
_MOST_NODES, _MOST_EDGES = 20, 60
_MARGIN = 40


class Instance(Struct, frozen=True):
    id: str
    graph: Graph
    answer: float
    annotation: tuple[Segment, ...]
    prompts: dict[str, str]
    layout: str
    requested_layout: str
    picture: str | None
    # Notes and titles on the panel, which are no part of the graph.
    decorations: tuple[Box, ...]

    @property
    def query_id(self) -> str:
        return QUERY_OF_MODE[self.graph.mode].id

    @property
    def question(self) -> str:
        label = quoted(self.graph.nodes[self.graph.queried].label, 24)
        return f"What is the {QUERY_OF_MODE[self.graph.mode].title} of node {label}?"


def read_instance(row: Row, trace: Trace) -> Instance:
    """Raises Unusable if the records describe no graph or no question."""
    run = trace.execution_trace
    layout = run.layout_variant_used or run.scene_variant or ""
    panel = trace.render_spec.panel_geometry
    boxes = [panel.title_band_xyxy, *(item.bbox_xyxy for item in panel.context_text_elements)]
    return Instance(
        id=row.instance_id,
        graph=_graph(trace),
        answer=row.answer_gt.value,
        annotation=row.annotation_gt.value,
        prompts=row.prompt_variants or trace.prompts or ({"prompt": row.prompt} if row.prompt else {}),
        layout=layout,
        requested_layout=run.layout_variant_requested or layout,
        picture=row.images[0].path if row.images else None,
        decorations=tuple(box for box in boxes if box),
    )


def _graph(trace: Trace) -> Graph:
    run, spec = trace.execution_trace, trace.render_spec
    nodes = tuple(Node(node.label, node.center_px, node.bbox_xyxy) for node in trace.nodes)
    if len(nodes) > _MOST_NODES or len(trace.edges) > _MOST_EDGES:
        message = f"The graph has {len(nodes):,} nodes and {len(trace.edges):,} edges; 10 nodes are the most."
        raise UnusableError("graph-invalid", message)
    numbers: dict[str, int] = {}
    for number, node in enumerate(nodes):
        if numbers.setdefault(node.label, number) != number:
            raise UnusableError("graph-invalid", f"Two nodes have the label {quoted(node.label)}.")
    for label in (label for edge in trace.edges for label in (edge.node_u_label, edge.node_v_label)):
        if label not in numbers:
            raise UnusableError("graph-invalid", f"An edge ends at {quoted(label)}, which is not a node.")
    if run.query_label not in numbers:
        raise UnusableError("query-wrong", f"The queried node {quoted(run.query_label)} is not in the graph.")
    if run.degree_mode not in QUERY_OF_MODE:
        raise UnusableError("query-wrong", f"{quoted(run.degree_mode)} is not a degree mode.")
    width, height = spec.canvas_size or _size_around(nodes)
    size = round(width), round(height)
    style = {"node_shape_variant": run.node_shape_variant or "circle", **msgspec.to_builtins(spec.style)}
    return Graph(
        nodes=nodes,
        edges=tuple(
            Edge(numbers[e.node_u_label], numbers[e.node_v_label], e.control_px) for e in trace.edges
        ),
        directed=run.graph_directionality == "directed",
        queried=numbers[run.query_label],
        mode=run.degree_mode,
        style=Style(**style),
        size=size,
        panel=spec.panel_geometry.scene_panel_xyxy or (0, 0, *size),
    )


def _size_around(nodes: tuple[Node, ...]) -> tuple[int, int]:
    right, bottom = (max(0, *(node.box[side] for node in nodes)) for side in (2, 3))
    return math.ceil(right) + _MARGIN, math.ceil(bottom) + _MARGIN
