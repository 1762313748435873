"""Each partition's size and the share of it that leaks, live, in the page's header."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.base.words import shown
from inspector.drawing.palette import Ink
from inspector.gui.surface import series_icon
from inspector.gui.theme import colour, font
from inspector.gui.widgets import tooltip
from inspector.split.verdict.headline import percent

_MAX_TILES = 10
_WIDE, _WORDY, _NARROW = 128, 72, 54


def difference(before: int, after: int) -> str:
    return f"{after - before:+,}".replace("-", "−") if after != before else ""


class Tiles(QWidget):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._names = [shown(name, 40) for name in names[:_MAX_TILES]]
        self._sizes: list[tuple[int, int, int]] = []
        self.setAccessibleName("Partition sizes")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        count = len(self._names)
        return QSize(min(_WIDE * count, max(_WIDE * 3, _NARROW * count)), 66)

    def show_sizes(self, before: Sequence[int], after: Sequence[int], leaked: Sequence[int]) -> None:
        self._sizes = list(zip(before, after, leaked, strict=True))[:_MAX_TILES]
        lines = [
            f"{name}: {new:,} {difference(old, new)}".rstrip() + f", {leaked:,} leaked"
            for name, (old, new, leaked) in self._tiles()
        ]
        self.setAccessibleDescription("; ".join(lines))
        self.setToolTip(tooltip("\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() // len(self._names)
        is_wide = width >= _WIDE
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for code, (name, (before, after, leaked)) in enumerate(self._tiles()):
                left, room = code * width, width - (14 if is_wide else 5)
                series_icon(code).paint(painter, QRect(left - 2, 1, 14, 14))
                _write(painter, QRect(left + 14, 0, room - 14, 16), name, 12, Ink.MUTED)
                size = _write(
                    painter, QRect(left, 16, room, 22), f"{after:,}", 17 if is_wide else 12, Ink.TEXT
                )
                place = QRect(left + size + 6, 18, room - size, 20) if is_wide else QRect(left, 54, room, 12)
                _write(painter, place, difference(before, after), 12 if is_wide else 11, Ink.PRIMARY)
                if leaked:
                    place = QRect(left, 48 if is_wide else 42, room, 14 if is_wide else 12)
                    text = f"{leaked:,} leak{'s' * (leaked == 1)}" if width >= _WORDY else f"{leaked:,}"
                    text += (
                        f" ({percent(leaked, after).replace('under ', '<').replace('over ', '>')})" * is_wide
                    )
                    _write(painter, place, text, 12 if is_wide else 11, Ink.WRONG)
                painter.setPen(Qt.PenStyle.NoPen)
                for ink, length in ((Ink.BORDER, room), (Ink.WRONG, room * leaked / max(after, 1))):
                    painter.setBrush(colour(ink))
                    painter.drawRoundedRect(
                        QRectF(left, 41 if is_wide else 36, length and max(length, 3), 4), 2, 2
                    )

    def _tiles(self) -> list[tuple[str, tuple[int, int, int]]]:
        return list(zip(self._names, self._sizes, strict=False))


def _write(painter: QPainter, place: QRect, text: str, size: int, ink: Ink) -> int:
    """Draws the text, and returns its width."""
    is_number = ink is not Ink.MUTED
    while is_number and size > 8 and QFontMetrics(font(size, True)).horizontalAdvance(text) > place.width():
        size -= 1  # a smaller number is better than one that is cut, or runs into the next tile
    painter.setFont(font(size, bold=is_number))
    painter.setPen(colour(ink))
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, place.width() + 4)
    painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)
    return metrics.horizontalAdvance(text)
