"""What finders return. A case is its position in what was given to `find_links`."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices
from inspector.base.errors import refusal


@dataclass(frozen=True)
class Method:
    """Whether every pair at or over the threshold is found and, if not, what share."""

    description: str
    is_exact: bool = True
    expected_recall: float | None = None
    measured_recall: float | None = None


@dataclass(frozen=True, eq=False)
class Matches:
    """What one finder found. Where a pair names a member of a group, it holds for all the members."""

    method: Method
    covered: Flags  # for each case, whether it was compared
    groups: list[Indices]  # of identical cases, each ascending
    pairs: Indices = field(default_factory=lambda: NO_PAIRS)  # (pairs, 2), the smaller case first
    scores: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class FinderResult:
    name: str
    version: int
    threshold: float | None
    matches: Matches


@dataclass(frozen=True, eq=False)
class Found:
    finders: tuple[FinderResult, ...]
    unreadable: dict[int, str]  # the cause for each such case
    empty: int  # cases with an empty file or text, which link nothing
    text_columns: tuple[str, ...]
    has_only_rows: bool  # equal rows of measurements are leaks, but their absence shows too little


def identical(keys: pl.Series) -> tuple[Indices, list[Indices]]:
    """The first case with each key, and the groups of cases that share one. A null is no key."""
    cases = keys.to_frame("key").with_row_index("case").drop_nulls("key")
    classes = cases.group_by("key", maintain_order=True).agg(pl.col("case").cast(pl.Int32))["case"]
    groups: list[Indices] = [
        np.array(group, np.int32) for group in classes.filter(classes.list.len() > 1).to_list()
    ]
    return classes.list.first().to_numpy(), groups


def in_order(pairs: Indices, scores: Floats) -> tuple[Indices, Floats]:
    """Each pair once with its best score, the smaller case first, ascending."""
    pairs = np.sort(pairs, axis=1).astype(np.int32)
    order = np.lexsort((-scores, pairs[:, 1], pairs[:, 0]))
    order = order[np.diff(pairs[order], axis=0, prepend=-1).any(axis=1)]
    return pairs[order], scores[order]


def check_link_count(count: int, finder: str) -> None:
    if count > limits.MAX_LINKS:
        cause = f"The {finder} finder gives more than the limit of {limits.MAX_LINKS:,} links."
        raise refusal("", cause, "Raise its threshold.")
