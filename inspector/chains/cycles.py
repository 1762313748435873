"""Every cycle of a set of rows, with its evaluations in order."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices, adjacency, stable_order
from inspector.chains.model import NONE


@dataclass(frozen=True, eq=False)
class Cycles:
    """A cycle is known by its head, the first of its names.

    Duplicates can tie several loops into one knot, which counts as one cycle: its loops may be
    exponentially many, so only the shortest through its head is spelled out.
    """

    heads: Indices  # ascending
    cycle: Indices  # for each node: which cycle it lies on, or NONE
    members: Indices  # cycle by cycle, by distance from the head
    starts: Indices  # where each cycle begins in `members`
    before: Indices  # for each member: the one before it on a shortest way from the head
    last: Indices  # for each cycle: the nearest member with a row back to the head

    def members_of(self, cycle: int) -> Indices:
        return self.members[self.starts[cycle] : self.starts[cycle + 1]]

    def loop(self, cycle: int) -> Indices:
        """From the head round to the evaluation that points back at it."""
        members = self.members_of(cycle)
        if self.last[cycle] == members[-1] and np.array_equal(self.before[members[1:]], members[:-1]):
            return members
        way = [int(self.last[cycle])]
        while way[-1] != members[0]:
            way.append(int(self.before[way[-1]]))
        return np.array(way[::-1], np.int32)


def find_cycles(count: int, pairs: Indices) -> Cycles:
    """Strong components, then one breadth-first search from all their heads. Linear."""
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    found, label = connected_components(adjacency(count, pairs), connection="strong")
    inner = pairs[label[pairs[:, 0]] == label[pairs[:, 1]]]
    head = np.full(found, count, np.int32)
    np.minimum.at(head, label[inner[:, 0]], inner[:, 0])
    heads = np.sort(head[head < count])
    by_label = np.full(found, NONE, np.int32)
    by_label[label[heads]] = np.arange(len(heads))
    cycle = by_label[label]

    entries = np.column_stack([np.full(len(heads), count, np.int32), heads])
    reached, before = breadth_first_order(adjacency(count + 1, np.concatenate([inner, entries])), count)
    members = reached[1:][stable_order(cycle[reached[1:]])]
    starts = np.concatenate([[0], np.cumsum(np.bincount(cycle[members], minlength=len(heads)))])

    place = np.empty(count, np.int32)
    place[members] = np.arange(len(members))
    closing = inner[inner[:, 1] == head[label[inner[:, 1]]], 0]
    nearest = np.full(len(heads), count, np.int32)
    np.minimum.at(nearest, cycle[closing], place[closing])
    return Cycles(heads, cycle, members, starts, before, members[nearest])
