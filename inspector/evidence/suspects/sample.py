"""A sample of the cases, and the test of a key against it: does the most similar case share the key?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from inspector.base.arrays import Flags, Indices, distinct
from inspector.base.codes import NONE
from inspector.data.names import is_time_column
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.fingerprint import SKETCH_SIDE
from inspector.evidence.suspects.keys import Key
from inspector.evidence.times import are_close

_MIN_SIZE = 4000
_WORD_SLOTS, _MAX_LETTERS = 512, 1000
_MAX_NUMBERS = 300  # columns
_CLOSE_SHARE = 0.8  # of the most similar cases, which a proposed gap is to cover
Points = NDArray[np.float32]


def sampled_rows(partition: Indices) -> Indices:
    """Rows in their order, with an equal quota for each partition.

    The size grows with the root of the cases, so that the sample holds pairs even if each group is a pair.
    """
    size = max(_MIN_SIZE, 20 * math.isqrt(len(partition)))
    random, rows = np.random.RandomState(0), []
    counts = np.bincount(partition)
    for left, code in enumerate(np.argsort(counts, kind="stable"), -len(counts)):
        members = np.flatnonzero(partition == code)
        quota = size if left == -1 else size // (1 - left)  # the largest one takes what the others leave
        rows.append(members[random.permutation(len(members))[:quota]])
        size -= len(rows[-1])
    return np.sort(np.concatenate(rows))


@dataclass(frozen=True, eq=False)
class View:
    """One way to tell how similar two cases are: by the distance between their points."""

    points: Points
    has_point: Flags
    columns: Sequence[str] = ()  # for a table's numbers: the column of each dimension

    @cached_property
    def _value_counts(self) -> Indices:
        counts: Indices = (np.diff(np.sort(self.points, axis=0), axis=0) != 0).sum(axis=0) + 1
        return counts

    def without(self, key: Key) -> Points:
        """Less the key's own column and any column that says the same in other numbers."""
        if not self.columns:
            return self.points
        if key.times is not None:
            return self.points[:, [not is_time_column(name) for name in self.columns]]
        _, firsts, value = np.unique(key.codes, return_index=True, return_inverse=True)
        is_kept = np.array([name != key.argument for name in self.columns])
        for at in np.flatnonzero(self._value_counts == len(firsts)):
            is_kept[at] &= (self.points[:, at] != self.points[firsts[value], at]).any()
        return self.points[:, is_kept]


def views_of(inputs: FinderInput, rows: Indices, cells: pl.DataFrame) -> list[View]:
    """The user's vectors or else the pictures, or else the words and the numbers of a table."""
    if inputs.vectors is not None:
        return [_unit_view(inputs.vectors[rows])]
    if inputs.pictures:
        sketches = (inputs.fingerprints[row].sketch or bytes(SKETCH_SIDE**2) for row in rows.tolist())
        greys = np.frombuffer(b"".join(sketches), np.uint8).reshape(len(rows), -1).astype(np.float32)
        return [_unit_view(greys - greys.mean(axis=1, keepdims=True))]
    views = [] if inputs.texts is None else [_unit_view(_words(inputs.texts.gather(rows)))]
    return [view for view in (*views, _numbers(cells)) if view.points.shape[1] > 1]


def _unit_view(points: Points) -> View:
    lengths = np.linalg.norm(points, axis=1)
    return View(points / np.where(lengths > 0, lengths, 1).astype(np.float32)[:, None], lengths > 0)


