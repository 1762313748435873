"""The contract's rules for the query and the graph, and the ties between the two records."""

import math
from collections.abc import Iterator

import msgspec

from inspector.base.words import counted, quoted
from inspector.picture_tasks import contract
from inspector.picture_tasks.findings import Finding, edge_name, error, node_name
from inspector.picture_tasks.records import schema
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.schema import Row, Trace

# A box of whole pixels can lie this far off its centre.
_OFF_CENTRE = 1.5


def structure_findings(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    yield from _query(instance, row, trace)
    yield from _names(instance, row, trace)
    yield from _nodes(instance, trace)
    yield from _edges(instance, trace)
    yield from _layout(instance, trace)


def hash_findings(row: Row, trace: Trace, row_text: bytes, trace_text: bytes) -> Iterator[Finding]:
    """A record without a trace_ref is skipped, because it lacks the values that the hashes are made from."""
    if row.trace_ref is None:
        return
    if row.instance_seed is None and not row.is_exported:
        yield error("record-unreadable", "The instance has no instance_seed.")
    if trace.instance_id not in (None, row.instance_id):
        yield error("records-disagree", "trace_ref leads to the trace record of another instance_id.")
    try:
        if not row.is_exported and schema.instance_id(msgspec.json.decode(row_text)) != row.instance_id:
            yield error("hash-wrong", "instance_id is not the hash of the instance's content.")
        if row_text != trace_text and schema.record_hash(trace_text) != row.trace_ref.trace_record_hash:
            yield error("hash-wrong", "trace_record_hash is not the hash of the trace record.")
    except (ValueError, RecursionError):
        yield error("hash-wrong", "The records hold a value that has no RFC 8785 form, and so no hash.")


def _query(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    run, question = trace.execution_trace, instance.question
    directed = instance.graph.directed if question.directed is None else question.directed
    query_ids = row.query_id, run.query_id, trace.scene_ir.query_id, trace.query_spec.query_id
    directions = run.graph_directionality, trace.scene_ir.relations.graph_directionality
    stated = [
        ("query_id", question.query_id, query_ids),
        ("graph_directionality", "directed" if directed else "undirected", directions),
    ]
    for key, wanted, values in stated:
        if wrong := [value for value in values if value is not None and value != wanted]:
            message = (
                f'{key} is {quoted(wrong[0])}, but the question "{question.title}" goes with "{wanted}".'
            )
            yield error("query-wrong", message, instance.place)


def _names(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    fixed = [
        ("domain", row.domain, contract.DOMAIN),
        ("scene_id", row.scene_id, contract.SCENE),
        ("task_id", trace.scene_ir.task_id, contract.TASK_PREFIX + instance.question.task),
    ]
    if instance.question.is_degree:
        fixed.append(("template_id", trace.query_spec.template_id, contract.PROMPT_BUNDLE))
    for key, value, wanted in fixed:
        if value is not None and value != wanted:
            yield error("query-wrong", f'{key} is {quoted(value)}, not "{wanted}".')
    if row.instance_seed is not None and not 0 <= row.instance_seed < contract.SEED_LIMIT:
        yield error("query-wrong", "instance_seed is not between 0 and 2^53.")


def _nodes(instance: Instance, trace: Trace) -> Iterator[Finding]:
    graph = instance.graph
    if instance.question.is_degree and len(graph.nodes) not in contract.NODE_COUNTS:
        yield error("graph-invalid", f"The graph has {counted(len(graph.nodes), 'node')}; it needs 5 to 10.")
    label_format = trace.execution_trace.label_variant
    if label_format is not None and label_format not in contract.LABEL_FORMATS:
        yield error("graph-invalid", f"{quoted(label_format)} is not a label format.")
        label_format = None
    label_format = label_format or contract.format_of_label(graph.nodes[min(graph.named, default=0)].label)
    misfits = [n for n, node in enumerate(graph.nodes) if not _fits(node.label, label_format)]
    if misfits:
        message = (
            f'The label {node_name(graph, misfits[0])} is not in the picture\'s format, "{label_format}".'
        )
        yield error("graph-invalid", message, graph.nodes[misfits[0]].box)
    for number, node in enumerate(graph.nodes):
        left, top, right, bottom = node.box
        middle = (left + right) / 2, (top + bottom) / 2
        if right <= left or bottom <= top or math.dist(middle, node.center) > _OFF_CENTRE:
            message = f"The box of node {node_name(graph, number)} is not around its centre."
            yield error("graph-invalid", message, node.box)


def _fits(label: str, label_format: str) -> bool:
    if label_format == "letters":
        return label.isalpha() and len(label) == 1
    return bool(label.strip()) and label.isdigit() == (label_format == "numbers")


def _edges(instance: Instance, trace: Trace) -> Iterator[Finding]:
    graph, is_weighted = instance.graph, instance.question.task == "mst_weight"
    # Trace keeps a pair of opposite arrows out of every other task.
    may_return = instance.question.task == "reachable_count"
    seen: set[tuple[int, ...]] = set()
    for number, (edge, entity) in enumerate(zip(graph.edges, trace.edges, strict=True)):
        ends = edge.source, edge.target
        pair = ends if may_return else tuple(sorted(ends))
        faults = {
            "joins a node to itself": edge.source == edge.target,
            "joins two nodes that another edge already joins": pair in seen,
            "has a weight": edge.weight is not None and not is_weighted,
            "has a weight that is not drawn": edge.weight is not None and edge.text is None,
            "is not directed as the graph is": entity.directed not in (None, graph.directed),
        }
        seen.add(pair)
        if fault := next((fault for fault, holds in faults.items() if holds), None):
            yield error(
                "graph-invalid", f"Edge {edge_name(graph, number)} {fault}.", graph.nodes[edge.source].box
            )


def _layout(instance: Instance, trace: Trace) -> Iterator[Finding]:
    used, requested = instance.layout, instance.requested_layout
    if used and used not in contract.LAYOUTS:
        yield error("graph-invalid", f"{quoted(used)} is not a layout.")
    elif trace.execution_trace.scene_variant not in (None, used, requested):
        yield error("graph-invalid", "scene_variant is neither the layout used nor the one requested.")
    if used and used != requested:
        yield Finding(
            "layout-fallback", "note", f"The layout is {quoted(used)}; {quoted(requested)} was requested."
        )
