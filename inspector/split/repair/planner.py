"""From a split and options to a plan, or to the reason for none and the nearest that exists."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from inspector.base.progress import Progress, silent
from inspector.split.repair.drops import fewest_drops
from inspector.split.repair.moves import fewest_moves, into
from inspector.split.repair.options import (
    FEWEST_DROPS,
    FEWEST_MOVES,
    INTO,
    KEEP_SIZES,
    NO_REPAIR,
    RepairOptions,
)
from inspector.split.repair.plan import NoPlan, Plan, plan_of
from inspector.split.repair.problem import Obstacle, Problem, Solution, check_options
from inspector.split.repair.sizes import keep_sizes
from inspector.split.state import SplitState

_SOLVERS: dict[str, Callable[[Problem], Solution | Obstacle]] = {
    FEWEST_MOVES: fewest_moves,
    KEEP_SIZES: keep_sizes,
    FEWEST_DROPS: fewest_drops,
    INTO: into,
    NO_REPAIR: lambda problem: Solution(problem.state.partition),
}
# Kept back from the time limit for writing the plan out.
_SECONDS_A_CASE = 1e-6


def plan_repair(state: SplitState, options: RepairOptions, progress: Progress = silent) -> Plan | NoPlan:
    """Raises InputError for options that make no sense."""
    deadline = time.monotonic() + options.time_limit - len(state.split) * _SECONDS_A_CASE
    check_options(state.split, options)
    progress(f"Planning {options.strategy}")
    problem = Problem(state, options, deadline)
    outcome = _SOLVERS[options.strategy](problem)
    if isinstance(outcome, Solution):
        return plan_of(problem, outcome)
    progress("Looking for the nearest plan")
    return NoPlan(options, outcome.reason, outcome.proved, _nearest(problem, outcome))


def _nearest(problem: Problem, obstacle: Obstacle) -> Plan | None:
    for options in _concessions(problem.options, obstacle):
        eased = replace(problem, options=options)
        outcome = _SOLVERS[options.strategy](eased)
        if isinstance(outcome, Obstacle) and outcome.tolerance is not None:
            eased = replace(problem, options=replace(options, tolerance=outcome.tolerance))
            outcome = _SOLVERS[options.strategy](eased)
        if isinstance(outcome, Solution):
            return plan_of(eased, outcome)
    return None


def _concessions(options: RepairOptions, obstacle: Obstacle) -> Iterator[RepairOptions]:
    """The least first. What the reviewer has protected outweighs the choice of strategy."""
    if obstacle.tolerance is not None:
        yield replace(options, tolerance=obstacle.tolerance)
    strategies = list(dict.fromkeys([options.strategy, FEWEST_MOVES, FEWEST_DROPS]))
    yield from map(options.for_strategy, strategies[1:])
    for eased in _with_less_protection(options):
        yield from map(eased.for_strategy, strategies)


def _with_less_protection(options: RepairOptions) -> Iterator[RepairOptions]:
    """Without one partition's, then without more and more, and last without the listed locks."""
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
