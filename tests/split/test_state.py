import json
import random
from itertools import chain

import numpy as np
import pytest

from inspector.base.errors import InputError, MisfitError
from inspector.split.edits import actions
from inspector.split.edits.change import Membership, Move, SplitChange
from inspector.split.summary import label_counts, leak_matrix, summarise
from tests.split.oracle import PlainReview, document_of, random_document, state_of


def random_edit(rng, state, plain):
    """One edit, made both to the plain model and as a change."""
    split = state.split
    ids = rng.sample(list(plain.partition), min(2, len(split)))
    cases, action = split.cases_of(ids), rng.choice(["assign", "exclude", "revoke", "declare", "leave"])
    if action == "revoke" and plain.pairs:
        pair = rng.choice(sorted(map(sorted, plain.pairs)))
        plain.pairs.remove(frozenset(pair))
        return actions.revoke(state, split.cases_of([pair[-1], pair[0]]).reshape(1, 2))
    if action == "declare" and len(ids) == 2:
        plain.pairs.add(frozenset(ids))
        return actions.declare(state, cases.reshape(1, 2))
    if action == "leave" and plain.groups:
        name = rng.choice(sorted(plain.groups))
        plain.groups[name] -= set(ids)
        return actions.leave_groups(state, np.array([split.evidence.groups.code(name)]), cases)
    code = -1 if action == "exclude" else rng.randrange(len(split.partitions))
    plain.partition |= dict.fromkeys(ids, None if code < 0 else split.partitions[code])
    return actions.assign(state, cases, code)


def result(state):
    return json.loads(state.audit().to_json())


@pytest.mark.parametrize("seed", range(60))
def test_edits_and_their_inverses_agree_with_networkx(seed):
    rng = random.Random(seed)
    document = random_document(rng)
    first = state = state_of(document)
    plain, changes = PlainReview(document), []
    for _ in range(10):
        before = result(state)
        changes.append(random_edit(rng, state, plain))
        state = state.after(changes[-1:])
        expected, summary = plain.result(), summarise(state)
        assert result(state) == expected
        assert (summary.components, summary.mixed) == (len(expected["components"]), len(expected["mixed"]))
        now = [plain.partition[case["id"]] for case in document["cases"]]
        moved = sum(
            at not in (None, case["partition"]) for at, case in zip(now, document["cases"], strict=True)
        )
        assert (summary.moved, summary.excluded) == (moved, now.count(None))
        pairs = {frozenset(state.split.ids_of(ends)) for ends in state.links().ends}
        assert summary.crossing == sum(len({plain.partition[i] for i in pair}) == 2 for pair in pairs)
        for cases, counts in (
            (plain.partition, summary.sizes),
            (chain(*expected["mixed"]), summary.affected),
        ):
            placed = [plain.partition[i] for i in cases]
            assert counts == tuple(placed.count(name) for name in document["partitions"])
        assert result(state.after([changes[-1].inverse()])) == before
        for members in expected["components"]:
            assert state.split.ids_of(state.members(state.split.cases_of(members)[-1])) == members
    assert result(first.after(changes)) == result(state)
    assert summarise(first.after(changes)) == summarise(state)
    assert result(first) == PlainReview(document).result()


@pytest.mark.parametrize("seed", range(40))
def test_assigning_a_whole_component_agrees_with_networkx(seed):
    rng = random.Random(seed)
    document = random_document(rng)
    state, plain = state_of(document), PlainReview(document)
    names = state.split.partitions
    for _ in range(8):
        state = state.after([random_edit(rng, state, plain)])
        if not (components := plain.result()["components"]):
            continue
        members, to = rng.choice(components), rng.randrange(len(names))
        case = state.split.cases_of([rng.choice(members)])[0]
        placed = [plain.partition[name] for name in members]
        assert state.shares(case).tolist() == [placed.count(name) for name in names]
        state = state.after([actions.assign(state, state.members(case), to)])
        plain.partition |= dict.fromkeys(members, names[to])
        assert result(state) == plain.result()


def star():
    evidence = [{"group": "g"}] * 2
    return state_of(document_of({"a": "C X", "b": "Y Z"}, ["C X", "C Y"], link_evidence=evidence))


def test_excluding_the_centre_of_a_group_leaves_the_others_joined():
    state = star().after([SplitChange(moves=[Move("a", None, ["C"])])])
    assert result(state)["mixed"] == [["X", "Y"]]


@pytest.mark.parametrize(
    "change",
    [
        SplitChange(moves=[Move("b", "a", ["C"])]),
        SplitChange(moves=[Move("a", "c", ["C"])]),
        SplitChange(moves=[Move("a", "b", ["nobody"])]),
        SplitChange(revoked=[("C", "X")]),
        SplitChange(declared=[("X", "Z"), ("Z", "X")]),
        SplitChange(left=[Membership("g", ["Z"])]),
        SplitChange(left=[Membership("h", ["X"])]),
        SplitChange(joined=[Membership("g", ["X"])]),
        SplitChange(unlocked=["X"]),
    ],
)
def test_a_change_whose_before_is_not_what_stands_is_refused(change):
    with pytest.raises(MisfitError) as caught:
        star().after([SplitChange(), change])
    assert caught.value.number == 1


def test_a_locked_case_cannot_be_moved():
    state = star().after([SplitChange(locked=["X"])])
    with pytest.raises(InputError, match='"X"'):
        actions.assign(state, state.members(0), 1)
    with pytest.raises(InputError, match='"X"'):
        actions.assign(state, state.members(0), 1)
    assert actions.assign(state, state.members(0), 0).describe() == "Moved Y to a"


def test_the_verdict_says_how_it_was_reached():
    stored = {"version": 1, "imports": [{"links_left_out": 5}]}
    state = state_of(
        document_of({"a": "A B C", "b": "X Y Z"}, ["A X", "X A", "B Y", "C Z"], inspector=stored)
    )
    assert summarise(state).crossing == 3
    change = SplitChange(moves=[Move("a", "b", ["B"]), Move("a", None, ["C"])], revoked=[("A", "X")])
    verdict = "no leak found after 1 move, 1 exclusion, 1 revoked link; 5 links left out at import"
    assert summarise(state.after([change])).verdict.text == verdict


def test_leaks_and_labels_are_counted_for_each_partition():
    document = document_of({"a": "A B C", "b": "X", "c": "Z"}, ["A X", "B X", "C Z"])
    for case, label in zip(document["cases"], [1, 1, "z", "z", None], strict=True):
        case["label"] = label
    state = state_of(document)
    assert leak_matrix(state, 10).tolist() == [[0, 2, 1], [1, 0, 0], [1, 0, 0]]
    assert label_counts(state, state.partition).tolist() == [[2, 0, 0], [1, 1, 0]]
