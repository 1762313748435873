"""The list of recent reviews. The store has their events, and the settings have how each was last seen."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from PySide6.QtCore import Qt, Signal

from inspector.base.folders import imports_folder
from inspector.base.verdict import Status
from inspector.base.words import counted, sentence
from inspector.drawing.palette import Ink
from inspector.gui import settings
from inspector.gui.check_step import SIGNS
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.review.events import EXPORT, encodable
from inspector.review.journal import Journal, ReviewHeading
from inspector.review.review import AnyReview
from inspector.review.source import plain_name

NEW_SPLIT_NOTE = "A new split was drawn and written."
_MAX_VISITS = 100


class Visit(msgspec.Struct, frozen=True):
    """A review as it was when the window left it."""

    place: str  # of the data set
    status: Status
    verdict: str
    progress: str
    events: int


def remember_visit(review: AnyReview, journal: Journal | None) -> None:
    trail, verdict = review.trail, review.verdict
    progress = counted(len(trail.standing), "decision") if trail.standing else "No decisions"
    if trail.last is not None:
        progress = "Finished" if trail.last.action == EXPORT else progress
        progress = "Split anew" if trail.last.reason == NEW_SPLIT_NOTE else progress
    place = review.kind.find_dataset(review.outcome, review.path) or review.path
    words = encodable(sentence(verdict.text)[:-1].removeprefix("Leaks: "))
    visit = Visit(encodable(str(place)), verdict.status, words, progress, len(trail.events))
    key = _key(journal.path if journal else review.path)
    visits = [(key, visit), *(each for each in _visits().items() if each[0] != key)]
    settings.remember("visits", msgspec.json.encode(dict(visits[:_MAX_VISITS])).decode())


def recent_files() -> list[tuple[str, Path]]:
    """A title for each path that was opened lately."""
    visits = _visits()
    return [
        (f"{plain_name(path.name)}  {_folder(path, visits.get(_key(path)))}", path)
        for path in settings.recent_paths()
    ]


class RecentTable(Table):
    """Reviews under way, then data that was only looked at. One click opens a row."""

    chosen = Signal(object)  # a ReviewHeading or a Path

    def __init__(self, empty: str) -> None:
        columns = [Column("Name", 160), Column("Verdict", 390), Column("Progress", 150), Column("When", 120)]
        super().__init__("Recent reviews and files", [*columns, Column("Folder")], empty)
        self._entries: list[ReviewHeading | Path] = []
        self._visits: dict[str, Visit] = {}
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.row_activated.connect(lambda row: self.chosen.emit(self._entries[row]))
        self.clicked.connect(lambda index: self.row_activated.emit(index.row()))

    def show_recent(self, reviews: Sequence[ReviewHeading], paths: Sequence[Path] = ()) -> None:
        reviewed, self._visits = {review.path for review in reviews}, _visits()
        self._entries = [*reviews, *(path for path in paths if path not in reviewed)]
        self.set_rows(len(self._entries), self._cells)

    def _cells(self, row: int) -> list[Cell | str]:
        entry = self._entries[row]
        if isinstance(entry, Path):
            name, path, when, visit = plain_name(entry.name), entry, "", self._visits.get(_key(entry))
            progress, is_current = "No decisions", True
        else:
            name, path, when = entry.name, entry.path, f"{entry.time.astimezone():%Y-%m-%d %H:%M}"
            visit = self._visits.get(_key(entry.journal.path))
            # A window that was killed has stored its events, but not how it left the review.
            is_current = visit is not None and visit.events == entry.events
            progress = f"{visit.progress if visit and is_current else 'Under way'}, {entry.reviewer}"
        verdict = Cell("")
        if visit and is_current:
            verdict = Cell(visit.verdict, icon=icon(*SIGNS[visit.status]), tip=visit.verdict)
        return [name, verdict, progress, Cell(when, Ink.MUTED), Cell(_folder(path, visit), Ink.MUTED)]


def _folder(path: Path, visit: Visit | None) -> str:
    """The program's own folder of scans means nothing to the user."""
    folder = (Path(visit.place) if visit else path).parent
    return "" if folder == imports_folder() else str(folder)


def _key(path: Path) -> str:
    return encodable(str(path))


def _visits() -> dict[str, Visit]:
    try:
        return msgspec.json.decode(settings.text("visits"), type=dict[str, Visit])
    except msgspec.DecodeError:
        return {}
