"""Joining reviews of one original. Each decision is kept, or is listed as a conflict."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.base.errors import NoPlanError, refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress, silent
from inspector.base.spelling import command, option
from inspector.base.words import counted, listed, shown
from inspector.review.earlier import joined, travelling_files
from inspector.review.events import MERGE, REDO, UNDO, Event, Origin, Subject, origins_of
from inspector.review.export import ExportRequest, Written, export
from inspector.review.kind import Edit, SubjectState
from inspector.review.review import AnyReview, Review
from inspector.review.verify import read_export

_MAX_LISTED = 200


@dataclass(frozen=True)
class OwnDecision:
    """One review's decision on one subject."""

    review: int  # its place among those that are merged
    subject: Subject
    result: SubjectState
    authors: Sequence[Event | Origin]
    constraint: str = ""  # in place of a decision, why the review leaves the subject as it is

    def __str__(self) -> str:
        if self.constraint:
            return f"{self.result.value} ({self.constraint})"
        author = self.authors[0]
        why = f": {shown(author.reason, 120)}" if author.reason else ""
        return f"{self.result.value} ({shown(author.reviewer, 40)}{why})"


@dataclass(frozen=True)
class Conflict:
    topic: str
    choices: Sequence[OwnDecision]

    def choice_of(self, review: int | None) -> OwnDecision | None:
        return next((each for each in self.choices if each.review == review), None)

    def __str__(self) -> str:
        return f"{shown(self.topic, 200)}: {' or '.join(dict.fromkeys(map(str, self.choices)))}"


@dataclass(frozen=True, eq=False)
class Merge:
    reviews: Sequence[AnyReview]
    agreed: Sequence[OwnDecision]
    conflicts: Sequence[Conflict]

    def review(self, preferred: Sequence[int | None], reviewer: str, reason: str) -> AnyReview:
        """A new review with all the decisions. `preferred` names a review for each conflict.

        Raises NoPlanError with the conflicts that this leaves open.
        """
        winners = [each.choice_of(review) for each, review in zip(self.conflicts, preferred, strict=True)]
        if left := [each for each, winner in zip(self.conflicts, winners, strict=True) if winner is None]:
            lines = [f"  {each}" for each in left[:_MAX_LISTED]]
            lines += [f"  and {len(left) - _MAX_LISTED:,} more"] if len(left) > _MAX_LISTED else []
            start = f"The reviews conflict on {counted(len(left), 'decision')}:"
            raise NoPlanError(
                "\n".join(
                    [start, *lines, f"Settle them in the window, or with {option('prefer', 'EXPORT')}."]
                )
            )
        choices, settled = list(self.agreed), []
        for conflict, winner in zip(self.conflicts, filter(None, winners), strict=True):
            choices += [each for each in conflict.choices if each.result == winner.result]
            settled.append(f"{conflict}. Kept: {winner.result.value}.")
        return self._with_choices(choices, settled, reviewer, reason)

    def _with_choices(
        self, choices: list[OwnDecision], settled: list[str], reviewer: str, reason: str
    ) -> AnyReview:
        first = self.reviews[0]
        outcome = first.kind.common_outcome([each.outcome for each in self.reviews])
        picks = [(self.reviews[each.review].state, each.subject) for each in choices]
        change, subjects = first.kind.combined(outcome.first, picks)
        origins = origins_of(
            (subject, author)
            for subject, each in zip(subjects, choices, strict=True)
            for author in each.authors
        )
        heads = [each.trail.events[-1].hash for each in self.reviews if each.trail.events]
        # A review's constraints bind later merges too, unless this one has overruled them.
        state = outcome.first.after([change])
        kept = (each for each in self.reviews if not each.kind.forbidden(each.state, each.constraints, state))
        options = {"heads": heads, "settled": settled} | first.kind.constraints_in(
            each.constraints for each in kept
        )
        fresh = Review(first.kind, first.name, first.path, replace(outcome, state=outcome.first))
        return fresh.edited(
            Edit(MERGE, change, reason, options, origins, _attachments(self.reviews)), reviewer
        )


