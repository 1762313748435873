"""A repair without the window: carrying earlier decisions, planning, and exporting the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inspector.base.errors import NoPlanError, refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.verdict import Verdict
from inspector.base.words import counted, shown
from inspector.kinds import KINDS
from inspector.review.earlier import travelling_files
from inspector.review.events import CARRY, Origin, origins_of
from inspector.review.export import ExportRequest, Written, export
from inspector.review.journal import Journal
from inspector.review.kind import Carried, Edit, Planned
from inspector.review.opening import open_stored
from inspector.review.options import RepairRequest
from inspector.review.review import AnyReview
from inspector.review.verify import read_export

_MAX_LISTED = 20


@dataclass(frozen=True)
class Carry:
    edit: Edit[Any]
    carried: Carried[Any]
    summary: str

    def lines(self) -> list[str]:
        stale, news, new_count = self.carried.stale, self.carried.news, len(self.carried.new_items)
        lines = [f"{self.edit.reason} {self.summary}."]
        if stale:
            lines += ["Not carried:", *_first_of(stale, len(stale))]
        if news:
            return [*lines, f"New since then, {counted(new_count, 'finding')}:", *_first_of(news, new_count)]
        return [*lines, "Nothing new is wrong."]


def _first_of(sentences: Sequence[str], total: int) -> list[str]:
    lines = [f"  {shown(sentence, 1000)}" for sentence in sentences[:_MAX_LISTED]]
    return [*lines, f"  and {total - _MAX_LISTED:,} more"] if total > _MAX_LISTED else lines


def plan_carry(
    review: AnyReview, source: Path | Journal, request: RepairRequest, progress: Progress = silent
) -> Carry:
    """From an export, or from a review in the store."""
    earlier = read_export(source, progress) if isinstance(source, Path) else _stored_review(source, progress)
    if earlier.kind.name != review.kind.name:
        cause = f"This is a review of kind {earlier.kind.name}, and the file is of kind {review.kind.name}."
        raise refusal(earlier.path, cause, "Choose an export of the same data.")
    progress("Matching the decisions", 0.9)
    carried = review.kind.carry(earlier.outcome, review.outcome, request)
    head = earlier.trail.events[-1].hash
    names = ", ".join(shown(name, 40) for name in earlier.trail.reviewers)
    reason = f"Carried from the review of {shown(earlier.name)} by {names}, head {head[:12]}."
    files = travelling_files(earlier.trail, earlier.attachments) if carried.change else {}
    edit = Edit(CARRY, carried.change, reason, {"earlier_head": head}, _origins(earlier, carried), files)
    return Carry(edit, carried, carried.change.describe() if carried.change else "Nothing is carried")


def _stored_review(journal: Journal, progress: Progress) -> AnyReview:
    opened = open_stored(journal, None, progress)
    if opened.journal is None:
        raise refusal(opened.review.name, " ".join(["The earlier review cannot be read.", *opened.warnings]))
    return opened.review


def _origins(earlier: AnyReview, carried: Carried[Any]) -> list[Origin]:
    """A decision that the earlier review had carried itself keeps the author that it came with."""
    kind, authors = earlier.kind, earlier.first_authors()
    subjects = map(kind.subject_of, kind.change_rows(carried.change))
    return origins_of(
        (each, author) for each in subjects for author in authors[carried.earlier_subjects.get(each, each)]
    )


@dataclass(frozen=True, eq=False)
class Proposal:
    """Edits that are not yet in the review, and the state that they lead to."""

    review: AnyReview
    state: Any
    inputs: Sequence[Path]
    carried: Sequence[Edit[Any]]
    planned: Planned[Any]
    lines: Sequence[str]

    @property
    def verdict(self) -> Verdict:
        return self.review.kind.verdict(self.state)

    @property
    def warnings(self) -> list[str]:
        left = [] if self.verdict.passes else ["The data does not pass, and the export says so."]
        return [*self.planned.warnings, *left]

    def export(self, request: ExportRequest, reason: str, progress: Progress = silent) -> Written:
        check_free_folder(request.folder, self.inputs, force=request.force)
        reviewer, reason = request.reviewer, reason.strip()
        review, edit = self.review.opened(reviewer), self.planned.edit
        for carried in self.carried:
            review = review.edited(carried, reviewer)
        if edit is not None and edit.change:
            review = review.edited(replace(edit, reason=reason or edit.reason), reviewer)
        elif edit is not None and review.kind.constraints_in([edit.options]):
            review = review.constrained(reviewer, reason or edit.reason, edit.options)
        elif reason:
            review = review.noted(reviewer, reason)
        if self.planned.attachments:
            review = review.with_attachments(self.planned.attachments).noted(reviewer, self.planned.note)
        return export(review, request, progress)


def propose(review: AnyReview, request: RepairRequest, progress: Progress) -> Proposal:
    """The store is not touched. Raises NoPlanError when the constraints leave no plan."""
    kind, state, carried, lines = review.kind, review.state, [], []
    if unknown := [name for name in request.names if name not in kind.repair_options]:
        raise refusal(
            review.name,
            f"{option(unknown[0])} does not apply to {KINDS[kind.name].title.lower()}.",
            "Leave it out.",
        )
    for earlier in request.carry:
        step = plan_carry(review.with_state(state), earlier, request, progress)
        state = state.after([step.edit.change])
        carried.append(step.edit)
        lines += step.lines()
    try:
        planned = kind.plan(state, request, progress)
    except NoPlanError as error:
        raise NoPlanError("\n".join([*lines, error.message])) from None
    if planned.edit is not None:
        state = state.after([planned.edit.change])
    inputs = [*review.inputs, *request.paths]
    return Proposal(review, state, inputs, carried, planned, [*lines, *planned.lines])
