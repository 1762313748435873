"""What a change of partitions costs. A plan warns of it beforehand, and Finish and the report afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices, distinct
from inspector.base.words import counted, listed, quoted, shown
from inspector.data.names import Rank, rank_of
from inspector.split.model import Split
from inspector.split.state import SplitState
from inspector.split.summary import label_counts, whole_sizes
from inspector.split.verdict.headline import case_noun

NOTABLE_PERCENT = 10
_FEW_GROUPS = 10


@dataclass(frozen=True)
class Cautions:
    """Sentences, which read alike before and after the change."""

    few_groups: tuple[str, ...] = ()  # The test set's comes first.
    sizes: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    @classmethod
    def of_change(cls, state: SplitState, after: Indices) -> "Cautions":
        """`after` has each case's new partition."""
        if np.array_equal(state.partition, after):
            return cls()
        groups = few_groups(
            state.split, state.split.partitions, after, state.components.lead, state.partition
        )
        return cls(groups, _changed_sizes(state, after), _lost_labels(state, after))

    @classmethod
    def of_review(cls, state: SplitState) -> "Cautions":
        """For all moves and exclusions together. A new split has no earlier one to fall short of."""
        if state.split.metadata.draw is not None or np.array_equal(state.partition, state.split.partition):
            return cls()
        return cls.of_change(state.in_original_partitions(), state.partition)

    @property
    def texts(self) -> list[str]:
        return [*self.few_groups, *self.sizes, *self.labels]


def few_groups(
    split: Split, names: Sequence[str], partition: Indices, group: Indices, before: Indices | None = None
) -> tuple[str, ...]:
    """A score rests on the number of unrelated groups that it is measured on, which a size can hide.

    The arrays have each case's place in `names`, its component, and the place that it had.
    """
    ranks, found = [rank_of(name, split.metadata.benchmarks) for name in names], []
    for code in sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True):
        if ranks[code] is Rank.TRAINING:
            break
        members = group[partition == code]
        size, groups = len(members), len(distinct(members))
        had = 0 if before is None else len(distinct(group[before == code]))
        has_halved, are_few = 2 * groups <= had, groups < _FEW_GROUPS and 2 * groups <= size
        if groups < size and (has_halved or are_few):
            cases = f"{shown(names[code], 30)} {case_noun(split.paths, split.metadata)}"
            left = f"only {groups:,} groups" if groups > 1 else "a single group"
            fall = f", down from {had:,}" if had > groups else ""
            found.append(f"The {counted(size, cases)} end up as {left} of copies or related ones{fall}.")
    return tuple(found)


def _changed_sizes(state: SplitState, after: Indices) -> tuple[str, ...]:
    """Sizes are compared with the original's, so that several small steps cannot hide a large one."""
    split, found = state.split, []
    sizes = (whole_sizes(split, each) for each in (split.partition, state.partition, after))
    for name, first, now, size in zip(split.partitions, *sizes, strict=True):
        if size == now:
            continue
        if first == 0:
            found.append(f"{quoted(name)}, which was empty, gets {counted(size, 'case')}.")
        elif abs(size - first) * 100 > first * NOTABLE_PERCENT:
            verb, share = "grows" if size > first else "shrinks", abs(size - first) / first
            found.append(f"{quoted(name)} {verb} by {share:.1%}, from {first:,} to {counted(size, 'case')}.")
    return tuple(found)


def _lost_labels(state: SplitState, after: Indices) -> tuple[str, ...]:
    if (labels := state.split.labels) is None:
        return ()
    is_gone = (label_counts(state, state.partition) > 0) & (label_counts(state, after) == 0)
    is_gone &= whole_sizes(state.split, after) > 0
    found = []
    for partition in np.flatnonzero(is_gone.any(axis=0)):
        gone = np.flatnonzero(is_gone[:, partition])
        names = listed(labels.names.gather(gone[:5]).to_list(), total=len(gone))
        noun = "label" if len(gone) == 1 else "labels"
        found.append(f"{quoted(state.split.partitions[partition])} loses the {noun} {names}.")
    return tuple(found)
