"""What lies under the pointer, and where a picked thing is."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from inspector.base.arrays import Floats
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Boxes, Camera, Item, Layer, Lines, Marks, Radius, Scene

_REACH = 4  # pixels


def item_at(scene: Scene, camera: Camera, x: float, y: float) -> Item | None:
    """The nearest mark, else the nearest line, else the topmost box."""
    for wanted in (Marks, Lines, Boxes):
        best, found = float(_REACH), None
        for layer in _pickable(scene):
            if isinstance(layer, wanted) and layer.targets is not None:
                distances = _distances(layer, camera, np.array([x, y]))
                row = int(distances.argmin())
                if distances[row] <= best:
                    best, found = distances[row], Item(layer.targets.kind, int(layer.targets.numbers[row]))
        if found is not None:
            return found
    return None


def items_in(
    scene: Scene, camera: Camera, left: float, top: float, right: float, bottom: float
) -> list[Item]:
    """The marks inside a rectangle of pixels."""
    items = []
    for layer in _pickable(scene):
        if isinstance(layer, Marks) and layer.targets is not None:
            points = camera.to_view(layer.points)
            inside = ((points >= (left, top)) & (points <= (right, bottom))).all(axis=1)
            items += [Item(layer.targets.kind, number) for number in layer.targets.numbers[inside].tolist()]
    return items


def highlight(scene: Scene, items: Collection[Item], opacity: float) -> Scene:
    """Rings and outlines to paint over the scene."""
    layers: list[Layer] = []
    numbers: dict[str, list[int]] = {}
    for item in items:
        numbers.setdefault(item.kind, []).append(item.number)
    for layer in _pickable(scene):
        if layer.targets is None or layer.targets.kind not in numbers:
            continue
        rows = np.flatnonzero(np.isin(layer.targets.numbers, numbers[layer.targets.kind]))
        if not len(rows):
            continue
        if isinstance(layer, Marks):
            size = layer.radius
            ring = Radius(size.units * 1.5, size.least + 4, size.most * 1.5)
            layers.append(Marks(layer.points[rows], Ink.PRIMARY, ring, Shape.CIRCLE, True, opacity))
        elif isinstance(layer, Lines):
            layers.append(Lines(layer.segments[rows], Ink.PRIMARY, layer.width + 5, opacity * 0.45))
        else:
            width = layer.width * 2  # covers the box's own outline
            layers.append(
                replace(layer, rects=layer.rects[rows], fill=None, outline=Ink.PRIMARY, width=width)
            )
    return Scene(scene.bounds, layers)


def centre_of(scene: Scene, item: Item) -> tuple[float, float] | None:
    for layer in _pickable(scene):
        if layer.targets is not None and layer.targets.kind == item.kind:
            rows = _coordinates(layer)[layer.targets.numbers == item.number]
            if len(rows):
                x, y = rows.reshape(-1, 2).mean(axis=0)
                return float(x), float(y)
    return None


def _pickable(scene: Scene) -> Iterator[Marks | Lines | Boxes]:
    for layer in scene.layers:
        if isinstance(layer, Marks | Lines | Boxes) and layer.targets and len(layer.targets.numbers):
            yield layer


def _coordinates(layer: Marks | Lines | Boxes) -> Floats:
    if isinstance(layer, Marks):
        return layer.points
    return layer.segments if isinstance(layer, Lines) else layer.rects


def _distances(layer: Marks | Lines | Boxes, camera: Camera, pointer: Floats) -> Floats:
    pixels = camera.to_view(_coordinates(layer))
    start = pixels[:, :2] - pointer
    if isinstance(layer, Marks):
        return np.asarray(np.hypot(*start.T) - layer.radius.pixels(camera.scale))
    if isinstance(layer, Boxes):
        return np.where((start <= 0).all(axis=1) & (pixels[:, 2:] >= pointer).all(axis=1), 0.0, np.inf)
    along = pixels[:, 2:] - pixels[:, :2]
    share = (-(start * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9)).clip(0, 1)
    return np.asarray(np.hypot(*(start + along * share[:, None]).T))
