"""`text`: near-identical wording, by the Jaccard similarity of character trigrams."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Floats, Indices
from inspector.base.errors import refusal
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.minhash import Bands
from inspector.evidence.finders.result import Matches, Method, check_link_count, identical, in_order
from inspector.evidence.finders.trigrams import STAGE, TrigramSets, normalised, rows_of, runs

THRESHOLD = 0.8
MAX_CHARACTERS = 1_000_000_000
MAX_EXACT_STEPS = 2_000_000_000  # past this, MinHash proposes the candidates
_SHARED = 3  # trigrams that two prefixes must have in common
_SLACK = 1e-9  # rounding must never make a filter stricter
_EXACT = Method("prefix and length filters, then exact scores")


def find_text(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    assert inputs.texts is not None
    if inputs.texts.str.len_chars().cast(pl.Int64).sum() > MAX_CHARACTERS:
        cause = f"The texts hold more than the limit of {MAX_CHARACTERS:,} characters."
        raise refusal("", cause, "Compare fewer columns, or use the exact finder alone.")
    progress(STAGE, 0)
    texts = normalised(inputs.texts).replace("", None)
    cases, groups = identical(texts)
    cases = cases[(texts.gather(cases).str.len_chars() >= 3).to_numpy()]
    covered = inputs.texts.is_not_null().to_numpy()
    if len(cases) < 2:
        return Matches(_EXACT, covered, groups)
    sets = TrigramSets.of(texts.gather(cases), progress)
    prefixes, bands = Prefixes(sets, threshold), Bands.for_threshold(threshold)
    if prefixes.steps.sum() <= MAX_EXACT_STEPS or bands is None:
        method, candidates = _EXACT, prefixes.candidates(progress)
    else:
        method, candidates = bands.method(threshold), bands.candidates(sets, progress)
    del prefixes
    pairs, scores = _reaching(threshold, sets, candidates)
    return Matches(method, covered, groups, *in_order(cases[sets.texts[pairs]], scores))


def _reaching(
    threshold: float, sets: TrigramSets, candidates: Iterator[tuple[Indices, Indices]]
) -> tuple[Indices, Floats]:
    """MinHash proposes a pair many times, so repeats are dropped whenever the list has doubled."""
    pairs, scores, count = [NO_PAIRS], [np.empty(0)], 0
    for first, second in candidates:
        some_pairs, some_scores = sets.scored(first, second, threshold)
        pairs.append(some_pairs)
        scores.append(some_scores)
        if (count := count + len(some_pairs)) > 2 * len(pairs[0]):
            some_pairs, some_scores = in_order(np.concatenate(pairs), np.concatenate(scores))
            pairs, scores, count = [some_pairs], [some_scores], len(some_pairs)
            check_link_count(count, "text")
    return np.concatenate(pairs), np.concatenate(scores)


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


FINDER = Finder("text", 1, "nearly identical texts", TEXTS, find_text, THRESHOLD)
