"""An earlier review's standing decisions, applied by id to a split that has since changed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, distinct, key_pairs, pair_keys
from inspector.base.codes import NONE, codes_in
from inspector.base.words import counted, quoted
from inspector.review.events import Subject
from inspector.split.duplicates import found_groups, group_sources
from inspector.split.edits.actions import (
    assign,
    confirm,
    confirm_members,
    declare,
    leave_groups,
    lock,
    relabel,
    revoke,
    together,
)
from inspector.split.edits.change import SplitChange, SuspectAnswer
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.format.suspects import OPEN
from inspector.split.model import membership_keys
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.problem import Problem, settled_options
from inspector.split.state import SplitState

_GONE = "the case is not in this split"
_OVERRULED = "this review has decided otherwise"
_HELD = "the case is in a frozen or protected partition, or is locked"
_CLOSED = "nothing may enter a frozen partition"
_MAX_SHOWN = 10


@dataclass(frozen=True)
class NotCarried:
    """Decisions of one sort that no longer apply, for one reason."""

    decision: str  # such as "revoked link"
    reason: str
    subjects: tuple[tuple[str, ...], ...]  # an id, the two ids of a link, or an id and its group

    def __str__(self) -> str:
        names = [" – ".join(map(quoted, subject)) for subject in self.subjects[:_MAX_SHOWN]]
        rest = len(self.subjects) - len(names)
        more = f" and {rest:,} more" if rest else ""
        return f"{counted(len(self.subjects), self.decision)}, as {self.reason}: {', '.join(names)}{more}"


@dataclass(frozen=True, eq=False)
class SplitCarry:
    change: SplitChange
    lapsed: tuple[NotCarried, ...]
    new_leaks: Indices  # once the change is made: the leads of mixed components that were not known
    renamed: Mapping[Subject, Subject]  # the earlier names of memberships whose group has a new one

    @property
    def held_back(self) -> int:
        return sum(len(each.subjects) for each in self.lapsed if each.reason in (_HELD, _CLOSED))


def carry(
    earlier: SplitState, state: SplitState, options: RepairOptions, differences: Mapping[str, Flags]
) -> SplitCarry:
    """A decision that `state` already holds about a case or a link outweighs an earlier one.

    `differences` flags the earlier cases that may not be the ones with their ids here, under each reason.
    """
    carrier = _DecisionMatcher(
        earlier, Problem(state, settled_options(state.split, options), math.inf), differences
    )
    change = together(
        carrier.moves(),
        carrier.revoked(),
        carrier.declared(),
        carrier.left(),
        carrier.locks(),
        carrier.confirmed(),
        carrier.confirmed_members(),
        carrier.labels(),
        carrier.answers(),
    )
    after = state.after([change]) if change else state
    return SplitCarry(change, tuple(carrier.lapsed), _new_leaks(earlier, after, carrier.now), carrier.renamed)


def cases_at_stake(earlier: SplitState) -> Indices:
    """Those that must be unchanged for a decision to carry. A verdict in a finder's group is on all of it."""
    decisions, keys = earlier.decisions, earlier.index.memberships
    judged = distinct(np.concatenate([decisions.left, decisions.confirmed_members]) >> 32)
    judged = judged[found_groups(earlier.split)[judged]]
    return distinct(
        np.concatenate([decisions.cases(earlier.split), keys[holds(judged, keys >> 32)] & 0xFFFFFFFF])
    )


