"""The state of a check: its split, the answers so far, and the review that they go into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inspector.base.errors import InputError
from inspector.base.holes import Answer, Hole
from inspector.data.partitions import ONE_PARTITION
from inspector.gui.page import AnyPage
from inspector.gui.session import AnySession, EditCallbacks
from inspector.gui.split.check.scan_runner import ScanRunner
from inspector.gui.worker import Worker
from inspector.review.journal import ReviewHeading
from inspector.split import suspects
from inspector.split.building.request import ScanRequest
from inspector.split.check_step.earlier import reviews_of
from inspector.split.check_step.requests import with_options
from inspector.split.check_step.scanning import Checked, Refused, checked_review
from inspector.split.format.suspects import ACCEPTED, OPEN, SuspectRecord
from inspector.split.state import SplitState
from inspector.split.summary import SplitSummary, summarise

_LARGE = 50_000  # cases; reading the samples of more belongs in the child process


@dataclass(frozen=True, eq=False)
class Standing:
    """The split with the answers so far."""

    state: SplitState
    summary: SplitSummary
    questions: Sequence[suspects.Question]

    @classmethod
    def of(cls, state: SplitState, answers: Mapping[str, bool]) -> "Standing":
        for each in state.suspects:
            if each.answer == OPEN and each.name in answers:
                state = state.after([suspects.answer(state, each.name, answers[each.name]).change])
        return cls(state, summarise(state), suspects.questions(state))


class Checking(QObject):
    """It holds a scan that is not saved yet, or the split of the open review.

    Answering a hole scans again with other options. Answering a suspect is an event of the review, and
    until there is a review the answer waits here.
    """

    read = Signal()  # `checked` or `refused` is new
    changed = Signal()
    attach_wanted = Signal(object, object)  # the Path of the saved split, and what to call with its page

    def __init__(self, parent: QObject, request: ScanRequest | None) -> None:
        super().__init__(parent)
        self.scans, self.worker = ScanRunner(self, request), Worker(self)
        self.checked: Checked | None = None
        self.refused: Refused | None = None
        self.standing: Standing | None = None
        self.page: AnyPage | None = None  # set while the open review is of this split
        self.stored_reviews: list[ReviewHeading] = []
        self.closed_holes: list[tuple[Answer, ScanRequest]] = []  # each answer, and the request before it
        self._answers: dict[str, bool] = {}
        self.scans.started.connect(self._detach)
        self.scans.ended.connect(self._take)
        self._find_stored_reviews()

    @property
    def session(self) -> AnySession | None:
        return None if self.page is None else self.page.session

    @property
    def is_ready(self) -> bool:
        return not self.scans.is_busy and (self.page is not None or self.checked is not None)

    @property
    def has_waiting_answers(self) -> bool:
        return bool(self._answers)

    @property
    def holes(self) -> Sequence[Hole]:
        return self.standing.summary.assessment.holes if self.standing else ()

    @property
    def is_unsplit(self) -> bool:
        return any(hole.kind == ONE_PARTITION for hole in self.holes)

    def is_of_this_split(self, heading: ReviewHeading) -> bool:
        return bool(self.checked and heading.journal.path.parent.name == self.checked.outcome.original.sha256)

    def show_review(self, page: AnyPage) -> None:
        """Take the split from an open review, with no scan."""
        self.page, review = page, page.session.review
        is_long = len(review.state.split) > _LARGE
        self.worker.run(
            lambda job: job.call(checked_review, review.outcome, review.path, long=is_long),
            self._take,
            topic="facts",
        )

    def change(self, change: Callable[[ScanRequest], ScanRequest]) -> None:
        """Scan again with other options."""
        assert self.scans.request is not None
        try:
            self.scans.ask(change(self.scans.request))
        except InputError as error:
            self._detach()
            self.stop()
            self._take(Refused(error, (), 1))

    def stop(self) -> None:
        self.scans.stop()
        self.worker.cancel_topic("standing")
        self.checked = self.standing = None
        self.changed.emit()

    def close_hole(self, answer: Answer) -> None:
        assert self.scans.request is not None
        self.closed_holes.append((answer, self.scans.request))
        self.change(lambda old: with_options(old, answer.options))

    def reopen_hole(self) -> None:
        self.scans.ask(self.closed_holes.pop()[1])

    def answer(self, name: str, accept: bool) -> None:
        if (session := self.session) is None:
            self._answers[name] = accept
            self.judge()
        else:
            session.edit(lambda state: suspects.answer(state, name, accept))

    def undo_of(self, name: str) -> Callable[[], object] | None:
        """What takes an answer back. In a review, that works only while it is the latest decision."""

        def forget() -> None:
            self._answers.pop(name, None)
            self.judge()

        if name in self._answers or (session := self.session) is None:
            return forget
        trail = session.review.trail
        is_answer = bool(trail.standing) and trail.events[trail.standing[-1]].action == suspects.ANSWER
        is_latest = is_answer and session.review.change_of(trail.standing[-1]).answers[0].name == name
        return session.undo if is_latest else None

    def judge(self) -> None:
        def take(standing: Standing) -> None:
            self.standing = standing
            self.changed.emit()

        if self.checked is not None:
            state, answers = (
                self.session.state if self.session else self.checked.outcome.first,
                dict(self._answers),
            )
            self.worker.run(lambda job: Standing.of(state, answers), take, topic="standing")

    def with_page(self, then: Callable[[AnyPage], object]) -> None:
        """Save the split and open its review, unless that is open, and record the answers that wait."""

        def attached(checked: Checked, page: AnyPage) -> None:
            if checked is self.checked and self.is_ready:
                self.page = page
                self.judge()
                self._record_answers(page, then)

        if self.page is not None:
            self._record_answers(self.page, then)
        elif (checked := self.checked) is not None:
            self.worker.run(
                lambda job: checked.save(),
                lambda path: self.attach_wanted.emit(path, partial(attached, checked)),
                topic="save",
                failed=lambda error: self._take(Refused(error, checked.columns, checked.folds)),
            )

    def _record_answers(self, page: AnyPage, then: Callable[[AnyPage], object]) -> None:
        still_open = {each.name for each in page.session.state.suspects if each.answer == OPEN}
        if (name := next((name for name in self._answers if name in still_open), None)) is None:
            self._answers = {}
            then(page)
        else:
            accept, rest = self._answers[name], EditCallbacks(stored=lambda: self._record_answers(page, then))
            page.session.edit(lambda state: suspects.answer(state, name, accept), rest)

    def _detach(self) -> None:
        """A new scan gives another split, which starts with the answers of the review before."""
        self.worker.cancel_topic("facts")
        if (session := self.session) is not None:
            self._answers |= {each.name: each.answer == ACCEPTED for each in answered(session.state)}
            self.page = None
            self._find_stored_reviews()
        self.refused = None
        self.changed.emit()

    def _take(self, result: Checked | Refused) -> None:
        self.checked, self.refused = (result, None) if isinstance(result, Checked) else (None, result)
        if self.refused is not None:
            self.worker.cancel_topic("standing")
            self.standing = None
        self.read.emit()
        self.judge()
        self._resume_if_same()
        self.changed.emit()

    def _find_stored_reviews(self) -> None:
        def take(reviews: list[ReviewHeading]) -> None:
            self.stored_reviews = reviews
            self._resume_if_same()
            self.changed.emit()

        if self.scans.request and isinstance(source := self.scans.request.reading.cases, Path):
            self.worker.run(lambda job: reviews_of(source), take, topic="stored")

    def _resume_if_same(self) -> None:
        """A review of this very split is opened at once, so that the questions are those that it has left."""
        if self.is_ready and self.page is None and any(map(self.is_of_this_split, self.stored_reviews)):
            self.with_page(lambda _: None)


def answered(state: SplitState) -> list[SuspectRecord]:
    """The suspects that were answered by an event, and not by an option of the scan."""
    were_open = {each.name for each in state.split.metadata.suspects if each.answer == OPEN}
    return [each for each in state.suspects if each.name in were_open and each.answer != OPEN]
