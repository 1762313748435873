"""The open review, as the window sees it: edits go to the writer's thread, and come back stored."""

import getpass
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inspector.base.errors import InputError
from inspector.gui import settings
from inspector.gui.bars import Notice
from inspector.gui.dialogs import ask_text
from inspector.gui.worker import Job, T, Worker
from inspector.review import opening
from inspector.review.journal import ReviewHeading
from inspector.review.kind import C, Edit, S
from inspector.review.opening import Opened
from inspector.review.review import Review
from inspector.review.store import JournalWriter

_LONG_FILE = 200_000  # bytes


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class EditCallbacks:
    """What the page does around an edit. It may go on once the edit is queued, so that quick keys work."""

    queued: Callable[[], object] = _nothing
    stored: Callable[[], object] = _nothing
    refused: Callable[[], object] = _nothing  # goes back to what the edit was about


NO_CALLBACKS = EditCallbacks()


class _Signals(QObject):
    changed = Signal()


class Session(Generic[S, C]):
    """`review` is what is on disk and may be shown. Edits are made in order, each on the latest state."""

    page: QWidget  # the parent of the review's dialogs, which go when it goes

    def __init__(self, journal_writer: JournalWriter, notice: Notice, writer: Worker) -> None:
        self.journal_writer, self.notice = journal_writer, notice
        self.writer = writer  # edits, opening and export; it outlives the page
        self.viewer = Worker(writer)  # scenes, searching and sorting: give each job a topic
        self.viewer.failed.connect(notice.say_error)
        self.review: Review[S, C] = journal_writer.review
        self._signals = _Signals()
        self.changed = self._signals.changed
        self.last_reason = ""
        self.export: Path | None = None  # the one that was written last

    @property
    def state(self) -> S:
        return self.review.state

    def consult(self, work: Callable[[Job], T], done: Callable[[T], object], title: str, topic: str) -> None:
        """A job that comes after the edits made so far. Its result is dropped if the page has gone."""
        self.writer.run(work, lambda result: self.viewer.is_closed or done(result), title=title, topic=topic)

    def edit(self, make: Callable[[S], Edit[C]], then: EditCallbacks = NO_CALLBACKS) -> None:
        """`make` runs in the writer's thread."""
        self.record(lambda review, name: review.edited(make(review.state), name), then)

    def ask_reason(self, title: str, confirm: str, then: Callable[[str], object], usual: str = "") -> None:
        """Offers the `usual` reason for such a decision, or else the last one given."""

        def given(reason: str) -> None:
            if not usual:
                self.last_reason = reason
            then(reason)

        prompt = "Why? The reason goes into the trail."
        start = usual or self.last_reason
        self.with_reviewer(lambda _: ask_text(self.page, title, prompt, confirm, given, start))

    def can_undo(self) -> bool:
        """An edit that is still waiting to be stored counts too, so that quick keys work."""
        return bool(self.review.trail.standing) or not self.writer.is_idle

    def can_redo(self) -> bool:
        return bool(self.review.trail.undone) or not self.writer.is_idle

    def undo(self) -> None:
        self.record(Review.undone)

    def redo(self) -> None:
        self.record(Review.redone)

    def note(self, text: str, about: str) -> None:
        self.record(lambda review, name: review.noted(name, text, about))

    def approve(self, remark: str) -> None:
        self.record(lambda review, name: review.approved(name, remark))

    def locate(self, assets: Path) -> None:
        """Say where the pictures are now."""
        self.commit(lambda review, job: replace(review, outcome=replace(review.outcome, assets=assets)))

    def record(
        self, step: Callable[[Review[S, C], str], Review[S, C]], then: EditCallbacks = NO_CALLBACKS
    ) -> None:
        def queue(name: str) -> None:
            self.notice.clear_error()
            self.commit(lambda review, job: step(review, name), then)
            then.queued()

        self.with_reviewer(queue)

    def commit(
        self, step: Callable[[Review[S, C], Job], Review[S, C]], then: EditCallbacks = NO_CALLBACKS
    ) -> None:
        def work(job: Job) -> None:
            self.journal_writer.commit(step(self.journal_writer.review, job))
            self.publish()

        def refused(error: InputError) -> None:
            self.notice.say_error(error)
            if not self.viewer.is_closed:
                then.refused()

        self.writer.run(work, lambda _: self.viewer.is_closed or then.stored(), failed=refused)

    def publish(self) -> None:
        """Show the review as it is stored. Call this from the writer's thread."""
        review = self.journal_writer.review

        def show() -> None:
            self.review = review
            self.changed.emit()

        self.writer.post(show)

    def with_reviewer(self, then: Callable[[str], object]) -> None:
        """Call `then` with the reviewer's name, which is asked for only the first time."""
        if name := settings.text("reviewer"):
            then(name)
        else:
            ask_reviewer(self.page, then)


AnySession = Session[Any, Any]


def ask_reviewer(parent: QWidget, then: Callable[[str], object]) -> None:
    def given(name: str) -> None:
        settings.remember("reviewer", name.strip())
        then(name.strip())

    start = settings.text("reviewer")
    with suppress(OSError, KeyError):
        start = start or getpass.getuser()
    prompt = "Your name goes into the trail with each decision."
    ask_text(parent, "Who is reviewing?", prompt, "Continue", given, start)


def read_opened(job: Job, what: Path | ReviewHeading, current: JournalWriter | None) -> Opened:
    ours = None
    if current is not None:
        current.mend()
        ours = current.journal
    if isinstance(what, ReviewHeading):
        return job.call(
            opening.open_stored, what.journal, ours, long=_is_long(what.journal.path.parent / "original.json")
        )
    return job.call(opening.open_path, what, ours, long=_is_long(what))


def take_over_journal(opened: Opened, current: JournalWriter | None) -> JournalWriter:
    """The review that was open keeps its journal unless this succeeds."""
    if current is not None and current.journal == opened.journal:
        current.close()  # it takes its lock again with its next edit
    journal_writer = JournalWriter(opened.review, opened.journal)
    if journal_writer.is_behind:
        try:
            journal_writer.commit(opened.review)
        except InputError as error:
            opened.warnings.append(error.message)
    if current is not None:
        current.close()
    return journal_writer


def _is_long(path: Path) -> bool:
    try:
        return not path.is_file() or path.stat().st_size > _LONG_FILE
    except OSError:
        return False
