"""What is kept of one file: digests, and a picture's thumbnail or a text file's text.

Worker processes import this, so it leaves out numpy and polars, which are slow to load.
"""

import io
import os
import stat
import warnings
from pathlib import Path
from typing import IO

import msgspec
from blake3 import blake3
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from inspector.base import limits
from inspector.base.errors import InputError
from inspector.base.files import decode_text

Source = str | bytes  # a file's path, or the bytes of a picture that a table holds

VERSION = 1  # raise it when a fingerprint changes, so that cached ones are left unused
SIDE = 64  # of a thumbnail
MAX_TEXT_BYTES = 16 * 1024**2
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")
# The formats that are not decoded are listed too, so that such a file is named and not passed over.
_PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".jp2", ".jxl", ".pgm", ".ppm"),
}
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}
_NO_PICTURE = "Is not a JPEG, PNG, WebP, BMP, GIF or TIFF picture."
_TOO_LARGE = f"Has more than the limit of {limits.MAX_PIXELS:,} pixels."
_PIECE = 1 << 20


class Fingerprint(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A part that does not apply, or could not be had, is empty."""

    digest: bytes = b""  # of the bytes
    pixels: bytes = b""  # the digest of the decoded pixels, which a JPEG gets only on request
    size: tuple[int, int] = (0, 0)  # upright
    thumbnail: bytes = b""  # SIDE rows of SIDE greys
    text: str | None = None
    fault: str = ""  # why the file cannot be read

    @property
    def is_empty(self) -> bool:
        return not self.digest and not self.fault


def fingerprint(source: Source, decode_fully: bool = False) -> Fingerprint:
    """Whatever is wrong with the file is in the result's `fault`."""
    try:
        if isinstance(source, bytes):
            return _of_stream(io.BytesIO(source), ".png", decode_fully)
        if not stat.S_ISREG(os.stat(source).st_mode):  # noqa: PTH116 (a Path costs more than the call)
            return Fingerprint(fault="Is not a regular file.")
        with open(source, "rb") as stream:  # noqa: PTH123
            return _of_stream(stream, Path(source).suffix.lower(), decode_fully)
    except (OSError, ValueError) as error:
        return Fingerprint(fault=f"Cannot be read: {getattr(error, 'strerror', None) or error}.")


def _of_stream(stream: IO[bytes], suffix: str, decode_fully: bool) -> Fingerprint:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if not size:
        return Fingerprint()
    if size > limits.MAX_BYTES:
        return Fingerprint(fault="Is larger than the limit of 2 GiB.")
    if suffix in _TEXT_SUFFIXES:
        return _of_text(stream.read(MAX_TEXT_BYTES + 1))
    hasher = blake3()
    while piece := stream.read(min(size, _PIECE)):
        hasher.update(piece)
    digest = hasher.digest(16)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=_FORMATS) as picture:
            return _of_picture(picture, digest, decode_fully)
    except UnidentifiedImageError:
        return Fingerprint(digest, fault=_NO_PICTURE if suffix in _PICTURE_SUFFIXES else "")
    except Image.DecompressionBombError:
        return Fingerprint(digest, fault=_TOO_LARGE)
    except Exception as error:  # Pillow's decoders raise errors of many types
        return Fingerprint(digest, fault=f"Cannot be decoded: {str(error) or type(error).__name__}.")


def _of_text(data: bytes) -> Fingerprint:
    if len(data) > MAX_TEXT_BYTES:
        return Fingerprint(fault="Is larger than the limit of 16 MiB for a text.")
    digest = blake3(data).digest(16)
    try:
        text = decode_text(data, "")
    except InputError as error:
        return Fingerprint(digest, fault=str(error))
    return Fingerprint(digest if text.strip() else b"", text=text)


def _of_picture(picture: Image.Image, digest: bytes, decode_fully: bool) -> Fingerprint:
    width, height = picture.size
    is_jpeg = picture.format in ("JPEG", "MPO")
    if width * height * (1 if is_jpeg else getattr(picture, "n_frames", 1)) > limits.MAX_PIXELS:
        return Fingerprint(digest, fault=_TOO_LARGE)
    is_draft = is_jpeg and not decode_fully
    if is_draft:
        picture.draft("L", (2 * SIDE, 2 * SIDE))  # any smaller, and print turns into false patterns
    is_wide = picture.width > picture.height
    ImageOps.exif_transpose(picture, in_place=True)
    if is_wide != (picture.width > picture.height):
        width, height = height, width
    thumbnail = _grey(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3).tobytes()
    if is_draft:
        return Fingerprint(digest, size=(width, height), thumbnail=thumbnail)
    pixels = blake3()
    for frame in [picture] if is_jpeg else ImageSequence.Iterator(picture):
        pixels.update(repr(frame.size).encode())
        pixels.update(frame.convert("F" if _is_deep(frame) else "RGBA").tobytes())
    return Fingerprint(digest, pixels.digest(16), (width, height), thumbnail)


def _is_deep(picture: Image.Image) -> bool:
    return picture.mode.startswith(("I", "F"))


def _grey(picture: Image.Image) -> Image.Image:
    """What is transparent is white. More than 8 bits are stretched, as scanners use few of the 16."""
    if _is_deep(picture):
        values = picture.convert("F")
        low, high = values.getextrema()
        assert isinstance(low, float)
        assert isinstance(high, float)
        scale = 255 / (high - low or 1)
        return values.point(lambda value: (value - low) * scale).convert("L")
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(white, picture.convert("RGBA")).convert("L")
    return picture.getchannel("L") if picture.mode == "LAB" else picture.convert("L")
