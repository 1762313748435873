import json
import random

import numpy as np
import pytest

from inspector.base.progress import silent
from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.edits import actions
from inspector.split.edits import carry as carrying
from inspector.split.edits.change import Membership, Move, SplitChange
from inspector.split.repair.options import RepairOptions
from tests.split.oracle import document_of, random_document, state_of
from tests.support import export, run, write_json

GROUP = {"group": "patient=1"}
FIRST = document_of(
    {"train": "A B E G K", "test": "C D F H L"},
    ["A C", "B D", "E F", "G H", "K L"],
    link_evidence=[None, None, None, GROUP, None],
)
DECISIONS = SplitChange(
    moves=[Move("test", "train", ["D"]), Move("train", None, ["E"])],
    revoked=[("A", "C")],
    declared=[("A", "B")],
    left=[Membership("patient=1", ["H"])],
    locked=["C", "D"],
)


def carry(earlier, state):
    return carrying.carry(earlier, state, RepairOptions("none"), {})


def carried_to(document, *own):
    return carry(state_of(FIRST).after([DECISIONS]), state_of(document).after(own))


def lapses(carried):
    return {(lapsed.decision, lapsed.reason): lapsed.subjects for lapsed in carried.lapsed}


def test_every_decision_holds_in_a_larger_split_and_only_the_new_leak_is_new():
    larger = document_of(
        {"test": "0 C D F H L", "train": "1 A B E G K"},
        ["0 1", "C A", "A C", "B D", "E F", "H G", "K L"],
        link_evidence=[{"group": "other"}, None, None, None, None, GROUP, None],
    )
    carried = carried_to(larger)
    after = state_of(larger).after([carried.change])
    assert sorted(carried.change.moves, key=str) == sorted(DECISIONS.moves, key=str)
    assert (carried.change.revoked, carried.change.locked) == ([("A", "C")], ["C", "D"])
    assert after.split.ids_of(np.flatnonzero(after.components.mixed)) == ["0", "K"]
    assert (after.split.ids_of(carried.new_leaks), carried.lapsed) == (["0"], ())


def test_a_known_leak_that_has_gained_a_case_is_new():
    assert carried_to(document_of({"train": "K M", "test": "L"}, ["K L", "L M"])).new_leaks.tolist() == [0]


def test_decisions_that_no_longer_apply_are_listed_with_the_reason():
    carried = carried_to(document_of({"dev": "A C D G H", "test": "F"}))
    assert not carried.change
    assert lapses(carried) == {
        ("move", "the partition is not in this split"): (("D",),),
        ("exclusion", "the case is not in this split"): (("E",),),
        ("revoked link", "this split has no such link"): (("A", "C"),),
        ("declared link", "a case is not in this split"): (("A", "B"),),
        ("revoked membership", "the case is in no group of that name"): (("H", "patient=1"),),
        ("lock", "the case is now in another partition"): (("C",), ("D",)),
    }
    assert '1 revoked link, as this split has no such link: "A" – "C"' in map(str, carried.lapsed)


def test_this_reviews_own_decisions_outweigh_the_earlier_ones():
    carried = carried_to(FIRST, SplitChange(moves=[Move("train", "test", ["E"])], locked=["D"]))
    assert carried.change.moves == []
    assert lapses(carried)["move", "this review has decided otherwise"] == (("D",),)
    assert lapses(carried)["exclusion", "this review has decided otherwise"] == (("E",),)


def test_nothing_applies_to_an_empty_split():
    carried = carried_to(document_of({"train": "", "test": ""}))
    assert (bool(carried.change), sum(map(len, lapses(carried).values()))) == (False, 7)


@pytest.mark.parametrize("seed", range(40))
def test_carrying_to_the_same_split_gives_the_same_state_and_twice_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    first = earlier = state_of(random_document(random.Random(seed)))
    count, members = len(first.split), first.index.memberships[::2]
    for edit in (
        lambda state: actions.assign(state, rng.permutation(count)[:3], rng.integers(-1, 2, min(3, count))),
        lambda state: actions.revoke(state, state.split.links[:2]),
        lambda state: actions.declare(state, rng.integers(count, size=(2, 2))),
        lambda state: actions.leave_groups(state, members >> 32, members & 0xFFFFFFFF),
        lambda state: actions.lock(state, rng.integers(count, size=2)),
    ):
        earlier = earlier.after([edit(earlier)])
    carried = carry(earlier, first)
    after = first.after([carried.change])
    for name, decided in vars(earlier.decisions).items():
        assert np.array_equal(getattr(after.decisions, name), decided)
    assert (carried.lapsed, len(carried.new_leaks)) == ((), 0)
    again = carry(earlier, after)
    assert (bool(again.change), again.lapsed) == (False, ())


@pytest.mark.slow
def test_a_link_revoked_in_an_export_stays_revoked_on_the_command_line(tmp_path):
    first = write_json(tmp_path / "first.json", document_of({"train": "A", "test": "B"}, ["A B"]))
    review = read_review(first, silent).opened("R")
    review = review.edited(Edit("revoke", SplitChange(revoked=[("A", "B")]), "not alike"), "R")
    export(review, tmp_path / "one", "R", silent)
    larger = document_of({"train": "A C", "test": "B D"}, ["B A", "C D"])
    arguments = "--carry", tmp_path / "one", "-o", tmp_path / "two", "--reviewer", "R"
    printed = run("repair", write_json(tmp_path / "larger.json", larger), *arguments).stdout
    assert "The component of C is mixed." in printed
    assert json.loads((tmp_path / "two" / "split.json").read_bytes())["links"] == []
    assert run("verify", tmp_path / "two", "--require-valid").exit_code == 0
