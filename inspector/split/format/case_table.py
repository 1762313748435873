"""The corrected split as a table under the user's own column names, for their training code."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from inspector.base.jsonfile import LONE_SURROGATE, unmasked
from inspector.base.words import free_name
from inspector.data.tables.typed_cells import ColumnType, as_values, holds_binary
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.state import SplitState

_Case = dict[str, msgspec.Raw]
_Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_TYPES: list[tuple[Any, type[pl.DataType]]] = [
    (list[bool | None], pl.Boolean),
    (list[_Int64 | None], pl.Int64),
    (list[float | None], pl.Float64),
]
_TOO_LONG_FOR_A_FLOAT = re.compile(rb"[\[,]-?[0-9]{16,}[,\]]")
# Past this many keys, the rare ones (on under 1% of the cases) are gathered in one column.
_MAX_SPARSE_KEYS = 200
_LONGEST_BINARY_CELL = 200
_IN_PARQUET = "(binary data: see split.parquet)"


@dataclass(frozen=True, eq=False)
class Tables:
    exact: pl.DataFrame  # a column of mixed or nested values holds their JSON
    text: pl.DataFrame  # numbers as they were written


def case_tables(state: SplitState, corrected_cases: bytes) -> Tables:
    """A row for each remaining case. Its component is a position in the split file's `components`."""
    cases = msgspec.json.decode(corrected_cases, type=list[_Case])
    keys = Counter(chain(("id", "partition"), chain.from_iterable(cases)))
    named = {column.key: column.name for column in state.split.metadata.columns}
    rare = {key for key, count in keys.items() if count * 100 < len(cases) and key not in named}
    if len(keys) <= _MAX_SPARSE_KEYS:
        rare.clear()
    types = {column.key: column.type for column in state.split.metadata.columns}
    columns = [
        (named.get(key, key), *_typed(*_column([case.get(key) for case in cases]), types.get(key)))
        for key in dict.fromkeys([*named, *keys])
        if key not in rare
    ]
    if rare:
        others = [{key: value for key, value in case.items() if key in rare} or None for case in cases]
        columns.append(("other_keys", *_column(others)))
    components = _components(state)
    columns.append(("component", components, components.cast(pl.String)))

    exact: dict[str, pl.Series] = {}
    text: dict[str, pl.Series] = {}
    for wanted, values, cells in columns:
        name = free_name(wanted.replace(LONE_SURROGATE, "\\u"), exact)
        exact[name], text[name] = values, cells
    return Tables(pl.DataFrame(exact), pl.DataFrame(text))


def _typed(values: pl.Series, cells: pl.Series, record: ColumnType | None) -> tuple[pl.Series, pl.Series]:
    """With the type that it was imported with, unless an edit has left a cell that does not fit."""
    if record is None:
        return values, cells
    typed = as_values(cells, record)
    if holds_binary(record):
        cells = cells.set((cells.str.len_bytes() > _LONGEST_BINARY_CELL).fill_null(False), _IN_PARQUET)
    return values if typed is None else typed, cells


def _column(values: list[Any]) -> tuple[pl.Series, pl.Series]:
    array = msgspec.json.encode(values)
    with suppress(msgspec.ValidationError):
        strings = _strings(msgspec.json.decode(array, type=list[str | None]))
        return strings, strings
    array = msgspec.json.format(array, indent=-1)  # numbers and strings keep their spelling
    written = [unmasked(bytes(raw)).decode() for raw in msgspec.json.decode(array, type=list[msgspec.Raw])]
    as_json = _strings([None if value == "null" else value for value in written])
    for wanted, dtype in _TYPES:
        if dtype is not pl.Float64 or not _TOO_LONG_FOR_A_FLOAT.search(array):
            with suppress(msgspec.ValidationError):
                return pl.Series(msgspec.json.decode(array, type=wanted), dtype=dtype), as_json
    plain = [
        msgspec.json.decode(raw) if text and text[0] == '"' else text
        for raw, text in zip(msgspec.json.decode(array, type=list[msgspec.Raw]), as_json, strict=True)
    ]
    return as_json, _strings(plain)


def _strings(values: list[str | None]) -> pl.Series:
    """Half a character, which no table can hold, is spelled as its escape."""
    return pl.Series(values, dtype=pl.String).str.replace_all(LONE_SURROGATE, "\\u", literal=True)


def _components(state: SplitState) -> pl.Series:
    number = np.cumsum(state.components.size > 0) - 1
    cases = np.argsort(state.split.rows)
    return pl.Series(number[state.components.lead[cases[state.partition[cases] != EXCLUDED]]], dtype=pl.Int64)