class _DecisionMatcher:
    def __init__(self, earlier: SplitState, problem: Problem, differences: Mapping[str, Flags]) -> None:
        state = problem.state
        self._earlier, self._state, self._problem, self._differences = earlier, state, problem, differences
        self.now = codes_in(earlier.split.ids, state.split.ids)  # each earlier case here, or NONE
        self.lapsed: list[NotCarried] = []
        self.renamed: dict[Subject, Subject] = {}
        renamed = codes_in(pl.Series(earlier.split.partitions), pl.Series(state.split.partitions))
        self._target = np.where(earlier.partition == EXCLUDED, EXCLUDED, renamed[earlier.partition])
        self._homeless = (self._target == NONE) & (earlier.partition != EXCLUDED)
        self._placed = np.zeros(len(earlier.split), bool)

    def moves(self) -> SplitChange:
        earlier, state = self._earlier, self._state
        decided = state.decisions.locked | (state.partition != state.split.partition)
        out = earlier.partition == EXCLUDED
        is_frozen = np.append(self._problem.frozen, False)  # the last is for EXCLUDED
        for decision, made in (
            ("move", ~out & (earlier.partition != earlier.split.partition)),
            ("exclusion", out),
        ):
            cases = np.flatnonzero(made)
            changes = self._elsewhere(cases)
            faults = {
                **self._not_the_same(cases),
                "the partition is not in this split": self._homeless[cases],
                _OVERRULED: self._here(decided, cases) & changes,
                _HELD: self._here(self._problem.pinned, cases) & changes,
                _CLOSED: is_frozen[self._target[cases]] & changes,
            }
            self._placed[cases] = self._sift(decision, [earlier.split.ids.gather(cases)], faults)
        return assign(state, self.now[self._placed], self._target[self._placed])

    def locks(self) -> SplitChange:
        """Call it after `moves`. A lock carries only if the case is in the partition where it was locked."""
        cases = np.flatnonzero(self._earlier.decisions.locked)
        faults = {
            **self._not_the_same(cases),
            "the case is now in another partition": self._elsewhere(cases) & ~self._placed[cases],
        }
        applies = self._sift("lock", [self._earlier.split.ids.gather(cases)], faults)
        return lock(self._state, self.now[cases[applies]])

    def revoked(self) -> SplitChange:
        state, pairs = self._state, key_pairs(self._earlier.decisions.revoked)
        keys = pair_keys(self.now[pairs])
        faults = {
            _OVERRULED: holds(state.decisions.declared, keys) | holds(state.decisions.confirmed, keys),
            "this split has no such link": ~holds(state.index.pairs, keys),
        }
        return revoke(state, self._links("revoked link", pairs, faults))

    def declared(self) -> SplitChange:
        state, pairs = self._state, key_pairs(self._earlier.decisions.declared)
        faults = {_OVERRULED: holds(state.decisions.revoked, pair_keys(self.now[pairs]))}
        return declare(state, self._links("declared link", pairs, faults))

    def confirmed(self) -> SplitChange:
        earlier, state = self._earlier, self._state
        confirmed = earlier.decisions.standing_confirmations(earlier.index)[0]
        keys = pair_keys(self.now[key_pairs(confirmed)])
        is_linked = state.decisions.linked(state.index, keys) | holds(earlier.decisions.declared, confirmed)
        faults = {_OVERRULED: holds(state.decisions.revoked, keys), "this split has no such link": ~is_linked}
        pairs = self._links("confirmed link", key_pairs(confirmed), faults)
        return SplitChange(confirmed=confirm(state, pairs).confirmed)

    def left(self) -> SplitChange:
        state = self._state
        keys = self._memberships(
            "revoked membership", self._earlier.decisions.left, state.decisions.confirmed_members
        )
        return leave_groups(state, keys >> 32, keys & 0xFFFFFFFF)

    def confirmed_members(self) -> SplitChange:
        earlier, state = self._earlier, self._state
        keys = earlier.decisions.standing_confirmations(earlier.index)[1]
        return confirm_members(state, self._memberships("confirmed membership", keys, state.decisions.left))

    def labels(self) -> SplitChange:
        earlier, state = self._earlier, self._state
        cases = earlier.decisions.relabelled(earlier.split)
        if earlier.labels is None or not len(cases):
            return SplitChange()
        names = earlier.labels.names.gather(earlier.labels.codes[cases])
        target = codes_in(names, names.clear() if state.labels is None else state.labels.names)
        decided = state.decisions.relabelled(state.split)
        here = self.now[cases] if state.labels else np.full(len(cases), NONE)
        faults = {
            **self._not_the_same(cases),
            "no case of this split has that label": target == NONE,
            _OVERRULED: holds(decided, self.now[cases])
            & (np.append(state.decisions.label, NONE)[here] != target),
        }
        applies = self._sift("new label", [earlier.split.ids.gather(cases)], faults)
        return relabel(state, self.now[cases[applies]], target[applies])

    def answers(self) -> SplitChange:
        """An answer carries to the suspect that has the same name and the same key."""
        given = [each for each in self._earlier.suspects if each.name in self._earlier.decisions.answers]
        here = {(each.name, each.accept): each.answer for each in self._state.suspects}
        now = [here.get((each.name, each.accept)) for each in given]
        faults = {
            "this split has no such suspect": np.array([answer is None for answer in now], bool),
            _OVERRULED: np.array([now[at] not in (OPEN, each.answer) for at, each in enumerate(given)], bool),
        }
        self._sift("answer", [pl.Series([each.name for each in given], dtype=pl.String)], faults)
        return SplitChange(
            answers=[
                SuspectAnswer(each.name, OPEN, each.answer)
                for at, each in enumerate(given)
                if now[at] == OPEN
            ]
        )

    def _memberships(self, decision: str, keys: Indices, overruled: Indices) -> Indices:
        """The keys here of those that apply."""
        before, evidence = self._earlier.split.evidence, self._state.split.evidence
        if before is None or not len(keys):
            return keys
        cases, codes = keys & 0xFFFFFFFF, keys >> 32
        ids, names = self._earlier.split.ids.gather(cases), before.groups.names.gather(codes)
        groups = np.full(len(keys), NONE) if evidence is None else codes_in(names, evidence.groups.names)
        is_found = found_groups(self._earlier.split)[codes]
        if is_found.any():
            groups = np.where(is_found, self._found_groups_here()[codes], groups)
        here = membership_keys(groups, self.now[cases])
        faults = {
            **self._not_the_same(cases),
            "no group here has the same cases, unchanged": is_found & (groups == NONE),
            "the case is in no group of that name": ~holds(self._state.index.memberships, here),
            _OVERRULED: holds(overruled, here),
        }
        applies = self._sift(decision, [ids, names], faults)
        for row in np.flatnonzero(applies & is_found).tolist():
            assert evidence is not None
            new_name = evidence.groups.names[int(groups[row])]
            self.renamed["membership", ids[row], new_name] = "membership", ids[row], names[row]
        return here[applies]

    def _found_groups_here(self) -> Indices:
        """A finder numbers its groups anew in each scan, so they are matched by their source and cases."""
        changed = np.logical_or.reduce([self.now == NONE, *self._differences.values()])
        before = _groups_by_cases(self._earlier, np.where(changed, NONE, self.now))
        here = _groups_by_cases(self._state, np.arange(len(self._state.split)))
        codes = {contents: code for code, contents in here.items()}
        found = np.full(len(found_groups(self._earlier.split)), NONE)
        found[list(before)] = [codes.get(contents, NONE) for contents in before.values()]
        return found

    def _links(self, decision: str, pairs: Indices, faults: dict[str, Flags]) -> Indices:
        gone = {
            reason.replace("the case", "a case"): np.logical_or(*flags.T)
            for reason, flags in self._not_the_same(pairs).items()
        }
        applies = self._sift(
            decision, [self._earlier.split.ids.gather(ends) for ends in pairs.T], gone | faults
        )
        return self.now[pairs[applies]]

    def _not_the_same(self, cases: Indices) -> dict[str, Flags]:
        return {_GONE: self.now[cases] == NONE} | {
            why: flags[cases] for why, flags in self._differences.items()
        }

    def _here(self, flags: Flags, cases: Indices) -> Flags:
        """This split's flags for earlier cases; false for those that are gone."""
        here: Flags = np.append(flags, False)[self.now[cases]]
        return here

    def _elsewhere(self, cases: Indices) -> Flags:
        here = np.append(self._state.partition, EXCLUDED)[self.now[cases]]
        elsewhere: Flags = (here != self._target[cases]) | self._homeless[cases]
        return elsewhere

    def _sift(self, decision: str, subjects: list[pl.Series], faults: dict[str, Flags]) -> Flags:
        """Which decisions apply. Each of the others is recorded under the first reason that rules it out."""
        applies = np.ones(len(subjects[0]), bool)
        for reason, fault in faults.items():
            if (lapses := applies & fault).any():
                columns = (names.filter(lapses).to_list() for names in subjects)
                self.lapsed.append(NotCarried(decision, reason, tuple(zip(*columns, strict=True))))
                applies &= ~fault
        return applies


def _new_leaks(earlier: SplitState, after: SplitState, now: Indices) -> Indices:
    """A mixed component is known only when all of it lay in one that the earlier review left mixed."""
    known = earlier.components.mixed[earlier.components.lead] & (now != NONE)
    was_in = np.full(len(after.split), NONE)
    was_in[now[known]] = earlier.components.lead[known]
    lead = after.components.lead
    return distinct(lead[after.components.mixed[lead] & ((was_in == NONE) | (was_in != was_in[lead]))])


def _groups_by_cases(state: SplitState, numbers: Indices) -> dict[int, tuple[str, tuple[int, ...]]]:
    """Each group of a finder, as its source and the `numbers` of its cases."""
    keys = state.index.memberships
    keys = keys[found_groups(state.split)[keys >> 32]]
    members = pl.DataFrame({"group": keys >> 32, "case": numbers[keys & 0xFFFFFFFF]})
    sources = group_sources(state.split)
    return {
        code: (sources[code], tuple(cases))
        for code, cases in members.group_by("group").agg("case").iter_rows()
    }
