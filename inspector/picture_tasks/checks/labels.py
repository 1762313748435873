"""Reads the label in each node and the text on each edge, and compares it with the record."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.base.arrays import Flags
from inspector.base.words import quoted
from inspector.picture_tasks.checks.ink import FAINTEST
from inspector.picture_tasks.checks.lettering import Lettering
from inspector.picture_tasks.checks.recognition import Reading, can_read, may_close_up
from inspector.picture_tasks.findings import Finding, Severity, edge_name, error, node_name
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.graph import Box, Graph

# A label that has this chance in the first view is there, and no other view is read.
_CLEAR = 0.5
# Otherwise a text's chance is its mean over all views. A label with less than this cannot be read.
_PLAUSIBLE = 0.004
# Another text is reported in a label's place if it has this chance, and is so many times as likely.
# A text that is none of the picture's labels needs more, since most such readings are the model's own slips.
_FOR_RIVAL, _FOR_STRANGER = (0.02, 5), (0.1, 50)
# The border of a glyph and of an edge's tag, with a pixel of blur.
_GLYPH_BORDER, _TAG_BORDER = 3.5, 4
# Two thirds of the 3:1 that WCAG asks of large text, as smoothing keeps thin strokes from full strength.
_MIN_CONTRAST = 2.0
# A stroke that takes more than two pixels to rise by this many grey levels is a smear.
_MIN_SHARPNESS = 2 * FAINTEST
# No alphabet can be told apart in fewer rows of pixels.
_MIN_HEIGHT = 6
# The lightest and darkest few pixels may be specks.
_SPECKS = 6


@dataclass(frozen=True)
class _Label:
    """A text of the record, and the pixels where it should stand. `rivals` are the others of its kind."""

    title: str
    text: str
    rivals: set[str]
    is_named: bool
    box: Box
    patch: NDArray[np.uint8]
    inside: Flags


def label_findings(picture: Image.Image, figure: GraphGeometry, nodes: Iterable[int]) -> Iterator[Finding]:
    """`nodes` are those whose glyphs are in the picture."""
    for label in (*_node_labels(picture, figure, nodes), *_edge_labels(picture, figure.graph)):
        if finding := _judge(label):
            yield finding


def _node_labels(picture: Image.Image, figure: GraphGeometry, nodes: Iterable[int]) -> Iterator[_Label]:
    graph = figure.graph
    labels = {node.label for node in graph.nodes}
    for number in nodes:
        node = graph.nodes[number]
        patch, places = _cut(picture, node.box)
        inside = figure.gap_to_glyph(np.array(number), places) < -_GLYPH_BORDER
        title = f"The label of node {node_name(graph, number)}"
        yield _Label(title, node.label, labels - {node.label}, number in graph.named, node.box, patch, inside)


def _edge_labels(picture: Image.Image, graph: Graph) -> Iterator[_Label]:
    texts = {edge.text.text for edge in graph.edges if edge.text}
    for number, edge in enumerate(graph.edges):
        if tag := edge.text:
            patch, places = _cut(picture, tag.box)
            left, top, right, bottom = tag.box
            across = np.minimum(places.real - left, right - places.real)
            down = np.minimum(places.imag - top, bottom - places.imag)
            # The corners are rounded.
            inside = (np.minimum(across, down) >= _TAG_BORDER) & (across + down > 2.2 * _TAG_BORDER)
            title, is_named = (
                f"The text on edge {edge_name(graph, number)}",
                {edge.source, edge.target} <= graph.named,
            )
            yield _Label(title, tag.text, texts - {tag.text}, is_named, tag.box, patch, inside)


def _cut(picture: Image.Image, box: Box) -> tuple[NDArray[np.uint8], NDArray[np.complex128]]:
    """The pixels of the box that are in the picture, and the place of each."""
    left, top, right, bottom = np.clip(np.add(box, (0, 0, 1, 1)), 0, picture.size * 2).astype(int).tolist()
    right, bottom = max(left, right), max(top, bottom)
    places = np.arange(left, right) + 1j * np.arange(top, bottom)[:, None]
    return np.asarray(picture.crop((left, top, right, bottom))), places


def _judge(label: _Label) -> Finding | None:
    if np.count_nonzero(label.inside) < _MIN_HEIGHT**2:
        return _unreadable(label, "has no room")
    lettering = Lettering(label.patch, label.inside)
    if not lettering.height:
        return _unreadable(label, "is missing or too faint") if label.text.strip() else None
    if lettering.height < _MIN_HEIGHT:
        return _unreadable(label, "is too small")
    if lettering.is_blot:
        return _unreadable(label, "is blotted out")
    if not can_read(label.text):
        message = f"{label.title} was not compared: only Latin and Greek text can be read."
        return Finding("label-unreadable", "warning", message, label.box)
    views, wear = lettering.views(), _wear(label)
    readings = [Reading(next(views))]
    if readings[0].chance(label.text) < _CLEAR:
        readings += map(Reading, views)
        # In a smear, the model sees a little of many texts.
        least = _CLEAR if wear else _PLAUSIBLE
        if (seen := _other_text(readings, label)) and _chance(readings, seen) >= least:
            return _read_otherwise(label, seen, readings[0])
        if _chance(readings, label.text) < least:
            return _unreadable(label, f"is too {wear} to read" if wear else "cannot be read")
    message = f"{label.title} is {wear}."
    severity: Severity = "warning" if label.is_named else "note"
    return Finding("label-unreadable", severity, message, label.box) if wear else None


def _read_otherwise(label: _Label, seen: str, first: Reading) -> Finding:
    """Letters that run together make a shape that the first view does not clearly show as any text."""
    if first.chance(seen) < _CLEAR and seen not in label.rivals and may_close_up(label.text, seen):
        doubt = f"its letters may have run together, and it reads like {quoted(seen, 24)}"
        message = f"{label.title} could not be confirmed: {doubt}."
        return Finding("label-unreadable", "warning", message, label.box)
    message = f"{label.title} reads {quoted(seen, 24)}, not {quoted(label.text, 24)}."
    return error("label-wrong", message, label.box)


def _unreadable(label: _Label, fault: str) -> Finding:
    severity: Severity = "error" if label.is_named else "warning"
    return Finding("label-unreadable", severity, f"{label.title} {fault}.", label.box)


def _chance(readings: list[Reading], text: str) -> float:
    return fmean(reading.chance(text) for reading in readings)


def _other_text(readings: list[Reading], label: _Label) -> str | None:
    """What stands there instead: another of the picture's labels, the label twice, or any clear text."""
    own, strangers = _chance(readings, label.text), {reading.text for reading in readings} - {""}
    for texts, (least, odds) in ({*label.rivals, 2 * label.text}, _FOR_RIVAL), (strangers, _FOR_STRANGER):
        chance, text = max(((_chance(readings, text), text) for text in texts), default=(0, ""))
        if chance >= max(least, odds * own):
            return text
    return None


def _wear(label: _Label) -> str | None:
    """Says if the label is faint or blurred, which troubles a person even if the model can read it."""
    grey = np.asarray(Image.fromarray(label.patch).convert("L"), np.int16)
    levels = np.sort(grey[label.inside])
    dark, light = (levels[[_SPECKS, -1 - _SPECKS]] / 255) ** 2.2 + 0.05
    if light / dark < _MIN_CONTRAST:
        return "faint"
    rises = np.abs(grey[:, 2:] - grey[:, :-2]) * (label.inside[:, 2:] & label.inside[:, :-2])
    return "blurred" if np.count_nonzero(rises >= _MIN_SHARPNESS) <= _SPECKS else None
