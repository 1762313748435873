"""A table whose cells are text, and what a reader is told to look for."""

from dataclasses import dataclass

import polars as pl

from inspector.base.errors import MOST_FAULTS, Fault, InputError
from inspector.split.importing.notes import Note

MOST_COLUMNS = 20_000


@dataclass(frozen=True)
class Table:
    """`places` says for each row where a person finds it in the file, such as `row 12`."""

    file: str
    cells: pl.DataFrame
    places: pl.Series
    has_header: bool = True
    notes: tuple[Note, ...] = ()

    def refuse_rows(self, wrong: pl.Series, cause: str, hint: str) -> None:
        """Raise one fault for each row that is marked, if any is."""
        if wrong.any():
            places = self.places.filter(wrong)
            faults = [Fault(place, cause, hint) for place in places[:MOST_FAULTS]]
            raise InputError(self.file, faults, len(places))


@dataclass(frozen=True)
class Expected:
    """`names` are folded column names, by which the header is told from a title or from data."""

    names: frozenset[str]
    most_rows: int
    may_lack_header: bool = False
    # Two columns at least, so that spaces part them where nothing else does.
    is_wide: bool = True


def numbered(before: str, numbers: pl.Series, after: str = "") -> pl.Series:
    return before + numbers.cast(pl.String) + after


def counting(unit: str, count: int) -> pl.Series:
    return numbered(f"{unit} ", pl.int_range(1, count + 1, eager=True))
