"""The page for a file that cannot be opened: each fault, its place, and what to do."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QScrollArea, QWidget

from inspector.base.errors import Fault, InputError
from inspector.base.words import counted, shown
from inspector.gui.widgets import WRONG, Line, button, card, column, label, panel, row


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
