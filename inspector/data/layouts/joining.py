"""One listing from the tables of several partitions, whose columns may differ."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base.words import free_name
from inspector.data.layouts.listing import Listing
from inspector.data.names import ID, folded, name_key, partition_order
from inspector.data.options import CaseOptions
from inspector.data.tables import columns
from inspector.data.tables.text_table import TextTable, numbered

Part = tuple[str, TextTable, str | None]  # a partition, one of its tables, and that table's id column


def joined_tables(file: str, parts: Sequence[Part], *, has_partitions: bool = True) -> Listing:
    """Stack the tables. Without `has_partitions` no partition column is added, so their own can serve."""
    tables, id_column = _with_one_id_column(parts)
    # The training set's spelling of a name stands for all.
    in_order = sorted(range(len(parts)), key=lambda at: partition_order(parts[at][0]))
    spellings: dict[str, str] = {}
    for name in (name for at in in_order for name in tables[at].cells.columns):
        spellings.setdefault(name_key(name), name)
    tables = [_renamed(table, columns.respelled(table.cells.columns, spellings.values())) for table in tables]
    partition = free_name("partition", {name for table in tables for name in table.cells.columns})
    frames = (
        table.cells.hstack(
            [pl.repeat(name, table.cells.height, dtype=pl.String, eager=True).alias(partition)]
        )
        if has_partitions
        else table.cells
        for table, (name, _, _) in zip(tables, parts, strict=True)
    )
    table = TextTable(
        file,
        pl.concat(frames, how="diagonal"),
        pl.concat(table.places for table in tables),
        has_header=any(table.has_header for table in tables),
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        is_in_order=False,
        types=_shared_types(tables),
        unread=tuple(part for table in tables for part in table.unread),
        hides_merges=any(table.hides_merges for table in tables),
        binary=tuple(dict.fromkeys(name for table in tables for name in table.binary)),
    )
    id_column = id_column and spellings[name_key(id_column)]
    return Listing(table, (), Path(), id_column, partition if has_partitions else None)


def _with_one_id_column(parts: Sequence[Part]) -> tuple[list[TextTable], str | None]:
    """Often only the test table has ids. The rows of the others are then named by their number."""
    tables, filled = [table for _, table, _ in parts], [part for part in parts if part[1].cells.height]
    named = [name for _, table, name in parts if table.has_header and name]
    for _, table, name in filled:
        if named and name is None and (rivals := columns.usual_columns(table.cells.columns, ID)):
            raise columns.unclear_column_error(table.file, table.cells.columns, rivals, "id")
    # Whether a first field with no name is an id shows only in all the tables together.
    if not named and (len({name for *_, name in filled}) < 2 or not all(name for *_, name in filled)):
        return tables, None
    id_column, result, counts = named[0] if named else "id", [], dict[str, int]()
    for partition, table, name in parts:
        start = counts.get(partition, 0)
        counts[partition] = start + table.cells.height
        if name is None:
            ids = numbered(f"{partition}/", pl.int_range(start, counts[partition], eager=True))
            table = replace(table, cells=table.cells.with_columns(ids.alias(id_column)))
        elif name != id_column:
            taken = {id_column: free_name(id_column, table.cells.columns)} if id_column in table.cells else {}
            table = _renamed(table, {name: id_column, **taken})
        result.append(table)
    return result, id_column


def _renamed(table: TextTable, names: Mapping[str, str]) -> TextTable:
    types = {names.get(name, name): dtype for name, dtype in table.types.items()}
    binary = tuple(names.get(name, name) for name in table.binary)
    return replace(table, cells=table.cells.rename(names), types=types, binary=binary) if names else table


def _shared_types(parts: list[TextTable]) -> dict[str, pl.DataType]:
    """The type that holds a column's values in every table, where there is one."""
    types = {}
    for name in dict.fromkeys(name for part in parts for name in part.types):
        kinds = [
            part.types.get(name, pl.String())
            for part in parts
            if name in part.cells.columns and part.column(name).count()
        ]
        kinds = kinds or [part.types[name] for part in parts if name in part.types]
        with suppress(pl.exceptions.PolarsError):
            empty = (pl.DataFrame(schema={"values": kind}) for kind in kinds)
            # A float cannot hold every digit of a long whole number.
            if (shared := pl.concat(empty, how="vertical_relaxed").dtypes[0]) != pl.String and not (
                shared.is_float() and _has_long_numbers(parts, name)
            ):
                types[name] = shared
    return types


def _has_long_numbers(parts: list[TextTable], name: str) -> bool:
    return any(
        part.column(name).str.contains(r"^-?[0-9]{16,}$").any() for part in parts if name in part.types
    )


def id_column_of(table: TextTable, options: CaseOptions) -> str | None:
    names = [name for name in table.cells.columns if name not in table.binary]
    if len(names) == 1 and (not table.has_header or (options.header and options.id is None)):
        return names[0]
    # A split records the id that was detected, which the other tables may call otherwise or lack.
    is_usual = options.id is not None and columns.usual_columns([options.id], ID)
    if options.id is not None and (not is_usual or folded(options.id) in map(folded, names)):
        return columns.named_column(table.file, names, options.id, "id") if names else None
    return columns.only_usual_column(names, ID) if table.has_header else next(iter(names), None)
