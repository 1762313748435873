"""A repair without the window, for the command and the Python API. The store is not touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.base.errors import NoPlanError, refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress
from inspector.base.verdict import Verdict
from inspector.base.words import counted, shown
from inspector.review.carry import plan_carry
from inspector.review.export import Written, export
from inspector.review.kinds import degree
from inspector.review.kinds.split import plan_edit
from inspector.review.opening import read_review
from inspector.review.review import AnyReview, Edit
from inspector.review.source import DEGREE, SPLIT
from inspector.split.lookup import listed_ids
from inspector.split.repair.options import NO_REPAIR, RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import plan_repair

_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class Proposal:
    """Edits that are not yet in the review, and the state that they lead to."""

    review: AnyReview
    state: Any
    inputs: Sequence[Path]
    carried: Sequence[Edit[Any]] = ()
    edit: Edit[Any] | None = None
    plan: Plan | None = None
    lines: list[str] = field(default_factory=list)
    doubts: Sequence[str] = ()  # about the request

    @property
    def verdict(self) -> Verdict:
        return self.review.kind.verdict(self.state)

    @property
    def warnings(self) -> list[str]:
        left = [] if self.verdict.passes else ["The data does not pass, and the export says so."]
        return [*self.doubts, *(self.plan.warnings if self.plan else ()), *left]


def propose(
    path: Path, options: RepairOptions, lock_file: Path | None, carry: Sequence[Path], progress: Progress
) -> Proposal:
    """Raises NoPlanError when the constraints leave no plan."""
    review = read_review(path, progress)
    kind = review.kind.name
    if kind != SPLIT and (
        lock_file or options != RepairOptions(options.strategy, time_limit=options.time_limit)
    ):
        cause = "Is not a split, so options about partitions and locks do not apply."
        raise refusal(path, cause, "Leave them out.")
    proposal = Proposal(review, review.state, [*review.inputs, *carry, *filter(None, [lock_file])])
    if lock_file is not None:
        options = replace(options, locked=tuple(listed_ids(review.state.split, lock_file)))
        if not options.locked:
            proposal = replace(proposal, doubts=[f"{lock_file} lists no id, so it locks no case."])
    for earlier in carry:
        proposal = _with_carry(proposal, earlier, options, progress)
    if kind == SPLIT:
        return _with_plan(proposal, options, progress)
    if options.strategy == NO_REPAIR:
        return proposal
    if kind != DEGREE:
        hint = "Fix them in the window, or export them as they stand with --strategy none."
        raise refusal(path, "No strategy repairs chains.", hint)
    edit = degree.strategy_edit(proposal.state, options.strategy or "reject-warnings")
    return _with_edit(proposal, edit, degree.plan_lines(proposal.state, edit.change))


def carry_out(
    proposal: Proposal, folder: Path, reviewer: str, reason: str, progress: Progress, *, force: bool = False
) -> Written:
    check_free_folder(folder, proposal.inputs, force=force)
    review, edit = proposal.review.opened(reviewer), proposal.edit
    for carried in proposal.carried:
        review = review.edited(carried, reviewer)
    if edit is not None and edit.change:
        review = review.edited(replace(edit, reason=reason.strip() or edit.reason), reviewer)
    elif reason.strip():
        review = review.noted(reviewer, reason)
    return export(review, folder, reviewer, progress, force=force)


def _with_carry(proposal: Proposal, earlier: Path, options: RepairOptions, progress: Progress) -> Proposal:
    so_far = proposal.review.with_state(proposal.state)
    carry = plan_carry(so_far, earlier, options, progress)
    lines = [*proposal.lines, f"{carry.edit.reason} {carry.summary}."]
    for title, sentences, total in (
        ("Not carried", carry.carried.stale, len(carry.carried.stale)),
        (
            f"New since then, {counted(len(carry.carried.new_items), 'finding')}",
            carry.carried.news,
            len(carry.carried.new_items),
        ),
    ):
        if sentences:
            lines += [f"{title}:", *(f"  {shown(sentence, 1000)}" for sentence in sentences[:_MOST_LISTED])]
            lines += [f"  and {total - _MOST_LISTED:,} more"] * (total > _MOST_LISTED)
    if not carry.carried.news:
        lines.append("Nothing new is wrong.")
    state = proposal.state.after([carry.edit.change])
    return replace(proposal, state=state, carried=[*proposal.carried, carry.edit], lines=lines)


def _with_plan(proposal: Proposal, options: RepairOptions, progress: Progress) -> Proposal:
    plan = plan_repair(proposal.state, options, progress)
    if isinstance(plan, NoPlan):
        raise NoPlanError("\n".join([*proposal.lines, *plan.lines()]))
    lines = [] if options.strategy == NO_REPAIR else plan.lines()
    return _with_edit(replace(proposal, plan=plan), plan_edit(plan), lines)


def _with_edit(proposal: Proposal, edit: Edit[Any], lines: list[str]) -> Proposal:
    state = proposal.state.after([edit.change])
    return replace(proposal, state=state, edit=edit, lines=[*proposal.lines, *lines])
