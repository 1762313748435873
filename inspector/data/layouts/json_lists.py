"""A JSON object of partition name to ids, rows or records."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import check_length, starts_with
from inspector.base.limits import MAX_PARTITIONS
from inspector.base.words import free_name, listed, quoted
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import ID, PARTITION, names_partition, union_parts
from inspector.data.records.record_format import as_json_of
from inspector.data.tables import columns
from inspector.data.tables.records import as_text, decode, kind_of, records_table
from inspector.data.tables.rewrite import Json, edited_item, json_value
from inspector.data.tables.text_table import Note, TextTable, numbered_places, warning

Members = Sequence[tuple[str, Json]]
_SHAPE = 'Write {"train": ["a", "b"], "test": ["c"]}, or save a table with one row for each case.'
_NO_PARTITION = re.compile(
    r"(?i)label|class|categor|name|modalit|mean|std|size|shape|spacing|ratio|column|feature|tag|seed|author|vocab"
)


def _recognises(source: DatasetSource) -> bool:
    return source.json_members is not None and "cases" not in dict(source.json_members)


def _read(source: DatasetSource) -> Listing:
    if not source.json_members:
        raise refusal(
            source.path,
            "The file holds no object of partitions."
            if source.json_members is None
            else "The object is empty.",
            _SHAPE,
        )
    listing, lists = read_lists(source, source.json_members)
    return replace(listing, write=partial(_write, source, lists))


def _write(source: DatasetSource, lists: "JsonLists", correction: Correction, output: DatasetOutput) -> None:
    if not correction.is_empty:
        write_json(source, lists.corrected(correction), output)


def write_json(source: DatasetSource, text: bytes, output: DatasetOutput) -> None:
    output.write(source.path, source.file.stored(as_json_of(source.file, msgspec.Raw(text))))


def object_text(members: Members) -> bytes:
    return b"{%b}" % b",".join(b"%b:%b" % (msgspec.json.encode(name), raw) for name, raw in members)


@dataclass(frozen=True, eq=False)
class JsonLists:
    """The members of one object. With no `partitions`, each of them is a column of a table."""

    file: str
    members: Members
    partitions: Sequence[str]

    def corrected(self, correction: Correction) -> bytes:
        if not self.partitions:
            return object_text([(name, self._column(name, raw, correction)) for name, raw in self.members])
        lists = [(name, _items(raw)) for name, raw in self.members if name in self.partitions]
        items = [item for _, each in lists for item in each]
        for row, edits in correction.edits.items():
            if not starts_with(items[row], b"{") and not starts_with(items[row], b"["):
                raise refusal(
                    self.file, "An item that is only an id has no place for a label.", "Undo the new label."
                )
            items[row] = edited_item(
                items[row], edits, {name: int(name) - 1 for name in edits if name.isdigit()}
            )
        kept, members = correction.staying(range(len(items))), []
        arrays = {name: raw for name, raw in self.members if starts_with(raw, b"[")}
        for name, raw in dict(self.members).items():  # a repeated key is written once
            is_union = name in arrays and _is_union(name, arrays)
            parts = [name] if name in self.partitions else union_parts(name, arrays) if is_union else []
            rows = [
                row
                for part in parts
                for row in (*kept, *correction.arriving(part))
                if correction.after[row] == part
            ]
            chosen = [items[row] for row in rows]
            if len({_shape(item) for item in (*chosen, *(_items(raw) if parts else ()))}) > 1:
                cause = f"A case cannot move to {quoted(name)}, whose items have another shape."
                raise refusal(self.file, cause, "Repair by excluding cases.")
            members.append((name, b"[%b]" % b",".join(chosen) if parts else raw))
        if correction.is_new_split:
            members = [each for each in members if not self._lists_cases(each[0], arrays)]
            for name in correction.partitions(()):
                members.append((name, b"[%b]" % b",".join(items[row] for row in correction.members(name))))
        return object_text(members)

    def _lists_cases(self, name: str, arrays: Mapping[str, Json]) -> bool:
        return name in self.partitions or (name in arrays and _is_union(name, arrays))

    def _column(self, name: str, raw: Json, correction: Correction) -> bytes:
        items = _items(raw)
        for row, edits in correction.edits.items():
            if name in edits:
                items[row] = json_value(edits[name], starts_with(items[row], b'"'))
        return b"[%b]" % b",".join(items[row] for row in correction.staying(range(len(items))))


def _items(raw: Json) -> list[Json]:
    return list(msgspec.json.decode(raw, type=list[msgspec.Raw]))


def _shape(item: Json) -> bytes:
    return next((bracket for bracket in (b"{", b"[") if starts_with(item, bracket)), b"")


def read_lists(source: DatasetSource, members: Members) -> tuple[Listing, JsonLists]:
    """List the cases of one object of partitions. A repeated key adds to its list."""
    file, origins = str(source.path), (source.file.origin,)
    limits.check_count(file, len(members), MAX_PARTITIONS, "partitions")
    if _are_columns(members):
        cells = {name: as_text(_values(raw, file, name)) for name, raw in members}
        table = TextTable(file, pl.DataFrame(cells), numbered_places("item", len(cells[members[0][0]])))
        return Listing(table, origins, source.path.parent), JsonLists(file, members, ())
    partitions = _partition_keys(members)
    lists = [(name, _values(raw, file, name)) for name, raw in members if name in partitions]
    limits.check_count(file, sum(len(items) for _, items in lists), limits.MAX_CASES, "cases")
    notes = [warning(f"The list {quoted(name)} is empty.") for name, items in lists if not items]
    if others := [name for name, _ in members if name not in partitions]:
        notes.append(Note(f"These keys are not partitions: {listed(others, 10)}."))
    notes += (
        Note(f"The key {quoted(name)} was not read.", unread=f"key {name}")
        for name in _doubtful_keys(members, partitions)
    )
    places = pl.concat(numbered_places(f"{quoted(name)}, item", len(items)) for name, items in lists)
    table, id_column = _item_table(file, [item for _, items in lists for item in items], places)
    partition = free_name("partition", table.cells.columns)
    names = pl.Series(partition, [name for name, items in lists for _ in items], pl.String)
    table = replace(table, cells=table.cells.hstack([names]), notes=tuple(notes), is_in_order=False)
    return Listing(table, origins, source.path.parent, id_column, partition), JsonLists(
        file, members, partitions
    )


def _partition_keys(members: Members) -> list[str]:
    """Beside `train` and `test`, a list is a partition too, unless its name or its items say otherwise."""
    lists = {name: raw for name, raw in members if starts_with(raw, b"[")}
    usual = [
        name for name in lists if names_partition(name) and not re.search(r"(?i)labels?$|size|ratio", name)
    ]
    if len(usual) < 2:
        return [name for name, _ in members]
    starts = {_start(lists[name]) for name in usual}
    names = [
        name
        for name, raw in lists.items()
        if name in usual or (_start(raw) in starts and not _NO_PARTITION.search(name))
    ]
    return [name for name in names if not _is_union(name, lists)]


def _doubtful_keys(members: Members, partitions: Sequence[str]) -> list[str]:
    """Those that are no partition, and yet hold a list that nothing explains, or an object named as one."""
    lists = {name: raw for name, raw in members if starts_with(raw, b"[")}
    return [
        name
        for name, raw in members
        if name not in partitions
        and not _NO_PARTITION.search(name)
        and (
            bool(_items(raw)) and not _is_union(name, lists)
            if name in lists
            else names_partition(name) and starts_with(raw, b"{")
        )
    ]


def _is_union(name: str, lists: Mapping[str, Json]) -> bool:
    parts = union_parts(name, lists)
    return len(parts) > 1 and len(_items(lists[name])) == sum(len(_items(lists[part])) for part in parts)


def _start(array: Json) -> bytes:
    """The character that tells the type of the first item. A number has none."""
    found = re.match(rb'\s*\[\s*([\[{"]?)', memoryview(array))
    return bytes(found[1]) if found else b""


def _item_table(file: str, items: list[object], places: pl.Series) -> tuple[TextTable, str | None]:
    """The table, and its id column where the items are ids."""
    kinds = set(map(type, items))
    if kinds == {list}:
        rows = [
            {str(at): value for at, value in enumerate(item, 1)} for item in items if isinstance(item, list)
        ]
        return replace(records_table(file, rows, places), has_header=False), None
    if dict in kinds:  # MONAI lists its test pictures by path alone
        record = next(item for item in items if isinstance(item, dict))
        key = columns.only_usual_column(list(record), ID)
        return records_table(
            file, [{key: item} if key and isinstance(item, str) else item for item in items], places
        ), None
    table = TextTable(file, as_text(items).to_frame("id"), places)
    table.refuse_rows(
        pl.Series([isinstance(item, list) for item in items], dtype=pl.Boolean),
        "The item is a list, not an id.",
        _SHAPE,
    )
    return table, "id"


def _values(raw: Json, file: str, name: str) -> list[object]:
    check_length(raw, limits.MAX_CASES, "cases", file)
    values = decode(raw, file)
    if not isinstance(values, list):
        raise refusal(
            file, f"The value is {kind_of(values)}, not a list of ids.", _SHAPE, name and quoted(name)
        )
    return values


def id_list(raw: Json, file: str) -> pl.Series:
    values = _values(raw, file, "")
    if not {list, dict}.isdisjoint(map(type, values)):
        index = next(index for index, value in enumerate(values) if isinstance(value, list | dict))
        raise refusal(file, f"Item {index + 1} is {kind_of(values[index])}, not an id.", _SHAPE)
    return as_text(values)


def _are_columns(members: Members) -> bool:
    """`{"id": […], "split": […]}` is a table, not two partitions."""
    names = [name for name, _ in members]
    if not columns.usual_columns(names, PARTITION) or len(set(names)) < len(names):
        return False
    return (
        all(starts_with(raw, b"[") for _, raw in members)
        and len({len(_items(raw)) for _, raw in members}) == 1
    )


LAYOUT = DatasetLayout("json", _recognises, _read)
