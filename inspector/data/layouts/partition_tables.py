"""A folder with one table, or several shards, for each partition."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.words import free_name, listed, quoted, shown
from inspector.data.layouts.json_lists import id_list
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    case_table_hints,
    unread_note,
)
from inspector.data.layouts.shards import PartitionTables, table_files, without_unions
from inspector.data.names import ID, folded, names_partition
from inspector.data.options import CaseOptions
from inspector.data.tables import columns, read_table
from inspector.data.tables.frame import typed_frame
from inspector.data.tables.grid import HEADER_HINT
from inspector.data.tables.input_file import InputFile, open_source, storable
from inspector.data.tables.records import is_json_list
from inspector.data.tables.text_table import (
    Note,
    TextTable,
    check_split_size,
    numbered_places,
    text_size,
    warning,
)


def _read(source: DatasetSource) -> Listing:
    """Beside `train` and `test`, a table unlike them is taken for something else, such as a link file."""
    folder, options, (found, unions) = source.path, source.options, without_unions(table_files(source))
    usual = [file for file in found if names_partition(file.partition)]
    odd = set(found).difference(usual) if len(usual) > 1 and not source.picked else set()
    open_table = partial(_open, options, sum(file.path.stat().st_size for file in found))
    parts: list[TextTable] = []
    origins, files, notes, size, rows = [], [], list[Note](), 0, range(0)
    for number, file in enumerate(sorted(found, key=odd.__contains__)):
        name = storable(file.path.relative_to(folder).as_posix())
        source.progress(f"Reading {name}", 0.3 * number / len(found))
        opened, part = open_table(file.path)
        if file in odd and not _is_like(part, parts[0], options):
            notes.append(warning(f"{shown(name)} does not look like a partition, and is not read as one."))
            continue
        notes += [note.about(name) for note in part.notes]
        if part.cells.is_empty():
            notes.append(warning(f"{shown(name)} lists no case."))
        rows, size = range(rows.stop, rows.stop + part.cells.height), size + text_size(part.cells)
        limits.check_count(folder, rows.stop, limits.MAX_CASES, "cases")
        check_split_size(folder, size)
        parts.append(replace(part, places=f"{shown(name)}, " + part.places))
        origins.append(source.origin_of(opened))
        files.append(replace(file, rows=rows, id=id_column_of(part, options)))
    if options.header is None:
        _refuse_mixed_headers(parts, [file.path for file in files])
    stored = PartitionTables(files, unions, open_table)
    notes += stored.union_notes()
    read = {file.path.relative_to(folder).parts[0] for file in files}
    notes += unread_note(
        "tables", [path for path in source.subfolders if path.name not in read and not source.picked]
    )
    listing = joined_tables(
        str(folder), [(file.partition, part, file.id) for file, part in zip(files, parts, strict=True)]
    )
    return replace(
        listing,
        table=replace(listing.table, notes=tuple(notes)),
        origins=(*origins, *(source.origin_of(open_source(file.path)) for file in unions)),
        base=folder,
        write=stored.write,
        frames=partial(_frames, [file.path for file in files]),
    )


def joined_tables(file: str, parts: Sequence[tuple[str, TextTable, str | None]]) -> Listing:
    """One listing of tables, each given with its partition and its id column, if it has one."""
    tables = [table for _, table, _ in parts]
    named = [name for _, table, name in parts if table.has_header and name]
    is_bare = not any(table.has_header for table in tables)
    if is_bare and len({tuple(table.cells.columns) for table in tables if table.cells.height}) == 1:
        id_column = None  # whether the first field is one shows only in all the tables together
    elif unclear := [table for _, table, name in parts if name is None and table.cells.height]:
        if named:
            names = unclear[0].cells.columns
            raise columns.unclear_column_error(unclear[0].file, names, columns.usual_columns(names, ID), "id")
        id_column = None
    else:
        id_column = named[0] if named else "id"
        tables = [_renamed(table, name, id_column) if name else table for _, table, name in parts]
    _refuse_other_spellings(tables)
    partition = free_name("partition", {name for table in tables for name in table.cells.columns})
    frames = (
        table.cells.hstack(
            [pl.repeat(name, table.cells.height, dtype=pl.String, eager=True).alias(partition)]
        )
        for table, (name, _, _) in zip(tables, parts, strict=True)
    )
    table = TextTable(
        file,
        pl.concat(frames, how="diagonal"),
        pl.concat(table.places for table in tables),
        has_header=not is_bare,
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        is_in_order=False,
        types=_shared_types(tables),
        hides_merges=any(table.hides_merges for table in tables),
        binary=tuple(dict.fromkeys(name for table in tables for name in table.binary)),
    )
    return Listing(table, (), Path(), id_column, partition)


def _frames(paths: Sequence[Path]) -> Iterator[pl.DataFrame]:
    return (typed_frame(open_source(path)) for path in paths)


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


def _refuse_other_spellings(tables: Sequence[TextTable]) -> None:
    """As two columns, each would be empty in some of the tables, and their groups would not meet."""
    first: dict[str, tuple[str, TextTable]] = {}
    for table in tables:
        for name in table.cells.columns:
            known, other = first.setdefault(name.casefold(), (name, table))
            if known not in table.cells.columns and name not in other.cells.columns:
                file = shown(Path(other.file).name)
                cause = f"Has the column {quoted(name)}, where {file} has {quoted(known)}."
                raise refusal(table.file, cause, "Spell it the same in both.")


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


def _open(options: CaseOptions, size: int, path: Path) -> tuple[InputFile, TextTable]:
    """A bare list of ids, one a line, needs no header."""
    file = open_source(path, options.encoding)
    if is_json_list(file) and not file.starts_like(r"\[\s*\["):
        ids = id_list(file.json, str(path))
        return file, TextTable(
            str(path), ids.to_frame("id"), numbered_places("item", len(ids)), has_header=False
        )
    return file, read_table(file, replace(case_table_hints(options), is_wide=False, size=size))


def id_column_of(table: TextTable, options: CaseOptions) -> str | None:
    names = [name for name in table.cells.columns if name not in table.binary]
    if len(names) == 1 and (not table.has_header or (options.header and options.id is None)):
        return names[0]
    if options.id is not None:
        return columns.named_column(table.file, names, options.id, "id") if names else None
    return columns.only_usual_column(names, ID) if table.has_header else next(iter(names), None)


def _is_like(table: TextTable, partition: TextTable, options: CaseOptions) -> bool:
    """Whether a table with an unusual name has ids, as the partitions do, or else their columns."""
    names = table.cells.columns
    if "submission" in Path(table.file).stem.lower():
        return False
    if names == partition.cells.columns:
        return True
    usual = [frozenset({folded(options.id)})] if options.id else ID
    has_ids = columns.only_usual_column(names, usual) if table.has_header else len(names) == 1
    return bool(has_ids and id_column_of(partition, options))


LAYOUT = DatasetLayout(
    "tables", lambda source: len({file.partition for file in table_files(source)}) > 1, _read
)
