"""Which column is the id, the partition, the label and the path, and which only count rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.layouts.listing import Listing
from inspector.data.names import ID, LABEL, PARTITION, PATH, UNSPLIT, folded
from inspector.data.options import CaseOptions
from inspector.data.paths import any_file_in
from inspector.data.tables import columns
from inspector.data.tables.text_table import TextTable

_NO_CLASS = r"^\s*[\[{]|\.\d|(\s.*){4}"  # a list, a measurement or a sentence
_INDEX_NAME = re.compile(r"unnamed\d*|indexlevel\d+|level\d+|index|idx|row(num(ber)?|id|names?)?")
_MIN_DISTINCT = 0.8  # columns tell rows apart if this share of the rows differ in them
_MIN_ROWS = 8  # in a shorter table, values say little about their column


def column_or_unsplit(table: TextTable, name: str | None) -> pl.Series:
    """A column of partitions. Without one, every row is in the partition of an unsplit data set."""
    return pl.repeat(UNSPLIT, table.cells.height, eager=True) if name is None else table.column(name)


def default_columns(listing: Listing) -> CaseOptions:
    """The columns that take each role unless an option names another."""
    table = listing.table
    partition = listing.partition or columns.only_usual_column(table.cells.columns, PARTITION)
    others = {partition, *table.binary, *table.resolved.values()}
    names = [name for name in table.cells.columns if name not in others]
    id_column = listing.id or columns.only_usual_column(names, ID)
    if id_column is None and not table.has_header and names:
        partitions = column_or_unsplit(table, partition)
        is_id = columns.looks_like_ids(table.column(names[0]), partitions, len(names) == 1)
        id_column = names[0] if is_id else None
    path = listing.path or _path_column(listing, names)
    label = _label_column(table, names)
    if label and not path and not table.binary and _tells_rows_apart(table, label, names, id_column):
        label = None
    return CaseOptions(id=id_column, partition=partition, label=label, path=path)


def _path_column(listing: Listing, names: list[str]) -> str | None:
    """One named `path` even if its files are missing, or a likely one of which some file is there."""
    if "path" in names:
        return "path"
    for name in (*columns.usual_columns(names, PATH), *columns.usual_columns(names, ID)):
        first = listing.table.column(name).head(100).drop_nulls()[:5]
        if any_file_in(listing.base, first.filter(first.str.contains(rf"{columns.FILE_NAME}|[/\\]"))):
            return name
    return None


def _label_column(table: TextTable, names: list[str]) -> str | None:
    """A `target` that differs in nearly every row is a translation or a measurement, and no class."""
    if not table.has_header and names and table.column(names[0]).head(20).str.starts_with("__label__").all():
        return names[0]  # as fastText marks it
    name = columns.only_usual_column(names, LABEL) if table.has_header or len(names) != 2 else names[1]
    if name is None or folded(name) == "label":
        return name
    cells = table.column(name)
    unlike_a_class = _NO_CLASS if table.has_header else rf"{_NO_CLASS}|\S\s+\S|{columns.FILE_NAME}"
    return None if cells.str.contains(unlike_a_class).any() and len(cells) < 2 * cells.n_unique() else name


def _tells_rows_apart(table: TextTable, label: str, names: list[str], id_column: str | None) -> bool:
    """In a table of `source`, `relation` and `target`, many different rows are equal without the target."""
    rest = [name for name in names if name not in (label, id_column)]
    if folded(label) == "label" or not rest or table.cells.height < _MIN_ROWS:
        return False
    # A text that is rated several times has a few classes, and they are its labels.
    if table.column(label).n_unique() <= 20 and any(
        table.column(name).head(20).str.contains(r"\s.*\s").any() for name in rest
    ):
        return False
    hashes = _row_hashes(table, rest)
    with_label = (hashes ^ table.column(label).hash()).n_unique()
    return with_label > _MIN_DISTINCT * len(hashes) and hashes.n_unique() < _MIN_DISTINCT * with_label


def with_roles(listing: Listing, options: CaseOptions) -> CaseOptions:
    """The options with each role's column as the table spells it. A role that no column has is None."""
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
    if "path" in roles:
        roles["path"] = table.resolved.get(roles["path"], roles["path"])
    plain = [name for name in names if name not in table.binary]
    for role, usual_names in (("id", ID), ("partition", PARTITION)):
        if role not in roles and len(rivals := columns.usual_columns(plain, usual_names)) > 1:
            raise columns.unclear_column_error(table.file, names, rivals, role)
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


def without_counters(table: TextTable, names: Sequence[str], partitions: pl.Series) -> list[str]:
    """The names less those of an index that pandas or R wrote, and of serial numbers under any name.

    A measurement can look like serial numbers, so those are dropped only if the rest tells rows apart.
    """
    whole = {name for name in names if table.column(name).head(50).str.contains(r"^\s*\d+(\.0)?\s*$").all()}
    kept = [name for name in names if name not in whole or not _is_index_name(table, name)]
    rest = [name for name in kept if name not in whole or not _is_serial(table.column(name), partitions)]
    if rest == kept or (rest and _row_hashes(table, rest).n_unique() > _MIN_DISTINCT * table.cells.height):
        return rest
    return kept


def _is_index_name(table: TextTable, name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(folded(name))) or (table.has_header and name == "column_1")


def _is_serial(cells: pl.Series, partitions: pl.Series) -> bool:
    """Whether the numbers have few gaps, and none recurs within a partition."""
    numbers = cells.str.strip_chars().cast(pl.Float64, strict=False)
    rows = pl.DataFrame({"number": numbers, "partition": partitions}).drop_nulls()
    if rows.height < _MIN_ROWS:
        return False
    spread = rows.select(pl.col("number").max() - pl.col("number").min()).item()
    return bool(rows.height / 20 <= spread < 1.5 * rows.height and not rows.is_duplicated().any())


def _row_hashes(table: TextTable, names: Sequence[str]) -> pl.Series:
    return pl.DataFrame({str(at): table.column(name) for at, name in enumerate(names)}).hash_rows()


def with_one_spelling(labels: pl.Series) -> pl.Series:
    """Labels that differ only in letter case or outer spaces get their commonest spelling.

    A single letter keeps its case, since `a` and `A` are two classes of handwriting.
    """
    counts = labels.to_frame("label").group_by("label", maintain_order=True).len()
    tidy = columns.tidy(pl.col("label"))
    key = pl.when(tidy.str.len_chars() > 1).then(tidy.str.to_lowercase()).otherwise(tidy)
    spelled = counts.sort("len", descending=True, maintain_order=True).select(
        "label", usual=pl.col("label").first().over(key)
    )
    other = spelled.filter(pl.col("label") != pl.col("usual"))
    return labels.replace(other["label"], other["usual"]) if other.height else labels
