"""Writing an export's tables, and holding its files against what they should be."""

import json
from pathlib import Path

import polars as pl

from inspector.base.errors import InputError, refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import parse_json, utf8_json

_FORMULA = r"^[\t\r]|^\s*[=+\-@＝＋－＠]"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def write_csv(table: pl.DataFrame, path: Path) -> int:
    """Write a table of strings. Returns how many cells got an apostrophe, so as not to run as formulas."""
    cells, guarded = _guarded(table)
    with path.open("wb") as stream:
        cells.write_csv(stream, include_header=False)
    return guarded


def compare_csv(table: pl.DataFrame, path: Path) -> None:
    expected = _guarded(table)[0]
    try:
        found = pl.read_csv(read_bytes(path), has_header=False, infer_schema=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise mismatch(path, "It cannot be read as CSV.") from error
    if found.width == expected.width:
        found.columns = expected.columns
    _compare_tables(expected.fill_null(""), found.fill_null(""), path)


def write_parquet(table: pl.DataFrame, path: Path) -> None:
    with path.open("wb") as stream:
        table.write_parquet(stream)


def compare_parquet(table: pl.DataFrame, path: Path) -> None:
    try:
        found = pl.read_parquet(read_bytes(path), n_rows=table.height + 1)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise mismatch(path, "It cannot be read as Parquet.") from error
    _compare_tables(table, found, path)


def compare_json(expected: bytes, path: Path) -> None:
    data = read_bytes(path)
    if data == expected:
        return
    wanted, found = (parse_json(utf8_json(text, path), path) for text in (expected, data))
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key in {**wanted, **found}:
            if key not in wanted or key not in found or _spelled(wanted[key]) != _spelled(found[key]):
                raise mismatch(path, f"The key {json.dumps(key)} differs.")
    elif _spelled(wanted) != _spelled(found):
        raise mismatch(path, "Its content differs.")


def mismatch(path: Path, detail: str) -> InputError:
    return refusal(path, f"Is not what replaying the trail on the original gives. {detail}")


def _spelled(value: object) -> str:
    """Compared as text, because in Python `1 == True`."""
    return json.dumps(value, sort_keys=True)


def _compare_tables(expected: pl.DataFrame, found: pl.DataFrame, path: Path) -> None:
    if expected.schema != found.schema:
        raise mismatch(path, "Its columns differ.")
    if expected.height != found.height:
        raise mismatch(path, f"It has {found.height:,} rows, not {expected.height:,}.")
    for wanted, column in zip(expected, found, strict=True):
        if (row := wanted.ne_missing(column).arg_true().first()) is not None:
            raise mismatch(path, f"Row {int(str(row)) + 1} differs.")


def _guarded(table: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The cells as they are written, with the header as the first row."""
    columns, count = {}, 0
    for number, column in enumerate(table):
        cells = pl.concat([pl.Series([column.name]), column.rename("")])
        risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
        count += int(risky.sum())
        columns[str(number)] = ("'" + cells).zip_with(risky, cells) if risky.any() else cells
    return pl.DataFrame(columns), count
