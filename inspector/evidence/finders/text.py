"""`text`: near-identical wording, by the Jaccard similarity of character trigrams.

Any two long texts share most trigrams, and so do any two in a small alphabet, such as digits or DNA. A pair
with such a text is compared by runs of 6 characters instead or, if those recur as much, of 24.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Floats, Indices
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import (
    Matches,
    Method,
    ScoredPairs,
    field_matches,
    floor_below,
    in_order,
)
from inspector.evidence.finders.texts.fields import Fields
from inspector.evidence.finders.texts.minhash import Bands
from inspector.evidence.finders.texts.trigrams import SAMPLING, STAGE, TrigramSets, rows_of, runs

THRESHOLD = 0.8
MAX_EXACT_STEPS = 500_000_000  # past this, MinHash proposes the candidates
_WIDTHS = 3, 6, 24
# A text needs wider runs past the first limit of each pair. Past the second it is compared by those too,
# since it may be a near copy of a text that needs them.
_MAX_LENGTHS = 2000, 1200  # characters, for trigrams
_MIN_DISTINCT = 0.5, 0.6  # the share of its runs that are distinct
_MIN_WIDENED = 60  # characters
_MARGIN = 0.15  # below the threshold, where pairs are kept, and also sought if that is quick
_MAX_MARGIN_STEPS = 100_000_000
_SHARED = 3  # trigrams that two prefixes must have in common
_SLACK = 1e-9  # rounding must never make a filter stricter
_EXACT = Method("prefix and length filters, then exact scores")


class _Search(NamedTuple):
    method: Method
    floor: float
    pairs: Indices
    scores: Floats


def find_text(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    assert inputs.fields is not None
    progress(STAGE, 0)
    wordings = inputs.fields.wordings
    lengths = wordings.str.len_chars().fill_null(0).to_numpy()
    takes_part = needs_width = lengths >= 3
    searches = []
    for width in _WIDTHS:
        # These say which texts need the next width, and which are to take part in it.
        need_wider, join_wider = (takes_part & (lengths > limit) & (width == 3) for limit in _MAX_LENGTHS)
        chosen = np.flatnonzero(takes_part & ~need_wider)
        sets = _sets(wordings, chosen, width, progress)
        if sets is not None and width != _WIDTHS[-1]:
            texts = chosen[sets.texts]
            distinct = sets.sizes * (1 if width == 3 else SAMPLING) / lengths[texts]
            for flags, limit in zip((need_wider, join_wider), _MIN_DISTINCT, strict=True):
                flags[texts] |= (distinct < limit) & (lengths[texts] >= _MIN_WIDENED)
            if need_wider[chosen].any():
                chosen = chosen[~need_wider[chosen]]
                sets = _sets(wordings, chosen, width, progress)
        if sets is not None:
            search = _search(sets, threshold, progress)
            is_own = needs_width[chosen[search.pairs]].any(axis=1)
            searches.append(search._replace(pairs=chosen[search.pairs][is_own], scores=search.scores[is_own]))
        needs_width, takes_part = need_wider, join_wider & need_wider.any()
    return _merged(inputs.fields, searches, threshold)


def _merged(fields: Fields, searches: list[_Search], threshold: float) -> Matches:
    pairs, scores = in_order(
        np.concatenate([NO_PAIRS, *(each.pairs for each in searches)]),
        np.concatenate([np.empty(0), *(each.scores for each in searches)]),
    )
    method = next((each.method for each in searches if not each.method.is_exact), _EXACT)
    floor = max((each.floor for each in searches), default=floor_below(threshold, _MARGIN))
    return replace(field_matches(fields, method, pairs, scores), floor=floor)


def _sets(texts: pl.Series, chosen: Indices, width: int, progress: Progress) -> TrigramSets | None:
    return TrigramSets.of(texts.gather(chosen), progress, width) if len(chosen) else None


def _search(sets: TrigramSets, threshold: float, progress: Progress) -> _Search:
    scored = ScoredPairs("text", threshold, _MARGIN)
    sought, prefixes, bands = threshold, Prefixes(sets, threshold), Bands.for_threshold(threshold)
    if prefixes.steps.sum() <= _MAX_MARGIN_STEPS:
        wider = Prefixes(sets, scored.floor)
        if wider.steps.sum() <= _MAX_MARGIN_STEPS:
            sought, prefixes = scored.floor, wider
    if prefixes.steps.sum() <= MAX_EXACT_STEPS or bands is None:
        method, candidates = _EXACT, prefixes.candidates(progress)
    else:
        method, candidates = bands.method(threshold), bands.candidates(sets, progress)
    del prefixes
    for first, second in candidates:
        scored.add(*sets.scored(first, second, scored.floor))
    pairs, scores = scored.in_order()
    return _Search(method, max(sought, scored.floor), sets.texts[pairs], scores)


class Prefixes:
    """The prefix filter, which loses no pair.

    If two sets share n trigrams or more, then the k rarest of those are still there when each set is cut
    to all but its n - k commonest. At threshold t, the larger set of a pair shares at least t of its
    trigrams, and the smaller at least 2t / (1 + t) of its own.
    """

    def __init__(self, sets: TrigramSets, threshold: float) -> None:
        self._sizes = sets.sizes
        self._least_shared = np.ceil(threshold * sets.sizes - _SLACK).astype(np.int32)
        self._as_larger = _prefixes(sets, self._least_shared)
        self._as_smaller = _prefixes(sets, np.ceil(2 * threshold / (1 + threshold) * sets.sizes - _SLACK))
        holders = np.bincount(self._as_smaller.indices, minlength=len(sets.hashes))
        self.steps: Indices = self._as_larger @ holders  # at most, for each set

    def candidates(self, progress: Progress) -> Iterator[tuple[Indices, Indices]]:
        least_common = np.minimum(self._least_shared, _SHARED)
        for run in runs(self.steps + 1000, 8_000_000):
            progress(STAGE, 0.2 + 0.8 * run.start / len(self._sizes))
            smallest = int(np.searchsorted(self._sizes, self._least_shared[run.start]))
            common = self._as_smaller[smallest : run.stop] @ self._as_larger[run].T
            entries = np.flatnonzero(common.data >= least_common[run.start])
            smaller = np.searchsorted(common.indptr, entries, side="right") - 1 + smallest
            larger = common.indices[entries] + run.start
            yield smaller[smaller < larger], larger[smaller < larger]


def _prefixes(sets: TrigramSets, least_shared: Any) -> Any:
    lengths = np.minimum(sets.sizes - least_shared + _SHARED, sets.sizes).astype(np.int64)
    places = np.repeat(sets.members.indptr[:-1] - np.cumsum(lengths) + lengths, lengths)
    numbers = sets.members.indices[places + np.arange(len(places))]
    return rows_of(numbers, lengths, len(sets.hashes), np.int32)


FINDER = Finder("text", 2, "nearly identical texts", TEXTS, find_text, THRESHOLD)
