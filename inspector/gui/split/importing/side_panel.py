"""The dialog's side panel: the list of files, and the result that they would give."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QProgressBar, QWidget

from inspector.base.errors import InputError
from inspector.base.words import counted, shown
from inspector.data.tables.text_table import Note
from inspector.drawing.palette import Ink
from inspector.gui.spelling import in_window
from inspector.gui.split.importing.fields import scrolling
from inspector.gui.split.importing.setup import ImportSetup
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import GOOD, WARN, WRONG, Line, button, card, column, label, panel, row, set_look
from inspector.split.building.import_preview import ImportPreview
from inspector.split.building.summary import counts_text
from inspector.split.model import LIMITS_OF_THE_CHECK

_KINDS = {
    "The cases": "A data set's folder as it is: class folders, YOLO, COCO, VOC, Kaldi, lists or tables. "
    "Or one table with a partition column: CSV, XLSX, Parquet or JSON.",
    "What links them": "The output of a duplicate finder, such as fastdup, imagededup, cleanlab, Splink, "
    "MMseqs2 or CD-HIT. Or a column of the table, such as the patient.",
}
_MIN_ROWS, _MAX_ROWS = 2, 5
_STALE_FIGURES_MS = 200  # how long the old figures stay while new ones are computed
_MAX_FACTS = 40


class DropArea(QFrame):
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
        self.stage = label(role="muted")
        self.stage.setAlignment(Qt.AlignmentFlag.AlignCenter)
        bar = row(None, self._bar, None)
        self.setLayout(column(None, self._title, bar, self.stage, self._choices, None, spacing=20))

    def show_work(self, is_reading: bool) -> None:
        self._title.setText("Reading your files…" if is_reading else "Drop your files here")
        self._bar.setVisible(is_reading)
        self.stage.setVisible(is_reading)
        self._choices.setVisible(not is_reading)


class SourceList(Table):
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

    def show_sources(self, setup: ImportSetup) -> None:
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
            self.setFixedHeight(30 * min(max(len(rows), _MIN_ROWS), _MAX_ROWS))

    def _cells(self, at: int) -> list[Cell]:
        name, state, symbol, ink = self._rows[at]
        return [Cell(name, icon=icon(symbol, ink)), Cell(state, ink)]


def _state(size: str, symbol: str, error: InputError | None, notes: Sequence[Note]) -> tuple[str, str, Ink]:
    if error:
        return "Not ready", "alert-circle-outline", Ink.WRONG
    if any(note.is_warning for note in notes):
        return size, "alert-outline", Ink.WARN
    return size, symbol, Ink.MUTED


class ResultCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.headline, self._bar = label(role="heading", wrap=True), QProgressBar()
        self.links, self.mixed, self.largest = (Line(role="title") for _ in range(3))
        self.accepted = QCheckBox("Import despite these doubts")
        self.messages: list[tuple[str, str]] = []  # text and tone
        self._list, self._wait = column(spacing=6), QTimer(self, singleShot=True, interval=_STALE_FIGURES_MS)
        self._entries: list[QWidget] = []
        self._wait.timeout.connect(lambda: self.show_work("Working…"))
        self._bar.setRange(0, 0)
        self._bar.setAccessibleName("Progress")
        self._bar.hide()
        self.accepted.hide()
        figures = {"links": self.links, "mixed": self.mixed, "in the largest": self.largest}
        for name, figure in figures.items():
            figure.setAccessibleName(name)
        area = scrolling("Faults and warnings", self._list, None)
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        numbers = row(
            *((column(figure, label(name, "small"), spacing=0), 1) for name, figure in figures.items())
        )
        limits = label(LIMITS_OF_THE_CHECK, "small", wrap=True)
        self.setLayout(column(self.headline, numbers, self._bar, (area, 1), self.accepted, limits, margin=12))

    def expect_change(self) -> None:
        if not self._wait.isActive():
            self._wait.start()

    def show_work(self, title: str, is_running: bool = True) -> None:
        self._wait.stop()
        self._say(title, "")
        self._bar.setVisible(is_running)
        for figure in (self.links, self.mixed, self.largest):
            figure.setText("–")

    def show_preview(self, preview: ImportPreview, cases_name: str) -> None:
        self.show_work("Not ready to import", is_running=False)
        if outcome := preview.outcome:
            self.links.setText(f"{outcome.links:,}")
            self.mixed.setText(f"{outcome.mixed:,}")
            self.largest.setText(f"{outcome.largest:,}")
        verdict = outcome if preview.is_ready else None
        if verdict:
            self._say(verdict.headline, WRONG if verdict.mixed else WARN if preview.is_doubtful else GOOD)
        errors = [(cases_name, preview.cases.error), *((file.name, file.error) for file in preview.files)]
        messages = [(_in_short(name, error), WRONG) for name, error in errors if error]
        messages += [
            (text, WARN) for text in (*(verdict.assessment.hole_texts if verdict else ()), *preview.warnings)
        ]
        messages += [(verdict.assessment.basis, "")] if verdict else []
        sources = [(source.name, source.counts) for source in preview.sources]
        facts = [f"{shown(name)}: {counts_text(counts)}" for name, counts in sources if counts]
        facts += [note.text for note in preview.notes if not note.is_warning]
        messages += [(text, "") for text in facts[:_MAX_FACTS]]
        if messages != self.messages:
            self.accepted.setChecked(False)
            self._show_messages(messages)
        self.accepted.setVisible(preview.is_doubtful)

    def _say(self, text: str, tone: str) -> None:
        self.headline.setText(text)
        set_look(self.headline, tone=tone)

    def _show_messages(self, messages: list[tuple[str, str]]) -> None:
        for old in self._entries:
            old.hide()
            old.deleteLater()
        self.messages, self._entries = messages, [_entry(text, tone) for text, tone in messages]
        for entry in self._entries:
            self._list.addWidget(entry)


def _in_short(name: str, error: InputError) -> str:
    """The source's page lists the other faults."""
    return f"{shown(name)}: {error.faults[0]}"


def _entry(text: str, tone: str) -> QWidget:
    unbroken = re.sub(r"\S{30}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", in_window(text))  # a long name may break
    words = label(unbroken, "" if tone else "small", wrap=True)
    if not tone:
        return words
    entry = panel(column(words, margin=8), "notice")
    entry.setProperty("tone", tone)
    return entry
