"""Chains as columns: a table of names, and rows that point into it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.jsonfile import LONE_SURROGATE
from inspector.base.order import sort_keys
from inspector.base.words import quoted

# Every table of names starts with the literals, so a target is always an index.
LITERALS = ("false", "true")
FALSE, TRUE = 0, 1
NONE = -1
_MASKED = re.compile(f"{LONE_SURROGATE}([dD][89a-fA-F][0-9a-fA-F]{{2}})")


class NamedRow(NamedTuple):
    number: int
    name: str
    target: str


@dataclass(frozen=True, eq=False)
class Chains:
    """A node is an index in `names`: a literal, an evaluation, or a name that no row defines.

    The file's names are sorted. Names that a review adds go at the end, so no node ever changes its index.
    """

    names: pl.Series
    number: Indices  # for each row, ascending from 1; a row keeps its number when others are removed
    source: Indices  # the evaluation that each row defines
    target: Indices

    def __len__(self) -> int:
        return len(self.number)

    def name(self, node: int) -> str:
        return str(self.names[int(node)])

    def names_of(self, nodes: Indices) -> list[str]:
        return self.names.gather(nodes).to_list()

    def rows(self, positions: Indices) -> Iterator[NamedRow]:
        names, targets = self.names_of(self.source[positions]), self.names_of(self.target[positions])
        return map(NamedRow, self.number[positions].tolist(), names, targets)

    def nodes_of(self, names: Iterable[str]) -> dict[str, int]:
        """The node of each of these names that the table holds."""
        nodes = self.names.is_in(list(names)).arg_true()
        return dict(zip(self.names.gather(nodes).to_list(), nodes.to_list(), strict=True))

    def rows_numbered(self, numbers: Indices) -> Indices:
        """The positions of the rows with these numbers. Rows that were removed are left out."""
        rows = np.searchsorted(self.number, numbers.astype(np.int32)).clip(max=len(self) - 1)
        return np.compress(self.number[rows] == numbers, rows)


def as_target(text: str) -> str:
    """Puts a literal in lower case, and leaves a name as it is."""
    return text.lower() if text.lower() in LITERALS else text


def name_fault(name: str) -> tuple[str, str] | None:
    """Why a string cannot name an evaluation, and what to do."""
    if not name:
        return "The evaluation's name is empty.", "Give it a name."
    if as_target(name) in LITERALS:
        return f"{quoted(name)} is a literal, so it cannot name an evaluation.", "The name comes first."
    return None


def target_fault(target: str) -> tuple[str, str] | None:
    return None if target else ("The target is empty.", "Give an evaluation's name, true or false.")


def name_keys(names: pl.Series) -> pl.Series:
    """Strings that sort as the names should, by UTF-16 code unit."""
    if not names.str.contains(LONE_SURROGATE, literal=True).any():
        return sort_keys(names)
    written = (_MASKED.sub(lambda found: chr(int(found[1], 16)), name) for name in names)
    return pl.Series([name.encode("utf-16-be", "surrogatepass").hex() for name in written])


def with_surrogates(encoded: bytes) -> bytes:
    """Turns each masked lone surrogate in JSON text back into the escape that it was read from."""
    if LONE_SURROGATE.encode() not in encoded:
        return encoded
    return _MASKED.sub(r"\\u\1", encoded.decode()).encode()
