"""What the checks can find, and how a finding names its place. Scripts rely on the codes, so keep them."""

from typing import Literal, TypeAlias

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from inspector.base.words import quoted, shown
from inspector.picture_tasks.geometry import Points
from inspector.picture_tasks.graph import Box, Edge, Graph
from inspector.picture_tasks.misreadings import Misreading

Severity: TypeAlias = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

TITLES = {
    "record-unreadable": "Record cannot be read",
    "trace-missing": "Trace record is missing",
    "path-outside": "Path leaves the folder",
    "hash-wrong": "Hash is wrong",
    "records-disagree": "Instance and trace disagree",
    "query-wrong": "Query breaks the contract",
    "graph-invalid": "Graph breaks the contract",
    "answer-wrong": "Answer is wrong",
    "annotation-wrong": "Annotation is wrong",
    "degree-wrong": "Stored degree is wrong",
    "prompt-wrong": "Prompt is wrong",
    "prompt-unknown": "Wording is unknown",
    "question-ambiguous": "Question is ambiguous",
    "task-unknown": "Task is unknown",
    "trace-absent": "Export has no trace records",
    "picture-missing": "Picture is missing",
    "picture-unreadable": "Picture cannot be read",
    "picture-too-large": "Picture is too large",
    "picture-mismatch": "Picture is of another graph",
    "node-not-drawn": "Node is not drawn",
    "edge-not-drawn": "Edge is not drawn",
    "edge-not-declared": "Edge is not in the record",
    "arrowhead-wrong": "Arrowhead is wrong",
    "colour-wrong": "Colour is wrong",
    "edges-merge": "Edges merge",
    "arrowhead-hidden": "Arrowhead is hidden",
    "arrowheads-overlap": "Arrowheads overlap",
    "arrowhead-shared": "Arrowhead is shared",
    "edge-through-node": "Edge runs into a node",
    "edge-too-short": "Edge is too short",
    "text-ambiguous": "Text is ambiguous",
    "node-clipped": "Node is clipped",
    "nodes-overlap": "Nodes overlap",
    "label-unreadable": "Label is unreadable",
    "label-wrong": "Label is wrong",
    "node-not-recorded": "Node is not in the record",
    "layout-fallback": "Layout was swapped",
    "picture-repeated": "Picture is repeated",
}
# An instance with one of these was skipped: nothing is known for it or against it.
SKIPPED = frozenset({"task-unknown", "trace-absent"})
_LABEL_LENGTH = 24


class Finding(Struct, frozen=True, gc=False):
    """`place` is a box in the picture, or None for what concerns the instance as a whole.

    Only a flaw in the drawing has a `misreading`: the one that its message speaks of.
    """

    code: str
    severity: Severity
    message: str
    place: Box | None = None
    misreading: Misreading | UnsetType = UNSET


def error(code: str, message: str, place: Box | None = None) -> Finding:
    return Finding(code, "error", message, place)


class UnusableError(Exception):
    """A record or picture cannot be checked any further. `finding` is the error to report."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.finding = error(code, message)


def node_name(graph: Graph, node: int) -> str:
    return quoted(graph.nodes[node].label, _LABEL_LENGTH)


def edge_name(graph: Graph, edge: int) -> str:
    return ends_name(graph, graph.edges[edge])


def ends_name(graph: Graph, edge: Edge) -> str:
    """The name of an edge that need not be in the graph."""
    labels = (shown(graph.nodes[node].label, _LABEL_LENGTH) for node in (edge.source, edge.target))
    return ("→" if graph.directed else "–").join(labels)


def box_around(points: Points, margin: float = 8) -> Box:
    x, y = points.real, points.imag
    box = np.round([x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin]).tolist()
    return box[0], box[1], box[2], box[3]
