"""Read a file as a table of text. Its content picks the reader, since a suffix is often wrong."""

from inspector.data.tables.delimited import read_delimited
from inspector.data.tables.frame import read_arrow, read_parquet
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.records import read_records
from inspector.data.tables.text_table import TableHints, TextTable
from inspector.data.tables.workbook import read_workbook

TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".jsonl", ".ndjson"}
    | {".arrow", ".feather", ".lst", ".list"}
)


def read_table(source: InputFile, hints: TableHints) -> TextTable:
    """Read Parquet, Arrow, a workbook, JSON or delimited text, whichever the file holds."""
    if source.is_parquet:
        return read_parquet(source, hints)
    if source.is_arrow:
        return read_arrow(source, hints)
    if source.is_workbook:
        return read_workbook(source, hints)
    return read_records(source, hints) if source.is_json else read_delimited(source, hints)
