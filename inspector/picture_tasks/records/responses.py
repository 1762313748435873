"""Finds the answer and the annotation in a model's response, accepting all that Trace's scorer accepts."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterator
from typing import Any

from inspector.picture_tasks.records.annotations import Mark, Marks, mark_kind

_TAGGED = re.compile(r"<answer>(.*?)(</answer>|\Z)", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]', re.DOTALL)
# Only the end of a longer response is read, which bounds the time that the searches take.
_LONGEST_RESPONSE = 200_000
_MARK_SHAPES = {"point": (2,), "segment": (2, 2), "bbox": (4,)}
# Coordinates are clamped to this value, which scores just as badly and cannot overflow.
_FARTHEST = 1e6


def literal(value: object) -> object:
    """What a text says as JSON or as a Python literal, or None. Other values are left as they are."""
    if not isinstance(value, str):
        return value
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes
                return parse(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def read_response(response: str) -> tuple[object, object]:
    """The answer and the annotation. Without an object that gives an answer, the whole text is the answer."""
    text = response[-_LONGEST_RESPONSE:].strip()
    ending = _ending(text)
    # If the text ends in several objects, such as two code blocks, the first of them counts.
    closing = next(_objects([ending, *_places(ending)]), {})
    replies = (each for each in _objects(_places(text)[::-1]) if _is_reply(each))
    reply = closing if _is_reply(closing) else next(replies, {})
    answer = reply.get("answer")
    return text if answer is None else answer, reply.get("annotation")


def _is_reply(found: dict[object, object]) -> bool:
    return "answer" in found or "annotation" in found


def _objects(texts: list[str]) -> Iterator[dict[object, object]]:
    return (found for found in map(literal, texts) if isinstance(found, dict))


def _places(text: str) -> list[str]:
    """Where an object may stand: between answer tags, in code blocks, in braces, or as the whole text."""
    braced = (text[start:stop] for start, stop in _braces(text))
    tagged = (inside for inside, end in _TAGGED.findall(text) if end)
    places = (*tagged, *_FENCED.findall(text), *braced, text)
    return list(dict.fromkeys(place.strip() for place in places))


def _ending(text: str) -> str:
    """From the first code fence to one that ends the text; or else the object that ends it."""
    if text.endswith("```"):
        inside = text[:-3].partition("```")[2]
        if inside := re.sub("(?i)^json", "", inside).strip():
            return inside
    return next((text[start:] for start, stop in _braces(text) if stop == len(text)), "")


def _braces(text: str) -> Iterator[tuple[int, int]]:
    """The span of each outermost pair of braces that is not within double quotes."""
    opened: list[int] = []
    for token in _STRING_OR_BRACE.finditer(text):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}" and opened:
            start = opened.pop()
            if not opened:
                yield start, token.end()


def read_answer(answer: object, true: float | str | None) -> float | str | None:
    """An answer of the true one's type, or None. A label must be given as text, even if it is a number."""
    if isinstance(true, str):
        return answer.strip() if isinstance(answer, str) else None
    number = literal(answer)
    return number if isinstance(number, int | float) and abs(number) < 1e15 else None


def is_right(answer: object, true: float | str | None) -> bool:
    """Letter case does not matter."""
    given = read_answer(answer, true)
    if isinstance(given, str) and isinstance(true, str):
        return given.lower() == true.strip().lower()
    return given is not None and given == true


def read_annotation(annotation: object, form: str) -> Marks | None:
    """A list of points or boxes may be given as a lone one, and a box by any two opposite corners."""
    value, kind = literal(annotation), mark_kind(form)
    if kind != "segment" and (lone := _read_mark(value, kind)):
        return (lone,)
    if form == "bbox_set" and isinstance(value, dict):
        value = value.get("bboxes")
    if form == kind or not isinstance(value, list | tuple):
        return None
    marks = tuple(filter(None, (_read_mark(each, kind) for each in value)))
    return marks if len(marks) == len(value) else None


def _read_mark(value: object, kind: str) -> Mark | None:
    numbers: list[Any] = [value]
    for length in _MARK_SHAPES[kind]:
        if not all(isinstance(each, list | tuple) and len(each) == length for each in numbers):
            return None
        numbers = [inner for each in numbers for inner in each]
    if not all(type(each) in (int, float) and abs(each) < math.inf for each in numbers):
        return None
    if kind == "bbox":
        (left, right), (top, bottom) = sorted(numbers[::2]), sorted(numbers[1::2])
        if left == right or top == bottom:
            return None
        numbers = [left, top, right, bottom]
    return tuple(float(min(max(each, -_FARTHEST), _FARTHEST)) for each in numbers)
