"""The cases of an import: each column with its role, every id checked."""

from dataclasses import dataclass, field, replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.files import relative_name
from inspector.data.ids import distinct_ids, numbered_ids
from inspector.data.inventory import Inventory, take_inventory
from inspector.data.layouts.listing import Listing
from inspector.data.names import ID, LABEL, PARTITION, PATH, UNSPLIT
from inspector.data.options import CaseOptions
from inspector.data.partitions import (
    Partitions,
    may_be_classes,
    one_partition_hole,
    partition_column_answers,
    partitions_in,
)
from inspector.data.paths import any_file_in, files_named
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
    inventory: Inventory = field(default_factory=Inventory)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def table(self) -> TextTable:
        return self.listing.table

    @property
    def has_partitions(self) -> bool:
        return self.partitions.names != (UNSPLIT,)

    @property
    def stated_partitions(self) -> pl.Series:
        """Each case's partition as the source spells it, before any is renamed or joined."""
        return _column_or_unsplit(self.table, self.columns.partition)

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
    partitions = partitions_in(table, chosen.partition, options.renames)
    sources = _column_or_unsplit(table, SOURCE if SOURCE in table.cells.columns else chosen.partition)
    sources = sources.fill_null("").str.strip_chars()
    named = (
        numbered_ids(sources) if chosen.id is None else distinct_ids(table, chosen.id, sources, options.ids)
    )
    notes = [*table.notes, *partitions.notes, *named.notes]
    if chosen.label:
        notes += lookalike_warning(table.column(chosen.label), loose_key(pl.first()), "labels")
    inventory = _inventory(listing, chosen)
    holes = (*listing.holes, *inventory.holes, *_partition_holes(listing, options, chosen, partitions))
    return Cases(
        listing, chosen, named.ids, partitions, tuple(notes), named.own, named.sameness, holes, inventory
    )


def _column_or_unsplit(table: TextTable, name: str | None) -> pl.Series:
    return pl.repeat(UNSPLIT, table.cells.height, eager=True) if name is None else table.column(name)


def _inventory(listing: Listing, chosen: CaseOptions) -> Inventory:
    """The files that cases name are their content, and then the tables that were read are an index."""
    source, roles = listing.files, listing.roles
    read = {relative_name(origin.path, source.folder) for origin in listing.origins if origin.path}
    read.difference_update(roles.content, roles.companions, roles.index)
    named: list[str] = []
    if chosen.path and len(source.names) > len(read):
        for name in (chosen.path, *listing.more_paths):
            named += files_named(listing.table.column(name), listing.base, source.folder, source.names)
    content, index = (named, read) if named or chosen.path else (read, ())
    return take_inventory(
        source, replace(roles, content=[*roles.content, *content], index=[*roles.index, *index])
    )


def _partition_holes(
    listing: Listing, options: CaseOptions, chosen: CaseOptions, partitions: Partitions
) -> list[Hole]:
    if len(partitions.filled) < 2:
        answers = [*listing.ways_to_divide, *partition_column_answers(listing.table)]
        return [one_partition_hole(partitions.filled[0], answers)]
    is_keyed_by_user = listing.location is None and listing.partition is not None  # a mapping of frames
    if is_keyed_by_user or options.partition or options.files or options.renames or options.layout:
        return []
    return may_be_classes(partitions, None if listing.partition else chosen.partition)


def with_group_columns(table: TextTable, options: CaseOptions) -> CaseOptions:
    """The options with the group columns as the table spells them. An empty table is refused."""
    if table.cells.is_empty():
        raise refusal(table.file, "Lists no case.", "Check that it was saved or copied whole.")
    groups = (columns.named_column(table.file, table.cells.columns, name, "group") for name in options.groups)
    if options.gap is not None and options.time is None:
        raise refusal("", f"{option('gap')} needs a column of times.", f"Add {option('time', 'COL')}.")
    time = options.time and columns.named_column(table.file, table.cells.columns, options.time, "time")
    return replace(options, groups=tuple(dict.fromkeys(groups)), time=time)


def default_columns(listing: Listing) -> CaseOptions:
    """The columns that take each role unless an option names another."""
    table = listing.table
    partition = listing.partition or columns.only_usual_column(table.cells.columns, PARTITION)
    names = [name for name in table.cells.columns if name != partition and name not in table.binary]
    id_column = listing.id or columns.only_usual_column(names, ID)
    if id_column is None and not table.has_header and names:
        is_id = columns.looks_like_ids(
            table.column(names[0]), _column_or_unsplit(table, partition), len(names) == 1
        )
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
    if "partition" not in roles and len(rivals := columns.usual_columns(names, PARTITION)) > 1:
        raise columns.unclear_column_error(table.file, names, rivals, "partition")
    if "id" in roles and roles["id"] == roles.get("partition"):
        cause = f"{quoted(roles['id'])} cannot be both the id and the partition."
        raise refusal(table.file, cause, f"Check {option('id')} and {option('partition')}.")
    return replace(
        options,
        id=roles.get("id"),
        partition=roles.get("partition"),
        label=roles.get("label"),
        path=roles.get("path"),
    )
