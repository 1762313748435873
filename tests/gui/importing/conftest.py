import json
import shlex

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.gui.split.importing.dialog import ImportDialog
from inspector.split.audit import audit
from inspector.split.format.read import read_split
from tests.gui.driver import LEFT, PLAIN
from tests.support import run

CASES = "id,split,patient\na,train,p1\nb,train,NA\nc,test,p1\nd,test,NA\n"


class Importer:
    """A user with the import dialog open. What it writes is not opened, unless it was reached by a drop."""

    def __init__(self, user, folder):
        self.user, self.folder, self.created = user, folder, []
        self.cases = self.save("cases.csv", CASES)

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def open(self, *paths):
        self.dialog = ImportDialog(self.user.window, paths)
        self.dialog.created.connect(self.created.append)
        self.dialog.open()
        self.user.settle()
        return self.dialog

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        details = Qt.DropAction.CopyAction, data, LEFT, PLAIN
        QApplication.sendEvent(self.dialog, QDragEnterEvent(QPointF(9, 9), *details))
        QApplication.sendEvent(self.dialog, QDropEvent(QPointF(9, 9), *details))
        self.user.settle()

    def choose(self, box, start):
        """The first item that starts so, by keys."""
        assert box.isVisible()
        assert box.isEnabled()
        place = next(at for at in range(box.count()) if box.itemText(at).startswith(start))
        QTest.keyClick(box, Qt.Key.Key_F4)
        for key in [Qt.Key.Key_Home, *[Qt.Key.Key_Down] * place, Qt.Key.Key_Return]:
            QTest.keyClick(box.view(), key)
        self.user.settle()

    def tick(self, box):
        self.user.click(box, QPoint(8, box.height() // 2))

    def enter(self, field, text):
        self.user.click(field)
        self.user.type(text)

    def keep(self, side, score):
        self.user.click(side)
        self.enter(self.dialog.links.threshold.value, score)

    @property
    def figures(self):
        """Links, mixed components, and the size of the largest."""
        card = self.dialog.result_card
        return tuple(int(line.text().replace(",", "")) for line in (card.links, card.mixed, card.largest))

    @property
    def faults(self):
        table = (self.dialog.links if self.dialog.links.isVisible() else self.dialog.cases).contents.faults
        assert table.isVisible()
        return [table.text(row, 1) for row in range(table.count)]

    def said(self, tone):
        return " ".join(text for text, its_tone in self.dialog.result_card.messages if its_tone == tone)

    def finish(self):
        """Import, and count the cases, components and mixed ones in the file."""
        self.user.click(self.dialog.confirm)
        split = read_split(self.created[-1].read_bytes(), self.created[-1])
        result = json.loads(audit(split).to_json())
        return len(split), len(result["components"]), len(result["mixed"])

    def finish_both_ways(self, monkeypatch):
        """The counts, what the dialog wrote, and what its command then writes in the same place."""
        self.user.click(self.dialog.destination.copy)
        (_, folder), *commands = map(shlex.split, QGuiApplication.clipboard().text().splitlines())
        counts, output = self.finish(), self.created[-1]
        by_dialog = output.read_bytes()
        output.unlink()
        monkeypatch.chdir(folder)
        for command in commands:
            assert run(*command[1:]).exit_code == 0
        return counts, by_dialog, output.read_bytes()


@pytest.fixture
def importer(user, tmp_path):
    return Importer(user, tmp_path)
