"""The list of causes, worst first, with the chosen one in words and its likely fixes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import shown
from inspector.chains.resolve import CauseKind
from inspector.drawing.palette import Ink
from inspector.gui.chains.view import CauseDetail, ChainsView, cause_keys
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import WRONG, Segments, column, label, literal, row, tooltip

_SIGNS = {
    CauseKind.CYCLE: ("Cycle", "sync"),
    CauseKind.DUPLICATE: ("Duplicate", "content-copy"),
    CauseKind.UNDEFINED: ("Undefined", "help-circle-outline"),
}
_COLUMNS = [Column("Cause", 102), Column("Name"), Column("Blocks", 56, True)]
_MAX_LETTERS, _LONGEST_WORD = 130, 32


class CauseList(QFrame):
    chosen = Signal()  # see `cause`

    def __init__(self, fix_buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.table = Table("Causes", _COLUMNS, "No new cause is left.")
        self.which = Segments("Which causes", ["All", "New"])
        self.title, self.text = label(role="strong", tone=WRONG, wrap=True), label(role="muted", wrap=True)
        self._fix_buttons, self._count = fix_buttons, label(role="chip")
        self._view: ChainsView | None = None
        self._listed, self._new_keys, self._key = NO_INDICES, NO_INDICES, -1
        heading = row(label("Causes", "heading"), self._count, None, self.which)
        self.setLayout(
            column(heading, (self.table, 1), self.title, self.text, *fix_buttons, margin=10, spacing=6)
        )
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at their ends
        self.which.hide()
        self._count.setFixedHeight(22)
        self.which.chosen.connect(self._switch)
        self.table.selection_edited.connect(self._picked)

    @property
    def cause(self) -> int | None:
        rows = self.table.selected_rows()
        return int(self._listed[rows[0]]) if len(rows) else None

    def show_view(self, view: ChainsView) -> None:
        """The chosen cause stays chosen; once it is fixed, the next takes its place."""
        rows, self._view = self.table.selected_rows(), view
        self._list()
        if len(rows) and len(self._listed):
            same = np.flatnonzero(cause_keys(view.resolution)[self._listed] == self._key)
            self._select(int(same[0] if len(same) else min(rows[0], len(self._listed) - 1)))

    def show_only(self, keys: Indices) -> None:
        """Lists only the causes with these keys, from the next `show_view` on."""
        self._new_keys, self.which.current = keys, int(len(keys) > 0)
        self.which.setVisible(len(keys) > 0)

    def step(self, by: int) -> None:
        rows = self.table.selected_rows()
        if len(self._listed):
            self.choose(int(rows[0] + by if len(rows) else min(by, 0)) % len(self._listed))

    def go_to(self, cause: int) -> None:
        if cause not in self._listed:
            self.which.current = 0
            self._list()
        for position in np.flatnonzero(self._listed == cause).tolist():
            self.choose(position)

    def choose(self, position: int | None) -> None:
        self._select(position)
        self.chosen.emit()

    def show_detail(self, detail: CauseDetail | None) -> None:
        fixes = [] if detail is None else detail.fixes
        for number, button in enumerate(self._fix_buttons):
            button.setVisible(number < len(fixes))
            if number < len(fixes):
                button.setText(literal(f"{number + 1}   {fixes[number].text}"))
        self.title.setVisible(detail is not None)
        if detail is None:
            self.text.setText(
                "Choose a cause to see what it blocks and how to fix it." * (self.table.count > 0)
            )
            self.text.setToolTip("")
            return
        words = detail.words
        self.title.setText(_brief(words.title))
        self.title.setToolTip(tooltip(words.title))
        self.text.setText(f"{_brief(words.where)} {_brief(words.hint)}")
        self.text.setToolTip(tooltip(f"{words.where} {words.hint}\n{detail.blocked}"))

    def _switch(self) -> None:
        self._list()
        self.choose(None)

    def _picked(self) -> None:
        rows = self.table.selected_rows()
        self.choose(int(rows[0]) if len(rows) else None)

    def _select(self, position: int | None) -> None:
        self.table.select([] if position is None else [position])
        if position is not None and self._view is not None:
            self._key = int(cause_keys(self._view.resolution)[self._listed[position]])

    def _list(self) -> None:
        if self._view is None:
            return
        resolution = self._view.resolution
        listed, counts = resolution.worst_first, resolution.blocked_counts
        if self.which.current:
            listed = listed[np.isin(cause_keys(resolution)[listed], self._new_keys, kind="table")]

        def cells(position: int) -> list[Cell | str]:
            cause = listed[position]
            text, sign = _SIGNS[CauseKind(resolution.kind[cause])]
            blocks = f"{counts.count[cause]:,}{'' if counts.exact[cause] else '+'}"
            return [
                Cell(text, icon=icon(sign, Ink.WRONG)),
                resolution.chains.name(resolution.cause_node[cause]),
                blocks,
            ]

        self._listed = listed
        self._count.setText(f"{len(listed):,}")
        widest = self.fontMetrics().horizontalAdvance(f"{counts.count.max(initial=0):,}+")
        self.table.setColumnWidth(2, max(_COLUMNS[2].width, widest + 18))
        self.table.set_rows(len(listed), cells)


def _brief(text: str) -> str:
    """A label wraps only between words, so a long name is cut."""
    return shown(" ".join(shown(word, _LONGEST_WORD) for word in text.split(" ")), _MAX_LETTERS)
