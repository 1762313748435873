"""Texts as sets of character trigrams, and the exact Jaccard similarity of pairs of them.

A set can hold longer runs of characters instead, of which it keeps one in four, chosen by their hashes.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from inspector.base.arrays import Floats, Indices, distinct
from inspector.base.progress import Progress

STAGE = "Comparing texts"
SAMPLING = 4  # of runs longer than trigrams, one in so many is kept
_AT_ONCE = 1_000_000  # characters or trigrams


def runs(costs: Indices, most: int = _AT_ONCE) -> list[slice]:
    """Consecutive items that cost about `most` together."""
    starts = np.flatnonzero(np.diff((np.cumsum(costs, dtype=np.int64) - costs) // most, prepend=-1))
    return [slice(start, stop) for start, stop in pairwise([*starts.tolist(), len(costs)])]


def mixed(values: Indices) -> NDArray[np.uint64]:
    """A hash that is the same in every run: the finaliser of SplitMix64."""
    hashes = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ hashes >> np.uint64(shift)) * np.uint64(factor)
    return hashes ^ hashes >> np.uint64(31)


@dataclass(frozen=True, eq=False)
class TrigramSets:
    """The sets are in ascending order of size, and the trigrams are numbered from the rarest."""

    texts: Indices  # the position of each set's text
    members: "csr_array[np.bool_]"  # a row for each set
    sizes: Indices
    hashes: NDArray[np.uint64]  # of each trigram
    masks: NDArray[np.uint64]  # (sets, words); each trigram sets one bit

    @classmethod
    def of(cls, texts: pl.Series, progress: Progress, width: int = 3) -> "TrigramSets":
        """Every text must have `width` characters or more, which is 3 times a power of 2."""
        lengths = texts.str.len_chars().to_numpy().astype(np.int64)
        parts = []
        for run in runs(lengths):
            progress(STAGE, 0.2 * run.start / len(texts))
            parts.append(_trigrams(texts[run], lengths[run], width))
        codes = distinct(np.concatenate([known for known, _, _ in parts]))
        sizes = np.concatenate([each for _, _, each in parts])
        numbers = np.concatenate(
            [np.searchsorted(codes, known).astype(np.int32)[at] for known, at, _ in parts]
        )
        del parts
        by_rarity = np.argsort(np.bincount(numbers), kind="stable")
        numbers = np.argsort(by_rarity).astype(np.int32)[numbers]
        order = np.argsort(sizes, kind="stable")
        members = rows_of(numbers, sizes, len(codes), np.bool_)[order]
        members.sort_indices()
        hashes = mixed(codes[by_rarity])
        return cls(order, members, sizes[order], hashes, _masks(members, hashes))

    def scored(self, first: Indices, second: Indices, threshold: float) -> tuple[Indices, Floats]:
        """Those of these pairs of sets that reach the threshold, and their scores."""
        total = self.sizes[first] + self.sizes[second]
        # A bit in which the masks differ stands for a trigram that only one of the sets has.
        apart = np.empty(len(first), np.int32)
        step = max(1, 65536 // self.masks.shape[1])
        for at in range(0, len(first), step):
            left, right = (self.masks.take(each[at : at + step], axis=0) for each in (first, second))
            apart[at : at + step] = np.einsum("ij->i", np.bitwise_count(left ^ right), dtype=np.int32)
        possible = (total - apart) / (total + apart) >= threshold
        first, second, total = first[possible], second[possible], total[possible]
        shared = np.empty(len(first), np.int64)
        for run in runs(total):
            shared[run] = np.diff(self.members[first[run]].multiply(self.members[second[run]]).tocsr().indptr)
        scores = shared / (total - shared)
        return np.column_stack([first, second])[scores >= threshold], scores[scores >= threshold]


def rows_of(numbers: Indices, sizes: Indices, width: int, kind: type) -> "csr_array[np.bool_]":
    """A matrix of ones, whose rows take their columns from `numbers` in turn."""
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    return csr_array((np.ones(len(numbers), kind), numbers, starts), shape=(len(sizes), width))


def _trigrams(texts: pl.Series, lengths: Indices, width: int) -> tuple[Indices, Indices, Indices]:
    """The distinct trigrams' codes, each text's trigrams as positions among them, and how many it has."""
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    owner = np.repeat(np.arange(len(lengths)), lengths)
    all_codes = points[:-2] << 42 | points[1:-1] << 21 | points[2:]
    for half in (3 << doubling for doubling in range((width // 3).bit_length() - 1)):
        all_codes = mixed(mixed(all_codes[:-half]).view(np.int64) + all_codes[half:]).view(np.int64)
    is_kept = owner[: len(all_codes)] == owner[width - 1 :]
    if width > 3:
        is_kept &= all_codes % SAMPLING == 0
        is_kept[np.cumsum(lengths) - lengths] = True  # each text's first, so that no set is empty
    codes = pl.Series(all_codes[is_kept])
    known = codes.unique().sort()
    numbers = codes.replace_strict(known, np.arange(len(known))).to_numpy()
    keys = distinct(owner[: len(is_kept)][is_kept] << 32 | numbers)
    return known.to_numpy(), keys.astype(np.int32), np.bincount(keys >> 32)


def _masks(members: "csr_array[np.bool_]", hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """About four bits for each trigram of an average set, so that few share one."""
    sizes = np.diff(members.indptr)
    width = 64 * int(np.ceil(sizes.mean() / 16))
    bits = (hashes % np.uint64(width)).astype(np.intp)
    masks = np.empty((len(sizes), width // 8), np.uint8)
    for run in runs(sizes + width // 4):
        flags = np.zeros((len(sizes[run]), width), bool)
        flags[np.repeat(np.arange(len(flags)), sizes[run]), bits[members[run].indices]] = True
        masks[run] = np.packbits(flags, axis=1)
    return masks.view(np.uint64)
