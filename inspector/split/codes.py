"""Looking up a column of texts among names."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.arrays import NO_INDICES, Indices

NONE = -1
_DOUBTFUL = -2
MANY_NAMES = 1000
_BATCH = 1 << 16
_SCATTER = 0x9E3779B97F4A7C15
Hashes = NDArray[np.uint64]


def codes_in(values: pl.Series, names: pl.Series) -> Indices:
    """The index of each value among the names, or NONE. Of a repeated name, any one index."""
    if len(names) < MANY_NAMES:
        return _joined(values, names)
    if values.is_empty():
        return NO_INDICES
    # Matching hashes is several times as fast as a join on text. Each match is then confirmed.
    table = _HashTable(_hashes(names))

    def look_up(start: int) -> Indices:
        part = values.slice(start, _BATCH)
        codes = table.rows_of(_hashes(part))
        differs = (names.gather(codes) == part).ne_missing(True).to_numpy()
        codes[differs & (codes != NONE)] = _DOUBTFUL
        return codes

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        codes = np.concatenate(list(pool.map(look_up, range(0, len(values), _BATCH))))
    if len(doubtful := np.flatnonzero(codes == _DOUBTFUL)):
        codes[doubtful] = _joined(values.gather(doubtful), names)
    return codes


class _HashTable:
    """Hashes that lose their slot to another go to a further, much smaller level."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        self._levels: list[Indices] = []
        rows = np.arange(len(hashes), dtype=np.int32)
        while len(rows):
            level = np.zeros(2 << len(rows).bit_length(), np.int32)
            self._levels.append(level)
            slots = self._slots(hashes, len(self._levels) - 1)
            level[slots] = rows
            lost = np.flatnonzero(self._hashes.take(level.take(slots)) != hashes)
            rows, hashes = rows.take(lost), hashes.take(lost)

    def rows_of(self, wanted: Hashes) -> Indices:
        rows, asking = np.empty(len(wanted), np.int32), np.arange(len(wanted))
        for depth, level in enumerate(self._levels):
            rows[asking] = found = level.take(self._slots(wanted, depth))
            missed = np.flatnonzero(self._hashes.take(found) != wanted)
            asking, wanted = asking.take(missed), wanted.take(missed)
        rows[asking] = NONE
        return rows

    def _slots(self, hashes: Hashes, depth: int) -> Indices:
        """The top bits of a product, with another factor at each level."""
        factor = np.uint64(pow(_SCATTER, depth + 1, 2**64))
        return (hashes * factor >> 65 - len(self._levels[depth]).bit_length()).view(np.int64)


def _hashes(texts: pl.Series) -> Hashes:
    return texts.hash().to_numpy()


def _joined(values: pl.Series, names: pl.Series) -> Indices:
    table = pl.DataFrame({"name": names}).with_row_index("code").unique("name")
    found = pl.DataFrame({"name": values}).join(table, on="name", how="left", maintain_order="left")
    return found["code"].cast(pl.Int32).fill_null(NONE).to_numpy()
