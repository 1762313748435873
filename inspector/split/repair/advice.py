"""Which plan to recommend. `keep-test` is the usual choice, unless it would cost most of the training set."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from inspector.base.progress import Progress, silent
from inspector.base.spelling import command
from inspector.base.words import counted
from inspector.data.names import Rank, rank_of
from inspector.split.repair.options import FEWEST_DROPS, FEWEST_MOVES, KEEP_SIZES, KEEP_TEST, RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import plan_repair
from inspector.split.state import SplitState

_ALTERNATIVES = (FEWEST_MOVES, KEEP_SIZES, FEWEST_DROPS)
_MAX_SECONDS = 20.0  # for advice that nobody asked for


@dataclass(frozen=True, eq=False)
class Recommendation:
    plan: Plan
    reason: str  # one sentence
    lossless: Plan | None = None  # It changes the test set, and spares the many cases that `plan` excludes.

    @property
    def catch(self) -> str:
        """A sentence if the plan leaves little to evaluate on."""
        return "".join(f"But t{warning[1:]}" for warning in self.plan.few_groups[:1])


def recommend(outcomes: Iterable[Plan | NoPlan]) -> Recommendation | None:
    """The plan to lead with, among these and their nearest plans. None if there is no plan to choose.

    A plan that lifts a protection or a lock is never recommended.
    """
    outcomes = list(outcomes)
    default = next((each for each in outcomes if each.options.strategy == KEEP_TEST), None)
    if isinstance(default, Plan) and not _takes_most_of_training(default):
        reason = f"It leaves the test set as it is, so that scores stay comparable, and {default.headline}."
        return Recommendation(default, reason, _lossless(outcomes) if default.warnings else None)
    if (best := _keeps_most(outcomes)) is None:
        return None
    reason = f"It keeps the most of your data, and {best.headline}"
    if isinstance(default, Plan) and best is not default:
        lost, size = _training_loss(default)
        reason += f", while keeping the test set would exclude {lost:,} of the {size:,} training cases"
    return Recommendation(best, f"{reason}.")


def advised_lines(state: SplitState, outcome: Plan | NoPlan, progress: Progress = silent) -> list[str]:
    """The outcome as text. If `keep-test` has no plan or takes over half of training, the text starts with
    that, and with the plan that keeps most.
    """
    options, lines = outcome.options, outcome.lines()
    if options.strategy != KEEP_TEST or (isinstance(outcome, Plan) and not _takes_most_of_training(outcome)):
        return lines
    if state.split.metadata.benchmarks:  # nothing may move into a benchmark, so no other plan keeps more
        return lines
    best = _best_alternative(state, outcome, progress)
    if isinstance(outcome, NoPlan):
        warnings = [f"Warning: {warning}" for warning in best.warnings] if best else []
        return lines if best is None else [lines[0], *_offer(best, options), "", *best.lines(), *warnings]
    lost, size = _training_loss(outcome)
    problem = f"{KEEP_TEST} excludes most of the training set: {lost:,} of {counted(size, 'case')}."
    if best is None or best is outcome:
        return [
            problem,
            f"No other strategy keeps more. To divide the data afresh, use {command('split')}.",
            "",
            *lines,
        ]
    return [problem, *_offer(best, options), "", *lines]


def _best_alternative(state: SplitState, outcome: Plan | NoPlan, progress: Progress) -> Plan | None:
    options = outcome.options
    deadline, tried = time.monotonic() + min(options.time_limit, _MAX_SECONDS), [outcome]
    for strategy in _ALTERNATIVES:
        asked = replace(options.for_strategy(strategy), time_limit=max(deadline - time.monotonic(), 0))
        tried.append(plan_repair(state, asked, progress))
        if (best := _keeps_most(tried)) and not _guts_a_partition(best) and best.excluded == best.duplicates:
            break
    return _keeps_most(tried)


def _offer(best: Plan, asked: RepairOptions) -> list[str]:
    sizes, wanted = (
        " / ".join(f"{size:,}" for size in best.sizes),
        replace(best.options, time_limit=asked.time_limit),
    )
    return [
        f"The plan that keeps most is {wanted.strategy}: it {best.headline}, for the sizes {sizes}.",
        *best.few_groups,
        f"To get it, use {command('repair')} with {wanted.mentions()}",
    ]


def _keeps_most(outcomes: Sequence[Plan | NoPlan]) -> Plan | None:
    """A plan that leaves every partition at least half its size comes first, then fewer exclusions."""
    plans = [
        plan
        for each in outcomes
        if (plan := each if isinstance(each, Plan) else each.nearest)
        and plan.options.strategy in (KEEP_TEST, *_ALTERNATIVES)
        and plan.options.constraints == each.options.constraints
    ]
    return min(
        plans,
        key=lambda plan: (_guts_a_partition(plan), plan.excluded - plan.duplicates, plan.moved),
        default=None,
    )


def _lossless(outcomes: Sequence[Plan | NoPlan]) -> Plan | None:
    """The plan that keeps most, if it excludes nothing for the leaks and has no warning."""
    best = _keeps_most(outcomes)
    return best if best and best.excluded == best.duplicates and not best.warnings else None


def _guts_a_partition(plan: Plan) -> bool:
    """Excluding duplicates was asked for, and shrinks all partitions, so that part is not held against it."""
    left = 1 - plan.duplicates / max(sum(plan.sizes_before), 1)
    return any(2 * after < before * left for before, after in zip(plan.sizes_before, plan.sizes, strict=True))


def _training_loss(plan: Plan) -> tuple[int, int]:
    """How many training cases it excludes, and how many there are."""
    training = [
        code
        for code, name in enumerate(plan.partitions)
        if rank_of(name) is Rank.TRAINING and name not in plan.frozen
    ]
    return sum(plan.dropped[code] for code in training), sum(plan.sizes_before[code] for code in training)


def _takes_most_of_training(plan: Plan) -> bool:
    lost, size = _training_loss(plan)
    return 2 * lost > size
