"""Painting a table's rows. Qt's own way calls back into Python some twenty times for each cell."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from inspector.base.words import shown
from inspector.drawing.palette import Colour, Ink
from inspector.gui.theme import colour, theme

if TYPE_CHECKING:
    from inspector.gui.table import Table

LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_MOST_KEPT = 120


class Cell(NamedTuple):
    text: str
    colour: Colour | None = None
    icon: QIcon | None = None
    tip: str = ""  # the text itself when empty
    plot: Callable[[QPainter, QRectF], None] | None = None  # painted under the text


class _Place(NamedTuple):
    column: int
    left: int
    width: int


class RowPainter:
    """Keeps the picture of each row, since an edit leaves most of them as they were."""

    def __init__(
        self, table: "Table", cells_of: Callable[[int], list[Cell]], numeric: Sequence[bool]
    ) -> None:
        self._table, self._cells_of, self._numeric = table, cells_of, numeric
        self._look: Hashable = None
        self._kept: dict[Hashable, QPixmap] = {}

    def paint(self, painter: QPainter, area: QRect) -> None:
        table, view = self._table, self._table.viewport()
        if not table.count:
            painter.setPen(colour(Ink.MUTED))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view.rect().adjusted(12, 0, -12, 0), flags, table.empty_text)
            return
        places = tuple(
            _Place(column, table.columnViewportPosition(column), table.columnWidth(column))
            for column in _seen(table.columnAt(0), table.columnAt(view.width()), len(self._numeric))
            if not table.isColumnHidden(column)
        )
        look = places, view.width(), view.devicePixelRatioF(), theme().palette
        if look != self._look or len(self._kept) > _MOST_KEPT:
            self._look, self._kept = look, {}
        selected = [
            range(span.top(), span.bottom() + 1) for span in table.selectionModel().selection().toList()
        ]
        current = table.currentIndex().row() if table.hasFocus() else None
        for row in _seen(table.rowAt(area.top()), table.rowAt(area.bottom()), table.count):
            top, is_selected = table.rowViewportPosition(row), any(row in rows for rows in selected)
            cells = self._cells_of(row)
            key = (
                is_selected,
                *(
                    (cell.text, cell.colour, cell.icon and cell.icon.cacheKey(), cell.plot)
                    for cell in (cells[place.column] for place in places)
                ),
            )
            if key not in self._kept:
                self._kept[key] = self._picture(row, places, is_selected)
            painter.drawPixmap(0, top, self._kept[key])
            if row == current:
                painter.fillRect(0, top, 2, table.rowHeight(row), colour(Ink.PRIMARY))

    def _picture(self, row: int, places: Sequence[_Place], is_selected: bool) -> QPixmap:
        table, view, height = self._table, self._table.viewport(), self._table.rowHeight(row)
        picture = QPixmap(QSize(view.width(), height) * view.devicePixelRatioF())
        picture.setDevicePixelRatio(view.devicePixelRatioF())
        picture.fill(colour(Ink.PRIMARY_SOFT if is_selected else Ink.SURFACE))
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(table.font())
            for column, left, width in places:
                cell = self._cells_of(row)[column]
                if cell.text or cell.icon or cell.plot:
                    more = sum(
                        map(table.columnWidth, range(column + 1, column + table.columnSpan(row, column)))
                    )
                    if self._numeric[column] and not more:
                        table.make_room(column, painter.fontMetrics().horizontalAdvance(cell.text[:40]) + 15)
                    self._paint_cell(
                        painter, cell, QRect(left, 0, width + more, height), self._numeric[column]
                    )
        return picture

    def _paint_cell(self, painter: QPainter, cell: Cell, place: QRect, is_numeric: bool) -> None:
        if cell.plot is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            cell.plot(painter, QRectF(place))
        place.adjust(7, 0, -7, 0)
        if cell.icon is not None:
            cell.icon.paint(painter, place.left(), place.center().y() - 7, 16, 16)
            place.adjust(22, 0, 0, 0)
        text = painter.fontMetrics().elidedText(
            shown(cell.text, 300), self._table.textElideMode(), place.width()
        )
        painter.setPen(colour(Ink.TEXT if cell.colour is None else cell.colour))
        painter.drawText(place, RIGHT if is_numeric else LEFT, text)


def _seen(first: int, last: int, count: int) -> range:
    """Qt gives -1 for a place past the end."""
    return range(count if first < 0 else first, count if last < 0 else last + 1)
