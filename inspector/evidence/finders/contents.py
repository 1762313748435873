"""What the cases hold: as the caller gives it, and as the finders get it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.errors import refusal
from inspector.base.words import listed, quoted
from inspector.evidence.finders.fingerprint import Fingerprint, Source
from inspector.evidence.finders.reading import FileReader

_SAMPLE = 2000  # rows that decide whether a column holds prose
_THREE_WORDS = r"\p{L}\S*\s+(\S+\s+)*?\S*\p{L}\S*\s+(\S+\s+)*?\S*\p{L}"
_UNSPACED_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{5}"
_PATH_OR_DATE = r"[/\\].*\.[[:alnum:]]{2,4}$|^.{0,20}\d:\d\d:\d\d.{0,15}$"


@dataclass(frozen=True, eq=False)
class CaseContents:
    """Each part has one entry for each case, in the order of `ids`."""

    ids: pl.Series
    files: Sequence[Path | str | bytes | None] | None = None  # a path, or a picture's bytes
    columns: pl.DataFrame | None = None  # without the id, the partition, the label and the file
    vectors: Path | pl.DataFrame | NDArray[Any] | None = None  # a .npy, a table with ids first, or rows


@dataclass(frozen=True, eq=False)
class FinderInput:
    """What is to be compared. A part that the cases lack is empty or None."""

    count: int
    reader: FileReader
    sources: Sequence[Source | None] = ()
    fingerprints: Sequence[Fingerprint] = ()
    texts: pl.Series | None = None  # null for an empty text
    rows: pl.DataFrame | None = None  # only where the cases hold nothing else
    vectors: NDArray[np.float32] | None = None  # of length 1
    # Pictures that failed only when they were decoded fully. The exact finder adds to it.
    late_faults: dict[int, str] = field(default_factory=dict)

    @cached_property
    def pictures(self) -> list[int]:
        return [case for case, each in enumerate(self.fingerprints) if each.thumbnail]


def prose_columns(columns: pl.DataFrame) -> tuple[str, ...]:
    """The columns whose cells mostly hold several words, less categories where there is anything else."""
    wordy, varied = [], []
    for name, kind in columns.schema.items():
        if kind in (pl.String, pl.Categorical, pl.List, pl.Struct) and _has_strings(kind):
            filled = columns[name].drop_nulls()
            sample = joined_text(filled.sample(min(len(filled), _SAMPLE), seed=0).to_frame(), [name])
            cells = sample.drop_nulls()
            is_prose = cells.str.contains(f"{_THREE_WORDS}|{_UNSPACED_SCRIPT}")
            is_prose &= ~(cells.str.contains(_PATH_OR_DATE) & (cells.str.count_matches(" ") < 8))
            if 2 * is_prose.sum() >= len(cells) > 0:
                wordy.append(name)
                if cells.n_unique() > max(1, len(cells) / 4):
                    varied.append(name)
    return tuple(varied or wordy)


def _has_strings(kind: Any) -> bool:
    if isinstance(kind, pl.Struct):
        return any(_has_strings(part.dtype) for part in kind.fields)
    return _has_strings(kind.inner) if isinstance(kind, pl.List) else kind in (pl.String, pl.Categorical)


def joined_text(columns: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    """Each row's text, or null where it is blank."""
    for name in names:
        if name not in columns:
            hint = f"The columns are {listed(columns.columns)}." if columns.width else ""
            raise refusal("", f"There is no column {quoted(name)} to take the text from.", hint)
    # By position, because polars takes some names for patterns.
    cells = [_as_text(pl.nth(columns.get_column_index(name)), columns.schema[name]) for name in names]
    try:
        return without_blanks(columns.select(_lines(cells)).to_series())
    except pl.exceptions.PolarsError as error:
        raise refusal("", f"Not all of {listed(names)} hold text.", "Name other columns.") from error


def without_blanks(texts: pl.Series) -> pl.Series:
    return pl.select(pl.when(texts.str.contains(r"\S")).then(texts)).to_series()


def _as_text(cell: pl.Expr, kind: Any) -> pl.Expr:
    """Conversations and the like are lists of records, whose texts are read in order."""
    if isinstance(kind, pl.List):
        return cell.list.eval(_as_text(pl.element(), kind.inner)).list.join("\n")
    if isinstance(kind, pl.Struct):
        return _lines([_as_text(cell.struct[at], part.dtype) for at, part in enumerate(kind.fields)])
    return cell.cast(pl.String)


def _lines(cells: list[pl.Expr]) -> pl.Expr:
    return pl.concat_str(cells, separator="\n", ignore_nulls=True)
