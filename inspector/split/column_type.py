"""The type of a column of the user's table, as a split records it."""

from typing import Literal

import msgspec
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


class ColumnType(msgspec.Struct, frozen=True, omit_defaults=True):
    """`name` is the polars type in lower case. Each other field belongs to the types beside it."""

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
    """None for a type that a file cannot hold, such as Python objects."""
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
