"""Typed columns as text: Parquet files, and data frames from Python."""

import hashlib
import io

import polars as pl

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.tables.source import InputFile, Provenance
from inspector.split.tables.table import (
    Note,
    TableHints,
    TextTable,
    check_split_size,
    numbered_places,
    text_size,
)
from inspector.split.typed_cells import as_cells, holds_binary, polars_type, type_record

FRAME_NAME = "data frame"


def read_parquet(source: InputFile, hints: TableHints) -> TextTable:
    file = str(source.path)
    unreadable = refusal(
        file, "Is not a Parquet file that can be read.", "Check that it was saved or copied whole."
    )
    if not parquet.is_readable(source.data, hints.most_rows):
        raise unreadable
    try:
        scan = pl.scan_parquet(io.BytesIO(source.data))
        limits.check_count(file, scan.select(pl.len()).collect().item(), hints.most_rows, "rows")
        return _as_text(file, scan.collect(), hints)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise unreadable from error


def frame_table(frame: pl.DataFrame, hints: TableHints) -> tuple[TextTable, Provenance]:
    """The digest is that of the cells written as CSV."""
    limits.check_count(FRAME_NAME, frame.height, hints.most_rows, "rows")
    try:
        table = _as_text(FRAME_NAME, frame, hints)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = "Holds a value that cannot be written as text, such as a date past the calendar's end."
        raise refusal(FRAME_NAME, cause, "Correct it, or leave its column out.") from error
    return table, Provenance(FRAME_NAME, hashlib.sha256(table.cells.write_csv().encode()).hexdigest())


def _as_text(file: str, frame: pl.DataFrame, hints: TableHints) -> TextTable:
    records = {name: type_record(dtype) for name, dtype in frame.schema.items()}
    binary = [name for name, record in records.items() if record and holds_binary(record)]
    objects = [name for name, record in records.items() if record is None]
    # A link file's pictures are of no use.
    kept = {
        name: record for name, record in records.items() if record and (hints.are_cases or name not in binary)
    }
    # Check the size before encoding. Base64 takes four bytes for every three.
    check_split_size(file, sum(int(frame[name].estimated_size()) for name in binary if name in kept) * 4 // 3)
    cells = pl.DataFrame({name: as_cells(frame[name]) for name in kept})
    limits.check_size(file, text_size(cells))
    notes = (Note(f"Columns of Python objects are left out: {listed(objects)}."),) if objects else ()
    types = {name: polars_type(record) for name, record in kept.items() if record.name != "string"}
    return TextTable(file, cells, numbered_places("row", cells.height), notes=notes, types=types)
