"""Find the header and the table among the raw rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base import limits
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import counted, free_name, quoted
from inspector.data.names import folded
from inspector.data.tables.columns import missing
from inspector.data.tables.text_table import MAX_COLUMNS, Dialect, Note, TableHints, TextTable, numbered

HEAD_ROWS = 50
_SENTENCE_WORDS = 6  # a column's name is seldom this long
Indices = NDArray[np.int64]
HEADER_HINT = f"Say which it is with {option('header')} or {option('no-header')}."
Rows = Sequence[Sequence[str]]
_FRACTION = re.compile(r"\s*-?\d*[.,]\d+\s*")


@dataclass(frozen=True)
class Grid:
    """Every cell in reading order, and how many of them each row has (at least one)."""

    file: str
    cells: pl.Series
    widths: Indices
    dialect: Dialect | None = None

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def reach(self) -> Indices:
        """For each row, its width without the blank cells at its end."""
        if not len(self.widths):
            return self.widths
        filled = (self.cells.str.strip_chars() != "").to_numpy()
        last = np.maximum.reduceat(np.arange(1, len(filled) + 1) * filled, self.starts)
        return np.maximum(last - self.starts, 0)

    @cached_property
    def filled_rows(self) -> Indices:
        return np.flatnonzero(self.reach)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows that are not blank."""
        limits.check_count(self.file, int(self.widths.max(initial=0)), MAX_COLUMNS, "columns")
        rows = self.filled_rows[:HEAD_ROWS]
        return [self.cells.slice(int(self.starts[row]), int(self.widths[row])).to_list() for row in rows]


def first_data_row(grid: Grid, hints: TableHints) -> int:
    header = header_row(grid.file, grid.head, hints)
    return int(grid.filled_rows[_title_count(grid)] if header is None else grid.filled_rows[header] + 1)


def table_in(grid: Grid, hints: TableHints) -> TextTable:
    """The table under the header, without titles, blank rows and comment lines."""
    if not grid.head:
        raise refusal(grid.file, "The file is empty.", "Check that it was saved or copied whole.")
    header = header_row(grid.file, grid.head, hints)
    start = _title_count(grid) if header is None else header + 1
    rows = grid.filled_rows[start:]
    width = _usual_width(grid, rows) if header is None else len(grid.head[header])
    # Trailing separators in the header do not make more cells required.
    least = width if header is None else int(grid.reach[grid.filled_rows[header]])
    row_count, rows = len(rows), _whole_rows(grid, rows, least, width)
    limits.check_count(grid.file, len(rows), hints.max_rows, "rows")

    titles = [""] * width if header is None else [cell.strip() for cell in grid.head[header]]
    columns = [(title, _column(grid, rows, index)) for index, title in enumerate(titles)]
    cells, positions = _named(grid.file, columns, hints)
    places = numbered("row ", pl.Series(rows + 1))
    notes = [_skipped_rows(grid, header)] if header else []
    if header is None and start:
        notes.append(Note(f"The rows above row {grid.filled_rows[start] + 1} are left out as a title."))
    if len(rows) < row_count:
        notes.append(_comment_lines(np.setdiff1d(grid.filled_rows[start:], rows), rows))
    if header is not None and cells.width > 1:
        again = _repeats_header(columns)
        if again.any():
            notes.append(Note(f"Repeats of the header are left out: {counted(int(again.sum()), 'row')}."))
            cells, places = cells.filter(~again), places.filter(~again)
    has_gaps = len(rows) > 0 and rows[-1] - rows[0] >= cells.height
    return TextTable(
        grid.file,
        cells,
        places,
        header is not None,
        tuple(notes),
        is_header_guessed=hints.header is None,
        is_in_order=not has_gaps,
        dialect=grid.dialect,
        positions=positions,
    )


def _title_count(grid: Grid) -> int:
    """Count the rows of one cell above a table that has no header. They are titles, and hold no link."""
    return next((index for index, row in enumerate(grid.head) if filled_cells(row) > 1), 0)


def _skipped_rows(grid: Grid, header: int) -> Note:
    """A title is harmless, but a row as full as the header may be data."""
    filled = [filled_cells(row) for row in grid.head[: header + 1]]
    text = f"The column names are in row {grid.filled_rows[header] + 1}; the rows above are left out."
    may_be_data = max(filled[:-1]) >= filled[-1]
    return Note(text, is_warning=may_be_data, unread="rows above the header" * may_be_data)


def _comment_lines(comments: Indices, rows: Indices) -> Note:
    """Comments stand before or after a table. Such a line among its rows may be a damaged row."""
    text = f"{counted(len(comments), 'comment line was', 'comment lines were')} left out."
    inner = comments[(comments > rows[0]) & (comments < rows[-1])] if len(rows) else comments[:0]
    if not len(inner):
        return Note(text)
    return Note(f"{text} Row {inner[0] + 1} stands among the cases.", unread="comment lines")


