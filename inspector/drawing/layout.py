"""Places for the nodes of a small connected graph. The same graph always gets the same places.

Nothing here goes through BLAS, whose threads make small products a hundred times slower on a busy machine.
"""

from functools import lru_cache

import numpy as np

from inspector.base.arrays import Floats, Indices

MAX_NODES = 500  # the cost is cubic
_ROUNDS = 70
_MOMENTUM = 0.7
_GAP = 0.9

# Points are two rows, x and y.
Matrix = np.typing.NDArray[np.float32]


def lay_out(count: int, pairs: Indices) -> Floats:
    """Centred, wider than high, with links about 1 long or more and no two nodes much closer than that."""
    return _places(count, pairs.astype(np.int32).tobytes())


@lru_cache(maxsize=2048)
def _places(count: int, pair_bytes: bytes) -> Floats:
    if count <= 2:
        return np.column_stack([np.arange(count) - (count - 1) / 2, np.zeros(count)])
    wanted = _distances(count, np.frombuffer(pair_bytes, np.int32).reshape(-1, 2))
    x, y = _spread(_relaxed(_start(wanted), wanted)).astype(np.float64)
    points = x - x.mean() + 1j * (y - y.mean())
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # the long axis lies flat
    places = np.column_stack([points.real, points.imag])
    return np.asarray(places - (places.min(axis=0) + places.max(axis=0)) / 2)


def _distances(count: int, pairs: Indices) -> Matrix:
    """Shortest paths (Floyd and Warshall). A busy node's links are longer, to make room around it."""
    degree = np.bincount(pairs.ravel(), minlength=count)
    lengths = np.maximum(1, 0.62 * np.sqrt(degree[pairs].max(axis=1)))
    distances = np.full((count, count), np.inf, np.float32)
    distances[pairs[:, 0], pairs[:, 1]] = distances[pairs[:, 1], pairs[:, 0]] = lengths
    np.fill_diagonal(distances, 0)
    for node in range(count):
        np.minimum(distances, distances[node, :, None] + distances[node], out=distances)
    distances[np.isinf(distances)] = distances[np.isfinite(distances)].max() + 1
    return distances


def _start(wanted: Matrix) -> Matrix:
    """Classical scaling, by power iteration. Seeded noise separates nodes that have the same neighbours."""
    squares = wanted**2
    products = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares) / 2
    noise = np.random.default_rng(0).standard_normal((2, len(wanted)), np.float32)
    axes = noise
    for _ in range(12):
        axes = np.einsum("ij,kj->ki", products, axes)
        axes[1] -= axes[0] * (axes[0] * axes[1]).sum() / (axes[0] ** 2).sum()
        values = np.sqrt((axes**2).sum(axis=1, keepdims=True)) + 1e-9
        axes /= values
    return np.asarray(axes * np.sqrt(values) + noise * 0.15)


def _relaxed(points: Matrix, wanted: Matrix) -> Matrix:
    """Stress majorisation (Gansner, Koren and North), node by node, with momentum."""
    weight = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    weight /= weight.sum(axis=1, keepdims=True)
    pull, step = weight * wanted, np.zeros_like(points)
    for _ in range(_ROUNDS):
        apart, distance = _between(points)
        step = _MOMENTUM * step + np.einsum("kij,ij->ki", apart, pull / distance - weight)
        points = points + step
        if np.abs(step).max() < 0.004:
            break
    return points


def _spread(points: Matrix) -> Matrix:
    """Nodes that are too close push each other away."""
    for _ in range(_ROUNDS):
        apart, distance = _between(points)
        np.fill_diagonal(distance, _GAP)
        if distance.min() > _GAP * 0.8:
            break
        points = points + 0.55 * np.einsum("kij,ij->ki", apart, (_GAP / distance - 1).clip(0))
    return points


def _between(points: Matrix) -> tuple[Matrix, Matrix]:
    apart = points[:, :, None] - points[:, None]
    return apart, np.sqrt(np.einsum("kij,kij->ij", apart, apart) + np.float32(1e-6))
