"""The finders that exist, and what a user may ask of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from inspector.base.errors import refusal
from inspector.base.progress import Progress
from inspector.base.words import listed, quoted
from inspector.evidence.finders import exact, pictures, text, vectors
from inspector.evidence.finders.contents import Material
from inspector.evidence.finders.result import Matches


@dataclass(frozen=True)
class Finder:
    name: str
    version: int  # raise it when the same input would give other links
    threshold: float | None  # the default
    applies: Callable[[Material], bool]
    find: Callable[[Material, float, Progress], Matches]
    hint: str = ""  # for a user who asks for it where it does not apply


FINDERS = {
    finder.name: finder
    for finder in (
        Finder("exact", 1, None, lambda material: True, exact.find_exact),
        Finder(
            "pictures",
            1,
            pictures.THRESHOLD,
            lambda material: bool(material.pictures),
            pictures.find_pictures,
            "No case has a picture that can be read.",
        ),
        Finder(
            "text",
            1,
            text.THRESHOLD,
            lambda material: material.texts is not None,
            text.find_text,
            "Name the column of text with --text.",
        ),
        Finder(
            "vectors",
            1,
            vectors.THRESHOLD,
            lambda material: material.vectors is not None,
            vectors.find_vectors,
            "Give them with --vectors.",
        ),
    )
}


@dataclass(frozen=True)
class FindOptions:
    by: tuple[str, ...] = ()  # empty for every finder that applies
    thresholds: Mapping[str, float] = field(default_factory=dict)
    text: tuple[str, ...] = ()  # empty for the columns that plainly hold prose
    workers: int | None = None  # None for all cores
    scheduler: str | None = None  # a Dask scheduler's address

    def check(self) -> None:
        """Refuses what is wrong whatever the data."""
        for name in (*self.by, *self.thresholds):
            if name not in FINDERS:
                raise refusal("", f"There is no finder {quoted(name)}.", f"There are {listed([*FINDERS])}.")
        for name, threshold in self.thresholds.items():
            if FINDERS[name].threshold is None:
                raise refusal("", f"The {name} finder has no threshold.")
            if not 0 < threshold <= 1:
                cause = f"The threshold of the {name} finder is {threshold:g}."
                raise refusal("", cause, "Give a number above 0, and at most 1.")
            if self.by and name not in self.by:
                cause = f"The {name} finder has a threshold, but is not among those chosen."
                raise refusal("", cause, f"Add --by {name}.")
        if self.workers is not None and self.workers < 1:
            raise refusal("", f"There cannot be {self.workers} workers.", "Give 1 or more.")
