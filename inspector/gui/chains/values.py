"""The table of values: every row with its target and what it comes to."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.gui.chains.view import FILTERS, VALUES, ChainsView, RowFilter, RowScope
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import Line, Segments, column, field, icon_button, label, panel, row
from inspector.gui.worker import Worker

_COLUMNS = [Column("Row", 52), Column("Evaluation"), Column("Target"), Column("Value", 76)]
_INKS = (Ink.MUTED, Ink.GOOD, Ink.WARN)  # as VALUES
_MAX_RESELECTED = 100


class ValueTable(QFrame):
    """The selection is kept as row numbers, so it outlives an edit, a search and a sort."""

    selection_edited = Signal()

    def __init__(self, viewer: Worker, buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.search = field("Search", "Search names", "magnify")
        self.filter = Segments("Which values", list(FILTERS))
        self.table = Table("Values", _COLUMNS, "No row matches.", many=True)
        self.numbers = NO_INDICES
        self._viewer, self._count, self._scope_title = viewer, label(role="chip"), Line()
        self._scope_bar = panel(
            row((self._scope_title, 1), icon_button("close", "List all rows", lambda: self.narrow(None))),
            "notice",
        )
        self._scope_bar.setContentsMargins(8, 0, 0, 0)
        self._view: ChainsView | None = None
        self._scope: RowScope | None = None
        self._listed_numbers, self._order = NO_INDICES, (0, False)
        heading = row(label("Values", "heading"), self._count, (self.search, 1))
        footer = row(*((button, 1) for button in buttons), spacing=6)
        self.setLayout(
            column(heading, self.filter, self._scope_bar, (self.table, 1), footer, margin=10, spacing=6)
        )
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._scope_bar.hide()
        self._count.setFixedHeight(22)
        self.table.make_sortable(*self._order)
        self.table.sort_requested.connect(self._sort)
        self.table.selection_edited.connect(self._picked)
        self.search.textChanged.connect(lambda: self.narrow(None))
        self.search.returnPressed.connect(self._go_to_first)
        self.filter.chosen.connect(lambda: self.narrow(None))

    def show_view(self, view: ChainsView, scope: RowScope | None) -> None:
        self._view = view
        self.numbers = view.state.chains.number[view.state.chains.rows_numbered(self.numbers)]
        self.narrow(scope)

    def narrow(self, scope: RowScope | None) -> None:
        """Lists all rows of a scope, clearing the search and the filter. None removes the scope."""
        if scope is not None:
            self.search.clear()
            self.filter.current = 0
            self._scope_title.setText(scope.title)
        self._scope = scope
        self._scope_bar.setVisible(scope is not None)
        self._list()

    def select(self, numbers: Indices) -> None:
        self.numbers = numbers if len(numbers) <= _MAX_RESELECTED else NO_INDICES
        self.table.select(np.flatnonzero(np.isin(self._listed_numbers, self.numbers)).tolist())

    def _picked(self) -> None:
        self.numbers = self._listed_numbers[self.table.selected_rows()]
        self.selection_edited.emit()

    def _go_to_first(self) -> None:
        def go(_: None) -> None:
            self.table.setFocus()
            self.table.selectRow(0)

        self._viewer.run(lambda job: None, go, topic="first")  # runs after any pending search

    def _sort(self, by: int, descending: bool) -> None:
        self._order = by, descending
        self._list()

    def _list(self) -> None:
        if (view := self._view) is not None:
            value = list(FILTERS.values())[self.filter.current]
            text, (by, descending) = self.search.text().strip(), self._order
            query = RowFilter(self._scope, text, value, column=by, descending=descending)
            self._viewer.run(
                lambda job: view.listed(query), lambda rows: self._show(view, rows), topic="values"
            )

    def _show(self, view: ChainsView, rows: Indices) -> None:
        chains = view.state.chains
        self._listed_numbers = chains.number[rows]
        self._count.setText(counted(len(rows), "row"))
        self.table.setColumnWidth(
            0, max(52, self.fontMetrics().horizontalAdvance(f"{chains.number[-1]:,}") + 22)
        )
        self.table.set_rows(len(rows), lambda position: _cells(view, int(rows[position])))
        self.select(self.numbers)


def _cells(view: ChainsView, at: int) -> list[Cell]:
    chains = view.state.chains
    source, target, number = int(chains.source[at]), int(chains.target[at]), int(chains.number[at])
    fault = view.fault_of(source)
    is_undefined = view.fault_of(target) and not view.resolution.definitions[target]
    edit, value = view.state.differences.get(number), view.value[source]
    return [
        Cell(f"{number:,}", Ink.MUTED),
        Cell(chains.name(source), Ink.WRONG if fault else None),
        Cell(
            chains.name(target),
            Ink.WRONG if is_undefined else Ink.PRIMARY if edit else None,
            tip=f"This review {edit.describe()}" if edit else "",
        ),
        Cell(fault or VALUES[value], Ink.WRONG if fault else _INKS[value], tip=view.outcome_of(source)),
    ]
