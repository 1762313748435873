"""Ordering, filtering and counting the instances of a data set, quickly enough for every key press."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Flags, Indices
from inspector.picture_tasks import contract
from inspector.picture_tasks.findings import SEVERITIES, TITLES
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records.summary import FACETS, UNKNOWN, InstanceSummary

FLAGGED, NO_FINDING = "flagged", "none"
# The contract's values are always listed, so that the plots show when one of them never occurs.
_EXPECTED = {
    "task": (),
    "query": tuple(contract.QUERIES),
    "layout": contract.LAYOUTS,
    "requested": contract.LAYOUTS,
    "degree": tuple(map(str, contract.DEGREES)),
    "finding": (FLAGGED, *SEVERITIES, NO_FINDING),
}
_MAX_VALUES = 100


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Arrays are indexed by position. `groups[facet][value]` tells which instances have that value."""

    worst_first: Indices
    groups: dict[str, dict[str, Flags]]

    @classmethod
    def of(
        cls, instances: Sequence[InstanceSummary], check: Callable[[], object] = lambda: None
    ) -> "Catalogue":
        """`check` is called between facets, and raises if the job was cancelled."""

        groups = {}
        for facet in _EXPECTED:
            check()
            members: dict[str, list[int]] = defaultdict(list, {value: [] for value in _EXPECTED[facet]})
            for position, instance in enumerate(instances):
                for value in _values_of(instance, facet):
                    has_room = value in members or len(members) < _MAX_VALUES
                    members[value if has_room else UNKNOWN].append(position)
            values = sorted(members, key=lambda value: (len(value), value)) if facet == "degree" else members
            groups[facet] = {value: np.isin(np.arange(len(instances)), members[value]) for value in values}
        order = sorted(range(len(instances)), key=lambda position: instances[position].rank)
        return cls(np.array(order, np.int32), groups)

    def listed(self, filters: Iterable[Flags]) -> Indices:
        """The positions that pass every filter, worst first."""
        passing = np.ones(len(self.worst_first), bool)
        for chosen in filters:
            passing &= chosen
        return self.worst_first[passing[self.worst_first]]


def value_title(facet: str, value: str) -> str:
    """A facet's value as the window shows it."""
    if facet == "query" and value in QUESTIONS:
        return QUESTIONS[value].title[0].upper() + QUESTIONS[value].title[1:]
    if facet == "finding":
        groups = {FLAGGED: "Errors and warnings", NO_FINDING: "No finding"}
        return groups.get(value) or TITLES.get(value) or f"{value.capitalize()}s"
    return value.replace("_", " ").capitalize()


def matching(instances: Sequence[InstanceSummary], text: str) -> Flags:
    """The instance with this index or, for other text, those whose id holds it."""
    if text.isdecimal() and len(text) < 9:
        return np.array([instance.index == int(text) for instance in instances], bool)
    return np.array([text in instance.id for instance in instances], bool)


def _values_of(instance: InstanceSummary, facet: str) -> list[str]:
    if facet in FACETS:
        return [FACETS[facet](instance)]
    if facet == "requested":
        return [instance.requested_layout or UNKNOWN]
    values = [value for finding in instance.findings for value in (finding.severity, finding.code)]
    return [*values, FLAGGED] if instance.flagged else values or [NO_FINDING]
