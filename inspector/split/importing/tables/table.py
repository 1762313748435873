"""A table whose cells are text, and what a reader is told to look for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import MOST_FAULTS, Fault, InputError, refusal
from inspector.base.words import quoted
from inspector.split.importing.notes import Note

MOST_COLUMNS = 20_000


@dataclass(frozen=True)
class TextTable:
    """`places` says for each row where a person finds it in the file, such as `row 12`."""

    file: str
    cells: pl.DataFrame
    places: pl.Series
    has_header: bool = True
    notes: tuple[Note, ...] = ()
    is_header_guessed: bool = False  # neither --header nor --no-header was given
    is_in_order: bool = True  # any program would number its rows as we do
    hides_merges: bool = False  # a blank cell could be part of a merged one
    types: Mapping[str, pl.DataType] = field(default_factory=dict)  # of the columns that were not text

    def column(self, name: str) -> pl.Series:
        """Without its name, since polars would take one such as `^x$` for a pattern."""
        return self.cells.get_column(name).alias("")

    def refuse_hidden_merges(self, name: str) -> None:
        """For a column where a blank cell would quietly join nothing."""
        if self.hides_merges:
            cause = f"The cell of {quoted(name)} is blank or merged, and only XLSX tells which."
            self.refuse_rows(self.column(name) == "", cause, "Save the sheet as XLSX.")

    def refuse_rows(self, wrong: pl.Series, cause: str, hint: str) -> None:
        """Raise one fault for each row that is marked, if any is."""
        if wrong.any():
            places = self.places.filter(wrong)
            faults = [Fault(place, cause, hint) for place in places[:MOST_FAULTS]]
            raise InputError(self.file, faults, len(places))


@dataclass(frozen=True)
class Expected:
    """`names` are folded column names, by which the header is told from a title or from data."""

    names: frozenset[str]
    most_rows: int
    # Two columns at least, so that spaces part them where nothing else does.
    is_wide: bool = True
    header: bool | None = None  # what the user said of the first row
    are_cases: bool = False


def text_size(cells: pl.DataFrame) -> int:
    return sum(int(column.alias("").str.len_bytes().cast(pl.Int64).sum()) for column in cells)


def check_split_size(file: str | Path, size: int) -> None:
    if size > limits.MOST_BYTES:
        raise refusal(
            file,
            "The split would be larger than the limit of 2 GiB.",
            "Leave long columns, such as pictures or whole texts, out of the table.",
        )


def numbered(before: str, numbers: pl.Series, after: str = "") -> pl.Series:
    return before + numbers.cast(pl.String) + after


def counting(unit: str, count: int) -> pl.Series:
    return numbered(f"{unit} ", pl.int_range(1, count + 1, eager=True))
