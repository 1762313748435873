"""The parts of the dialog's forms. Their signals tell what the user did; the setters emit none."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QWidget

from inspector.base.words import shown
from inspector.gui.widgets import Part, column, panel, tooltip

_ENCODINGS = {
    None: "Unicode (UTF-8, -16)",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "mac_roman": "Western, Mac (mac_roman)",
    "cp932": "Japanese (cp932)",
    "gb18030": "Chinese (gb18030)",
    "cp950": "Traditional Chinese (cp950)",
    "cp949": "Korean (cp949)",
}


class Choice(QComboBox):
    chosen = Signal(object)

    def __init__(self, titles: Mapping[str | None, str] | None = None) -> None:
        super().__init__()
        self._values: list[str | None] = []
        self._titles: Mapping[str | None, str] = {}
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setPlaceholderText("Choose…")
        self.setMaxVisibleItems(16)
        self.activated.connect(lambda index: self.chosen.emit(self._values[index]))
        self.offer(titles or {})

    @property
    def value(self) -> str | None:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    @value.setter
    def value(self, value: str | None) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._titles else -1)

    def offer(self, titles: Mapping[str | None, str]) -> None:
        if list(titles.items()) != list(self._titles.items()):
            self._titles, self._values = titles, list(titles)
            self.clear()
            self.addItems([shown(title) for title in titles.values()])

    def show_columns(self, names: Sequence[str], current: str | None, optional: bool = False) -> None:
        titles: dict[str | None, str] = {None: "None"} if optional else {}
        self.offer(titles | {name: name for name in (*names, current) if name is not None})
        self.value = current

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a choice must not change it."""
        event.ignore()


def encoding_choice() -> Choice:
    return Choice(_ENCODINGS)


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__()
        self.setSpacing(7)
        self.setFieldGrowthPolicy(self.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, name: str, widget: QWidget, flag: str, meaning: str, at: int = -1) -> None:
        """Messages name an option by its flag, so the tooltip does too."""
        widget.setAccessibleName(name)
        widget.setToolTip(tooltip(f"{flag}: {meaning}"))
        self.insertRow(at, name, widget)


def scrolling(name: str, *parts: Part) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(column(*parts)))
    return area
