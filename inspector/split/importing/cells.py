"""What the text of a cell can mean: nothing, a number, or nearly the same as another."""

from collections.abc import Sequence

import polars as pl

from inspector.base.words import quoted
from inspector.split.importing.notes import Note, warning

_MISSING_MARKS = ["", "na", "n/a", "nan", "null", "#n/a", "<na>"]
# In a column of groups or clusters, these mean that the case is in none.
PLACEHOLDERS = ("unknown", "n/a", "none", "null", "-", "?", "-1", "na", "nan", "#n/a", "<na>")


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


def group_name(cells: pl.Expr) -> pl.Expr:
    """`17`, `17.0` and ` 17` alike, since one blank cell makes pandas write a whole column as fractions."""
    return tidy(cells).str.replace(r"^(-?[0-9]+)\.0+$", "${1}")


def is_placeholder(names: pl.Expr, placeholders: Sequence[str] = PLACEHOLDERS) -> pl.Expr:
    """For the results of `group_name`. A blank always is one."""
    marks = evaluated(group_name(pl.first()).str.to_lowercase(), pl.Series(["", *placeholders]))
    return names.fill_null("").str.to_lowercase().is_in(marks.to_list())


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
