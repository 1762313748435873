"""A text file for each partition, with no header: an id, `path label`, or more fields on each line."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.words import shown
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    case_table_hints,
    unread_note,
)
from inspector.data.layouts.partition_tables import joined_tables
from inspector.data.layouts.shards import (
    LIST_SUFFIXES,
    PartitionTables,
    TableFile,
    table_files,
    without_unions,
)
from inspector.data.names import names_partition
from inspector.data.options import CaseOptions
from inspector.data.tables.delimited import has_spaced_header
from inspector.data.tables.grid import header_row, known_names
from inspector.data.tables.input_file import InputFile, open_source, storable, unpacked_name
from inspector.data.tables.text_table import MAX_COLUMNS, Dialect, TextTable, numbered_places, warning

_Splitter = Callable[[pl.Series], pl.Series]  # from lines to lists of fields
_PATH_FIRST = r"^(.*?\S\.[A-Za-z][A-Za-z0-9]{1,4})((?:\s+\S+)*)$"
_NO_PARTITION = re.compile(r"(?i)class|label|categor|names|words|vocab|synset|requirements|notes")


def _files(source: DatasetSource) -> tuple[list[TableFile], list[Path]]:
    """The partitions' lists, and other text files beside them."""
    files = table_files(source)
    is_other = [
        not source.picked and not names_partition(file.partition) and _NO_PARTITION.search(file.partition)
        for file in files
    ]
    kept = [file for file, other in zip(files, is_other, strict=True) if not other]
    return kept, [file.path for file in files if file not in kept]


def _recognises(source: DatasetSource) -> bool:
    files, _ = _files(source)
    if source.options.header or len({file.partition for file in files}) < 2:
        return False
    if not all(unpacked_name(file.path).suffix.lower() in LIST_SUFFIXES for file in files):
        return False
    return not any(
        _is_table(open_source(file.path, source.options.encoding), source.options) for file in files
    )


def _is_table(file: InputFile, options: CaseOptions) -> bool:
    """Whether it has a header, or commas between its fields. A first line that may be either is refused."""
    if not file.is_text or file.is_json:
        return True
    head = [line for line in file.text[:100_000].splitlines()[:50] if line.strip()]
    hints, rows = case_table_hints(options), [re.split(r"[\t,;]", line) for line in head]
    if not head or all(
        len(row) == len(rows[0]) > 1 and "\t" not in line and " " not in line
        for row, line in zip(rows, head, strict=True)
    ):
        return bool(head)
    if len(rows[0]) == 1 and " " not in head[0].strip():
        return header_row(str(file.path), [row[:1] for row in rows], hints) is not None
    if "\t" in head[0] or "," in head[0]:
        return options.header is None and known_names(rows[0], hints) > 0
    return options.header is None and has_spaced_header(file.text, hints)


def _read(source: DatasetSource) -> Listing:
    folder, options, (found, others) = source.path, source.options, _files(source)
    found, unions = without_unions(found)
    opened = [open_source(file.path, options.encoding) for file in found]
    separator, splitter = _way_to_split(
        pl.concat([pl.Series(dtype=pl.String), *(_lines(file)["line"] for file in opened)])
    )
    parts, files, origins, rows = [], [], [], range(0)
    notes = unread_note("lists", others)
    for file, content in zip(found, opened, strict=True):
        name, table = storable(file.path.relative_to(folder).as_posix()), _table(content, separator, splitter)
        rows = range(rows.stop, rows.stop + table.cells.height)
        limits.check_count(folder, rows.stop, limits.MAX_CASES, "cases")
        notes += [] if rows else [warning(f"{shown(name)} lists no case.")]
        parts.append((file.partition, replace(table, places=f"{shown(name)}, " + table.places), None))
        files.append(replace(file, rows=rows))
        origins.append(source.origin_of(content))
    stored = PartitionTables(files, unions, partial(_open, options.encoding, separator, splitter))
    notes += stored.union_notes()
    listing = joined_tables(str(folder), parts)
    return replace(
        listing,
        table=replace(listing.table, notes=tuple(notes)),
        origins=(*origins, *(source.origin_of(open_source(file.path)) for file in unions)),
        base=folder,
        write=stored.write,
    )


def _lines(file: InputFile) -> pl.DataFrame:
    limits.check_count(file.path, file.text.count("\n"), 2 * limits.MAX_CASES, "lines")
    lines = pl.Series([file.unix_text.removesuffix("\x1a")]).str.split("\n").explode()
    rows = pl.DataFrame({"line": lines.str.strip_chars(" "), "place": numbered_places("line", len(lines))})
    return rows.filter(
        pl.col("line").str.strip_chars() != "", ~pl.col("line").str.contains(r"^#($|[ #]|[A-Za-z]+[ :].* )")
    )


def _way_to_split(lines: pl.Series) -> tuple[str, _Splitter]:
    """The separator, and how to get at the fields. A path can hold spaces, and so can a sentence."""
    if lines.str.contains("\t", literal=True).all():
        return "\t", lambda each: each.str.split("\t")
    words = _words(lines)
    first, is_even = words.list.first(), words.list.len().n_unique() == 1
    starts_with_ids = first.str.contains(r"[\d_/]").all() and not (len(lines) > 2 and first.n_unique() == 1)
    if lines.str.contains(_PATH_FIRST).all() and not (
        is_even and first.n_unique() > 1 and not first.str.contains("/").any()
    ):
        return " ", _path_and_words
    if is_even or starts_with_ids:
        return " ", _words if is_even else lambda each: each.str.extract_all(r"^\S+|\S.*$")
    return " ", lambda each: each.str.extract_all(r".+")


def _words(lines: pl.Series) -> pl.Series:
    return lines.str.extract_all(r"\S+")


def _path_and_words(lines: pl.Series) -> pl.Series:
    path, rest = lines.str.extract_groups(_PATH_FIRST).struct.unnest()
    return pl.select(pl.concat_list(path, _words(rest))).to_series()


def _table(file: InputFile, separator: str, splitter: _Splitter) -> TextTable:
    lines = _lines(file)
    fields = splitter(lines["line"])
    width = int(fields.list.len().to_numpy().max(initial=1))
    limits.check_count(file.path, width, MAX_COLUMNS, "columns")
    positions = {str(at + 1): at for at in range(width)}
    cells = pl.DataFrame({name: fields.list.get(at, null_on_oob=True) for name, at in positions.items()})
    return TextTable(
        str(file.path),
        cells,
        lines["place"],
        has_header=False,
        dialect=Dialect(separator),
        positions=positions,
    )


def _open(
    encoding: str | None, separator: str, splitter: _Splitter, path: Path
) -> tuple[InputFile, TextTable]:
    file = open_source(path, encoding)
    return file, _table(file, separator, splitter)


LAYOUT = DatasetLayout("lists", _recognises, _read)
