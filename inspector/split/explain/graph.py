"""Whole components as a graph in which a group is a node of its own, so that no member is its centre."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices, distinct, distinct_pairs, positions
from inspector.split.links import Links, memberships
from inspector.split.model import NONE


@dataclass(frozen=True, eq=False)
class GroupGraph:
    """The nodes are the cases, by position, and then the groups."""

    nodes: int
    pairs: Indices  # ordinary links, each once
    spokes: Indices  # (memberships, 2): a case and its group

    @classmethod
    def of(cls, cases: Indices, links: Links) -> "GroupGraph":
        members = memberships(links)
        groups = distinct(members.group)
        spokes = np.column_stack(
            [positions(cases, members.case), positions(groups, members.group) + len(cases)]
        )
        pairs = positions(cases, distinct_pairs(links.ends[links.group == NONE]))
        return cls(len(cases) + len(groups), pairs, spokes)
