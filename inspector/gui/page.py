"""What the page of every kind has: the verdict on top, the history below, and the review's actions."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Generic

from PySide6.QtCore import QSize, Signal, SignalInstance
from PySide6.QtWidgets import QDialog, QToolButton, QWidget

from inspector.base.errors import InputError
from inspector.base.words import sentence
from inspector.drawing.palette import Ink
from inspector.gui.actions import EDIT, FILE, REVIEW, VIEW, Action, Actions
from inspector.gui.carry_dialog import ask_carry
from inspector.gui.check_step import CheckedOnOpening, CheckStep
from inspector.gui.dialogs import Dialog, ask_text
from inspector.gui.finish import FinishDialog
from inspector.gui.history import History
from inspector.gui.session import Session
from inspector.gui.strip import Step
from inspector.gui.theme import icon
from inspector.gui.widgets import (
    GOOD,
    WARN,
    WRONG,
    Line,
    Part,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
    set_look,
    tooltip,
)
from inspector.gui.worker import Worker
from inspector.kinds import KINDS, part_of
from inspector.review.kind import C, S

_SIGNS = {
    GOOD: ("check-circle", Ink.GOOD),
    WARN: ("alert", Ink.WARN),
    WRONG: ("alert-circle", Ink.WRONG),
    "": ("dots-horizontal-circle", Ink.MUTED),
}


class Page(QWidget, Generic[S, C]):
    """A kind's page is `PAGE` in gui/<kind>/page.py.

    It adds its actions to `commands`, calls `lay_out`, and shows the session in `refresh`.
    """

    step_wanted = Signal(object)  # a Step
    check_wanted = Signal(object)  # what to call with the Check step, once that is in front
    judged = Signal()  # what the strip shows of this page has changed

    def __init__(self, session: Session[S, C]) -> None:
        super().__init__()
        self.session, self.history = session, History(self._reworded)
        self.commands = Actions(self, session.notice.clear_error)
        session.page = self
        self.headline, self.detail = Line(role="title"), Line(role="muted")
        self.basis, self._about_verdict = Line(session.review.kind.limits, "small"), list[str]()
        self.more = button("More", self._explain_verdict, "link")
        self.answer = button("Answer…", lambda: self.step_wanted.emit(Step.CHECK), "link")
        self.open_questions, self.is_finishing = 0, False
        self._sign, self._approval = QToolButton(), label("Approved", "chip", GOOD)
        self.commands.add(self._review_actions())
        session.changed.connect(self.show_review)
        session.writer.idle_changed.connect(self._refresh_commands)

    def lay_out(self, body: QWidget, header_parts: Sequence[Part] = ()) -> None:
        """`header_parts` stand between the verdict and the Finish button."""
        self._sign.setIconSize(QSize(40, 40))
        self._sign.setProperty("role", "sign")
        self._sign.setAccessibleName("Verdict")
        self._sign.setFocusPolicy(self.focusPolicy())
        self.more.setAccessibleName("More about the verdict")
        self.more.hide()
        self.answer.hide()
        basis = row(self.basis, self.answer, self.more, None, spacing=4)
        verdict = column(row(self.headline, self._approval, None), self.detail, basis, spacing=1)
        self.finish_button = self.commands.button("finish")
        header = row(self._sign, (verdict, 1), *header_parts, self.finish_button, spacing=12)
        header.setContentsMargins(12, 6, 14, 6)
        self.history.lay_out(self.commands)
        self.setLayout(column(panel(header, "card"), (body, 1), self.history))

    def show_verdict(self, headline: str, detail: str, tone: str) -> None:
        """The tone is GOOD, WARN, WRONG, or empty while the verdict is not known."""
        self.headline.setText(headline)
        self.detail.setText(detail)
        if self._sign.property("tone") != tone:
            self._sign.setProperty("tone", tone)
            self._sign.setIcon(icon(*_SIGNS[tone]))
            set_look(self.finish_button, role="primary" if tone == GOOD else "")
            self.finish_button.setIcon(icon("flag-checkered", Ink.ON_PRIMARY if tone == GOOD else Ink.MUTED))
        self.judged.emit()

    def show_questions(self, count: int) -> None:
        """How many the Check step has still to ask."""
        self.open_questions = count
        self.answer.setVisible(count > 0)
        self.judged.emit()

    def show_basis(self, basis: str, doubts: Sequence[str]) -> None:
        """The line shows the first reason to doubt the verdict, or else its basis. More shows them all."""
        self._about_verdict = [*doubts, self._reworded(basis)]
        count = f"{len(doubts):,} doubts. " if len(doubts) > 1 else ""
        self.basis.setText(count + self._about_verdict[0])
        set_look(self.basis, tone=WARN if doubts else "")
        self.more.show()

    def clear_errors_on(self, *signals: SignalInstance) -> None:
        """Choosing something with the mouse is a next action too."""
        for signal in signals:
            signal.connect(self.session.notice.clear_error)

    def show_review(self) -> None:
        trail = self.session.review.trail
        self.history.show_trail(trail)
        self._approval.setVisible(trail.approval is not None)
        self._approval.setToolTip(tooltip(trail.approval_text()))
        self.refresh()
        self.commands.refresh()

    def refresh(self) -> None:
        """Show `session.state`. Called at first and after every event."""
        raise NotImplementedError

    def take_focus(self) -> None:
        """Give the keyboard to the widget where work starts."""

    def subject(self) -> str:
        """The id that a new note is about; empty for the whole review."""
        return ""

    def show_new(self, items: Sequence[int]) -> None:
        """After decisions were carried over: list only `Carried.new_items`."""

    @property
    def starts_at_check(self) -> bool:
        """Whether it has nothing to review before a question is answered."""
        return False

    def check_step(self) -> CheckStep:
        return CheckedOnOpening(self.session)

    def finish(self) -> None:
        def show(is_finishing: bool) -> None:
            self.is_finishing = is_finishing
            self.judged.emit()

        def ask(reviewer: str) -> None:
            dialog = FinishDialog(self.session, reviewer, self.is_long_job())
            dialog.check_wanted.connect(lambda: self.check_wanted.emit(lambda check: check.scan_again()))
            dialog.finished.connect(lambda: show(False))
            dialog.open()
            show(True)

        self.session.with_reviewer(ask)

    def is_long_job(self) -> bool:
        """Whether work on the whole review belongs in the child process."""
        return sum(map(len, self.session.review.outcome.original.files.values())) > 200_000

    def shut(self) -> None:
        """Stop the page's workers so that it can be deleted. They ignore jobs that a late timer starts."""
        for dialog in self.findChildren(QDialog):
            dialog.done(QDialog.DialogCode.Rejected)
        self.session.viewer.setParent(self)
        for worker in self.findChildren(Worker):
            worker.close()

    def _review_actions(self) -> list[Action]:
        session, history = self.session, self.history
        carry = partial(ask_carry, session, self.show_new)
        anywhere = partial(Action, in_context_menu=True)
        return [
            Action("finish", "Finish…", FILE, self.finish, ["Ctrl+E"], "flag-checkered"),
            Action("undo", "Undo", EDIT, session.undo, ["Ctrl+Z", "U"], "undo", session.can_undo),
            Action("redo", "Redo", EDIT, session.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo", session.can_redo),
            anywhere("note", "Add a note…", REVIEW, self._ask_note, ["M"], "comment-text-outline"),
            Action("approve", "Approve…", REVIEW, self._ask_approval, icon="check-decagram-outline"),
            Action("carry", "Carry decisions from an export…", REVIEW, carry, icon="transfer-right"),
            Action("history", "History", VIEW, history.toggle, ["H"], "history", checked=history.is_open),
        ]

    def _reworded(self, text: str) -> str:
        review = self.session.review
        return review.kind.in_reviewers_words(review.state, text)

    def _refresh_commands(self) -> None:
        self.commands.refresh()

    def _explain_verdict(self) -> None:
        dialog = Dialog(self, "What the verdict rests on", "Close", cancel="")
        texts = [*self._about_verdict, self.session.review.kind.limits]
        paragraphs = panel(column(*(label(text, wrap=True) for text in texts), None, spacing=10))
        dialog.set_body((scrolling(paragraphs), 1))
        dialog.resize(620, 320)
        dialog.open()

    def _ask_note(self) -> None:
        about = self.subject()
        title = f"Note on {about[:60]}" if about else "Note on this review"
        prompt = "It goes into the trail and the report, and changes no data."
        ask_text(self, title, prompt, "Add note", lambda text: self.session.note(text, about))

    def _ask_approval(self) -> None:
        review = self.session.review

        def ask(name: str) -> None:
            try:
                review.check_may_approve(name)
            except InputError as error:
                self.session.notice.say_error(error)
                return
            verdict = sentence(review.verdict.text)
            prompt = f"{verdict} Any later edit voids the approval. Add a remark if you like."
            ask_text(self, f"Approve as {name[:60]}", prompt, "Approve", self.session.approve, required=False)

        self.session.with_reviewer(ask)


AnyPage = Page[Any, Any]


def page_class(kind: str) -> type[AnyPage]:
    found: type[AnyPage] = part_of(f"gui.{KINDS[kind].package}.page", "PAGE")
    return found
