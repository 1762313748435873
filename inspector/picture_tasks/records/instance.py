"""One task as people see it: a graph, a question, and the stored and the recomputed answer."""

import math
from itertools import islice

import msgspec
from msgspec import Struct

from inspector.base.words import quoted, shown
from inspector.picture_tasks import contract
from inspector.picture_tasks.findings import UnusableError
from inspector.picture_tasks.graph import Box, Edge, EdgeText, Graph, Node, Paint, Style
from inspector.picture_tasks.questions import QUESTIONS, VALUE_TERMS, Question, question_of
from inspector.picture_tasks.records.annotations import Marks, read_marks, scaled, witness_marks
from inspector.picture_tasks.records.schema import EdgeEntity, NodeEntity, Row, Trace
from inspector.picture_tasks.solvers import Witness

# These are above the sizes of Trace's graphs. A larger graph would only make the checks slow.
_MAX_NODES, _MAX_EDGES = 20, 60
_MARGIN = 40
_EDGE_FONT_SIZE = 16
# Trace draws these tasks in other sizes than the rest, and its records do not say so.
_TASK_STYLES: dict[str, dict[str, float]] = {
    "edge_color_count": {"edge_width_px": 5},
    "unique_related_node_label": {"arrow_length_px": 16, "arrow_half_width_px": 10},
}


class Instance(Struct, frozen=True):
    id: str
    graph: Graph
    query: str  # a key of QUESTIONS
    terms: tuple[int | str, ...]  # for each of the question's terms, a node's position or a value
    witness: Witness  # recomputed
    answer: float | str
    annotation: Marks
    layout: str
    requested_layout: str
    picture: str | None
    # Notes and titles on the panel, and the boxes of the edges' texts: all that hides a line.
    decorations: tuple[Box, ...]

    @property
    def question(self) -> Question:
        return QUESTIONS[self.query]

    @property
    def queried(self) -> list[int]:
        """The nodes that the question names."""
        return [term for term in self.terms if isinstance(term, int)]

    @property
    def place(self) -> Box | None:
        """The box of the node that the question is about, if there is one."""
        return self.graph.nodes[self.queried[-1]].box if self.queried else None


def answer_text(answer: object) -> str:
    """An answer for a message: a number as it is, and a text in quotes."""
    if isinstance(answer, str):
        return quoted(answer, 24)
    return f"{answer:g}" if isinstance(answer, float) else shown(str(answer), 24)


def read_instance(row: Row, trace: Trace) -> Instance:
    """Raises UnusableError if the records describe no graph, or no question that it answers."""
    run = trace.execution_trace
    question = _question(row, trace)
    graph = _graph(trace, question)
    terms = tuple(_term(key, graph, trace) for key in question.terms)
    answer, annotation = row.answer, read_marks(row.annotation_gt.type, row.annotation_gt.value)
    if answer is None or annotation is None:
        key = "answer_gt is no number or text" if answer is None else "annotation_gt is not of its type"
        raise UnusableError("record-unreadable", f"The instance cannot be read: the value of {key}.")
    annotation = scaled(annotation, 1 / row.scale[0], 1 / row.scale[1])
    witness = _witness(graph, question, terms, annotation)
    queried = frozenset(term for term in terms if isinstance(term, int))
    named = queried.union(witness.nodes if isinstance(witness.answer, str) else ())
    layout = run.layout_variant_used or run.scene_variant or ""
    panel = trace.render_spec.panel_geometry
    boxes = [panel.title_band_xyxy, *(item.bbox_xyxy for item in panel.context_text_elements)]
    return Instance(
        id=row.instance_id,
        graph=msgspec.structs.replace(graph, named=named),
        query=question.name,
        terms=terms,
        witness=witness,
        answer=answer,
        annotation=annotation,
        layout=layout,
        requested_layout=run.layout_variant_requested or layout,
        picture=row.images[0].path if row.images else None,
        decorations=(*filter(None, boxes), *(edge.text.box for edge in graph.edges if edge.text)),
    )


def _question(row: Row, trace: Trace) -> Question:
    run, task = trace.execution_trace, row.task or trace.scene_ir.task_id or contract.TASK
    if task == contract.TASK:
        if run.degree_mode not in contract.QUERY_OF_MODE:
            raise UnusableError("query-wrong", f"{quoted(run.degree_mode or '')} is not a degree mode.")
        return QUESTIONS[contract.QUERY_OF_MODE[run.degree_mode].id]
    query_id = run.query_id or row.query_id
    question = question_of(task, query_id)
    if question is None:
        raise UnusableError("query-wrong", f"{quoted(query_id or '')} is not a query of {quoted(task, 80)}.")
    if question.directed not in (None, run.graph_directionality == "directed"):
        message = f"The graph is {quoted(run.graph_directionality)}, which does not go with {question.name}."
        raise UnusableError("query-wrong", message)
    return question


