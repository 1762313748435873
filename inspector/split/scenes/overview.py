"""Components side by side, each on a card. A large one is summarised, never drawn as a hairball."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from inspector.base.arrays import NO_INDICES, Flags, Floats, Indices
from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Labels, Radius, Scene, Targets
from inspector.split.component_graph import ComponentGraph, EdgeStatus
from inspector.split.scenes.builder import COMPONENT, SceneBuilder
from inspector.split.scenes.component import Excerpt
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes

_MAX_DRAWN, _MAX_EDGES = 24, 36  # cases and links of one component
_MAX_AREA = 820.0
_MAX_SPAN = 3.4  # the height of one drawing; a taller one is shrunk
_MAX_PARTITIONS = 6
_MARGIN, _TITLE, _GUTTER = 0.5, 0.42, 0.14
_ASPECT = 1.3
_DIGIT = 0.55  # the width of a digit, at the smallest scale that shows a summary's counts
_DISCS = [Radius(units, 3, 60) for units in (0.26, 0.38, 0.5)]


def _no_points() -> Floats:
    return np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class _Card:
    """One component's tile, with points relative to its middle. A large one has a disc for each partition."""

    case: int
    width: float
    height: float
    segments: Floats
    stands: Flags
    crossing: Flags
    cases: Indices = field(default_factory=lambda: NO_INDICES)
    points: Floats = field(default_factory=_no_points)  # the cases', then the groups'
    discs: list[tuple[float, float, int, int]] = field(default_factory=list)  # x, y, partition, cases
    lacks_partitions: bool = False


def draw_overview(
    state: SplitState,
    rows: Indices,
    noun: str = "component",
    max_cards: int = 1000,
    check: Callable[[], object] = lambda: None,
) -> Scene:
    """As many of the listed components as can be told apart, in their order. `check` may cancel."""
    cards: list[_Card] = []
    area = 0.0
    for case in rows[:max_cards].tolist():
        if area > _MAX_AREA:
            break
        check()
        small = state.index.size[state.index.lead[case]] <= _MAX_DRAWN
        graph = ComponentGraph.of(state, case) if small else None
        if graph and len(graph.edges) <= min(_MAX_EDGES, 2 * len(graph.cases)):
            cards.append(_drawn(state, graph, case))
        else:
            cards.append(_summary(state, case))
        area += cards[-1].width * cards[-1].height
    if not cards:
        return Scene((0, 0, 1, 1))
    packings = [_shelves(cards, math.sqrt(area * _ASPECT * slack)) for slack in (1.0, 1.15, 1.3, 1.5, 1.8)]
    rects = min(packings, key=lambda each: max(each[:, 2].max() / _ASPECT, each[:, 3].max()))
    middles = (rects[:, :2] + rects[:, 2:]) / 2 + (0, _TITLE / 2)
    placed = list(zip(cards, middles, strict=True))
    named = np.array([card.case for card in cards])

    sheet = SceneBuilder(state, pickable=False)
    sheet.layers.append(Boxes(rects, Ink.RAISED, rounding=0.2, targets=Targets(COMPONENT, named)))
    segments = np.concatenate([card.segments + np.tile(middle, 2) for card, middle in placed])
    stands, crossing = np.concatenate([c.stands for c in cards]), np.concatenate([c.crossing for c in cards])
    sheet.edges(segments, np.arange(len(segments)), stands, crossing, np.zeros(len(segments), bool))
    groups = np.concatenate([card.points[len(card.cases) :] + middle for card, middle in placed])
    sheet.groups(groups, np.arange(len(groups)))
    points = np.concatenate([card.points[: len(card.cases)] + middle for card, middle in placed])
    sheet.cases(points, np.concatenate([card.cases for card in cards]))
    _add_discs(sheet, placed)
    titles = np.column_stack([middles[:, 0], rects[:, 1] + _TITLE * 0.7])
    room = float((rects[:, 2] - rects[:, 0]).min()) * 0.85
    names = list(map(state.split.short_id, named))
    sheet.layers.append(Labels(titles, names, Ink.MUTED, 11, room=room, min_room=62))
    omissions = [f"The first {len(cards):,} of {counted(len(rows), noun)}"] * (len(cards) < len(rows))
    if any(card.lacks_partitions for card in cards):
        omissions.append(f"Each card's {_MAX_PARTITIONS} largest partitions")
    bounds = 0, 0, float(rects[:, 2].max()), float(rects[:, 3].max())
    return Scene(bounds, sheet.layers, sheet.legend, " · ".join(omissions), max_fitted_scale=64)


