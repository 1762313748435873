"""Typed columns as text: Parquet files, and data frames from Python."""

import hashlib
import io

import polars as pl

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.column_type import holds_binary, polars_type, type_record
from inspector.split.importing.notes import Note
from inspector.split.importing.source import InputFile, Provenance
from inspector.split.importing.tables.table import Expected, TextTable, check_split_size, counting, text_size
from inspector.split.typed_cells import as_cells

FRAME_NAME = "data frame"


def read_parquet(source: InputFile, expected: Expected) -> TextTable:
    file = str(source.path)
    unreadable = refusal(
        file, "Is not a Parquet file that can be read.", "Check that it was saved or copied whole."
    )
    if not parquet.is_readable(source.data, expected.most_rows):
        raise unreadable
    try:
        scan = pl.scan_parquet(io.BytesIO(source.data))
        limits.check_count(file, scan.select(pl.len()).collect().item(), expected.most_rows, "rows")
        return _as_text(file, scan.collect(), expected)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise unreadable from error


def frame_table(frame: pl.DataFrame, expected: Expected) -> tuple[TextTable, Provenance]:
    """The digest is that of the cells written as CSV."""
    limits.check_count(FRAME_NAME, frame.height, expected.most_rows, "rows")
    try:
        table = _as_text(FRAME_NAME, frame, expected)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = "Holds a value that cannot be written as text, such as a date past the calendar's end."
        raise refusal(FRAME_NAME, cause, "Correct it, or leave its column out.") from error
    return table, Provenance(FRAME_NAME, hashlib.sha256(table.cells.write_csv().encode()).hexdigest())


def _as_text(file: str, frame: pl.DataFrame, expected: Expected) -> TextTable:
    records = {name: type_record(dtype) for name, dtype in frame.schema.items()}
    binary = [name for name, record in records.items() if record and holds_binary(record)]
    objects = [name for name, record in records.items() if record is None]
    # A link file's pictures are of no use.
    kept = {
        name: record
        for name, record in records.items()
        if record and (expected.are_cases or name not in binary)
    }
    # Before any is encoded: base64 takes four bytes for three.
    check_split_size(file, sum(int(frame[name].estimated_size()) for name in binary if name in kept) * 4 // 3)
    cells = pl.DataFrame({name: as_cells(frame[name]) for name in kept})
    limits.check_size(file, text_size(cells))
    notes = (Note(f"Columns of Python objects are left out: {listed(objects)}."),) if objects else ()
    types = {name: polars_type(record) for name, record in kept.items() if record.name != "string"}
    return TextTable(file, cells, counting("row", cells.height), notes=notes, types=types)
