"""A model's predictions as one number for each case of a partition, and the rows that could not be used."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import Indices
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.data.layouts.in_memory import as_polars
from inspector.data.names import ID, tier
from inspector.data.tables import columns, read_table
from inspector.data.tables.frame import frame_table
from inspector.data.tables.input_file import open_source
from inspector.data.tables.text_table import TableHints, TextTable
from inspector.evidence.link_files.parsed import scores_in
from inspector.review.options import ScoreOptions
from inspector.split.model import Split
from inspector.split.repair.problem import evaluation_partitions

PREDICTIONS_FOLDER = "predictions/"
_VERSION = 1
_PREDICTION = (
    tier("prediction"),
    tier("predictions predicted pred y_pred predicted_label"),
)
_TRUTHS = {"true": "1", "false": "0"}


class Predictions(msgspec.Struct, frozen=True):
    """A model's predictions, as a review stores them."""

    version: int
    name: str
    sha256: str
    partition: str
    metric: str | None  # the column that is averaged; None for accuracy
    values: dict[str, float]  # by id
    missing: list[str]  # cases that have no usable row
    unknown: list[str]  # ids of no case
    repeated: list[str]
    notes: list[str]

    @property
    def faults(self) -> list[str]:
        kinds = (
            (self.missing, "case has", "cases have", "no usable prediction, and the score leaves that out"),
            (self.unknown, "id is", "ids are", "not in the split"),
            (
                self.repeated,
                "id has",
                "ids have",
                "several rows, which count once if they agree, and else not at all",
            ),
        )
        return [
            f"{counted(len(ids), one, many)} {what}: {listed(ids, 10)}."
            for ids, one, many, what in kinds
            if ids
        ]

    def attachment(self) -> dict[str, bytes]:
        """A review keeps each under the time that it was added, and the latest counts."""
        return {f"{PREDICTIONS_FOLDER}{datetime.now(UTC):%Y%m%dT%H%M%S%f}.json": msgspec.json.encode(self)}

    @property
    def remark(self) -> str:
        """The note that the trail gets when the predictions are added."""
        return (
            f"Added the predictions {quoted(self.name)} for {quoted(self.partition)}, SHA-256 {self.sha256}."
        )


def attached_predictions(split: Split, attachments: Mapping[str, bytes]) -> Predictions | None:
    """The latest predictions that a review holds, if it holds any."""
    if not (name := max((name for name in attachments if name.startswith(PREDICTIONS_FOLDER)), default="")):
        return None
    try:
        stored = msgspec.json.decode(attachments[name], type=Predictions)
    except msgspec.DecodeError as error:
        raise refusal(name, f"The file holds no predictions ({error}).", "Add them again.") from error
    if stored.version > _VERSION:
        raise refusal(name, "A later release stored these predictions.", "Upgrade to open them.")
    if stored.partition not in split.partitions or NONE in split.cases_of(list(stored.values)):
        raise refusal(name, "These predictions are for another split.", "Add them again.")
    return stored


def prediction_table(given: object, options: ScoreOptions) -> tuple[TextTable, str]:
    """The table of a file or a frame, and its SHA-256."""
    names = filter(None, (options.id, options.prediction, options.metric))
    hints = TableHints(
        columns.vocabulary(names, ID, _PREDICTION), limits.MAX_CASES, is_wide=False, header=True
    )
    if not isinstance(given, Path):
        table, origin = frame_table(as_polars(given), hints)
        return table, origin.sha256
    source = open_source(given, options.encoding)
    return read_table(source, hints), source.origin.sha256


def read_predictions(split: Split, given: object, options: ScoreOptions) -> Predictions:
    """Match the rows of a table to the cases of one partition. Raises InputError if none can be scored."""
    if options.metric is not None and options.prediction is not None:
        raise refusal(
            "", f"{option('metric')} cannot be used with {option('prediction')}.", "Give one of the two."
        )
    partition = _partition(split, options.partition)
    cases = np.flatnonzero(split.partition == split.partitions.index(partition))
    if not len(cases):
        raise refusal("", f"{quoted(partition)} has no case.", f"Name another with {option('partition')}.")
    cases = cases[np.argsort(split.rows[cases])]
    table, sha256 = prediction_table(given, options)
    notes = [note.text for note in table.notes]
    if options.metric is None:
        column = columns.required_column(
            table.file, table.cells.columns, options.prediction, _PREDICTION, "prediction"
        )
    else:
        column = columns.named_column(table.file, table.cells.columns, options.metric, "metric")
    ids = _row_ids(split, cases, table, options.id, column, notes)
    case = _cases_named(split, partition, ids)
    is_ours = np.isin(case, cases)
    if not is_ours.any():
        hint = (
            f"Its ids are such as {listed(split.ids_of(cases[:3]))}. "
            f"Check {option('id')} and {option('partition')}."
        )
        raise refusal(table.file, f"No row is about a case of {quoted(partition)}.", hint)
    if others := np.count_nonzero(~is_ours & (case != NONE)):
        notes.append(f"The score leaves out {counted(int(others), 'row')} about other partitions.")
    if options.metric is None:
        given = _predicted_labels(split, table, column, notes)
    else:
        given = _numbers(table, column)
    rows = pl.DataFrame({"case": case, "value": given}).filter(is_ours)
    by_case = (
        rows.group_by("case")
        .agg(pl.len(), pl.col("value").first(), kinds=pl.col("value").n_unique())
        .sort("case")
    )
    usable = by_case.filter((pl.col("kinds") == 1) & pl.col("value").is_not_null())
    scored, values = usable["case"].to_numpy(), usable["value"].to_numpy()
    missing = np.setdiff1d(cases, scored)
    if options.metric is None and split.labels is not None:
        truth = split.labels.codes[scored]
        if len(unlabelled := cases[split.labels.codes[cases] == NONE]):
            notes.append(f"The score leaves out {counted(len(unlabelled), 'case')} with no label.")
        scored, values, missing = (
            scored[truth != NONE],
            (values == truth)[truth != NONE],
            np.setdiff1d(missing, unlabelled),
        )
    if not len(scored):
        raise refusal(
            table.file, f"No case of {quoted(partition)} can be scored.", " ".join(notes) or "Fill its cells."
        )
    return Predictions(
        version=_VERSION,
        name=Path(table.file).name.encode(errors="replace").decode(),
        sha256=sha256,
        partition=partition,
        metric=None if options.metric is None else column,
        values=dict(zip(split.ids_of(scored), values.astype(np.float64).tolist(), strict=True)),
        missing=split.ids_of(missing),
        unknown=ids.filter(case == NONE).unique(maintain_order=True).to_list(),
        repeated=split.ids_of(by_case.filter(pl.col("len") > 1)["case"].to_numpy()),
        notes=notes,
    )


