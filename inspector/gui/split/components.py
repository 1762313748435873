"""The list of components. It can be searched and sorted, and sets the order of a review by keyboard."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QWidget

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour, icon
from inspector.gui.widgets import Segments, button, column, field
from inspector.gui.worker import Job, Worker
from inspector.split.component_list import ListQuery, Order, Show, fixed_leads, listing, search
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes

_COLUMNS = [Column("Component"), Column("Cases", 84, True), Column("Crossing", 70, True)]
_EMPTY = {Show.MIXED: "No component is mixed.", Show.FIXED: "Nothing is fixed yet."}


@dataclass(frozen=True, eq=False)
class ComponentRows:
    state: SplitState
    query: ListQuery
    rows: Indices
    mixed: int
    fixed: int
    found: Indices  # the cases that the search matches

    @classmethod
    def of(cls, state: SplitState, query: ListQuery, found: Indices | None) -> "ComponentRows":
        if found is not None:
            query = replace(
                query, among=found if query.among is None else found[_listed(state, query, found)]
            )
        mixed, fixed = state.components.mixed_count, int(np.count_nonzero(fixed_leads(state)))
        return cls(state, query, listing(state, query), mixed, fixed, NO_INDICES if found is None else found)

    def row_of(self, case: int) -> int | None:
        solved = self.state.index if self.query.show.lists_originals else self.state.components
        rows = np.flatnonzero(self.rows == solved.lead[case])
        return int(rows[0]) if len(rows) else None

    def cells(self, row: int) -> list[Cell]:
        state, case = self.state, int(self.rows[row])
        counts = self._count(case)
        size = int(counts.sum())
        shares = [
            f"{counts[code]:,} {shown(state.split.partitions[code])}" for code in np.flatnonzero(counts)[:20]
        ]
        crossing, name = int(state.components.crossing[case]), state.split.id(case)
        if self.query.show is Show.FIXED:  # it has no bar, whose colours would read as a mix
            sign = icon("check-circle-outline", Ink.GOOD)
            return [
                Cell(state.split.short_id(case), icon=sign, tip=name),
                Cell(f"{size:,}", Ink.MUTED, tip="\n".join(shares)),
                Cell("fixed", Ink.GOOD),
            ]
        return [
            Cell(state.split.short_id(case), None if size else Ink.MUTED, tip=name),
            Cell(f"{size:,}", tip="\n".join(shares), plot=partial(_plot_shares, counts)),
            Cell(
                f"{crossing:,}", Ink.WRONG if crossing else Ink.MUTED, tip=counted(crossing, "crossing link")
            ),
        ]

    def _count(self, case: int) -> Indices:
        state = self.state
        # If the review added a link, an equal size does not mean the same cases.
        is_same_size = state.components.size[case] == state.index.size[case]
        if not self.query.show.lists_originals or (is_same_size and not len(state.added_links)):
            return state.shares(case)
        return partition_sizes(state.split, state.partition[state.index.cases_by_lead.take(np.array([case]))])


class ComponentList(QFrame):
    chosen = Signal(object)  # a case, or None for the overview
    sought = Signal(int)  # the case that a search has led to
    listed = Signal()

    def __init__(self, viewer: Worker, views: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.listing: ComponentRows | None = None
        self.search = field("Search", "Search ids, labels, groups", "magnify")
        self.filter = Segments("Components to list", ["Mixed", "Fixed", "All"])
        self.table = Table("Components", _COLUMNS)
        self.widen = button("", lambda: self.narrow(None), "quiet", "close")
        self.widen.hide()
        self.setLayout(
            column(views, self.search, self.filter, self.widen, (self.table, 1), margin=6, spacing=6)
        )
        self._viewer, self._query = viewer, ListQuery()
        self._listed_query: ListQuery | None = None
        self._state: SplitState | None = None
        self._case: int | None = None
        self._place = 0  # the case's row or, once that is gone, the row that followed it
        self._following: Indices | None = None  # the rows after it when the reviewer came to it
        self._found: tuple[str, Indices | None] = "", None  # only the viewer's thread uses it
        self._wants_first = self._was_valid = False
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # ids differ at their ends
        self.table.make_sortable(Order.CROSSING.value, True)
        self.table.sort_requested.connect(lambda by, down: self._ask(order=Order(by), descending=down))
        self.table.selection_edited.connect(self._row_picked)
        self.filter.chosen.connect(lambda show: self._ask(show=Show(show)))
        self.search.textChanged.connect(lambda: self._ask())
        self.search.returnPressed.connect(self._go_to_match)

    def show_state(self, state: SplitState) -> None:
        """After the last leak, the list shows what was fixed. If a leak comes back, it shows the leaks."""
        self._state, show = state, self._query.show
        if show is not Show.ORIGINAL and state.valid != self._was_valid:
            self._was_valid = state.valid
            show = Show.MIXED if not state.valid else Show.FIXED if state.was_mixed.any() else Show.ALL
        self._ask(show=show)

    def narrow(self, cases: Indices | None, text: str = "", show: Show | None = None) -> None:
        """List only the components that hold these cases. `text` labels a button that lists all again."""
        self.widen.setText(text)
        self.widen.setVisible(bool(text))
        self.filter.setVisible(show is not Show.ORIGINAL)
        self._ask(among=cases, show=show or Show(self.filter.current))

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def arrive_at(self, case: int | None) -> None:
        """Mark the case, and remember the rows after it.

        An edit can move its component down the list, and Next must not skip the rows that it passes.
        """
        self.mark(case)
        is_listed = len(self.table.selected_rows()) > 0
        self._following = self.listing.rows[self._place + 1 :] if self.listing and is_listed else None

    def return_to(self, case: int) -> None:
        """Go back to a component after an undo. Its row is known only once the list is made again."""
        self.arrive_at(case)
        self._listed_query = None

    def mark(self, case: int | None) -> None:
        self._case = case
        row = None if case is None or self.listing is None else self.listing.row_of(case)
        self.table.select([] if row is None else [row])
        self._place = 0 if case is None else self._place if row is None else row

    def step(self, by: int) -> None:
        if self.listing is not None:
            self.chosen.emit(self.case_at(by))

    def case_at(self, by: int) -> int | None:
        """The case of the next or the previous row. Past either end it is None, for the overview."""
        rows = NO_INDICES if self.listing is None else self.listing.rows
        if self._case is None:
            row = 0 if by > 0 else len(rows) - 1
        elif by > 0 and self._following is not None:
            waiting = np.isin(self._following, rows, kind="table") if len(rows) else NO_INDICES
            return next((int(self._following[at]) for at in np.flatnonzero(waiting)[:1]), None)
        else:
            row = self._place + (by if len(self.table.selected_rows()) else min(by, 0))
        return int(rows[row]) if 0 <= row < len(rows) else None

    def _ask(self, **changes: object) -> None:
        if any(getattr(self._query, name) is not value for name, value in changes.items()):
            self._query = replace(self._query, **changes)  # type: ignore[arg-type]
        query = self._query
        state, text = self._state, self.search.text()
        if query.show is not Show.ORIGINAL:
            self.filter.current = query.show.value

        def work(job: Job) -> ComponentRows:
            assert state is not None
            if self._found[0] != text:
                self._found = text, search(state.split, text.strip()) if text.strip() else None
            return ComponentRows.of(state, query, self._found[1])

        if state is not None:
            self._viewer.run(work, self._show, topic="listing")

    def _show(self, made: ComponentRows) -> None:
        is_new_order = self._listed_query is not self._query
        self._listed_query = self._query
        self.listing, show = made, made.query.show
        for choice, text in zip(
            self.filter.buttons, (f"Mixed {made.mixed:,}", f"Fixed {made.fixed:,}"), strict=False
        ):
            choice.setText(text)
        self.table.empty_text = _EMPTY.get(show, "There is no case.")
        if self.search.text().strip():
            self.table.empty_text = "No match here. Return looks in all." if len(made.found) else "No match."
        self.table.set_rows(len(made.rows), made.cells)
        (self.arrive_at if is_new_order else self.mark)(self._case)
        self.listed.emit()
        if self._wants_first:
            self._wants_first = False
            self._show_first(made)

    def _go_to_match(self) -> None:
        self._wants_first = True
        self._ask()

    def _show_first(self, made: ComponentRows) -> None:
        is_exact = len(made.found) > 0 and made.state.split.id(made.found[0]) == self.search.text().strip()
        if is_exact and made.row_of(made.found[0]) is not None:
            self.sought.emit(int(made.found[0]))
        elif len(made.found) and (is_exact or not len(made.rows)) and made.query.show.value < Show.ALL.value:
            self._wants_first = True
            self._ask(show=Show.ALL)
        elif len(made.rows):
            self.chosen.emit(int(made.rows[0]))
        self.table.setFocus()

    def _row_picked(self) -> None:
        if self.listing is not None:
            rows = self.table.selected_rows()
            self.chosen.emit(int(self.listing.rows[rows[0]]) if len(rows) else None)


def _listed(state: SplitState, query: ListQuery, cases: Indices) -> Indices:
    lead = (state.index if query.show.lists_originals else state.components).lead
    return np.flatnonzero(np.isin(lead[cases], lead[query.among], kind="table"))


def _plot_shares(counts: Indices, painter: QPainter, cell: QRectF) -> None:
    total = int(counts.sum())
    number = painter.fontMetrics().horizontalAdvance(f"{total:,}")
    left, room = cell.left() + 4, min(42.0, cell.width() - 15 - number)
    codes = np.flatnonzero(counts)[:12].tolist()
    if room < 8:
        return
    min_width, gap = (2, 1) if room >= 3 * len(codes) else (0, 0)
    for code in codes:
        width = min_width + (room - (min_width + gap) * len(codes)) * counts[code] / total
        painter.setBrush(colour(code))
        painter.drawRoundedRect(QRectF(left, cell.center().y() - 3, width, 6), 1.5 * gap, 1.5 * gap)
        left += width + gap
