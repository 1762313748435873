"""Finding the affine map that lays one picture over another.

A map is a 3x3 matrix that takes a pixel of the first picture to its place in the second.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspector.evidence.finders.altered.view import COARSE_SIDE, Array, Layer, Points, View, resizing

_PATCH = 12  # The side of the patch that is sought in a coarse picture.
_ZOOMS = (0.78, 0.88, 1, 1.13, 1.28)
_ANGLES = (-24, -12, 0, 12, 24)
_MIN_PATCH_CORRELATION = 0.6
_MIN_SIDE_FOR_POINTS = 56
_MAX_POINT_DISTANCE = 64  # Of 256 bits.
_MIN_AGREEING_POINTS = 6
_MIN_OVERLAP = 0.3  # Of the picture that overlaps most.
_MAX_ZOOM, _MAX_STRETCH = 8, 2.5


class Overlay(NamedTuple):
    """Two pictures at a resolution that both have, and the map between them at that resolution."""

    first: Layer
    second: Layer
    map: Array


def map_by_patch(first: View, second: View) -> Array | None:
    """Seeks the middle of the second picture in the first, at every turn and a few zooms and angles.

    This serves tiny, blurred and squashed pictures, as long as both show mostly the same.
    """
    places, maps = _patch_grids()
    patches = cv2.remap(second.coarse, places, None, cv2.INTER_LINEAR).reshape(len(maps), -1)
    windows = sliding_window_view(first.coarse, (_PATCH, _PATCH))
    correlations = _unit(windows.reshape(-1, _PATCH**2)) @ _unit(patches).T
    window, best = divmod(int(correlations.argmax()), len(maps))
    if correlations[window, best] < _MIN_PATCH_CORRELATION:
        return None
    top, left = divmod(window, len(windows))
    coarse = maps[best] @ shift(-left, -top)
    return np.asarray(resizing(second.coarse, second.grey) @ coarse @ resizing(first.grey, first.coarse))


@cache
def _patch_grids() -> tuple[Array, Array]:
    """The places of a patch's samples under each map, and those maps."""
    maps = []
    for mirror, quarter, angle, zoom in product((1, -1), (0, 90, 180, 270), _ANGLES, _ZOOMS):
        turn = np.vstack([cv2.getRotationMatrix2D((0, 0), quarter + angle, zoom), [0, 0, 1]])
        middle, corner = (COARSE_SIDE - 1) / 2, -(_PATCH - 1) / 2
        maps.append(shift(middle, middle) @ turn @ np.diag([mirror, 1, 1]) @ shift(corner, corner))
    y, x = np.mgrid[:_PATCH, :_PATCH].reshape(2, -1)
    places = np.array(maps)[:, :2] @ np.array([x, y, np.ones_like(x)])
    return np.ascontiguousarray(places.swapaxes(1, 2), np.float32), np.array(maps)


def map_by_points(first: View, second: View) -> Array | None:
    """Fits a map to the ORB points that match, also mirrored. This serves any crop or angle."""
    if min(first.grey.size, second.grey.size) < _MIN_SIDE_FOR_POINTS**2:
        return None
    count, best = _fit(first.points, second.points)
    if count < 3 * _MIN_AGREEING_POINTS:
        mirrored_count, mirrored = _fit(first.points, second.mirrored_points)
        return mirrored if mirrored_count > count else best
    return best


def _fit(first: Points, second: Points) -> tuple[int, Array | None]:
    """The number of matched points that agree on a map, and that map."""
    if min(len(first.places), len(second.places)) < _MIN_AGREEING_POINTS:
        return 0, None
    distances, nearest = cv2.batchDistance(
        first.descriptors, second.descriptors, -1, normType=cv2.NORM_HAMMING, K=2
    )
    is_clear = (distances[:, 0] <= _MAX_POINT_DISTANCE) & (distances[:, 0] < 0.85 * distances[:, 1])
    # A point that several others choose would let a map that shrinks everything win.
    targets, once = np.unique(nearest[is_clear, 0], return_index=True)
    if len(targets) < _MIN_AGREEING_POINTS:
        return 0, None
    found, agree = cv2.estimateAffine2D(
        first.places[is_clear][once],
        second.places[targets.astype(int)],
        ransacReprojThreshold=3,
        maxIters=200,
    )
    if found is None or agree.sum() < _MIN_AGREEING_POINTS:
        return 0, None
    return int(agree.sum()), np.vstack([found, [0, 0, 1]])


def refined(first: View, second: View, rough: Array, side: int) -> tuple[float, Array]:
    """The correlation at about `side` pixels after ECC has improved the map, and that map.

    If ECC fails, it is 0 and the map is unchanged.
    """
    if (small := overlay(first, second, rough, side)) is None:
        return 0, rough
    details = small.first.detail(0.7, 2.2), small.second.detail(0.7, 2.2)
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 4 / side**2
    try:
        correlation, found = cv2.findTransformECC(  # type: ignore[call-overload]
            *details, small.map[:2].astype(np.float32), cv2.MOTION_AFFINE, until, None, 1
        )
    except cv2.error:  # This is how ECC says that the pictures have nothing in common.
        return 0, rough
    back, forth = resizing(small.second.grey, second.grey), resizing(first.grey, small.first.grey)
    return correlation, back @ np.vstack([found, [0, 0, 1]]) @ forth


def overlay(first: View, second: View, found: Array, side: int) -> Overlay | None:
    """Reduces both until their overlap has about `side` squared pixels. None if no copy has such a map."""
    if not np.isfinite(found).all():
        return None
    most, least = np.linalg.svd(found[:2, :2], compute_uv=False)
    if not 1 / _MAX_ZOOM < least <= most < _MAX_ZOOM or most > _MAX_STRETCH * least:
        return None
    zoom = np.sqrt(most * least)
    shared, areas = shared_area(first, second, found)
    if shared < max(1, _MIN_OVERLAP * min(areas)):
        return None
    # A strip, such as a line of handwriting, keeps half as many pixels across.
    scale = min(1, zoom, side / min(np.sqrt(shared), 2 * min(first.grey.shape)))
    one, other = _scaled(first, scale), _scaled(second, scale / zoom)
    return Overlay(one, other, resizing(second.grey, other.grey) @ found @ resizing(one.grey, first.grey))


def shared_area(first: View, second: View, found: Array) -> tuple[float, tuple[float, float]]:
    """The area of the overlap, and that of each picture, in pixels of the first."""
    other = cv2.transform(second.outline, np.linalg.inv(found)[:2])
    shared = cv2.intersectConvexConvex(first.outline, other)[0]
    return shared, (cv2.contourArea(first.outline), cv2.contourArea(other))


def _scaled(view: View, scale: float) -> Layer:
    height, width = view.grey.shape
    return view.layer((max(1, round(width * scale)), max(1, round(height * scale))))


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _unit(rows: Array) -> Array:
    unit: Array = rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-3)[:, None]
    return unit
