"""`text`: near-identical wording, by the Jaccard similarity of character trigrams."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import Matches, Method, ScoredPairs, field_matches, in_order
from inspector.evidence.finders.texts.minhash import Bands
from inspector.evidence.finders.texts.trigrams import STAGE, TrigramSets, rows_of, runs

THRESHOLD = 0.8
MAX_EXACT_STEPS = 500_000_000  # past this, MinHash proposes the candidates
MAX_SHORT = 2000  # characters; a pair with a longer text is compared by runs of six
_MIN_LONG = 1200  # a text that is shorter still is no near copy of a long one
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
    short = _search(wordings, (lengths >= 3) & (lengths <= MAX_SHORT), threshold, progress)
    is_long = (lengths >= _MIN_LONG) & (lengths.max(initial=0) > MAX_SHORT)
    long = _search(wordings, is_long, threshold, progress, are_long=True)
    has_long = (lengths[long.pairs] > MAX_SHORT).any(axis=1)
    pairs, scores = in_order(
        np.concatenate([short.pairs, long.pairs[has_long]]),
        np.concatenate([short.scores, long.scores[has_long]]),
    )
    method = long.method if short.method.is_exact else short.method
    return replace(field_matches(inputs.fields, method, pairs, scores), floor=max(short.floor, long.floor))


def _search(
    texts: pl.Series, is_chosen: Flags, threshold: float, progress: Progress, are_long: bool = False
) -> _Search:
    chosen, scored = np.flatnonzero(is_chosen), ScoredPairs("text", threshold, _MARGIN)
    if len(chosen) < 2:
        return _Search(_EXACT, scored.floor, NO_PAIRS, np.empty(0))
    sets = TrigramSets.of(texts.gather(chosen), progress, are_long)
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
    return _Search(method, max(sought, scored.floor), chosen[sets.texts[pairs]], scores)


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
