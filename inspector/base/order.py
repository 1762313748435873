"""The order of ids and names: by UTF-16 code unit, as JavaScript sorts."""

import polars as pl


def sort_keys(names: pl.Series) -> pl.Series:
    """Strings whose order by code point is the names' order by UTF-16 code unit.

    The two orders differ only in that U+10000 and above come before U+E000 to U+FFFF, so both
    ranges get a prefix that puts them right.
    """
    if not names.str.contains(r"[\x{E000}-\x{10FFFF}]").any():
        return names
    high_last = names.str.replace_all(r"[\x{E000}-\x{FFFF}]", "\ue000b${0}")
    return high_last.str.replace_all(r"[\x{10000}-\x{10FFFF}]", "\ue000a${0}")
