"""Which components to list, and in what order. Each is named by one of its cases."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, key_pairs, stable_order
from inspector.split.model import Split
from inspector.split.state import SplitState


class Show(Enum):
    MIXED, FIXED, ALL, ORIGINAL = range(4)

    @property
    def lists_originals(self) -> bool:
        """Edits can break a component up or empty it; these lists keep it as one row."""
        return self in (Show.FIXED, Show.ORIGINAL)


class Order(Enum):
    NAME, SIZE, CROSSING = range(3)


@dataclass(frozen=True, eq=False)
class Query:
    """By default: the mixed components, the worst first."""

    show: Show = Show.MIXED
    order: Order = Order.CROSSING
    descending: bool = True
    among: Indices | None = None  # only components that hold one of these cases


def listing(state: SplitState, query: Query) -> Indices:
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
    # A component reaches beyond its lead's original one only by a declared link.
    joined = key_pairs(state.decisions.declared).ravel()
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
