"""Shortest paths. Every step is a link that stands, so a path can be checked against the file."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from inspector.base.arrays import Buckets, Indices, adjacency, distinct, distinct_pairs, pair_keys, positions
from inspector.base.codes import NONE
from inspector.base.words import counted, quoted, shown
from inspector.split.edits.decisions import holds
from inspector.split.model import Links, Split, memberships
from inspector.split.state import SplitState

_MAX_SHOWN = 3


@dataclass(frozen=True, eq=False)
class GroupGraph:
    """The nodes are the cases, by position, and then the groups."""

    nodes: int
    pairs: Indices  # ordinary links, each once
    spokes: Indices  # (memberships, 2): a case and its group

    @classmethod
    def of(cls, cases: Indices, links: Links) -> "GroupGraph":
        members = memberships(links)
        groups = distinct(members.group)
        spokes = np.column_stack(
            [positions(cases, members.case), positions(groups, members.group) + len(cases)]
        )
        pairs = positions(cases, distinct_pairs(links.ends[links.group == NONE]))
        return cls(len(cases) + len(groups), pairs, spokes)


@dataclass(frozen=True)
class LinkEvidence:
    """The scores, sources and groups of all the links between two cases."""

    scores: tuple[float, ...] = ()
    sources: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    declared: bool = False  # by a reviewer
    revocable: bool = False  # an ordinary link is among them

    def __str__(self) -> str:
        groups = [quoted(group) for group in self.groups]
        # A finder's group has only a number for a name, so its score and source come first.
        parts = [
            f"{words} {_few(values)}"
            for words, values in (
                ("both in group", [] if self.scores else groups),
                ("score", [f"{score:.12g}" for score in self.scores]),
                ("from", [shown(source) for source in self.sources]),
                ("both in group", groups if self.scores else []),
            )
            if values
        ]
        return "; ".join(["declared in this review"] * self.declared + parts) or "no score or source given"


@dataclass(frozen=True)
class LinkPath:
    cases: tuple[int, ...]
    steps: tuple[LinkEvidence, ...]  # between each case and the next

    def lines(self, state: SplitState) -> list[str]:
        split, cases = state.split, np.array(self.cases)
        names = dict(enumerate(split.partitions))
        partitions = [names.get(code, "excluded") for code in state.partition[cases].tolist()]
        places = [
            f"{shown(i)} ({shown(name)})" for i, name in zip(split.ids_of(cases), partitions, strict=True)
        ]
        crossing = [here != there for here, there in pairwise(partitions)]
        lines = [
            f"A path of {counted(len(self.steps), 'link')}, {sum(crossing):,} crossing:",
            f"  {places[0]}",
        ]
        for step, crosses, place in zip(self.steps, crossing, places[1:], strict=True):
            lines += [f"    x crossing; {step}" if crosses else f"    | {step}", f"  {place}"]
        return lines


def shortest_path(state: SplitState, start: int, end: int) -> LinkPath | None:
    """None when the cases are in different components. Linear in the component."""
    if state.components.lead[start] != state.components.lead[end]:
        return None
    cases = state.members(start)
    links = state.links(cases)
    here, goal = positions(cases, np.array([start, end])).tolist()
    graph = adjacency(len(cases), positions(cases, distinct_pairs(links.ends)))
    _, towards_goal = breadth_first_order(graph, goal, directed=False)
    nodes = [here]
    while nodes[-1] != goal:
        nodes.append(int(towards_goal[nodes[-1]]))
    path = cases[nodes]
    return LinkPath(
        tuple(path.tolist()), evidence_of(state.split, links, np.column_stack([path[:-1], path[1:]]))
    )


def nearest_elsewhere(state: SplitState, case: int) -> LinkPath | None:
    """The path to the nearest case of another partition. All members of a group are equally near."""
    if not state.components.mixed[state.components.lead[case]]:
        return None
    cases = state.members(case)
    graph = GroupGraph.of(cases, state.links(cases))
    lengths = adjacency(graph.nodes, graph.pairs) * 2 + adjacency(graph.nodes, graph.spokes)
    distance = dijkstra(lengths, directed=False, indices=np.flatnonzero(cases == case))[0, : len(cases)]
    distance[state.partition[cases] == state.partition[case]] = np.inf
    return shortest_path(state, case, int(cases[distance.argmin()]))


def evidence_of(split: Split, links: Links, pairs: Indices) -> tuple[LinkEvidence, ...]:
    """The evidence for each of these distinct pairs of cases."""
    keys, wanted = pair_keys(links.ends), pair_keys(pairs)
    order = np.argsort(wanted)
    found = holds(wanted[order], keys)
    links = links[found]
    repeats = Buckets(order[np.searchsorted(wanted[order], keys[found])], len(pairs))
    return tuple(_evidence(split, links[repeats.take(np.array([pair]))]) for pair in range(len(pairs)))


def _evidence(split: Split, repeats: Links) -> LinkEvidence:
    ordinary, origins = repeats.group == NONE, repeats.origin[repeats.origin != NONE]
    declared, evidence = bool((ordinary & (repeats.origin == NONE)).any()), split.evidence
    if evidence is None:
        return LinkEvidence(declared=declared, revocable=True)
    return LinkEvidence(
        scores=tuple(sorted({score for score in evidence.scores[origins].tolist() if not math.isnan(score)})),
        sources=_named(map(evidence.sources.name, origins)),
        groups=_named(evidence.groups.names[code] for code in repeats.group[~ordinary].tolist()),
        declared=declared,
        revocable=bool(ordinary.any()),
    )


def _named(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names) - {""}))


def _few(values: list[str]) -> str:
    rest = len(values) - _MAX_SHOWN
    return ", ".join(values[:_MAX_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
