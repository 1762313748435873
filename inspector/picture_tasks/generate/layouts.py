"""Where the nodes go, and which edges make a layout look like itself.

A point is a complex number, x + iy. A layout fills a box that is centred on the origin.
"""

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from random import Random

import numpy as np

Pair = tuple[int, int]
"""Two nodes, the lower first."""


@dataclass(frozen=True)
class Arrangement:
    points: Sequence[complex]
    backbone: frozenset[Pair] = frozenset()
    """Edges that show the layout's structure: they are drawn first."""
    off_layout: frozenset[Pair] = frozenset()
    """Edges that obscure the structure: they are drawn only when the task needs them."""


@dataclass(frozen=True)
class Layout:
    arrange: Callable[[Random, int, complex, float], Arrangement]
    density: tuple[float, float]
    """The range of edge counts, where 0 is one edge a node and 1 is the densest graph."""
    looseness: float = 0.5
    """How far chance outweighs the preference for short edges."""


TRANSFORMS: dict[str, Callable[[complex], complex]] = {
    "identity": lambda point: point,
    "rotate_90": lambda point: point * 1j,
    "rotate_180": lambda point: -point,
    "rotate_270": lambda point: point * -1j,
    "mirror_left_right": lambda point: -point.conjugate(),
    "mirror_up_down": lambda point: point.conjugate(),
}


def arrange(
    layout: str, transform: str, rng: Random, *, count: int, box: complex, slack: float
) -> Arrangement:
    """`count` nodes in a box of `box.real` by `box.imag`, once transformed.

    `slack`, from 0 to 1, is how far the layout may leave its ideal form to make room for edges.
    """
    move = TRANSFORMS[transform]
    turned = move(box)
    plain = LAYOUTS[layout].arrange(rng, count, complex(abs(turned.real), abs(turned.imag)), slack)
    return replace(plain, points=[move(point) for point in plain.points])


