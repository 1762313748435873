"""Compares the answers, annotations and degrees that a record stores with what its edges give."""

import math
from collections.abc import Iterable, Iterator

from inspector.base.words import counted, listed, quoted
from inspector.picture_tasks.contract import DEGREES
from inspector.picture_tasks.findings import Finding, box_around, edge_name, error, node_name
from inspector.picture_tasks.geometry import as_points
from inspector.picture_tasks.graph import Box, Graph
from inspector.picture_tasks.records.annotations import (
    MARK_NOUNS,
    Mark,
    Marks,
    mark_kind,
    read_marks,
    witness_marks,
)
from inspector.picture_tasks.records.instance import Instance, answer_text
from inspector.picture_tasks.records.schema import NodeEntity, Row, Trace

# Coordinates may have been rounded to whole pixels, in x and in y.
_ROUNDING = 0.71


def stored_value_findings(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    yield from _answers(instance, row, trace)
    yield from _annotations(instance, row, trace)
    if instance.question.annotation == "segment_set":
        yield from _counted_marks(instance, trace)
    mode = _meaning_of_degree(instance, trace)
    for number, node in enumerate(trace.nodes):
        yield from _node_degrees(instance, number, node, mode, trace)
    yield from _totals(instance.graph, trace)


def _answers(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    question, true, place = instance.question, instance.witness.answer, instance.place
    truth = f'the graph gives {answer_text(true)} for "{question.title}"'
    stored = {
        "answer_gt": instance.answer,
        "the trace's answer_gt": trace.answer_gt and trace.answer_gt.value,
    }
    if question.is_degree:
        name = node_name(instance.graph, instance.queried[0])
        truth = f"the edges give node {name} {question.title} {true}"
        stored["target_degree"] = trace.execution_trace.target_degree
        stored["witness_symbolic.count"] = trace.witness_symbolic.count
    for name, value in stored.items():
        if value is not None and (value != true or isinstance(value, bool)):
            yield error("answer-wrong", f"The answer in {name} is {answer_text(value)}, but {truth}.", place)
            return
    if question.is_degree and true not in DEGREES:
        yield error("answer-wrong", f"The answer is {true}; the task allows 0 to 4.", place)
    wanted = "string" if isinstance(true, str) else "integer"
    for answer in filter(None, (row.answer_gt, trace.answer_gt)):
        if answer.type != wanted:
            yield error(
                "answer-wrong", f'The answer\'s type is {quoted(answer.type)}, not "{wanted}".', place
            )
            return


def _annotations(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    form = instance.question.annotation
    for annotation in filter(None, (row.annotation_gt, trace.annotation_gt)):
        if annotation.type != form:
            message = f'The annotation\'s type is {quoted(annotation.type)}, not "{form}".'
            yield error("annotation-wrong", message, instance.place)
            return
    copies = {"the trace's annotation_gt": trace.annotation_gt and trace.annotation_gt.value}
    copies |= {
        f"projected_annotation.{k}": trace.projected_annotation.get(k) for k in (form, f"pixel_{form}")
    }
    stored = {name: read_marks(form, value) for name, value in copies.items() if value is not None}
    for name, marks in {"annotation_gt": instance.annotation, **stored}.items():
        if marks is None:
            yield error("annotation-wrong", f"The value of {name} is not a {form}.", instance.place)
            return
        if finding := _annotation_fault(instance, name, marks):
            yield finding
            return


def _annotation_fault(instance: Instance, name: str, marks: Marks) -> Finding | None:
    graph, witness, form = instance.graph, instance.witness, instance.question.annotation
    kind = mark_kind(form)
    parts = (
        [f"node {node_name(graph, node)}" for node in witness.nodes]
        if kind == "point"
        else [f"edge {edge_name(graph, edge)}" for edge in witness.edges]
    )
    wanted = list(zip(parts, witness_marks(graph, witness, form), strict=True))
    for position, mark in enumerate(marks):
        forward = [each for each in wanted if _same(mark, each[1])]
        backward = [each for each in wanted if kind == "segment" and _same(mark[2:] + mark[:2], each[1])]
        if form == "point_sequence" and forward and forward[0] != wanted[0]:
            why = f"is at {forward[0][0]}, but {wanted[0][0]} comes next on the path"
        elif forward or (backward and not graph.directed):
            wanted.remove((forward or backward)[0])
            continue
        elif backward:
            why = f"runs against {backward[0][0]}: the source comes first"
        else:
            why = "marks nothing that the answer rests on, or repeats a mark"
        message = f"{MARK_NOUNS[kind].capitalize()} {position} of {name} {why}."
        return error("annotation-wrong", message, _around(mark))
    for part, mark in wanted:
        message = f"The answer rests on {part}, which has no {MARK_NOUNS[kind]} in {name}."
        return error("annotation-wrong", message, _around(mark))
    return None


def _same(one: Mark, other: Mark) -> bool:
    return all(math.dist(one[at : at + 2], other[at : at + 2]) <= _ROUNDING for at in range(0, len(one), 2))


def _around(mark: Mark) -> Box:
    return box_around(as_points(list(zip(mark[::2], mark[1::2], strict=True))))


def _counted_marks(instance: Instance, trace: Trace) -> Iterator[Finding]:
    graph, edges = instance.graph, instance.witness.edges
    for number, entity in enumerate(trace.edges):
        if entity.is_counted not in (None, number in edges):
            truth = "counts" if number in edges else "does not count"
            message = f"Edge {edge_name(graph, number)} {truth}, but its is_counted says otherwise."
            yield error("annotation-wrong", message, box_around(as_points(list(graph.segment(number)))))
    matching = trace.execution_trace.matching_edges
    true = [(edge.node_u_label, edge.node_v_label) for n, edge in enumerate(trace.edges) if n in edges]
    if matching is not None and _pairs(graph, matching) != _pairs(graph, true):
        message = "The trace's matching_edges are not the counted edges."
        yield error("annotation-wrong", message, instance.place)


def _pairs(graph: Graph, pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    return sorted(list(pair) if graph.directed else sorted(pair) for pair in pairs)


def _meaning_of_degree(instance: Instance, trace: Trace) -> str:
    """In Trace's other tasks, a node's "degree" may be its in- or out-degree."""
    graph = instance.graph

    def fits(mode: str) -> int:
        return sum(node.degree == len(graph.edges_at(n, mode)) for n, node in enumerate(trace.nodes))

    is_open = graph.directed and not instance.question.is_degree
    return max(("degree", "in_degree", "out_degree"), key=fits) if is_open else "degree"


def _node_degrees(
    instance: Instance, number: int, node: NodeEntity, mode: str, trace: Trace
) -> Iterator[Finding]:
    graph = instance.graph
    after = sorted(graph.nodes[edge.target].label for edge in graph.edges if edge.source == number)
    before = sorted(graph.nodes[edge.source].label for edge in graph.edges if edge.target == number)
    degrees = {
        "degree": (node.degree, len(graph.edges_at(number, mode))),
        "in_degree": (node.in_degree, len(before) if graph.directed else None),
        "out_degree": (node.out_degree, len(after) if graph.directed else None),
        "queried_degree": (node.queried_degree, len(graph.edges_at(number, instance.question.mode))),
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
