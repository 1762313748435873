"""A table whose cells are text, and what all its readers share: hints, notes and limits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.words import quoted, shown

MAX_COLUMNS = 20_000
LIST_CUT_SHORT = "The list was cut short with ... when it was saved."
_CHUNK = 1 << 24


@dataclass(frozen=True)
class Note:
    """A choice that was made for the user or, as a warning, a reason to doubt the verdict."""

    text: str
    is_warning: bool = False
    unread: str = ""  # names a part of the file that could hold cases and was not read, which is a hole

    def about(self, source: str) -> "Note":
        return replace(self, text=f"{shown(source)}: {self.text}")


def warning(text: str) -> Note:
    return Note(text, is_warning=True)


@dataclass(frozen=True)
class Dialect:
    """How the cells of a text table are written."""

    separator: str
    is_quoted: bool = False  # a quote starts a quoted cell, and is not text
    is_spaced: bool = False  # a space follows each separator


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
    binary: tuple[str, ...] = ()  # the columns that hold bytes, such as pictures
    unread: tuple[str, ...] = ()  # parts of the file that could hold more rows, such as `book.xlsx#Sheet2`
    # For a column of names of files, the column that was added with the paths of those files.
    resolved: Mapping[str, str] = field(default_factory=dict)
    # What it takes to write a row of a text table: how, and each column's place in the row.
    dialect: Dialect | None = None
    positions: Mapping[str, int] = field(default_factory=dict)
    rewrite: Callable[..., str] | None = None  # the writer of a format of records, which has no dialect

    def column(self, name: str) -> pl.Series:
        """The column without its name, since polars would take one such as `^x$` for a pattern."""
        return self.cells.get_column(name).alias("")

    def refuse_hidden_merges(self, name: str) -> None:
        """Refuse blank cells that may be merged ones, in a column where they would quietly join nothing."""
        if self.hides_merges:
            cause = f"The cell of {quoted(name)} is blank or merged, and only XLSX tells which."
            self.refuse_rows(self.column(name) == "", cause, "Save the sheet as XLSX.")

    def refuse_rows(self, wrong: pl.Series, cause: str, hint: str) -> None:
        """Raise one fault for each row that is marked, if any is."""
        if wrong.any():
            places = self.places.filter(wrong)
            faults = [Fault(place, cause, hint) for place in places[:MAX_FAULTS]]
            raise InputError(self.file, faults, len(places))


@dataclass(frozen=True)
class TableHints:
    """`names` are folded column names, by which the header is told from a title or from data."""

    names: frozenset[str]
    max_rows: int
    # The table has two or more columns, so spaces may separate them if no other separator is found.
    is_wide: bool = True
    header: bool | None = None  # what the user said of the first row
    are_cases: bool = False
    size: int = 0  # of the whole data set in bytes, which decides whether its binary columns are kept


def text_size(cells: pl.DataFrame) -> int:
    return sum(int(column.alias("").str.len_bytes().cast(pl.Int64).sum()) for column in cells)


def check_split_size(file: str | Path, size: int) -> None:
    if size > limits.MAX_BYTES:
        raise refusal(
            file,
            "The split would be larger than the limit of 2 GiB.",
            "Leave long columns, such as pictures or whole texts, out of the table.",
        )


def numbered(before: str, numbers: pl.Series, after: str = "") -> pl.Series:
    return before + numbers.cast(pl.String) + after


def numbered_places(unit: str, count: int) -> pl.Series:
    return numbered(f"{unit} ", pl.int_range(1, count + 1, eager=True))


def count_unquoted(data: bytes, marks: bytes, quote: bytes = b'"') -> int:
    """How many runs of `marks` stand outside quotes. An empty `quote` means that nothing is quoted."""
    view, count, is_inside, was_mark = np.frombuffer(data, np.uint8), 0, False, True
    for start in range(0, len(view), _CHUNK):
        chunk = view[start : start + _CHUNK]
        found = np.logical_or.reduce([chunk == mark for mark in marks])
        if quote:
            inside = np.logical_xor.accumulate(chunk == quote[0]) ^ is_inside
            found, is_inside = found & ~inside, bool(inside[-1])
        count += int(np.count_nonzero(found[1:] > found[:-1])) + bool(found[0] and not was_mark)
        was_mark = bool(found[-1])
    return count
