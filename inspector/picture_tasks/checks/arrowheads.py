"""Compares the arrowheads in the picture with the directions in the record."""

from collections.abc import Iterator

import numpy as np

from inspector.base.arrays import Flags
from inspector.picture_tasks.checks.ink import INKED, PictureInk
from inspector.picture_tasks.findings import Finding, box_around, edge_name, error, node_name
from inspector.picture_tasks.geometry import GraphGeometry, Points, unit

# A head may lie this far along and across its edge from its exact place, by rounding to whole pixels.
_SLIDES = (np.array([[1.5], [0], [-1.5], [-3]]) + np.array([-0.75j, 0, 0.75j])).ravel()
# A head that is not at its node is also looked for this far back along its edge.
_SHORT_BY = np.arange(4.5, 14, 1.5)
# A head where none is declared needs this much of both barbs, and this much ink that nothing explains.
_STRAY_BARB, _STRAY_LOOSE = 0.7, 0.1
# Ink this close to a declared stroke or head is part of it, rounded to whole pixels.
_BESIDE_STROKE, _BESIDE_HEAD = 1.5, 1.25


def _barb_points(figure: GraphGeometry) -> Points:
    """Points of an arrowhead that stand clear of its stroke, with the tip at 0: one row a barb."""
    style = figure.style
    length, half = style.arrow_length_px, style.arrow_half_width_px
    back, side = np.meshgrid(np.linspace(0.4, 0.9, 8) * length, np.linspace(0.2, 0.85, 12) * half)
    inside = (side >= style.edge_width_px / 2 + 1) & (side <= back * half / length - 0.5)
    barb = -back[inside] + 1j * side[inside]
    return np.array([barb, barb.conj()])


def _is_declared(figure: GraphGeometry, points: Points) -> Flags:
    """By the exact shapes, since a second head between two others adds only a sliver of ink."""
    style = figure.style
    near = figure.distance_to_edge(figure.edges[:, None], points) <= style.edge_width_px / 2 + _BESIDE_STROKE
    length, half = style.arrow_length_px, style.arrow_half_width_px
    for t in (figure.end_t, figure.drawn_end_t) if figure.graph.directed else ():
        tips, heading = (part[: len(figure.edges), None] for part in figure.tips(t))
        local = (points - tips) * heading.conj()
        past_side = (np.abs(local.imag) * length + local.real * half) / np.hypot(length, half)
        near |= np.maximum(past_side, -local.real - length) <= _BESIDE_HEAD
    return np.asarray(near.any(axis=0))


def _stops_short(ink: PictureInk, edge: int, barbs: Points) -> bool:
    """Whether the edge has its head a few pixels before its target. Lines that cross there do not count."""
    figure, numbers = ink.figure, np.array(edge)
    t = figure.drawn_end_t[edge] - _SHORT_BY / np.abs(figure.velocity(numbers, figure.drawn_end_t[edge]))
    tips, ways = figure.point(numbers, t), unit(figure.velocity(numbers, t))
    points = tips[:, None, None] + ways[:, None, None] * barbs
    others = np.delete(figure.edges, edge)[:, None, None, None]
    apart = figure.distance_to_edge(others, points).min(axis=0, initial=np.inf)
    is_own = (apart > figure.style.edge_width_px / 2 + _BESIDE_STROKE) & ~ink.is_covered(points)
    return bool(((ink.strength(points) * is_own).mean(axis=2).min(axis=1) >= INKED).any())


def wrong_arrowheads(ink: PictureInk, missing: set[int]) -> Iterator[Finding]:
    figure = ink.figure
    graph, barbs = figure.graph, _barb_points(figure)
    if not barbs.size:
        return
    # Axes: the place tried (exact or as Trace draws it, each slid a little), end, barb, point.
    places = [figure.tips(t) for t in (figure.end_t, figure.drawn_end_t)]
    slid = barbs + _SLIDES[:, None, None, None]
    points = np.concatenate([tips[:, None, None] + way[:, None, None] * slid for tips, way in places])
    covered = ink.is_covered(points)
    strength = np.where(covered, 1, ink.strength(points))
    absent = strength.mean(axis=3).min(axis=2).max(axis=0) < INKED
    inked = strength > INKED
    has_barbs = inked.mean(axis=3).min(axis=2) > _STRAY_BARB
    loose = inked & ~covered & has_barbs[..., None, None]
    loose[loose] = ~_is_declared(figure, points[loose])
    stray = (loose.mean(axis=(2, 3)) >= _STRAY_LOOSE).any(axis=0)
    for edge in sorted(set(range(len(graph.edges))) - missing):
        source_end, ends = len(graph.edges) + edge, graph.edges[edge]
        if not graph.directed and (stray[edge] or stray[source_end]):
            end, fault = edge if stray[edge] else source_end, "has an arrowhead, but the graph is undirected"
        elif graph.directed and stray[source_end]:
            end, fault = source_end, f"has an arrowhead at its source, {node_name(graph, ends.source)}"
        elif graph.directed and absent[edge] and not _stops_short(ink, edge, barbs):
            end, fault = edge, f"has no arrowhead at its target, {node_name(graph, ends.target)}"
        else:
            continue
        message = f"Edge {edge_name(graph, edge)} {fault}."
        yield error("arrowhead-wrong", message, box_around(points[:, end], 10))
