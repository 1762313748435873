"""Which reader the cases get."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.jsonfile import object_members
from inspector.split.importing.cases.folder import read_folder
from inspector.split.importing.cases.listing import Listing, expected_cases
from inspector.split.importing.cases.lists import read_lists
from inspector.split.importing.cases.split_file import read_split_file
from inspector.split.importing.options import CaseOptions
from inspector.split.importing.source import open_source
from inspector.split.importing.tables.formats import read_table
from inspector.split.importing.tables.frame import frame_table
from inspector.split.importing.tables.records import is_json_lines


def read_listing(
    cases: Path | pl.DataFrame, options: CaseOptions, other_uses: Collection[Path] = ()
) -> Listing:
    if isinstance(cases, pl.DataFrame):
        table, origin = frame_table(cases, expected_cases(options))
        return Listing(table, (origin,), Path())
    if cases.is_dir():
        return read_folder(cases, options, other_uses)
    source = open_source(cases, options.encoding)
    if source.is_json and source.starts_like(r"\{") and not is_json_lines(source):
        text = source.json
        members = object_members(text, cases)
        if any(name == "cases" for name, _ in members):
            return read_split_file(source, text)
        return read_lists(source, members)
    if source.starts_like(">"):
        raise refusal(
            cases,
            "Holds sequences or clusters, not a table of cases.",
            "Give a table with an id and a partition column.",
        )
    return Listing(read_table(source, expected_cases(options)), (source.origin,), cases.parent)
