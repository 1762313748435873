"""A folder with one table, or several shards, for each partition."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.words import free_name, listed, shown
from inspector.split.datasets.json_lists import id_list
from inspector.split.datasets.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    case_table_hints,
    is_usual_partition,
    partition_of,
    unread_note,
)
from inspector.split.import_options import CaseOptions
from inspector.split.tables import columns, read_table
from inspector.split.tables.grid import HEADER_HINT
from inspector.split.tables.records import is_json_list
from inspector.split.tables.source import InputFile, open_source, storable
from inspector.split.tables.table import TextTable, check_split_size, numbered_places, text_size, warning


def _read(source: DatasetSource) -> Listing:
    """Beside `train` and `test`, a table without ids is taken for something else, such as a link file."""
    folder, tables, options = source.path, source.tables, source.options
    usual = [path for path in tables if is_usual_partition(partition_of(path))]
    odd = set(tables).difference(usual) if len(usual) > 1 else set()
    parts: list[tuple[TextTable, str | None]] = []
    origins, paths, notes, size = [], [], [], 0
    for path in sorted(tables, key=odd.__contains__):
        file = open_source(path, options.encoding)
        is_odd = path in odd
        part, name = _partition_table(file, options, is_odd)
        if is_odd and (
            "submission" in path.stem.lower() or (name is None and any(known for _, known in parts))
        ):
            notes.append(
                warning(
                    f"{shown(storable(path.name))} does not look like a partition, and is not read as one."
                )
            )
            continue
        parts.append((part, name))
        origins.append(file.origin)
        paths.append(path)
        limits.check_count(folder, sum(part.cells.height for part, _ in parts), limits.MOST_CASES, "cases")
        size += text_size(part.cells)
        check_split_size(folder, size)
    if options.header is None:
        _refuse_mixed_headers([part for part, _ in parts], paths)
    id_column = next((name for part, name in parts if part.has_header and name), "id")
    alike = [_renamed(part, name, id_column) if name else part for part, name in parts]
    frames = [part.cells for part in alike]
    partition = free_name("partition", {name for frame in frames for name in frame.columns})
    cells = pl.concat(
        (
            frame.with_columns(pl.lit(partition_of(path)).alias(partition))
            for frame, path in zip(frames, paths, strict=True)
        ),
        how="diagonal",
    )
    places = []
    for (part, _), path in zip(parts, paths, strict=True):
        name = shown(storable(path.name))
        places.append(f"{name}, " + part.places)
        notes += [note.about(storable(path.name)) for note in part.notes]
        if part.cells.is_empty():
            notes.append(warning(f"{name} lists no case."))
    table = TextTable(
        str(folder),
        cells,
        pl.concat(places),
        notes=(*notes, *unread_note("tables", source.subfolders)),
        is_in_order=False,
        types=_shared_types(alike),
        hides_merges=any(part.hides_merges for part, _ in parts),
    )
    if (unclear := [part for part, name in parts if name is None]) and len(unclear) < len(parts):
        names = unclear[0].cells.columns
        raise columns.unclear_column_error(
            unclear[0].file, names, columns.usual_columns(names, columns.ID), "--id"
        )
    return Listing(table, tuple(origins), folder, None if unclear else id_column, partition)


def _refuse_mixed_headers(parts: list[TextTable], paths: list[Path]) -> None:
    """If only some files of one type seem to have a header, that first row may really be a case."""
    bare = {path.suffix: path for part, path in zip(parts, paths, strict=True) if not part.has_header}
    for part, path in zip(parts, paths, strict=True):
        if part.has_header and part.is_header_guessed and path.suffix in bare:
            cause = (
                f"The first row, {listed(part.cells.columns)}, could be column names or a case, "
                f"since {shown(storable(bare[path.suffix].name))} seems to have no names."
            )
            raise refusal(path, cause, HEADER_HINT)


def _renamed(table: TextTable, old: str, new: str) -> TextTable:
    names = {old: new}
    if old != new and new in table.cells.columns:
        names[new] = free_name(new, table.cells.columns)
    types = {names.get(name, name): dtype for name, dtype in table.types.items()}
    return replace(table, cells=table.cells.rename(names), types=types)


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


def _partition_table(
    source: InputFile, options: CaseOptions, may_be_other: bool
) -> tuple[TextTable, str | None]:
    """The table and its id column, if that is plain. A bare list of ids, one a line, needs no header."""
    file = str(source.path)
    if is_json_list(source):
        ids = id_list(source.json, file, "")
        return TextTable(file, ids.to_frame("id"), numbered_places("item", len(ids)), has_header=False), "id"
    hints = replace(case_table_hints(options), is_wide=False)
    table = read_table(source, hints)
    if table.cells.width == 1 and (not table.has_header or (options.header and options.id is None)):
        return table, table.cells.columns[0]
    if not table.has_header and options.id is None:
        return table, None if may_be_other else table.cells.columns[0]
    if options.id is None:
        return table, columns.only_usual_column(table.cells.columns, columns.ID)
    is_there = columns.usual_columns(table.cells.columns, [frozenset({columns.folded(options.id)})])
    if not is_there and may_be_other:
        return table, None
    return table, columns.named_column(file, table.cells.columns, options.id, "--id")


LAYOUT = DatasetLayout("tables", lambda source: source.prefers_tables and len(source.tables) > 1, _read)
