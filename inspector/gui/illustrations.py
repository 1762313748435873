"""A small drawing of each kind, for the welcome page."""

import numpy as np
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import Floats
from inspector.drawing.camera import Camera
from inspector.drawing.paint import paint
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Layer, Lines, Marks, Radius, Scene, bounds_of
from inspector.gui.surface import QtSurface
from inspector.review.source import CHAINS, DEGREE, SPLIT

_SIZE = Radius(1, most=7.5)


class Illustration(QWidget):
    def __init__(self, kind: str) -> None:
        super().__init__()
        points, layers = {SPLIT: _split, CHAINS: _chains, DEGREE: _degree}[kind]()
        self._scene = Scene(bounds_of(points, 0.1), layers)
        self.setFixedHeight(104)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint(self._scene, Camera.fitting(self._scene, self.width(), self.height()), QtSurface(painter))


def _between(points: Floats, *pairs: tuple[int, int]) -> Floats:
    return points.take(pairs, axis=0).reshape(-1, 4)


def _split() -> tuple[Floats, list[Layer]]:
    points = np.array([[0, 0.3], [0.5, 1.6], [1.3, 0.6], [2.3, 1.4], [3.6, 0.5], [4.8, 0], [4.7, 1.5]])
    return points, [
        Lines(_between(points, (0, 2), (1, 2), (0, 1), (2, 3), (4, 5), (4, 6)), Ink.LINK),
        Lines(_between(points, (3, 4)), Ink.WRONG, 2.6),
        Marks(points[:4], 0, _SIZE),
        Marks(points[4:], 1, _SIZE, Shape.TRIANGLE),
    ]


def _chains() -> tuple[Floats, list[Layer]]:
    points = np.array([[0, 0], [1.6, 0], [3.2, 0], [4.8, 0], [0.6, 1.3], [2.2, 1.3], [3.6, 0.8], [3.6, 1.8]])
    return points, [
        Lines(_between(points, (0, 1), (1, 2), (2, 3), (4, 5)), Ink.LINK, arrow=True, stop=_SIZE),
        Lines(_between(points, (5, 6), (6, 7), (7, 5)), Ink.WRONG, 2, arrow=True, stop=_SIZE),
        Marks(points[[0, 1, 2]], Ink.GOOD, _SIZE),
        Marks(points[[3]], Ink.GOOD, _SIZE, Shape.SQUARE),
        Marks(points[[4]], Ink.LINK, _SIZE),
        Marks(points[5:], Ink.WRONG, _SIZE),
    ]


def _degree() -> tuple[Floats, list[Layer]]:
    points = np.array([[2.2, 0.9], [0, 0.2], [0.6, 1.7], [3.3, 0], [4.6, 0.8], [3.6, 1.8]])
    return points, [
        Lines(_between(points, (1, 2), (3, 4), (4, 5), (1, 3)), Ink.LINK),
        Lines(_between(points, (0, 1), (0, 2), (0, 5)), Ink.PRIMARY, 2.6),
        Marks(points[1:], Ink.LINK, _SIZE, Shape.HEXAGON),
        Marks(points[:1], Ink.PRIMARY, Radius(1, most=10), Shape.HEXAGON),
    ]
