"""Components as the units that a strategy moves, and where each may go."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from inspector.base.arrays import Flags, Indices, positions
from inspector.base.codes import NONE
from inspector.base.words import counted, quoted
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.problem import Obstacle, Problem


@dataclass(frozen=True, eq=False)
class Units:
    leads: Indices
    size: Indices
    cases: Indices
    unit: Indices  # parallel to `cases`
    counts: "csr_array[np.int64]"  # a row for each unit and a column for each partition
    only: Indices  # the partition that a pinned case ties it to, or NONE

    def __len__(self) -> int:
        return len(self.leads)

    def placed(self, partition: Indices, targets: Indices) -> Indices:
        """Every case's partition, with each unit in its target."""
        after = partition.copy()
        after[self.cases] = targets[self.unit]
        return after


def units_of(problem: Problem, *, clean_too: bool) -> Units | Obstacle:
    state = problem.state
    components = state.components
    chosen = components.size > 0 if clean_too else components.mixed
    leads = np.flatnonzero(chosen)
    cases = np.flatnonzero(chosen[components.lead] & (state.partition != EXCLUDED))
    unit, partition = positions(leads, components.lead[cases]), state.partition[cases]
    pinned = problem.pinned[cases]
    only = np.full(len(leads), NONE, np.int32)
    only[unit[pinned]] = partition[pinned]
    counts = tally(unit, partition, (len(leads), len(state.split.partitions)))
    units = Units(leads, components.size[leads], cases, unit, counts, only)
    elsewhere = (only[unit] != NONE) & (only[unit] != partition)
    stuck = elsewhere & (pinned | problem.frozen[only[unit]])
    return _stuck(problem, units, stuck) if stuck.any() else units


def _stuck(problem: Problem, units: Units, stuck: Flags) -> Obstacle:
    case, unit = int(units.cases[stuck][0]), units.unit[stuck][0]
    members, partition = units.cases[units.unit == unit], problem.state.partition
    anchor = int(members[problem.pinned[members] & (partition[members] == units.only[unit])][0])
    if problem.pinned[case]:
        reason = f"{problem.held(anchor)} and {problem.held(case)}, but they are in one component."
    else:
        other = quoted(problem.state.split.id(case))
        reason = f"{problem.held(anchor)}, and {other} of the same component may not join it there."
    return Obstacle(reason + same_for_more(len(np.unique(units.unit[stuck])) - 1, "component"))


def same_for_more(more: int, noun: str) -> str:
    return f" The same goes for {counted(more, f'more {noun}')}." if more else ""


def tally(rows: Indices, columns: Indices, shape: tuple[int, int]) -> "csr_array[np.int64]":
    """A table that counts how often each pair of row and column occurs."""
    return csr_array((np.ones(len(rows), np.int64), (rows, columns)), shape=shape)


def rows_of(table: "csr_array[np.int64]") -> Indices:
    """The row of each stored entry."""
    return np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))


def equal_rows(table: "csr_array[np.int64]") -> tuple[Indices, Indices]:
    """Group equal rows, none of which is empty. Returns each group's first row, and each row's group."""
    table.sort_indices()
    entries = pl.DataFrame(
        {"row": rows_of(table), "entry": table.indices.astype(np.int64) << 32 | table.data}
    )
    rows = entries.set_sorted("row").group_by("row", maintain_order=True).agg("entry")
    first = rows.select(pl.col("row").first().over("entry"))["row"].to_numpy()
    firsts = np.flatnonzero(first == np.arange(len(first)))
    return firsts, positions(firsts, first)


def fixed_shuffle(count: int) -> Indices:
    """A fixed shuffle, so that a choice among equals does not follow the order of the ids."""
    mixed = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93))


def ranks(keys: Indices) -> Indices:
    """For sorted keys: how many equal ones come before each."""
    counts: Indices = np.arange(len(keys)) - np.searchsorted(keys, keys)
    return counts
