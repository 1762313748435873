"""A split file, to add links to."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.jsonfile import top_level
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, ExistingSplit, Listing
from inspector.data.tables.records import decode, records_table
from inspector.data.tables.text_table import numbered
from inspector.split.case_files import base_folder
from inspector.split.format.metadata import METADATA_VERSION
from inspector.split.format.read import split_from_members
from inspector.split.model import Split


def _read(source: DatasetSource) -> Listing:
    file = str(source.path)
    members = top_level(source.file.json, file)
    split = split_from_members(members, file)
    if split.metadata.version > METADATA_VERSION:
        raise refusal(
            file, "Was written by a newer Graph Inspector.", "Update the program.", "inspector.version"
        )
    cases = decode(members["cases"], file)
    assert isinstance(cases, list)
    table = records_table(file, cases, numbered("cases[", pl.int_range(len(cases), eager=True), "]"))
    table = replace(table, is_in_order=_is_in_order(split, members))
    base = base_folder(split, split.metadata, source.path.parent)
    return Listing(table, (source.file.origin,), base, "id", "partition", ExistingSplit(members, split))


def _is_in_order(split: Split, members: Mapping[str, object]) -> bool:
    """An export may lack cases that had a row, and only an import records how many there were."""
    imports = split.metadata.imports
    return imports[-1].rows == len(split) if imports else "components" not in members


LAYOUT = DatasetLayout("split", lambda source: "cases" in dict(source.json_members or ()), _read)
