"""Arithmetic on stacks of thumbnails: borders, outlines for the search, and the check in detail.

A box is the part of a thumbnail that is looked at: [[top, bottom], [left, right]], in pixels.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from inspector.base.arrays import Indices
from inspector.evidence.finders.fingerprint import SIDE

Greys = NDArray[np.uint8]
Values = NDArray[np.float32]

WHOLE = np.array([[0, SIDE], [0, SIDE]], np.float32)
FREQUENCIES = 10  # of an outline, on each axis
# Of the eight turns, bit 0 mirrors left and right, bit 1 top and bottom, and bit 2 transposes first.
TURNS = 8
_BORDER_TOLERANCE = 6  # greys
_SMALLEST_BOX = 24
_MARGIN = 0.04  # of a box, left out because a copy may lack it or a border may bleed into it
_STEPS = 16  # positions of a kernel within a pixel
_ALIGNING = ((16, 2.2), (16, 2.2), (32, 1.1))  # the samples on each axis, and the blur in pixels
_DETAIL_SAMPLES, _DETAIL_BLUR = 48, 0.9
_ENOUGH_FEATURES = 300  # 99 photographs in 100 have more
_NOISE = 0.15  # the detail that compression and rounding add


def content_boxes(thumbnails: Greys) -> Values:
    """Each thumbnail less its plain borders, or all of it where too little would remain."""
    boxes = np.tile(WHOLE, (len(thumbnails), 1, 1))
    for axis, order in enumerate(((2, 1, 0), (1, 2, 0))):
        lines = np.ascontiguousarray(thumbnails.transpose(order))  # numpy is quickest along the first axis
        low, high = lines.min(axis=0), lines.max(axis=0)
        for side, inward in enumerate((1, -1)):
            spread = np.maximum.accumulate(high[::inward]) - np.minimum.accumulate(low[::inward])
            plain = (spread <= _BORDER_TOLERANCE).sum(axis=0)
            # The first line that differs is a blend of border and picture.
            boxes[:, axis, side] += inward * np.where(plain, plain + 0.8, 0)
    boxes[(np.diff(boxes) < _SMALLEST_BOX).any(axis=(1, 2))] = WHOLE
    return boxes


def shrunk(boxes: Values, share: float) -> Values:
    """Less this share on each side."""
    return boxes + np.diff(boxes) * np.array([share, -share], np.float32)


def outlines(thumbnails: Values, boxes: Values) -> Values:
    """The lowest cosine frequencies of each box as a unit vector, the finer ones weighted up."""
    samples, frequency = 2 * FREQUENCIES, np.arange(FREQUENCIES)
    cosines = np.cos(np.pi * frequency[:, None] * (np.arange(samples) + 0.5) / samples).astype(np.float32)
    cosines[0] /= np.sqrt(2)
    spectrum = cosines @ _sampled(thumbnails, shrunk(boxes, _MARGIN), samples, 1.3) @ cosines.T
    return _unit(spectrum * np.hypot(frequency[:, None], frequency).astype(np.float32))


def turn_free(outlines: Values) -> Values:
    """Vectors that no turn changes. Their cosine is at least that of the outlines at the best turn."""
    sizes = np.abs(outlines)
    across = sizes.swapaxes(1, 2)
    above = np.triu(np.ones((FREQUENCIES, FREQUENCIES), bool))
    return np.where(above, np.maximum(sizes, across), np.minimum(sizes, across)).reshape(len(sizes), -1)


def turn_cosines(first: Values, second: Values) -> Values:
    """(pairs, TURNS): the cosine of two outlines under each turn of the second.

    Mirroring a picture flips the sign of its odd frequencies.
    """
    same, flipped = np.ones(FREQUENCIES), (-1) ** np.arange(FREQUENCIES)
    signs = np.array([np.outer(y, x) for y in (same, flipped) for x in (same, flipped)], np.float32)
    products = (first * other for other in (second, second.swapaxes(1, 2)))
    return np.hstack([np.einsum("nij,tij->nt", product, signs) for product in products])


def turned(thumbnails: Greys, boxes: Values, turns: Indices) -> tuple[Greys, Values]:
    thumbnails, boxes = thumbnails.copy(), boxes.copy()
    which = turns & 4 > 0
    thumbnails[which], boxes[which] = thumbnails[which].swapaxes(1, 2), boxes[which, ::-1]
    for axis, which in enumerate((turns & 2 > 0, turns & 1 > 0)):
        thumbnails[which] = np.flip(thumbnails[which], axis + 1)
        boxes[which, axis] = SIDE - boxes[which, axis, ::-1]
    return thumbnails, boxes


def likeness(first: Greys, first_boxes: Values, second: Greys, second_boxes: Values) -> tuple[Values, Values]:
    """Once each second box is fitted to the first: the correlation of their detail, and their `_spot`."""
    fixed, moving = first.astype(np.float32), second.astype(np.float32)
    target, boxes = shrunk(first_boxes, _MARGIN), shrunk(second_boxes, _MARGIN)
    for samples, blur in _ALIGNING:
        wanted, found = _sampled(fixed, target, samples, blur), _sampled(moving, boxes, samples, blur)
        boxes = boxes + _correction(wanted, found) * np.diff(boxes)
    details = _detail(fixed, target), _detail(moving, boxes)
    # Simple figures, such as handwritten digits, agree by chance, so a difference between them counts more.
    strictness = np.maximum(1, _ENOUGH_FEATURES / np.maximum(*map(_features, details))) ** 2
    scores: Values = 1 - (1 - _dot(*details)) * strictness
    return scores, _spot(_sampled(fixed, target, 32, 1.1), _sampled(moving, boxes, 32, 1.1))


def _spot(first: Values, second: Values) -> Values:
    """How far the greatest difference stands out from the usual ones, as it does where an object was moved.

    A change of tone is taken out first. What compression or blur leaves is spread over the whole picture.
    """
    # The outermost samples may lie beyond the edge of a cropped copy.
    first, second = (each[:, 1:-1, 1:-1].reshape(len(each), -1) for each in (first, second))
    tones = (first[:, :, None] / 128 - 1) ** np.arange(3, dtype=np.float32)
    normal = tones.swapaxes(1, 2) @ tones + 1e-4 * np.eye(3, dtype=np.float32)
    fitted = tones @ np.linalg.solve(normal, tones.swapaxes(1, 2) @ second[:, :, None])
    differences = np.abs(second - fitted[:, :, 0])
    usual = np.median(differences, axis=1) + 0.05 * second.std(axis=1) + 0.5
    spots: Values = differences.max(axis=1) / usual
    return spots


def _features(detail: Values) -> Values:
    """Roughly how many independent values the detail has: the area that it covers, times how fine it is."""
    down, right, energy = np.diff(detail, axis=1), np.diff(detail, axis=2), detail**2
    count: Values = 1 + np.sqrt(_dot(down, down) * _dot(right, right)) / (_dot(energy, energy) + 1e-9)
    return count


def _correction(wanted: Values, found: Values) -> Values:
    """How far to move each edge of the box, as a share of it: one step of Lucas and Kanade's method."""
    count, samples, _ = wanted.shape
    wanted, found = (_unit(each - each.mean(axis=(1, 2), keepdims=True)) for each in (wanted, found))
    down, right = np.gradient((wanted + found) * (samples / 2), axis=(1, 2))
    far = (np.arange(samples, dtype=np.float32) + 0.5) / samples
    effects = np.stack([down * (1 - far[:, None]), down * far[:, None], right * (1 - far), right * far], 1)
    effects = effects.reshape(count, 4, -1)
    normal = effects @ effects.swapaxes(1, 2) + 0.01 * np.eye(4, dtype=np.float32)
    moves = np.linalg.solve(normal, effects @ (wanted - found).reshape(count, -1, 1))
    return np.clip(moves, -0.04, 0.04).reshape(count, 2, 2).astype(np.float32)


