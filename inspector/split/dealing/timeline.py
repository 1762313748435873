"""A split by time: earlier cases train, later ones test, and a gap between them is left out."""

import numpy as np

from inspector.base.arrays import Floats, Indices
from inspector.evidence.times import are_close, distance_to
from inspector.split.edits.decisions import EXCLUDED

_ROUNDS = 4


def cut_by_time(times: Floats, gap: float, component: Indices, shares: Floats) -> Indices:
    """Each case's partition as an index into `shares`, which are in order of time, or EXCLUDED.

    Cases with the same time are never parted. The gap is taken from the earlier side of each cut. A component
    that a cut runs through stays on the side that has most of it, and its other cases are left out. The cuts
    are then moved to make up for what each partition lost.
    """
    moments, moment, counts = np.unique(times, return_inverse=True, return_counts=True)
    middles, lost, tried = counts.cumsum() - counts / 2, np.zeros(len(shares)), []
    for _ in range(_ROUNDS):
        ends = np.cumsum(shares * (len(times) - lost.sum()) + lost)[:-1]
        period = np.searchsorted(ends, middles)
        part = period[moment]
        for later in range(1, len(shares)):
            part[(part < later) & are_close(distance_to(times, moments[period == later]), gap)] = EXCLUDED
        tried.append(part := _whole(part, component, len(shares)))
        lost = np.bincount(period[moment][part == EXCLUDED], minlength=len(shares)).astype(np.float64)
    return min(tried, key=lambda part: _distance(part, shares))


def _whole(part: Indices, component: Indices, width: int) -> Indices:
    """Where both sides have equally many cases of a component, the later side keeps it."""
    cells, counts = np.unique(
        (component.astype(np.int64) * width + part)[part != EXCLUDED], return_counts=True
    )
    home = np.zeros(int(component.max()) + 1, np.int64)
    cells = cells[np.argsort(counts, kind="stable")]
    home[cells // width] = cells % width  # the last assignment stands
    return np.where(part == home[component], part, EXCLUDED)


def _distance(part: Indices, shares: Floats) -> tuple[int, float]:
    sizes = np.bincount(part[part != EXCLUDED], minlength=len(shares))
    return int(np.count_nonzero(sizes == 0)), float(np.abs(sizes / max(sizes.sum(), 1) - shares).sum())
