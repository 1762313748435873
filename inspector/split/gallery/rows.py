"""Which rows the gallery lists, and what each of them holds."""

import math
from dataclasses import dataclass
from enum import Enum, IntEnum

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices, distinct
from inspector.base.codes import NONE
from inspector.split.duplicates import Likeness, finder_names
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.gallery.ties import Ties
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes
from inspector.split.verdict.headline import LeakedShare

MAX_TILES = 200  # of one row; the rest are only counted


class Progress(IntEnum):
    """The rows to list, by what the review has made of them."""

    OPEN, DONE, ALL = range(3)


class Standing(Enum):
    """What has become of a match."""

    LINKED = "linked"
    EXCLUDED = "excluded"
    MOVED = "moved"
    TOGETHER = "same partition"  # the row's own case has moved to it
    REJECTED = "not a duplicate"
    UNLINKED = "no longer linked"
    NEAR_MISS = "not linked"


@dataclass(frozen=True)
class GalleryFilter:
    partitions: tuple[int, ...] = ()  # those whose cases get a row
    progress: Progress = Progress.OPEN
    label: int | None = None
    source: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    text: str = ""


@dataclass(frozen=True, eq=False)
class Tile:
    """A match and its twins. The first case is the one that is shown."""

    cases: Indices
    standing: Standing
    evidence: str  # a word or two, such as "identical" or "0.93"
    explanation: str  # the same in full


@dataclass(frozen=True, eq=False)
class Row:
    case: int
    is_open: bool  # it leaks, or is a near miss
    tiles: list[Tile]
    tile_count: int
    copies: int  # the cases that make it leak now
    is_indirect: bool = False  # it leaks only through another case of its partition


@dataclass(frozen=True, eq=False)
class Listing:
    """The cases that fit a filter, in order. The counts ignore the filter's `progress`."""

    cases: Indices
    open_count: int
    done_count: int


class Leaks:
    """A row for each case that leaks, or did before a decision. The closest matches come first."""

    def __init__(self, state: SplitState) -> None:
        self.state, self.ties = state, Ties.of(state)
        self._once_crossed = self.ties.crosses(np.ones(len(self.ties.case), bool), state.split.partition)
        island = self.ties.at_first.lead
        self._once_leaked = np.isin(island, island[self._members(self._once_crossed)], kind="table")

    def cases(self) -> Indices:
        """Every case that a row or a tile can show."""
        return distinct(self.ties.case)

    def usual_partitions(self, share: LeakedShare) -> tuple[int, ...]:
        """Those to list unless the reviewer chooses one. With no leak left, they are the original's."""
        if share.leaked:
            return share.partitions
        split, leaked = self.state.split, self._once_leaked
        sizes = [partition_sizes(split, each).tolist() for each in (split.partition, split.partition[leaked])]
        return LeakedShare.of(
            split.partitions, sizes[0], sizes[1], share.noun, split.metadata.benchmarks
        ).partitions

    def are_open(self, cases: Indices) -> Flags:
        return self.state.components.mixed[self.state.components.lead[cases]]

    def listing(self, wanted: GalleryFilter, found: Flags | None = None) -> Listing:
        """`found` flags the cases that hold the filter's text. A row fits if its case or a match does."""
        state, ties = self.state, self.ties
        leaks = state.components.mixed[state.components.lead]
        partition = np.where(leaks, state.partition, state.split.partition)
        fits = (leaks | self._once_leaked) & np.isin(partition, wanted.partitions)
        fits &= has_label(state, wanted.label)
        crosses = self._once_crossed | ties.crosses(ties.stands, state.partition)
        if (wanted.source, wanted.min_score, wanted.max_score) != (None, None, None):
            fits &= self._members(crosses & self._fitting_ties(wanted))
        if found is not None:
            holding = np.bincount(ties.tie[found[ties.case]], minlength=len(ties)) > 0
            fits &= found | self._members(crosses & holding)
        best, rows = np.full(len(fits), -np.inf), crosses[ties.tie]
        np.maximum.at(best, ties.case[rows], ties.pair_strength[ties.tie[rows]])
        cases = np.flatnonzero(fits)
        cases = cases[np.lexsort([state.index.lead[cases], ~self._members(crosses)[cases], -best[cases]])]
        is_open, progress = leaks[cases], wanted.progress
        listed = cases if progress is Progress.ALL else cases[is_open == (progress is Progress.OPEN)]
        return Listing(listed, int(is_open.sum()), int((~is_open).sum()))

    def row(self, case: int) -> Row:
        """Its matches are those that it is tied to, and then those that others of its island are tied to."""
        state, ties, one = self.state, self.ties, np.array([case])
        is_open = bool(state.components.mixed[state.components.lead[case]])
        copies = ties.now.copies(one) if is_open else one[:0]
        matches = np.union1d(copies, ties.at_first.copies(one))
        tie, is_cut = self._best_ties(case, matches)
        is_linked = np.isin(matches, copies)
        tie[is_cut & is_linked] = NONE  # Its own link is revoked, and what is left is indirect.
        strength = np.where(tie == NONE, -np.inf, ties.pair_strength[tie])
        order = np.lexsort([self._breadth(tie), -strength, tie == NONE, ~is_linked])
        matches, tie, is_linked = matches[order], tie[order], is_linked[order]
        # Twins share a tile, unless only some of them are still linked.
        keys = ties.twin[matches].astype(np.int64) * 2 + is_linked
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        tiles = [
            self._tile(case, matches[keys == keys[at]], int(tie[at]), bool(is_linked[at]))
            for at in firsts[:MAX_TILES].tolist()
        ]
        return Row(
            case, is_open, tiles, len(firsts), len(copies), is_open and ties.now.go_between(case) is not None
        )

    def _best_ties(self, case: int, matches: Indices) -> tuple[Indices, Flags]:
        """For each match: its strongest tie to the case or NONE, and whether that tie is cut.

        A tie that stands wins over a cut one.
        """
        ties = self.ties
        own = ties.rows_of_cases(np.array([case]))
        rows = ties.rows_of_ties(ties.tie[own])
        rows = rows[np.isin(ties.case[rows], matches)]
        is_cut = ties.is_cut[rows] | np.isin(ties.tie[rows], ties.tie[own[ties.is_cut[own]]])
        order = np.lexsort([self._breadth(ties.tie[rows]), -ties.pair_strength[ties.tie[rows]], is_cut])
        tied, first = np.unique(ties.case[rows[order]], return_index=True)
        best, is_best_cut = np.full(len(matches), NONE), np.zeros(len(matches), bool)
        places = np.searchsorted(matches, tied)
        best[places], is_best_cut[places] = ties.tie[rows[order[first]]], is_cut[order[first]]
        return best, is_best_cut

    def _breadth(self, tie: Indices) -> Indices:
        """Among ties without a score, a small group says more about a pair than a large one."""
        return np.where(self.ties.pair_strength[tie] == -np.inf, self.ties.size[tie], 0)

    def _tile(self, case: int, cases: Indices, tie: int, is_linked: bool) -> Tile:
        now, first = self.state.partition, self.state.split.partition
        if is_linked:
            standing = Standing.LINKED
        elif now[cases[0]] == EXCLUDED:
            standing = Standing.EXCLUDED
        elif now[cases[0]] != first[cases[0]]:
            standing = Standing.MOVED
        elif now[cases[0]] == now[case]:
            standing = Standing.TOGETHER
        else:
            standing = Standing.REJECTED if tie != NONE and now[case] == first[case] else Standing.UNLINKED
        return Tile(cases, standing, *describe_tie(self.ties, tie))

    def _members(self, chosen: Flags) -> Flags:
        """For each case of the split: whether it belongs to one of the chosen ties."""
        return np.bincount(self.ties.case[chosen[self.ties.tie]], minlength=len(self.state.split)) > 0

    def _fitting_ties(self, wanted: GalleryFilter) -> Flags:
        fits = in_range(np.where(self.ties.is_series, np.nan, self.ties.score), wanted)
        evidence = self.state.split.evidence
        if wanted.source is not None and evidence is not None:
            fits &= self.ties.source == evidence.sources.code(wanted.source)
        return fits


