"""The user's own embeddings."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from inspector.base.errors import InputError
from inspector.evidence.finders import vectors
from tests.evidence.finders.scanning import linked, scanned


def clustered(seed, count):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(count // 4, 24))[rng.integers(count // 4, size=count)]
    return (rows + rng.normal(size=rows.shape) * rng.choice([0, 0.2, 0.4], (count, 1))) * rng.uniform(
        1, 9, (count, 1)
    )


def brute_force(rows, threshold):
    return set(
        map(tuple, np.argwhere(np.triu(1 - cdist(rows, rows, "cosine") >= threshold - 5e-7, 1)).tolist())
    )


@pytest.mark.parametrize("threshold", [0.5, 0.95, 1])
def test_the_pairs_are_those_of_brute_force(threshold, tmp_path):
    rows = clustered(0, 1200 if threshold > 0.5 else 200)
    np.save(tmp_path / "v.npy", rows)
    found = scanned(vectors=tmp_path / "v.npy", count=len(rows), thresholds={"vectors": threshold})
    assert linked(found) == brute_force(rows, threshold) != set()
    assert found.finders[-1].matches.method.is_exact


@pytest.mark.slow
def test_an_index_records_a_recall_that_holds(monkeypatch):
    monkeypatch.setattr(vectors, "MAX_EXACT", 100)
    rows = clustered(1, 3000)
    found, expected = scanned(vectors=rows), brute_force(rows, 0.95)
    method = found.finders[-1].matches.method
    assert linked(found) <= expected
    assert not method.is_exact
    assert len(linked(found)) / len(expected) >= method.measured_recall - 0.01 >= 0.98


@pytest.mark.parametrize(
    "numbers", [{"v": [[0, 1], [2, 0], [1, 0], [1, 1]]}, {"x": [0, 2, 1, 1], "y": ["1", "0", "0", "1"]}]
)
def test_a_table_is_matched_by_id(numbers):
    table = pl.DataFrame({"id": ["c1", "c2", "c0", "other"], **numbers})
    assert linked(scanned(vectors=table, count=3)) == {(0, 2)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.ones((3, 2)), "3 vectors for 2 cases"),
        (np.ones(2), "shape"),
        (np.array([["a"], ["b"]]), "one row of numbers"),
        (np.array([[1, 2], [np.nan, 1]]), "c1.*NaN"),
        (np.array([[np.inf, 2], [1, 1]]), "c0.*infinity"),
        (np.array([[1, 2], [0, 0]]), "c1.*all zeros"),
        (pl.DataFrame({"id": ["c0"], "v": [[1.0]]}), "c1.*no vector"),
        (pl.DataFrame({"id": ["c0", "c1", "c1"], "v": [1, 2, 3]}), "c1.*more than one"),
        (pl.DataFrame({"id": ["c0", "c1"], "v": [[1.0], [1.0, 2.0]]}), "c1.*like the rest"),
        (pl.DataFrame({"id": ["c0", "c1"], "v": [["a"], ["b"]]}), "other than numbers"),
        (pl.DataFrame({"id": ["c0", "c1"], "x": ["1", "a"]}), "c1.*no number"),
    ],
)
def test_unusable_vectors_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        scanned(vectors=given, count=2)


def test_a_file_that_is_no_whole_array_is_refused(tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([{}, {}]))
    np.save(tmp_path / "whole.npy", np.ones((2, 90)))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "whole.npy").read_bytes()[:-9])
    (tmp_path / "empty.npy").touch()
    for name in ("pickled.npy", "cut.npy", "empty.npy", "absent.npy"):
        with pytest.raises(InputError, match=name):
            scanned(vectors=tmp_path / name, count=2)
