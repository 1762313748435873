"""`inspector split` against scikit-learn's StratifiedGroupKFold: balance and processor time.

python -m tests.benchmarks.dealing [--million]
"""

import sys
import time
import warnings

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedGroupKFold

from inspector.split.dealing.balance import deal
from tests.support import SHARED

FOLDS, SEEDS = 5, 3


def made_up(groups, mean_size, labels, purity, seed=0):
    """Groups of very different sizes, and labels that get rarer. `purity` of the cases have their group's."""
    random = np.random.default_rng(seed)
    sizes = np.ceil(random.exponential(mean_size, groups)).astype(int)
    group, shares = np.repeat(np.arange(groups), sizes), 1 / np.arange(1, labels + 1)
    usual, other = (random.choice(labels, count, p=shares / shares.sum()) for count in (groups, len(group)))
    return group, np.where(random.random(len(group)) < purity, usual[group], other)


def data_sets():
    if "--million" in sys.argv:
        yield "a million rows in 300,000 groups, 10 labels", *made_up(300_000, 2.85, 10, 0.8)
        return
    for name, file, columns in (
        ("HAM10000 by lesion", "ham10000/metadata.csv", ("lesion_id", "dx")),
        ("Parkinson's by subject, label sex", "parkinsons/parkinsons_updrs.tsv", ("subject#", "sex")),
    ):
        if (path := SHARED / "data" / file).exists():
            table = pl.read_csv(path, separator="\t" if file.endswith("tsv") else ",", infer_schema=False)
            yield name, *(np.unique(table[column].to_numpy(), return_inverse=True)[1] for column in columns)
    for groups, size, labels, purity in (
        (30, 100, 4, 0.5),
        (100, 30, 5, 1),
        (300, 30, 20, 0.7),
        (3000, 5, 100, 0.9),
    ):
        yield f"{groups:,} groups, {labels} labels", *made_up(groups, size, labels, purity)


def theirs(group, label, seed):
    fold = np.empty(len(group), int)
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        for number, (_, test) in enumerate(splitter.split(group, label, group)):
            fold[test] = number
    return fold


def ours(group, label, seed):
    return deal(group, label, np.full(FOLDS, 1 / FOLDS), seed)


def imbalance(label, fold):
    """The most cases by which a label and a size are off, and the spread that scikit-learn minimises."""
    counts = np.zeros((label.max() + 1, FOLDS))
    np.add.at(counts, (label, fold), 1)
    counts = counts[counts.any(axis=1)]
    off = counts - counts.mean(axis=1, keepdims=True)
    spread = (counts / counts.sum(axis=1, keepdims=True)).std(axis=1).mean()
    return np.abs(off).max(), np.abs(off.sum(axis=0)).max(), 100 * spread


if __name__ == "__main__":
    for name, group, label in data_sets():
        print(f"{name} ({len(group):,} cases)")
        for dealer in (ours,) if "--million" in sys.argv else (ours, theirs):  # theirs takes minutes on those
            seeds, start = 1 if "--million" in sys.argv else SEEDS, time.process_time()
            figures = np.mean([imbalance(label, dealer(group, label, seed)) for seed in range(seeds)], axis=0)
            seconds = (time.process_time() - start) / seeds
            print(
                "  {:7}label off by {:.1f}, size by {:.1f}, spread {:.3f}%, {:.1f} s".format(
                    dealer.__name__, *figures, seconds
                ),
                flush=True,
            )
