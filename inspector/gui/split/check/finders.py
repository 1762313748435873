"""The finders of a scan: which of them run, their thresholds, and the weakest pairs that they link."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QSlider, QWidget

from inspector.base.words import counted
from inspector.evidence.finders.registry import FINDERS
from inspector.gui.spelling import CONTROLS
from inspector.gui.split.check.pairs import PairBrowser
from inspector.gui.widgets import button, column, label, replace_parts, row, set_look, tooltip
from inspector.split.check_step.facts import ShownPair
from inspector.split.format.metadata import FinderRecord
from inspector.split.model import Split

_LOWEST, _STEPS = 50, 100  # the slider runs from 0.5 to 1


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past it must not change it."""
        event.ignore()


class FinderRow(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        finder = FINDERS[name]
        self.wanted = QCheckBox(finder.seeks.capitalize())
        self.wanted.setToolTip(tooltip(f"The finder “{name}”"))
        self.slider, self._value = _Slider(Qt.Orientation.Horizontal), label(role="strong")
        self.slider.setAccessibleName(f"{CONTROLS['threshold']} for {finder.seeks}")
        self.slider.setToolTip(
            tooltip("How alike two cases must be. Further left finds more, and more by mistake.")
        )
        self.slider.setRange(_LOWEST, _STEPS)
        self.slider.setPageStep(5)
        self.slider.setFixedWidth(150)
        self._value.setFixedWidth(30)
        self.links = button("", lambda: None, "link")
        self.links.setAccessibleName(f"Show the weakest links of {finder.seeks}")
        self.links.setFixedWidth(92)
        self.slider.valueChanged.connect(lambda: self._value.setText(f"{self.threshold:.2f}"))
        self.setLayout(row((self.wanted, 1), self.slider, self._value, self.links))
        self.setFixedHeight(26)

    @property
    def threshold(self) -> float:
        return self.slider.value() / _STEPS

    def show_record(self, record: FinderRecord | None, is_settled: bool) -> None:
        """`is_settled` says that the user has chosen nothing since this scan."""
        self.links.setText(counted(record.links, "link") if record else "")
        self.links.setEnabled(bool(record and record.threshold and record.links))
        threshold = record.threshold if record else None
        for each in (self.slider, self._value):
            each.setVisible(threshold is not None)
        if is_settled:
            self.wanted.setChecked(record is not None)
            self.slider.blockSignals(True)
            self.slider.setValue(round((threshold or 0) * _STEPS))
            self.slider.blockSignals(False)
            self._value.setText(f"{threshold or 0:.2f}")


class FindersCard(QFrame):
    threshold_moved = Signal(str, float)
    chosen = Signal(list, list)  # the names that are wanted, and the others

    def __init__(self, *more: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.rows: dict[str, FinderRow] = {}
        self.pairs, self._list, self._current = PairBrowser(self._caption), column(spacing=0), ""
        self._weakest: Mapping[str, Sequence[ShownPair]] = {}
        self._partitions: Sequence[str] = ()
        self._scale = label(f"{CONTROLS['threshold']}: more links ↔ fewer", "small")
        self._scale.setContentsMargins(0, 0, 108, 0)
        heading = row(label(CONTROLS["by"], "heading"), None, self._scale)
        self.setLayout(column(heading, self._list, self.pairs, *more, margin=14))
        self.pairs.hide()

    def show_scan(self, split: Split, weakest: Mapping[str, Sequence[ShownPair]], is_settled: bool) -> None:
        scan = split.metadata.scan
        records = {each.name: each for each in (scan.finders if scan else ())}
        names = [name for name in FINDERS if name in records or (scan and name in scan.not_run)]
        if names != list(self.rows):
            self.rows, is_settled = {name: self._row(name) for name in names}, True
            replace_parts(self._list, list(self.rows.values()))
        for name, each in self.rows.items():
            each.show_record(records.get(name), is_settled)
        self._scale.setVisible(any(each.threshold for each in records.values()))
        self._weakest, self._partitions = weakest, split.partitions
        self._show_pairs(self._current if self._current in records else next(filter(weakest.get, names), ""))

    def _row(self, name: str) -> FinderRow:
        made = FinderRow(name)
        made.slider.valueChanged.connect(partial(self._move, name))
        made.links.clicked.connect(partial(self._ask_pairs, name))
        made.wanted.clicked.connect(partial(self._choose, made))
        return made

    def _move(self, name: str, _: int) -> None:
        self._current = name
        self.threshold_moved.emit(name, self.rows[name].threshold)

    def _choose(self, clicked: FinderRow, _: bool = False) -> None:
        wanted = [name for name, each in self.rows.items() if each.wanted.isChecked()]
        if wanted:
            self.chosen.emit(wanted, [name for name in self.rows if name not in wanted])
        else:
            clicked.wanted.setChecked(True)

    def _ask_pairs(self, name: str, _: bool = False) -> None:
        self._current = name
        self._show_pairs(name)

    def _show_pairs(self, name: str) -> None:
        self.pairs.show_pairs(self._weakest.get(name, ()), self._partitions)
        for each, shown_row in self.rows.items():
            set_look(shown_row.wanted, role="strong" if each == name and self._weakest.get(name) else "")

    def _caption(self, pair: ShownPair, number: int, count: int) -> str:
        remark = pair.contents.remark or "If these are no duplicates, raise the threshold."
        return f"Weakest links, {number} of {count}: score {pair.score:.2f}. {remark}"
