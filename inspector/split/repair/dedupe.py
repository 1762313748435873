"""`--dedupe`: after a strategy, exclude the duplicates within each partition that is not frozen."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices
from inspector.split.duplicates import duplicate_links
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.conflicts import duplicate_conflicts
from inspector.split.repair.cover import greedy_cover
from inspector.split.repair.problem import Problem


@dataclass(frozen=True, eq=False)
class Deduplicated:
    partition: Indices
    excluded: int
    held: int  # locked or protected cases that stay though they duplicate each other


def deduplicated(problem: Problem, partition: Indices) -> Deduplicated:
    """Each case that goes is linked to one that stays: of a chain A, B, C, either B goes or the other two."""
    if not problem.options.dedupe:
        return Deduplicated(partition, 0, 0)
    state = problem.state
    is_open = (partition != EXCLUDED) & ~problem.frozen[partition]
    conflicts = duplicate_conflicts(duplicate_links(state.split, state.links()), partition, is_open)
    pinned = problem.pinned[conflicts.cases]
    beside_pinned = conflicts.rivals(pinned) > 0
    forced = conflicts.cases[beside_pinned & ~pinned]
    dropped = np.concatenate([forced, greedy_cover(conflicts.among(~beside_pinned & ~pinned))[0]])
    after = partition.copy()
    after[dropped] = EXCLUDED
    return Deduplicated(after, len(dropped), int(np.count_nonzero(beside_pinned & pinned)))
