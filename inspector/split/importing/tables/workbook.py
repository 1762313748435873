"""Spreadsheets."""

import io
import zipfile
from dataclasses import replace

import fastexcel
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.words import listed, quoted
from inspector.split.importing.notes import warning
from inspector.split.importing.source import Source
from inspector.split.importing.tables.grid import Grid, known_names, table_in
from inspector.split.importing.tables.table import Expected, Table

# A spreadsheet keeps 15 digits of a number.
_ROUNDED_FROM = 1e15


def read_workbook(source: Source, expected: Expected) -> Table:
    file = str(source.path)
    try:
        if source.data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
                limits.check_size(file, sum(member.file_size for member in archive.infolist()))
        book = fastexcel.read_excel(source.data)
        sheets = {name: _sheet(file, book, name) for name in book.sheet_names}
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        NotImplementedError,
        ValueError,
        pl.exceptions.PanicException,
    ) as error:
        cause = (
            "Is not a workbook that can be read: it is damaged, has a password, "
            "or is another kind of archive."
        )
        raise refusal(file, cause, "Save the sheet again as XLSX or CSV.") from error
    filled = {name: grid for name, (grid, _) in sheets.items() if grid.head}
    if not filled:
        raise refusal(file, "Every sheet is empty.", "Check that it was saved whole.")
    name = _sheet_with_table(file, filled, expected)
    table = table_in(filled[name], expected)
    notes = list(table.notes)
    if others := [other for other in filled if other != name]:
        notes.append(warning(f"Only the sheet {quoted(name)} is read, not {listed(others)}."))
    if rounded := sheets[name][1]:
        notes.append(
            warning(
                f"Some cells, such as {rounded}, are numbers of over 15 digits, which a spreadsheet rounds. "
                "If they are ids, enter them again as text."
            )
        )
    return replace(table, notes=tuple(notes))


def _sheet(file: str, book: fastexcel.ExcelReader, name: str) -> tuple[Grid, str | None]:
    """The sheet's cells, and one of its numbers that was too long to keep."""

    def cells_as(dtype: fastexcel.DType) -> tuple[pl.Series, tuple[int, int]]:
        frame = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        return frame.select(
            pl.concat_list(pl.all())
        ).to_series().explode() if frame.width else pl.Series(), frame.shape

    text, (height, width) = cells_as("string")
    text = text.cast(pl.String).fill_null("")
    shown = text.cast(pl.Float64, strict=False)
    if shown.is_not_null().any():
        # As text, the library cuts a number to nine decimals, which would make 1e-12 a score of 0.
        exact = cells_as("float")[0]
        text = exact.cast(pl.String).zip_with(((exact != shown) & exact.is_finite()).fill_null(False), text)
    is_long = (shown.abs() >= _ROUNDED_FROM).fill_null(False)
    # Only a cell that is a number can be read as a truth value.
    rounded = text.filter(is_long & cells_as("boolean")[0].is_not_null()) if is_long.any() else text.clear()
    return Grid(file, text, np.full(height if width else 0, width, np.int64)), rounded[0] if len(
        rounded
    ) else None


def _sheet_with_table(file: str, sheets: dict[str, Grid], expected: Expected) -> str:
    headed = [
        name for name, grid in sheets.items() if any(known_names(row, expected) > 1 for row in grid.head)
    ]
    wide = [name for name, grid in sheets.items() if grid.reach.max() > 1]
    candidates = headed or wide or list(sheets)
    if len(candidates) > 1:
        hint = "Save the one that you mean as a file of its own, or join them in one sheet."
        raise refusal(file, f"The table could be in any of the sheets {listed(candidates)}.", hint)
    return candidates[0]
