"""Covers of the conflicts that need no integer program: a greedy one, and what a matching proves."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from inspector.base.arrays import NO_INDICES, Flags, Indices, distinct, leads
from inspector.split.repair.conflicts import Conflicts
from inspector.split.repair.units import fixed_shuffle

_LAST = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Cover:
    dropped: Indices  # cases
    bound: int


def greedy_cover(conflicts: Conflicts) -> tuple[Indices, Indices]:
    """The cases to drop, and one case from each of some disjoint conflicts, whose number is a bound.

    In each round, every node with fewer conflicts than all of its rivals stays, and they go.
    """
    dropped, matched = [NO_INDICES], [NO_INDICES]
    while len(conflicts):
        priority = conflicts.rivals(np.ones(len(conflicts), bool)) * len(conflicts) + fixed_shuffle(
            len(conflicts)
        )
        stays = priority < _least_rival(conflicts, priority)
        keeper = _least_rival(conflicts, np.where(stays, np.arange(len(conflicts)), _LAST))
        goes = keeper != _LAST
        dropped.append(conflicts.cases[goes])
        matched.append(conflicts.cases[distinct(keeper[goes])])
        conflicts = conflicts.among(~goes)
    return np.concatenate(dropped), np.concatenate(matched)


def only_rivals(conflicts: Conflicts, nodes: Flags) -> Indices:
    """Pairs of an unflagged node and the only flagged one that it conflicts with."""
    lone = np.flatnonzero(~nodes & (conflicts.rivals(nodes) == 1))
    return np.column_stack(
        [lone, _least_rival(conflicts, np.where(nodes, np.arange(len(nodes)), _LAST))[lone]]
    )


def lost_in_groups(conflicts: Conflicts) -> Indices:
    """As many nodes as must go from the groups alone, with each node counted in its largest group only.

    A group can keep one side at most, so this is a bound, and for a lone group it is exact.
    """
    group = conflicts.group
    order = np.lexsort([-np.bincount(group)[group], conflicts.member])
    rows = order[np.diff(conflicts.member[order], prepend=-1) > 0]
    counts = np.bincount(conflicts.side[rows], minlength=len(conflicts.side_group))
    by_count = np.lexsort([-counts, conflicts.side_group])
    largest = by_count[np.searchsorted(conflicts.side_group, group[rows])]
    lost: Indices = conflicts.member[rows[conflicts.side[rows] != largest]]
    return lost


def _least_rival(conflicts: Conflicts, values: Indices) -> Indices:
    """For each node, the least value among the nodes that it conflicts with."""
    least = np.full(len(conflicts), _LAST)
    for here, there in (conflicts.pairs.T, conflicts.pairs.T[::-1]):
        np.minimum.at(least, here, values[there])
    group = conflicts.side_group
    of_side = np.full(len(group), _LAST)
    np.minimum.at(of_side, conflicts.side, values[conflicts.member])
    order = np.lexsort([of_side, group])
    start = np.searchsorted(group, group)
    rival_side = np.where(order[start] == np.arange(len(group)), order[start + 1], order[start])
    np.minimum.at(least, conflicts.member, of_side[rival_side[conflicts.side]])
    return least


def decided_by_matching(conflicts: Conflicts, sizes: Indices, *, only_bipartite: bool) -> tuple[Flags, Flags]:
    """The nodes that some smallest cover drops, and those left open, of which at least half must go.

    Each node has a left and a right copy, and a maximum matching between them gives their smallest cover.
    A node goes if both copies do, and stays if neither does (Nemhauser and Trotter). The copies of a
    bipartite piece fall into two mirror images; one is enough, and decides the whole piece (Kőnig).
    """
    count = len(conflicts)
    arcs, total = _arcs(conflicts)
    image = leads(total, arcs)
    left, right = image[:count], image[count : 2 * count]
    # Among equal covers the cut drops left copies, so the larger partition is put on the left.
    weight = np.zeros(total, np.int64)
    np.maximum.at(weight, left, sizes[conflicts.partition].astype(np.int64) * total + np.arange(count))
    both = (left == right) & (not only_bipartite)
    has_left, has_right = both | (weight[left] > weight[right]), both | (weight[right] > weight[left])
    reached = _source_side(arcs, total, np.flatnonzero(has_left), np.flatnonzero(has_right) + count)
    left_goes, right_goes = has_left & ~reached[:count], has_right & reached[count : 2 * count]
    undecided = (left == right) & ((left_goes != right_goes) | only_bipartite)
    return (left_goes | right_goes) & ~undecided, undecided


def _arcs(conflicts: Conflicts) -> tuple[Indices, int]:
    """Paths from each left copy to its rivals' right copies, and how many points they run over.

    In a group they run along two chains over the sides, one in each direction, which keeps them linear.
    """
    count, sides = len(conflicts), len(conflicts.side_group)
    first, second = conflicts.pairs.T
    member, side = conflicts.member, conflicts.side
    same = np.concatenate([[False], np.diff(conflicts.side_group) == 0, [False]])
    has_before, has_after = same[:sides], same[1 : sides + 1]
    up, down = 2 * count + np.arange(sides), 2 * count + sides + np.arange(sides)
    before, after, inner = has_before[side], has_after[side], np.flatnonzero(has_before & has_after)
    ends = [
        (first, second + count),
        (second, first + count),
        (member[after], up[side[after] + 1]),
        (up[inner], up[inner + 1]),
        (up[side[before]], member[before] + count),
        (member[before], down[side[before] - 1]),
        (down[inner], down[inner - 1]),
        (down[side[after]], member[after] + count),
    ]
    return np.concatenate([np.column_stack(pair) for pair in ends]), 2 * (count + sides)


def _source_side(arcs: Indices, total: int, lefts: Indices, rights: Indices) -> Flags:
    """The points on the source's side of a minimum cut, where only a copy can be cut."""
    source, sink = total, total + 1
    tails = np.concatenate([arcs[:, 0], np.full(len(lefts), source), rights]).astype(np.int32)
    heads = np.concatenate([arcs[:, 1], lefts, np.full(len(rights), sink)]).astype(np.int32)
    capacity = np.repeat(np.array([total, 1], np.int32), [len(arcs), len(lefts) + len(rights)])
    network = csr_array((capacity, (tails, heads)), shape=(total + 2, total + 2))
    spare = csr_array(network - maximum_flow(network, source, sink).flow)
    spare.eliminate_zeros()
    reached = np.zeros(total + 2, bool)
    reached[breadth_first_order(spare, source, return_predecessors=False)] = True
    return reached
