"""The whole split at a glance: which partitions leak into which, and the labels before and after."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame

from inspector.base.arrays import Indices
from inspector.base.short_names import told_apart
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink
from inspector.gui.split.tiles import difference
from inspector.gui.surface import series_icon
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour
from inspector.gui.widgets import column, label
from inspector.gui.worker import Worker
from inspector.split.edits.decisions import Decisions
from inspector.split.model import Split
from inspector.split.state import SplitState
from inspector.split.summary import label_counts, leak_matrix

_MAX_PARTITIONS, _LABEL_LETTERS = 50, 26


class Plot(QFrame):
    """A table with a column for each partition. It is computed only while it is visible."""

    def __init__(self, split: Split, viewer: Worker, corner: str, text: str, min_width: int) -> None:
        super().__init__()
        self._viewer, self._names = viewer, [shown(name, 30) for name in split.partitions[:_MAX_PARTITIONS]]
        fit = len(self._names) * min_width <= (380 if corner else 480)
        columns = [Column(name, 0 if fit else min_width, True) for name in self._names]
        self.table = Table(text, [Column(corner, 200 if corner else 104 if fit else 80), *columns])
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.verticalHeader().setDefaultSectionSize(36)
        self.table.horizontalHeader().setProperty("role", "" if fit else "narrow")
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        if len(split.partitions) > _MAX_PARTITIONS:
            text += f" These are the first {_MAX_PARTITIONS} partitions."
        self.setLayout(column(label(text, "muted", wrap=True), (self.table, 1), margin=8))

    def show_state(self, state: SplitState) -> None:
        raise NotImplementedError


class LeakMatrix(Plot):
    def __init__(self, split: Split, viewer: Worker) -> None:
        text = "How many cases of the row's partition share a component with the column's."
        super().__init__(split, viewer, "", text, 50)

    def show_state(self, state: SplitState) -> None:
        self._viewer.run(lambda job: leak_matrix(state, _MAX_PARTITIONS), self._show, topic="plot")

    def _show(self, matrix: Indices) -> None:
        names, largest = self._names, max(int(matrix.max()), 1)

        def cell(row: int, other: int) -> Cell:
            count = int(matrix[row, other])
            tip = f"{counted(count, 'case')} of {names[row]} in a component with {names[other]}"
            if row == other or not count:
                return Cell("" if row == other else "0", Ink.MUTED, tip=tip * (row != other))
            return Cell(f"{count:,}", tip=tip, plot=partial(_shade, count / largest))

        self.table.set_rows(
            len(names),
            lambda row: [
                Cell(names[row], icon=series_icon(row)),
                *(cell(row, other) for other in range(len(names))),
            ],
        )


class LabelBars(Plot):
    def __init__(self, split: Split, viewer: Worker) -> None:
        text = "Cases with each label: grey in the original, coloured now. Each partition has its own scale."
        super().__init__(split, viewer, "Label", text, 92)
        self.table.verticalHeader().setDefaultSectionSize(42)

    def show_state(self, state: SplitState) -> None:
        split = state.split

        def show(counts: Indices) -> None:
            largest = np.maximum(counts.max(axis=(0, 1), initial=0), 1)

            def cell(row: int, code: int) -> Cell:
                before, after = counts[:, row, code].tolist()
                return Cell(
                    f"{difference(before, after)}   {after:,}".strip(),
                    Ink.WRONG if before and not after else None,
                    tip=f"{self._names[code]}: {before:,} before, {after:,} now",
                    plot=partial(_bars, before / largest[code], after / largest[code], code),
                )

            if (labels := split.labels) is not None:
                codes, names = range(len(self._names)), labels.names.to_list()
                short = told_apart(names, _LABEL_LETTERS)
                self.table.set_rows(
                    len(labels.names),
                    lambda row: [Cell(short[row], tip=names[row]), *(cell(row, c) for c in codes)],
                )

        states = replace(state, decisions=Decisions.none(split)), state
        self._viewer.run(
            lambda job: np.stack([label_counts(each, each.partition) for each in states]), show, topic="plot"
        )


def _shade(share: float, painter: QPainter, cell: QRectF) -> None:
    painter.setBrush(colour(Ink.WRONG, 0.08 + 0.34 * share))
    painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 4, 4)


def _bars(before: float, after: float, code: int, painter: QPainter, cell: QRectF) -> None:
    """Paints the two bars under a cell's number, aligned at the right."""
    for ink, share, rise, height in ((Ink.LINK, before, 12, 3), (code, after, 8, 7)):
        if share:
            length = max(share * (cell.width() - 16), 1.5)
            painter.setBrush(colour(ink))
            painter.drawRoundedRect(
                QRectF(cell.right() - 6 - length, cell.bottom() - rise, length, height), 1.5, 1.5
            )
