"""The files of an import: an invitation while there are none, and then their list."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar

from inspector.base.errors import InputError
from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.gui.importing.setup import Setup
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import button, card, column, label, panel, row
from inspector.split.importing.notes import Note

_KINDS = {
    "The cases": "A table with an id and a partition for each case: CSV, TSV, XLSX, Parquet or JSON. "
    "Or a folder with a subfolder or a table for each partition.",
    "What links them": "The output of a duplicate finder, such as fastdup, imagededup, cleanlab, Splink, "
    "MMseqs2 or CD-HIT. Or a column of the table, such as the patient.",
}
_LEAST_ROWS, _MOST_ROWS = 2, 5


class Invitation(QFrame):
    def __init__(self, ask_files: Callable[[], object], ask_folder: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._title, self._bar = label(role="title"), QProgressBar()
        self._title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar.setRange(0, 0)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(280)
        kinds = [
            card(label(name, "strong"), label(text, "muted", wrap=True), None, margin=16, spacing=4)
            for name, text in _KINDS.items()
        ]
        for kind in kinds:
            kind.setFixedWidth(320)
        files = button("Choose files…", ask_files, "primary", "table-arrow-right")
        folder = button("Choose a folder…", ask_folder, icon_name="folder-outline")
        self._choices = panel(
            column(row(None, *kinds, None, spacing=12), row(None, files, folder, None), spacing=20)
        )
        self.setLayout(column(None, self._title, row(None, self._bar, None), self._choices, None, spacing=20))

    def show_work(self, is_reading: bool) -> None:
        self._title.setText("Reading your files…" if is_reading else "Drop your files here")
        self._bar.setVisible(is_reading)
        self._choices.setVisible(not is_reading)


class Sources(Table):
    """The cases in the first row, and then each link file."""

    def __init__(self) -> None:
        super().__init__("Files", [Column("File"), Column("Holds", 122, numeric=True)])
        self._rows: list[tuple[str, str, str, Ink]] = []
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(30)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    @property
    def current(self) -> int:
        return max(self.currentIndex().row(), 0)

    def show_sources(self, setup: Setup) -> None:
        assert setup.request
        cases = setup.cases
        size = counted(sum(size for _, size in cases.partitions), "case")
        notes = [*cases.notes, *(note for group in cases.groups for note in group.notes)]
        rows = [(setup.request.cases.name, *_state(size, "table", cases.error, notes))]
        for file in setup.request.links:
            seen = setup.file(file.path)
            size = counted(seen.counts.kept, "link") if seen.counts else ""
            rows.append((file.path.name, *_state(size, "link-variant", seen.error, seen.notes)))
        if rows != self._rows:
            current, self._rows = min(self.current, len(rows) - 1), rows
            self.set_rows(len(rows), self._cells)
            self.select([current])
            self.setFixedHeight(30 * min(max(len(rows), _LEAST_ROWS), _MOST_ROWS))

    def _cells(self, at: int) -> list[Cell]:
        name, state, symbol, ink = self._rows[at]
        return [Cell(name, icon=icon(symbol, ink)), Cell(state, ink)]


def _state(size: str, symbol: str, error: InputError | None, notes: Sequence[Note]) -> tuple[str, str, Ink]:
    if error:
        return "Not ready", "alert-circle-outline", Ink.WRONG
    if any(note.is_warning for note in notes):
        return size, "alert-outline", Ink.WARN
    return size, symbol, Ink.MUTED
