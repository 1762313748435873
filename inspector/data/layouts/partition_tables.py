"""A folder with one table or several shards for each partition, or with the shards of an unsplit table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.holes import Answer
from inspector.base.spelling import option
from inspector.base.words import listed, shown
from inspector.data.files import is_inert
from inspector.data.inventory import FileRoles
from inspector.data.layouts.card import CARD, read_card
from inspector.data.layouts.joining import id_column_of, joined_tables
from inspector.data.layouts.json_lists import id_list
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing, case_table_hints
from inspector.data.layouts.shards import PartitionTables, TableOpener
from inspector.data.layouts.table_files import (
    TableFile,
    is_one_table,
    partition_of,
    picking,
    table_files,
)
from inspector.data.names import UNSPLIT, folded, is_partition_name, union_parts
from inspector.data.options import CaseOptions
from inspector.data.tables import read_table
from inspector.data.tables.columns import as_parsed_number
from inspector.data.tables.frame import typed_frame
from inspector.data.tables.grid import HEADER_HINT
from inspector.data.tables.input_file import InputFile, Provenance, open_source, storable
from inspector.data.tables.records import is_json_list
from inspector.data.tables.text_table import (
    Note,
    TextTable,
    check_split_size,
    numbered_places,
    text_size,
    warning,
)

_MAX_OFFERED = 10  # files for which a hole offers to read them as partitions


def read_partition_files(source: DatasetSource, open_table: TableOpener) -> Listing:
    """The listing of the source's tables, lists or files of records, each read by `open_table`."""
    found = table_files(source)
    names = {file.partition for file in found}
    unions = [file for file in found if not file.is_declared and len(union_parts(file.partition, names)) > 1]
    files, tables, origins, notes = _read_each(
        source, [each for each in found if each not in unions], open_table
    )
    for union in unions:
        if not _is_union(union, files, tables, open_table):
            joined = listed(union_parts(union.partition, sorted(names)))
            raise refusal(
                union.path,
                f"The file is named as the union of {joined}, but its rows are not theirs.",
                f"Pick the partitions with {option('file', 'PARTITION=GLOB')}, "
                f"or give {option('ignore', source.name_of(union.path))}.",
            )
    unread = _unread_files(source, found)
    wholes = (file for file in unread if union_parts(file.partition, names) and len(names) > 1)
    unions += [file for file in wholes if _is_union(file, files, tables, open_table)]
    notes += [
        Note(f"{shown(file.partition)} is the union of {listed(union_parts(file.partition, sorted(names)))}.")
        for file in unions
    ]
    if len(names) == 1:
        _refuse_unlike_shards(source, files, tables)
    parts = [(file.partition, table, file.id) for file, table in zip(files, tables, strict=True)]
    listing = joined_tables(str(source.path), parts, has_partitions=len(names) > 1)
    return replace(
        listing,
        table=replace(listing.table, notes=tuple(notes)),
        origins=(*origins, *(source.origin_of(open_source(file.path)) for file in unions)),
        base=source.folder,
        write=PartitionTables(files, unions, open_table).write,
        roles=_roles(source, files, unions, unread),
        ways_to_divide=_each_as_a_partition(source, files) if len(names) == 1 else (),
    )


def _read_each(
    source: DatasetSource, found: Sequence[TableFile], open_table: TableOpener
) -> tuple[list[TableFile], list[TextTable], list[Provenance], list[Note]]:
    files, tables, origins, notes, size, rows = [], [], [], list[Note](), 0, range(0)
    for number, file in enumerate(found):
        name = storable(source.name_of(file.path))
        source.progress(f"Reading {name}", 0.3 * number / len(found))
        opened, table = open_table(file.path)
        notes += [note.about(name) for note in table.notes]
        if table.cells.is_empty():
            notes.append(warning(f"{shown(name)} lists no case."))
        rows, size = range(rows.stop, rows.stop + table.cells.height), size + text_size(table.cells)
        limits.check_count(source.path, rows.stop, limits.MAX_CASES, "cases")
        check_split_size(source.path, size)
        tables.append(replace(table, places=f"{shown(name)}, " + table.places))
        origins.append(source.origin_of(opened))
        id_column = id_column_of(table, source.options)
        files.append(replace(file, rows=rows, id=id_column, columns=tuple(table.cells.columns)))
    if source.options.header is None:
        _refuse_mixed_headers(tables, [file.path for file in files])
    return files, tables, origins, notes


def _is_union(
    union: TableFile, files: Sequence[TableFile], tables: Sequence[TextTable], open_table: TableOpener
) -> bool:
    """Whether it has just the rows of its parts. Any other row could hide a leak."""
    names = union_parts(union.partition, {file.partition for file in files})
    parts = [table.cells for file, table in zip(files, tables, strict=True) if file.partition in names]
    own = open_table(union.path)[1].cells
    if any(part.height and part.columns != own.columns for part in parts):
        return False

    def hashes(cells: pl.DataFrame) -> pl.Series:
        values = (as_parsed_number(pl.nth(at).str.strip_chars()) for at in range(cells.width))
        return cells.select(values).hash_rows().unique().sort()

    return hashes(own).equals(hashes(pl.concat([own.clear(), *(part for part in parts if part.height)])))


