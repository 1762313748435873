"""The options of a repair, for any number of partitions."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QHeaderView,
    QLabel,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
)

from inspector.base.words import counted, shown
from inspector.gui.surface import series_icon
from inspector.gui.widgets import button, column, combo, label, tooltip
from inspector.review.options import DEFAULT_TIME_LIMIT
from inspector.split.model import Split
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.problem import has_labels
from inspector.split.summary import partition_sizes

PROTECT, FREEZE = 1, 2
_DAY, _ROW = 24 * 3600, 24


class OptionsForm(QFrame):
    changed = Signal()
    lock_requested = Signal()

    def __init__(self, split: Split) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(268)
        self._names = split.partitions
        self.partitions = _partition_table(split.partitions)
        self.tolerance = _number(len(split), 0, "")
        self.time_limit = _number(_DAY, int(DEFAULT_TIME_LIMIT), " s")
        self.balance, self.into = QCheckBox("Keep each label's count too"), combo("Into")
        self.dedupe = QCheckBox("Exclude duplicates within each")
        self.dedupe.setToolTip(tooltip("Also excludes duplicates within each partition that is not frozen."))
        self.balance.setEnabled(has_labels(split))
        self.balance.setToolTip(tooltip("For Keep sizes." if has_labels(split) else "No case has a label."))
        self.tolerance.setToolTip(tooltip("For Keep sizes: by how many cases each size may differ."))
        self.time_limit.setToolTip(
            tooltip("For each strategy. It then gives the best plan that it has found.")
        )
        self.into.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for number, name in enumerate(split.partitions):
            self.into.addItem(series_icon(number), shown(name, 40))
        self.into.setCurrentIndex(int(partition_sizes(split, split.partition).argmax()))
        self.lock, self.locks = button("", self.lock_requested.emit, icon_name="lock-outline"), _small("")
        self._lay_out()
        self.partitions.itemChanged.connect(self.changed)
        self.balance.toggled.connect(self.changed)
        self.dedupe.toggled.connect(self.changed)
        for signal in (
            self.tolerance.valueChanged,
            self.time_limit.valueChanged,
            self.into.currentIndexChanged,
        ):
            signal.connect(self.changed)

    @property
    def options(self) -> RepairOptions:
        """The options of all strategies together. `RepairOptions.for_strategy` picks those of one."""
        return RepairOptions(
            tolerance=self.tolerance.value(),
            balance=self.balance.isChecked(),
            dedupe=self.dedupe.isChecked(),
            into=self._names[self.into.currentIndex()],
            protect=self._ticked(PROTECT),
            freeze=self._ticked(FREEZE),
            time_limit=self.time_limit.value(),
        )

    def show_locks(self, lockable: int, locked: int) -> None:
        self.lock.setText(
            f"Lock the {counted(lockable, 'case')} moved so far" if lockable else "Nothing to lock"
        )
        self.lock.setEnabled(lockable > 0)
        self.locks.setText(
            f"{counted(locked, 'case is', 'cases are')} locked, and no plan touches a locked case."
            if locked
            else "A plan may overturn your own moves, unless you lock them."
        )

    def _ticked(self, column: int) -> tuple[str, ...]:
        boxes = (self.partitions.item(number, column) for number in range(len(self._names)))
        ticks = (box is not None and box.checkState() == Qt.CheckState.Checked for box in boxes)
        return tuple(name for name, ticked in zip(self._names, ticks, strict=True) if ticked)

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.setSpacing(6)
        for name, widget in (
            ("Size tolerance", self.tolerance),
            ("Into", self.into),
            ("Time limit", self.time_limit),
        ):
            widget.setAccessibleName(name)
            form.addRow(name, widget)
        form.insertRow(1, self.balance)
        meaning = _small(
            "Protect: no case leaves. Freeze: none leaves or enters, as a published test set needs."
        )
        self.setLayout(
            column((self.partitions, 100), meaning, self.dedupe, form, None, self.locks, self.lock, margin=10)
        )
        order = (
            self.partitions,
            self.dedupe,
            self.tolerance,
            self.balance,
            self.into,
            self.time_limit,
            self.lock,
        )
        for first, second in pairwise(order):
            self.setTabOrder(first, second)


def _small(text: str) -> QLabel:
    return label(text, "small", wrap=True)


def _number(maximum: int, start: int, suffix: str) -> QSpinBox:
    box = QSpinBox()
    box.setRange(0, maximum)
    box.setValue(start)
    box.setSuffix(suffix)
    box.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    return box


def _partition_table(names: tuple[str, ...]) -> QTableWidget:
    table = QTableWidget(len(names), 3)
    table.setAccessibleName("Partitions to protect or freeze")
    table.setHorizontalHeaderLabels(["Partition", "Protect", "Freeze"])
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(_ROW)
    table.verticalHeader().setDefaultSectionSize(_ROW)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setSectionsClickable(False)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for number, name in enumerate(names):
        item = QTableWidgetItem(series_icon(number), shown(name))
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setToolTip(tooltip(name))
        table.setItem(number, 0, item)
        for place, verb in (PROTECT, "Protect"), (FREEZE, "Freeze"):
            box = QTableWidgetItem()
            box.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
            box.setCheckState(Qt.CheckState.Unchecked)
            box.setData(Qt.ItemDataRole.AccessibleTextRole, f"{verb} {shown(name)}")
            table.setItem(number, place, box)
            header.resizeSection(place, 56)
    header.setFixedHeight(_ROW)
    table.setMaximumHeight(_ROW * (len(names) + 1) + 2)
    table.setCurrentCell(0, PROTECT)
    return table
