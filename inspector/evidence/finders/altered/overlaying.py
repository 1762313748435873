"""Laying one picture like another, so that a person can compare them."""

import cv2
import numpy as np
from PIL import Image

from inspector.evidence.finders.altered.alignment import shift
from inspector.evidence.finders.altered.comparison import best_map
from inspector.evidence.finders.altered.view import Array, View, resizing
from inspector.evidence.finders.fingerprint import thumbnail_of

# What each turn does to a step to the right and a step down.
_TURNS = {
    None: [[1, 0], [0, 1]],
    Image.Transpose.FLIP_LEFT_RIGHT: [[-1, 0], [0, 1]],
    Image.Transpose.FLIP_TOP_BOTTOM: [[1, 0], [0, -1]],
    Image.Transpose.ROTATE_180: [[-1, 0], [0, -1]],
    Image.Transpose.ROTATE_90: [[0, 1], [-1, 0]],
    Image.Transpose.ROTATE_270: [[0, -1], [1, 0]],
    Image.Transpose.TRANSPOSE: [[0, 1], [1, 0]],
    Image.Transpose.TRANSVERSE: [[0, -1], [-1, 0]],
}


def aligning_turn(first: Image.Image, second: Image.Image) -> Image.Transpose | None:
    """What to give the second picture's `transpose` to make it lie most like the first.

    None if it lies so already, or if the pictures cannot be aligned.
    """
    if (found := _map(first, second)) is None:
        return None
    return max(_TURNS, key=lambda turn: np.trace(np.array(_TURNS[turn]) @ found[:2, :2]))


def aligned(first: Image.Image, second: Image.Image) -> Image.Image | None:
    """The second picture in the frame of the first, in RGBA, and transparent where it shows nothing.

    None if the pictures cannot be aligned.
    """
    if (found := _map(first, second)) is None:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return Image.fromarray(
        cv2.warpAffine(np.asarray(second.convert("RGBA")), found[:2], first.size, flags=flags)
    )


def _map(first: Image.Image, second: Image.Image) -> Array | None:
    views = View(thumbnail_of(first)), View(thumbnail_of(second))
    _, found = best_map(*views)
    if found is None:
        return None
    one, other = (
        resizing(view.whole, np.asarray(picture)) @ shift(*view.origin)
        for view, picture in zip(views, (first, second), strict=True)
    )
    return np.asarray(other @ found @ np.linalg.inv(one))
