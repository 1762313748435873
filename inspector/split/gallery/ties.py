"""Links and groups in one table, so that the gallery can ask who is tied to whom without telling them apart.

A tie is an ordinary link, which has two members, or a group, which has any number. The table keeps the ties
that a review has cut, because the gallery goes on showing what was decided.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.base.arrays import Buckets, Flags, Floats, Indices, distinct, leads
from inspector.base.codes import NONE
from inspector.base.words import quoted, shown
from inspector.split.duplicates import Likeness, first_links, group_likeness, source_name
from inspector.split.edits import suspected
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.judging.directions import score_direction
from inspector.split.model import membership_keys, memberships
from inspector.split.state import SplitState

_PICTURE_FINDER = "altered"


@dataclass(frozen=True, eq=False)
class Ties:
    state: SplitState
    # One row for each member of each tie. The two ends of an ordinary link stand next to each other.
    tie: Indices
    case: Indices
    is_cut: Flags  # the link is revoked, or the case has left the group
    # One row for each tie.
    group: Indices  # the code of the group's name; NONE for an ordinary link
    origin: Indices  # the original's link that holds its score and source; NONE for a declared link
    likeness: Indices

    @classmethod
    def of(cls, state: SplitState, cases: Indices | None = None) -> "Ties":
        """The ties of the components that hold these cases. By default, of all that leak or once did."""
        if cases is None:
            cases = np.flatnonzero(state.was_mixed | state.components.mixed)
            cases = np.concatenate([cases, state.added_links.ends[:, 0]])
        links = state.links_ever(state.ever_linked(cases))
        plain, members = links[links.group == NONE], memberships(links)
        firsts, number = np.unique(members.group, return_inverse=True)
        names = members.name[firsts]
        has_left = holds(state.decisions.left, membership_keys(members.name, members.case))
        return cls(
            state,
            tie=np.concatenate([np.repeat(np.arange(len(plain)), 2), number + len(plain)]),
            case=np.concatenate([plain.ends.ravel(), members.case]),
            is_cut=np.concatenate([np.repeat(state.is_revoked(plain), 2), has_left]),
            group=np.concatenate([plain.group, names]),
            origin=np.concatenate([plain.origin, first_links(state.split)[names]]),
            likeness=np.concatenate([np.full(len(plain), Likeness.NEAR), group_likeness(state.split)[names]]),
        )

    def __len__(self) -> int:
        return len(self.group)

    @cached_property
    def stands(self) -> Flags:
        """For each row: the case is in the split, and still belongs to the tie."""
        stands: Flags = ~self.is_cut & (self.state.partition[self.case] != EXCLUDED)
        return stands

    @cached_property
    def source(self) -> Indices:
        """For each tie: the code of its source, or NONE."""
        evidence = self.state.split.evidence
        if evidence is None:
            return np.full(len(self), NONE)
        return np.append(evidence.sources.codes, NONE).take(self.origin)

    @cached_property
    def score(self) -> Floats:
        """For each tie. A missing score is NaN."""
        evidence = self.state.split.evidence
        if evidence is None:
            return np.full(len(self), np.nan)
        return np.append(evidence.scores, np.nan).take(self.origin)

    @cached_property
    def strength(self) -> Floats:
        """For each tie: higher for cases that are more alike, and lowest where there is no score."""
        split = self.state.split
        names = () if split.evidence is None else split.evidence.sources.names
        strength: Floats = (
            self.score * np.array([*(score_direction(split, name) for name in names), 1])[self.source]
        )
        strength[np.isnan(strength)] = -np.inf
        strength[self.likeness == Likeness.IDENTICAL] = np.inf
        return strength

    @cached_property
    def twin(self) -> Indices:
        """For each case of the split: the first of the cases that are identical to it."""
        rows = ~self.is_cut & (self.likeness[self.tie] == Likeness.IDENTICAL)
        return self._joined(self.case[rows], self.tie[rows])

    @cached_property
    def size(self) -> Indices:
        """For each tie: how many different cases it has. Twins count once."""
        count = len(self.state.split)
        members = distinct(self.tie.astype(np.int64) * count + self.twin[self.case])
        return np.bincount(members // count, minlength=len(self))

    @cached_property
    def is_series(self) -> Flags:
        """For each tie: the finder chained many pictures into a group, whose score of 1 is no pair's own."""
        evidence = self.state.split.evidence
        names = () if evidence is None else evidence.sources.names
        of_pictures = np.array([*(source_name(name) == _PICTURE_FINDER for name in names), False])
        is_whole = self.likeness == Likeness.SAME_TO_A_FINDER
        is_series: Flags = of_pictures[self.source] & is_whole & (self.size > 2)
        return is_series

    @cached_property
    def pair_strength(self) -> Floats:
        """As `strength`, but only where it holds for each pair of members."""
        return np.where(self.is_series, -np.inf, self.strength)

    @cached_property
    def now(self) -> "Islands":
        return self._islands(self.stands, self.state.partition)

    @cached_property
    def at_first(self) -> "Islands":
        """With no tie cut, and every case in its original partition."""
        return self._islands(np.ones(len(self.case), bool), self.state.split.partition)

    def source_of(self, tie: int) -> str:
        """The finder, file or column that gave the tie, for showing.

        It is empty if that is not known, or is a pattern in file names, which would tell a reader little.
        """
        metadata, source = self.state.split.metadata, source_name(self._source(tie))
        name = source.removeprefix(suspected.source_of(""))
        is_pattern = any(source in each.values_of("group-from") for each in metadata.imports)
        is_pattern |= name != source and all(column.name != name for column in metadata.columns)
        return "" if is_pattern else shown(name, 40)

    def in_common(self, tie: int) -> str:
        """What a group's members have in common, in two words, such as `same video`."""
        if source := self.source_of(tie):
            return f"same {source}"
        metadata, source = self.state.split.metadata, source_name(self._source(tie))
        accepted = (each.accept for each in metadata.suspects if suspected.source_of(each.name) == source)
        options = dict(next(accepted, ()))
        if "group-from" in options or any(
            source in each.values_of("group-from") for each in metadata.imports
        ):
            return "named alike"
        return f"same {shown(options.get('as-group', 'group'), 40)}"

    def shared_value(self, tie: int) -> str:
        """What the members of a group have in common, such as `lesion_id HAM_0000118`."""
        name, source = self._group_name(tie), self.source_of(tie)
        value = name.removeprefix(f"{self._source(tie)}: ")
        return (
            f"{source} {shown(value, 60)}" if source and value != name else f"the group {quoted(value, 60)}"
        )

    def _source(self, tie: int) -> str:
        evidence = self.state.split.evidence
        if evidence is not None and self.origin[tie] != NONE:
            return evidence.sources.name(int(self.origin[tie]))
        # The groups of a suspect that the review has accepted have no link in the original.
        return "" if self.group[tie] == NONE else self._group_name(tie).partition(": ")[0]

    def _group_name(self, tie: int) -> str:
        evidence = self.state.split.evidence
        return "" if evidence is None else str(evidence.groups.names[int(self.group[tie])])

    def rows_of_cases(self, cases: Indices) -> Indices:
        return self._by_case.take(cases)

    def rows_of_ties(self, ties: Indices) -> Indices:
        return self._by_tie.take(distinct(ties))

    def crosses(self, rows: Flags, partition: Indices) -> Flags:
        """For each tie: whether these rows of it lie in more than one partition."""
        tie, code = self.tie[rows], partition[self.case[rows]]
        some = np.zeros(len(self), code.dtype)
        some[tie] = code
        return np.bincount(tie[code != some[tie]], minlength=len(self)) > 0

    @cached_property
    def _by_case(self) -> Buckets:
        return Buckets(self.case, len(self.state.split))

    @cached_property
    def _by_tie(self) -> Buckets:
        return Buckets(self.tie, len(self))

    def _joined(self, cases: Indices, keys: Indices) -> Indices:
        """For each case of the split: the first case that it is joined to, where equal keys join cases."""
        _, first, number = np.unique(keys, return_index=True, return_inverse=True)
        return leads(len(self.state.split), np.column_stack([cases, cases[first][number]]))

    def _islands(self, counts: Flags, partition: Indices) -> "Islands":
        cases = self.case[counts]
        lead = self._joined(cases, self.tie[counts].astype(np.int64) << 32 | partition[cases])
        return Islands(self, counts, partition, lead, Buckets(lead, len(lead)))


