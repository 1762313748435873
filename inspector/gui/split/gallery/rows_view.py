"""The gallery's rows on the screen. Only the rows and contents that are in sight are loaded."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.pictures import NoPicture
from inspector.base.words import counted, shown
from inspector.gui.split.focus import whereabouts
from inspector.gui.split.gallery.loading import InSight
from inspector.gui.split.gallery.painting import GUTTER, Content, RowPainter, RowShape, Thumbnail, more_place
from inspector.gui.table import Column, Table
from inspector.gui.thumbnails import as_qimage
from inspector.gui.widgets import tooltip
from inspector.split.gallery.contents import BoxedPicture, Contents, Excerpt
from inspector.split.gallery.rows import Row, Standing, Tile
from inspector.split.state import SplitState

_SIDE = 256  # pixels of a thumbnail, which is enough for a screen of twice the usual density
_MAX_ROWS, _MAX_CONTENTS = 300, 400  # that are kept; the second bounds the pictures at 100 MB
_MAX_NAMED = 6
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
OWN = -1  # in place of a tile's number: the row's own case


class RowsView(Table):
    """Left and Right pick one match of the current row. With none picked, a decision is about whole rows.

    The selection is the ticked rows or, while none is ticked, the row with the cursor.
    """

    pick_changed = Signal()

    def __init__(self, state: SplitState) -> None:
        super().__init__("Gallery", [Column("Case")], many=True)
        self.cases: Indices = NO_INDICES
        self.picked, self.is_near_misses = OWN, False
        self.shape, self._state = RowShape(), state
        self.has_ticks = False
        self._is_ticking = False  # Rows are being ticked one by one, so the arrows leave the ticks alone.
        self._scrolled: dict[int, int] = {}  # by case: the first match in sight, where that is not the first
        self._rows: InSight[int, Row] = InSight(self, _MAX_ROWS, self._rows_arrived)
        self._contents: InSight[tuple[int, int | None], Content] = InSight(
            self, _MAX_CONTENTS, self.viewport().update
        )
        self.horizontalHeader().hide()
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentRowChanged.connect(lambda: self.pick(OWN))
        self.selectionModel().selectionChanged.connect(self._tick_if_several)

    @property
    def selected(self) -> Indices:
        """The cases of the selected rows."""
        return self.cases[self.selected_rows()]

    @property
    def case(self) -> int | None:
        """The case of the current row or, if its tick was just taken off, of the first selected one."""
        index, selection = self.currentIndex(), self.selectionModel()
        if index.isValid() and selection.isSelected(index):
            return int(self.cases[index.row()])
        return int(self.selected[0]) if selection.hasSelection() else None

    @property
    def current(self) -> Row | None:
        """The row of `case`. It is None while it is being loaded."""
        return None if (case := self.case) is None else self._rows.get(case)

    @property
    def picked_tile(self) -> Tile | None:
        row = self.current
        is_picked = row is not None and 0 <= self.picked < len(row.tiles) and len(self.selected_rows()) == 1
        return row.tiles[self.picked] if row is not None and is_picked else None

    def row(self, number: int) -> Row | None:
        return self._rows.get(int(self.cases[number]))

    def content(self, row: Row, tile: int) -> Content | None:
        """A match's text is marked against the row's own, and that against the picked or the first match."""
        if tile != OWN:
            case, other = int(row.tiles[tile].cases[0]), row.case
        else:
            is_picked = row is self.current and 0 <= self.picked < len(row.tiles)
            against = row.tiles[self.picked if is_picked else 0].cases[0] if row.tiles else row.case
            case, other = row.case, int(against)
        return self._contents.get((case, None if self.shape.has_pictures else other))

    def read_from(self, contents: Contents) -> None:
        self._contents.load_with(partial(_content, contents))
        self.viewport().update()

    def set_shape(self, shape: RowShape) -> None:
        self.shape = shape
        self.verticalHeader().setDefaultSectionSize(shape.height)

    def show_rows(
        self, state: SplitState, cases: Indices, row_of: Callable[[int], Row], is_edit: bool
    ) -> None:
        """After an edit, the rows in sight stay until their successors are loaded."""
        self._state, self.cases, self._scrolled, self.has_ticks = state, cases, {}, False
        self._rows.load_with(row_of, keep_showing=is_edit)
        self.set_rows(len(cases), lambda number: [self._read_aloud(number)])
        self.pick(OWN)

    def is_ticked(self, number: int) -> bool:
        return self.has_ticks and self.selectionModel().isSelected(self.model().index(number, 0))

    def toggle_tick(self, number: int) -> None:
        """The first tick replaces the cursor's row. Taking off the last one leaves the cursor on its row."""
        flag, selection = QItemSelectionModel.SelectionFlag, self.selectionModel()
        is_last = self.has_ticks and self.selected_rows().tolist() == [number]
        how = flag.Toggle if self.has_ticks and not is_last else flag.ClearAndSelect
        selection.setCurrentIndex(self.model().index(number, 0), how | flag.Rows)
        self.has_ticks = self._is_ticking = not is_last
        self.pick(OWN)

    def step(self, by: int) -> None:
        """Select the row after or before the current one. With none selected, select the first."""
        number = 0 if self.case is None else self.currentIndex().row() + by
        if 0 <= number < self.count:
            self.select([number])
            self.pick(OWN)
        self.setFocus()

    def return_to(self, case: int | None) -> None:
        self.select(np.flatnonzero(self.cases == case).tolist())
        self.pick(OWN)

    def pick(self, tile: int) -> None:
        self.picked = tile
        if tile != OWN and (row := self.current) is not None:
            room, first = len(self._places(0)) - 1, self._scrolled.get(row.case, 0)
            self._scrolled[row.case] = min(max(first, tile - room + 1), tile)
        self.viewport().update()
        self.pick_changed.emit()

    def tile_place(self, number: int, tile: int) -> QRect:
        """Where a tile of a row is painted. It is empty for one that is out of sight."""
        row = self.row(number)
        return QRect() if row is None else dict(self._tiles(number, row)).get(tile, QRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.count:
            super().paintEvent(event)
            return
        first, last = max(self.rowAt(0), 0), self.rowAt(self.viewport().height() - 1)
        numbers = range(first, self.count if last < 0 else last + 1)
        with QPainter(self.viewport()) as painter:
            rows = RowPainter(painter, self._state, self.shape)
            for number in numbers:
                self._paint_row(rows, number)
        for number in range(numbers.stop, min(numbers.stop + len(numbers), self.count)):
            self.row(number)  # the next screen, so that its rows do not arrive blank
        self._rows.load_missing()
        self._contents.load_missing()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """Every painting covers the whole view, because that is how the loaders learn what is in sight."""
        super().scrollContentsBy(dx, dy)
        self.viewport().update()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(36)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.current
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and row is not None:
            self.pick(min(max(self.picked + (1 if key == Qt.Key.Key_Right else -1), OWN), len(row.tiles) - 1))
        elif key == Qt.Key.Key_Space and self.currentIndex().isValid() and not event.modifiers():
            self.toggle_tick(self.currentIndex().row())
        elif key in _STEPS and self.has_ticks and self._is_ticking and not event.modifiers():
            number = min(max(self.currentIndex().row() + _STEPS[key], 0), self.count - 1)
            unchanged = QItemSelectionModel.SelectionFlag.NoUpdate
            self.selectionModel().setCurrentIndex(self.model().index(number, 0), unchanged)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End) and self.count and not event.modifiers():
            self.selectRow(0 if key == Qt.Key.Key_Home else self.count - 1)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        number = self.rowAt(point.y())
        if number >= 0 and event.button() == Qt.MouseButton.LeftButton and _is_ticking(event):
            self.toggle_tick(number)
            return
        tile, row = self._tile_at(point), self.row(number) if number >= 0 else None
        super().mousePressEvent(event)
        if row is not None and more_place(self._strip(number)).contains(point):
            following = self._scrolled.get(row.case, 0) + len(self._places(number)) - 1
            self._scrolled[row.case] = following if following < len(row.tiles) else 0
        self.pick(OWN if tile is None or event.modifiers() else tile)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A slip of the pointer over a tick must not replace the selection."""
        if event.position().x() >= GUTTER and not _is_ticking(event):
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.position().x() >= GUTTER and not _is_ticking(event):
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._tile_at(event.position().toPoint()) is None:
            self.mousePressEvent(event)
        else:
            self.row_activated.emit(self.rowAt(int(event.position().y())))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            tile = self._tile_at(event.pos())
            row = None if tile is None else self.row(self.rowAt(event.pos().y()))
            text = "" if row is None or tile is None else self._about(row, tile)
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _tick_if_several(self) -> None:
        self.has_ticks, self._is_ticking = len(self.selected_rows()) > 1, False
        self.viewport().update()

    def _rows_arrived(self) -> None:
        self._forget_cells()
        self.viewport().update()
        self.pick_changed.emit()

    def _strip(self, number: int) -> QRect:
        return QRect(0, self.rowViewportPosition(number), self.viewport().width(), self.shape.height)

    def _places(self, number: int) -> list[QRect]:
        return self.shape.places(self._strip(number))

    def _tiles(self, number: int, row: Row) -> Iterator[tuple[int, QRect]]:
        tiles = OWN, *range(self._scrolled.get(row.case, 0), len(row.tiles))
        return zip(tiles, self._places(number), strict=False)

    def _tile_at(self, point: QPoint) -> int | None:
        number = self.rowAt(point.y())
        if number < 0 or (row := self.row(number)) is None:
            return None
        return next((tile for tile, place in self._tiles(number, row) if place.contains(point)), None)

    def _paint_row(self, painter: RowPainter, number: int) -> None:
        strip, is_current = self._strip(number), number == self.currentIndex().row()
        is_selected = self.selectionModel().isSelected(self.model().index(number, 0))
        painter.strip(strip, is_selected, self.is_ticked(number), is_current and self.hasFocus())
        if (row := self.row(number)) is None:
            return
        painter.status(strip, row, self.is_near_misses)
        shown_tiles = list(self._tiles(number, row))
        for at, place in shown_tiles:
            tile = None if at == OWN else row.tiles[at]
            name = self._state.split.short_id(row.case if tile is None else int(tile.cases[0]))
            is_picked = is_current and tile is not None and at == self.picked
            painter.tile(place, row, tile, name, self.content(row, at), is_picked)
        painter.divider(shown_tiles[0][1])
        if row.tile_count >= len(shown_tiles):
            painter.more(strip, row.tile_count - shown_tiles[-1][0] - 1)

    def _about(self, row: Row, at: int) -> str:
        """All that a tile may have to cut short."""
        state, tile = self._state, None if at == OWN else row.tiles[at]
        cases = [row.case] if tile is None else tile.cases.tolist()
        lines = [
            f"{shown(state.split.id(case), 200)} ({whereabouts(state, case)})" for case in cases[:_MAX_NAMED]
        ]
        if len(cases) > _MAX_NAMED:
            lines.append(f"and {counted(len(cases) - _MAX_NAMED, 'more twin')}")
        if state.labels:
            lines.append(f"Label: {shown(state.labels.name(cases[0]), 200)}")
        if tile is not None:
            lines.append(tile.explanation)
            lines += [f"Now: {tile.standing.value}."] * (tile.standing is not Standing.LINKED)
        if isinstance(content := self.content(row, at), Excerpt):
            lines += ["", "".join(piece for piece, _ in content.pieces)]
        elif isinstance(content, NoPicture):
            lines.append(content.value)
        return "\n".join(lines)

    def _read_aloud(self, number: int) -> str:
        name, row = self._state.split.id(self.cases[number]), self.row(number)
        return name if row is None else f"{name}, {counted(row.tile_count, 'match', 'matches')}"


def _is_ticking(event: QMouseEvent) -> bool:
    if event.modifiers():
        return event.modifiers() == Qt.KeyboardModifier.ControlModifier
    return event.position().x() < GUTTER


def _content(contents: Contents, key: tuple[int, int | None]) -> Content:
    content = contents.of(*key, _SIDE)
    return (
        Thumbnail(as_qimage(content.image), content.boxes) if isinstance(content, BoxedPicture) else content
    )
