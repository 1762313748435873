"""The arrays of a split file as columns, with a fault for each item of the wrong shape.

msgspec decodes a well-formed array in one call. Only when it refuses one are the items looked at
in Python, to list every fault; what is wrong becomes null, so that the other checks still run.
"""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import msgspec
import polars as pl

from inspector.base.errors import MAX_FAULTS, Fault
from inspector.base.jsonfile import LONE_SURROGATE, batches, parse_json, type_name
from inspector.base.words import counted, quoted
from inspector.split.model import DEFAULT_PARTITIONS


class Faults:
    """Counts every fault, and keeps the first ones."""

    def __init__(self) -> None:
        self.kept: list[Fault] = []
        self.total = 0

    def add(self, place: str, cause: str, hint: str) -> None:
        self.total += 1
        if len(self.kept) < MAX_FAULTS:
            self.kept.append(Fault(place, cause, hint))


class _Case(msgspec.Struct, gc=False):
    id: str
    partition: str
    label: Any = None
    path: Any = None


class _Link(msgspec.Struct, gc=False, array_like=True, forbid_unknown_fields=True):
    first: str
    second: str


class _Evidence(msgspec.Struct, gc=False):
    score: float | None = None
    source: str | None = None
    group: str | int | None = None


@dataclass(frozen=True)
class CaseColumns:
    ids: pl.Series
    partitions: pl.Series
    labels: pl.Series | None
    paths: pl.Series | None


def case_columns(raw: msgspec.Raw, faults: Faults) -> CaseColumns:
    try:
        parts = [_case_table(cases) for cases in batches(raw, _Case, b"}")]
    except msgspec.ValidationError:
        parts = [_case_table([_case(item, f"cases[{row}]", faults) for row, item in enumerate(_plain(raw))])]
    sizes = [len(part.ids) for part in parts]
    return CaseColumns(
        pl.concat([part.ids for part in parts], rechunk=True),
        pl.concat([part.partitions for part in parts], rechunk=False),
        _optional_column([part.labels for part in parts], sizes),
        _optional_column([part.paths for part in parts], sizes),
    )


def link_ends(raw: msgspec.Raw, faults: Faults) -> pl.Series:
    """The first end of every link, and then the second."""
    try:
        parts = [_link_table(links) for links in batches(raw, _Link, b"]")]
    except msgspec.ValidationError:
        links = [_Link(*_link(item, f"links[{row}]", faults)) for row, item in enumerate(_plain(raw))]
        parts = [_link_table(links)]
    return pl.concat([part[side] for side in (0, 1) for part in parts], rechunk=False)


def evidence_columns(raw: msgspec.Raw, link_count: int, faults: Faults) -> pl.DataFrame:
    nothing, items = _Evidence(), []
    hint = 'Give null or {"score": number, "source": string, "group": string} for each link.'
    try:
        items = [item or nothing for item in msgspec.json.decode(raw, type=list[_Evidence | None])]
    except msgspec.ValidationError as error:
        if not isinstance(_plain(raw), list):
            faults.add("link_evidence", f"{error}.", hint)
            return pl.DataFrame()
        for row, item in enumerate(msgspec.json.decode(raw, type=list[msgspec.Raw])):
            items.append(nothing)
            try:
                msgspec.json.decode(item, type=_Evidence | None)
            except msgspec.ValidationError as error:
                faults.add(f"link_evidence[{row}]", f"{error}.", hint)
    if len(items) != link_count:
        cause = f"It has {counted(len(items), 'entry', 'entries')} for {counted(link_count, 'link')}."
        faults.add("link_evidence", cause, hint)
    return pl.DataFrame(
        {
            "score": pl.Series([item.score for item in items], dtype=pl.Float64),
            "source": _strings([item.source for item in items]),
            "group": _strings([None if item.group is None else str(item.group) for item in items]),
        }
    )


def partition_names(raw: msgspec.Raw | None, faults: Faults, is_imported: bool) -> tuple[str, ...] | None:
    """An imported data set may be unsplit, which its verdict says. A file of the user's own may not."""
    if raw is None:
        return DEFAULT_PARTITIONS
    names, hint = _plain(raw), 'List two or more distinct names, such as ["train", "test"].'
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        faults.add("partitions", "It is not an array of strings.", hint)
    elif len(names) < (1 if is_imported else 2):
        faults.add("partitions", f"It has {counted(len(names), 'name')}.", hint)
    elif len(set(names)) < len(names):
        faults.add("partitions", f"It repeats {quoted(Counter(names).most_common(1)[0][0])}.", hint)
    elif any(LONE_SURROGATE in name for name in names):
        faults.add("partitions", "A name holds a lone surrogate, which is half a character.", hint)
    else:
        return tuple(names)
    return None


def _case_table(cases: list[_Case]) -> CaseColumns:
    return CaseColumns(
        _strings([case.id for case in cases]),
        _strings([case.partition for case in cases]),
        _optional([case.label for case in cases]),
        _optional([case.path for case in cases]),
    )


def _link_table(links: list[_Link]) -> tuple[pl.Series, pl.Series]:
    return _strings([link.first for link in links]), _strings([link.second for link in links])


def _case(item: object, place: str, faults: Faults) -> Any:
    if not isinstance(item, dict):
        faults.add(
            place, f"The case is {type_name(item)}, not an object.", 'Write {"id": …, "partition": …}.'
        )
        item = {}
    else:
        for key in ("id", "partition"):
            if key not in item:
                alike = next((name for name in item if name.strip().lower() == key), None)
                faults.add(
                    place, f'The case has no "{key}".', f"Rename {quoted(alike)}." if alike else "Add one."
                )
            elif not isinstance(item[key], str):
                item[key] = _string(item[key], f"{place}.{key}", faults)
    fields: list[Any] = [item.get(key) for key in _Case.__struct_fields__]
    return _Case(*fields)


def _link(item: object, place: str, faults: Faults) -> Any:
    if not isinstance(item, list):
        faults.add(place, f"The link is {type_name(item)}, not an array of two ids.", 'Write ["A", "B"].')
    elif len(item) != 2:
        cause = f"The link has {counted(len(item), 'endpoint')}, and must have two."
        faults.add(place, cause, "Write one link for each pair.")
    else:
        return [_string(end, f"{place}[{side}]", faults) for side, end in enumerate(item)]
    return None, None


def _string(value: object, place: str, faults: Faults) -> str | None:
    if isinstance(value, str):
        return value
    hint = f'Write "{value}" in quotes.' if type(value) in (int, float) else "Write a name in quotes."
    faults.add(place, f"The value is {type_name(value)}, not a string.", hint)
    return None


def _plain(raw: msgspec.Raw) -> Any:
    return parse_json(bytes(raw), "")


def _strings(values: list[Any]) -> pl.Series:
    return pl.Series(values, dtype=pl.String)


def _optional(values: list[Any]) -> pl.Series | None:
    """Labels are often numbers; any value that is no string is shown as its JSON."""
    if values.count(None) == len(values):
        return None
    return _strings([value if value is None or type(value) is str else json.dumps(value) for value in values])


def _optional_column(parts: list[pl.Series | None], sizes: list[int]) -> pl.Series | None:
    if all(part is None for part in parts):
        return None
    filled = (
        _strings([None] * size) if part is None else part for part, size in zip(parts, sizes, strict=True)
    )
    return pl.concat(filled, rechunk=True)
