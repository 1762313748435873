"""One component with its crossing links standing out: all of it, or what lies around some cases."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices, distinct, positions
from inspector.base.codes import NONE
from inspector.base.words import counted
from inspector.drawing.layout import MAX_NODES, lay_out
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Labels, Pictures, Radius, Scene, Targets, bounds_of
from inspector.split.case_files import file_of, is_picture
from inspector.split.component_graph import ComponentGraph, EdgeStatus
from inspector.split.duplicates import found_groups
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.judging.viewing import CaseReader
from inspector.split.model import Split
from inspector.split.scenes.builder import CASE, GROUP_SIZE, SceneBuilder
from inspector.split.scenes.contact_sheet import ContactSheet, draw_sheet, is_dense
from inspector.split.state import SplitState

_NODES_AROUND = 70
_NEIGHBOURS = 12
_THUMBNAIL = 0.3  # half of a thumbnail's side
_WITH_RING = Radius(0.3, 4, 18)  # a case's mark, with room for the ring that shows it selected or moved
_MAX_SCORES = 40
_DENSE = 6  # a link is drawn faint if both its ends have this many links
_MAX_SURELY_DRAWN = 1000  # with more links than this, painting may leave some out


@dataclass(frozen=True, eq=False)
class Excerpt:
    graph: ComponentGraph
    nodes: Indices  # sorted, so the cases come first
    edges: Indices
    points: Floats  # for each of `nodes`

    @classmethod
    def of(cls, state: SplitState, graph: ComponentGraph, around: Sequence[int] = ()) -> "Excerpt":
        """`around` are cases: one, the two ends of a link, or a path."""
        nodes: Indices = np.arange(graph.nodes)
        edges = np.arange(len(graph.edges))
        if graph.nodes > MAX_NODES:
            nodes = _around(state, graph, [graph.node_of(case) for case in around[: MAX_NODES // 2]] or [0])
            inside = np.zeros(graph.nodes, bool)
            inside[nodes] = True
            edges = np.flatnonzero(inside[graph.edges[:, 0]] & inside[graph.edges[:, 1]])
        # Nodes stay put when a link is declared between two that were already in one component.
        roots = state.index.lead[graph.cases.take(graph.edges[edges], mode="clip")]
        shaping = edges[~graph.is_declared[edges] | (roots[:, 0] != roots[:, 1])]
        return cls(graph, nodes, edges, lay_out(len(nodes), positions(nodes, graph.edges[shaping])))

    @property
    def is_whole(self) -> bool:
        return len(self.nodes) == self.graph.nodes

    @property
    def cases(self) -> Indices:
        return self.graph.cases[self.nodes[self.nodes < len(self.graph.cases)]]

    @property
    def ends(self) -> Indices:
        """The two ends of each drawn edge, as rows of `points`."""
        return positions(self.nodes, self.graph.edges[self.edges])

    @property
    def folded(self) -> Indices:
        """For each drawn node, how many of its edges are not drawn."""
        return self.graph.degrees[self.nodes] - np.bincount(self.ends.ravel(), minlength=len(self.nodes))


def _around(state: SplitState, graph: ComponentGraph, starts: list[int]) -> Indices:
    """Searches breadth first, and takes a few neighbours of each node, those in other partitions first."""
    chosen, waiting = set(starts), deque(starts)
    partition = state.split.partition
    while waiting and len(chosen) < _NODES_AROUND:
        node = waiting.popleft()
        others = graph.edges[graph.edges_at(node)].sum(axis=1) - node
        here = partition[graph.cases[node if node < len(graph.cases) else starts[0]]]
        same = partition[graph.cases.take(others, mode="clip")] == here
        limit = _NEIGHBOURS if waiting else _NEIGHBOURS * 2
        for other in np.concatenate([others[~same][: limit * 2 // 3], others[same]])[:limit].tolist():
            if other not in chosen:
                chosen.add(other)
                waiting.append(other)
    return np.array(sorted(chosen))


def draw_case(state: SplitState, case: int) -> Scene:
    graph = ComponentGraph.of(state, case)
    standing = EdgeStatus.of(state, graph)
    return draw_component(state, part_to_draw(state, graph, first_leak(graph, standing, case)), standing)


def part_to_draw(
    state: SplitState, graph: ComponentGraph, around: Sequence[int], *, with_contents: bool = False
) -> Excerpt | ContactSheet:
    """All of a component if there is room, and else a part that holds the cases in `around`."""
    if is_dense(state, graph):
        return ContactSheet.of(state, graph, around, with_contents)
    return Excerpt.of(state, graph, around)


def first_leak(graph: ComponentGraph, standing: EdgeStatus, case: int) -> list[int]:
    """The cases to centre a large graph on: the one that was asked for, or else a crossing link's ends."""
    if case != graph.cases[0] or not standing.crossing.any():
        return [case]
    ends = graph.edges[standing.crossing.argmax()]
    return [int(graph.cases[end]) for end in ends if end < len(graph.cases)]