def merge_exports(
    exports: Sequence[Path], prefer: Path | None, request: ExportRequest, reason: str, progress: Progress
) -> tuple[AnyReview, Written, int]:
    """The merged review, its export, and how many conflicts `prefer` settled."""
    places = list(map(os.path.realpath, exports))
    if len(set(places)) < 2:
        raise refusal("", "A merge needs two different exports, or more.", "Name each folder.")
    if prefer is not None and os.path.realpath(prefer) not in places:
        raise refusal(
            prefer,
            "This is not one of the exports that are merged.",
            f"Give one of them as {option('prefer')}.",
        )
    check_free_folder(request.folder, exports, force=request.force)
    merge = plan_merge([read_export(folder, progress) for folder in exports])
    preferred = None if prefer is None else places.index(os.path.realpath(prefer))
    review = merge.review([preferred] * len(merge.conflicts), request.reviewer, reason)
    return review, export(review, request, progress), len(merge.conflicts)


def merge_with_export(review: AnyReview, folder: Path, progress: Progress = silent) -> Merge:
    """Plan the merge of an open review with an export, which is verified first."""
    return plan_merge([review, read_export(folder, progress)])


def plan_merge(reviews: Sequence[AnyReview]) -> Merge:
    """Sort the reviews' decisions into those that agree and those that conflict."""
    for other in reviews[1:]:
        if other.outcome.original.sha256 != reviews[0].outcome.original.sha256:
            cause = f"This is a review of another original than {listed([reviews[0].name])}."
            raise refusal(
                other.path,
                cause,
                f"To bring decisions to changed data, use {command('repair')} with {option('carry')}.",
            )
    by_topic: dict[str, list[OwnDecision]] = defaultdict(list)
    current = _current_choices(reviews)
    for choice in [*current, *_objections(reviews, current)]:
        by_topic[choice.result.topic].append(choice)
    agreed, conflicts = [], []
    for topic, choices in sorted(by_topic.items()):
        if len({each.result.value for each in choices}) > 1 and len({each.review for each in choices}) > 1:
            conflicts.append(Conflict(topic, choices))
        else:
            agreed += choices
    return Merge(reviews, agreed, conflicts)


def _current_choices(reviews: Sequence[AnyReview]) -> list[OwnDecision]:
    """A decision is dropped only if another review went on from it, and then changed or undid it."""
    touches = [_last_touches(review) for review in reviews]
    seen = [{event.hash for event in review.trail.events} for review in reviews]

    def is_outdated(ours: int, subject: Subject) -> bool:
        return any(
            touches[ours][subject] in seen[other] and touches[other][subject] not in seen[ours]
            for other in range(len(reviews))
        )

    choices = [
        OwnDecision(number, subject, review.kind.subject_state(review.state, subject), authors)
        for number, review in enumerate(reviews)
        for subject, authors in review.first_authors().items()
    ]
    # A review that has since locked a case still stands behind the move that put it there.
    current = {(each.review, each.result) for each in choices if not is_outdated(each.review, each.subject)}
    return [each for each in choices if (each.review, each.result) in current]


def _objections(reviews: Sequence[AnyReview], choices: Sequence[OwnDecision]) -> list[OwnDecision]:
    """A review that froze a partition has decided on its cases too: they stay, and no others enter."""
    decided = {(each.review, each.result.topic) for each in choices}
    objections = {}
    for number, review in enumerate(reviews):
        if not (constraints := review.constraints):
            continue
        forbidden = [review.kind.forbidden(review.state, constraints, other.state) for other in reviews]
        authors = review.first_authors()
        for each in choices:
            reason = forbidden[each.review].get(subject := each.subject)
            if reason and (number, each.result.topic) not in decided:
                result = review.kind.subject_state(review.state, subject)
                objections[number, subject] = OwnDecision(
                    number, subject, result, authors.get(subject, ()), reason
                )
    return list(objections.values())


def _last_touches(review: AnyReview) -> dict[Subject, str]:
    """For each subject, the hash of the last edit, undo or redo that changed it."""
    touches: dict[Subject, str] = {}
    for event in review.trail.events:
        if (
            seq := event.target if event.action in (UNDO, REDO) else event.seq if event.is_edit else None
        ) is not None:
            rows = review.kind.change_rows(review.change_of(seq))
            touches |= dict.fromkeys(map(review.kind.subject_of, rows), event.hash)
    return touches


def _attachments(reviews: Sequence[AnyReview]) -> dict[str, bytes]:
    """Each review's trail and signatures, so that what was signed can still be checked."""
    files: dict[str, bytes] = {}
    for review in reviews:
        folders = review.kind.attachment_folders
        files |= {name: data for name, data in review.attachments.items() if name.startswith(folders)}
        files = joined(files, travelling_files(review.trail, review.attachments))
    return files
