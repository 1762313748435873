"""From a scene to strokes in pixels, the same for every surface.

The work is bounded by the size of the view, not of the scene: what is out of view is dropped,
and of things that fall on the same few pixels only one is drawn.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices
from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Camera, Key, Labels, Lines, Marks, Pictures, Radius, Scene

_MAX_LINES = 2500
_MAX_INK = 250_000  # pixels of line in one layer
_MAX_MARKS = 6000
_MAX_BOXES = 3000
_MAX_LABELS = 300
_MAX_THUMBNAILS = 300
_MAX_AVOIDED = 30  # lines that labels keep clear of
_CELL = 4  # pixels; labels claim the view in cells of this size
_LEGEND_ROW = 22

Rows = TypeVar("Rows", Floats, Indices)


class Surface(Protocol):
    """What a scene is painted on. Coordinates are in pixels, and a layer is passed only for its style."""

    def lines(self, segments: Floats, style: Lines) -> None: ...
    def arrowheads(self, triangles: Floats, style: Lines) -> None: ...
    def marks(self, points: Floats, radius: float, style: Marks) -> None: ...
    def boxes(self, rects: Floats, rounding: float, style: Boxes) -> None: ...
    def picture(self, rect: Floats, source: bytes | Path) -> None: ...
    def text(self, x: float, y: float, text: str, style: Labels) -> None: ...
    def text_width(self, text: str, style: Labels) -> float: ...


def paint(scene: Scene, camera: Camera, surface: Surface) -> None:
    taken = np.zeros((camera.height // _CELL + 1, camera.width // _CELL + 1), bool)
    for layer in scene.layers:
        if isinstance(layer, Lines):
            _lines(layer, camera, surface)
        elif isinstance(layer, Marks):
            _marks(layer, camera, surface, taken)
        elif isinstance(layer, Boxes):
            rects = camera.to_view(layer.rects)
            rows = _sample(np.flatnonzero(_in_view(rects, camera, 2)), _MAX_BOXES)
            surface.boxes(rects[rows], layer.rounding * camera.scale, layer)
        elif isinstance(layer, Pictures):
            rects = camera.to_view(layer.rects)
            rows = np.flatnonzero(_in_view(rects, camera, 0) & (rects[:, 2] - rects[:, 0] >= 14))
            for row in rows[:_MAX_THUMBNAILS]:
                surface.picture(rects[row], layer.sources[row])
                if isinstance(layer.sources[row], Path):
                    left, top, right, bottom = (rects[row] // _CELL).clip(0).astype(int).tolist()
                    taken[top:bottom, left:right] = True
    lines = _lines_to_avoid(scene, camera)
    for layer in scene.layers:
        if isinstance(layer, Labels):
            _labels(layer, camera, surface, taken, lines)


def paint_legend(scene: Scene, width: int, top: float, surface: Surface, draw: bool = True) -> int:
    """The legend and the caption, wrapped to the width. Returns their height."""
    style, x, row = Labels(np.empty((0, 2)), (), Ink.MUTED), 12.0, 0
    entries: Sequence[Key | str] = [*scene.legend, *filter(None, [scene.caption])]
    for entry in entries:
        indent = 0 if isinstance(entry, str) else 16 if entry.shape else 24
        text = entry if isinstance(entry, str) else shown(entry.text, 28)
        text, length = _fitted(text, width - 24 - indent, style, surface)
        if x > 12 and x + indent + length > width - 12:
            x, row = 12.0, row + 1
        y = top + (row + 0.5) * _LEGEND_ROW + 3
        if draw:
            if isinstance(entry, Key):
                _key(entry, x, y, surface)
            surface.text(x + indent + length / 2, y, text, style)
        x += indent + length + 16
    return (row + 1) * _LEGEND_ROW + 6 if entries else 0


def _key(key: Key, x: float, y: float, surface: Surface) -> None:
    if key.shape is None:
        segment = np.array([[x, y, x + 18, y]])
        surface.lines(segment, Lines(segment, key.colour, 2, dashed=key.hollow))
    else:
        point = np.array([[x + 5, y]])
        surface.marks(point, 5, Marks(point, key.colour, Radius(5), key.shape, key.hollow))


def _lines(layer: Lines, camera: Camera, surface: Surface) -> None:
    segments = camera.to_view(layer.segments)
    segments = segments[_in_view(segments, camera, 12)]
    if len(segments) > _MAX_LINES:
        segments = _sample(
            segments[np.abs(segments[:, :2] - segments[:, 2:]).sum(axis=1) > 1], 4 * _MAX_LINES
        )
    if layer.arrow:
        segments = _arrows(_sample(segments, _MAX_LINES), layer, camera, surface)
    segments = _clipped(segments, camera)
    ink = np.abs(segments[:, :2] - segments[:, 2:]).max(axis=1, initial=0).sum()
    most = min(_MAX_LINES, int(len(segments) * _MAX_INK / max(ink, 1)))
    surface.lines(_sample(segments, max(most, 1)), layer)


def _arrows(segments: Floats, layer: Lines, camera: Camera, surface: Surface) -> Floats:
    """Draws the heads, and returns the shafts."""
    along = segments[:, 2:] - segments[:, :2]
    length = np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    along /= length
    stop = np.minimum(layer.stop.pixels(camera.scale) + 1 if layer.stop else 0, length)
    head = np.minimum(5 + 2 * layer.width, length - stop)
    tip = segments[:, 2:] - along * stop
    base, across = tip - along * head, along[:, ::-1] * (1, -1) * head * 0.45
    seen = (head[:, 0] > 3) & _in_view(tip, camera, 12)
    surface.arrowheads(np.stack([tip, base + across, base - across], axis=1)[seen], layer)
    return np.hstack([segments[:, :2], np.where(seen[:, None], base, tip)])


def _clipped(segments: Floats, camera: Camera) -> Floats:
    """Cuts segments to the view, because painting a dashed line costs by its whole length."""
    start, along = segments[:, :2], segments[:, 2:] - segments[:, :2]
    along = np.where(along == 0, 1e-9, along)
    near, far = (-20 - start) / along, ((camera.width + 20, camera.height + 20) - start) / along
    enter = np.minimum(near, far).max(axis=1, initial=0)[:, None]
    leave = np.maximum(near, far).min(axis=1, initial=1)[:, None]
    return np.compress((enter < leave)[:, 0], np.hstack([start + along * enter, start + along * leave]), 0)


def _marks(layer: Marks, camera: Camera, surface: Surface, taken: Flags) -> None:
    points, radius = camera.to_view(layer.points), layer.radius.pixels(camera.scale)
    points = points[_in_view(points, camera, radius)]
    cell = 1.0
    while len(points) > _MAX_MARKS:
        cell *= 1.5
        grid = ((points + radius) / cell).astype(np.int64)
        points = points[np.unique(grid[:, 0] << 20 | grid[:, 1], return_index=True)[1]]
    surface.marks(points, radius, layer)
    if not layer.hollow:
        reach = np.arange(-int(radius * 0.8 / _CELL), int(radius * 0.8 / _CELL) + 1)
        columns, rows = (points / _CELL).astype(int).T[:, :, None, None]
        rows, columns = rows + reach[:, None], columns + reach
        taken[rows.clip(0, taken.shape[0] - 1), columns.clip(0, taken.shape[1] - 1)] = True


def _lines_to_avoid(scene: Scene, camera: Camera) -> Floats:
    """The lines of a small scene, in pixels. Among many lines a label finds no free place anyway."""
    layers = [layer.segments for layer in scene.layers if isinstance(layer, Lines)]
    is_small = 0 < sum(map(len, layers)) <= _MAX_AVOIDED
    return camera.to_view(np.concatenate(layers)) if is_small else np.empty((0, 4))


def _crosses(lines: Floats, place: tuple[float, float], half_width: float, half_height: float) -> bool:
    """Whether any of the lines runs through the box around this place."""
    start, along = lines[:, :2] - place, lines[:, 2:] - lines[:, :2]
    along, half = np.where(along == 0, 1e-9, along), np.array([half_width, half_height])
    near, far = (-half - start) / along, (half - start) / along
    return bool(
        (np.minimum(near, far).max(axis=1, initial=0) < np.maximum(near, far).min(axis=1, initial=1)).any()
    )


def _labels(layer: Labels, camera: Camera, surface: Surface, taken: Flags, lines: Floats) -> None:
    room = 190.0 if layer.room is None else layer.room * camera.scale
    points = camera.to_view(layer.points)
    rows = np.flatnonzero(_in_view(points, camera, 0))
    if room < layer.min_room or not len(rows):
        return
    if layer.beside is not None and len(rows) > 2 * _MAX_LABELS:
        return  # the marks are so dense that a reader could not tell which one a name belongs to
    half_height = layer.size * 0.6
    gap = 0 if layer.beside is None else layer.beside.pixels(camera.scale) + 4
    for row in rows[:_MAX_LABELS].tolist():
        text, width = _fitted(shown(layer.texts[row]), room, layer, surface)
        x, y = points[row].tolist()
        places = [(x, y)]
        if layer.beside is not None:
            down, right = gap + half_height, gap + width / 2 + 2
            if layer.above is not None and layer.above[row]:
                down = -down
            places = [(x, y + down), (x, y - down), (x + right, y), (x - right, y)]
            if len(lines):
                places += [(x + side * width / 2, y + rise) for rise in (down, -down) for side in (1, -1)]
                places.sort(key=partial(_crosses, lines, half_width=width / 2, half_height=half_height))
        for x, y in places:
            # When the scene sets `room`, it has placed the text itself, so draw it even over a mark.
            if _claim(taken, x, y, width / 2, half_height) or layer.room is not None:
                surface.text(x, y, text, layer)
                break


def _claim(taken: Flags, x: float, y: float, half_width: float, half_height: float) -> bool:
    """Marks the cells under a label as taken, if they are all free and in view."""
    left, right = int((x - half_width) // _CELL), int((x + half_width) // _CELL) + 1
    top, bottom = int((y - half_height) // _CELL), int((y + half_height) // _CELL) + 1
    cells = taken[top:bottom, left:right]
    if left < 0 or top < 0 or bottom > taken.shape[0] or right > taken.shape[1] or cells.any():
        return False
    cells[:] = True
    return True


def _fitted(text: str, room: float, style: Labels, surface: Surface) -> tuple[str, float]:
    """Shortens text to fit. It is cut in the middle, since ids and paths differ at their ends."""
    whole, keep = text, len(text)
    while (width := surface.text_width(text, style)) > room and keep > 1:
        keep = max(1, min(keep - 1, int(keep * room / width)))
        text = whole[: (keep + 1) // 2] + "…" + whole[len(whole) - keep // 2 :]
    return text, width


def _in_view(pixels: Floats, camera: Camera, margin: float) -> Flags:
    """For points, and for segments or rectangles by their bounding box."""
    x0, y0, x1, y1 = pixels[:, 0], pixels[:, 1], pixels[:, -2], pixels[:, -1]
    across = (np.maximum(x0, x1) >= -margin) & (np.minimum(x0, x1) <= camera.width + margin)
    seen: Flags = across & (np.maximum(y0, y1) >= -margin) & (np.minimum(y0, y1) <= camera.height + margin)
    return seen


def _sample(rows: Rows, most: int) -> Rows:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
