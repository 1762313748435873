"""Read a file as a table of text. Its content picks the reader, since a suffix is often wrong."""

from inspector.split.tables.delimited import read_delimited
from inspector.split.tables.frame import read_arrow, read_parquet
from inspector.split.tables.records import read_records
from inspector.split.tables.source import InputFile
from inspector.split.tables.table import TableHints, TextTable
from inspector.split.tables.workbook import read_workbook

TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".jsonl", ".ndjson"}
    | {".arrow", ".feather", ".lst", ".list"}
)


def read_table(source: InputFile, hints: TableHints) -> TextTable:
    if source.is_parquet:
        return read_parquet(source, hints)
    if source.is_arrow:
        return read_arrow(source, hints)
    if source.is_workbook:
        return read_workbook(source, hints)
    return read_records(source, hints) if source.is_json else read_delimited(source, hints)
