"""The finders that exist, and what a user may ask of them."""

from collections.abc import Callable
from dataclasses import dataclass

from inspector.base.errors import refusal
from inspector.base.progress import Progress
from inspector.base.words import listed, quoted
from inspector.evidence.finders import exact, pictures, text, vectors
from inspector.evidence.finders.contents import Material
from inspector.evidence.finders.result import Matches
from inspector.evidence.options import FindOptions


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


def check_finders(options: FindOptions) -> None:
    """Refuses what is wrong whatever the data."""
    for name in (*options.by, *options.thresholds):
        if name not in FINDERS:
            raise refusal("", f"There is no finder {quoted(name)}.", f"There are {listed([*FINDERS])}.")
    for name, threshold in options.thresholds.items():
        if FINDERS[name].threshold is None:
            raise refusal("", f"The {name} finder has no threshold.")
        if not 0 < threshold <= 1:
            cause = f"The threshold of the {name} finder is {threshold:g}."
            raise refusal("", cause, "Give a number above 0, and at most 1.")
        if options.by and name not in options.by:
            cause = f"The {name} finder has a threshold, but is not among those chosen."
            raise refusal("", cause, f"Add --by {name}.")
    if options.workers is not None and options.workers < 1:
        raise refusal("", f"There cannot be {options.workers} workers.", "Give 1 or more.")
