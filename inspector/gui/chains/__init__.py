"""The page of evaluation chains."""

import numpy as np

from inspector.base.arrays import Floats
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Layer, Lines, Marks
from inspector.gui.welcome import MARK_SIZE, between


def illustration() -> tuple[Floats, list[Layer]]:
    """For the welcome page."""
    points = np.array([[0, 0], [1.6, 0], [3.2, 0], [4.8, 0], [0.6, 1.3], [2.2, 1.3], [3.6, 0.8], [3.6, 1.8]])
    return points, [
        Lines(between(points, (0, 1), (1, 2), (2, 3), (4, 5)), Ink.LINK, arrow=True, stop=MARK_SIZE),
        Lines(between(points, (5, 6), (6, 7), (7, 5)), Ink.WRONG, 2, arrow=True, stop=MARK_SIZE),
        Marks(points[[0, 1, 2]], Ink.GOOD, MARK_SIZE),
        Marks(points[[3]], Ink.GOOD, MARK_SIZE, Shape.SQUARE),
        Marks(points[[4]], Ink.LINK, MARK_SIZE),
        Marks(points[5:], Ink.WRONG, MARK_SIZE),
    ]
