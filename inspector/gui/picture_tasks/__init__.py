"""The page of picture tasks."""

import numpy as np

from inspector.base.arrays import Floats
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Layer, Lines, Marks, Radius
from inspector.gui.welcome import MARK_SIZE, between


def illustration() -> tuple[Floats, list[Layer]]:
    """For the welcome page."""
    points = np.array([[2.2, 0.9], [0, 0.2], [0.6, 1.7], [3.3, 0], [4.6, 0.8], [3.6, 1.8]])
    return points, [
        Lines(between(points, (1, 2), (3, 4), (4, 5), (1, 3)), Ink.LINK),
        Lines(between(points, (0, 1), (0, 2), (0, 5)), Ink.PRIMARY, 2.6),
        Marks(points[1:], Ink.LINK, MARK_SIZE, Shape.HEXAGON),
        Marks(points[:1], Ink.PRIMARY, Radius(1, most=10), Shape.HEXAGON),
    ]
