"""Typed columns as text: Parquet files, and data frames from Python."""

import hashlib
import io

import polars as pl

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.importing.notes import Note
from inspector.split.importing.source import Origin, Source
from inspector.split.importing.tables.table import Expected, Table, counting

FRAME_NAME = "data frame"


def read_parquet(source: Source, expected: Expected) -> Table:
    file = str(source.path)
    unreadable = refusal(
        file, "Is not a Parquet file that can be read.", "Check that it was saved or copied whole."
    )
    if not parquet.is_readable(source.data, expected.most_rows):
        raise unreadable
    try:
        scan = pl.scan_parquet(io.BytesIO(source.data))
        limits.check_count(file, scan.select(pl.len()).collect().item(), expected.most_rows, "rows")
        return _as_text(file, scan)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise unreadable from error


def frame_table(frame: pl.DataFrame, expected: Expected) -> tuple[Table, Origin]:
    """The digest is that of the cells written as CSV."""
    limits.check_count(FRAME_NAME, frame.height, expected.most_rows, "rows")
    table = _as_text(FRAME_NAME, frame.lazy())
    return table, Origin(FRAME_NAME, hashlib.sha256(table.cells.write_csv().encode()).hexdigest())


def _as_text(file: str, frame: pl.LazyFrame) -> Table:
    schema = frame.collect_schema()
    left_out = [name for name, dtype in schema.items() if not _has_text(dtype)]
    kept = [
        _text(pl.nth(index), dtype).alias(name)
        for index, (name, dtype) in enumerate(schema.items())
        if name not in left_out
    ]
    cells = frame.select(kept).collect()
    limits.check_size(file, int(cells.estimated_size()))
    notes = (Note(f"Columns of binary data are left out: {listed(left_out)}."),) if left_out else ()
    return Table(file, cells, counting("row", cells.height), notes=notes)


def _has_text(dtype: object) -> bool:
    if isinstance(dtype, pl.Struct):
        return all(_has_text(field.dtype) for field in dtype.fields)
    if isinstance(dtype, pl.List | pl.Array):
        return _has_text(dtype.inner)
    return dtype not in (pl.Binary, pl.Object)


def _text(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_nested():
        encoded = pl.struct(v=column).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        return pl.when(column.is_not_null()).then(encoded)
    return column.dt.to_string() if dtype == pl.Duration else column.cast(pl.String)
