"""A text file for each partition, with no header: each line is an id, `path label`, a sentence or fields."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    case_table_hints,
)
from inspector.data.layouts.partition_tables import read_partition_files
from inspector.data.layouts.table_files import LIST_SUFFIXES, table_files
from inspector.data.options import CaseOptions
from inspector.data.records.blocks import may_be_blocks
from inspector.data.tables.delimited import has_spaced_header
from inspector.data.tables.grid import header_row, known_names
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import MAX_COLUMNS, Dialect, TextTable, numbered_places

_Splitter = Callable[[pl.Series], pl.Series]  # from lines to lists of fields
_PATH_FIRST = r"^(.*?\S\.[A-Za-z][A-Za-z0-9]{1,4})((?:\s+\S+)*)$"
# A line that starts with a cell in quotes, or with a path and a comma.
_AS_A_SPREADSHEET_SAVES = re.compile(r'"[^"]*"[\t,;|]"|[^\s,;|]+\.[A-Za-z][A-Za-z0-9]{1,4}[,;]')
_MAX_WORDS = 3  # lines with more words than this, and no number among them, are sentences


def _recognises(source: DatasetSource) -> bool:
    files, options = table_files(source), source.options
    if not files or options.records == "lines":
        return bool(files)
    if options.header or (len(files) == 1 and options.partition):
        return False
    return all(file.suffix in LIST_SUFFIXES for file in files) and not any(
        _is_table(open_source(file.path, options.encoding), options) for file in files
    )


def _is_table(file: InputFile, options: CaseOptions) -> bool:
    """Whether it has a header, or commas between its fields. A first line that may be either is refused."""
    if not file.is_text or file.is_json:
        return True
    head = [line for line in file.text[:100_000].splitlines()[:50] if line.strip()]
    if head and (head[0].startswith("sep=") or all(map(_AS_A_SPREADSHEET_SAVES.match, head))):
        return True
    hints, rows = case_table_hints(options), [re.split(r"[\t,;|]", line) for line in head]
    if not head or all(
        len(row) == len(rows[0]) > 1 and not re.search(r"[\t |]", line)
        for row, line in zip(rows, head, strict=True)
    ):
        return bool(head)
    if len(rows[0]) == 1 and " " not in head[0].strip():
        return header_row(str(file.path), [row[:1] for row in rows], hints) is not None
    if re.search(r"[\t,|]", head[0]):
        return options.header is None and known_names(rows[0], hints) > 0
    return options.header is None and has_spaced_header(file.text, hints)


def _read(source: DatasetSource) -> Listing:
    options = source.options
    opened = [open_source(file.path, options.encoding) for file in table_files(source)]
    lines = pl.concat([pl.Series(dtype=pl.String), *(_lines(file)["line"] for file in opened)])
    separator, splitter = _way_to_split(lines)
    for file in opened if not options.records and splitter is not _path_and_words else ():
        if may_be_blocks(file):
            raise refusal(
                file.path,
                "Empty lines divide the file into blocks, so a case could be a line or a block.",
                f"Say which with {option('records', 'lines')} or {option('records', 'blocks')}.",
            )
    return read_partition_files(source, partial(_open, options.encoding, separator, splitter))


def _lines(file: InputFile) -> pl.DataFrame:
    if not file.is_text:
        raise refusal(
            file.path, "The file is not text, so it has no lines.", f"Leave {option('records')} out."
        )
    limits.check_count(file.path, file.text.count("\n"), 2 * limits.MAX_CASES, "lines")
    lines = pl.Series([file.unix_text.removesuffix("\x1a")]).str.split("\n").explode()
    rows = pl.DataFrame({"line": lines.str.strip_chars(" "), "place": numbered_places("line", len(lines))})
    return rows.filter(pl.col("line").str.contains(r"[^\s|]"))


def _way_to_split(lines: pl.Series) -> tuple[str, _Splitter]:
    """The separator, and how to get at the fields. A path can hold spaces, and so can a sentence."""
    for separator in "\t|":
        # Some lines may have only their first field.
        if 2 * lines.str.contains(separator, literal=True).sum() > len(lines) or lines.is_empty():
            return separator, partial(_fields, separator)
    words = _words(lines)
    first, sizes = words.list.first(), words.list.len()
    is_even = sizes.n_unique() == 1
    if lines.str.contains(_PATH_FIRST).all() and not (
        is_even and first.n_unique() > 1 and not first.str.contains("/").any()
    ):
        return " ", _path_and_words
    if is_even and (sizes[0] <= _MAX_WORDS or lines.str.contains(r"\d").all()):
        return " ", _words
    starts_with_ids = first.str.contains(r"[\d_/]").all() and not (len(lines) > 2 and first.n_unique() == 1)
    return " ", lambda each: each.str.extract_all(r"^\S+|\S.*$" if starts_with_ids else r".+")


def _fields(separator: str, lines: pl.Series) -> pl.Series:
    return (lines.str.replace_all(r" *\| *", "|") if separator == "|" else lines).str.split(separator)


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
