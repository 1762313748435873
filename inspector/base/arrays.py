"""Graphs as arrays of indices."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Indices = NDArray[np.integer]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

NO_INDICES: Indices = np.empty(0, np.int32)
NO_PAIRS: Indices = np.empty((0, 2), np.int32)


def adjacency(count: int, pairs: Indices) -> "csr_array[np.float64]":
    """One entry for each pair; pass `directed=False` to csgraph."""
    from scipy.sparse import csr_array  # slow to import, and not every command needs it

    return csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))


def leads(count: int, pairs: Indices) -> Indices:
    """For each of `count` nodes, the smallest node of its connected component.

    Each round hooks every root to its smallest neighbour, and two rounds at least halve the roots that
    have one (Shiloach and Vishkin). That is as fast as scipy's search, and spares its import.
    """
    lead = np.arange(count, dtype=np.int32)
    first, second = pairs[:, 0].astype(np.int32), pairs[:, 1].astype(np.int32)
    while len(first):
        low, high = np.minimum(first, second), np.maximum(first, second)
        np.minimum.at(lead, high, low)
        while not np.array_equal(up := lead.take(lead), lead):
            lead = up
        first, second = lead.take(low), lead.take(high)
        apart = first != second
        first, second = first[apart], second[apart]
    return lead


def pair_keys(pairs: Indices) -> Indices:
    """One integer for each unordered pair."""
    first, second = pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.int64)
    keys: Indices = np.minimum(first, second) << 32 | np.maximum(first, second)
    return keys


def key_pairs(keys: Indices) -> Indices:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def ascending(values: Indices) -> Indices:
    """A flat sorted copy. On AMD's Zen 4, numpy's sort takes three times as long as polars'."""
    if values.size < 10_000:
        return np.sort(values, axis=None)
    import polars as pl  # slow to import, and not every command needs it

    return pl.Series(values.ravel()).sort().to_numpy(writable=True)


def distinct(values: Indices) -> Indices:
    """Sorted, without repeats. Several times as fast as `np.unique`, which hashes integers."""
    ordered = ascending(values)
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])] if len(ordered) > 1 else ordered


def distinct_pairs(pairs: Indices) -> Indices:
    """Each unordered pair of two different nodes once, the smaller first."""
    return key_pairs(distinct(pair_keys(pairs)[pairs[:, 0] != pairs[:, 1]]))


def stable_order(keys: Indices) -> Indices:
    """A stable argsort of keys below 2**31, by way of the much faster plain sort."""
    return (ascending(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF).astype(np.int32)


def positions(ordered: Indices, values: Indices) -> Indices:
    """Where each value stands in a sorted array that holds it."""
    if values.size < 4096:
        return np.searchsorted(ordered, values).astype(np.int32)
    table = np.empty(int(ordered[-1]) + 1, np.int32)
    table[ordered] = np.arange(len(ordered))
    return table.take(values)


class Buckets:
    """Items 0, 1, 2, … filed under integer keys, for look-up in time linear in what is found."""

    def __init__(self, keys: Indices, key_count: int) -> None:
        self._items = stable_order(keys)
        ends = np.cumsum(np.bincount(keys, minlength=key_count))
        self._starts = np.concatenate([[0], ends]).astype(np.int32)

    def take(self, keys: Indices) -> Indices:
        """The items under these keys: key by key, each key's in ascending order."""
        starts = self._starts[keys]
        sizes = self._starts[keys + 1] - starts
        rows: Indices = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return self._items[rows]
