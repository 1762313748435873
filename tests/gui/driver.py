"""Working the window as a person does: clicks, keys, and waiting for it to settle."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

from inspector.gui.window import Window
from inspector.gui.worker import Worker

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 120_000


class Driver:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, Window()
        self.window.show()
        self.settle()

    @property
    def page(self):
        return self.window.page

    @property
    def dialog(self):
        """The dialog on top, or None."""
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return QApplication.activeModalWidget() or (shown[-1] if shown else None)

    @property
    def notice(self):
        return self.window.notice.message.text() if self.window.notice.isVisible() else ""

    def close(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.close()
        self.__init__(self.qtbot)

    def settle(self):
        def is_idle():
            for _ in range(3):
                QApplication.processEvents()
            return all(worker.is_idle for worker in self.window.findChildren(Worker))

        # The last result may have come in the last round, and then its layout is still to be done.
        self.qtbot.waitUntil(lambda: is_idle() and is_idle(), timeout=PATIENCE)
        top = self.dialog or self.window
        if QApplication.activeWindow() is not top:  # no window manager does it here
            top.activateWindow()
            QTest.qWaitForWindowActive(top)
            QApplication.processEvents()

    def drop(self, *paths, wait=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        details = Qt.DropAction.CopyAction, data, LEFT, PLAIN
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(9, 9).toPoint(), *details))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(9, 9), *details))
        if wait:
            self.settle()
        return self.page

    def press(self, *sequences, wait=True):
        """`press("Ctrl+Z", "1")`, to whatever has the focus."""
        for sequence in sequences:
            keys = QKeySequence(sequence)[0]
            QTest.keyClick(QApplication.focusWidget() or self.window, keys.key(), keys.keyboardModifiers())
            if wait:
                self.settle()

    def type(self, text):
        """Replaces what the field with the focus holds."""
        field = QApplication.focusWidget()
        QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        for letter in str(text):
            if letter.isascii():
                QTest.keyClicks(field, letter)
            else:
                QTest.sendKeyEvent(QTest.KeyAction.Click, field, Qt.Key.Key_unknown, letter, PLAIN)
        self.settle()

    def answer(self, text):
        self.type(text)
        self.press("Return")

    def choose_path(self, path):
        """In the open file dialog."""
        assert isinstance(self.dialog, QFileDialog)
        self.dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.dialog.accept()
        self.settle()

    def click(self, widget, point=None, modifiers=PLAIN):
        """A widget, or the visible button with this object name or text."""
        if isinstance(widget, str):
            buttons = (self.dialog or self.window).findChildren(QAbstractButton)
            (widget,) = [b for b in buttons if b.isVisible() and widget in (b.objectName(), b.text())]
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifiers, widget.rect().center() if point is None else point)
        self.settle()

    def click_row(self, table, row, modifiers=PLAIN):
        index = table.model().index(row, 0)
        table.scrollTo(index)
        self.click(table.viewport(), table.visualRect(index).center(), modifiers)

    def click_item(self, canvas, item, modifiers=PLAIN):
        self.click(canvas, canvas.point_of(item).toPoint(), modifiers)

    def menu(self, title, text):
        bar = self.window.menuBar()
        (entry,) = [action for action in bar.actions() if action.text() == f"&{title}"]
        QTest.mouseClick(bar, LEFT, PLAIN, bar.actionGeometry(entry).center())
        menu = QApplication.activePopupWidget()
        (action,) = [action for action in menu.actions() if action.text() == text]
        self.click(menu, menu.actionGeometry(action).center())

    def tick(self, box, is_wanted=True):
        if box.isChecked() != is_wanted:
            self.click(box, QPoint(8, box.height() // 2))

    def aim_export(self, folder):
        """In the Finish dialog."""
        self.tick(self.dialog.data.wanted, False)
        self.tick(self.dialog.trail.wanted)
        self.dialog.trail.folder.setFocus()
        self.type(folder)

    def export(self, folder):
        """Only the trail and the report."""
        self.press("Ctrl+E")
        self.aim_export(folder)
        self.press("Return")
        assert self.dialog.is_done, self.dialog.problem.text() or self.dialog.failure.message.text()
        self.press("Return")
        assert self.notice.startswith(f"Exported to {folder}"), self.notice
        return folder
