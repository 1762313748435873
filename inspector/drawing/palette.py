"""Every colour, named once, and the shape that goes with each partition."""

import math
from dataclasses import dataclass
from enum import Enum


class Ink(Enum):
    WINDOW = "window"
    SURFACE = "surface"  # cards, tables, the canvas
    RAISED = "raised"  # hover, stripes, tiles on the canvas
    BORDER = "border"
    TEXT = "text"
    MUTED = "muted"
    LINK = "link"
    PRIMARY = "primary"  # selection and the main button
    PRIMARY_SOFT = "primary_soft"
    ON_PRIMARY = "on_primary"
    WRONG = "wrong"  # kept for what is wrong
    WRONG_SOFT = "wrong_soft"
    WARN = "warn"
    WARN_SOFT = "warn_soft"
    MARK = "mark"  # behind words that differ
    GOOD = "good"
    GOOD_SOFT = "good_soft"


# A role, or the number of a series such as a partition.
Colour = Ink | int


@dataclass(frozen=True)
class Palette:
    is_dark: bool
    series: tuple[str, ...]

    def __getitem__(self, colour: Colour) -> str:
        """As `#rrggbb`."""
        if isinstance(colour, Ink):
            return _INKS[colour][self.is_dark]
        return self.series[colour % len(self.series)]


_INKS = {
    Ink.WINDOW: ("#f3f5f9", "#12151c"),
    Ink.SURFACE: ("#ffffff", "#1b1f29"),
    Ink.RAISED: ("#f3f5f9", "#252b38"),
    Ink.BORDER: ("#dbe0ea", "#333b4b"),
    Ink.TEXT: ("#1a2233", "#e7ebf3"),
    Ink.MUTED: ("#5d687c", "#9aa5b9"),
    Ink.LINK: ("#9aa5b8", "#69758b"),
    Ink.PRIMARY: ("#4450d6", "#8f9bff"),
    Ink.PRIMARY_SOFT: ("#e8eafc", "#2c335a"),
    Ink.ON_PRIMARY: ("#ffffff", "#11142b"),
    Ink.WRONG: ("#cf2050", "#ff6b8e"),
    Ink.WRONG_SOFT: ("#fde9ee", "#43212f"),
    Ink.WARN: ("#935b00", "#f2b84b"),
    Ink.WARN_SOFT: ("#fff3d9", "#3d3219"),
    Ink.MARK: ("#ffe49c", "#5f4a14"),
    Ink.GOOD: ("#0d7a55", "#4cd4a0"),
    Ink.GOOD_SOFT: ("#e2f5ed", "#173a30"),
}

# No red, which means "wrong". Shapes tell the series apart where hues do not.
LIGHT = Palette(
    False,
    (
        *("#1f77c4", "#e69500", "#0f9d7a", "#8a5cd0", "#45b5e0"),
        *("#8c6239", "#8a9a1c", "#44546e", "#c78ad6", "#0b6670"),
    ),
)
DARK = Palette(
    True,
    (
        *("#5aa9f0", "#f5b13d", "#3cc9a3", "#b18cf0", "#9be0f7"),
        *("#c49a6c", "#bfd04a", "#aab6cc", "#e3b5ee", "#35a3af"),
    ),
)


def _polygon(corners: int, size: float, turn: float = 0, dent: float = 1) -> tuple[tuple[float, float], ...]:
    angles = [(corner + turn) * math.tau / corners for corner in range(corners)]
    radii = [size * (dent if corner % 2 else 1) for corner in range(corners)]
    return tuple((r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True))


class Shape(Enum):
    """The value is the outline at radius 1. A circle has none."""

    CIRCLE = None  # not (), which Python 3.11.2 turns into an object
    TRIANGLE = _polygon(3, 1.3)
    SQUARE = _polygon(4, 1.25, turn=0.5)
    DIAMOND = _polygon(4, 1.25)
    STAR = _polygon(10, 1.35, dent=0.55)
    WEDGE = _polygon(3, 1.3, turn=0.5)
    HEXAGON = _polygon(6, 1.1, turn=0.5)
    CROSS = _polygon(8, 1.35, turn=1, dent=0.3)  # for what is excluded; no series has it


def series_shape(series: int) -> Shape:
    """Seven shapes and ten colours give seventy different marks."""
    shapes = [shape for shape in Shape if shape is not Shape.CROSS]
    return shapes[series % len(shapes)]
