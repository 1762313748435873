"""Compares the picture with the record. Nothing here trusts a colour that the record states."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.base.arrays import Flags
from inspector.base.words import counted
from inspector.degree.findings import Finding, box_around, edge_name, error, hard_to_read, node_name
from inspector.degree.geometry import GraphGeometry, Points, unit
from inspector.degree.graph import Box
from inspector.degree.rules.ink import FAINTEST, PictureInk, pixels_at

# The share of a node's rim that must be inked. The edges that end at an erased node ink far less.
_RIM_SHARE = 0.7
# Two thirds of the 3:1 that WCAG asks of large text, as smoothing keeps thin strokes from full strength.
_LEAST_CONTRAST = 2.0
# A stroke that takes more than two pixels to rise by this many grey levels is a smear.
_LEAST_SHARPNESS = 2 * FAINTEST
# No alphabet can be told apart in fewer rows of pixels.
_LEAST_HEIGHT = 5
# The lightest and darkest few pixels may be specks.
_SPECKS = 6
# Shares of a typical edge's strength. A pixel between the two counts as neither blank nor inked.
_BLANK, _INKED = 0.3, 0.5
# A stretch of line must be this long to count, so that a speck or a rounded end does not.
_LEAST_LENGTH = 9.0
# An edge with a gap this long no longer reads as one line.
_LONGEST_GAP = 24.0
# Arcs are tried with their middle up to this share of their span off the straight line.
_MOST_BOW = 0.3
# Over a dark blot every curve looks inked, so only this many are tried, the least explained first.
_MOST_CURVES = 500
# An edge may stop this far short of its node, as Trace's arcs do.
_END_GAP = 14.0
# More faults than this are reported as one finding: the picture is of another graph.
_MOST_FAULTS = 4


def glyph_findings(picture: Image.Image, figure: GraphGeometry) -> Iterator[Finding]:
    graph = figure.graph
    for number, (node, outline) in enumerate(zip(graph.nodes, figure.outline(figure.nodes, 32), strict=True)):
        left, top, right, bottom = node.box
        if not (0 <= left < right <= picture.width and 0 <= top < bottom <= picture.height):
            continue  # the geometry reports it
        corner = complex(int(max(left - 8, 0)), int(max(top - 8, 0)))
        patch = picture.crop(
            (corner.real, corner.imag, min(right + 9, picture.width), min(bottom + 9, picture.height))
        )
        center = figure.centers[number] - corner
        if not _is_drawn(patch, center, outline - corner):
            yield error("node-not-drawn", f"Node {node_name(graph, number)} is not drawn.", node.box)
            continue
        # The largest box that stays inside the border of every glyph.
        x, y = 0.58 * figure.half_widths[number], 0.48 * figure.half_heights[number]
        inner = patch.crop((center.real - x, center.imag - y, center.real + x + 1, center.imag + y + 1))
        if fault := _label_fault(np.asarray(inner.convert("L"), np.int16)):
            message = f"The label of node {node_name(graph, number)} is {fault}."
            yield hard_to_read("label-unreadable", number in graph.named, message, node.box)


def _is_drawn(patch: Image.Image, center: complex, outline: Points) -> bool:
    """Whether the fill or the border differs from the background along most of the outline."""
    colours = np.asarray(patch, np.int16)
    outward = unit(outline - center)
    around = np.sort(colours[pixels_at(outline + 6 * outward, patch.size)], axis=0)[len(outline) // 2]
    rim = colours[pixels_at(outline + np.arange(-5, 1)[:, None] * outward, patch.size)]
    return bool((np.abs(rim - around).max(axis=(0, 2)) > 1.5 * FAINTEST).mean() >= _RIM_SHARE)


def _label_fault(grey: NDArray[np.int16]) -> str | None:
    if min(grey.shape) <= _LEAST_HEIGHT:
        return "too small"
    levels = np.sort(grey, axis=None)
    dark, fill, light = (int(levels[at]) for at in (_SPECKS, len(levels) // 2, -1 - _SPECKS))
    if (_luminance(light) + 0.05) / (_luminance(dark) + 0.05) < _LEAST_CONTRAST:
        return "missing or too faint"
    if np.sort(np.abs(grey[:, 2:] - grey[:, :-2]), axis=None)[-1 - _SPECKS] < _LEAST_SHARPNESS:
        return "blurred"
    rows = (np.abs(grey - fill) > max(light - fill, fill - dark) / 2).any(axis=1)
    return "too small" if rows.sum() < _LEAST_HEIGHT else None


def _luminance(level: int) -> float:
    return float((level / 255) ** 2.2)


def pixel_findings(
    picture: Image.Image, figure: GraphGeometry, decorations: tuple[Box, ...]
) -> list[Finding]:
    graph = figure.graph
    if picture.size != graph.size:
        sizes = (
            f"{picture.width} × {picture.height} px, but the record is of {graph.size[0]} × {graph.size[1]}"
        )
        return [error("picture-mismatch", f"The picture is {sizes}.")]
    ink = PictureInk(picture, figure, decorations)
    findings = list(glyph_findings(picture, figure))
    if graph.edges:
        missing = dict(_missing_edges(ink, figure))
        findings += [*missing.values(), *_wrong_arrowheads(ink, figure, set(missing))]
    if ink.unexplained_area() >= _LEAST_LENGTH:
        findings += list(_undeclared_edges(ink, figure)) or _loose_lines(ink, figure)
    faults = [finding for finding in findings if finding.severity == "error"]
    if len(faults) > _MOST_FAULTS:
        message = (
            f"The picture differs from the record in {counted(len(faults), 'place')}. {faults[0].message}"
        )
        return [error("picture-mismatch", message, faults[0].place)]
    return findings


def _missing_edges(ink: PictureInk, figure: GraphGeometry) -> Iterator[tuple[int, Finding]]:
    samples = figure.samples
    visible = ~ink.is_covered(samples.points)
    blank = visible & (ink.along_edges(figure) < _BLANK)
    # A missing edge can be seen only where no other edge covers it.
    alone = visible & (samples.edge_distances.min(axis=0) > figure.style.edge_width_px)
    blank_length, alone_length = samples.length_by_edge(blank), samples.length_by_edge(alone)
    missing = blank_length >= np.clip(alone_length / 2, _LEAST_LENGTH - 1, _LONGEST_GAP)
    for edge in np.flatnonzero(missing).tolist():
        how = "is not drawn" if blank_length[edge] > 0.75 * alone_length[edge] else "is only partly drawn"
        place = box_around(samples.points[blank & (samples.edges == edge)])
        yield edge, error("edge-not-drawn", f"Edge {edge_name(figure.graph, edge)} {how}.", place)


def _barb_points(figure: GraphGeometry) -> Points:
    """Points of an arrowhead that stand clear of its stroke, with the tip at 0: one row a barb."""
    style = figure.style
    length, half = style.arrow_length_px, style.arrow_half_width_px
    back, side = np.meshgrid(np.linspace(0.4, 0.93, 8) * length, np.linspace(0.3, 0.9, 7) * half)
    inside = (side >= style.edge_width_px / 2 + 1.25) & (side <= back * half / length - 0.3)
    barb = -back[inside] + 1j * side[inside]
    return np.array([barb, barb.conj()])


def _wrong_arrowheads(ink: PictureInk, figure: GraphGeometry, missing: set[int]) -> Iterator[Finding]:
    graph, barbs = figure.graph, _barb_points(figure)
    if not barbs.size:
        return
    # Axes: the place tried (exact or as Trace draws it, each slid a little), end, barb, point.
    places = [figure.tips(t) for t in (figure.end_t, figure.drawn_end_t)]
    slid = barbs + np.array([1.5, 0, -1.5, -3])[:, None, None, None]
    points = np.concatenate([tips[:, None, None] + way[:, None, None] * slid for tips, way in places])
    covered = ink.is_covered(points)
    strength = np.where(covered, 1, ink.strength(points))
    weaker_barb = strength.mean(axis=3).min(axis=2)
    absent = weaker_barb.max(axis=0) < _INKED
    # A head where none is declared needs both barbs, and ink that nothing else accounts for.
    unexplained = (ink.is_clear(points) & ~covered & (strength > _INKED)).mean(axis=(2, 3))
    stray = ((weaker_barb > 0.75) & (unexplained >= 0.2)).any(axis=0)
    for edge in sorted(set(range(len(graph.edges))) - missing):
        source_end, ends = len(graph.edges) + edge, graph.edges[edge]
        if not graph.directed and (stray[edge] or stray[source_end]):
            end, fault = edge if stray[edge] else source_end, "has an arrowhead, but the graph is undirected"
        elif graph.directed and stray[source_end]:
            end, fault = source_end, f"has an arrowhead at its source, {node_name(graph, ends.source)}"
        elif graph.directed and absent[edge]:
            end, fault = edge, f"has no arrowhead at its target, {node_name(graph, ends.target)}"
        else:
            continue
        message = f"Edge {edge_name(graph, edge)} {fault}."
        yield error("arrowhead-wrong", message, box_around(points[:, end], 10))


def _undeclared_edges(ink: PictureInk, figure: GraphGeometry) -> Iterator[Finding]:
    """Try a line and a fan of arcs between every two nodes: coarsely, then closely where all is ink."""
    ones, others = np.triu_indices(len(figure.nodes), 1)
    spans = np.abs(figure.centers[others] - figure.centers[ones])
    steps = np.minimum(spans * _MOST_BOW // 1.5, 200).astype(int)
    pairs = np.repeat(np.arange(len(spans)), 2 * steps + 1)
    bows = 1.5 * (np.arange(len(pairs)) - (np.cumsum(2 * steps + 1) - steps - 1)[pairs])
    for count, least in ((5, 0.8), (160, 0.95)):
        start = figure.centers[ones[pairs], None]
        chord = figure.centers[others[pairs], None] - start
        margin = np.minimum((figure.half_widths.max() + _END_GAP) / np.maximum(np.abs(chord), 1), 0.4)
        t = margin + (1 - 2 * margin) * (np.arange(count) + 0.5) / count
        points = start + t * chord + 4j * t * (1 - t) * bows[:, None] * unit(chord)
        inked = ink.strength(points) > _INKED
        whole = np.flatnonzero((inked | ink.is_covered(points)).mean(axis=1) >= least)
        unexplained = (inked[whole] & ink.is_clear(points[whole])).sum(axis=1)
        whole = whole[np.argsort(-unexplained, kind="stable")[:_MOST_CURVES]]
        pairs, bows, points, inked = pairs[whole], bows[whole], points[whole], inked[whole]
    loose: Flags = inked & ink.is_clear(points)
    # Ignore ink right beside a declared edge, which may just be drawn wider than declared.
    apart = figure.distance_to_edge(figure.edges[:, None], points[loose]).min(axis=0, initial=np.inf)
    loose[loose] = apart > figure.style.edge_width_px
    step = np.abs(points[:, 1] - points[:, 0])
    for _ in range(_MOST_FAULTS + 1):
        lengths = loose.sum(axis=1) * step
        if lengths.max(initial=0) < _LEAST_LENGTH:
            return
        best = int(lengths.argmax())
        names = [node_name(figure.graph, int(nodes[pairs[best]])) for nodes in (ones, others)]
        message = f"An edge that is not in the record is drawn between nodes {names[0]} and {names[1]}."
        yield error("edge-not-declared", message, box_around(points[best]))
        loose[pairs == pairs[best]] = False
        # Other candidate curves may run over the same ink, which must not be reported again.
        loose[loose] = np.abs(points[loose][:, None] - points[best][::2]).min(axis=1) > 6 + step[best]


def _loose_lines(ink: PictureInk, figure: GraphGeometry) -> Iterator[Finding]:
    """Lines that leave a node and fit no arc: a loop, a stub, an edge to a node that is not declared."""
    outlines = figure.outline(figure.nodes, 120)
    rays = outlines[..., None] + unit(outlines - figure.centers[:, None])[..., None] * np.arange(8, 30, 1.5)
    loose = ((ink.strength(rays) > _INKED) & ink.is_clear(rays)).mean(axis=2)
    for node in np.flatnonzero(loose.max(axis=1) >= 0.85).tolist():
        message = f"A line that is not in the record leaves node {node_name(figure.graph, node)}."
        yield error("edge-not-declared", message, box_around(rays[node, loose[node].argmax()], 14))
