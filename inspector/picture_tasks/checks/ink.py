"""Separates a picture's ink from its background, in any theme, and maps the ink that its record explains."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from inspector.base.arrays import Flags, Floats
from inspector.picture_tasks.checks.sizes import as_drawn
from inspector.picture_tasks.geometry import GraphGeometry, Points, unit
from inspector.picture_tasks.graph import Box

# The background is the median of blocks this wide: far wider than a stroke, and narrow enough to follow
# uneven light. Every eighth pixel is enough for a median.
_BLOCK, _STRIDE = 64, 8
# Fainter than this many grey levels, a line is lost in ordinary sensor or compression noise.
FAINTEST = 20
# Shares of a typical edge's strength. A pixel between the two counts as neither blank nor inked.
BLANK, INKED = 0.3, 0.5
# The contrast between ink and background to assume when the graph has no edge to measure.
_USUAL_CONTRAST = 100
# What is drawn may lie this far outside its exact shape: whole-pixel rounding, and blur.
_SLACK = 1.25
# Where a stroke is looked for, around a point of its exact line. A single row could slip between the pixels
# of a thin, slanted one.
_AROUND = (1j * np.linspace(-1.8, 1.8, 7) + np.array([[-0.4], [0.4]])).reshape(-1, 1)
_BESIDE = (-0.6j, 0, 0.6j)
# A stroke is drawn wider at some angles than at others, by up to this much on a side.
_SPREAD = 2.0

_CLEAR, _DECLARED, _COVERED = 0, 1, 2


class PictureInk:
    """Strength is 0 on the background and 1 on this picture's typical edge.

    `figure` has the sizes of strokes and arrowheads that are measured in the picture.
    """

    def __init__(self, picture: Image.Image, stated: GraphGeometry, decorations: tuple[Box, ...]) -> None:
        self._size = picture.size
        grey = picture.convert("L")
        background = _background(np.asarray(grey), np.asarray(_declared_map(stated, decorations)))
        self._levels = np.asarray(ImageChops.difference(grey, background))
        self.figure = as_drawn(stated, self._level, FAINTEST)
        self._map = np.asarray(_declared_map(self.figure, decorations))
        self.contrast: float = _USUAL_CONTRAST
        if stated.graph.edges:
            # A percentile above the median stays right even if more than half of the edges are missing.
            self.contrast = max(float(np.percentile(self._on_edges, 70)), 2 * FAINTEST)

    def strength(self, points: Points) -> Floats:
        return np.asarray(np.minimum(self._level(points) / self.contrast, 1))

    def is_on_line(self, points: Points, ahead: Points) -> Flags:
        """For each point of a curve: whether it is inked, allowing for the steps of a thin, slanted line."""
        return np.asarray(np.max([self.strength(points + side * ahead) for side in _BESIDE], axis=0) > INKED)

    def along_edges(self) -> Floats:
        """The strength at each of the figure's samples."""
        return self._on_edges / self.contrast

    def is_clear(self, points: Points) -> Flags:
        """For each point: whether the record says that nothing is drawn there."""
        return np.asarray(self._map[pixels_at(points, self._size)] == _CLEAR)

    def is_loose(self, points: Points, inked: Flags) -> Flags:
        """Which inked points nothing explains. Beside an edge, ink may be that edge, drawn a little wider."""
        figure, loose = self.figure, inked & self.is_clear(points)
        apart = figure.distance_to_edge(figure.edges[:, None], points[loose]).min(axis=0, initial=np.inf)
        loose[loose] = apart > figure.style.edge_width_px / 2 + _SPREAD
        return loose

    def is_covered(self, points: Points) -> Flags:
        """For each point: whether a line would be hidden there, by a glyph, a note or the panel's edge."""
        x, y = points.real, points.imag
        outside = (x < 0) | (y < 0) | (x >= self._size[0]) | (y >= self._size[1])
        return np.asarray((self._map[pixels_at(points, self._size)] == _COVERED) | outside)

    def unexplained_area(self) -> int:
        """Pixels of ink where nothing is declared, leaving out lone specks."""
        loose = (self._levels > int(self.contrast / 2)) & (self._map == _CLEAR)
        # A line has ink on two sides of each of its pixels, however thin it is.
        before = loose[1:-1, :-2] | loose[:-2, :-2] | loose[:-2, 1:-1] | loose[:-2, 2:]
        after = loose[1:-1, 2:] | loose[2:, 2:] | loose[2:, 1:-1] | loose[2:, :-2]
        return int(np.count_nonzero(loose[1:-1, 1:-1] & before & after))

    def marks(self) -> tuple[Flags, Flags]:
        """For each pixel: whether it is inked at all, however palely, and whether nothing explains that."""
        marked = self._levels > 1.5 * FAINTEST
        return marked, marked & (self._map == _CLEAR)

    def covered(self) -> Flags:
        return np.asarray(self._map == _COVERED)

    def _level(self, points: Points) -> Floats:
        return self._levels[pixels_at(points, self._size)].astype(float)

    @cached_property
    def _on_edges(self) -> Floats:
        samples = self.figure.samples
        ahead = unit(self.figure.velocity(samples.edges, samples.t))
        return np.asarray(self._level(samples.points + _AROUND * ahead).max(axis=0))


