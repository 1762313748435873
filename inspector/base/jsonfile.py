"""Prepares JSON for msgspec as users save it, and refuses broken JSON with a line and a column."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from inspector.base import limits
from inspector.base.errors import InputError, refusal
from inspector.base.files import decode_text, line_and_column
from inspector.base.words import quoted

T = TypeVar("T")

_DEPTH_STEP = np.zeros(256, np.int8)
_DEPTH_STEP[list(b"[{")], _DEPTH_STEP[list(b"]}")] = 1, -1
_CHUNK = 1 << 19  # small enough for the processor's cache
_SYNTAX_HINTS = {
    r"NaN|-?Infinity": "JSON has no NaN or Infinity: write null.",
    r"True|False|None": "JSON writes true, false and null in lower case.",
    r"['“”‘’]": 'JSON strings take straight double quotes (").',
    r"//|/\*|#": "JSON has no comments: remove them.",
    r"```": "Remove the Markdown fence around the JSON.",
    r"[\]}]": "Remove the comma before it, if there is one.",
}


# msgspec refuses a lone surrogate even in a value that it only skips. Two noncharacters stand in
# for the escape's start, so that `\ud83d` reads as LONE_SURROGATE + "d83d" and is written back as it was.
LONE_SURROGATE = "\ufdd0\ufdef"
_MASK = json.dumps(LONE_SURROGATE)[1:-1].encode()
_SURROGATES = re.compile(rb"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|\\u(d[89a-f][0-9a-f]{2})")


def utf8_json(data: bytes, file: str | Path) -> bytes:
    """The text as plain UTF-8, within the nesting limit. Its syntax is not yet checked."""
    if not data.isascii() or b"\0" in data[:4]:
        data = decode_text(data, file).encode()
    if not data or data.isspace():
        raise refusal(file, "The file is empty.", "Check that it was saved or copied whole.")
    if _is_too_deep(data):
        raise refusal(file, f"JSON is nested deeper than the limit of {limits.MAX_NESTING}.", "Flatten it.")
    if b"\\" in data:
        data = _SURROGATES.sub(lambda found: _MASK + found[1] if found[1] else found[0], data)
    return data


def unmasked(text: bytes) -> bytes:
    """JSON that carries parts of `utf8_json` text, with its lone surrogates as they were written."""
    return text.replace(_MASK, b"\\u")


def dump_json(value: object) -> bytes:
    """A caller's Python value as the JSON that our readers take. What JSON cannot hold becomes `{}`."""
    try:
        text = json.dumps(value, default=lambda _: {}, skipkeys=True)
    except (RecursionError, ValueError) as error:
        raise refusal("", f"The value is not JSON: {error}.", "Pass plain lists and dicts.") from error
    if "NaN" in text or "Infinity" in text:
        text = re.sub(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity', lambda found: found[1] or "null", text)
    return text.encode()


def parse_json(text: bytes, file: str | Path) -> Any:
    """Plain values from `utf8_json` text. Slower than msgspec, but it takes numbers of any size."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
        return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 4000 else float(digits))
    except msgspec.DecodeError as error:
        raise syntax_error(text, file, error) from error


class _Key:
    """A key that is equal only to itself, so that a repeated key is not lost."""

    def __init__(self, name: str) -> None:
        self.name = name


def object_members(text: bytes, file: str | Path) -> list[tuple[str, msgspec.Raw]]:
    """The keys of the top-level object in order, repeats included, with their values unparsed."""
    try:
        members = msgspec.json.decode(text, type=dict[_Key, msgspec.Raw], dec_hook=lambda _, key: _Key(key))
    except msgspec.ValidationError as error:
        raise refusal(file, "The document is not a JSON object.", "It should start with {.") from error
    except msgspec.DecodeError as error:
        raise syntax_error(text, file, error) from error
    return [(key.name, value) for key, value in members.items()]


def top_level(text: bytes, file: str | Path) -> dict[str, msgspec.Raw]:
    """The top-level object. A repeated key is refused, since one of its values would be lost."""
    members: dict[str, msgspec.Raw] = {}
    for name, value in object_members(text, file):
        if members.setdefault(name, value) is not value:
            raise refusal(
                file, f"The key {quoted(name)} is given twice.", "Combine the two values under one key."
            )
    return members


def starts_with(text: bytes | msgspec.Raw, bracket: bytes) -> bool:
    return re.match(rb"\s*" + re.escape(bracket), memoryview(text)) is not None


def check_length(array: bytes | msgspec.Raw, limit: int, things: str, file: str | Path) -> None:
    """Refuse an array of more than `limit` items, without building them."""
    if len(array) <= 2 * limit:
        return
    view = np.frombuffer(array, np.uint8)
    commas = sum(np.count_nonzero(view[at : at + _CHUNK] == ord(",")) for at in range(0, len(view), _CHUNK))
    if commas >= limit:
        between = sum(
            int(((marks == ord(",")) & (depth == 1)).sum()) for marks, depth in _depths(array, b",")
        )
        limits.check_count(file, between + 1, limit, things)


def batches(array: msgspec.Raw, item: type[T], closer: bytes) -> Iterator[list[T]]:
    """The items of a well-formed array, a few thousand at a time: twice as fast, in far less memory.

    The text is cut after a `closer`. A cut inside an item does not parse, and is tried again further on.
    """
    view, decode = memoryview(array), msgspec.json.Decoder(list[item]).decode  # type: ignore[valid-type]
    cut, start, reach = re.compile(re.escape(closer) + rb"\s*,"), 1, _CHUNK
    while found := cut.search(view, start + reach):
        try:
            items = decode(b"".join([b"[", view[start : found.end() - 1], b"]"]))
        except msgspec.DecodeError:
            reach *= 2
        else:
            yield items
            start, reach = found.end(), _CHUNK
    yield decode(b"[" + view[start:])


def syntax_error(text: bytes, file: str | Path, error: Exception) -> InputError:
    found = re.search(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error))
    if found is None:
        if "truncated" not in str(error):
            return refusal(file, f"The JSON cannot be used: {error}.", "Correct the value.")
        place = line_and_column(text.decode())
        return refusal(file, "The JSON stops before its end.", "Check that it was copied whole.", place)
    offset = int(found[2]) - (found[1] == "trailing characters")
    rest = text[offset : offset + 12].decode(errors="ignore")
    hint = next((hint for start, hint in _SYNTAX_HINTS.items() if re.match(start, rest)), "Correct it there.")
    place = line_and_column(text[:offset].decode(errors="ignore"))
    return refusal(file, f"The file is not valid JSON: {found[1]}.", hint, place)


def type_name(value: object) -> str:
    """What a value is, in JSON's words."""
    names = {
        type(None): "null",
        bool: "a boolean",
        int: "a number",
        float: "a number",
        str: "a string",
        list: "an array",
        tuple: "an array",
        dict: "an object",
    }
    return names.get(type(value), f"a {type(value).__name__}")


def _is_too_deep(text: bytes) -> bool:
    return any(depth.max(initial=0) > limits.MAX_NESTING for _, depth in _depths(text, b""))


def _depths(text: bytes | msgspec.Raw, also: bytes) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.int32]]]:
    """The brackets and `also` outside strings, a chunk at a time, each with the depth after it."""
    others = bytes(set(range(256)) - set(b'"[]{}' + also))
    view, level, quotes, carried = memoryview(text), 0, 0, b""
    for start in range(0, len(view), _CHUNK):
        chunk, carried = carried + bytes(view[start : start + _CHUNK]), b""
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
            carried = b"\\" if chunk.endswith(b"\\") else b""
        marks = np.frombuffer(chunk.translate(None, others), np.uint8)
        places = np.flatnonzero(marks != ord('"'))
        in_string = (places - np.arange(-quotes, len(places) - quotes)) & 1  # an odd number of quotes before
        quotes += len(marks) - len(places)
        marks = marks.take(places[in_string == 0] if in_string.any() else places)
        depth = np.cumsum(_DEPTH_STEP.take(marks), dtype=np.int32) + level
        level = int(depth[-1]) if len(depth) else level
        yield marks, depth
