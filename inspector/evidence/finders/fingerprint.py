"""What is kept of one file: digests, and a picture's thumbnail or a text file's text.

Worker processes import this, so it leaves out numpy and polars, which are slow to load.
"""

import hashlib
import io
import math
import os
import stat
from typing import IO

import msgspec
from blake3 import blake3
from PIL import Image

from inspector.base import limits
from inspector.data.media import decoded, medium_of
from inspector.data.media.medium import Picture, UndecodableError

Source = str | bytes  # a file's path, or the bytes of a picture that a table holds

VERSION = 5  # raise it when a fingerprint changes, so that cached ones are left unused
SKETCH_SIDE = 16
_THUMBNAIL_SIDE = 160  # A thumbnail keeps its picture's shape, and has at most the area of such a square.
_MAX_LOSSLESS_AREA = 48**2
_PIECE = 1 << 20


class Fingerprint(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A part that does not apply, or could not be had, is empty."""

    digest: bytes = b""  # the SHA-256 of the bytes, which the split records
    pixels: bytes = b""  # the digest of the decoded pixels, which a JPEG gets only on request
    size: tuple[int, int] = (0, 0)  # upright
    thumbnail: bytes = b""  # a small JPEG, or a PNG of a tiny picture
    text: str | None = None
    fault: str = ""  # why the file cannot be read
    sketch: bytes = b""  # SKETCH_SIDE rows of SKETCH_SIDE greys

    @property
    def is_empty(self) -> bool:
        return not self.digest and not self.fault


def fingerprint(source: Source, decode_fully: bool = False) -> Fingerprint:
    """Whatever is wrong with the file is in the result's `fault`."""
    try:
        if isinstance(source, bytes):
            return _of_stream(io.BytesIO(source), None, decode_fully)
        if not stat.S_ISREG(os.stat(source).st_mode):  # noqa: PTH116 (a Path costs more than the call)
            return Fingerprint(fault="It is not a regular file.")
        with open(source, "rb") as stream:  # noqa: PTH123
            return _of_stream(stream, source, decode_fully)
    except (OSError, ValueError) as error:
        return Fingerprint(fault=f"The file cannot be read: {getattr(error, 'strerror', None) or error}.")


def _of_stream(stream: IO[bytes], name: str | None, decode_fully: bool) -> Fingerprint:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if not size:
        return Fingerprint()
    if size > limits.MAX_BYTES:
        return Fingerprint(fault="The file is larger than the limit of 2 GiB.")
    hasher = hashlib.sha256()
    while piece := stream.read(min(size, _PIECE)):
        hasher.update(piece)
    digest = hasher.digest()
    medium = medium_of(name or "", stream)
    if medium is None:
        return Fingerprint(digest)
    try:
        with decoded(medium, stream, None if decode_fully else _THUMBNAIL_SIDE) as content:
            if isinstance(content, str):
                return Fingerprint(digest if content.strip() else b"", text=content)
            return _of_picture(content, digest)
    except UndecodableError as error:
        return Fingerprint(digest, fault=str(error))


def _of_picture(picture: Picture, digest: bytes) -> Fingerprint:
    small = _reduced(picture.image)
    sketch = small.convert("L").resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX).tobytes()
    pixels = b""
    if picture.pixels is not None:
        hasher = blake3()
        for piece in picture.pixels:
            hasher.update(piece)
        pixels = hasher.digest(16)
    return Fingerprint(digest, pixels, picture.size, thumbnail_of(small), sketch=sketch)


def thumbnail_of(image: Image.Image) -> bytes:
    """The file by which a picture in mode L, RGB or RGBA is compared with others."""
    small, stream = _reduced(image), io.BytesIO()
    area = small.width * small.height
    if area <= _MAX_LOSSLESS_AREA:
        small.save(stream, "PNG", compress_level=1, icc_profile=None)
    else:
        small.save(stream, "JPEG", quality=80 if area > _THUMBNAIL_SIDE**2 / 2 else 92, comment=b"")
    return stream.getvalue()


def _reduced(image: Image.Image) -> Image.Image:
    """The picture at the size of a thumbnail, with white where it is transparent."""
    scale = min(
        _THUMBNAIL_SIDE / math.sqrt(image.width * image.height), 8 * _THUMBNAIL_SIDE / max(image.size)
    )
    if scale < 1:
        size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=3)
    if image.mode == "RGBA":
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image
