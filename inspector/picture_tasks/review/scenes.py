"""One task: its picture, or its geometry if it has none, under overlays."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from typing import TypeAlias

import numpy as np
from msgspec import structs

from inspector.base.arrays import Floats
from inspector.base.words import shown
from inspector.drawing.palette import Colour, Ink, Shape
from inspector.drawing.scene import Boxes, Key, Labels, Layer, Lines, Marks, Pictures, Radius, Scene
from inspector.picture_tasks.findings import Finding, Severity
from inspector.picture_tasks.geometry import GraphGeometry, Points, unit
from inspector.picture_tasks.graph import Box
from inspector.picture_tasks.misreadings import Misreading
from inspector.picture_tasks.records.annotations import MARK_NOUNS, mark_kind, witness_marks
from inspector.picture_tasks.records.annotations import Marks as Annotation
from inspector.picture_tasks.records.instance import Instance, answer_text
from inspector.picture_tasks.records.wordings import fingerprint, known_wordings, read_prompt

SEVERITY_INKS: dict[Severity, Ink] = {"error": Ink.WRONG, "warning": Ink.WARN, "note": Ink.MUTED}
_CLOSE_MARGIN = 22
_LONGEST_QUESTION = 4000
_PREDICTED_COLOUR = 3  # a series whose colour means nothing else here
_MISREAD_COLOUR, _MISSED_COLOUR = Ink.WARN, Ink.WRONG
_WITNESS_COLOUR = Ink.GOOD
_POINT_RADIUS = 9
_PICTURE_DISAGREES = {"edge-not-drawn", "arrowhead-wrong", "picture-mismatch"}
# The layers that draw one thing, and its entry in the legend.
_Part: TypeAlias = tuple[list[Layer], Key]


class Overlay(Enum):
    QUERIED = "Queried node"
    COUNTED = "What the answer rests on"
    CENTRES = "Centres"
    BOXES = "Boxes"
    FINDINGS = "Places of findings"
    MISREADING = "How it could be misread"
    PREDICTED = "The model's annotation"


USUAL_OVERLAYS = frozenset({Overlay.QUERIED, Overlay.COUNTED, Overlay.FINDINGS, Overlay.MISREADING})


def instance_scene(
    instance: Instance,
    picture: bytes | None,
    findings: Sequence[Finding] = (),
    overlays: Collection[Overlay] = USUAL_OVERLAYS,
    predicted: Annotation | None = None,
) -> Scene:
    """With `predicted`, a model's annotation is drawn beside the stored one.

    The misreading that is drawn is that of the first warning, or of the only finding that is given.
    """
    graph, figure = instance.graph, GraphGeometry(instance.graph)
    # A coordinate is the middle of a pixel.
    bounds = -0.5, -0.5, graph.size[0] - 0.5, graph.size[1] - 0.5
    layers: list[Layer] = [Pictures(np.array([bounds]), [picture])] if picture else [*_redrawn(figure)]
    parts: list[_Part] = []
    if Overlay.COUNTED in overlays:
        is_disputed = any(finding.code in _PICTURE_DISAGREES for finding in findings)
        parts += _witness_parts(instance, figure, is_disputed)
    drawn = (found for found in findings if found.severity == "warning" or len(findings) == 1)
    misreading = next((found.misreading for found in drawn if found.misreading), None)
    if Overlay.MISREADING in overlays and misreading:
        name, colour, pieces = _misread_lines(figure, misreading)
        parts.append((_with_halo(pieces, colour, 2.4), Key(name, colour)))
    layers += [layer for part, _ in parts for layer in part]
    legend = [key for _, key in parts]
    if Overlay.PREDICTED in overlays and predicted is not None:
        kind = mark_kind(instance.question.annotation)
        layers += _with_halo(_outlines(kind, instance.annotation), Ink.TEXT, 2)
        layers += _with_halo(_outlines(kind, predicted), _PREDICTED_COLOUR, 2.4, dashed=kind != "point")
        noun = MARK_NOUNS[kind]
        shape = {"point": Shape.CIRCLE, "bbox": Shape.SQUARE}.get(kind)
        legend.append(Key(f"true {noun}", Ink.TEXT, shape, hollow=shape is not None))
        legend.append(Key(f"predicted {noun}", _PREDICTED_COLOUR, shape, hollow=True))
    if Overlay.BOXES in overlays:
        layers.append(Boxes(np.array([node.box for node in graph.nodes], float), None, Ink.GOOD, width=1.5))
    if Overlay.CENTRES in overlays:
        centers = _pairs(figure.centers)
        layers += [
            Marks(centers, Ink.SURFACE, Radius(4, 4, 4)),
            Marks(centers, Ink.TEXT, Radius(2, 2.5, 2.5)),
        ]
    if Overlay.QUERIED in overlays and instance.queried:
        radii = 1.3 * figure.half_widths[instance.queried, None] + 16  # clear of the arrowheads
        rings = figure.centers[instance.queried, None] + radii * np.exp(2j * np.pi * np.linspace(0, 1, 65))
        layers += _with_halo(_pieces(rings), Ink.PRIMARY, 1.6)
        legend.insert(0, Key("queried node", Ink.PRIMARY, Shape.CIRCLE, hollow=True))
    if Overlay.FINDINGS in overlays:
        for severity, ink in reversed(SEVERITY_INKS.items()):
            if places := [found.place for found in findings if found.place and found.severity == severity]:
                layers.append(
                    Boxes(np.array(places, float), None, ink, 4, 1.2 if severity == "note" else 2.2)
                )
                legend.append(Key(severity, ink, Shape.SQUARE, hollow=True))
    return Scene(bounds, layers, legend, "" if picture else "Drawn from the record: there is no picture.", 3)


def picture_scene(picture: bytes) -> Scene:
    """For an instance whose record describes no graph."""
    bounds = 0, 0, 4, 3
    return Scene(
        bounds, [Pictures(np.array([bounds], float), [picture])] if picture else [], max_fitted_scale=300
    )


def close_up(instance: Instance, picture: bytes | None, place: Box | None = None) -> Scene:
    """The bare picture around a place, which by default is the queried node, or else the witness."""
    left, top, right, bottom = place or instance.place or _around_witness(instance)
    bounds = left - _CLOSE_MARGIN, top - _CLOSE_MARGIN, right + _CLOSE_MARGIN, bottom + _CLOSE_MARGIN
    return Scene(bounds, instance_scene(instance, picture, overlays=()).layers, max_fitted_scale=4)


def asked(prompts: dict[str, str]) -> str:
    """The first prompt in its own words, without the lines that are known to be only about the reply."""
    lines = next(iter(prompts.values()), "").replace("<image>", "").strip()[:_LONGEST_QUESTION].splitlines()
    hints = known_wordings().hints
    more = (
        line
        for line in lines[1:]
        if any(fingerprint(each.words) not in hints for each in read_prompt(line)[0])
    )
    return " ".join([*lines[:1], *more])


def answer_caption(instance: Instance, prompts: dict[str, str]) -> str:
    stored, true = answer_text(instance.answer), answer_text(instance.witness.answer)
    return f"{shown(asked(prompts), 300)} Stored {stored}, recomputed {true}.".strip()


def _around_witness(instance: Instance) -> Box:
    graph, witness = instance.graph, instance.witness
    ends = (end for edge in witness.edges for end in (graph.edges[edge].source, graph.edges[edge].target))
    boxes = np.array([graph.nodes[node].box for node in witness.nodes or ends] or [graph.panel], float)
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom


def _witness_parts(instance: Instance, figure: GraphGeometry, is_disputed: bool) -> Iterator[_Part]:
    witness, form = instance.witness, instance.question.annotation
    if witness.edges or instance.question.is_degree:
        name = "counted edge" if form == "segment_set" else "witness edge"
        yield _counted(figure, witness.edges, is_disputed), Key(name, Ink.PRIMARY, hollow=is_disputed)
    if witness.nodes:
        outlines = figure.outline(np.array(witness.nodes))[:, [*range(48), 0]]
        rings = _pieces(outlines + 3 * unit(outlines - figure.centers[witness.nodes, None]))
        key = Key("witness node", _WITNESS_COLOUR, Shape.CIRCLE, hollow=True)
        yield _with_halo(rings, _WITNESS_COLOUR, 2.8), key
    if mark_kind(form) == "bbox":
        frames = _outlines("bbox", witness_marks(instance.graph, witness, form), 2)
        key = Key("witness text", _WITNESS_COLOUR, Shape.SQUARE, hollow=True)
        yield _with_halo(frames, _WITNESS_COLOUR, 2.8), key


def _counted(figure: GraphGeometry, counted: Sequence[int], is_disputed: bool) -> list[Layer]:
    """If the picture disagrees with the record, use dashes and no head, so that the fault stays visible."""
    graph = figure.graph
    strokes = [figure.stroke(number) for number in counted]
    if is_disputed:
        return _with_halo(
            _pieces(line[at : at + 2] for line in strokes for at in (6, 12, 18, 24)), Ink.PRIMARY, 2.4
        )
    strokes += [figure.arrowheads[number, [1, 0, 2]] for number in counted if graph.directed]
    return _with_halo(_pieces(strokes), Ink.PRIMARY, 2.4)


def _misread_lines(figure: GraphGeometry, misreading: Misreading) -> tuple[str, Colour, Floats]:
    """What the reader sees in place of the truth, or else misses: a name, a colour and the line pieces."""
    graph, added = figure.graph, misreading.added
    strokes = [figure.stroke(edge) for edge in misreading.dropped]
    middles = np.array([stroke[len(stroke) // 2] for stroke in strokes])
    if misreading.missed_node is not None:
        return "missed", _MISSED_COLOUR, _crosses(figure.centers[[misreading.missed_node]], 18)
    if not added:
        return "missed", _MISSED_COLOUR, np.vstack([_pieces(strokes), _crosses(middles, 9)])
    if misreading.moves_texts(graph):
        # Each text is framed, and tied to the middle of the edge that it is given to.
        boxes = tuple(edge.text.box for edge in added if edge.text)
        ties = [
            np.array([complex(np.clip(at.real, box[0], box[2]), np.clip(at.imag, box[1], box[3])), at])
            for box, at in zip(boxes, middles, strict=False)
        ]
        return (
            "misread as",
            _MISREAD_COLOUR,
            np.vstack([_outlines("bbox", boxes, 2), _pieces(ties + strokes)]),
        )
    seen = GraphGeometry(structs.replace(graph, edges=added))
    # The heads are twice the usual size, to stand out from those in the picture.
    heads = 2 * seen.arrowheads[:, [1, 0, 2]] - seen.arrowheads[:, :1] if graph.directed else ()
    return "misread as", _MISREAD_COLOUR, _pieces([*map(seen.stroke, range(len(added))), *heads])


def _crosses(centers: Points, size: float) -> Floats:
    return _pieces(center + size * np.array([arm, -arm]) for center in centers for arm in (1 + 1j, 1 - 1j))


def _outlines(kind: str, marks: Annotation, margin: float = 0) -> Floats:
    """The line pieces that draw an annotation: a small ring for a point, and else the mark itself."""
    if kind == "point":
        return _pieces(
            complex(*mark[:2]) + _POINT_RADIUS * np.exp(2j * np.pi * np.linspace(0, 1, 17)) for mark in marks
        )
    rows = np.array([mark for mark in marks if len(mark) == 4], float).reshape(-1, 4)
    if kind == "segment":
        return rows
    left, top, right, bottom = (rows + margin * np.array([-1, -1, 1, 1])).T
    corners = [left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom, left + 1j * top]
    return _pieces(np.column_stack(corners))


def _redrawn(figure: GraphGeometry) -> Iterator[Layer]:
    graph = figure.graph
    yield Boxes(np.array([graph.panel], float), Ink.RAISED, Ink.BORDER, 12)
    yield Lines(_pieces(figure.stroke(edge) for edge in range(len(graph.edges))), Ink.MUTED, 2)
    if graph.directed:
        yield Lines(_pieces(figure.arrowheads[:, [1, 0, 2]]), Ink.MUTED, 2)
    yield Lines(_pieces(figure.outline(figure.nodes)[:, [*range(48), 0]]), Ink.TEXT, 2)
    labels = [shown(node.label, 12) for node in graph.nodes]
    yield Labels(_pairs(figure.centers), labels, size=14, bold=True)
    if texts := [edge.text for edge in graph.edges if edge.text]:
        boxes = np.array([text.box for text in texts], float)
        yield Boxes(boxes, Ink.SURFACE, Ink.BORDER, 3)
        yield Labels((boxes[:, :2] + boxes[:, 2:]) / 2, [shown(text.text, 12) for text in texts], size=12)


def _with_halo(segments: Floats, colour: Colour, width: float, dashed: bool = False) -> list[Layer]:
    """Lines over a wider line in the background colour, so that they show on a picture of any colours."""
    line = Lines(segments, colour, width, dashed=dashed)
    return [line] if dashed else [Lines(segments, Ink.SURFACE, width + 2), line]


def _pairs(points: Points) -> Floats:
    return np.column_stack([points.real, points.imag])


def _pieces(polylines: Iterable[Points]) -> Floats:
    return np.vstack([np.empty((0, 4)), *(np.hstack([_pairs(p[:-1]), _pairs(p[1:])]) for p in polylines)])
