"""Finding cases and components: by the ids that a user names, by a search, and as a sorted list."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, stable_order
from inspector.base.codes import NONE
from inspector.base.errors import MAX_FAULTS, Fault, InputError
from inspector.base.files import decode_text, read_bytes
from inspector.base.near_miss import near_misses
from inspector.base.words import quoted
from inspector.split.model import Split
from inspector.split.state import SplitState


class Show(Enum):
    MIXED, FIXED, ALL, ORIGINAL = range(4)

    @property
    def lists_originals(self) -> bool:
        """Whether the rows are the original's components, which edits may since have split or emptied."""
        return self in (Show.FIXED, Show.ORIGINAL)


class Order(Enum):
    NAME, SIZE, CROSSING = range(3)


@dataclass(frozen=True, eq=False)
class ListQuery:
    """By default: the mixed components, the worst first."""

    show: Show = Show.MIXED
    order: Order = Order.CROSSING
    descending: bool = True
    among: Indices | None = None  # only components that hold one of these cases


def listing(state: SplitState, query: ListQuery) -> Indices:
    components = state.components
    solved = state.index if query.show.lists_originals else components
    lead, size = solved.lead, solved.size
    if query.show is Show.MIXED:
        wanted = components.mixed
    elif query.show is Show.FIXED:
        wanted = fixed_leads(state)
    else:  # an excluded case can be searched for
        wanted = size >= (query.among is None)
    if query.among is not None:
        holding = np.zeros(len(wanted), bool)
        holding[lead[query.among]] = True
        wanted = wanted & holding
    rows = state.leaks if wanted is components.mixed else np.flatnonzero(wanted)
    if query.order is Order.NAME:
        return rows[::-1] if query.descending else rows
    keys = size[rows].astype(np.int64)
    if query.order is Order.CROSSING:
        keys += components.crossing[rows] * (keys.max(initial=0) + 1)
    if query.descending:
        keys = keys.max(initial=0) - keys
    return rows[stable_order(keys) if keys.max(initial=0) < 2**31 else np.argsort(keys, kind="stable")]


def fixed_leads(state: SplitState) -> Flags:
    """True at the lead of each mixed component of the original that has no case in a mixed one now."""
    components = state.components
    fixed = state.was_mixed.copy()
    # A component reaches beyond its lead's original one only by a link that the review added.
    joined = state.added_links.ends.ravel()
    fixed[state.index.lead[joined[components.mixed[components.lead[joined]]]]] = False
    fixed[state.index.lead[state.leaks]] = False
    return fixed


def search(split: Split, text: str) -> Indices:
    """The cases whose id, label or group holds the text, in any letter case. An exact id comes first."""
    pattern = f"(?i){pl.escape_regex(text[:300])}"
    found = split.ids.str.contains(pattern).to_numpy(writable=True)
    if split.labels is not None:
        found |= np.append(split.labels.names.str.contains(pattern).to_numpy(), False)[split.labels.codes]
    if split.evidence is not None:
        groups = split.evidence.groups
        found[split.links[np.append(groups.names.str.contains(pattern).to_numpy(), False)[groups.codes]]] = (
            True
        )
    exact = split.cases_of([text])
    exact = exact[exact >= 0]
    found[exact] = False
    return np.concatenate([exact, np.flatnonzero(found)])


def named_cases(
    split: Split, ids: Sequence[str], file: str | Path, place: str | Sequence[str] = ""
) -> Indices:
    """Raises InputError for each id that is not known, at one place for all or a place for each."""
    ids = [text.encode(errors="backslashreplace").decode() for text in ids]  # a shell can pass any bytes
    cases = split.cases_of(ids)
    if not len(unknown := np.flatnonzero(cases == NONE)):
        return cases
    listed = unknown[:MAX_FAULTS].tolist()
    hints = near_misses([ids[at] for at in listed], split.ids)
    faults = [
        Fault(
            place if isinstance(place, str) else place[at],
            f"{quoted(ids[at])} is not the id of a case.",
            hints.get(ids[at], "Write it exactly as the split does."),
        )
        for at in listed
    ]
    raise InputError(file, faults, len(unknown))


def listed_ids(split: Split, path: Path) -> list[str]:
    """From a file with one id a line. Spaces around one count only where the split has such an id."""
    text = decode_text(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")
    lines = {f"line {number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    exact = split.cases_of(list(lines.values())) != NONE
    ids = [line if known else line.strip() for line, known in zip(lines.values(), exact, strict=True)]
    named_cases(split, ids, path, list(lines))
    return list(dict.fromkeys(ids))
