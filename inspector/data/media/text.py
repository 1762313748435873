"""Plain text: prose, source code and markup."""

import codecs
import json
import re
from pathlib import Path
from typing import IO

from inspector.base.errors import InputError, refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.words import quoted
from inspector.data.media.medium import Medium, UndecodableError

MAX_BYTES = 16 * 1024**2
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def _recognises(head: bytes) -> bool:
    """Without a byte-order mark only UTF-8 counts, since sound and numbers can look like UTF-16."""
    has_mark = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head) if has_mark else "utf-8")()
    try:
        return not _CONTROL_CHARACTER.search(decoder.decode(head))
    except UnicodeDecodeError:
        return False


def _decode(stream: IO[bytes], side: int | None) -> str:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UndecodableError("The file is larger than the limit of 16 MiB for a text.")
    try:
        return decode_text(data, "")
    except InputError as error:
        raise UndecodableError(error.message) from error


def text_in(path: Path, encoding: str) -> str | None:
    """The file's text in this encoding. None if it is too large or is no such text."""
    try:
        content = read_bytes(path).decode(encoding) if path.stat().st_size <= MAX_BYTES else "\0"
    except UnicodeError:
        return None
    except LookupError as error:
        raise refusal(
            "", f"There is no encoding {quoted(encoding)}.", "Give a name such as cp1252."
        ) from error
    return None if _CONTROL_CHARACTER.search(content) else content


MEDIUM = Medium("text", (".txt", ".text", ".md", ".rst"), _recognises, _decode, gives_picture=False)
