"""The finders that exist, and which of them a user asked for."""

from collections.abc import Sequence

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.evidence.finders import altered, contained, exact, meaning, text, vectors
from inspector.evidence.finders.finder import Finder
from inspector.evidence.options import FindOptions

FINDERS = {
    finder.name: finder
    for finder in (
        exact.FINDER,
        altered.FINDER,
        text.FINDER,
        contained.FINDER,
        meaning.FINDER,
        vectors.FINDER,
    )
}


def named_finders(by: Sequence[str]) -> list[str]:
    """The names in `by`, without the plus sign that adds a finder to the default ones."""
    return [name.removeprefix("+") for name in by]


def chosen_finders(by: Sequence[str]) -> list[Finder]:
    """The finders that `by` names. The default ones are chosen too, unless a name lacks a plus sign."""
    named, with_defaults = named_finders(by), all(name.startswith("+") for name in by)
    return [each for each in FINDERS.values() if each.name in named or (with_defaults and each.is_default)]


def check_finders(options: FindOptions) -> None:
    """Refuses what is wrong whatever the data."""
    for name in (*named_finders(options.by), *options.thresholds):
        if name not in FINDERS:
            raise refusal("", f"There is no finder {quoted(name)}.", f"There are {listed([*FINDERS], 20)}.")
    for name, threshold in options.thresholds.items():
        if FINDERS[name].threshold is None:
            raise refusal("", f"The {name} finder has no threshold.")
        if not 0 < threshold <= 1:
            cause = f"The threshold of the {name} finder is {threshold:g}."
            raise refusal("", cause, "Give a number above 0, and at most 1.")
        if FINDERS[name] not in chosen_finders(options.by):
            cause = f"The {name} finder has a threshold, but is not among those chosen."
            raise refusal("", cause, f"Add {option('by', f'+{name}')}.")
    if options.workers is not None and options.workers < 1:
        raise refusal("", f"There cannot be {options.workers} workers.", "Give 1 or more.")
