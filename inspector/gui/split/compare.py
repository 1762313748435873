"""A link's two ends side by side, so that it can be judged by eye."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTextCharFormat
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QStackedWidget, QWidget

from inspector.base.pictures import NoPicture
from inspector.drawing.palette import Ink
from inspector.gui.split.focus import whereabouts
from inspector.gui.surface import draw_picture, series_icon
from inspector.gui.theme import colour, theme
from inspector.gui.thumbnails import load_picture
from inspector.gui.widgets import Line, column, label, row
from inspector.gui.worker import Worker
from inspector.split.decisions import EXCLUDED
from inspector.split.files import Marked, file_of, is_picture, marked, read_text
from inspector.split.state import SplitState

Content = QImage | NoPicture | Marked
_SIDE = 900


class Compare(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.sides = CaseSide("First case"), CaseSide("Second case")
        self.setLayout(row(*((side, 1) for side in self.sides), margin=4, spacing=12))
        self.setMinimumHeight(110)
        self._loader = Worker(self)  # a slow disk must not hold up the drawing
        self._paths: list[Path | None] = []

    def show_cases(self, state: SplitState, cases: Sequence[int], base: Path) -> None:
        self.sides[1].setVisible(len(cases) > 1)
        for side, case in zip(self.sides, cases, strict=False):
            side.name_case(state, case)
        paths = [file_of(state.split, case, base) for case in cases]
        if paths != self._paths:
            self._paths = paths
            self._show([NoPicture.LOADING] * len(paths))
            self._loader.run(lambda job: _contents(paths), self._show, topic="compare")

    def _show(self, contents: Sequence[Content]) -> None:
        for side, content in zip(self.sides, contents, strict=False):
            side.show_content(content)


class CaseSide(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.content: Content = NoPicture.LOADING
        self.text, self._picture, self._stack = MarkedText(f"{name}'s text"), _Picture(), QStackedWidget()
        self._mark, self._name, self._place = QLabel(), Line(role="strong"), label(role="muted")
        self._picture.setAccessibleName(f"{name}'s picture")
        self._stack.addWidget(self._picture)
        self._stack.addWidget(self.text)
        title = row(None, self._mark, self._name, self._place, None, spacing=5)
        self.setLayout(column(title, (self._stack, 1), spacing=3))

    def name_case(self, state: SplitState, case: int) -> None:
        self.show_name(state.split.id(case), whereabouts(state, case), int(state.partition[case]))

    def show_name(self, name: str, place: str, partition: int) -> None:
        self._name.setText(name)
        self._place.setText(place)
        self._mark.setVisible(partition != EXCLUDED)
        self._mark.setPixmap(series_icon(partition).pixmap(14, 14))

    def show_content(self, content: Content) -> None:
        self.content = content
        self._stack.setCurrentWidget(self.text if isinstance(content, list) else self._picture)
        if not isinstance(content, list):
            self._picture.picture = content
            self._picture.update()
            return
        self.text.show_pieces(content)


class MarkedText(QPlainTextEdit):
    """A text with the words marked that the other text lacks."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.pieces: Marked = []
        theme().changed.connect(self._write)

    def show_pieces(self, pieces: Marked) -> None:
        self.pieces = pieces
        self._write()

    def _write(self) -> None:
        self.clear()
        cursor, different = self.textCursor(), QTextCharFormat()
        different.setBackground(colour(Ink.WARN, 0.25))
        different.setFontUnderline(True)
        cursor.beginEditBlock()
        for piece, differs in self.pieces:
            cursor.insertText(piece, different if differs else QTextCharFormat())
        cursor.endEditBlock()
        self.moveCursor(cursor.MoveOperation.Start)


class _Picture(QWidget):
    picture: QImage | NoPicture = NoPicture.LOADING

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            draw_picture(painter, QRectF(self.rect()), self.picture)


def _contents(paths: Sequence[Path | None]) -> list[Content]:
    loaded = [_load(path) for path in paths]
    if len(loaded) == 2 and isinstance(loaded[0], str) and isinstance(loaded[1], str):
        return list(marked(loaded[0], loaded[1]))
    return [[(each, False)] if isinstance(each, str) else each for each in loaded]


def _load(path: Path | None) -> QImage | NoPicture | str:
    if path is None:
        return NoPicture.NO_PATH
    is_text = not is_picture(path) and os.path.isfile(path)  # noqa: PTH113 (never raises)
    text = read_text(path) if is_text else None
    return load_picture(path, _SIDE) if text is None else text
