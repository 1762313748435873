"""One table with a row for each case and a partition column."""

from inspector.base.errors import refusal
from inspector.split.datasets.listing import DatasetLayout, DatasetSource, Listing, case_table_hints
from inspector.split.tables import TABLE_SUFFIXES, read_table


def _recognises(source: DatasetSource) -> bool:
    return not source.path.is_dir() and source.json_members is None


def _read(source: DatasetSource) -> Listing:
    if source.file.starts_like(">"):
        hint = "Give a table with an id and a partition column."
        raise refusal(source.path, "Holds sequences or clusters, not a table of cases.", hint)
    table = read_table(source.file, case_table_hints(source.options))
    return Listing(table, (source.file.origin,), source.path.parent)


LAYOUT = DatasetLayout("table", _recognises, _read, TABLE_SUFFIXES)
