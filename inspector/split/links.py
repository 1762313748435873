"""Links as they stand after edits, and the groups that they spell out."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Flags, Indices, distinct, leads
from inspector.split.model import NONE


@dataclass(frozen=True, eq=False)
class Links:
    ends: Indices  # (links, 2) cases
    origin: Indices  # the index in the original's links; NONE for one that a review added
    group: Indices  # the code of the group's name; NONE for an ordinary link

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, which: Indices | Flags) -> "Links":
        # `take` is several times as fast as indexing, for rows of two.
        rows = np.flatnonzero(which) if which.dtype == bool else which
        return Links(self.ends.take(rows, axis=0), self.origin.take(rows), self.group.take(rows))

    def __add__(self, other: "Links") -> "Links":
        if not len(other):
            return self
        return Links(
            np.concatenate([self.ends, other.ends]),
            np.concatenate([self.origin, other.origin]),
            np.concatenate([self.group, other.group]),
        )


@dataclass(frozen=True, eq=False)
class Memberships:
    """One row for each case in each group, sorted by the group's name, then by case."""

    case: Indices
    name: Indices  # the code of the group's name
    group: Indices  # the group's first row; links of one name that do not touch are separate groups
    link_rows: Indices  # (links, 2): the rows that each of the groups' links joins


def membership_keys(name: Indices, case: Indices) -> Indices:
    keys: Indices = name.astype(np.int64) << 32 | case
    return keys


def memberships(links: Links) -> Memberships:
    grouped = links[links.group != NONE]
    ends = membership_keys(grouped.group[:, None], grouped.ends)
    keys = distinct(ends)
    link_rows = np.searchsorted(keys, ends)
    return Memberships(keys & 0xFFFFFFFF, keys >> 32, leads(len(keys), link_rows), link_rows)


def without(links: Links, partition: Indices, left: Indices) -> Links:
    """The links less those of excluded cases and of the membership keys in `left`.

    A star's centre means nothing, so what remains of a group is joined up again.
    """
    gone = (partition[links.ends[:, 0]] == NONE) | (partition[links.ends[:, 1]] == NONE)
    if len(left):
        gone |= np.isin(membership_keys(links.group[:, None], links.ends), left).any(axis=1)
    if not gone.any():
        return links
    grouped = links.group != NONE
    if not (gone & grouped).any():
        return links[~gone]
    members = memberships(links)
    stays = (partition[members.case] != NONE) & ~np.isin(membership_keys(members.name, members.case), left)
    piece = leads(len(stays), members.link_rows[~gone[grouped]])
    pieces = np.flatnonzero(stays & (piece == np.arange(len(piece))))
    first = np.full(len(piece), len(piece))
    np.minimum.at(first, members.group[pieces], pieces)
    loose = pieces[first[members.group[pieces]] != pieces]
    ends = np.column_stack([members.case[first[members.group[loose]]], members.case[loose]]).astype(np.int32)
    return links[~gone] + Links(ends, np.full(len(loose), NONE), members.name[loose])
