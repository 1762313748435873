"""Reading a user's file, and turning its bytes into text."""

import hashlib
import json
from pathlib import Path

from inspector.base import limits
from inspector.base.errors import explained_os_errors, refusal

_CHUNK = 1 << 24


def read_bytes(path: Path) -> bytes:
    """The whole file, opened read-only and within the size limit."""
    with explained_os_errors(path, "read", "Check the path and its permissions."), path.open("rb") as stream:
        size = path.stat().st_size
        limits.check_size(path, size)
        chunks = [stream.read(size)]
        # A pipe has no size to ask for.
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            size += len(chunk)
            limits.check_size(path, size)
        return b"".join(chunks)


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def decode_text(data: bytes, file: str | Path, encoding: str | None = None, hint: str = "") -> str:
    """Text in UTF-8, -16 or -32, with or without a byte-order mark, or in the given encoding."""
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        raise refusal(
            file,
            f"Byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()} text.",
            hint or "Save the file as UTF-8.",
            place=line_and_column(before),
        ) from error


def line_and_column(text_before: str) -> str:
    line, column = text_before.count("\n") + 1, len(text_before) - text_before.rfind("\n")
    return f"line {line}, column {column}"
