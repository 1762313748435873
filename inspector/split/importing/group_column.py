"""The links of `--group`: cases that share a value belong together."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from inspector.base.words import counted, listed, quoted
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cells import (
    PLACEHOLDERS,
    evaluated,
    group_name,
    is_placeholder,
    lookalikes,
    loosely,
)
from inspector.split.importing.kept import Kept, joined_by
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.tables.table import TextTable

# A list as JSON, Python or NumPy writes it, or a tuple or a set of quoted names.
_LIST = r"""(?s)^\s*(\[.*\]|\(['"].*\)|\{'[^:]*\})\s*$"""
_QUOTED_OR_NUMBER = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
_DECODER = msgspec.json.Decoder(float_hook=str)


def column_groups(cases: Cases, column: str) -> Kept:
    cases.table.refuse_hidden_merges(column)
    members = _members(cases.table, column).with_columns(group_name(pl.col("group")))
    absent = evaluated(is_placeholder(pl.first(), cases.columns.missing or PLACEHOLDERS), members["group"])
    marks, members = members["group"].filter(absent), members.filter(~absent)
    values = members["group"].unique(maintain_order=True)
    notes = [*lookalikes(values, loosely(pl.first()), "values"), *_joined_names(values)]
    if len(marks):
        names = [name for name in marks.unique(maintain_order=True) if name]
        text = f"{counted(len(marks), 'blank or missing value')} joined nothing"
        notes.append(Note(f"{text}, such as {listed(names)}." if names else f"{text}."))
    kept = joined_by(members, cases)
    assert kept.groups is not None
    if kept.groups.is_empty():
        notes.append(warning("No two cases share a value, so this column gives no link."))
    else:
        name, links = kept.groups.value_counts(sort=True).row(0)
        if links >= 20 and 2 * links >= len(cases):
            text = f"{counted(links + 1, 'case')} share the value {quoted(name)}."
            notes.append(warning(f"{text} If that means none, say so with --missing."))
    return replace(kept, notes=tuple(notes), reached=cases.partitions.of(members["case"].to_numpy()))


def _members(table: TextTable, column: str) -> pl.DataFrame:
    """The columns group and case, with a row for each item of a list."""
    cells = table.column(column).fill_null("")
    if table.types.get(column, pl.String()).is_float():  # whatever --missing says, NaN is no value
        cells = cells.replace("NaN", "")
    members = pl.DataFrame({"group": cells, "case": np.arange(len(cells), dtype=np.int32)})
    is_list = cells.str.contains(_LIST)
    if not is_list.any():
        return members
    cause, hint = (
        "The list was cut short with ... when it was saved.",
        "Save the table as Parquet or JSON Lines.",
    )
    table.refuse_rows(is_list & cells.str.contains(r"""['"\d],?\s\.\.\.[\s,\]]"""), cause, hint)
    written = cells.filter(is_list).unique()
    items = pl.Series([_items(cell) or [""] for cell in written], dtype=pl.List(pl.String))
    in_lists = members.filter(is_list).join(
        pl.DataFrame({"group": written, "item": items}), on="group", maintain_order="left"
    )
    in_lists = (
        in_lists.select(group="item", case="case").explode("group").with_columns(group_name(pl.col("group")))
    )
    return pl.concat([members.filter(~is_list), in_lists.unique(maintain_order=True)]).sort(
        "case", maintain_order=True
    )


def _items(cell: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        return list(_flattened(_DECODER.decode(cell)))
    inside = re.sub(r"np\.\w+\(([^)]*)\)", r"\1", cell.strip()[1:-1])
    # NumPy parts its items with spaces alone, but a bare name may have a space in it.
    is_spaced = not re.sub(_QUOTED_OR_NUMBER, "", inside).strip()
    items = (
        inside.split()
        if is_spaced and "'" not in inside and '"' not in inside
        else re.findall(r"""'[^']*'|"[^"]*"|[^\s,][^,]*""", inside)
    )
    return [item[1:-1] if item[0] == item[-1] and item[0] in "'\"" else item for item in items]


def _flattened(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _flattened(item)
    elif value is not None:
        yield value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _joined_names(values: pl.Series) -> list[Note]:
    """`x;y` may be two speakers or one lineage, so it is not parted. Beside `y`, it is worth a look."""
    joined = values.filter(values.str.contains("[;|,]")).to_frame("value")
    parts = joined.with_columns(part=pl.col("value").str.extract_all("[^;|,]+")).explode("part")
    shared = parts.filter(pl.col("part").str.strip_chars().is_in(values.implode()))
    if shared.is_empty():
        return []
    value, part = shared.row(0)
    text = f"{quoted(value)} counts as one value, apart from {quoted(part.strip())}."
    return [warning(f'{text} If it is a list, write it as ["x", "y"].')]
