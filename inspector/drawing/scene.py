"""A drawing as plain data: layers of similar shapes, in scene units, with y pointing down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices
from inspector.drawing.palette import Colour, Ink, Shape

Rect = tuple[float, float, float, float]  # left, top, right, bottom


class Item(NamedTuple):
    """Something in a scene that can be pointed at, such as `Item("case", 17)`."""

    kind: str
    number: int


@dataclass(frozen=True, eq=False)
class Targets:
    """What each row of a layer stands for."""

    kind: str
    numbers: Indices


@dataclass(frozen=True)
class Radius:
    """A size in scene units that stays between two sizes in pixels as the view zooms."""

    units: float
    least: float = 1.5
    most: float = 13.0

    def pixels(self, scale: float) -> float:
        return min(max(self.units * scale, self.least), self.most)


@dataclass(frozen=True, eq=False)
class Lines:
    segments: Floats  # (n, 4): x0, y0, x1, y1. A curve is several segments.
    colour: Colour
    width: float = 1.4  # pixels
    opacity: float = 1.0
    dashed: bool = False
    arrow: bool = False  # a head at (x1, y1)
    stop: Radius | None = None  # an arrow ends this far short, at the rim of a mark
    targets: Targets | None = None


@dataclass(frozen=True, eq=False)
class Marks:
    points: Floats  # (n, 2)
    colour: Colour
    radius: Radius
    shape: Shape = Shape.CIRCLE
    hollow: bool = False
    opacity: float = 1.0
    targets: Targets | None = None


@dataclass(frozen=True, eq=False)
class Boxes:
    rects: Floats  # (n, 4): left, top, right, bottom
    fill: Colour | None
    outline: Colour | None = None
    rounding: float = 0.0  # scene units
    width: float = 1.2  # pixels
    targets: Targets | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """Text of a fixed size. Earlier labels win; one that would cover another, or a mark, is left out."""

    points: Floats  # (n, 2)
    texts: Sequence[str]
    colour: Colour = Ink.TEXT
    size: int = 12  # pixels
    bold: bool = False
    beside: Radius | None = None  # next to a mark of this size; otherwise centred on the point
    room: float | None = None  # cut to this width in scene units
    above: Flags | None = None  # for each text beside a mark: try above it first, not below
    min_room: int = 28  # pixels; with less, the text is left out


@dataclass(frozen=True, eq=False)
class Pictures:
    """Each is fitted into its rectangle. Bytes are drawn at once; a path is a thumbnail, loaded later."""

    rects: Floats
    sources: Sequence[bytes | Path]


Layer = Lines | Marks | Boxes | Labels | Pictures


@dataclass(frozen=True)
class Key:
    """One entry of a legend: a mark or, without a shape, a line."""

    text: str
    colour: Colour
    shape: Shape | None = None
    hollow: bool = False  # for a line, this means dashed


@dataclass(frozen=True, eq=False)
class Scene:
    bounds: Rect
    layers: Sequence[Layer] = ()  # painted first to last
    legend: Sequence[Key] = ()
    caption: str = ""  # says what is folded or left out
    max_fitted_scale: float = 110.0  # pixels a unit; keeps a tiny scene from filling the view


def bounds_of(points: Floats, margin: float) -> Rect:
    if not len(points):
        return -margin, -margin, margin, margin
    (left, top), (right, bottom) = points.min(axis=0) - margin, points.max(axis=0) + margin
    return float(left), float(top), float(right), float(bottom)


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    scale: float = 1.0  # pixels a scene unit
    x: float = 0.0  # the scene point in the middle of the view
    y: float = 0.0

    @classmethod
    def fitting(cls, scene: Scene, width: int, height: int, margin: int = 14) -> "Camera":
        left, top, right, bottom = scene.bounds
        across = max(width - 2 * margin, 1) / max(right - left, 1e-9)
        down = max(height - 2 * margin, 1) / max(bottom - top, 1e-9)
        scale = min(across, down, scene.max_fitted_scale)
        return cls(width, height, scale, (left + right) / 2, (top + bottom) / 2)

    def to_view(self, coordinates: Floats) -> Floats:
        """Pixels for rows of x, y or of x, y, x, y."""
        shift = self.width / 2 - self.x * self.scale, self.height / 2 - self.y * self.scale
        return np.asarray(coordinates * self.scale + shift * (coordinates.shape[1] // 2))

    def panned(self, right: float, down: float) -> "Camera":
        """With the picture dragged by this many pixels."""
        return replace(self, x=self.x - right / self.scale, y=self.y - down / self.scale)

    def zoomed(self, factor: float, about_x: float, about_y: float) -> "Camera":
        """The point under the given pixel stays there."""
        right, down = about_x - self.width / 2, about_y - self.height / 2
        return replace(self.panned(-right, -down), scale=self.scale * factor).panned(right, down)
