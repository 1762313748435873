"""The forms of an annotation. Each is held as a tuple of marks, and a mark as its numbers in a row."""

from typing import Annotated, Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta

from inspector.picture_tasks.graph import Graph
from inspector.picture_tasks.records.schema import Box, Point
from inspector.picture_tasks.solvers import Witness

Mark: TypeAlias = tuple[float, ...]
Marks: TypeAlias = tuple[Mark, ...]
_MANY = Meta(max_length=1000)
_SHAPES: dict[str, Any] = {
    "point": Point,
    "point_set": Annotated[list[Point], _MANY],
    "point_sequence": Annotated[list[Point], _MANY],
    "segment_set": Annotated[list[tuple[Point, Point]], _MANY],
    "bbox": Box,
    "bbox_set": Annotated[list[Box], _MANY],
}
MARK_NOUNS = {"point": "point", "segment": "segment", "bbox": "box"}


def mark_kind(form: str) -> str:
    """One of "point", "segment" and "bbox"."""
    return form.partition("_")[0]


def read_marks(form: str, value: object) -> Marks | None:
    """None if the value is not of that form."""
    try:
        numbers = np.array(msgspec.convert(value, _SHAPES[form]), float)
    except (KeyError, msgspec.ValidationError):
        return None
    return tuple(map(tuple, numbers.reshape(-1, 2 if mark_kind(form) == "point" else 4).tolist()))


def scaled(marks: Marks, x: float, y: float) -> Marks:
    """The marks with their coordinates multiplied by a factor for each axis."""
    return tuple(tuple(value * (y if at % 2 else x) for at, value in enumerate(mark)) for mark in marks)


def witness_marks(graph: Graph, witness: Witness, form: str) -> Marks:
    """The annotation of a witness: a mark for each of its nodes, or for each of its edges."""
    if mark_kind(form) == "point":
        return tuple(graph.nodes[node].center for node in witness.nodes)
    if mark_kind(form) == "segment":
        return tuple((*start, *stop) for start, stop in map(graph.segment, witness.edges))
    return tuple(text.box for edge in witness.edges if (text := graph.edges[edge].text))
