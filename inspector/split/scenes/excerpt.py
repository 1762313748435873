"""The part of a family that is drawn: all of it or, of a large one, what lies around some cases."""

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
    family: ComponentGraph
    nodes: Indices  # sorted, so the cases come first
    ties: Indices
    points: Floats  # for each of `nodes`

    @classmethod
    def of(cls, state: SplitState, family: ComponentGraph, around: Sequence[int] = ()) -> "Excerpt":
        """`around` are cases: one, the two ends of a link, or a path."""
        nodes: Indices = np.arange(family.nodes)
        ties = np.arange(len(family.ties))
        if family.nodes > MOST_NODES:
            nodes = _around(
                state, family, [family.node_of(case) for case in around[: MOST_NODES // 2]] or [0]
            )
            inside = np.zeros(family.nodes, bool)
            inside[nodes] = True
            ties = np.flatnonzero(inside[family.ties[:, 0]] & inside[family.ties[:, 1]])
        # Nodes stay put when a link is declared between two that were already in one component.
        roots = state.index.lead[family.cases.take(family.ties[ties], mode="clip")]
        shaping = ties[~family.is_declared[ties] | (roots[:, 0] != roots[:, 1])]
        return cls(family, nodes, ties, lay_out(len(nodes), positions(nodes, family.ties[shaping])))

    @property
    def is_whole(self) -> bool:
        return len(self.nodes) == self.family.nodes

    @property
    def cases(self) -> Indices:
        return self.family.cases[self.nodes[self.nodes < len(self.family.cases)]]

    @property
    def ends(self) -> Indices:
        """Of each drawn tie, as rows of `points`."""
        return positions(self.nodes, self.family.ties[self.ties])

    @property
    def folded(self) -> Indices:
        """For each drawn node, how many of its ties are not drawn."""
        return self.family.degrees[self.nodes] - np.bincount(self.ends.ravel(), minlength=len(self.nodes))


def _around(state: SplitState, family: ComponentGraph, starts: list[int]) -> Indices:
    """Breadth first, with a few neighbours of each node: those in other partitions of the original first."""
    chosen, waiting = set(starts), deque(starts)
    partition = state.split.partition
    while waiting and len(chosen) < _NODES_AROUND:
        node = waiting.popleft()
        others = family.ties[family.ties_at(node)].sum(axis=1) - node
        here = partition[family.cases[node if node < len(family.cases) else starts[0]]]
        same = partition[family.cases.take(others, mode="clip")] == here
        most = _NEIGHBOURS if waiting else _NEIGHBOURS * 2
        for other in np.concatenate([others[~same][: most * 2 // 3], others[same]])[:most].tolist():
            if other not in chosen:
                chosen.add(other)
                waiting.append(other)
    return np.array(sorted(chosen))