def _words(texts: pl.Series) -> Points:
    """Each text's words, weighted by their rarity and hashed into a fixed number of slots."""
    word = pl.col("word")
    words = (
        texts.to_frame("word")
        .with_row_index("row")
        .with_columns(word.str.slice(0, _MAX_LETTERS).str.to_lowercase().str.extract_all(r"\p{Han}|\w+"))
        .explode("word")
        .drop_nulls()
        .unique(maintain_order=True)
        .select("row", code=word.rank("dense"), weight=(len(texts) / pl.len().over("word")).log())
    )
    code, points = words["code"].to_numpy(), np.zeros((len(texts), _WORD_SLOTS), np.float32)
    hashed = np.random.RandomState(0).randint(2 * _WORD_SLOTS, size=int(code.max(initial=0)) + 1)[code]
    np.add.at(
        points, (words["row"].to_numpy(), hashed // 2), words["weight"].to_numpy() * (hashed % 2 * 2 - 1)
    )
    return points


def _numbers(cells: pl.DataFrame) -> View:
    """Standardised numbers. A column that only counts the rows says nothing about them."""
    cells = cells[:, :_MAX_NUMBERS]
    if not cells.width:
        return View(np.zeros((0, 0), np.float32), np.zeros(0, bool))
    numbers = cells.select(pl.all().str.strip_chars().cast(pl.Float32, strict=False)).to_numpy()
    table = np.ma.masked_invalid(numbers.astype(np.float64))
    is_counter = (np.diff(table.filled(np.nan), axis=0) > 0).sum(axis=0) > 0.95 * len(table)
    spread = table.std(axis=0).filled(0)
    kept = np.flatnonzero((2 * table.count(axis=0) > len(table)) & (spread > 0) & ~is_counter)
    points = ((table[:, kept] - table[:, kept].mean(axis=0)) / spread[kept]).filled(0).astype(np.float32)
    return View(points, np.ones(len(points), bool), [cells.columns[at] for at in kept])


@dataclass(frozen=True, eq=False)
class Trial:
    """How a key fared. Only cases whose key is in another partition too are asked."""

    asked: int
    observed: float  # the share whose most similar case in another partition has their key
    chance: float  # the same for any case with their label
    reach: float  # the share of all cases outside the largest partition that it is about
    pairs: Indices  # examples, as places in the sample
    gap: str | None = None  # for a time: within which two cases count as sharing it


@dataclass(frozen=True, eq=False)
class Sample:
    partition: Indices
    label: Indices
    joined: "csr_array[np.int64]"  # a row for each case, and a column for each link or group that it is in

    def trial(self, key: Key, view: View, most: int, explained: Sequence[Key] = ()) -> Trial | None:
        """None if the key cannot be tested. Cases that are linked, or share a key in `explained`, do not
        count as each other's most similar case: the question is what would leak without those.
        """
        points, usable = view.without(key), view.has_point & (key.codes != NONE)
        askable = usable & (self.partition != np.bincount(self.partition).argmax())
        spanning = askable & (key.times is not None or self._spans(key.codes))
        asked = np.random.RandomState(0).permutation(np.flatnonzero(spanning))[:most]
        if not len(asked) or points.shape[1] < 2:
            return None
        allowed = (self.partition[asked, None] != self.partition) & view.has_point
        allowed &= (self.joined[asked] @ self.joined.T).toarray() == 0
        for other in explained:
            allowed &= (other.codes[asked, None] != other.codes) | (other.codes == NONE)
        closeness = points[asked] @ points.T - np.square(points).sum(axis=1) / 2
        nearest = np.where(allowed, closeness, -np.inf).argmax(axis=1)
        shares, gap = self._sharing(key, asked, nearest)
        shares &= allowed
        if not (counts := shares.any(axis=1)).any():
            return None
        peers = allowed & (self.label[asked, None] == self.label)
        has_peers = peers.any(axis=1)
        peers[~has_peers] = allowed[~has_peers]
        chance = (shares & peers).sum(axis=1)[counts] / peers.sum(axis=1)[counts]
        is_hit = shares[np.arange(len(asked)), nearest]
        reach = counts.mean() * spanning.sum() / askable.sum()
        pairs = np.column_stack([asked, nearest])[is_hit]
        return Trial(int(counts.sum()), float(is_hit[counts].mean()), float(chance.mean()), reach, pairs, gap)

    def _spans(self, codes: Indices) -> Flags:
        """For each case: whether its key is in another partition too."""
        cells = distinct((codes.astype(np.int64) + 1) << 32 | self.partition)
        spans: Flags = np.bincount(cells >> 32)[codes + 1] > 1
        return spans

    def _sharing(self, key: Key, asked: Indices, nearest: Indices) -> tuple[Flags, str | None]:
        """Which cases share the key with each asked one and, for a time, the gap that decides it."""
        if key.times is None:
            return key.codes[asked, None] == key.codes, None
        distance = np.abs(key.times.values[asked, None] - key.times.values)
        to_nearest = np.nan_to_num(distance[np.arange(len(asked)), nearest], nan=np.nanmax(distance))
        gap = key.times.round_gap(float(np.quantile(to_nearest, _CLOSE_SHARE)))
        return are_close(distance, key.times.gap(gap)), gap
