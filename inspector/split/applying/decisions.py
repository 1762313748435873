"""From a corrected split to what changes in each row of its source."""

from dataclasses import dataclass, replace

import polars as pl

from inspector.base.codes import NONE, codes_in
from inspector.base.errors import refusal
from inspector.base.words import counted, free_name, quoted, shown
from inspector.data.cases import Cases
from inspector.data.layouts.output import Correction
from inspector.data.partitions import renamed
from inspector.split.applying.source import recorded_options
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.model import Categories
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class RowDecisions:
    """`rows` has a row for each case of the source, with the columns `before`, `after` and `label`.

    Partitions are spelled as in the source. `after` is null for an excluded case, and `label` for one
    that keeps its label. A new split may have partitions that the source lacks.
    """

    cases: Cases
    rows: pl.DataFrame
    is_new_split: bool = False
    new_column: str | None = None  # the column of partitions that a table gets

    @classmethod
    def of_new_split(cls, cases: Cases, after: pl.Series, column: str = "split") -> "RowDecisions":
        """`after` has each case's partition, or null. A table gets `column`, which is split or fold, unless
        it has a column of partitions of that sort already.
        """
        rows = pl.DataFrame({"before": cases.stated_partitions, "after": after.cast(pl.String)})
        own = cases.columns.partition
        is_other_sort = own is None or ("fold" in own.lower()) != (column == "fold")
        needs_column = is_other_sort and cases.listing.can_add_column
        new_column = free_name(column, cases.table.cells.columns) if needs_column else None
        return cls(cases, rows.with_columns(label=pl.lit(None, pl.String)), True, new_column)

    @property
    def is_moved(self) -> pl.Series:
        return (self.rows["before"] != self.rows["after"]).fill_null(False)

    @property
    def sizes(self) -> dict[str, int]:
        counts = dict(self.rows["after"].drop_nulls().value_counts().rows())
        names = self.rows["after" if self.is_new_split else "before"].drop_nulls().unique(maintain_order=True)
        return {name: counts.get(name, 0) for name in names}

    def correction(self) -> Correction:
        """Where the partition is a cell of the row, and not its file, a move edits that cell."""
        cases, rows = self.cases, self.rows
        listing, column = cases.listing, cases.columns.partition
        edits = {
            row: {str(cases.columns.label): rows["label"][row]}
            for row in rows["label"].is_not_null().arg_true()
        }
        before, after = rows["before"], rows["after"]
        if column and column != listing.partition and not self.new_column:
            for row in self.is_moved.arg_true():
                edits.setdefault(row, {})[column] = after[row]
            before = (
                cases.table.column(listing.partition)
                if listing.partition
                else pl.repeat("", len(cases), eager=True)
            )
            after = before.set(after.is_null(), None)
        for row, cells in edits.items():
            for name in cells:
                if name not in (cases.table.cells.columns if listing.editable is None else listing.editable):
                    what = "partition" if name == column else "label"
                    cause = f"{quoted(cases.ids[row])} has a new {what}, which this layout has no place for."
                    raise refusal(
                        cases.table.file,
                        cause,
                        "Boxes and masks are never edited: undo that decision, or exclude the case.",
                    )
        return Correction(before.to_list(), after.to_list(), edits, self.is_new_split, self.new_column)

    def notes(self) -> list[str]:
        """A moved case keeps its id, which its new partition may have already."""
        if self.cases.own_ids is None:
            return []
        pairs = pl.DataFrame({"id": self.cases.own_ids, "after": self.rows["after"]})
        twice = pairs.filter(pairs.is_duplicated() & self.is_moved)
        if twice.is_empty():
            return []
        name, partition = twice.row(0)
        return [
            f"{counted(twice.height, 'moved case has', 'moved cases have')} an id "
            f"that the new partition has too, such as {quoted(name)} in {shown(partition)}."
        ]


def row_decisions(cases: Cases, state: SplitState) -> RowDecisions:
    """What the review decided for each row of the source."""
    corrected, partitions = state.split, cases.partitions
    for record in corrected.metadata.imports[1:]:
        partitions = renamed(
            cases.table.file, partitions.names, partitions.codes, recorded_options(record).renames
        )
    found = codes_in(cases.ids, corrected.ids)
    at = pl.Series(found).set(pl.Series((found == NONE) | (state.partition[found] == EXCLUDED)), None)
    rows = pl.DataFrame(
        {
            "before": cases.stated_partitions,
            "then": partitions.column,
            "now": pl.Series(corrected.partitions).gather(state.partition).gather(at),
        }
    )
    labels = _new_labels(cases, state.labels, at)
    if (draw := corrected.metadata.draw) and rows["now"].drop_nulls().is_in(draw.partitions).all():
        drawn = RowDecisions.of_new_split(cases, rows["now"], draw.column)
        return replace(drawn, rows=drawn.rows.with_columns(label=labels))
    # Where --map merged partitions, a moved case goes to the largest of them.
    sizes = rows.group_by("then", "before", maintain_order=True).len().sort("len", maintain_order=True)
    spelling = dict(sizes.select("then", "before").rows())
    if unknown := set(rows["now"].drop_nulls().unique()).difference(spelling):
        cause = f"The data set has no partition {quoted(min(unknown))}, which the corrected split uses."
        raise refusal(cases.table.file, cause, "Add the partition to the data set, and import it again.")
    after = pl.when(pl.col("now") == pl.col("then")).then("before").otherwise(pl.col("now").replace(spelling))
    return RowDecisions(cases, rows.select("before", after=after, label=labels))


def _new_labels(cases: Cases, labels: Categories | None, at: pl.Series) -> pl.Series:
    """`at` is each row's case in the split, and null where the case is excluded."""
    if labels is None:
        return pl.repeat(None, len(cases), dtype=pl.String, eager=True)
    new = labels.column().fill_null("").gather(at)
    column = cases.columns.label
    old = cases.table.column(column).fill_null("") if column else pl.repeat("", len(cases), eager=True)
    return new.set((new == old).fill_null(True), None)
