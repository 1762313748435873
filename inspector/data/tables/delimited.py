"""CSV, TSV and similar text tables, including the split.csv of an export."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.formulas import without_apostrophe
from inspector.data.tables.grid import HEAD_ROWS, Grid, known_names, table_in
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import (
    MAX_COLUMNS,
    Dialect,
    Note,
    TableHints,
    TextTable,
    count_unquoted,
    numbered,
)

_SEPARATORS = "\t;,"
_SELDOM_QUOTED = ("\t", "|")
_SAMPLE = 1 << 18
_BATCH = 50_000
# The first row, up to our own last column. A line may break within a quoted name.
_HEADER = re.compile(r'(?:"[^"]*+"|[^"\r\n])*,component(?:_[0-9]+)?(?:\r?\n|\r)')
_NOTE = "It is read as an export's table, so the apostrophe that guards a formula is taken off."


def read_delimited(source: InputFile, hints: TableHints) -> TextTable:
    csv.field_size_limit(limits.MAX_BYTES - 1)
    file, text = str(source.path), source.text.removesuffix("\x1a")
    if max(text.count("\n"), text.count("\r")) > hints.max_rows:
        rows = count_unquoted(text.encode(), b"\r\n")
        limits.check_count(file, rows - HEAD_ROWS, hints.max_rows, "rows")
    if (
        hints.are_cases
        and starts_like_an_export(text)
        and (table := exported_table(_grid(source, text, ",", False, hints)))
    ):
        return table
    if stated := re.match(r'"?sep=([^\s"]|\t)"?(?=[\r\n])', text):  # Excel's own first line
        separator, text = stated[1], text[stated.end() :]
    elif re.match(r"# T?BLAST[NPX] ", text):  # its first hit may come after any number of comments
        separator = "\t"
    else:
        separator = _separator(text, hints)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r?$)| +(?= )", "", text)
    return table_in(_grid(source, text, separator, _is_spaced(text, separator), hints), hints)


def _grid(source: InputFile, text: str, separator: str, is_spaced: bool, hints: TableHints) -> Grid:
    """Most tools that write tabs or bars never quote, so there a quote that would swallow a row is text."""
    file = str(source.path)
    if '"' not in text:
        return _parse_unquoted(file, text, separator, is_spaced, hints)
    try:
        grid = _parse_quoted(file, text, separator, is_spaced, hints)
    except csv.Error as error:
        if separator in _SELDOM_QUOTED:
            return _parse_unquoted(file, text, separator, is_spaced, hints)
        hint = 'Close the quote, and write a quote inside a cell as "".'
        place = f"row {_first_broken_row(text, separator, is_spaced)}"
        raise refusal(file, "A quoted cell does not end where the cell does.", hint, place) from error
    if separator not in _SELDOM_QUOTED:
        return grid
    lines = _parse_unquoted(file, text, separator, is_spaced, hints)
    width = next((len(row) for row in lines.head if len(row) > 1), 1)
    if width == 1 and source.suffix == ".csv":
        return grid
    whole_lines, whole_rows = (
        np.count_nonzero(each.widths[each.filled_rows] == width) for each in (lines, grid)
    )
    return lines if whole_lines > whole_rows else grid


def _parse_quoted(file: str, text: str, separator: str, is_spaced: bool, hints: TableHints) -> Grid:
    lines = _rows(text, separator, is_spaced)
    widths: list[int] = []
    batches = [pl.Series(dtype=pl.String)]
    while batch := [row or [""] for row in islice(lines, _BATCH)]:
        widths.extend(map(len, batch))
        limits.check_count(file, len(widths) - HEAD_ROWS, 2 * hints.max_rows, "lines")
        batches.append(pl.Series(list(chain.from_iterable(batch)), dtype=pl.String))
    return Grid(
        file, pl.concat(batches).rechunk(), np.array(widths, np.int64), Dialect(separator, True, is_spaced)
    )


def _parse_unquoted(file: str, text: str, separator: str, is_spaced: bool, hints: TableHints) -> Grid:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check_count(file, text.count("\n") - HEAD_ROWS, 2 * hints.max_rows, "lines")
    lines = pl.Series([text]).str.split("\n").explode()
    widths = lines.str.count_matches(separator, literal=True).cast(pl.Int64).to_numpy() + 1
    limits.check_count(file, int(widths.max()), MAX_COLUMNS, "columns")
    cells = lines.str.split(separator).explode()
    dialect = Dialect(separator, separator not in _SELDOM_QUOTED and '"' not in text, is_spaced)
    return Grid(file, cells.str.strip_chars_start(" ") if is_spaced else cells, widths, dialect)


def _rows(text: str, separator: str, is_spaced: bool) -> Iterator[list[str]]:
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=separator, skipinitialspace=is_spaced, strict=True)


def _first_broken_row(text: str, separator: str, is_spaced: bool) -> int:
    row = 1
    with suppress(csv.Error):
        for _ in _rows(text, separator, is_spaced):
            row += 1
    return row


def _sample(text: str, separator: str, skip_spaces: bool = True) -> list[list[str]]:
    rows = csv.reader(
        io.StringIO(text[:_SAMPLE], newline=""),
        delimiter=separator,
        skipinitialspace=skip_spaces,
        quoting=csv.QUOTE_NONE if separator in _SELDOM_QUOTED else csv.QUOTE_MINIMAL,
    )
    return list(
        islice((row for row in rows if "".join(row).strip() and not row[0].startswith("# ")), HEAD_ROWS)
    )


def _separator(text: str, hints: TableHints) -> str:
    """Choose the separator that gives the most known column names, and then the most rows of one width."""

    def score(separator: str) -> tuple[int, int]:
        rows = _sample(text, separator)
        parted = [row for row in rows if len(row) > 1]
        known = max((known_names(row[:MAX_COLUMNS], hints) for row in parted), default=0)
        agreeing = max(Counter(map(len, parted)).values(), default=0)
        return known, agreeing if 2 * agreeing > len(rows) or known else 0

    best = max(_SEPARATORS, key=score)
    # In `path|speaker|text` the commas belong to the text, and only the bars divide every row alike.
    bars = [len(row) for row in _sample(text, "|")]
    if hints.are_cases and len(set(bars)) == 1 < bars[0] and score(best) < (0, len(bars)):
        return "|"
    if score(best) > (0, 0):
        return best
    # Bars and spaces are common inside ids, so they need stronger evidence.
    if score("|")[0] > 1:
        return "|"
    if hints.is_wide:
        return " " if score(" ")[1] else max(_SEPARATORS, key=text[:_SAMPLE].count)
    return " " if has_spaced_header(text, hints) else "\t"


def has_spaced_header(text: str, hints: TableHints) -> bool:
    """Whether a line such as `image_id label` stands over rows that each have as many words."""
    rows = [line.split() for line in text[:_SAMPLE].splitlines()[:HEAD_ROWS] if line.strip()]
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and known_names(rows[0], hints) > 0


def _is_spaced(text: str, separator: str) -> bool:
    """Whether a space follows every separator of the first row, as in a table typed by hand."""
    first = next((row for row in _sample(text, separator, skip_spaces=False) if len(row) > 1), None)
    return first is not None and all(cell.startswith(" ") for cell in first[1:])


def starts_like_an_export(text: str) -> bool:
    return bool(_HEADER.match(text[: 1 << 20]))


def exported_table(grid: Grid) -> TextTable | None:
    """Read an export's table. Returns None unless every row is whole and ends in a component's number."""
    rows, width = grid.filled_rows, int(grid.widths[0])
    if width > MAX_COLUMNS or (grid.widths[rows] != width).any() or rows[-1] >= len(rows):
        return None
    limits.check_count(grid.file, len(rows) - 1, limits.MAX_CASES, "rows")
    columns = [without_apostrophe(grid.cells.gather(grid.starts[rows] + index)) for index in range(width)]
    named = {column[0]: column[1:] for column in columns}
    if len(named) < width or "" in named or not columns[-1][1:].str.contains(r"^[0-9]+$").all():
        return None
    return TextTable(
        grid.file,
        pl.DataFrame(named),
        numbered("row ", pl.Series(rows[1:] + 1)),
        notes=(Note(_NOTE),),
        dialect=grid.dialect,
        positions={name: at for at, name in enumerate(named)},
    )
