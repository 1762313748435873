"""Scoring a pair of pictures once one lies over the other."""

from typing import NamedTuple

import cv2
import numpy as np

from inspector.evidence.finders.altered.alignment import (
    map_by_patch,
    map_by_points,
    overlay,
    refined,
    shared_area,
)
from inspector.evidence.finders.altered.differences import shows_other_objects
from inspector.evidence.finders.altered.view import SQUARE, Array, Layer, View, blur

FLOOR = 0.5  # A pair that scores less is of no interest, even as a near miss.
_CLEAR = 0.85  # With such a score, no other map is tried.
_SURE = 0.99  # With such a score, the map is not improved.
_ROUGH_SIDE, _FINE_SIDE = 32, 64
_MIN_CORRELATION = 0.45  # After the rough alignment.
_MIN_PIXELS = 64
_ENOUGH_FEATURES = 200  # Most photographs of 32 by 32 pixels have more, and handwritten digits have about 30.
_FIGURE_FEATURES = 130
_MAX_STRICTNESS = 20


class Comparison(NamedTuple):
    score: float = 0.0
    overlap: float = 0.0  # As a share of the picture that overlaps least.
    has_other_objects: bool = False  # They agree, except for something that was put there or taken away.


def compare(first: View, second: View) -> Comparison:
    """How surely two pictures show the same shot."""
    result = _compare_as_they_are(first, second)
    if (result.score < _CLEAR or result.has_other_objects) and (repainted := second.on_ground_of(first)):
        results = result, _compare_as_they_are(first, repainted)
        return max(results, key=lambda each: each.score - each.has_other_objects * (1 - _CLEAR))
    return result


def _compare_as_they_are(first: View, second: View) -> Comparison:
    score, found = best_map(first, second)
    if found is None:
        return Comparison()
    shared, areas = shared_area(first, second, found)
    return Comparison(round(score, 4), shared / max(areas), shows_other_objects(first, second, found))


def best_map(first: View, second: View) -> tuple[float, Array | None]:
    """The best score and its map, which is None if no map reaches FLOOR."""
    best: tuple[float, Array | None] = FLOOR, None
    for guess in (map_by_patch, map_by_points):
        if best[0] < _CLEAR and (found := guess(first, second)) is not None:
            correlation, found = refined(first, second, found, _ROUGH_SIDE)
            # Points give a map that is good already, also where the detail is too fine for the rough step.
            if correlation < _MIN_CORRELATION and guess is map_by_patch:
                continue
            score = _score(first, second, found)
            if score < _SURE and min(first.grey.size, second.grey.size) > 2 * _ROUGH_SIDE**2:
                _, found = refined(first, second, found, _FINE_SIDE)
                score = _score(first, second, found)
            if score >= best[0]:
                best = score, found
    return best


def _score(first: View, second: View, found: Array) -> float:
    """The correlation of the fine detail in the overlap, lowered where there is little detail to agree."""
    if (small := overlay(first, second, found, _FINE_SIDE)) is None:
        return 0
    moved = small.second.warped(small.map, small.first.grey.shape)
    # Many pictures have a thin frame, so the outermost pixels are left out.
    inside = cv2.erode(small.first.inside * moved.inside, SQUARE, borderValue=0)
    if inside.sum() < _MIN_PIXELS:
        return 0
    one, other = (Layer(each.grey, inside).detail(0.7, 1.2) for each in (small.first, moved))
    correlation = _correlation(one, other)
    if correlation < FLOOR:
        return 0
    both = one + other
    slopes = np.reshape(np.gradient(both), (2, -1))
    fineness, directions = np.linalg.eigh(slopes @ slopes.T / np.vdot(both, both))
    if fineness[0] < 0.4 * fineness[1]:
        # Most of the detail is parallel lines, as of print, so what lies along the lines must agree too.
        along = (np.tensordot(directions[:, 0], np.gradient(each), 1) for each in (one, other))
        correlation = min(correlation, _correlation(*along) + 0.1)
    energy = blur(one * one + other * other, 1.5)
    area = energy.sum() ** 2 / np.vdot(energy, energy)
    features = area * np.sqrt(abs(fineness.prod())) * _share_off_the_ground(small.first.grey[inside > 0])
    # With fewer features a difference counts more, and steeply more once the picture is a mere figure.
    strictness = max(1, (_ENOUGH_FEATURES / (features + 1)) ** 1.5, (_FIGURE_FEATURES / (features + 1)) ** 3)
    return float(1 - (1 - correlation) * min(strictness, _MAX_STRICTNESS))


def _share_off_the_ground(greys: Array) -> float:
    """The share of pixels that differ from the commonest grey. Figures on a plain ground agree by chance."""
    counts = np.bincount(greys.astype(np.intp) // 8)
    return float(1 - np.convolve(counts, [1, 1]).max() / len(greys))


def _correlation(one: Array, other: Array) -> float:
    return float(np.vdot(one, other) / (cv2.norm(one) * cv2.norm(other) + 1e-6))