def _detail(thumbnails: Values, boxes: Values) -> Values:
    """The mixed derivative, evened out so that faint texture counts as much as a strong contour.

    It ignores level and upright edges, such as the margins and lines that all pages of a book share.
    """
    detail = _sampled(thumbnails, boxes, _DETAIL_SAMPLES, _DETAIL_BLUR, slope=True)
    at = np.arange(_DETAIL_SAMPLES)
    window = np.exp(-0.5 * ((at[:, None] - at) / 2).clip(-6, 6) ** 2).astype(np.float32)
    window /= window.sum(axis=1, keepdims=True)
    energy = detail**2
    floor = _NOISE**2 + 0.05 * energy.mean(axis=(1, 2), keepdims=True)
    return _unit(detail / np.sqrt(window @ energy @ window.T + floor))


def detail_strength(thumbnails: Values, boxes: Values) -> Values:
    """The detail of each box, as a multiple of what noise gives."""
    detail = _sampled(thumbnails, shrunk(boxes, _MARGIN), 24, _DETAIL_BLUR, slope=True)
    strength: Values = np.sqrt((detail**2).mean(axis=(1, 2))) / _NOISE
    return strength


def _sampled(thumbnails: Values, boxes: Values, samples: int, blur: float, slope: bool = False) -> Values:
    """Each box on a square grid."""
    places = boxes[:, :, :1] + np.diff(boxes) * ((np.arange(samples) + 0.5) / samples)
    weights = _kernels(blur, slope)[np.rint(places.clip(0, SIDE) * _STEPS).astype(np.intp)]
    grid: Values = weights[:, 0] @ thumbnails @ weights[:, 1].swapaxes(1, 2)
    return grid


@cache
def _kernels(blur: float, slope: bool) -> Values:
    """For each position on an axis, the weights of the pixels: a Gaussian, or its derivative."""
    offsets = np.arange(SIDE) + 0.5 - np.arange(SIDE * _STEPS + 1)[:, None] / _STEPS
    weights = np.exp(-0.5 * (offsets / blur) ** 2) * (np.abs(offsets) < 4 * blur)
    weights /= weights.sum(axis=1, keepdims=True)
    if slope:
        weights *= (offsets - (weights * offsets).sum(axis=1, keepdims=True)) / blur**2
    kernels: Values = weights.astype(np.float32)
    return kernels


def _dot(first: Values, second: Values) -> Values:
    products: Values = np.einsum("nij,nij->n", first, second)
    return products


def _unit(grids: Values) -> Values:
    lengths: Values = np.sqrt(_dot(grids, grids))[:, None, None] + np.float32(1e-6)
    return grids / lengths
