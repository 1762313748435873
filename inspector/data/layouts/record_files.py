"""A file of records for each partition, or a single one: CoNLL, FASTA, ARFF, SQuAD, or blocks of lines."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.partition_tables import read_partition_files
from inspector.data.layouts.table_files import LIST_SUFFIXES, table_files
from inspector.data.records import RECORD_SUFFIXES, conll, format_of
from inspector.data.records.record_format import RecordFormat
from inspector.data.tables import TABLE_SUFFIXES
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import Note, TextTable

_ONLY_TABLES = TABLE_SUFFIXES - {*LIST_SUFFIXES, ".tsv"}
_MAX_SNIFFED = 3  # files


def _format(source: DatasetSource) -> RecordFormat | None:
    files, options = table_files(source), source.options
    if not files or (not options.records and any(file.suffix in _ONLY_TABLES for file in files)):
        return None
    opened = [open_source(file.path, options.encoding) for file in files[:_MAX_SNIFFED] if source.is_folder]
    found = format_of(opened or [source.file], options.records)
    if found is None and options.layout == "records":  # a few short sentences do not show that they are CoNLL
        return conll.FORMAT
    is_mixed = found and any(file.suffix in RECORD_SUFFIXES.difference(found.suffixes) for file in files)
    return None if is_mixed else found


def _read(source: DatasetSource) -> Listing:
    if (found := source.once(_format)) is None:
        raise refusal(source.path, "The files are in no format of records.", "Check the path.")
    listing = read_partition_files(source, partial(_open, found, source.options.encoding))
    table = replace(
        listing.table, notes=(Note(f"The records are read as {found.name}."), *listing.table.notes)
    )
    listing = replace(
        listing, table=table, editable=None if found.has_own_columns else (), compared=found.compared
    )
    if found.compared and "id" in table.cells and not _names_records(table.cells, found.compared[0], listing):
        return replace(listing, table=replace(table, cells=table.cells.rename({"id": "record"})), id=None)
    return listing


def _names_records(cells: pl.DataFrame, content: str, listing: Listing) -> bool:
    """Headers such as `>positive`, or `s1` in every file, are no ids: different records share them."""
    if cells.is_empty() or cells["id"].has_nulls() or (cells["id"].str.strip_chars() == "").any():
        return False
    shared = cells.select((pl.col(content).n_unique().over("id") > 1).sum()).item()
    sizes = cells.group_by(listing.partition or pl.lit(0)).len()["len"]
    return bool(shared < sizes.min())


def _open(found: RecordFormat, encoding: str | None, path: Path) -> tuple[InputFile, TextTable]:
    file = open_source(path, encoding)
    return file, replace(found.read(file), rewrite=found.write)


LAYOUT = DatasetLayout("records", lambda source: source.once(_format) is not None, _read, RECORD_SUFFIXES)
