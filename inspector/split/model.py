"""A split as it was read, in columns and not objects, and the groups that its links spell out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Floats, Indices, distinct, leads
from inspector.base.codes import NONE, codes_in
from inspector.base.order import sort_keys
from inspector.base.short_names import ShortIds
from inspector.split.format.metadata import Metadata

DEFAULT_PARTITIONS = ("development", "reserved")
LIMITS_OF_THE_CHECK = "Only declared links are checked: a pass is no proof of independence."


@dataclass(frozen=True, eq=False)
class Categories:
    """A column with few values: `codes` index the sorted `names`, and NONE stands for no value."""

    names: pl.Series
    codes: Indices

    @classmethod
    def of(cls, values: pl.Series) -> "Categories":
        names = values.drop_nulls().unique().sort()
        return cls(names, codes_in(values, names))

    def column(self) -> pl.Series:
        """The name of each item, with null for none."""
        return self.names.extend_constant(None, 1).gather(
            np.where(self.codes == NONE, len(self.names), self.codes)
        )

    def code(self, name: str) -> int | None:
        at = int(self.names.search_sorted(name, side="left"))
        return at if at < len(self.names) and self.names[at] == name else None

    def name(self, item: int) -> str:
        code = int(self.codes[item])
        return "" if code == NONE else str(self.names[code])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Parallel to the links. A missing score is NaN."""

    scores: Floats
    sources: Categories
    groups: Categories


@dataclass(frozen=True, eq=False)
class Split:
    """A case is its index in `ids`, which are sorted, so sorting cases sorts their ids."""

    ids: pl.Series
    keys: pl.Series  # sort_keys(ids)
    rows: Indices  # each case's position in the file
    partitions: tuple[str, ...]
    partition: Indices
    links: Indices  # (links, 2) cases, in the file's order
    evidence: Evidence | None
    labels: Categories | None
    paths: pl.Series | None
    metadata: Metadata

    def __len__(self) -> int:
        return len(self.ids)

    def id(self, case: int) -> str:
        return str(self.ids[int(case)])

    def short_id(self, case: int) -> str:
        """The id for a place with little room, without the parts that do not tell it from the others."""
        return self._short_ids(self.id(case), int(self.partition[case]))

    @property
    def is_benchmark(self) -> Flags:
        """For each case: whether it belongs to a benchmark that the data set was scanned against."""
        is_benchmark: Flags = np.isin(self.partitions, self.metadata.benchmarks)[self.partition]
        return is_benchmark

    @cached_property
    def _short_ids(self) -> ShortIds:
        codes, first = np.unique(self.partition, return_index=True)
        last = len(self) - 1 - np.unique(self.partition[::-1], return_index=True)[1]
        bounds = zip(self.ids_of(first), self.ids_of(last), strict=True)
        return ShortIds(dict(zip(codes.tolist(), bounds, strict=True)))

    def ids_of(self, cases: Indices) -> list[str]:
        return self.ids.gather(cases).to_list()

    def partitions_of(self, cases: Indices) -> list[str]:
        """The partitions that these cases are in."""
        counts = np.bincount(self.partition[cases].ravel(), minlength=len(self.partitions))
        return [self.partitions[code] for code in np.flatnonzero(counts)]

    def cases_of(self, ids: Sequence[str]) -> Indices:
        """The case with each id, or NONE."""
        if not ids or not len(self):
            return np.full(len(ids), NONE, np.int32)
        wanted = pl.Series(ids, dtype=pl.String)
        if len(ids) * 20 > len(self) > 1000:  # for many ids, a join is quicker than a search for each
            return codes_in(wanted, self.ids)
        wanted = sort_keys(wanted)
        found = np.minimum(self.keys.search_sorted(wanted, side="left").to_numpy(), len(self) - 1)
        return np.where((self.keys.gather(found) == wanted).to_numpy(), found.astype(np.int32), NONE)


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

    A group is stored as links from one member to the others. If that member goes, the rest are joined again.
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
