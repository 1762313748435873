"""The Check step: a verdict on top, and below it what that rests on. Splits add scanning and questions."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from inspector.base.verdict import Status
from inspector.base.words import sentence, shown
from inspector.drawing.palette import Ink
from inspector.gui.session import AnySession
from inspector.gui.strip import Step
from inspector.gui.theme import icon
from inspector.gui.widgets import Line, Part, button, card, column, label, panel, row

SIGNS = {
    Status.CLEAN: ("check-circle", Ink.GOOD),
    Status.INCONCLUSIVE: ("alert", Ink.WARN),
    Status.FINDINGS: ("alert-circle", Ink.WRONG),
    None: ("dots-horizontal-circle", Ink.MUTED),
}


class CheckStep(QWidget):
    changed = Signal()  # in what the strip shows
    afresh_wanted = Signal()
    check_wanted = Signal(object)  # the Path of another data set
    import_wanted = Signal(object)  # an ImportRequest, to add link files to
    step_wanted = Signal(object)  # a Step
    open_wanted = Signal(object)  # a Path or a ReviewHeading, to open in place of this step
    # A Path or a ReviewHeading to open behind this step, and what to call with its page.
    attach_wanted = Signal(object, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.headline, self.detail, self._sign = Line(role="title"), Line(role="muted"), QToolButton()
        self._sign.setIconSize(QSize(40, 40))
        self._sign.setProperty("role", "sign")
        self._sign.setAccessibleName("Verdict")
        self._sign.setFocusPolicy(self.focusPolicy())
        self.go_on = button("Review", lambda: self.proceed(), "primary", "arrow-right")
        self.go_on.setObjectName("go-on")

    @property
    def is_of_open_review(self) -> bool:
        """False while it shows a scan whose review has not been opened."""
        return True

    @property
    def is_ready(self) -> bool:
        """Whether there is something to review."""
        return True

    @property
    def open_questions(self) -> int:
        return 0

    @property
    def has_waiting_answers(self) -> bool:
        """Whether answers were given here that the review has not recorded yet."""
        return False

    def lay_out(self, body: Part, *header_parts: Part) -> None:
        verdict = column(self.headline, self.detail, spacing=1)
        header = row(self._sign, (verdict, 1), *header_parts, self.go_on, spacing=12)
        header.setContentsMargins(12, 10, 14, 10)
        self.setLayout(column(panel(header, "card"), body))

    def show_verdict(self, headline: str, detail: str, status: Status | None) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        self._sign.setIcon(icon(*SIGNS[status]))

    def with_review(self, then: Callable[[], object]) -> None:
        """Open the review of what is shown, unless it is open."""
        then()

    def proceed(self) -> None:
        """What the main button does."""
        self.step_wanted.emit(Step.REVIEW)

    @property
    def finishes_itself(self) -> bool:
        """Whether its main button writes the result, so that there is nothing to review first."""
        return False

    def scan_again(self) -> None:
        """Read the data set anew, if this kind can."""

    def review_changed(self) -> None:
        """The open review has a new event."""

    def take_focus(self) -> None:
        self.go_on.setFocus()

    def shut(self) -> None:
        """Stop its work, so that it can be deleted."""


class CheckedOnOpening(CheckStep):
    """For a kind that is checked as it opens, and so has nothing to ask."""

    def __init__(self, session: AnySession) -> None:
        review = session.review
        super().__init__(review.name)
        verdict = review.kind.verdict(review.outcome.first)
        self.show_verdict(
            sentence(verdict.text)[:-1], f"{shown(review.name)}  ·  as it was opened", verdict.status
        )
        texts = [f"Read from {shown(str(review.path), 500)}.", *verdict.explanation, review.kind.limits]
        about = [label(text, wrap=True) for text in texts]
        nothing = label("It was checked as it opened, and there is nothing to answer.", "muted", wrap=True)
        self.lay_out((column(card(label("What was read", "heading"), *about, nothing, margin=16), None), 1))
