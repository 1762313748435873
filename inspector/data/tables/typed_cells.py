"""Typed columns as the text that a split holds, and the exact values again from that text.

Binary data is base64, a moment with a zone is in UTC, a duration counts its unit, and a nested value is JSON.
"""

import base64
import json
from contextlib import suppress
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl

_PLAIN: dict[str, pl.DataType] = {
    kind.__name__.lower(): kind()
    for kind in (
        *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.Int128),
        *(pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64, pl.UInt128),
        *(pl.Float16, pl.Float32, pl.Float64),
        *(pl.Boolean, pl.String, pl.Binary, pl.Categorical, pl.Date, pl.Time, pl.Null),
    )
}
_MOMENT, _TIME = "%Y-%m-%d %H:%M:%S%.f", "%H:%M:%S%.f"
_UTC = "+00:00"
_DECODER = msgspec.json.Decoder(float_hook=str)
# What a split that was edited by hand, or a partition that was renamed, can raise.
_MISFITS = (
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    ValueError,
    TypeError,
    OverflowError,
    RecursionError,
)


class ColumnType(msgspec.Struct, frozen=True, omit_defaults=True):
    """`name` is the polars type in lower case. A comment names the types that use each other field."""

    name: str
    unit: Literal["ms", "us", "ns"] | None = None  # datetime, duration
    zone: str | None = None  # datetime
    precision: int = 0  # decimal
    scale: int = 0  # decimal
    categories: tuple[str, ...] = ()  # enum
    size: int = 0  # array
    item: "ColumnType | None" = None  # list, array, and map, whose items have a key and a value
    fields: "tuple[tuple[str, ColumnType], ...]" = ()  # struct


def type_record(dtype: object) -> ColumnType | None:
    """Describe a polars type. Returns None for one that a file cannot hold, such as Python objects."""
    match dtype:
        case pl.Datetime():
            return ColumnType("datetime", unit=dtype.time_unit, zone=dtype.time_zone)
        case pl.Duration():
            return ColumnType("duration", unit=dtype.time_unit)
        case pl.Decimal():
            return ColumnType("decimal", precision=dtype.precision, scale=dtype.scale)
        case pl.Enum():
            return ColumnType("enum", categories=tuple(dtype.categories))
        case pl.List() | pl.Array() | pl.Map():
            item = type_record(item_type(dtype))
            size = dtype.size if isinstance(dtype, pl.Array) else 0
            return item and ColumnType(type(dtype).__name__.lower(), size=size, item=item)
        case pl.Struct():
            fields = tuple(
                (field.name, known) for field in dtype.fields if (known := type_record(field.dtype))
            )
            return ColumnType("struct", fields=fields) if len(fields) == len(dtype.fields) else None
        case pl.BaseExtension():
            return type_record(dtype.ext_storage())
    name = type(dtype).__name__.lower()
    return ColumnType(name) if name in _PLAIN else None


def polars_type(record: ColumnType) -> pl.DataType:
    """Raises ValueError for a record that describes no type."""
    match record:
        case ColumnType("datetime", unit=str() as unit):
            return pl.Datetime(unit, record.zone)
        case ColumnType("duration", unit=str() as unit):
            return pl.Duration(unit)
        case ColumnType("decimal"):
            return pl.Decimal(record.precision, record.scale)
        case ColumnType("enum"):
            return pl.Enum(record.categories)
        case ColumnType("list", item=ColumnType() as item):
            return pl.List(polars_type(item))
        case ColumnType("array", item=ColumnType() as item):
            return pl.Array(polars_type(item), record.size)
        case ColumnType("map", item=ColumnType(fields=((_, key), (_, value)))):
            return pl.Map(polars_type(key), polars_type(value))
        case ColumnType("struct"):
            return pl.Struct({name: polars_type(field) for name, field in record.fields})
    if record.name not in _PLAIN:
        raise ValueError(f"Unknown type {record.name}")
    return _PLAIN[record.name]


def item_type(dtype: pl.List | pl.Array | pl.Map) -> pl.DataType:
    inner = pl.Struct({"key": dtype.key, "value": dtype.value}) if isinstance(dtype, pl.Map) else dtype.inner
    return inner() if isinstance(inner, type) else inner


def holds_binary(record: ColumnType) -> bool:
    parts = [record.item] if record.item else [field for _, field in record.fields]
    return record.name == "binary" or any(map(holds_binary, parts))


def bytes_in_cell(cell: object) -> bytes | None:
    """A binary cell is base64, alone or under `bytes` in a record, as in the pictures of hub data sets."""
    if isinstance(cell, str):
        with suppress(ValueError, KeyError, TypeError):
            text = json.loads(cell)["bytes"] if cell.startswith("{") else cell
            return base64.b64decode(text, validate=True)
    return None


def as_cells(values: pl.Series) -> pl.Series:
    """Write typed values as the text that `as_values` reads."""
    values = _stored(values)
    return _json(values) if values.dtype.is_nested() else _text(values)


def as_values(cells: pl.Series, record: ColumnType) -> pl.Series | None:
    """Parse the cells. Returns None if one of them is not a value of that type."""
    try:
        dtype = polars_type(record)
        if dtype.is_nested():
            return _nested([cell and _DECODER.decode(cell) for cell in cells.to_list()], dtype)
        values = _parsed(cells.alias(""), dtype)
    except _MISFITS:
        return None
    # A partition that was renamed to 01 is not the number 1.
    return None if dtype.is_integer() and not _text(values).equals(cells) else values


