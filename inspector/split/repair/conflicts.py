"""Cases that cannot both stay: the ends of a crossing link, or a group's members across partitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.base.arrays import Flags, Indices, distinct, distinct_pairs, leads, positions
from inspector.base.codes import NONE
from inspector.split.model import Links, memberships
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class Conflicts:
    """A node is an index into `cases`, and each is in some conflict.

    A group is never spelled out as pairs. Its members in one partition are a side, and sides conflict.
    """

    cases: Indices
    partition: Indices  # of each node
    pairs: Indices  # (pairs, 2) nodes
    member: Indices  # the node of each membership
    side: Indices  # of each membership
    side_group: Indices  # of each side, ascending

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def entries(self) -> int:
        return 2 * (len(self.pairs) + len(self.member))

    @property
    def group_count(self) -> int:
        return int(self.side_group[-1]) + 1 if len(self.side_group) else 0

    @cached_property
    def group(self) -> Indices:
        """Of each membership."""
        return self.side_group[self.side]

    @cached_property
    def lead(self) -> Indices:
        """For each node, the first of those that conflicts connect it with. Such pieces are independent."""
        stars = np.column_stack([self.member, self.group + len(self)])
        return leads(len(self) + self.group_count, np.concatenate([self.pairs, stars]))[: len(self)]

    def rivals(self, nodes: Flags) -> Indices:
        """For each node, its conflicts with the flagged ones."""
        first, second = self.pairs.T
        ends = np.concatenate([first[nodes[second]], second[nodes[first]]])
        flagged = nodes[self.member]
        in_group = np.bincount(self.group[flagged], minlength=self.group_count)[self.group]
        on_side = np.bincount(self.side[flagged], minlength=len(self.side_group))[self.side]
        across = np.bincount(self.member, in_group - on_side, len(self)).astype(np.int64)
        return np.bincount(ends, minlength=len(self)) + across

    def among(self, nodes: Flags) -> "Conflicts":
        """The conflicts that remain when only these nodes do."""
        pairs = self.pairs[nodes[self.pairs[:, 0]] & nodes[self.pairs[:, 1]]]
        return self.part(pairs, nodes[self.member])

    def part(self, pairs: Indices, rows: Indices | Flags) -> "Conflicts":
        """Some of the pairs and some of the memberships."""
        return _conflicts(self.cases, self.partition, pairs, self.member[rows], self.group[rows])


def conflicts_of(state: SplitState) -> Conflicts:
    links, partition = state.links(), state.partition
    links = links[state.components.mixed[state.components.lead[links.ends[:, 0]]]]
    ends = links.ends[links.group == NONE]
    crossing = distinct_pairs(ends[partition[ends[:, 0]] != partition[ends[:, 1]]])
    members = memberships(links)
    return _conflicts(np.arange(len(partition)), partition, crossing, members.case, members.group)


def duplicate_conflicts(links: Links, partition: Indices, is_open: Flags) -> Conflicts:
    """Among the open cases: the duplicates within each partition. Each case is a side of its own."""
    ends = links.ends[links.group == NONE]
    pairs = distinct_pairs(ends[is_open[ends].all(axis=1) & np.equal(*partition[ends].T)])
    members = memberships(links)
    case, group = members.case[is_open[members.case]], members.group[is_open[members.case]]
    group = np.unique(group.astype(np.int64) << 32 | partition[case], return_inverse=True)[1]
    cases = np.arange(len(partition))
    return _conflicts(cases, cases, pairs, case, group)


def _conflicts(
    cases: Indices, partition: Indices, pairs: Indices, member: Indices, group: Indices
) -> Conflicts:
    """Without the groups that lie in one partition, and the nodes that are in no conflict."""
    keys = group.astype(np.int64) << 32 | partition[member]
    sides = distinct(keys)
    same_group = np.diff(sides >> 32, prepend=NONE, append=NONE) == 0
    divided = same_group[:-1] | same_group[1:]
    side = np.searchsorted(sides, keys)
    member, side = member[divided[side]], (np.cumsum(divided) - 1)[side[divided[side]]]
    side_group = np.cumsum(~same_group[:-1][divided]) - 1
    nodes = distinct(np.concatenate([pairs.ravel(), member]))
    return Conflicts(
        cases[nodes], partition[nodes], positions(nodes, pairs), positions(nodes, member), side, side_group
    )
