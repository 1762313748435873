"""The gallery's second list: cases that a finder nearly linked to another partition, the closest first."""

import numpy as np

from inspector.base.arrays import NO_PAIRS, Flags, Indices, distinct, pair_keys
from inspector.base.words import shown
from inspector.split.edits.decisions import EXCLUDED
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
from inspector.split.state import SplitState
from inspector.split.verdict.headline import LeakedShare


class NearMisses:
    """A row for each near miss that the scan recorded. It stays listed, as done, once it is linked."""

    def __init__(self, state: SplitState) -> None:
        self.state = state
        self._ends, self._scores, self._sources = NO_PAIRS, np.empty(0), np.empty(0, str)
        self._by_case = np.argsort(self._ends[:, 0])

    def __len__(self) -> int:
        return len(self._ends)

    def cases(self) -> Indices:
        """Every case that a row or a tile can show."""
        return distinct(self._ends)

    def usual_partitions(self, share: LeakedShare) -> tuple[int, ...]:
        """Those that are listed unless the reviewer chooses one."""
        return tuple(distinct(self.state.split.partition[self._ends[:, 0]]).tolist()) or share.partitions

    def pairs(self, cases: Indices) -> Indices:
        """Each of these cases with the one that it nearly matches."""
        return self._ends[self._numbers(cases)]

    def are_open(self, cases: Indices) -> Flags:
        return ~self.state.decisions.linked(self.state.index, pair_keys(self.pairs(cases)))

    def listing(self, wanted: GalleryFilter, found: Flags | None = None) -> Listing:
        """`found` flags the cases that hold the filter's text. A pair with an excluded case is left out."""
        state, cases = self.state, self._ends[:, 0]
        fits = np.isin(state.split.partition[cases], wanted.partitions) & in_range(self._scores, wanted)
        fits &= has_label(state, wanted.label)[cases]
        fits &= (state.partition[self._ends] != EXCLUDED).all(axis=1) | ~self.are_open(cases)
        if wanted.source is not None:
            fits &= self._sources == wanted.source
        if found is not None:
            fits &= found[self._ends].any(axis=1)
        cases = cases[fits][np.argsort(-self._scores[fits], kind="stable")]
        return Listing.of(cases, self.are_open(cases), wanted.progress)

    def row(self, case: int) -> Row:
        one = np.array([case])
        number, is_open = int(self._numbers(one)[0]), bool(self.are_open(one)[0])
        score, source = self._scores[number], shown(str(self._sources[number]), 40)
        tile = Tile(
            self._ends[number, 1:],
            Standing.NEAR_MISS if is_open else Standing.LINKED,
            short_score(score),
            f"Their score is {score:.4g}, by {source}, which is under its threshold.",
        )
        return Row(case, is_open, [tile], 1, 0)

    def _numbers(self, cases: Indices) -> Indices:
        return self._by_case[np.searchsorted(self._ends[:, 0], cases, sorter=self._by_case)]
