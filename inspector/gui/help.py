"""The manual and the shortcut sheet."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextBlockFormat, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QTextBrowser, QWidget

from inspector.base.folders import RESOURCES
from inspector.drawing.palette import Ink
from inspector.gui.actions import MENUS
from inspector.gui.dialogs import Dialog
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour, font
from inspector.gui.widgets import card, row

_MANUAL = RESOURCES / "manual"
_PICTURE_WIDTH = 680


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", "Close", cancel="")
        index = _MANUAL / "README.md"
        linked = re.findall(r"\]\(([\w-]+\.md)\)", index.read_text(encoding="utf-8"))
        self._paths = [index, *(_MANUAL / name for name in dict.fromkeys(linked))]
        self.pages, self.browser = Table("Pages", [Column("")]), _Browser()
        self.pages.horizontalHeader().hide()
        self.pages.set_rows(len(self._paths), lambda row: [_title(self._paths[row])])
        self.pages.setFixedWidth(210)
        self.pages.selection_edited.connect(self._turn)
        self.browser.anchorClicked.connect(self._follow)
        self._open(0)
        self.set_body((row(card(self.pages, margin=6), (self.browser, 1)), 1))
        self.resize(1040, 660)
        self.pages.setFocus()

    def _follow(self, link: QUrl) -> None:
        if (path := _MANUAL / link.path()) in self._paths:
            self._open(self._paths.index(path))

    def _open(self, number: int) -> None:
        self.pages.select([number])
        self._turn()

    def _turn(self) -> None:
        for number in self.pages.selected_rows():
            self.browser.show_page(self._paths[number])


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Manual page")
        self.setOpenLinks(False)
        self.setFont(font(14))
        self.document().setDocumentMargin(14)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource:
            return None
        picture = QImage(str(_MANUAL / QUrl(name).path()))
        picture.setDevicePixelRatio(max(1, picture.width() / _PICTURE_WIDTH))
        return picture

    def show_page(self, path: Path) -> None:
        # Qt would draw the end of a code block into the first cell of a table that follows it.
        self.setMarkdown(path.read_text(encoding="utf-8").replace("```\n\n|", "```\n\n&nbsp;\n\n|"))
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setBorderBrush(colour(Ink.BORDER))
                look.setBorderCollapse(False)
                look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
                look.setCellSpacing(-1)  # neighbours share one line
                look.setCellPadding(5)
                look.setTopMargin(8)
                look.setBottomMargin(10)
                frame.setFormat(look)
        block = self.document().begin()
        while block.isValid():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(14)
                spacing.setBottomMargin(6)
            elif spacing.hasProperty(QTextBlockFormat.Property.BlockCodeFence):
                spacing.setBackground(colour(Ink.RAISED))
                spacing.setNonBreakableLines(False)
            elif QTextCursor(block).currentTable() is None:
                spacing.setTopMargin(3 if block.textList() else 9)
                spacing.setBottomMargin(3 if block.textList() else 9)
            QTextCursor(block).setBlockFormat(spacing)
            block = block.next()


class ShortcutSheet(Dialog):
    def __init__(self, parent: QWidget, shortcuts: Sequence[tuple[str, str, str]]) -> None:
        super().__init__(parent, "Keyboard shortcuts", "Close", cancel="")
        rows = sorted(shortcuts, key=lambda entry: MENUS.index(entry[0]))
        self.table = Table("Shortcuts", [Column("Menu", 80), Column("Action"), Column("Keys", 210)])
        self.table.set_rows(
            len(rows), lambda at: [Cell(rows[at][0], Ink.MUTED), rows[at][1], Cell(rows[at][2], Ink.PRIMARY)]
        )
        self.set_body((card(self.table, margin=4), 1))
        self.resize(660, 620)


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
