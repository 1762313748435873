"""Find a column by its given or usual name, and normalise the text of its cells."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

from inspector.base.errors import InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.names import Usual, folded, name_key
from inspector.data.tables.text_table import Note, warning

_MISSING_MARKS = ["", "na", "n/a", "nan", "null", "#n/a", "<na>"]
# In a column of groups or clusters, these mean that the case is in none.
PLACEHOLDERS = ("unknown", "n/a", "none", "null", "-", "?", "-1", "na", "nan", "#n/a", "<na>")


FILE_NAME = r"\S\.[A-Za-z][A-Za-z0-9]{1,4}$"
SOURCE = "source_dataset"  # Splink's name for the table that a row came from


def vocabulary(given: Iterable[str], *usual: Usual) -> frozenset[str]:
    """All the folded names that mark a row as the header."""
    return frozenset(map(folded, given)).union(*(tier for tiers in usual for tier in tiers))


def usual_columns(columns: Sequence[str], usual: Usual) -> list[str]:
    tiers = ([name for name in columns if folded(name) in tier] for tier in usual)
    return next(filter(None, tiers), [])


def only_usual_column(columns: Sequence[str], usual: Usual) -> str | None:
    """The column of a usual name, when only one fits."""
    found = usual_columns(columns, usual)
    return found[0] if len(found) == 1 else None


def respelled(names: Sequence[str], spellings: Iterable[str]) -> dict[str, str]:
    """The other spelling of each name that has one. A table with both `x` and `X` keeps both."""
    wanted = {name_key(name): name for name in spellings if name not in names}
    keys = list(map(name_key, names))
    counts = Counter(keys)
    return {
        name: wanted[key] for name, key in zip(names, keys, strict=True) if key in wanted and counts[key] == 1
    }


def named_column(file: str, columns: Sequence[str], name: str, role: str) -> str:
    """The column that an option names, in any spelling. Refuses with the nearest name if there is none."""
    if name in columns:
        return name
    spellings = folded(name), f"column{name}", name.removeprefix("column_")  # 2 is column_2
    alike = [column for column in columns if folded(column) == spellings[0]]
    alike = alike or [column for column in columns if folded(column) in spellings and name[-1:].isdigit()]
    if len(alike) == 1:
        return alike[0]
    near = alike or difflib.get_close_matches(name[:100], [column[:100] for column in columns], 1)
    hint = f"Did you mean {quoted(near[0])}? " if near else ""
    raise refusal(
        file,
        f"The table has no column {quoted(name)}, which {option(role)} names.",
        hint + _all_columns(columns),
    )


def required_column(file: str, columns: Sequence[str], name: str | None, usual: Usual, role: str) -> str:
    if name is not None:
        return named_column(file, columns, name, role)
    if (choice := only_usual_column(columns, usual)) is None:
        raise unclear_column_error(file, columns, usual_columns(columns, usual), role)
    return choice


def unclear_column_error(
    file: str, columns: Sequence[str], candidates: Sequence[str], role: str
) -> InputError:
    flag = option(role)
    if candidates:
        return refusal(
            file, f"The {role} column could be any of {listed(candidates)}.", f"Choose with {flag}."
        )
    return refusal(
        file, f"No column has a usual name for the {role}.", f"Name it with {flag}. {_all_columns(columns)}"
    )


def _all_columns(columns: Sequence[str]) -> str:
    return f"The columns are {listed(columns, 20)}."


def looks_like_ids(cells: pl.Series, partitions: pl.Series, is_alone: bool) -> bool:
    """Whether an unnamed first field holds ids. Sentences, measurements and repeating labels are not ids."""
    text = cells.fill_null("").str.strip_chars()
    is_other = text.str.contains(r"\s") & ~text.str.contains(FILE_NAME)
    if 2 * is_other.sum() > len(text):
        return False
    distinct = pl.DataFrame({"id": text, "partition": partitions}).n_unique()
    return is_alone or (4 * distinct >= 3 * len(text) and not text.str.contains(r"^-?\d*\.\d+$").all())


def is_missing(cells: pl.Expr) -> pl.Expr:
    """Whether each cell is blank, or is what R, pandas, SQL and spreadsheets write for a missing value."""
    bare = cells.fill_null("").str.strip_chars()
    return bare.str.to_lowercase().is_in(_MISSING_MARKS) | (bare == "None")


def missing(cells: pl.Series) -> pl.Series:
    return apply_to(is_missing(pl.first()), cells)


def apply_to(expression: pl.Expr, cells: pl.Series) -> pl.Series:
    """An expression over `pl.first()`, applied to one column."""
    return cells.to_frame("cells").select(expression).to_series()


def tidy(cells: pl.Expr) -> pl.Expr:
    """Remove the differences that nobody can see: outer spaces, and how an accent is stored."""
    return cells.str.strip_chars().str.normalize("NFC")


def tidied(cells: pl.Series) -> pl.Series:
    return apply_to(tidy(pl.first()), cells)


def group_name(cells: pl.Expr) -> pl.Expr:
    """Make `17`, `17.0` and ` 17` equal: one blank cell makes pandas write a column as floats."""
    return tidy(cells).str.replace(r"^(-?[0-9]+)\.0+$", "${1}")


def is_placeholder(names: pl.Expr, placeholders: Sequence[str] = PLACEHOLDERS) -> pl.Expr:
    """Whether each result of `group_name` means "no group". A blank always does."""
    marks = apply_to(group_name(pl.first()).str.to_lowercase(), pl.Series(["", *placeholders]))
    return names.fill_null("").str.to_lowercase().is_in(marks.to_list())


def as_parsed_number(cells: pl.Expr) -> pl.Expr:
    """Make `007`, `7` and `7.0` equal, as a program that parses numbers would."""
    return pl.coalesce(cells.cast(pl.Float64, strict=False).cast(pl.String), cells)


def loose_key(cells: pl.Expr) -> pl.Expr:
    return as_parsed_number(
        cells.str.normalize("NFKC").str.strip_chars().str.strip_chars_end(".").str.to_lowercase()
    )


def lookalike_warning(cells: pl.Series, key: pl.Expr, things: str) -> list[Note]:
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
