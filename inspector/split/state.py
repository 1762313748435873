"""A split under review: the original, the decisions so far, and the components that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from inspector.base.arrays import (
    Flags,
    Indices,
    ascending,
    distinct,
    distinct_pairs,
    key_pairs,
    leads,
    pair_keys,
    positions,
)
from inspector.split.audit import Audit, mixed_leads
from inspector.split.change import SplitChange
from inspector.split.decisions import EXCLUDED, Decisions, OriginalIndex, decide, holds
from inspector.split.model import NONE, Categories, Links, Split, without

Values = TypeVar("Values", Indices, Flags)


@dataclass(frozen=True, eq=False)
class Components:
    """A component is named by its first case, called its lead. Its figures are stored at that case's index.

    An excluded case is its own lead, with size 0.
    """

    lead: Indices
    size: Indices
    mixed: Flags
    crossing: Indices  # distinct links between partitions
    tally: Indices  # cases in clean and in mixed components: a row for the excluded, then each partition's
    totals: Indices  # components, mixed ones, crossing links

    @property
    def mixed_count(self) -> int:
        return int(self.totals[1])


@dataclass(frozen=True, eq=False)
class SplitState:
    """Immutable, so the window can draw one state while the worker makes the next."""

    split: Split
    index: OriginalIndex
    decisions: Decisions
    components: Components
    was_mixed: Flags  # true at the leads of the original's mixed components
    displaced: int = 0  # cases that are moved or excluded

    @classmethod
    def of(cls, split: Split) -> "SplitState":
        index = OriginalIndex(split)
        components = _solve(index.lead, split.links, split.partition, len(split.partitions))
        return cls(split, index, Decisions.none(split), components, components.mixed)

    @property
    def partition(self) -> Indices:
        return self.decisions.partition

    @property
    def labels(self) -> Categories | None:
        """As the reviewers have corrected them."""
        return self.split.labels and Categories(self.split.labels.names, self.decisions.label)

    @property
    def valid(self) -> bool:
        return not self.components.mixed_count

    @cached_property
    def leaks(self) -> Indices:
        """The leads of the mixed components."""
        return np.flatnonzero(self.components.mixed)

    def after(self, changes: Sequence[SplitChange]) -> "SplitState":
        """Only the components that the changes touch are solved again."""
        decisions, touched = decide(self.split, self.index, self.decisions, changes)
        unsolved = SplitState(self.split, self.index, decisions, self.components, self.was_mixed)
        cases = unsolved.ever_linked(touched)
        now, width = self.components, len(self.split.partitions)
        before, after = self.partition.take(cases), decisions.partition.take(cases)
        old_lead = now.lead.take(cases)
        ends = positions(cases, unsolved._standing(cases).ends)
        solved = _solve(leads(len(cases), ends), ends, after, width)
        old = np.compress(old_lead == cases, cases)
        components = Components(
            _replaced(now.lead, cases, cases.take(solved.lead)),
            _replaced(now.size, cases, solved.size),
            _replaced(now.mixed, cases, solved.mixed),
            _replaced(now.crossing, cases, solved.crossing),
            now.tally + solved.tally - _tally(before, now.mixed.take(old_lead), width),
            now.totals + solved.totals - _totals(now.size[old], now.mixed[old], now.crossing[old]),
        )
        first = self.split.partition.take(cases)
        displaced = self.displaced + int(np.count_nonzero(after != first) - np.count_nonzero(before != first))
        return SplitState(self.split, self.index, decisions, components, self.was_mixed, displaced)

    def audit(self) -> Audit:
        return Audit(self.split.ids, self.components.lead, self.components.mixed, self.partition)

    def ever_linked(self, cases: Indices) -> Indices:
        """The original's components that hold these cases, with all that declared links join to them."""
        roots = distinct(self.index.lead.take(cases))
        if len(self.decisions.declared):
            joins = self.index.lead[key_pairs(self.decisions.declared)]
            nodes = distinct(np.concatenate([roots, joins.ravel()]))
            lead = leads(len(nodes), positions(nodes, joins))
            roots = nodes[np.isin(lead, lead[positions(nodes, roots)])]
        linked = self.index.cases_by_lead.take(roots)
        return linked if len(roots) == 1 else ascending(linked)

    def members(self, case: int) -> Indices:
        """The cases of this case's component, in order."""
        linked = self.ever_linked(np.array([case]))
        lead = self.components.lead[case]
        if self.components.size[lead] == len(linked):
            return linked
        return np.compress(self.components.lead.take(linked) == lead, linked)

    def shares(self, case: int) -> Indices:
        """How many cases of this case's component are in each partition."""
        partition = self.partition.take(self.members(case))
        return np.bincount(partition[partition != EXCLUDED], minlength=len(self.split.partitions))

    def links(self, cases: Indices | None = None) -> Links:
        """The links that stand: all of them, or those of the components that make up `cases`."""
        links = self._standing(None if cases is None else self.ever_linked(cases))
        if cases is None:
            return links
        wanted = np.zeros(len(self.split), bool)
        wanted[cases] = True
        inside = wanted[links.ends[:, 0]]
        return links if inside.all() else links[inside]

    def links_ever(self, linked: Indices | None) -> Links:
        """The original's links, revoked or not, and the declared ones: all, or those among `linked`."""
        links, declared = self.index.links, key_pairs(self.decisions.declared)
        if linked is not None:
            links = links[self.index.links_by_lead.take(linked[self.index.lead[linked] == linked])]
            declared = declared[holds(linked, declared[:, 0])]
        nothing = np.full(len(declared), NONE, np.int32)
        return links + Links(declared, nothing, nothing)

    def is_revoked(self, links: Links) -> Flags:
        return np.where(links.group == NONE, holds(self.decisions.revoked, pair_keys(links.ends)), False)

    def _standing(self, linked: Indices | None) -> Links:
        links = self.links_ever(linked)
        if len(self.decisions.revoked):
            links = links[~self.is_revoked(links)]
        return without(links, self.partition, self.decisions.left)


def _solve(lead: Indices, ends: Indices, partition: Indices, width: int) -> Components:
    count, mixed = len(lead), mixed_leads(lead, partition)
    pairs = distinct_pairs(np.compress(np.not_equal(*partition.take(ends).T), ends, axis=0))
    size = np.bincount(lead[partition != EXCLUDED], minlength=count).astype(np.int32)
    crossing = np.bincount(lead[pairs[:, 0]], minlength=count).astype(np.int32)
    tally = _tally(partition, mixed.take(lead), width)
    return Components(lead, size, mixed, crossing, tally, _totals(size, mixed, crossing))


def _totals(size: Indices, mixed: Flags, crossing: Indices) -> Indices:
    return np.array([np.count_nonzero(size), np.count_nonzero(mixed), crossing.sum()])


def _tally(partition: Indices, is_mixed: Flags, width: int) -> Indices:
    return np.bincount((partition + 1) * 2 + is_mixed, minlength=2 * width + 2).reshape(-1, 2)


def _replaced(array: Values, cases: Indices, values: Values) -> Values:
    copy = array.copy()
    copy[cases] = values
    return copy
