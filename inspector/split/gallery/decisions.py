"""What a reviewer decides in the gallery, each as one edit."""

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, distinct
from inspector.base.codes import NONE
from inspector.base.errors import refusal
from inspector.base.words import counted, quoted
from inspector.data.names import Rank, rank_of
from inspector.review.kind import Edit
from inspector.split.duplicates import found_groups
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.gallery.near_misses import NearMissRows
from inspector.split.gallery.ties import Ties
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes, whole_sizes


def exclude_copies(state: SplitState, cases: Indices, only: Indices | None = None) -> Edit[SplitChange]:
    """Exclude the cases that make these leak or, with `only`, those of them that are given.

    It never excludes a case of the test set, nor one from a partition that ranks above the leaked case's.
    Where leaked cases of two folds are copies of each other, the earlier fold keeps its own. It refuses to
    empty a partition.
    """
    ties, partition = Ties.of(state, cases), state.partition
    ranks = np.array([rank_of(name, state.split.metadata.benchmarks) for name in state.split.partitions])
    top = ranks[partition_sizes(state.split, partition) > 0].max(initial=Rank.TRAINING)
    may_go = (ranks < top) | (ranks == Rank.TRAINING)
    gone, has_copies = np.zeros(len(partition), bool), False
    codes = distinct(partition[cases])
    for code in sorted(codes[codes != EXCLUDED].tolist(), key=lambda code: -ranks[code]):
        if len(kept := cases[(partition[cases] == code) & ~gone[cases]]):
            copies = ties.now.copies(kept)
            copies = copies if only is None else np.intersect1d(copies, only)
            has_copies |= len(copies) > 0
            gone[copies[(may_go & (ranks <= ranks[code]))[partition[copies]]]] = True
    if has_copies and not gone.any():
        cause = "These matches are in the test set, or in a partition that ranks above this row's."
        raise refusal("", cause, "Decide on that partition's rows instead, or use Repair.")
    left = whole_sizes(state.split, partition[~gone])
    for code in distinct(partition[gone]).tolist():
        if not left[code]:
            cause = f"That would exclude every case of {quoted(state.split.partitions[code])}."
            raise refusal("", cause, "Repair can move cases instead.")
    return Edit("exclude", actions.exclude(state, np.flatnonzero(gone)), "Copies of leaked cases.")


def reject_rows(state: SplitState, cases: Indices, reason: str) -> Edit[SplitChange]:
    """Record that these cases duplicate nothing in another partition. That holds for their twins too."""
    ties, partition = Ties.of(state, cases), state.partition
    twin, code = ties.twin[ties.case].astype(np.int64), partition[ties.case]
    is_judged = np.isin(twin << 32 | code, ties.twin[cases].astype(np.int64) << 32 | partition[cases])
    leaving = ties.stands & is_judged & ties.crosses(ties.stands, partition)[ties.tie]
    if not leaving.any() and (cause := indirect_leak(state, cases)):
        raise refusal("", cause)
    home = np.zeros(len(ties), code.dtype)
    home[ties.tie[leaving]] = code[leaving]
    sets = ties.tie.astype(np.int64) << 32 | twin
    is_match = np.isin(sets, sets[ties.stands & (code != home[ties.tie])])
    return Edit("revoke", _parted(ties, leaving, ties.stands & ~leaving & ~is_match), reason)


def side_effects(state: SplitState, cases: Indices) -> list[str]:
    """Sentences on what rejecting these rows does that a reviewer may not have meant."""
    twin, partition = Ties.of(state, cases).twin, state.partition
    twins = np.setdiff1d(np.flatnonzero(np.isin(twin, twin[cases]) & (partition != EXCLUDED)), cases)
    beside = int(np.isin(partition[twins], partition[cases]).sum())
    across, sentences = len(twins) - beside, []
    if across:
        matches = counted(across, "match was", "matches were")
        sentences.append(f"{matches} identical, so this sets a certain leak aside. Undo takes it back.")
    if beside:
        sentences.append(f"The decision also covers {counted(beside, 'identical case')} of that partition.")
    return sentences


def indirect_leak(state: SplitState, cases: Indices) -> str:
    """Why the first of these cases that leaks does so with no match of its own. Empty if it has one."""
    leaking = cases[state.components.mixed[state.components.lead[cases]]][:1]
    if not len(leaking) or (other := Ties.of(state, leaking).now.go_between(int(leaking[0]))) is None:
        return ""
    name, between = (quoted(state.split.short_id(int(each))) for each in (leaking[0], other))
    return f"{name} still leaks, because it is linked to {between}, which has matches. Decide on that row."


def reject_tile(state: SplitState, case: int, matches: Indices, reason: str) -> Edit[SplitChange]:
    """Record that these matches, which are twins, are no duplicates of the case."""
    ties = Ties.of(state, np.array([case]))
    twin = ties.twin[ties.case]
    is_own, is_match = twin == ties.twin[case], twin == ties.twin[matches[0]]
    if ties.twin[case] == ties.twin[matches[0]]:
        is_match = np.isin(ties.case, matches)
        is_own &= ~is_match
    leaving = ties.stands & is_match & np.isin(ties.tie, ties.tie[ties.stands & is_own])
    if not leaving.any():
        raise refusal("", "No link joins these two directly.", "Show them in the graph to see what does.")
    return Edit("revoke", _parted(ties, leaving, ties.stands & ~is_match & ~is_own), reason)


def link_near_misses(state: SplitState, cases: Indices, reason: str) -> Edit[SplitChange]:
    """Declare a link from each of these cases to the one that it nearly matches."""
    return Edit("declare", actions.declare(state, NearMissRows(state).pairs(cases)), reason)


def _parted(ties: Ties, leaving: Flags, unjudged: Flags) -> SplitChange:
    """Cut the rows in `leaving` from their ties, without giving up what was not judged.

    A finder's group stands for a link between each two members. So a case that leaves one gets a link of its
    own to each `unjudged` member.
    """
    state, group = ties.state, ties.group[ties.tie]
    links = ties.case[ties.rows_of_ties(ties.tie[leaving & (group == NONE)])].reshape(-1, 2)
    is_found = np.append(found_groups(state.split), False)[group]
    rows = pl.DataFrame({"tie": ties.tie, "case": ties.case})
    kept = rows.filter(leaving & is_found).join(rows.filter(unjudged & is_found), on="tie")
    members = leaving & (group != NONE)
    return actions.together(
        actions.revoke(state, links),
        actions.leave_groups(state, group[members], ties.case[members]),
        actions.declare(state, kept.select("case", "case_right").to_numpy()),
    )
