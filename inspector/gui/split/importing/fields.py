"""The widgets that the dialog's pages share. Signals tell what the user did; setters emit none."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QTabWidget, QWidget

from inspector.base.errors import Fault, InputError
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink
from inspector.gui.spelling import CONTROLS
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import Line, Part, button, column, label, panel, row, tooltip
from inspector.split.building.import_preview import Sample

_ROWS, _FAULTS = range(2)
ENCODINGS = {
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


RECORDS = {None: "Detected", "lines": "One case a line", "blocks": "Blocks between empty lines"}


class SourceTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows = Table("First rows", [])
        self.faults = Table("Faults", [Column("Place", 130), Column("What is wrong")])
        self._frame, self._count = column(self.rows), label(role="small")
        self._sample: tuple[Sample, Mapping[str, str]] | None = None
        self._listed: Sequence[Fault] = ()
        self.addTab(panel(self._frame), "Preview")
        self.addTab(self.faults, "")
        self.setTabVisible(_FAULTS, False)
        self.setCornerWidget(self._count)
        self.currentChanged.connect(lambda tab: self._count.setVisible(tab == _ROWS))
        self.tabBar().setAccessibleName("Preview or faults")

    def show_sample(self, sample: Sample, roles: Mapping[str, str]) -> None:
        """`roles` says what each chosen column is used as."""
        if (sample, roles) == self._sample:
            return
        self._sample = sample, roles
        names = sample.columns[: len(sample.rows[0]) if sample.rows else 0]
        titles = [
            shown(name, 40) + (f" · {roles[name]}" if roles.get(name, name) != name else "") for name in names
        ]
        widths = [
            self.fontMetrics().horizontalAdvance(
                max([title, *(row[at] for row in sample.rows)], key=len)[:40]
            )
            for at, title in enumerate(titles)
        ]
        columns = [Column(title, min(width + 28, 260)) for title, width in zip(titles, widths, strict=True)]
        inks = [None if name in roles or not roles else Ink.MUTED for name in names]
        old, self.rows = self.rows, Table("First rows", columns, "No rows could be read.")
        self.rows.set_rows(len(sample.rows), lambda at: list(map(Cell, sample.rows[at], inks)))
        self._frame.replaceWidget(old, self.rows)
        self.setTabOrder(old, self.rows)
        old.hide()
        old.deleteLater()
        first = f"{len(sample.rows)} of " if sample.row_count > len(sample.rows) else ""
        self._count.setText(first + counted(sample.row_count, "row") if sample.rows else "")

    def show_faults(self, title: str, faults: Sequence[Fault], total: int) -> None:
        """List the faults in their tab, and switch to it when the first ones appear."""
        if faults == self._listed:
            return
        are_new, self._listed = bool(faults) and not self._listed, faults
        lines = [(fault.place, f"{fault.cause} {fault.hint}".strip()) for fault in faults]
        if total > len(faults):
            lines.append(("", f"and {total - len(faults):,} more"))
        self.faults.set_rows(len(lines), lambda at: [Cell(lines[at][0], Ink.MUTED), lines[at][1]])
        self.setTabText(_FAULTS, f"{title} ({total:,})")
        if are_new or not faults:
            self.setTabVisible(_FAULTS, are_new)
            self.setCurrentIndex(_FAULTS if are_new else _ROWS)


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

    def __init__(
        self, form: "Form", after: QWidget, option: str, further: str, meaning: str, none: str = "None"
    ) -> None:
        """`further` is the title of each row after the first."""
        super().__init__(form)
        self._form, self._after, self._option, self._further = form, after, option, further
        self._meaning, self._none = meaning, none
        self._values: tuple[str, ...] = ()
        self.boxes: list[Choice] = []

    def show_values(
        self, titles: Mapping[str, str], values: tuple[str, ...], takes_more: bool = True
    ) -> None:
        self._values = values
        chosen: list[str | None] = [*values, None] if takes_more else [*values]
        offered: dict[str | None, str] = {None: "None" if values else self._none}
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
        self._form.add(self._option, box, self._meaning, at, self._further if self.boxes else "")
        box.chosen.connect(partial(self._choose, len(self.boxes)))
        QWidget.setTabOrder(above, box)
        self.boxes.append(box)

    def _choose(self, at: int, value: str | None) -> None:
        values = (*self._values[:at], value, *self._values[at + 1 :])
        self.chosen.emit(tuple(dict.fromkeys(filter(None, values))))


class HeaderChoice(Choice):
    stated = Signal(object)  # True, False, or None to tell from the file

    def __init__(self) -> None:
        super().__init__({None: "Detected", "yes": "First row is names", "no": "First row is data"})
        self.chosen.connect(lambda value: self.stated.emit(None if value is None else value == "yes"))

    def show_header(self, header: bool | None) -> None:
        self.value = None if header is None else "yes" if header else "no"


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalSpacing(7)
        self.setVerticalSpacing(3)
        self.setFieldGrowthPolicy(self.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, option: str, widget: QWidget, meaning: str, at: int = -1, title: str = "") -> None:
        """The row has the title by which messages mention the option."""
        widget.setAccessibleName(title or CONTROLS[option])
        widget.setToolTip(tooltip(meaning))
        self.insertRow(at, title or CONTROLS[option], widget)


def scrolling(name: str, *parts: Part) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(column(*parts)))
    return area


class SourcePage(QWidget):
    """The frame of a page for one file: its name and counts, a form of options, and its contents."""

    def __init__(self) -> None:
        super().__init__()
        self.name, self.counts = Line(role="heading"), Line(role="muted")
        self._form, self.contents = Form(), SourceTabs()
        self.header, self.encoding = HeaderChoice(), Choice(ENCODINGS)

    def _add_reading_fields(self, edit: Callable[[str, Any], None]) -> None:
        self._form.add("header", self.header, "Whether the first row holds column names.")
        self._form.add("encoding", self.encoding, "How the file's text was saved.")
        self.header.stated.connect(partial(edit, "header"))
        self.encoding.chosen.connect(partial(edit, "encoding"))

    def _arrange(self, actions: Mapping[str, Callable[[], object]], view: Part, *switches: QWidget) -> None:
        options = scrolling("Options", self._form, *switches, None)
        options.setFixedWidth(270)
        buttons = (button(text, action, "quiet") for text, action in actions.items())
        head = row((column(self.name, self.counts, spacing=1), 1), *buttons)
        self.setLayout(column(head, (row(options, view, spacing=16), 1), spacing=10))

    def _show_error(self, error: InputError | None) -> None:
        """A single fault is shown in the side panel, and needs no list."""
        faults = error.faults if error and error.total > 1 else ()
        self.contents.show_faults("Faults", faults, error.total if error else 0)