def _unread_files(source: DatasetSource, files: Sequence[TableFile]) -> list[TableFile]:
    """Other files of the same types, each as the partition that it would be."""
    if source.picked:
        return []
    read, suffixes = (
        {source.name_of(file.path) for file in files},
        tuple({file.path.suffix for file in files}),
    )
    names = [name for name in source.files if name.endswith(suffixes) and name not in read]
    paths = [source.path / name for name in names[: 10 * _MAX_OFFERED] if not is_inert(name)]
    return [TableFile(path, partition_of(path)) for path in paths if source.is_table(path)][:_MAX_OFFERED]


def _roles(
    source: DatasetSource,
    files: Sequence[TableFile],
    unions: Sequence[TableFile],
    unread: Sequence[TableFile],
) -> FileRoles:
    card = None if source.picked else source.once(read_card)
    folders = {source.name_of(file.path).rpartition("/")[0] for file in files}
    return FileRoles(
        index=[*(source.name_of(file.path) for file in unions), *([CARD] if card else [])],
        missing=card.missing if card else (),
        homes=[folder for folder in folders if is_partition_name(folder.rpartition("/")[2])],
        readable={source.name_of(file.path): picking(source, [*files, file]) for file in unread},
    )


def _each_as_a_partition(source: DatasetSource, files: Sequence[TableFile]) -> tuple[Answer, ...]:
    named = [replace(file, partition=partition_of(file.path)) for file in files]
    if not 1 < len({file.partition for file in named}) <= _MAX_OFFERED:
        return ()
    return (Answer("Each file is a partition", picking(source, named)),)


def _refuse_unlike_shards(
    source: DatasetSource, files: Sequence[TableFile], tables: Sequence[TextTable]
) -> None:
    """Nothing but their columns says that files with no partition's name are one data set."""
    shapes = {frozenset(map(folded, table.cells.columns)) for table in tables if table.cells.height}
    if len(shapes) > 1 and not files[0].is_declared:
        names = [storable(source.name_of(file.path)) for file in files]
        raise refusal(
            source.path,
            f"{listed(names)} have different columns, and their names do not divide them into partitions.",
            f"Give the one that lists the cases, or pick files with {option('file', 'PARTITION=GLOB')}.",
        )


def _refuse_mixed_headers(tables: list[TextTable], paths: list[Path]) -> None:
    """If only some files of one type seem to have a header, that first row may really be a case."""
    bare = {path.suffix: path for table, path in zip(tables, paths, strict=True) if not table.has_header}
    for table, path in zip(tables, paths, strict=True):
        if table.has_header and table.is_header_guessed and path.suffix in bare:
            cause = (
                f"The first row, {listed(table.cells.columns)}, could be column names or a case, "
                f"since {shown(storable(bare[path.suffix].name))} seems to have no names."
            )
            raise refusal(path, cause, HEADER_HINT)


def _are_partitions(source: DatasetSource) -> bool:
    return any(file.partition != UNSPLIT for file in table_files(source)) and not is_one_table(source)


def _are_shards(source: DatasetSource) -> bool:
    return bool(table_files(source)) and not _are_partitions(source) and not is_one_table(source)


def _read(source: DatasetSource) -> Listing:
    files, options = table_files(source), source.options
    for file in files:
        if not source.is_table(file.path):
            raise refusal(
                file.path,
                "The file is a whole partition, and its type does not say how it divides into cases.",
                f"If it is text, give {option('records', 'lines')} or {option('records', 'blocks')}. "
                "Otherwise save it as CSV, Parquet or JSON Lines.",
            )
    size = sum(file.path.stat().st_size for file in files)
    listing = read_partition_files(source, partial(_open, options, _recurring_names(source, files), size))
    read = [
        origin.path for origin in listing.origins if origin.path and origin.name not in listing.roles.index
    ]
    return replace(listing, frames=partial(_frames, read))


def _frames(paths: Sequence[Path]) -> Iterator[pl.DataFrame]:
    return (typed_frame(open_source(path)) for path in paths)


def _recurring_names(source: DatasetSource, files: Sequence[TableFile]) -> frozenset[str]:
    """A table's only column has a name if the first line of every other table holds that word too."""
    words: list[set[str]] = []
    for file in files[:_MAX_OFFERED]:
        if file.path.suffix.lower() not in (".csv", ".tsv"):
            return frozenset()
        with file.path.open("rb") as stream:
            line = stream.readline(1 << 12).replace(b"\0", b"").decode(errors="ignore").splitlines()
        words.append({folded(cell) for cell in re.split(r"[,;\t]", "".join(line[:1]))})
    narrowest = min(words, key=len)
    is_shared = len(words) > 1 and all(narrowest <= each for each in words)
    return frozenset(narrowest if is_shared and len(narrowest) == 1 and all(map(_is_word, narrowest)) else ())


def _is_word(name: str) -> bool:
    return re.fullmatch(r"[^\W\d]{2,30}\d?", name) is not None


def _open(options: CaseOptions, names: frozenset[str], size: int, path: Path) -> tuple[InputFile, TextTable]:
    """A bare list of ids, one a line, needs no header."""
    file, hints = open_source(path, options.encoding), case_table_hints(options)
    if is_json_list(file) and not file.starts_like(r"\[\s*\["):
        ids = id_list(file.json, str(path))
        return file, TextTable(
            str(path), ids.to_frame("id"), numbered_places("item", len(ids)), has_header=False
        )
    return file, read_table(file, replace(hints, names=hints.names | names, is_wide=False, size=size))


LAYOUT = DatasetLayout("tables", _are_partitions, _read)
SHARDS = DatasetLayout("shards", _are_shards, _read)
