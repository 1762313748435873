"""The cards of the Check step that ask something: holes, suspects, faults, and an earlier review."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from inspector.base.holes import Hole
from inspector.base.spelling import mentions_in, without_mentions
from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.gui.bars import Offer
from inspector.gui.theme import icon
from inspector.gui.widgets import WARN, WRONG, Line, button, column, label, panel, row

# By the kind of hole. Any other kind gets the last.
_TITLES = {
    "one-partition": "Or is it split already?",
    "may-be-classes": "Are these partitions, or classes?",
    "unexplained-files": "Do these files hold cases?",
    "missing-path": "Is a part of the data set missing?",
    "equality-only": "Is it enough to look for exact copies?",
    "nothing-to-compare": "What should be compared?",
    "not-searched": "Did the search cover every partition?",
    "unreadable": "Some files cannot be read",
    "model": "A finder lacks its model",
    "": "The evidence has a gap",
}
_SIGNS = {WARN: ("help-circle", Ink.WARN), WRONG: ("alert-circle", Ink.WRONG), "": ("history", Ink.PRIMARY)}
_IN_A_ROW = 3


class QuestionCard(QFrame):
    def __init__(
        self,
        title: str,
        text: str,
        answers: Sequence[Offer],
        tone: str = WARN,
        ways: Sequence[Offer] = (),
        exhibit: QWidget | None = None,
    ) -> None:
        """`ways` lead to the controls that can also settle it."""
        super().__init__()
        self.setProperty("role", "card")
        self.setProperty("tone", tone or "primary")
        self.title, self.text, sign = label(title, "heading", wrap=True), label(text, wrap=True), QLabel()
        sign.setPixmap(icon(*_SIGNS[tone]).pixmap(20, 20))
        self.buttons: list[QPushButton] = [button(shown(name, 60), run) for name, run in answers]
        self.buttons += [button(name, run, "quiet") for name, run in ways]
        lines = [
            row(*self.buttons[at : at + _IN_A_ROW], None) for at in range(0, len(self.buttons), _IN_A_ROW)
        ]
        body = column(self.title, self.text, *([exhibit] if exhibit else []), *lines, spacing=6)
        self.setLayout(row(column(sign, None), (body, 1), margin=12))


def title_of(hole: Hole) -> str:
    return _TITLES.get(hole.kind, _TITLES[""])


def text_of(hole: Hole) -> str:
    """Without the advice that its buttons carry out."""
    answered = {name for answer in hole.answers for name, _ in answer.options}
    return without_mentions(hole.text, [each for each in mentions_in(hole.text) if each.name in answered])


def answered_line(text: str, undo: Callable[[], object] | None) -> QWidget:
    sign = QLabel()
    sign.setPixmap(icon("check", Ink.GOOD).pixmap(16, 16))
    layout = row(sign, (Line(text), 1), *([button("Undo", undo, "quiet")] if undo else []))
    layout.setContentsMargins(14, 4, 6, 4)
    line = panel(layout, "notice")
    line.setProperty("tone", "good")
    line.setMinimumHeight(34)
    return line
