"""Links that follow from the cases alone: a shared `--group` value, the same id, or the same file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from inspector.base.words import counted, listed, quoted
from inspector.split.importing.cases import Cases
from inspector.split.importing.file_paths import first_spellings
from inspector.split.importing.filter_links import KeptLinks, links_within_groups
from inspector.split.tables.columns import (
    PLACEHOLDERS,
    apply_to,
    group_name,
    is_placeholder,
    lookalike_warning,
    loose_key,
    tidied,
)
from inspector.split.tables.table import LIST_CUT_SHORT, Note, TextTable, warning

# A list as JSON, Python or NumPy writes it, or a tuple or a set of quoted names.
_LIST = r"""(?s)^\s*(\[.*\]|\(['"].*\)|\{'[^:]*\})\s*$"""
_QUOTED_OR_NUMBER = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
_DECODER = msgspec.json.Decoder(float_hook=str)
SAME_ID, SAME_FILE = "same id", "same file"
IDENTITY_MEANINGS = {
    SAME_ID: "but for outer spaces, the encoding of accents or the source",
    SAME_FILE: "paths that name one file",
}


def column_groups(cases: Cases, column: str) -> KeptLinks:
    cases.table.refuse_hidden_merges(column)
    members = _members(cases.table, column).with_columns(group_name(pl.col("group")))
    absent = apply_to(is_placeholder(pl.first(), cases.columns.missing or PLACEHOLDERS), members["group"])
    marks, members = members["group"].filter(absent), members.filter(~absent)
    values = members["group"].unique(maintain_order=True)
    notes = [*lookalike_warning(values, loose_key(pl.first()), "values"), *_list_like_warning(values)]
    if len(marks):
        names = [name for name in marks.unique(maintain_order=True) if name]
        text = f"{counted(len(marks), 'blank or missing value')} joined nothing"
        notes.append(Note(f"{text}, such as {listed(names)}." if names else f"{text}."))
    kept = links_within_groups(members, cases)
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
    hint = "Save the table as Parquet or JSON Lines."
    table.refuse_rows(is_list & cells.str.contains(r"""['"\d],?\s\.\.\.[\s,\]]"""), LIST_CUT_SHORT, hint)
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
    # NumPy separates its items with spaces alone, but a bare name may have a space in it.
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


def _list_like_warning(values: pl.Series) -> list[Note]:
    """`x;y` may be a list or one name, so it is never split. Warn if `y` is also a value by itself."""
    joined = values.filter(values.str.contains("[;|,]")).to_frame("value")
    parts = joined.with_columns(part=pl.col("value").str.extract_all("[^;|,]+")).explode("part")
    shared = parts.filter(pl.col("part").str.strip_chars().is_in(values.implode()))
    if shared.is_empty():
        return []
    value, part = shared.row(0)
    text = f"{quoted(value)} counts as one value, apart from {quoted(part.strip())}."
    return [warning(f'{text} If it is a list, write it as ["x", "y"].')]


def identity_links(cases: Cases) -> dict[str, KeptLinks]:
    """Link cases with the same id or file. An imported split is skipped: a review may have revoked these."""
    earlier = cases.listing.earlier
    if earlier and earlier.split.metadata.coverage is not None:
        return {}
    keys = {SAME_ID: _id_keys(cases), SAME_FILE: _file_keys(cases)}
    twins = {name: _joined(key, cases) for name, key in keys.items() if key is not None}
    return {name: kept for name, kept in twins.items() if len(kept.ends)}


def _id_keys(cases: Cases) -> pl.Series | None:
    if cases.own_ids is not None and not _are_row_numbers(cases.own_ids, cases.sources):
        return tidied(cases.own_ids)
    return tidied(cases.ids) if cases.ids.str.contains(r"^\s|\s$|[^\x00-\x7F]").any() else None


def _are_row_numbers(ids: pl.Series, sources: pl.Series) -> bool:
    """Sources that each number their rows from 0 or 1, with few gaps, share ids by chance."""
    rows = pl.DataFrame({"number": ids.cast(pl.Int64, strict=False), "source": sources})
    number = pl.col("number")
    counting = rows.group_by("source").agg(number.min().is_in([0, 1]) & (number.max() <= 2 * pl.len()))
    return not rows["number"].has_nulls() and bool(counting["number"].all())


def _file_keys(cases: Cases) -> pl.Series | None:
    return None if cases.paths is None else first_spellings(cases.paths, cases.listing.base)


def _joined(keys: pl.Series, cases: Cases) -> KeptLinks:
    members = pl.DataFrame({"group": keys, "case": np.arange(len(cases), dtype=np.int32)})
    return links_within_groups(members.drop_nulls(), cases)
