"""Where the split is saved, and the commands that would write it too."""

import itertools
import os
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from inspector.base.folders import reviews_folder
from inspector.gui.dialogs import ask_folder
from inspector.gui.theme import command_font
from inspector.gui.widgets import button, column, field, label, row
from inspector.split.importing.command_line import command_text
from inspector.split.importing.options import ImportRequest
from inspector.split.importing.source import storable


class Destination(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        # The program's own folder, so that nothing lands beside the user's files unasked.
        self._folder, self._stem, self._proposed = reviews_folder().with_name("imports"), "", ""
        self._text = ""
        self.command, self.path = QPlainTextEdit(), field("Save as")
        self.command.setAccessibleName("The same import as a command")
        self.command.setReadOnly(True)
        self.command.setTabChangesFocus(True)
        self.command.setFont(command_font())
        self.command.document().setDocumentMargin(0)
        self.command.setFixedHeight(64)
        self.copy = button("Copy", self._copy, icon_name="content-copy")
        browse = button("Browse…", lambda: ask_folder(self, "Save the split in", self._propose))
        self.controls = self.command, self.copy, self.path, browse
        titles = label("Command"), label("Save as")
        for title, action in zip(titles, (self.copy, browse), strict=True):
            title.setFixedWidth(64)
            action.setFixedWidth(92)
        self.path.textChanged.connect(self.edited)
        self.setLayout(
            column(
                row(titles[0], (self.command, 1), self.copy),
                row(titles[1], (self.path, 1), browse),
                spacing=6,
            )
        )

    @property
    def target(self) -> Path:
        """A bare name is one in the folder that was proposed or chosen."""
        return self._folder / os.path.expanduser(self.path.text().strip())  # noqa: PTH111 (it raises on ~nobody)

    @property
    def problem(self) -> str:
        if self.target.suffix.lower() != ".json":
            return "Save as a file whose name ends in .json."
        return "A file of that name exists. Save under another." if os.path.lexists(self.target) else ""

    def show_request(self, request: ImportRequest) -> None:
        stem = storable(request.cases.stem)[:60] or "cases"
        if stem != self._stem:
            self._stem = stem
            if self.path.text() == self._proposed:
                self._propose(self._folder)
        if (text := command_text(request, self.target)) != self._text:
            self._text = text
            self.command.setPlainText(text)
            self.copy.setText("Copy")

    def _propose(self, folder: Path) -> None:
        names = (
            f"{self._stem}-split{f'-{number}' if number > 1 else ''}.json" for number in itertools.count(1)
        )
        self._folder = folder
        self._proposed = str(next(folder / name for name in names if not os.path.lexists(folder / name)))
        self.path.setText(self._proposed)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)  # the box would change some kinds of space
        self.copy.setText("Copied")
