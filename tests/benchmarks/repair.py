"""Does every strategy end within its time limit, with a valid plan and a bound?

    python -m tests.benchmarks.repair SPLIT.json [--time-limit SECONDS] [--shape NAME]...

The shapes other than "as-is" make the given split harder, from a fixed seed. Exits 1 on a miss.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from inspector.split.format.read import read_split
from inspector.split.model import Categories, Evidence
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan
from inspector.split.repair.planner import plan_repair
from inspector.split.state import SplitState


def categories(codes):
    return Categories.of(pl.Series(codes).cast(pl.String))


def folds(split, rng, count=5):
    partition = rng.integers(count, size=len(split), dtype=np.int32)
    return replace(split, partitions=tuple(f"fold-{n}" for n in range(count)), partition=partition)


def labels(split, rng):
    return replace(folds(split, rng, 3), labels=categories(rng.integers(20, size=len(split))))


def groups(split, rng):
    """Five folds, and in place of the links two groups for each case: its patient, and perhaps a session."""
    patient = rng.integers(len(split) // 4, size=len(split))
    session = rng.integers(len(split) * 8, size=len(split)) + len(split)
    _, first, group = np.unique(np.concatenate([patient, session]), return_index=True, return_inverse=True)
    ends = np.column_stack([first[group], np.arange(len(group))]).astype(np.int32) % len(split)
    star = ends[:, 0] != ends[:, 1]
    names = categories(group[star])
    return replace(
        folds(split, rng), links=ends[star], evidence=Evidence(np.full(star.sum(), np.nan), names, names)
    )


def giant(split, rng):
    """Five folds, and a tenth of the cases in one dense component."""
    links = rng.integers(len(split) // 10, size=(len(split), 2), dtype=np.int32)
    return replace(folds(split, rng), links=links, evidence=None)


SHAPES = {
    "as-is": lambda split, rng: split,
    "folds": folds,
    "many-folds": lambda split, rng: folds(split, rng, 30),
    "labels": labels,
    "groups": groups,
    "giant": giant,
}


def measure(state, options):
    start = time.monotonic()
    plan = plan_repair(state, options)
    seconds = time.monotonic() - start
    timing = f"{options.strategy:13} {seconds:6.2f} s = {seconds / options.time_limit:4.2f} of the limit"
    if isinstance(plan, NoPlan):
        print(f"  {timing}  {plan.headline}. {plan.reason}", flush=True)
        return plan.proved and seconds <= options.time_limit
    valid = state.after([plan.change]).valid
    print(
        f"  {timing}  {plan.headline}, bound {plan.bound:,}, optimal {plan.optimal}, valid {valid}",
        flush=True,
    )
    return valid and seconds <= options.time_limit


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path)
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    arguments = parser.parse_args()
    split = read_split(arguments.split.read_bytes(), arguments.split)
    held = []
    for shape in arguments.shape or SHAPES:
        state = SplitState.of(SHAPES[shape](split, np.random.default_rng(1)))
        print(f"{shape}: {len(split):,} cases, {state.components.mixed.sum():,} mixed components")
        options = RepairOptions(balance=state.split.labels is not None, time_limit=arguments.time_limit)
        held += [
            measure(state, options.for_strategy(name))
            for name in ("fewest-moves", "keep-sizes", "fewest-drops")
        ]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
