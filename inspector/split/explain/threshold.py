"""What a threshold on the scores would do, at every threshold at once.

Tools disagree on which way a score runs, so the caller says. As at import, a link stays if any of its
repeats passes. Confirmed links, links without a score and groups always stay, except that a scan's group
of two near duplicates and their exact copies counts as one link.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from inspector.base.arrays import Floats, Indices, key_pairs, leads, pair_keys
from inspector.base.codes import NONE
from inspector.split.audit import mixed_leads
from inspector.split.duplicates import near_groups
from inspector.split.edits.actions import leave_groups, revoke, together
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.judging.queue import Judgement, PairFilter, PairQueue, PairScope, pair_queue
from inspector.split.model import Links, Split
from inspector.split.state import SplitState

_MIXED = -2


@dataclass(frozen=True)
class Threshold:
    score: float
    keep_high: bool  # links with at least this score stay; otherwise those with at most

    def __str__(self) -> str:
        return f"{'below' if self.keep_high else 'above'} {self.score:.12g}"

    def recorded(self) -> dict[str, str | list[str]]:
        return {"min_score" if self.keep_high else "max_score": repr(self.score)}


@dataclass(frozen=True, eq=False)
class Sweep:
    """Step i keeps the links at `scores[i]` and all stronger ones. One more step keeps none of them."""

    keep_high: bool
    scores: Floats  # distinct, the weakest first
    revoked: Indices
    mixed: Indices
    largest: Indices

    def step(self, score: float) -> int:
        return int(self.steps(np.array([score]))[0])

    def steps(self, scores: Floats) -> Indices:
        if self.keep_high:
            return np.searchsorted(self.scores, scores)
        return np.searchsorted(-self.scores, -scores)


def has_scores(split: Split) -> bool:
    evidence = split.evidence
    if evidence is None:
        return False
    return bool(
        (~np.isnan(evidence.scores) & (evidence.groups.codes == NONE)).any() or near_groups(split).any()
    )


def revoke_beyond(state: SplitState, threshold: Threshold) -> SplitChange:
    sign = 1 if threshold.keep_high else -1
    pairs, strength, _ = _strengths(state, threshold.keep_high)
    change = revoke(state, pairs[strength < sign * threshold.score])
    if near := _near_pairs(state):
        queue, rows = near
        keys = queue.memberships(rows[sign * queue.score[rows] < sign * threshold.score])
        change = together(change, leave_groups(state, keys >> 32, keys & 0xFFFFFFFF))
    return change


def sweep(state: SplitState, keep_high: bool) -> Sweep:
    """Joins components along a spanning forest, the strongest link first (Kruskal)."""
    pairs, strength, fixed = _strengths(state, keep_high)
    if near := _near_pairs(state):
        queue, rows = near
        pairs = np.concatenate([pairs, queue.ends[rows]])
        strength = np.concatenate([strength, queue.score[rows] * (1 if keep_high else -1)])
        fixed = fixed[~np.isin(fixed.group, queue.group[rows])]
    levels, level, counts = np.unique(strength, return_inverse=True, return_counts=True)
    count, partition = len(state.split), state.partition
    lead = leads(count, fixed.ends)
    ends, joined_at = _spanning_forest(count, lead[pairs], level, len(levels))
    size = np.bincount(lead[partition != EXCLUDED], minlength=count)
    mixed, largest = _after_each_join(ends, size, np.where(mixed_leads(lead, partition), _MIXED, partition))
    joins = np.searchsorted(-joined_at, -np.arange(len(levels) + 1), "right")
    revoked = np.concatenate([[0], np.cumsum(counts)])
    return Sweep(keep_high, levels if keep_high else -levels, revoked, mixed[joins], largest[joins])


def _near_pairs(state: SplitState) -> tuple[PairQueue, Indices] | None:
    """The queue's rows for the near duplicates that a scan stored as groups, unless they were judged."""
    if not (is_near := near_groups(state.split)).any():
        return None
    queue = pair_queue(state, PairFilter(PairScope.ALL))
    is_open = np.append(is_near, False)[queue.group] & (queue.judgements(state) == Judgement.UNJUDGED)
    return queue, np.flatnonzero(is_open)


def _strengths(state: SplitState, keep_high: bool) -> tuple[Indices, Floats, Links]:
    """The pairs that a threshold can revoke, the best of each one's scores, and the links that it cannot."""
    links, evidence = state.links(), state.split.evidence
    ordinary = links[links.group == NONE]
    strength = np.full(len(ordinary), np.inf)
    if evidence is not None:
        scores = evidence.scores[ordinary.origin[ordinary.origin != NONE]]
        strength[ordinary.origin != NONE] = np.where(
            np.isnan(scores), np.inf, scores if keep_high else -scores
        )
    keys, pair = np.unique(pair_keys(ordinary.ends), return_inverse=True)
    best = np.full(len(keys), -np.inf)
    np.maximum.at(best, pair, strength)
    pairs, scored = key_pairs(keys), np.isfinite(best) & ~holds(state.decisions.confirmed, keys)
    return pairs[scored], best[scored], ordinary[~scored[pair]] + links[links.group != NONE]


def _spanning_forest(count: int, ends: Indices, level: Indices, levels: int) -> tuple[Indices, Indices]:
    """The links of a spanning forest, the strongest first, and their levels."""
    keys, pair = np.unique(pair_keys(ends), return_inverse=True)
    weight = np.full(len(keys), levels)
    np.minimum.at(weight, pair, levels - level)
    first, second = key_pairs(keys).T
    apart = first != second
    graph = csr_array((weight[apart].astype(np.float64), (first[apart], second[apart])), shape=(count, count))
    forest = minimum_spanning_tree(graph).tocoo()
    order = np.argsort(forest.data, kind="stable")
    return np.column_stack([forest.row, forest.col])[order], levels - forest.data[order].astype(np.int64)


def _after_each_join(ends: Indices, sizes: Indices, partitions: Indices) -> tuple[Indices, Indices]:
    """The mixed components and the largest one: at first, and after each join."""
    up, size, partition = list(range(len(sizes))), sizes.tolist(), partitions.tolist()
    mixed, largest = [partition.count(_MIXED)], [max(size, default=0)]

    def root(node: int) -> int:
        while up[node] != node:
            up[node] = node = up[up[node]]
        return node

    for first, second in zip(*ends.T.tolist(), strict=True):
        small, large = root(first), root(second)
        if size[small] > size[large]:
            small, large = large, small
        were_mixed = (partition[small] == _MIXED) + (partition[large] == _MIXED)
        if partition[small] != partition[large]:
            partition[large] = _MIXED
        up[small] = large
        size[large] += size[small]
        mixed.append(mixed[-1] - were_mixed + (partition[large] == _MIXED))
        largest.append(max(largest[-1], size[large]))
    return np.array(mixed), np.array(largest)
