"""What every strategy is given, and what it gives back."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices
from inspector.base.codes import NONE
from inspector.base.errors import MAX_FAULTS, Fault, InputError
from inspector.base.near_miss import near_misses
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.names import Rank, rank_of
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.model import Split
from inspector.split.repair.options import FEWEST_MOVES, INTO, KEEP_SIZES, KEEP_TEST, RepairOptions
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes

NONE_EXISTS = "No plan exists"
NONE_IN_TIME = "No plan was found within the time limit"
NONE_SAFE = "No plan is offered"


@dataclass(frozen=True, eq=False)
class Solution:
    partition: Indices
    bound: int | None = None  # no plan changes fewer cases; None where nothing is minimised
    settled: bool = True  # false if the time ran out while choosing among equal plans


@dataclass(frozen=True)
class Obstacle:
    """Why a strategy has no plan."""

    reason: str
    headline: str = NONE_EXISTS
    tolerance: int | None = None  # a wider one, under which the sizes can be kept


@dataclass(frozen=True, eq=False)
class Problem:
    state: SplitState
    options: RepairOptions
    deadline: float  # by time.monotonic

    @cached_property
    def frozen(self) -> Flags:
        """For each partition: nothing may enter it."""
        return self._among(frozen_partitions(self.state.split, self.options))

    @cached_property
    def pinned(self) -> Flags:
        """For each case: it may be neither moved nor excluded."""
        partition = self.state.partition
        pinned = (self.frozen | self._among(self.options.protect))[partition] | self.state.decisions.locked
        pinned[self.state.split.cases_of(self.options.locked)] = True
        pinned[partition == EXCLUDED] = False
        return pinned

    @cached_property
    def original(self) -> Indices:
        """The original's partitions, less what the review has excluded: the sizes that a plan aims for."""
        return np.where(self.state.partition == EXCLUDED, EXCLUDED, self.state.split.partition)

    def halfway(self) -> float:
        return (time.monotonic() + self.deadline) / 2

    def name(self, partition: int) -> str:
        return quoted(self.state.split.partitions[partition])

    def held(self, case: int) -> str:
        """Why a pinned case stays, such as `"A" is locked in "test"`."""
        partition = int(self.state.partition[case])
        protected = self.state.split.partitions[partition] in self.options.protect
        how = "frozen" if self.frozen[partition] else "protected" if protected else "locked"
        return f"{quoted(self.state.split.id(case))} is {how} in {self.name(partition)}"

    def _among(self, names: tuple[str, ...]) -> Flags:
        return np.array([name in names for name in self.state.split.partitions])


def evaluation_partitions(split: Split) -> tuple[str, ...]:
    """The test sets or, if there are none, the validation sets. Folds have neither."""
    sizes = partition_sizes(split, split.partition)
    ranks = {
        name: rank_of(name, split.metadata.benchmarks)
        for name, size in zip(split.partitions, sizes, strict=True)
        if size
    }
    highest = max(ranks.values(), default=Rank.TRAINING)
    return tuple(name for name, rank in ranks.items() if rank == highest != Rank.TRAINING)


def frozen_partitions(split: Split, options: RepairOptions) -> tuple[str, ...]:
    """The partitions that no case may leave or enter."""
    asked = options.freeze or (evaluation_partitions(split) if options.strategy == KEEP_TEST else ())
    return tuple(
        dict.fromkeys([*asked, *(name for name in split.metadata.benchmarks if name in split.partitions)])
    )


def settled_options(split: Split, options: RepairOptions) -> RepairOptions:
    """The options with the default strategy filled in. Raises InputError for options that make no sense."""
    default = KEEP_TEST if options.freeze or evaluation_partitions(split) else FEWEST_MOVES
    options = replace(options, strategy=options.strategy or default)
    _check_options(split, options)
    return options


def has_labels(split: Split) -> bool:
    """Whether any case has a label."""
    return split.labels is not None and len(split.labels.names) > 0


def unlocked_moves(state: SplitState) -> Indices:
    """The cases that the review has moved and that a plan may move again. It never brings one back in."""
    moved = (state.partition != state.split.partition) & (state.partition != EXCLUDED)
    return np.flatnonzero(moved & ~state.decisions.locked)


def _check_options(split: Split, options: RepairOptions) -> None:
    """Raises InputError with every option that makes no sense for this split."""
    faults = [*_misused(split, options), *_unknown_partitions(split, options)]
    unknown = [options.locked[at] for at in np.flatnonzero(split.cases_of(options.locked) == NONE)]
    total = len(faults) + len(unknown)
    if unknown:
        hints = near_misses(unknown[:MAX_FAULTS], split.ids)
        faults += [
            Fault(
                option("lock"),
                f"{quoted(name)} is not the id of a case.",
                hints.get(name, "List one id a line."),
            )
            for name in unknown[:MAX_FAULTS]
        ]
    if faults:
        raise InputError("", faults, total)


def _misused(split: Split, options: RepairOptions) -> list[Fault]:
    sized, limit = options.strategy == KEEP_SIZES, options.time_limit
    only_sized = f"It applies only to the strategy {KEEP_SIZES}.", f"Add {option('strategy', KEEP_SIZES)}."
    only_into = f"It applies only to the strategy {INTO}.", f"Add {option('strategy', INTO)}."
    no_labels = "No case has a label.", f"Import the split with {option('label')}, or leave this out."
    no_target = f"The strategy {INTO} needs a partition.", f"Add {option('into', 'PARTITION')}."
    no_time = f"{limit:g} is not a length of time.", "Give seconds, 0 or more."
    rules = [
        (options.tolerance < 0, "tolerance", ("It is negative.", "Give a number of cases, 0 or more.")),
        (options.tolerance > 0 and not sized, "tolerance", only_sized),
        (options.balance and not sized, "balance", only_sized),
        (options.balance and not has_labels(split), "balance", no_labels),
        (options.into is not None and options.strategy != INTO, "into", only_into),
        (options.into is None and options.strategy == INTO, "strategy", no_target),
        (not math.isfinite(limit) or limit < 0, "time-limit", no_time),
    ]
    return [Fault(option(name), *words) for broken, name, words in rules if broken]


def _unknown_partitions(split: Split, options: RepairOptions) -> list[Fault]:
    into = () if options.into is None else (options.into,)
    named = (option("into"), into), (option("protect"), options.protect), (option("freeze"), options.freeze)
    unknown = [(flag, name) for flag, names in named for name in names if name not in split.partitions]
    if not unknown:
        return []
    hints = near_misses([name for _, name in unknown], pl.Series(split.partitions))
    choices = f"Use one of {listed(split.partitions)}."
    return [
        Fault(flag, f"{quoted(name)} is not a partition.", hints.get(name, choices)) for flag, name in unknown
    ]
