"""Links that follow from the cases alone: a shared `--group` value, the same id, or the same file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import msgspec
import numpy as np
import polars as pl

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted, shown
from inspector.data.cases import Cases
from inspector.data.paths import first_spellings
from inspector.data.tables.columns import (
    PLACEHOLDERS,
    apply_to,
    group_name,
    is_placeholder,
    lookalike_warning,
    loose_key,
    tidied,
)
from inspector.data.tables.text_table import LIST_CUT_SHORT, Note, TextTable, warning
from inspector.evidence.endpoints.filtering import KeptLinks, links_within_groups

# A list as JSON, Python or NumPy writes it, or a tuple or a set of quoted names.
_LIST = r"""(?s)^\s*(\[.*\]|\(['"].*\)|\{'[^:]*\})\s*$"""
_QUOTED_OR_NUMBER = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
_DECODER = msgspec.json.Decoder(float_hook=str)
SAME_ID, SAME_FILE = "same id", "same file"
IDENTITY_MEANINGS = {
    SAME_ID: "but for outer spaces or the encoding of accents",
    SAME_FILE: "paths that name one file",
}


def column_groups(cases: Cases, column: str) -> KeptLinks:
    cases.table.refuse_hidden_merges(column)
    members = _members(cases.table, column)
    # Each spelling is looked at once, however many cases have it.
    spellings = members["group"].unique(maintain_order=True)
    tidy_names = apply_to(group_name(pl.first()), spellings)
    is_absent = apply_to(is_placeholder(pl.first(), cases.columns.missing or PLACEHOLDERS), tidy_names)
    if not tidy_names.equals(spellings):
        members = members.with_columns(pl.col("group").replace(spellings, tidy_names))
    absent = members["group"].is_in(tidy_names.filter(is_absent).implode())
    marks, members = members["group"].filter(absent), members.filter(~absent)
    values = tidy_names.filter(~is_absent).unique(maintain_order=True)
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
            notes.append(warning(f"{text} If that means none, say so with {option('missing')}."))
    return replace(kept, notes=tuple(notes), reached=cases.partitions.of(members["case"].to_numpy()))


def captures(cases: Cases, pattern: str) -> pl.Series:
    """What the pattern's first group finds in each case's id, or else in its path. Null where nothing."""
    try:
        if not pl.Series([""]).str.extract_groups(pattern).struct.fields:
            raise refusal(
                "",
                f"{option('group-from')} {quoted(pattern)} captures nothing.",
                "Put ( ) around the part that names the group.",
            )
    except pl.exceptions.PolarsError as error:
        reason = str(error).rpartition("error: ")[2].splitlines()[0]
        cause = f"{option('group-from')} {quoted(pattern)} cannot be used: {shown(reason, 120)}."
        raise refusal("", cause, "Write one such as ^(\\w+)_.") from error
    return captured(names_of(cases) or [cases.ids.clear(len(cases))], pattern)


def names_of(cases: Cases) -> list[pl.Series]:
    """The source's own ids and the paths, as far as the cases have those."""
    own_ids = None if cases.columns.id is None else cases.ids if cases.own_ids is None else cases.own_ids
    if own_ids is not None and cases.paths is not None and own_ids.equals(cases.paths, check_names=False):
        return [own_ids]
    return [names for names in (own_ids, cases.paths) if names is not None]


def captured(sources: Sequence[pl.Series], pattern: str) -> pl.Series:
    """The pattern's first group in the first of the sources where it finds something."""
    return reduce(pl.Series.fill_null, (names.str.extract(pattern, 1).replace("", None) for names in sources))


def name_groups(cases: Cases, pattern: str) -> KeptLinks:
    groups = captures(cases, pattern)
    if groups.null_count() == len(groups):
        cause = f"{option('group-from')} {quoted(pattern)} fits no id and no path."
        raise refusal(cases.table.file, cause, f"The ids are like {listed(cases.ids[:3].to_list())}.")
    kept, names = groups_of_values(cases, groups), groups.drop_nulls().unique(maintain_order=True)
    notes = [
        Note(f"It finds {counted(len(names), 'name')}: {listed(names[:3].to_list(), total=len(names))}.")
    ]
    if len(missed := cases.ids.filter(groups.is_null())):
        notes.append(warning(f"It does not fit {counted(len(missed), 'case')}, such as {quoted(missed[0])}."))
    if not len(kept.ends):
        notes.append(warning("No two cases share a name, so this pattern gives no link."))
    return replace(kept, notes=tuple(notes))


def groups_of_values(cases: Cases, values: pl.Series) -> KeptLinks:
    """Join the cases that have the same value, unless it is null."""
    members = pl.DataFrame({"group": values, "case": np.arange(len(cases), dtype=np.int32)}).drop_nulls()
    return replace(
        links_within_groups(members, cases), reached=cases.partitions.of(members["case"].to_numpy())
    )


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
    """Link cases with the same id or file."""
    keys = {SAME_ID: _id_keys(cases), SAME_FILE: _file_keys(cases)}
    twins = {name: groups_of_values(cases, key) for name, key in keys.items() if key is not None}
    return {name: kept for name, kept in twins.items() if len(kept.ends)}


def _id_keys(cases: Cases) -> pl.Series | None:
    if cases.sameness is not None:
        return cases.sameness
    return tidied(cases.ids) if cases.ids.str.contains(r"^\s|\s$|[^\x00-\x7F]").any() else None


def _file_keys(cases: Cases) -> pl.Series | None:
    if cases.paths is None:
        return None
    keys = first_spellings(cases.paths, cases.listing.base)
    if cases.sameness is not None and cases.columns.path == cases.columns.id:  # one link says it
        keys = keys.set(~cases.sameness.is_first_distinct(), None)
    return keys
