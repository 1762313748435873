"""How cases, groups and links look, in the overview and in one component alike."""

import math

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices, distinct
from inspector.drawing.palette import Ink, Shape, series_shape
from inspector.drawing.scene import Key, Layer, Lines, Marks, Radius, Targets
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.state import SplitState

CASE, GROUP, EDGE, COMPONENT = "case", "group", "edge", "component"
CASE_SIZE = Radius(0.2, 2.0, 12.0)
GROUP_SIZE = Radius(0.09, 1.2, 5.0)
_MAX_KEYS = 12


class SceneBuilder:
    """Collects layers, and a legend of only what they show."""

    def __init__(self, state: SplitState, pickable: bool) -> None:
        self.layers: list[Layer] = []
        self._state, self._pickable = state, pickable
        self._partitions: set[int] = set()
        self._keys: dict[str, Key] = {}

    @property
    def legend(self) -> list[Key]:
        names = self._state.split.partitions
        shown = sorted(self._partitions)[:_MAX_KEYS]
        return [*(Key(names[code], code, series_shape(code)) for code in shown), *self._keys.values()]

    def edges(self, segments: Floats, numbers: Indices, stands: Flags, crossing: Flags, dense: Flags) -> None:
        """Lines in a dense cluster are faint, so that those which hold clusters together can be seen."""
        faint = min(0.6, max(0.12, 9 / math.sqrt(dense.sum() + 1)))
        is_plain = self._pickable and len(segments) <= 60
        for wanted, key, width in (
            (~stands, Key("no longer linked", Ink.LINK, hollow=True), 1.2),
            (stands & ~crossing, Key("link", Ink.LINK), 1.4 if is_plain else 1.1),
            (crossing, Key("crossing link", Ink.WRONG), 2.2 if is_plain else 1.4),
        ):
            for rows, opacity in ((wanted & dense, faint), (wanted & ~dense, 1.0)):
                if rows.any():
                    targets = self._targets(EDGE, numbers[rows])
                    self.layers.append(
                        Lines(segments[rows], key.colour, width, opacity, key.hollow, targets=targets)
                    )
                    self._keys[key.text] = key

    def groups(self, points: Floats, numbers: Indices) -> None:
        if len(points):
            targets = self._targets(GROUP, numbers)
            self.layers.append(Marks(points, Ink.MUTED, GROUP_SIZE, Shape.CIRCLE, targets=targets))
            self._keys[GROUP] = Key("group", Ink.MUTED, Shape.CIRCLE)

    def cases(self, points: Floats, cases: Indices, size: Radius = CASE_SIZE) -> None:
        now, first = self._state.partition[cases], self._state.split.partition[cases]
        outline = Radius(size.units * 1.75, size.least + 2, size.most * 1.65)
        for code in distinct(first[now != first]).tolist():
            moved = (now != first) & (first == code) & (now != EXCLUDED)
            out = (now == EXCLUDED) & (first == code)
            self._partitions.add(code)
            if moved.any():
                self.layers.append(Marks(points[moved], code, outline, series_shape(code), True, 0.8))
                self._keys.setdefault("moved", Key("moved from here", code, series_shape(code), True))
            if out.any():
                targets = self._targets(CASE, cases[out])
                self.layers.append(Marks(points[out], code, size, Shape.CROSS, targets=targets))
                self._keys.setdefault("excluded", Key("excluded", code, Shape.CROSS))
        for code in distinct(now[now != EXCLUDED]).tolist():
            self.partition(points[now == code], code, size, self._targets(CASE, cases[now == code]))
        if (locked := self._state.decisions.locked[cases]).any():
            dot = Radius(size.units * 0.4, 1.0, size.most * 0.4)
            self.layers.append(Marks(points[locked], Ink.TEXT, dot, Shape.SQUARE))
            self._keys["locked"] = Key("locked", Ink.TEXT, Shape.SQUARE)

    def partition(self, points: Floats, code: int, size: Radius, targets: Targets | None = None) -> None:
        self._partitions.add(code)
        self.layers.append(Marks(points, code, size, series_shape(code), targets=targets))

    def _targets(self, kind: str, numbers: Indices) -> Targets | None:
        return Targets(kind, np.asarray(numbers)) if self._pickable else None