def json_strings(texts: pl.Series) -> pl.Series:
    """Each text, or number, as JSON. Null stays null."""
    if texts.dtype == pl.String and not texts.str.contains(r'["\\\x00-\x1f]').any():  # nothing to escape
        return pl.select(pl.concat_str(pl.lit('"'), pl.lit(texts), pl.lit('"'))).to_series()
    encoded = texts.to_frame("v").to_struct().struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}").set(texts.is_null(), None)


def _stored(values: pl.Series) -> pl.Series:
    """Drop the name, which polars could take for a pattern, and unwrap an extension type."""
    values = values.alias("")
    return values.ext.storage() if isinstance(values.dtype, pl.BaseExtension) else values


def _text(values: pl.Series) -> pl.Series:
    match dtype := values.dtype:
        case pl.Binary():
            return values.bin.encode("base64")
        case pl.Datetime():
            # A zone's old offsets have seconds, and its rules differ from one release to the next.
            text = values.to_physical().cast(pl.Datetime(dtype.time_unit)).dt.to_string(_MOMENT)
            return text + _UTC if dtype.time_zone else text
        case pl.Time():
            return values.dt.to_string(_TIME)
        case pl.Duration():
            return values.to_physical().cast(pl.String) + dtype.time_unit
    return values.cast(pl.String)


def _parsed(cells: pl.Series, dtype: pl.DataType) -> pl.Series:
    match dtype:
        case pl.Binary():
            return cells.str.decode("base64")
        case pl.Datetime():
            moments = cells.str.strip_suffix(_UTC).str.to_datetime(_MOMENT, time_unit=dtype.time_unit)
            return moments.to_physical().cast(dtype)
        case pl.Date():
            return cells.str.to_date("%Y-%m-%d")
        case pl.Time():
            return cells.str.to_time(_TIME)
        case pl.Duration():
            return cells.str.strip_suffix(dtype.time_unit).cast(pl.Int64).cast(dtype)
        case pl.Boolean():
            return cells.replace_strict({"true": True, "false": False}, return_dtype=dtype)
        case pl.Null() if cells.null_count() < len(cells):
            raise ValueError("A column of nulls has a value")
    return cells.cast(dtype)


def _json(values: pl.Series) -> pl.Series:
    """Write each value as JSON. polars' own writer would lose NaN, binary data and the digits of a time."""
    values = _stored(values)
    dtype = values.dtype
    if isinstance(dtype, pl.Struct):
        members = [
            (msgspec.json.encode(field.name).decode() + ":" + _json(field).fill_null("null")).alias(
                f"c{index}"
            )
            for index, field in enumerate(values.struct.unnest())
        ]
        inside = (
            pl.DataFrame(members).select(pl.concat_str(pl.all(), separator=",")).to_series()
            if members
            else pl.repeat("", len(values), eager=True)
        )
        return ("{" + inside + "}").set(values.is_null(), None)
    if isinstance(dtype, pl.List | pl.Array | pl.Map):
        lists = values.cast(pl.List(item_type(dtype)))
        sizes = lists.list.len()
        items = (
            _json(lists.filter(sizes > 0).explode()).fill_null("null")
            if sizes.sum()
            else pl.Series(dtype=pl.String)
        )
        return "[" + _regrouped(items, sizes).list.join(",") + "]"
    text = _text(values)
    if dtype.is_integer() or dtype == pl.Boolean:
        return text
    quoted = json_strings(text)
    return text.zip_with(values.is_finite().fill_null(False), quoted) if dtype.is_float() else quoted


def _nested(values: list[Any], dtype: pl.DataType) -> pl.Series:
    shape = dict if isinstance(dtype, pl.Struct) else list if dtype.is_nested() else (str, int)
    if not all(value is None or isinstance(value, shape) for value in values):
        raise ValueError("A value has another shape than its type")
    if isinstance(dtype, pl.Struct):
        fields = {
            name: _nested([(value or {}).get(name) for value in values], kind)
            for name, kind in pl.Schema(dtype).items()
        }
        rows = pl.Series([None if value is None else row for row, value in enumerate(values)], dtype=pl.Int64)
        return (
            pl.DataFrame(fields).to_struct() if fields else pl.Series([{}] * len(values), dtype=dtype)
        ).gather(rows)
    if isinstance(dtype, pl.List | pl.Array | pl.Map):
        items = _nested([item for value in values for item in value or ()], item_type(dtype))
        sizes = pl.Series([None if value is None else len(value) for value in values], dtype=pl.Int64)
        return _regrouped(items, sizes).cast(dtype)
    texts = [value if value is None or isinstance(value, str) else str(value).lower() for value in values]
    return _parsed(pl.Series(texts, dtype=pl.String), dtype)


def _regrouped(items: pl.Series, sizes: pl.Series) -> pl.Series:
    """Lists of these sizes, from all their items in a row. A null size gives a null."""
    counts = sizes.fill_null(0).to_numpy().astype(np.int64)
    rows = pl.DataFrame({"row": np.repeat(np.arange(len(counts)), counts), "item": items})
    lists = pl.concat(
        [items.clear().implode().alias("item"), rows.group_by("row", maintain_order=True).agg("item")["item"]]
    )
    return lists.gather(pl.Series(np.cumsum(counts > 0) * (counts > 0)).set(sizes.is_null(), None))
