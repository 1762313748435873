"""One route for each pair of nodes that can have an edge, and which routes cannot share a picture.

An arc's control point lies over the middle of its chord, which makes the arc a parabola over that chord.
The distance from a point to a route is then a formula, and all pairs of routes are compared at once.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np

from inspector.base.arrays import Flags, Floats
from inspector.picture_tasks.generate.layouts import Arrangement, Pair
from inspector.picture_tasks.generate.look import PANEL, Look
from inspector.picture_tasks.geometry import Points, as_pair
from inspector.picture_tasks.graph import Edge

# An arc's height as a share of its chord. Positive is away from the middle of the picture.
_BENDS = (0.0, 0.09, 0.16, -0.09, -0.16)
_SAMPLES = 20
# Clearances in pixels. A route that passes a node leaves room for that node's arrowheads.
_PAST_NODE = 20
_PAST_QUERIED = 34
_FROM_PANEL = 14
_BETWEEN_INK = 2.0
_BETWEEN_LINES = 14
_BETWEEN_AT_QUERIED = 16.5
_MIN_CROSSING = math.sin(math.radians(28))


@dataclass(frozen=True)
class Route:
    pair: Pair
    edge: Edge
    length: float
    crowds: frozenset[int]
    """The route passes these nodes so closely that none of them can be the queried node."""


@dataclass(frozen=True)
class Routes:
    """Each table has a row and a column for each route."""

    routes: list[Route]
    clash: Flags
    clash_either_way: Flags
    """Clashes when the route of the row may still be turned round."""
    clash_at_queried: Flags
    """Clashes between routes that meet at the queried node, where they need more room."""


@dataclass(frozen=True)
class _Arcs:
    start: Points
    chord: Points
    bend: Floats

    @property
    def control(self) -> Points:
        return np.asarray(self.start + self.chord * (0.5 + 2j * self.bend))

    def point(self, t: Floats) -> Points:
        return np.asarray(self.start + self.chord * (t + 4j * self.bend * t * (1 - t)))

    def velocity(self, t: Floats) -> Points:
        return np.asarray(self.chord * (1 + 4j * self.bend * (1 - 2 * t)))

    def locate(self, points: Points) -> tuple[Floats, Floats]:
        """How far along the chord each point is, from 0 to 1, and its signed distance from the arc."""
        local = (points - self.start) * (1 / self.chord)
        t, height = local.real, 4 * self.bend
        slope = height * (1 - 2 * t)
        return t, (local.imag - height * t * (1 - t)) * np.abs(self.chord) / np.sqrt(1 + slope * slope)


def find_routes(rng: Random, look: Look, arrangement: Arrangement, directed: bool) -> Routes:
    centers = np.array(arrangement.points)
    pairs = list(combinations(range(len(centers)), 2))
    ends = np.array([pair if rng.random() < 0.5 else pair[::-1] for pair in pairs])
    start, stop = centers[ends.T]
    middle = complex(PANEL[0] + PANEL[2], PANEL[1] + PANEL[3]) / 2
    outward = np.where(((middle - start) / (stop - start)).imag > 0, -1.0, 1.0)
    bends = outward[:, None] * _BENDS[: 1 if look.routing == "straight" else None]
    options = _Arcs(start[:, None, None], (stop - start)[:, None, None], bends[:, :, None])

    t, aside = options.locate(centers)
    passing = np.where((t > 0) & (t < 1), np.abs(aside), np.inf) - look.reach[1]
    passing[np.arange(len(pairs))[:, None], :, ends] = np.inf
    usable = (passing.min(axis=2) >= _PAST_NODE) & _in_panel(options.point(np.linspace(0.2, 0.8, 5)))

    weights = np.array([_bend_weights(rng, pair in arrangement.backbone)[: bends.shape[1]] for pair in pairs])
    kept = np.flatnonzero(usable.any(axis=1))
    best = np.where(usable, weights, -1).argmax(axis=1)[kept]
    arcs = _Arcs(start[kept, None], (stop - start)[kept, None], bends[kept, best, None])
    routes = [
        Route(
            pairs[number],
            Edge(source, target, as_pair(control) if bend else None),
            length,
            frozenset(node for node, gap in enumerate(gaps) if gap < _PAST_QUERIED),
        )
        for number, (source, target), control, bend, length, gaps in zip(
            kept.tolist(),
            ends[kept].tolist(),
            arcs.control[:, 0].round().tolist(),
            best.tolist(),
            np.abs(arcs.chord[:, 0]).tolist(),
            passing[kept, best].tolist(),
            strict=True,
        )
    ]
    adjacent = (ends[kept, None, :, None] == ends[None, kept, None, :]).any(axis=(2, 3))
    return Routes(routes, *_clashes(arcs, adjacent, look, directed))


def _bend_weights(rng: Random, is_backbone: bool) -> list[float]:
    """A weight for each bend. The heaviest that is usable is taken."""
    straight = 2 if rng.random() < (0.7 if is_backbone else 0.3) else 0.2
    return [straight, *(rng.random() * (1 if bend > 0 else 0.5) for bend in _BENDS[1:])]


def _in_panel(points: Points) -> Flags:
    left, top, right, bottom = PANEL
    x, y = points.real, points.imag
    return np.asarray(
        np.minimum.reduce([x - left, right - x, y - top, bottom - y]).min(axis=-1) >= _FROM_PANEL
    )


def _clashes(arcs: _Arcs, adjacent: Flags, look: Look, directed: bool) -> tuple[Flags, Flags, Flags]:
    """The three tables of `Routes`. Working arrays have the axes: route walked, other route, sample."""
    style, speed = look.style, np.abs(arcs.velocity(np.zeros(1)))
    rim, base = look.reach[0] / speed, (look.reach[0] + style.arrow_length_px) / speed
    t = np.hstack([rim, base + (1 - 2 * base) * np.linspace(0, 1, _SAMPLES - 2), 1 - rim])
    along, aside = arcs.locate(arcs.point(t)[:, None, :])
    beside = (along > 0) & (along < 1)
    gap = np.where(beside, np.abs(aside), np.inf)

    # Routes from one node fan out, leave room for each other's heads, and never cross.
    barb = style.arrow_half_width_px - style.edge_width_px / 2 if directed else 0
    spare = gap - (style.edge_width_px + _BETWEEN_INK)
    spare[..., 1:-1] -= barb * (along[..., 1:-1] > 1 - 1.6 * base)  # beside the other's head
    spare[..., -2] -= barb  # beside its own
    side = aside > 0
    crossing = ((side[..., 1:] != side[..., :-1]) & beside[..., 1:] & beside[..., :-1]).any(axis=2)
    clash = adjacent & ((spare < 0).any(axis=2) | crossing)

    # Other routes keep apart, or cross steeply.
    walked, other, sample = np.nonzero((gap < _BETWEEN_LINES) & ~adjacent[..., None])
    heading = _Arcs(arcs.start[other, 0], arcs.chord[other, 0], arcs.bend[other, 0])
    turn = arcs.velocity(t)[walked, sample] / heading.velocity(along[walked, other, sample])
    shallow = np.abs(turn.imag) < _MIN_CROSSING * np.abs(turn)
    clash[walked[shallow], other[shallow]] = True

    close = gap[..., 1:-1].min(axis=2) < _BETWEEN_AT_QUERIED
    clash |= clash.T
    return clash, clash | (adjacent & (spare[..., 1] < barb)), clash | close | close.T
