"""Telling an overlay from another scene, in two pictures that agree nearly everywhere.

A watermark is thin strokes, a line of text, or a mark in a corner. What comes and goes before a fixed camera
is solid. So is a sticker, which is why such pairs are suspected and not dismissed.
"""

import cv2
import numpy as np

from inspector.evidence.finders.altered.alignment import overlay
from inspector.evidence.finders.altered.view import SQUARE, Array, View, warped

_SIDE = 160
_MIN_CHANGE = 12  # In greys.
_CORNER = 0.2  # Of each side.


def shows_other_objects(first: View, second: View, found: Array) -> bool:
    """Whether something solid is in one picture and not in the other."""
    small = overlay(first, second, found, _SIDE)
    assert small is not None
    grey = small.first.grey
    moved = small.second.warped(small.map, grey.shape)
    inside = cv2.erode(small.first.inside * moved.inside, SQUARE, borderValue=0, iterations=2) > 0
    if not inside.any() or not _has_objects(_excess(grey, moved.grey, inside), inside):
        return False
    # A change of colour may explain it. A grey copy follows from its original, but not the other way round.
    one, other = (
        cv2.resize(view.colours(), layer.grey.shape[::-1], interpolation=cv2.INTER_AREA)
        for view, layer in ((first, small.first), (second, small.second))
    )
    ways = (one, moved.grey), (warped(other, small.map, grey.shape), grey)
    return all(_has_objects(_excess(_expected(*way, inside), way[1], inside), inside) for way in ways)


def _has_objects(excess: Array, inside: Array) -> bool:
    changed = (excess > _MIN_CHANGE + 4 * cv2.mean(excess, inside.view(np.uint8))[0]).view(np.uint8)
    solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, SQUARE)
    if not solid.any():
        return False
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 13), np.uint8))
    _, spots, boxes, _ = cv2.connectedComponentsWithStats(joined)
    return not all(
        _is_overlay(boxes[spot], changed.shape, np.count_nonzero(spots[solid > 0] == spot))
        for spot in np.unique(spots[solid > 0])
    )


def _is_overlay(box: Array, shape: tuple[int, ...], solid_area: int) -> bool:
    left, top, width, height, area = box
    is_text = width >= 2.5 * height and solid_area < 0.7 * area
    reach = min(left + width, shape[1] - left) / shape[1], min(top + height, shape[0] - top) / shape[0]
    return bool(is_text or max(reach) <= _CORNER or solid_area < 0.15 * area)


def _excess(one: Array, other: Array, inside: Array) -> Array:
    """How far each grey lies outside those around it in the other picture. Blur and slight shifts give 0."""
    beyond = (
        cv2.max(this - cv2.dilate(that, SQUARE), cv2.erode(that, SQUARE) - this)
        for this, that in ((one, other), (other, one))
    )
    excess: Array = cv2.max(*beyond).clip(0) * inside
    return excess


def _expected(colours: Array, grey: Array, inside: Array) -> Array:
    """The greys of the other picture, as far as a change of colour and tone can make them from these."""
    red, green, blue = cv2.split(colours.astype(np.float32) / 128 - 1)
    light = (red + green + blue) / 3
    extremes = cv2.max(red, cv2.max(green, blue)), cv2.min(red, cv2.min(green, blue))
    terms = np.array([np.ones_like(red), red, green, blue, *extremes, light * light, light * light * light])
    known, wanted = terms[:, ::3, ::3][:, inside[::3, ::3]].astype(float), grey[::3, ::3][inside[::3, ::3]]
    trust = np.ones(len(wanted))
    for _ in range(3):  # Each round trusts less what the last could not explain, such as a watermark.
        trusted = known * trust
        weights = np.linalg.solve(trusted @ known.T + 0.01 * np.eye(len(terms)), trusted @ wanted)
        trust = 1 / (1 + ((weights @ known - wanted) / _MIN_CHANGE) ** 2)
    return np.tensordot(weights.astype(np.float32), terms, 1)
