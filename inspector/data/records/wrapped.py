"""A JSON object with its rows under one key, such as `data` or `examples`, beside a version or a name."""

import re
from collections.abc import Iterable

import msgspec

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import check_length, object_members
from inspector.base.words import quoted
from inspector.data.names import is_partition_name
from inspector.data.records.record_format import RecordFormat, as_json_of
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.records import decode, is_json_object, records_table
from inspector.data.tables.rewrite import TakenRows, edited_item
from inspector.data.tables.text_table import TextTable, numbered_places


def _key(file: InputFile) -> str | None:
    """The one key that holds a list of objects. An object of partitions has none."""
    members = object_members(file.json, file.path) if is_json_object(file) else []
    lists, of_objects, empty = (
        [name for name, raw in members if re.match(start, memoryview(raw))]
        for start in (rb"\s*\[", rb"\s*\[\s*\{", rb"\s*\[\s*\]")
    )
    rows = of_objects or empty
    return rows[0] if len(rows) == 1 and not any(map(is_partition_name, lists)) else None


def _fits(file: InputFile) -> bool:
    return _key(file) is not None and bool(re.search(r":\s*\[\s*\{", file.text))


def _members(file: InputFile) -> tuple[dict[str, msgspec.Raw], str]:
    if (key := _key(file)) is None:
        cause = "The file is not an object with one list of rows, as another partition's file is."
        raise refusal(file.path, cause, "Give all partitions the same form.")
    return dict(object_members(file.json, file.path)), key


def _read(file: InputFile) -> TextTable:
    members, key = _members(file)
    check_length(members[key], limits.MAX_CASES, "cases", file.path)
    items = decode(members[key], str(file.path))
    assert isinstance(items, list)
    return records_table(str(file.path), items, numbered_places(f"{quoted(key)}, item", len(items)))


def _items(taken: TakenRows) -> list[msgspec.Raw]:
    assert taken.file is not None
    members, key = _members(taken.file)
    items = msgspec.json.decode(members[key], type=list[msgspec.Raw])
    return [
        msgspec.Raw(edited_item(items[row], taken.edits[row], {})) if row in taken.edits else items[row]
        for row in taken.rows
    ]


def _write(kept: TakenRows, added: Iterable[TakenRows]) -> str:
    assert kept.file is not None
    members, key = _members(kept.file)
    return as_json_of(kept.file, {**members, key: [item for each in (kept, *added) for item in _items(each)]})


FORMAT = RecordFormat("rows under one key", (), _fits, _read, _write, has_own_columns=True)
