"""A repair plan: what it changes, what it leaves, and how far it may be from the best."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted, shown
from inspector.data.names import rank_of
from inspector.split.cautions import NOTABLE_PERCENT, Cautions
from inspector.split.edits.actions import assign
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.dedupe import deduplicated
from inspector.split.repair.options import KEEP_TEST, RepairOptions
from inspector.split.repair.problem import Problem, Solution, evaluation_partitions, frozen_partitions
from inspector.split.state import SplitState
from inspector.split.summary import label_counts, partition_sizes, whole_sizes

_FEW_CASES = 10  # A smaller loss of a label is not worth a sentence.
_MAX_LINES = 20


@dataclass(frozen=True)
class LabelShift:
    """One label's share of one partition's labelled cases, before and after."""

    label: str
    partition: str
    before: float
    after: float

    @property
    def points(self) -> float:
        return abs(self.after - self.before) * 100

    def __str__(self) -> str:
        shares = f"from {self.before:.1%} to {self.after:.1%}"
        return f"{quoted(self.label)} goes {shares} of {quoted(self.partition)}"


@dataclass(frozen=True, eq=False)
class Plan:
    options: RepairOptions
    partition: Indices  # for each case, afterwards; EXCLUDED for one that is out
    change: SplitChange
    moved: int
    excluded: int
    partitions: tuple[str, ...]
    sizes_before: tuple[int, ...]
    sizes: tuple[int, ...]
    moved_out: tuple[int, ...]  # of each partition
    dropped: tuple[int, ...]  # from each partition
    labels: Indices  # afterwards: a row for each label and a column for each partition
    label_shift: LabelShift | None  # the largest; None when no share changes
    label_loss: str  # a sentence on the label that loses the largest part of its cases in a partition, if any
    duplicates: int  # of the excluded: those that go for `dedupe`
    for_leaks: int  # the cases that the strategy itself changes, which the bound is about
    optimal: bool
    bound: int | None  # no plan under these options changes fewer cases; None where nothing is minimised
    warnings: tuple[str, ...]
    few_groups: tuple[str, ...]  # those of the warnings that advice must repeat, the test set's first
    frozen: tuple[str, ...]
    evaluation: tuple[str, ...]  # the test sets by their names or, where there is none, the validation sets
    benchmarks: tuple[str, ...]

    @property
    def gap(self) -> int | None:
        """How many cases a better plan could spare, at most."""
        return None if self.bound is None else self.for_leaks - self.bound

    def lost(self, partition: int) -> int:
        """How many cases leave it, which its size does not show if as many enter."""
        return self.moved_out[partition] + self.dropped[partition]

    def gained(self, partition: int) -> int:
        return self.sizes[partition] - self.sizes_before[partition] + self.lost(partition)

    def swaps(self, partition: int) -> bool:
        """Whether cases leave it, and at least as many enter."""
        return 0 < self.lost(partition) <= self.gained(partition)

    @property
    def hardest_hit(self) -> int | None:
        """The partition that loses the largest share of its cases."""
        losers = [partition for partition in range(len(self.partitions)) if self.lost(partition)]
        return max(losers, key=lambda at: self.lost(at) / self.sizes_before[at], default=None)

    @property
    def largest_loss(self) -> str:
        """What the plan does to that partition, as words to follow "It". They are empty if no case leaves."""
        if (hit := self.hardest_hit) is None:
            return ""
        part = f"{self.lost(hit):,} of the {counted(self.sizes_before[hit], 'case')}"
        name = quoted(self.partitions[hit], 30)
        if self.swaps(hit):
            return f"swaps {part} of {name} for others"
        if self.gained(hit):
            return f"replaces {part} of {name} with {counted(self.gained(hit), 'other')}"
        return f"takes {part} out of {name}"

    @property
    def headline(self) -> str:
        steps = ("moves", self.moved), ("excludes", self.excluded)
        text = " and ".join(f"{verb} {counted(count, 'case')}" for verb, count in steps if count)
        if self.duplicates:
            text += f", {self.duplicates:,} as duplicates within a partition"
        return text or "changes nothing"

    @property
    def proof(self) -> str:
        return (
            f"For the leaks alone: {self._proof[0].lower()}{self._proof[1:]}"
            if self.duplicates
            else self._proof
        )

    @property
    def _proof(self) -> str:
        if self.bound is None:
            return "This strategy does not look for the smallest change."
        if self.optimal and self.options.strategy == KEEP_TEST:
            return "Of two linked cases, training gives way to validation, and validation to test."
        if self.optimal:
            return "Proved optimal: no plan under these options changes fewer cases."
        if not self.gap:
            return "No plan changes fewer cases, but the time limit came before the ties were settled."
        return (
            f"This is the best plan found within the time limit. Any plan changes at least "
            f"{counted(self.bound, 'case')}, a gap of {self.gap:,}."
        )

    @property
    def frozen_lines(self) -> list[str]:
        if not self.frozen:
            return []
        if self.options.freeze:
            return [f"It froze {listed(self.frozen)}, as asked."]
        if self.frozen[0] in self.benchmarks:
            return [f"It froze {listed(self.frozen)}, which the data set was scanned against."]
        named = f"named as a {rank_of(self.frozen[0]).name.lower()} set"
        return [
            f"It froze {listed(self.frozen)}, which {'is' if len(self.frozen) == 1 else 'are each'} {named}."
        ]

    @property
    def evaluation_lines(self) -> list[str]:
        return [
            f"Of the {counted(self.sizes_before[code], 'case')} of {quoted(name)}, "
            f"{self.lost(code):,} leave, and {self.gained(code):,} enter."
            for code, name in enumerate(self.partitions)
            if name in self.evaluation
        ]

    def lines(self) -> list[str]:
        """The plan as text, apart from its warnings."""
        routes = [
            f"  {counted(len(move.ids), 'case')} "
            + (f"excluded from {shown(move.source or '')}" if move.to is None else "")
            + (f"from {shown(move.source or '')} to {shown(move.to)}" if move.to is not None else "")
            + f": {listed(move.ids, 3)}"
            for move in self.change.moves
        ]
        sizes = [
            f"  {shown(name)}: {before:,} -> {after:,} ({after - before:+,})"
            if after != before
            else f"  {shown(name)}: {after:,} (unchanged)"
            for name, before, after in zip(self.partitions, self.sizes_before, self.sizes, strict=True)
        ]
        return [
            f"{self.options.strategy} {self.headline}.",
            *_cut(routes),
            *self.frozen_lines,
            *_cut(self.evaluation_lines),
            "Sizes:",
            *_cut(sizes),
            self.proof,
        ]


@dataclass(frozen=True, eq=False)
class NoPlan:
    """Why there is no plan under `options`."""

    options: RepairOptions
    headline: str
    reason: str
    nearest: Plan | None
    remedy: str  # what the reviewer can do, for when there is no nearest plan

    def lines(self) -> list[str]:
        lines = [f"{self.headline}. {self.reason}"]
        if self.nearest is None:
            return [*lines, self.remedy]
        flags = self.nearest.options.mentions()
        if self.options.locked and not self.nearest.options.locked:
            flags += f", without {option('lock')}"
        warnings = [f"Warning: {warning}" for warning in self.nearest.warnings]
        return [*lines, f"The nearest plan that exists: {flags}", *self.nearest.lines(), *warnings]


def plan_of(problem: Problem, solution: Solution) -> Plan:
    deduped = deduplicated(problem, solution.partition)
    state, after = problem.state, deduped.partition
    for_leaks = int(np.count_nonzero(solution.partition != state.partition))
    changed = np.flatnonzero(after != state.partition)
    out = after[changed] == EXCLUDED
    moved_out, dropped = (partition_sizes(state.split, state.partition[changed[how]]) for how in (~out, out))
    before, sizes = (whole_sizes(state.split, column) for column in (state.partition, after))
    labels_before, labels = (label_counts(state, column) for column in (state.partition, after))
    cautions = Cautions.of_change(state, after)
    warnings = cautions.texts
    if deduped.held:
        warnings.append(f"{deduped.held:,} locked or protected cases stay, though they duplicate each other.")
    return Plan(
        options=problem.options,
        partition=after,
        change=assign(state, changed, after[changed]),
        moved=int(moved_out.sum()),
        excluded=int(dropped.sum()),
        partitions=state.split.partitions,
        sizes_before=tuple(before.tolist()),
        sizes=tuple(sizes.tolist()),
        moved_out=tuple(moved_out.tolist()),
        dropped=tuple(dropped.tolist()),
        labels=labels,
        label_shift=_label_shift(state, labels_before, labels),
        label_loss=_label_loss(state, labels_before, labels),
        duplicates=deduped.excluded,
        for_leaks=for_leaks,
        benchmarks=tuple(state.split.metadata.benchmarks),
        optimal=solution.settled and solution.bound == for_leaks,
        bound=solution.bound,
        warnings=tuple(_cut(warnings)),
        few_groups=cautions.few_groups,
        frozen=frozen_partitions(state.split, problem.options),
        evaluation=evaluation_partitions(state.split),
    )


def _label_shift(state: SplitState, before: Indices, after: Indices) -> LabelShift | None:
    first, last = (counts / np.maximum(counts.sum(axis=0), 1) for counts in (before, after))
    shift = np.abs(last - first)
    if state.split.labels is None or not shift.any():
        return None
    label, partition = divmod(int(shift.argmax()), shift.shape[1])
    shares = float(first[label, partition]), float(last[label, partition])
    return LabelShift(state.split.labels.names[label], state.split.partitions[partition], *shares)


def _label_loss(state: SplitState, before: Indices, after: Indices) -> str:
    """A rare label can lose much while no share shifts by many points."""
    lost = np.where(before - after >= _FEW_CASES, 1 - after / np.maximum(before, 1), 0)
    if state.split.labels is None or lost.max(initial=0) * 100 <= NOTABLE_PERCENT:
        return ""
    at = label, partition = divmod(int(lost.argmax()), lost.shape[1])
    name, place = quoted(state.split.labels.names[label]), quoted(state.split.partitions[partition])
    return f"{name} loses most: it goes from {before[at]:,} to {counted(int(after[at]), 'case')} in {place}."


def _cut(lines: list[str]) -> list[str]:
    if len(lines) <= _MAX_LINES:
        return lines
    return [*lines[:_MAX_LINES], f"… and {len(lines) - _MAX_LINES:,} more."]
