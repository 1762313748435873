"""Which pairs the queue holds."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from inspector.base.words import shown
from inspector.gui.widgets import Segments, combo, field, label, row
from inspector.split.judging.directions import has_foreign_scores
from inspector.split.judging.queue import PairFilter, PairScope
from inspector.split.model import Split

_MAX_SOURCES = 200


class PairFilters(QWidget):
    changed = Signal()

    def __init__(self, split: Split, scope: PairScope) -> None:
        super().__init__()
        self.scope = Segments("Pairs to show", ["Crossing", "Label conflicts", "All"])
        self.scope.current = scope
        self.scope.buttons[PairScope.CONFLICTS].setEnabled(split.labels is not None)
        self._sources = (
            [] if split.evidence is None else split.evidence.sources.names.head(_MAX_SOURCES).to_list()
        )
        self.source = _choice("Finder or link file", ["Any finder", *self._sources])
        self.partitions = [
            _choice(name, ["Any partition", *split.partitions])
            for name in ("One partition", "The other partition")
        ]
        self.min_score, self.max_score = field("Lowest score", "from"), field("Highest score", "to")
        self.direction = _choice(
            "Which scores are more alike", ["As imported", "High is alike", "Low is alike"]
        )
        first, second = self.partitions
        between = label("Between", "muted"), first, label("and", "muted"), second
        score = label("Score", "muted"), self.min_score, self.max_score, self.direction
        self.setLayout(row(self.scope, None, self.source, *between, *score, spacing=6))
        self.direction.setHidden(not has_foreign_scores(split))
        self.scope.chosen.connect(self.changed)
        for choice in (self.source, self.direction, *self.partitions):
            choice.currentIndexChanged.connect(self.changed)
        for bound in (self.min_score, self.max_score):
            bound.setFixedWidth(64)
            bound.editingFinished.connect(self.changed)

    @property
    def wanted(self) -> PairFilter:
        first, second = (each.currentIndex() - 1 if each.currentIndex() else None for each in self.partitions)
        return PairFilter(
            PairScope(self.scope.current),
            [None, *self._sources][self.source.currentIndex()],
            _number(self.min_score),
            _number(self.max_score),
            (first, second),
            (None, True, False)[self.direction.currentIndex()],
        )


def _choice(name: str, texts: list[str]) -> QComboBox:
    choice = combo(name)
    choice.addItems([shown(text, 24) for text in texts])
    return choice


def _number(bound: QLineEdit) -> float | None:
    """The field's number. Any other text is cleared, so that it does not look like a filter."""
    try:
        if math.isfinite(number := float(bound.text().replace(",", "."))):
            return number
    except ValueError:
        pass
    bound.clear()
    return None
