"""How many units of each kind go to each partition, as integer programs.

Units with the same figures are interchangeable, so a million cases take a few hundred variables.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array, vstack

from inspector.base.arrays import Indices, stable_order
from inspector.split.repair.solver import Program, SolverResult, relax, solve
from inspector.split.repair.units import fixed_shuffle, rows_of, tally

_FEW_CHOICES = 1500
_MAX_NEAR_NODES = 500


@dataclass(frozen=True, eq=False)
class Allocation:
    """There is one variable for each choice: a kind and a partition open to it. They are sorted by kind."""

    count: Indices  # units of each kind
    kind: Indices  # of each choice
    target: Indices  # of each choice
    weights: "csr_array[np.int64]"  # what one unit of each kind adds to each measure: size, then labels
    wanted: Indices  # a row for each measure and a column for each partition

    @property
    def entries(self) -> int:
        return int(np.diff(self.weights.indptr)[self.kind].sum()) + len(self.kind)

    def within(self, tolerance: int, cost: Indices) -> Program:
        """The least cost at which every measure is within the tolerance of what is wanted."""
        wanted = self.wanted.ravel().astype(np.float64)
        return Program(
            cost,
            self.count[self.kind],
            csr_array(vstack([self._placements(), self._loads()])),
            np.concatenate([self.count, wanted - tolerance]),
            np.concatenate([self.count, wanted + tolerance]),
        )

    def closest_in_sum(self) -> Program:
        return self._closest(csr_array(eye_array(self.wanted.size, dtype=np.int64)))

    def closest_at_worst(self) -> Program:
        """Its last variable is the smallest tolerance that can be kept."""
        return self._closest(csr_array(np.ones((self.wanted.size, 1), np.int64)))

    def search(self, program: Program, until: float, most_nodes: int | None = None) -> Iterator[SolverResult]:
        """Better and better answers to one of this allocation's programs.

        A large one is first solved in fractions. That settles all but a few units, and the commonest
        kinds are enough to make up the difference, so a small program usually reaches the same bound.
        With `most_nodes`, which asks for limited effort, that is the end of it.
        """
        if len(self.kind) <= _FEW_CHOICES:
            yield solve(program, until, most_nodes)
            return
        relaxed = relax(program, until)
        yield replace(relaxed, x=None)
        if relaxed.x is None:
            return
        free = np.ones(len(program.cost), bool)
        free[: len(self.kind)] = False
        free[np.argsort(-self.count[self.kind], kind="stable")[:_FEW_CHOICES]] = True
        near = solve(program, until, most_nodes or _MAX_NEAR_NODES, np.where(free, 0, relaxed.x))
        yield SolverResult(near.x, relaxed.bound, near.finished)
        if most_nodes is None and program.value(near.x) > relaxed.bound:
            full = solve(program, until)
            yield replace(
                full, x=min(full.x, near.x, key=program.value), bound=max(full.bound, relaxed.bound)
            )

    def targets(self, kind_of_unit: Indices, x: Indices) -> Indices:
        """Each unit's partition under a solution."""
        order = fixed_shuffle(len(kind_of_unit))
        targets = np.empty(len(kind_of_unit), np.int32)
        targets[order[stable_order(kind_of_unit[order])]] = np.repeat(self.target, x[: len(self.kind)])
        return targets

    def _closest(self, slack: "csr_array[np.int64]") -> Program:
        loads, wanted, slacks = self._loads(), self.wanted.ravel(), slack.shape[1]
        endless = np.full(len(wanted), np.inf)
        farthest = int(np.asarray(self.weights.T @ self.count).max() + np.abs(wanted).max())
        blocks: list[list[csr_array[np.int64] | None]] = [
            [self._placements(), None],
            [loads, slack],
            [loads, -slack],
        ]
        return Program(
            np.repeat([0, 1], [len(self.kind), slacks]),
            np.concatenate([self.count[self.kind], np.full(slacks, farthest)]),
            csr_array(block_array(blocks)),
            np.concatenate([self.count, wanted, -endless]),
            np.concatenate([self.count, endless, wanted]),
        )

    def _placements(self) -> "csr_array[np.int64]":
        return tally(self.kind, np.arange(len(self.kind)), (len(self.count), len(self.kind)))

    def _loads(self) -> "csr_array[np.int64]":
        weights = self.weights[self.kind]
        choice = rows_of(weights)
        cell = weights.indices.astype(np.int64) * self.wanted.shape[1] + self.target[choice]
        return csr_array((weights.data, (cell, choice)), shape=(self.wanted.size, len(self.kind)))
