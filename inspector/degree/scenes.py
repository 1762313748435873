"""One degree task: its picture, or its geometry if it has none, under overlays."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum

import numpy as np

from inspector.base.arrays import Floats
from inspector.base.words import shown
from inspector.degree.annotations import Marks as Annotation
from inspector.degree.findings import Finding, Severity
from inspector.degree.geometry import GraphGeometry, Points
from inspector.degree.graph import Box
from inspector.degree.instance import Instance, answer_text
from inspector.drawing.palette import Colour, Ink, Shape
from inspector.drawing.scene import Boxes, Key, Labels, Layer, Lines, Marks, Pictures, Radius, Scene

SEVERITY_INKS: dict[Severity, Ink] = {"error": Ink.WRONG, "warning": Ink.WARN, "note": Ink.MUTED}
_CLOSE_MARGIN = 22
_PREDICTED_COLOUR = 3  # a series whose colour means nothing else here
_PICTURE_DISAGREES = {"edge-not-drawn", "arrowhead-wrong", "picture-mismatch"}


class Overlay(Enum):
    QUERIED = "Queried node"
    COUNTED = "Counted edges"
    CENTRES = "Centres"
    BOXES = "Boxes"
    FINDINGS = "Places of findings"
    PREDICTED = "The model's segments"


USUAL_OVERLAYS = frozenset({Overlay.QUERIED, Overlay.COUNTED, Overlay.FINDINGS})


def instance_scene(
    instance: Instance,
    picture: bytes | None,
    findings: Sequence[Finding] = (),
    overlays: Collection[Overlay] = USUAL_OVERLAYS,
    predicted: Annotation | None = None,
) -> Scene:
    """With `predicted`, a model's segments are drawn beside the stored ones."""
    graph, figure = instance.graph, GraphGeometry(instance.graph)
    # A coordinate is the middle of a pixel.
    bounds = -0.5, -0.5, graph.size[0] - 0.5, graph.size[1] - 0.5
    layers: list[Layer] = [Pictures(np.array([bounds]), [picture])] if picture else [*_redrawn(figure)]
    legend = []
    if Overlay.COUNTED in overlays:
        is_disputed = any(finding.code in _PICTURE_DISAGREES for finding in findings)
        layers += _counted(figure, instance.witness.edges, is_disputed)
        legend.append(Key("counted edge", Ink.PRIMARY, hollow=is_disputed))
    if Overlay.PREDICTED in overlays and predicted is not None:
        layers += _with_halo(np.array(instance.annotation, float).reshape(-1, 4), Ink.TEXT, 2)
        layers += _with_halo(np.array(predicted, float).reshape(-1, 4), _PREDICTED_COLOUR, 2.4, dashed=True)
        legend += [Key("true segment", Ink.TEXT), Key("predicted segment", _PREDICTED_COLOUR, hollow=True)]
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
        bounds, [Pictures(np.array([bounds], float), [picture])] if picture else [], most_fitted_scale=300
    )


def close_up(instance: Instance, picture: bytes | None, place: Box | None = None) -> Scene:
    """The bare picture around a place, which by default is the queried node."""
    left, top, right, bottom = place or instance.place or instance.graph.panel
    bounds = left - _CLOSE_MARGIN, top - _CLOSE_MARGIN, right + _CLOSE_MARGIN, bottom + _CLOSE_MARGIN
    return Scene(bounds, instance_scene(instance, picture, overlays=()).layers, most_fitted_scale=4)


def answer_caption(instance: Instance) -> str:
    stored, true = answer_text(instance.answer), answer_text(instance.witness.answer)
    return f"{instance.asked} Stored {stored}, recomputed {true}."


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


def _redrawn(figure: GraphGeometry) -> Iterator[Layer]:
    graph = figure.graph
    yield Boxes(np.array([graph.panel], float), Ink.RAISED, Ink.BORDER, 12)
    yield Lines(_pieces(figure.stroke(edge) for edge in range(len(graph.edges))), Ink.MUTED, 2)
    if graph.directed:
        yield Lines(_pieces(figure.arrowheads[:, [1, 0, 2]]), Ink.MUTED, 2)
    yield Lines(_pieces(figure.outline(figure.nodes)[:, [*range(48), 0]]), Ink.TEXT, 2)
    labels = [shown(node.label, 12) for node in graph.nodes]
    yield Labels(_pairs(figure.centers), labels, size=14, bold=True)


def _with_halo(segments: Floats, colour: Colour, width: float, dashed: bool = False) -> list[Layer]:
    """Lines over a wider line in the background colour, so that they show on a picture of any colours."""
    line = Lines(segments, colour, width, dashed=dashed)
    return [line] if dashed else [Lines(segments, Ink.SURFACE, width + 2), line]


def _pairs(points: Points) -> Floats:
    return np.column_stack([points.real, points.imag])


def _pieces(polylines: Iterable[Points]) -> Floats:
    return np.vstack([np.empty((0, 4)), *(np.hstack([_pairs(p[:-1]), _pairs(p[1:])]) for p in polylines)])
