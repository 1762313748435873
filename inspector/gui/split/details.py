"""The right of the page: what can be decided, and the members and links in detail."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QTabWidget, QWidget

from inspector.base.arrays import Indices
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink, Shape
from inspector.gui.actions import Actions
from inspector.gui.split.focus import Focus, Picked, whereabouts
from inspector.gui.split.tiles import difference
from inspector.gui.surface import mark_icon, series_icon
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon, theme
from inspector.gui.widgets import (
    GOOD,
    WRONG,
    Line,
    column,
    field,
    label,
    literal,
    panel,
    row,
    scrolling,
    set_look,
    with_key,
)
from inspector.split.duplicates import has_duplicates
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.explain.threshold import has_scores
from inspector.split.model import Split
from inspector.split.summary import SplitSummary, partition_sizes

CASES, LINKS, WHY = range(3)
KEYED_PARTITIONS = 10
_MAX_SELECTED = 200


class ComponentDetails(QFrame):
    picked = Signal(object)  # a Picked

    def __init__(self, split: Split, commands: Actions, why: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._split = split
        self._focus: Focus | None = None
        self._scope = Line(role="strong")
        self._status = label(role="chip")
        self.about = Line(role="small")
        self.reason = field("Reason for moves and exclusions", "Reason for your next moves (optional)")
        self._choices = [
            commands.button(f"assign-{code + 1}", "choice")
            for code in range(len(split.partitions))[:KEYED_PARTITIONS]
        ]
        self._lock = commands.button("lock", text="Lock")
        self._deciding = self._deciding_panel(commands)
        counts = [Column("Cases", 76, True), Column("Change", 62, True), Column("Leaked", 64, True)]
        self.partitions = Table("Partitions", [Column("Partition"), *counts])
        self.conflicts = commands.button("conflicts", "quiet")
        self.conflicts.hide()
        self._whole = self._whole_panel(commands)

        others = [Column("Partition", 78), Column("Label")] if split.labels else [Column("Partition")]
        self.cases = Table("Cases", [Column("Case"), *others], many=True)
        self.links = Table("Links", [Column("Link"), Column("Evidence", 112)], "No link.", many=True)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Details")
        for tab, title in ((self.cases, "Cases"), (self.links, "Links"), (why, "Why")):
            self.tabs.addTab(tab, title)
        self._tab = CASES
        self.tabs.setMinimumHeight(130)
        content = panel(column(self._whole, self._deciding, (self.tabs, 1), self.about, margin=5, spacing=4))
        self.setLayout(column(scrolling(content), margin=3))
        self.cases.selection_edited.connect(self._cases_picked)
        self.links.selection_edited.connect(self._links_picked)
        for table in (self.cases, self.links):
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            table.customContextMenuRequested.connect(
                lambda at, table=table: commands.show_context_menu(table.viewport().mapToGlobal(at))
            )
        theme().changed.connect(self._show_marks)
        self._show_marks()
        self._show_panels(is_overview=True)

    def show_summary(self, original: tuple[int, ...], summary: SplitSummary) -> None:
        def cells(code: int) -> list[Cell | str]:
            affected = summary.affected[code]
            return [
                Cell(self._split.partitions[code], icon=series_icon(code)),
                f"{summary.sizes[code]:,}",
                Cell(difference(original[code], summary.sizes[code]), Ink.PRIMARY),
                Cell(f"{affected:,}", Ink.WRONG if affected else Ink.MUTED, tip="Cases in mixed components"),
            ]

        self.partitions.set_rows(len(original), cells)

    def show_conflicts(self, count: int) -> None:
        self.conflicts.setText(f"{counted(count, 'crossing label conflict')}")
        self.conflicts.setVisible(count > 0)

    def show_focus(self, focus: Focus | None) -> None:
        last, self._focus = self._focus, focus
        if (last is None) != (focus is None):
            self._show_panels(is_overview=focus is None)
        if focus is None:
            return
        for tab, table, title, count, cells in (
            (CASES, self.cases, "Cases", len(focus.graph.cases), _case_cells),
            (LINKS, self.links, "Links", len(focus.graph.edges), _edge_cells),
        ):
            if last is None or last.graph is not focus.graph:
                table.scrollToTop()
            table.set_rows(count, partial(cells, focus))
            self.tabs.setTabText(tab, f"{title} {count:,}")
        is_mixed = np.count_nonzero(focus.counts) > 1
        self._status.setText("Mixed" if is_mixed else "Not mixed" if focus.counts.any() else "Excluded")
        set_look(self._status, tone=WRONG if is_mixed else GOOD if focus.counts.any() else "")

    def show_picked(self, picked: Picked) -> None:
        if (focus := self._focus) is None:
            return
        rows = [focus.graph.node_of(case) for case in picked.cases[:_MAX_SELECTED]]
        _select(self.cases, rows, len(picked.cases))
        edges = picked.edges[:_MAX_SELECTED]
        rows = np.flatnonzero(np.isin(focus.edge_order, edges)).tolist() if len(edges) else []
        _select(self.links, rows, len(picked.edges))
        if len(picked.cases):
            counts = partition_sizes(self._split, focus.state.partition[picked.cases])
            scope = f"Assign {counted(len(picked.cases), 'selected case')} to"
            self._show_choices(scope, counts, len(picked.cases))
        else:
            self._show_choices("Assign the whole component to", focus.counts, int(focus.counts.sum()))
        locks = focus.state.decisions.locked[picked.cases if len(picked.cases) else focus.case]
        self._lock.setText("Unlock" if locks.all() else "Lock")
        if len(picked.cases) + len(picked.edges) == 1:
            text = (
                focus.about_case(picked.cases[0]) if len(picked.cases) else focus.about_edge(picked.edges[0])
            )
            self.about.setText("  ·  ".join(reversed(text.splitlines())))  # the id is in the table already
        self.about.setVisible(len(picked.cases) + len(picked.edges) == 1)

    def go_to(self, tab: int) -> None:
        self.keep_tab(tab)  # the component may still be on its way
        self.tabs.setCurrentIndex(tab)
        widget = self.tabs.currentWidget()
        widget.setFocus()
        if isinstance(widget, Table) and widget.count and not len(widget.selected_rows()):
            widget.selectRow(0)

    def keep_tab(self, tab: int) -> None:
        """Choose the tab that the next component opens with."""
        self._tab = tab

    def _show_panels(self, is_overview: bool) -> None:
        if is_overview and self.tabs.isTabVisible(CASES):
            self._tab = self.tabs.currentIndex()
        (self._deciding if is_overview else self._whole).hide()
        (self._whole if is_overview else self._deciding).show()
        self.about.hide()
        for tab in (CASES, LINKS):
            self.tabs.setTabVisible(tab, not is_overview)
        self.tabs.setCurrentIndex(WHY if is_overview else self._tab)

    def _show_choices(self, scope: str, counts: Indices, total: int) -> None:
        self._scope.setText(scope)
        is_roomy = len(self._choices) <= 4
        for code, choice in enumerate(self._choices):
            moves = total - int(counts[code])
            name = choice.fontMetrics().elidedText(
                shown(self._split.partitions[code]), Qt.TextElideMode.ElideMiddle, 150 if is_roomy else 56
            )
            effect = f"·  moves {moves:,}" if moves else "·  no change"
            choice.setText(literal(f"{name}  {effect if is_roomy else difference(0, moves)}"))

    def _show_marks(self) -> None:
        for code, choice in enumerate(self._choices):
            choice.setIcon(series_icon(code))

    def _deciding_panel(self, commands: Actions) -> QFrame:
        grid, across = QGridLayout(), 1 if len(self._choices) <= 4 else 2
        grid.setSpacing(4)
        for code, choice in enumerate(self._choices):
            with_key(choice, str((code + 1) % 10))
            grid.addWidget(choice, *divmod(code, across))
        has_more = len(self._split.partitions) > KEYED_PARTITIONS
        others = [commands.button("assign-other", "quiet")] if has_more else []
        buttons = [
            commands.button(name, text=text)
            for name, text in (("exclude", "Exclude"), ("revoke", "Revoke"), ("declare", "Link"))
        ]
        for each in (*buttons, self._lock):
            set_look(each, role="choice")
        rest = row(*buttons, self._lock, spacing=4)
        return panel(column(row((self._scope, 1), self._status), grid, *others, rest, self.reason, spacing=6))

    def _whole_panel(self, commands: Actions) -> QFrame:
        self.partitions.setSelectionMode(Table.SelectionMode.NoSelection)
        self.partitions.setFixedHeight(26 * min(len(self._split.partitions), 5) + 32)
        steps = [("judge", "Judge the pairs side by side…")] * has_duplicates(self._split)
        steps += [("next", "Review the components"), ("default-repair", "Preview the default repair")]
        steps += [("threshold", "Try a threshold on the scores…")] * has_scores(self._split)
        buttons = [commands.button(name, "choice", text, show_key=True) for name, text in steps]
        links = row(commands.button("score", "quiet", "Score…"), None, self.conflicts, spacing=0)
        return panel(column(self.partitions, links, *buttons, spacing=4))

    def _cases_picked(self) -> None:
        if self._focus is not None:
            self.picked.emit(Picked(cases=self._focus.graph.cases[self.cases.selected_rows()]))

    def _links_picked(self) -> None:
        if self._focus is not None:
            self.picked.emit(Picked(edges=self._focus.edge_order[self.links.selected_rows()]))


def _select(table: Table, rows: list[int], count: int) -> None:
    """A selection that was made in the table itself is left alone, and keeps its anchor."""
    selected = table.selected_rows()
    if len(selected) != count or not np.isin(rows, selected).all():
        table.select(rows)


def _case_cells(focus: Focus, row: int) -> list[Cell]:
    state, case = focus.state, int(focus.graph.cases[row])
    now, first = int(state.partition[case]), int(state.split.partition[case])
    ink = None if state.components.lead[case] == state.components.lead[focus.case] else Ink.MUTED
    mark = mark_icon(first, Shape.CROSS) if now == EXCLUDED else series_icon(now)
    lock = icon("lock-outline") if state.decisions.locked[case] else None
    place = "excluded" if now == EXCLUDED else state.split.partitions[now]
    cells = [
        Cell(state.split.short_id(case), ink, mark, state.split.id(case)),
        Cell(place, Ink.MUTED if now == first else Ink.PRIMARY, lock, whereabouts(state, case)),
    ]
    return cells + ([Cell(state.labels.name(case), ink)] if state.labels else [])


def _edge_cells(focus: Focus, row: int) -> list[Cell]:
    edge = int(focus.edge_order[row])
    facts = ["group"]
    if edge < focus.graph.link_count:
        evidence = focus.evidence(edge)
        facts = ["declared"] * evidence.declared + [f"{score:.4g}" for score in evidence.scores[:3]]
        facts += evidence.sources[:2]
    stands, tip = focus.standing.stands[edge], focus.about_edge(edge)
    ink = Ink.WRONG if focus.standing.crossing[edge] else None if stands else Ink.MUTED
    text = " · ".join(facts) or focus.edge_status(edge) if stands else focus.edge_status(edge)
    return [Cell(focus.edge_name(edge, short=True), ink, tip=tip), Cell(text, Ink.MUTED, tip=tip)]
