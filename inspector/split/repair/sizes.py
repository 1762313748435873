"""`keep-sizes`: the fewest moves after which every partition has the size that it had."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array, hstack

from inspector.base.arrays import Indices, stable_order
from inspector.base.codes import NONE
from inspector.base.words import counted, quoted
from inspector.split.repair.allocation import Allocation
from inspector.split.repair.label_shares import evened_moves
from inspector.split.repair.moves import any_of, best_targets
from inspector.split.repair.problem import NONE_IN_TIME, Obstacle, Problem, Solution, has_labels
from inspector.split.repair.solver import SolverResult, best_by
from inspector.split.repair.units import Units, equal_rows, fixed_shuffle, ranks, tally, units_of
from inspector.split.summary import label_counts, partition_sizes

# A larger program takes gigabytes and is not solved in any time that one would wait.
_MAX_CHOICES = 3_000_000


def keep_sizes(problem: Problem) -> Solution | Obstacle:
    units = units_of(problem, clean_too=True)
    if isinstance(units, Obstacle):
        return units
    if not len(units):
        return Solution(problem.state.partition, 0)
    return _Packing(problem, units).solve()


@dataclass(frozen=True, eq=False)
class _Packing:
    """The measures to keep are the size and, with `balance`, the count of each label."""

    problem: Problem
    units: Units

    def solve(self) -> Solution | Obstacle:
        tolerance = min(self.problem.options.tolerance, len(self.units.cases))
        cheapest = any_of(best_targets(self.units))
        bound = self._moves(cheapest)
        start = cheapest if self._drift(cheapest) <= tolerance else self._evened_out(cheapest)
        plans = [start] if self._drift(start) <= tolerance else []
        if plans and self._moves(start) == bound:
            return self._solution(start, bound)
        answer = SolverResult()
        if self._kinds is not None:
            allocation, kind, cost = self._kinds
            search = partial(_cheapest, allocation, tolerance, cost)
            answer = best_by(self.problem.deadline, search, allocation.entries) or answer
            if answer.x is not None:
                plans.insert(0, allocation.targets(kind, answer.x))
        if plans:
            return self._solution(min(plans, key=self._moves), max(bound, answer.bound))
        known = min(self._drift(cheapest), self._drift(start))
        if answer.impossible:
            return Obstacle(self._why_not(tolerance), tolerance=self._least_tolerance(known))
        return Obstacle("Allow more time, or a wider tolerance.", NONE_IN_TIME, known)

    def _solution(self, targets: Indices, bound: int) -> Solution:
        problem, only, width = self.problem, self.units.only[:, None], len(self.problem.frozen)
        if (
            has_labels(problem.state.split)
            and not problem.options.balance
            and bound
            and len(only) * width <= _MAX_CHOICES
        ):
            open_to = np.where(only == NONE, ~problem.frozen, only == np.arange(width)).astype(np.int64)
            tolerance = min(problem.options.tolerance, len(self.units.cases))
            targets = evened_moves(problem, self.units, targets, csr_array(open_to), tolerance)
        return Solution(self.units.placed(problem.state.partition, targets), bound)

    @cached_property
    def _measure(self) -> Indices:
        """For each of the units' cases: its label's measure, or 0 for one that counts only for the size."""
        labels = self.problem.state.labels
        if labels is None or not self.problem.options.balance:
            return np.zeros(len(self.units.cases), np.int64)
        return labels.codes[self.units.cases].astype(np.int64) + 1

    @cached_property
    def _wanted(self) -> Indices:
        return self._measured(self.problem.original)

    def _measured(self, partition: Indices) -> Indices:
        split = self.problem.state.split
        sizes = partition_sizes(split, partition)[None, :]
        return (
            np.vstack([sizes, label_counts(self.problem.state, partition)])
            if self.problem.options.balance
            else sizes
        )

    def _surplus(self, targets: Indices) -> Indices:
        return self._measured(self.units.placed(self.problem.state.partition, targets)) - self._wanted

    def _drift(self, targets: Indices) -> int:
        return int(np.abs(self._surplus(targets)).max())

    def _moves(self, targets: Indices) -> int:
        return int(
            np.count_nonzero(targets[self.units.unit] != self.problem.state.partition[self.units.cases])
        )

    def _evened_out(self, targets: Indices) -> Indices:
        """A start that needs no search: unlinked cases go from the overfull partitions to the others."""
        units, surplus = self.units, self._surplus(targets)
        surplus[0] -= surplus[1:].sum(axis=0)
        surplus[:, self.problem.frozen] = 0
        width, surplus = surplus.shape[1], surplus.ravel()
        lone = np.flatnonzero(((units.size == 1) & (units.only == NONE))[units.unit])
        lone = lone[fixed_shuffle(len(lone))]
        cell = self._measure[lone] * width + targets[units.unit[lone]]
        order = stable_order(cell)
        leaving = lone[order][ranks(cell[order]) < surplus[cell[order]]]
        places = np.repeat(np.arange(len(surplus)), np.maximum(-surplus, 0))
        measure = self._measure[leaving]
        place = np.searchsorted(places, measure * width) + ranks(measure)
        found = place < np.searchsorted(places, (measure + 1) * width)
        evened = targets.copy()
        evened[units.unit[leaving[found]]] = places[place[found]] % width
        return evened

    @cached_property
    def _kinds(self) -> tuple[Allocation, Indices, Indices] | None:
        """The allocation, each unit's kind, and each choice's moves."""
        units, labelled = self.units, self._measure > 0
        unit = np.concatenate([units.unit, units.unit[labelled]])
        measure = np.concatenate([np.zeros_like(units.unit), self._measure[labelled]])
        weights = tally(unit, measure, (len(units), len(self._wanted)))
        tie = csr_array(units.only[:, None].astype(np.int64) + 1)
        firsts, kind = equal_rows(csr_array(hstack([units.counts, weights, tie])))
        if len(firsts) * len(self.problem.frozen) > _MAX_CHOICES:
            return None
        only = units.only[firsts, None]
        open_to = np.where(only == NONE, ~self.problem.frozen, only == np.arange(len(self.problem.frozen)))
        chosen, target = np.nonzero(open_to)
        cost = (units.size[firsts, None] - units.counts[firsts].toarray())[open_to]
        return Allocation(np.bincount(kind), chosen, target, weights[firsts], self._wanted), kind, cost

    def _least_tolerance(self, known: int) -> int:
        if self._kinds is None:
            return known
        allocation = self._kinds[0]
        # Half of the time is left for the plan under that tolerance.
        answer = best_by(self.problem.halfway(), partial(_tightest, allocation), allocation.entries)
        return known if answer is None or answer.x is None else min(known, int(answer.x[-1]))

    def _why_not(self, tolerance: int) -> str:
        problem, units, room = self.problem, self.units, self._wanted[0] + tolerance
        tied = units.only != NONE
        most = np.where(tied, room[units.only], room[~problem.frozen].max(initial=0))
        if (units.size > most).any():
            unit = int(np.argmax(units.size - most))
            where = problem.name(int(units.only[unit])) if tied[unit] else "the largest partition open to it"
            return (
                f"The component of {quoted(problem.state.split.id(int(units.leads[unit])))} has "
                f"{counted(int(units.size[unit]), 'case')}, and {where} may hold only {most[unit]:,}."
            )
        held = np.bincount(units.only[tied], units.size[tied], len(room)).astype(np.int64)
        if (held > room).any():
            full = int(np.argmax(held - room))
            return (
                f"The components that locked or protected cases keep in {problem.name(full)} have "
                f"{counted(int(held[full]), 'case')}, and it may hold only {room[full]:,}."
            )
        kept = "size and its count of each label" if problem.options.balance else "size"
        margin = f"to within {counted(tolerance, 'case')}" if tolerance else "exactly"
        return f"Whole components cannot be shared out so that each partition keeps its {kept} {margin}."


def _cheapest(allocation: Allocation, tolerance: int, cost: Indices, until: float) -> Iterator[SolverResult]:
    return allocation.search(allocation.within(tolerance, cost), until)


def _tightest(allocation: Allocation, until: float) -> Iterator[SolverResult]:
    return allocation.search(allocation.closest_at_worst(), until)
