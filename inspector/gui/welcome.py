"""The pages without a review: the welcome page, and the faults of a file that cannot be opened."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from inspector.base.arrays import Floats
from inspector.base.errors import Fault, InputError
from inspector.base.folders import RESOURCES
from inspector.base.words import counted, shown
from inspector.drawing.paint import paint
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Camera, Radius, Scene, bounds_of
from inspector.gui.actions import Actions
from inspector.gui.surface import QtSurface
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import application_icon, icon
from inspector.gui.widgets import WRONG, Line, button, card, column, label, panel, row
from inspector.kinds import KINDS, KindEntry, part_of
from inspector.review.journal import ReviewHeading

MARK_SIZE = Radius(1, most=7.5)


class RecentTable(Table):
    """Reviews under way, then files that were only looked at."""

    chosen = Signal(object)  # a Heading or a Path

    def __init__(self, empty: str) -> None:
        columns = [Column("Name", 210), Column("Review", 250), Column("When", 130), Column("Folder")]
        super().__init__("Recent reviews and files", columns, empty)
        self._entries: list[ReviewHeading | Path] = []
        self.row_activated.connect(lambda row: self.chosen.emit(self._entries[row]))

    def show_recent(self, reviews: Sequence[ReviewHeading], paths: Sequence[Path] = ()) -> None:
        reviewed = {review.path for review in reviews}
        self._entries = [*reviews, *(path for path in paths if path not in reviewed)]
        self.set_rows(len(self._entries), self._cells)

    def _cells(self, row: int) -> list[Cell | str]:
        entry = self._entries[row]
        if isinstance(entry, Path):
            name = Cell(entry.name, icon=icon("file-outline"))
            return [name, Cell("No decisions", Ink.MUTED), "", Cell(str(entry.parent), Ink.MUTED)]
        return [
            Cell(entry.name, icon=icon("file-edit-outline", Ink.PRIMARY)),
            f"{counted(entry.events, 'event')}, last by {entry.reviewer}",
            Cell(f"{entry.time.astimezone():%Y-%m-%d %H:%M}", Ink.MUTED),
            Cell(str(entry.path.parent), Ink.MUTED),
        ]


class Welcome(QWidget):
    chosen = Signal(object)  # a Heading or a Path

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(64, 64))
        promise = label("See what is wrong in your evaluation data, fix it, and hand on the trail.", "muted")
        title = row(logo, column(label("Graph Inspector", "hero"), promise, spacing=0), None, spacing=16)
        starts = row(
            actions.button("open", "primary"),
            *(actions.button(name) for name in ("open-folder", "import", "generate")),
            label("or drop files here", "muted"),
            None,
        )
        self.recent = RecentTable("Reviews under way will be listed here.")
        self.recent.chosen.connect(self.chosen)
        self.recent.clicked.connect(lambda index: self.recent.row_activated.emit(index.row()))
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        recent = card(label("Recent", "heading"), self.recent, margin=14, spacing=4)
        recent.setMaximumHeight(330)
        examples = row(*((self._example(kind), 1) for kind in KINDS.values()), spacing=12)
        content = panel(column(None, title, starts, examples, (recent, 8), None, spacing=14))
        content.setMaximumWidth(980)
        self.setLayout(row(None, (content, 100), None))

    def _example(self, entry: KindEntry) -> QFrame:
        kind, title, text, path = entry.name, entry.title, entry.purpose, entry.example
        opener = button("Open example", lambda: self.chosen.emit(RESOURCES / "examples" / path), "quiet")
        opener.setObjectName(f"example-{kind}")
        opener.setAccessibleName(f"Open the example of {title.lower()}")
        heading = row(label(title, "heading"), None, opener)
        return card(Illustration(kind), heading, label(text, "muted", wrap=True), margin=14, spacing=4)


class Illustration(QWidget):
    def __init__(self, kind: str) -> None:
        super().__init__()
        points, layers = part_of(f"gui.{KINDS[kind].package}", "illustration")()
        self._scene = Scene(bounds_of(points, 0.1), layers)
        self.setFixedHeight(104)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint(self._scene, Camera.fitting(self._scene, self.width(), self.height()), QtSurface(painter))


def between(points: Floats, *pairs: tuple[int, int]) -> Floats:
    return points.take(pairs, axis=0).reshape(-1, 4)


class FaultsPage(QWidget):
    def __init__(
        self,
        error: InputError,
        name: str,
        back: str,
        go_back: Callable[[], object],
        retry: Callable[[], object],
    ) -> None:
        super().__init__()
        self.error = error
        count = counted(error.total, "fault")
        if error.total > len(error.faults):
            count += f", of which the first {len(error.faults)} are listed"
        self.back = button(back, go_back, "primary")
        self.retry = button("Try again", retry, icon_name="refresh")
        copy = button("Copy the list", lambda: QGuiApplication.clipboard().setText(str(error)))
        title = Line(f"{shown(name, 60)} cannot be opened", "title")
        title.setProperty("tone", WRONG)
        faults = QScrollArea()
        faults.setAccessibleName("Faults")
        faults.setWidgetResizable(True)
        faults.setWidget(panel(column(*map(_entry, error.faults), None, spacing=12)))
        where = Line(f"{count}{f' in {error.file}' if error.file else ''}. Nothing was changed.", "muted")
        content = card(
            title, where, (faults, 1), row(self.back, self.retry, copy, None), margin=22, spacing=12
        )
        content.setMaximumWidth(980)
        self.setLayout(row(None, (content, 100), None, margin=12))


def _entry(fault: Fault) -> QWidget:
    place = Line(fault.place or "The file", "strong")
    place.setFixedWidth(170)
    words = column(label(fault.cause, wrap=True), label(fault.hint, "muted", wrap=True), spacing=1)
    return panel(row(column(place, None), (words, 1)))
