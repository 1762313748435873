"""The contract of a finder. Each finder's module declares one `FINDER`, and `registry` lists it."""

from collections.abc import Callable
from dataclasses import dataclass

from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.result import Matches


@dataclass(frozen=True)
class Compared:
    """The part of the cases that a finder compares."""

    is_in: Callable[[FinderInput], bool]
    hint: str = ""  # for a user who asks for the finder where the cases lack that part
    includes_text: bool = False


ANYTHING = Compared(lambda inputs: True, includes_text=True)
PICTURES = Compared(lambda inputs: bool(inputs.pictures), "No case has a picture that can be read.")
TEXTS = Compared(
    lambda inputs: inputs.texts is not None,
    f"Name the column of text with {option('text')}.",
    includes_text=True,
)
VECTORS = Compared(lambda inputs: inputs.vectors is not None, f"Give them with {option('vectors')}.")


@dataclass(frozen=True)
class Finder:
    """`find` takes the input, the threshold and a progress callback. It may also return pairs that score
    below the threshold: those are no links, and serve for near misses and for trying other thresholds.
    """

    name: str
    version: int  # raise it when the same input would give other links
    seeks: str  # the kind of leak, as the verdict names it: "reworded texts"
    compares: Compared
    find: Callable[[FinderInput, float, Progress], Matches]
    threshold: float | None = None  # the default; a finder of identical cases has none
    is_default: bool = True  # whether it runs without being asked for
