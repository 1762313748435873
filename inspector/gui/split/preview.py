"""The preview of a plan, before it is applied."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame

from inspector.base.arrays import Indices
from inspector.base.words import counted, shown
from inspector.gui.actions import Actions
from inspector.gui.session import Session
from inspector.gui.widgets import WARN, Line, column, label, row, set_look, tooltip
from inspector.gui.worker import Job
from inspector.split.edits.change import SplitChange
from inspector.split.kind import plan_edit
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import STRATEGIES, plan_repair
from inspector.split.state import SplitState

_QUICK_CASES = 100_000
_MAX_LETTERS = 600


@dataclass(frozen=True, eq=False)
class PlanPreview:
    plan: Plan
    before: SplitState
    after: SplitState
    changed: Indices

    @classmethod
    def of(cls, state: SplitState, plan: Plan) -> "PlanPreview":
        return cls(plan, state, state.after([plan.change]), np.flatnonzero(plan.partition != state.partition))


class PreviewBar(QFrame):
    changed = Signal()
    stepped = Signal(int)

    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.preview: PlanPreview | None = None
        self.headline, self.detail = Line(role="strong"), label(wrap=True)
        self._session = session

    def lay_out(self, commands: Actions) -> None:
        self.apply_button = commands.button("apply", "primary", "Apply")
        buttons = commands.button("discard", text="Discard"), self.apply_button
        layout = row((column(self.headline, self.detail, spacing=0), 1), *buttons)
        layout.setContentsMargins(12, 5, 14, 5)
        self.setLayout(layout)
        for key, by in ("Down", 1), ("Up", -1):  # The list can be browsed while Apply has the keyboard.
            context = Qt.ShortcutContext.WidgetWithChildrenShortcut
            QShortcut(QKeySequence(key), self, partial(self.stepped.emit, by), context=context)
        self.hide()

    def plan_by_default(self) -> None:
        session = self._session

        def work(job: Job) -> PlanPreview | NoPlan:
            state = session.journal_writer.review.state
            plan = job.call(plan_repair, state, RepairOptions(), long=len(state.split) > _QUICK_CASES)
            return plan if isinstance(plan, NoPlan) else PlanPreview.of(state, plan)

        session.consult(work, self._offer, title="Planning", topic="plan")

    def show_plan(self, plan: Plan) -> None:
        state = self._session.state
        self._session.consult(
            lambda job: PlanPreview.of(state, plan), self._offer, title="Previewing", topic="plan"
        )

    def apply(self, reason: str) -> None:
        """The preview stays until the edit is stored, so that the leaks do not flash back."""
        if (preview := self.preview) is not None:
            edit = plan_edit(preview.plan, reason)
            # A second press finds the state changed, and records nothing.
            self._session.record(
                lambda review, name: review.edited(edit, name) if review.state is preview.before else review
            )

    def discard(self) -> None:
        if self.preview is not None:
            self.preview = None
            self.hide()
            self.changed.emit()

    def _offer(self, outcome: PlanPreview | NoPlan) -> None:
        if isinstance(outcome, NoPlan):
            text = f"{outcome.headline}. {outcome.reason} Repair… offers the nearest."
            self._session.notice.say(text, WARN)
        elif outcome.before is self._session.state:
            self.preview, plan = outcome, outcome.plan
            title = STRATEGIES[plan.options.strategy].title
            if plan.options.tolerance:
                title += f" to within {counted(plan.options.tolerance, 'case')}"
            headline = f"{title}: the plan {plan.headline}. This is a preview; nothing is changed yet."
            # The test set gets a sentence, and so does the partition that loses most if that is another.
            test_set = plan.frozen_lines or plan.evaluation_lines[:1]
            hit, told = plan.hardest_hit, plan.frozen or plan.evaluation[:1]
            loss = [] if hit is None or plan.partitions[hit] in told else [f"It {plan.largest_loss}."]
            details = [*plan.warnings, *test_set, *loss, plan.proof]
            self.headline.setText(headline)
            self.detail.setText(shown(" ".join(details), _MAX_LETTERS))
            self.detail.setToolTip(tooltip("\n".join(details)))
            set_look(self, tone=WARN if plan.warnings else "")
            self._session.notice.hide()
            self.show()
            self.changed.emit()
