"""What the text of a cell can mean: nothing, a number, or nearly the same as another."""

import polars as pl

from inspector.base.words import quoted
from inspector.split.importing.notes import Note, warning

_MISSING_MARKS = ["", "na", "n/a", "nan", "null", "#n/a", "<na>"]


def is_missing(cells: pl.Expr) -> pl.Expr:
    """Blank, or what R, pandas, SQL and spreadsheets write for a missing value."""
    bare = cells.fill_null("").str.strip_chars()
    return bare.str.to_lowercase().is_in(_MISSING_MARKS) | (bare == "None")


def missing(cells: pl.Series) -> pl.Series:
    return evaluated(is_missing(pl.first()), cells)


def evaluated(expression: pl.Expr, cells: pl.Series) -> pl.Series:
    """An expression over `pl.first()`, applied to one column."""
    return cells.to_frame("cells").select(expression).to_series()


def tidy(cells: pl.Expr) -> pl.Expr:
    """Without the differences that nobody can see: outer spaces, and how an accent is stored."""
    return cells.str.strip_chars().str.normalize("NFC")


def as_parsed_number(cells: pl.Expr) -> pl.Expr:
    """`007`, `7` and `7.0` alike, as a program that parses numbers leaves them."""
    return pl.coalesce(cells.cast(pl.Float64, strict=False).cast(pl.String), cells)


def loosely(cells: pl.Expr) -> pl.Expr:
    return as_parsed_number(
        cells.str.normalize("NFKC").str.strip_chars().str.strip_chars_end(".").str.to_lowercase()
    )


def lookalikes(cells: pl.Series, key: pl.Expr, things: str) -> list[Note]:
    """A warning when two different values have the same `key`."""
    values = cells.drop_nulls().unique(maintain_order=True).to_frame("value").with_columns(key=key)
    alike = values.filter(pl.col("key").is_duplicated())
    if alike.is_empty():
        return []
    first, second = alike.filter(pl.col("key") == alike["key"][0])["value"][:2]
    return [
        warning(
            f"Some {things} look alike but count as different, such as {quoted(first)} and {quoted(second)}."
        )
    ]
