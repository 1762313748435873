"""Which links of a file count. Tools disagree on which way a score runs, so the user says."""

import math
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.gui.importing.fields import Choice
from inspector.gui.importing.histogram import HistogramView
from inspector.gui.widgets import WARN, Line, Segments, column, field, label, row, set_look, tooltip
from inspector.split.importing.links.scores import typed_score
from inspector.split.importing.options import Keeping
from inspector.split.importing.preview import Histogram

_ALL, _AT_LEAST, _AT_MOST = range(3)
_MEANINGS: dict[str | None, str] = {
    None: "Score means: as named",
    "similarity": "Score means: similarity",
    "distance": "Score means: distance",
}


class ThresholdField(QWidget):
    edited = Signal(object)  # Keeping

    def __init__(self) -> None:
        super().__init__()
        self._keeping = Keeping()
        self.side = Segments("Scores to keep", ["Any score", "At least", "At most"])
        self.value, self.hint, self.plot = field("ThresholdField"), Line(role="small"), HistogramView()
        self.value.setFixedWidth(84)
        self.hint.setText("Choose a side to set a threshold.")
        self.means = Choice(_MEANINGS)
        self.means.setAccessibleName("Score means")
        self.means.setToolTip(tooltip("--score-means: Keep at least a similarity, and at most a distance."))
        self.means.chosen.connect(
            lambda meaning: self.edited.emit(replace(self._keeping, score_means=meaning))
        )
        self.side.chosen.connect(self._choose_side)
        self.value.textEdited.connect(lambda text: self._set(typed_score(text)))
        self.plot.moved.connect(self._drag)
        controls = row(label("Keep", "strong"), self.side, self.value, (self.hint, 1), (self.means, 1))
        self.setLayout(column(controls, self.plot, spacing=2))

    def show_threshold(self, keeping: Keeping, histogram: Histogram | None) -> None:
        self._keeping, score = keeping, self._score(keeping)
        side = _ALL if score is None else _AT_MOST if keeping.min_score is None else _AT_LEAST
        self.side.current = side
        self.value.setEnabled(score is not None)
        if score is None or typed_score(self.value.text()) != score:
            self.value.setText("" if score is None or math.isinf(score) else repr(score).removesuffix(".0"))
        self.hint.setVisible(side == _ALL)
        self.means.setVisible(side != _ALL)
        self.means.value = keeping.score_means
        set_look(self.hint, tone="")
        self.plot.show_scores(histogram, keeping)
        self.plot.setVisible(histogram is not None)
        self.setVisible(histogram is not None or keeping.has_threshold)

    @staticmethod
    def _score(keeping: Keeping) -> float | None:
        return keeping.max_score if keeping.min_score is None else keeping.min_score

    def _choose_side(self, side: int) -> None:
        """A first threshold lies at the end of the range, where it still keeps every link."""
        score, histogram = self._score(self._keeping), self.plot.histogram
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
        self.edited.emit(replace(self._keeping, min_score=low, max_score=high))
