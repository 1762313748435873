"""Rows are equal as values, in the columns that both have, less id, label and row counters."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest

import inspector
from inspector.evidence.finders.rows import equal_rows


def pairs_in(found):
    return {pair for group in (*found.groups, *found.shared) for pair in combinations(group.tolist(), 2)}


@pytest.mark.parametrize("seed", range(10))
def test_equal_rows_are_those_that_a_comparison_of_each_pair_finds(seed):
    generator = np.random.default_rng(seed)
    values = generator.integers(0, 50, (40, 4))[generator.integers(0, 40, 60)]
    partitions = np.repeat(np.arange(3, dtype=np.int32), 20)
    lacking = generator.integers(2, 6, 3)[partitions]  # the column that each row's partition may lack
    forms = ["{}", "{}.0", " {}.00", "{}e0"]
    cells = [
        [None if at == lacks else generator.choice(forms).format(value) for at, value in enumerate(row)]
        for row, lacks in zip(values, lacking, strict=True)
    ]
    expected = {
        (first, second)
        for first, second in combinations(range(60), 2)
        if all(
            values[first, at] == values[second, at] for at in range(4) if at not in lacking[[first, second]]
        )
    }
    assert pairs_in(equal_rows(pl.DataFrame(cells, orient="row"), partitions)) == expected


@pytest.mark.parametrize(
    ("first", "second", "is_equal"),
    [
        ("NA", "", True),
        ("TRUE", "true", True),
        ("-0.0", "0", True),
        ("9007199254740993", "9007199254740992", False),
    ],
)
def test_cells_are_compared_as_values(first, second, is_equal):
    assert bool(equal_rows(pl.DataFrame({"x": [first, second], "y": ["k", "k"]}), None).groups) == is_equal


def test_columns_that_cannot_tell_rows_apart_compare_nothing():
    rows = pl.DataFrame({"store": ["a", "b"] * 6, "sales": [*map(str, range(10)), None, None]})
    found = equal_rows(rows, np.array([0] * 10 + [1] * 2, np.int32))
    assert (found.shared, found.covered[10:].any()) == ([], False)


def leaked(train, test, **options):
    frames = {"train": pl.DataFrame(train), "test": pl.DataFrame(test)}
    return len(inspector.scan(frames, by="exact", **options).pairs)


@pytest.mark.parametrize("name", ["Unnamed: 0", "PassengerId"])
def test_row_counter_is_not_compared(name):
    train = {name: range(10), "x": [at * 7.5 for at in range(10)]}
    assert leaked(train, {name: [10, 11], "x": [15.0, 1.0]}) == 1


def test_measurement_that_looks_like_serial_numbers_is_compared():
    train = {"colour": ["red", "blue"] * 5, "value": [at * 7 % 12 for at in range(10)]}
    assert leaked(train, {"colour": ["red", "blue"], "value": [10, 5]}) == 0


def test_target_that_tells_rows_apart_is_no_label():
    train = {"source": ["a", "b"] * 5, "relation": ["likes"] * 10, "target": list("cdefghijkl")}
    test = {"source": ["a"], "relation": ["likes"], "target": ["m"]}
    assert leaked(train, test) == 0
    assert leaked(train, test, label="target") > 0
