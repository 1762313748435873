"""The strips that tell what is going on: a notice, and a job's progress."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar, QWidget

from inspector.base.errors import InputError
from inspector.gui.spelling import in_window
from inspector.gui.widgets import WRONG, Line, button, icon_button, label, row, set_look
from inspector.gui.worker import Worker

Offer = tuple[str, Callable[[], object]]


class Notice(QFrame):
    """One message, with buttons for what can be done about it. Hidden until there is one."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row(spacing=2)
        self._buttons: list[QWidget] = []
        self._is_error = False
        layout = row((self.message, 1), self._offers, icon_button("close", "Dismiss", self.hide))
        layout.setContentsMargins(12, 3, 4, 3)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, tone: str = "", offers: Sequence[Offer] = ()) -> None:
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = [button(name, run, "quiet") for name, run in offers]
        for offer in self._buttons:
            self._offers.addWidget(offer)
        text = in_window(text)
        self.message.setText(text if len(text) < 700 else text[:700] + "…")
        self._is_error = False
        set_look(self, tone=tone)
        self.show()

    def say_error(self, error: InputError) -> None:
        self.say_for_now(error.message, WRONG)

    def say_for_now(self, text: str, tone: str) -> None:
        """The next action clears it, as it does an error."""
        self.say(text, tone)
        self._is_error = True

    def clear_error(self) -> None:
        """An error is about the last action, and would mislead after the next."""
        if self._is_error:
            self._is_error = False
            self.hide()


class ProgressLine(QWidget):
    """A bar, and the stage that a job has reached."""

    def __init__(self) -> None:
        super().__init__()
        self.stage, self._bar = Line(role="muted"), QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(220)
        self.setLayout(row(self._bar, (self.stage, 1), spacing=12))

    def show_progress(self, stage: str, fraction: float | None) -> None:
        self.stage.setText(stage)
        self._bar.setRange(0, 0 if fraction is None else 1000)
        self._bar.setValue(round((fraction or 0) * 1000))


class Busy(QFrame):
    """The title and progress of a worker's job, with Cancel. Hidden while it has none."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._title, self._progress = Line(role="strong"), ProgressLine()
        self.cancel = button("Cancel", worker.cancel_all, "quiet")
        layout = row(self._title, (self._progress, 1), self.cancel, spacing=12)
        layout.setContentsMargins(12, 3, 4, 3)
        self.setLayout(layout)
        self.hide()
        worker.busy_changed.connect(self._show_title)
        worker.progressed.connect(self._progress.show_progress)
        # An edit cannot be cancelled and is usually quick, so it shows as busy only after a moment.
        self._slow = QTimer(self, singleShot=True, interval=150)
        self._slow.timeout.connect(self._show_saving)
        worker.idle_changed.connect(self._watch)

    def _watch(self, is_idle: bool) -> None:
        if is_idle:
            self._slow.stop()
            self.hide()
        else:
            self._slow.start()

    def _show_saving(self) -> None:
        if self.isHidden() and QApplication.activeModalWidget() is None:
            self._show_title("Saving")
            self.cancel.hide()

    def _show_title(self, title: str) -> None:
        self.cancel.show()
        self._title.setText(title)
        self._progress.show_progress("", None)
        self.setVisible(bool(title))
