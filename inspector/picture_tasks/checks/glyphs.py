"""Finds the record's nodes in the picture, and nodes in the picture that the record lacks."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from inspector.picture_tasks.checks.ink import FAINTEST, PictureInk, pixels_at
from inspector.picture_tasks.findings import Finding, error
from inspector.picture_tasks.geometry import GraphGeometry, unit

# The share of a node's rim that must be inked. The edges that end at an erased node ink far less.
_RIM_SHARE = 0.7
# An extra node holds a square of this share of a recorded node's width. Lines and arrowheads do not.
_CORE_SHARE = 0.4
# It has at least this share of a recorded node's ink where nothing is declared. A tangle of edges has less.
_LOOSE_SHARE = 0.2
_MIN_WIDTH = 12


def is_drawn(picture: Image.Image, figure: GraphGeometry, node: int) -> bool:
    """Whether the fill or the border differs from the background along most of the outline."""
    left, top, right, bottom = figure.graph.nodes[node].box
    x, y = int(max(left - 8, 0)), int(max(top - 8, 0))
    patch = picture.crop((x, y, min(right + 9, picture.width), min(bottom + 9, picture.height)))
    colours, outline = np.asarray(patch, np.int16), figure.outline(np.array(node), 32)
    outward = unit(outline - figure.centers[node])
    outline -= complex(x, y)
    around = np.sort(colours[pixels_at(outline + 6 * outward, patch.size)], axis=0)[len(outline) // 2]
    rim = colours[pixels_at(outline + np.arange(-5, 1)[:, None] * outward, patch.size)]
    return bool((np.abs(rim - around).max(axis=(0, 2)) > 1.5 * FAINTEST).mean() >= _RIM_SHARE)


def unrecorded_nodes(ink: PictureInk) -> Iterator[Finding]:
    """Closed shapes of about a node's size, made of ink that the record does not explain."""
    width = max(round(2 * float(np.median(ink.figure.half_widths))), _MIN_WIDTH)
    marked, loose = ink.marks()
    boxes = np.clip([node.box for node in ink.figure.graph.nodes], 0, None).astype(int)
    usual = np.median(
        [np.count_nonzero(marked[top:bottom, left:right]) for left, top, right, bottom in boxes]
    )
    least = max(_LOOSE_SHARE * float(usual), 2 * width)
    if np.count_nonzero(loose) < least:
        return
    dense = ndimage.uniform_filter(loose.astype(np.float32), width) * width**2 >= least
    if not dense.any():
        return
    # A label, or the inside of a hollow node, is a small hole in the ink.
    holes = np.asarray(ndimage.label(~marked)[0])
    solid = (marked | (np.bincount(holes.ravel()) < width**2)[holes]) & ~ink.covered()
    side = round(_CORE_SHARE * width)
    shapes = np.asarray(ndimage.label(ndimage.grey_opening(solid, size=(side, side)) & dense)[0])
    for rows, columns in ndimage.find_objects(shapes):
        if np.count_nonzero(loose[rows, columns]) >= least / 2:
            x, y = (columns.start + columns.stop) // 2, (rows.start + rows.stop) // 2
            message = f"A node that is not in the record is drawn at ({x}, {y})."
            yield error("node-not-recorded", message, (columns.start, rows.start, columns.stop, rows.stop))
