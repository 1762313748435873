"""Whether each node is drawn, and carries a label that can be read."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.degree.findings import Finding, error, hard_to_read, node_name
from inspector.degree.geometry import GraphGeometry, Points, unit
from inspector.degree.rules.ink import FAINTEST, pixels_at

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
            yield hard_to_read("label-unreadable", number == graph.queried, message, node.box)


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
