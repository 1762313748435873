"""Deal whole components so that each partition gets its share of the cases and of each label.

1. Components with the same figures are of one kind. Each partition takes its share of each kind, rounded
   down, which settles nearly all of a large data set and gives every partition large and small components.
2. The rest go one by one, the largest first, to the partition that lacks them most.
3. Components are then moved or exchanged while that brings the counts closer.

With few components the start matters, so several are tried, and with very few also the one that the repair's
integer program gives. Work is limited by steps and not by time, so a seed always gives the same split.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from inspector.base.arrays import Floats, Indices, stable_order
from inspector.base.codes import NONE
from inspector.split.repair.allocation import Allocation
from inspector.split.repair.solver import solve
from inspector.split.repair.units import equal_rows, ranks, tally

_MAX_STARTS, _MAX_EXCHANGED, _MAX_EXCHANGES = 20, 600, 300
_MAX_CHOICES, _MAX_NODES = 40, 200  # of the integer program
_ROUNDING_WEIGHT = 20  # keeps the sizes within about half a percent, however rare the labels are
_NOISE = 1e-6


def deal(component: Indices, label: Indices, shares: Floats, seed: int) -> Indices:
    """Each case's partition, as an index into `shares`. No partition stays empty.

    `component` numbers the components from 0, and there are at least as many as shares. `label` is NONE
    for a case that has none.
    """
    random = np.random.RandomState(seed)  # unlike the newer generators, its stream is fixed for good
    unit = random.permutation(int(component.max()) + 1)[component]  # from here on, order decides ties
    count = int(unit.max()) + 1
    labelled = (label != NONE) & (np.bincount(label + 1)[label + 1] > 1)  # a single case cannot be shared out
    sizes = csr_array(np.bincount(unit)[:, None].astype(np.int64))
    labels = tally(unit[labelled], label[labelled], (count, int(label.max()) + 1))
    turn = random.permutation(len(shares))
    dealer = _Dealer(csr_array(hstack([sizes, labels])), shares[turn])
    starts = [dealer.greedy(dealer.size)]
    for _ in range(min(_MAX_STARTS, _MAX_EXCHANGED * 2 // count)):
        starts.append(dealer.greedy(dealer.size * random.uniform(0.3, 1, count)))
    if count * len(shares) <= _MAX_CHOICES:
        starts += dealer.solved()
    target: Indices = turn[min((dealer.exchanged(dealer.filled(each)) for each in starts), key=dealer.error)]
    return target[unit]


@dataclass(eq=False)
class _Dealer:
    """A measure is the size or one label's count. `weights` has a row for each unit and a column for each."""

    weights: "csr_array[np.int64]"
    shares: Floats

    def __post_init__(self) -> None:
        self.size: Indices = self.weights[:, [0]].toarray().ravel()
        self.kind = equal_rows(self.weights)[1]
        totals: Indices = np.asarray(self.weights.sum(axis=0))
        self.wanted: Floats = np.outer(totals, self.shares)
        # Errors count relative to the total, so a case too few matters more in a rare label.
        self.importance: Floats = 1 / np.maximum(totals, 1) ** 2.0
        # Many labels must not outweigh the size, and rare ones would all round in the same direction.
        self.importance[0] *= math.sqrt(len(totals)) + _ROUNDING_WEIGHT * (1 / totals[totals > 0]).sum()

    def loads(self, target: Indices) -> Indices:
        """A row for each measure and a column for each partition. Units with no target add nothing."""
        dealt = np.flatnonzero(target != NONE)
        placed = tally(dealt, target[dealt], (len(target), len(self.shares)))
        loads: Indices = (self.weights.T @ placed).toarray()
        return loads

    def error(self, target: Indices) -> float:
        return float(self.importance @ np.square(self.loads(target) - self.wanted).sum(axis=1))

    def greedy(self, priority: Indices | Floats) -> Indices:
        """Steps 1 and 2. The units with the highest priority go first."""
        order = stable_order(self.kind)
        kind, place = self.kind[order], ranks(self.kind[order])
        ends = np.floor(np.outer(np.bincount(kind), self.shares)).astype(np.int32).cumsum(axis=1)
        target = np.zeros(len(order), np.int32)
        for end in ends.T:
            target[order] += place >= end[kind]
        target[target == len(self.shares)] = NONE

        loads, starts = self.loads(target), self.weights.indptr
        rest = np.flatnonzero(target == NONE)
        for unit in rest[np.argsort(-priority[rest], kind="stable")].tolist():
            row = slice(starts[unit], starts[unit + 1])
            measures, weights = self.weights.indices[row], self.weights.data[row]
            now = loads[measures]
            surplus = now - np.outer(now.sum(axis=1) + weights, self.shares)
            target[unit] = best = ((weights * self.importance[measures]) @ surplus).argmin()
            loads[measures, best] += weights
        return target

    def filled(self, target: Indices) -> Indices:
        """An empty partition takes the smallest unit that is not alone in its own."""
        for partition in np.setdiff1d(np.arange(len(self.shares)), target):
            spare = np.flatnonzero(np.bincount(target)[target] > 1)
            target[spare[self.size[spare].argmin()]] = partition
        return target

    def exchanged(self, target: Indices) -> Indices:
        """Make the best move or exchange of units, again and again, while that lowers the error."""
        width = len(self.shares)
        # One unit of each kind from each partition, then a second and so on. Small ones make finer changes.
        cell = self.kind.astype(np.int64) * width + target
        order = np.argsort(cell, kind="stable")
        free = order[np.lexsort((order, self.size[order], ranks(cell[order])))[:_MAX_EXCHANGED]]
        # A move is an exchange with one of the empty units that are added here, one in each partition.
        scale = np.sqrt(self.importance)
        rows = csr_array(vstack([self.weights[free] * scale, csr_array((width, len(scale)))]))
        products: Floats = (rows @ rows.T).toarray().astype(np.float64)
        apart = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
        # For each unit and partition: how much of what the unit holds the partition has too much of.
        pull: Floats = np.asarray(rows @ ((self.loads(target) - self.wanted) * scale[:, None]))
        held = np.bincount(target, minlength=width)
        for _ in range(_MAX_EXCHANGES):
            place = np.append(target[free], np.arange(width))
            leaving = pull[:, place] - pull[np.arange(len(place)), place][:, None]
            change = np.triu(leaving + leaving.T + apart)  # half of what each exchange adds to the error
            change[held[place] == 1, len(free) :] = 0
            first, second = np.unravel_index(change.argmin(), change.shape)
            if change[first, second] >= -_NOISE * products.diagonal()[: len(free)].min():
                break
            for unit, to in ((first, place[second]), (second, place[first])):
                if unit < len(free):
                    pull[:, [place[unit], to]] += products[unit, :, None] * np.array([-1.0, 1.0])
                    held[[place[unit], to]] += [-1, 1]
                    target[free[unit]] = to
        return target

    def solved(self) -> list[Indices]:
        """The deal whose counts are closest in sum, by the integer program that `keep-sizes` uses."""
        width, kinds = len(self.shares), int(self.kind.max()) + 1
        allocation = Allocation(
            np.bincount(self.kind),
            np.repeat(np.arange(kinds), width),
            np.tile(np.arange(width), kinds),
            self.weights[np.unique(self.kind, return_index=True)[1]],
            _rounded(self.wanted),
        )
        x = solve(allocation.closest_in_sum(), math.inf, _MAX_NODES).x
        return [] if x is None else [allocation.targets(self.kind, x)]


def _rounded(wanted: Floats) -> Indices:
    """Whole numbers with the same sum in each row."""
    counts: Indices = np.diff(np.rint(wanted.cumsum(axis=1)).astype(np.int64), axis=1, prepend=0)
    return counts
