"""What the reviewers have decided about a split, and how a recorded change alters that."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from inspector.base.arrays import NO_INDICES, Buckets, Flags, Indices, distinct, key_pairs, leads, pair_keys
from inspector.base.codes import NONE
from inspector.base.errors import MisfitError
from inspector.base.words import quoted, shown
from inspector.split.edits.change import Membership, Relabel, SplitChange, SuspectAnswer
from inspector.split.edits.suspected import suspected_links
from inspector.split.format.suspects import ACCEPTED, DISMISSED, OPEN
from inspector.split.model import Links, Split, membership_keys, memberships
from inspector.split.verdict.assessment import assess

EXCLUDED = NONE
_NO_KEYS = np.empty(0, np.int64)


class OriginalIndex:
    """Look-ups into the original, made once and shared by every state of a review."""

    def __init__(self, split: Split) -> None:
        count = len(split.links)
        group = np.full(count, NONE, np.int32) if split.evidence is None else split.evidence.groups.codes
        self.links = Links(split.links, np.arange(count, dtype=np.int32), group)
        self.lead = leads(len(split), split.links)
        self.size = np.bincount(self.lead, minlength=len(split)).astype(np.int32)  # at the leads
        self.cases_by_lead = Buckets(self.lead, len(split))
        self.links_by_lead = Buckets(self.lead[split.links[:, 0]], len(split))
        self.pairs = distinct(pair_keys(split.links[group == NONE]))
        # The links that accepting each open suspect would add.
        self.suspected = {
            each.name: suspected_links(split, each) for each in split.metadata.suspects if each.answer == OPEN
        }
        members = memberships(sum(self.suspected.values(), self.links))
        self.memberships = membership_keys(members.name, members.case)
        self.assessment = assess(split)


@dataclass(frozen=True, eq=False)
class Decisions:
    partition: Indices  # EXCLUDED for a case that has left the split
    locked: Flags
    revoked: Indices  # pair keys, of the original's links
    declared: Indices  # pair keys, of links that the original lacks
    left: Indices  # membership keys
    label: Indices  # each case's code among the original's labels; empty where no case has one
    # Pair keys and membership keys. Revoking leaves them here, so they count only while the link stands.
    confirmed: Indices
    confirmed_members: Indices
    answers: Mapping[str, str]  # to the suspects that the original leaves open, by name

    @classmethod
    def none(cls, split: Split) -> "Decisions":
        return cls(
            partition=split.partition,
            locked=np.zeros(len(split), bool),
            revoked=_NO_KEYS,
            declared=_NO_KEYS,
            left=_NO_KEYS,
            label=NO_INDICES if split.labels is None else split.labels.codes,
            confirmed=_NO_KEYS,
            confirmed_members=_NO_KEYS,
            answers={},
        )

    def relabelled(self, split: Split) -> Indices:
        if split.labels is None or self.label is split.labels.codes:
            return NO_INDICES
        return np.flatnonzero(self.label != split.labels.codes)

    def cases(self, split: Split) -> Indices:
        """Those that any decision is about."""
        placed = np.flatnonzero(self.locked | (self.partition != split.partition))
        ends = key_pairs(np.concatenate([self.revoked, self.declared, self.confirmed])).ravel()
        members = np.concatenate([self.left, self.confirmed_members]) & 0xFFFFFFFF
        return distinct(np.concatenate([placed, ends, members, self.relabelled(split)]))

    def standing_confirmations(self, index: OriginalIndex) -> tuple[Indices, Indices]:
        """The keys of the confirmed links and memberships that nobody has revoked since."""
        members = self.confirmed_members
        return self.confirmed[self.linked(index, self.confirmed)], members[~holds(self.left, members)]

    def linked(self, index: OriginalIndex, keys: Indices) -> Flags:
        """Whether an ordinary link joins each pair."""
        return (holds(index.pairs, keys) & ~holds(self.revoked, keys)) | holds(self.declared, keys)


def holds(ordered: Indices, keys: Indices) -> Flags:
    """Whether a sorted array holds each key."""
    found: Flags = np.searchsorted(ordered, keys, "right") > np.searchsorted(ordered, keys)
    return found


def decide(
    split: Split, index: OriginalIndex, before: Decisions, changes: Sequence[SplitChange]
) -> tuple[Decisions, Indices]:
    """The decisions after the changes, and the cases that they touch.

    Raises MisfitError when a change's "before" is not what stands.
    """
    id_lists = [ids for change in changes for ids in change.id_lists() if ids]
    cases = split.cases_of(list(chain.from_iterable(id_lists)))  # in one look-up, for a long trail's sake
    spans = pairwise(accumulate(map(len, id_lists), initial=0))
    draft = _ChangeApplier(split, index, before, (cases[start:end] for start, end in spans))
    are_known = NONE not in cases
    for number, change in enumerate(changes):
        if cause := (None if are_known else _unknown_id(split, change)) or draft.apply(change):
            raise MisfitError(number, cause)
    answered = {each.name for change in changes for each in change.answers}
    return draft.finish(), np.concatenate([cases, *(index.suspected[name].ends.ravel() for name in answered)])


def _unknown_id(split: Split, change: SplitChange) -> str | None:
    ids = list(chain.from_iterable(change.id_lists()))
    cases = split.cases_of(ids)
    return f"{quoted(ids[cases.argmin()])} is not a case." if NONE in cases else None


class _ChangeApplier:
    """Applies changes to a copy of the decisions. Each method returns why a change does not fit, or None."""

    def __init__(
        self, split: Split, index: OriginalIndex, before: Decisions, case_lists: Iterator[Indices]
    ) -> None:
        self._split, self._index, self._before, self._case_lists = split, index, before, case_lists
        self._codes = {name: code for code, name in enumerate(split.partitions)} | {None: EXCLUDED}
        self._partition, self._locked = before.partition.copy(), before.locked.copy()
        self._label = before.label  # copied only once it changes
        self._answers = dict(before.answers)
        self._flipped_links: set[int] = set()
        self._flipped_memberships: set[int] = set()
        self._flipped_confirmed: set[int] = set()
        self._flipped_confirmed_members: set[int] = set()

    def apply(self, change: SplitChange) -> str | None:
        causes = [self._move(self._next(move.ids), move.source, move.to) for move in change.moves]
        for wanted, pairs in enumerate((change.revoked, change.declared)):
            if pairs:
                causes.append(self._link(self._next(pairs), bool(wanted)))
        for wanted, groups in enumerate((change.left, change.joined)):
            causes += [self._join(self._next(group.ids), group, bool(wanted)) for group in groups]
        for wanted, ids in ((True, change.locked), (False, change.unlocked)):
            if ids:
                causes.append(self._lock(self._next(ids), wanted))
        for wanted, pairs in ((True, change.confirmed), (False, change.unconfirmed)):
            if pairs:
                causes.append(self._confirm(self._next(pairs), wanted))
        for wanted, groups in ((True, change.confirmed_members), (False, change.unconfirmed_members)):
            causes += [self._confirm_members(self._next(group.ids), group, wanted) for group in groups]
        causes += [self._relabel(self._next(each.ids), each) for each in change.labels]
        causes += map(self._answer, change.answers)
        return next(filter(None, causes), None)

    def _answer(self, answer: SuspectAnswer) -> str | None:
        if answer.name not in self._index.suspected or answer.to not in (OPEN, ACCEPTED, DISMISSED):
            return f"The split has no suspect {quoted(answer.name)} that can be {shown(answer.to)}."
        if self._answers.pop(answer.name, OPEN) != answer.source:
            return f"The suspect {quoted(answer.name)} is not {shown(answer.source)}."
        if answer.to != OPEN:
            self._answers[answer.name] = answer.to
        return None

    def _next(self, named: Sized) -> Indices:
        """The cases of the change's next part."""
        return next(self._case_lists) if named else NO_INDICES

    def finish(self) -> Decisions:
        links = _flip(np.concatenate([self._before.revoked, self._before.declared]), self._flipped_links)
        original = holds(self._index.pairs, links)
        return Decisions(
            partition=self._partition,
            locked=self._locked,
            revoked=links[original],
            declared=links[~original],
            left=_flip(self._before.left, self._flipped_memberships),
            label=self._label,
            confirmed=_flip(self._before.confirmed, self._flipped_confirmed),
            confirmed_members=_flip(self._before.confirmed_members, self._flipped_confirmed_members),
            answers=self._answers,
        )

    def _move(self, cases: Indices, source: str | None, to: str | None) -> str | None:
        if source not in self._codes or to not in self._codes:
            return "It names a partition that the split lacks."
        elsewhere = self._partition.take(cases) != self._codes[source]
        if np.count_nonzero(elsewhere):
            where = "excluded" if source is None else f"in {quoted(source)}"
            return f"{quoted(self._split.id(cases[elsewhere][0]))} is not {where}."
        self._partition[cases] = self._codes[to]
        return None

    def _link(self, ends: Indices, wanted: bool) -> str | None:
        keys = pair_keys(ends.reshape(-1, 2))
        if not _set_each(keys, self._before.linked(self._index, keys), wanted, self._flipped_links):
            return "The link is already there." if wanted else "There is no such link."
        return None

    def _join(self, cases: Indices, membership: Membership, wanted: bool) -> str | None:
        keys = self._membership_keys(cases, membership)
        stood = ~holds(self._before.left, keys)
        known = holds(self._index.memberships, keys).all()
        if not known or not _set_each(keys, stood, wanted, self._flipped_memberships):
            return f"The members of {quoted(membership.group)} are not as it says."
        return None

    def _membership_keys(self, cases: Indices, membership: Membership) -> Indices:
        evidence = self._split.evidence
        code = None if evidence is None else evidence.groups.code(membership.group)
        return membership_keys(np.array([NONE if code is None else code]), cases)

    def _confirm(self, ends: Indices, wanted: bool) -> str | None:
        keys = pair_keys(ends.reshape(-1, 2))
        flipped = np.array([key in self._flipped_links for key in keys.tolist()])
        if wanted and (self._before.linked(self._index, keys) == flipped).any():
            return "There is no such link."
        if not _set_each(keys, holds(self._before.confirmed, keys), wanted, self._flipped_confirmed):
            return "The link is already confirmed." if wanted else "The link is not confirmed."
        return None

    def _confirm_members(self, cases: Indices, membership: Membership, wanted: bool) -> str | None:
        keys = self._membership_keys(cases, membership)
        stood = holds(self._before.confirmed_members, keys)
        known = holds(self._index.memberships, keys).all()
        if not known or not _set_each(keys, stood, wanted, self._flipped_confirmed_members):
            return f"The confirmed members of {quoted(membership.group)} are not as it says."
        return None

    def _relabel(self, cases: Indices, relabel: Relabel) -> str | None:
        if (labels := self._split.labels) is None:
            return "The split has no labels."
        source, to = (NONE if name is None else labels.code(name) for name in (relabel.source, relabel.to))
        if source is None or to is None:
            return "It names a label that the split lacks."
        if len(others := cases[self._label[cases] != source]):
            return f"{quoted(self._split.id(others[0]))} has another label."
        if self._label is self._before.label:
            self._label = self._label.copy()
        self._label[cases] = to
        return None

    def _lock(self, cases: Indices, wanted: bool) -> str | None:
        if (self._locked[cases] == wanted).any():
            return "A case is already locked." if wanted else "A case is not locked."
        self._locked[cases] = wanted
        return None


def _set_each(keys: Indices, stood: Flags, wanted: bool, flipped: set[int]) -> bool:
    """Set each key to `wanted`. Returns false if one has that value already."""
    for key, at_first in zip(keys.tolist(), stood.tolist(), strict=True):
        if (at_first != (key in flipped)) == wanted:
            return False
        flipped ^= {key}
    return True


def _flip(keys: Indices, flipped: set[int]) -> Indices:
    return np.setxor1d(keys.astype(np.int64), np.fromiter(flipped, np.int64), assume_unique=True)
