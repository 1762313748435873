"""Texts reduced to their letters and digits, as bytes, so that case, spacing and punctuation do not matter.

A letter takes one byte. A character of Chinese, Japanese or Korean takes two, since it says about as much
as two letters do. Letters outside ASCII share 128 codes, which is harmless when runs of them are compared.
"""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inspector.base.arrays import Indices

GRAM = 8  # letters, which fit one 64-bit number
_SEPARATOR = b"\1"  # stands between two texts, and is no letter's code
_UNKNOWN = 0xFFFF
_AT_ONCE = 200_000  # characters, which then stay in the processor's cache
# The two bytes of each character, filled in when it is first met. A byte of zero is dropped.
_CODES = np.full(sys.maxunicode + 1, _UNKNOWN, "<u2")


@dataclass(frozen=True, eq=False)
class Letters:
    """The letters of several texts, one text after another."""

    data: bytes
    starts: Indices
    lengths: Indices

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Letters":
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        ends, pieces, first = np.cumsum(sizes), [], 0
        while first < len(texts):
            before = ends[first] - sizes[first]
            stop = max(first + 1, int(np.searchsorted(ends, before + _AT_ONCE)))
            codes = _codes(" ".join([*texts[first:stop], ""]))
            codes[ends[first:stop] - before - 1] = _SEPARATOR[0]
            pieces.append(codes.tobytes().translate(None, b"\0"))
            first = stop
        data = b"".join([*pieces, bytes(2 * GRAM)])  # padded, so that a gram can start at any letter
        stops = np.flatnonzero(np.frombuffer(data, np.uint8) == _SEPARATOR[0])
        lengths = np.diff(stops, prepend=-1) - 1
        return cls(data, stops - lengths, lengths)

    def __getitem__(self, text: int) -> bytes:
        return self.data[self.starts[text] : self.starts[text] + self.lengths[text]]

    def text_at(self, places: Indices) -> Indices:
        """The text to which each place in `data` belongs."""
        return np.searchsorted(self.starts, places, side="right") - 1


def grams(data: bytes) -> NDArray[np.uint64]:
    """The GRAM letters that start at each place, as one number. Nothing is copied."""
    return np.ndarray((max(0, len(data) - GRAM + 1),), "<u8", data, strides=(1,))


def character_places(text: str) -> Indices:
    """For each of a text's letters, the position of the character that it came from."""
    return np.flatnonzero(_codes(text).view(np.uint8)) // 2


def _codes(text: str) -> NDArray[np.uint16]:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    codes = _CODES.take(points)
    if len(codes) and codes.max() == _UNKNOWN:
        for point in np.unique(points[codes == _UNKNOWN]).tolist():
            _CODES[point] = int.from_bytes(_code(chr(point)), "little")
        codes = _CODES.take(points)
    return codes


def _code(character: str) -> bytes:
    plain = unicodedata.normalize("NFKC", character).casefold()
    if len(plain) == 1 and plain.isalnum() and unicodedata.east_asian_width(plain) == "W":
        return bytes([128 + ord(plain) % 127, 128 + ord(plain) // 127 % 127])
    # Accents are dropped, whether they are written as part of a letter or after it.
    kept = [each for each in unicodedata.normalize("NFKD", plain) if each.isalnum()][:2]
    return bytes(ord(each) if each.isascii() else 128 + ord(each) % 127 for each in kept)
