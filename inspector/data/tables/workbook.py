"""Spreadsheets. Merged cells and uncomputed formulas come from the XML, since fastexcel omits them."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.words import listed, quoted
from inspector.data.tables.grid import Grid, filled_cells, first_data_row, known_names, table_in
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import TableHints, TextTable, warning

WORKBOOK = "xl/workbook.xml"
_RELATIONS = "xl/_rels/workbook.xml.rels"
_OF_INTEREST = re.compile(rb"[<:](?:mergeCell|f)[\s/>]")
# A spreadsheet keeps 15 digits of a number.
_ROUNDED_FROM = 1e15


@dataclass(frozen=True)
class MergedRange:
    """A merged cell. Rows and columns count from 0, and the first cell holds the value."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Markup:
    merges: tuple[MergedRange, ...] = ()
    uncomputed: tuple[str, ...] = ()  # the formulas with no stored value, such as C2


def read_markup(archive: ZipFile, sheet: str) -> Markup:
    book = ElementTree.fromstring(archive.read(WORKBOOK))
    part = _part(archive, book, sheet)
    if not _OF_INTEREST.search(archive.read(part)):
        return Markup()
    merges = []
    results: list[tuple[str, str | None]] = []
    with archive.open(part) as stream:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                merges.append(_merge(element.attrib["ref"]))
            elif tag == "row":
                results += [
                    (cell.get("r", ""), _result(cell)) for cell in element if cell.find("{*}f") is not None
                ]
                element.clear()
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to compute them on opening.
    is_deferred = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    are_stand_ins = is_deferred and all(result in ("0", "", None) for _, result in results)
    return Markup(tuple(merges), tuple(cell for cell, result in results if result is None or are_stand_ins))


def _part(archive: ZipFile, book: ElementTree.Element, sheet: str) -> str:
    targets = {
        each.get("Id"): each.attrib["Target"] for each in ElementTree.fromstring(archive.read(_RELATIONS))
    }
    relations = {
        each.get("name"): value
        for each in book.iterfind("{*}sheets/{*}sheet")
        for key, value in each.items()
        if key.endswith("}id")
    }
    return posixpath.normpath(posixpath.join("/xl", targets[relations[sheet]])).lstrip("/")


def _result(cell: ElementTree.Element) -> str | None:
    """Only a formula that gives text can give an empty value."""
    value = cell.findtext("{*}v")
    return value if value or cell.get("t") == "str" else cell.findtext("{*}is/{*}t")


def _merge(reference: str) -> MergedRange:
    corners = [_position(*corner) for corner in re.findall(r"([A-Z]+)\$?([0-9]+)", reference)]
    rows, columns = zip(*corners, strict=True)
    return MergedRange(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))


def _position(letters: str, digits: str) -> tuple[int, int]:
    column = sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    return int(digits) - 1, column - 1


def read_workbook(source: InputFile, hints: TableHints) -> TextTable:
    file = str(source.path)
    with _refusing_damage(file):
        archive = zipfile.ZipFile(io.BytesIO(source.data)) if source.data.startswith(b"PK") else None
        if archive:
            limits.check_size(file, sum(member.file_size for member in archive.infolist()))
        book = fastexcel.read_excel(source.data)
        sheets = {name: _sheet(file, book, name) for name in book.sheet_names}
    filled = {name: grid for name, (grid, _) in sheets.items() if grid.head}
    if not filled:
        raise refusal(file, "Every sheet is empty.", "Check that it was saved whole.")
    name = _sheet_with_table(file, filled, hints)
    grid, markup = filled[name], None
    with _refusing_damage(file):
        if archive and WORKBOOK in archive.namelist():
            markup = read_markup(archive, name)
        if markup and markup.merges:
            left = book.load_sheet(name, header_row=None, n_rows=1).available_columns()[0].absolute_index
            grid = _unmerged(grid, markup.merges, left, first_data_row(grid, hints))
    if markup and markup.uncomputed:
        hint = "Open the workbook in a spreadsheet, have it recalculate, and save it."
        faults = [
            Fault(f"cell {cell}", "The cell is a formula with no stored value.", hint)
            for cell in markup.uncomputed[:MAX_FAULTS]
        ]
        raise InputError(file, faults, len(markup.uncomputed))
    tables = (other for other, each in filled.items() if sum(filled_cells(row) > 1 for row in each.head) > 1)
    unread = tuple(f"{file}#{other}" for other in tables if other != name)
    table = replace(table_in(grid, hints), hides_merges=markup is None, unread=unread)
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


@contextmanager
def _refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        EOFError,
        KeyError,
        NotImplementedError,
        ValueError,
        pl.exceptions.PanicException,
    ) as error:
        cause = (
            "The file is not a workbook that can be read: it is damaged, has a password, "
            "or is another kind of archive."
        )
        raise refusal(file, cause, "Save the sheet again as XLSX or CSV.") from error


def _unmerged(grid: Grid, merges: Sequence[MergedRange], left: int, top: int) -> Grid:
    """A merged cell's value in each cell that it spans. `left` is the grid's first column in the sheet.

    Titles above the row `top` stay as they are, and so do rows with no value of their own.
    """
    height, width = len(grid.widths), int(grid.widths[0])
    origins = np.arange(height * width).reshape(height, width)
    is_filled = (grid.cells != "").to_numpy().reshape(height, width)
    for merge in merges:
        row, column = merge.rows.start, merge.columns.start - left
        if top <= row < height and 0 <= column < width:
            rows = np.arange(row, min(merge.rows.stop, height))
            columns = slice(column, merge.columns.stop - left)
            has_others = is_filled[rows].sum(axis=1) > is_filled[rows, columns].sum(axis=1)
            origins[rows[has_others], columns] = row * width + column
    return Grid(grid.file, grid.cells.gather(origins.ravel()), grid.widths)


def _sheet(file: str, book: fastexcel.ExcelReader, name: str) -> tuple[Grid, str | None]:
    """The sheet's cells, and one of its numbers that was too long to keep."""

    def cells_as(dtype: fastexcel.DType) -> tuple[pl.Series, tuple[int, int]]:
        frame = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        cells = frame.select(pl.concat_list(pl.all())).to_series().explode() if frame.width else pl.Series()
        return cells, frame.shape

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
    return Grid(file, text, np.full(height if width else 0, width, np.int64)), next(iter(rounded), None)


def _sheet_with_table(file: str, sheets: dict[str, Grid], hints: TableHints) -> str:
    headed = [name for name, grid in sheets.items() if any(known_names(row, hints) > 1 for row in grid.head)]
    wide = [name for name, grid in sheets.items() if grid.reach.max() > 1]
    candidates = headed or wide or list(sheets)
    if len(candidates) > 1:
        hint = "Save the one that you mean as a file of its own, or join them in one sheet."
        raise refusal(file, f"The table could be in any of the sheets {listed(candidates)}.", hint)
    return candidates[0]
