"""Which of a table's first rows holds the column names, if any does."""

import re
from collections.abc import Sequence

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.split.importing.cells import missing
from inspector.split.importing.columns import folded
from inspector.split.importing.tables.table import Expected

HEADER_HINT = "Say which it is with --header or --no-header."
Rows = Sequence[Sequence[str]]
_FRACTION = re.compile(r"\s*-?\d*[.,]\d+\s*")


def known_names(row: Sequence[str], expected: Expected) -> int:
    return len({folded(cell) for cell in row if len(cell) < 200} & expected.names)


def filled_cells(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def header_row(file: str, head: Rows, expected: Expected) -> int | None:
    """Two known names make a header even under --no-header, which may be meant for another file."""
    known = [known_names(row, expected) for row in head]
    filled = [filled_cells(row) for row in head]
    best = known.index(max(known))
    if known[best] > 1:
        return best
    if expected.header is False:
        return None
    is_under_titles = all(count < filled[best] for count in filled[:best])
    if known[best] and is_under_titles and not any(map(_FRACTION.fullmatch, head[best])):
        return best
    first = next((index for index, count in enumerate(filled) if count > 1), 0)
    if expected.header:
        return first
    if not expected.are_cases:
        return 0 if not head[0][0].startswith("#") and _names_over_numbers(head) else None
    if max(filled) > 1:
        return None if _is_like_the_rest(head[first:]) else first
    _refuse_word_over_ids(file, [row[0] for row in head if not row[0].startswith("#")])
    return None


def _names_over_numbers(head: Rows) -> bool:
    """A word on top of a column of scores. The first two columns hold ids, which may be anything."""
    for column in list(zip(*head, strict=False))[2:]:
        cells = pl.Series(column).str.strip_chars().str.replace(",", ".", literal=True)
        is_number = cells.cast(pl.Float64, strict=False).is_not_null()
        if len(cells) > 1 and is_number[1:].all() and not is_number[0] and not missing(cells)[0]:
            return not _has_digit(column[0])
    return False


def _is_like_the_rest(rows: Rows) -> bool:
    """No column has a word over values with digits, and some cell recurs below, digits aside."""
    first, *rest = rows
    columns = [
        (top, below)
        for top, *below in zip(
            first, *(row for row in rest if row != first and len(row) == len(first)), strict=True
        )
        if top.strip() and below
    ]
    if any(not _has_digit(top) and all(map(_has_digit, below)) for top, below in columns):
        return False
    return any(_shape(top) in map(_shape, below) for top, below in columns)


def _refuse_word_over_ids(file: str, ids: Sequence[str]) -> None:
    if len(ids) > 2 and not _has_digit(ids[0]) and all(map(_has_digit, ids[1:])):
        raise refusal(
            file, f"The first row, {quoted(ids[0])}, could be a column's name or an id.", HEADER_HINT
        )


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())


def _has_digit(cell: str) -> bool:
    return any(letter.isdigit() for letter in cell)
