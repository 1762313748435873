"""The actions of a reviewer. Each returns the change that it would make to a state, which may be empty."""

from itertools import chain

import msgspec
import numpy as np

from inspector.base.arrays import Indices, ascending, distinct, key_pairs, pair_keys
from inspector.base.codes import NONE
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.edits.change import Membership, Move, Relabel, SplitChange
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.model import membership_keys
from inspector.split.state import SplitState


def assign(state: SplitState, cases: Indices, to: Indices | int) -> SplitChange:
    """Put distinct cases in a partition, or each in its own. EXCLUDED takes them out of the split."""
    source, target = state.partition.take(cases), np.broadcast_to(to, len(cases))
    moves = np.flatnonzero(source != target)
    cases, source, target = cases.take(moves), source.take(moves), target[moves]
    _refuse_locked(state, cases[state.decisions.locked.take(cases)])
    names_by_code = dict(enumerate(state.split.partitions))
    routes = (source.astype(np.int64) + 1) * (len(names_by_code) + 1) + target + 1
    return SplitChange(
        moves=[
            Move(
                names_by_code.get(int(source[rows[0]])),
                names_by_code.get(int(target[rows[0]])),
                state.split.ids_of(ascending(cases.take(rows))),
            )
            for rows in _rows_by_key(routes)
        ]
    )


def exclude(state: SplitState, cases: Indices) -> SplitChange:
    return assign(state, cases, EXCLUDED)


def revoke(state: SplitState, pairs: Indices) -> SplitChange:
    """Revoke the ordinary links, with all their repeats, between these pairs of cases."""
    keys = distinct(pair_keys(pairs))
    return SplitChange(revoked=_id_pairs(state, keys[state.decisions.linked(state.index, keys)]))


def declare(state: SplitState, pairs: Indices) -> SplitChange:
    """Link these pairs of cases. A revoked link comes back with its evidence."""
    keys = distinct(pair_keys(pairs))
    return SplitChange(declared=_id_pairs(state, keys[~state.decisions.linked(state.index, keys)]))


def leave_groups(state: SplitState, groups: Indices, cases: Indices) -> SplitChange:
    """Revoke each case's membership of its group, which is given by the code of its name."""
    keys = distinct(membership_keys(groups, cases))
    keys = keys[holds(state.index.memberships, keys) & ~holds(state.decisions.left, keys)]
    return SplitChange(left=named_memberships(state, keys))


def confirm(state: SplitState, pairs: Indices) -> SplitChange:
    """Record that these pairs of cases are duplicates. A link that was revoked comes back."""
    keys = distinct(pair_keys(pairs))
    return SplitChange(
        declared=declare(state, pairs).declared,
        confirmed=_id_pairs(state, keys[~holds(state.decisions.confirmed, keys)]),
    )


def confirm_members(state: SplitState, keys: Indices) -> SplitChange:
    """Record that these cases belong in their groups. The memberships are given by their keys."""
    keys = distinct(keys)
    return SplitChange(
        joined=named_memberships(state, keys[holds(state.decisions.left, keys)]),
        confirmed_members=named_memberships(state, keys[~holds(state.decisions.confirmed_members, keys)]),
    )


def relabel(state: SplitState, cases: Indices, to: Indices | int) -> SplitChange:
    """Give distinct cases one of the split's labels, or each its own, by its code."""
    if (labels := state.labels) is None:
        return SplitChange()
    target = np.broadcast_to(to, len(cases))
    changes = labels.codes[cases] != target
    cases, target = cases[changes], target[changes]
    routes = (labels.codes[cases].astype(np.int64) + 1) << 32 | target + 1

    def name(code: int) -> str | None:
        return None if code == NONE else str(labels.names[int(code)])

    return SplitChange(
        labels=[
            Relabel(
                name(labels.codes[cases[rows[0]]]), name(target[rows[0]]), state.split.ids_of(cases[rows])
            )
            for rows in _rows_by_key(routes)
        ]
    )


def together(*changes: SplitChange) -> SplitChange:
    """One change from several that are about different things."""
    parts = zip(*map(msgspec.structs.astuple, changes), strict=True)
    return SplitChange(*(list(chain.from_iterable(lists)) for lists in parts))


def lock(state: SplitState, cases: Indices) -> SplitChange:
    return SplitChange(locked=state.split.ids_of(distinct(cases[~state.decisions.locked[cases]])))


def unlock(state: SplitState, cases: Indices) -> SplitChange:
    return SplitChange(unlocked=state.split.ids_of(distinct(cases[state.decisions.locked[cases]])))


def named_memberships(state: SplitState, keys: Indices) -> list[Membership]:
    evidence = state.split.evidence
    if evidence is None:
        return []
    return [
        Membership(
            evidence.groups.names[int(keys[rows[0]] >> 32)], state.split.ids_of(keys[rows] & 0xFFFFFFFF)
        )
        for rows in _rows_by_key(keys >> 32)
    ]


def _refuse_locked(state: SplitState, locked: Indices) -> None:
    if len(locked):
        names = listed(state.split.ids_of(locked[:5]), total=len(locked))
        raise refusal("", f"Locked cases cannot be moved or excluded: {names}.", "Unlock them first.")


def _id_pairs(state: SplitState, keys: Indices) -> list[tuple[str, str]]:
    first, second = (state.split.ids_of(ends) for ends in key_pairs(keys).T)
    return list(zip(first, second, strict=True))


def _rows_by_key(keys: Indices) -> list[Indices]:
    if not len(keys):
        return []
    order = np.argsort(keys, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(keys[order])) + 1))
