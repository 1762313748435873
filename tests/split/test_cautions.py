"""What a review has cost is told of all its decisions together, however they were made."""

import numpy as np
import pytest

from inspector.split.cautions import Cautions
from inspector.split.edits import actions
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.planner import plan_repair
from tests.split.oracle import document_of, state_of
from tests.split.repair.test_advice import pairs, patients, photos


@pytest.mark.parametrize(
    ("document", "strategy"),
    [(photos(8, 4), "keep-sizes"), (patients(12, 4), "keep-test"), (pairs(4), "fewest-drops")],
)
def test_a_review_repeats_the_warnings_of_its_plan(document, strategy):
    state = state_of(document)
    plan = plan_repair(state, RepairOptions(strategy))
    assert Cautions.of_review(state).texts == []
    assert Cautions.of_review(state.after([plan.change])).texts == list(plan.warnings) != []


def test_small_exclusions_add_up():
    state, found = state_of(pairs(4)), []
    for case in range(3):
        state = state.after([actions.exclude(state, np.array([case]))])
        found.append(len(Cautions.of_review(state).sizes))
    assert found == [0, 0, 1]


def test_test_cases_that_an_excluded_case_tied_together_are_still_one_group():
    state = state_of(document_of({"train": "A B", "test": "C D E F"}, ["A C", "A D", "A E", "A F"]))
    after = state.after([actions.exclude(state, np.array([0]))])
    assert (after.valid, len(Cautions.of_review(after).few_groups)) == (True, 1)
