"""Choosing the pairs that are worth aligning: each picture's nearest, by features that a copy keeps."""

from collections.abc import Sequence
from statistics import NormalDist

import cv2
import numpy as np

from inspector.base.arrays import Indices, pair_keys
from inspector.base.progress import Progress, part_of_job
from inspector.evidence.finders.altered.cached_work import CachedWork
from inspector.evidence.finders.altered.resnet import ResNet
from inspector.evidence.finders.altered.view import Array, View
from inspector.evidence.finders.neighbours import make_index

MAX_EXHAUSTIVE = 150_000  # More pictures are searched through an index.
_PROBES = 96
_MIN_TRIALS, _MAX_TRIALS = 200, 1000
_DIMENSIONS = 256
_CHANCE_PAIRS = 300  # A small set can afford more than its share.
_CHANCE_NEIGHBOURS = 0.5  # So many unrelated pictures are expected to be close enough to each picture.
_CLOSE_FEATURES, _CLOSE_LAYOUT = 0.35, 0.92  # These cosines are always close enough.
_SURE = 0.6  # A pair with this cosine is always proposed. The others compete for a limited number of places.
_MIN_PLACES = 2000  # A larger set has one place for each picture.
_CROWD = 8  # So many neighbours away, a picture is among those that are like it by chance.
_FREQUENCIES = 12
_AT_ONCE = 4096
_STAGE = "Describing pictures"


class Neighbours:
    """A search among the pictures by two descriptions. Raises ModelError if the model cannot be had.

    The network's features survive any crop or angle. The layout of the detail does not, but it tells apart
    what looks all the same to the network, such as pages of print.
    """

    def __init__(self, thumbnails: Sequence[bytes], work: CachedWork, progress: Progress) -> None:
        network, count = ResNet(part_of_job(progress, 0, 0.1)), len(thumbnails)

        def descriptions(pictures: list[list[int]]) -> list[bytes]:
            views = [View(thumbnails[picture]) for (picture,) in pictures]
            features = network.features([view.colours() for view in views])
            return [row.tobytes() for row in np.hstack([[_layout(view) for view in views], features])]

        def altered_features(trials: list[list[int]]) -> list[bytes]:
            colours = [_altered(View(thumbnails[picture]).colours(), seed) for picture, seed in trials]
            return [row.tobytes() for row in network.features(colours)]

        seeds = np.arange(np.clip(2 * count, _MIN_TRIALS, _MAX_TRIALS))
        trials, singles = np.column_stack([seeds % count, seeds]), np.arange(count)[:, None]
        rows = _rows(work.map(descriptions, singles, 1, _STAGE, part_of_job(progress, 0.1, 0.8)))
        layouts, features = np.hsplit(rows, [_FREQUENCIES**2])
        altered = _rows(work.map(altered_features, trials, 1, _STAGE, part_of_job(progress, 0.9, 0.1)))
        vectors = _whitened(features, altered.astype(np.float32) - features[trials[:, 0]])
        self._by_features = _Index(vectors, min(_CLOSE_FEATURES, _chance_cosine(vectors)), work.workers)
        self._by_layout = _Index(_unit(layouts.astype(np.float32)), _CLOSE_LAYOUT, work.workers)

    def nearest(self, pictures: Indices, wanted: int, progress: Progress) -> Indices:
        """Pairs of each picture with those of its `wanted` nearest that are close enough."""
        pairs = [
            self._by_features.nearest(pictures, wanted, part_of_job(progress, 0, 0.6)),
            self._by_layout.nearest(pictures, wanted, part_of_job(progress, 0.6, 0.4)),
        ]
        return np.unique(np.vstack(pairs), axis=0)


class _Index:
    def __init__(self, vectors: Array, close: float, workers: int) -> None:
        self._vectors, self._close = vectors, close
        self._index = make_index(vectors, workers, _PROBES if len(vectors) > MAX_EXHAUSTIVE else None)
        self._crowd = np.zeros(len(vectors), np.float32)  # For each picture, the cosine that chance gives it.

    def nearest(self, pictures: Indices, wanted: int, progress: Progress) -> Indices:
        pairs, closeness, count = [], [], min(max(wanted, _CROWD) + 1, len(self._vectors))
        for start in range(0, len(pictures), _AT_ONCE):
            progress("Finding similar pictures", start / len(pictures))
            asking = pictures[start : start + _AT_ONCE]
            cosines, found = self._index.search(self._vectors[asking], count)
            self._crowd[asking] = cosines[:, min(_CROWD, count - 1)].clip(0)
            is_close = (found >= 0) & (found != asking[:, None]) & (cosines >= self._close)
            rows, places = np.nonzero(is_close[:, : wanted + 1])
            pairs.append(np.column_stack([asking[rows], found[rows, places]]))
            closeness.append(cosines[rows, places])
        return self._most_promising(np.vstack(pairs), np.concatenate(closeness))

    def _most_promising(self, pairs: Indices, cosines: Array) -> Indices:
        """The larger a set, the closer a picture's nearest are by chance, and comparing them takes most of
        the time. So of the doubtful pairs, only those stay that stand out most from their pictures' crowds.
        """
        doubtful = np.flatnonzero(cosines < _SURE)
        keys, first = np.unique(pair_keys(pairs[doubtful]), return_index=True)
        lead = cosines[doubtful[first]] - self._crowd[pairs[doubtful[first]]].mean(axis=1)
        kept = keys[np.argsort(-lead, kind="stable")[: max(_MIN_PLACES, len(self._vectors))]]
        return pairs[(cosines >= _SURE) | np.isin(pair_keys(pairs), kept)]


