"""Comparing proposed pairs, round after round, until no copy leads to a new one."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices, distinct_pairs, leads, pair_keys
from inspector.base.progress import Progress, part_of_job
from inspector.base.words import counted
from inspector.evidence.finders.altered.cached_work import CachedWork
from inspector.evidence.finders.altered.comparison import compare
from inspector.evidence.finders.altered.view import View
from inspector.evidence.finders.result import check_link_count

MAX_WITHOUT_MODEL = 20  # Among so few pictures every pair is compared, which is quicker than the model.
MAX_PAIRED_VERSIONS = 32  # More versions of one picture form a group, since all their pairs would take long.
_NEIGHBOURS = 4
_WHOLE = 0.75  # Pictures that overlap so much are versions of one another.
_VIEWS_KEPT = 2048  # Each takes about 50 KB.
_RESULT = np.dtype([("score", "f4"), ("overlap", "f4"), ("has_other_objects", "?")])
_STAGE = "Comparing pictures"


class Search:
    """The pairs of distinct thumbnails that were compared, and what came of each."""

    def __init__(self, thumbnails: Sequence[bytes], threshold: float, work: CachedWork) -> None:
        self._thumbnails, self._count = thumbnails, len(thumbnails)
        self._threshold, self._work = threshold, work
        self._view = lru_cache(_VIEWS_KEPT)(lambda picture: View(thumbnails[picture]))
        self.pairs: Indices = NO_PAIRS
        self._results = np.empty(0, _RESULT)

    @property
    def scores(self) -> Floats:
        return self._results["score"].astype(float).round(4)

    @property
    def is_unclear(self) -> Flags:
        """For each pair, whether it differs in some objects, and no chain of links joins it anyway."""
        linked = leads(self._count, self.pairs[self._is_link()])
        is_unclear: Flags = self._results["has_other_objects"] & np.not_equal(*linked[self.pairs.T])
        return is_unclear

    def run(self, progress: Progress) -> None:
        everyone = np.arange(self._count)
        if self._count <= MAX_WITHOUT_MODEL:
            self._compare(np.column_stack(np.triu_indices(self._count, 1)), progress)
            return
        from inspector.evidence.finders.altered.proposals import Neighbours  # The model is slow to import.

        neighbours = Neighbours(self._thumbnails, self._work, part_of_job(progress, 0, 0.3))
        asking, wanted = everyone, _NEIGHBOURS
        searching, comparing = part_of_job(progress, 0.3, 0.1), part_of_job(progress, 0.4, 0.6)
        while len(asking):
            proposed = neighbours.nearest(asking, wanted, searching)
            self._compare(proposed, comparing)
            # A repair that knew only some of a picture's copies would leave the others for the next scan.
            while self._compare(self._copies_of_copies(), comparing):
                pass
            # Whoever found almost only copies may have more. One picture asks for a whole group.
            group, linked = self._groups(), self.pairs[self._is_link()]
            is_copy = np.isin(pair_keys(proposed), pair_keys(linked)) | np.equal(*group[proposed.T])
            copies = np.bincount(group[proposed[is_copy, 0]], minlength=self._count)
            asking = np.flatnonzero(copies >= 0.75 * wanted) if wanted < self._count else everyone[:0]
            wanted *= 4

    def large_groups(self) -> list[Indices]:
        """The pictures of which there are more than MAX_PAIRED_VERSIONS versions."""
        return _members(self._groups())

    def unclear_groups(self) -> list[Indices]:
        """The pictures that hang together if unclear pairs count as links, and that otherwise would not."""
        is_alike = self.scores >= self._threshold
        alike = leads(self._count, self.pairs[is_alike])
        unclear = set(alike[self.pairs[is_alike & self.is_unclear, 0]].tolist())
        return [each for each in _members(alike) if each[0] in unclear]

    def _is_link(self) -> Flags:
        is_link: Flags = (self.scores >= self._threshold) & ~self._results["has_other_objects"]
        return is_link

    def _groups(self) -> Indices:
        """For each picture, the first of its large group, or else itself."""
        first = leads(self._count, self.pairs[self._is_link() & (self._results["overlap"] >= _WHOLE)])
        return np.where(np.bincount(first)[first] > MAX_PAIRED_VERSIONS, first, np.arange(self._count))

    def _copies_of_copies(self) -> Indices:
        """The pairs of pictures that are linked to the same one, outside the large groups."""
        group, links = self._groups(), self.pairs[self._is_link()]
        graph = self._graph(links[(np.bincount(group)[group[links]] == 1).all(axis=1)])
        return np.column_stack((graph @ graph).nonzero())

    def _graph(self, pairs: Indices) -> "coo_array[np.bool]":
        ends = np.vstack([pairs, pairs[:, ::-1]]).T
        return coo_array((np.ones(2 * len(pairs), bool), (ends[0], ends[1])), (self._count, self._count))

    def _compare(self, proposed: Indices, progress: Progress) -> bool:
        """Compares those of the pairs that are new, and says whether there were any."""
        pairs = distinct_pairs(proposed)
        is_known = np.isin(pair_keys(pairs), pair_keys(self.pairs)) | np.equal(*self._groups()[pairs.T])
        if not len(pairs := pairs[~is_known]):
            return False
        check_link_count(len(self.pairs) + len(pairs), "altered")
        # In this order the pairs of a picture lie close together, so its view is mostly still at hand.
        rank = np.argsort(reverse_cuthill_mckee(self._graph(pairs).tocsr(), symmetric_mode=True))
        pairs = pairs[np.argsort(rank[pairs].max(axis=1), kind="stable")]

        def comparisons(batch: list[list[int]]) -> list[bytes]:
            return [np.array(tuple(compare(*map(self._view, pair))), _RESULT).tobytes() for pair in batch]

        def counting(stage: str, fraction: float | None = None, /) -> None:
            """Each round may lead to another, so there is a count and no total."""
            done = len(self.pairs) + round((fraction or 0) * len(pairs))
            progress(f"{stage}: {counted(done, 'pair')}", fraction)

        results = self._work.map(comparisons, pairs, 2, _STAGE, counting)
        self.pairs = np.vstack([self.pairs, pairs])
        self._results = np.concatenate([self._results, np.frombuffer(b"".join(results), _RESULT)])
        return True


def _members(firsts: Indices) -> list[Indices]:
    """The groups of two or more pictures that have the same first."""
    members = np.flatnonzero(np.bincount(firsts)[firsts] > 1)
    members = members[np.argsort(firsts[members], kind="stable")]
    return np.split(members, np.flatnonzero(np.diff(firsts[members])) + 1) if len(members) else []
