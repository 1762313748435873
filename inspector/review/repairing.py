"""A repair without the window, for the command and the Python API. The store is not touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.base.errors import NoPlanError, refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress
from inspector.base.words import counted, shown
from inspector.review.carry import plan_carry
from inspector.review.export import Written, export
from inspector.review.kinds import degree
from inspector.review.kinds.split import plan_edit
from inspector.review.opening import read_review
from inspector.review.review import AnyReview, Edit
from inspector.review.source import DEGREE, SPLIT
from inspector.split.lookup import listed_ids
from inspector.split.repair.options import FEWEST_MOVES, NO_REPAIR, RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import plan_repair

_DEFAULT_STRATEGIES = {SPLIT: FEWEST_MOVES, DEGREE: "reject-errors"}
_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class Proposal:
    """Edits that are not yet in the review, and the state that they lead to."""

    review: AnyReview
    state: Any
    inputs: Sequence[Path]
    carried: Edit[Any] | None = None
    edit: Edit[Any] | None = None
    plan: Plan | None = None
    lines: list[str] = field(default_factory=list)
    doubts: Sequence[str] = ()  # about the request

    @property
    def verdict(self) -> str:
        return self.review.kind.verdict(self.state)

    @property
    def warnings(self) -> list[str]:
        left = [] if self.state.valid else ["The data is not valid, and the export says so."]
        return [*self.doubts, *(self.plan.warnings if self.plan else ()), *left]


def propose(
    path: Path, options: RepairOptions, lock_file: Path | None, carry: Path | None, progress: Progress
) -> Proposal:
    """An empty strategy stands for the kind's default. Raises NoPlanError when the constraints leave none."""
    review = read_review(path, progress)
    kind = review.kind.name
    options = replace(options, strategy=options.strategy or _DEFAULT_STRATEGIES.get(kind, ""))
    if kind != SPLIT and (
        lock_file or options != RepairOptions(options.strategy, time_limit=options.time_limit)
    ):
        cause = "Is not a split, so options about partitions and locks do not apply."
        raise refusal(path, cause, "Leave them out.")
    proposal = Proposal(review, review.state, [each for each in (path, lock_file, carry) if each])
    if carry is not None:
        proposal = _with_carry(proposal, carry, progress)
    if kind == SPLIT:
        if lock_file is not None:
            options = replace(options, locked=tuple(listed_ids(review.state.split, lock_file)))
            if not options.locked:
                proposal = replace(proposal, doubts=[f"{lock_file} lists no id, so it locks no case."])
        return _with_plan(proposal, options, progress)
    if options.strategy == NO_REPAIR:
        return proposal
    if kind != DEGREE:
        hint = "Fix them in the window, or export them as they stand with --strategy none."
        raise refusal(path, "No strategy repairs chains.", hint)
    edit = degree.strategy_edit(proposal.state, options.strategy)
    return _with_edit(proposal, edit, degree.plan_lines(proposal.state, edit.change))


def carry_out(proposal: Proposal, folder: Path, reviewer: str, reason: str, progress: Progress) -> Written:
    check_free_folder(folder, proposal.inputs)
    review, edit = proposal.review.opened(reviewer), proposal.edit
    if proposal.carried is not None:
        review = review.edited(proposal.carried, reviewer)
    if edit is not None and edit.change:
        review = review.edited(replace(edit, reason=reason.strip() or edit.reason), reviewer)
    elif reason.strip():
        review = review.noted(reviewer, reason)
    return export(review, folder, reviewer, progress)


def _with_carry(proposal: Proposal, earlier: Path, progress: Progress) -> Proposal:
    carry = plan_carry(proposal.review, earlier, progress)
    lines = [f"{carry.edit.reason} {carry.summary}."]
    for title, sentences, total in (
        ("No longer applying", carry.carried.stale, len(carry.carried.stale)),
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
    return replace(proposal, state=proposal.state.after([carry.edit.change]), carried=carry.edit, lines=lines)


def _with_plan(proposal: Proposal, options: RepairOptions, progress: Progress) -> Proposal:
    plan = plan_repair(proposal.state, options, progress)
    if isinstance(plan, NoPlan):
        raise NoPlanError("\n".join([*proposal.lines, *plan.lines()]))
    lines = [] if options.strategy == NO_REPAIR else plan.lines()
    return _with_edit(replace(proposal, plan=plan), plan_edit(plan), lines)


def _with_edit(proposal: Proposal, edit: Edit[Any], lines: list[str]) -> Proposal:
    state = proposal.state.after([edit.change])
    return replace(proposal, state=state, edit=edit, lines=[*proposal.lines, *lines])
