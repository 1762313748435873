"""`pictures`: copies that were re-encoded, resized, mirrored, turned, brightened, cropped or padded.

A search among coarse outlines proposes pairs. Each is then aligned and scored by its detail.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from PIL import Image

from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices, distinct, key_pairs, leads, pair_keys
from inspector.base.progress import Progress
from inspector.evidence.finders import thumbnails as look
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import PICTURES, Finder
from inspector.evidence.finders.fingerprint import SIDE, fingerprint
from inspector.evidence.finders.neighbours import make_index
from inspector.evidence.finders.result import Matches, Method, check_link_count, identical, in_order

THRESHOLD = 0.8
MAX_EXHAUSTIVE = 8000  # views; more are searched through an index
_PROBES = 12
_NEIGHBOURS = 12  # of each view, at first
_MAX_SCENES = 192  # neighbours that are checked though they share only a backdrop
_MIN_COSINE = 0.7  # of the outlines of a pair that is worth checking
_MIN_DETAIL = 2.0  # a picture with less is flat
_MIN_SPOT = 6  # most copies have under 3, and most pictures with an object moved have over 10
_MAX_VERSIONS = 12  # of one picture, each with an overlay of its own
_CROP = 0.035  # off each side; the alignment makes up the difference to the true crop
_AT_ONCE = 128  # thumbnails, which then stay in the processor's cache
_NEIGHBOURS_AT_ONCE = 50_000
_STAGE = "Comparing pictures"
_TURNS = (
    None,
    *(Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM, Image.Transpose.ROTATE_180),
    *(Image.Transpose.TRANSPOSE, Image.Transpose.ROTATE_270, Image.Transpose.ROTATE_90),
    Image.Transpose.TRANSVERSE,
)
_WHOLE, _TRIMMED, _CROPPED = range(3)
# The views of two pictures that may show the same thing. Two crops add nothing to two wholes.
_VIEW_PAIRS = np.array([(a, b) for a in range(3) for b in range(3) if (a, b) != (_CROPPED, _CROPPED)])


class PairScores(NamedTuple):
    """For each pair: its score, whether it differs sharply in some place, and how the second is turned."""

    scores: Floats
    spotted: Flags
    turns: Indices


@dataclass(frozen=True, eq=False)
class Views:
    """Each picture whole, without its plain border, and cropped."""

    thumbnails: look.Greys
    boxes: look.Values  # (pictures, 3, 2, 2)
    outlines: look.Values  # (pictures, 3, frequencies, frequencies)
    detail: look.Values

    @classmethod
    def of(cls, thumbnails: list[bytes], progress: Callable[[], None] = lambda: None) -> "Views":
        greys = np.frombuffer(b"".join(thumbnails), np.uint8).reshape(-1, SIDE, SIDE)
        boxes = np.tile(look.WHOLE, (len(greys), 3, 1, 1))
        boxes[:, _CROPPED] = look.shrunk(look.WHOLE, _CROP)
        outlines = np.empty((len(greys), 3, look.FREQUENCIES, look.FREQUENCIES), np.float32)
        detail = np.empty(len(greys), np.float32)
        for part in _parts(len(greys), _AT_ONCE):
            progress()
            boxes[part, _TRIMMED] = look.content_boxes(greys[part])
            values = greys[part].astype(np.float32)
            for view in range(3):
                outlines[part, view] = look.outlines(values, boxes[part, view])
            detail[part] = look.detail_strength(values, boxes[part, _TRIMMED])
        return cls(greys, boxes, outlines, detail)

    def compare(self, pairs: Indices) -> PairScores:
        first, second = pairs.T
        outlines = (
            self.outlines[each[:, None], views] for each, views in zip(pairs.T, _VIEW_PAIRS.T, strict=True)
        )
        cosines = look.turn_cosines(*(each.reshape(-1, *each.shape[2:]) for each in outlines))
        best, turns = np.divmod(cosines.reshape(len(pairs), -1).argmax(axis=1), look.TURNS)
        first_view, second_view = _VIEW_PAIRS[best].T
        others = look.turned(self.thumbnails[second], self.boxes[second, second_view], turns)
        scores, spots = look.likeness(self.thumbnails[first], self.boxes[first, first_view], *others)
        return PairScores(scores.astype(np.float64).round(4), spots >= _MIN_SPOT, turns)


def aligning_turn(first: Path | str | bytes, second: Path | str | bytes) -> Image.Transpose | None:
    """What to give the second picture's `transpose` to make it lie like the first, both being upright.

    None if it lies so already, or if either cannot be read. The pictures are decoded in this process.
    """
    thumbnails = [
        fingerprint(each if isinstance(each, bytes) else str(each)).thumbnail for each in (first, second)
    ]
    return _TURNS[Views.of(thumbnails).compare(np.array([[0, 1]])).turns[0]] if all(thumbnails) else None


def find_pictures(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    files = inputs.fingerprints
    covered = np.zeros(inputs.count, bool)
    covered[inputs.pictures] = True
    cases, groups = identical(
        pl.Series([each.digest if each.thumbnail else None for each in files], dtype=pl.Binary)
    )
    # In the order of their contents, so that a pair's score does not depend on the order of the cases.
    cases = np.array(sorted(cases.tolist(), key=lambda case: files[case].thumbnail), np.int32)
    views = Views.of([files[case].thumbnail for case in cases], lambda: progress(_STAGE, 0))
    pairs, scores = _similar_pairs(views, threshold, inputs.reader.workers, progress)
    recall = 0.95 if threshold <= THRESHOLD else None
    method = Method("nearest outlines, checked in detail", is_exact=False, expected_recall=recall)
    return Matches(method, covered, groups, *in_order(cases[pairs], scores))


def _similar_pairs(
    views: Views, threshold: float, workers: int, progress: Progress
) -> tuple[Indices, Floats]:
    """A picture whose neighbours keep turning out to be copies is asked for more, until they run out."""
    asking = views.detail >= _MIN_DETAIL
    if asking.sum() < 2:
        return NO_PAIRS, np.empty(0)
    search = OutlineSearch(views, np.flatnonzero(asking), workers)
    checked, scores, spotted, wanted = np.empty(0, np.int64), np.empty(0), np.empty(0, bool), _NEIGHBOURS
    with ThreadPoolExecutor(workers) as threads:
        while asking.any():
            keys = search.candidates(np.flatnonzero(asking), wanted, progress)
            keys = keys[~np.isin(keys, checked, assume_unique=True)]
            check_link_count(len(checked) + len(keys), "pictures")
            fresh: list[PairScores] = []
            for part in _parts(len(keys), 8 * workers * _AT_ONCE):
                progress(_STAGE, 0.5 + 0.5 * part.start / len(keys))
                batches = [key_pairs(keys[part][each]) for each in _parts(len(keys[part]), _AT_ONCE)]
                fresh += threads.map(views.compare, batches)
            checked = np.concatenate([checked, keys])
            scores = np.concatenate([scores, *(each.scores for each in fresh)])
            spotted = np.concatenate([spotted, *(each.spotted for each in fresh)])
            alike = np.flatnonzero(scores >= threshold)
            linked = alike[~_share_only_a_backdrop(len(asking), key_pairs(checked[alike]), spotted[alike])]
            # Scenes before one backdrop can crowd out a copy, but there is no end to them.
            pairs = key_pairs(checked[alike if wanted < _MAX_SCENES else linked])
            # A picture can take two places among the neighbours, whole and trimmed.
            asking &= np.bincount(pairs.ravel(), minlength=len(asking)) >= wanted / 4
            wanted *= 4
    return key_pairs(checked[linked]), scores[linked]


def _share_only_a_backdrop(count: int, pairs: Indices, spotted: Flags) -> Flags:
    """A few pictures that differ in places are copies with overlays. Many are a fixed camera's scenes."""
    components, versions = leads(count, pairs), distinct(leads(count, pairs[~spotted]))
    is_crowded = np.bincount(components[versions], minlength=count) > _MAX_VERSIONS
    dropped: Flags = spotted & is_crowded[components[pairs[:, 0]]]
    return dropped


