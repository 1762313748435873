"""Two cases that fill the view: pictures with one zoom, or texts with their differences marked."""

from functools import partial

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QLabel, QStackedWidget, QWidget

from inspector.base.pictures import NoPicture
from inspector.gui.actions import VIEW, Action
from inspector.gui.split.compare import Content, MarkedText, breakable
from inspector.gui.split.focus import whereabouts
from inspector.gui.split.judging.loader import LOADING, LoadedPair
from inspector.gui.surface import draw_picture, series_icon
from inspector.gui.theme import font
from inspector.gui.widgets import WARN, Line, Segments, column, label, row, set_look, tooltip
from inspector.split.state import SplitState

SIDE_BY_SIDE, FLICKER, DIFFERENCE = range(3)
_FLICKER_MILLISECONDS = 450  # under three flashes a second
_MAX_ZOOM = 32.0
_MIDDLE = QPointF(0.5, 0.5)


class Zoom(QObject):
    """The centre is a fraction of the width and height, so a resized copy shows the same part."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.factor, self.centre = 1.0, _MIDDLE

    def move(self, factor: float, centre: QPointF) -> None:
        self.factor = min(max(factor, 1.0), _MAX_ZOOM)
        edge = 0.5 / self.factor
        self.centre = QPointF(*(min(max(each, edge), 1 - edge) for each in (centre.x(), centre.y())))
        self.changed.emit()

    def by(self, step: float, about: QPointF | None = None) -> None:
        about, factor = self.centre if about is None else about, min(max(self.factor * step, 1.0), _MAX_ZOOM)
        self.move(factor, about + (self.centre - about) * (self.factor / factor))

    def fit(self) -> None:
        self.move(1.0, _MIDDLE)


class ZoomedPicture(QWidget):
    def __init__(self, name: str, zoom: Zoom) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.picture: QImage | NoPicture = NoPicture.LOADING
        self._zoom, self._shape, self._grip = zoom, QSizeF(1, 1), QPointF()
        zoom.changed.connect(self.update)

    def show_picture(self, picture: QImage | NoPicture, keep_shape: bool = False) -> None:
        self.picture = picture
        if isinstance(picture, QImage) and not keep_shape:
            self._shape = picture.size().toSizeF()
        self.update()

    @property
    def place(self) -> QRectF:
        """The rectangle of the whole picture, which may reach beyond the widget."""
        size = (
            self._shape.scaled(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio) * self._zoom.factor
        )
        centre = QPointF(size.width() * self._zoom.centre.x(), size.height() * self._zoom.centre.y())
        return QRectF(QRectF(self.rect()).center() - centre, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if isinstance(self.picture, QImage):
                painter.drawImage(self.place, self.picture)
            else:
                draw_picture(painter, QRectF(self.rect()), self.picture)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom.by(
            1.002 ** event.angleDelta().y(), self._in_shares(event.position() - self.place.topLeft())
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._zoom.move(self._zoom.factor, self._zoom.centre + self._in_shares(self._grip - event.position()))
        self._grip = event.position()

    def _in_shares(self, pixels: QPointF) -> QPointF:
        return QPointF(pixels.x() / max(self.place.width(), 1), pixels.y() / max(self.place.height(), 1))


class CaseHeading(QWidget):
    """The id and the label are wrapped and never cut, since the verdict can turn on them."""

    def __init__(self, relabel: QWidget) -> None:
        super().__init__()
        self._mark, self.place, self.caption = QLabel(), label(role="strong"), Line(role="small")
        self.name, self.label = label(role="small", wrap=True), label(role="heading", wrap=True)
        top = row(self._mark, self.place, (self.label, 1), relabel, spacing=8)
        self.setLayout(column(top, self.name, self.caption, None, spacing=1))

    def show_case(self, state: SplitState, case: int, is_conflict: bool) -> None:
        self._mark.setPixmap(series_icon(int(state.partition[case])).pixmap(14, 14))
        self.place.setText(whereabouts(state, case))
        now, first = (labels.name(case) if labels else "" for labels in (state.labels, state.split.labels))
        self.label.setText(breakable(now) + (f"  (was {breakable(first) or 'none'})" if now != first else ""))
        self.label.setToolTip(tooltip(now))
        set_look(self.label, tone=WARN if is_conflict else "")
        self.name.setText(breakable(state.split.id(case)))
        self.name.setToolTip(tooltip(state.split.id(case)))


class PairStage(QFrame):
    def __init__(self, relabel_buttons: list[QWidget]) -> None:
        super().__init__()
        self.zoom, self.loaded, self.mode = Zoom(self), LOADING, SIDE_BY_SIDE
        self.headings = [CaseHeading(each) for each in relabel_buttons]
        names = "First case", "Second case"
        self.pictures = [ZoomedPicture(f"{name}'s picture", self.zoom) for name in names]
        self.texts = [MarkedText(f"{name}'s text") for name in names]
        self._stacks = [QStackedWidget(), QStackedWidget()]
        for stack, picture, text in zip(self._stacks, self.pictures, self.texts, strict=True):
            text.setFont(font(18))
            stack.addWidget(picture)
            stack.addWidget(text)
        self.modes = Segments(
            "How to compare pictures", ["Side by side (S)", "Flicker (F)", "Difference (D)"]
        )
        self.modes.chosen.connect(self.show_mode)
        self._flicker = QTimer(self, interval=_FLICKER_MILLISECONDS)
        self._flicker.timeout.connect(self._flip)
        headings, bodies = (
            row(*((part, 1) for part in parts), spacing=14) for parts in (self.headings, self._stacks)
        )
        self.setLayout(column(headings, (bodies, 1), spacing=4))

    def view_actions(self) -> list[Action]:
        """The keys of the modes and of the zoom. The dialog gives `modes` a place."""
        return [
            Action("sides", "Side by side", VIEW, partial(self.show_mode, SIDE_BY_SIDE), ["S"]),
            Action("flicker", "Flicker", VIEW, partial(self._toggle_mode, FLICKER), ["F"]),
            Action("difference", "Difference", VIEW, partial(self._toggle_mode, DIFFERENCE), ["D"]),
            Action("zoom-in", "Zoom in", VIEW, partial(self.zoom.by, 1.5), ["+", "="]),
            Action("zoom-out", "Zoom out", VIEW, partial(self.zoom.by, 1 / 1.5), ["-"]),
            Action("fit", "Fit", VIEW, self.zoom.fit, ["0"]),
        ]

    def show_loaded(self, loaded: LoadedPair) -> None:
        self.modes.setVisible(loaded.difference is not None)
        if loaded is not self.loaded:
            self.loaded = loaded
            self.zoom.fit()
            self.show_mode(self.mode)

    def show_mode(self, mode: int) -> None:
        """Anything but two pictures stays side by side."""
        self.mode, self.modes.current, loaded = mode, mode, self.loaded
        is_single = mode != SIDE_BY_SIDE and loaded.difference is not None
        for side, content in enumerate(loaded.sides):
            self._show_side(side, content)
            self.headings[side].caption.setText(loaded.captions[side])
            self.headings[side].caption.setVisible(bool(loaded.captions[side]))
        self._stacks[1].setVisible(not is_single)
        if mode == DIFFERENCE and loaded.difference is not None:
            self.pictures[0].show_picture(loaded.difference)
        if is_single and mode == FLICKER:
            self._flicker.start()
        else:
            self._flicker.stop()

    def _toggle_mode(self, mode: int) -> None:
        self.show_mode(SIDE_BY_SIDE if self.mode == mode else mode)

    def _show_side(self, side: int, content: Content) -> None:
        if isinstance(content, list):
            self.texts[side].show_pieces(content)
        else:
            self.pictures[side].show_picture(content)
        self._stacks[side].setCurrentIndex(int(isinstance(content, list)))

    def _flip(self) -> None:
        other = self.loaded.sides[self.pictures[0].picture is self.loaded.sides[0]]
        if isinstance(other, QImage):
            self.pictures[0].show_picture(other, keep_shape=True)
