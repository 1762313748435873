"""The threshold of a link file: its controls, and a histogram of scores on which to drag it."""

import math
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from inspector.drawing.palette import Ink
from inspector.evidence.link_files.parsed import parse_score, score_text
from inspector.evidence.options import FilterOptions
from inspector.gui.split.importing.fields import Choice
from inspector.gui.theme import colour, font
from inspector.gui.widgets import WARN, Line, Segments, column, field, label, row, set_look, tooltip
from inspector.split.building.import_preview import Histogram

_SIDE, _HEAD, _FOOT = 7, 24, 20
_KEY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: -10, Qt.Key.Key_PageUp: 10}
_Align = Qt.AlignmentFlag
_ALL, _AT_LEAST, _AT_MOST = range(3)
_MEANINGS: dict[str | None, str] = {
    None: "Score means: as named",
    "similarity": "Score means: similarity",
    "distance": "Score means: distance",
}


class HistogramView(QWidget):
    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.histogram: Histogram | None = None
        self._filtering = FilterOptions()
        self.setAccessibleName("Histogram of scores")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(150)

    def show_scores(self, histogram: Histogram | None, filtering: FilterOptions) -> None:
        self.histogram, self._filtering = histogram, filtering
        self.setCursor(Qt.CursorShape.SplitHCursor if filtering.has_threshold else Qt.CursorShape.ArrowCursor)
        if histogram:
            span = f"Scores run from {score_text(histogram.low)} to {score_text(histogram.high)}."
            self.setAccessibleDescription(f"{span} The arrow keys move the threshold.")
        self.update()

    def x_of(self, score: float) -> float:
        assert self.histogram
        low, high = self.histogram.low / 2, self.histogram.high / 2  # in halves, which cannot overflow
        share = (score / 2 - low) / (high - low) if high > low else float(score / 2 > low)
        return self._plot.left() + min(max(share, 0), 1) * self._plot.width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.histogram and event.buttons() & Qt.MouseButton.LeftButton:
            share = min(max((event.position().x() - self._plot.left()) / self._plot.width(), 0), 1)
            self._move_to(self.histogram.low * (1 - share) + self.histogram.high * share)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = _KEY_STEPS.get(Qt.Key(event.key()))
        if steps and self.histogram and self._filtering.threshold is not None:
            self._move_to(self._filtering.threshold + steps * 10.0**-self._decimals)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (histogram := self.histogram):
            return
        plot, filtering = self._plot, self._filtering
        left = plot.left() if filtering.min_score is None else self.x_of(filtering.min_score)
        right = plot.right() if filtering.max_score is None else self.x_of(filtering.max_score)
        kept = QRectF(left, plot.top(), right - left, plot.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(plot, colour(Ink.RAISED))
            self._paint_bars(painter, histogram, 0.22)
            painter.setClipRect(kept)
            self._paint_bars(painter, histogram, 1)
            painter.setClipping(False)
            self._paint_words(painter, histogram)
            if filtering.has_threshold:
                x = right if filtering.min_score is None else left
                painter.setPen(QPen(colour(Ink.TEXT), 1.5))
                painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
                painter.setBrush(colour(Ink.PRIMARY if self.hasFocus() else Ink.SURFACE))
                painter.drawEllipse(QPointF(x, plot.top() + 6), 5.5, 5.5)
            elif self.hasFocus():
                painter.setPen(colour(Ink.PRIMARY))
                painter.drawRect(plot)

    @property
    def _plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_SIDE, _HEAD, -_SIDE, -_FOOT)

    @property
    def _decimals(self) -> int:
        """Enough decimals to give about a hundred round steps across the range."""
        assert self.histogram
        half = self.histogram.high / 2 - self.histogram.low / 2
        return 1 - math.floor(math.log10(half / 2)) if half > 1e-300 else 2

    def _move_to(self, score: float) -> None:
        assert self.histogram
        low, high = self.histogram.low, self.histogram.high
        self.moved.emit(min(max(round(min(max(score, low), high), self._decimals), low), high))

    def _paint_bars(self, painter: QPainter, histogram: Histogram, opacity: float) -> None:
        """Heights are square roots, so that a few crossing links show beside thousands of others."""
        plot, most = self._plot, max(*histogram.links, 1)
        width = plot.width() / len(histogram.links)
        for counts, ink in ((histogram.links, Ink.LINK), (histogram.crossing, Ink.WRONG)):
            for at, count in enumerate(counts):
                height = max(math.sqrt(count / most) * (plot.height() - 4), 2) if count else 0
                bar = QRectF(plot.left() + at * width + 0.5, plot.bottom() - height, width - 1, height)
                painter.fillRect(bar, colour(ink, opacity))

    def _paint_words(self, painter: QPainter, histogram: Histogram) -> None:
        plot, x = self._plot, float(_SIDE)
        painter.setFont(font(12))
        painter.setPen(colour(Ink.MUTED))
        for text, ink in (("Links", Ink.LINK), ("Crossing partitions", Ink.WRONG)):
            painter.fillRect(QRectF(x, 6, 9, 9), colour(ink))
            painter.drawText(QPointF(x + 14, 15), text)
            x += painter.fontMetrics().horizontalAdvance(text) + 28
        scale = f"Tallest bar {max(histogram.links):,}, square-root scale"
        painter.drawText(QRectF(x, 3, plot.right() - x, 16), _Align.AlignRight, scale)
        foot = QRectF(plot.left(), plot.bottom() + 3, plot.width(), _FOOT)
        middle = histogram.low / 2 + histogram.high / 2
        painter.drawText(foot, _Align.AlignLeft, score_text(histogram.low))
        painter.drawText(foot, _Align.AlignHCenter, score_text(middle))
        painter.drawText(foot, _Align.AlignRight, score_text(histogram.high))


