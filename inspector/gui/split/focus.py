"""The component on show, worked out in the viewer's thread, and what is picked in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import shown
from inspector.drawing.scene import Scene
from inspector.split.component_graph import ComponentGraph, EdgeStatus
from inspector.split.decisions import EXCLUDED
from inspector.split.explain.paths import LinkEvidence, evidence_of
from inspector.split.scenes.component import draw_component, first_leak
from inspector.split.scenes.excerpt import Excerpt
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class Picked:
    cases: Indices = field(default_factory=lambda: NO_INDICES)
    ties: Indices = field(default_factory=lambda: NO_INDICES)

    def __bool__(self) -> bool:
        return bool(len(self.cases) or len(self.ties))


@dataclass(frozen=True, eq=False)
class Focus:
    state: SplitState
    case: int  # stands for its component, which can be a part of the family
    counts: Indices  # that component's cases in each partition
    family: ComponentGraph
    standing: EdgeStatus
    excerpt: Excerpt
    scene: Scene

    @classmethod
    def of(
        cls, state: SplitState, case: int, around: Sequence[int], base: Path, last: "Focus | None"
    ) -> "Focus":
        """After an edit, the same part of a large component stays in view as in `last`."""
        if last is None or not last.family.serves(state, case):
            family, excerpt = ComponentGraph.of(state, case), None
        else:
            family, excerpt = last.family, last.excerpt
            if last.case == case and last.state.components.mixed[last.state.components.lead[case]]:
                case = _still_mixed(state, case, family)
        case, standing = remaining_case(state, case), EdgeStatus.of(state, family)
        if excerpt is None or (len(around) and not excerpt.is_whole):
            excerpt = Excerpt.of(state, family, around or first_leak(family, standing, case))
        scene = draw_component(state, excerpt, standing, base)
        return cls(state, case, state.shares(case), family, standing, excerpt, scene)

    @cached_property
    def tie_order(self) -> Indices:
        """The crossing ones first."""
        crossing = self.standing.crossing
        return np.concatenate([np.flatnonzero(crossing), np.flatnonzero(~crossing)])

    @property
    def title(self) -> str:
        lead, others = self.state.components.lead[self.case], int(self.counts.sum()) - 1
        return shown(self.state.split.id(lead), 60) + (f" and {others:,} more" if others > 0 else "")

    def ends(self, tie: int) -> list[int]:
        """A link's two cases, or a membership's one."""
        cases = self.family.cases
        return [int(cases[node]) for node in self.family.ties[tie] if node < len(cases)]

    def ties_along(self, cases: Sequence[int]) -> list[int]:
        """The drawn ties that join each case to the next, directly or through a group."""
        drawn, ties = self.excerpt.ties, []
        ends, nodes = self.family.ties[drawn], [self.family.node_of(case) for case in cases]
        for here, there in pairwise(nodes):
            at_here, at_there = (ends == here).any(axis=1), (ends == there).any(axis=1)
            groups = np.intersect1d(ends[at_here, 1], ends[at_there, 1])
            shared = np.isin(ends[:, 1], groups[groups >= len(self.family.cases)])
            ties += drawn[
                at_here & at_there if (at_here & at_there).any() else (at_here | at_there) & shared
            ].tolist()
        return ties

    def pair(self, picked: Picked) -> list[int]:
        """The cases to see side by side: those picked, or else the ends of the first crossing link."""
        cases: list[int] = picked.cases[:2].tolist()
        ties = picked.ties if len(picked.ties) else self.tie_order
        if len(cases) == 1:
            ties = self.family.ties_at(self.family.node_of(cases[0]))
        if len(cases) == 2 or not len(ties):
            return cases or [self.case]
        tie = int(ties[self.standing.crossing[ties[:1000]].argmax()])
        ends = self.ends(tie)
        if len(ends) == 1:
            others = self.family.members(self.family.ties_at(self.family.ties[tie, 1])[:1000])[1]
            others = others[others != ends[0]]
            elsewhere = self.state.partition[others] != self.state.partition[ends[0]]
            ends += others[np.argsort(~elsewhere, kind="stable")][:1].tolist()
        return list(dict.fromkeys([*cases, *ends]))

    def evidence(self, link: int) -> LinkEvidence:
        repeats = self.family.repeats(link)
        return evidence_of(self.state.split, repeats, repeats.ends[:1])[0]

    def group_name(self, group: int) -> str:
        evidence = self.state.split.evidence
        return "" if evidence is None else str(evidence.groups.names[int(self.family.groups[group])])

    def tie_name(self, tie: int) -> str:
        names = [shown(self.state.split.id(case), 60) for case in self.ends(tie)]
        if tie < self.family.link_count:
            return " – ".join(names)
        return (
            f"{names[0]} in {shown(self.group_name(self.family.ties[tie, 1] - len(self.family.cases)), 60)}"
        )

    def tie_status(self, tie: int) -> str:
        if self.standing.stands[tie]:
            return "crossing" if self.standing.crossing[tie] else ""
        return "revoked" if self.standing.revoked[tie] else "its case is excluded"

    def about_tie(self, tie: int) -> str:
        facts = str(self.evidence(tie)) if tie < self.family.link_count else "a member of the group"
        return f"{self.tie_name(tie)}\n" + "; ".join(filter(None, [self.tie_status(tie), facts]))

    def about_case(self, case: int) -> str:
        split, family = self.state.split, self.family
        ties = family.ties_at(family.node_of(case))
        groups = family.ties[ties[ties >= family.link_count][:3], 1] - len(family.cases)
        facts = [
            whereabouts(self.state, case),
            "locked" * bool(self.state.decisions.locked[case]),
            f"label {shown(label)}" if split.labels and (label := split.labels.name(case)) else "",
            *(f"group {shown(self.group_name(group))}" for group in groups),
            shown(split.paths[int(case)] or "") if split.paths is not None else "",
        ]
        return f"{shown(split.id(case), 200)}\n" + "; ".join(filter(None, facts))


def whereabouts(state: SplitState, case: int) -> str:
    names, now, first = state.split.partitions, state.partition[case], state.split.partition[case]
    here = "excluded" if now == EXCLUDED else shown(names[now], 40)
    return here if now == first else f"{here}, was {shown(names[first], 40)}"


def remaining_case(state: SplitState, case: int) -> int:
    """The case or, where it is excluded, one of its family that is not."""
    if state.partition[case] != EXCLUDED:
        return case
    family = state.family(np.array([case]))
    return int(next(iter(family[state.partition[family] != EXCLUDED]), case))


def _still_mixed(state: SplitState, case: int, family: ComponentGraph) -> int:
    """When an edit breaks a component up, the work goes on with a piece that is mixed."""
    components, lead = state.components, state.components.lead[case]
    if components.mixed[lead] or components.size[lead] == len(family.cases):
        return case
    leads = components.lead[family.cases]
    return int(next(iter(leads[components.mixed[leads]]), case))
