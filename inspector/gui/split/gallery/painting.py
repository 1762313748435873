"""How a row of the gallery is laid out and painted."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPen, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle

from inspector.base.arrays import Indices
from inspector.base.pictures import NoPicture
from inspector.base.words import counted, shown
from inspector.data.layouts.boxes import Box
from inspector.drawing.palette import Colour, Ink
from inspector.gui.surface import draw_picture, series_icon
from inspector.gui.theme import colour, font, icon
from inspector.gui.widgets import elided
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.gallery.contents import Excerpt
from inspector.split.gallery.rows import Row, Standing, Tile
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes

GUTTER, MORE_WIDTH = 92, 52
_PAD, _GAP, _DIVIDER, _LINE, _TEXT_LINE = 8, 8, 26, 17, 18
_PICTURE_WIDTH, _PICTURE_HEIGHT = 136, 104
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft | _MIDDLE, Qt.AlignmentFlag.AlignRight | _MIDDLE
_MAX_PARTITIONS = 3  # in one caption
_BADGE_MARGINS = QMargins(7, 2, 7, 2)


@dataclass(frozen=True, eq=False)
class Thumbnail:
    image: QImage
    boxes: list[Box]


Content = Thumbnail | NoPicture | Excerpt


@dataclass(frozen=True)
class RowShape:
    """The measures that all rows share. Place 0 of a row is the case's own tile, and the matches follow."""

    has_pictures: bool = False
    has_labels: bool = False
    text_lines: int = 2
    is_pair: bool = False  # no row has a second match, so two texts can share the width

    @property
    def height(self) -> int:
        body = _PICTURE_HEIGHT + 2 * _LINE + 6 if self.has_pictures else self.text_lines * _TEXT_LINE + 34
        return body + _LINE * self.has_labels + 2 * _PAD

    def places(self, strip: QRect) -> list[QRect]:
        """As many tiles as fit, and at least two."""
        room = strip.width() - GUTTER - _DIVIDER - MORE_WIDTH + _GAP
        min_width = _PICTURE_WIDTH if self.has_pictures else 255 if self.text_lines <= 3 else 400
        count = 2 if self.is_pair and not self.has_pictures else max(room // (min_width + _GAP), 2)
        step = room // count
        lefts = [GUTTER + at * step + (_DIVIDER - _GAP) * (at > 0) for at in range(count)]
        return [QRect(left, strip.top() + _PAD, step - _GAP, strip.height() - 2 * _PAD) for left in lefts]


def more_place(strip: QRect) -> QRect:
    return QRect(strip.right() - MORE_WIDTH, strip.center().y() - 22, MORE_WIDTH - 4, 44)


def tick_place(strip: QRect) -> QRect:
    return QRect(12, strip.top() + _PAD + 2, 20, 20)


class RowPainter:
    def __init__(self, painter: QPainter, state: SplitState, shape: RowShape) -> None:
        self._painter, self._state, self._shape = painter, state, shape
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def strip(self, strip: QRect, is_selected: bool, is_ticked: bool, is_current: bool) -> None:
        painter = self._painter
        painter.fillRect(strip, colour(Ink.PRIMARY_SOFT, 0.55) if is_selected else colour(Ink.SURFACE))
        painter.fillRect(0, strip.bottom(), strip.width(), 1, colour(Ink.BORDER))
        if is_current:
            painter.fillRect(0, strip.top(), 3, strip.height() - 1, colour(Ink.PRIMARY))
        tick = ("checkbox-marked", Ink.PRIMARY) if is_ticked else ("checkbox-blank-outline", Ink.LINK)
        painter.drawPixmap(tick_place(strip), icon(*tick).pixmap(40, 40))

    def status(self, strip: QRect, row: Row, is_near_miss: bool) -> None:
        word, ink = ("Leaks", Ink.WRONG) if row.is_open else ("Fixed", Ink.GOOD)
        if is_near_miss:
            word, ink = "Near miss", Ink.WARN
        place = QRect(14, strip.top() + _PAD + 26, GUTTER - 18, _LINE)
        self._write(place, word, ink, bold=True, size=13)
        if row.copies:
            how = "indirectly" if row.is_indirect else counted(row.copies, "match", "matches")
            self._write(place.translated(0, _LINE), how, Ink.MUTED, size=11)

    def divider(self, own: QRect) -> None:
        """A sign between the row's own tile and its matches."""
        place = QRect(own.right() + 1, own.top(), _DIVIDER, own.height())
        self._write(place, "≈", Ink.MUTED, Qt.AlignmentFlag.AlignCenter, size=18)

    def more(self, strip: QRect, count: int) -> None:
        """The button that leads to the matches for which there is no room, or back from the last of them."""
        place = more_place(strip)
        self._card(QRectF(place), Ink.RAISED, Ink.BORDER)
        self._painter.setFont(font(12, True))
        self._painter.setPen(colour(Ink.PRIMARY))
        self._painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"+{count:,}\nmore" if count else "Back")

    def tile(
        self, place: QRect, row: Row, tile: Tile | None, name: str, content: Content | None, is_picked: bool
    ) -> None:
        """Without `tile`, that of the row's own case."""
        state, painter = self._state, self._painter
        cases = np.array([row.case]) if tile is None else tile.cases
        own = Standing.EXCLUDED if state.partition[row.case] == EXCLUDED else Standing.LINKED
        standing = own if tile is None else tile.standing
        is_gone = standing not in (Standing.LINKED, Standing.NEAR_MISS)
        outline: Colour = Ink.PRIMARY if is_picked else Ink.LINK if tile is None else Ink.BORDER
        self._card(QRectF(place), Ink.SURFACE, outline, 2 if is_picked else 1)
        inner = place.adjusted(7, 5, -7, -4)
        label = state.labels.name(cases[0]) if state.labels else ""
        differs = state.labels is not None and label != state.labels.name(row.case)
        if self._shape.has_labels:
            line = QRect(inner.left(), inner.bottom() - _LINE + 1, inner.width(), _LINE)
            self._write(line, shown(label, 200), Ink.WARN if differs else Ink.MUTED, bold=differs, size=11)
            inner.adjust(0, 0, 0, -_LINE)
        if self._shape.has_pictures:
            body = QRect(place.left() + 4, place.top() + 4, place.width() - 8, _PICTURE_HEIGHT - 4)
            caption = QRect(inner.left(), body.bottom() + 4, inner.width(), _LINE)
            self._write(caption.translated(0, _LINE - 1), name, Ink.MUTED, size=11)
        else:
            body, caption = inner.adjusted(0, _LINE + 4, 0, 0), QRect(inner.topLeft(), inner.size())
            caption.setHeight(_LINE)
        painter.setOpacity(0.45 if is_gone else 1)
        self._body(body, content, name)
        painter.setOpacity(1)
        first = state.split.partition[row.case]
        origin = f"was in {shown(state.split.partitions[first], 30)}" * bool(
            state.partition[row.case] != first
        )
        remark = origin if tile is None else tile.evidence
        if is_gone:
            if self._shape.has_pictures:
                self._badge(body, standing.value, Ink.GOOD, Ink.GOOD_SOFT, Qt.AlignmentFlag.AlignCenter)
            else:
                remark = standing.value
        if len(cases) > 1 and self._shape.has_pictures:
            corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
            self._badge(body, f"×{len(cases):,}", Ink.SURFACE, Ink.TEXT, corner)
        ink = Ink.GOOD if is_gone and not self._shape.has_pictures else Ink.TEXT
        taken = self._write(
            caption.adjusted(caption.width() * 2 // 5, 0, 0, 0), remark, ink, _RIGHT, True, 11
        )
        self._partitions(
            caption.adjusted(0, 0, -taken - 4, 0), cases, "" if self._shape.has_pictures else name
        )

    def _partitions(self, place: QRect, cases: Indices, name: str) -> None:
        """The partition's mark and name or, for twins in several partitions, each mark with its count."""
        split, now = self._state.split, self._state.partition[cases]
        counts = partition_sizes(split, np.where(now == EXCLUDED, split.partition[cases], now))
        codes = np.flatnonzero(counts)[:_MAX_PARTITIONS].tolist()
        for code in codes:
            if place.width() < 22:
                return
            text = shown(split.partitions[code], 40) if len(codes) == 1 else f"{counts[code]:,}"
            if len(codes) == 1 and name:
                text = name if name.startswith(text) else f"{text}  {name}"
                text += f"  ×{len(cases):,}" * (len(cases) > 1)
            series_icon(code).paint(self._painter, QRect(place.left() - 2, place.center().y() - 6, 13, 13))
            place.adjust(13, 0, 0, 0)
            place.adjust(self._write(place, text, Ink.MUTED, size=11) + 6, 0, 0, 0)

    def _body(self, place: QRect, content: Content | None, name: str) -> None:
        painter = self._painter
        if isinstance(content, Excerpt):
            self._text(place, content)
        elif isinstance(content, Thumbnail):
            target = draw_picture(painter, QRectF(place), content.image)
            x, y, width, height = target.x(), target.y(), target.width(), target.height()
            painter.setBrush(Qt.BrushStyle.NoBrush)
            boxes = [
                QRectF(QPointF(x + x0 * width, y + y0 * height), QPointF(x + x1 * width, y + y1 * height))
                & target
                for x0, y0, x1, y1 in content.boxes
            ]
            # A dark line under a bright one shows on any picture.
            for pen in (QPen(Qt.GlobalColor.black, 2.2), QPen(Qt.GlobalColor.yellow, 1.1)):
                painter.setPen(pen)
                for box in boxes:
                    painter.drawRect(box)
        elif content is NoPicture.NO_PATH and not self._shape.has_pictures:
            self._text(place, Excerpt([(name, False)]))
        elif content is not None or self._shape.has_pictures:
            draw_picture(painter, QRectF(place), content or NoPicture.LOADING)

    def _text(self, place: QRect, excerpt: Excerpt) -> None:
        text, marks, style = "", [], QTextCharFormat()
        style.setBackground(colour(Ink.WRONG, 0.2) if excerpt.marks_shared else colour(Ink.MARK))
        style.setFontUnderline(not excerpt.marks_shared)
        for piece, is_marked in excerpt.pieces:
            if is_marked:
                mark = QTextLayout.FormatRange()
                mark.start, mark.length, mark.format = _units(text), _units(piece.rstrip()), style
                marks.append(mark)
            text += piece
        layout, option = QTextLayout(text, font(13)), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setFormats(marks)
        layout.beginLayout()
        count, end = max(place.height() // _TEXT_LINE, 1), QPointF()
        for number in range(count):
            if not (line := layout.createLine()).isValid():
                break
            line.setLineWidth(place.width() - 10 * (number == count - 1))
            line.setPosition(QPointF(0, number * _TEXT_LINE))
            is_cut = line.textStart() + line.textLength() < _units(text)
            end = QPointF(line.naturalTextWidth(), line.y() + line.ascent()) if is_cut else QPointF()
        layout.endLayout()
        self._painter.setPen(colour(Ink.TEXT))
        layout.draw(self._painter, place.topLeft())
        if not end.isNull():
            self._painter.setFont(font(13))
            self._painter.drawText(end + place.topLeft().toPointF(), "…")

    def _badge(self, within: QRect, text: str, ink: Ink, fill: Ink, at: Qt.AlignmentFlag) -> None:
        size = QFontMetrics(font(11, True)).size(0, text).grownBy(_BADGE_MARGINS)
        place = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, at, size, within.adjusted(2, 2, -2, -2))
        self._card(QRectF(place), fill, fill, rounding=8)
        self._write(place, text, ink, Qt.AlignmentFlag.AlignCenter, True, 11)

    def _card(self, place: QRectF, fill: Colour, outline: Colour, width: int = 1, rounding: int = 6) -> None:
        self._painter.setPen(QPen(colour(outline), width))
        self._painter.setBrush(colour(fill))
        self._painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), rounding, rounding)

    def _write(
        self,
        place: QRect,
        text: str,
        ink: Ink,
        at: Qt.AlignmentFlag = _LEFT,
        bold: bool = False,
        size: int = 12,
    ) -> int:
        """Returns the width that it took. The tile's tooltip has whatever is cut."""
        self._painter.setFont(font(size, bold))
        self._painter.setPen(colour(ink))
        metrics = self._painter.fontMetrics()
        text = elided(metrics, text, place.width())
        self._painter.drawText(place, at, text)
        return metrics.horizontalAdvance(text)


def _units(text: str) -> int:
    """Its length as Qt counts, where an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2
