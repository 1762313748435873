"""The strategies that move mixed components and nothing else."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.split.repair.allocation import Allocation
from inspector.split.repair.label_shares import evened_moves
from inspector.split.repair.problem import Obstacle, Problem, Solution
from inspector.split.repair.solver import SolverResult, best_by
from inspector.split.repair.units import Units, equal_rows, fixed_shuffle, rows_of, same_for_more, units_of
from inspector.split.summary import partition_sizes

# Settling ties is NP-hard. A limit on search nodes, unlike one on time, gives the same plan every time.
_MAX_TIE_NODES = 2000


def fewest_moves(problem: Problem) -> Solution | Obstacle:
    """Each component goes where most of it is. Ties are settled together, for the sizes, then the labels."""
    units = units_of(problem, clean_too=False)
    if isinstance(units, Obstacle):
        return units
    partition = problem.state.partition
    if not len(units):
        return Solution(partition, 0)
    best = best_targets(units)
    targets = any_of(best)
    tied = np.flatnonzero(np.diff(best.indptr) > 1)
    settled = _settle(problem, units, best, targets, tied) if len(tied) else True
    after = units.placed(partition, evened_moves(problem, units, targets, best, None))
    return Solution(after, int(np.count_nonzero(after != partition)), settled)


def into(problem: Problem) -> Solution | Obstacle:
    state = problem.state
    target = state.split.partitions.index(problem.options.into or "")
    moving = np.flatnonzero(state.components.mixed[state.components.lead] & (state.partition != target))
    if len(moving) and problem.frozen[target]:
        return Obstacle(f"{problem.name(target)} is frozen, so nothing may enter it.")
    if len(stuck := moving[problem.pinned[moving]]):
        reason = f"{problem.held(int(stuck[0]))}, so its component cannot go to {problem.name(target)}."
        return Obstacle(reason + same_for_more(len(np.unique(state.components.lead[stuck])) - 1, "component"))
    after = state.partition.copy()
    after[moving] = target
    return Solution(after)


def best_targets(units: Units) -> "csr_array[np.int64]":
    """The unit's size at each partition that it may reach with the fewest moves."""
    counts, unit = units.counts, rows_of(units.counts)
    most = np.maximum.reduceat(counts.data, counts.indptr[:-1])
    best = np.where(units.only[unit] == NONE, counts.data == most[unit], counts.indices == units.only[unit])
    sizes = units.size[unit[best]].astype(np.int64)
    return csr_array((sizes, (unit[best], counts.indices[best])), shape=counts.shape)


def any_of(best: "csr_array[np.int64]") -> Indices:
    """One of each unit's best targets, spread evenly."""
    targets: Indices = best.indices[best.indptr[:-1] + fixed_shuffle(best.shape[0]) % np.diff(best.indptr)]
    return targets


def _settle(
    problem: Problem, units: Units, best: "csr_array[np.int64]", targets: Indices, tied: Indices
) -> bool:
    """Alters the tied units' targets to bring the sizes closest. Returns false if the time ran out."""
    split = problem.state.split
    others = targets.copy()
    others[tied] = NONE
    without_tied = partition_sizes(split, units.placed(problem.state.partition, others))
    wanted = partition_sizes(split, problem.original) - without_tied
    firsts, kind = equal_rows(best[tied])
    choices = best[tied[firsts]]
    weights = csr_array(units.size[tied[firsts], None].astype(np.int64))
    allocation = Allocation(np.bincount(kind), rows_of(choices), choices.indices, weights, wanted[None, :])
    answer = best_by(problem.deadline, partial(_closest, allocation), allocation.entries) or SolverResult()
    if answer.x is not None:
        targets[tied] = allocation.targets(kind, answer.x)
    return answer.finished


def _closest(allocation: Allocation, until: float) -> Iterator[SolverResult]:
    return allocation.search(allocation.closest_in_sum(), until, _MAX_TIE_NODES)
