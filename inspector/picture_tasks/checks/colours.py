"""Compares the colours that a question is about with those in the picture."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.base.arrays import Floats
from inspector.base.words import quoted
from inspector.picture_tasks.findings import Finding, box_around, edge_name, error, node_name
from inspector.picture_tasks.geometry import GraphGeometry, Points, unit
from inspector.picture_tasks.graph import Rgb

# In levels of RGB: half of the way between the two closest colours that Trace names.
_FARTHEST = 24.0
# A glyph is sampled on these rings, between its label and its border.
_RINGS = np.array([0.55, 0.7, 0.8])
_ACROSS = np.arange(-4, 5)
# This share of the places must show the colour. A label or another edge may cover the rest.
_MIN_SHARE = 0.35
_LUMA = np.array([0.299, 0.587, 0.114])
# Fading and blur blend a colour with the paper, and JPEG greys it, by up to these shares.
# Sharpening does the opposite.
_BLENDS = np.linspace(-0.25, 0.45, 15)


def colour_findings(picture: Image.Image, figure: GraphGeometry) -> Iterator[Finding]:
    graph = figure.graph
    if not any(node.paint for node in graph.nodes) and not any(edge.paint for edge in graph.edges):
        return
    pixels = np.asarray(picture)
    paper = np.median(pixels[::16, ::16], axis=(0, 1))
    for number, node in enumerate(graph.nodes):
        if node.paint and node.paint.rgb:
            center = figure.centers[number]
            seen = _sample(pixels, center + (figure.outline(np.array(number)) - center)[:, None] * _RINGS)
            if _distance(seen, _faded(node.paint.rgb, paper)) > _FARTHEST:
                message = f"Node {node_name(graph, number)} is not drawn in {quoted(node.paint.name, 24)}."
                yield error("colour-wrong", message, node.box)
    for number, edge in enumerate(graph.edges):
        if edge.paint and edge.paint.rgb:
            stroke = figure.stroke(number)
            seen = _sample(pixels, stroke[:, None] + 1j * unit(np.gradient(stroke))[:, None] * _ACROSS)
            if _distance(seen, _faded(edge.paint.rgb, paper)) > _FARTHEST:
                message = f"Edge {edge_name(graph, number)} is not drawn in {quoted(edge.paint.name, 24)}."
                yield error("colour-wrong", message, box_around(stroke))


def _faded(rgb: Rgb, paper: Floats) -> Floats:
    colour = np.array(rgb, float)
    with_paper = colour + _BLENDS[:, None] * (paper - colour)
    greyed = colour + _BLENDS[_BLENDS > 0, None] * (colour @ _LUMA - colour)
    return np.vstack([with_paper, greyed]).clip(0, 255)


def _sample(pixels: NDArray[np.uint8], places: Points) -> Floats:
    height, width = pixels.shape[:2]
    x, y = np.rint(places.real).clip(0, width - 1), np.rint(places.imag).clip(0, height - 1)
    return np.asarray(pixels[y.astype(int), x.astype(int)], float)


def _distance(seen: Floats, colours: Floats) -> float:
    """`seen` has a row of pixels for each place. A place counts by its pixel that is closest to a colour."""
    closest = np.linalg.norm(seen[:, :, None] - colours, axis=3).min(axis=(1, 2))
    return float(np.quantile(closest, _MIN_SHARE))
