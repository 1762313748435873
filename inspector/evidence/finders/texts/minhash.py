"""Candidates by MinHash, for texts too many or too long for the prefix filter."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inspector.base.arrays import Indices, ascending
from inspector.base.progress import Progress
from inspector.evidence.finders.result import Method
from inspector.evidence.finders.texts.trigrams import STAGE, TrigramSets, mixed, runs

_RECALL = 0.999  # of a pair that lies exactly at the threshold
_MAX_HASHES = 320
_ORDERS = 1 << 17  # trigrams share this many rows of random numbers, which bounds the memory


@dataclass(frozen=True)
class Bands:
    """Two sets are candidates if all the hashes of any one band are equal."""

    count: int
    hashes: int  # in each band

    @classmethod
    def for_threshold(cls, threshold: float) -> "Bands | None":
        """The most selective bands that keep the recall. None if the threshold is too low for any."""
        for hashes in range(16, 1, -1):
            agreeing = min(threshold, 0.99) ** hashes
            if hashes * math.log(1 - _RECALL) >= _MAX_HASHES * math.log1p(-agreeing):
                return cls(math.ceil(math.log(1 - _RECALL) / math.log1p(-agreeing)), hashes)
        return None

    def method(self, threshold: float) -> Method:
        recall = round(1 - (1 - threshold**self.hashes) ** self.count, 4)
        description = f"MinHash with {self.count} bands of {self.hashes}, then exact scores"
        return Method(description, is_exact=False, expected_recall=recall)

    def candidates(self, sets: TrigramSets, progress: Progress) -> Iterator[tuple[Indices, Indices]]:
        """A pair comes once for each band in which it agrees."""
        for band, keys in enumerate(self._keys(sets, progress)):
            ordered = ascending((keys >> 1).astype(np.int64) << 32 | np.arange(len(keys)))
            buckets, members = ordered >> 32, ordered.astype(np.int32)
            # Equal keys are neighbours now, so pair each with the next, the next but one, and so on.
            places, gap = np.flatnonzero(buckets[:-1] == buckets[1:]), 1
            while len(places):
                progress(STAGE, 0.5 + 0.5 * band / self.count)
                yield members[places], members[places + gap]
                gap += 1
                places = places[places + gap < len(members)]
                places = places[buckets[places] == buckets[places + gap]]

    def _keys(self, sets: TrigramSets, progress: Progress) -> NDArray[np.uint32]:
        """(bands, sets)"""
        random = np.random.default_rng(0)
        orders = random.integers(0, 1 << 16, (_ORDERS, self.count * self.hashes), np.uint16)
        factors = random.integers(0, 1 << 62, self.hashes)
        rows = (sets.hashes % np.uint64(_ORDERS)).astype(np.int32)
        keys = np.empty((self.count, len(sets.sizes)), np.uint32)
        for run in runs(sets.sizes, 10_000):
            progress(STAGE, 0.2 + 0.3 * run.start / len(sets.sizes))
            # Neighbours are of much the same size. The shorter ones repeat their last trigram.
            sizes = sets.sizes[run]
            places = sets.members.indptr[run] + np.minimum(np.arange(sizes[-1])[:, None], sizes - 1)
            least = orders.take(rows[sets.members.indices[places]], axis=0).min(axis=0)
            keys[:, run] = mixed(least.reshape(-1, self.count, self.hashes) @ factors).T
        return keys
