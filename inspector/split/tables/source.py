"""A user's file, read once, so that its digest is that of the bytes that were imported."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.jsonfile import utf8_json
from inspector.base.words import quoted

ENCODING_HINT = "Save the file as UTF-8, or name its encoding with --encoding, such as cp1252."
PICKLE_SUFFIXES = frozenset({".pkl", ".pickle", ".joblib", ".pt", ".pth"})
JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_SAVE_AS_TABLE = "Save it as CSV, Parquet or JSON with the program that wrote it."
_COMPRESSED = re.compile(rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY")
_OTHER_BINARY = re.compile(
    rb"\x93NUMPY|\x89HDF|\x89PNG|\xff\xd8\xff|%PDF-|ARROW1\0|\xff{4}|SQLite format 3\0"
)


@dataclass(frozen=True)
class Provenance:
    """What the split records of a source. A data frame has no path."""

    name: str
    sha256: str
    path: Path | None = None


@dataclass(frozen=True)
class InputFile:
    path: Path
    data: bytes
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def origin(self) -> Provenance:
        return Provenance(storable(self.path.name), hashlib.sha256(self.data).hexdigest(), self.path)

    @property
    def is_parquet(self) -> bool:
        return self.suffix in (".parquet", ".pq") or (self.data[:4] == self.data[-4:] == b"PAR1")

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
            cause = f"Cannot be read in the encoding {quoted(self.encoding or '')}."
            raise refusal(self.path, cause, "Give a name such as utf-8, cp1252 or shift_jis.") from error
        return text.removeprefix("\ufeff")

    @property
    def json(self) -> bytes:
        return utf8_json(self.text.encode(), self.path)

    def starts_like(self, pattern: str) -> bool:
        """Whether this is a text file whose first visible characters fit the pattern."""
        return not (self.is_parquet or self.is_workbook) and bool(re.match(rf"\s*(?:{pattern})", self.text))

    @property
    def is_json(self) -> bool:
        """A table may start with a bracket too, as in `[id],[split]` or `{3f2a},{9b1c}`."""
        if self.suffix in JSON_SUFFIXES:
            return self.starts_like(r"\S")
        return self.starts_like(r'\{\s*["}]|\[\s*[\[\]{"]')


def open_source(path: Path, encoding: str | None = None) -> InputFile:
    data = b"" if path.suffix.lower() in PICKLE_SUFFIXES else read_bytes(path)
    if path.suffix.lower() in PICKLE_SUFFIXES or re.match(rb"\x80[\x02-\x05]", data):
        raise refusal(path, "Is a pickle, which can run code and so is never opened.", _SAVE_AS_TABLE)
    if _COMPRESSED.match(data):
        raise refusal(path, "Is compressed.", "Unpack it first.")
    if _OTHER_BINARY.match(data):
        raise refusal(path, "Is in a binary format that import does not read.", _SAVE_AS_TABLE)
    # One --encoding holds for all files of a call, and some of them may be Unicode. JSON always is.
    is_unicode = encoding is None or path.suffix.lower() in JSON_SUFFIXES or _is_plainly_unicode(data)
    return InputFile(path, data, None if is_unicode else encoding)


def _is_plainly_unicode(data: bytes) -> bool:
    """True with a byte-order mark or valid non-ASCII UTF-8, which other encodings hardly ever give."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    try:
        return not data.decode().isascii()
    except UnicodeDecodeError:
        return False


def storable(file_name: str) -> str:
    """Replace the bytes of a file name that are not valid text, since JSON cannot store them."""
    return file_name.encode(errors="replace").decode()
