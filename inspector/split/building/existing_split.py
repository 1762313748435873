"""A split file is one more source of cases. An import or a scan adds links to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import polars as pl

from inspector.base.errors import refusal
from inspector.base.jsonfile import top_level
from inspector.base.spelling import option
from inspector.data.cases import Cases, cases_in, with_group_columns
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.options import CaseOptions
from inspector.data.partitions import renamed
from inspector.data.tables.records import decode, records_table
from inspector.data.tables.text_table import numbered
from inspector.split.case_files import base_folder
from inspector.split.format.metadata import METADATA_VERSION, InventoryRecord
from inspector.split.format.read import split_from_members
from inspector.split.model import Split


@dataclass(frozen=True)
class ExistingSplit:
    """A split that links are added to. `members` are its top-level keys, unparsed."""

    members: dict[str, msgspec.Raw]
    split: Split


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitListing(Listing):
    earlier: ExistingSplit


def earlier_split(listing: Listing) -> ExistingSplit | None:
    """The split that the cases were listed from, if it was one."""
    return listing.earlier if isinstance(listing, SplitListing) else None


def cases_of(listing: Listing, options: CaseOptions) -> Cases:
    """The cases of a split or of a data set."""
    if (earlier := earlier_split(listing)) is None:
        return cases_in(listing, options)
    table, split = listing.table, earlier.split
    options = with_group_columns(table, options)
    for role, name in options.roles.items():
        if name not in (None, role):
            cause = f"The file is a split already, so {option(role)} cannot choose another column."
            raise refusal(table.file, cause, "Leave the option out, or import the table again.")
    codes = np.empty_like(split.partition)
    codes[split.rows] = split.partition
    partitions = renamed(table.file, split.partitions, codes, options.renames)
    roles = replace(
        options,
        id="id",
        partition="partition",
        label=None if split.labels is None else "label",
        path=None if split.paths is None else "path",
    )
    return Cases(listing, roles, table.cells["id"], partitions, partitions.notes)


def _read(source: DatasetSource) -> Listing:
    file = str(source.path)
    members = top_level(source.file.json, file)
    split = split_from_members(members, file)
    if split.metadata.version > METADATA_VERSION:
        raise refusal(
            file, "A newer Graph Inspector wrote this split.", "Update the program.", "inspector.version"
        )
    cases = decode(members["cases"], file)
    assert isinstance(cases, list)
    table = records_table(file, cases, numbered("cases[", pl.int_range(len(cases), eager=True), "]"))
    table = replace(table, is_in_order=_is_in_order(split, members))
    base = base_folder(split, split.metadata, source.path.parent)
    inventory = split.metadata.inventory or InventoryRecord()
    return SplitListing(
        table,
        (source.file.origin,),
        base,
        "id",
        "partition",
        has_row_order=False,
        more_paths=inventory.more_paths,
        compared=tuple(name for name in inventory.content if name in table.cells.columns) or None,
        earlier=ExistingSplit(members, split),
    )


def _is_in_order(split: Split, members: Mapping[str, object]) -> bool:
    """An export may lack cases that had a row, and only an import records how many there were."""
    imports = split.metadata.imports
    return imports[-1].rows == len(split) if imports else "components" not in members


SPLIT_LAYOUT = DatasetLayout("split", lambda source: "cases" in dict(source.json_members or ()), _read)
