"""Where output goes: the folder that is proposed or typed, and showing the user what was written."""

import itertools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from inspector.base.errors import InputError
from inspector.base.output import check_free_folder
from inspector.base.words import shown
from inspector.gui import settings
from inspector.gui.dialogs import ask_folder
from inspector.gui.widgets import button, column, field, label, row, set_look


def free_path(parent: Path, stem: str, suffix: str = "") -> Path:
    """Numbered from 2 on if the name is taken."""
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(parent / name for name in names if not os.path.lexists(parent / name))


def typed_path(box: QLineEdit) -> Path:
    return Path(os.path.expanduser(box.text().strip())).absolute()  # noqa: PTH111 (it raises on ~nobody)


def folder_problem(box: QLineEdit, inputs: Sequence[Path]) -> str:
    """Why the typed folder cannot be written, or an empty text."""
    if not box.text().strip():
        return "Name a folder."
    try:
        check_free_folder(typed_path(box), inputs)
    except InputError as error:
        return f"{error.faults[0].cause} Choose another folder."
    return ""


def show_outside(path: Path) -> str:
    """Hand a file or a folder to the system, and return what to tell the user.

    Some systems report success although they have no program for it, so there is always something to say.
    """
    if QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        return f"If nothing opens, you will find it at {shown(str(path), 500)}"
    QGuiApplication.clipboard().setText(str(path))
    program = "file manager" if path.is_dir() else "web browser"
    return f"This system has no {program} to open it with. Its path is copied: {shown(str(path), 500)}"


class Destination(QWidget):
    """One thing that can be written: a tick, what it holds, and its new folder."""

    edited = Signal()

    def __init__(self, title: str, about: str, name: str, ending: str) -> None:
        """The folder is proposed as `name`-`ending`, where the user wrote last."""
        super().__init__()
        self._stem = re.sub(r"[^\w.-]+", "-", re.sub(r"\.[a-z]{2,7}$", "", name))[:60] + f"-{ending}"
        self.wanted, self.about = QCheckBox(title), label(about, "small", wrap=True)
        self.wanted.setChecked(True)
        self.wanted.setProperty("role", "strong")
        self.folder = field(f"Folder of the {title.lower()}")
        self.browse = button("Browse…", lambda: ask_folder(self, "Write into", self.propose))
        self.browse.setAccessibleName(f"Browse for the folder of the {title.lower()}")
        details = column(self.about, row((self.folder, 1), self.browse), spacing=5)
        details.setContentsMargins(23, 0, 0, 0)
        self.setLayout(column(self.wanted, details, spacing=2))
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self.propose(Path(settings.text("export_folder", documents)))
        self.folder.textChanged.connect(self.edited)
        self.wanted.toggled.connect(self._show_wanted)

    @property
    def target(self) -> Path | None:
        """None unless it is to be written."""
        return typed_path(self.folder) if self.wanted.isChecked() else None

    def propose(self, parent: Path) -> None:
        self.folder.setText(str(free_path(parent, self._stem)))

    def problem(self, inputs: Callable[[Path], Sequence[Path]]) -> str:
        """`inputs` gives the paths that the folder may not touch."""
        problem = "" if self.target is None else folder_problem(self.folder, inputs(self.target))
        set_look(self.folder, tone="wrong" if problem else "")
        return problem

    def _show_wanted(self, is_wanted: bool) -> None:
        self.folder.setEnabled(is_wanted)
        self.browse.setEnabled(is_wanted)
        self.edited.emit()


def overlap_problem(first: Path | None, second: Path | None) -> str:
    if first and second and (first.is_relative_to(second) or second.is_relative_to(first)):
        return "The data set and the trail each need a folder of their own."
    return ""
