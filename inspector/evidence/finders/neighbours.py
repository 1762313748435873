"""faiss indexes over vectors of length 1, made alike for every finder."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TRAINING_ROUNDS, _TRAINING_POINTS_PER_CELL = 6, 40


def make_index(vectors: NDArray[np.float32], workers: int, probes: int | None) -> Any:
    """An exhaustive index or, with `probes`, one of cells, of which a search visits that many."""
    import faiss  # slow to import, and not every scan needs it

    faiss.omp_set_num_threads(workers)
    count, width = vectors.shape
    index: Any = faiss.IndexFlatIP(width)
    if probes:
        index = faiss.IndexIVFFlat(index, width, math.isqrt(4 * count), faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.spherical = _TRAINING_ROUNDS, True
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, _TRAINING_POINTS_PER_CELL
        index.train(vectors)  # its seed is fixed
        index.nprobe = probes
    index.add(vectors)
    return index
