"""The edits that a reviewer can make, and those that are likely to fix a cause."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.base import limits
from inspector.base.arrays import NO_INDICES, Indices, distinct
from inspector.base.errors import refusal
from inspector.base.words import counted, shown
from inspector.chains.model import as_target, name_fault, target_fault
from inspector.chains.resolve import CauseKind, Resolution
from inspector.chains.state import ChainsChange, ChainsState, RowEdit


def as_typed(state: ChainsState, text: str) -> str:
    """Strips the spaces around a typed name, unless an existing name has exactly those spaces."""
    return text if text == text.strip() or text in state.chains.names else text.strip()


def retarget(state: ChainsState, rows: Indices, target: str) -> ChainsChange:
    """Points the rows at these positions to a name or a literal."""
    _refuse(target_fault(target))
    return ChainsChange(
        [edit for edit in _edits(state, rows, as_target(target)) if edit.before != edit.after]
    )


def add(state: ChainsState, name: str, target: str) -> ChainsChange:
    _refuse(name_fault(name) or target_fault(target))
    limits.check_count("", len(state.chains) + 1, limits.MAX_ROWS, "rows")
    return ChainsChange([RowEdit(state.next_number, name, None, as_target(target))])


def remove(state: ChainsState, rows: Indices) -> ChainsChange:
    edits = _edits(state, rows, None)
    if len(edits) == len(state.chains):
        raise refusal("", "Chains need at least one row.", "Add another row first.")
    return ChainsChange(edits)


def _edits(state: ChainsState, rows: Indices, after: str | None) -> list[RowEdit]:
    return [RowEdit(row.number, row.name, row.target, after) for row in state.chains.rows(distinct(rows))]


def _refuse(fault: tuple[str, str] | None) -> None:
    if fault:
        raise refusal("", *fault)


RETARGET, ADD, REMOVE = "retarget", "add", "remove"
MAX_FIXES = 3


@dataclass(frozen=True, eq=False)
class Fix:
    text: str
    action: str
    numbers: Indices  # of the rows to retarget or remove
    name: str = ""  # the name to define or to retarget to; if it is empty, the reviewer is asked


def fixes(resolution: Resolution, cause: int, near_miss: str) -> list[Fix]:
    rows = resolution.rows_at_fault(np.array([cause]))
    if resolution.kind[cause] == CauseKind.UNDEFINED:
        return list(_for_undefined(resolution, cause, near_miss, rows))
    chains = resolution.chains
    if resolution.kind[cause] == CauseKind.CYCLE:
        return [
            Fix(f"Retarget {shown(chains.name(chains.source[row]), 22)}…", RETARGET, chains.number[[row]])
            for row in rows[:MAX_FIXES].tolist()
        ]
    firsts = np.sort(np.unique(chains.target[rows], return_index=True)[1])
    return [
        Fix(
            f"Keep row {chains.number[row]:,}: {shown(chains.name(chains.target[row]), 18)}",
            REMOVE,
            chains.number[rows[rows != row]],
        )
        for row in rows[firsts[:MAX_FIXES]].tolist()
    ]


def _for_undefined(resolution: Resolution, cause: int, near_miss: str, rows: Indices) -> Iterator[Fix]:
    chains = resolution.chains
    name, numbers = chains.name(resolution.cause_node[cause]), chains.number[rows]
    # Do not offer a near miss that this cause blocks, because pointing at it would make a cycle.
    if near_miss and chains.nodes_of([near_miss])[near_miss] not in resolution.blocked_by(cause):
        yield Fix(f"Retarget to {shown(near_miss, 20)}", RETARGET, numbers, near_miss)
    yield Fix(f"Define {shown(name, 22)}…", ADD, NO_INDICES, name)
    yield Fix(f"Retarget {'its row' if len(rows) == 1 else counted(len(rows), 'row')}…", RETARGET, numbers)
