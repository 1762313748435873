"""Compares the picture with the record. Nothing here trusts a colour that the record states."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from inspector.base.words import counted
from inspector.picture_tasks.checks.arrowheads import wrong_arrowheads
from inspector.picture_tasks.checks.glyphs import is_drawn, unrecorded_nodes
from inspector.picture_tasks.checks.ink import BLANK, PictureInk
from inspector.picture_tasks.checks.labels import label_findings
from inspector.picture_tasks.findings import Finding, box_around, edge_name, error, node_name
from inspector.picture_tasks.geometry import GraphGeometry, unit
from inspector.picture_tasks.graph import Box

# A stretch of line must be this long to count, so that a speck or a rounded end does not.
_MIN_LENGTH = 9.0
# An edge with a gap this long no longer reads as one line.
_LONGEST_GAP = 24.0
# Arcs are tried with their middle up to this share of their span off the straight line.
_MAX_BOW = 0.3
# Over a dark blot every curve looks inked, so only this many are tried, the least explained first.
_MAX_CURVES = 500
# An edge may stop this far short of its node, as Trace's arcs do.
_END_GAP = 14.0
# More faults than this are reported as one finding: the picture is of another graph.
_MAX_FAULTS = 4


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
    # The geometry reports a node that reaches past the picture.
    within = [number for number, node in enumerate(graph.nodes) if _is_within(node.box, picture.size)]
    absent = [number for number in within if not is_drawn(picture, figure, number)]
    faults = [
        error("node-not-drawn", f"Node {node_name(graph, number)} is not drawn.", graph.nodes[number].box)
        for number in absent
    ]
    faults += _drawing_faults(ink)
    if len(faults) > _MAX_FAULTS:
        message = (
            f"The picture differs from the record in {counted(len(faults), 'place')}. {faults[0].message}"
        )
        return [error("picture-mismatch", message, faults[0].place)]
    return [*faults, *label_findings(picture, figure, (number for number in within if number not in absent))]


def _is_within(box: Box, size: tuple[int, int]) -> bool:
    return 0 <= box[0] < box[2] <= size[0] and 0 <= box[1] < box[3] <= size[1]


def _drawing_faults(ink: PictureInk) -> Iterator[Finding]:
    figure, extra = ink.figure, list(unrecorded_nodes(ink))
    yield from extra
    if figure.graph.edges:
        missing = dict(_missing_edges(ink, figure))
        yield from missing.values()
        yield from wrong_arrowheads(ink, set(missing))
    # The edges of an extra node are no faults of their own.
    if not extra and ink.unexplained_area() >= _MIN_LENGTH:
        yield from list(_undeclared_edges(ink, figure)) or _loose_lines(ink, figure)


def _missing_edges(ink: PictureInk, figure: GraphGeometry) -> Iterator[tuple[int, Finding]]:
    samples = figure.samples
    visible = ~ink.is_covered(samples.points)
    blank = visible & (ink.along_edges() < BLANK)
    # A missing edge can be seen only where no other edge covers it.
    alone = visible & (samples.edge_distances.min(axis=0) > figure.style.edge_width_px)
    blank_length, alone_length = samples.length_by_edge(blank), samples.length_by_edge(alone)
    missing = blank_length >= np.clip(alone_length / 2, _MIN_LENGTH - 1, _LONGEST_GAP)
    for edge in np.flatnonzero(missing).tolist():
        how = "is not drawn" if blank_length[edge] > 0.75 * alone_length[edge] else "is only partly drawn"
        place = box_around(samples.points[blank & (samples.edges == edge)])
        yield edge, error("edge-not-drawn", f"Edge {edge_name(figure.graph, edge)} {how}.", place)


def _undeclared_edges(ink: PictureInk, figure: GraphGeometry) -> Iterator[Finding]:
    """Try a line and a fan of arcs between every two nodes: coarsely, then closely where all is ink."""
    ones, others = np.triu_indices(len(figure.nodes), 1)
    spans = np.abs(figure.centers[others] - figure.centers[ones])
    steps = np.minimum(spans * _MAX_BOW // 1.5, 200).astype(int)
    pairs = np.repeat(np.arange(len(spans)), 2 * steps + 1)
    bows = 1.5 * (np.arange(len(pairs)) - (np.cumsum(2 * steps + 1) - steps - 1)[pairs])
    for count, least in ((5, 0.8), (160, 0.95)):
        start = figure.centers[ones[pairs], None]
        chord = figure.centers[others[pairs], None] - start
        margin = np.minimum((figure.half_widths.max() + _END_GAP) / np.maximum(np.abs(chord), 1), 0.4)
        t = margin + (1 - 2 * margin) * (np.arange(count) + 0.5) / count
        points = start + t * chord + 4j * t * (1 - t) * bows[:, None] * unit(chord)
        inked = ink.is_on_line(points, unit(chord))
        whole = np.flatnonzero((inked | ink.is_covered(points)).mean(axis=1) >= least)
        unexplained = (inked[whole] & ink.is_clear(points[whole])).sum(axis=1)
        whole = whole[np.argsort(-unexplained, kind="stable")[:_MAX_CURVES]]
        pairs, bows, points, inked = pairs[whole], bows[whole], points[whole], inked[whole]
    loose = ink.is_loose(points, inked)
    step = np.abs(points[:, 1] - points[:, 0])
    for _ in range(_MAX_FAULTS + 1):
        lengths = loose.sum(axis=1) * step
        if lengths.max(initial=0) < _MIN_LENGTH:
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
    outward = unit(outlines - figure.centers[:, None])[..., None]
    rays = outlines[..., None] + outward * np.arange(8, 30, 1.5)
    loose = ink.is_loose(rays, ink.is_on_line(rays, outward)).mean(axis=2)
    for node in np.flatnonzero(loose.max(axis=1) >= 0.85).tolist():
        message = f"A line that is not in the record leaves node {node_name(figure.graph, node)}."
        yield error("edge-not-declared", message, box_around(rays[node, loose[node].argmax()], 14))
