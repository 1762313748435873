"""The parts that a report is made of. All text is plain: the page escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspector.drawing.scene import Scene


@dataclass(frozen=True)
class Bar:
    """A table cell with a number, and a bar of that share of the cell."""

    number: int
    share: float
    series: int = 0


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | int | Bar]]


@dataclass(frozen=True)
class Figure:
    scene: Scene
    caption: str
    wide: bool = False  # the page's width, not half of it


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    figures: Sequence[Figure] = ()
