"""How hard an instance is, in four components from 0 to 1. The manual defines each."""

import numpy as np

from inspector.degree.contract import DEGREES, NODE_COUNTS
from inspector.degree.generate.stage import MOST_EDGES
from inspector.degree.geometry import GraphGeometry
from inspector.degree.graph import Graph

_DIRECTION_WORK = {"degree": 0.0, "total_degree": 0.5, "in_degree": 1.0, "out_degree": 1.0}
_PIECES = 6


def complexity(figure: GraphGeometry) -> dict[str, float]:
    graph = figure.graph
    nodes, edges = len(graph.nodes), len(graph.edges)
    fewest, most = min(NODE_COUNTS), max(NODE_COUNTS)
    components = {
        "topology_reasoning": (graph.answer / max(DEGREES) + _DIRECTION_WORK[graph.mode]) / 2,
        "visual_scan": (nodes + edges - 2 * fewest) / (most + MOST_EDGES[most] - 2 * fewest),
        "ambiguity": (_uncounted_share(graph) + _near_miss_share(graph)) / 2,
        "clutter": (edges / (nodes * (nodes - 1) / 2) + min(crossings(figure) / edges, 1)) / 2,
    }
    return {name: round(value, 3) for name, value in components.items()}


def crossings(figure: GraphGeometry) -> int:
    """How many pairs of edges cross, with each curve taken as a few straight pieces."""
    last, first = np.split(figure.end_t, 2)
    points = figure.point(figure.edges[:, None], np.linspace(first, last, _PIECES + 1, axis=1))
    starts, steps = points[:, :-1].ravel(), np.diff(points).ravel()
    # Whether the ends of one piece lie on both sides of another.
    left = ((points[:, :, None] - starts) * steps.conj()).imag > 0
    straddles = (left[:, 1:] != left[:, :-1]).reshape(len(starts), len(starts))
    crossed = (straddles & straddles.T).reshape(len(points), _PIECES, len(points), _PIECES).any(axis=(1, 3))
    return int(np.triu(crossed, 1).sum())


def _uncounted_share(graph: Graph) -> float:
    touching = sum(graph.queried in (edge.source, edge.target) for edge in graph.edges)
    return 1 - graph.answer / touching if touching else 0


def _near_miss_share(graph: Graph) -> float:
    answer, nodes = graph.answer, range(len(graph.nodes))
    degrees = [sum(graph.counts(edge, node) for edge in graph.edges) for node in nodes]
    return sum(abs(degree - answer) == 1 for degree in degrees) / (len(nodes) - 1)
