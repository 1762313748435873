"""Compares the answers, annotations and degrees that a record stores with what its edges give."""

import math
from collections.abc import Iterable, Iterator, Sequence

from inspector.base.words import counted, listed, quoted
from inspector.degree.contract import DEGREES, QUERY_OF_MODE
from inspector.degree.findings import Finding, box_around, edge_name, error, node_name
from inspector.degree.geometry import as_points
from inspector.degree.graph import Box, Graph, Segment
from inspector.degree.records import NodeEntity, Row, Trace

# Coordinates may have been rounded to whole pixels, in x and in y.
_ROUNDING = 0.71


def stored_value_findings(graph: Graph, row: Row, trace: Trace) -> Iterator[Finding]:
    yield from _answers(graph, row, trace)
    yield from _annotations(graph, row, trace)
    yield from _counted_marks(graph, trace)
    for number, node in enumerate(trace.nodes):
        yield from _node_degrees(graph, number, node, trace)
    yield from _totals(graph, trace)


def _answers(graph: Graph, row: Row, trace: Trace) -> Iterator[Finding]:
    place = graph.nodes[graph.queried].box
    truth = f"the edges give node {node_name(graph, graph.queried)} {QUERY_OF_MODE[graph.mode].title}"
    stored = {
        "answer_gt": row.answer_gt.value,
        "the trace's answer_gt": trace.answer_gt.value if trace.answer_gt else None,
        "target_degree": trace.execution_trace.target_degree,
        "witness_symbolic.count": trace.witness_symbolic.count,
    }
    for name, value in stored.items():
        if value is not None and value != graph.answer:
            yield error(
                "answer-wrong", f"The answer in {name} is {value:g}, but {truth} {graph.answer}.", place
            )
            return
    if graph.answer not in DEGREES:
        yield error("answer-wrong", f"The answer is {graph.answer}; the task allows 0 to 4.", place)
    for answer in filter(None, (row.answer_gt, trace.answer_gt)):
        if answer.type != "integer":
            yield error("answer-wrong", f'The answer\'s type is {quoted(answer.type)}, not "integer".', place)
            return


def _annotations(graph: Graph, row: Row, trace: Trace) -> Iterator[Finding]:
    place = graph.nodes[graph.queried].box
    stored = {
        "annotation_gt": row.annotation_gt.value,
        "the trace's annotation_gt": trace.annotation_gt.value if trace.annotation_gt else None,
        "projected_annotation.segment_set": trace.projected_annotation.segment_set,
        "projected_annotation.pixel_segment_set": trace.projected_annotation.pixel_segment_set,
    }
    for name, segments in stored.items():
        if segments is not None and (finding := _annotation_fault(graph, name, segments)):
            yield finding
            return
    for annotation in filter(None, (row.annotation_gt, trace.annotation_gt)):
        if annotation.type != "segment_set":
            message = f'The annotation\'s type is {quoted(annotation.type)}, not "segment_set".'
            yield error("annotation-wrong", message, place)
            return


def _annotation_fault(graph: Graph, name: str, segments: Sequence[Segment]) -> Finding | None:
    counted_edges = [number for number, edge in enumerate(graph.edges) if graph.counts(edge)]
    wanted = dict(zip(counted_edges, graph.annotation, strict=True))
    for position, segment in enumerate(segments):
        forward = [edge for edge, true in wanted.items() if _same(segment, true)]
        backward = [edge for edge, true in wanted.items() if _same((segment[1], segment[0]), true)]
        if forward or (backward and not graph.directed):
            del wanted[(forward or backward)[0]]
            continue
        why = (
            f"runs against edge {edge_name(graph, backward[0])}: the source comes first"
            if backward
            else "is not a counted edge from centre to centre, or repeats one"
        )
        return error("annotation-wrong", f"Segment {position} of {name} {why}.", _around(segment))
    for edge, segment in wanted.items():
        message = f"The counted edge {edge_name(graph, edge)} has no segment in {name}."
        return error("annotation-wrong", message, _around(segment))
    return None


