"""What was read: the partitions, sample cases, and the role of every file and column."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import starmap

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QFrame, QWidget

from inspector.base.words import counted, free_name, listed, shown
from inspector.data.inventory import FileRole
from inspector.data.names import UNSPLIT
from inspector.drawing.palette import Ink
from inspector.gui.surface import draw_picture, series_icon
from inspector.gui.table import Cell, Column, Table
from inspector.gui.thumbnails import as_qimage
from inspector.gui.widgets import Line, column, label, panel, replace_parts, row
from inspector.split.check_step.facts import Facts
from inspector.split.model import Split
from inspector.split.summary import partition_sizes

_FILE_ROLES = {
    FileRole.CONTENT: "Read as cases",
    FileRole.COMPANION: "Go with their case",
    FileRole.INDEX: "List the cases",
    FileRole.INERT: "Not data",
    FileRole.UNEXPLAINED: "Not read",
}
_WAITING = (
    "The cases are being read and compared with each other.\n"
    "Many pictures take some minutes, and less the next time."
)
_NOTE = "Note"
_THUMBNAIL, _MAX_NOTES, _FITTING = 46, 3, 5


class ReadingCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.sizes, self.samples = Line(role="muted"), Table("Sample cases", [], _WAITING)
        self._table_place, self._inventory = column(self.samples), column(spacing=3)
        heading = column(label("What was read", "heading"), self.sizes, spacing=1)
        self.setLayout(column(heading, (self._table_place, 1), self._inventory, margin=14))

    def show_split(self, split: Split, facts: Facts, notes: Sequence[str]) -> None:
        sizes = zip(split.partitions, partition_sizes(split, split.partition).tolist(), strict=True)
        self.sizes.setText("  ·  ".join(f"{size:,} in {shown(name, 30)}" for name, size in sizes if size))
        self._replace_table(self._sample_table(split, facts) if facts.samples else Table("Sample cases", []))
        lines = [*_inventory(split), *((_NOTE, text, "") for text in notes[:_MAX_NOTES])]
        replace_parts(self._inventory, [_line(*each) for each in lines])

    def show_nothing(self) -> None:
        self.sizes.setText("")
        self._replace_table(Table("Sample cases", [], "Nothing could be read yet."))
        replace_parts(self._inventory, [])

    def _replace_table(self, table: Table) -> None:
        old, self.samples = self.samples, table
        replace_parts(self._table_place, [table])
        self.setTabOrder(old, table)

    def _sample_table(self, split: Split, facts: Facts) -> Table:
        samples, columns = facts.samples, _columns(split, facts)
        pictures = [None if each.picture is None else as_qimage(each.picture) for each in samples]
        has_pictures, metrics = any(pictures), self.fontMetrics()
        widths = {
            title: min(
                max(metrics.horizontalAdvance(each[:60]) for each in (title, *(c.text for c in cells))) + 18,
                290,
            )
            + 22 * (cells[0].icon is not None)
            for title, cells in columns.items()
        }
        if len(columns) <= _FITTING:  # the widest take the spare room, so that all are in sight
            widest = max(widths.values())
            widths = {title: 0 if width == widest else min(width, 130) for title, width in widths.items()}
        table = Table(
            "Sample cases",
            [Column("", _THUMBNAIL + 8)] * has_pictures + list(starmap(Column, widths.items())),
        )
        table.setHorizontalScrollMode(Table.ScrollMode.ScrollPerPixel)
        if has_pictures:
            table.verticalHeader().setDefaultSectionSize(_THUMBNAIL)
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)

        def cells(at: int) -> list[Cell]:
            picture = Cell("", plot=partial(_paint_thumbnail, pictures[at]))
            return [*[picture] * has_pictures, *(each[at] for each in columns.values())]

        table.set_rows(len(samples), cells)
        return table


def _columns(split: Split, facts: Facts) -> dict[str, list[Cell]]:
    """By title. A column that is blank, or only repeats the ids, is left out."""
    samples, columns = facts.samples, {}
    if split.partitions != (UNSPLIT,):
        columns["Partition"] = [
            Cell(split.partitions[each.partition], icon=series_icon(each.partition)) for each in samples
        ]
    for at, (name, role) in enumerate(facts.columns):
        if any(each.cells[at] not in ("", each.id) for each in samples):
            columns[free_name(_title(name, role), {"Id", *columns})] = [
                Cell(each.cells[at]) for each in samples
            ]
    return columns | {"Id": [Cell(each.id, Ink.MUTED) for each in samples]}


def _title(name: str, role: str) -> str:
    return shown(name, 40) + (f" · {role}" if role in ("label", "group") and role != name else "")


def _paint_thumbnail(picture: QImage | None, painter: QPainter, place: QRectF) -> None:
    if picture is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        draw_picture(painter, place.adjusted(4, 2, -4, -2), picture)


def _inventory(split: Split) -> Iterator[tuple[str, str, str]]:
    """A title, a text and a tone for each role that a file or a column has."""
    if (inventory := split.metadata.inventory) is None:
        return
    for role, title in _FILE_ROLES.items():
        if files := inventory.files.get(role):
            patterns = ", ".join(shown(each, 60) for each in files.patterns)
            yield (
                title,
                f"{counted(files.count, 'file')} ({patterns})",
                "warn" * (role is FileRole.UNEXPLAINED),
            )
    for wanted in ("compared", "not compared"):
        names = [
            name for name, role in inventory.columns.items() if role == wanted and name != "annotation_digest"
        ]
        if names and not (wanted == "compared" and names == ["path"]):  # the files are listed above
            yield wanted.capitalize(), f"{counted(len(names), 'column')} ({listed(names, 20)})", ""


def _line(title: str, text: str, tone: str) -> QWidget:
    name = label(title, "small", tone)
    name.setFixedWidth(112)
    name.setAlignment(Qt.AlignmentFlag.AlignTop)
    return panel(row(name, (label(text, "small", wrap=True) if title == _NOTE else Line(text), 1)))
