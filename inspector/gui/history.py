"""The trail of the open review: who, when, what, why."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.gui import settings
from inspector.gui.actions import Actions
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import Line, column, label, row
from inspector.review.events import Event
from inspector.review.trail import Trail

_COLUMNS = [Column("Event", 56, True), Column("When", 130), Column("Who", 130), Column("What"), Column("Why")]
_MAX_ORIGINS = 10


class History(QFrame):
    """One line with the latest event, which opens into the whole trail."""

    def __init__(self, reworded: Callable[[str], str]) -> None:
        """`reworded` puts the summary of an event in the reviewer's words."""
        super().__init__()
        self._reworded = reworded
        self.setProperty("role", "card")
        self.latest, self.progress = Line(role="muted"), label(role="strong")
        self.table = Table("History", _COLUMNS, "Every decision is saved at once, and listed here.")
        self.table.setFixedHeight(132)
        self.table.setHidden(settings.text("history") != "open")
        self._trail = Trail()

    def lay_out(self, actions: Actions) -> None:
        undo, redo, note = (actions.icon_button(name) for name in ("undo", "redo", "note"))
        bar = row(
            actions.button("history", "quiet"), (self.latest, 1), self.progress, note, undo, redo, spacing=6
        )
        self.setLayout(column(bar, self.table, margin=4, spacing=2))

    def is_open(self) -> bool:
        return not self.table.isHidden()

    def toggle(self) -> None:
        self.table.setHidden(self.is_open())
        settings.remember("history", "open" if self.is_open() else "closed")

    def show_trail(self, trail: Trail) -> None:
        self._trail = trail
        self.table.set_rows(len(trail.events), self._cells)
        last = trail.last
        if last is None:
            self.latest.setText("No decisions yet. The original is never changed.")
        else:
            why = f": {last.reason}" if last.reason else ""
            saved = counted(len(trail.events), "event")
            self.latest.setText(f"{self._what(last)}{why}  ·  {saved} saved")

    def _what(self, event: Event) -> str:
        """An undo or a redo also tells the decision that it is about."""
        about = "" if event.target is None else f": {self._trail.events[event.target].summary}"
        return self._reworded(event.summary + about)

    def _cells(self, row: int) -> list[Cell]:
        event = self._trail.events[-1 - row]
        is_undone = event.is_edit and event.seq not in self._trail.standing
        ink = Ink.MUTED if is_undone else None
        origins = [
            f"First by {each.reviewer} on {each.time.astimezone():%Y-%m-%d}"
            + (f": {each.reason}" if each.reason else ".")
            for each in event.origins[:_MAX_ORIGINS]
        ]
        return [
            Cell(str(event.seq), Ink.MUTED, tip=event.hash),
            Cell(f"{event.time.astimezone():%Y-%m-%d %H:%M}", Ink.MUTED),
            Cell(event.reviewer, ink, tip="\n".join([event.reviewer, *origins])),
            Cell(self._what(event) + (" (undone)" if is_undone else ""), ink),
            Cell(" ".join(" ".join([event.reason, *origins]).split()), ink),
        ]
