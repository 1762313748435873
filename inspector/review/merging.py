"""Joining reviews of one original. Each decision is kept, or is listed as a conflict."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.base.errors import NoPlanError, refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress, silent
from inspector.base.words import counted, listed, shown
from inspector.review import signatures
from inspector.review.events import MERGE, REDO, UNDO, Event, Origin, Subject, origins_of
from inspector.review.export import ExportRequest, Written, export
from inspector.review.kind import Edit, Stance
from inspector.review.review import AnyReview, Review
from inspector.review.verify import MERGED_FOLDER, read_export

_MAX_LISTED = 200


@dataclass(frozen=True)
class OwnDecision:
    """One review's decision on one subject."""

    review: int  # its place among those that are merged
    subject: Subject
    stance: Stance
    authors: Sequence[Event | Origin]

    def __str__(self) -> str:
        author = self.authors[0]
        why = f": {shown(author.reason, 120)}" if author.reason else ""
        return f"{self.stance.value} ({shown(author.reviewer, 40)}{why})"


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
                "\n".join([start, *lines, "Settle them in the window, or with --prefer EXPORT."])
            )
        choices, settled = list(self.agreed), []
        for conflict, winner in zip(self.conflicts, filter(None, winners), strict=True):
            choices += [each for each in conflict.choices if each.stance == winner.stance]
            settled.append(f"{conflict}. Kept: {winner.stance.value}.")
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
        edit = Edit(MERGE, change, reason, {"heads": heads, "settled": settled}, origins)
        fresh = Review(first.kind, first.name, first.path, replace(outcome, state=outcome.first))
        return fresh.edited(edit, reviewer).with_attachments(_attachments(self.reviews))


def merge_exports(
    exports: Sequence[Path], prefer: Path | None, request: ExportRequest, reason: str, progress: Progress
) -> tuple[AnyReview, Written, int]:
    """The merged review, its export, and how many conflicts `prefer` settled."""
    places = list(map(os.path.realpath, exports))
    if len(set(places)) < 2:
        raise refusal("", "A merge needs two different exports, or more.", "Name each folder.")
    if prefer is not None and os.path.realpath(prefer) not in places:
        raise refusal(prefer, "Is not one of the exports that are merged.", "Name one of them with --prefer.")
    check_free_folder(request.folder, exports, force=request.force)
    merge = plan_merge([read_export(folder, progress) for folder in exports])
    preferred = None if prefer is None else places.index(os.path.realpath(prefer))
    review = merge.review([preferred] * len(merge.conflicts), request.reviewer, reason)
    return review, export(review, request, progress), len(merge.conflicts)


def merge_with_export(review: AnyReview, folder: Path, progress: Progress = silent) -> Merge:
    return plan_merge([review, read_export(folder, progress)])


def plan_merge(reviews: Sequence[AnyReview]) -> Merge:
    for other in reviews[1:]:
        if other.outcome.original.sha256 != reviews[0].outcome.original.sha256:
            cause = f"Is a review of another original than {listed([reviews[0].name])}."
            raise refusal(other.path, cause, "To bring decisions to changed data, use repair --carry.")
    by_topic: dict[str, list[OwnDecision]] = defaultdict(list)
    for choice in _current_choices(reviews):
        by_topic[choice.stance.topic].append(choice)
    agreed, conflicts = [], []
    for topic, choices in sorted(by_topic.items()):
        if len({each.stance.value for each in choices}) > 1 and len({each.review for each in choices}) > 1:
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
        OwnDecision(number, subject, review.kind.stance(review.state, subject), authors)
        for number, review in enumerate(reviews)
        for subject, authors in review.first_authors().items()
    ]
    # A review that has since locked a case still stands behind the move that put it there.
    current = {(each.review, each.stance) for each in choices if not is_outdated(each.review, each.subject)}
    return [each for each in choices if (each.review, each.stance) in current]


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
        kept = MERGED_FOLDER, *review.kind.attachment_folders
        files |= {name: data for name, data in review.attachments.items() if name.startswith(kept)}
        if review.trail.last is not None:
            files[f"{MERGED_FOLDER}/{review.trail.last.hash}.jsonl"] = review.trail.text()
    found = (each for review in reviews for each in signatures.signatures_in(review.attachments).values())
    for signature in dict.fromkeys(found):
        files |= signature.files(signatures.free_name(files))
    return files
