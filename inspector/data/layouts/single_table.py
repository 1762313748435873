"""One table with a row for each case and, unless it is unsplit, a partition column."""

from dataclasses import replace
from functools import partial

from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.layouts.shards import PartitionTables
from inspector.data.layouts.table_files import TableFile
from inspector.data.names import UNSPLIT
from inspector.data.tables import TABLE_SUFFIXES
from inspector.data.tables.frame import typed_frame
from inspector.data.tables.rewrite import TakenRows, can_add_column, rewritten, with_new_column


def _recognises(source: DatasetSource) -> bool:
    return len(source.tables) == 1 if source.is_folder else source.json_members is None


def _read(source: DatasetSource) -> Listing:
    if source.is_folder and source.tables:
        source = source.at(source.tables[0])
    unread = replace(source)  # a copy without the file's bytes, which an import need not keep
    return Listing(
        source.table,
        (source.file.origin,),
        source.path.parent,
        write=partial(_write, unread),
        can_add_column=can_add_column(source.table, source.file),
        frames=lambda: [typed_frame(unread.file)],
    )


def _write(source: DatasetSource, correction: Correction, output: DatasetOutput) -> None:
    """A move is a new value in the partition column, so every row stays in its place."""
    table, rows = source.table, range(source.table.cells.height)
    if correction.new_column:
        output.write(
            source.path, with_new_column(table, source.file, correction.new_column, correction.after)
        )
    elif correction.is_new_split and not correction.edits and UNSPLIT in correction.touched:
        # With no header to name a new column in, each partition gets a file.
        whole = TableFile(source.path, UNSPLIT, rows, columns=tuple(table.cells.columns))
        PartitionTables([whole], [], lambda _: (source.file, table)).write(correction, output)
    elif not correction.is_empty:
        output.write(
            source.path, rewritten(TakenRows(table, source.file, correction.staying(rows), correction.edits))
        )


LAYOUT = DatasetLayout("table", _recognises, _read, {*TABLE_SUFFIXES, ".gz", ".zst"})
