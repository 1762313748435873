"""`keep-test`: nothing moves, and of two linked cases the one in the partition of lower rank is excluded."""

import numpy as np

from inspector.base.words import listed
from inspector.split.decisions import EXCLUDED
from inspector.split.repair.conflicts import conflicts_of
from inspector.split.repair.drops import rivals_of_pinned, smallest_cover
from inspector.split.repair.problem import Obstacle, Problem, Rank, Solution, rank_of


def keep_test(problem: Problem) -> Solution | Obstacle:
    """Rank by rank from the top, so that a case which is excluded anyway costs no other case its place."""
    names = problem.state.split.partitions
    conflicts = conflicts_of(problem.state)
    if len(conflicts) and not problem.frozen.any():
        return Obstacle(f"None of {listed(names)} is named as a test or a validation set. Freeze one.")
    if len(among_frozen := conflicts.among(problem.frozen[conflicts.partition])):
        leaking = listed([names[code] for code in np.unique(among_frozen.partition)])
        return Obstacle(
            f"The partitions {leaking} leak into each other, and each is frozen. Freeze only one."
        )
    forced = rivals_of_pinned(problem, conflicts)
    if isinstance(forced, Obstacle):
        return forced
    after, ranks = problem.state.partition.copy(), np.array([rank_of(name) for name in names])
    after[conflicts.cases[forced]] = EXCLUDED
    gap, settled = 0, True
    for rank in reversed(Rank):
        conflicts = conflicts.among(after[conflicts.cases] != EXCLUDED)
        cover, is_smallest = smallest_cover(problem, conflicts.among(ranks[conflicts.partition] == rank))
        after[cover.dropped] = EXCLUDED
        gap, settled = gap + len(cover.dropped) - cover.bound, settled and is_smallest
        staying = (ranks[conflicts.partition] == rank) & (after[conflicts.cases] != EXCLUDED)
        after[conflicts.cases[conflicts.rivals(staying) > 0]] = EXCLUDED
    return Solution(after, int(np.count_nonzero(after != problem.state.partition)) - gap, settled)
