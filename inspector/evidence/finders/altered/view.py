"""A picture as the comparison sees it: its greys without padding, its detail and its points."""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

COARSE_SIDE = 20
_POINTS = 200
_PADDING_TOLERANCE = 20  # In greys. Compression ripples the padding beside the picture.
_MAX_LINE_SHARE = 0.4  # Of the energy of the detail.
_NOISE = 0.5  # The energy of the detail that compression and rounding add.
_CORNERS = (0, 0), (0, -1), (-1, 0), (-1, -1)
SQUARE = np.ones((3, 3), np.uint8)


class Points(NamedTuple):
    places: Array
    descriptors: Array


class Ground(NamedTuple):
    """The plain grey that a picture has in two corners or more, and one of those corners."""

    grey: int
    corner: tuple[int, int]


class Layer(NamedTuple):
    """A picture's greys at some resolution. `inside` is 1 for its content, and 0 for padding."""

    grey: Array
    inside: Array

    def detail(self, fine: float, broad: float) -> Array:
        """The detail between two sizes, evened out so that faint texture counts as much as a contour."""
        if self.inside.all():
            detail = blur(self.grey, fine) - blur(self.grey, broad)
        else:  # The padding must not bleed into the content.
            content = self.grey * self.inside
            one, other = (blur(content, each) / (blur(self.inside, each) + 1e-6) for each in (fine, broad))
            detail = (one - other) * self.inside
        for axis in (0, 1):  # All pages share their lines of print, so those must not drown the words.
            lines = cv2.reduce(detail, axis, cv2.REDUCE_AVG)
            if cv2.norm(lines) ** 2 * detail.shape[axis] > _MAX_LINE_SHARE * cv2.norm(detail) ** 2:
                detail -= lines * self.inside
        energy = detail * detail
        evened: Array = detail / np.sqrt(blur(energy, broad) + (_NOISE + 0.1 * cv2.mean(energy)[0]))
        return evened

    def warped(self, found: Array, shape: tuple[int, ...]) -> "Layer":
        """This layer in the frame of another, from which `found` leads here."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        inside = cv2.warpAffine(self.inside, found[:2], (shape[1], shape[0]), flags=flags) > 0.9
        return Layer(warped(self.grey, found, shape), inside.astype(np.float32))


class View:
    """What takes time to derive is derived when it is first needed."""

    def __init__(self, thumbnail: bytes) -> None:
        self._thumbnail = thumbnail
        grey = cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        self.ground = _ground(grey)
        outline = _content_outline(grey, self.ground)
        left, top, width, height = cv2.boundingRect(outline)
        if self.ground and width * height < grey.size:
            # Within a letterbox there may be a margin of another grey, as on a page.
            inner = grey[top + 2 : top + height - 2, left + 2 : left + width - 2]
            margin = _ground(inner) if inner.size else None
            if margin and abs(margin.grey - self.ground.grey) > _PADDING_TOLERANCE:
                within = _content_outline(inner, margin)
                if cv2.contourArea(within) < 0.9 * inner.size:
                    outline = within + np.array([left + 2, top + 2], np.int32)
                    left, top, width, height = cv2.boundingRect(outline)
        self.whole, self.origin = grey, (left, top)
        self._box = slice(top, top + height), slice(left, left + width)
        self._is_padded = cv2.contourArea(outline) < 0.97 * (width - 1) * (height - 1)
        self._has_ground_around = cv2.contourArea(outline) < 0.9 * grey.size
        self.grey = grey[self._box]
        self.outline = (outline - self.origin).astype(np.float32)

    def colours(self) -> Array:
        """The RGB values, which are not kept since they are seldom needed twice."""
        return self._whole_colours()[self._box]

    def on_ground_of(self, other: "View") -> "View | None":
        """This picture on the plain ground of the other, if they have different ones."""
        if not (self.ground and other.ground and self._has_ground_around and other._has_ground_around):
            return None
        if abs(self.ground.grey - other.ground.grey) <= _PADDING_TOLERANCE:
            return None
        colours = self._whole_colours()
        is_plain = np.abs(colours - colours[self.ground.corner].astype(int)).max(axis=2) <= _PADDING_TOLERANCE
        _, regions = cv2.connectedComponents(np.pad(is_plain, 1, constant_values=True).view(np.uint8))
        colours[regions[1:-1, 1:-1] == regions[0, 0]] = other._whole_colours()[other.ground.corner]
        return View(cv2.imencode(".bmp", colours[:, :, ::-1])[1].tobytes())

    def _whole_colours(self) -> Array:
        colours = cv2.imdecode(np.frombuffer(self._thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB)
        assert colours is not None
        return colours

    def layer(self, size: tuple[int, int]) -> Layer:
        grey = cv2.resize(self.grey, size, interpolation=cv2.INTER_AREA)
        if not self._is_padded:
            return Layer(grey.astype(np.float32), np.ones(grey.shape, np.float32))
        outline = cv2.transform(self.outline, resizing(self.grey, grey)[:2])
        inside = cv2.fillConvexPoly(np.zeros_like(grey), outline.round().astype(np.int32), 1)
        return Layer(grey.astype(np.float32), cv2.erode(inside, SQUARE).astype(np.float32))

    @cached_property
    def coarse(self) -> Array:
        return self.layer((COARSE_SIDE, COARSE_SIDE)).detail(0.5, 1.5)

    @cached_property
    def points(self) -> Points:
        return _points(self.grey)

    @cached_property
    def mirrored_points(self) -> Points:
        places, descriptors = _points(cv2.flip(self.grey, 1))
        return Points(np.abs(places - np.array([self.grey.shape[1] - 1, 0], np.float32)), descriptors)


def blur(values: Array, sigma: float) -> Array:
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(values, (side, side), sigma)


def warped(picture: Array, found: Array, shape: tuple[int, ...]) -> Array:
    """The picture in the frame of another, from which `found` leads to it."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    size = shape[1], shape[0]
    return cv2.warpAffine(picture, found[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def resizing(source: Array, target: Array) -> Array:
    """The map from a picture to a resized copy of it."""
    x, y = target.shape[1] / source.shape[1], target.shape[0] / source.shape[0]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _ground(grey: Array) -> Ground | None:
    greys = [int(grey[corner]) for corner in _CORNERS]
    counts = [sum(abs(one - other) <= 6 for other in greys) for one in greys]
    best = counts.index(max(counts))
    return Ground(greys[best], _CORNERS[best]) if counts[best] >= 2 else None


def _content_outline(grey: Array, ground: Ground | None) -> Array:
    """The convex outline of what is not padding, such as a letterbox or the corners of a turned picture."""
    bottom, right = grey.shape[0] - 1, grey.shape[1] - 1
    frame = np.array([[[0, 0]], [[right, 0]], [[right, bottom]], [[0, bottom]]], np.int32)
    # In a tiny picture, a plain ground other than black or white is more likely the sky.
    if ground is None or (grey.size < 48**2 and 3 < ground.grey < 252):
        return frame
    differs = cv2.absdiff(grey, np.full_like(grey, ground.grey)) > _PADDING_TOLERANCE
    solid = cv2.medianBlur(differs.view(np.uint8), 3)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return frame
    outline = cv2.convexHull(np.vstack(contours))
    # The contour of a small figure is most of what there is to compare, so the plain ground around it stays.
    return outline if cv2.contourArea(outline) >= max(0.25 * grey.size, 26**2) else frame


def _points(grey: Array) -> Points:
    orb = cv2.ORB.create(_POINTS, 1.25, 4, edgeThreshold=10, patchSize=21, fastThreshold=8)
    points, descriptors = orb.detectAndCompute(grey, None)
    if not points:
        return Points(np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))
    return Points(np.asarray(cv2.KeyPoint.convert(points)), descriptors)
