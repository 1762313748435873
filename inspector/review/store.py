"""Reviews under way. Each original has a folder, named by its digest, with its copy and its journals."""

import itertools
from contextlib import suppress
from pathlib import Path

import filelock

from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.folders import reviews_folder
from inspector.review.events import NewerFormatError
from inspector.review.journal import DamagedJournalError, Heading, Journal
from inspector.review.review import AnyReview

_HINT = "Check that folder's permissions and room, or set INSPECTOR_HOME to another."


def journals_of(sha256: str) -> list[Journal]:
    return [Journal(path) for path in sorted((reviews_folder() / sha256).glob("[!.]*.sqlite"))]


def headings(journals: list[Journal]) -> list[Heading]:
    """Of the journals that can be read, the latest first."""
    found = []
    for journal in journals:
        with suppress(InputError, NewerFormatError):
            found.append(journal.heading())
    return sorted(found, key=lambda heading: heading.time, reverse=True)


def recent_reviews() -> list[Heading]:
    return headings([Journal(path) for path in reviews_folder().glob("*/[!.]*.sqlite")])


def set_aside(journal: Journal) -> Path:
    """Keep a damaged journal where no review is looked for."""
    names = (journal.path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
    with explained_os_errors(journal.path, "renamed", _HINT):
        return journal.path.rename(next(path for path in names if not path.exists()))


class Keeper:
    """The one writer of a review. `review` never runs ahead of the disk by an event of its making."""

    def __init__(self, review: AnyReview, journal: Journal | None = None) -> None:
        """`journal` holds the start of the review's trail, or all of it."""
        self.review, self.journal = review, journal
        self._lock: filelock.BaseFileLock | None = None
        self._stored = 0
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
        events, places = review.trail.events, (review.path, review.outcome.assets)
        if events:
            with explained_os_errors(reviews_folder(), "written", _HINT):
                if self.journal is None or not self.journal.path.exists():
                    self._begin(review)
                else:
                    self._take(self.journal)
                    try:
                        self.journal.append(events[self._stored :], *places)
                    except DamagedJournalError:
                        set_aside(self.journal)
                        self._begin(review)
        self.review, self._stored = review, len(events)

    def close(self) -> None:
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def _begin(self, review: AnyReview) -> None:
        """A new journal with the whole trail. Diverged copies of one review are numbered."""
        self.close()
        self.journal = None
        folder = reviews_folder() / review.outcome.original.sha256
        review.outcome.original.write(folder)
        for number in itertools.count(1):
            journal = Journal(folder / f"{review.trail.events[0].hash[:32]}-{number}.sqlite")
            if not journal.path.exists() and not journal.is_in_use():
                self._take(journal)
                journal.create(review.trail.events, review.path, review.outcome.assets)
                self.journal = journal
                return

    def _take(self, journal: Journal) -> None:
        if self._lock is not None:
            return
        lock = journal.lock()
        try:
            lock.acquire()
        except filelock.Timeout:
            raise refusal(self.review.name, "Another window has this review open.", "Go on there.") from None
        self._lock = lock
        ours = [event.line for event in self.review.trail.events[: self._stored]]
        if journal.path.exists() and list(journal.lines()) != ours:
            self.close()
            raise refusal(self.review.name, "Another window has changed this review.", "Open it again.")
