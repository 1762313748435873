"""The choices that narrow the gallery."""

from collections.abc import Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from inspector.base.arrays import Flags
from inspector.gui.widgets import field
from inspector.picture_tasks.records.summary import facet_title
from inspector.picture_tasks.review.catalogue import Catalogue, matching, value_title
from inspector.picture_tasks.review.state import JUDGEMENTS, DegreeState

_FACETS = ("finding", "query", "layout", "degree")


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = field("Index or instance id", "Index or id", "magnify")
        self.search.textChanged.connect(self.changed)
        self.choices = {name: self._choice(name) for name in (*_FACETS, "decision")}
        for judgement in JUDGEMENTS:
            self.choices["decision"].addItem(judgement.capitalize(), judgement)
        self._groups: dict[str, dict[str, Flags]] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        parts = [self.choices[name] for name in ("finding", "decision", "query", "layout", "degree")]
        for number, part in enumerate([*parts, self.search]):
            grid.addWidget(part, *divmod(number, 3))
            grid.setColumnStretch(number % 3, 1)
            part.setMinimumWidth(70)

    def offer(self, catalogue: Catalogue) -> None:
        for facet in _FACETS:
            for value, members in catalogue.groups[facet].items():
                if members.any():
                    self.add(facet, value, value_title(facet, value), members)

    def add(self, facet: str, value: str, title: str, members: Flags) -> None:
        """Replaces an earlier choice of the same value."""
        choice, text = self.choices[facet], f"{title} ({members.sum():,})"
        self._groups.setdefault(facet, {})[value] = members
        if choice.findData(value) < 0:
            choice.addItem(text, value)
        choice.setItemText(choice.findData(value), text)
        choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + 24)

    def choose(self, facet: str, value: str | None) -> None:
        self.choices[facet].setCurrentIndex(max(self.choices[facet].findData(value), 0))

    def chosen(self, state: DegreeState) -> Iterator[Flags]:
        for name, choice in self.choices.items():
            if (value := choice.currentData()) is not None:
                yield state.having(value) if name == "decision" else self._groups[name][value]
        if text := self.search.text().strip():
            yield matching(state.instances, text)

    def _choice(self, name: str) -> QComboBox:
        choice = QComboBox()
        choice.setAccessibleName(f"Filter by {facet_title(name).lower()}")
        choice.setSizeAdjustPolicy(choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        choice.setMaxVisibleItems(24)
        choice.addItem(f"Any {facet_title(name).lower()}", None)
        choice.currentIndexChanged.connect(self.changed)
        return choice