def _layout(view: View) -> Array:
    """The strengths of the lowest cosine frequencies, which no mirroring or quarter turn changes."""
    sizes = np.abs(cv2.dct(view.coarse)[:_FREQUENCIES, :_FREQUENCIES])
    return (
        (np.triu(np.maximum(sizes, sizes.T)) + np.tril(np.minimum(sizes, sizes.T), -1))
        .astype(np.float16)
        .ravel()
    )


def _rows(encoded: list[bytes]) -> Array:
    return np.frombuffer(b"".join(encoded), np.float16).reshape(len(encoded), -1)


def _altered(picture: Array, seed: int) -> Array:
    """A random copy: cropped, and perhaps turned, padded, mirrored and recoloured."""
    rng = np.random.default_rng(seed)
    full = np.array(picture.shape[:2])
    size = np.ceil(full * rng.choice([1, rng.uniform(0.6, 1)]) * rng.uniform(0.8, 1, 2)).astype(int)
    (top, left), (height, width) = rng.integers(full - size + 1), size.tolist()
    angle, zoom = rng.uniform(-30, 30) * (rng.random() < 0.4), 0.75 if rng.random() < 0.2 else 1
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, zoom)
    padding = [255.0 * rng.integers(2)] * 3
    copy = cv2.warpAffine(picture[top:, left:][:height, :width], turn, (width, height), borderValue=padding)
    if rng.random() < 0.5:
        copy = copy[:, ::-1]
    if rng.random() < 0.3:
        copy = np.rot90(copy, int(rng.integers(1, 4)))
    colours = np.eye(3, 4)
    if rng.random() < 0.5:
        colours = np.column_stack([np.diag(rng.uniform(0.75, 1.25, 3)), [rng.uniform(-20, 20)] * 3])
    if rng.random() < 0.15:
        colours[:] = colours.mean(axis=0)
    return cv2.transform(np.ascontiguousarray(copy), colours)


def _whitened(features: Array, changes: Array) -> Array:
    """Unit vectors in the directions in which pictures differ much, and an altered copy differs little.

    This is linear discriminant analysis. It is fitted to the data set itself, and so suits any domain.
    """
    sample = features[:: 1 + len(features) // 10_000].astype(np.float32)
    centre = sample.mean(axis=0)
    variances, axes = np.linalg.eigh(changes.T.astype(float) @ changes / len(changes))
    damping = axes / np.sqrt(variances + 0.05 * variances.mean() + 1e-9)
    variances, axes = np.linalg.eigh(np.cov(((sample - centre) @ damping).T))
    variances, axes = variances[-_DIMENSIONS:].clip(0), axes[:, -_DIMENSIONS:]
    # Among few pictures, whitening fully would put each as far from its copy as from all the others.
    restraint = 0.7 + 2 * features.shape[1] / len(sample)
    projection = (damping @ axes * (np.sqrt(variances) / (variances + restraint))).astype(np.float32)
    vectors = np.empty((len(features), _DIMENSIONS), np.float32)
    for start in range(0, len(features), _AT_ONCE):
        vectors[start : start + _AT_ONCE] = _unit((features[start : start + _AT_ONCE] - centre) @ projection)
    return vectors


def _unit(rows: Array) -> Array:
    unit: Array = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit


def _chance_cosine(vectors: Array) -> float:
    """The cosine that few enough unrelated pictures reach, if cosines are distributed normally."""
    sample, normal = vectors[:300], NormalDist()
    deviation = float(np.median(np.abs(sample @ sample.T))) / normal.inv_cdf(0.75)
    neighbours = max(_CHANCE_NEIGHBOURS, _CHANCE_PAIRS / len(vectors))
    return deviation * normal.inv_cdf(max(0.5, 1 - neighbours / len(vectors)))
