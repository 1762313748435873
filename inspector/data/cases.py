"""The cases of an import: each column with its role, every id checked."""

from dataclasses import dataclass, replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.ids import distinct_ids, numbered_ids
from inspector.data.layouts.listing import Listing
from inspector.data.names import ID, LABEL, PARTITION, PATH
from inspector.data.options import CaseOptions
from inspector.data.partitions import Partitions, partitions_in
from inspector.data.paths import any_file_in
from inspector.data.tables import columns
from inspector.data.tables.columns import SOURCE, lookalike_warning, loose_key
from inspector.data.tables.text_table import Note, TextTable

_NO_CLASS = r"^\s*[\[{]|\.\d|(\s.*){4}"  # a list, a measurement or a sentence


@dataclass(frozen=True, eq=False)
class Cases:
    """Cases are numbered by row. `columns` are the options, with names spelled as in the table."""

    listing: Listing
    columns: CaseOptions
    ids: pl.Series
    partitions: Partitions
    notes: tuple[Note, ...]
    # If ids had to be made distinct: the source's own, and a value that is equal where they mean one thing.
    own_ids: pl.Series | None = None
    sameness: pl.Series | None = None
    holes: tuple[Hole, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def table(self) -> TextTable:
        return self.listing.table

    @property
    def sources(self) -> pl.Series:
        """The table that each case came from: by Splink's column, or else its partition."""
        if SOURCE in self.table.cells.columns:
            return self.table.column(SOURCE).fill_null("")
        return self.partitions.column

    @property
    def paths(self) -> pl.Series | None:
        return None if self.columns.path is None else self.table.column(self.columns.path)


def cases_in(listing: Listing, options: CaseOptions) -> Cases:
    """Give each column its role, and check the ids and the partitions."""
    table, options = listing.table, with_group_columns(listing.table, options)
    chosen = _with_roles(listing, options)
    assert chosen.partition is not None
    partitions = partitions_in(table, chosen.partition, options.renames)
    sources = (
        table.column(SOURCE if SOURCE in table.cells.columns else chosen.partition)
        .fill_null("")
        .str.strip_chars()
    )
    named = (
        numbered_ids(sources) if chosen.id is None else distinct_ids(table, chosen.id, sources, options.ids)
    )
    notes = [*table.notes, *partitions.notes, *named.notes]
    if chosen.label:
        notes += lookalike_warning(table.column(chosen.label), loose_key(pl.first()), "labels")
    return Cases(
        listing, chosen, named.ids, partitions, tuple(notes), named.own, named.sameness, listing.holes
    )


def with_group_columns(table: TextTable, options: CaseOptions) -> CaseOptions:
    """The options with the group columns as the table spells them. An empty table is refused."""
    if table.cells.is_empty():
        raise refusal(table.file, "Lists no case.", "Check that it was saved or copied whole.")
    groups = (columns.named_column(table.file, table.cells.columns, name, "group") for name in options.groups)
    return replace(options, groups=tuple(dict.fromkeys(groups)))


def default_columns(listing: Listing) -> CaseOptions:
    """The columns that take each role unless an option names another."""
    table = listing.table
    partition = listing.partition or columns.only_usual_column(table.cells.columns, PARTITION)
    names = [name for name in table.cells.columns if name != partition and name not in table.binary]
    id_column = listing.id or columns.only_usual_column(names, ID)
    if id_column is None and not table.has_header and partition and names:
        is_id = columns.looks_like_ids(table.column(names[0]), table.column(partition), len(names) == 1)
        id_column = names[0] if is_id else None
    path = listing.path or _path_column(listing, names, id_column)
    return CaseOptions(id=id_column, partition=partition, label=_label_column(table, names), path=path)


def _path_column(listing: Listing, names: list[str], id_column: str | None) -> str | None:
    """One named `path`, or else a likely one whose files are there."""
    if "path" in names:
        return "path"
    for name in filter(None, (columns.only_usual_column(names, PATH), id_column)):
        first = listing.table.column(name).drop_nulls()[:5]
        if any_file_in(
            listing.base, first if name != id_column else first.filter(first.str.contains(columns.FILE_NAME))
        ):
            return name
    return None


def _label_column(table: TextTable, names: list[str]) -> str | None:
    """A `target` that differs in nearly every row is a translation or a measurement, and no class."""
    name = columns.only_usual_column(names, LABEL) if table.has_header or len(names) != 2 else names[1]
    if name in (None, "label"):
        return name
    cells = table.column(str(name))
    unlike_a_class = _NO_CLASS if table.has_header else rf"{_NO_CLASS}|\S\s+\S|{columns.FILE_NAME}"
    return None if cells.str.contains(unlike_a_class).any() and len(cells) < 2 * cells.n_unique() else name


def _with_roles(listing: Listing, options: CaseOptions) -> CaseOptions:
    """The options with each role's column as the table spells it. Where rows have no id, that is None."""
    table, usual = listing.table, default_columns(listing)
    names = table.cells.columns
    given = {
        role: columns.named_column(table.file, names, name, role)
        for role, name in options.roles.items()
        if name is not None
    }
    # A column that is asked for in one role is not guessed for another, but ids can be paths.
    guessed = {
        role: name
        for role, name in usual.roles.items()
        if name
        and (name not in given.values() or (role in ("id", "path") and name != given.get("partition")))
    }
    roles = guessed | given
    if (
        "id" not in roles
        and len(rivals := columns.usual_columns([name for name in names if name not in table.binary], ID)) > 1
    ):
        raise columns.unclear_column_error(table.file, names, rivals, "id")
    roles["partition"] = columns.required_column(
        table.file, names, roles.get("partition"), PARTITION, "partition"
    )
    if roles.get("id") == roles["partition"]:
        cause = f"{quoted(roles['partition'])} cannot be both the id and the partition."
        raise refusal(table.file, cause, f"Check {option('id')} and {option('partition')}.")
    return replace(
        options,
        id=roles.get("id"),
        partition=roles["partition"],
        label=roles.get("label"),
        path=roles.get("path"),
    )
