"""The cards of the Check step that ask something: suspects, holes and faults."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from inspector.base.errors import InputError
from inspector.base.holes import Answer
from inspector.base.spelling import mentions_in, option, without_mentions
from inspector.base.words import shown
from inspector.data.partitions import ONE_PARTITION
from inspector.drawing.palette import Ink
from inspector.gui.bars import Offer
from inspector.gui.spelling import CONTROLS
from inspector.gui.split.check.checking import Checking, answered
from inspector.gui.split.check.pairs import PairBrowser
from inspector.gui.theme import icon
from inspector.gui.widgets import WARN, WRONG, Line, button, column, label, panel, row
from inspector.split.check_step.requests import OPTIONS
from inspector.split.format.suspects import ACCEPTED
from inspector.split.verdict.suspects import SUSPECT

# By the kind of hole.
_TITLES = {
    "may-be-classes": "Are these partitions, or classes?",
    "unexplained-files": "Do these files hold cases?",
    "unread-part": "Does this part of the file hold cases?",
    "missing-path": "Is a part of the data set missing?",
    "equality-only": "Is it enough to look for exact copies?",
    "nothing-to-compare": "What should be compared?",
    "not-searched": "Did the search cover every partition?",
    "unreadable": "Some files cannot be read",
    "model": "A finder lacks its model",
}
_OTHER_TITLE = "The evidence has a gap"
OFFER, _PLAIN = "primary", ""  # tones
_SIGNS = {
    WARN: ("help-circle", Ink.WARN),
    WRONG: ("alert-circle", Ink.WRONG),
    OFFER: ("history", Ink.PRIMARY),
    _PLAIN: ("help-circle-outline", Ink.MUTED),
}
_LETTERS_IN_A_ROW, _MAX_FAULTS, _MAX_FOLDS = 80, 4, 12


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
        self.setProperty("tone", tone)
        self.title, self.text, sign = label(title, "heading", wrap=True), label(text, wrap=True), QLabel()
        sign.setPixmap(icon(*_SIGNS[tone]).pixmap(20, 20))
        self.buttons: list[QPushButton] = [button(shown(name, 60), run) for name, run in answers]
        self.buttons += [button(name, run, "quiet") for name, run in ways]
        lines = [row(*each, None) for each in _in_rows(self.buttons)]
        body = column(self.title, self.text, *([exhibit] if exhibit else []), *lines, spacing=6)
        self.setLayout(row(column(sign, None), (body, 1), margin=12))


class Questions:
    """Makes the cards for a check as it stands."""

    def __init__(self, checking: Checking, ways: Callable[[Iterable[str]], list[Offer]]) -> None:
        """`ways` gives a button for the control of each option that it knows."""
        self._checking, self._ways = checking, ways

    def faults(self) -> Iterator[QuestionCard]:
        if (refused := self._checking.refused) is None:
            return
        error = refused.error
        text = InputError(Path(error.file).name, error.faults[:_MAX_FAULTS], error.total).message
        mentions = [each for each in mentions_in(text) if not each.is_command]
        values = {(each.name, each.value) for each in mentions if each.is_concrete and each.name in OPTIONS}
        if any(each.name == "fold" for each in mentions) and 1 < refused.folds <= _MAX_FOLDS:
            values = {("fold", str(number)) for number in range(refused.folds)}
        answers = [
            Answer(f"{CONTROLS[name]}: {value}", ((name, str(value)),)) for name, value in sorted(values)
        ]
        yield self._card("How should it be read?", text, text, answers, WRONG)

    def suspects(self) -> Iterator[QuestionCard]:
        standing, checked = self._checking.standing, self._checking.checked
        for question in standing.questions if standing and checked else ():
            assert checked is not None
            pairs = PairBrowser(lambda pair, number, count: f"Example {number} of {count}")
            offers = [
                (answer.label, partial(self._checking.answer, question.name, accept))
                for answer, accept in zip(question.hole.answers, (True, False), strict=True)
            ]
            made = QuestionCard(question.question, question.text, offers, exhibit=pairs)
            pairs.show_pairs(
                checked.facts.examples.get(question.name, ()), checked.outcome.first.split.partitions
            )
            yield made

    def holes(self) -> Iterator[QuestionCard]:
        for hole in self._checking.holes:
            if hole.kind not in (SUSPECT, ONE_PARTITION):
                answers = self._usable(hole.answers)
                closed = {name for answer in answers for name, _ in answer.options}
                text = without_mentions(
                    hole.text, [each for each in mentions_in(hole.text) if each.name in closed]
                )
                # A file that was not read may be the output of a duplicate finder.
                advice = hole.text + option("links") * (hole.kind == "unexplained-files")
                yield self._card(_TITLES.get(hole.kind, _OTHER_TITLE), text, advice, answers, WARN)
        for warning in (
            self._checking.standing.state.split.metadata.warnings if self._checking.standing else ()
        ):
            yield self._card("Worth a look", warning, warning, (), WARN)

    def is_it_split(self) -> Iterator[QuestionCard]:
        for hole in self._checking.holes:
            if hole.kind == ONE_PARTITION:
                text = "No partitions were found in its folders or columns. If it has some, say where."
                yield self._card(
                    "Or is it split already?", text, hole.text, self._usable(hole.answers), _PLAIN
                )

    def answers_given(self) -> Iterator[QWidget]:
        checking = self._checking
        for number, (answer, _) in enumerate(checking.closed_holes, start=1):
            undo = checking.reopen_hole if number == len(checking.closed_holes) else None
            yield _answered_line(
                f"{answer.label}. This set {', '.join(starmap(option, answer.options))}.", undo
            )
        for each in answered(checking.standing.state) if checking.standing else ():
            outcome = "Kept together" if each.answer == ACCEPTED else "May be apart"
            yield _answered_line(f"{outcome}. {shown(each.what, 600)}", checking.undo_of(each.name))

    def _usable(self, answers: Sequence[Answer]) -> list[Answer]:
        """A split from elsewhere may hold any answer, and may have no data to scan again."""
        can_scan = self._checking.scans.request is not None
        return [each for each in answers if can_scan and all(name in OPTIONS for name, _ in each.options)]

    def _card(self, title: str, text: str, advice: str, answers: Sequence[Answer], tone: str) -> QuestionCard:
        """Each option that the advice mentions gets a button, unless an answer sets it."""
        offers = [(each.label, partial(self._checking.close_hole, each)) for each in answers]
        closed = {name for answer in answers for name, _ in answer.options}
        names = (each.name for each in mentions_in(advice) if not each.is_command and each.name not in closed)
        return QuestionCard(title, text, offers, tone, self._ways(dict.fromkeys(names)))


def _answered_line(text: str, undo: Callable[[], object] | None) -> QWidget:
    sign = QLabel()
    sign.setPixmap(icon("check", Ink.GOOD).pixmap(16, 16))
    layout = row(sign, (Line(text), 1), *([button("Undo", undo, "quiet")] if undo else []))
    layout.setContentsMargins(14, 4, 6, 4)
    line = panel(layout, "notice")
    line.setProperty("tone", "good")
    line.setMinimumHeight(34)
    return line


def _in_rows(buttons: Sequence[QPushButton]) -> list[list[QPushButton]]:
    """As many in a row as the card has room for in the smallest window."""
    rows: list[list[QPushButton]] = []
    for each in buttons:
        if not rows or sum(len(other.text()) + 5 for other in (*rows[-1], each)) > _LETTERS_IN_A_ROW:
            rows.append([])
        rows[-1].append(each)
    return rows
