"""What a reviewer can ask for, each as the change that it makes to a state. It may be empty."""

from collections.abc import Iterator

from inspector.base import limits
from inspector.base.arrays import Indices, distinct
from inspector.base.errors import refusal
from inspector.chains.change import ChainsChange, RowEdit
from inspector.chains.model import as_target
from inspector.chains.read import name_fault, target_fault
from inspector.chains.state import ChainsState


def as_typed(state: ChainsState, text: str) -> str:
    """A name from the keyboard. Spaces around it are a slip, unless a name has them."""
    return text if text == text.strip() or text in state.chains.names else text.strip()


def retarget(state: ChainsState, rows: Indices, target: str) -> ChainsChange:
    """Point these rows, given by where they stand, at a name or a literal."""
    _refuse(target_fault(target))
    return ChainsChange(
        [edit for edit in _edits(state, rows, as_target(target)) if edit.before != edit.after]
    )


def add(state: ChainsState, name: str, target: str) -> ChainsChange:
    _refuse(name_fault(name) or target_fault(target))
    limits.check_count("", len(state.chains) + 1, limits.MOST_ROWS, "rows")
    return ChainsChange([RowEdit(state.next_number, name, None, as_target(target))])


def remove(state: ChainsState, rows: Indices) -> ChainsChange:
    edits = list(_edits(state, rows, None))
    if len(edits) == len(state.chains):
        raise refusal("", "Chains need at least one row.", "Add another row first.")
    return ChainsChange(edits)


def _edits(state: ChainsState, rows: Indices, after: str | None) -> Iterator[RowEdit]:
    chains, rows = state.chains, distinct(rows)
    names, targets = chains.names_of(chains.source[rows]), chains.names_of(chains.target[rows])
    for number, name, before in zip(chains.number[rows].tolist(), names, targets, strict=True):
        yield RowEdit(number, name, before, after)


def _refuse(fault: tuple[str, str] | None) -> None:
    if fault:
        raise refusal("", *fault)
