"""The page of a split."""

import numpy as np

from inspector.base.arrays import Floats
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Layer, Lines, Marks
from inspector.gui.welcome import MARK_SIZE, between


def illustration() -> tuple[Floats, list[Layer]]:
    """The drawing that stands for splits on the welcome page."""
    points = np.array([[0, 0.3], [0.5, 1.6], [1.3, 0.6], [2.3, 1.4], [3.6, 0.5], [4.8, 0], [4.7, 1.5]])
    return points, [
        Lines(between(points, (0, 2), (1, 2), (0, 1), (2, 3), (4, 5), (4, 6)), Ink.LINK),
        Lines(between(points, (3, 4)), Ink.WRONG, 2.6),
        Marks(points[:4], 0, MARK_SIZE),
        Marks(points[4:], 1, MARK_SIZE, Shape.TRIANGLE),
    ]