def _term(key: str, graph: Graph, trace: Trace) -> int | str:
    """Trace keeps some terms only among the values that it put into the prompt, where a name is in quotes."""
    stated = getattr(trace.execution_trace, key, None)
    if stated is None:
        stated = str(trace.query_spec.prompt_variant.slot_values.get(key, "")).strip('"')
    if stated == "":
        raise UnusableError("query-wrong", f"The trace record has no {key}.")
    if key in VALUE_TERMS:
        return str(stated)
    labels = [node.label for node in graph.nodes]
    if stated not in labels:
        raise UnusableError("query-wrong", f"The queried node {quoted(stated)} is not in the graph.")
    return labels.index(stated)


def _witness(graph: Graph, question: Question, terms: tuple[int | str, ...], stored: Marks) -> Witness:
    """Solves the question. If it has several solutions, returns the one closest to the stored annotation."""
    found = list(islice(question.solve(graph, *terms), None if question.allows_ties else 2))
    if not found or (len(found) > 1 and not question.allows_ties):
        count = "more than one solution" if found else "no solution"
        raise UnusableError("query-wrong", f'The question "{question.title}" has {count} in this graph.')
    return max(found, key=lambda each: len({*witness_marks(graph, each, question.annotation)} & {*stored}))


def _graph(trace: Trace, question: Question) -> Graph:
    run, spec = trace.execution_trace, trace.render_spec
    nodes, edges = tuple(map(_node, trace.nodes)), trace.edges
    if not 0 < len(nodes) <= _MAX_NODES or len(edges) > _MAX_EDGES:
        limits = f"1 to {_MAX_NODES} nodes and up to {_MAX_EDGES} edges can be checked"
        message = f"The graph has {len(nodes):,} nodes and {len(edges):,} edges; {limits}."
        raise UnusableError("graph-invalid", message)
    numbers: dict[str, int] = {}
    for number, node in enumerate(nodes):
        if numbers.setdefault(node.label, number) != number:
            raise UnusableError("graph-invalid", f"Two nodes have the label {quoted(node.label)}.")
    for label in (label for edge in edges for label in (edge.node_u_label, edge.node_v_label)):
        if label not in numbers:
            raise UnusableError("graph-invalid", f"An edge ends at {quoted(label)}, which is not a node.")
    width, height = spec.canvas_size or _size_around(nodes)
    size = round(width), round(height)
    stated = msgspec.to_builtins(spec.style)
    font_size = stated.pop("resolved_edge_text_label_font_size_px", _EDGE_FONT_SIZE)
    style = {"node_shape_variant": run.node_shape_variant or "circle", **_TASK_STYLES.get(question.task, {})}
    return Graph(
        nodes=nodes,
        edges=tuple(_edge(entity, numbers, font_size) for entity in edges),
        directed=run.graph_directionality == "directed",
        style=Style(**(style | stated)),
        size=size,
        panel=spec.panel_geometry.scene_panel_xyxy or (0, 0, *size),
    )


def _node(entity: NodeEntity) -> Node:
    paint = Paint(entity.node_color_name, entity.fill_rgb) if entity.node_color_name else None
    return Node(entity.label, entity.center_px, entity.bbox_xyxy, paint)


def _edge(entity: EdgeEntity, numbers: dict[str, int], font_size: float) -> Edge:
    text = None
    if entity.edge_text_label is not None and entity.label_bbox_xyxy:
        text = EdgeText(entity.edge_text_label, entity.label_bbox_xyxy, font_size)
    elif entity.edge_weight is not None and entity.weight_label_bbox_xyxy:
        text = EdgeText(f"{entity.edge_weight:g}", entity.weight_label_bbox_xyxy, font_size)
    paint = Paint(entity.edge_color_name, entity.edge_color_rgb) if entity.edge_color_name else None
    ends = numbers[entity.node_u_label], numbers[entity.node_v_label]
    return Edge(*ends, entity.control_px, paint, text, entity.edge_weight)


def _size_around(nodes: tuple[Node, ...]) -> tuple[int, int]:
    right, bottom = (max(0, *(node.box[side] for node in nodes)) for side in (2, 3))
    return math.ceil(right) + _MARGIN, math.ceil(bottom) + _MARGIN
