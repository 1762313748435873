"""The component that the graph shows, and what is selected in it. It is computed in the background."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from inspector.base.arrays import NO_INDICES, Flags, Indices
from inspector.base.words import shown
from inspector.drawing.scene import Scene
from inspector.split.component_graph import ComponentGraph, EdgeStatus
from inspector.split.duplicates import found_groups
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.explain.paths import LinkEvidence, evidence_of
from inspector.split.judging.viewing import CaseReader
from inspector.split.scenes.component import Excerpt, draw_component, first_leak, part_to_draw
from inspector.split.scenes.contact_sheet import ContactSheet
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class Picked:
    cases: Indices = field(default_factory=lambda: NO_INDICES)
    edges: Indices = field(default_factory=lambda: NO_INDICES)

    def __bool__(self) -> bool:
        return bool(len(self.cases) or len(self.edges))


@dataclass(frozen=True, eq=False)
class Focus:
    state: SplitState
    case: int  # any case of the component; after an edit, that may be only a part of the graph
    counts: Indices  # that component's cases in each partition
    graph: ComponentGraph
    standing: EdgeStatus
    excerpt: Excerpt | ContactSheet
    scene: Scene

    @classmethod
    def of(
        cls, state: SplitState, case: int, around: Sequence[int], reader: CaseReader, last: "Focus | None"
    ) -> "Focus":
        """After an edit, the same part of a large component stays in view as in `last`."""
        if last is None or not last.graph.still_holds(state, case):
            graph, excerpt = ComponentGraph.of(state, case), None
        else:
            graph, excerpt = last.graph, last.excerpt
            if last.case == case and last.state.components.mixed[last.state.components.lead[case]]:
                case = _still_mixed(state, case, graph)
        case, standing = remaining_case(state, case), EdgeStatus.of(state, graph)
        if excerpt is None or (len(around) and not excerpt.is_whole):
            excerpt = part_to_draw(
                state, graph, around or first_leak(graph, standing, case), with_contents=True
            )
        scene = draw_component(state, excerpt, standing, reader)
        return cls(state, case, state.shares(case), graph, standing, excerpt, scene)

    @cached_property
    def edge_order(self) -> Indices:
        """The edges in the order of the Links tab, where the crossing ones come first."""
        crossing = self.standing.crossing
        return np.concatenate([np.flatnonzero(crossing), np.flatnonzero(~crossing)])

    @cached_property
    def _is_found(self) -> Flags:
        """For each name of a group: whether it is only a finder's number, which tells a reader nothing."""
        return found_groups(self.state.split)

    @property
    def title(self) -> str:
        lead, others = self.state.components.lead[self.case], int(self.counts.sum()) - 1
        return self.state.split.short_id(lead) + (f" and {others:,} more" if others > 0 else "")

    def ends(self, edge: int) -> list[int]:
        """The two cases of a link, or the one case of a group membership."""
        cases = self.graph.cases
        return [int(cases[node]) for node in self.graph.edges[edge] if node < len(cases)]

    def edges_along(self, cases: Sequence[int]) -> list[int]:
        """The drawn edges that join each case to the next, directly or through a group."""
        drawn, edges = self.excerpt.edges, []
        ends, nodes = self.graph.edges[drawn], [self.graph.node_of(case) for case in cases]
        for here, there in pairwise(nodes):
            at_here, at_there = (ends == here).any(axis=1), (ends == there).any(axis=1)
            groups = np.intersect1d(ends[at_here, 1], ends[at_there, 1])
            shared = np.isin(ends[:, 1], groups[groups >= len(self.graph.cases)])
            direct = at_here & at_there
            edges += drawn[direct if direct.any() else (at_here | at_there) & shared].tolist()
        return edges

    def pair(self, picked: Picked) -> list[int]:
        """The cases to see side by side: those picked, or else the ends of the first crossing link."""
        cases: list[int] = picked.cases[:2].tolist()
        edges = picked.edges if len(picked.edges) else self.edge_order
        if len(cases) == 1:
            edges = self.graph.edges_at(self.graph.node_of(cases[0]))
        if len(cases) == 2 or not len(edges):
            return cases or [self.case]
        edge = int(edges[self.standing.crossing[edges[:1000]].argmax()])
        ends = self.ends(edge)
        if len(ends) == 1:
            others = self.graph.members(self.graph.edges_at(self.graph.edges[edge, 1])[:1000])[1]
            others = others[others != ends[0]]
            elsewhere = self.state.partition[others] != self.state.partition[ends[0]]
            ends += others[np.argsort(~elsewhere, kind="stable")][:1].tolist()
        return list(dict.fromkeys([*cases, *ends]))

    def evidence(self, link: int) -> LinkEvidence:
        repeats = self.graph.repeats(link)
        return evidence_of(self.state.split, repeats, repeats.ends[:1])[0]

    def group_name(self, group: int) -> str:
        evidence = self.state.split.evidence
        return "" if evidence is None else str(evidence.groups.names[int(self.graph.groups[group])])

    def edge_name(self, edge: int, *, short: bool = False) -> str:
        split = self.state.split
        names = [split.short_id(case) if short else shown(split.id(case), 60) for case in self.ends(edge)]
        if edge < self.graph.link_count:
            return " – ".join(names)
        group = self.group_name(self.graph.edges[edge, 1] - len(self.graph.cases))
        return f"{names[0]} in {shown(group, 60)}"

    def edge_status(self, edge: int) -> str:
        if self.standing.stands[edge]:
            return "crossing" if self.standing.crossing[edge] else ""
        return "revoked" if self.standing.revoked[edge] else "its case is excluded"

    def about_edge(self, edge: int) -> str:
        facts = str(self.evidence(edge)) if edge < self.graph.link_count else "a member of the group"
        return f"{self.edge_name(edge)}\n" + "; ".join(filter(None, [self.edge_status(edge), facts]))

    def about_case(self, case: int) -> str:
        split, graph = self.state.split, self.graph
        edges = graph.edges_at(graph.node_of(case))
        groups = graph.edges[edges[edges >= graph.link_count], 1] - len(graph.cases)
        groups = groups[~self._is_found[graph.groups[groups]]][:3]
        facts = [
            whereabouts(self.state, case),
            "locked" * bool(self.state.decisions.locked[case]),
            f"label {shown(label)}" if self.state.labels and (label := self.state.labels.name(case)) else "",
            *(f"group {shown(self.group_name(group))}" for group in groups),
            shown(split.paths[int(case)] or "") if split.paths is not None else "",
        ]
        return f"{shown(split.id(case), 200)}\n" + "; ".join(filter(None, facts))


def whereabouts(state: SplitState, case: int) -> str:
    names, now, first = state.split.partitions, state.partition[case], state.split.partition[case]
    here = "excluded" if now == EXCLUDED else shown(names[now], 40)
    return here if now == first else f"{here}, was {shown(names[first], 40)}"


def remaining_case(state: SplitState, case: int) -> int:
    """The case itself or, if it is excluded, a case of its former component that remains."""
    if state.partition[case] != EXCLUDED:
        return case
    graph = state.ever_linked(np.array([case]))
    return int(next(iter(graph[state.partition[graph] != EXCLUDED]), case))


def _still_mixed(state: SplitState, case: int, graph: ComponentGraph) -> int:
    """When an edit breaks a component up, the work goes on with a piece that is mixed."""
    components, lead = state.components, state.components.lead[case]
    if components.mixed[lead] or components.size[lead] == len(graph.cases):
        return case
    leads = components.lead[graph.cases]
    return int(next(iter(leads[components.mixed[leads]]), case))
