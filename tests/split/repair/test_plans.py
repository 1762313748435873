"""Repairs that have gone wrong in other splitters, refusals, and what a plan tells."""

import pickle
import random

import numpy as np
import pytest

from inspector.base.errors import InputError
from inspector.base.spelling import option
from inspector.split.edits import actions
from inspector.split.repair.conflicts import conflicts_of
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import LabelShift, NoPlan
from inspector.split.repair.planner import STRATEGIES, plan_repair
from inspector.split.repair.problem import NONE_EXISTS, NONE_SAFE
from tests.split.oracle import document_of, state_of
from tests.split.repair.brute import assignment

PAIR = document_of({"train": "A B C", "test": "D E"}, ["A D"])


def plan(document, strategy="fewest-moves", **options):
    return plan_repair(state_of(document), RepairOptions(strategy, **options))


def grouped(partitions, *groups):
    stars = [(group.split()[0], member) for group in groups for member in group.split()[1:]]
    evidence = [{"group": centre} for centre, _ in stars]
    return document_of(partitions, [" ".join(star) for star in stars], link_evidence=evidence)


def labelled(document, **labels):
    by_id = {i: label for label, ids in labels.items() for i in ids.split()}
    return document | {"cases": [case | {"label": by_id[case["id"]]} for case in document["cases"]]}


def test_two_components_cannot_fill_three_partitions():
    document = grouped({"train": "A B C", "val": "D", "test": "E F"}, "A B D", "E F C")
    assert (plan(document).headline, '"val"' in plan(document).reason) == (NONE_SAFE, True)
    kept = plan(document, "keep-sizes")
    assert isinstance(kept, NoPlan)
    assert kept.nearest is None


def test_a_label_that_vanishes_is_warned_of_and_balance_keeps_it():
    document = document_of({"train": "A B C F", "test": "D E"}, ["A D", "A B"])
    document = labelled(document, rare="A D F", common="B C E")
    assert any('"rare"' in warning and '"test"' in warning for warning in plan(document).warnings)
    assert plan(document).label_shift == LabelShift("common", "test", 0.5, 1.0)
    balanced = plan(document, "keep-sizes", balance=True)
    assert balanced.labels.tolist() == [[2, 1], [2, 1]]
    assert (balanced.moved, balanced.warnings, balanced.label_shift) == (2, (), None)


def test_sizes_are_counted_in_cases_and_not_in_groups():
    document = grouped({"train": "A B C D F G I J", "test": "E H"}, "A B C D E", "F G H")
    kept = plan(document, "keep-sizes")
    assert kept.sizes == (8, 2)
    assert [i for i, name in assignment(state_of(document), kept).items() if name == "test"] == ["I", "J"]


def test_a_majority_vote_that_would_empty_the_test_set_is_no_plan_and_protection_prevents_it():
    document = grouped({"train": "A B C D G", "test": "E F"}, "A B E", "C D F")
    assert plan(document).headline == NONE_SAFE
    assert plan(document, protect=("test",)).sizes == (1, 6)
    assert plan(document, "fewest-drops", freeze=("test",)).sizes == (1, 2)


def test_a_group_across_three_partitions_ends_in_one_whatever_its_centre():
    document = grouped({"train": "A X", "val": "B Y", "test": "C D Z"}, "A B C D")
    assert plan(document).sizes == (1, 1, 5)
    dropped = plan(document, "fewest-drops")
    assert [(move.source, move.ids) for move in dropped.change.moves] == [("train", ["A"]), ("val", ["B"])]


def test_a_component_that_no_partition_can_hold_is_named_with_the_nearest_plan():
    outcome = plan(grouped({"train": "A B C", "test": "D E F"}, "A B C D E"), "keep-sizes")
    assert (outcome.headline, '"A"' in outcome.reason) == (NONE_EXISTS, True)
    assert (outcome.nearest.options, outcome.nearest.moved) == (RepairOptions("keep-sizes", tolerance=2), 2)


@pytest.mark.parametrize("strategy", ["fewest-moves", "keep-sizes", "fewest-drops"])
def test_two_protected_sides_are_named_and_the_nearest_plan_keeps_the_first(strategy):
    outcome = plan(PAIR, strategy, protect=("test", "train"))
    assert '"A" is protected in "train"' in outcome.reason
    assert '"D" is protected in "test"' in outcome.reason
    assert (outcome.nearest.options.strategy, outcome.nearest.options.protect) == (strategy, ("test",))


def test_a_leak_into_a_frozen_partition_can_only_be_dropped():
    outcome = plan(PAIR, freeze=("test",))
    assert all(name in outcome.reason for name in ('"D"', '"A"', '"test"'))
    assert (outcome.nearest.options.strategy, outcome.nearest.sizes) == ("fewest-drops", (2, 2))


