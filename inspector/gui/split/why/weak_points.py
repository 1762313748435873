"""Bridges and hubs in one list, those that save the most moves first."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from inspector.base.words import counted
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import Line, button, column, label, row
from inspector.split.explain.weak_points import Bridge, Hub, WeakPoints
from inspector.split.model import Split

_COLUMNS = [Column("Bridge or hub"), Column("Moves saved", 88, numeric=True)]
_INVITATION = "Choose one to see it."


class _List(Table):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The focus makes the best row current without choosing it, so Down would skip it."""
        if event.key() == Qt.Key.Key_Down and self.count and not len(self.selected_rows()):
            self.selectRow(0)
        else:
            super().keyPressEvent(event)


class WeakPointsView(QWidget):
    pointed = Signal(object)
    revoke_requested = Signal(int, int)
    exclude_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.points: list[Bridge | Hub] = []
        self.heading, self.table = Line(role="strong"), _List("Bridges and hubs", _COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.about = label(role="small", wrap=True)
        self.remove = button("", self._remove)
        self.setLayout(column(self.heading, (self.table, 1), row((self.about, 1), self.remove), spacing=6))
        self.table.selection_edited.connect(self._picked)
        self.table.row_activated.connect(self._remove)

    @property
    def point(self) -> Bridge | Hub | None:
        rows = self.table.selected_rows()
        return self.points[rows[0]] if len(rows) else None

    def show_points(self, split: Split, found: WeakPoints | None, heading: str, empty: str) -> None:
        """`found` is None while the search runs."""
        points = self.points = found.ranked() if found else []
        self.heading.setText(heading)
        self.table.empty_text = empty if found else "Looking…"

        def cells(number: int) -> list[Cell | str]:
            point = points[number]
            short, names = (" – ".join(map(name, point.cases)) for name in (split.short_id, split.id))
            sign = icon("vector-line" if isinstance(point, Bridge) else "hub-outline")
            return [Cell(short, icon=sign, tip=f"{names}\n{_described(point)}"), f"{point.saved:,}"]

        self.table.set_rows(len(points), cells)
        self._show_point()

    def _picked(self) -> None:
        self._show_point()
        self.pointed.emit(list(self.point.cases) if self.point else [])

    def _show_point(self) -> None:
        point = self.point
        self.about.setText(_described(point) if point else _INVITATION * bool(self.points))
        self.remove.setVisible(point is not None)
        self.remove.setText("Exclude case…" if isinstance(point, Hub) else "Revoke link…")
        self.remove.setIcon(icon("minus-circle-outline" if isinstance(point, Hub) else "link-variant-off"))

    def _remove(self) -> None:
        if isinstance(point := self.point, Bridge):
            self.revoke_requested.emit(*point.ends)
        elif point is not None:
            self.exclude_requested.emit(point.case)


def _described(point: Bridge | Hub) -> str:
    if isinstance(point, Hub):
        return f"A hub: without it, the component falls into {point.pieces:,} pieces."
    first, second = point.sides
    return f"The only link between {counted(first, 'case')} and {second:,} more; {point.evidence}."
