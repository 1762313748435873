"""The middle of the page: the overview or one component, or a plot of the whole split."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from inspector.base.words import counted, shown
from inspector.drawing.scene import Item, Scene
from inspector.gui.canvas import Canvas
from inspector.gui.split.compare import Compare
from inspector.gui.split.focus import Focus, Picked
from inspector.gui.split.plots import LabelBars, LeakMatrix, Plot
from inspector.gui.widgets import Line, Segments, column, row, splitter
from inspector.gui.worker import Worker
from inspector.review.kind import Outcome
from inspector.split.judging.viewing import has_contents
from inspector.split.model import Split
from inspector.split.scenes.builder import CASE, COMPONENT, EDGE, GROUP
from inspector.split.state import SplitState

DRAWING, LEAKS, LABELS = range(3)
_CROWDED = 120  # with more links than this, those of the selected case are highlighted


class DrawingPane(QFrame):
    picked = Signal(object)  # a Picked
    chosen = Signal(int)  # the case of a card in the overview
    centred = Signal(object)  # the cases to draw around

    def __init__(self, split: Split, viewer: Worker, overview: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.canvas, self.title = Canvas("Drawing of the split", viewer), Line(role="heading")
        self.compare = Compare() if has_contents(split) else None
        self.plots: dict[int, Plot] = {LEAKS: LeakMatrix(split, viewer), LABELS: LabelBars(split, viewer)}
        self.views = Segments("View", ["Drawing", "Leaks"] + ["Labels"] * (split.labels is not None))
        self._overview, self._tools, self._stack = overview, self.canvas.tools(), QStackedWidget()
        self._state: SplitState | None = None
        self._focus: Focus | None = None
        self._drawing: QWidget = self.canvas
        if self.compare is not None:
            self._drawing = splitter("compare", [(self.canvas, 330), (self.compare, 170)], vertical=True)
        for view in (self._drawing, *self.plots.values()):
            self._stack.addWidget(view)
        self._show_compare()
        bar = row(overview, (self.title, 1), self._tools, self.views, spacing=6)
        bar.setContentsMargins(6, 2, 2, 0)
        self.setLayout(column(bar, (self._stack, 1), margin=4, spacing=2))
        overview.hide()
        self.canvas.describe = self._describe
        self.canvas.selection_edited.connect(self._canvas_picked)
        self.canvas.activated.connect(self._activated)
        self.views.chosen.connect(self.show_view)

    def show_view(self, view: int) -> None:
        self.views.current = view
        self._stack.setCurrentWidget(self.plots.get(view, self._drawing))
        self._tools.setVisible(view == DRAWING)
        self._show_title()
        if self._state is not None:
            self.show_state(self._state)

    def show_state(self, state: SplitState) -> None:
        self._state = state
        if self.views.current != DRAWING:
            self.plots[self.views.current].show_state(state)

    def show_overview(self, scene: Scene) -> None:
        self._focus = None
        self._show_compare()
        self.canvas.select([])
        self.canvas.show_scene(scene)
        self._show_title()

    def show_focus(self, focus: Focus) -> None:
        last, self._focus = self._focus, focus
        self._show_compare()
        stays = last is not None and np.array_equal(last.excerpt.cases, focus.excerpt.cases)
        self.canvas.show_scene(focus.scene, keep_view=stays)
        self._show_title()

    def show_picked(self, picked: Picked, pointed: Sequence[int], outcome: Outcome[SplitState]) -> None:
        """`pointed` is a path or a weak point that the reviewer has asked about."""
        if (focus := self._focus) is None:
            return
        cases = np.intersect1d(focus.excerpt.cases, picked.cases[:5000]).tolist()
        edges = np.intersect1d(focus.excerpt.edges, picked.edges[:5000]).tolist()
        traced: list[int] = []
        if len(cases) == 1 and len(focus.excerpt.edges) > _CROWDED and not pointed:
            its_edges = focus.graph.edges_at(focus.graph.node_of(cases[0]))
            traced = np.intersect1d(focus.excerpt.edges, its_edges).tolist()
        pointed = pointed[:300]
        items = [Item(CASE, case) for case in cases] + [Item(EDGE, edge) for edge in edges]
        traced += focus.edges_along(pointed)
        self.canvas.select(
            items, [Item(CASE, case) for case in pointed] + [Item(EDGE, edge) for edge in traced]
        )
        if len(self.canvas.selection) == 1:
            self.canvas.reveal(self.canvas.selection[0])
        if self.compare is not None:
            self.compare.show_cases(
                focus.state, pointed if len(pointed) == 2 else focus.pair(picked), outcome
            )

    def _show_title(self) -> None:
        drawing = "Overview" if self._focus is None else self._focus.title
        self.title.setText((drawing, "Leaks between partitions", "Labels")[self.views.current])
        self._overview.setVisible(self._focus is not None and self.views.current == DRAWING)

    def _show_compare(self) -> None:
        if self.compare is not None:
            self.compare.setVisible(self._focus is not None)

    def _canvas_picked(self) -> None:
        numbers: dict[str, list[int]] = {kind: [] for kind in (CASE, EDGE, GROUP, COMPONENT)}
        for item in self.canvas.selection:
            numbers[item.kind].append(item.number)
        if numbers[COMPONENT]:
            self.chosen.emit(numbers[COMPONENT][0])
        elif self._focus is not None:
            graph = self._focus.graph
            for group in numbers[GROUP]:
                numbers[CASE] += graph.members(graph.edges_at(len(graph.cases) + group))[1].tolist()
            cases = list(dict.fromkeys(numbers[CASE]))
            self.picked.emit(Picked(np.array(cases, np.int32), np.array(numbers[EDGE], np.int32)))

    def _activated(self, item: Item) -> None:
        if self._focus is not None and item.kind in (CASE, EDGE):
            self.centred.emit([item.number] if item.kind == CASE else self._focus.ends(item.number))

    def _describe(self, item: Item) -> str:
        if (focus := self._focus) is None:
            return "" if self._state is None else _about_card(self._state, item.number)
        if item.kind == GROUP:
            members = int(focus.graph.degrees[len(focus.graph.cases) + item.number])
            return f"{shown(focus.group_name(item.number), 200)}\na group of {counted(members, 'case')}"
        if item.kind == EDGE:
            return focus.about_edge(item.number)
        advice = "" if focus.excerpt.is_whole else "\nDouble-click to draw around it."
        return focus.about_case(item.number) + advice


def _about_card(state: SplitState, case: int) -> str:
    size, crossing = int(state.components.size[case]), int(state.components.crossing[case])
    return (
        f"{shown(state.split.id(case), 200)}\n{counted(size, 'case')}, {counted(crossing, 'crossing link')}"
    )
