"""Users' text stays text in CSV cells, which a spreadsheet could take for formulas."""

import polars as pl

_FORMULA = r"^[\t\r]|^\s*[=+\-@＝＋－＠]"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
# Such as the video id -abc_12. It cannot call a function without a bracket, bar, quote or space.
_PLAIN_NAME = r"^(-+|[+\-@][\w./\-]*[\p{L}_][\w./\-]*)$"


def looks_like_formula(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)


def needs_apostrophe(cells: pl.Series) -> pl.Series:
    """A formula that has apostrophes before it gets one more, so that taking one off is always right."""
    bare = cells.str.strip_chars_start("'")
    return looks_like_formula(bare) & ~bare.str.contains(_PLAIN_NAME)


def without_apostrophe(cells: pl.Series) -> pl.Series:
    """The exact text of an export's cells."""
    return cells.str.strip_prefix("'").zip_with(needs_apostrophe(cells).fill_null(False), cells)