def _same(one: Segment, other: Segment) -> bool:
    return all(math.dist(a, b) <= _ROUNDING for a, b in zip(one, other, strict=True))


def _around(segment: Segment) -> Box:
    return box_around(as_points(list(segment)))


def _counted_marks(graph: Graph, trace: Trace) -> Iterator[Finding]:
    for number, (edge, entity) in enumerate(zip(graph.edges, trace.edges, strict=True)):
        if entity.is_counted is not None and entity.is_counted != graph.counts(edge):
            truth = "counts" if graph.counts(edge) else "does not count"
            message = f"Edge {edge_name(graph, number)} {truth}, but its is_counted says otherwise."
            ends = graph.nodes[edge.source].center, graph.nodes[edge.target].center
            yield error("annotation-wrong", message, _around(ends))
    matching = trace.execution_trace.matching_edges
    true = [(graph.nodes[edge.source].label, graph.nodes[edge.target].label) for edge in graph.counted]
    if matching is not None and _pairs(graph, matching) != _pairs(graph, true):
        message = "The trace's matching_edges are not the counted edges."
        yield error("annotation-wrong", message, graph.nodes[graph.queried].box)


def _pairs(graph: Graph, pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    return sorted(list(pair) if graph.directed else sorted(pair) for pair in pairs)


def _node_degrees(graph: Graph, number: int, node: NodeEntity, trace: Trace) -> Iterator[Finding]:
    after = sorted(graph.nodes[edge.target].label for edge in graph.edges if edge.source == number)
    before = sorted(graph.nodes[edge.source].label for edge in graph.edges if edge.target == number)
    total = len(after) + len(before)
    degrees = {
        "degree": (node.degree, total),
        "in_degree": (node.in_degree, len(before) if graph.directed else None),
        "out_degree": (node.out_degree, len(after) if graph.directed else None),
        "queried_degree": (node.queried_degree, graph.degree(number)),
    }
    name = node_name(graph, number)
    for key, (stored, true) in degrees.items():
        if stored is not None and stored != true:
            truth = "the graph is undirected" if true is None else f"the edges give {true}"
            yield error("degree-wrong", f"Node {name} has {key} {stored:g}, but {truth}.", node.bbox_xyxy)
            return
    relations = trace.scene_ir.relations
    lists = [("neighbors", node.neighbors, relations.adjacency_by_label, sorted({*after, *before}))]
    if graph.directed:
        lists.append(("successors", node.successors, relations.successors_by_label, after))
        lists.append(("predecessors", node.predecessors, relations.predecessors_by_label, before))
    for key, own, by_label, labels in lists:
        for stored_labels in (own, by_label.get(node.label, ()) if by_label else None):
            if stored_labels is not None and sorted(stored_labels) != labels:
                message = (
                    f"The stored {key} of node {name} are {listed(sorted(stored_labels), 10) or 'none'}, "
                    f"but the edges give {listed(labels, 10) or 'none'}."
                )
                yield error("degree-wrong", message, node.bbox_xyxy)
                return


def _totals(graph: Graph, trace: Trace) -> Iterator[Finding]:
    run = trace.execution_trace
    totals = {"node": (run.node_count, len(graph.nodes)), "edge": (run.edge_count, len(graph.edges))}
    for noun, (stored, true) in totals.items():
        if stored is not None and stored != true:
            message = f"{noun}_count is {stored:g}, but the scene has {counted(true, noun)}."
            yield error("graph-invalid", message)
    stored_edges = trace.scene_ir.relations.edge_labels
    true_edges = [(edge.node_u_label, edge.node_v_label) for edge in trace.edges]
    if stored_edges is not None and _pairs(graph, stored_edges) != _pairs(graph, true_edges):
        yield error("graph-invalid", "The scene's edge_labels are not its edges.")
