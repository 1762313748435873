"""Thumbnails of any number of instances. Only those in view are painted or loaded."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QHelpEvent, QImage, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.pictures import NoPicture
from inspector.drawing.palette import Ink
from inspector.gui.surface import draw_picture
from inspector.gui.table import Index
from inspector.gui.theme import colour, font, icon
from inspector.gui.thumbnails import thumbnails
from inspector.gui.widgets import tooltip
from inspector.picture_tasks.review.state import Judgement

_NARROWEST, _CAPTION = 150, 42
_PICTURE_SHAPE = 0.74
_SIDE_STEP = 64  # thumbnails come in a few sizes, so that resizing the window seldom loads them anew
_STAMPS = {"accepted": ("check-circle", Ink.GOOD), "rejected": ("close-circle", Ink.WRONG)}


@dataclass(frozen=True)
class Tile:
    picture: Path | QImage | NoPicture
    title: str
    question: str
    remark: str
    ink: Ink  # of the remark
    judgement: Judgement


class Gallery(QListView):
    """Callers name instances by position in the data set, not by row. The setters emit no signal."""

    selection_edited = Signal()

    def __init__(self, tile_of: Callable[[int], Tile]) -> None:
        super().__init__()
        self.positions, self.tile_of, self._is_setting = NO_INDICES, tile_of, False
        # Qt asks the model about every row when laying out, which would be slow with a model in Python.
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_Tiles(self))
        self.setAccessibleName("Instances, worst first")
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setMinimumWidth(_NARROWEST + 20)
        self.selectionModel().selectionChanged.connect(self._emit_edited)
        self.selectionModel().currentChanged.connect(self._emit_edited)
        thumbnails().loaded.connect(self.redraw)

    @property
    def current(self) -> int | None:
        row = self.currentIndex().row()
        return int(self.positions[row]) if row >= 0 else None

    @property
    def selected(self) -> Indices:
        """The selected positions, or the current one if nothing is selected."""
        spans = [self.positions[first : last + 1] for first, last in self._spans()]
        return (
            np.concatenate(spans) if spans else np.array([] if self.current is None else [self.current], int)
        )

    def show_positions(self, positions: Indices, names: list[str]) -> None:
        """Keeps the current instance if it is still listed, and otherwise stays on the same row."""
        current, row = self.current, self.currentIndex().row()
        self._is_setting = True
        self.positions = positions
        self._names.setStringList(names)
        self._is_setting = False
        if current is None or not self.go_to(current):
            self.go_to_row(row)

    def go_to(self, position: int) -> bool:
        rows = np.flatnonzero(self.positions == position)
        if len(rows):
            self.go_to_row(int(rows[0]))
        return bool(len(rows))

    def go_to_row(self, row: int) -> None:
        index = self._names.index(min(max(row, 0), len(self.positions) - 1))
        self._is_setting = True
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_setting = False
        self.scrollTo(index)

    def select(self, positions: list[int]) -> None:
        rows = np.flatnonzero(np.isin(self.positions, positions))
        if not len(rows):
            return
        self.go_to_row(int(rows[0]))
        selection = QItemSelection()
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
            selection.select(self._names.index(int(run[0])), self._names.index(int(run[-1])))
        self._is_setting = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_setting = False

    def step(self, forward: bool) -> None:
        """Moves to the instance just after or just before the selection."""
        rows = [end for span in self._spans() for end in span] or [self.currentIndex().row()]
        self.go_to_row(max(rows) + 1 if forward else min(rows) - 1)

    def redraw(self) -> None:
        self.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Disabled, because letter keys are shortcuts on this page."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(room // _NARROWEST, 1)
        self.setGridSize(QSize(width, round((width - 16) * _PICTURE_SHAPE) + _CAPTION + 10))
        super().resizeEvent(event)
        self.verticalScrollBar().setSingleStep(40)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.positions):
            with QPainter(self.viewport()) as painter:
                painter.setPen(colour(Ink.MUTED))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "No instance matches.")

    def _spans(self) -> list[tuple[int, int]]:
        selection = self.selectionModel().selection()
        return [(span.top(), span.bottom()) for span in map(selection.at, range(selection.size()))]

    def _emit_edited(self) -> None:
        if not self._is_setting:
            self.selection_edited.emit()


class _Tiles(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.gridSize()

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        """A narrow tile cuts its two lines, so the tooltip has them whole."""
        if index.isValid():
            tile = self._gallery.tile_of(int(self._gallery.positions[index.row()]))
            QToolTip.showText(event.globalPos(), tooltip(f"{tile.question}\n{tile.remark}"), view)
        return index.isValid()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile = self._gallery.tile_of(int(self._gallery.positions[index.row()]))
        frame = QRectF(option.rect).adjusted(3, 3, -3, -3)
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_current = index.row() == self._gallery.currentIndex().row()
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(colour(Ink.PRIMARY if is_selected or is_current else Ink.BORDER), 1 + is_current))
        painter.setBrush(colour(Ink.PRIMARY_SOFT if is_selected else Ink.SURFACE))
        painter.drawRoundedRect(frame, 7, 7)
        room = frame.adjusted(5, 5, -5, -_CAPTION + 1)
        side = _SIDE_STEP * math.ceil(room.width() * self._gallery.devicePixelRatioF() / _SIDE_STEP)
        picture = thumbnails().get(tile.picture, side) if isinstance(tile.picture, Path) else tile.picture
        painter.setOpacity(0.4 if tile.judgement == "rejected" else 1)
        draw_picture(painter, room, picture)
        painter.setOpacity(1)
        line = QRectF(room.left() + 2, room.bottom() + 3, room.width() - 4, 17)
        taken = _write(painter, line, tile.title, Ink.TEXT, bold=True) + 6
        _write(painter, line.adjusted(taken, 0, 0, 0), tile.question, Ink.MUTED)
        _write(painter, line.translated(0, 17), tile.remark, tile.ink)
        if tile.judgement in _STAMPS:
            stamp = QRect(int(room.right()) - 23, int(room.top()) + 1, 22, 22)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(Ink.SURFACE))
            painter.drawEllipse(stamp)
            icon(*_STAMPS[tile.judgement]).paint(painter, stamp)
        painter.restore()


def _write(painter: QPainter, room: QRectF, text: str, ink: Ink, bold: bool = False) -> int:
    painter.setFont(font(12, bold))
    painter.setPen(colour(ink))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room.width()))
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
    return painter.fontMetrics().horizontalAdvance(text)
