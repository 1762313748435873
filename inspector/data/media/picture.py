"""Pictures in the usual formats, which Pillow reads."""

import math
import re
from collections.abc import Iterator
from typing import IO, Any

from PIL import ExifTags, Image, ImageFile, ImageOps, ImageSequence, UnidentifiedImageError

from inspector.data.media.medium import (
    Medium,
    Picture,
    TooManyPixelsError,
    UndecodableError,
    check_pixel_count,
)

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF")
_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".pbm", ".pgm", ".ppm", ".pfm", ".avif"),
    # These are not decoded. They are listed so that such a file is named as unreadable.
    *(".heic", ".heif", ".jp2", ".jxl", ".dng"),
)
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II[*+]\0|MM\0[*+]"
    rb"|....ftyp(avi[fs]|hei[cx])|P[4-6]\s+(#[^\n]*\s+)*\d+\s+\d+\s",
    re.DOTALL,
)


def stretched(values: Any) -> Image.Image:
    """An array of greys or of RGB values as 8 bits, from its lowest value to its highest.

    Scanners and cameras often use a small part of their 16 bits.
    """
    import numpy as np

    values = np.nan_to_num(np.asarray(values, np.float32), posinf=0, neginf=0)
    low, high = values.min(), values.max()
    return Image.fromarray(((values - low) * (255 / (high - low or 1))).round().astype(np.uint8))


def _decode(stream: IO[bytes], side: int | None) -> Picture:
    try:
        file = Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError as error:
        cause = "The file is not a JPEG, PNG, WebP, BMP, GIF, TIFF, PPM or AVIF picture."
        raise UndecodableError(cause) from error
    except Image.DecompressionBombError as error:
        raise TooManyPixelsError from error
    width, height = file.size
    is_jpeg = file.format in ("JPEG", "MPO")
    check_pixel_count(width * height * (1 if is_jpeg else getattr(file, "n_frames", 1)))
    if _has_deep_colour(file):
        return _decode_deep_colour(file, stream)
    is_draft = is_jpeg and side is not None
    if is_jpeg and side:
        share = side / math.sqrt(width * height)
        file.draft(None, (math.ceil(width * share), math.ceil(height * share)))
    was_wide = file.width > file.height
    ImageOps.exif_transpose(file, in_place=True)
    size = (width, height) if was_wide == (file.width > file.height) else (height, width)
    return Picture(_in_8_bits(file), size, None if is_draft else _pixels(file, is_jpeg))


def _pixels(file: Image.Image, is_jpeg: bool) -> Iterator[bytes]:
    for frame in [file] if is_jpeg else ImageSequence.Iterator(file):
        yield repr(frame.size).encode()
        yield frame.convert("F" if _is_deep_grey(frame) else "RGBA").tobytes()


def _is_deep_grey(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _in_8_bits(image: Image.Image) -> Image.Image:
    if _is_deep_grey(image):
        return stretched(image)
    if image.has_transparency_data:
        return image.convert("RGBA")
    if image.mode == "LAB":
        return image.getchannel("L")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _has_deep_colour(file: ImageFile.ImageFile) -> bool:
    """Whether the file has more than 8 bits in each of several channels, of which Pillow keeps the top 8."""
    if _is_deep_grey(file) or not file.tile:
        return False
    arguments: Any = file.tile[0].args
    if file.format == "TIFF":
        return bool(max(file.tag_v2.get(ExifTags.Base.BitsPerSample, (1,))) > 8)  # type: ignore[attr-defined]
    if file.format == "PPM":
        return isinstance(arguments, tuple) and arguments[-1] > 255
    return file.format == "PNG" and ";16" in arguments


def _decode_deep_colour(file: Image.Image, stream: IO[bytes]) -> Picture:
    import cv2
    import numpy as np

    # OpenCV turns a TIFF upright by itself.
    orientation = 1 if file.format == "TIFF" else file.getexif().get(ExifTags.Base.Orientation, 1)
    stream.seek(0)
    is_read, frames = cv2.imdecodemulti(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if not is_read:
        raise UndecodableError("The picture's 16-bit colours cannot be decoded.")
    first = np.atleast_3d(frames[0])
    image = stretched(first[:, :, 2::-1] if first.shape[2] >= 3 else first[:, :, 0])
    if first.shape[2] == 4:
        image = image.convert("RGB")
        image.putalpha(Image.fromarray((first[:, :, 3] // 257).astype(np.uint8)))
    image.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(image, in_place=True)
    pixels = (piece for each in frames for piece in (f"{each.shape} {orientation}".encode(), each.tobytes()))
    return Picture(image, image.size, pixels)


MEDIUM = Medium("picture", _SUFFIXES, lambda head: bool(_SIGNATURE.match(head)), _decode)
