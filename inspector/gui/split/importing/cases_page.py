"""The cases of an import: which column is what, and the partitions that this gives."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.base.errors import InputError
from inspector.base.spelling import mentions_in
from inspector.base.words import counted, quoted, shown
from inspector.data.layouts import LAYOUTS
from inspector.data.options import CaseOptions
from inspector.gui.dialogs import ask_text
from inspector.gui.split.importing.fields import RECORDS, Choice, Choices, SourcePage
from inspector.gui.table import Column, Table
from inspector.gui.widgets import button, column, field, label, panel, row
from inspector.split.building.import_preview import CasesPreview
from inspector.split.building.request import ALL, ImportRequest

_ROLES = {
    "id": "The column that names each case.",
    "partition": "The column that says train, test or which fold.",
    "label": "The column of classes, which are counted for each partition.",
    "path": "The column of paths to pictures or texts.",
}
_GROUP = "Cases that share a value, such as a patient, belong together."
_PATTERN = "A regular expression. Cases whose id or path gives the same first capture belong together."
_IDS = {None: "Detected from the ids", "shared": "Are one thing", "per-partition": "Are unrelated"}
_MISSING = "Group values that mean none, separated by commas. They replace unknown, n/a, -1 and the like."
_SEARCHED = "Your statement that the finder compared this partition with the rest."


class CasesPage(SourcePage):
    edited = Signal(object)  # CaseOptions
    searched_edited = Signal(object)  # a tuple of partitions
    file_wanted, folder_wanted = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self._options, self._preview = CaseOptions(), CasesPreview()
        self.columns = {role: Choice() for role in _ROLES}
        self.missing = field("Missing", "unknown, n/a, -1, …")
        self.layout_choice = Choice(
            {None: "Detected from the files"} | {each.name: each.name for each in LAYOUTS}
        )
        self.fold, self.ids, self.pattern = Choice(), Choice(_IDS), field("Group from", r"such as (\w+)_")
        self._groups = Choices(self._form, self.columns["path"], "group", "And by", _GROUP)
        self._searched = Choices(self._form, self.missing, "searched", "And also", _SEARCHED)
        self.groups, self.searched = self._groups.boxes, self._searched.boxes
        self.partitions = Table(
            "Partitions", [Column("Partition"), Column("Cases", 84, numeric=True)], "None yet."
        )
        self.rename = button(
            "Rename…", lambda: self._rename(int(self.partitions.selected_rows()[0])), "quiet"
        )
        self._form.add("layout", self.layout_choice, "How the data set is stored.")
        self._form.add("fold", self.fold, "Which of the data set's splits to read.")
        for role, choice in self.columns.items():
            self._form.add(role, choice, _ROLES[role])
            choice.chosen.connect(partial(self._edit, role))
        self._form.add("group-from", self.pattern, _PATTERN)
        self._form.add("missing", self.missing, _MISSING)
        self._form.add("ids", self.ids, "Whether one id in two partitions is one thing.")
        self.layout_choice.chosen.connect(partial(self._edit, "layout"))
        self.fold.chosen.connect(lambda number: self._edit("fold", int(number)))
        self.ids.chosen.connect(partial(self._edit, "ids"))
        self.pattern.textEdited.connect(lambda text: self._edit("group_patterns", (text,) if text else ()))
        self._add_reading_fields(self._edit)
        self.records, self.ignore = Choice(RECORDS), field("Ignore", "notes/*; *.bak")
        self._form.add(
            "records", self.records, "Whether a case in a text file is a line or a block of lines."
        )
        self._form.add("ignore", self.ignore, "Files or folders that hold no case, with ; between.")
        self.records.chosen.connect(partial(self._edit, "records"))
        self.ignore.textEdited.connect(
            lambda text: self._edit("ignore", tuple(filter(None, map(str.strip, text.split(";")))))
        )
        self._groups.chosen.connect(partial(self._edit, "groups"))
        self._searched.chosen.connect(
            lambda names: self.searched_edited.emit((ALL,) if ALL in names else names)
        )
        self.missing.textEdited.connect(lambda text: self._edit("missing", _values_in(text)))
        self.partitions.row_activated.connect(self._rename)
        self.partitions.selection_edited.connect(
            lambda: self.rename.setEnabled(bool(len(self.partitions.selected_rows())))
        )
        self.rename.setEnabled(False)
        hint = label("Give two partitions one name to merge them.", "small")
        self.contents.addTab(panel(column((self.partitions, 1), row(hint, None, self.rename))), "Partitions")
        actions = {"Other file…": self.file_wanted.emit, "Folder…": self.folder_wanted.emit}
        self._arrange(actions, (self.contents, 1))

    @property
    def next_step(self) -> QWidget:
        """The field that the user most likely has to fill in next."""
        if not self._preview.sample.columns:
            fields = {"fold": self.fold, "layout": self.layout_choice, "header": self.header}
            mentioned = _mentioned(self._preview.error)
            return next((box for name, box in fields.items() if name in mentioned), self.encoding)
        return next((c for c in self.columns.values() if c.currentIndex() < 0), self.groups[0])

    def show_cases(self, request: ImportRequest[Path], preview: CasesPreview) -> None:
        path, options = request.cases, request.options
        is_same = (preview.partitions, options.renames) == (self._preview.partitions, self._options.renames)
        self._options, self._preview = options, preview
        names, roles = preview.sample.columns, dict.fromkeys(options.groups, "group")
        for role, choice in self.columns.items():
            # A column that is found by its name has the role until another is chosen.
            usual = role if preview.is_split and role in names else getattr(preview.detected, role)
            name = getattr(options, role) or usual
            has_rivals = role == "id" and "id" in _mentioned(preview.error)
            choice.show_columns(
                names, name, optional=usual is None and role != "partition" and not has_rivals
            )
            choice.setEnabled(bool(names) and not preview.is_split)
            roles |= {name: role} if name else {}
        self._groups.show_values({name: name for name in names}, options.groups)
        partitions = {ALL: "All partitions"} | {name: name for name in preview.renamed if name != ALL}
        self._searched.show_values(partitions, request.searched, takes_more=ALL not in request.searched)
        if _values_in(self.missing.text()) != options.missing:
            self.missing.setText(", ".join(options.missing))
        self._show_reading(options, preview)
        self.name.setText(path.name or str(path))
        self.counts.setText(self._summary())
        if preview.captures.rows:
            self.contents.show_sample(preview.captures, {})
        else:
            self.contents.show_sample(preview.sample, roles)
        self._show_error(preview.error)
        if not is_same:
            self._show_partitions()

    def _show_reading(self, options: CaseOptions, preview: CasesPreview) -> None:
        self.header.show_header(options.header)
        self.encoding.value, self.ids.value = options.encoding, options.ids
        self.records.value = options.records
        if not self.ignore.isModified():
            self.ignore.setText("; ".join(options.ignore))
        self.layout_choice.value = options.layout or preview.layout or None
        self.fold.offer({str(number): f"{number}: {text}" for number, text in enumerate(preview.folds)})
        self.fold.value = str(options.fold)
        self._form.setRowVisible(self.fold, len(preview.folds) > 1)
        if self.pattern.text() != (pattern := "".join(options.group_patterns[:1])):
            self.pattern.setText(pattern)

    def _summary(self) -> str:
        partitions = self._preview.partitions
        if not partitions:
            return "The cases"
        sizes = ", ".join(f"{shown(name)} ({size:,})" for name, size in partitions[:50])
        return f"{counted(len(partitions), 'partition')}: {sizes}"

    def _show_partitions(self) -> None:
        renames = dict(self._options.renames)
        rows = [
            (f"{name} → {renames[name]}" if name in renames else name, f"{size:,}")
            for name, size in self._preview.partitions
        ]
        self.partitions.set_rows(len(rows), rows.__getitem__)
        self.rename.setEnabled(False)

    def _rename(self, at: int) -> None:
        old, renames = self._preview.partitions[at][0], dict(self._options.renames)

        def rename(new: str) -> None:
            changed = renames | {old: new.strip()}
            self._edit("renames", tuple((a, b) for a, b in changed.items() if b and a != b))

        prompt = f"A new name for {quoted(old)}. Two partitions of one name are merged."
        ask_text(self, "Rename a partition", prompt, "Rename", rename, renames.get(old, old), required=False)

    def _edit(self, option: str, value: Any) -> None:
        options = replace(self._options, **{option: value})
        if option in ("encoding", "header", "layout", "records"):  # the names may read differently now
            fold = None if option == "layout" else options.fold
            options = replace(
                options.reading, fold=fold, missing=options.missing, group_patterns=options.group_patterns
            )
        elif option == "partition":
            options = replace(options, renames=())
        self.edited.emit(options)


def _mentioned(error: InputError | None) -> set[str]:
    return {each.name for each in mentions_in(error.message if error else "")}


def _values_in(text: str) -> tuple[str, ...]:
    """A comma alone gives the blank value, so that nothing else counts as missing."""
    return tuple(dict.fromkeys(value.strip() for value in text.split(","))) if text.strip() else ()
