"""A data set under review: what was found, and which instances are accepted or rejected."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from inspector.base.errors import MisfitError
from inspector.base.words import counted
from inspector.picture_tasks.records.summary import InstanceSummary
from inspector.picture_tasks.review.snapshot import Snapshot

Judgement: TypeAlias = Literal["unreviewed", "accepted", "rejected"]
JUDGEMENTS: tuple[Judgement, ...] = ("unreviewed", "accepted", "rejected")


class Decision(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Instances are named by index as well as id, since a broken record may lack an id or repeat one."""

    before: Judgement = msgspec.field(name="from")
    to: Judgement
    indices: list[int]
    ids: list[str]


class DegreeChange(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """No instance is named twice."""

    decisions: list[Decision]

    def __bool__(self) -> bool:
        return bool(self.decisions)

    def inverse(self) -> "DegreeChange":
        return DegreeChange([Decision(d.to, d.before, d.indices, d.ids) for d in self.decisions])

    def describe(self) -> str:
        parts = []
        for judgement, verb in zip(JUDGEMENTS, ("reopened", "accepted", "rejected"), strict=True):
            if indices := [index for d in self.decisions if d.to == judgement for index in d.indices]:
                what = f"instance {indices[0]}" if len(indices) == 1 else counted(len(indices), "instance")
                parts.append(f"{verb} {what}")
        return (", ".join(parts) or "changed nothing").capitalize()


@dataclass(frozen=True, eq=False)
class DegreeState:
    """An instance's position is its place in `instances`. Its index is its line in the data set."""

    snapshot: Snapshot
    judgements: NDArray[np.uint8]  # for each position, an index in JUDGEMENTS

    @classmethod
    def unreviewed(cls, snapshot: Snapshot) -> "DegreeState":
        return cls(snapshot, np.zeros(len(snapshot.audit.instances), np.uint8))

    @property
    def instances(self) -> tuple[InstanceSummary, ...]:
        return self.snapshot.audit.instances

    def judgement(self, position: int) -> Judgement:
        return JUDGEMENTS[int(self.judgements[position])]

    def having(self, judgement: Judgement) -> NDArray[np.bool_]:
        return np.asarray(self.judgements == JUDGEMENTS.index(judgement))

    def count(self, judgement: Judgement) -> int:
        return int(self.having(judgement).sum())

    def position_of(self, index: int) -> int | None:
        position = bisect_left(self.instances, index, key=lambda instance: instance.index)
        is_there = position < len(self.instances) and self.instances[position].index == index
        return position if is_there else None

    @cached_property
    def errors_kept(self) -> NDArray[np.bool_]:
        return np.equal(self.snapshot.severities, "error") & ~self.having("rejected")

    @cached_property
    def _warned(self) -> NDArray[np.bool_]:
        return np.equal(self.snapshot.severities, "warning") & self.having("unreviewed")

    @cached_property
    def warnings_open(self) -> NDArray[np.bool_]:
        return self._warned & ~self.snapshot.skipped

    @cached_property
    def skipped_kept(self) -> NDArray[np.bool_]:
        return self.snapshot.skipped & ~self.having("rejected") & ~self.errors_kept

    @property
    def valid(self) -> bool:
        return not self.errors_kept.any() and not self.skipped_kept.any()

    @property
    def keeps_nothing(self) -> bool:
        return not self.snapshot.audit.unlisted and self.count("rejected") == len(self.instances)

    @property
    def rejected_indices(self) -> set[int]:
        return {self.instances[position].index for position in np.flatnonzero(self.having("rejected"))}

    def after(self, changes: Sequence[DegreeChange]) -> "DegreeState":
        judgements = self.judgements.copy()
        for number, change in enumerate(changes):
            for decision in change.decisions:
                if len(decision.indices) != len(decision.ids):
                    raise MisfitError(number, "Its lists of indices and ids differ in length.")
                for index, name in zip(decision.indices, decision.ids, strict=True):
                    position = self.position_of(index)
                    if position is None or self.instances[position].id != name:
                        raise MisfitError(number, f"Index {index} is not the instance that it names.")
                    if JUDGEMENTS[int(judgements[position])] != decision.before:
                        raise MisfitError(number, f"Instance {index} is not {decision.before}.")
                    judgements[position] = JUDGEMENTS.index(decision.to)
        return replace(self, judgements=judgements)

    def change_to(self, positions: Iterable[int], judgement: Judgement) -> DegreeChange:
        """The change that gives these instances the judgement."""
        groups: dict[Judgement, list[InstanceSummary]] = {}
        for position in sorted(set(positions)):
            if (before := self.judgement(position)) != judgement:
                groups.setdefault(before, []).append(self.instances[position])
        return DegreeChange(
            [
                Decision(before, judgement, [each.index for each in group], [each.id for each in group])
                for before, group in groups.items()
            ]
        )

    def rejected_by(self, strategy: str) -> list[int]:
        """The positions that a strategy rejects. A skipped instance counts as warned unless accepted."""
        chosen = self.errors_kept | self._warned if strategy == "reject-warnings" else self.errors_kept
        return np.flatnonzero(chosen).tolist()


def carry_judgements(earlier: DegreeState, state: DegreeState) -> tuple[DegreeChange, list[str], list[int]]:
    """Repeats an earlier review's judgements, matching instances by id.

    Returns the change, a sentence for each judgement that no longer applies, and the newly flagged positions.
    """
    positions = defaultdict(list)
    for position, instance in enumerate(state.instances):
        if instance.id:
            positions[instance.id].append(position)
    judgements: dict[int, Judgement] = {}
    stale, known = [], set()
    for before, instance in enumerate(earlier.instances):
        judgement, matches = earlier.judgement(before), positions.get(instance.id, [])
        if not matches and judgement != "unreviewed":
            stale.append(f"Instance {instance.index} was {judgement}, and is not in this data set.")
        for position in matches:
            # An id does not cover the trace record or the files, so the same instance can have broken since.
            broke = state.instances[position].severity == "error" and instance.severity != "error"
            if instance.flagged and not broke:
                known.add(position)
            if broke and judgement == "accepted":
                stale.append(f"Instance {instance.index} was accepted, and now has an error.")
            elif judgement != "unreviewed" and state.judgement(position) not in ("unreviewed", judgement):
                stale.append(
                    f"Instance {instance.index} was {judgement}, and this review has decided otherwise."
                )
            elif judgement != "unreviewed":
                judgements[position] = judgement
    decisions = []
    for judgement in sorted(set(judgements.values())):
        decisions += state.change_to(
            [at for at in judgements if judgements[at] == judgement], judgement
        ).decisions
    new = [at for at, instance in enumerate(state.instances) if instance.flagged and at not in known]
    return DegreeChange(decisions), stale, new
