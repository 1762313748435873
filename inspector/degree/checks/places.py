"""How a finding names and locates what it is about."""

import numpy as np

from inspector.base.words import quoted, shown
from inspector.degree.geometry import Points
from inspector.degree.graph import Box, Graph

_LABEL_LENGTH = 24


def node_name(graph: Graph, node: int) -> str:
    return quoted(graph.nodes[node].label, _LABEL_LENGTH)


def edge_name(graph: Graph, edge: int) -> str:
    ends = graph.edges[edge].source, graph.edges[edge].target
    return ("→" if graph.directed else "–").join(shown(graph.nodes[n].label, _LABEL_LENGTH) for n in ends)


def around(points: Points, margin: float = 8) -> Box:
    x, y = points.real, points.imag
    box = np.round([x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin]).tolist()
    return box[0], box[1], box[2], box[3]
