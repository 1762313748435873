"""The left of the gallery: the search, the filters, and the chart of leaks by label, which filters too."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from inspector.base.short_names import told_apart
from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import colour
from inspector.gui.widgets import WRONG, Segments, column, combo, field, label, row, set_look
from inspector.split.explain.threshold import has_scores
from inspector.split.gallery.rows import GalleryFilter, Listing, Progress
from inspector.split.model import Split
from inspector.split.summary import LabelLeaks

WIDTH = 262
_EVERY_PARTITION = "Cases of every partition"
_KEYS = "Left and Right pick one match. Return or a double click shows it at full size."
_MARKS = "Yellow words differ; pink are shared. Left and Right pick one match."
_LABEL_LETTERS, _MAX_SOURCES = 22, 100


class Sidebar(QFrame):
    changed = Signal()

    def __init__(self, split: Split, views: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(WIDTH)
        sources = [] if split.evidence is None else split.evidence.sources.names.head(_MAX_SOURCES).to_list()
        self._split, self._sources = split, sources
        self._chosen: tuple[int, ...] = ()  # the partitions that the reviewer has chosen, if any
        self._label: int | None = None
        self._listed_labels: list[int | None] = []
        self.search = field("Search", "Search texts, ids, labels", "magnify")
        self.search.setClearButtonEnabled(True)
        self.progress = Segments("Rows to list", ["Leaking", "Fixed", "All"])
        self.partition = combo(
            "Partition", [_EVERY_PARTITION, *(f"Cases of {shown(name, 30)}" for name in split.partitions)]
        )
        self.source = combo("Finder", ["Found by any finder", *map(_source_title, sources)])
        self.min_score, self.max_score = field("Lowest score", "lowest"), field("Highest score", "highest")
        self.labels = Table("Leaks by label", [Column("Leaks by label"), Column("", 62, True)])
        self.labels.verticalHeader().setDefaultSectionSize(28)
        scores = row(label("Score", "muted"), self.min_score, label("to", "muted"), self.max_score, spacing=6)
        scores.setContentsMargins(4, 0, 0, 0)
        self.hint = label(_KEYS, "small", wrap=True)
        self.hint.setIndent(4)
        self.setLayout(
            column(
                views,
                self.search,
                self.progress,
                self.partition,
                *[self.source] * (len(sources) > 1),
                *[scores] * has_scores(split),
                (self.labels, 1) if split.labels else None,
                self.hint,
                margin=6,
                spacing=6,
            )
        )
        for box in (self.search, self.min_score, self.max_score):
            box.textChanged.connect(self.changed)
        self.source.currentIndexChanged.connect(self.changed)
        self.partition.activated.connect(self._partition_picked)
        self.progress.chosen.connect(self.changed)
        self.labels.selection_edited.connect(self._label_picked)

    def wanted(self) -> GalleryFilter:
        """It names no partition unless the reviewer has chosen one."""
        source = self.source.currentIndex() - 1
        return GalleryFilter(
            self._chosen,
            Progress(self.progress.current),
            self._label,
            None if source < 0 else self._sources[source],
            _score(self.min_score),
            _score(self.max_score),
            self.search.text().strip(),
        )

    @property
    def is_narrowed(self) -> bool:
        boxes = self.search, self.min_score, self.max_score
        return any(box.text() for box in boxes) or self._label is not None or self.source.currentIndex() > 0

    def widen(self) -> None:
        self._label = None
        for box in (self.search, self.min_score, self.max_score):
            box.clear()
        self.source.setCurrentIndex(0)
        self.changed.emit()

    def show_hint(self, has_pictures: bool) -> None:
        """Either hint has two lines, since a third would not fit a small screen during a preview."""
        self.hint.setText(_KEYS if has_pictures else _MARKS)

    def show_counts(self, listing: Listing, usual: tuple[int, ...]) -> None:
        """`usual` are the partitions that are listed while none is chosen."""
        counts = listing.open_count, listing.done_count
        for choice, word, count in zip(self.progress.buttons, ("Leaking", "Fixed"), counts, strict=False):
            choice.setText(f"{word} {count:,}")
        if not self._chosen:
            is_some = 1 < len(usual) < len(self._split.partitions)
            self.partition.setPlaceholderText(f"Cases of {len(usual)} partitions")
            self.partition.setCurrentIndex(-1 if is_some else usual[0] + 1 if len(usual) == 1 else 0)

    def show_labels(self, leaks: LabelLeaks) -> None:
        if (labels := self._split.labels) is None:
            return
        codes = leaks.worst_first().tolist()
        self._listed_labels = [None, *codes]
        names = labels.names.gather(codes).to_list()
        short = told_apart(names, _LABEL_LETTERS)

        def cells(number: int) -> list[Cell]:
            of = codes[number - 1 : number] if number else np.arange(len(leaks.sizes))
            leaked, size = int(leaks.leaked[of].sum()), int(leaks.sizes[of].sum())
            name, whole = (short[number - 1], names[number - 1]) if number else ("All labels",) * 2
            tip = f"{whole}\n{leaked:,} of {size:,} leak"
            return [
                Cell(name, tip=tip, plot=partial(_bar, leaked / max(size, 1))),
                Cell(f"{leaked:,}/{size:,}", Ink.WRONG if leaked else Ink.MUTED, tip=tip),
            ]

        self.labels.set_rows(len(self._listed_labels), cells)
        if self._label is not None and self._label in codes:
            self.labels.select([self._listed_labels.index(self._label)])

    def _partition_picked(self, index: int) -> None:
        self._chosen = (index - 1,) if index else tuple(range(len(self._split.partitions)))
        self.changed.emit()

    def _label_picked(self) -> None:
        rows = self.labels.selected_rows()
        self._label = self._listed_labels[rows[0]] if len(rows) else None
        self.changed.emit()


def _source_title(name: str) -> str:
    """One of our finders goes by what it seeks, as in the Check step."""
    from inspector.evidence.finders.registry import FINDERS  # The finders are too slow to load at start-up.

    return FINDERS[name].seeks.capitalize() if name in FINDERS else f"Found by {shown(name, 30)}"


def _score(box: QLineEdit) -> float | None:
    """What is no number filters nothing, and turns red. A decimal comma is a number."""
    try:
        score = float(box.text().replace(",", "."))
    except ValueError:
        score = None
    set_look(box, tone=WRONG if score is None and box.text().strip() else "")
    return score


def _bar(share: float, painter: QPainter, cell: QRectF) -> None:
    room = cell.width() - 10
    for ink, length in ((Ink.BORDER, room), (Ink.WRONG, room * share)):
        painter.setBrush(colour(ink))
        painter.drawRoundedRect(QRectF(cell.left() + 7, cell.bottom() - 4, length, 3), 1.5, 1.5)
