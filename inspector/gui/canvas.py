"""A scene to look at: pan, zoom, fit, hover and selection."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.drawing import pick
from inspector.drawing.paint import paint, paint_legend
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Camera, Item, Labels, Lines, Marks, Pictures, Scene
from inspector.gui.surface import QtSurface, legend_height, scene_image
from inspector.gui.theme import colour, theme
from inspector.gui.thumbnails import thumbnails
from inspector.gui.widgets import icon_button, row, tooltip
from inspector.gui.worker import Worker

_LIGHT_SCENE = 400  # things; a heavier scene is painted by the worker
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_PANS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class Canvas(QWidget):
    """While a heavy scene is painted anew, its last picture is moved and scaled in its place."""

    selection_edited = Signal()  # by the user; see `selection`
    activated = Signal(object)  # the Item under a double click
    menu_requested = Signal(object)  # the point on the screen

    def __init__(self, name: str, worker: Worker) -> None:
        super().__init__()
        self.scene, self.camera = Scene((0, 0, 1, 1)), Camera(1, 1)
        self.selection: list[Item] = []
        self.traced: list[Item] = []
        self.describe: Callable[[Item], str] = lambda item: ""  # for the tooltip
        self._worker, self._is_fitted, self._is_stale, self._is_painting = worker, True, True, False
        self._picture: tuple[QImage, Camera] | None = None
        self._highlights: list[Scene] = []
        self._hovered: Item | None = None
        self._press: QPointF | None = None
        self._drag: QPointF | None = None
        self._is_banding = False
        self._later = QTimer(self, singleShot=True, interval=80)
        self._later.timeout.connect(self._refresh)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 100)
        theme().changed.connect(self._refresh)
        thumbnails().loaded.connect(self._thumbnail_arrived)

    @property
    def is_current(self) -> bool:
        """Whether what is seen is the scene as it is now."""
        return not (self._is_stale or self._is_painting)

    def tools(self) -> QWidget:
        """Buttons to zoom and fit, for the bar above the canvas."""
        buttons = QWidget()
        zoom_out = icon_button("magnify-minus-outline", "Zoom out (-)", lambda: self.zoom(1 / 1.4))
        zoom_in = icon_button("magnify-plus-outline", "Zoom in (+)", lambda: self.zoom(1.4))
        buttons.setLayout(
            row(zoom_out, zoom_in, icon_button("fit-to-screen-outline", "Fit (F)", self.fit), spacing=0)
        )
        return buttons

    def show_scene(self, scene: Scene, keep_view: bool = False) -> None:
        self.scene, self._hovered = scene, None
        if not keep_view:
            self._picture, self._is_fitted = None, True
        self._mark()
        self._resize_view()

    def select(self, items: Sequence[Item], traced: Sequence[Item] = ()) -> None:
        """`traced` are highlighted too, and are no part of the selection."""
        if (self.selection, self.traced) != (list(items), list(traced)):
            self.selection, self.traced = list(items), list(traced)
            self._mark()

    def fit(self) -> None:
        self._is_fitted = True
        self._resize_view()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.camera.width / 2, self.camera.height / 2) if about is None else about
        fitted = Camera.fitting(self.scene, self.camera.width, self.camera.height).scale
        scale = min(max(self.camera.scale * factor, fitted / 2), max(fitted, self.scene.max_fitted_scale) * 6)
        self._look(self.camera.zoomed(scale / self.camera.scale, about.x(), about.y()))

    def pan(self, right: float, down: float) -> None:
        self._look(self.camera.panned(right, down))

    def reveal(self, item: Item) -> None:
        """Pan to an item that is out of view."""
        centre, point = pick.centre_of(self.scene, item), self.point_of(item)
        if centre and point and not QRectF(0, 0, self.camera.width, self.camera.height).contains(point):
            self._look(replace(self.camera, x=centre[0], y=centre[1]))

    def point_of(self, item: Item) -> QPointF | None:
        centre = pick.centre_of(self.scene, item)
        return None if centre is None else _to_view(self.camera, *centre)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_view()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_stale:
            self._repaint_picture()
        camera = self.camera
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(Ink.SURFACE))
            painter.setClipRect(0, 0, camera.width, camera.height)
            if self._picture is not None:
                image, then = self._picture
                place = QRectF(QPointF(), image.deviceIndependentSize() * (camera.scale / then.scale))
                place.moveCenter(_to_view(camera, then.x, then.y))
                painter.drawImage(place, image)
            surface = QtSurface(painter)
            for highlight in self._highlights:
                paint(highlight, camera, surface)
            if self._is_banding and self._press is not None and self._drag is not None:
                painter.setPen(colour(Ink.PRIMARY))
                painter.setBrush(colour(Ink.PRIMARY, 0.12))
                painter.drawRect(QRectF(self._press, self._drag))
            painter.setClipping(False)
            paint_legend(self.scene, self.width(), camera.height, surface)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0018 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._press, self._drag = event.position(), None
            self._is_banding = bool(event.modifiers() & _ADDING)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._press is None:
            self._hover(event)
        elif self._drag is not None or (position - self._press).manhattanLength() > 4:
            step = position - (self._press if self._drag is None else self._drag)
            self._drag = position
            if self._is_banding:
                self.update()
            else:
                self.pan(step.x(), step.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, drag, self._press, self._drag = self._press, self._drag, None, None
        if press is None or (drag is not None and not self._is_banding):
            return
        if drag is not None:
            band = QRectF(press, drag).normalized()
            items = pick.items_in(
                self.scene, self.camera, band.left(), band.top(), band.right(), band.bottom()
            )
            self._choose(list(dict.fromkeys([*self.selection, *items])))
        elif (item := self._item_at(press)) is None or not self._is_banding:
            self._choose([] if item is None else [item])
        elif item in self.selection:
            self._choose([other for other in self.selection if other != item])
        else:
            self._choose([*self.selection, item])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (item := self._item_at(event.position())) is not None:
            self.activated.emit(item)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        item = self._item_at(QPointF(event.pos())) if event.reason() == event.Reason.Mouse else None
        if item is not None and item not in self.selection:
            self._choose([item])
        self.menu_requested.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (pan := _PANS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
        else:
            self.pan(pan[0] * 60, pan[1] * 60)

    def _item_at(self, point: QPointF) -> Item | None:
        if point.y() > self.camera.height:
            return None
        return pick.item_at(self.scene, self.camera, point.x(), point.y())

    def _hover(self, event: QMouseEvent) -> None:
        item = self._item_at(event.position())
        if item != self._hovered:
            self._hovered = item
            self.setCursor(Qt.CursorShape.ArrowCursor if item is None else Qt.CursorShape.PointingHandCursor)
            text = "" if item is None else self.describe(item)
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)
            self._mark()

    def _choose(self, items: list[Item]) -> None:
        self.select(items)
        self.selection_edited.emit()

    def _mark(self) -> None:
        hovered = [] if self._hovered is None else [self._hovered]
        self._highlights = [
            pick.highlight(self.scene, hovered, 0.5),
            pick.highlight(self.scene, self.selection + self.traced, 1),
        ]
        self.update()

    def _look(self, camera: Camera) -> None:
        self.camera, self._is_fitted = camera, False
        self._refresh()

    def _resize_view(self) -> None:
        fitted = self._fitted(self.scene)
        self.camera = (
            fitted if self._is_fitted else replace(self.camera, width=fitted.width, height=fitted.height)
        )
        self._refresh()

    def _fitted(self, scene: Scene) -> Camera:
        return Camera.fitting(scene, self.width(), max(1, self.height() - legend_height(scene, self.width())))

    def _thumbnail_arrived(self) -> None:
        if not self._later.isActive() and any(isinstance(layer, Pictures) for layer in self.scene.layers):
            self._later.start()

    def _refresh(self) -> None:
        self._is_stale = True
        self.update()

    def _repaint_picture(self) -> None:
        scene, camera, ratio = self.scene, self.camera, self.devicePixelRatioF()
        if _weight(scene) <= _LIGHT_SCENE:
            self._picture, self._is_stale = (scene_image(scene, camera, ratio), camera), False
        elif not self._is_painting:
            self._is_painting, self._is_stale = True, False

            def painted(image: QImage) -> None:
                self._is_painting = False
                if scene is self.scene:
                    self._picture = image, camera
                self.update()

            self._worker.run(
                lambda job: scene_image(scene, camera, ratio), painted, topic=f"paint {id(self)}"
            )


def _to_view(camera: Camera, x: float, y: float) -> QPointF:
    return QPointF(camera.width / 2, camera.height / 2) + QPointF(x - camera.x, y - camera.y) * camera.scale


def _weight(scene: Scene) -> int:
    return sum(
        len(
            layer.segments
            if isinstance(layer, Lines)
            else layer.points
            if isinstance(layer, Marks | Labels)
            else layer.rects
        )
        for layer in scene.layers
    )
