"""The pages without a review: the welcome page, and the faults of a file that cannot be opened."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from inspector.base.arrays import Floats
from inspector.base.errors import Fault, InputError
from inspector.base.folders import RESOURCES
from inspector.base.words import counted, shown
from inspector.drawing.paint import paint
from inspector.drawing.scene import Camera, Radius, Scene, bounds_of
from inspector.gui.actions import Actions
from inspector.gui.recent import RecentTable
from inspector.gui.spelling import in_window
from inspector.gui.surface import QtSurface
from inspector.gui.theme import application_icon
from inspector.gui.widgets import WRONG, Line, button, card, column, label, panel, row
from inspector.kinds import KINDS, KindEntry, part_of

_FRAME, _FAULT = 190, 80  # heights on the page of faults
MARK_SIZE = Radius(1, most=5.5)


class Welcome(QWidget):
    """The Open step."""

    chosen = Signal(object)  # a ReviewHeading or a Path

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(52, 52))
        promise = label(
            "See what is wrong in your evaluation data, fix it, and keep a record of each fix.", "muted"
        )
        title = row(logo, column(label("Graph Inspector", "title"), promise, spacing=0), None, spacing=14)
        self.main_button = actions.button("open-folder", "primary")
        self.main_button.setProperty("large", True)
        others = (actions.button(name, "quiet") for name in ("open", "import", "generate"))
        self.drop_place = panel(
            column(
                None,
                row(None, self.main_button, None),
                row(
                    None,
                    label("or drop its folder or its table here. Your files are only read.", "muted"),
                    None,
                ),
                None,
                row(None, *others, None),
                margin=12,
            ),
            "drop",
        )
        self.drop_place.setMinimumHeight(150)
        self.drop_place.setMaximumHeight(260)
        self.recent = RecentTable("Your reviews will be listed here.")
        self.recent.chosen.connect(self.chosen)
        recent = card(label("Recent", "heading"), self.recent, margin=12, spacing=2)
        recent.setMaximumHeight(380)
        examples = row(*((self._example(kind), 1) for kind in KINDS.values()), spacing=12)
        content = panel(column(None, title, (self.drop_place, 20), (recent, 20), examples, None, spacing=12))
        content.setMaximumWidth(1040)
        self.setLayout(row(None, (content, 100), None))

    def _example(self, entry: KindEntry) -> QFrame:
        kind, title, text, path = entry.name, entry.title, entry.purpose, entry.example
        opener = button("Open example", lambda: self.chosen.emit(RESOURCES / "examples" / path), "link")
        opener.setObjectName(f"example-{kind}")
        opener.setAccessibleName(f"Open the example of {title.lower()}")
        heading = row(label(title, "strong"), None, opener)
        words = column(heading, label(text, "small", wrap=True), None, spacing=2)
        return card(row(Illustration(kind), (words, 1), spacing=10), margin=10)


class Illustration(QWidget):
    def __init__(self, kind: str) -> None:
        super().__init__()
        points, layers = part_of(f"gui.{KINDS[kind].package}", "illustration")()
        self._scene = Scene(bounds_of(points, 0.1), layers)
        self.setFixedSize(120, 72)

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
        check: Callable[[], object],
    ) -> None:
        super().__init__()
        self.error = error
        count = counted(error.total, "fault")
        if error.total > len(error.faults):
            count += f", of which the first {len(error.faults)} are listed"
        self.back = button(back, go_back, "primary")
        self.retry = button("Try again", retry, icon_name="refresh")
        copy = button("Copy the list", lambda: QGuiApplication.clipboard().setText(in_window(error.message)))
        title = Line(f"{shown(name, 60)} cannot be opened", "title")
        title.setProperty("tone", WRONG)
        faults = QScrollArea()
        faults.setAccessibleName("Faults")
        faults.setWidgetResizable(True)
        faults.setWidget(panel(column(*map(_entry, error.faults), None, spacing=12)))
        other = button("Check a data set…", check, icon_name="magnify")
        where = Line(f"{count}{f' in {error.file}' if error.file else ''}. Nothing was changed.", "muted")
        content = card(
            title, where, (faults, 1), row(self.back, self.retry, other, copy, None), margin=22, spacing=12
        )
        content.setMaximumWidth(980)
        content.setMaximumHeight(_FRAME + _FAULT * len(error.faults))
        self.setLayout(column((row(None, (content, 100), None), 100), None, margin=12))


def _entry(fault: Fault) -> QWidget:
    place = Line(fault.place or "The file", "strong")
    place.setFixedWidth(170)
    words = column(label(fault.cause, wrap=True), label(fault.hint, "muted", wrap=True), spacing=1)
    return panel(row(column(place, None), (words, 1)))