def draw_component(
    state: SplitState, excerpt: Excerpt | ContactSheet, standing: EdgeStatus, reader: CaseReader | None = None
) -> Scene:
    """With a `reader`, cases show their contents."""
    if isinstance(excerpt, ContactSheet):
        return draw_sheet(state, excerpt, reader)
    base = None if reader is None else reader.assets
    graph, cases, edges, ends = excerpt.graph, excerpt.cases, excerpt.edges, excerpt.ends
    paths = [None if base is None else file_of(state.split, case, base) for case in cases]
    pictured = np.zeros(len(excerpt.nodes), bool)
    pictured[: len(cases)] = [path is not None and is_picture(path) for path in paths]
    points = excerpt.points * (1.25 if pictured.any() else 1)
    at_cases, at_groups, framed = points[: len(cases)], points[len(cases) :], pictured[: len(cases)]

    sheet = SceneBuilder(state, pickable=True)
    dense = np.bincount(ends.ravel())[ends].min(axis=1, initial=_DENSE) >= _DENSE
    sheet.edges(
        _segments(points, ends, pictured), edges, standing.stands[edges], standing.crossing[edges], dense
    )
    groups = excerpt.nodes[len(cases) :] - len(graph.cases)
    sheet.groups(at_groups, groups)
    if framed.any():
        sources = [path for path, shows in zip(paths, framed, strict=True) if path and shows]
        _thumbnails(sheet, state, at_cases[framed], cases[framed], sources)
    sheet.cases(at_cases[~framed], cases[~framed])

    folded = excerpt.folded
    names = [
        f"{name}  +{more:,}" if more else name
        for name, more in zip(
            [*map(state.split.short_id, cases), *_group_names(state.split, graph.groups[groups])],
            folded,
            strict=True,
        )
    ]
    leaking = np.bincount(ends[standing.crossing[edges]].ravel(), minlength=len(points))
    above = _clearer_above(points, ends)
    is_case = np.arange(len(points)) < len(cases)
    for rows, ink, beside in (
        (pictured, Ink.TEXT, Radius(_THUMBNAIL + 0.03, 4, 2000)),
        (is_case & ~pictured, Ink.TEXT, _WITH_RING),
        (~is_case, Ink.MUTED, GROUP_SIZE),
    ):
        order = np.flatnonzero(rows)[np.argsort(-leaking[rows], kind="stable")]
        order = order[[bool(names[row]) for row in order]]
        texts = [names[row] for row in order]
        sheet.layers.append(Labels(points[order], texts, ink, beside=beside, above=above[order]))
    sheet.layers.append(_scores(state.split, graph, edges, points[ends].mean(axis=1)))
    caption = "Dense: zoom in for every link" * (len(edges) > _MAX_SURELY_DRAWN)
    if not excerpt.is_whole:
        caption = f"{len(cases):,} of {counted(len(graph.cases), 'case')}; +n counts links that are not drawn"
    return Scene(bounds_of(points, 0.62), sheet.layers, sheet.legend, caption, 190 if framed.any() else 130)


def _segments(points: Floats, ends: Indices, pictured: Flags) -> Floats:
    """A line stops at a thumbnail's frame, so that a click on the picture picks the case."""
    start, end = points[ends[:, 0]], points[ends[:, 1]]
    inset = (end - start) * (_THUMBNAIL / np.abs(end - start).max(axis=1, initial=1e-9))[:, None]
    return np.hstack([start + inset * pictured[ends[:, :1]], end - inset * pictured[ends[:, 1:]]])


def _clearer_above(points: Floats, ends: Indices) -> Flags:
    """Whether each node's links leave more room for its name above it than below."""
    along = points[ends[:, 1]] - points[ends[:, 0]]
    down = along[:, 1] / np.maximum(np.hypot(*along.T), 1e-9)
    return np.bincount(ends.T.ravel(), np.concatenate([down, -down]) ** 3, len(points)) > 0.05


def _thumbnails(
    sheet: SceneBuilder, state: SplitState, points: Floats, cases: Indices, sources: list[Path]
) -> None:
    rects = np.hstack([points - _THUMBNAIL, points + _THUMBNAIL])
    partition = state.partition[cases]
    for code in distinct(partition).tolist():
        rows, ink = partition == code, Ink.LINK if code == EXCLUDED else code
        sheet.layers.append(Boxes(rects[rows], Ink.SURFACE, ink, 0.04, 2, Targets(CASE, cases[rows])))
    sheet.layers.append(Pictures(rects + np.array([1, 1, -1, -1]) * 0.025, sources))
    sheet.cases(points - _THUMBNAIL, cases, Radius(0.07, 2.5, 9))


def _group_names(split: Split, codes: Indices) -> list[str]:
    """A finder only numbers its groups, which tells a reader nothing, so those get no name."""
    names = [] if split.evidence is None else split.evidence.groups.names.gather(codes).to_list()
    is_found = found_groups(split)[codes] if names else ()
    return ["" if found else name for name, found in zip(names, is_found, strict=True)]


def _scores(split: Split, graph: ComponentGraph, edges: Indices, middles: Floats) -> Labels:
    """The scores to write on links. A link whose repeats have different scores gets none."""
    rows, texts = [], []
    if split.evidence is not None and len(edges) <= _MAX_SCORES:
        for row, edge in enumerate(edges[edges < graph.link_count].tolist()):
            origins = graph.repeats(edge).origin
            scores = np.unique(split.evidence.scores[origins[origins != NONE]])
            if len(scores) == 1 and not np.isnan(scores[0]):
                rows.append(row)
                texts.append(f"{scores[0]:.4g}")
    return Labels(middles[np.array(rows, int)], texts, Ink.MUTED, 11, beside=Radius(0, 0, 0))
