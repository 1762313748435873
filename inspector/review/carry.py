"""Bringing an earlier export's standing decisions to a new original."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from inspector.base.errors import refusal
from inspector.base.progress import Progress, silent
from inspector.base.words import shown
from inspector.review.events import CARRY, Origin, Subject
from inspector.review.kinds.kind import Carried
from inspector.review.review import AnyReview, Edit
from inspector.review.verify import read_export
from inspector.split.repair.options import RepairOptions


@dataclass(frozen=True)
class Carry:
    edit: Edit[Any]
    carried: Carried[Any]
    summary: str


def plan_carry(review: AnyReview, export: Path, options: RepairOptions, progress: Progress = silent) -> Carry:
    earlier = read_export(export, progress)
    if earlier.kind.name != review.kind.name:
        cause = f"Is a review of kind {earlier.kind.name}, and the file is of kind {review.kind.name}."
        raise refusal(export, cause, "Choose an export of the same data.")
    progress("Matching the decisions", 0.9)
    carried = review.kind.carry(earlier.outcome, review.outcome, options)
    head = earlier.trail.events[-1].hash
    names = ", ".join(shown(name, 40) for name in earlier.trail.reviewers)
    reason = f"Carried from the review of {shown(earlier.name)} by {names}, head {head[:12]}."
    edit = Edit(CARRY, carried.change, reason, {"earlier_head": head}, _origins(earlier, carried))
    return Carry(edit, carried, carried.change.describe() if carried.change else "Nothing is carried")


def _origins(earlier: AnyReview, carried: Carried[Any]) -> list[Origin]:
    """A decision that the earlier review had carried itself keeps the author that it came with."""
    kind = earlier.kind
    authors = {kind.subject_of(row): author for _, row, author in earlier.standing_decisions()}
    subjects: dict[tuple[datetime, str, str], list[Subject]] = defaultdict(list)
    for subject in map(kind.subject_of, kind.change_rows(carried.change)):
        author = authors[carried.earlier_subjects.get(subject, subject)]
        subjects[author.time, author.reviewer, author.reason].append(subject)
    return [Origin(name, time, reason, each) for (time, name, reason), each in sorted(subjects.items())]