class ThresholdField(QWidget):
    edited = Signal(object)  # FilterOptions

    def __init__(self) -> None:
        super().__init__()
        self._filtering = FilterOptions()
        self.side = Segments("Scores to keep", ["Any score", "At least", "At most"])
        self.value, self.hint, self.plot = field("Threshold"), Line(role="small"), HistogramView()
        self.value.setFixedWidth(84)
        self.hint.setText("Choose a side to set a threshold.")
        self.means = Choice(_MEANINGS)
        self.means.setAccessibleName("Score means")
        self.means.setToolTip(tooltip("Keep at least a similarity, and at most a distance."))
        self.means.chosen.connect(
            lambda meaning: self.edited.emit(replace(self._filtering, score_means=meaning))
        )
        self.side.chosen.connect(self._choose_side)
        self.value.textEdited.connect(lambda text: self._set(parse_score(text)))
        self.plot.moved.connect(self._drag)
        controls = row(label("Keep", "strong"), self.side, self.value, (self.hint, 1), (self.means, 1))
        self.setLayout(column(controls, self.plot, spacing=2))

    def show_threshold(self, filtering: FilterOptions, histogram: Histogram | None) -> None:
        self._filtering, score = filtering, filtering.threshold
        side = _ALL if score is None else _AT_MOST if filtering.min_score is None else _AT_LEAST
        self.side.current = side
        self.value.setEnabled(score is not None)
        if score is None or parse_score(self.value.text()) != score:
            self.value.setText("" if score is None or math.isinf(score) else repr(score).removesuffix(".0"))
        self.hint.setVisible(side == _ALL)
        self.means.setVisible(side != _ALL)
        self.means.value = filtering.score_means
        set_look(self.hint, tone="")
        self.plot.show_scores(histogram, filtering)
        self.plot.setVisible(histogram is not None)
        self.setVisible(histogram is not None or filtering.has_threshold)

    def _choose_side(self, side: int) -> None:
        """A first threshold lies at the end of the range, where it still keeps every link."""
        score, histogram = self._filtering.threshold, self.plot.histogram
        if score is None:
            score = 0.0 if histogram is None else histogram.low if side == _AT_LEAST else histogram.high
        self._set(score)

    def _drag(self, score: float) -> None:
        if self.side.current == _ALL:
            set_look(self.hint, tone=WARN)
        else:
            self._set(score)

    def _set(self, score: float) -> None:
        side = self.side.current
        low, high = (score if side == end else None for end in (_AT_LEAST, _AT_MOST))
        self.edited.emit(replace(self._filtering, min_score=low, max_score=high))
