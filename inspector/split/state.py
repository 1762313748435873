"""A split under review: the original, the decisions so far, and the components that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import msgspec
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
from inspector.base.codes import NONE
from inspector.split.audit import Audit, mixed_leads
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import EXCLUDED, Decisions, OriginalIndex, decide, holds
from inspector.split.edits.suspected import with_suspected_names
from inspector.split.format.suspects import ACCEPTED, OPEN, SuspectRecord
from inspector.split.model import Categories, Links, Split, without
from inspector.split.verdict.assessment import Assessment, assess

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

    @cached_property
    def mixed_count(self) -> int:
        return int(np.count_nonzero(self.mixed))


@dataclass(frozen=True, eq=False)
class SplitState:
    """Immutable, so the window can draw one state while the worker makes the next."""

    split: Split
    index: OriginalIndex
    decisions: Decisions
    components: Components
    was_mixed: Flags  # true at the leads of the original's mixed components

    @classmethod
    def of(cls, split: Split) -> "SplitState":
        split = with_suspected_names(split)
        index = OriginalIndex(split)
        components = _solve(index.lead, split.links, split.partition)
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

    @property
    def suspects(self) -> tuple[SuspectRecord, ...]:
        """The original's, with the reviewers' answers."""
        answers = self.decisions.answers
        return tuple(each.answered(answers.get(each.name, OPEN)) for each in self.split.metadata.suspects)

    @cached_property
    def assessment(self) -> Assessment:
        """How far the evidence goes. Of the decisions, only answers to suspects and a draw change that."""
        split = self.split
        if not self.decisions.answers and split.metadata.draw is None:
            return self.index.assessment
        metadata = msgspec.structs.replace(split.metadata, suspects=self.suspects)
        accepted = self.added_links.ends[self.added_links.group != NONE]
        split = replace(split, metadata=metadata, links=np.concatenate([split.links, accepted]))
        if metadata.draw is not None and (last := self.partition.max()) != EXCLUDED:
            # Only which partitions have cases matters, so the excluded may count for any of those.
            split = replace(split, partition=np.where(self.partition == EXCLUDED, last, self.partition))
        return assess(split)

    @cached_property
    def added_links(self) -> Links:
        """The links that the review has declared, and those of the suspects that it has accepted."""
        declared = key_pairs(self.decisions.declared)
        nothing = np.full(len(declared), NONE, np.int32)
        answers = self.decisions.answers
        accepted = (links for name, links in self.index.suspected.items() if answers.get(name) == ACCEPTED)
        return sum(accepted, Links(declared, nothing, nothing))

    @cached_property
    def leaks(self) -> Indices:
        """The leads of the mixed components."""
        return np.flatnonzero(self.components.mixed)

    def after(self, changes: Sequence[SplitChange]) -> "SplitState":
        """Only the components that the changes touch are solved again."""
        decisions, touched = decide(self.split, self.index, self.decisions, changes)
        unsolved = replace(self, decisions=decisions)
        cases = unsolved.ever_linked(touched)
        ends, now = positions(cases, unsolved._standing(cases).ends), self.components
        solved = _solve(leads(len(cases), ends), ends, decisions.partition.take(cases))
        components = Components(
            lead=_replaced(now.lead, cases, cases.take(solved.lead)),
            size=_replaced(now.size, cases, solved.size),
            mixed=_replaced(now.mixed, cases, solved.mixed),
            crossing=_replaced(now.crossing, cases, solved.crossing),
        )
        return replace(unsolved, components=components)

    def in_original_partitions(self) -> "SplitState":
        """The verdicts on links and the new labels, with no case moved or excluded."""
        unsolved = replace(self, decisions=replace(self.decisions, partition=self.split.partition))
        ends = unsolved.links().ends
        return replace(unsolved, components=_solve(leads(len(self.split), ends), ends, self.split.partition))

    def audit(self) -> Audit:
        return Audit(self.split.ids, self.components.lead, self.components.mixed, self.partition)

    def ever_linked(self, cases: Indices) -> Indices:
        """The original's components that hold these cases, with all that added links join to them."""
        roots = distinct(self.index.lead.take(cases))
        if len(self.added_links):
            joins = self.index.lead[self.added_links.ends]
            nodes = distinct(np.concatenate([roots, joins.ravel()]))
            lead = leads(len(nodes), positions(nodes, joins))
            roots = nodes[np.isin(lead, lead[positions(nodes, roots)])]
        return ascending(self.index.cases_by_lead.take(roots))

    def members(self, case: int) -> Indices:
        """The cases of this case's component, in order."""
        linked = self.ever_linked(np.array([case]))
        lead = self.components.lead
        return np.compress(lead[linked] == lead[case], linked)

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
        return links[wanted[links.ends[:, 0]]]

    def links_ever(self, linked: Indices | None) -> Links:
        """The original's links, revoked or not, and the added ones: all, or those among `linked`."""
        links, added = self.index.links, self.added_links
        if linked is not None:
            links = links[self.index.links_by_lead.take(linked[self.index.lead[linked] == linked])]
            added = added[holds(linked, added.ends[:, 0])]
        return links + added

    def is_revoked(self, links: Links) -> Flags:
        return np.where(links.group == NONE, holds(self.decisions.revoked, pair_keys(links.ends)), False)

    def _standing(self, linked: Indices | None) -> Links:
        links = self.links_ever(linked)
        return without(links[~self.is_revoked(links)], self.partition, self.decisions.left)


def _solve(lead: Indices, ends: Indices, partition: Indices) -> Components:
    count, mixed = len(lead), mixed_leads(lead, partition)
    pairs = distinct_pairs(np.compress(np.not_equal(*partition.take(ends).T), ends, axis=0))
    size = np.bincount(lead[partition != EXCLUDED], minlength=count).astype(np.int32)
    crossing = np.bincount(lead[pairs[:, 0]], minlength=count).astype(np.int32)
    return Components(lead, size, mixed, crossing)


def _replaced(array: Values, cases: Indices, values: Values) -> Values:
    copy = array.copy()
    copy[cases] = values
    return copy