@dataclass(frozen=True, eq=False)
class Islands:
    """An island is a set of cases that are tied together without leaving their partition.

    A case leaks exactly when some case of its island is tied to another partition.
    """

    ties: Ties
    counts: Flags  # the rows that are taken into account
    partition: Indices
    lead: Indices
    members: Buckets

    def go_between(self, case: int) -> int | None:
        """If the case has no tie to another partition, a case of its island that has one."""
        ties = self.ties
        rows = ties.rows_of_cases(self.members.take(self.lead[[case]]))
        rows = rows[self.counts[rows]]
        tied = ties.rows_of_ties(ties.tie[rows])
        tied = tied[self.counts[tied] & (self.partition[ties.case[tied]] != self.partition[case])]
        crossing = ties.case[rows[np.isin(ties.tie[rows], ties.tie[tied])]]
        return None if case in crossing or not len(crossing) else int(crossing.min())

    def copies(self, cases: Indices) -> Indices:
        """The cases of other partitions that make these leak. The given cases are all of one partition."""
        ties = self.ties
        own = ties.rows_of_cases(self.members.take(distinct(self.lead[cases])))
        rows = ties.rows_of_ties(ties.tie[own[self.counts[own]]])
        reached = ties.case[rows[self.counts[rows]]]
        return distinct(reached[self.partition[reached] != self.partition[cases[0]]])
