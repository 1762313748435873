"""Which reader a table gets. Its content decides, since a name such as `.csv` promises little."""

from collections.abc import Callable

from inspector.split.importing.source import InputFile
from inspector.split.importing.tables.delimited import read_delimited
from inspector.split.importing.tables.frame import read_parquet
from inspector.split.importing.tables.records import read_records
from inspector.split.importing.tables.table import Expected, TextTable
from inspector.split.importing.tables.workbook import read_workbook

_READERS: tuple[tuple[Callable[[InputFile], bool], Callable[[InputFile, Expected], TextTable]], ...] = (
    (lambda source: source.is_parquet, read_parquet),
    (lambda source: source.is_workbook, read_workbook),
    (lambda source: source.is_json, read_records),
)


def read_table(source: InputFile, expected: Expected) -> TextTable:
    reader = next((reader for fits, reader in _READERS if fits(source)), read_delimited)
    return reader(source, expected)