def _drawn(state: SplitState, graph: ComponentGraph, case: int) -> _Card:
    excerpt, standing = Excerpt.of(state, graph), EdgeStatus.of(state, graph)
    points = excerpt.points * (0.75 if len(graph.groups) else 0.9)
    points *= min(1, _MAX_SPAN / max(np.ptp(points[:, 1]), 1e-9))
    width, height = (np.ptp(points, axis=0) + 2 * _MARGIN + (0, _TITLE)).tolist()
    segments = points[excerpt.ends].reshape(-1, 4)
    return _Card(
        case, max(width, 1.9), height, segments, standing.stands, standing.crossing, graph.cases, points
    )


def _summary(state: SplitState, case: int) -> _Card:
    """A disc for each of its largest partitions, with a line from each to the next where it is mixed."""
    counts = state.shares(case)
    if not counts.any():  # the case that names the card is excluded, so it shows what is left of the original
        counts = partition_sizes(state.split, state.partition[state.ever_linked(np.array([case]))])
    codes = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_PARTITIONS)])
    step = max(1.8 if len(codes) < 3 else 1.3, _DIGIT * (len(f"{counts.max():,}") + 0.5))
    across = (np.arange(len(codes)) - (len(codes) - 1) / 2) * step
    discs = [
        (x, -0.3, code, int(counts[code])) for x, code in zip(across.tolist(), codes.tolist(), strict=True)
    ]
    segments = np.array([[*a[:2], *b[:2]] for a, b in pairwise(discs)]).reshape(-1, 4)
    every = np.ones(len(segments), bool)
    return _Card(
        case,
        float(np.ptp(across) if len(codes) else 0) + max(2.2, step),
        3.0,
        segments,
        every,
        every,
        discs=discs,
        lacks_partitions=bool(np.count_nonzero(counts) > len(codes)),
    )


def _add_discs(sheet: SceneBuilder, placed: list[tuple[_Card, Floats]]) -> None:
    by_look: dict[tuple[int, int], list[Floats]] = {}
    points, texts = [], []
    for card, middle in placed:
        total = sum(disc[3] for disc in card.discs)
        for x, y, code, count in card.discs:
            size = min(int(math.sqrt(count / total) * len(_DISCS)), len(_DISCS) - 1)
            by_look.setdefault((code, size), []).append(middle + np.array([x, y]))
            points.append(middle + np.array([x, y + 1.02]))
            texts.append(f"{count:,}")
    for (code, size), places in by_look.items():
        sheet.partition(np.array(places), code, _DISCS[size])
    sheet.layers.append(Labels(np.array(points).reshape(-1, 2), texts, Ink.TEXT, 11, room=6, min_room=66))


def _shelves(cards: list[_Card], width: float) -> Floats:
    """Places the cards in rows. Those of a row get the same height, and are stretched to fill it."""
    width = max(width, *(card.width for card in cards))
    shelves: list[list[_Card]] = [[]]
    for card in cards:
        if sum(each.width for each in shelves[-1]) + card.width > width:
            shelves.append([])
        shelves[-1].append(card)
    rects, top = [], 0.0
    for shelf in shelves:
        edges = np.cumsum([0, *(card.width for card in shelf)])
        if shelf is not shelves[-1] or edges[-1] > width * 0.8:
            edges = edges * width / edges[-1]
        height = max(card.height for card in shelf)
        rects += [
            (edges[at], top, edges[at + 1] - _GUTTER, top + height - _GUTTER) for at in range(len(shelf))
        ]
        top += height
    return np.array(rects)
