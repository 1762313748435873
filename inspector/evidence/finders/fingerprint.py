"""What is kept of one file: digests, and a picture's thumbnail or a text file's text.

Worker processes import this, so it leaves out numpy and polars, which are slow to load.
"""

import hashlib
import io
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

VERSION = 3  # raise it when a fingerprint changes, so that cached ones are left unused
SIDE = 64  # of a thumbnail
_PIECE = 1 << 20


class Fingerprint(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A part that does not apply, or could not be had, is empty."""

    digest: bytes = b""  # the SHA-256 of the bytes, which the split records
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
        with decoded(medium, stream, None if decode_fully else 3 * SIDE) as content:
            if isinstance(content, str):
                return Fingerprint(digest if content.strip() else b"", text=content)
            return _of_picture(content, digest)
    except UndecodableError as error:
        return Fingerprint(digest, fault=str(error))


def _of_picture(picture: Picture, digest: bytes) -> Fingerprint:
    image = picture.image
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    thumbnail = image.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3).tobytes()
    if picture.pixels is None:
        return Fingerprint(digest, size=picture.size, thumbnail=thumbnail)
    pixels = blake3()
    for piece in picture.pixels:
        pixels.update(piece)
    return Fingerprint(digest, pixels.digest(16), picture.size, thumbnail)
