"""Typed columns as text: Parquet and Arrow files, and data frames from Python."""

import hashlib
import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.data.tables.input_file import ARROW_FILE, InputFile, Provenance
from inspector.data.tables.text_table import (
    Note,
    TableHints,
    TextTable,
    numbered_places,
    text_size,
)
from inspector.data.tables.typed_cells import as_cells, holds_binary, polars_type, type_record

FRAME_NAME = "data frame"
# In a larger data set, a split holds the digest of each binary cell, and not its bytes.
MAX_CARRIED_BYTES = 32 << 20


def read_parquet(source: InputFile, hints: TableHints) -> TextTable:
    file = str(source.path)
    unreadable = refusal(
        file, "The file is not a Parquet file that can be read.", "Check that it was saved or copied whole."
    )
    if not parquet.is_readable(source.data, hints.max_rows):
        raise unreadable
    try:
        scan = pl.scan_parquet(io.BytesIO(source.data))
        limits.check_count(file, scan.select(pl.len()).collect().item(), hints.max_rows, "rows")
        return _as_text(file, scan.collect(), hints)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise unreadable from error


def read_arrow(source: InputFile, hints: TableHints) -> TextTable:
    table = arrow_table(source)
    limits.check_count(source.path, table.num_rows, hints.max_rows, "rows")
    try:
        return _as_text(str(source.path), pl.DataFrame(table), hints)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise refusal(
            source.path, "The file has a column of a type that is not supported.", "Save it as Parquet."
        ) from error


def typed_frame(source: InputFile) -> pl.DataFrame:
    return pl.DataFrame(arrow_table(source))


def arrow_table(source: InputFile) -> Any:
    """A Parquet or Arrow file as pyarrow's table, which keeps the exact schema and its metadata."""
    import pyarrow as pa  # slow to load, and text tables do without it
    import pyarrow.parquet as pq

    try:
        if source.is_parquet:
            return pq.ParquetFile(pa.BufferReader(source.data)).read()
        reader = pa.ipc.open_file if source.data.startswith(ARROW_FILE) else pa.ipc.open_stream
        table = reader(source.data).read_all()
        table.validate(full=True)
    except (pa.ArrowException, OSError) as error:
        cause = "The file is not an Arrow or Parquet file that can be read."
        raise refusal(source.path, cause, "Check that it was saved or copied whole.") from error
    return table


def _bytes_in(values: pl.Series) -> Iterator[bytes | None]:
    """The bytes of each cell of a binary column, or of a picture as Hugging Face stores it."""
    for value in values:
        yield b"".join(_binary_parts(value)) or None


def files_in(value: object) -> list[bytes | str]:
    """Each file that a cell holds: its bytes, or else its path. Hugging Face stores a file as both."""
    if isinstance(value, dict) and value.keys() == {"bytes", "path"}:
        return [file] if (file := value["bytes"] or value["path"]) else []
    if isinstance(value, dict | list | pl.Series):
        return [
            file for part in (value.values() if isinstance(value, dict) else value) for file in files_in(part)
        ]
    return [value] if isinstance(value, bytes) and value else []


def _binary_parts(value: object) -> Iterator[bytes]:
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, dict | list | pl.Series):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _binary_parts(part)


def _digests(values: pl.Series) -> pl.Series:
    digests = [data and f"sha256:{hashlib.sha256(data).hexdigest()}" for data in _bytes_in(values)]
    return pl.Series(digests, dtype=pl.String)


def frame_table(frame: pl.DataFrame, hints: TableHints) -> tuple[TextTable, Provenance]:
    """A data frame as a table, and its provenance, whose digest is that of the cells written as CSV."""
    limits.check_count(FRAME_NAME, frame.height, hints.max_rows, "rows")
    try:
        table = _as_text(FRAME_NAME, frame, hints)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = (
            "The frame holds a value that cannot be written as text, such as a date past the calendar's end."
        )
        raise refusal(FRAME_NAME, cause, "Correct it, or leave its column out.") from error
    return table, Provenance(FRAME_NAME, hashlib.sha256(table.cells.write_csv().encode()).hexdigest())


def _as_text(file: str, frame: pl.DataFrame, hints: TableHints) -> TextTable:
    records = {name: type_record(dtype) for name, dtype in frame.schema.items()}
    binary = [name for name, record in records.items() if record and holds_binary(record)]
    objects = [name for name, record in records.items() if record is None]
    # Binary columns are kept for cases, and dropped from a link file.
    kept = {
        name: record for name, record in records.items() if record and (hints.are_cases or name not in binary)
    }
    binary = [name for name in binary if name in kept]
    size = max(hints.size, sum(int(frame[name].estimated_size()) for name in binary))
    digested = binary if size > MAX_CARRIED_BYTES else []
    cells = pl.DataFrame({name: (_digests if name in digested else as_cells)(frame[name]) for name in kept})
    limits.check_size(file, text_size(cells))
    notes = [Note(f"Columns of Python objects are left out: {listed(objects)}.")] if objects else []
    if digested:
        notes.append(Note(f"The split holds digests in place of the bytes of {listed(digested)}."))
    types = {
        name: polars_type(record)
        for name, record in kept.items()
        if record.name != "string" and name not in digested
    }
    places = numbered_places("row", cells.height)
    return TextTable(file, cells, places, notes=tuple(notes), types=types, binary=tuple(binary))
