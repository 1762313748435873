"""Starting Qt: for the window, and for pictures made without one."""

import gc
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from inspector.base.output import STOP_SIGNALS
from inspector.base.written import DRAWING_MARK
from inspector.drawing.scene import Scene
from inspector.gui.surface import whole_image
from inspector.kinds import KINDS

if TYPE_CHECKING:
    from inspector.gui.window import Window


def run_window(paths: Sequence[Path], without_a_window: str) -> int:
    """`without_a_window` is the advice for when Qt cannot start."""
    from inspector.gui.dialogs import WINDOW_FRAME
    from inspector.gui.widgets import WRONG
    from inspector.gui.window import Window

    application = _start_qt(without_a_window)
    application.setApplicationName("Graph Inspector")
    application.setDesktopFileName("graph-inspector")
    window = Window()
    prepare(window)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(error)
        last_line = str(error).strip().rpartition("\n")[2]
        window.notice.say(
            f"A fault in the program: {kind.__name__}: {last_line} Your decisions are saved.", WRONG
        )

    sys.excepthook = report
    # Closing cancels an export and clears away what it began. The collector's timer lets Python see a signal.
    for number in (signal.SIGINT, *STOP_SIGNALS):
        signal.signal(number, lambda number, _: _stop(window, number))
    room = window.screen().availableSize()
    if window.width() >= room.width() or window.height() + WINDOW_FRAME.height() > room.height():
        window.showMaximized()
    else:
        window.show()
    if paths:
        window.open_paths(paths)
    return application.exec()


def _stop(window: "Window", number: int) -> None:
    """In a later round of the event loop, since a signal can arrive in the middle of anything."""

    def close() -> None:
        window.quit_now()
        QApplication.exit(128 + number)

    signal.signal(number, signal.SIG_DFL)  # a second one ends the program at once
    QTimer.singleShot(0, close)


def _start_qt(advice: str) -> QApplication:
    """Qt aborts when it cannot reach a display, so its messages are caught and shown with advice."""
    said: list[str] = []

    def listen(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            cause = "The window cannot open: Qt found no display that it can use."
            print(cause, *said, advice, sep="\n", file=sys.stderr)
            os._exit(2)
        said.append(f"  {message.strip()}")

    qInstallMessageHandler(listen)
    application = QApplication(["inspector"])
    qInstallMessageHandler(None)
    return application


def prepare(window: "Window") -> None:
    """Keep imports, the GIL and garbage collection from stalling the window's thread."""
    window.writer.warm_up("inspector.review.opening")
    for kind in KINDS.values():  # an import holds the GIL, so none is left for later
        importlib.import_module(f"inspector.gui.{kind.package}.page")
    for module in (
        "inspector.gui.split.check.page",
        "inspector.gui.split.importing.dialog",
        "scipy.sparse.csgraph",
    ):
        importlib.import_module(module)
    sys.setswitchinterval(0.00005)  # a repaint takes the GIL hundreds of times
    gc.freeze()  # a full collection need not walk the libraries
    gc.disable()  # it could run in any thread, and only this one may destroy a widget
    collector = QTimer(window, interval=250)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    """Collect garbage as Python would have done by itself, but always in the window's thread."""
    due = [count > limit > 0 for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else int(due[1]))


def png_bytes(scene: Scene, width: int, height: int) -> bytes:
    """Needs no display."""
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["inspector"])
    buffer = QBuffer()
    image = whole_image(scene, width, height, 2)
    image.setText("Comment", DRAWING_MARK)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
