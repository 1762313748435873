"""Whole components go to partitions, as near their shares as they can."""

import itertools

import numpy as np
import polars as pl
import pytest

from inspector.split.dealing.balance import deal
from tests.benchmarks.dealing import imbalance, made_up, ours, theirs
from tests.support import real_data


@pytest.mark.parametrize("seed", range(12))
def test_components_stay_whole_and_no_partition_is_empty(seed):
    random = np.random.default_rng(seed)
    shares = random.dirichlet(np.ones(random.integers(2, 7)))
    group, label = made_up(len(shares) + seed, random.choice([1, 40]), 3, 0.6, seed)
    part = deal(group, label - 1, shares, seed)
    assert len(set(zip(group, part, strict=True))) == len(set(group))
    assert set(part) == set(range(len(shares)))


@pytest.mark.parametrize("seed", range(6))
def test_a_few_components_come_as_close_as_any_deal_does(seed):
    group, _ = made_up(8, 50, 1, 1, seed)
    sizes, wanted = np.bincount(group), 0.2 * len(group)
    subsets = (each for count in range(1, 8) for each in itertools.combinations(sizes, count))
    part = deal(group, np.full(len(group), -1), np.array([0.8, 0.2]), seed)
    assert abs(part.sum() - wanted) == pytest.approx(min(abs(sum(each) - wanted) for each in subsets))


@pytest.mark.parametrize("each", [1, 2, 3, 7])
def test_rare_labels_do_not_bend_the_sizes(each):
    cases = np.arange(2100)
    assert deal(cases, cases // each, np.array([0.8, 0.2]), 0).sum() == pytest.approx(420, abs=10)


def test_the_seed_alone_decides_the_draw():
    group, label = made_up(200, 3, 3, 0.8)
    first, again, other = (deal(group, label, np.array([0.8, 0.2]), seed) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first & other).sum() < first.sum() / 2


def test_a_small_partition_gets_its_share_of_the_large_components():
    group = np.repeat(np.arange(1050), [20] * 50 + [1] * 1000)
    part = deal(group, np.zeros(len(group), int), np.array([0.8, 0.2]), 0)
    assert (part[group < 50].sum(), part[group >= 50].sum()) == (200, 200)


@pytest.mark.parametrize("shape", [(25, 60, 3, 0.5), (150, 10, 8, 0.8)])
def test_labels_are_spread_at_least_as_evenly_as_by_scikit_learn(shape):
    group, label = made_up(*shape)
    assert imbalance(label, ours(group, label, 0))[2] <= imbalance(label, theirs(group, label, 0))[2] + 1e-9


def test_each_fold_of_real_data_has_each_diagnosis_within_a_case_of_its_share():
    table = pl.read_csv(real_data("ham10000/metadata.csv"))
    group, label = (np.unique(table[name].to_numpy(), return_inverse=True)[1] for name in ("lesion_id", "dx"))
    assert imbalance(label, ours(group, label, 0))[0] <= 1