def _partition(split: Split, named: str | None) -> str:
    hint = f"Name one of {listed(split.partitions, 10)} with {option('partition')}."
    if named is None:
        if len(found := evaluation_partitions(split)) != 1:
            raise refusal("", "The names do not tell which one partition is the test set.", hint)
        return found[0]
    if named not in split.partitions:
        raise refusal("", f"{quoted(named)} is not a partition.", hint)
    return named


def _row_ids(
    split: Split, cases: Indices, table: TextTable, named: str | None, value_column: str, notes: list[str]
) -> pl.Series:
    others = [name for name in table.cells.columns if name != value_column]
    own = [column.name for column in split.metadata.columns if column.key == "id" and column.name in others]
    if named is None and own:
        named = own[0]
    if named is not None or columns.usual_columns(others, ID):
        return table.column(columns.required_column(table.file, others, named, ID, "id")).fill_null("")
    ids, partition = split.ids.gather(cases), split.partitions[split.partition[cases[0]]]
    for name in others:  # ids under an unusual name must not be passed over for the rows' order
        cells = table.column(name).fill_null("")
        # A frame that was sorted or shuffled keeps each row's number, which an import made into an id.
        are_numbers = (f"{partition}/" + cells).sort().equals(ids.sort(), check_names=False)
        if are_numbers or 2 * cells.unique().is_in(ids.implode()).sum() > len(cells):
            notes.append(f"The ids are those of the column {quoted(name)}.")
            return cells
    if table.cells.height != len(cases) or not table.is_in_order:
        rows, wanted = counted(table.cells.height, "row"), counted(len(cases), "case")
        cause = f"The table has no id column, and its {rows} cannot stand for the partition's {wanted}."
        raise refusal(
            table.file, cause, f"Name the ids with {option('id')}, or give one row for each case, in order."
        )
    notes.append("There is no id column, so the rows were taken in the partition's order.")
    return ids


def _cases_named(split: Split, partition: str, ids: pl.Series) -> Indices:
    """An import may have put the partition before an id. A case of the scored partition is preferred."""
    tidied = columns.apply_to(columns.group_name(pl.first()), ids)
    found = np.stack(
        [codes_in(each, split.ids) for each in (ids, f"{partition}/" + ids, tidied, f"{partition}/" + tidied)]
    )
    is_ours = split.partition[found] == split.partitions.index(partition)
    cases: Indices = found[np.argmax((found != NONE) * (1 + is_ours), axis=0), np.arange(len(ids))]
    return cases


def _predicted_labels(split: Split, table: TextTable, column: str, notes: list[str]) -> pl.Series:
    """Each row's code among the labels: NONE for another answer, and null for a blank."""
    if split.labels is None:
        hint = f"Import it with {option('label')}, or give a number for each case with {option('metric')}."
        raise refusal("", "The split has no labels to compare the predictions with.", hint)
    cells, names = table.column(column).fill_null(""), split.labels.names
    codes = codes_in(cells, names)
    # Programs write the label 1 as 1.0, and true as True.
    keys, wanted = (columns.apply_to(columns.loose_key(pl.first()), each) for each in (names, cells))
    codes = np.where(codes == NONE, codes_in(wanted, keys.set(keys.is_duplicated(), None)), codes)
    is_blank = columns.missing(cells) & pl.Series(codes == NONE)
    if len(strange := cells.filter(~is_blank & pl.Series(codes == NONE))):
        examples = listed(strange.unique(maintain_order=True).head(3).to_list())
        if (codes == NONE).all():
            known = listed(names.head(3).to_list())
            cause = f"No prediction, such as {examples}, is one of the labels, such as {known}."
            raise refusal(
                table.file,
                cause,
                f"Write the labels' names, or give a number for each case with {option('metric')}.",
            )
        notes.append(
            f"Counted as wrong: {counted(len(strange), 'prediction')} of no known label, such as {examples}."
        )
    return pl.Series(codes).set(is_blank, None)


def _numbers(table: TextTable, column: str) -> pl.Series:
    cells = table.column(column).fill_null("").str.strip_chars().str.to_lowercase().replace(_TRUTHS)
    numbers = scores_in(cells)
    is_wrong = pl.Series(numbers.unreadable | (np.abs(numbers.values) >= 1e100))
    table.refuse_rows(
        is_wrong, f"The cell of {quoted(column)} is not a finite number.", "Write it such as 0.75."
    )
    return pl.Series(numbers.values, nan_to_null=True)
