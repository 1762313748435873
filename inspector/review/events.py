"""One line of the trail: how it is made, hashed and read."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

FORMAT = 1
OPEN, NOTE, UNDO, REDO, APPROVE, EXPORT = "open", "note", "undo", "redo", "approve", "export"
# Any other action is an edit, and holds a `change`.
COMMON_ACTIONS = (OPEN, NOTE, UNDO, REDO, APPROVE, EXPORT)
CARRY = "carry"

Options = Mapping[str, str | bool | int | list[str] | None]

# Sorted keys give the RFC 8785 bytes, because events hold only ASCII keys and no floats.
_canonical = msgspec.json.Encoder(order="sorted").encode
_ABSENT = msgspec.Raw(b"null")


class BrokenTrailError(Exception):
    """The events up to `seq` are sound, and that one is not."""

    def __init__(self, seq: int, cause: str) -> None:
        self.seq, self.cause = seq, cause
        super().__init__(seq, cause)


class NewerFormatError(Exception):
    """Written by a later release."""


class Body(msgspec.Struct, frozen=True):
    """The keys of an event that this release reads."""

    seq: int
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    reviewer: str
    action: str
    reason: str
    prev: str | None
    hash: str
    change: msgspec.Raw = _ABSENT
    options: dict[str, Any] = {}
    target: int | None = None  # undo, redo
    about: str = ""  # note: the id of what it is about
    files: dict[str, str] = {}  # export
    kind: str = ""  # this and the rest: open
    name: str = ""
    original_sha256: str = ""


@dataclass(frozen=True, slots=True)
class Event:
    """What a history shows. The rest stays in `line`, since a change can name a million cases."""

    seq: int
    time: datetime
    reviewer: str
    action: str
    reason: str
    hash: str
    target: int | None
    about: str
    summary: str
    line: bytes

    @classmethod
    def of(cls, body: Body, summary: str, line: bytes) -> "Event":
        header = body.seq, body.time, body.reviewer, body.action, body.reason, body.hash
        return cls(*header, body.target, body.about, summary, line)

    @property
    def is_edit(self) -> bool:
        return self.action not in COMMON_ACTIONS

    def body(self) -> Body:
        return decode_body(self.line)


decode_body = msgspec.json.Decoder(Body).decode


def write_line(before: Event | None, reviewer: str, action: str, reason: str, **details: object) -> bytes:
    fields = {
        "seq": 0 if before is None else before.seq + 1,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "reviewer": whole_text(reviewer.strip()),
        "action": action,
        "reason": whole_text(reason.strip()),
        "prev": None if before is None else before.hash,
        **{key: msgspec.Raw(_canonical(value)) for key, value in details.items()},
    }
    return _canonical(fields | {"hash": _hash(fields)})


def read_line(line: bytes, seq: int, prev: str | None) -> Body:
    """The event, if it is whole and belongs at this place in the chain."""
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
        if seq == 0:
            _check_format(fields.get("format"))
        body = decode_body(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BrokenTrailError(seq, f"It is cut off, or is not an event ({error}).") from error
    if _hash({key: value for key, value in fields.items() if key != "hash"}) != body.hash:
        raise BrokenTrailError(seq, "It was edited: its hash is not that of its content.")
    if body.seq != seq:
        raise BrokenTrailError(
            seq, f"Event {body.seq} stands in its place: events were removed or reordered."
        )
    if body.prev != prev:
        raise BrokenTrailError(seq, "It does not follow the event before it, which was edited or replaced.")
    if _canonical(fields) != line:
        raise BrokenTrailError(seq, "It was edited: its spacing, line ending or order of keys has changed.")
    return body


def whole_text(text: str) -> str:
    """Without lone surrogates, which a file name or a command line can hold and JSON cannot."""
    return text.encode(errors="replace").decode()


def _check_format(version: object) -> None:
    if type(version) is int and version > FORMAT:
        raise NewerFormatError(f"It has format version {version}, and this release reads up to {FORMAT}.")
    if version != FORMAT:
        raise BrokenTrailError(0, "It is not the event that opens a review: it has no format version.")


def _hash(fields: Mapping[str, object]) -> str:
    return hashlib.sha256(_canonical(fields)).hexdigest()
