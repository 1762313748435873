"""What each plan does to each partition: a row for each plan, and a bar for each partition."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.base.words import shown
from inspector.drawing.palette import Colour, Ink
from inspector.gui.split.repair.comparison import Entry
from inspector.gui.split.repair.wording import concession, is_notable, title
from inspector.gui.surface import series_icon
from inspector.gui.theme import colour, font
from inspector.gui.widgets import tooltip
from inspector.split.repair.plan import Plan

_NAMES, _LEGEND, _HEAD, _GAP = 150, 24, 22, 12
_MAX_ROW, _ALL_ROWS, _MIN_COLUMN = 42, 155, 68
_MOVED_OUT, _EXCLUDED, _STAYS, _MOVED_IN = Ink.WRONG, Ink.TEXT, Ink.LINK, Ink.PRIMARY
_KEYS = ("stay", _STAYS), ("move out", _MOVED_OUT), ("are excluded", _EXCLUDED), ("move in", _MOVED_IN)
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Chart(QWidget):
    """Each partition has a scale of its own, so that a small test set is as plain as a large training set."""

    picked = Signal(object)  # an Entry

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[Entry, Plan]] = []
        self._selected: Entry | None = None
        self.setAccessibleName("Cases of each partition under each plan")

    def show_entries(self, entries: Sequence[Entry], selected: Entry) -> None:
        self._rows, self._selected = [(entry, entry.plan) for entry in entries if entry.plan], selected
        self.updateGeometry()
        spoken = [
            f"{title(entry)}: "
            + ", ".join(
                f"{shown(plan.partitions[at])} loses {plan.lost(at):,} of {plan.sizes_before[at]:,} "
                f"and gains {plan.gained(at):,}"
                for at in self._columns()
            )
            for entry, plan in self._rows
        ]
        self.setAccessibleDescription(". ".join(spoken))
        self.setToolTip(tooltip("\n".join(spoken)))
        self.update()

    def sizeHint(self) -> QSize:
        """A few plans leave room for the description below."""
        return QSize(0, _LEGEND + _HEAD + min(max(len(self._rows), 1) * _MAX_ROW, _ALL_ROWS))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(0, _LEGEND + _HEAD + 2 * _MAX_ROW))

    def row_rect(self, number: int) -> QRectF:
        height = (self.height() - _LEGEND - _HEAD) / len(self._rows)
        return QRectF(0, _LEGEND + _HEAD + number * height, self.width(), height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for number, (entry, _) in enumerate(self._rows):
            if self.row_rect(number).contains(event.position()):
                self.picked.emit(entry)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._rows:
                painter.setPen(colour(Ink.MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No plan to show yet.")
                return
            columns = self._columns()
            self._paint_legend(painter, len(columns))
            for number, (entry, _) in enumerate(self._rows):
                rect = self.row_rect(number)
                if entry is self._selected:
                    _fill(painter, rect, Ink.PRIMARY_SOFT, 6)
                name = QRectF(8, rect.center().y() - 8 - 7 * entry.is_nearest, _NAMES - 16, 16)
                _write(painter, name, title(entry), size=13)
                if entry.is_nearest:
                    eased = concession(entry.asked, entry.options)
                    _write(painter, name.translated(0, 15), eased, Ink.MUTED, size=11)
            width = (self.width() - _NAMES) / len(columns)
            for place, partition in enumerate(columns):
                self._paint_column(painter, partition, _NAMES + place * width, width - _GAP)

    def _columns(self) -> list[int]:
        """All the partitions or, when they do not fit, those that change most."""
        plans = [plan for _, plan in self._rows]

        def change(at: int) -> float:
            return max((plan.lost(at) + plan.gained(at)) / max(plan.sizes_before[at], 1) for plan in plans)

        room = max((self.width() - _NAMES) // _MIN_COLUMN, 1)
        return sorted(sorted(range(len(plans[0].partitions)), key=change, reverse=True)[:room])

    def _paint_legend(self, painter: QPainter, columns: int) -> None:
        total = len(self._rows[0][1].partitions)
        heading = "Each partition's cases"
        if columns < total:
            heading += f" (the {columns} of {total:,} that change most)"
        _write(painter, QRectF(8, 0, self.width(), 18), heading, size=13, bold=True)
        right = self.width() - 4.0
        for text, ink in reversed(_KEYS):
            right -= _write(painter, QRectF(0, 0, right, 18), text, Ink.MUTED, _RIGHT) + 15
            _fill(painter, QRectF(right, 4, 10, 10), ink, 2)
            right -= 12

    def _paint_column(self, painter: QPainter, at: int, left: float, width: float) -> None:
        first = self._rows[0][1]
        before, is_wide = first.sizes_before[at], width > 220
        series_icon(at).paint(painter, int(left) - 2, _LEGEND + 2, 14, 14)
        name = shown(first.partitions[at]) + f", {before:,} now" * is_wide
        _write(painter, QRectF(left + 14, _LEGEND, width - 6, 18), name, bold=True)
        scale = (width - _GAP * is_wide) / max(1, *(before + plan.gained(at) for _, plan in self._rows))
        for number, (_, plan) in enumerate(self._rows):
            middle, lost, gained = self.row_rect(number).center().y(), plan.lost(at), plan.gained(at)
            x = left
            counts = before - lost, plan.moved_out[at], plan.dropped[at], gained
            for count, (_, ink) in zip(counts, _KEYS, strict=True):
                if count:
                    length = max(count * scale, 2)  # one case in a million is still seen
                    _fill(painter, QRectF(x, middle + 3, length, 10), ink, 1)
                    x += length
            text = QRectF(left, middle - 15, width, 16)
            notable = is_notable(plan, at)
            ink = Ink.WARN if notable else Ink.TEXT if lost or gained else Ink.MUTED
            if is_wide:
                text.adjust(0, 0, -_GAP, 0)
                after = _write(painter, text, f"{plan.sizes[at]:,} after", Ink.MUTED, _RIGHT)
                parts = [f"loses {lost:,}"] * bool(lost) + [f"gains {gained:,}"] * bool(gained)
                words = f"swaps {lost:,}" if lost == gained > 0 else ", ".join(parts) or "untouched"
                _write(painter, text.adjusted(0, 0, -after - 6, 0), words, ink, bold=notable)
            else:
                parts = [f"\N{MINUS SIGN}{_short(lost)}"] * bool(lost) + [f"+{_short(gained)}"] * bool(gained)
                _write(painter, text.adjusted(0, 0, _GAP - 2, 0), " ".join(parts) or "0", ink, size=11)


def _short(count: int) -> str:
    return f"{count:,}" if count < 1000 else f"{count / 1000:.{int(count < 9950)}f}k"


def _fill(painter: QPainter, rect: QRectF, ink: Colour, rounding: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(ink, 0.5 if ink is _STAYS else 1))
    painter.drawRoundedRect(rect, rounding, rounding)


def _write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    ink: Ink = Ink.TEXT,
    side: Qt.AlignmentFlag = _LEFT,
    *,
    size: int = 12,
    bold: bool = False,
) -> int:
    """Draws the text, and returns its width."""
    painter.setFont(font(size, bold))
    painter.setPen(colour(ink))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
    painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, text)
    return painter.fontMetrics().horizontalAdvance(text)
