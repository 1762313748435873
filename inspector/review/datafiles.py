"""Writing an export's tables, and comparing its files with what the trail gives."""

import csv
import io
import json
from itertools import zip_longest
from pathlib import Path

import polars as pl

from inspector.base import parquet
from inspector.base.errors import InputError, refusal
from inspector.base.files import read_bytes
from inspector.base.formulas import looks_like_formula, needs_apostrophe
from inspector.base.jsonfile import utf8_json
from inspector.base.words import counted, quoted
from inspector.review.events import FORMAT


def write_csv(table: pl.DataFrame, path: Path) -> int:
    """Write a table of strings. Returns how many cells got an apostrophe, to disarm a formula."""
    cells, guarded = _guarded(table, FORMAT)
    path.write_bytes(_csv_bytes(cells))
    return guarded


def compare_csv(table: pl.DataFrame, path: Path, version: int) -> None:
    cells, data = _guarded(table, version)[0], read_bytes(path)
    if data == _csv_bytes(cells):
        return
    csv.field_size_limit(2**31 - 1)
    try:
        found = csv.reader(io.StringIO(data.decode(), newline=""), strict=True)
        for number, (wanted, row) in enumerate(
            zip_longest(map(list, cells.fill_null("").iter_rows()), found)
        ):
            if wanted != row:
                raise mismatch(path, f"Row {number + 1} {_how_it_differs(wanted, row)}.")
    except (csv.Error, UnicodeDecodeError) as error:
        raise mismatch(path, "It cannot be read as CSV.") from error


def write_parquet(table: pl.DataFrame, path: Path) -> None:
    path.write_bytes(_parquet_bytes(table))  # polars would report a full disk as an error of its own


def compare_parquet(table: pl.DataFrame, path: Path) -> None:
    data = read_bytes(path)
    if data == _parquet_bytes(table):
        return
    if not parquet.is_readable(data, table.height):
        raise mismatch(path, "It cannot be read as Parquet.")
    if pl.scan_parquet(data).select(pl.len()).collect().item() != table.height:
        raise mismatch(path, f"It does not have {counted(table.height, 'row')}.")
    found = pl.read_parquet(data)
    if (table.schema, table.height) != (found.schema, found.height):
        raise mismatch(path, "Its columns differ.")
    for wanted, column in zip(table, found, strict=True):
        if len(rows := wanted.alias("").ne_missing(column.alias("")).arg_true()):
            raise mismatch(path, f"Row {rows[0] + 1} differs.")


def compare_json(expected: bytes, path: Path) -> None:
    data = read_bytes(path)
    if data == expected:
        return
    wanted, found = _content(expected, path), _content(data, path)
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key in wanted | found:
            if wanted.get(key) != found.get(key):
                raise mismatch(path, f"The key {quoted(key)} differs.")
    elif wanted != found:
        raise mismatch(path, "Its content differs.")


def mismatch(path: Path, detail: str) -> InputError:
    return refusal(path, f"The file is not what replaying the trail on the original gives. {detail}")


def _content(data: bytes, path: Path) -> object:
    """JSON in a form where 1 is not true, and where a repeated key, which readers differ on, is kept."""

    def by_key(pairs: list[tuple[str, object]]) -> dict[str, list[object]]:
        members: dict[str, list[object]] = {}
        for key, value in pairs:
            members.setdefault(key, []).append(value)
        return members

    text = utf8_json(data, path)
    try:
        return json.loads(
            text, object_pairs_hook=by_key, parse_int=str.encode, parse_float=lambda digits: (float(digits),)
        )
    except ValueError as error:
        raise mismatch(path, f"It cannot be read as JSON ({error}).") from error


def _how_it_differs(wanted: object, found: object) -> str:
    return "is missing" if found is None else "was added" if wanted is None else "differs"


def _parquet_bytes(table: pl.DataFrame) -> bytes:
    stream = io.BytesIO()
    table.write_parquet(stream)
    return stream.getvalue()


def _csv_bytes(cells: pl.DataFrame) -> bytes:
    stream = io.BytesIO()
    cells.write_csv(stream, include_header=False)
    return stream.getvalue()


def _guarded(table: pl.DataFrame, version: int) -> tuple[pl.DataFrame, int]:
    """The cells as they are written, with the header as the first row."""
    columns, count = {}, 0
    for number, column in enumerate(table):
        cells = pl.concat([pl.Series([column.name]), column.rename("")])
        risky = looks_like_formula(cells) if version == 1 else needs_apostrophe(cells)
        count += int(risky.sum())
        columns[str(number)] = ("'" + cells).zip_with(risky, cells) if risky.any() else cells
    return pl.DataFrame(columns), count