def test_listed_locks_are_given_up_last_and_the_reviews_own_never():
    assert plan(PAIR, locked=("A", "D")).nearest.options.locked == ()
    state = state_of(PAIR)
    state = state.after([actions.lock(state, np.array([0, 3]))])
    assert plan_repair(state, RepairOptions()).nearest is None


def test_equal_drops_spare_the_smaller_partition():
    for partitions in ({"train": "A B C", "test": "D E"}, {"test": "A B", "train": "C D E"}):
        assert plan(document_of(partitions, ["A D"]), "fewest-drops").change.moves[0].source == "train"


@pytest.mark.parametrize(("size", "warns"), [(10, False), (9, True)])
def test_a_size_is_warned_of_only_past_a_tenth(size, warns):
    test, train = (" ".join(f"{name}{at}" for at in range(count)) for name, count in (("t", size), ("d", 50)))
    moved = plan(document_of({"train": train, "test": test}, ["t0 d0"]), "into", into="train")
    assert ['"test"' in warning for warning in moved.warnings] == [True] * warns


@pytest.mark.slow
def test_a_large_group_is_not_spelled_out_as_pairs():
    sides = {
        name: " ".join(f"{name}{at}" for at in range(size))
        for name, size in zip("pqr", (900, 999, 800), strict=True)
    }
    document = grouped({name: f"{ids} {name}" for name, ids in sides.items()}, " ".join(sides.values()))
    assert conflicts_of(state_of(document)).entries == 2 * 2699
    dropped = plan(document, "fewest-drops")
    assert (dropped.sizes, dropped.optimal) == ((1, 1000, 1), True)


@pytest.mark.parametrize("strategy", ["fewest-moves", "keep-sizes", "fewest-drops"])
def test_an_optimal_plan_does_not_depend_on_the_order_of_the_file(strategy):
    rng = random.Random(5)
    cases = [{"id": str(number), "partition": rng.choice("pqr")} for number in range(300)]
    links = [[str(rng.randrange(300)) for _ in "ab"] for _ in range(130)]
    first = plan({"partitions": list("pqr"), "cases": cases, "links": links}, strategy)
    turned = [link[::-1] for link in links[::-1]]
    second = plan({"partitions": list("pqr"), "cases": cases[::-1], "links": turned}, strategy)
    assert first.optimal
    assert first.change == second.change


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("partitions", [{"p": "", "q": ""}, {"p": "A B", "q": "C"}])
def test_a_valid_split_is_left_as_it_is(strategy, partitions):
    options = RepairOptions(into="p").for_strategy(strategy)
    unchanged = plan_repair(state_of(document_of(partitions)), options)
    assert not unchanged.change
    assert (unchanged.moved, unchanged.excluded) == (0, 0)


def test_a_plan_survives_pickling_and_tells_what_enters_and_leaves():
    made = plan(PAIR, protect=("test",))
    copy = pickle.loads(pickle.dumps(made))
    assert (copy.sizes, copy.lost(1), copy.gained(1), copy.optimal) == ((2, 3), 0, 1, True)
    assert copy.lines() == made.lines()


def test_options_are_recorded_as_text():
    assert RepairOptions("keep-sizes", balance=True, freeze=("test",), time_limit=2.5).recorded() == {
        "strategy": "keep-sizes",
        "tolerance": "0",
        "balance": "true",
        "freeze": ["test"],
        "time_limit": "2.5",
    }


@pytest.mark.parametrize(
    ("options", "name", "mentioned"),
    [
        (RepairOptions("reject-errors"), "strategy", '"keep-test"'),
        (RepairOptions("into"), "strategy", "--into"),
        (RepairOptions(into="test"), "into", "--strategy into"),
        (RepairOptions("into", into="dev"), "into", '"train", "test"'),
        (RepairOptions(protect=("Test",)), "protect", '"test"'),
        (RepairOptions(freeze=("",)), "freeze", ""),
        (RepairOptions("keep-sizes", tolerance=-1), "tolerance", ""),
        (RepairOptions(tolerance=3), "tolerance", "--strategy keep-sizes"),
        (RepairOptions("keep-sizes", balance=True), "balance", "--label"),
        (RepairOptions(time_limit=float("nan")), "time-limit", ""),
        (RepairOptions(time_limit=-1), "time-limit", ""),
        (RepairOptions(locked=("a",)), "lock", '"A"'),
    ],
)
def test_an_option_that_makes_no_sense_is_refused(options, name, mentioned):
    with pytest.raises(InputError) as error:
        plan_repair(state_of(PAIR), options)
    assert [fault.place for fault in error.value.faults] == [option(name)]
    assert mentioned in str(error.value)
