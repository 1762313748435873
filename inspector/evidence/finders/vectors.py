"""`vectors`: the user's own embeddings, by cosine similarity."""

from typing import Any

import numpy as np
import polars as pl
from blake3 import blake3
from numpy.typing import NDArray

from inspector.base.arrays import NO_PAIRS, Floats, Indices
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import VECTORS, Finder
from inspector.evidence.finders.neighbours import make_index
from inspector.evidence.finders.result import Matches, Method, ScoredPairs, identical

Vectors = NDArray[np.float32]

THRESHOLD = 0.95
_MARGIN = 0.05  # below the threshold, where pairs are still kept
MAX_EXACT = 100_000  # distinct vectors; more are searched through an index
_WANTED_RECALL, _SAMPLE = 0.995, 2000
_AT_ONCE = 512
_ROUNDING = 1e-4  # the search is in single precision, so it reaches a little below the threshold
_STAGE = "Comparing vectors"


def find_vectors(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    assert inputs.vectors is not None
    keys = pl.Series([blake3(row.tobytes()).digest(16) for row in inputs.vectors], dtype=pl.Binary)
    cases, groups = identical(keys)
    vectors = inputs.vectors[cases] if groups else inputs.vectors
    scored = ScoredPairs("vectors", threshold, _MARGIN)
    method = add_close_pairs(scored, vectors, inputs.reader.workers, progress)
    pairs, scores = scored.in_order()
    return Matches(method, np.ones(inputs.count, bool), groups, cases[pairs], scores, scored.floor)


def add_close_pairs(scored: ScoredPairs, vectors: Vectors, workers: int, progress: Progress) -> Method:
    """Scores the pairs of these vectors of length 1 by their cosine, and returns how it found them."""
    progress(_STAGE, 0)
    index, method = None, Method("every pair")
    if len(vectors) > MAX_EXACT:
        index = make_index(vectors, workers, probes=1)
        recall = _tune(index, vectors, scored.threshold, progress)
        description = f"faiss index, visiting {index.nprobe} of {index.nlist} cells"
        method = Method(description, is_exact=False, measured_recall=recall)
    for start in range(0, len(vectors), _AT_ONCE):
        progress(_STAGE, start / len(vectors))
        queries = vectors[start : start + _AT_ONCE]
        if index is None:
            near = _within(queries, vectors[start:], scored.floor - _ROUNDING) + start
            near = near[near[:, 0] < near[:, 1]]
        else:
            near = _indexed_within(index, queries, scored.floor - _ROUNDING) + np.array([start, 0])
            near = near[near[:, 0] != near[:, 1]]
        scored.add(near, _cosines(vectors, near))
    return method


def _within(queries: Vectors, vectors: Vectors, least: float) -> Indices:
    """(query, vector) for every cosine of at least `least`."""
    pairs = [NO_PAIRS]
    for start in range(0, len(vectors), 16 * _AT_ONCE):
        cosines = queries @ vectors[start : start + 16 * _AT_ONCE].T
        query, vector = np.divmod(np.flatnonzero(cosines >= least), cosines.shape[1])
        pairs.append(np.column_stack([query, vector + start]))
    return np.concatenate(pairs)


def _indexed_within(index: Any, queries: Vectors, least: float) -> Indices:
    starts, _, found = index.range_search(queries, least)
    return np.column_stack([np.repeat(np.arange(len(queries)), np.diff(starts.astype(np.int64))), found])


def _cosines(vectors: Vectors, pairs: Indices) -> Floats:
    """To the six places that single precision holds."""
    cosines = np.empty(len(pairs))
    for at in range(0, len(pairs), _AT_ONCE):
        first, second = vectors[pairs[at : at + _AT_ONCE].T]
        cosines[at : at + _AT_ONCE] = np.einsum("ij,ij->i", first, second, dtype=np.float64)
    return cosines.round(6)


def _tune(index: Any, vectors: Vectors, threshold: float, progress: Progress) -> float:
    """Makes the index visit enough cells, and returns its recall on a sample, against brute force.

    The sample may have no neighbours. So it is also tried moved to just within the threshold.
    """
    random = np.random.default_rng(0)
    sample, others = (vectors[random.permutation(len(vectors))[:_SAMPLE]] for _ in range(2))
    aside = others - sample * np.einsum("ij,ij->i", sample, others)[:, None]
    aside /= np.linalg.norm(aside, axis=1, keepdims=True) + 1e-9
    cosine = min(1.0, threshold + _ROUNDING)
    moved = (cosine * sample + (1 - cosine**2) ** 0.5 * aside).astype(np.float32)
    # Each vector of the sample finds itself, which does not count.
    trials = [(sample, len(sample)), (moved, 0)]
    least = threshold - _ROUNDING
    truths = [len(_within(queries, vectors, least)) - own for queries, own in trials]
    while True:
        progress(_STAGE, 0)
        found = [len(_indexed_within(index, queries, least)) - own for queries, own in trials]
        recall = min([1.0, *(some / truth for some, truth in zip(found, truths, strict=True) if truth > 0)])
        if recall >= _WANTED_RECALL or index.nprobe >= index.nlist:
            return round(recall, 4)
        index.nprobe = min(2 * index.nprobe, index.nlist)


FINDER = Finder("vectors", 1, "cases with close vectors", VECTORS, find_vectors, THRESHOLD)
