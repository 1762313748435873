"""A folder with one subfolder, or one table, for each partition."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import explained_os_errors, refusal
from inspector.base.words import free_name, listed, shown
from inspector.split.importing import columns
from inspector.split.importing.cases.listing import Listing, expected_cases
from inspector.split.importing.cases.lists import id_list
from inspector.split.importing.cases.partitions import is_usual_partition
from inspector.split.importing.importable import TABLE_SUFFIXES
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.options import CaseOptions
from inspector.split.importing.source import InputFile, Provenance, open_source, storable
from inspector.split.importing.tables.formats import read_table
from inspector.split.importing.tables.header import HEADER_HINT
from inspector.split.importing.tables.records import holds_records
from inspector.split.importing.tables.table import TextTable, check_split_size, counting, text_size

_CLUTTER = re.compile(r"(?i)\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$")
_PROSE = re.compile(r"(?i)readme|licen[cs]e")
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$")


def read_folder(folder: Path, options: CaseOptions, other_uses: Collection[Path]) -> Listing:
    """`other_uses` are files that are no partition although they may lie here, such as link files."""
    with explained_os_errors(folder, "read", "Check the path and its permissions."):
        subfolders, tables = _entries(folder, other_uses)
        by_tables = _weight(tables) >= _weight(subfolders)
        if len(tables if by_tables else subfolders) < 2:
            hint = (
                "Give it a subfolder or a table for each partition, "
                "or import one table with a partition column."
            )
            raise refusal(folder, "Holds neither two subfolders nor two tables.", hint)
        listing = _from_tables(folder, tables, options) if by_tables else _from_subfolders(folder, subfolders)
    if unread := [entry.name for entry in (subfolders if by_tables else tables)]:
        note = Note(
            f"The partitions are the {'tables' if by_tables else 'subfolders'}. Not read: {listed(unread)}."
        )
        listing = replace(listing, table=replace(listing.table, notes=(*listing.table.notes, note)))
    return listing


def _entries(folder: Path, other_uses: Collection[Path] = ()) -> tuple[list[Path], list[Path]]:
    """The subfolders and the tables that could be partitions."""
    used = {os.path.realpath(path) for path in other_uses}
    with os.scandir(folder) as scan:
        entries = sorted(
            (entry for entry in scan if not _CLUTTER.match(entry.name)), key=lambda entry: entry.name
        )
    tables = [Path(entry) for entry in entries if entry.is_file() and _is_table_name(entry.name)]
    subfolders = [Path(entry) for entry in entries if entry.is_dir()]
    return subfolders, [path for path in tables if os.path.realpath(path) not in used]


def _is_table_name(name: str) -> bool:
    stem, _, suffix = name.lower().rpartition(".")
    if suffix == "json":  # most JSON beside the tables is settings, or an earlier import
        return is_usual_partition(stem)
    return f".{suffix}" in TABLE_SUFFIXES and not _PROSE.match(name)


def _weight(entries: list[Path]) -> tuple[bool, int]:
    return len(entries) > 1, sum(is_usual_partition(_partition_of(entry)) for entry in entries)


def _partition_of(table: Path) -> str:
    return storable(_SHARD.sub("", table.stem))


def _from_tables(folder: Path, tables: list[Path], options: CaseOptions) -> Listing:
    """Beside `train` and `test`, a table without ids is taken for something else, such as a link file."""
    usual = [path for path in tables if is_usual_partition(_partition_of(path))]
    odd = set(tables).difference(usual) if len(usual) > 1 else set()
    parts: list[tuple[TextTable, str | None]] = []
    origins, paths, notes, size = [], [], [], 0
    for path in sorted(tables, key=odd.__contains__):
        source = open_source(path, options.encoding)
        is_odd = path in odd
        part, name = _partition_table(source, options, is_odd)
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
        origins.append(source.origin)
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
            frame.with_columns(pl.lit(_partition_of(path)).alias(partition))
            for frame, path in zip(frames, paths, strict=True)
        ),
        how="diagonal",
    )
    places = []
    for (part, _), path in zip(parts, paths, strict=True):
        name = shown(storable(path.name))
        places.append(f"{name}, " + part.places)
        notes += [replace(note, text=f"{name}: {note.text}") for note in part.notes]
        if part.cells.is_empty():
            notes.append(warning(f"{name} lists no case."))
    table = TextTable(
        str(folder),
        cells,
        pl.concat(places),
        notes=tuple(notes),
        is_in_order=False,
        types=_shared_types(alike),
        hides_merges=any(part.hides_merges for part, _ in parts),
    )
    if (unclear := [part for part, name in parts if name is None]) and len(unclear) < len(parts):
        names = unclear[0].cells.columns
        raise columns.unclear(unclear[0].file, names, columns.fitting(names, columns.ID), "--id")
    return Listing(table, tuple(origins), folder, None if unclear else id_column, partition)


def _refuse_mixed_headers(parts: list[TextTable], paths: list[Path]) -> None:
    """Files of one kind were written alike. Names that only some of them have may be a case."""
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
            # A fraction cannot hold every digit of a long whole number.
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
    if source.is_json and source.starts_like(r"\[") and not holds_records(source):
        ids = id_list(source.json, file, "")
        return TextTable(file, ids.to_frame("id"), counting("item", len(ids)), has_header=False), "id"
    expected = replace(expected_cases(options), is_wide=False)
    table = read_table(source, expected)
    if table.cells.width == 1 and (not table.has_header or (options.header and options.id is None)):
        return table, table.cells.columns[0]
    if not table.has_header and options.id is None:
        return table, None if may_be_other else table.cells.columns[0]
    if options.id is None:
        return table, columns.plain_choice(table.cells.columns, columns.ID)
    is_there = columns.fitting(table.cells.columns, [frozenset({columns.folded(options.id)})])
    if not is_there and may_be_other:
        return table, None
    return table, columns.named_column(file, table.cells.columns, options.id, "--id")


def _from_subfolders(folder: Path, subfolders: list[Path]) -> Listing:
    """A case's id is its path within the folder, since names repeat from one subfolder to the next."""
    found: list[str] = []
    notes = []
    for subfolder in subfolders:
        before = len(found)
        for path in _files(subfolder, subfolder.name, frozenset({os.path.realpath(folder)})):
            found.append(path)
            limits.check_count(folder, len(found), limits.MOST_CASES, "cases")
        if len(found) == before:
            notes.append(warning(f"The subfolder {shown(subfolder.name)} holds no file."))
    if broken := [path for path in found if storable(path) != path]:
        raise refusal(folder, f"These file names are not valid text: {listed(broken)}.", "Rename the files.")
    paths = pl.Series("id", sorted(found), dtype=pl.String)
    steps = paths.str.split("/")
    cells = paths.to_frame().with_columns(partition=steps.list.first(), path=paths)
    if (steps.list.len() > 2).all():
        cells = cells.with_columns(label=steps.list.get(1))
    origin = Provenance(
        storable(folder.absolute().name), hashlib.sha256("\n".join(paths).encode()).hexdigest()
    )
    table = TextTable(str(folder), cells, paths, notes=tuple(notes), is_in_order=False)
    return Listing(table, (origin,), folder, "id", "partition")


def _files(folder: Path, prefix: str, above: frozenset[str]) -> Iterator[str]:
    """Links to folders are followed, as data loaders do, except back into a folder above."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not _CLUTTER.match(entry.name)]
    for entry in entries:
        if entry.is_dir():
            yield from _files(Path(entry), f"{prefix}/{entry.name}", above | {real})
        else:
            yield f"{prefix}/{entry.name}"
