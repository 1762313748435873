"""Among plans that change equally many cases, one that keeps the labels' shares of each partition."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from inspector.base.arrays import Flags, Floats, Indices
from inspector.base.codes import NONE
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.allocation import Allocation
from inspector.split.repair.conflicts import Conflicts
from inspector.split.repair.cover import only_rivals
from inspector.split.repair.problem import Problem, has_labels
from inspector.split.repair.solver import Program, SolverResult, best_by
from inspector.split.repair.units import Units, equal_rows, rows_of, tally
from inspector.split.summary import label_counts, partition_sizes

# Limits on the work, unlike one on time, give the same plan every time.
_MAX_ENTRIES, _MAX_NODES, _MAX_ROUNDS, _MAX_SWAPS = 30_000, 50, 5, 20_000
_MIN_SIZE = 0.9  # of the other partition's; a much smaller one is never made to pay for the labels


def evened_moves(
    problem: Problem, units: Units, targets: Indices, open_to: "csr_array[np.int64]", tolerance: int | None
) -> Indices:
    """Targets among `open_to` that take no more moves, and leave the labels' counts nearest the original's.

    The sizes stay within the tolerance or, with none, as near the original's in sum as they are.
    """
    state = problem.state
    free = np.flatnonzero(np.diff(open_to.indptr) > 1)
    if state.labels is None or not has_labels(state.split) or not len(free):
        return targets
    label = state.labels.codes[units.cases]
    labelled = tally(units.unit[label != NONE], label[label != NONE], (len(units), len(state.labels.names)))
    weights = csr_array(hstack([csr_array(units.size[:, None].astype(np.int64)), labelled]))[free]
    firsts, kind = equal_rows(csr_array(hstack([open_to[free], units.counts[free], weights])))
    choices = open_to[free[firsts]]

    def measured(partition: Indices) -> Indices:
        return np.vstack([partition_sizes(state.split, partition), label_counts(state, partition)])

    def drift(targets: Indices) -> Indices:
        surplus: Indices = measured(units.placed(state.partition, targets)) - measured(problem.original)
        return surplus

    others = targets.copy()
    others[free] = NONE
    allocation = Allocation(
        np.bincount(kind), rows_of(choices), choices.indices, weights[firsts], -drift(others)
    )
    now = np.abs(drift(targets))
    if allocation.entries + allocation.wanted.size > _MAX_ENTRIES or not now[1:].any():
        return targets
    staying = np.asarray(units.counts[free[firsts][allocation.kind], allocation.target])
    program = _program(allocation, staying, int(units.counts[free, targets[free]].sum()), now[0], tolerance)
    answer = best_by(problem.deadline, partial(_search, allocation, program), allocation.entries)
    if answer is None or answer.x is None:
        return targets
    others[free] = allocation.targets(kind, answer.x)
    return others if np.abs(drift(others))[1:].sum() < now[1:].sum() else targets


def _program(
    allocation: Allocation, staying: Indices, least_staying: int, size_drift: Indices, tolerance: int | None
) -> Program:
    """After the choices come the slacks: first those of the sizes, then those of the labels."""
    program = allocation.closest_in_sum()
    sizes = slice(len(staying), len(staying) + len(size_drift))
    cost, most, rows = program.cost.copy(), program.most.copy(), np.zeros((2, len(program.cost)), np.int64)
    cost[sizes], rows[0, : len(staying)], rows[1, sizes] = 0, staying, 1
    if tolerance is not None:
        most[sizes] = tolerance
    return replace(
        program,
        cost=cost,
        most=most,
        matrix=csr_array(vstack([program.matrix, csr_array(rows)])),
        low=np.append(program.low, [least_staying, 0]),
        high=np.append(program.high, [np.inf, size_drift.sum() if tolerance is None else np.inf]),
    )


def _search(allocation: Allocation, program: Program, until: float) -> Iterator[SolverResult]:
    return allocation.search(program, until, _MAX_NODES)


def evened_drops(problem: Problem, conflicts: Conflicts, after: Indices) -> Indices:
    """Bring a dropped case back for its only rival, wherever that leaves the shares nearer the original's."""
    state = problem.state
    if state.labels is None or not len(conflicts):
        return after
    after, label = after.copy(), state.labels.codes
    sizes, counts = partition_sizes(state.split, state.partition), label_counts(state, after)
    wanted = _shares(label_counts(state, problem.original))
    for _ in range(_MAX_ROUNDS):
        stays: Flags = after[conflicts.cases] != EXCLUDED
        nodes = only_rivals(conflicts, stays)
        size, cases = sizes[conflicts.partition[nodes]], conflicts.cases[nodes]
        nodes = nodes[(size[:, 1] >= _MIN_SIZE * size[:, 0]) & (label[cases] != NONE).all(axis=1)]
        changed: set[int] = set()  # one swap in a piece can rule out another
        for pair in nodes[:_MAX_SWAPS]:
            cases, sides, piece = (
                conflicts.cases[pair],
                conflicts.partition[pair],
                int(conflicts.lead[pair[0]]),
            )
            swapped = counts[:, sides]
            swapped[label[cases], [0, 1]] += [1, -1]
            before, then = (
                np.square(_shares(each) - wanted[:, sides]).sum() for each in (counts[:, sides], swapped)
            )
            if piece not in changed and then < before and not np.isclose(then, before, atol=0):
                counts[:, sides], after[cases] = swapped, [sides[0], EXCLUDED]
                changed.add(piece)
        if not changed:
            break
    return after


def _shares(counts: Indices) -> Floats:
    shares: Floats = counts / np.maximum(counts.sum(axis=0), 1)
    return shares
