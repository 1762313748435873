"""The part of a graph that is drawn: all of it or, of a large one, what lies around some cases."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Floats, Indices, positions
from inspector.drawing.layout import MOST_NODES, lay_out
from inspector.split.component_graph import ComponentGraph
from inspector.split.state import SplitState

_NODES_AROUND = 70
_NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Excerpt:
    graph: ComponentGraph
    nodes: Indices  # sorted, so the cases come first
    edges: Indices
    points: Floats  # for each of `nodes`

    @classmethod
    def of(cls, state: SplitState, graph: ComponentGraph, around: Sequence[int] = ()) -> "Excerpt":
        """`around` are cases: one, the two ends of a link, or a path."""
        nodes: Indices = np.arange(graph.nodes)
        edges = np.arange(len(graph.edges))
        if graph.nodes > MOST_NODES:
            nodes = _around(state, graph, [graph.node_of(case) for case in around[: MOST_NODES // 2]] or [0])
            inside = np.zeros(graph.nodes, bool)
            inside[nodes] = True
            edges = np.flatnonzero(inside[graph.edges[:, 0]] & inside[graph.edges[:, 1]])
        # Nodes stay put when a link is declared between two that were already in one component.
        roots = state.index.lead[graph.cases.take(graph.edges[edges], mode="clip")]
        shaping = edges[~graph.is_declared[edges] | (roots[:, 0] != roots[:, 1])]
        return cls(graph, nodes, edges, lay_out(len(nodes), positions(nodes, graph.edges[shaping])))

    @property
    def is_whole(self) -> bool:
        return len(self.nodes) == self.graph.nodes

    @property
    def cases(self) -> Indices:
        return self.graph.cases[self.nodes[self.nodes < len(self.graph.cases)]]

    @property
    def ends(self) -> Indices:
        """The two ends of each drawn edge, as rows of `points`."""
        return positions(self.nodes, self.graph.edges[self.edges])

    @property
    def folded(self) -> Indices:
        """For each drawn node, how many of its edges are not drawn."""
        return self.graph.degrees[self.nodes] - np.bincount(self.ends.ravel(), minlength=len(self.nodes))


def _around(state: SplitState, graph: ComponentGraph, starts: list[int]) -> Indices:
    """Breadth first, with a few neighbours of each node: those in other partitions of the original first."""
    chosen, waiting = set(starts), deque(starts)
    partition = state.split.partition
    while waiting and len(chosen) < _NODES_AROUND:
        node = waiting.popleft()
        others = graph.edges[graph.edges_at(node)].sum(axis=1) - node
        here = partition[graph.cases[node if node < len(graph.cases) else starts[0]]]
        same = partition[graph.cases.take(others, mode="clip")] == here
        most = _NEIGHBOURS if waiting else _NEIGHBOURS * 2
        for other in np.concatenate([others[~same][: most * 2 // 3], others[same]])[:most].tolist():
            if other not in chosen:
                chosen.add(other)
                waiting.append(other)
    return np.array(sorted(chosen))
