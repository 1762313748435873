"""The Check step of a split: what was read on the left, and the questions and the finders on the right."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.base.verdict import Status
from inspector.base.words import counted, shown
from inspector.data.partitions import ONE_PARTITION
from inspector.drawing.palette import Ink
from inspector.gui.bars import Offer, ProgressLine
from inspector.gui.carry_dialog import ask_carry
from inspector.gui.check_step import CheckStep
from inspector.gui.page import AnyPage
from inspector.gui.spelling import COMMANDS, CONTROLS
from inspector.gui.split.check.checking import Checking
from inspector.gui.split.check.finders import FindersCard
from inspector.gui.split.check.first_split import NewSplitCard, NewSplitDialog
from inspector.gui.split.check.options import Against, OptionsFold
from inspector.gui.split.check.questions import OFFER, QuestionCard, Questions
from inspector.gui.split.check.reading import ReadingCard
from inspector.gui.strip import Step
from inspector.gui.theme import icon
from inspector.gui.widgets import (
    after_layout,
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
from inspector.review.source import plain_name
from inspector.split.applying.source import is_from_files
from inspector.split.building.request import ImportRequest, ScanRequest
from inspector.split.check_step.requests import (
    request_behind,
    value_of,
    with_finders,
    with_options,
    with_value,
)
from inspector.split.dealing.draw import Draw

_TABS = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason


class CheckPage(CheckStep):
    def __init__(self, name: str, request: ScanRequest | None) -> None:
        super().__init__(name)
        self.checking = Checking(self, request)
        self._questions = Questions(self.checking, self._ways)
        self._wants_focus, self._wants_new_split = True, False
        self.cards: list[QuestionCard] = []
        self.reading, self.against, self.options = ReadingCard(), Against(), OptionsFold()
        self.finders, self.new_split, self._progress = (
            FindersCard(self.against),
            NewSplitCard(),
            ProgressLine(),
        )
        self.stop = button("Stop", self._stop)
        self.again = button("Scan again", self.scan_again, icon_name="refresh")
        self.redraw = button(
            "", lambda: self.want_new_split(not self._wants_new_split), "quiet", "call-split"
        )
        self._above, self._below, self._options_card = column(), column(), card(self.options, margin=8)
        parts = self._above, self.new_split, self._below, self.finders, self._options_card
        self._side = scrolling(panel(column(*parts, row(self.redraw, None), None)))
        self._progress.setFixedWidth(460)
        self.lay_out((row((self.reading, 9), (self._side, 11)), 1), self._progress, self.stop, self.again)
        self._connect()
        self._show_read()

    @classmethod
    def scanning(cls, reading: ImportRequest[Path]) -> "CheckPage":
        made = cls(plain_name(reading.cases.absolute().name), ScanRequest(reading))
        made.scan_again()
        return made

    @classmethod
    def of_review(cls, page: AnyPage) -> "CheckPage":
        made = cls(page.session.review.name, request_behind(page.session.review))
        made.checking.show_review(page)
        made._show()
        return made

    @property
    def is_of_open_review(self) -> bool:
        return self.checking.page is not None

    @property
    def is_ready(self) -> bool:
        return self.checking.is_ready

    @property
    def open_questions(self) -> int:
        return sum(hole.kind != ONE_PARTITION for hole in self.checking.holes)

    @property
    def has_waiting_answers(self) -> bool:
        return self.checking.has_waiting_answers

    @property
    def finishes_itself(self) -> bool:
        return self._can_draw and (self.checking.is_unsplit or self._wants_new_split)

    def proceed(self) -> None:
        def write(page: AnyPage, draw: Draw, reviewer: str) -> None:
            NewSplitDialog(page.session, draw, reviewer, self.check_wanted.emit).open()

        if not self.finishes_itself:
            super().proceed()
        elif (draw := self.new_split.draw) is not None:
            self.checking.with_page(lambda page: page.session.with_reviewer(partial(write, page, draw)))

    def with_review(self, then: Callable[[], object]) -> None:
        self.checking.with_page(lambda _: then())

    def scan_again(self) -> None:
        self._wants_focus = True
        self.checking.scans.scan_again()

    def want_new_split(self, is_wanted: bool = True) -> None:
        """Offer a new split in place of the one that the data set has."""
        self._wants_new_split = is_wanted
        self._show()
        self._scroll_to(self.new_split)

    def review_changed(self) -> None:
        if self.isVisible():
            self.checking.judge()

    def take_focus(self) -> None:
        asked = (each.buttons[0] for each in self.cards if each.buttons)
        ready = (each for each in (self.go_on, self.again) if each.isEnabled() and not each.isHidden())
        next(asked, next(ready, self.reading.samples)).setFocus()
        after_layout(self, self._show_focused_card)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A click must not scroll, or the button would move away from under the pointer.
        if isinstance(event, QFocusEvent) and event.gotFocus() and event.reason() in _TABS:
            self._show_focused_card()
        return super().eventFilter(watched, event)

    def shut(self) -> None:
        for worker in self.findChildren(Worker):
            worker.close()

    def showEvent(self, event: QShowEvent) -> None:
        self.checking.judge()

    @property
    def _can_draw(self) -> bool:
        stored = self.checking.checked and self.checking.checked.outcome.first.split.metadata
        return bool(stored and is_from_files(stored) and stored.against is None)

    def _connect(self) -> None:
        checking, change = self.checking, self.checking.change
        checking.read.connect(self._show_read)
        checking.changed.connect(self._show)
        checking.attach_wanted.connect(self.attach_wanted)
        checking.scans.started.connect(lambda: self._progress.show_progress("Starting", None))
        checking.scans.worker.progressed.connect(self._progress.show_progress)
        self.finders.threshold_moved.connect(
            lambda name, value: change(lambda old: with_options(old, [("threshold", f"{name}={value}")]))
        )
        self.finders.chosen.connect(lambda *names: change(lambda old: with_finders(old, *names)))
        self.options.edited.connect(lambda name, value: change(lambda old: with_value(old, name, value)))
        self.against.edited.connect(lambda paths: change(lambda old: with_value(old, "against", paths)))
        self.options.links_wanted.connect(self._add_link_files)
        self.options.opener.clicked.connect(lambda: self._scroll_to(self._options_card))
        self.new_split.changed.connect(self._show_header)

    def _add_link_files(self) -> None:
        if (request := self.checking.scans.request) is not None:
            self.import_wanted.emit(request.reading)

    def _stop(self) -> None:
        self.checking.stop()
        self.again.setFocus()

    def _carry(self, earlier: ReviewHeading) -> None:
        def ask(page: AnyPage) -> None:
            self.step_wanted.emit(Step.REVIEW)
            ask_carry(page.session, page.show_new, earlier.journal)

        self.checking.with_page(ask)

    def _show_read(self) -> None:
        checked, refused, request = self.checking.checked, self.checking.refused, self.checking.scans.request
        if checked is not None:
            split = checked.outcome.first.split
            self.reading.show_split(split, checked.facts, checked.notes)
            self.finders.show_scan(split, checked.facts.weakest, not self.checking.scans.is_busy)
        elif refused is not None:
            self.reading.show_nothing()
            self._wants_focus = self._wants_focus or not self._has_focus(self.options)
        if request is not None:
            result = checked or refused
            self.options.show_request(
                request, result.columns if result else (), result.folds if result else 1
            )
            self.against.show_paths(value_of(request, "against"))
        # After a fault, the finders stay, since one of them may be its cause.
        self.finders.setVisible(request is not None and bool(checked or self.finders.rows))

    def _show(self) -> None:
        checking, ask = self.checking, self._questions
        if any(map(self._has_focus, self._questions_shown())):
            # Left to Qt, the keyboard would go to the control after the cards, and scroll there.
            self.reading.samples.setFocus()
            self._side.verticalScrollBar().setValue(0)
            self._wants_focus = True
        above = [*self._earlier_cards(), *ask.faults(), *ask.answers_given(), *ask.suspects(), *ask.holes()]
        self.cards = [each for each in above if isinstance(each, QuestionCard)]
        replace_parts(self._above, above)
        replace_parts(self._below, list(ask.is_it_split()))
        for control in self._questions_shown():
            control.installEventFilter(self)
        self.new_split.setVisible(self.finishes_itself)
        if self.finishes_itself and checking.checked and checking.standing:
            self.new_split.show_state(checking.checked, checking.standing.state)
        self.redraw.setVisible(self._can_draw and not checking.is_unsplit)
        self.redraw.setText(
            "Keep the split that it has" if self._wants_new_split else f"{COMMANDS['split']}…"
        )
        self._options_card.setVisible(checking.scans.request is not None)
        before: QWidget = self.go_on
        for widget in focus_order(self._side.widget()):  # cards are made late, and Qt would put them last
            self.setTabOrder(before, widget)
            before = widget
        self._show_header()

    def _questions_shown(self) -> list[QWidget]:
        return [*focus_order(self._above), *focus_order(self._below)]

    def _show_header(self) -> None:
        checking = self.checking
        is_busy, session = checking.scans.is_busy, checking.session
        self._progress.setVisible(is_busy)
        self.stop.setVisible(is_busy)
        self.again.setVisible(not is_busy and checking.scans.request is not None)
        self.go_on.setEnabled(self.is_ready and (self.new_split.draw is not None or not self.finishes_itself))
        is_next = self.go_on.isEnabled() and not self.open_questions
        set_look(self.go_on, role="primary" if is_next else "")
        self.go_on.setIcon(icon("arrow-right", Ink.ON_PRIMARY if is_next else Ink.MUTED))
        reviewing = "Go on with the review" if session and session.review.trail.standing else "Review"
        self.go_on.setText("Write the split…" if self.finishes_itself else reviewing)
        self.show_verdict(*self._verdict())
        if self._wants_focus and self.isVisible():  # it goes to the next thing to do, until that is known
            self.take_focus()
            self._wants_focus = not all(worker.is_idle for worker in self.findChildren(Worker))
        self.changed.emit()

    def _verdict(self) -> tuple[str, str, Status | None]:
        checking, name = self.checking, shown(self.name, 60)
        if checking.refused is not None:
            return "It cannot be checked as it is", f"{name}  ·  Nothing was changed.", Status.FINDINGS
        if checking.standing is None:
            is_working = checking.scans.is_busy or self.is_ready
            return (
                (f"Checking {name}…", "Your files are only read.", None)
                if is_working
                else ("Stopped", name, None)
            )
        summary, questions = checking.standing.summary, self.open_questions
        facts = [name, counted(sum(summary.sizes), summary.share.noun) + summary.decisions]
        facts += [f"{counted(questions, 'question')} to answer"] * (questions > 0)
        headline = "This data set is not split yet" if checking.is_unsplit else summary.headline
        return headline, "  ·  ".join(facts), None if checking.scans.is_busy else summary.verdict.status

    def _earlier_cards(self) -> Iterator[QuestionCard]:
        checking = self.checking
        others = [each for each in checking.stored_reviews if not checking.is_of_this_split(each)]
        trail = checking.session and checking.session.review.trail
        is_resumed = checking.scans.has_run and len(others) < len(checking.stored_reviews)
        if trail and trail.last and is_resumed and not checking.is_unsplit:
            decisions = counted(len(trail.standing), "decision")
            text = f"{_stopped(trail.last.reviewer, trail.last.time)}, with {decisions}."
            answers: list[Offer] = [
                ("Resume it", partial(self.step_wanted.emit, Step.REVIEW)),
                ("Start a new review", self.afresh_wanted.emit),
            ]
            yield QuestionCard("This data set has a review", f"{text} The data is the same.", answers, OFFER)
        elif others and not (trail and trail.standing):
            text = f"{_stopped(others[0].reviewer, others[0].time)}."
            answers = [("Resume it", partial(self.open_wanted.emit, others[0]))]
            if checking.checked is not None:
                text += " The data or the options are not the same now."
                answers.insert(0, ("Carry its decisions…", partial(self._carry, others[0])))
            yield QuestionCard("This data set has an earlier review", text, answers, OFFER)

    def _ways(self, names: Iterable[str]) -> list[Offer]:
        known = (name for name in names if name in self.options.controls and self.checking.scans.request)
        return [(f"{CONTROLS[name]}…", partial(self._go_to_control, name)) for name in known]

    def _go_to_control(self, name: str) -> None:
        if name == "links":
            self._add_link_files()
            return
        self.options.set_open(True)
        self.options.controls[name].setFocus()
        self._scroll_to(self.options.controls[name])

    def _scroll_to(self, widget: QWidget) -> None:
        after_layout(self, lambda: self._side.ensureWidgetVisible(widget))

    def _show_focused_card(self) -> None:
        """Bring the whole card into view, so that Return never answers a hidden question."""
        for each in filter(self._has_focus, self._side.findChildren(QuestionCard)):
            top = each.mapTo(self._side.widget() or self, QPoint()).y()
            for edge in (top + each.height(), top):
                self._side.ensureVisible(0, edge, 0, 0)

    def _has_focus(self, part: QWidget) -> bool:
        """Also while a dialog or another program is in front."""
        return part.isAncestorOf(self.window().focusWidget() or self)


def _stopped(reviewer: str, time: datetime) -> str:
    return f"{shown(reviewer, 40)} stopped on {time.astimezone():%Y-%m-%d %H:%M}"
