"""What the verdict says of suspects. An open one is a hole, since only the user knows if it is a leak."""

from collections.abc import Sequence

from inspector.base.holes import Answer, Hole
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted, shown
from inspector.data.names import rank_of
from inspector.split.format.metadata import Metadata
from inspector.split.format.suspects import ACCEPTED, DISMISSED, OPEN, SuspectRecord

SUSPECT = "suspect"  # the kind of their holes
_MAX_ASKED = 3  # at a time; an answer brings up the next


def open_suspects(suspects: Sequence[SuspectRecord]) -> list[SuspectRecord]:
    """Those to ask about now, the best first."""
    return [each for each in suspects if each.answer == OPEN][:_MAX_ASKED]


def suspect_hole(suspect: SuspectRecord) -> Hole:
    """Its first answer accepts the suspect, and its second dismisses it."""
    accept, dismiss = (
        " ".join(option(*pair) for pair in pairs) for pairs in (suspect.accept, suspect.dismiss)
    )
    if suspect.is_time:
        choice = f"Add {accept} if the model must work on other times, or {dismiss} if it need not."
    else:
        choice = (
            f"Add {accept} if these are patients, videos or the like, "
            f"or {dismiss} if one may be in several partitions."
        )
    answers = Answer("Keep them together", suspect.accept), Answer("They may be apart", suspect.dismiss)
    return Hole(SUSPECT, f"Suspect: {description(suspect)} {choice}", answers, suspect.name)


def description(suspect: SuspectRecord) -> str:
    """The key, the evidence for it, and how many cases it concerns."""
    if len(suspect.shared) < 2:
        extent = f"A split could part {counted(sum(suspect.shared.values()), 'case')} that belong together."
    else:
        name, count = max(suspect.shared.items(), key=lambda item: (item[1] > 0, rank_of(item[0]), item[1]))
        extent = f"This ties {counted(count, 'case')} of {quoted(name)} to another partition."
    return f"{shown(suspect.what, 1000)} {extent}"


def dismissal(stored: Metadata) -> str:
    """A sentence for the verdict's basis, with a space before it. Empty if nothing was dismissed."""
    names = [name for record in stored.imports for name in record.values_of("not-group")]
    names += [each.name for each in stored.suspects if each.answer == DISMISSED]
    if not names:
        return ""
    quotes = listed(list(dict.fromkeys(names)), 20)
    return f" It takes the user's word that cases which share {quotes} may be in different partitions."


def accepted_sources(stored: Metadata) -> list[str]:
    """For the verdict's basis: the times that imports were given, and the suspects accepted in other ways."""
    given = [record.options for record in stored.imports]
    sources = [
        f"the times in {quoted(str(options['time']))} that are closer than {shown(str(options.get('gap')))}"
        for options in given
        if "time" in options
    ]
    for suspect in (each for each in stored.suspects if each.answer == ACCEPTED):
        if not any(
            name in options and value in _as_list(options[name])
            for options in given
            for name, value in suspect.accept[:1]
        ):
            sources.append(f"the accepted suspect {quoted(suspect.name)}")
    return sources


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
