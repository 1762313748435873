"""Bridges and hubs: a single link, or a single case, without which a component falls apart.

Each is rated by how many fewer cases `fewest-moves` would move without it, if nothing is protected.
"""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Flags, Indices, adjacency, distinct
from inspector.base.codes import NONE
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.explain.paths import GroupGraph, LinkEvidence, evidence_of
from inspector.split.state import SplitState


@dataclass(frozen=True)
class Bridge:
    ends: tuple[int, int]
    sides: tuple[int, int]  # the cases on each end's side
    saved: int
    evidence: LinkEvidence

    @property
    def cases(self) -> tuple[int, ...]:
        return self.ends


@dataclass(frozen=True)
class Hub:
    case: int
    pieces: int  # how many pieces the component falls into without it
    saved: int

    @property
    def cases(self) -> tuple[int, ...]:
        return (self.case,)


@dataclass(frozen=True)
class WeakPoints:
    """The weak points whose removal saves at least one move, the best first."""

    bridges: tuple[Bridge, ...] = ()
    hubs: tuple[Hub, ...] = ()

    def ranked(self) -> list[Bridge | Hub]:
        """Among equals a bridge comes first, since revoking it keeps every case."""
        points: list[Bridge | Hub] = [*self.bridges, *self.hubs]
        return sorted(points, key=lambda point: -point.saved)


def weak_points(state: SplitState, case: int | None = None, most: int = 50) -> WeakPoints:
    """Of one case's component, or of the whole split. Linear in the links, for each partition."""
    components = state.components
    cases = np.arange(len(state.split)) if case is None else state.members(case)
    cases = cases[components.mixed[components.lead[cases]]]
    if not len(cases):
        return WeakPoints()
    links = state.links(cases)
    forest = _Forest.of(GroupGraph.of(cases, links))
    groups = np.full(len(forest.node) - len(cases), NONE)
    case_at = np.concatenate([cases, groups])[forest.node]
    cuts = _Cuts(forest, np.where(case_at == NONE, EXCLUDED, state.partition[case_at]))

    lower, saved, sides = cuts.bridges(most)
    ends = np.column_stack([case_at[forest.parent[lower]], case_at[lower]])
    evidence = evidence_of(state.split, links, ends)
    bridges = zip(
        map(tuple, ends.tolist()), map(tuple, sides.tolist()), saved.tolist(), evidence, strict=True
    )
    hub, pieces, saved = cuts.hubs(most)
    hubs = zip(case_at[hub].tolist(), pieces.tolist(), saved.tolist(), strict=True)
    return WeakPoints(tuple(Bridge(*bridge) for bridge in bridges), tuple(Hub(*hub) for hub in hubs))


@dataclass(frozen=True, eq=False)
class _Forest:
    """A depth-first search, in the order of visits, so that a subtree is a range."""

    node: Indices
    parent: Indices  # a root is its own parent
    end: Indices  # one past the subtree
    low: Indices  # the earliest place that an edge from the subtree reaches, the one to its parent aside

    @classmethod
    def of(cls, graph: GroupGraph) -> "_Forest":
        # scipy's own search gives no low points, and is quadratic in a large group.
        edges = np.concatenate([graph.pairs, graph.spokes])
        table = adjacency(graph.nodes, np.concatenate([edges, edges[:, ::-1]]))
        starts, neighbours = table.indptr.tolist(), table.indices.tolist()
        place, parent, end, low = ([NONE] * graph.nodes for _ in range(4))
        visits = 0
        for root in (node for node in range(graph.nodes) if place[node] == NONE):
            stack = [(visits, iter([root]))]  # the root is entered from its own place
            while stack:
                here, rest = stack[-1]
                for node in rest:
                    there = place[node]
                    if there == NONE:
                        place[node], parent[visits], low[visits] = visits, here, visits
                        stack.append((visits, iter(neighbours[starts[node] : starts[node + 1]])))
                        visits += 1
                        break
                    if there < low[here] and there != parent[here]:
                        low[here] = there
                else:
                    stack.pop()
                    end[here] = visits
                    low[parent[here]] = min(low[parent[here]], low[here])
        return cls(np.argsort(place), np.array(parent), np.array(end), np.array(low))


class _Cuts:
    """What is left when the edge above a place, or the place itself, is taken out.

    A piece keeps its largest partition, so the moves follow from each piece's largest count.
    """

    def __init__(self, forest: _Forest, partition: Indices) -> None:
        self._forest, self._is_case = forest, partition != EXCLUDED
        places = np.arange(len(partition))
        self._root = np.maximum.accumulate(np.where(forest.parent == places, places, 0))
        self._hanging = np.flatnonzero((forest.low >= forest.parent) & (forest.parent != places))
        self._size = self._below(self._is_case)
        self._kept_below, self._kept_above, self._kept_around = np.zeros((3, len(places)), np.int64)
        for code in distinct(partition[self._is_case]):
            below = self._below(partition == code)
            above = below[self._root] - below
            around = below[self._root] - self._hung(below) - (partition == code)
            for kept, count in (
                (self._kept_below, below),
                (self._kept_above, above),
                (self._kept_around, around),
            ):
                np.maximum(kept, count, out=kept)

    def bridges(self, most: int) -> tuple[Indices, Indices, Indices]:
        """For each bridge: its lower end, the moves that it saves, and the cases above and below it."""
        parent = self._forest.parent
        saved = self._kept_below + self._kept_above - self._kept_below[self._root]
        single = (self._forest.low > parent) & self._is_case & self._is_case[parent]
        sides = np.column_stack([self._size[self._root] - self._size, self._size])
        best = _best(np.flatnonzero(single & (saved > 0)), saved, sides.min(axis=1), most)
        return best, saved[best], sides[best]

    def hubs(self, most: int) -> tuple[Indices, Indices, Indices]:
        """For each hub: its place in the search, the pieces that it leaves, and the moves that it saves."""
        saved = self._hung(self._kept_below) + self._kept_around + 1 - self._kept_below[self._root]
        pieces = self._hung(self._size > 0) + (self._kept_around > 0)
        best = _best(np.flatnonzero(self._is_case & (pieces > 1) & (saved > 0)), saved, pieces, most)
        return best, pieces[best], saved[best]

    def _below(self, flags: Flags) -> Indices:
        before = np.concatenate([[0], np.cumsum(flags)])
        counts: Indices = before[self._forest.end] - before[:-1]
        return counts

    def _hung(self, values: Indices | Flags) -> Indices:
        """For each node, the sum over the subtrees that are connected only through it."""
        sums = np.bincount(self._forest.parent[self._hanging], values[self._hanging], len(values))
        return sums.astype(np.int64)


def _best(places: Indices, saved: Indices, then: Indices, most: int) -> Indices:
    return places[np.lexsort([-then[places], -saved[places]])[:most]]
