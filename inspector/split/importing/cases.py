"""The cases of an import: each column with its role, every id checked."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from inspector.base.errors import MOST_FAULTS, Fault, InputError, refusal
from inspector.base.jsonfile import LONE_SURROGATE
from inspector.base.words import counted, free_name, listed, quoted
from inspector.split.datasets.listing import ExistingSplit, Listing
from inspector.split.import_options import CaseOptions
from inspector.split.importing.partitions import Partitions, partitions_in, renamed
from inspector.split.model import BLANK
from inspector.split.tables import columns
from inspector.split.tables.columns import SOURCE, lookalike_warning, loose_key
from inspector.split.tables.table import Note, TextTable, warning

_EXPONENT = r"^\d([.,]\d+)?E\+\d+$"
_EXPONENT_HINT = "A spreadsheet seems to have turned long ids into numbers: export them again as text."


@dataclass(frozen=True, eq=False)
class Cases:
    """Cases are numbered by row. `columns` are the options, with names spelled as in the table."""

    listing: Listing
    columns: CaseOptions
    ids: pl.Series
    partitions: Partitions
    notes: tuple[Note, ...]
    # The original ids, if some had to be prefixed with their source to make them distinct.
    own_ids: pl.Series | None = None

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
        earlier = self.listing.earlier
        name = self.columns.path if earlier is None else None if earlier.split.paths is None else "path"
        return None if name is None else self.table.column(name)


def cases_in(listing: Listing, options: CaseOptions, per_source: bool = False) -> Cases:
    """With `per_source`, a link file says which source each id belongs to, so two sources may share an id."""
    table = listing.table
    if table.cells.is_empty():
        raise refusal(table.file, "Lists no case.", "Check that it was saved or copied whole.")
    groups = tuple(
        dict.fromkeys(
            columns.named_column(table.file, table.cells.columns, name, "--group") for name in options.groups
        )
    )
    options = replace(options, groups=groups)
    if listing.earlier:
        return _earlier_cases(listing, listing.earlier, options)
    required = partial(columns.required_column, table.file, table.cells.columns)
    id_column = required(listing.id if options.id is None else options.id, columns.ID, "--id")
    asked = listing.partition if options.partition is None else options.partition
    partition = required(asked, columns.PARTITION, "--partition")
    label, path = _optional(table, options.label, "label"), _optional(table, options.path, "path")
    if id_column == partition:
        raise refusal(
            table.file,
            f"{quoted(partition)} cannot be both the id and the partition.",
            "Check --id and --partition.",
        )
    ids = table.column(id_column).fill_null("")
    table.refuse_rows(ids.str.contains(BLANK), "The id is blank.", "Fill it in, or remove the row.")
    table.refuse_rows(ids.str.contains(LONE_SURROGATE), "The id holds half a character.", "Rename it.")
    partitions = partitions_in(table, partition, options.renames)
    notes = [*table.notes, *partitions.notes, *_id_warnings(ids)]
    own_ids = None
    if per_source and ids.n_unique() < len(ids):
        source = table.column(SOURCE if SOURCE in table.cells.columns else partition).fill_null("")
        own_ids, ids = ids, (source.str.strip_chars() + "/" + ids).zip_with(ids.is_duplicated(), ids)
        id_column = free_name("id", table.cells.columns)
        listing = replace(listing, table=replace(table, cells=table.cells.hstack([ids.alias(id_column)])))
        notes.append(
            Note(
                f"An id that sources share has its source before it: {quoted(ids.filter(ids != own_ids)[0])}."
            )
        )
    _refuse_repeats(table, ids, partitions)
    if label:
        notes += lookalike_warning(table.column(label), loose_key(pl.first()), "labels")
    chosen = replace(options, id=id_column, partition=partition, label=label, path=path)
    return Cases(listing, chosen, ids, partitions, tuple(notes), own_ids)


def _earlier_cases(listing: Listing, earlier: ExistingSplit, options: CaseOptions) -> Cases:
    file, split = listing.table.file, earlier.split
    for role in options.roles:
        if options.flags().get(role, role) != role:
            cause = f"Is a split already, so --{role} cannot choose another column."
            raise refusal(file, cause, "Leave the option out, or import the table again.")
    codes = np.empty_like(split.partition)
    codes[split.rows] = split.partition
    partitions = renamed(file, split.partitions, codes, options.renames)
    notes = list(partitions.notes)
    if np.count_nonzero(partitions.sizes) < 2:
        notes.append(warning("Every case is in one partition, so no leak can show."))
    return Cases(
        listing,
        replace(options, id="id", partition="partition"),
        listing.table.cells["id"],
        partitions,
        tuple(notes),
    )


def _optional(table: TextTable, given: str | None, key: str) -> str | None:
    """Without the option, a column named exactly `label` or `path` takes that role."""
    if given is None:
        return key if key in table.cells.columns else None
    return columns.named_column(table.file, table.cells.columns, given, f"--{key}")


def _refuse_repeats(table: TextTable, ids: pl.Series, partitions: Partitions) -> None:
    if ids.n_unique() == len(ids):
        return
    rows = pl.DataFrame({"id": ids, "partition": partitions.codes, "place": table.places})
    repeats = (
        rows.filter(pl.col("id").is_duplicated())
        .group_by("id", maintain_order=True)
        .agg(
            pl.col("partition").unique(maintain_order=True),
            pl.col("place"),
            first_places=pl.col("place").filter(pl.col("partition").is_first_distinct()),
        )
        .with_columns(leaks=pl.col("partition").list.len() > 1)
        .sort("leaks", descending=True, maintain_order=True)
    )
    faults = []
    if leaks := int(repeats["leaks"].sum()):
        cause = f"{counted(leaks, 'id is', 'ids are')} in more than one partition, which is itself a leak."
        hint = (
            "Keep each in one partition. If the partitions only number their cases alike, "
            "make the ids distinct."
        )
        faults.append(Fault("", cause, hint))
    for name, codes, places, first_places, is_leak in repeats.head(MOST_FAULTS).iter_rows():
        where = (
            f"is in {listed([partitions.names[code] for code in codes])}"
            if is_leak
            else f"is listed {len(places):,} times"
        )
        hint = "" if is_leak else "Keep one row, or name a column of distinct ids with --id."
        if pl.Series([name]).str.contains(_EXPONENT)[0]:
            hint = _EXPONENT_HINT
        faults.append(
            Fault(" and ".join(first_places[:5] if is_leak else places[:2]), f"{quoted(name)} {where}.", hint)
        )
    raise InputError(table.file, faults, repeats.height + bool(leaks))


def _id_warnings(ids: pl.Series) -> list[Note]:
    notes = []
    if len(odd := ids.filter(ids.str.contains(_EXPONENT))):
        notes.append(warning(f"Some ids read like {quoted(odd[0])}. {_EXPONENT_HINT}"))
    if len(odd := ids.filter(ids.str.contains(r"[\r\n]"))):
        notes.append(
            warning(f"The id {quoted(odd[0])} spans lines: a stray quote may have joined several rows.")
        )
    return notes
