"""The cases of an import: which column is what, and the partitions that this gives."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.base.words import counted, quoted, shown
from inspector.gui.dialogs import ask_text
from inspector.gui.importing.contents import Contents
from inspector.gui.importing.fields import Choice, Form, encoding_choice, scrolling
from inspector.gui.table import Column, Table
from inspector.gui.widgets import Line, button, column, label, panel, row
from inspector.split.importing.options import CaseOptions
from inspector.split.importing.preview import CasesPreview

_ROLES = {
    "id": "The column that names each case.",
    "partition": "The column that says train, test or which fold.",
    "label": "The column of classes, which are counted for each partition.",
    "path": "The column of paths to pictures or texts.",
}
_GROUP = "Cases that share a value, such as a patient, belong together."


class CasesPage(QWidget):
    edited = Signal(object)  # CaseOptions
    file_wanted, folder_wanted = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self._options, self._preview, self._form = CaseOptions(), CasesPreview(), Form()
        self.name, self.counts = Line(role="heading"), Line(role="muted")
        self.columns = {role: Choice() for role in _ROLES}
        self.groups: list[Choice] = []
        self.encoding, self.contents = encoding_choice(), Contents()
        self.partitions = Table(
            "Partitions", [Column("Partition"), Column("Cases", 84, numeric=True)], "None yet."
        )
        self.rename = button(
            "Rename…", lambda: self._rename(int(self.partitions.selected_rows()[0])), "quiet"
        )
        for role, choice in self.columns.items():
            self._form.add(role.capitalize(), choice, f"--{role}", _ROLES[role])
            choice.chosen.connect(partial(self._edit, role))
        self._form.add("Encoding", self.encoding, "--encoding", "How the file's text was saved.")
        self.encoding.chosen.connect(partial(self._edit, "encoding"))
        self.partitions.row_activated.connect(self._rename)
        self.partitions.selection_edited.connect(
            lambda: self.rename.setEnabled(bool(len(self.partitions.selected_rows())))
        )
        self.rename.setEnabled(False)
        hint = label("Give two partitions one name to merge them.", "small")
        self.contents.addTab(panel(column((self.partitions, 1), row(hint, None, self.rename))), "Partitions")
        options = scrolling("Options", self._form, None)
        options.setFixedWidth(270)
        head = row(
            (column(self.name, self.counts, spacing=1), 1),
            button("Other file…", self.file_wanted.emit, "quiet"),
            button("Folder…", self.folder_wanted.emit, "quiet"),
        )
        self.setLayout(column(head, (row(options, (self.contents, 1), spacing=16), 1), spacing=10))

    @property
    def next_step(self) -> QWidget:
        """What most likely needs the user."""
        if not self._preview.sample.columns:
            return self.encoding
        return next((c for c in self.columns.values() if c.currentIndex() < 0), self.groups[0])

    def show_cases(self, path: Path, options: CaseOptions, preview: CasesPreview) -> None:
        is_same = (preview.partitions, options.renames) == (self._preview.partitions, self._options.renames)
        self._options, self._preview = options, preview
        names, roles = preview.sample.columns, dict.fromkeys(options.groups, "group")
        for role, choice in self.columns.items():
            is_required = role in ("id", "partition")
            # A column that has the role's own name has the role, whatever is chosen.
            own = role if role in names and (preview.is_split or not is_required) else None
            name = getattr(options, role) or (getattr(preview.plain, role) if is_required else None) or own
            choice.show_columns(names, name, optional=not is_required and own is None)
            choice.setEnabled(bool(names) and not preview.is_split)
            roles |= {name: role} if name else {}
        self._show_groups()
        self.encoding.value = options.encoding
        self.name.setText(path.name or str(path))
        self.counts.setText(self._summary())
        self.contents.show_sample(preview.sample, roles)
        error = preview.error
        listed = error.faults if error and error.total > 1 else ()
        self.contents.show_faults("Faults", listed, error.total if error else 0)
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

    def _show_groups(self) -> None:
        """A choice for each group column, and one for the next."""
        chosen: list[str | None] = [*self._options.groups, None]
        while len(self.groups) < len(chosen):
            choice, at = Choice(), len(self.groups)
            self._form.add("And by" if at else "Group by", choice, "--group", _GROUP, len(_ROLES) + at)
            choice.chosen.connect(partial(self._group, at))
            self.setTabOrder([self.columns["path"], *self.groups][-1], choice)
            self.groups.append(choice)
        for at, choice in enumerate(self.groups):
            self._form.setRowVisible(choice, at < len(chosen))
            choice.show_columns(self._preview.sample.columns, chosen[min(at, len(chosen) - 1)], optional=True)

    def _group(self, at: int, name: str | None) -> None:
        groups = self._options.groups
        self._edit("groups", tuple(dict.fromkeys(filter(None, (*groups[:at], name, *groups[at + 1 :])))))

    def _rename(self, at: int) -> None:
        old, renames = self._preview.partitions[at][0], dict(self._options.renames)

        def rename(new: str) -> None:
            changed = renames | {old: new.strip()}
            self._edit("renames", tuple((a, b) for a, b in changed.items() if b and a != b))

        prompt = f"A new name for {quoted(old)}. Two partitions of one name are merged."
        ask_text(self, "Rename a partition", prompt, "Rename", rename, renames.get(old, old), required=False)

    def _edit(self, option: str, value: Any) -> None:
        options = replace(self._options, **{option: value})
        if option == "encoding":  # the names may read differently now
            options = CaseOptions(encoding=value)
        elif option == "partition":
            options = replace(options, renames=())
        self.edited.emit(options)
