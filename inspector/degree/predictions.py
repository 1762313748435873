"""Reading a model's predictions."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from inspector.base.errors import Fault, InputError, refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.words import quoted
from inspector.degree.graph import Segment
from inspector.degree.records import Segments

_OBJECT_START = re.compile(r'\{\s*["}]')
# Each false start costs a scan, so only the end of a runaway response is searched.
_LONGEST_RESPONSE, _MOST_STARTS = 200_000, 500
_SHAPE_HINT = 'Write one JSON object a line, with "instance_id" and either "answer" or "response".'


class Prediction(Struct, frozen=True, gc=False):
    """A part that is missing or unreadable is None."""

    answer: int | None
    annotation: tuple[Segment, ...] | None


@dataclass(frozen=True)
class Predictions:
    by_id: dict[str, Prediction]
    unreadable_lines: tuple[int, ...]


def read_predictions(path: Path) -> Predictions:
    by_id: dict[str, Prediction] = {}
    unreadable, repeats = [], []
    # Not splitlines: a response may hold separators that JSON leaves unescaped.
    for number, line in enumerate(decode_text(read_bytes(path), path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict) or not isinstance(name := record.get("instance_id"), str):
            unreadable.append(number)
        elif by_id.setdefault(name, prediction := _prediction(record)) != prediction:
            cause = f"An earlier line has another prediction for {quoted(name)}."
            repeats.append(Fault(f"line {number}", cause, "Keep one for each instance."))
    if repeats:
        raise InputError(path, repeats)
    if unreadable and not by_id:
        raise refusal(path, "No line is a prediction.", _SHAPE_HINT, f"line {unreadable[0]}")
    return Predictions(by_id, tuple(unreadable))


def last_json_object(text: str) -> dict[str, object] | None:
    """The last complete object that lies in no other."""
    text, decoder, found, end = text[-_LONGEST_RESPONSE:], json.JSONDecoder(), None, 0
    for start in [match.start() for match in _OBJECT_START.finditer(text)][-_MOST_STARTS:]:
        if start >= end:
            try:
                found, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
    return found


def _prediction(record: dict[str, object]) -> Prediction:
    response = record.get("response")
    if isinstance(response, str) and record.get("answer") is None and record.get("annotation") is None:
        record = last_json_object(response) or {}
    answer = record.get("answer")
    if isinstance(answer, float) and answer.is_integer():
        answer = int(answer)
    try:
        annotation = msgspec.convert(record.get("annotation"), Segments)
    except msgspec.ValidationError:
        annotation = None
    return Prediction(answer if type(answer) is int else None, annotation)
