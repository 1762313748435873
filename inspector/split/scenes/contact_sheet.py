"""A dense component as its distinct pictures or texts. Drawn as a graph, it would be a ball of lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import NO_INDICES, Flags, Floats, Indices
from inspector.base.words import counted
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Boxes, Key, Labels, Pictures, Radius, Scene, Targets
from inspector.split.case_files import file_of
from inspector.split.component_graph import ComponentGraph
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.gallery.ties import Ties
from inspector.split.judging.viewing import CaseReader
from inspector.split.scenes.builder import CASE, SceneBuilder
from inspector.split.state import SplitState
from inspector.split.verdict.headline import case_noun

_MAX_AS_GRAPH = 40  # cases
_GAP, _MARK_ROW, _MARK_STEP = 0.08, 0.26, 0.18
_MARK = Radius(0.065, 2.5, 8)


@dataclass(frozen=True)
class _Format:
    width: float
    height: float  # of the picture or the text, which has the marks of its cases below it
    max_cards: int
    max_marks: int


_PICTURES, _TEXTS = _Format(1.0, 0.9, 40, 5), _Format(4.2, 0.3, 12, 20)
_ASPECT = 2.1


def is_dense(state: SplitState, graph: ComponentGraph) -> bool:
    """Whether a component is better shown by its contents. One of bare ids never is."""
    cases = len(graph.cases)
    is_tangled = len(graph.edges) > 2 * cases + 4 or cases > _MAX_AS_GRAPH
    return is_tangled and case_noun(state.split.paths, state.split.metadata) != "case"


@dataclass(frozen=True, eq=False)
class ContactSheet:
    """A card for each set of twins, as far as there is room. It draws no edge."""

    graph: ComponentGraph
    cards: list[Indices]  # the twins that get a mark
    sizes: list[int]  # all the twins of each
    spans: Flags  # for each card: the original has its twins in several partitions
    distinct: int
    has_pictures: bool
    edges = NO_INDICES

    @classmethod
    def of(
        cls, state: SplitState, graph: ComponentGraph, around: Sequence[int], with_contents: bool
    ) -> "ContactSheet":
        """The cards of small partitions come first. The cases in `around` are sure to get a mark."""
        has_pictures = with_contents and case_noun(state.split.paths, state.split.metadata) == "picture"
        cases, style = graph.cases, _PICTURES if has_pictures else _TEXTS
        partition = state.split.partition[cases]
        twin = Ties.of(state, cases[:1]).twin[cases]
        order = np.argsort(np.bincount(partition)[partition], kind="stable")
        cases, twin, partition = cases[order], twin[order], partition[order]
        sets = twin[np.sort(np.unique(twin, return_index=True)[1])]
        is_wanted = np.isin(cases, around[: style.max_cards])
        members = [np.flatnonzero(twin == each) for each in _first(sets, twin[is_wanted], style.max_cards)]
        return cls(
            graph,
            [_first(cases[rows], cases[is_wanted], style.max_marks) for rows in members],
            list(map(len, members)),
            np.array([np.ptp(partition[rows]) > 0 for rows in members]),
            len(sets),
            has_pictures,
        )

    @property
    def cases(self) -> Indices:
        return np.sort(np.concatenate(self.cards))

    @property
    def is_whole(self) -> bool:
        return len(self.cases) == len(self.graph.cases)


def draw_sheet(state: SplitState, sheet: ContactSheet, reader: CaseReader | None) -> Scene:
    """With no `reader`, each card shows the id of its first case."""
    style = _PICTURES if sheet.has_pictures else _TEXTS
    firsts = np.array([each[0] for each in sheet.cards])
    rects = _grid(len(firsts), style)
    scene = SceneBuilder(state, pickable=True)
    leaks = sheet.spans & [len(set(state.partition[each]) - {EXCLUDED}) > 1 for each in sheet.cards]
    for rows, ink, width in ((~leaks, Ink.BORDER, 1.2), (leaks, Ink.WRONG, 2)):
        scene.layers.append(Boxes(rects[rows], Ink.SURFACE, ink, 0.05, width, Targets(CASE, firsts[rows])))
    bodies = rects + np.array([0.04, 0.04, -0.04, -_MARK_ROW])
    if sheet.has_pictures and reader is not None:
        paths = [file_of(state.split, case, reader.assets) for case in firsts]
        scene.layers.append(Pictures(bodies[[bool(path) for path in paths]], list(filter(None, paths))))
    else:
        text_of = state.split.short_id if reader is None else reader.text
        texts = [" ".join(text_of(case).split()) for case in firsts.tolist()]
        middles = (bodies[:, :2] + bodies[:, 2:]) / 2
        scene.layers.append(Labels(middles, texts, room=style.width - 0.2))
    points = [
        (left + 0.14 + at * _MARK_STEP, bottom - _MARK_ROW / 2)
        for (left, _, _, bottom), cases in zip(rects.tolist(), sheet.cards, strict=True)
        for at in range(len(cases))
    ]
    scene.cases(np.array(points), np.concatenate(sheet.cards), _MARK)
    is_cut = np.array(sheet.sizes) > list(map(len, sheet.cards))
    counts = [f"×{size:,}" for size in np.compress(is_cut, sheet.sizes)]
    scene.layers.append(
        Labels(rects[is_cut][:, [2, 1]] + (-0.22, 0.16), counts, size=11, beside=Radius(0, 0, 0))
    )
    noun = f"distinct {case_noun(state.split.paths, state.split.metadata)}"
    caption = f"{counted(len(sheet.graph.cases), 'case')}, {counted(sheet.distinct, noun)}"
    caption += f"; {len(firsts):,} are shown" * (len(firsts) < sheet.distinct)
    keys = [
        *scene.legend,
        *[Key("identical across partitions", Ink.WRONG, Shape.SQUARE, True)] * bool(leaks.any()),
    ]
    return Scene((0, 0, float(rects[:, 2].max()), float(rects[:, 3].max())), scene.layers, keys, caption, 150)


def _first(values: Indices, wanted: Indices, limit: int) -> Indices:
    """At most this many, in their order. The wanted ones take the place of the last others."""
    chosen = np.argsort(~np.isin(values, wanted), kind="stable")[:limit]
    return values[np.sort(chosen)]


def _grid(count: int, style: _Format) -> Floats:
    width, height = style.width, style.height + _MARK_ROW
    across = min(count, max(round(math.sqrt(count * _ASPECT * height / width)), 1))
    row, column = np.divmod(np.arange(count), across)
    corners = np.column_stack([column * (width + _GAP), row * (height + _GAP)])
    return np.hstack([corners, corners + np.array([width, height])])