def _circular(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    points = _ring(count, 1, rng.uniform(0, math.tau))
    rim = [pair for pair in sorted(_cycle(range(count))) if rng.random() < 0.6]
    return Arrangement(_fitted(points, box, stretch=1 + 0.45 * slack), _pairs(rim))


def _shell(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    inner = {5: 2 if slack > 0.5 else 1, 6: 1, 7: 2, 8: 3, 9: 3, 10: rng.choice((3, 4))}[count]
    core = _ring(inner, 0 if inner == 1 else 0.42 if count > 7 else 0.05 * count, rng.uniform(0, math.tau))
    points = core + _ring(count - inner, 1, rng.uniform(0, math.tau))
    return Arrangement(_fitted(points, box, stretch=1.15), _cycle(range(inner)) | _cycle(range(inner, count)))


def _spring(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    """Fruchterman and Reingold's forces, on a random connected graph that becomes the backbone."""
    import networkx as nx  # slow to import, and the API loads this module even when it generates nothing

    tree = [(rng.randrange(node), node) for node in range(1, count)]
    springs = _pairs(tree + rng.sample(list(combinations(range(count), 2)), count - 2))
    joined = nx.to_numpy_array(nx.Graph(sorted(springs)), nodelist=range(count))
    points = np.array([complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(count)])
    for step in np.linspace(0.5, 0.02, 30):
        apart = points[:, None] - points
        distance = np.abs(apart) + 1e-6
        force = (apart * (distance**-2 - joined * distance)).sum(axis=1) - 0.3 * points
        points += force * (step / np.maximum(np.abs(force), 1))
    # Lay the long axis along the box's.
    points -= points.mean()
    points *= cmath.rect(1, -cmath.phase((points**2).sum()) / 2) * (1 if box.real > box.imag else 1j)
    return Arrangement(_fitted(points.tolist(), box, stretch=1.4), springs)


def _grid_jitter(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    long, short = {5: (3, 2), 6: (3, 2), 7: (3, 3), 8: rng.choice(((4, 2), (3, 3))), 9: (3, 3)}.get(
        count, (4, 3)
    )
    columns, rows = (long, short) if box.real > box.imag else (short, long)
    cells = rng.sample([complex(x, y) for x in range(columns) for y in range(rows)], count)
    points = [cell + complex(rng.uniform(-0.06, 0.06), rng.uniform(-0.06, 0.06)) for cell in cells]
    return Arrangement(
        _fitted(points, box, stretch=1.3),
        _pairs_where(count, lambda one, other: abs(cells[one] - cells[other]) == 1),
        _pairs_where(count, lambda one, other: abs(cells[one] - cells[other]) > 2.5),
    )


_LAYER_SIZES = {
    5: ((1, 3, 1), (2, 3), (1, 2, 2)),
    6: ((1, 3, 2), (2, 3, 1), (1, 2, 3)),
    7: ((2, 3, 2), (1, 4, 2), (1, 2, 4)),
    8: ((2, 4, 2), (3, 2, 3), (1, 4, 3)),
    9: ((2, 4, 3), (3, 4, 2), (1, 3, 2, 3)),
    10: ((3, 4, 3), (2, 3, 2, 3), (1, 4, 3, 2)),
}


def _layered(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    sizes = rng.choice(_LAYER_SIZES[count])
    points = [
        complex(layer, place - (size - 1) / 2) for layer, size in enumerate(sizes) for place in range(size)
    ]
    return Arrangement(
        _fitted(points, box, stretch=3),
        _pairs_where(count, lambda one, other: abs(points[other] - points[one] - 1) <= 0.5),
        _pairs_where(count, lambda one, other: points[other].real - points[one].real != 1),
    )


def _component_clustered(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    groups = 3 if count >= 9 and rng.random() < 0.5 else 2
    clusters = [range(count)[first::groups] for first in range(groups)]
    slant = cmath.rect(2.5 - 0.7 * slack, rng.choice((-1, 1)) * rng.uniform(0.15, 0.45) * (1 - slack))
    centres = [slant, -slant] if groups == 2 else [-3 - 1.6j, 3 - 1.6j, 1.9j]
    points = [0j] * count
    for cluster, centre in zip(clusters, centres, strict=True):
        ring = _ring(len(cluster), 0.75 + 0.1 * len(cluster), rng.uniform(0, math.tau))
        for node, point in zip(cluster, ring, strict=True):
            widened = complex(point.real, point.imag * (1 + 0.7 * slack))
            points[node] = (centre + widened) * (1 if box.real > box.imag else 1j)
    return Arrangement(
        _fitted(points, box, stretch=1.1),
        frozenset().union(*map(_cycle, clusters)),
        _pairs_where(count, lambda one, other: one % groups != other % groups),
    )


def _path_spine(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    length = {5: 3 if slack > 0.6 else 4, 6: 4, 7: 5, 8: 5}.get(count, 6 if box.real > box.imag else 5)
    points = [complex(place, (0.03 + 0.25 * slack) * (-1) ** place) for place in range(length)]
    backbone = list(pairwise(range(length)))
    side = rng.choice((-1, 1))
    for gap in sorted(rng.sample(range(length), count - length)):
        side = -side
        backbone.append((gap, len(points)))
        lean = rng.uniform(0.2, 0.5) * (1 if gap < length / 2 else -1)
        points.append(complex(gap + lean, side * rng.uniform(1.1, 1.3)))
    return Arrangement(
        _fitted(points, box, stretch=1.5),
        _pairs(backbone),
        _pairs_where(count, lambda one, other: abs(points[one] - points[other]) > 2.1),
    )


_LEAVES_BY_BRANCH = {
    5: ((1, 0, 0),),
    6: ((2, 0, 0),),
    7: ((2, 1, 0), (2, 0, 0, 0)),
    8: ((2, 2, 0), (2, 1, 1)),
    9: ((2, 2, 1), (2, 0, 2, 0)),
    10: ((2, 2, 2), (2, 1, 2, 0)),
}


def _radial_tree(rng: Random, count: int, box: complex, slack: float) -> Arrangement:
    leaves = rng.choice(_LEAVES_BY_BRANCH[count])
    branches = len(leaves)
    phase = rng.uniform(0, math.tau)
    points = [0j, *_ring(branches, 0.5 + 0.1 * slack, phase)]
    tree = [(0, branch + 1) for branch in range(branches)]
    for branch, size in enumerate(leaves):
        for leaf in range(size):
            fan = (leaf - (size - 1) / 2) * 0.9 + rng.uniform(-0.5, 0.5) * slack
            tree.append((branch + 1, len(points)))
            points.append(cmath.rect(1, phase + branch * math.tau / branches + fan))
    return Arrangement(
        _fitted(points, box, stretch=1.15),
        _pairs(tree),
        _pairs_where(count, lambda one, other: abs(points[one] - points[other]) > 0.95),
    )


LAYOUTS = {
    "circular": Layout(_circular, (0.5, 1), looseness=3),
    "shell": Layout(_shell, (0.45, 1), looseness=2),
    "spring": Layout(_spring, (0.45, 1), looseness=2),
    "grid_jitter": Layout(_grid_jitter, (0.35, 1), looseness=1),
    "layered": Layout(_layered, (0.35, 1), looseness=1),
    "component_clustered": Layout(_component_clustered, (0.25, 0.8)),
    "path_spine": Layout(_path_spine, (0.1, 0.45)),
    "radial_tree": Layout(_radial_tree, (0, 0.15)),
}


def _ring(count: int, radius: float, phase: float) -> list[complex]:
    return [cmath.rect(radius, phase + place * math.tau / count) for place in range(count)]


def _pairs(pairs: Iterable[Pair]) -> frozenset[Pair]:
    return frozenset((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1])


def _pairs_where(count: int, holds: Callable[[int, int], bool]) -> frozenset[Pair]:
    return frozenset(pair for pair in combinations(range(count), 2) if holds(*pair))


def _cycle(nodes: Sequence[int]) -> frozenset[Pair]:
    return _pairs(pairwise([*nodes, nodes[0]]))


def _fitted(points: Sequence[complex], box: complex, stretch: float) -> list[complex]:
    """As large as the box allows, with one axis scaled at most `stretch` times as much as the other."""
    xs, ys = [point.real for point in points], [point.imag for point in points]
    across, down = box.real / (max(xs) - min(xs)), box.imag / (max(ys) - min(ys))
    across, down = min(across, down * stretch), min(down, across * stretch)
    middle_x, middle_y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    return [complex((x - middle_x) * across, (y - middle_y) * down) for x, y in zip(xs, ys, strict=True)]
