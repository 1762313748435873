"""Bringing an earlier export's standing decisions to a new original."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.base.errors import refusal
from inspector.base.progress import Progress, silent
from inspector.base.words import shown
from inspector.review.events import CARRY
from inspector.review.kinds.kind import Carried
from inspector.review.review import AnyReview, Edit
from inspector.review.verify import read_export


@dataclass(frozen=True)
class Carry:
    edit: Edit[Any]
    carried: Carried[Any]
    summary: str


def plan_carry(review: AnyReview, export: Path, progress: Progress = silent) -> Carry:
    earlier = read_export(export, progress)
    if earlier.kind.name != review.kind.name:
        cause = f"Is a review of kind {earlier.kind.name}, and the file is of kind {review.kind.name}."
        raise refusal(export, cause, "Choose an export of the same data.")
    progress("Matching the decisions", 0.9)
    carried = review.kind.carry(earlier.outcome, review.state)
    head, names = (
        earlier.trail.events[-1].hash,
        ", ".join(shown(name, 40) for name in earlier.trail.reviewers),
    )
    reason = f"Carried from the review of {shown(earlier.name)} by {names}, head {head[:12]}."
    edit = Edit(CARRY, carried.change, reason, {"earlier_head": head})
    return Carry(edit, carried, carried.change.describe() if carried.change else "Nothing needs changing")
