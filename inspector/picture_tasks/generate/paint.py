"""Paints a graph and encodes it as PNG. Shapes are smoothed by each nearby pixel's distance from them."""

import struct
import zlib
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.base.arrays import Floats
from inspector.picture_tasks.generate.fonts import label_mask
from inspector.picture_tasks.generate.look import GLYPH_BORDER, PANEL, SIZE, Look, NodeColour, PanelStyle
from inspector.picture_tasks.geometry import GraphGeometry, Points, glyph_reach, unit

Bytes: TypeAlias = NDArray[np.uint8]

_PANEL_CORNER, _PANEL_BORDER = 18, 1.5
# Glyphs are drawn once, this many times too large, and scaled down.
_OVERSAMPLING = 4
# Under 1/√2 px, so that samples along and across a line miss no pixel.
_STEP = 0.7
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TRUE_COLOUR, _FILTER_UP = 2, 2


def paint(figure: GraphGeometry, look: Look) -> Bytes:
    """Rows of RGB pixels."""
    ink = np.zeros(SIZE[::-1], np.uint8)
    _draw_strokes(ink, figure)
    if figure.graph.directed:
        _draw_arrowheads(ink, figure)
    pixels, inked = _background(look.panel).copy(), np.flatnonzero(ink > 0)
    pixels.reshape(-1, 3)[inked] = _edge_shades(look.panel).take(ink.take(inked), axis=0)
    glyph = glyph_sprite(look.style.node_shape_variant, look.half_width, look.colour)
    half = glyph.width // 2
    for node in figure.graph.nodes:
        x, y = map(int, node.center)
        place = pixels[y - half : y + half + 1, x - half : x + half + 1]
        patch = Image.fromarray(place)
        patch.paste(glyph, mask=glyph)
        patch.paste(look.colour.label, mask=label_mask(node.label, look.font, look.font_size, glyph.width))
        place[:] = np.asarray(patch)
    return pixels


def _draw_strokes(ink: Bytes, figure: GraphGeometry) -> None:
    style = figure.style
    last, first = np.split(figure.end_t, 2)
    # A stroke starts under its glyph, and stops under the other or well inside its arrowhead.
    first = first - 4 / np.abs(figure.velocity(figure.edges, first))
    short = 0.7 * style.arrow_length_px if figure.graph.directed else -4
    last = last - short / np.abs(figure.velocity(figure.edges, last))
    fastest = np.abs(figure.velocity(figure.edges, first))
    counts = np.ceil(fastest * (last - first) / _STEP).astype(np.intp) + 1
    edges = np.repeat(figure.edges, counts)
    t = first[edges] + (np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges]) * _STEP / fastest[edges]
    points = figure.point(edges, t).astype(np.complex64)
    normals = (1j * unit(figure.velocity(edges, t))).astype(np.complex64)
    half = style.edge_width_px / 2
    steps = np.ceil((half + 0.5) / _STEP)
    across = np.arange(-steps, steps + 1, dtype=np.float32)[:, None] * _STEP
    x, y = np.rint(points.real + across * normals.real), np.rint(points.imag + across * normals.imag)
    _cover(ink, x, y, half - np.abs((x - points.real) * normals.real + (y - points.imag) * normals.imag))


def _draw_arrowheads(ink: Bytes, figure: GraphGeometry) -> None:
    corners = figure.arrowheads
    pixels = corners.mean(axis=1).round()[:, None] + _square(int(figure.style.arrow_length_px * 0.8)).ravel()
    sides = unit(np.roll(corners, -1, axis=1) - corners)
    depth = ((pixels[:, None, :] - corners[..., None]) * sides.conj()[..., None]).imag.min(axis=1)
    _cover(ink, pixels.real, pixels.imag, depth)


def _cover(ink: Bytes, x: Floats, y: Floats, depth: Floats) -> None:
    """Ink the pixels whose centres lie `depth` inside a shape."""
    places = (y * ink.shape[1] + x).astype(np.intp)
    np.maximum.at(ink.ravel(), places.ravel(), _coverage(depth).ravel())


def _coverage(depth: Floats) -> Bytes:
    return (np.clip(depth + 0.5, 0, 1) * 255).astype(np.uint8)


def _square(half: int) -> Points:
    steps = np.arange(-half, half + 1)
    return np.asarray(steps + 1j * steps[:, None])


@cache
def _edge_shades(panel: PanelStyle) -> Bytes:
    return np.linspace(panel.fill, panel.edge, 256).round().astype(np.uint8)


@cache
def _background(panel: PanelStyle) -> Bytes:
    left, top, right, bottom = PANEL
    x, y = np.arange(SIZE[0]), np.arange(SIZE[1])[:, None]
    across = np.maximum(np.maximum(left - x, x - right) + _PANEL_CORNER, 0)
    down = np.maximum(np.maximum(top - y, y - bottom) + _PANEL_CORNER, 0)
    depth = _PANEL_CORNER - np.hypot(across, down)
    picture = Image.new("RGB", SIZE, panel.margin)
    picture.paste(panel.border, mask=Image.fromarray(_coverage(depth)))
    picture.paste(panel.fill, mask=Image.fromarray(_coverage(depth - _PANEL_BORDER)))
    return np.asarray(picture)


@cache
def glyph_sprite(shape: str, half_width: int, colour: NodeColour) -> Image.Image:
    side = 2 * half_width + 3
    steps = (np.arange(side * _OVERSAMPLING) + 0.5) / _OVERSAMPLING - side / 2
    offsets = steps + 1j * steps[:, None]
    share = np.abs(offsets) / (glyph_reach(shape, unit(offsets)) * half_width)
    outer, inner = (
        Image.fromarray(share <= limit).convert("L").reduce(_OVERSAMPLING)
        for limit in (1, 1 - GLYPH_BORDER / half_width)
    )
    sprite = Image.new("RGB", (side, side), colour.border)
    sprite.paste(colour.fill, mask=inner)
    sprite.putalpha(outer)
    return sprite


def encode_png(pixels: Bytes) -> bytes:
    """Pillow tries every filter on every row, which costs more than laying out and painting the picture.

    These pictures are mostly flat, so always taking the difference from the row above does about as well.
    """
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIBBBBB", width, height, 8, _TRUE_COLOUR, 0, 0, 0)
    data = zlib.compress(filtered.data, level=1)
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
