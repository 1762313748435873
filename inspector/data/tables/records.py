"""JSON values as text, and JSON Lines or an array of rows as a table."""

import re
from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import InputError, refusal
from inspector.base.jsonfile import check_length, starts_with, syntax_error, type_name
from inspector.data.tables.grid import Grid, table_in
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import (
    MAX_COLUMNS,
    TableHints,
    TextTable,
    count_unquoted,
    numbered,
    numbered_places,
)

# A fraction stays as it is written, so that the id 1.10 is not 1.1.
_DECODER = msgspec.json.Decoder(float_hook=msgspec.Raw)
_MAX_CELLS = 500_000_000


def decode(text: bytes | msgspec.Raw, file: str) -> object:
    try:
        return _DECODER.decode(text)
    except ValueError as error:
        raise syntax_error(bytes(text), file, error) from error


def as_text(values: Sequence[object]) -> pl.Series:
    """Keep strings and nulls as they are, and write any other value as JSON."""
    encode = msgspec.json.encode
    return pl.Series(
        [value if value is None or type(value) is str else encode(value).decode() for value in values],
        dtype=pl.String,
    )


def kind_of(value: object) -> str:
    return "a number" if isinstance(value, msgspec.Raw) else type_name(value)


def is_json_lines(source: InputFile) -> bool:
    """JSON Lines is detected from the suffix, or from a second object on the line after the first."""
    return source.is_json and (
        (source.suffix in (".jsonl", ".ndjson") and not source.starts_like(r"\[\s*\{"))
        or source.starts_like(r"\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
    )


def holds_records(source: InputFile) -> bool:
    return is_json_lines(source) or (source.is_json and source.starts_like(r"\[\s*\{"))


def read_records(source: InputFile, hints: TableHints) -> TextTable:
    file, text = str(source.path), source.json
    if not is_json_lines(source) and starts_with(text, b"["):
        check_length(text, hints.max_rows, "rows", file)
        items = decode(text, file)
        assert isinstance(items, list)
        rows = [item or [None] for item in items if isinstance(item, list)]
        if rows and len(rows) == len(items):
            cells = as_text(list(chain.from_iterable(rows))).fill_null("")
            return table_in(Grid(file, cells, np.array([len(row) for row in rows], np.int64)), hints)
        return records_table(file, items, numbered_places("item", len(items)))
    if not is_json_lines(source):
        decode(text, file)
        raise refusal(
            file,
            "The file is JSON, but not a table.",
            "Write one object for each row, in an array or one a line.",
        )
    if len(text) > hints.max_rows:
        lines = count_unquoted(text.rstrip(), b"\r\n", quote=b"") + 1
        limits.check_count(file, lines, hints.max_rows, "rows")
    records: list[object] = []
    numbers = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line and not line.isspace():
            try:
                records.append(_DECODER.decode(line))
            except ValueError as error:
                raise _on_line(syntax_error(line, file, error), number) from error
            numbers.append(number)
    return records_table(file, records, numbered("line ", pl.Series(numbers)))


def records_table(file: str, items: Sequence[object], places: pl.Series) -> TextTable:
    records = [item for item in items if isinstance(item, dict)]
    if len(records) < len(items):
        index = next(index for index, item in enumerate(items) if not isinstance(item, dict))
        cause = f"The row is {kind_of(items[index])}, not an object."
        raise refusal(file, cause, "Write each row as an object of column name to value.", places[index])
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_count(file, len(keys), MAX_COLUMNS, "columns")
    limits.check_count(file, len(keys) * len(records), _MAX_CELLS, "cells")
    cells, types = {}, {}
    for key in keys:
        values = [record.get(key) for record in records]
        cells[key] = as_text(values)
        if dtype := _type_of(values, cells[key]):
            types[key] = dtype
    return TextTable(file, pl.DataFrame(cells), places, types=types)


def _type_of(values: Sequence[object], cells: pl.Series) -> pl.DataType | None:
    """Booleans get a type, and so do numbers if that changes none of them. The id 1.10 stays text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pl.Boolean()
    if kinds == {int}:
        return pl.Int64() if cells.cast(pl.Int64, strict=False).null_count() == cells.null_count() else None
    if kinds and kinds <= {int, msgspec.Raw}:
        is_exact = all(repr(float(cell)) in (cell, f"{cell}.0") for cell in cells.drop_nulls().unique())
        return pl.Float64() if is_exact else None
    return None


def _on_line(error: InputError, number: int) -> InputError:
    fault = error.faults[0]
    return refusal(error.file, fault.cause, fault.hint, re.sub(r"^(line 1)?", f"line {number}", fault.place))


def is_json_object(source: InputFile) -> bool:
    return source.is_json and source.starts_like(r"\{") and not is_json_lines(source)


def is_json_list(source: InputFile) -> bool:
    """Whether the file is a JSON array of anything but rows."""
    return source.is_json and source.starts_like(r"\[") and not holds_records(source)
