"""What a medium declares, and what its decoder returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import IO

from PIL import Image

from inspector.base import limits

HEAD_BYTES = 4096  # A medium is recognised by this much of the start of a file.


class UndecodableError(Exception):
    """The file is damaged, or is not what its name says. The message is a sentence that gives the cause."""


class TooManyPixelsError(UndecodableError):
    def __init__(self) -> None:
        super().__init__(f"The picture has more than the limit of {limits.MAX_PIXELS:,} pixels.")


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded picture. Use it while its stream is open."""

    image: Image.Image  # One frame to look at: upright, and in mode L, RGB or RGBA.
    size: tuple[int, int]  # The full upright size, which `image` may be smaller than.
    # The values of all frames at full depth, in pieces. Two files give the same bytes exactly when their
    # pixels are equal. It is None if the decoder saved time by reading a reduced picture.
    pixels: Iterable[bytes] | None


@dataclass(frozen=True)
class Medium:
    """A kind of file that can be a case. Worker processes import every medium, so import libraries late."""

    name: str
    suffixes: tuple[str, ...]  # In lower case, with the dot.
    recognises: Callable[[bytes], bool]  # Gets the first HEAD_BYTES of a file with an unknown suffix.
    # Gets the file, and the side of a square whose area is enough for the caller (None for full size).
    # It may raise any error: `media.decoded` turns that into an UndecodableError.
    decode: Callable[[IO[bytes], int | None], Picture | str]
    gives_picture: bool = True
    # Gets the file, and returns what its header says of the case, by column. It raises no error.
    columns: Callable[[IO[bytes]], Mapping[str, str]] | None = None


def check_pixel_count(count: int) -> None:
    """Call this with the count from the file's header, before decoding."""
    if count > limits.MAX_PIXELS:
        raise TooManyPixelsError
