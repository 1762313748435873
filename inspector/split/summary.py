"""The figures and the verdict of a split under review, for the window, the commands and the report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.verdict import Verdict
from inspector.base.words import counted, shown
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.model import Split
from inspector.split.state import SplitState
from inspector.split.verdict.assessment import Assessment
from inspector.split.verdict.headline import LeakedShare, leaked_share


@dataclass(frozen=True)
class SplitSummary:
    components: int
    mixed: int
    crossing: int
    sizes: tuple[int, ...]
    affected: tuple[int, ...]  # each partition's cases in mixed components
    moved: int
    excluded: int
    revoked: int  # links and memberships
    declared: int
    relabelled: int
    left_out: int
    assessment: Assessment
    share: LeakedShare

    @property
    def headline(self) -> str:
        """Such as `117 of 118 test pictures leak (99%)`, or `No leak found`."""
        return str(self.share) if self.mixed else self.assessment.headline(self.share)

    @property
    def verdict(self) -> Verdict:
        """Its text is such as `no leak found after 12 moves; 5 links left out at import`."""
        headline = self.assessment.headline(self.share)
        text = headline[0].lower() + headline[1:] + self.decisions
        return Verdict(
            self.assessment.status(self.mixed > 0), text, self.assessment.basis, self.assessment.hole_texts
        )

    def detail(self, partitions: Sequence[str]) -> str:
        """What to add to the headline: the leaked cases of each partition, and the decisions so far."""
        if not self.mixed:
            return f"No link joins two partitions{self.decisions}"
        leaked = (
            f"{count:,} in {shown(name, 30)}" for name, count in zip(partitions, self.affected, strict=True)
        )
        return f"Leaked cases: {', '.join(leaked)}{self.decisions}"

    @property
    def decisions(self) -> str:
        """The end of a sentence, such as ` after 12 moves`. It is empty if nothing was decided."""
        edits = [
            counted(count, noun)
            for count, noun in (
                (self.moved, "move"),
                (self.excluded, "exclusion"),
                (self.revoked, "revoked link"),
                (self.declared, "declared link"),
                (self.relabelled, "new label"),
            )
            if count
        ]
        text = f" after {', '.join(edits)}" if edits else ""
        if self.left_out:
            text += f"; {counted(self.left_out, 'link')} left out at import"
        return text


def summarise(state: SplitState) -> SplitSummary:
    split, components, decisions = state.split, state.components, state.decisions
    excluded = int(np.count_nonzero(state.partition == EXCLUDED))
    is_leaked = components.mixed.take(components.lead)
    sizes = tuple(whole_sizes(split, state.partition).tolist())
    affected = tuple(partition_sizes(split, np.compress(is_leaked, state.partition)).tolist())
    return SplitSummary(
        components=int(np.count_nonzero(components.size)),
        mixed=components.mixed_count,
        crossing=int(components.crossing.sum()),
        sizes=sizes,
        affected=affected,
        moved=int(np.count_nonzero(state.partition != split.partition)) - excluded,
        excluded=excluded,
        revoked=len(decisions.revoked) + len(decisions.left),
        declared=len(decisions.declared),
        relabelled=len(decisions.relabelled(split)),
        left_out=split.metadata.links_left_out,
        assessment=state.assessment,
        share=leaked_share(
            split.partitions, state.partition, components.lead, is_leaked, split.paths, split.metadata
        ),
    )


def partition_sizes(split: Split, partition: Indices) -> Indices:
    """The cases in each partition, for the whole `partition` column or a part of it."""
    return np.bincount(partition + 1, minlength=len(split.partitions) + 1)[1:]


def whole_sizes(split: Split, partition: Indices) -> Indices:
    """The same with those documents of a corpus that have no hit, and so are no cases."""
    against = split.metadata.against
    unlisted = [against.unlisted(name) if against else 0 for name in split.partitions]
    return partition_sizes(split, partition) + np.array(unlisted, np.int64)


def label_counts(state: SplitState, partition: Indices) -> Indices:
    """A row for each label, as the state has them, and a column for each partition."""
    width, labels = len(state.split.partitions), state.labels
    if labels is None:
        return np.zeros((0, width), np.int64)
    counted_cases = (labels.codes != NONE) & (partition != EXCLUDED)
    cells = labels.codes[counted_cases].astype(np.int64) * width + partition[counted_cases]
    return np.bincount(cells, minlength=len(labels.names) * width).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class LabelLeaks:
    """For each label: its cases in some partitions, and how many of those leak."""

    sizes: Indices
    leaked: Indices

    @classmethod
    def of(cls, state: SplitState, partitions: Sequence[int]) -> "LabelLeaks":
        in_leaks = np.where(state.components.mixed[state.components.lead], state.partition, EXCLUDED)
        sizes, leaked = (
            label_counts(state, each)[:, list(partitions)].sum(axis=1) for each in (state.partition, in_leaks)
        )
        return cls(sizes, leaked)

    def worst_first(self) -> Indices:
        """The labels that have a case there, those with most leaked cases first."""
        order = np.argsort(-self.leaked, kind="stable")
        return np.compress(self.sizes[order] > 0, order)


def leak_matrix(state: SplitState, max_partitions: int) -> Indices:
    """At [a, b], how many cases of partition a share a component with some case of partition b.

    For the first `max_partitions` partitions.
    """
    width, lead = min(len(state.split.partitions), max_partitions), state.components.lead
    cases = np.flatnonzero(state.components.mixed[lead] & (state.partition < width))
    lead, partition = lead[cases], state.partition[cases]
    matrix = np.zeros((width, width), np.int64)
    for code in range(width):
        reached = np.zeros(len(state.split), bool)
        reached[lead[partition == code]] = True
        matrix[:, code] = np.bincount(partition[reached[lead]], minlength=width)
    np.fill_diagonal(matrix, 0)
    return matrix