class OutlineSearch:
    def __init__(self, views: Views, pictures: Indices, workers: int) -> None:
        self._outlines = views.outlines.reshape(-1, look.FREQUENCIES, look.FREQUENCIES)
        self._is_view = np.ones((len(views.boxes), 3), bool)
        self._is_view[:, _TRIMMED] = (views.boxes[:, _TRIMMED] != look.WHOLE).any(axis=(1, 2))
        rows = self._rows(pictures)
        self._indexed = rows[rows % 3 != _CROPPED]
        probes = _PROBES if len(self._indexed) > MAX_EXHAUSTIVE else None
        self._index: Any = make_index(look.turn_free(self._outlines[self._indexed]), workers, probes)

    def _rows(self, pictures: Indices) -> Indices:
        rows: Indices = (3 * pictures[:, None] + np.arange(3))[self._is_view[pictures]]
        return rows

    def candidates(self, pictures: Indices, wanted: int, progress: Progress) -> Indices:
        """The keys of the pairs of these pictures with those of their neighbours that are close enough."""
        rows, keys = self._rows(pictures), []
        wanted = min(wanted + 1, len(self._indexed))
        for part in _parts(len(rows), max(1, _NEIGHBOURS_AT_ONCE // wanted)):
            progress(_STAGE, 0.5 * part.start / len(rows))
            bounds, nearest = self._index.search(look.turn_free(self._outlines[rows[part]]), wanted)
            asked, place = np.nonzero((bounds >= _MIN_COSINE) & (nearest >= 0))
            pairs = np.column_stack([rows[part][asked], self._indexed[nearest[asked, place]]])
            pairs = pairs[pairs[:, 0] // 3 != pairs[:, 1] // 3]
            for some in _parts(len(pairs), 1024):
                cosines = look.turn_cosines(*self._outlines[pairs[some].T]).max(axis=1)
                keys.append(pair_keys(pairs[some][cosines >= _MIN_COSINE] // 3))
        return distinct(np.concatenate([pair_keys(NO_PAIRS), *keys]))


def _parts(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


FINDER = Finder("pictures", 1, "resized or mirrored pictures", PICTURES, find_pictures, THRESHOLD)
