"""Small copies of users' pictures, or the reason for none."""

import io
from enum import Enum
from pathlib import Path

from PIL import Image, ImageOps

from inspector.base import limits

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")


class NoPicture(Enum):
    LOADING = "Loading…"
    NO_PATH = "The case names no file"
    MISSING = "Missing file"
    BROKEN = "Not a readable picture"
    TOO_LARGE = "Over 50 megapixels"


def small_picture(source: Path | bytes, side: int) -> Image.Image | NoPicture:
    """Upright, in RGBA, and at most `side` pixels wide and high."""
    try:
        if isinstance(source, Path) and not source.is_file():
            return NoPicture.MISSING
        with Image.open(
            io.BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS
        ) as picture:
            if picture.width * picture.height > limits.MAX_PIXELS:
                return NoPicture.TOO_LARGE
            picture.draft("RGB", (side, side))
            small = ImageOps.exif_transpose(picture)
            if small.mode.startswith("I;16"):  # a plain conversion would clip it to white
                small = small.convert("I").point(lambda value: value / 256)
            small = small.convert("RGBA")
            small.thumbnail((side, side))
    except Image.DecompressionBombError:
        return NoPicture.TOO_LARGE
    except Exception:  # Pillow's decoders raise errors of many types on a damaged file
        return NoPicture.BROKEN
    return small


def encoded(picture: Image.Image, side: int) -> bytes:
    """As a JPEG on white, at most `side` pixels wide and high."""
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    flat.thumbnail((side, side))
    flat.save(stream := io.BytesIO(), "JPEG", quality=85)
    return stream.getvalue()
