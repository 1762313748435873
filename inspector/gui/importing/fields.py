"""The parts of the dialog's forms. Their signals tell what the user did; the setters emit none."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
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


class Choices(QObject):
    """An option that can be repeated: a row of the form for each value, and one for the next."""

    chosen = Signal(object)  # a tuple of the values

    def __init__(self, form: "Form", after: QWidget, names: tuple[str, str], flag: str, meaning: str) -> None:
        """`names` label the first row and each further one."""
        super().__init__(form)
        self._form, self._after, self._names, self._help = form, after, names, (flag, meaning)
        self._values: tuple[str, ...] = ()
        self.boxes: list[Choice] = []

    def show_values(
        self, titles: Mapping[str, str], values: tuple[str, ...], takes_more: bool = True
    ) -> None:
        self._values = values
        chosen: list[str | None] = [*values, None] if takes_more else [*values]
        offered: dict[str | None, str] = {None: "None"}
        offered.update((name, titles.get(name, name)) for name in (*titles, *values))
        while len(self.boxes) < len(chosen):
            self._add_box()
        for at, box in enumerate(self.boxes):
            self._form.setRowVisible(box, at < len(chosen))
            box.offer(offered)
            box.value = chosen[min(at, len(chosen) - 1)]

    def _add_box(self) -> None:
        box, above = Choice(), [self._after, *self.boxes][-1]
        at = self._form.getWidgetPosition(above)[0] + 1  # type: ignore[index]
        self._form.add(self._names[bool(self.boxes)], box, *self._help, at)
        box.chosen.connect(partial(self._choose, len(self.boxes)))
        QWidget.setTabOrder(above, box)
        self.boxes.append(box)

    def _choose(self, at: int, value: str | None) -> None:
        values = (*self._values[:at], value, *self._values[at + 1 :])
        self.chosen.emit(tuple(dict.fromkeys(filter(None, values))))


class HeaderChoice(Choice):
    stated = Signal(object)  # True, False, or None to tell from the file

    def __init__(self) -> None:
        super().__init__({None: "Told from the file", "yes": "First row is names", "no": "First row is data"})
        self.chosen.connect(lambda value: self.stated.emit(None if value is None else value == "yes"))

    def show_header(self, header: bool | None) -> None:
        self.value = None if header is None else "yes" if header else "no"


def encoding_choice() -> Choice:
    return Choice(_ENCODINGS)


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalSpacing(7)
        self.setVerticalSpacing(3)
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
