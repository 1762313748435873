"""Telling an overlay from another scene, in two pictures that agree nearly everywhere.

A watermark is a line or two of text, or a mark in a corner. Anything else may be what came and went before a
fixed camera, the entries of a form, or the curve of a chart. It may also be a sticker, which is why such
pairs are suspected and not dismissed.
"""

import cv2
import numpy as np

from inspector.evidence.finders.altered.alignment import overlay
from inspector.evidence.finders.altered.view import SQUARE, Array, View, blur, warped

_SIDE = 160
_MIN_CHANGE = 12  # In greys.
_MIN_THIN_AREA = 40  # In pixels. Compression and blur leave smaller specks.
_MAX_MARKS = 4  # Each picture may have a watermark, and a watermark may fall apart.
_MAX_TEXT = 0.2  # The height of a line of text, as a share of the picture.
_WORD_GAP = np.ones((3, 13), np.uint8)
_CORNER = 0.2  # Of each side.


def shows_other_objects(first: View, second: View, found: Array) -> bool:
    """Whether one picture has something that the other lacks, and that is no watermark."""
    small = overlay(first, second, found, _SIDE)
    assert small is not None
    grey = small.first.grey
    moved = small.second.warped(small.map, grey.shape)
    inside = cv2.erode(small.first.inside * moved.inside, SQUARE, borderValue=0, iterations=2) > 0
    if not inside.any() or not _has_objects(grey, moved.grey, inside):
        return False
    # A change of colour may explain it. A grey copy follows from its original, but not the other way round.
    one, other = (
        cv2.resize(view.colours(), layer.grey.shape[::-1], interpolation=cv2.INTER_AREA)
        for view, layer in ((first, small.first), (second, small.second))
    )
    ways = (one, moved.grey), (warped(other, small.map, grey.shape), grey)
    return all(_has_objects(_expected(rgb, to, inside), to, inside) for rgb, to in ways)


def _has_objects(one: Array, other: Array, inside: Array) -> bool:
    # A grey has changed if it lies outside those around it in the other picture. That forgives small shifts.
    above, below = cv2.dilate(one, SQUARE), cv2.erode(one, SQUARE)
    others_above, others_below = cv2.dilate(other, SQUARE), cv2.erode(other, SQUARE)
    excess = np.maximum.reduce([one - others_above, others_below - one, other - above, below - other])
    changed = _standing_out(excess, inside)
    solid = cv2.morphologyEx(changed, cv2.MORPH_OPEN, SQUARE) > 0
    spots, areas = _spots(changed)
    solid_areas = np.bincount(spots[solid], minlength=len(areas))
    marks = np.flatnonzero((areas >= _MIN_THIN_AREA) | (solid_areas > 0.3 * areas))
    if not all(_is_watermark(spots == mark, solid_areas[mark]) for mark in marks):
        return True
    # One word in place of another has the same greys, but differs by much of their range throughout.
    contrast = (above - below + others_above - others_below) / 2
    reworded = _standing_out(cv2.blur(cv2.absdiff(one, other) - 0.25 * contrast, (5, 3)), inside)
    return bool(np.count_nonzero(_spots(changed | reworded)[1] >= _MIN_THIN_AREA / 2) > _MAX_MARKS)


def _standing_out(changes: Array, inside: Array) -> Array:
    changes = changes.clip(0) * inside
    is_high: Array = changes > _MIN_CHANGE + 4 * cv2.mean(changes, inside.view(np.uint8))[0]
    return is_high.view(np.uint8)


def _spots(changed: Array) -> tuple[Array, Array]:
    """Each pixel's spot, in which letters are joined to lines, and the number of changed pixels in each."""
    count, spots = cv2.connectedComponents(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _WORD_GAP))
    return spots, np.bincount(spots[changed > 0], minlength=count)


def _is_watermark(spot: Array, solid_area: int) -> bool:
    """Whether it is a line of text, level or slanted, or lies in a corner."""
    places = cv2.findNonZero(spot.view(np.uint8))
    left, top, width, height = cv2.boundingRect(places)
    thickness, length = sorted(side + 1 for side in cv2.minAreaRect(places)[1])
    is_line = length >= 2.5 * thickness and width >= height / 2 and thickness <= _MAX_TEXT * min(spot.shape)
    reach = min(left + width, spot.shape[1] - left), min(top + height, spot.shape[0] - top)
    is_in_corner = reach[0] <= _CORNER * spot.shape[1] and reach[1] <= _CORNER * spot.shape[0]
    is_lettered = len(places) >= 0.35 * length * thickness and solid_area < 0.55 * len(places)
    return (is_line and is_lettered) or is_in_corner


def _expected(colours: Array, grey: Array, inside: Array) -> Array:
    """The other picture's greys, as far as a change of colour, tone and sharpness can give them."""
    red, green, blue = cv2.split(colours.astype(np.float32) / 128 - 1)
    light = (red + green + blue) / 3
    extremes = cv2.max(red, cv2.max(green, blue)), cv2.min(red, cv2.min(green, blue))
    tones, blurs = (light * light, light * light * light), (blur(light, 1), blur(light, 2.5))
    terms = np.array([np.ones_like(red), red, green, blue, *extremes, *tones, *blurs])
    known, wanted = terms[:, ::3, ::3][:, inside[::3, ::3]].astype(float), grey[::3, ::3][inside[::3, ::3]]
    trust = np.ones(len(wanted))
    for _ in range(3):  # Each round trusts less what the last could not explain, such as a watermark.
        trusted = known * trust
        weights = np.linalg.solve(trusted @ known.T + 0.01 * np.eye(len(terms)), trusted @ wanted)
        trust = 1 / (1 + ((weights @ known - wanted) / _MIN_CHANGE) ** 2)
    return np.tensordot(weights.astype(np.float32), terms, 1)
