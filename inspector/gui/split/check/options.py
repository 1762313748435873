"""The rare options of a scan, folded away. Each has the title by which messages mention it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from inspector.data.layouts import LAYOUTS
from inspector.gui.dialogs import ask_files, ask_folder, ask_paths
from inspector.gui.spelling import CONTROLS
from inspector.gui.split.importing.fields import ENCODINGS, RECORDS, Choice, Choices, Form, HeaderChoice
from inspector.gui.widgets import Fold, Line, button, column, field, icon_button, panel, replace_parts, row
from inspector.split.building.request import ScanRequest
from inspector.split.check_step.requests import OPTIONS, value_of

_COLUMNS = {
    "id": "Detected",
    "partition": "Detected",
    "label": "Detected",
    "path": "Detected",
    "time": "None",
}
_FIXED: Mapping[str, Mapping[str | None, str]] = {
    "layout": {None: "Detected"} | {each.name: each.name for each in LAYOUTS},
    "fold": {},
    "records": RECORDS,
    "ids": {None: "Detected", "shared": "Are one thing", "per-partition": "Are unrelated"},
    "encoding": ENCODINGS,
}
# Typed, with a semicolon between several. Each has an example.
_TYPED = {
    "gap": "30s, 10m, 2h or 7d",
    "group-from": r"(\w+)_frame",
    "not-group": "a column, such as site",
    "as-group": "backdrop (of pictures)",
    "missing": "unknown; n/a",
    "ignore": "notes/*; *.bak",
    "file": "train=a/*.csv; test=b.csv",
    "map": "dev=validation",
    "vectors": "train=train.npy",
}
_READING = (
    "layout",
    "fold",
    "file",
    "ignore",
    "records",
    "header",
    "encoding",
    "id",
    "ids",
    "partition",
    "map",
)
_COMPARING = "label", "path", "vectors", "group-from", "missing", "time", "gap", "as-group", "not-group"


class OptionsFold(Fold):
    edited = Signal(str, object)  # the option's name, and its value
    links_wanted = Signal()

    def __init__(self) -> None:
        forms = Form(), Form()
        self.links = button(
            f"{CONTROLS['links']}…", lambda: self.links_wanted.emit(), icon_name="table-arrow-right"
        )
        vectors = button(
            "Choose vectors…", lambda: ask_files(self, "Vectors", partial(self._emit, "vectors"))
        )
        both = row(*((column(form, None), 1) for form in forms), spacing=18)
        super().__init__("More options", column(both, row(self.links, vectors, None)))
        self._forms, self._header = forms, HeaderChoice()
        self._choices = {name: Choice(_FIXED.get(name)) for name in (*_COLUMNS, *_FIXED)}
        self._fields = {name: field(CONTROLS[name], example) for name, example in _TYPED.items()}
        self.controls: dict[str, QWidget] = {"header": self._header, **self._choices, **self._fields}
        for form, names in zip(forms, (_READING, _COMPARING), strict=True):
            for name in names:
                form.add(name, self.controls[name], OPTIONS[name].help)
        self._several = {
            name: Choices(forms[1], self.controls[after], name, "And", OPTIONS[name].help, none)
            for name, after, none in (("text", "path", "Detected"), ("group", "vectors", "None"))
        }
        self._header.stated.connect(partial(self._emit, "header"))
        for name, choice in self._choices.items():
            choice.chosen.connect(partial(self._emit, name))
        for name, box in self._fields.items():
            box.editingFinished.connect(partial(self._typed, name, box))
        for name, several in self._several.items():
            several.chosen.connect(partial(self._emit, name))
            several.show_values({}, ())
            self.controls[name] = several.boxes[0]
        self.controls |= {"no-header": self._header, "links": self.links}

    def show_request(self, request: ScanRequest, columns: Sequence[str], folds: int) -> None:
        self._header.show_header(value_of(request, "header"))
        self._choices["fold"].offer({str(number): f"Fold {number}" for number in range(folds)})
        self._forms[0].setRowVisible(self._choices["fold"], folds > 1)
        for name, choice in self._choices.items():
            value = value_of(request, name)
            if name in _COLUMNS:
                choice.offer(
                    {None: _COLUMNS[name], **{each: each for each in filter(None, (*columns, value))}}
                )
            choice.value = None if value is None else str(value)
        for name, several in self._several.items():
            several.show_values({each: each for each in columns}, value_of(request, name))
        for name, box in self._fields.items():
            if not box.isModified():
                value = value_of(request, name)
                parts = value if isinstance(value, tuple) else filter(None, [value])
                box.setText(
                    "; ".join("=".join(each) if isinstance(each, tuple) else str(each) for each in parts)
                )

    def _emit(self, name: str, value: object) -> None:
        self.edited.emit(name, value)

    def _typed(self, name: str, box: QLineEdit) -> None:
        if box.isModified():
            box.setModified(False)
            parts = [part.strip() for part in box.text().split(";") if part.strip()]
            self.edited.emit(name, parts if OPTIONS[name].repeats else box.text().strip() or None)


class Against(QWidget):
    """The benchmarks and other data sets that the cases are compared with."""

    edited = Signal(object)  # their paths

    def __init__(self) -> None:
        super().__init__()
        self._paths: Sequence[Path] = ()
        self._list = column(spacing=2)
        title, mode = "A benchmark or another data set", QFileDialog.FileMode.ExistingFiles
        self.folder = button(
            "A folder…", lambda: ask_folder(self, title, lambda path: self._add([path])), "quiet"
        )
        self.file = button("A file…", lambda: ask_paths(self, title, self._add, mode), "quiet")
        invitation = Line(f"{CONTROLS['against']} a benchmark or another data set:")
        self.setLayout(
            column(row(invitation, self.folder, self.file, None, spacing=2), self._list, spacing=2)
        )

    def show_paths(self, paths: Sequence[Path]) -> None:
        if paths != self._paths:
            self._paths = paths
            replace_parts(self._list, [self._entry(path) for path in paths])

    def _entry(self, path: Path) -> QWidget:
        others = [each for each in self._paths if each != path]
        remove = icon_button("close", f"Do not compare with {path.name}", lambda: self.edited.emit(others))
        layout = row(Line(path.name, "strong"), (Line(str(path.parent), "muted"), 1), remove)
        layout.setContentsMargins(10, 0, 2, 0)
        return panel(layout, "notice")

    def _add(self, paths: Sequence[Path]) -> None:
        self.edited.emit(list(dict.fromkeys([*self._paths, *paths])))
