"""One table with a row for each case and a partition column."""

from dataclasses import replace
from functools import partial

from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.tables import TABLE_SUFFIXES
from inspector.data.tables.frame import typed_frame
from inspector.data.tables.rewrite import TakenRows, rewritten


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
        frames=lambda: [typed_frame(unread.file)],
    )


def _write(source: DatasetSource, correction: Correction, output: DatasetOutput) -> None:
    """A move is a new value in the partition column, so every row stays in its place."""
    if not correction.is_empty:
        rows = correction.staying(range(source.table.cells.height))
        output.write(source.path, rewritten(TakenRows(source.table, source.file, rows, correction.edits)))


LAYOUT = DatasetLayout("table", _recognises, _read, {*TABLE_SUFFIXES, ".gz", ".zst"})
