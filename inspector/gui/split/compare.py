"""A link's two ends side by side, so that it can be judged by eye."""

from collections.abc import Sequence

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTextCharFormat
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QStackedWidget, QWidget

from inspector.base.pictures import NoPicture
from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.gui.split.focus import whereabouts
from inspector.gui.surface import draw_picture, series_icon
from inspector.gui.theme import colour, theme
from inspector.gui.thumbnails import as_qimage
from inspector.gui.widgets import Line, column, label, row, tooltip
from inspector.gui.worker import Worker
from inspector.review.kind import Outcome
from inspector.split.case_files import Marked
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.judging.viewing import CaseReader, Shown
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
        self._reader: CaseReader | None = None
        self._cases: list[int] = []

    def show_cases(self, state: SplitState, cases: Sequence[int], outcome: Outcome[SplitState]) -> None:
        self.sides[1].setVisible(len(cases) > 1)
        for side, case in zip(self.sides, cases, strict=False):
            side.name_case(state, case)
        if self._reader is None or self._reader.assets != outcome.assets:
            self._reader, self._cases = CaseReader(outcome), []
        if list(cases) != self._cases:
            reader, self._cases = self._reader, list(cases)
            self._show([NoPicture.LOADING] * len(cases))
            self._loader.run(lambda job: _contents(reader, cases), self._show, topic="compare")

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
        self.label = label(role="small", wrap=True)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        title = row(None, self._mark, self._name, self._place, None, spacing=5)
        self.setLayout(column(title, self.label, (self._stack, 1), spacing=3))
        self.label.hide()

    def name_case(self, state: SplitState, case: int) -> None:
        self.show_name(state.split.id(case), whereabouts(state, case), int(state.partition[case]))
        self._name.setText(state.split.short_id(case))
        self._name.setToolTip(tooltip(state.split.id(case)))
        self.label.setText(breakable(state.labels.name(case)) if state.labels else "")
        self.label.setVisible(state.labels is not None)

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
        different.setBackground(colour(Ink.MARK))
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


def breakable(text: str) -> str:
    """A long name has no spaces to wrap at, so it gets invisible ones."""
    return shown(text, 300) if len(text) <= 40 else "\u200b".join(shown(text, 300))


def as_content(side: Shown) -> Content:
    return as_qimage(side) if isinstance(side, Image.Image) else side


def _contents(reader: CaseReader, cases: Sequence[int]) -> list[Content]:
    """Pictures are not turned here, since there is no room to say so."""
    if len(cases) == 1:
        return [as_content(reader.single(cases[0], _SIDE))]
    return list(map(as_content, reader.pair(cases[0], cases[1], _SIDE, aligned=False).sides))
