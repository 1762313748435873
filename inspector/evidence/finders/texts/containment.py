"""Finding short texts inside long ones, whatever their case, spacing and punctuation.

    index = ShortTextIndex(questions)
    for documents in batches:
        hits = index.search(documents, 0.8)

1. The index holds windows of 16 letters from each short text, in blocks of 8 that start one letter apart.
2. A long text is looked up at every 8th letter. If it holds a block's 23 letters, one window matches.
3. Where enough windows of a short text match close together, that region is scored. The score is the share
   of the short text's letters that lie in a run of 8 or more that the region also has, and at most the share
   that the two have in the same order. A match of fewer than 50 letters does not count.

Steps 1 and 2 run in numpy, so a search costs a few nanoseconds for each character that it passes.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from inspector.base.arrays import NO_INDICES, Flags, Indices, distinct
from inspector.evidence.finders.texts.letters import GRAM, Letters, character_places, grams

MIN_LETTERS = 50  # fewer match by chance
_WINDOW, _BLOCK = 2 * GRAM, GRAM
_MAX_BLOCKS = 12  # of one short text
_SLOT_BITS = 7  # number a window within its text
_HASH_SHIFT = np.uint64(32)  # a key is a window's hash, and below it the window's text and slot
_NUMBER = np.uint64(2**32 - 1)
_MAX_HOLDERS = 8  # a window that more short texts hold is a common phrase
_MIN_MATCHED = 0.2  # the share of a short text's blocks that a region must match to be scored
_MAX_BY_GRAMS = 1000  # letters; a longer text needs runs of 16, since its region has many of 8 by chance
_MAX_ALIGNED = 5000  # letters; the common subsequence of longer texts is slow to find, and is not asked for
_MIN_ALPHABET, _MIN_DISTINCT = 4, 0.25  # letters, and the share of grams, for less than a whole match
_AT_ONCE = 1_000_000  # characters or windows

Keys = NDArray[np.uint64]
PairFilter = Callable[[Indices, Indices], Flags]


class Hit(NamedTuple):
    """The characters from `start` to `end` of a long text hold the share `score` of a short text."""

    short: int
    long: int
    score: float
    start: int
    end: int


class ShortTextIndex:
    """Texts to look for. It can be pickled, and takes about 1 KB for each text besides its letters.

    `lengths` counts the letters of each, and `is_indexed` tells which have enough to be looked for.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._letters = Letters.of(texts)
        self.lengths = self._letters.lengths
        self.is_indexed: Flags = self.lengths >= MIN_LETTERS
        blocks = np.minimum(-((_WINDOW - 1 - self.lengths) // _BLOCK), _MAX_BLOCKS)
        self._blocks = np.where(self.is_indexed, blocks, 0)
        self._keys, windows = _without_common_phrases(self._all_keys(), self._blocks * _BLOCK)
        self._min_matches = np.ceil(_MIN_MATCHED * windows / _BLOCK)
        # Most look-ups fail, and this table of the hashes' first bits fails them without a search.
        self._table_shift = np.uint64(64 - np.clip((16 * len(self._keys)).bit_length(), 16, 28))
        self._table = np.zeros(1 << 64 - int(self._table_shift), bool)
        for start in range(0, len(self._keys), _AT_ONCE):
            self._table[self._keys[start : start + _AT_ONCE] >> self._table_shift] = True

    def search(self, texts: Sequence[str], min_score: float, wanted: PairFilter | None = None) -> list[Hit]:
        """The best place of each short text in each of these texts, in the order of the latter.

        `wanted` takes the numbers of short and long texts, and says which of those pairs are worth scoring.
        Besides the hits, a search needs memory for a million characters or for its longest text.
        """
        ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
        firsts = np.flatnonzero(np.diff(ends // _AT_ONCE, prepend=-1)).tolist()
        best: dict[tuple[int, int], Hit] = {}
        for first, stop in zip(firsts, [*firsts[1:], len(texts)], strict=False):
            for hit in self._hits(texts[first:stop], first, min_score, wanted):
                if hit.score > best.get((hit.long, hit.short), hit._replace(score=0)).score:
                    best[hit.long, hit.short] = hit
        return [best[pair] for pair in sorted(best)]

    def _all_keys(self) -> Keys:
        counts, letters = self._blocks * _BLOCK, grams(self._letters.data)
        keys, filled, step = np.empty(counts.sum(), np.uint64), 0, _AT_ONCE >> _SLOT_BITS
        for first in range(0, len(counts), step):
            shorts, slots = _ranges(counts[first : first + step])
            shorts += first
            places = self._letters.starts[shorts] + self._offsets(shorts, slots)
            hashes = _hashes(letters[places], letters[places + GRAM])
            keys[filled : filled + len(places)] = hashes | (shorts << _SLOT_BITS | slots).astype(np.uint64)
            filled += len(places)
        keys.sort()
        return keys

    def _offsets(self, shorts: Indices, slots: Indices) -> Indices:
        """Where windows start in their texts. The blocks are spread evenly from one end to the other."""
        last = self.lengths[shorts] - _WINDOW - _BLOCK + 1
        offsets: Indices = slots // _BLOCK * last // (self._blocks[shorts] - 1) + slots % _BLOCK
        return offsets

    def _hits(
        self, texts: Sequence[str], first: int, min_score: float, wanted: PairFilter | None
    ) -> Iterator[Hit]:
        letters = Letters.of(texts)
        shorts, places, offsets = self._matching_windows(letters)
        longs = letters.text_at(places)
        is_kept = letters.lengths[longs] >= min_score * self.lengths[shorts]
        if wanted is not None:
            is_kept &= wanted(shorts, longs + first)
        origins = places - offsets - letters.starts[longs]  # where the short text would begin
        regions = self._regions(letters, shorts[is_kept], longs[is_kept], origins[is_kept], offsets[is_kept])
        characters_of, characters = -1, NO_INDICES
        for short, long, start, stop in regions.tolist():
            score, begin, end = _scored(self._letters[short], letters.data[start:stop], min_score)
            if score >= min_score:
                if characters_of != long:
                    characters_of, characters = long, character_places(texts[long])
                start -= letters.starts[long]
                span = int(characters[start + begin]), int(characters[start + end - 1]) + 1
                yield Hit(short, first + long, score, *span)

    def _matching_windows(self, letters: Letters) -> tuple[Indices, Indices, Indices]:
        """For each match: the short text, the place in `letters`, and the offset in the short text."""
        words = np.frombuffer(letters.data, "<u8", len(letters.data) // GRAM)
        hashes = _hashes(words[:-1], words[1:])
        probes = np.flatnonzero(self._table.take((hashes >> self._table_shift).view(np.int64)))
        probes = probes[np.argsort(hashes[probes])]  # a sorted search stays in the cache
        firsts = np.searchsorted(self._keys, hashes[probes])
        owners, ranks = _ranges(np.searchsorted(self._keys, hashes[probes] | _NUMBER, "right") - firsts)
        numbers = (self._keys[firsts[owners] + ranks] & _NUMBER).astype(np.int64)
        shorts, probes = numbers >> _SLOT_BITS, probes[owners]
        offsets = self._offsets(shorts, numbers & (1 << _SLOT_BITS) - 1)
        is_true = grams(self._letters.data)[self._letters.starts[shorts] + offsets] == words[probes]
        return shorts[is_true], probes[is_true] * GRAM, offsets[is_true]

    def _regions(
        self, letters: Letters, shorts: Indices, longs: Indices, origins: Indices, offsets: Indices
    ) -> Indices:
        """A row for each cluster of matches: the two texts, and its start and stop in `letters`."""
        if not len(shorts):
            return np.empty((0, 4), np.int64)
        order = np.lexsort((origins, shorts, longs))
        shorts, longs, origins = shorts[order], longs[order], origins[order]
        lengths = self.lengths[shorts]
        is_apart = (np.diff(shorts) != 0) | (np.diff(longs) != 0) | (np.diff(origins) > lengths[1:] // 2)
        firsts = np.flatnonzero(np.concatenate([[True], is_apart]))
        lasts = np.append(firsts[1:], len(shorts)) - 1
        # A window counts once, however often a repetitive text matches it.
        windows = distinct(np.cumsum(np.concatenate([[0], is_apart])) << 32 | offsets[order])
        is_enough = np.bincount(windows >> 32) >= self._min_matches[shorts[firsts]]
        firsts, lasts = firsts[is_enough], lasts[is_enough]
        shorts, longs, lengths = shorts[firsts], longs[firsts], lengths[firsts]
        slack = lengths // 4 + _WINDOW  # for words that were put in before the first match or after the last
        starts = np.maximum(origins[firsts] - slack, 0)
        stops = np.minimum(origins[lasts] + lengths + slack, letters.lengths[longs])
        return np.column_stack([shorts, longs, letters.starts[longs] + starts, letters.starts[longs] + stops])


def _hashes(first: Keys, second: Keys) -> Keys:
    """Of windows, from their two halves. The lower bits are left free for a window's number."""
    mixed = first * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> _HASH_SHIFT
    mixed += second
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed &= ~_NUMBER
    return mixed


def _ranges(counts: Indices) -> tuple[Indices, Indices]:
    """For counts of 2 and 3: the owners 0 0 1 1 1, and the ranks 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _without_common_phrases(keys: Keys, windows: Indices) -> tuple[Keys, Indices]:
    """The keys that stay, and how many each text has. A text with hardly any rare window keeps them all."""
    hashes = keys.view(np.uint32)[1::2]
    begins_run = hashes[:-_MAX_HOLDERS] == hashes[_MAX_HOLDERS:]
    is_common = np.zeros(len(keys), bool)
    for shift in range(_MAX_HOLDERS + 1):
        is_common[shift : shift + len(begins_run)] |= begins_run
    shorts = keys.view(np.uint32)[::2][is_common] >> _SLOT_BITS
    rare = windows - np.bincount(shorts, minlength=len(windows))
    has_enough = rare >= _BLOCK
    is_common[is_common] = has_enough[shorts]
    return keys[~is_common] if is_common.any() else keys, np.where(has_enough, rare, windows)


def _scored(short: bytes, region: bytes, min_score: float) -> tuple[float, int, int]:
    """The share of the short text that the region holds, and where in the region that begins and ends."""
    if (at := region.find(short)) >= 0:
        return 1.0, at, at + len(short)
    needed = max(min_score * len(short), MIN_LETTERS)
    in_order = LCSseq.similarity(short, region) if len(short) <= _MAX_ALIGNED else len(short)
    if in_order < needed:
        return 0.0, 0, 0
    ours, theirs = grams(short), grams(region)
    width = GRAM
    if len(short) > _MAX_BY_GRAMS:
        ours, theirs, width = (
            _hashes(ours[:-GRAM], ours[GRAM:]),
            _hashes(theirs[:-GRAM], theirs[GRAM:]),
            _WINDOW,
        )
    if (found := min(in_order, int(_covered(ours, theirs, width).sum()))) < needed:
        return 0.0, 0, 0
    if len(set(short)) < _MIN_ALPHABET or len(np.unique(grams(short))) < _MIN_DISTINCT * len(short):
        return 0.0, 0, 0  # a text as repetitive as a table of zeros would partly match any other of its kind
    # The span is the stretch in which matched letters most outweigh the others, which leaves out strays.
    balance = np.concatenate([[0], np.cumsum(np.where(_covered(theirs, ours, width), 3, -1))])
    end = int(np.argmax(balance - np.minimum.accumulate(balance)))
    return round(found / len(short), 4), int(np.argmin(balance[:end])), end


def _covered(ours: Keys, theirs: Keys, width: int) -> Flags:
    """For each of our letters, whether it lies in a run of `width` letters that they have too."""
    ordered = np.sort(theirs)
    is_shared = ordered.take(np.searchsorted(ordered, ours), mode="clip") == ours
    return np.convolve(is_shared, np.ones(width, bool))
