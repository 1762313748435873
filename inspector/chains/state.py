"""Chains under review: the original, the edits that were made to it, and how the result resolves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from inspector.base.errors import MisfitError
from inspector.base.words import counted, quoted, shown
from inspector.chains.model import Chains, NamedRow, as_target, name_fault, target_fault
from inspector.chains.resolve import Resolution, resolve

_HIGHEST_NUMBER = 2**31 - 1


class RowEdit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A target of None means no row: `before` is None for an added row, and `after` for a removed one."""

    row: int
    name: str
    before: str | None = msgspec.field(name="from")
    after: str | None = msgspec.field(name="to")

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "retargeted"

    def describe(self) -> str:
        name, before, after = (shown(text or "", 30) for text in (self.name, self.before, self.after))
        if self.before and self.after:
            return f"retargeted {name} from {before} to {after} (row {self.row:,})"
        return f"{self.verb} {name} → {before or after} (row {self.row:,})"


class ChainsChange(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its edits apply in order."""

    rows: list[RowEdit]

    def __bool__(self) -> bool:
        return bool(self.rows)

    def inverse(self) -> "ChainsChange":
        return ChainsChange(
            [RowEdit(edit.row, edit.name, edit.after, edit.before) for edit in self.rows[::-1]]
        )

    def describe(self) -> str:
        if len(self.rows) == 1:
            text = self.rows[0].describe()
        else:
            verbs = [edit.verb for edit in self.rows]
            text = ", ".join(f"{verb} {counted(verbs.count(verb), 'row')}" for verb in dict.fromkeys(verbs))
        return text[0].upper() + text[1:] if text else "Changed nothing"


@dataclass(frozen=True, eq=False)
class ChainsState:
    """Immutable, so the window can draw one state while the worker makes the next."""

    original: Chains
    differences: Mapping[int, RowEdit]  # by row number; each leads from the original row to the current one
    resolution: Resolution

    @classmethod
    def of(cls, chains: Chains) -> "ChainsState":
        return cls(chains, {}, resolve(chains))

    @property
    def chains(self) -> Chains:
        return self.resolution.chains

    @property
    def valid(self) -> bool:
        return self.resolution.valid

    @property
    def next_number(self) -> int:
        """The number that an added row gets."""
        return max(len(self.original), int(self.chains.number[-1])) + 1

    def after(self, changes: Sequence[ChainsChange]) -> "ChainsState":
        """Apply the changes. Raises MisfitError when an edit's `before` is not the row's current target."""
        differences, count = dict(self.differences), len(self.chains)
        originals = _rows(self.original, {edit.row for change in changes for edit in change.rows})
        for number, change in enumerate(changes):
            for edit in change.rows:
                if cause := _apply(edit, originals.get(edit.row), differences):
                    raise MisfitError(number, cause)
                count += (edit.before is None) - (edit.after is None)
            if not count:
                raise MisfitError(number, "It leaves no row.")
        in_order = dict(sorted(differences.items()))
        return ChainsState(self.original, in_order, resolve(_edited(self.original, list(in_order.values()))))


def _rows(original: Chains, numbers: set[int]) -> dict[int, NamedRow]:
    positions = np.array([number - 1 for number in numbers if 0 < number <= len(original)], np.int32)
    return {row.number: row for row in original.rows(positions)}


def _apply(edit: RowEdit, original: NamedRow | None, differences: dict[int, RowEdit]) -> str | None:
    """Alters `differences`, or returns why the edit does not fit."""
    if not 0 < edit.row < _HIGHEST_NUMBER or edit.before == edit.after:
        return "It does not edit a row."
    if edit.after is not None:
        if fault := name_fault(edit.name) or target_fault(edit.after):
            return fault[0]
        if as_target(edit.after) != edit.after:
            return "A literal must be recorded in lower case."
    name, first = (original.name, original.target) if original else (edit.name, None)
    earlier = differences.get(edit.row)
    name, target = (earlier.name, earlier.after) if earlier else (name, first)
    if (name, target) != (edit.name, edit.before):
        stands = "is not there" if target is None else f"is {quoted(name)} → {quoted(target)}"
        return f"Row {edit.row:,} {stands}."
    if edit.after == first:
        del differences[edit.row]
    else:
        differences[edit.row] = RowEdit(edit.row, name, first, edit.after)
    return None


def _edited(original: Chains, differences: list[RowEdit]) -> Chains:
    standing = [(edit.row, edit.name, edit.after) for edit in differences if edit.after is not None]
    wanted = dict.fromkeys(name for row in standing for name in row[1:])
    nodes = original.nodes_of(wanted)
    new = [name for name in wanted if name not in nodes]
    nodes |= {name: node for node, name in enumerate(new, len(original.names))}
    names = pl.concat([original.names, pl.Series(new)], rechunk=True) if new else original.names

    table = [(number, nodes[name], nodes[target]) for number, name, target in standing]
    number, source, target = np.array(table, np.int32).reshape(-1, 3).T
    added = number > len(original)
    targets = original.target.copy()
    targets[number[~added] - 1] = target[~added]
    kept = np.ones(len(original), bool)
    kept[[edit.row - 1 for edit in differences if edit.after is None]] = False
    return Chains(
        names,
        np.concatenate([original.number[kept], number[added]]),
        np.concatenate([original.source[kept], source[added]]),
        np.concatenate([targets[kept], target[added]]),
    )
