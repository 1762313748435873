"""What finders return. A case is its position in what was given to `find_links`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices
from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.texts.fields import Fields

MAX_BELOW_THRESHOLD = 2_000_000  # pairs of one finder


@dataclass(frozen=True)
class Method:
    """Whether every pair at or over the threshold is found and, if not, what share."""

    description: str
    is_exact: bool = True
    expected_recall: float | None = None
    measured_recall: float | None = None


@dataclass(frozen=True, eq=False)
class SuspectedGroups:
    """Cases that may belong together, where the finder cannot tell. They are no links."""

    name: str  # short, and the same in every scan of the same data: users accept or dismiss it by name
    reason: str  # a sentence
    groups: list[Indices]


@dataclass(frozen=True, eq=False)
class Matches:
    """What one finder found. Where a pair names a member of one of `groups`, it holds for all the members.

    A finder that compares parts of cases, such as fields, lists the cases that hold the same part under
    `shared`. Such cases are not identical, so `stands_for` says which of those groups each end of a pair
    stands for, with -1 for none.
    """

    method: Method
    covered: Flags  # for each case, whether it was compared
    groups: list[Indices]  # of identical cases, each ascending
    pairs: Indices = field(default_factory=lambda: NO_PAIRS)  # (pairs, 2)
    scores: Floats = field(default_factory=lambda: np.empty(0))
    floor: float | None = None  # pairs were sought down to this score, if that is below the threshold
    shared: list[Indices] = field(default_factory=list)
    stands_for: Indices | None = None  # (pairs, 2)
    spans: pl.DataFrame | None = None  # for each pair, where the second case holds the first; see `contained`
    holes: tuple[Hole, ...] = ()
    suspects: tuple[SuspectedGroups, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for the scan's account

    def where(self, is_kept: Flags) -> "Matches":
        """With only some of the pairs."""
        return replace(
            self,
            pairs=self.pairs[is_kept],
            scores=self.scores[is_kept],
            stands_for=None if self.stands_for is None else self.stands_for[is_kept],
            spans=None if self.spans is None else self.spans.filter(is_kept),
        )


@dataclass(frozen=True, eq=False)
class FinderResult:
    name: str
    version: int
    seeks: str
    threshold: float | None  # none for a finder of identical cases
    scored: Matches  # with the pairs below the threshold
    columns: tuple[str, ...] = ()  # that it took texts from

    @cached_property
    def matches(self) -> Matches:
        """With only the pairs that are links."""
        return self.scored.where(self.scored.scores >= (self.threshold or 0))

    @property
    def floor(self) -> float | None:
        """The lowest threshold that needs no new search."""
        return self.threshold if self.scored.floor is None else self.scored.floor


@dataclass(frozen=True, eq=False)
class Found:
    finders: tuple[FinderResult, ...]
    unreadable: dict[int, str]  # the cause for each such case
    empty: int  # cases with an empty file or text, which link nothing
    text_columns: tuple[str, ...]
    # The cases that were only tested for equality, such as sound or rows of numbers, unless the user asked
    # for no more. Equal ones are leaks, but their absence shows too little.
    equality_only: Flags
    holes: tuple[Hole, ...] = ()  # of all the finders, and for each default one that could not run
    # The finders that suit these cases and did not run, each with the kind of leak that it seeks.
    not_run: Mapping[str, str] = field(default_factory=dict)
    inputs: FinderInput | None = None  # what was compared
    notes: tuple[str, ...] = ()  # sentences on what was set aside

    @property
    def suspects(self) -> list[SuspectedGroups]:
        suspects = [each for result in self.finders for each in result.scored.suspects]
        if self.inputs and self.inputs.fields and (groups := self.inputs.fields.suspects):
            reason = "Many cases share a long text, which may be a passage or only a template."
            suspects.append(SuspectedGroups("shared-text", reason, groups))
        return suspects

    def at(self, thresholds: Mapping[str, float]) -> "Found | None":
        """The same search, judged at other thresholds. None if one is so low that it needs a new search."""
        results = []
        for result in self.finders:
            wanted = thresholds.get(result.name)
            if wanted is None or result.floor is None:
                results.append(result)
            elif wanted < result.floor:
                return None
            else:
                scored = replace(result.scored, floor=result.floor)
                results.append(replace(result, threshold=wanted, scored=scored))
        return replace(self, finders=tuple(results))


def field_matches(fields: Fields, method: Method, pairs: Indices, scores: Floats) -> Matches:
    """The matches of cases, from pairs of wordings."""
    holders = fields.holders
    firsts, is_shared = holders.list.first().to_numpy(), (holders.list.len() > 1).to_numpy()
    stands_for = np.where(is_shared, np.cumsum(is_shared) - 1, -1)
    shared: list[Indices] = [np.array(each, np.int32) for each in holders.filter(is_shared).to_list()]
    return Matches(
        method,
        fields.covered,
        [],
        firsts[pairs],
        scores,
        shared=shared,
        stands_for=stands_for[pairs],
    )


def identical(keys: pl.Series) -> tuple[Indices, list[Indices]]:
    """The first case with each key, and the groups of cases that share one. A null is no key."""
    cases = keys.to_frame("key").with_row_index("case").drop_nulls("key")
    classes = cases.group_by("key", maintain_order=True).agg(pl.col("case").cast(pl.Int32))["case"]
    groups: list[Indices] = [
        np.array(group, np.int32) for group in classes.filter(classes.list.len() > 1).to_list()
    ]
    return classes.list.first().to_numpy(), groups


def in_order(pairs: Indices, scores: Floats) -> tuple[Indices, Floats]:
    """Each pair once with its best score, the smaller case first, ascending."""
    pairs = np.sort(pairs, axis=1).astype(np.int32)
    order = np.lexsort((-scores, pairs[:, 1], pairs[:, 0]))
    order = order[np.diff(pairs[order], axis=0, prepend=-1).any(axis=1)]
    return pairs[order], scores[order]


def check_link_count(count: int, finder: str) -> None:
    if count > limits.MAX_LINKS:
        cause = f"The {finder} finder gives more than the limit of {limits.MAX_LINKS:,} links."
        raise refusal("", cause, "Raise its threshold.")


class ScoredPairs:
    """Collects a finder's pairs down to a floor below its threshold. If too many lie between the two, it
    drops those and raises the floor, so that only links can exceed a limit.
    """

    def __init__(self, finder: str, threshold: float, margin: float) -> None:
        self.floor = floor_below(threshold, margin)
        self._finder, self.threshold = finder, threshold
        self._pairs, self._scores, self._count = [NO_PAIRS], [np.empty(0)], 0

    def add(self, pairs: Indices, scores: Floats) -> None:
        """A pair may come many times, so repeats are dropped whenever the list has doubled."""
        is_kept = scores >= self.floor
        self._pairs.append(pairs[is_kept])
        self._scores.append(scores[is_kept])
        self._count += len(self._pairs[-1])
        if self._count > 2 * len(self._pairs[0]):
            self.in_order()

    def in_order(self) -> tuple[Indices, Floats]:
        pairs, scores = in_order(np.concatenate(self._pairs), np.concatenate(self._scores))
        is_link = scores >= self.threshold
        check_link_count(int(is_link.sum()), self._finder)
        if len(pairs) - is_link.sum() > MAX_BELOW_THRESHOLD:
            self.floor, pairs, scores = self.threshold, pairs[is_link], scores[is_link]
        self._pairs, self._scores, self._count = [pairs], [scores], len(pairs)
        return pairs, scores


def floor_below(threshold: float, margin: float) -> float:
    return round(max(threshold - margin, threshold / 2), 6)
