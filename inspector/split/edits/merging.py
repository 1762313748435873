"""How a review of a split leaves one case or link, and how the decisions of several become one change."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from inspector.base.arrays import Indices, distinct, key_pairs, pair_keys
from inspector.base.words import spelled_out
from inspector.review.events import Subject
from inspector.review.kind import Constraints, Row, SubjectState
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange, SuspectAnswer
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.format.suspects import OPEN
from inspector.split.model import membership_keys
from inspector.split.state import SplitState


def subject_state(state: SplitState, subject: Subject) -> SubjectState:
    """A lock says where the case stays, and a confirmation that the link does. Each conflicts accordingly."""
    sort, *names = subject
    first, *second = map(spelled_out, names)
    if sort == "link":
        is_linked = state.decisions.linked(state.index, _link_keys(state, [subject]))[0]
        return SubjectState(f"the link {first} – {second[0]}", "linked" if is_linked else "not linked")
    if sort == "membership":
        has_left = holds(state.decisions.left, _membership_keys(state, [subject]))[0]
        return SubjectState(f"{first} in {second[0]}", "no member" if has_left else "a member")
    if sort == "suspect":
        return SubjectState(f"the suspect {first}", state.decisions.answers.get(names[0], OPEN))
    if sort == "label" and (labels := state.labels):
        return SubjectState(f"the label of {first}", spelled_out(labels.name(state.split.cases_of(names)[0])))
    code = state.partition[state.split.cases_of(names)[0]]
    return SubjectState(
        f"the case {first}",
        "excluded" if code == EXCLUDED else f"in {spelled_out(state.split.partitions[code])}",
    )


def decision_of(row: Row) -> Row:
    """A row of a change as a verdict. Groups are left out, since a finder numbers them anew in each scan."""
    verb, name, other, _, to = row
    sort, _, action = str(verb).partition(" ")
    if sort not in ("link", "membership"):
        return verb, name, other, to
    verdict = "revoked" if action == "revoked" else "stands"
    return sort, verdict, *sorted([str(name), str(other)] if sort == "link" else [str(name)])


def forbidden(state: SplitState, constraints: Constraints, other: SplitState) -> dict[Subject, str]:
    """The cases that `other` has elsewhere, though `state` froze, protected or locked them."""
    split, names = state.split, [*state.split.partitions, None]  # the last name is for EXCLUDED
    frozen, protected, locked = (set(constraints.get(name, ())) for name in ("freeze", "protect", "locked"))
    cases = np.flatnonzero(state.partition != other.partition)
    reasons: dict[Subject, str] = {}
    for name, ours, theirs in zip(
        split.ids_of(cases), state.partition[cases], other.partition[cases], strict=True
    ):
        if closed := next((each for each in (names[ours], names[theirs]) if each in frozen), None):
            reasons["case", name] = f"{spelled_out(closed)} is frozen"
        elif names[ours] in protected:
            reasons["case", name] = "the partition is protected"
        elif name in locked:
            reasons["case", name] = "the case is locked"
    return reasons


def combined(first: SplitState, picks: Sequence[tuple[SplitState, Subject]]) -> SplitChange:
    subjects: dict[SplitState, dict[str, list[Subject]]] = defaultdict(lambda: defaultdict(list))
    for state, subject in picks:
        subjects[state][subject[0]].append(subject)
    partition, locked = first.partition.copy(), first.decisions.locked.copy()
    label = first.decisions.label.copy()
    revoked, declared, left, confirmed, members = ([np.empty(0, np.int64)] for _ in range(5))
    for state, of_sort in subjects.items():
        placed, held, relabelled = (
            first.split.cases_of([each[1] for each in of_sort[sort]]) for sort in ("case", "lock", "label")
        )
        partition[placed] = state.partition[placed]
        locked[held] |= state.decisions.locked[held]
        label[relabelled] = state.decisions.label[relabelled]
        links, memberships = (
            _link_keys(state, of_sort["link"]),
            _membership_keys(state, of_sort["membership"]),
        )
        standing_links, standing_members = state.decisions.standing_confirmations(state.index)
        confirmed.append(np.intersect1d(links, standing_links))
        members.append(np.intersect1d(memberships, standing_members))
        revoked.append(np.intersect1d(links, state.decisions.revoked))
        declared.append(np.intersect1d(links, state.decisions.declared))
        left.append(np.intersect1d(memberships, state.decisions.left))
    answers = {
        subject[1]: state.decisions.answers.get(subject[1], OPEN)
        for state, subject in picks
        if subject[0] == "suspect"
    }
    return msgspec.structs.replace(
        actions.assign(first, np.arange(len(partition)), partition),
        revoked=actions.revoke(first, key_pairs(np.concatenate(revoked))).revoked,
        declared=actions.declare(first, key_pairs(np.concatenate(declared))).declared,
        left=actions.named_memberships(first, distinct(np.concatenate(left))),
        locked=first.split.ids_of(np.flatnonzero(locked)),
        confirmed=actions.confirm(first, key_pairs(np.concatenate(confirmed))).confirmed,
        confirmed_members=actions.confirm_members(first, np.concatenate(members)).confirmed_members,
        labels=actions.relabel(first, np.arange(len(label)), label).labels,
        answers=[SuspectAnswer(name, OPEN, answer) for name, answer in answers.items() if answer != OPEN],
    )


def _link_keys(state: SplitState, subjects: Sequence[Subject]) -> Indices:
    return pair_keys(state.split.cases_of([name for each in subjects for name in each[1:]]).reshape(-1, 2))


def _membership_keys(state: SplitState, subjects: Sequence[Subject]) -> Indices:
    evidence = state.split.evidence
    groups = [evidence.groups.code(each[2]) for each in subjects] if evidence else []
    return membership_keys(np.array(groups, np.int64), state.split.cases_of([each[1] for each in subjects]))