def pixels_at(points: Points, size: tuple[int, int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The row and column of the nearest pixel."""
    rows = np.clip((points.imag + 0.5).astype(np.intp), 0, size[1] - 1)
    return rows, np.clip((points.real + 0.5).astype(np.intp), 0, size[0] - 1)


def _declared_map(figure: GraphGeometry, decorations: tuple[Box, ...]) -> Image.Image:
    graph, style = figure.graph, figure.style
    image = Image.new("L", graph.size, _COVERED)
    draw = ImageDraw.Draw(image)
    _fill_box(draw, graph.panel, -4, _CLEAR)
    for line, is_arc in zip(figure.polylines(17), figure.is_arc, strict=True):
        draw.line(_flat(line if is_arc else line[::16]), _DECLARED, round(style.edge_width_px + 2 * _SLACK))
    if graph.directed:
        length, half = style.arrow_length_px + _SLACK, style.arrow_half_width_px + 1.5 * _SLACK
        corners = np.array([2 * _SLACK, complex(-length, half), complex(-length, -half)])
        for t in (figure.end_t, figure.drawn_end_t):
            tips, heading = figure.tips(t)
            for head in (tips[:, None] + heading[:, None] * corners)[: len(graph.edges)]:
                draw.polygon(_flat(head), _DECLARED)
    for box in decorations:
        _fill_box(draw, box, 2, _COVERED)
    outlines = figure.outline(figure.nodes)
    for outline in outlines + _SLACK * unit(outlines - figure.centers[:, None]):
        draw.polygon(_flat(outline), _COVERED)
    return image


def _fill_box(draw: ImageDraw.ImageDraw, box: Box, grown: float, value: int) -> None:
    left, top, right, bottom = box[0] - grown, box[1] - grown, box[2] + grown, box[3] + grown
    if left <= right and top <= bottom:
        draw.rectangle((left, top, right, bottom), value)


def _flat(points: Points) -> list[float]:
    # Far outside the picture, only the direction matters; Pillow would walk the whole way.
    flat: list[float] = np.clip(np.rint(np.ascontiguousarray(points).view(float)), -3e4, 3e4).tolist()
    return flat


def _background(grey: NDArray[np.uint8], declared: NDArray[np.uint8]) -> Image.Image:
    clear = declared[::_STRIDE, ::_STRIDE] == _CLEAR
    levels = np.where(clear, grey[::_STRIDE, ::_STRIDE].astype(np.int16), 256)
    side = _BLOCK // _STRIDE
    levels = np.pad(levels, [(0, -length % side) for length in levels.shape], constant_values=256)
    rows, columns = levels.shape[0] // side, levels.shape[1] // side
    blocks = np.sort(levels.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(rows, columns, -1))
    seen = (blocks < 256).sum(axis=2)
    medians = np.take_along_axis(blocks, seen[..., None] // 2, axis=2)[..., 0]
    overall = np.median(levels[levels < 256]) if clear.any() else 255
    # A block that is mostly drawn on, or far from the overall background, takes the overall level.
    trusted = (seen >= side) & (np.abs(medians - overall) < 3 * FAINTEST)
    small = Image.fromarray(np.where(trusted, medians, overall).astype(np.uint8))
    height, width = grey.shape
    smooth = small.resize((columns * side, rows * side), Image.Resampling.BILINEAR)
    return smooth.resize((width, height), Image.Resampling.NEAREST, (0, 0, width / _STRIDE, height / _STRIDE))
