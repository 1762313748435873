"""One line of the trail: how it is made, hashed and read."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Annotated, Any, NamedTuple

import msgspec

from inspector.base.words import shown

FORMAT = 2  # of the trail and the export folder, as this release writes them; it reads every earlier one
OPEN, NOTE, UNDO, REDO, APPROVE, EXPORT = "open", "note", "undo", "redo", "approve", "export"
# The other actions are the edits that each kind lists. They hold a `change`.
COMMON_ACTIONS = (OPEN, NOTE, UNDO, REDO, APPROVE, EXPORT)
CARRY, MERGE = "carry", "merge"  # edits that every kind has

Subject = tuple[str, ...]  # what one decision is about, such as ("link", "a", "b")
Options = Mapping[str, str | bool | int | list[str] | None]

# Sorted keys give the RFC 8785 bytes, because events hold only ASCII keys and no floats.
_sorted_json = msgspec.json.Encoder(order="sorted").encode
ABSENT = msgspec.Raw(b"null")


class BrokenTrailError(Exception):
    """Event `seq` is damaged or out of place. The events before it are sound."""

    def __init__(self, seq: int, cause: str) -> None:
        self.seq, self.cause = seq, cause
        super().__init__(seq, cause)

    def __str__(self) -> str:
        return f"Event {self.seq}: {self.cause}"


class NewerFormatError(Exception):
    """Written by a later release."""


class Origin(msgspec.Struct, frozen=True):
    """Who first made some of the decisions that an event brings in from other reviews."""

    reviewer: str
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    reason: str
    subjects: list[Subject]


class Body(msgspec.Struct, frozen=True):
    """The keys of an event that this release reads."""

    seq: int
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    reviewer: str
    action: str
    reason: str
    prev: str | None
    hash: str
    change: msgspec.Raw = ABSENT
    packed: bytes = b""  # in place of `change`, in a journal of version 2
    options: dict[str, Any] = {}
    origins: tuple[Origin, ...] = ()  # carry, merge
    target: int | None = None  # undo, redo
    about: str = ""  # note: the id of what it is about
    format: int = 1  # open, export; the earliest exports state it only in event 0
    files: dict[str, str] = {}  # export
    signature: str = ""  # export: the file of the statement that signs this event
    kind: str = ""  # this and the rest: open
    name: str = ""
    original_sha256: str = ""


class Event(NamedTuple):
    """What a history shows. The rest stays in `line`, since a change can name a million cases."""

    seq: int
    time: datetime
    reviewer: str
    action: str
    reason: str
    hash: str
    target: int | None
    about: str
    origins: tuple[Origin, ...]
    summary: str
    line: bytes

    @classmethod
    def of(cls, body: Body, summary: str, line: bytes) -> "Event":
        header = body.seq, body.time, body.reviewer, body.action, body.reason, body.hash
        return cls(*header, body.target, body.about, body.origins, summary, line)

    @property
    def is_edit(self) -> bool:
        return self.action not in COMMON_ACTIONS

    def body(self) -> Body:
        return decode_body(self.line)


def origins_of(decisions: Iterable[tuple[Subject, Event | Origin]]) -> list[Origin]:
    """One origin for each time that an author decided something, in order of time."""
    subjects: dict[tuple[datetime, str, str], dict[Subject, None]] = defaultdict(dict)
    for subject, author in decisions:
        subjects[author.time, author.reviewer, author.reason][subject] = None
    return [
        Origin(name, time, reason, list(subjects[time, name, reason]))
        for time, name, reason in sorted(subjects)
    ]


class _Versioned(msgspec.Struct):
    format: int | None = None


def _refuse_fraction(text: str) -> None:
    raise ValueError("it holds a fraction")


decode_body = msgspec.json.Decoder(Body).decode
_decode_format = msgspec.json.Decoder(_Versioned).decode
_decode_fields = msgspec.json.Decoder(dict[str, Any], float_hook=_refuse_fraction).decode


def write_line(before: Event | None, reviewer: str, action: str, reason: str, **details: object) -> bytes:
    fields = {
        "seq": 0 if before is None else before.seq + 1,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "reviewer": encodable(reviewer.strip()),
        "action": action,
        "reason": encodable(reason.strip()),
        "prev": None if before is None else before.hash,
        **{key: _encoded(key, value) for key, value in details.items()},
    }
    return _with_hash(fields)


def with_change(packed_line: bytes, change: object) -> bytes:
    """The line of the trail that a journal's line with a `packed` change stands for."""
    fields = {
        key: value for key, value in _decode_fields(packed_line).items() if key not in ("hash", "packed")
    }
    return _with_hash(fields | {"change": _encoded("change", change)})


def read_line(line: bytes, seq: int, prev: str | None) -> Body:
    """The event, if it is whole and belongs at this place in the chain."""
    try:
        if seq == 0 or b'"format"' in line:
            _check_format(_decode_format(line).format, seq)
        body, fields = decode_body(line), _decode_fields(line)
        canonical = _sorted_json(fields | {"files": _encoded("files", body.files)} if body.files else fields)
    except (ValueError, RecursionError) as error:
        detail = shown(str(error), 200)
        raise BrokenTrailError(seq, f"It is cut off, or is not an event ({detail}).") from error
    if canonical != line:
        raise BrokenTrailError(seq, "It was edited: its spacing, line ending or order of keys has changed.")
    # Cutting the hash out of the canonical line gives the very bytes that were hashed.
    if _hash(line.replace(b'"hash":"%b",' % body.hash.encode(), b"", 1)) != body.hash:
        raise BrokenTrailError(seq, "It was edited: its hash is not that of its content.")
    if body.seq != seq:
        raise BrokenTrailError(
            seq, f"Event {body.seq} stands in its place: events were removed or reordered."
        )
    if body.prev != prev:
        raise BrokenTrailError(seq, "It does not follow the event before it, which was edited or replaced.")
    if not body.reviewer.strip():
        raise BrokenTrailError(seq, "It names no reviewer.")
    if body.time.utcoffset() or not MINYEAR < body.time.year < MAXYEAR:
        raise BrokenTrailError(seq, "Its time is not a date in UTC.")
    return body


def encodable(text: str) -> str:
    """Without lone surrogates, which a file name or a command line can hold and JSON cannot."""
    return text.encode(errors="replace").decode()


def _encoded(key: str, value: object) -> msgspec.Raw:
    """The names of files are the only keys that may not be ASCII. RFC 8785 sorts by UTF-16 code unit."""
    if key == "files" and isinstance(value, dict):
        names = sorted(value, key=lambda name: name.encode("utf-16-be"))
        return msgspec.Raw(msgspec.json.encode({name: value[name] for name in names}))
    return msgspec.Raw(_sorted_json(value))


def _check_format(version: int | None, seq: int) -> None:
    """Any event can state a version, since a later release may go on with a review that this one began."""
    if version is not None and version > FORMAT:
        raise NewerFormatError(f"It has format version {version}, and this release reads up to {FORMAT}.")
    if (seq == 0 or version is not None) and (version or 0) < 1:
        raise BrokenTrailError(
            seq, "It has no format version: it was edited, or events were removed or reordered."
        )


def _with_hash(fields: Mapping[str, object]) -> bytes:
    return _sorted_json({**fields, "hash": _hash(_sorted_json(fields))})


def _hash(canonical: bytes) -> str:
    return hashlib.sha256(canonical).hexdigest()
