"""Texts as codes: each value's index among a list of names."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.arrays import Indices

NONE = -1
# An id is blank if JavaScript's `trim` would leave nothing of it.
BLANK = r"^[\t-\r\x{FEFF}\x{2028}\x{2029}\p{Zs}]*$"


def codes_in(values: pl.Series, names: pl.Series) -> Indices:
    """The index of each value among the names, or NONE. Of a repeated name, any one index."""
    if names.is_empty():
        return np.full(len(values), NONE, np.int32)
    codes = _nearest_by_hash(values, names)
    # A join of all the texts would take twice the memory, so it is only for what the hashes leave open.
    if len(unsure := (names.gather(codes) == values).not_().fill_null(True).arg_true()):
        table = names.to_frame("name").with_row_index("code").unique("name")
        found = values.gather(unsure).to_frame("name").join(table, "name", "left", maintain_order="left")
        codes[unsure] = found["code"].cast(pl.Int32).fill_null(NONE)
    return codes


def _nearest_by_hash(values: pl.Series, names: pl.Series) -> NDArray[np.int32]:
    known, wanted = names.hash().to_numpy(), values.hash().to_numpy()
    by_hash, in_turn = known.argsort(), wanted.argsort()  # a search in order stays in the processor's cache
    codes = np.empty(len(values), np.int32)
    codes[in_turn] = by_hash.take(np.searchsorted(known.take(by_hash), wanted.take(in_turn)), mode="clip")
    return codes
