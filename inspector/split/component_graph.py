"""A component of the original with all its links, standing or not: what a reviewer looks at.

Edits can break a component up or take cases out of it. This graph stays the same, and so does its drawing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.base.arrays import Buckets, Flags, Indices, distinct, key_pairs, pair_keys, positions
from inspector.base.codes import NONE
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.model import Links, membership_keys, memberships
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class ComponentGraph:
    """The nodes are the cases, by position, and then the groups, so that no member is a group's centre.

    The edges are the links, each once, and then the memberships, from case to group.
    """

    cases: Indices
    groups: Indices  # the code of each one's name
    edges: Indices  # (edges, 2) nodes
    link_count: int
    added: Indices  # the ends of the links that the review had added when it was made
    _links: Links  # sorted by pair
    _starts: Indices  # where each link's repeats begin

    @classmethod
    def of(cls, state: SplitState, case: int) -> "ComponentGraph":
        cases = state.ever_linked(np.array([case]))
        ever = state.links_ever(cases)
        links = ever[(ever.group == NONE) & (ever.ends[:, 0] != ever.ends[:, 1])]
        links = links[np.argsort(pair_keys(links.ends))]
        keys = pair_keys(links.ends)
        starts = np.flatnonzero(np.diff(keys, prepend=-1, append=-2))
        members = memberships(ever)
        firsts = distinct(members.group)
        spokes = np.column_stack([positions(cases, members.case), positions(firsts, members.group)])
        edges = np.concatenate(
            [positions(cases, key_pairs(keys[starts[:-1]])), spokes + np.array([0, len(cases)])]
        )
        return cls(cases, members.name[firsts], edges, len(starts) - 1, state.added_links.ends, links, starts)

    @property
    def nodes(self) -> int:
        return len(self.cases) + len(self.groups)

    def still_holds(self, state: SplitState, case: int) -> bool:
        """Whether this graph still holds the case, with the same links, in a later state."""
        same_links = np.array_equal(self.added, state.added_links.ends)
        return same_links and bool(holds(self.cases, np.array([case], self.cases.dtype))[0])

    def node_of(self, case: int) -> int:
        return int(np.searchsorted(self.cases, self.cases.dtype.type(case)))

    def repeats(self, link: int) -> Links:
        """The first few hundred repeats of a link, which are enough to show its evidence."""
        start, end = self._starts[link : link + 2]
        return self._links[np.arange(start, min(end, start + 300))]

    def pairs(self, edges: Indices) -> Indices:
        """The two cases of each link among these edges."""
        return self.cases.take(self.edges[edges[edges < self.link_count]])

    def members(self, edges: Indices) -> tuple[Indices, Indices]:
        """The group's name and the case of each membership among these edges."""
        cases, groups = self.edges[edges[edges >= self.link_count]].T
        return self.groups[groups - len(self.cases)], self.cases[cases]

    def edges_at(self, node: int) -> Indices:
        return self._ends_by_node.take(np.array([node])) // 2

    @cached_property
    def degrees(self) -> Indices:
        return np.bincount(self.edges.ravel(), minlength=self.nodes)

    @cached_property
    def is_declared(self) -> Flags:
        """For each edge."""
        flags = np.zeros(len(self.edges), bool)
        flags[: self.link_count] = self._links.origin[self._starts[:-1]] == NONE
        return flags

    @cached_property
    def _ends_by_node(self) -> Buckets:
        return Buckets(self.edges.ravel(), self.nodes)


@dataclass(frozen=True, eq=False)
class EdgeStatus:
    """Which of a graph's edges are revoked, stand or cross partitions in one state."""

    revoked: Flags
    stands: Flags  # not revoked, and no end is excluded
    crossing: Flags  # of a membership: its case is not where most of the group is

    @classmethod
    def of(cls, state: SplitState, graph: ComponentGraph) -> "EdgeStatus":
        decisions, count = state.decisions, graph.link_count
        pairs, members = graph.pairs(np.arange(count)), graph.members(np.arange(count, len(graph.edges)))
        revoked_links = holds(decisions.revoked, pair_keys(pairs))
        revoked = np.concatenate([revoked_links, holds(decisions.left, membership_keys(*members))])
        partition = np.zeros(graph.nodes, np.int32)
        partition[: len(graph.cases)] = state.partition.take(graph.cases)
        first, second = partition.take(graph.edges).T
        stands = ~revoked & (first != EXCLUDED) & (second != EXCLUDED)
        _place_groups(partition, graph.edges[count:][stands[count:]])
        second[count:] = partition.take(graph.edges[count:, 1])
        return cls(revoked, stands, stands & (first != second))


def _place_groups(partition: Indices, spokes: Indices) -> None:
    """Give each group the partition that holds most of its members, or none where two hold as many."""
    if not len(spokes):
        return
    keys, counts = np.unique(
        spokes[:, 1].astype(np.int64) << 32 | partition[spokes[:, 0]], return_counts=True
    )
    group, most = keys >> 32, np.zeros(len(partition), np.int64)
    np.maximum.at(most, group, counts)
    leading = counts == most[group]
    partition[group[leading]] = keys[leading] & 0xFFFFFFFF
    partition[np.bincount(group[leading], minlength=len(partition)) > 1] = NONE
