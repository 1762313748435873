"""Which links say that two cases are duplicates, and where their labels disagree.

Every ordinary link says so. A group does if a finder or a link file made it, or if its cases have one id or
one file. The pictures of one patient belong together, but are no duplicates, and neither are the questions on
one passage.
"""

import re
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.arrays import NO_INDICES, Flags, Indices, distinct_pairs
from inspector.base.codes import NONE
from inspector.base.words import counted
from inspector.split.model import Links, Split, memberships
from inspector.split.state import SplitState

_IDENTITIES = ("exact", "same id", "same file")
_NUMBERED = r" \(\d+\)$"  # an import adds this to a source whose name is taken


class Likeness(IntEnum):
    """How alike the members of a group are, the closest first."""

    IDENTICAL, SAME_TO_A_FINDER, NEAR, RELATED = range(4)


def source_name(source: str) -> str:
    return re.sub(_NUMBERED, "", source)


def finder_names(split: Split) -> list[str]:
    """The names of the finders that have scanned the split."""
    return [each.name for each in split.metadata.scan.finders] if split.metadata.scan else []


def group_sources(split: Split) -> pl.Series:
    """For each name of a group: where it came from, or an empty text."""
    if split.evidence is None:
        return pl.Series(dtype=pl.String)
    sources = split.evidence.sources
    codes = np.append(sources.codes, NONE)[first_links(split)]
    names = pl.concat([pl.Series([""]), sources.names.alias("")])
    return names.str.replace(_NUMBERED, "").gather(codes + 1)


def first_links(split: Split) -> Indices:
    """For each name of a group: its first link, or NONE for a group that is only suspected."""
    if split.evidence is None:
        return NO_INDICES
    groups = split.evidence.groups
    first = np.full(len(groups.names) + 1, NONE)  # the last is for links of no group
    first[groups.codes[::-1]] = np.arange(len(groups.codes))[::-1]
    return first[:-1]


def group_likeness(split: Split) -> NDArray[np.int64]:
    """A `Likeness` for each name of a group."""
    if split.evidence is None:
        return np.empty(0, np.int64)
    sources, scores = group_sources(split), np.append(split.evidence.scores, np.nan)[first_links(split)]
    imports, finders = split.metadata.imports, finder_names(split)
    columns = [str(name) for record in imports for name in record.options.get("group") or ()]
    files = [source_name(each.name) for record in imports for each in record.sources if each.role == "links"]

    def among(names: list[str] | tuple[str, ...]) -> Flags:
        return sources.is_in(list(names)).to_numpy()

    return np.select(
        [
            among(columns) & np.isnan(scores),
            _share_a_field(split),
            among(_IDENTITIES),
            among(finders) & (scores >= 1),
            among([*finders, *files]) | ~np.isnan(scores),
        ],
        [Likeness.RELATED, Likeness.NEAR, Likeness.IDENTICAL, Likeness.SAME_TO_A_FINDER, Likeness.NEAR],
        Likeness.RELATED,
    )


def _share_a_field(split: Split) -> Flags:
    """For each name of a group: whether a finder made it of different cases with one equal field."""
    if split.evidence is None:
        return np.empty(0, bool)
    is_unscored = np.isnan(np.append(split.evidence.scores, np.nan)[first_links(split)])
    shares: Flags = is_unscored & group_sources(split).is_in(finder_names(split)).to_numpy()
    return shares


def found_groups(split: Split) -> Flags:
    """For each name of a group: whether a finder made it."""
    found: Flags = group_sources(split).is_in(finder_names(split)).to_numpy() & (
        group_likeness(split) != Likeness.RELATED
    )
    return found


def near_groups(split: Split) -> Flags:
    """For each name of a group: whether a finder made it of a near pair and their twins."""
    near: Flags = found_groups(split) & (group_likeness(split) == Likeness.NEAR) & ~_share_a_field(split)
    return near


def has_duplicates(split: Split) -> bool:
    """Whether any link of the original says that two cases are duplicates, and not just related."""
    if split.evidence is None:
        return len(split.links) > 0
    is_related = np.append(group_likeness(split) == Likeness.RELATED, False)
    return not is_related[split.evidence.groups.codes].all()


def duplicate_links(split: Split, links: Links) -> Links:
    is_duplicate = (group_likeness(split) != Likeness.RELATED) & ~_share_a_field(split)
    return links[np.append(is_duplicate, True)[links.group]]


def label_conflicts(state: SplitState, *, across_partitions: bool = True) -> int:
    """How many pairs of duplicates have two different labels. Any two members of a group are such a pair."""
    if (labels := state.labels) is None:
        return 0
    label, partition = labels.codes.astype(np.int64), state.partition
    links = duplicate_links(state.split, state.links())
    if across_partitions:
        links = links[state.components.mixed[state.components.lead[links.ends[:, 0]]]]
    members = memberships(links)
    case, group = (column[label[members.case] != NONE] for column in (members.case, members.group))
    pairs = distinct_pairs(links.ends[links.group == NONE])
    pairs = pairs[np.not_equal(*label[pairs].T) & (label[pairs] != NONE).all(axis=1)]
    if across_partitions:
        pairs = pairs[np.not_equal(*partition[pairs].T)]
    if not len(case):
        return len(pairs)
    from inspector.split.repair.units import tally  # scipy is slow to import, and most checks need none

    table = tally(case, group, (len(label), int(group.max()) + 1))
    count = int(np.count_nonzero(table[pairs[:, 0]].multiply(table[pairs[:, 1]]).sum(axis=1) == 0))
    count += _pairs_sharing(case, group) - _pairs_sharing(case, group, label)
    if across_partitions:
        count -= _pairs_sharing(case, group, partition) - _pairs_sharing(case, group, partition, label)
    return count


def conflict_counts(state: SplitState) -> str:
    """The numbers of label conflicts, in words. It is empty if there is no conflict."""
    if not (total := label_conflicts(state, across_partitions=False)):
        return ""
    across = label_conflicts(state)
    return f"{counted(across, 'pair')} across partitions, and {total - across:,} within one"


def _pairs_sharing(case: Indices, group: Indices, *columns: Indices) -> int:
    """How many pairs of cases share a group and their value in each column.

    Cases that are in just the same groups are counted together, so a large group is never spelled out.
    """
    from inspector.split.repair.units import equal_rows, tally

    for column in columns:
        group = np.unique(group.astype(np.int64) << 32 | column[case], return_inverse=True)[1]
    row = np.unique(case, return_inverse=True)[1]
    table = tally(row, group, (int(row.max()) + 1, int(group.max()) + 1))
    firsts, kind = equal_rows(table)
    sizes, sharing = np.bincount(kind), (table[firsts] @ table[firsts].T).sign()
    return int(sizes @ (sharing @ sizes) - sizes.sum()) // 2
