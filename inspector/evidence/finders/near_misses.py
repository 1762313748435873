"""Near misses: for each held-out case with no leak, the nearest training case that a finder scored."""

import numpy as np
import polars as pl

from inspector.base.arrays import NO_INDICES, Flags
from inspector.evidence.finders.result import FinderResult

MAX_NEAR_MISSES = 20_000  # of one finder; the closest are kept


def nearest_unlinked(result: FinderResult, is_asked: Flags, is_training: Flags) -> pl.DataFrame:
    """A row for each asked `case` that has one, with its `nearest` and their `score`, the closest first."""
    below = result.scored.where(result.scored.scores < (result.threshold or 0))
    count, groups = len(is_asked), [*below.groups, *below.shared]
    # An end of a pair stands for a set of cases. Each case is a set, and the groups are numbered after them.
    members = np.concatenate([np.arange(count), NO_INDICES, *groups])
    sets = np.repeat(np.arange(count + len(groups)), [*[1] * count, *map(len, groups)])
    set_of = np.arange(count)
    for number, group in enumerate(below.groups):
        set_of[group] = count + number
    ends = set_of[below.pairs]
    if below.stands_for is not None:
        ends = np.where(below.stands_for < 0, ends, count + len(below.groups) + below.stands_for)
    held = pl.DataFrame({"set": sets, "case": members})
    trained = held.filter(is_training[members]).group_by(other="set").agg(nearest=pl.col("case").min())
    both_ways = {"set": ends.T.ravel(), "other": ends[:, ::-1].T.ravel(), "score": np.tile(below.scores, 2)}
    return (
        pl.DataFrame(both_ways)
        .join(trained, "other")
        .sort("score", "nearest", descending=[True, False])
        .unique("set", keep="first")
        .join(held.filter(is_asked[members]), "set")
        .sort("score", "case", "nearest", descending=[True, False, False])
        .unique("case", keep="first", maintain_order=True)
        .select("case", "nearest", "score")
        .head(MAX_NEAR_MISSES)
    )
