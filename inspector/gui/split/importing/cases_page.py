"""The cases of an import: which column is what, and the partitions that this gives."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.base.words import counted, quoted, shown
from inspector.gui.dialogs import ask_text
from inspector.gui.split.importing.fields import Choice, Choices, SourcePage
from inspector.gui.table import Column, Table
from inspector.gui.widgets import button, column, field, label, panel, row
from inspector.split.import_options import ALL, CaseOptions, ImportRequest
from inspector.split.importing.preview import CasesPreview

_ROLES = {
    "id": "The column that names each case.",
    "partition": "The column that says train, test or which fold.",
    "label": "The column of classes, which are counted for each partition.",
    "path": "The column of paths to pictures or texts.",
}
_GROUP = "Cases that share a value, such as a patient, belong together."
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
        self._groups = Choices(self._form, self.columns["path"], ("Group by", "And by"), "--group", _GROUP)
        self._searched = Choices(self._form, self.missing, ("Searched", "And also"), "--searched", _SEARCHED)
        self.groups, self.searched = self._groups.boxes, self._searched.boxes
        self.partitions = Table(
            "Partitions", [Column("Partition"), Column("Cases", 84, numeric=True)], "None yet."
        )
        self.rename = button(
            "Rename…", lambda: self._rename(int(self.partitions.selected_rows()[0])), "quiet"
        )
        for role, choice in self.columns.items():
            self._form.add(role.capitalize(), choice, f"--{role}", _ROLES[role])
            choice.chosen.connect(partial(self._edit, role))
        self._form.add("Missing", self.missing, "--missing", _MISSING)
        self._add_reading_fields(self._edit)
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
            return self.header if "--header" in str(self._preview.error) else self.encoding
        return next((c for c in self.columns.values() if c.currentIndex() < 0), self.groups[0])

    def show_cases(self, request: ImportRequest[Path], preview: CasesPreview) -> None:
        path, options = request.cases, request.options
        is_same = (preview.partitions, options.renames) == (self._preview.partitions, self._options.renames)
        self._options, self._preview = options, preview
        names, roles = preview.sample.columns, dict.fromkeys(options.groups, "group")
        for role, choice in self.columns.items():
            is_required = role in ("id", "partition")
            # A column that has the role's own name has the role, whatever is chosen.
            own = role if role in names and (preview.is_split or not is_required) else None
            name = getattr(options, role) or (getattr(preview.detected, role) if is_required else None) or own
            choice.show_columns(names, name, optional=not is_required and own is None)
            choice.setEnabled(bool(names) and not preview.is_split)
            roles |= {name: role} if name else {}
        self._groups.show_values({name: name for name in names}, options.groups)
        partitions = {ALL: "All partitions"} | {name: name for name in preview.renamed if name != ALL}
        self._searched.show_values(partitions, request.searched, takes_more=ALL not in request.searched)
        if _values_in(self.missing.text()) != options.missing:
            self.missing.setText(", ".join(options.missing))
        self.header.show_header(options.header)
        self.encoding.value = options.encoding
        self.name.setText(path.name or str(path))
        self.counts.setText(self._summary())
        self.contents.show_sample(preview.sample, roles)
        self._show_error(preview.error)
        if not is_same:
            self._show_partitions()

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
        if option in ("encoding", "header"):  # the names may read differently now
            options = CaseOptions(encoding=options.encoding, header=options.header, missing=options.missing)
        elif option == "partition":
            options = replace(options, renames=())
        self.edited.emit(options)


def _values_in(text: str) -> tuple[str, ...]:
    """A comma alone gives the blank value, so that nothing else counts as missing."""
    return tuple(dict.fromkeys(value.strip() for value in text.split(","))) if text.strip() else ()
