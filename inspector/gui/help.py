"""The manual, the shortcut sheet, and what the program says about itself."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl, qVersion
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QLabel, QTextBrowser, QTextEdit, QWidget

from inspector.base import VERSION
from inspector.base.folders import RESOURCES, reviews_folder
from inspector.drawing.palette import Ink
from inspector.gui.actions import MENUS
from inspector.gui.dialogs import Dialog, resize_within_screen
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import application_icon, colour, font
from inspector.gui.widgets import card, column, field, is_return, label, row

_MANUAL = RESOURCES / "manual"
_PICTURE_WIDTH = 680


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", "Close", cancel="")
        index = _MANUAL / "README.md"
        linked = re.findall(r"\]\(([\w-]+\.md)\)", index.read_text(encoding="utf-8"))
        self._paths = [index, *(_MANUAL / name for name in dict.fromkeys(linked))]
        self._texts = {path: _plain_text(path).casefold() for path in self._paths}
        self._listed = self._paths
        self.search, self.browser = field("Search the manual", "Search", "magnify"), _Browser()
        self.pages = Table("Pages", [Column(""), Column("", 40, numeric=True)], "No page has these words.")
        self.pages.horizontalHeader().hide()
        self.pages.selection_edited.connect(self._turn)
        self.browser.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._list_pages)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        side = card(self.search, self.pages, margin=6)
        side.setFixedWidth(270)
        self._hint = label(role="small")
        self.set_body((row(side, (self.browser, 1)), 1), footer=(self._hint, 1))
        self._list_pages()
        resize_within_screen(self, QSize(1100, 660))
        self.pages.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the search box, Return goes to the next match, and after a page's last to the next page."""
        if not (is_return(event) and self.search.hasFocus()):
            super().keyPressEvent(event)
        elif self._words and self._listed and not self.browser.go_to_next(self._words):
            self._open((self.pages.currentIndex().row() + 1) % len(self._listed))

    @property
    def _words(self) -> str:
        return self.search.text().strip()

    def _list_pages(self) -> None:
        """With a search, the pages that have most matches come first."""
        words = self._words.casefold()
        counts = {path: text.count(words) if words else 0 for path, text in self._texts.items()}
        listed = sorted(
            (each for each in self._paths if counts[each] or not words), key=lambda each: -counts[each]
        )
        self._listed = listed
        self.pages.set_rows(
            len(listed), lambda at: [_title(listed[at]), Cell(str(counts[listed[at]] or ""), Ink.MUTED)]
        )
        self._hint.setText("Return goes to the next match." if words and listed else "")
        if listed:
            self._open(0)

    def _follow(self, link: QUrl) -> None:
        if (path := _MANUAL / link.path()) in self._paths:
            self.search.clear()
            self._open(self._paths.index(path))

    def _open(self, number: int) -> None:
        self.pages.select([number])
        self._turn()

    def _turn(self) -> None:
        for number in self.pages.selected_rows():
            self.browser.show_page(self._listed[number])
            self.browser.mark(self._words)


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

    def mark(self, words: str) -> None:
        """Mark every match, and scroll to the first."""
        marks, cursor = [], self.document().find(words)
        while not cursor.isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(colour(Ink.MARK))
            marks.append(mark)
            cursor = self.document().find(words, cursor)
        self.setExtraSelections(marks)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.go_to_next(words)

    def go_to_next(self, words: str) -> bool:
        """Whether there is another match. Qt would leave it at the very edge of the page."""
        if is_found := self.find(words):
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect().center().y() - self.viewport().height() // 3)
        return is_found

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
        resize_within_screen(self, QSize(660, 620))


class About(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About", "Close", cancel="")
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(72, 72))
        texts = [
            "It finds what is wrong in evaluation data, shows why, and writes a corrected copy with a trail.",
            f"It is under the MIT licence, and runs on Python {platform.python_version()}. "
            f"It uses Qt {qVersion()} through PySide6, under the LGPL.",
            f"Your reviews are stored in {reviews_folder()}",
        ]
        lines = [label(text, "muted", wrap=True) for text in texts]
        for line in lines:
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words = column(label(f"Graph Inspector {VERSION}", "title"), *lines)
        self.set_body(row(column(logo, None), (words, 1), spacing=18))
        self.setFixedWidth(540)


def _plain_text(path: Path) -> str:
    """Without the marks of Markdown, so that a match is one that the page shows."""
    document = QTextDocument()
    document.setMarkdown(path.read_text(encoding="utf-8"))
    return document.toPlainText()


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
