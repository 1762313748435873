"""Reading a data set's pictures, within its folder and within the limits."""

import io
import os
import warnings
from pathlib import Path, PureWindowsPath

from PIL import Image

from inspector.base import limits
from inspector.base.words import quoted
from inspector.picture_tasks.findings import UnusableError

_FORMATS = ("PNG", "JPEG", "WEBP")
# This is the size of an uncompressed picture at the pixel limit.
_MAX_BYTES = 5 * limits.MAX_PIXELS
_TOO_LARGE = f"The picture is larger than the limit of {limits.MAX_PIXELS // 10**6} megapixels."


def plain_path(name: str) -> str | None:
    """A record's path with forward slashes, or None if it is absolute or contains `..`."""
    spelled = PureWindowsPath(name)  # it knows both separators, so a data set reads the same everywhere
    return None if spelled.anchor or ".." in spelled.parts or "\0" in name else spelled.as_posix()


def path_inside(folder: Path, name: str) -> Path:
    """The file that a record names. Raises UnusableError if its path or a link leaves the folder."""
    plain = plain_path(name)
    if plain is None or not Path(os.path.realpath(folder / plain)).is_relative_to(os.path.realpath(folder)):
        message = f"The path {quoted(name)} leaves the data set's folder, so it is not opened."
        raise UnusableError("path-outside", message)
    return folder / plain


def picture_bytes(folder: Path, name: str) -> bytes:
    path = path_inside(folder, name)
    try:
        if not path.is_file():
            raise UnusableError("picture-missing", f"There is no picture at {quoted(name, 200)}.")
        if path.stat().st_size > _MAX_BYTES:
            raise UnusableError("picture-too-large", _TOO_LARGE)
        return path.read_bytes()
    except OSError as fault:
        raise UnusableError("picture-unreadable", f"The picture cannot be read: {fault.strerror}.") from fault


def decode_picture(data: bytes) -> Image.Image:
    """The picture in RGB. What is transparent is white."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > limits.MAX_PIXELS:
            raise UnusableError("picture-too-large", _TOO_LARGE)
        picture.load()
        if picture.has_transparency_data:
            white = Image.new("RGBA", picture.size, "white")
            return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    except Image.DecompressionBombError as fault:
        raise UnusableError("picture-too-large", _TOO_LARGE) from fault
    except (OSError, SyntaxError, ValueError, EOFError) as fault:
        message = "The picture is damaged or cut short, or is not a PNG, JPEG or WebP file."
        raise UnusableError("picture-unreadable", message) from fault


def viewable(folder: Path, name: str, longest: int) -> bytes:
    """A valid PNG or JPEG of at most `longest` pixels a side, for Qt or a browser to decode."""
    data = picture_bytes(folder, name)
    picture = decode_picture(data)
    if max(picture.size) <= longest and picture.format in ("PNG", "JPEG"):
        return data
    picture.thumbnail((longest, longest))
    picture.save(smaller := io.BytesIO(), "JPEG", quality=88, subsampling=0)
    return smaller.getvalue()
