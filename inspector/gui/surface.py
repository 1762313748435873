"""Scenes painted with Qt: for the canvas, for small icons, and for PNG files."""

import math
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QIcon, QImage, QPainter, QPen, QPixmap, QPolygonF

from inspector.base.arrays import Floats
from inspector.base.pictures import NoPicture
from inspector.drawing.paint import paint, paint_legend
from inspector.drawing.palette import Colour, Ink, Shape, series_shape
from inspector.drawing.scene import Boxes, Camera, Labels, Lines, Marks, Scene
from inspector.gui.theme import colour, font, theme
from inspector.gui.thumbnails import thumbnails

_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
_MAX_WIDE_INK = 24_000  # pixels of line; past this, hairlines: Qt draws them some twenty times as fast


class QtSurface:
    def __init__(self, painter: QPainter, is_hurried: bool = True) -> None:
        self._painter, self._is_hurried = painter, is_hurried
        self._ratio = painter.device().devicePixelRatio()
        painter.setRenderHints(_SMOOTH)

    def lines(self, segments: Floats, style: Lines) -> None:
        ink = np.abs(segments[:, :2] - segments[:, 2:]).sum() + 20 * len(segments)
        is_light = ink <= _MAX_WIDE_INK or not self._is_hurried
        opacity = style.opacity if is_light else min(style.opacity * style.width * self._ratio, 1)
        pen = QPen(colour(style.colour, opacity), style.width if is_light else 0)
        # Qt draws lines with round caps far more slowly.
        pen.setCapStyle(Qt.PenCapStyle.FlatCap if style.dashed else Qt.PenCapStyle.SquareCap)
        if style.dashed:
            pen.setDashPattern([5 / style.width, 4 / style.width])
        self._painter.setPen(pen)
        if len(segments):
            self._painter.drawLines([QLineF(*segment) for segment in segments.tolist()])

    def arrowheads(self, triangles: Floats, style: Lines) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour(style.colour, style.opacity))
        for corners in triangles.tolist():
            self._painter.drawConvexPolygon([QPointF(x, y) for x, y in corners])

    def marks(self, points: Floats, radius: float, style: Marks) -> None:
        ink = theme().palette[style.colour]
        sprite = _sprite(style.shape, round(radius * 4) / 4, ink, style.hollow, self._ratio)
        self._painter.setOpacity(style.opacity)
        draw = self._painter.drawImage
        for x, y in (points - sprite.width() / self._ratio / 2).tolist():
            draw(QPointF(x, y), sprite)
        self._painter.setOpacity(1)

    def boxes(self, rects: Floats, rounding: float, style: Boxes) -> None:
        painter = self._painter
        painter.setPen(
            Qt.PenStyle.NoPen if style.outline is None else QPen(colour(style.outline), style.width)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush if style.fill is None else colour(style.fill))
        for left, top, right, bottom in rects.tolist():
            painter.drawRoundedRect(QRectF(left, top, right - left, bottom - top), rounding, rounding)

    def picture(self, rect: Floats, source: bytes | Path) -> None:
        left, top, right, bottom = rect.tolist()
        room = QRectF(left, top, right - left, bottom - top)
        picture = _decoded(source) if isinstance(source, bytes) else thumbnails().get(source, 192)
        draw_picture(self._painter, room, picture)

    def text(self, x: float, y: float, text: str, style: Labels) -> None:
        width, painter = self.text_width(text, style), self._painter
        if style.beside is not None:  # it lies over lines
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(Ink.SURFACE, 0.78))
            painter.drawRoundedRect(
                QRectF(x - width / 2 - 2, y - style.size * 0.6, width + 4, style.size * 1.2), 3, 3
            )
        painter.setFont(font(style.size, style.bold))
        painter.setPen(colour(style.colour))
        painter.drawText(QPointF(x - width / 2, y + style.size * 0.35), text)

    def text_width(self, text: str, style: Labels) -> float:
        return _text_width(text, style.size, style.bold)


@lru_cache(maxsize=8192)
def _text_width(text: str, size: int, bold: bool) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


def draw_picture(painter: QPainter, room: QRectF, picture: QImage | NoPicture) -> QRectF:
    """Draws it fitted into the room, or a placeholder that says why there is none. Returns its place."""
    if isinstance(picture, QImage):
        target = QRectF(
            QPointF(), picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        target.moveCenter(room.center())
        painter.drawImage(target, picture)
        return target
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(Ink.RAISED))
    painter.drawRoundedRect(room, 4, 4)
    painter.setPen(colour(Ink.MUTED))
    painter.setFont(font(11))
    text = picture.value if room.width() > 56 else "…" if picture is NoPicture.LOADING else "?"
    painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
    return room


def scene_image(scene: Scene, camera: Camera, ratio: float) -> QImage:
    """The image has no legend. Any thread may call this."""
    image = _blank(camera.width, camera.height, ratio)
    with QPainter(image) as painter:
        paint(scene, camera, QtSurface(painter))
    return image


def legend_height(scene: Scene, width: int) -> int:
    scratch = _blank(1, 1, 1)
    with QPainter(scratch) as painter:
        return paint_legend(scene, width, 0, QtSurface(painter), draw=False)


def whole_image(scene: Scene, width: int, height: int, ratio: float) -> QImage:
    """The scene fitted above its legend."""
    top, image = height - legend_height(scene, width), _blank(width, height, ratio)
    with QPainter(image) as painter:
        surface = QtSurface(painter, is_hurried=False)
        paint(scene, Camera.fitting(scene, width, top), surface)
        paint_legend(scene, width, top, surface)
    return image


def series_icon(series: int) -> QIcon:
    """A partition's colour and shape."""
    return mark_icon(series, series_shape(series))


def mark_icon(ink: Colour, shape: Shape = Shape.CIRCLE, hollow: bool = False) -> QIcon:
    return _mark_icon(theme().palette[ink], shape, hollow)


@cache
def _mark_icon(ink: str, shape: Shape, hollow: bool) -> QIcon:
    return QIcon(QPixmap.fromImage(_sprite(shape, 4.5, ink, hollow, 3)))


def _blank(width: int, height: int, ratio: float) -> QImage:
    size = max(1, math.ceil(width * ratio)), max(1, math.ceil(height * ratio))
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(colour(Ink.SURFACE))
    return image


@lru_cache(maxsize=4)
def _decoded(data: bytes) -> QImage | NoPicture:
    image = QImage.fromData(data)
    return NoPicture.BROKEN if image.isNull() else image


@lru_cache(maxsize=1024)
def _sprite(shape: Shape, radius: float, ink: str, hollow: bool, ratio: float) -> QImage:
    side = math.ceil(radius * 1.35 + 1.5) * 2
    image = _blank(side, side, ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHints(_SMOOTH)
        painter.translate(side / 2, side / 2)
        pen = QPen(QColor(ink), 1.8 if radius > 3 else 1)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen if hollow else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(ink))
        if shape.value:
            painter.drawPolygon(
                QPolygonF([QPointF(x, y) for x, y in np.multiply(shape.value, radius).tolist()])
            )
        else:
            painter.drawEllipse(QPointF(), radius, radius)
    return image
