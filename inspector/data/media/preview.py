"""Small copies of users' pictures, in any medium, to show them."""

import io
from pathlib import Path

from PIL import Image

from inspector.base.pictures import NoPicture
from inspector.data.media import decoded, medium_of
from inspector.data.media.medium import Picture, TooManyPixelsError, UndecodableError


def small_picture(source: Path | bytes, side: int) -> Image.Image | NoPicture:
    """The picture upright, in RGBA and at most `side` pixels wide and high, or the reason for none."""
    try:
        if isinstance(source, Path) and not source.is_file():
            return NoPicture.MISSING
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
            medium = medium_of("" if isinstance(source, bytes) else source.name, stream)
            if medium is None or not medium.gives_picture:
                return NoPicture.BROKEN
            with decoded(medium, stream, side) as picture:
                assert isinstance(picture, Picture)
                small = picture.image.convert("RGBA")
    except TooManyPixelsError:
        return NoPicture.TOO_LARGE
    except (UndecodableError, OSError, ValueError):
        return NoPicture.BROKEN
    small.thumbnail((side, side))
    return small
