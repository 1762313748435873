"""Measures a picture's strokes and arrowheads, since Trace's records do not state their sizes."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from inspector.base.arrays import Floats
from inspector.picture_tasks.geometry import GraphGeometry, Points, unit

# How far the pixel at each point differs from the background, in grey levels.
Levels: TypeAlias = Callable[[Points], Floats]

_STEP = 0.5
# Fewer points of a stroke than this do not make a measurement.
_MIN_SAMPLES = 2
# A head stands out from its stroke by at least this much on either side.
_MIN_BARB = 1.5


def as_drawn(figure: GraphGeometry, levels: Levels, faintest: float) -> GraphGeometry:
    """The figure with the sizes of its typical edge and head. What cannot be measured stays as stated."""
    style = figure.style
    if figure.graph.edges and (stroke := _stroke(figure, levels, faintest)):
        width, level = stroke
        style = replace(style, edge_width_px=width)
        if figure.graph.directed and (head := _head(figure, levels, level / 2, width)):
            style = replace(style, arrow_length_px=head[0], arrow_half_width_px=head[1])
    return GraphGeometry(replace(figure.graph, style=style))


def _stroke(figure: GraphGeometry, levels: Levels, faintest: float) -> tuple[float, float] | None:
    """The width and the level of the strokes, taken where nothing else is near."""
    samples, reach = figure.samples, max(float(np.median(figure.half_widths)) / 2, 6)
    alone = (samples.edge_distances.min(axis=0) > 1.5 * reach) & (
        samples.glyph_gaps.min(axis=0) > 1.5 * reach
    )
    sideways = 1j * unit(figure.velocity(samples.edges[alone], samples.t[alone]))
    across = levels(samples.points[alone] + np.arange(-reach, reach, _STEP)[:, None] * sideways)
    across = across[:, across.max(axis=0) > faintest]
    if across.shape[1] < _MIN_SAMPLES:
        return None
    peaks = across.max(axis=0)
    # Slanted strokes come out a little wider than upright ones, and the wider ones must fit.
    return float(np.percentile((across > peaks / 2).sum(axis=0), 75)) * _STEP, float(np.median(peaks))


def _head(figure: GraphGeometry, levels: Levels, inked: float, width: float) -> tuple[float, float] | None:
    """The length and half the width of the shape that most edges have at their targets."""
    tips, heading = (part[: len(figure.edges), None, None] for part in figure.tips(figure.drawn_end_t))
    longest = min(max(1.5 * float(np.median(figure.half_widths)), 24), 96)
    back, side = np.arange(4.0, longest), np.arange(0, longest / 2, _STEP)
    offsets = -back[:, None] + 1j * side
    points = tips + heading * np.array([offsets, offsets.conj()])[:, None]
    barbs = levels(points) > inked
    for nodes in figure.sources, figure.targets:
        barbs &= figure.gap_to_glyph(nodes[:, None, None], points) > 1
    # Other heads lie on one side of some edges, an edge's own head on both sides of nearly all.
    typical = np.median(np.cumprod(barbs, axis=3).sum(axis=3), axis=(0, 1)) * _STEP
    # The head ends where the shape first narrows to the stroke. A short edge may hold another further back.
    widest = np.maximum.accumulate(typical)
    is_narrow = typical < np.minimum(widest - 1, width / 2 + _MIN_BARB)
    ends = np.flatnonzero(is_narrow & (widest >= width / 2 + _MIN_BARB))
    if not ends.size:
        return None
    base = ends[0] - int(typical[ends[0] :: -1].argmax())
    return float(back[base]) + _STEP, float(typical[base])
