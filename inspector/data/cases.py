"""The cases of an import: each column with its role, every id checked."""

from dataclasses import dataclass, field, replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.holes import Answer, Hole
from inspector.base.spelling import option
from inspector.base.words import listed
from inspector.data.column_roles import column_or_unsplit, with_one_spelling, with_roles
from inspector.data.files import relative_name
from inspector.data.ids import distinct_ids, numbered_ids
from inspector.data.inventory import Inventory, take_inventory
from inspector.data.layouts.listing import Listing
from inspector.data.names import UNSPLIT
from inspector.data.options import CaseOptions
from inspector.data.partitions import (
    Partitions,
    may_be_classes,
    one_partition_hole,
    partition_column_answers,
    partitions_in,
)
from inspector.data.paths import files_named
from inspector.data.tables import columns
from inspector.data.tables.columns import SOURCE, lookalike_warning, loose_key
from inspector.data.tables.text_table import Note, TextTable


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
        return column_or_unsplit(self.table, self.columns.partition)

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
    options = with_group_columns(listing.table, options)
    chosen = with_roles(listing, options)
    listing, label_notes = _with_labels_joined(listing, chosen.label)
    table = listing.table
    partitions = partitions_in(table, chosen.partition, options.renames)
    sources = column_or_unsplit(table, SOURCE if SOURCE in table.cells.columns else chosen.partition)
    sources = sources.fill_null("").str.strip_chars()
    named = (
        numbered_ids(sources) if chosen.id is None else distinct_ids(table, chosen.id, sources, options.ids)
    )
    notes = [*table.notes, *partitions.notes, *named.notes, *label_notes]
    inventory = _inventory(listing, chosen)
    holes = (
        *listing.holes,
        *inventory.holes,
        *_unread_holes(table, options),
        *_partition_holes(listing, options, chosen, partitions),
    )
    return Cases(
        listing, chosen, named.ids, partitions, tuple(notes), named.own, named.sameness, holes, inventory
    )


def _with_labels_joined(listing: Listing, column: str | None) -> tuple[Listing, list[Note]]:
    """The listing with one spelling of each label, and notes on the spellings."""
    if column is None:
        return listing, []
    table, labels = listing.table, with_one_spelling(listing.table.column(column))
    notes = lookalike_warning(labels, loose_key(pl.first()), "labels")
    if len(changed := (labels != table.column(column)).arg_true()):
        old, new = table.column(column)[changed[0]], labels[changed[0]]
        notes.append(
            Note(f"Labels that differ only in letter case or spaces are one, such as {listed([new, old])}.")
        )
        cells = table.cells.clone().replace_column(table.cells.get_column_index(column), labels.alias(column))
        listing = replace(listing, table=replace(table, cells=cells))
    return listing, notes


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


def _unread_holes(table: TextTable, options: CaseOptions) -> list[Hole]:
    """For the parts of a file that were passed over. Each has a name by which it can be ignored."""
    return [
        Hole(
            "unread-part",
            f"{note.text} That part could hold cases. "
            f"If it holds none, give {option('ignore', note.unread)}.",
            (Answer("It holds no case", (("ignore", note.unread),)),),
            note.unread,
        )
        for note in table.notes
        if note.unread and note.unread not in options.ignore
    ]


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
        raise refusal(table.file, "The data set lists no case.", "Check that it was saved or copied whole.")
    groups = (columns.named_column(table.file, table.cells.columns, name, "group") for name in options.groups)
    if options.gap is not None and options.time is None:
        raise refusal("", f"{option('gap')} needs a column of times.", f"Add {option('time', 'COL')}.")
    time = options.time and columns.named_column(table.file, table.cells.columns, options.time, "time")
    return replace(options, groups=tuple(dict.fromkeys(groups)), time=time)
