"""`fewest-drops` and `keep-test`: exclude cases until no conflict is left, which is a vertex cover."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from inspector.base.arrays import NO_INDICES, Buckets, Flags, Indices, distinct, positions
from inspector.base.words import listed
from inspector.data.names import Rank, rank_of
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.conflicts import Conflicts, conflicts_of
from inspector.split.repair.cover import Cover, decided_by_matching, greedy_cover, lost_in_groups
from inspector.split.repair.label_shares import evened_drops
from inspector.split.repair.problem import Obstacle, Problem, Solution
from inspector.split.repair.solver import Program, best_by, solve
from inspector.split.repair.units import same_for_more, tally
from inspector.split.summary import partition_sizes

# Small pieces share one integer program, since each costs time to start. Large ones are slower together.
_SMALL_PIECE, _BATCH = 24, 400
_MIN_SECONDS = 1.0


def fewest_drops(problem: Problem) -> Solution | Obstacle:
    conflicts = conflicts_of(problem.state)
    forced = rivals_of_pinned(problem, conflicts)
    if isinstance(forced, Obstacle):
        return forced
    undecided = conflicts.among(~forced)
    cover, settled = smallest_cover(problem, undecided)
    after = problem.state.partition.copy()
    after[conflicts.cases[forced]] = after[cover.dropped] = EXCLUDED
    return Solution(evened_drops(problem, undecided, after), int(forced.sum()) + cover.bound, settled)


def rivals_of_pinned(problem: Problem, conflicts: Conflicts) -> Flags | Obstacle:
    """The nodes that must go, because they conflict with one that must stay."""
    pinned = problem.pinned[conflicts.cases]
    forced = conflicts.rivals(pinned) > 0
    return _both_pinned(problem, conflicts.among(pinned)) if (forced & pinned).any() else forced


def smallest_cover(problem: Problem, conflicts: Conflicts) -> tuple[Cover, bool]:
    """The smallest cover that was found, and whether the search ended before the time limit."""
    dropped, matched = greedy_cover(conflicts)
    cover = Cover(dropped, max(len(matched), len(lost_in_groups(conflicts))))
    if not len(conflicts):
        return cover, True
    search = partial(_better_covers, conflicts, partition_sizes(problem.state.split, problem.state.partition))
    if (found := best_by(problem.deadline, search, conflicts.entries)) is None:
        return cover, False
    best = Cover(min(found.dropped, dropped, key=len), max(found.bound, cover.bound))
    return best, len(found.dropped) == found.bound


def _both_pinned(problem: Problem, conflicts: Conflicts) -> Obstacle:
    rival = np.flatnonzero(conflicts.rivals(np.arange(len(conflicts)) == 0))[0]
    first, second = (problem.held(int(conflicts.cases[node])) for node in (0, rival))
    reason = f"{first} and {second}, but a link or a group joins them."
    return Obstacle(reason + same_for_more(len(conflicts) - 2, "case"))


def _better_covers(conflicts: Conflicts, sizes: Indices, until: float) -> Iterator[Cover]:
    certain, conflicts = _reduced(conflicts, sizes)
    goes = np.isin(conflicts.cases, greedy_cover(conflicts)[0])
    pieces = _Pieces(conflicts, goes)
    batches = pieces.open_batches()
    gaps = [int(pieces.gap[batch].sum()) for batch in batches]

    def cover() -> Cover:
        dropped = np.concatenate([certain, conflicts.cases[goes]])
        return Cover(dropped, len(dropped) - sum(gaps))

    yield cover()
    # Each batch gets a share of the time, and then what the quick ones left goes to the others.
    for _ in range(2):
        waiting = [number for number, gap in enumerate(gaps) if gap]
        for done, number in enumerate(waiting):
            if (now := time.monotonic()) >= until:
                return
            share = max((until - now) / (len(waiting) - done), _MIN_SECONDS)
            part = pieces.conflicts_of(batches[number])
            nodes = np.searchsorted(conflicts.cases, part.cases)
            bound = int(goes[nodes].sum()) - gaps[number]
            answer = solve(_program(part), min(until, now + share))
            if answer.x is not None and answer.x[: len(part)].sum() < goes[nodes].sum():
                goes[nodes] = answer.x[: len(part)] > 0
            gaps[number] = int(goes[nodes].sum()) - max(bound, answer.bound)
            yield cover()


def _reduced(conflicts: Conflicts, sizes: Indices) -> tuple[Indices, Conflicts]:
    """Cases that a smallest cover drops, and the conflicts that no matching decides."""
    certain = [NO_INDICES]
    for only_bipartite in (False, True):  # the first round can leave such pieces behind
        if len(conflicts):
            goes, undecided = decided_by_matching(conflicts, sizes, only_bipartite=only_bipartite)
            certain.append(conflicts.cases[goes])
            conflicts = conflicts.among(undecided)
    return np.concatenate(certain), conflicts


class _Pieces:
    """The independent pieces that no matching decides, and how far a greedy cover may be from the best."""

    def __init__(self, conflicts: Conflicts, goes: Flags) -> None:
        self._conflicts = conflicts
        leads = distinct(conflicts.lead)
        piece, count = positions(leads, conflicts.lead), len(leads)
        of_pair, of_row = piece[conflicts.pairs[:, 0]], piece[conflicts.member]
        self._pairs, self._rows = Buckets(of_pair, count), Buckets(of_row, count)
        self._size, cost, lost = (
            np.bincount(pieces, minlength=count)
            for pieces in (piece, piece[goes], piece[lost_in_groups(conflicts)])
        )
        self.gap: Indices = cost - np.maximum(lost, (self._size + 1) // 2)

    def open_batches(self) -> list[Indices]:
        """The pieces with a gap, the smallest first."""
        pieces = np.flatnonzero(self.gap)
        pieces = pieces[np.argsort(self._size[pieces], kind="stable")]
        load = np.where(self._size[pieces] > _SMALL_PIECE, _BATCH, self._size[pieces])
        ends = np.flatnonzero(np.diff(np.cumsum(load) // _BATCH)) + 1
        return np.split(pieces, ends) if len(pieces) else []

    def conflicts_of(self, pieces: Indices) -> Conflicts:
        return self._conflicts.part(self._conflicts.pairs[self._pairs.take(pieces)], self._rows.take(pieces))


def _program(conflicts: Conflicts) -> Program:
    """A variable for each node, 1 if it goes, and one for each side of a group, 1 if that side stays."""
    nodes, sides, groups = len(conflicts), len(conflicts.side_group), conflicts.group_count
    either = np.concatenate([conflicts.pairs, np.column_stack([conflicts.member, conflicts.side + nodes])])
    rows = np.concatenate([np.repeat(np.arange(len(either)), 2), conflicts.side_group + len(either)])
    columns = np.concatenate([either.ravel(), np.arange(sides) + nodes])
    return Program(
        np.repeat([1, 0], [nodes, sides]),
        np.ones(nodes + sides, np.int64),
        tally(rows, columns, (len(either) + groups, nodes + sides)),
        np.ones(len(either) + groups),
        np.repeat([np.inf, 1], [len(either), groups]),
    )


def keep_test(problem: Problem) -> Solution | Obstacle:
    """Settle test, then validation, then training, so that a case that is excluded anyway costs no other."""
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
    after, ranks = (
        problem.state.partition.copy(),
        np.array([rank_of(name, problem.state.split.metadata.benchmarks) for name in names]),
    )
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
