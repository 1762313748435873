"""What the import would give, with everything that stands in its way or casts doubt on it."""

import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QProgressBar, QWidget

from inspector.base.errors import InputError
from inspector.base.words import shown
from inspector.gui.importing.fields import scrolling
from inspector.gui.widgets import GOOD, WARN, WRONG, Line, column, label, panel, row, set_look
from inspector.split.importing.preview import ImportPreview
from inspector.split.importing.summary import counts_text
from inspector.split.model import LIMITS_OF_THE_CHECK

_PATIENCE = 200  # ms for which the figures of the request before may stand
_MOST_FACTS = 40


class Result(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.headline, self._bar = label(role="heading", wrap=True), QProgressBar()
        self.links, self.mixed, self.largest = (Line(role="title") for _ in range(3))
        self.accepted = QCheckBox("Import despite these doubts")
        self.messages: list[tuple[str, str]] = []  # text and tone
        self._list, self._wait = column(spacing=6), QTimer(self, singleShot=True, interval=_PATIENCE)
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
            (text, WARN) for text in (*(verdict.grounds.holes if verdict else ()), *preview.warnings)
        ]
        messages += [(verdict.grounds.basis, "")] if verdict else []
        sources = [(source.name, source.counts) for source in preview.sources]
        facts = [f"{shown(name)}: {counts_text(counts)}" for name, counts in sources if counts]
        facts += [note.text for note in preview.notes if not note.is_warning]
        messages += [(text, "") for text in facts[:_MOST_FACTS]]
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
    unbroken = re.sub(r"--[a-z-]+", lambda flag: flag[0].replace("-", "-\N{WORD JOINER}"), text)
    words = label(unbroken, "" if tone else "small", wrap=True)
    if not tone:
        return words
    entry = panel(column(words, margin=8), "notice")
    entry.setProperty("tone", tone)
    return entry
