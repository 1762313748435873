"""One component, large, with its crossing links standing out."""

from pathlib import Path

import numpy as np

from inspector.base.arrays import Flags, Floats, Indices, distinct
from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Labels, Pictures, Radius, Scene, Targets, bounds_of
from inspector.split.component_graph import ComponentGraph, EdgeStatus
from inspector.split.decisions import EXCLUDED
from inspector.split.files import file_of, is_picture
from inspector.split.model import NONE, Split
from inspector.split.scenes.excerpt import Excerpt
from inspector.split.scenes.sheet import CASE, CASE_SIZE, GROUP_SIZE, Sheet
from inspector.split.state import SplitState

_THUMBNAIL = 0.3  # half its side
_MOST_SCORES = 40
_DENSE = 6  # links at both ends of a link
_MOST_SURELY_DRAWN = 1000  # links; painting thins out more than a view can hold


def draw_case(state: SplitState, case: int) -> Scene:
    family = ComponentGraph.of(state, case)
    standing = EdgeStatus.of(state, family)
    return draw_component(state, Excerpt.of(state, family, first_leak(family, standing, case)), standing)


def first_leak(family: ComponentGraph, standing: EdgeStatus, case: int) -> list[int]:
    """Where to start looking at a large family: at the case if it is not the first, else at a crossing."""
    if case != family.cases[0] or not standing.crossing.any():
        return [case]
    ends = family.ties[standing.crossing.argmax()]
    return [int(family.cases[end]) for end in ends if end < len(family.cases)]


def draw_component(
    state: SplitState, excerpt: Excerpt, standing: EdgeStatus, base: Path | None = None
) -> Scene:
    """With `base`, the folder that paths start from, cases show their pictures."""
    family, cases, ties, ends = excerpt.family, excerpt.cases, excerpt.ties, excerpt.ends
    paths = [None if base is None else file_of(state.split, case, base) for case in cases]
    pictured = np.zeros(len(excerpt.nodes), bool)
    pictured[: len(cases)] = [path is not None and is_picture(path) for path in paths]
    points = excerpt.points * (1.25 if pictured.any() else 1)
    at_cases, at_groups, framed = points[: len(cases)], points[len(cases) :], pictured[: len(cases)]

    sheet = Sheet(state, pickable=True)
    dense = np.bincount(ends.ravel())[ends].min(axis=1, initial=_DENSE) >= _DENSE
    sheet.ties(_segments(points, ends, pictured), ties, standing.stands[ties], standing.crossing[ties], dense)
    groups = excerpt.nodes[len(cases) :] - len(family.cases)
    sheet.groups(at_groups, groups)
    if framed.any():
        sources = [path for path, shows in zip(paths, framed, strict=True) if path and shows]
        _thumbnails(sheet, state, at_cases[framed], cases[framed], sources)
    sheet.cases(at_cases[~framed], cases[~framed])

    folded = excerpt.folded
    names = [
        f"{name}  +{more:,}" if more else name
        for name, more in zip(
            state.split.ids_of(cases) + _group_names(state.split, family.groups[groups]), folded, strict=True
        )
    ]
    leaking = np.bincount(ends[standing.crossing[ties]].ravel(), minlength=len(points))
    above = _clearer_above(points, ends)
    is_case = np.arange(len(points)) < len(cases)
    for rows, ink, beside in (
        (pictured, Ink.TEXT, Radius(_THUMBNAIL + 0.03, 4, 2000)),
        (is_case & ~pictured, Ink.TEXT, CASE_SIZE),
        (~is_case, Ink.MUTED, GROUP_SIZE),
    ):
        order = np.flatnonzero(rows)[np.argsort(-leaking[rows], kind="stable")]
        texts = [names[row] for row in order]
        sheet.layers.append(Labels(points[order], texts, ink, beside=beside, above=above[order]))
    sheet.layers.append(_scores(state.split, family, ties, points[ends].mean(axis=1)))
    caption = "Dense: zoom in for every link" * (len(ties) > _MOST_SURELY_DRAWN)
    if not excerpt.is_whole:
        caption = (
            f"{len(cases):,} of {counted(len(family.cases), 'case')}; +n counts links that are not drawn"
        )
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


def _thumbnails(sheet: Sheet, state: SplitState, points: Floats, cases: Indices, sources: list[Path]) -> None:
    rects = np.hstack([points - _THUMBNAIL, points + _THUMBNAIL])
    partition = state.partition[cases]
    for code in distinct(partition).tolist():
        rows, ink = partition == code, Ink.LINK if code == EXCLUDED else code
        sheet.layers.append(Boxes(rects[rows], Ink.SURFACE, ink, 0.04, 2, Targets(CASE, cases[rows])))
    sheet.layers.append(Pictures(rects + np.array([1, 1, -1, -1]) * 0.025, sources))
    sheet.cases(points - _THUMBNAIL, cases, Radius(0.07, 2.5, 9))


def _group_names(split: Split, codes: Indices) -> list[str]:
    return [] if split.evidence is None else split.evidence.groups.names.gather(codes).to_list()


def _scores(split: Split, family: ComponentGraph, ties: Indices, middles: Floats) -> Labels:
    """Of links whose repeats agree on one."""
    rows, texts = [], []
    if split.evidence is not None and len(ties) <= _MOST_SCORES:
        for row, tie in enumerate(ties[ties < family.link_count].tolist()):
            origins = family.repeats(tie).origin
            scores = np.unique(split.evidence.scores[origins[origins != NONE]])
            if len(scores) == 1 and not np.isnan(scores[0]):
                rows.append(row)
                texts.append(f"{scores[0]:.4g}")
    return Labels(middles[np.array(rows, int)], texts, Ink.MUTED, 11, beside=Radius(0, 0, 0))
