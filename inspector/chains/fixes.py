"""The likely ways to put a cause right."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, shown
from inspector.chains.resolve import CauseKind, Resolution

RETARGET, ADD, REMOVE = "retarget", "add", "remove"
MOST_FIXES = 3


@dataclass(frozen=True, eq=False)
class Fix:
    text: str
    action: str
    numbers: Indices  # of the rows to retarget or remove
    name: str = ""  # to add a row for, or to retarget to; a target is asked for where none is given


def fixes(resolution: Resolution, cause: int, near_miss: str) -> list[Fix]:
    rows = resolution.rows_at_fault(np.array([cause]))
    if resolution.kind[cause] == CauseKind.UNDEFINED:
        return list(_for_undefined(resolution, cause, near_miss, rows))
    chains = resolution.chains
    if resolution.kind[cause] == CauseKind.CYCLE:
        return [
            Fix(f"Retarget {shown(chains.name(chains.source[row]), 22)}…", RETARGET, chains.number[[row]])
            for row in rows[:MOST_FIXES].tolist()
        ]
    firsts = np.sort(np.unique(chains.target[rows], return_index=True)[1])
    return [
        Fix(
            f"Keep row {chains.number[row]:,}: {shown(chains.name(chains.target[row]), 18)}",
            REMOVE,
            chains.number[rows[rows != row]],
        )
        for row in rows[firsts[:MOST_FIXES]].tolist()
    ]


def _for_undefined(resolution: Resolution, cause: int, near_miss: str, rows: Indices) -> Iterator[Fix]:
    chains = resolution.chains
    name, numbers = chains.name(resolution.at[cause]), chains.number[rows]
    # A name that leads here would only make a cycle.
    if near_miss and chains.nodes_of([near_miss])[near_miss] not in resolution.blocked_by(cause):
        yield Fix(f"Retarget to {shown(near_miss, 20)}", RETARGET, numbers, near_miss)
    yield Fix(f"Define {shown(name, 22)}…", ADD, NO_INDICES, name)
    yield Fix(f"Retarget {'its row' if len(rows) == 1 else counted(len(rows), 'row')}…", RETARGET, numbers)
