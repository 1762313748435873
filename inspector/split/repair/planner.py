"""From a split and options to a plan, or to the reason for none and the nearest that exists."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from inspector.base.errors import refusal
from inspector.base.progress import Progress, silent
from inspector.base.spelling import command, option
from inspector.base.words import listed, quoted
from inspector.review.kind import NO_REPAIR
from inspector.split.repair.drops import fewest_drops, keep_test
from inspector.split.repair.moves import fewest_moves, into
from inspector.split.repair.options import (
    FEWEST_DROPS,
    FEWEST_MOVES,
    INTO,
    KEEP_SIZES,
    KEEP_TEST,
    RepairOptions,
)
from inspector.split.repair.plan import NoPlan, Plan, plan_of
from inspector.split.repair.problem import NONE_SAFE, Obstacle, Problem, Solution, settled_options
from inspector.split.repair.sizes import keep_sizes
from inspector.split.state import SplitState
from inspector.split.summary import whole_sizes


@dataclass(frozen=True)
class Strategy:
    title: str
    purpose: str
    solve: Callable[[Problem], Solution | Obstacle]
    is_quick: bool = False  # the repair dialog plans these first


STRATEGIES = {
    KEEP_TEST: Strategy(
        "Keep the test set",
        "Moves nothing, and excludes the training end of each leak.",
        keep_test,
        is_quick=True,
    ),
    FEWEST_MOVES: Strategy("Fewest moves", "Keeps every case and moves as few as possible.", fewest_moves),
    KEEP_SIZES: Strategy(
        "Keep sizes", "Keeps every case and each partition's size, with the fewest moves.", keep_sizes
    ),
    FEWEST_DROPS: Strategy(
        "Fewest drops", "Moves nothing and excludes as few cases as possible.", fewest_drops
    ),
    INTO: Strategy(
        "Into one partition", "Sends every mixed component to the same partition.", into, is_quick=True
    ),
    NO_REPAIR: Strategy("None", "Changes nothing.", lambda problem: Solution(problem.state.partition)),
}
# Kept back from the time limit for writing the plan out.
_SECONDS_A_CASE = 1e-6
_MAX_TIES_TRIED = 30


def plan_repair(state: SplitState, options: RepairOptions, progress: Progress = silent) -> Plan | NoPlan:
    """The plan for these options, or why there is none. Raises InputError for unusable options."""
    deadline = time.monotonic() + options.time_limit - len(state.split) * _SECONDS_A_CASE
    options = settled_options(state.split, options)
    if options.strategy not in STRATEGIES:
        choices = listed(list(STRATEGIES), len(STRATEGIES))
        cause = f"{quoted(options.strategy)} is not a strategy for splits."
        raise refusal("", cause, f"Use one of {choices}.", option("strategy"))
    progress(f"Planning {options.strategy}")
    problem = Problem(state, options, deadline)
    outcome = _solve(problem)
    if isinstance(outcome, Solution):
        return plan_of(problem, outcome)
    progress("Looking for the nearest plan")
    return NoPlan(options, outcome.headline, outcome.reason, _nearest(problem, outcome), _remedy(problem))


def _remedy(problem: Problem) -> str:
    """It mentions locks only if a case that leaks has one."""
    state = problem.state
    is_locked = state.decisions.locked.copy()
    is_locked[state.split.cases_of(problem.options.locked)] = True
    if (is_locked & state.components.mixed[state.components.lead]).any():
        return "Unlock the cases on one side of the leak, or revoke a link that is wrong."
    return f"Revoke a link that is wrong, or divide the data afresh with {command('split')}."


def _solve(problem: Problem) -> Solution | Obstacle:
    """A plan that empties a partition is no repair: no leak is left because nothing is left to leak into."""
    outcome = STRATEGIES[problem.options.strategy].solve(problem)
    if isinstance(outcome, Obstacle) or not (emptied := _emptied(problem, outcome)):
        return outcome
    # keep-test has no ties to try: the names of the partitions decide which end of a link goes.
    ties = _tied_plans(problem, outcome) if problem.options.strategy != KEEP_TEST else ()
    if other := next(filter(None, islice(ties, _MAX_TIES_TRIED)), None):
        return replace(other, bound=outcome.bound)
    names = listed([problem.state.split.partitions[code] for code in emptied])
    return Obstacle(f"It would leave {names} empty.", NONE_SAFE)


def _emptied(problem: Problem, solution: Solution) -> list[int]:
    before, after = (whole_sizes(problem.state.split, each.partition) for each in (problem.state, solution))
    return [int(code) for code in np.flatnonzero((before > 0) & (after == 0))]


def _tied_plans(problem: Problem, solution: Solution) -> Iterator[Solution | None]:
    """Plans that change as few cases and empty nothing, found by holding one case of the emptied partition.

    Each try that fails yields None, so that the caller can limit the tries.
    """
    state = problem.state
    changes = np.count_nonzero(solution.partition != state.partition)
    for case in np.flatnonzero(state.partition == _emptied(problem, solution)[0]).tolist():
        if time.monotonic() > problem.deadline:
            return
        held = replace(problem.options, locked=(*problem.options.locked, state.split.id(case)))
        other = STRATEGIES[held.strategy].solve(replace(problem, options=held))
        yield None
        if isinstance(other, Solution) and np.count_nonzero(other.partition != state.partition) <= changes:
            yield from (
                _tied_plans(replace(problem, options=held), other) if _emptied(problem, other) else [other]
            )


def _nearest(problem: Problem, obstacle: Obstacle) -> Plan | None:
    for options in _concessions(problem.options, obstacle):
        eased = replace(problem, options=options)
        outcome = _solve(eased)
        if isinstance(outcome, Obstacle) and outcome.tolerance is not None:
            eased = replace(problem, options=replace(options, tolerance=outcome.tolerance))
            outcome = _solve(eased)
        if isinstance(outcome, Solution):
            return plan_of(eased, outcome)
    return None


def _concessions(options: RepairOptions, obstacle: Obstacle) -> Iterator[RepairOptions]:
    """Looser options, the mildest first. Another strategy is tried before any protection is lifted."""
    if obstacle.tolerance is not None:
        yield replace(options, tolerance=obstacle.tolerance)
    strategies = list(dict.fromkeys([options.strategy, FEWEST_MOVES, FEWEST_DROPS]))
    yield from map(options.for_strategy, strategies[1:])
    for eased in _with_less_protection(options):
        yield from map(eased.for_strategy, strategies)


def _with_less_protection(options: RepairOptions) -> Iterator[RepairOptions]:
    """Lift the protection of one partition, then of more and more, and last the locks of `--lock`."""
    names = list(dict.fromkeys([*reversed(options.protect), *reversed(options.freeze)]))
    lifts = [*([name] for name in names), *(names[:count] for count in range(2, len(names) + 1))]
    if options.locked:
        lifts.append([])
    for lifted in lifts:
        yield replace(
            options,
            protect=tuple(name for name in options.protect if name not in lifted),
            freeze=tuple(name for name in options.freeze if name not in lifted),
            locked=options.locked if lifted else (),
        )
    if names and options.locked:
        yield replace(options, protect=(), freeze=(), locked=())
