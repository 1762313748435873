"""Mixed components and the largest component against the threshold, with a marker to drag."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import Floats, Indices
from inspector.drawing.palette import Ink
from inspector.gui.theme import colour, font
from inspector.split.explain.threshold import Sweep, Threshold

_LEFT, _RIGHT, _TITLE, _AXIS, _TICKS = 62, 30, 26, 42, 5
_CENTRE = Qt.AlignmentFlag.AlignCenter
_KEY_STEPS: dict[int, float] = {
    Qt.Key.Key_Left: -1e-9,
    Qt.Key.Key_Right: 1e-9,
    Qt.Key.Key_PageDown: -0.05,
    Qt.Key.Key_PageUp: 0.05,
    Qt.Key.Key_Home: -1,
    Qt.Key.Key_End: 1,
}


class ThresholdPlot(QWidget):
    """Scores rise to the right, whichever way they run. The marker stops only at a link's score."""

    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._sweep: Sweep | None = None
        self._message, self._score, self._is_ranked = "", 0.0, False
        self._scores: Floats = np.zeros(1)  # ascending
        self._places: Floats = np.zeros(1)  # of each score, from 0 to 1
        self.setAccessibleName("Threshold: drag it, or use the arrow keys")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(420, 260)

    def show_message(self, text: str) -> None:
        self._sweep, self._message = None, text
        self.unsetCursor()
        self.update()

    def show_sweep(self, sweep: Sweep) -> None:
        scores = self._scores = sweep.scores if sweep.keep_high else sweep.scores[::-1]
        span, tenth = scores[-1] / 2 - scores[0] / 2, len(scores) // 10  # halving first prevents an overflow
        places = (scores / 2 - scores[0] / 2) / span if span else np.full(len(scores), 0.5)
        # E-values, or one outlier, would crowd nearly all scores into a few pixels.
        self._is_ranked = bool(tenth and places[-1 - 2 * tenth] - places[2 * tenth] < 0.03)
        self._places = np.linspace(0, 1, len(scores)) if self._is_ranked else places
        self._sweep = sweep
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.update()

    def show_score(self, score: float) -> None:
        self._score = score
        self.update()

    def x_of(self, score: float) -> float:
        return _LEFT + float(np.interp(score, self._scores, self._places)) * self._span

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._sweep is not None and event.buttons() & Qt.MouseButton.LeftButton:
            place = (event.position().x() - _LEFT) / self._span
            self.moved.emit(float(self._scores[np.abs(self._places - place).argmin()]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _KEY_STEPS.get(event.key())
        if self._sweep is None or step is None:
            super().keyPressEvent(event)
            return
        scores, last = self._scores, len(self._scores) - 1
        stride = int(abs(step) * last)
        if step > 0:
            at = int(np.searchsorted(scores, self._score, "right")) + stride
        else:
            at = int(np.searchsorted(scores, self._score)) - 1 - stride
        self.moved.emit(float(scores[min(max(at, 0), last)]))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour(Ink.MUTED))
            if (sweep := self._sweep) is None:
                painter.drawText(self.rect(), _CENTRE, self._message)
                return
            height = (self.height() - _AXIS) / 2
            curves = (
                ("Mixed components", sweep.mixed, Ink.WRONG),
                ("Largest component", sweep.largest, Ink.PRIMARY),
            )
            for number, (title, values, ink) in enumerate(curves):
                room = QRectF(_LEFT, number * height + _TITLE, self._span, height - _TITLE - 4)
                self._paint_frame(painter, sweep, room, max(int(values.max()), 1))
                self._paint_curve(painter, sweep, room, title, values, ink)
            self._paint_axis(painter, sweep)

    @property
    def _span(self) -> int:
        return self.width() - _LEFT - _RIGHT

    def _paint_frame(self, painter: QPainter, sweep: Sweep, room: QRectF, largest: int) -> None:
        revoked = QRectF(room)
        (revoked.setRight if sweep.keep_high else revoked.setLeft)(self.x_of(self._score))
        painter.fillRect(revoked, colour(Ink.WARN_SOFT))
        painter.setFont(font(11))
        for value in sorted({0, largest // 2, largest}):
            y = room.bottom() - room.height() * value / largest
            painter.setPen(colour(Ink.BORDER))
            painter.drawLine(QLineF(room.left(), y, room.right(), y))
            painter.setPen(colour(Ink.MUTED))
            painter.drawText(QRectF(0, y - 7, _LEFT - 8, 14), Qt.AlignmentFlag.AlignRight, f"{value:,}")

    def _paint_curve(
        self, painter: QPainter, sweep: Sweep, room: QRectF, title: str, values: Indices, ink: Ink
    ) -> None:
        """One sample for each pixel, however many scores there are."""
        across = np.linspace(0, 1, self._span + 1)
        steps = sweep.steps(np.interp(across, self._places, self._scores))
        scale = room.height() / max(int(values.max()), 1)
        xs, ys = room.left() + across * room.width(), room.bottom() - values[steps] * scale
        painter.setPen(QPen(colour(ink), 2, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in zip(xs, ys, strict=True)]))
        x, value = self.x_of(self._score), int(values[sweep.step(self._score)])
        painter.setPen(QPen(colour(Ink.PRIMARY if self.hasFocus() else Ink.MUTED), 1.5))
        painter.drawLine(QLineF(x, room.top(), x, room.bottom()))
        painter.setPen(QPen(colour(Ink.SURFACE), 2))
        painter.setBrush(colour(ink))
        painter.drawEllipse(QPointF(x, room.bottom() - value * scale), 5.5, 5.5)
        painter.setFont(font(13, bold=True))
        painter.setPen(colour(ink))
        painter.drawText(QPointF(room.left(), room.top() - 9), f"{title}: {value:,}")

    def _paint_axis(self, painter: QPainter, sweep: Sweep) -> None:
        top = self.height() - _AXIS
        painter.setFont(font(11))
        painter.setPen(colour(Ink.MUTED))
        for place in np.linspace(0, 1, _TICKS) if len(self._scores) > 1 else [0.5]:
            score = np.interp(place, self._places, self._scores)
            painter.drawText(QRectF(_LEFT + place * self._span - 40, top, 80, 18), _CENTRE, f"{score:.4g}")
        painter.setFont(font(12))
        name = "Score, spaced by rank" if self._is_ranked else "Score"
        text = f"{name}. Shaded: the links {Threshold(self._score, sweep.keep_high)}, to be revoked."
        painter.drawText(QRectF(_LEFT, top + 20, self._span, 20), _CENTRE, text)
