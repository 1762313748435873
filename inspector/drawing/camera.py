"""Which part of a scene a view shows."""

from dataclasses import dataclass, replace

import numpy as np

from inspector.base.arrays import Floats
from inspector.drawing.scene import Scene


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    scale: float = 1.0  # pixels a scene unit
    x: float = 0.0  # the scene point in the middle of the view
    y: float = 0.0

    @classmethod
    def fitting(cls, scene: Scene, width: int, height: int, margin: int = 14) -> "Camera":
        left, top, right, bottom = scene.bounds
        across = max(width - 2 * margin, 1) / max(right - left, 1e-9)
        down = max(height - 2 * margin, 1) / max(bottom - top, 1e-9)
        scale = min(across, down, scene.most_fitted_scale)
        return cls(width, height, scale, (left + right) / 2, (top + bottom) / 2)

    def to_view(self, coordinates: Floats) -> Floats:
        """Pixels for rows of x, y or of x, y, x, y."""
        shift = self.width / 2 - self.x * self.scale, self.height / 2 - self.y * self.scale
        return np.asarray(coordinates * self.scale + shift * (coordinates.shape[1] // 2))

    def panned(self, right: float, down: float) -> "Camera":
        """With the picture dragged by this many pixels."""
        return replace(self, x=self.x - right / self.scale, y=self.y - down / self.scale)

    def zoomed(self, factor: float, about_x: float, about_y: float) -> "Camera":
        """The point under the given pixel stays there."""
        right, down = about_x - self.width / 2, about_y - self.height / 2
        return replace(self.panned(-right, -down), scale=self.scale * factor).panned(right, down)
