"""What a source holds: its first rows, and the list of what is wrong in it."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QTabWidget

from inspector.base.errors import Fault
from inspector.base.words import counted, shown
from inspector.drawing.palette import Ink
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import column, label, panel
from inspector.split.importing.preview import Sample

_ROWS, _FAULTS = range(2)


class Contents(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows = Table("First rows", [])
        self.faults = Table("Faults", [Column("Place", 130), Column("What is wrong")])
        self._frame, self._count = column(self.rows), label(role="small")
        self._sample: tuple[Sample, Mapping[str, str]] | None = None
        self._listed: Sequence[Fault] = ()
        self.addTab(panel(self._frame), "Preview")
        self.addTab(self.faults, "")
        self.setTabVisible(_FAULTS, False)
        self.setCornerWidget(self._count)
        self.currentChanged.connect(lambda tab: self._count.setVisible(tab == _ROWS))
        self.tabBar().setAccessibleName("Preview or faults")

    def show_sample(self, sample: Sample, roles: Mapping[str, str]) -> None:
        """`roles` says what each chosen column is used as."""
        if (sample, roles) == self._sample:
            return
        self._sample = sample, roles
        names = sample.columns[: len(sample.rows[0]) if sample.rows else 0]
        titles = [
            shown(name, 40) + (f" · {roles[name]}" if roles.get(name, name) != name else "") for name in names
        ]
        widths = [
            self.fontMetrics().horizontalAdvance(
                max([title, *(row[at] for row in sample.rows)], key=len)[:40]
            )
            for at, title in enumerate(titles)
        ]
        columns = [Column(title, min(width + 28, 260)) for title, width in zip(titles, widths, strict=True)]
        inks = [None if name in roles or not roles else Ink.MUTED for name in names]
        old, self.rows = self.rows, Table("First rows", columns, "No rows could be read.")
        self.rows.set_rows(len(sample.rows), lambda at: list(map(Cell, sample.rows[at], inks)))
        self._frame.replaceWidget(old, self.rows)
        self.setTabOrder(old, self.rows)
        old.hide()
        old.deleteLater()
        first = f"First {len(sample.rows)} of " if sample.row_count > len(sample.rows) else ""
        self._count.setText(first + counted(sample.row_count, "row") if sample.rows else "")

    def show_faults(self, title: str, faults: Sequence[Fault], total: int) -> None:
        """They come to the front when they first appear."""
        if faults == self._listed:
            return
        are_new, self._listed = bool(faults) and not self._listed, faults
        lines = [(fault.place, f"{fault.cause} {fault.hint}".strip()) for fault in faults]
        if total > len(faults):
            lines.append(("", f"and {total - len(faults):,} more"))
        self.faults.set_rows(len(lines), lambda at: [Cell(lines[at][0], Ink.MUTED), lines[at][1]])
        self.setTabText(_FAULTS, f"{title} ({total:,})")
        if are_new or not faults:
            self.setTabVisible(_FAULTS, are_new)
            self.setCurrentIndex(_FAULTS if are_new else _ROWS)
