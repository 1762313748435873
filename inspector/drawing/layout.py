"""Places for the nodes of a small connected graph. The same graph always gets the same places."""

from functools import lru_cache

import numpy as np

from inspector.base.arrays import Floats, Indices

MOST_NODES = 500  # the cost is cubic
_ROUNDS = 120
_GAP = 0.9


def lay_out(count: int, pairs: Indices) -> Floats:
    """Centred, wider than high, with links about 1 long or more and no two nodes much closer than that."""
    return _places(count, pairs.astype(np.int32).tobytes())


@lru_cache(maxsize=2048)
def _places(count: int, pair_bytes: bytes) -> Floats:
    if count <= 2:
        return np.column_stack([np.arange(count) - (count - 1) / 2, np.zeros(count)])
    wanted = _distances(count, np.frombuffer(pair_bytes, np.int32).reshape(-1, 2))
    points = _spread(_relaxed(_start(wanted), wanted))
    points -= points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the long axis lies flat
    places = np.column_stack([points.real, points.imag]).astype(np.float64)
    return np.asarray(places - (places.min(axis=0) + places.max(axis=0)) / 2)


def _distances(count: int, pairs: Indices) -> Floats:
    """Shortest paths (Floyd and Warshall). A busy node's links are longer, to make room around it."""
    degree = np.bincount(pairs.ravel(), minlength=count)
    lengths = np.maximum(1, 0.62 * np.sqrt(degree[pairs].max(axis=1)))
    distances = np.full((count, count), np.inf, np.float32)
    distances[pairs[:, 0], pairs[:, 1]] = distances[pairs[:, 1], pairs[:, 0]] = lengths
    np.fill_diagonal(distances, 0)
    for node in range(count):
        np.minimum(distances, distances[node, :, None] + distances[node], out=distances)
    return np.asarray(np.where(np.isinf(distances), distances[np.isfinite(distances)].max() + 1, distances))


# A point is a complex number from here on.
Points = np.typing.NDArray[np.complex64]


def _start(wanted: Floats) -> Points:
    """Classical scaling. Twins would share a place, so a little seeded noise is added."""
    squares = wanted.astype(np.float64) ** 2
    squares = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-squares / 2)
    places = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    places += np.random.default_rng(0).normal(0, 0.15, places.shape)
    return np.asarray(places[:, 0] + 1j * places[:, 1], np.complex64)


def _relaxed(points: Points, wanted: Floats) -> Points:
    """Stress majorisation (Gansner, Koren and North)."""
    weight = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    solve = np.linalg.inv(np.diag(weight.sum(axis=1)) - weight + 1 / len(points)).astype(np.complex64)
    pull = weight * wanted
    for _ in range(_ROUNDS):
        apart = points[:, None] - points
        moved = solve @ (apart * (pull / np.maximum(np.abs(apart), 1e-4))).sum(axis=1)
        points, step = moved, np.abs(moved - points).max()
        if step < 0.004:
            break
    return points


def _spread(points: Points) -> Points:
    """Nodes that are too close push each other away."""
    for _ in range(_ROUNDS):
        apart = points[:, None] - points
        distance = np.abs(apart)
        np.fill_diagonal(distance, _GAP)
        if distance.min() > _GAP * 0.85:
            break
        points = (
            points + (apart * ((_GAP - distance).clip(0) / np.maximum(distance, 1e-4))).sum(axis=1) * 0.45
        )
    return points
