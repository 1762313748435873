"""A JSON object of partition name to ids."""

import msgspec
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import check_length
from inspector.base.words import quoted
from inspector.split.datasets.listing import MOST_PARTITIONS, DatasetLayout, DatasetSource, Listing
from inspector.split.tables import columns
from inspector.split.tables.records import as_text, decode, kind_of
from inspector.split.tables.table import TextTable, numbered_places, warning

_SHAPE = 'Write {"train": ["a", "b"], "test": ["c"]}, or save a table with one row for each case.'


def _recognises(source: DatasetSource) -> bool:
    return source.json_members is not None and "cases" not in dict(source.json_members)


def _read(source: DatasetSource) -> Listing:
    """A repeated key adds to its list."""
    file, members = str(source.path), source.json_members or []
    limits.check_count(file, len(members), MOST_PARTITIONS, "partitions")
    lists = [(name, id_list(raw, file, quoted(name))) for name, raw in members]
    limits.check_count(file, sum(len(ids) for _, ids in lists), limits.MOST_CASES, "cases")
    if not lists:
        raise refusal(file, "The object is empty.", _SHAPE)
    if _are_columns(lists):
        table = TextTable(file, pl.DataFrame(dict(lists)), numbered_places("item", len(lists[0][1])))
        return Listing(table, (source.file.origin,), source.path.parent)
    cells = pl.concat(ids.to_frame("id").with_columns(partition=pl.lit(name)) for name, ids in lists)
    places = pl.concat(numbered_places(f"{quoted(name)}, item", len(ids)) for name, ids in lists)
    notes = tuple(warning(f"The list {quoted(name)} is empty.") for name, ids in lists if ids.is_empty())
    table = TextTable(file, cells, places, notes=notes, is_in_order=False)
    return Listing(table, (source.file.origin,), source.path.parent, "id", "partition")


def id_list(raw: bytes | msgspec.Raw, file: str, place: str) -> pl.Series:
    check_length(raw, limits.MOST_CASES, "cases", file)
    values = decode(raw, file)
    if not isinstance(values, list):
        raise refusal(file, f"Is {kind_of(values)}, not a list of ids.", _SHAPE, place)
    if not {list, dict}.isdisjoint(map(type, values)):
        index = next(index for index, value in enumerate(values) if isinstance(value, list | dict))
        raise refusal(file, f"Item {index + 1} is {kind_of(values[index])}, not an id.", _SHAPE, place)
    return as_text(values)


def _are_columns(lists: list[tuple[str, pl.Series]]) -> bool:
    """`{"id": […], "split": […]}` is a table, not two partitions."""
    names = [name for name, _ in lists]
    is_square = len({len(ids) for _, ids in lists}) == 1 and len(set(names)) == len(names)
    return is_square and bool(columns.usual_columns(names, columns.PARTITION))


LAYOUT = DatasetLayout("json", _recognises, _read)
