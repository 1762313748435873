"""The trails and signatures of earlier reviews, which travel with the decisions that are taken from them."""

import re
from collections.abc import Mapping, Sequence

from inspector.review.events import Event, decode_body
from inspector.review.signatures import free_name, is_signature_file, signatures_in
from inspector.review.trail import Trail

_FOLDER = "merged"  # it holds the trails of carried reviews too
_TRAIL_NAME = re.compile(rf"{_FOLDER}/[0-9a-f]{{64}}\.jsonl")


def is_earlier_trail(name: str) -> bool:
    """Whether an export's file of this name is the trail of an earlier review."""
    return _TRAIL_NAME.fullmatch(name) is not None


def trails_of_same_original(events: Sequence[Event], attachments: Mapping[str, bytes]) -> list[bytes]:
    """The earlier trails of the review's own original. A carried trail is often about other data."""
    original = events[0].body().original_sha256 if events else None
    trails = (text for name, text in attachments.items() if is_earlier_trail(name) and text)
    return [text for text in trails if decode_body(text.partition(b"\n")[0]).original_sha256 == original]


def travelling_files(trail: Trail, attachments: Mapping[str, bytes]) -> dict[str, bytes]:
    """What shows who made a review's decisions: its trail, the trails it drew on, and all signatures."""
    files = {
        name: data for name, data in attachments.items() if is_earlier_trail(name) or is_signature_file(name)
    }
    if trail.last is not None:
        files[f"{_FOLDER}/{trail.last.hash}.jsonl"] = trail.text()
    return files


def joined(attachments: Mapping[str, bytes], more: Mapping[str, bytes]) -> dict[str, bytes]:
    """Both sets of files. Each review numbers its signatures from 1, so the new ones get free numbers."""
    files = {**attachments, **{name: data for name, data in more.items() if not is_signature_file(name)}}
    known = set(signatures_in(attachments).values())
    for signature in dict.fromkeys(signatures_in(more).values()):
        if signature not in known:
            files |= signature.files(free_name(files))
    return files
