"""A user's file, read once, so that its digest is that of the bytes that were imported."""

import codecs
import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import zstandard

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.jsonfile import utf8_json
from inspector.base.spelling import option
from inspector.base.words import quoted

ENCODING_HINT = f"Save the file as UTF-8, or name its encoding with {option('encoding')}, such as cp1252."
PICKLE_SUFFIXES = frozenset({".pkl", ".pickle", ".joblib", ".pt", ".pth"})
JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_SAVE_AS_TABLE = "Save it as CSV, Parquet or JSON with the program that wrote it."
_COMPRESSED = re.compile(rb"\xfd7zXZ|BZh\d1AY")
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_PACKED_SUFFIX = re.compile(r"(?i)\.(gz|zstd?)$")
ARROW_FILE, _ARROW_STREAM = b"ARROW1\0", b"\xff" * 4
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_OTHER_BINARY = re.compile(rb"\x93NUMPY|\x89HDF|\x89PNG|\xff\xd8\xff|%PDF-|SQLite format 3\0")


@dataclass(frozen=True)
class Provenance:
    """What the split records of a source. A data frame has no path."""

    name: str
    sha256: str
    path: Path | None = None


@dataclass(frozen=True)
class InputFile:
    path: Path
    data: bytes  # unpacked
    encoding: str | None = None
    packed: bytes = b""  # the file as it is stored, if that is with gzip or zstd

    @property
    def suffix(self) -> str:
        return unpacked_name(self.path).suffix.lower()

    @cached_property
    def origin(self) -> Provenance:
        return Provenance(
            storable(self.path.name), hashlib.sha256(self.packed or self.data).hexdigest(), self.path
        )

    @property
    def is_parquet(self) -> bool:
        return self.suffix in (".parquet", ".pq") or (self.data[:4] == self.data[-4:] == b"PAR1")

    @property
    def is_arrow(self) -> bool:
        return self.data.startswith((ARROW_FILE, _ARROW_STREAM))

    @property
    def is_text(self) -> bool:
        return not (self.is_parquet or self.is_arrow or self.is_workbook)

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @cached_property
    def text(self) -> str:
        try:
            hint = "" if self.suffix in JSON_SUFFIXES else ENCODING_HINT
            text = decode_text(self.data, self.path, self.encoding, hint)
            if self.encoding:
                text.encode()  # some codecs give lone surrogates
        except (LookupError, ValueError) as error:
            cause = f"The file cannot be read in the encoding {quoted(self.encoding or '')}."
            raise refusal(self.path, cause, "Give a name such as utf-8, cp1252 or shift_jis.") from error
        return text.removeprefix("\ufeff")

    @property
    def unix_text(self) -> str:
        """The text with a line feed for every kind of line end."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def json(self) -> bytes:
        return utf8_json(self.text.encode(), self.path)

    def starts_like(self, pattern: str) -> bool:
        """Whether this is a text file whose first visible characters fit the pattern."""
        return self.is_text and bool(re.match(rf"\s*(?:{pattern})", self.text))

    @property
    def is_json(self) -> bool:
        """A table may start with a bracket too, as in `[id],[split]` or `{3f2a},{9b1c}`."""
        if self.suffix in JSON_SUFFIXES:
            return self.starts_like(r"\S")
        return self.starts_like(r'\{\s*["}]|\[\s*[\[\]{"]')

    def stored(self, content: str | bytes) -> bytes:
        """Encode and compress new content in the way that this file is stored."""
        if isinstance(content, str):
            encoding = self.encoding or json.detect_encoding(self.data)
            try:
                content = content.encode(encoding)
            except UnicodeEncodeError as error:
                cause = f"Its encoding, {encoding}, cannot hold {quoted(error.object[error.start])}."
                raise refusal(self.path, cause, "Save it as UTF-8, and import it again.") from error
        if self.packed.startswith(_GZIP):
            return gzip.compress(content, compresslevel=6, mtime=0)
        return zstandard.compress(content) if self.packed else content


def unpacked_name(path: Path) -> Path:
    """`train.jsonl` for `train.jsonl.gz`."""
    return Path(_PACKED_SUFFIX.sub("", path.name))


def open_source(path: Path, encoding: str | None = None) -> InputFile:
    """Read a file and unpack it. Pickles and other binary formats that are not tables are refused."""
    data = b"" if path.suffix.lower() in PICKLE_SUFFIXES else read_bytes(path)
    if packed := data if data.startswith((_GZIP, _ZSTD)) else b"":
        data = _unpacked(packed, path)
    if path.suffix.lower() in PICKLE_SUFFIXES or re.match(rb"\x80[\x02-\x05]", data):
        raise refusal(
            path, "The file is a pickle, which can run code and so is never opened.", _SAVE_AS_TABLE
        )
    if _COMPRESSED.match(data):
        raise refusal(path, "The file is compressed, but not with gzip or zstd.", "Unpack it first.")
    if _OTHER_BINARY.match(data):
        raise refusal(path, "The file is in a binary format that is not read as a table.", _SAVE_AS_TABLE)
    if data.startswith(_LFS_POINTER):
        raise refusal(
            path, "The file is only a Git LFS pointer to its content.", "Fetch that with git lfs pull."
        )
    # One encoding option holds for all files of a call, and some of them may be Unicode. JSON always is.
    is_json = unpacked_name(path).suffix.lower() in JSON_SUFFIXES
    is_unicode = encoding is None or is_json or _is_plainly_unicode(data)
    return InputFile(path, data, None if is_unicode else encoding, packed)


def _unpacked(data: bytes, path: Path) -> bytes:
    """Unpack in pieces, since a small file can unpack to any size."""
    pieces, size = [], 0
    try:
        for piece in _gzip_pieces(data) if data.startswith(_GZIP) else _zstd_pieces(data):
            pieces.append(piece)
            size += len(piece)
            limits.check_size(path, size)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError) as error:
        raise refusal(
            path, "The file is compressed, and cannot be unpacked.", "Check that it was copied whole."
        ) from error
    return b"".join(pieces)


def _gzip_pieces(data: bytes) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=io.BytesIO(data))
    while piece := stream.read(1 << 24):
        yield piece


def _zstd_pieces(data: bytes) -> Iterator[bytes]:
    """zstandard's own reader takes a file that is cut off for a whole one."""
    frame = zstandard.ZstdDecompressor().decompressobj()
    for start in range(0, len(data), 4096):
        rest = data[start : start + 4096]
        while rest:
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            yield frame.decompress(rest)
            rest = frame.unused_data
    if not frame.eof:
        raise EOFError


def _is_plainly_unicode(data: bytes) -> bool:
    """Whether it has a byte-order mark or valid non-ASCII UTF-8, which other encodings hardly ever give."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    try:
        return not data.decode().isascii()
    except UnicodeDecodeError:
        return False


def storable(file_name: str) -> str:
    """Replace the bytes of a file name that are not valid text, since JSON cannot store them."""
    return file_name.encode(errors="replace").decode()
