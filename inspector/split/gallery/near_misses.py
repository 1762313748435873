"""The gallery's second list: cases that a finder nearly linked to another partition, the closest first."""

import numpy as np

from inspector.base.arrays import Flags, Indices, distinct
from inspector.base.words import shown
from inspector.split.gallery.rows import (
    GalleryFilter,
    Listing,
    Row,
    Standing,
    Tile,
    has_label,
    in_range,
    short_score,
)
from inspector.split.judging.near_misses import near_misses
from inspector.split.state import SplitState
from inspector.split.verdict.headline import LeakedShare


class NearMissRows:
    """A row for each near miss. Once it is linked, it leaves this list for that of the leaks."""

    def __init__(self, state: SplitState) -> None:
        self.state, self._misses = state, near_misses(state)

    def __len__(self) -> int:
        return len(self._misses)

    def cases(self) -> Indices:
        """Every case that a row or a tile can show."""
        return np.union1d(self._misses.cases, self._misses.others)

    def usual_partitions(self, share: LeakedShare) -> tuple[int, ...]:
        """Those to list unless the reviewer chooses one."""
        return tuple(distinct(self.state.partition[self._misses.cases]).tolist()) or share.partitions

    def are_open(self, cases: Indices) -> Flags:
        return np.isin(cases, self._misses.cases)

    def pairs(self, cases: Indices) -> Indices:
        """Each of these cases that is a near miss, with the case that it nearly matches."""
        return np.column_stack([self._misses.cases, self._misses.others])[np.isin(self._misses.cases, cases)]

    def listing(self, wanted: GalleryFilter, found: Flags | None = None) -> Listing:
        """`found` flags the cases that hold the filter's text."""
        misses = self._misses
        fits = np.isin(self.state.partition[misses.cases], wanted.partitions) & in_range(
            misses.scores, wanted
        )
        fits &= has_label(self.state, wanted.label)[misses.cases]
        if wanted.source is not None:
            fits &= np.array(misses.sources, str) == wanted.source
        if found is not None:
            fits &= found[misses.cases] | found[misses.others]
        return Listing(misses.cases[fits], int(fits.sum()), 0)

    def row(self, case: int) -> Row:
        at = int(np.flatnonzero(self._misses.cases == case)[0])
        score, source = self._misses.scores[at], shown(self._misses.sources[at], 40)
        explanation = f"Their score is {score:.4g}, by {source}, which is under its threshold."
        tile = Tile(self._misses.others[at : at + 1], Standing.NEAR_MISS, short_score(score), explanation)
        return Row(case, True, [tile], 1, 0)
