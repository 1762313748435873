"""Answers that reviewers gave before they saw the stored one. Each is a note in the trail.

A note is no edit: it cannot be undone once the truth is out, and its author can still approve the review.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from inspector.base.words import counted
from inspector.picture_tasks.records.responses import is_right
from inspector.picture_tasks.review.state import DegreeState
from inspector.review.earlier import trails_of_same_original
from inspector.review.events import NOTE, Event, decode_body

_PREFIX = "blind answer to "
_ABOUT = re.compile(_PREFIX + "([0-9]{1,9})")


def blind_subject(index: int) -> str:
    """The subject of the note that records a blind answer to this instance."""
    return f"{_PREFIX}{index}"


@dataclass(frozen=True)
class BlindAnswer:
    text: str
    agrees: bool


def blind_answers(
    state: DegreeState, events: Sequence[Event], attachments: Mapping[str, bytes]
) -> dict[tuple[str, int], BlindAnswer]:
    """By reviewer and index, with those of merged reviews. Only a reviewer's first answer was blind."""
    merged = (
        Event.of(decode_body(line), "", line)
        for trail in trails_of_same_original(events, attachments)
        for line in trail.splitlines()
        if _PREFIX.encode() in line
    )
    answers: dict[tuple[str, int], BlindAnswer] = {}
    for event in (*sorted(merged, key=lambda event: event.time), *events):
        about = _ABOUT.fullmatch(event.about) if event.action == NOTE else None
        position = state.position_of(int(about[1])) if about else None
        if position is not None:
            instance = state.instances[position]
            answer = BlindAnswer(event.reason, is_right(event.reason, instance.answer))
            answers.setdefault((event.reviewer, instance.index), answer)
    return answers


def agreement(answers: dict[tuple[str, int], BlindAnswer]) -> list[str]:
    """Sentences on how far the blind answers agree with the stored ones."""
    if not answers:
        return []
    agreeing = sum(answer.agrees for answer in answers.values())
    share = f"{agreeing:,} of {len(answers):,} ({agreeing / len(answers):.0%})"
    differing = sorted({index for (_, index), answer in answers.items() if not answer.agrees})
    where = f"They differ on {counted(len(differing), 'instance')}: {', '.join(map(str, differing[:20]))}"
    return [
        f"Blind answers that agree with the stored one: {share}.",
        *([where + (" and more." if differing[20:] else ".")] if differing else []),
    ]
