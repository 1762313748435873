"""A dialog that writes: first its choices, then the progress, and then what was written."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from inspector.base.errors import InputError
from inspector.drawing.palette import Ink
from inspector.gui.bars import Notice, Offer, ProgressLine
from inspector.gui.destinations import show_outside
from inspector.gui.dialogs import Dialog, ask_to_stop
from inspector.gui.theme import icon
from inspector.gui.widgets import WRONG, Part, after_layout, button, column, label, panel, row, scrolling
from inspector.gui.worker import Job, Worker

_WIDTH = 760
_AROUND = 170  # pixels for the title bar, the heading and the buttons


class WritingDialog(Dialog):
    """Its main button calls `write`. Closing it during the write asks first."""

    def __init__(self, parent: QWidget, title: str, worker: Worker) -> None:
        super().__init__(parent, title, "Write")
        self.worker, self.is_done, self.is_open = worker, False, True
        self.problem, self.failure, self.said = (
            label(tone=WRONG, wrap=True),
            Notice(),
            label(role="small", wrap=True),
        )
        self.said.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._progress, self._results = ProgressLine(), column(spacing=10)
        self._job: Job | None = None
        self._progress.hide()
        self.said.hide()
        worker.progressed.connect(self._progress.show_progress)
        self.finished.connect(self._note_closed)
        if window := parent.window():
            QShortcut(QKeySequence("Ctrl+Q"), self, window.close)

    @property
    def is_writing(self) -> bool:
        return self._job is not None

    def lay_out(self, top: Part, *choices: Part) -> None:
        """`top` stays when the results take the place of the choices."""
        self._choices = panel(column(*choices, spacing=12))
        self._body = panel(column(top, self.failure, self._results, self._choices, None, spacing=10))
        self._area = scrolling(self._body)
        self.set_body(self._area, self.problem, self.said, footer=(row((self._progress, 100), None), 1))
        self.setFixedWidth(_WIDTH)

    def write(self) -> None:
        """Call `start`."""
        raise NotImplementedError

    def accept(self) -> None:
        if self.is_done:
            super().accept()
        elif self.confirm.isEnabled():
            self.write()

    def reject(self) -> None:
        if self.is_writing:
            ask_to_stop(self, "Stop writing", self.stop)
        else:
            super().reject()

    def start(self, work: Callable[[Job], object], failed: Callable[[InputError], object]) -> None:
        def fail(error: InputError) -> None:
            self.stop()
            failed(error)
            self.fit()

        self._job = self.worker.run(work, lambda _: self._end(), topic="write", failed=fail)
        self.failure.hide()
        self._progress.show_progress("Starting", None)
        self._show_state()
        self.cancel.setFocus()

    def stop(self) -> None:
        if self._job is not None:
            self.worker.cancel(self._job)
            self._job = None
            self._show_state()

    def add_result(self, title: str, text: str, offers: Sequence[Offer]) -> None:
        """One folder is written. It is shown at once, since it stays even if the rest fails."""
        sign = QLabel()
        sign.setPixmap(icon("check-circle", Ink.GOOD).pixmap(22, 22))
        words = label(text, "muted", wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = row(*(button(name, run) for name, run in offers), None)
        body = column(label(title, "strong"), words, buttons, spacing=6)
        result = panel(row(column(sign, None), (body, 1), margin=12, spacing=10), "card")
        self._results.insertWidget(0, result)
        result.show()  # or its height would not count yet
        self.fit()

    def show_path(self, path: Path) -> None:
        self.said.setText(show_outside(path))
        self.said.show()
        self.fit()

    def show_problem(self, problem: str) -> None:
        """Why it cannot write as the choices stand, or an empty text."""
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem) and not self.is_done)
        self.confirm.setEnabled(self.is_done or not (problem or self.is_writing))
        self.fit()

    def fit(self) -> None:
        """As high as its contents. They scroll if a small screen has no room for them."""
        if layout := self.layout():
            for each in self.findChildren(QLayout):
                each.invalidate()
            for widget in self.findChildren(QWidget):
                widget.updateGeometry()
            # With room for a scroll bar, or one that is there would keep itself needed.
            wanted = self._body.heightForWidth(_WIDTH - 2 * layout.contentsMargins().left() - 14)
            self._area.setFixedHeight(min(wanted, max(self.screen().availableSize().height() - _AROUND, 300)))
            layout.activate()
            self.resize(self.width(), self.heightForWidth(self.width()))
            room = self.screen().availableGeometry()
            if self.isVisible() and (excess := self.frameGeometry().bottom() - room.bottom()) > 0:
                self.move(self.x(), max(self.y() - excess, room.top()))

    def reveal(self, part: QWidget) -> None:
        """Make room for a part that has grown, and scroll to it if the screen is too small."""
        self.fit()
        after_layout(self, lambda: self._area.ensureWidgetVisible(part, 0, 0))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fit()
        if parent := self.parentWidget():
            self.move(parent.window().geometry().center() - self.rect().center())

    def _end(self) -> None:
        self._job, self.is_done = None, True
        self._show_state()
        self._choices.hide()
        self.cancel.hide()
        self.name_confirm("Done")
        self.confirm.setFocus()
        self.fit()

    def _show_state(self) -> None:
        self._choices.setEnabled(not self.is_writing)
        self._progress.setVisible(self.is_writing)
        self.cancel.setText("Stop" if self.is_writing else "Cancel")
        self.show_problem(self.problem.text())

    def _note_closed(self) -> None:
        self.is_open = False
        self.stop()
