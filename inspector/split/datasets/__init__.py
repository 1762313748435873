"""The ways in which data sets are stored. A layout is one module here and one entry in `LAYOUTS`."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from inspector.base.errors import explained_os_errors, refusal
from inspector.split.datasets import folders, json_lists, split_file, table, tables
from inspector.split.datasets.listing import DatasetSource, Listing, case_table_hints
from inspector.split.import_options import CaseOptions
from inspector.split.tables.frame import frame_table

# The first that recognises a source reads it. No source fits two of these.
LAYOUTS = [folders.LAYOUT, tables.LAYOUT, split_file.LAYOUT, json_lists.LAYOUT, table.LAYOUT]


def read_listing(cases: Path | pl.DataFrame, options: CaseOptions, link_files: Collection[Path]) -> Listing:
    if isinstance(cases, pl.DataFrame):
        cells, origin = frame_table(cases, case_table_hints(options))
        return Listing(cells, (origin,), Path())
    source = DatasetSource(cases, options, link_files)
    with explained_os_errors(cases, "read", "Check the path and its permissions."):
        for layout in LAYOUTS:
            if layout.recognises(source):
                return layout.read(source)
    hint = "Give it a subfolder or a table for each partition, or import one table with a partition column."
    raise refusal(cases, "Holds neither two subfolders nor two tables.", hint)
