"""The order of ids and names: by UTF-16 code unit, as JavaScript sorts."""

import polars as pl

from inspector.base.arrays import Indices


def sort_keys(names: pl.Series) -> pl.Series:
    """Strings whose order by code point is the names' order by UTF-16 code unit.

    The two orders differ only in that U+10000 and above come before U+E000 to U+FFFF, so both
    ranges get a prefix that puts them right.
    """
    if are_ascii(names) or not names.str.contains(r"[\x{E000}-\x{10FFFF}]").any():
        return names
    high_last = names.str.replace_all(r"[\x{E000}-\x{FFFF}]", "\ue000b${0}")
    return high_last.str.replace_all(r"[\x{10000}-\x{10FFFF}]", "\ue000a${0}")


def are_ascii(names: pl.Series) -> bool:
    """This test is much quicker than a search for a character."""
    return (names.str.len_bytes() == names.str.len_chars()).all()


def sorted_rows(keys: pl.Series) -> Indices:
    """The order of strings by code point.

    Ids tend to start alike, which makes comparing them slow. So they are first sorted by the eight bytes
    after their common start, read as a number.
    """
    first, last = str(keys.min()).encode(), str(keys.max()).encode()
    shared = next((at for at, byte in enumerate(first) if last[at : at + 1] != bytes([byte])), len(first))
    head = (pl.col("key").cast(pl.Binary).bin.slice(shared, 8) + pl.lit(bytes(8))).bin.slice(0, 8)
    number = head.bin.reinterpret(dtype=pl.UInt64, endianness="big")
    columns = keys.to_frame("key").with_columns(number=number)
    by = ["number", "key"] if columns["number"].head(4000).n_unique() > 1000 else ["key"]
    return columns.select(pl.arg_sort_by(by)).to_series().cast(pl.Int32).to_numpy()
