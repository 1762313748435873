"""One table with a column of ids for each partition, as CLAM writes its splits."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import partition_in
from inspector.data.tables.columns import missing
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import TextTable

_INDEX_NAMES = ("column_1", "Unnamed: 0", "__index_level_0__", "index")


def _partition_columns(table: TextTable) -> list[str]:
    return [name for name in table.cells.columns if name not in _INDEX_NAMES]


def _recognises(source: DatasetSource) -> bool:
    """Columns of True and False say where each row is, and hold no ids."""
    if source.is_folder or source.json_members is not None:
        return False
    names = _partition_columns(source.table)
    return len(names) > 1 and all(
        partition_in(name) and not source.table.column(name).str.contains("(?i)^(true|false)$").any()
        for name in names
    )


def _read(source: DatasetSource) -> Listing:
    table, frames = source.table, []
    for name in _partition_columns(table):
        # pandas pads a short column with NaN, which makes its whole numbers floats.
        ids = table.column(name).str.replace(r"^(\d+)\.0$", "${1}")
        cells = pl.DataFrame(
            {"id": ids, "text": table.column(name), "place": f"{quoted(name)}, " + table.places}
        )
        frames.append(cells.filter(~missing(ids)).with_columns(partition=pl.lit(name)))
    cells = pl.concat(frames)
    cases = TextTable(
        table.file, cells.select("id", "partition"), cells["place"], notes=table.notes, is_in_order=False
    )
    write = partial(_write, replace(source), cells["text"].to_list())
    return Listing(
        cases, (source.file.origin,), source.path.parent, "id", "partition", write=write, editable=()
    )


def _write(source: DatasetSource, ids: list[str], correction: Correction, output: DatasetOutput) -> None:
    if correction.is_empty:
        return
    table, kept = source.table, correction.staying(range(len(ids)))
    names = correction.partitions(_partition_columns(table))
    lists = [
        [ids[row] for row in (*kept, *correction.arriving(name)) if correction.after[row] == name]
        for name in names
    ]
    cells = pl.DataFrame(list(zip_longest(*lists)), dict.fromkeys(names, pl.String), orient="row")
    if correction.is_new_split:  # The header changes, so the file is written anew.
        if table.dialect is None:
            cause = "Only a CSV or TSV file with a column for each partition can get new partitions."
            raise refusal(source.path, cause, "Save it as CSV.")
        output.write(source.path, source.file.stored(cells.write_csv(separator=table.dialect.separator)))
        return
    numbers = pl.int_range(cells.height, eager=True).cast(pl.String)
    cells = cells.hstack([numbers.alias(name) for name in table.cells.columns if name not in names])
    rows = TakenRows(TextTable(table.file, cells, numbers), None, range(cells.height))
    output.write(source.path, rewritten(TakenRows(table, source.file, []), [rows]))


LAYOUT = DatasetLayout("columns", _recognises, _read)