def has_label(state: SplitState, label: int | None) -> Flags:
    """For each case. With no label given, every case fits."""
    return np.ones(len(state.split), bool) if label is None else state.decisions.label == label


def in_range(scores: Floats, wanted: GalleryFilter) -> Flags:
    fits = np.ones(len(scores), bool)
    if wanted.min_score is not None:
        fits &= scores >= wanted.min_score
    if wanted.max_score is not None:
        fits &= scores <= wanted.max_score
    return fits


def describe_tie(ties: Ties, tie: int) -> tuple[str, str]:
    """Why two cases match: in a word or two, and in a sentence."""
    if tie == NONE:
        return "indirect", "It matches another case of the row's partition, which is linked to the row's own."
    source, score = ties.source_of(tie), ties.score[tie]
    if ties.likeness[tie] == Likeness.RELATED:
        return ties.in_common(tie), f"They share {ties.shared_value(tie)}."
    if ties.is_series[tie]:
        series = f"a series of {ties.size[tie]:,} pictures, each of which is like another"
        return "same series", f"Both are in {series}. This pair has no score of its own."
    if ties.origin[tie] == NONE:
        return "declared", "A reviewer declared this link."
    if ties.likeness[tie] == Likeness.IDENTICAL:
        is_exact = source == "exact"
        return ("identical", "They are identical.") if is_exact else (source, f"They have the {source}.")
    if np.isnan(score) and source in finder_names(ties.state.split):
        return "equal field", "One of their fields is equal."
    if np.isnan(score):
        return source or "linked", f"{source or 'The split'} links them."
    return short_score(score), f"Their score is {score:.4g}" + (f", by {source}." if source else ".")


def short_score(score: float) -> str:
    """It is rounded down, so that it never seems to reach 1 or a threshold."""
    return f"score {math.floor(score * 100 + 1e-6) / 100:.2f}" if 0.1 <= score <= 1 else f"score {score:.3g}"
