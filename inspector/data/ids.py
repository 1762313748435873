"""A distinct id for every case, whether its row has none or shares one, and what a shared one means."""

from dataclasses import dataclass

import polars as pl

from inspector.base.codes import BLANK
from inspector.base.jsonfile import LONE_SURROGATE
from inspector.base.spelling import option
from inspector.base.words import counted, quoted
from inspector.data.options import IdMeaning
from inspector.data.tables.columns import tidied
from inspector.data.tables.text_table import Note, TextTable, warning

_EXPONENT = r"^\d([.,]\d+)?E\+\d+$"
_EXPONENT_HINT = "A spreadsheet seems to have turned long ids into numbers: export them again as text."
_ID = pl.col("id")


@dataclass(frozen=True, eq=False)
class CaseIds:
    ids: pl.Series
    notes: tuple[Note, ...] = ()
    own: pl.Series | None = None  # the ids as the source has them, if some had to be made distinct
    sameness: pl.Series | None = None  # if so, a value that is equal for cases that are the same thing


def numbered_ids(sources: pl.Series) -> CaseIds:
    """Name the rows `train/0`, `train/1` and so on. `sources` has each row's partition."""
    ids = sources + "/" + _ordinals(sources).cast(pl.String)
    text = (
        f"Rows are named by their number, such as {quoted(ids[0])}. "
        f"If a column names them, choose it with {option('id')}."
    )
    return CaseIds(ids, (Note(text),))


def distinct_ids(table: TextTable, column: str, sources: pl.Series, meaning: IdMeaning | None) -> CaseIds:
    own = table.column(column).fill_null("")
    table.refuse_rows(own.str.contains(BLANK), "The id is blank.", "Fill it in, or remove the row.")
    table.refuse_rows(own.str.contains(LONE_SURROGATE), "The id holds half a character.", "Rename it.")
    notes = _id_warnings(own)
    if own.n_unique() == len(own):
        return CaseIds(own, tuple(notes))
    table.refuse_rows(
        own.is_duplicated() & own.str.contains(_EXPONENT), "Another row has this id.", _EXPONENT_HINT
    )
    rows = pl.DataFrame({"id": own, "source": sources})
    is_shared = rows.select(pl.col("source").n_unique().over("id") > 1).to_series()
    ids = (sources + "/" + own).zip_with(is_shared, own)
    if repeats := int((~ids.is_first_distinct()).sum()):
        notes.append(Note(f"{counted(repeats, 'case repeats', 'cases repeat')} an id of the same partition."))
    while (again := _ordinals(ids)).sum():
        ids = (ids + "#" + (again + 1).cast(pl.String)).zip_with(again > 0, ids)
    is_local = meaning == "per-partition" or (meaning is None and _count_rows(own, sources))
    if is_shared.any():
        shared = counted(own.filter(is_shared).n_unique(), "id is", "ids are")
        notes.append(
            Note(f"{shared} in several partitions, and so named like {quoted(ids.filter(is_shared)[0])}.")
        )
        if is_local and meaning is None:
            notes.append(
                Note(
                    "The ids only count rows, so they link nothing. "
                    f"If they are more, give {option('ids', 'shared')}."
                )
            )
    return CaseIds(ids, tuple(notes), own, sources + "/" + tidied(own) if is_local else tidied(own))


def _ordinals(values: pl.Series) -> pl.Series:
    """How many earlier values are equal to each."""
    return values.to_frame("id").select(pl.int_range(pl.len()).over(_ID)).to_series()


def _count_rows(ids: pl.Series, sources: pl.Series) -> bool:
    """Sources that each number their rows from 0 or 1, with few gaps, share ids by chance."""
    rows = pl.DataFrame(
        {"number": ids.str.replace(r"^0\d.*", "").cast(pl.Int64, strict=False), "source": sources}
    )
    number = pl.col("number")
    # A repair may have taken the first rows of a long table.
    starts_low = number.min().is_between(0, 1 + pl.len() // 100)
    counting = rows.group_by("source").agg(starts_low & (number.max() <= 2 * pl.len()))
    return not rows["number"].has_nulls() and bool(counting["number"].all())


def _id_warnings(ids: pl.Series) -> list[Note]:
    notes = []
    if len(odd := ids.filter(ids.str.contains(_EXPONENT))):
        notes.append(warning(f"Some ids read like {quoted(odd[0])}. {_EXPONENT_HINT}"))
    if len(odd := ids.filter(ids.str.contains(r"[\r\n]"))):
        notes.append(
            warning(f"The id {quoted(odd[0])} spans lines: a stray quote may have joined several rows.")
        )
    return notes
