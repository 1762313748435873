"""Cuts the text out of a node or out of an edge's tag, and offers it to the reader in several views."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from inspector.base.arrays import Flags

# Fainter than this many levels, a stroke is lost in noise.
_FAINTEST = 24
# A mark of fewer pixels is a speck.
_MIN_MARK = 6
# The side of a square that only a blot holds: as a share of the marks' height, and at least in pixels.
_BLOT_SHARE, _MIN_BLOT = 0.6, 7
_TOUCHING = np.ones((3, 3), bool)
_STRIP_HEIGHT = 48
# Keeps a grey fill, which has no tint to tell it by, from being found everywhere.
_MIN_TINT = 10
# What is left of a halo is no darker than this many levels.
_HALO_RIM = 70


class Lettering:
    """The marks on a plain fill. `inside` says which pixels of the RGB patch lie within its border."""

    def __init__(self, patch: NDArray[np.uint8], inside: Flags) -> None:
        # Text may take up most of a glyph, but hardly its rim.
        rim = inside & ~ndimage.binary_erosion(inside, iterations=2)
        self._fill = np.median(patch[rim], axis=0).astype(np.uint8)
        self._uncut, self._rim = patch, rim
        self._patch = np.where(inside[..., None], patch, self._fill)
        apart = np.abs(self._patch.astype(np.int16) - self._fill).max(axis=2)
        strong = np.sort(apart, axis=None)[-2 * _MIN_MARK :][0]
        marks = np.asarray(ndimage.label(apart > max(_FAINTEST, 0.4 * strong), _TOUCHING)[0])
        self._marks = (marks > 0) & (np.bincount(marks.ravel())[marks] >= _MIN_MARK)
        self._box = Image.fromarray(self._marks).getbbox() or (0, 0, 0, 0)

    @property
    def height(self) -> int:
        """In pixels, and 0 if there is no mark."""
        return self._box[3] - self._box[1]

    @property
    def is_blot(self) -> bool:
        """Whether the marks hold a patch of one colour that is thicker than any letter's stroke."""
        colour = np.median(self._patch[self._marks], axis=0)
        plain = self._marks & (np.abs(self._patch - colour).max(axis=2) < _FAINTEST)
        return bool(ndimage.minimum_filter(plain, max(round(_BLOT_SHARE * self.height), _MIN_BLOT)).any())

    def views(self) -> Iterator[Image.Image]:
        """The text as it is, and then as it is easier to read if it is condensed, thin or has a halo."""
        yield self._strip(0.15, 1)
        yield _thinned(_without_halo(self._strip(0.2, 1.3)))
        yield _thinned(_without_halo(self._strip(0.05, 2)))
        yield _without_halo(self._strip(0.1, 2))
        yield self._strip(0.1, 2.4)
        yield _letters_alone(_without_halo(self._strip(0.1, 1.3)))
        # A text that is too wide for its glyph loses its ends with the border.
        if np.count_nonzero(self._marks & self._rim) >= _MIN_MARK:
            above = round(0.15 * self.height)
            yield Image.fromarray(self._uncut[max(self._box[1] - above, 0) : self._box[3] + above])

    def _strip(self, margin: float, stretch: float) -> Image.Image:
        """The margin is a share of the text's height."""
        left, top, right, _ = self._box
        above = round(margin * self.height)
        height = self.height + 2 * above
        beside = round(max((margin + 0.1) * self.height, (0.7 * height - (right - left)) / 2))
        strip = Image.new("RGB", (right - left + 2 * beside, height), tuple(self._fill.tolist()))
        strip.paste(Image.fromarray(self._patch), (beside - left, above - top))
        width = max(round(stretch * strip.width * _STRIP_HEIGHT / height), 1)
        return strip.resize((width, _STRIP_HEIGHT), Image.Resampling.BICUBIC)


def _without_halo(strip: Image.Image) -> Image.Image:
    """Dark text on white, made by giving the fill the colour of the halo around the letters.

    Halo and letters are nearly grey, so a pixel's tint tells how much of the fill it holds.
    """
    colours = np.asarray(strip, np.float32)
    grey, fill = colours.mean(axis=2), colours[0, 0]
    tint = fill - fill.mean()
    filled = np.clip((colours - grey[..., None]) @ tint / (tint @ tint + _MIN_TINT**2), 0, 1)
    apart = np.abs(colours - fill).max(axis=2)
    marks = apart > _FAINTEST
    outermost = grey[marks & ~ndimage.binary_erosion(marks, iterations=3)]
    halo = 255 if 2 * np.count_nonzero(outermost > fill.mean()) > outermost.size else 0
    levels = np.clip(grey + filled * (halo - fill.mean()), 0, 255)
    # If nothing is left, there was no halo: those were the letters themselves.
    has_halo = np.ptp(np.percentile(levels, (2, 98))) > _FAINTEST
    dark = np.abs(levels - halo) if has_halo else apart
    return ImageOps.autocontrast(Image.fromarray(255 - dark.astype(np.uint8))).convert("RGB")


def _letters_alone(strip: Image.Image) -> Image.Image:
    """Darkens thin letters and crops to them. Else the halo's pale rim joins them into one shape."""
    dark = strip.convert("L").point(lambda level: 2 * (255 - level - _HALO_RIM))
    dark = dark.crop(dark.point(lambda level: 255 * (level > _HALO_RIM)).getbbox())
    margins = round(0.4 * dark.height), round(0.15 * dark.height)
    return ImageOps.invert(ImageOps.expand(dark, margins)).convert("RGB")


def _thinned(strip: Image.Image) -> Image.Image:
    """Lightens the grey between the strokes, which parts letters that touch."""
    return strip.point(lambda level: 255 * (level / 255) ** 0.5)
