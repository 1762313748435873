"""The fonts of labels, and labels set in them."""

from collections.abc import Iterable
from functools import cache, lru_cache

import font_roboto
from PIL import Image, ImageDraw, ImageFont

from inspector.base.folders import RESOURCES

# Roboto comes with the window's font. Each of the others is a folder in resources/fonts.
FONTS = (
    *("archivo-narrow", "atkinson-hyperlegible", "barlow", "inter", "jetbrains-mono", "libre-franklin"),
    *("literata", "manrope", "nunito", "roboto", "rubik", "work-sans", "zilla-slab"),
)
# Labels are drawn this many times too large, and scaled down.
_OVERSAMPLING = 4


def fitting_size(labels: Iterable[str], family: str, largest: int, radius: float) -> int:
    """The largest font size, up to `largest`, at which every label stays within a circle."""
    return min(largest, *(int(radius / _reach_per_size(label, family)) for label in labels))


@cache
def _reach_per_size(label: str, family: str) -> float:
    """How far the corners of the label's box lie from the centre of its node, at font size 1."""
    font = _font(family, 100)
    left, top, right, bottom = font.getbbox(label, anchor="ms")
    middle = _capital_height(font) / 2
    return abs(complex(max(-left, right), max(-top - middle, bottom + middle))) / 100


@lru_cache(maxsize=1024)
def label_mask(label: str, family: str, size: int, side: int) -> Image.Image:
    """The label with its capitals centred in a square."""
    font = _font(family, size * _OVERSAMPLING)
    mask = Image.new("L", (side * _OVERSAMPLING, side * _OVERSAMPLING))
    baseline = (mask.height + _capital_height(font)) / 2
    ImageDraw.Draw(mask).text((mask.width / 2, baseline), label, 255, font, anchor="ms")
    return mask.reduce(_OVERSAMPLING)


def _capital_height(font: ImageFont.FreeTypeFont) -> float:
    return -font.getbbox("H", anchor="ls")[1]


@cache
def _font(family: str, size: int) -> ImageFont.FreeTypeFont:
    bundled = RESOURCES / "fonts" / family / "bold.woff"
    path = font_roboto.font_files["RobotoBold"] if family == "roboto" else bundled
    # The basic engine is in every build of Pillow, so the pixels do not depend on what else is installed.
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
