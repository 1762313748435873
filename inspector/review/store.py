"""Reviews under way. Each original has a folder, named by its digest, with its copy and its journals."""

import itertools
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import filelock

from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.folders import reviews_folder
from inspector.base.output import remove_leftovers, staged_file
from inspector.review.events import BrokenTrailError, NewerFormatError
from inspector.review.journal import DamagedJournalError, Journal, ReviewHeading
from inspector.review.review import AnyReview

_HINT = "Check that folder's permissions and free space, or set INSPECTOR_HOME to another."


def journals_of(sha256: str) -> list[Journal]:
    return [Journal(path) for path in sorted((reviews_folder() / sha256).glob("[!.]*.sqlite"))]


def headings(journals: list[Journal]) -> list[ReviewHeading]:
    """Of the journals that can be read, the latest first."""
    found = []
    for journal in journals:
        with suppress(InputError, NewerFormatError):
            found.append(journal.heading())
    return sorted(found, key=lambda heading: heading.time, reverse=True)


def recent_reviews() -> list[ReviewHeading]:
    return headings([Journal(path) for path in reviews_folder().glob("*/[!.]*.sqlite")])


def tidy() -> None:
    remove_leftovers(reviews_folder())


def replace_damaged(journal: Journal, review: AnyReview) -> Path:
    """Write the journal anew from the review. Returns the copy that is kept of the damaged file."""
    names = (journal.path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
    kept = next(path for path in names if not path.exists())
    with explained_os_errors(journal.path, "recovered", _HINT):
        if not review.trail.events:
            return journal.path.rename(kept)
        with staged_file(kept) as staging:  # a copy, so that no kill finds the review without a journal
            shutil.copyfile(journal.path, staging)
        journal.create(review.trail.events, review.path, review.outcome.assets)
    return kept


class JournalWriter:
    """The one writer of a review's journal. `review` gains a new event only once that is on disk."""

    def __init__(self, review: AnyReview, journal: Journal | None = None) -> None:
        """`journal` holds the start of the review's trail, or all of it."""
        self.review, self.journal = review, journal
        self._lock: filelock.BaseFileLock | None = None
        self._stored = 0
        self._folder = reviews_folder() / review.outcome.original.sha256
        if journal is not None:
            self._stored = journal.heading().events
            with suppress(OSError):  # a store that cannot be written can still be looked at
                self._take(journal)

    @property
    def is_behind(self) -> bool:
        """The review came from an export, with events that the store lacks."""
        return self._stored < len(self.review.trail.events)

    def commit(self, review: AnyReview) -> None:
        """Store the review's new events, then adopt it. If that fails, nothing has changed."""
        events = review.trail.events
        if events:
            with explained_os_errors(reviews_folder(), "written", _HINT):
                if self.journal is None or not self.journal.path.exists():
                    self._begin(review)
                else:
                    self._take(self.journal)
                    self.journal.keep_attachments(review.attachments)
                    try:
                        self.journal.append(events, self._stored, review.path, review.outcome.assets)
                    except DamagedJournalError:
                        replace_damaged(self.journal, review)
        self.review, self._stored = review, len(events)

    def mend(self) -> None:
        """Write the journal again from memory if it was damaged or deleted while the review was open."""
        if self._lock is None or self.journal is None:
            return
        with suppress(InputError):
            if not self.journal.path.exists():
                self.commit(self.review)
            elif not self._agrees(self.journal):
                replace_damaged(self.journal, self.review)
                self._stored = len(self.review.trail.events)

    def close(self) -> None:
        self.mend()
        self._release()

    def _begin(self, review: AnyReview) -> None:
        """A new journal with the whole trail. Diverged copies of one review are numbered."""
        self._release()
        self.journal = None
        review.outcome.original.write(self._folder)
        for number in itertools.count(1):
            journal = Journal(self._folder / f"{review.trail.events[0].hash[:32]}-{number}.sqlite")
            if not journal.path.exists() and not journal.is_in_use():
                self._take(journal)
                journal.keep_attachments(review.attachments)
                journal.create(review.trail.events, review.path, review.outcome.assets)
                self.journal = journal
                return

    def _take(self, journal: Journal) -> None:
        if self._lock is not None:
            return
        lock = journal.lock()
        try:
            lock.acquire(timeout=0.2)  # another window takes it for a moment to see whether it is free
        except filelock.Timeout:
            raise refusal(
                self.review.name, "Another window has this review open.", "Continue in that window."
            ) from None
        with ExitStack() as undo:
            undo.callback(lock.release)
            if journal.path.exists() and not self._agrees(journal):
                raise refusal(self.review.name, "The stored review has changed meanwhile.", "Open it again.")
            undo.pop_all()
        self._lock = lock

    def _agrees(self, journal: Journal) -> bool:
        ours = [event.line for event in self.review.trail.events[: self._stored]]
        try:
            rows = list(journal.lines())
            return rows == ours or list(self.review.journal_lines(rows)) == ours
        except (DamagedJournalError, BrokenTrailError, NewerFormatError):
            return False

    def _release(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None
