"""An export's split.csv, whose cells come back exactly as they went in."""

import re

import polars as pl

from inspector.base import limits
from inspector.base.quoting import without_apostrophe
from inspector.split.importing.notes import Note
from inspector.split.importing.tables.grid import Grid
from inspector.split.importing.tables.table import MOST_COLUMNS, TextTable, numbered

# The first row, up to our own last column. A line may break within a quoted name.
_HEADER = re.compile(r'(?:"[^"]*+"|[^"\r\n])*,component(?:_[0-9]+)?(?:\r?\n|\r)')
_NOTE = "It is read as an export's table, so the apostrophe that guards a formula is taken off."


def starts_like_an_export(text: str) -> bool:
    return bool(_HEADER.match(text[: 1 << 20]))


def exported_table(grid: Grid) -> TextTable | None:
    """None unless every row is whole and ends in a component's number."""
    rows, width = grid.filled_rows, int(grid.widths[0])
    if width > MOST_COLUMNS or (grid.widths[rows] != width).any() or rows[-1] >= len(rows):
        return None
    limits.check_count(grid.file, len(rows) - 1, limits.MOST_CASES, "rows")
    columns = [without_apostrophe(grid.cells.gather(grid.starts[rows] + index)) for index in range(width)]
    named = {column[0]: column[1:] for column in columns}
    if len(named) < width or "" in named or not columns[-1][1:].str.contains(r"^[0-9]+$").all():
        return None
    return TextTable(
        grid.file, pl.DataFrame(named), numbered("row ", pl.Series(rows[1:] + 1)), notes=(Note(_NOTE),)
    )
