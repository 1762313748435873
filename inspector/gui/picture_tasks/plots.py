"""How the instances are spread, and how a model scores on them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from inspector.base.arrays import Flags
from inspector.drawing.palette import Colour, Ink
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour, font
from inspector.gui.widgets import WARN, Part, column, label, panel, row, tooltip
from inspector.picture_tasks.records.summary import facet_title
from inspector.picture_tasks.review.catalogue import Catalogue, value_title
from inspector.picture_tasks.score import Scores

_BAR, _BETWEEN, _HEAD, _NUMBER = 11, 7, 28, 46


class Bars(QWidget):
    """For each name, a bar of each series."""

    def __init__(self, title: str, series: Sequence[tuple[str, Colour]], percent: bool = False) -> None:
        super().__init__()
        self.rows: dict[str, Sequence[float]] = {}
        self._series, self._percent = series, percent
        self.setAccessibleName(title)

    def show_rows(self, rows: dict[str, Sequence[float]]) -> None:
        self.rows = rows
        self.setMinimumHeight(_HEAD + len(rows) * (_BAR * len(self._series) + _BETWEEN))
        spoken = (
            f"{name}: "
            + ", ".join(f"{self._number(v)} {s}" for v, (s, _) in zip(values, self._series, strict=True))
            for name, values in rows.items()
        )
        self.setAccessibleDescription(". ".join(spoken))
        self.setToolTip(tooltip("\n".join(rows)))  # a long name is cut in the middle
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = Qt.AlignmentFlag.AlignVCenter
        most = 1 if self._percent else max([1, *(max(values) for values in self.rows.values())])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_head(painter)
            painter.setFont(font(12))
            metrics, height = painter.fontMetrics(), _BAR * len(self._series)
            left = min(max(map(metrics.horizontalAdvance, self.rows), default=0) + 12, self.width() // 2)
            for number, (name, values) in enumerate(self.rows.items()):
                top = _HEAD + number * (height + _BETWEEN)
                painter.setFont(font(12))
                painter.setPen(colour(Ink.TEXT))
                name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, left - 6)
                painter.drawText(QRectF(0, top, left, height), middle, name)
                painter.setFont(font(11))
                for place, (value, (_, ink)) in enumerate(zip(values, self._series, strict=True)):
                    length = max((self.width() - left - _NUMBER) * value / most, 1)
                    bar = QRectF(left, top + place * _BAR + 1, length, _BAR - 2)
                    _fill(painter, bar, ink)
                    painter.drawText(bar.adjusted(length + 5, -3, _NUMBER, 3), middle, self._number(value))

    def _paint_head(self, painter: QPainter) -> None:
        painter.setFont(font(13, bold=True))
        painter.setPen(colour(Ink.TEXT))
        painter.drawText(0, 16, self.accessibleName())
        x = painter.fontMetrics().horizontalAdvance(self.accessibleName()) + 16
        painter.setFont(font(12))
        for name, ink in self._series:
            _fill(painter, QRectF(x, 7, 10, 10), ink)
            painter.drawText(x + 15, 16, name)
            x += painter.fontMetrics().horizontalAdvance(name) + 28

    def _number(self, value: float) -> str:
        return f"{value:.1%}" if self._percent else f"{value:,.0f}"


def _fill(painter: QPainter, rect: QRectF, ink: Colour) -> None:
    """Leaves the pen ready for the text that goes with it."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ink))
    painter.drawRoundedRect(rect, 2, 2)
    painter.setPen(colour(Ink.MUTED))


class Spread(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        series = ("all", Ink.LINK), ("kept", Ink.PRIMARY)
        self.tasks, self.queries, self.degrees = (
            Bars(title, series) for title in ("Task", "Query", "Answer")
        )
        self.skews = label(tone=WARN, wrap=True)
        self.layouts = Bars("Layout", [("requested", 1), ("used", Ink.PRIMARY)])
        self.setAccessibleName("Spread of the instances")
        self.setWidgetResizable(True)
        parts = self.skews, row(self.degrees, self.layouts), self.tasks, self.queries
        self.setWidget(panel(column(*parts, None, margin=8, spacing=10)))

    def show_counts(self, catalogue: Catalogue, kept: Flags, skews: Sequence[str]) -> None:
        self.skews.setText("\n".join(skews))
        self.skews.setVisible(bool(skews))
        self.tasks.setVisible(len(catalogue.groups["task"]) > 1)
        for facet, bars in ("task", self.tasks), ("query", self.queries), ("degree", self.degrees):
            groups = catalogue.groups[facet].items()
            bars.show_rows({value_title(facet, v): (int(m.sum()), int((m & kept).sum())) for v, m in groups})
        sides = catalogue.groups["requested"], catalogue.groups["layout"]
        self.layouts.show_rows(
            {
                value_title("layout", value): [int(np.sum(side.get(value, 0))) for side in sides]
                for value in sides[0] | sides[1]
            }
        )


class ScoreSheet(QWidget):
    def __init__(self, open_button: Part) -> None:
        super().__init__()
        self.remarks = label("Open a model's predictions to see where it fails.", "muted", wrap=True)
        self.bars = Bars(
            "Score", [("answers", Ink.PRIMARY), ("annotations", 1), ("overall", 3)], percent=True
        )
        widths = {"Instances": 72, "Answers": 68, "Annotations": 86, "Overall": 62}
        numbers = [Column(title, width, numeric=True) for title, width in widths.items()]
        self.table = Table(
            "Scores by group", [Column("By", 60), Column("Group"), *numbers], "No predictions yet."
        )
        self.bars.hide()
        self.setLayout(column(row((self.remarks, 1), open_button), self.bars, (self.table, 1), margin=8))

    def show_scores(self, name: str, scores: Scores) -> None:
        self.remarks.setText(" ".join([f"From {name}.", *scores.remarks()]))
        tallies = {"all": scores.total, **scores.by["status"]}
        self.bars.show_rows(
            {
                f"{group.capitalize()} ({tally.instances:,})": (
                    tally.answer_accuracy,
                    tally.annotation_score,
                    tally.overall,
                )
                for group, tally in tallies.items()
            }
        )
        self.bars.show()
        rows: list[Sequence[Cell | str]] = [
            (
                Cell(facet_title(facet), Ink.MUTED),
                value_title(facet, value),
                f"{tally.instances:,}",
                f"{tally.answer_accuracy:.1%}",
                f"{tally.annotation_score:.1%}",
                f"{tally.overall:.1%}",
            )
            for facet, groups in scores.by.items()
            if facet not in ("status", "task")
            for value, tally in groups.items()
        ]
        self.table.set_rows(len(rows), rows.__getitem__)
