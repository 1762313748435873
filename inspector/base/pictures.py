"""The reasons why a picture cannot be shown, and small JPEGs of those that can."""

import io
from enum import Enum

from PIL import Image


class NoPicture(Enum):
    LOADING = "Loading…"
    NO_PATH = "The case names no file"
    MISSING = "Missing file"
    BROKEN = "Not a readable picture"
    TOO_LARGE = "Over 50 megapixels"


def encoded(picture: Image.Image, side: int) -> bytes:
    """As a JPEG on white, at most `side` pixels wide and high."""
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    flat.thumbnail((side, side))
    flat.save(stream := io.BytesIO(), "JPEG", quality=85)
    return stream.getvalue()
