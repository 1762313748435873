"""A path, link by link: each case with its partition, and between them what the link says."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.base.words import counted, quoted, shown
from inspector.drawing.palette import Ink
from inspector.gui.surface import series_icon
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import Line, button, column, label, row
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.explain.paths import LinkPath
from inspector.split.state import SplitState


class PathView(QWidget):
    """Even rows are cases, and odd rows the links between them."""

    pointed = Signal(object)
    revoke_requested = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.path: LinkPath | None = None
        self.heading = Line(role="strong")
        self.table = Table("Path", [Column("Case or link"), Column("Partition", 96)])
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.about = label(role="small", wrap=True)
        self.revoke = button("Revoke link…", self._revoke, icon_name="link-variant-off")
        self.setLayout(column(self.heading, (self.table, 1), row((self.about, 1), self.revoke), spacing=6))
        self.table.selection_edited.connect(self._picked)
        self.table.row_activated.connect(lambda: self.revoke.click())

    def show_path(self, state: SplitState, ends: list[int], path: LinkPath | None) -> None:
        """With one end, the path leads to the nearest case in another partition."""
        self.path = path
        if path is None:
            self.show_message("No path", _why_none(state, ends))
            return
        partition = state.partition[np.array(path.cases)]
        crosses = partition[1:] != partition[:-1]
        links = counted(len(path.steps), "link")
        self.heading.setText(
            f"Nearest in another partition: {links} away"
            if len(ends) == 1
            else f"A path of {links}, {crosses.sum():,} crossing"
        )

        def cells(number: int) -> list[Cell]:
            at, is_link = divmod(number, 2)
            if is_link:
                ink = Ink.WRONG if crosses[at] else Ink.MUTED
                sign = icon("swap-vertical-bold" if crosses[at] else "dots-vertical", ink)
                return [Cell(str(path.steps[at]), ink, sign), Cell("crossing" * bool(crosses[at]), ink)]
            case, code = path.cases[at], int(partition[at])
            name = Cell(state.split.short_id(case), icon=series_icon(code), tip=state.split.id(case))
            return [name, Cell(state.split.partitions[code])]

        self.table.set_rows(2 * len(path.steps) + 1, cells)
        self._show_link()

    def show_message(self, heading: str, text: str) -> None:
        self.path, self.table.empty_text = None, text
        self.heading.setText(heading)
        self.table.set_rows(0, lambda number: ())
        self._show_link()

    def _link(self) -> int | None:
        rows = self.table.selected_rows()
        return int(rows[0]) // 2 if len(rows) and rows[0] % 2 else None

    def _show_link(self) -> None:
        link = self._link()
        step = None if self.path is None or link is None else self.path.steps[link]
        self.about.setText(shown(f"This link: {step}.", 120) if step else "")
        self.revoke.setVisible(self.path is not None)
        self.revoke.setEnabled(step is not None and step.revocable)

    def _picked(self) -> None:
        if self.path is not None:
            link = self._link()
            self._show_link()
            self.pointed.emit(list(self.path.cases if link is None else self.path.cases[link : link + 2]))

    def _revoke(self) -> None:
        if self.path is not None and (link := self._link()) is not None:
            self.revoke_requested.emit(*self.path.cases[link : link + 2])


def _why_none(state: SplitState, ends: list[int]) -> str:
    names = [quoted(state.split.id(case), 30) for case in ends]
    for case, name in zip(ends, names, strict=True):
        if state.partition[case] == EXCLUDED:
            return f"{name} is excluded, and its links with it."
    if len(set(ends)) < len(ends):
        return "Both ends are the same case."
    goal = names[1] if len(ends) > 1 else "another partition"
    return f"No declared links lead from {names[0]} to {goal}. That is no proof of independence."
