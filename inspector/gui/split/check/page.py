"""The Check step of a split: what was read on the left, and the questions and the finders on the right."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from inspector.base.errors import InputError
from inspector.base.holes import Answer, Hole
from inspector.base.spelling import mentions_in
from inspector.base.verdict import Status
from inspector.base.words import counted, quoted, shown
from inspector.data.partitions import ONE_PARTITION
from inspector.drawing.palette import Ink
from inspector.gui.bars import Offer, ProgressLine
from inspector.gui.carry_dialog import ask_carry
from inspector.gui.check_step import CheckStep
from inspector.gui.page import AnyPage
from inspector.gui.session import AnySession, EditCallbacks
from inspector.gui.spelling import COMMANDS, CONTROLS
from inspector.gui.split.check.finders import FindersCard
from inspector.gui.split.check.first_split import NewSplitCard, NewSplitDialog
from inspector.gui.split.check.options import Against, OptionsFold
from inspector.gui.split.check.pairs import PairBrowser
from inspector.gui.split.check.questions import QuestionCard, answered_line, text_of, title_of
from inspector.gui.split.check.reading import ReadingCard
from inspector.gui.split.check.setup import ScanSetup
from inspector.gui.strip import Step
from inspector.gui.theme import icon
from inspector.gui.widgets import (
    WRONG,
    button,
    card,
    column,
    focus_order,
    panel,
    replace_parts,
    row,
    scrolling,
    set_look,
)
from inspector.gui.worker import Worker
from inspector.review.journal import ReviewHeading
from inspector.review.kind import Outcome
from inspector.review.source import plain_name
from inspector.split import suspects
from inspector.split.applying.source import is_from_files
from inspector.split.building.request import ImportRequest, ScanRequest
from inspector.split.check_step.earlier import reviews_of
from inspector.split.check_step.facts import Facts, facts_of
from inspector.split.check_step.requests import (
    OPTIONS,
    request_behind,
    value_of,
    with_finders,
    with_options,
    with_value,
)
from inspector.split.check_step.scanning import Checked, Refused
from inspector.split.dealing.draw import Draw
from inspector.split.format.suspects import ACCEPTED, OPEN, SuspectRecord
from inspector.split.state import SplitState
from inspector.split.summary import SplitSummary, summarise
from inspector.split.verdict.suspects import SUSPECT

_LARGE = 50_000  # cases; reading the samples of more belongs in the child process
_MAX_FAULTS = 4


@dataclass(frozen=True, eq=False)
class Standing:
    """The split with the answers so far."""

    state: SplitState
    summary: SplitSummary
    questions: Sequence[suspects.Question]


class CheckPage(CheckStep):
    """It shows a scan that is not saved yet, or the split of the open review.

    Answering a hole scans again with other options. Answering a suspect is an event of the review, and
    until there is a review the answer waits in `_answers`.
    """

    def __init__(self, name: str, request: ScanRequest | None) -> None:
        super().__init__(name)
        self.setup, self._viewer = ScanSetup(self, request), Worker(self)
        self.standing: Standing | None = None
        self._outcome: Outcome[SplitState] | None = None
        self._facts: Facts | None = None
        self._checked: Checked | None = None
        self._error: InputError | None = None
        self._answers: dict[str, bool] = {}
        self._closed_holes: list[tuple[str, ScanRequest]] = []  # each answer, and the request before it
        self._earlier: list[ReviewHeading] = []
        self._wants_focus = True
        self.cards: list[QuestionCard] = []
        self.reading, self.against, self.options = ReadingCard(), Against(), OptionsFold()
        self.finders, self._questions, self._progress = FindersCard(self.against), column(), ProgressLine()
        self.stop = button("Stop", self._stop)
        self.again = button("Scan again", self.setup.scan_again, icon_name="refresh")
        self._options_card = card(self.options, margin=6)
        self.new_split, self._wants_new_split = NewSplitCard(), False
        self.redraw = button(f"{COMMANDS['split']}…", self._toggle_new_split, "quiet", "call-split")
        self._later = column()  # for the question whether an unsplit data set is split after all
        parts = self._questions, self.new_split, self._later, self.finders, self._options_card
        self._side = scrolling(panel(column(*parts, row(self.redraw, None), None)))
        self._progress.setFixedWidth(420)
        self.lay_out((row((self.reading, 9), (self._side, 11)), 1), self._progress, self.stop, self.again)
        for each in (self.finders, self.new_split, self.redraw):
            each.hide()
        self._connect()
        if request is not None:
            self.options.show_request(request, (), 1)
            self._find_earlier()

    @classmethod
    def scanning(cls, reading: ImportRequest[Path]) -> "CheckPage":
        page = cls(plain_name(reading.cases.absolute().name), ScanRequest(reading))
        page.setup.scan_again()
        return page

    @classmethod
    def of_review(cls, session: AnySession) -> "CheckPage":
        page = cls(session.review.name, request_behind(session.review))
        outcome = session.review.outcome
        columns = [each.name for each in outcome.first.split.metadata.columns]

        def show(facts: Facts) -> None:
            page._show_split(outcome, facts, (), columns, 1)

        page._attach(session)
        is_long = len(outcome.first.split) > _LARGE
        page._viewer.run(lambda job: job.call(facts_of, outcome, long=is_long), show, topic="facts")
        return page

    @property
    def is_ready(self) -> bool:
        return not self.setup.is_busy and (self.session is not None or self._checked is not None)

    @property
    def open_questions(self) -> int:
        holes = self.standing.summary.assessment.holes if self.standing else ()
        return sum(hole.kind != ONE_PARTITION for hole in holes)

    @property
    def finishes_itself(self) -> bool:
        return self._can_draw and (self._is_unsplit or self._wants_new_split)

    @property
    def _can_draw(self) -> bool:
        stored = self.standing and self.standing.state.split.metadata
        return bool(stored and is_from_files(stored) and stored.against is None)

    @property
    def _is_unsplit(self) -> bool:
        holes = self.standing.summary.assessment.holes if self.standing else ()
        return any(hole.kind == ONE_PARTITION for hole in holes)

    def proceed(self) -> None:
        def write(page: AnyPage, draw: Draw, reviewer: str) -> None:
            dialog = NewSplitDialog(page.session, draw, reviewer)
            dialog.check_wanted.connect(self.check_wanted)
            dialog.open()

        if not self.finishes_itself:
            super().proceed()
        elif (draw := self.new_split.draw) is not None:
            self._with_page(lambda page: page.session.with_reviewer(partial(write, page, draw)))

    def with_review(self, then: Callable[[], object]) -> None:
        self._with_page(lambda _: then())

    def scan_again(self) -> None:
        self.setup.scan_again()

    def take_focus(self) -> None:
        asked = (each.buttons[0] for each in self.cards if each.buttons)
        ready = (
            each for each in (self.go_on, self.again, self.stop) if each.isEnabled() and not each.isHidden()
        )
        next(asked, next(ready, self)).setFocus()

    def shut(self) -> None:
        for worker in self.findChildren(Worker):
            worker.close()

    def _connect(self) -> None:
        self.new_split.changed.connect(self._draw_changed)
        self.setup.started.connect(self._show_started)
        self.setup.ended.connect(self._show_result)
        self.setup.worker.progressed.connect(self._progress.show_progress)
        self.finders.threshold_moved.connect(
            lambda name, value: self._change(
                lambda old: with_options(old, [("threshold", f"{name}={value}")])
            )
        )
        self.finders.chosen.connect(lambda *names: self._change(lambda old: with_finders(old, *names)))
        self.options.edited.connect(
            lambda name, value: self._change(lambda old: with_value(old, name, value))
        )
        self.against.edited.connect(lambda paths: self.options.edited.emit("against", paths))
        self.options.links_wanted.connect(
            lambda: self.setup.request and self.import_wanted.emit(self.setup.request.reading)
        )
        self.options.opener.clicked.connect(lambda: self._scroll_to(self._options_card))

    # The scan.

    def _change(self, change: Callable[[ScanRequest], ScanRequest]) -> None:
        assert self.setup.request is not None
        try:
            self.setup.ask(change(self.setup.request))
        except InputError as error:
            self._error, self._checked = error, None
            self._show()

    def _close_hole(self, answer: Answer) -> None:
        assert self.setup.request is not None
        self._closed_holes.append((answer.label, self.setup.request))
        self._wants_focus = True
        self._change(lambda old: with_options(old, answer.options))

    def _reopen_hole(self) -> None:
        self._wants_focus = True
        self.setup.ask(self._closed_holes.pop()[1])

    def _stop(self) -> None:
        self.setup.stop()
        self._checked = self.standing = None
        self._show()
        self.again.setFocus()

    def _show_started(self) -> None:
        if (session := self.session) is not None:
            self._answers = {each.name: each.answer == ACCEPTED for each in _answered(session.state)}
            session.changed.disconnect(self._judge)
            self.session = None
            self._find_earlier()
        self._error = None
        self._progress.show_progress("Starting", None)
        self._show_header()

    def _show_result(self, result: Checked | Refused) -> None:
        if isinstance(result, Refused):
            self._error, self._checked, self._outcome, self.standing = result.error, None, None, None
            self._wants_focus = self._wants_focus or not self.options.isAncestorOf(
                QApplication.focusWidget() or self
            )
            self.reading.show_nothing()
            self._show_options(result.columns, result.folds)
            self._show()
        else:
            self._checked = result
            self._show_split(result.outcome, result.facts, result.notes, result.columns, result.folds)
            self._resume_if_same()

    def _show_split(
        self,
        outcome: Outcome[SplitState],
        facts: Facts,
        notes: Sequence[str],
        columns: Sequence[str],
        folds: int,
    ) -> None:
        self._outcome, self._facts = outcome, facts
        self.reading.show_split(outcome.first.split, facts, notes)
        self.finders.show_scan(outcome.first.split, facts.weakest, not self.setup.is_busy)
        self.finders.setVisible(self.setup.request is not None)
        self._show_options(columns, folds)
        self._judge()

    def _show_options(self, columns: Sequence[str], folds: int) -> None:
        if (request := self.setup.request) is not None:
            self.options.show_request(request, columns, folds)
            self.against.show_paths(value_of(request, "against"))

    # The review.

    def _find_earlier(self) -> None:
        def take(reviews: list[ReviewHeading]) -> None:
            self._earlier = reviews
            self._show()
            self._resume_if_same()

        if self.setup.request and isinstance(source := self.setup.request.reading.cases, Path):
            self._viewer.run(lambda job: reviews_of(source), take, topic="earlier")

    def _resume_if_same(self) -> None:
        """A review of this very split is opened at once, so that the questions are those that it has left."""
        if self.is_ready and self.session is None and any(map(self._is_of_this_split, self._earlier)):
            self._with_page(lambda _: None)

    def _is_of_this_split(self, heading: ReviewHeading) -> bool:
        return self._outcome is not None and heading.journal.path.parent.name == self._outcome.original.sha256

    def _with_page(self, then: Callable[[AnyPage], object]) -> None:
        def attached(checked: Checked, page: AnyPage) -> None:
            if checked is self._checked and self.is_ready:
                self._attach(page.session)
                self._record_answers(partial(then, page))

        if self.session is not None:
            self._record_answers(partial(then, self.session.page))  # type: ignore[arg-type]
        elif (checked := self._checked) is not None:
            self._viewer.run(
                lambda job: checked.save(),
                lambda path: self.attach_wanted.emit(path, partial(attached, checked)),
                topic="save",
                failed=lambda error: self._show_result(Refused(error, checked.columns, checked.folds)),
            )

    def _attach(self, session: AnySession) -> None:
        self.session = session
        session.changed.connect(self._judge)
        self._judge()

    def _record_answers(self, then: Callable[[], object]) -> None:
        """The answers that were given before there was a review become its first events."""
        session = self.session
        assert session is not None
        still_open = {each.name for each in session.state.suspects if each.answer == OPEN}
        if (name := next((name for name in self._answers if name in still_open), None)) is None:
            self._answers = {}
            then()
        else:
            accept, rest = self._answers[name], EditCallbacks(stored=lambda: self._record_answers(then))
            session.edit(lambda state: suspects.answer(state, name, accept), rest)

    def _answer(self, name: str, accept: bool | None) -> None:
        """None takes the answer back."""
        self._wants_focus = True
        if accept is None:
            self._answers.pop(name, None)
        elif self.session is None:
            self._answers[name] = accept
        else:
            self.session.edit(lambda state: suspects.answer(state, name, accept))
        self._judge()

    def _carry(self, earlier: ReviewHeading) -> None:
        def ask(page: AnyPage) -> None:
            self.step_wanted.emit(Step.REVIEW)
            ask_carry(page.session, page.show_new, earlier.journal)

        self._with_page(ask)

    def _judge(self) -> None:
        def take(standing: Standing) -> None:
            self.standing = standing
            self._plan_new_split()
            self._show()

        if self._outcome is not None:
            state = self.session.state if self.session else self._outcome.first
            answers = dict(self._answers)
            self._viewer.run(lambda job: _standing(state, answers), take, topic="standing")
        self._show_header()

    def _toggle_new_split(self) -> None:
        self._wants_new_split = not self._wants_new_split
        self._plan_new_split()
        self._show()
        self._scroll_to(self.new_split)

    def _plan_new_split(self) -> None:
        path = self._checked.path if self._checked else self.session and self.session.review.path
        if self.finishes_itself and self._outcome and self.standing and path:
            self.new_split.show_state(self._outcome, path, self.standing.state)

    def _draw_changed(self) -> None:
        self._show_header()
        if self._wants_focus and self.new_split.draw is not None:
            self._settle_focus()

    # What is shown.

    def _show(self) -> None:
        had_focus = any(each.isAncestorOf(QApplication.focusWidget() or self) for each in self.cards)
        parts = [
            *self._earlier_cards(),
            *self._fault_cards(),
            *self._question_cards(),
            *self._answered_lines(),
        ]
        self.cards = [each for each in parts if isinstance(each, QuestionCard)]
        replace_parts(self._questions, parts)
        holes = self.standing.summary.assessment.holes if self.standing else ()
        replace_parts(self._later, [self._hole_card(hole) for hole in holes if hole.kind == ONE_PARTITION])
        self.new_split.setVisible(self.finishes_itself)
        self.redraw.setVisible(self._can_draw and not self._is_unsplit)
        self.redraw.setText(
            "Keep the split that it has" if self._wants_new_split else f"{COMMANDS['split']}…"
        )
        self._show_header()
        self._order_tabs()
        self._wants_focus = self._wants_focus or had_focus
        if self._wants_focus:
            self._settle_focus()

    def _settle_focus(self) -> None:
        """The keyboard goes to the next thing to do, once that is known."""
        if self.isVisible():
            self.take_focus()
        has_answers = any(each.buttons for each in self.cards)
        is_known = self._error is not None or (
            self.standing is not None and (has_answers or self.go_on.isEnabled())
        )
        self._wants_focus = self.setup.is_busy or not is_known or not self._viewer.is_idle

    def _show_header(self) -> None:
        is_busy, name = self.setup.is_busy, shown(self.name, 60)
        self._progress.setVisible(is_busy)
        self.stop.setVisible(is_busy)
        self.again.setVisible(not is_busy and self.setup.request is not None)
        self._options_card.setVisible(self.setup.request is not None)
        self.go_on.setEnabled(self.is_ready and (self.new_split.draw is not None or not self.finishes_itself))
        has_decisions = self.session is not None and bool(self.session.review.trail.standing)
        reviewing = "Go on with the review" if has_decisions else "Review"
        is_next = self.go_on.isEnabled() and not self.open_questions
        set_look(self.go_on, role="primary" if is_next else "")
        self.go_on.setIcon(icon("arrow-right", Ink.ON_PRIMARY if is_next else Ink.MUTED))
        self.go_on.setText("Write the split…" if self.finishes_itself else reviewing)
        if self._error is not None:
            self.show_verdict(
                "It cannot be checked as it is", f"{name}  ·  Nothing was changed.", Status.FINDINGS
            )
        elif self.standing is not None:
            summary, questions = self.standing.summary, self.open_questions
            facts = [name, counted(sum(summary.sizes), summary.share.noun) + summary.decisions]
            facts += [f"{counted(questions, 'question')} to answer"] * (questions > 0)
            headline = "This data set is not split yet" if self._is_unsplit else summary.headline
            self.show_verdict(headline, "  ·  ".join(facts), None if is_busy else summary.verdict.status)
        elif is_busy or self._checked or self.session:
            self.show_verdict(f"Checking {name}…", "Your files are only read.", None)
        else:
            self.show_verdict("The check was stopped", name, None)
        self.changed.emit()

    def _earlier_cards(self) -> Iterator[QuestionCard]:
        if self.session is not None and (last := self.session.review.trail.last) is not None:
            if self._checked is not None and any(map(self._is_of_this_split, self._earlier)):
                decisions = counted(len(self.session.review.trail.standing), "decision")
                text = f"{_stopped(last.reviewer, last.time)}, with {decisions}."
                answers = [("Resume it", super().proceed), ("Start a new review", self.afresh_wanted.emit)]
                yield QuestionCard("This data set has a review", f"{text} The data is the same.", answers, "")
        elif earlier := next((each for each in self._earlier if not self._is_of_this_split(each)), None):
            text = f"{_stopped(earlier.reviewer, earlier.time)}."
            answers = [("Resume it", partial(self.open_wanted.emit, earlier))]
            if self._outcome is not None:
                text += " The data or the options have changed since, so this check starts a new review."
                answers.insert(0, ("Carry its decisions…", partial(self._carry, earlier)))
            yield QuestionCard("This data set has an earlier review", text, answers, "")

    def _fault_cards(self) -> Iterator[QuestionCard]:
        if (error := self._error) is not None:
            text = InputError(Path(error.file).name, error.faults[:_MAX_FAULTS], error.total).message
            yield QuestionCard("How should it be read?", text, (), WRONG, self._ways(text))

    def _question_cards(self) -> Iterator[QuestionCard]:
        if self.standing is None or self._facts is None:
            return
        split = self.standing.state.split
        for question in self.standing.questions:
            pairs = PairBrowser(
                lambda pair, number, count: f"Example {number} of {count}: these two share it."
            )
            offers = [
                (answer.label, partial(self._answer, question.name, accept))
                for answer, accept in zip(question.hole.answers, (True, False), strict=True)
            ]
            made = QuestionCard(question.question, question.text, offers, exhibit=pairs)
            pairs.show_pairs(self._facts.examples.get(question.name, ()), split.partitions)
            yield made
        for hole in self.standing.summary.assessment.holes:
            if hole.kind not in (SUSPECT, ONE_PARTITION):
                yield self._hole_card(hole)
        for warning in split.metadata.warnings:
            yield QuestionCard("Worth a look", warning, (), ways=self._ways(warning))

    def _hole_card(self, hole: Hole) -> QuestionCard:
        if self.setup.request is None:
            return QuestionCard(title_of(hole), hole.text, ())
        answers = [each for each in hole.answers if all(name in OPTIONS for name, _ in each.options)]
        offers = [(each.label, partial(self._close_hole, each)) for each in answers]
        text = "Then say how." if hole.kind == ONE_PARTITION and self._can_draw else text_of(hole)
        answered = {name for each in answers for name, _ in each.options}
        return QuestionCard(title_of(hole), text, offers, ways=self._ways(hole.text, answered))

    def _answered_lines(self) -> Iterator[QWidget]:
        for number, (text, _) in enumerate(self._closed_holes, start=1):
            yield answered_line(f"{text}.", self._reopen_hole if number == len(self._closed_holes) else None)
        for each in _answered(self.standing.state) if self.standing else ():
            outcome = "are kept together" if each.answer == ACCEPTED else "may be in different partitions"
            yield answered_line(f"Cases that share {quoted(each.name)} {outcome}.", self._undo_of(each.name))

    def _undo_of(self, name: str) -> Callable[[], object] | None:
        """In a review, an answer can be undone from here only while it is the latest decision."""
        if name in self._answers or (session := self.session) is None:
            return partial(self._answer, name, None)
        trail = session.review.trail
        is_answer = bool(trail.standing) and trail.events[trail.standing[-1]].action == suspects.ANSWER
        is_latest = is_answer and session.review.change_of(trail.standing[-1]).answers[0].name == name
        return session.undo if is_latest else None

    def _ways(self, text: str, answered: Container[str] = ()) -> list[Offer]:
        """A button for each control that the text mentions."""
        names = dict.fromkeys(
            each.name for each in mentions_in(text) if not each.is_command and each.name not in answered
        )
        known = (name for name in names if name in self.options.controls and self.setup.request)
        return [(f"{CONTROLS[name]}…", partial(self._go_to_control, name)) for name in known]

    def _go_to_control(self, name: str) -> None:
        self.options.set_open(True)
        self.options.controls[name].setFocus()
        self._scroll_to(self.options.controls[name])

    def _scroll_to(self, widget: QWidget) -> None:
        """Once the layout has made room for it."""
        QTimer.singleShot(30, self, lambda: self._side.ensureWidgetVisible(widget))

    def _order_tabs(self) -> None:
        """Cards are made late, and Qt would put them last."""
        before: QWidget = self.go_on
        for widget in focus_order(self._side.widget()):
            self.setTabOrder(before, widget)
            before = widget


def _stopped(reviewer: str, time: datetime) -> str:
    return f"{shown(reviewer, 40)} stopped on {time.astimezone():%Y-%m-%d %H:%M}"


def _standing(state: SplitState, answers: dict[str, bool]) -> Standing:
    for each in state.suspects:
        if each.answer == OPEN and each.name in answers:
            state = state.after([suspects.answer(state, each.name, answers[each.name]).change])
    return Standing(state, summarise(state), suspects.questions(state))


def _answered(state: SplitState) -> list[SuspectRecord]:
    """The suspects that were answered by an event, and not by an option of the scan."""
    were_open = {each.name for each in state.split.metadata.suspects if each.answer == OPEN}
    return [each for each in state.suspects if each.name in were_open and each.answer != OPEN]
