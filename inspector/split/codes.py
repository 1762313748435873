"""Looking up a column of texts among names."""

import polars as pl

from inspector.base.arrays import Indices

NONE = -1


def codes_in(values: pl.Series, names: pl.Series) -> Indices:
    """The index of each value among the names, or NONE. Of a repeated name, any one index."""
    table, wanted = names.to_frame("name").with_row_index("code"), values.to_frame("name")
    found = wanted.join(table, on="name", how="left", maintain_order="left")
    if found.height != wanted.height:  # only bad input repeats a name, and looking for that first is slow
        found = wanted.join(table.unique("name"), on="name", how="left", maintain_order="left")
    return found["code"].cast(pl.Int32).fill_null(NONE).to_numpy(writable=True)
