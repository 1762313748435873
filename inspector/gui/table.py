"""A table of any length: a cell is asked for only when it is seen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.base.arrays import NO_INDICES, Indices, distinct
from inspector.base.words import shown
from inspector.drawing.palette import Colour, Ink
from inspector.gui.spelling import in_window
from inspector.gui.theme import colour, theme
from inspector.gui.widgets import elided, tooltip

LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class Cell(NamedTuple):
    text: str
    colour: Colour | None = None
    icon: QIcon | None = None
    tip: str = ""  # more for the tooltip
    plot: Callable[[QPainter, QRectF], None] | None = None  # painted under the text


class _RowPainter:
    """Qt's own way of painting rows would call back into Python some twenty times for each cell."""

    def __init__(
        self, table: "Table", cells_of: Callable[[int], list[Cell]], numeric: Sequence[bool]
    ) -> None:
        self._table, self._cells_of, self._numeric = table, cells_of, numeric

    def paint(self, painter: QPainter, area: QRect) -> None:
        table, view = self._table, self._table.viewport()
        if not table.count:
            painter.setPen(colour(Ink.MUTED))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view.rect().adjusted(12, 0, -12, 0), flags, table.empty_text)
            return
        in_view = _in_view(table.columnAt(0), table.columnAt(view.width()), len(self._numeric))
        columns = [column for column in in_view if not table.isColumnHidden(column)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = [
            range(span.top(), span.bottom() + 1) for span in table.selectionModel().selection().toList()
        ]
        current = table.currentIndex().row() if table.hasFocus() else None
        for row in _in_view(table.rowAt(area.top()), table.rowAt(area.bottom()), table.count):
            strip = QRect(0, table.rowViewportPosition(row), view.width(), table.rowHeight(row))
            painter.fillRect(
                strip, colour(Ink.PRIMARY_SOFT if any(row in rows for rows in selected) else Ink.SURFACE)
            )
            for column in columns:
                cell, is_numeric = self._cells_of(row)[column], self._numeric[column]
                spanned = range(column, column + table.columnSpan(row, column))
                if is_numeric and len(spanned) == 1:
                    table.make_room(column, painter.fontMetrics().horizontalAdvance(cell.text[:40]) + 15)
                left, width = table.columnViewportPosition(column), sum(map(table.columnWidth, spanned))
                self._paint_cell(painter, cell, QRect(left, strip.top(), width, strip.height()), is_numeric)
            if row == current:
                painter.fillRect(0, strip.top(), 2, strip.height(), colour(Ink.PRIMARY))

    def _paint_cell(self, painter: QPainter, cell: Cell, place: QRect, is_numeric: bool) -> None:
        if cell.plot is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            cell.plot(painter, QRectF(place))
        place.adjust(7, 0, -7, 0)
        if cell.icon is not None:
            cell.icon.paint(painter, place.left(), place.center().y() - 7, 16, 16)
            place.adjust(22, 0, 0, 0)
        text = elided(
            painter.fontMetrics(), shown(cell.text, 300), place.width(), self._table.textElideMode()
        )
        painter.setPen(colour(Ink.TEXT if cell.colour is None else cell.colour))
        painter.drawText(place, RIGHT if is_numeric else LEFT, text)


def _in_view(first: int, last: int, count: int) -> range:
    """Qt gives -1 for a place past the end."""
    return range(count if first < 0 else first, count if last < 0 else last + 1)


Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _TOOLTIP = int(_Role.DisplayRole), int(_Role.TextAlignmentRole), int(_Role.ToolTipRole)
_ROOT = QModelIndex()
_WIDEST_NUMBER = 130  # pixels


class Column(NamedTuple):
    title: str
    width: int = 0  # 0 shares the spare room
    numeric: bool = False


RowCells = Callable[[int], Sequence[Cell | str]]


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns, self.count = columns, 0
        self.cells: RowCells = lambda row: ()
        self.seen: dict[int, list[Cell]] = {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if role in (_DISPLAY, _ALIGNMENT, _TOOLTIP) and orientation == Qt.Orientation.Horizontal:
            column = self.columns[section]
            if role == _TOOLTIP:
                return tooltip(column.title)
            return column.title if role == _DISPLAY else RIGHT if column.numeric else LEFT
        return None

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        """For screen readers and tooltips. The table paints from `cells_of`."""
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        cell = self.cells_of(index.row())[index.column()]
        if role == _DISPLAY:
            return shown(cell.text, 300)
        # The text may be cut, so the tooltip has it, unless it is a number or the tip is its longer form.
        is_told = self.columns[index.column()].numeric or cell.text in cell.tip or "…" in cell.text
        return tooltip(cell.tip if cell.tip and is_told else f"{cell.text}\n{cell.tip}".strip())

    def cells_of(self, row: int) -> list[Cell]:
        if row not in self.seen:
            if len(self.seen) > 500:
                self.seen.clear()
            cells = (Cell(cell) if isinstance(cell, str) else cell for cell in self.cells(row))
            self.seen[row] = [cell._replace(text=in_window(cell.text)) for cell in cells]
        return self.seen[row]


class Table(QTableView):
    """Its signals tell what the user did; the setters emit none."""

    selection_edited = Signal()
    row_activated = Signal(int)  # double click or Return
    sort_requested = Signal(int, bool)  # column, descending

    def __init__(self, name: str, columns: Sequence[Column], empty: str = "", many: bool = False) -> None:
        super().__init__()
        self.empty_text = empty
        self._model, self._is_setting = _Model(columns), False
        self._row_painter = _RowPainter(self, self._model.cells_of, [column.numeric for column in columns])
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(
            self.SelectionMode.ExtendedSelection if many else self.SelectionMode.SingleSelection
        )
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(26)
        header = self.horizontalHeader()
        # To highlight a section the header would ask every row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        for number, column in enumerate(columns):
            if column.width:
                header.resizeSection(number, column.width)
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self._selection_changed)
        theme().changed.connect(self._forget_cells)  # cached cells hold icons in the old colours
        self.doubleClicked.connect(lambda index: self.row_activated.emit(index.row()))

    @property
    def count(self) -> int:
        return self._model.count

    def make_sortable(self, column: int, descending: bool) -> None:
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()  # it would select the column
        self.sort_by(column, descending)
        header.sortIndicatorChanged.connect(
            lambda by, order: self.sort_requested.emit(by, order == Qt.SortOrder.DescendingOrder)
        )

    def sort_by(self, column: int, descending: bool) -> None:
        """As a click on the header does."""
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(column, order)

    def make_room(self, column: int, width: int) -> None:
        """A number that is cut short reads as another, so its column widens."""
        if self._model.columns[column].width and self.columnWidth(column) < width <= _WIDEST_NUMBER:
            # A column cannot be resized while its rows are being painted.
            QTimer.singleShot(
                0, self, lambda: self.setColumnWidth(column, max(width, self.columnWidth(column)))
            )

    def set_rows(self, count: int, cells: RowCells) -> None:
        """Clears the selection, and keeps the scroll position where it can."""
        scrolled = self.verticalScrollBar().value()
        self._is_setting = True
        self._model.beginResetModel()
        self._model.count, self._model.cells, self._model.seen = count, cells, {}
        self._model.endResetModel()
        self._is_setting = False
        if self.isVisible():
            self.executeDelayedItemsLayout()  # so that the scroll bar has its new range
        self.verticalScrollBar().setValue(scrolled)

    def select(self, rows: Sequence[int]) -> None:
        self._is_setting = True
        self.selectionModel().clear()
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        for row in rows[1:]:
            self.selectionModel().select(self._model.index(row, 0), flags)
        if rows:
            self.selectionModel().setCurrentIndex(self._model.index(rows[0], 0), flags)
        self._is_setting = False

    def selected_rows(self) -> Indices:
        selection = self.selectionModel().selection()
        spans = [np.arange(span.top(), span.bottom() + 1) for span in selection.toList()]
        return distinct(np.concatenate(spans)) if spans else NO_INDICES

    def text(self, row: int, column: int = 0) -> str:
        return str(self._model.index(row, column).data())

    def _forget_cells(self) -> None:
        self._model.seen = {}

    def _selection_changed(self) -> None:
        if not self._is_setting:
            self.selection_edited.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.row_activated.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Turned off, since Qt's search by typing would read every row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._row_painter.paint(painter, event.rect())