def _is_comment(grid: Grid, rows: Indices) -> NDArray[np.bool_]:
    return grid.cells.gather(grid.starts[rows]).str.contains("^(#|```)").to_numpy()


def _usual_width(grid: Grid, rows: Indices) -> int:
    widths = grid.widths[rows[~_is_comment(grid, rows)]][:HEAD_ROWS]
    return Counter(widths.tolist()).most_common(1)[0][0] if len(widths) else int(grid.widths.max()) + 1


def _whole_rows(grid: Grid, rows: Indices, least: int, most: int) -> Indices:
    """A row of another width has its cells under the wrong names, so it is never padded or cut."""
    odd = (grid.widths[rows] < least) | (grid.reach[rows] > most)
    wrong = rows[odd][~_is_comment(grid, rows[odd])]
    if len(wrong):
        faults = [
            Fault(
                f"row {row + 1}",
                (
                    f"The row has {counted(int(grid.widths[row]), 'cell')} where the table has "
                    f"{counted(least, 'column')}."
                ),
                "Add the missing cells, or remove the row."
                if grid.widths[row] < least
                else "Put quotes around a cell that holds the separator, or name every column.",
            )
            for row in wrong[:MAX_FAULTS]
        ]
        raise InputError(grid.file, faults, len(wrong))
    return rows[~odd]


def _column(grid: Grid, rows: Indices, index: int) -> pl.Series:
    absent = grid.widths[rows] <= index
    cells = grid.cells.gather(grid.starts[rows] + np.where(absent, 0, index))
    return cells.scatter(np.flatnonzero(absent), "") if absent.any() else cells


def _named(
    file: str, columns: list[tuple[str, pl.Series]], hints: TableHints
) -> tuple[pl.DataFrame, dict[str, int]]:
    positions = {}
    titles = Counter(title for title, _ in columns)
    named: dict[str, pl.Series] = {}
    for number, (title, cells) in enumerate(columns, start=1):
        if not title and not (cells.str.strip_chars() != "").any():
            continue
        if title in named and folded(title) in hints.names and not cells.equals(named[title]):
            raise refusal(file, f"Two different columns are named {quoted(title)}.", "Rename one of them.")
        name = title or f"column_{number}"
        if name in named or (not title and name in titles):
            name = free_name(f"{name}_{number}", [*titles, *named])
        named[name], positions[name] = cells, number - 1
    return pl.DataFrame(named), positions


def _repeats_header(columns: list[tuple[str, pl.Series]]) -> pl.Series:
    """Files that were joined end to end keep their headers, and byte-order marks."""
    again = pl.repeat(True, len(columns[0][1]), eager=True)
    for title, cells in columns:
        again &= cells.str.strip_chars(" \ufeff") == title
        if not again.any():
            break
    return again


def known_names(row: Sequence[str], hints: TableHints) -> int:
    return len({folded(cell) for cell in row if len(cell) < 200} & hints.names)


def filled_cells(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def header_row(file: str, head: Rows, hints: TableHints) -> int | None:
    """Find the row of column names, if there is one.

    Two known names make a header even if the user says there is none, since that may mean another file.
    """
    known = [known_names(row, hints) for row in head]
    filled = [filled_cells(row) for row in head]
    best = known.index(max(known))
    if known[best] > 1:
        return best
    if hints.header is False:
        return None
    is_under_titles = all(count < filled[best] for count in filled[:best])
    if known[best] and is_under_titles and not any(map(_FRACTION.fullmatch, head[best])):
        return best
    first = next((index for index, count in enumerate(filled) if count > 1), 0)
    if hints.header:
        return first
    if not hints.are_cases:
        return 0 if not head[0][0].startswith("#") and _names_over_numbers(head) else None
    if max(filled) > 1:
        return None if _is_like_the_rest(head[first:]) else first
    _refuse_word_over_ids(file, [row[0] for row in head if not row[0].startswith("#")])
    return None


def _names_over_numbers(head: Rows) -> bool:
    """Whether a word stands over a column of numbers. The first two columns hold ids and are skipped."""
    for column in list(zip(*head, strict=False))[2:]:
        cells = pl.Series(column).str.strip_chars().str.replace(",", ".", literal=True)
        is_number = cells.cast(pl.Float64, strict=False).is_not_null()
        if len(cells) > 1 and is_number[1:].all() and not is_number[0] and not missing(cells)[0]:
            return not _has_digit(column[0])
    return False


def _is_like_the_rest(rows: Rows) -> bool:
    """Whether the first row looks like data: the shape of one of its cells recurs below."""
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
    """All names of one type of file have one shape, and so have all sentences."""
    if found := re.fullmatch(r"\S+(\.[A-Za-z][A-Za-z0-9]{1,4})", cell.strip()):
        return f"\0{found[1]}"
    if len(cell.split()) >= _SENTENCE_WORDS:
        return "\0"
    return re.sub(r"\d+", "0", cell.strip())


def _has_digit(cell: str) -> bool:
    return any(letter.isdigit() for letter in cell)
