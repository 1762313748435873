"""Where the default repair costs most of training, the plan that keeps most comes first."""

import re
import shlex
from itertools import combinations

import pytest

from inspector.split.repair.advice import recommend
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.planner import plan_repair
from tests.split.oracle import document_of, state_of
from tests.split.repair.test_plans import PAIR, grouped
from tests.support import run, write_json


def patients(count, leaking):
    """Each has four cases. One case of each leaking patient is in test."""
    members = [[f"p{patient}-{case}" for case in range(4)] for patient in range(count)]
    test = [cases[0] for cases in members[:leaking]]
    train = [case for cases in members for case in cases if case not in test]
    return grouped({"train": " ".join(train), "test": " ".join(test)}, *map(" ".join, members))


def recommended(document, **constraints):
    strategies = "keep-test", "fewest-moves", "keep-sizes", "fewest-drops"
    plans = (plan_repair(state_of(document), RepairOptions(each, **constraints)) for each in strategies)
    return recommend(plans)


@pytest.mark.parametrize(("leaking", "exit_code"), [(8, 0), (12, 1)])
def test_the_advised_command_comes_first_and_keeps_every_case(tmp_path, leaking, exit_code):
    path = write_json(tmp_path / "split.json", patients(12, leaking))
    result = run("repair", path, "--dry-run")
    flags = shlex.split(re.search(r"--strategy .*", result.stdout.split("\n\n")[0])[0])
    assert (result.exit_code, flags) == (exit_code, ["--strategy", "keep-sizes"])
    assert run("repair", path, "-o", tmp_path / "out", "--reviewer", "R", *flags).exit_code == 0
    assert len((tmp_path / "out" / "split.csv").read_text().splitlines()) == 1 + 48


@pytest.mark.parametrize(("leaking", "sizes"), [(1, None), (4, (20, 20))])
def test_a_costly_default_is_recommended_beside_the_plan_that_loses_nothing(leaking, sizes):
    found = recommended(pairs(leaking))
    assert found.plan.options.strategy == "keep-test"
    assert (found.lossless and found.lossless.sizes) == sizes


def pairs(leaking):
    """Twenty cases on each side, of which the first few are linked across."""
    train, test = (" ".join(f"{side}{number}" for number in range(20)) for side in "ab")
    return document_of({"train": train, "test": test}, [f"a{number} b{number}" for number in range(leaking)])


def test_a_cheap_default_gets_no_advice_and_is_recommended(tmp_path):
    document = patients(12, 4)
    assert "--strategy" not in run("repair", write_json(tmp_path / "s.json", document), "--dry-run").stdout
    assert recommended(document).plan.options.strategy == "keep-test"


def test_a_wider_tolerance_is_recommended_but_never_the_end_of_a_protection():
    nearest = recommended(patients(12, 9)).plan
    assert (nearest.options.strategy, nearest.options.tolerance, nearest.excluded) == ("keep-sizes", 1, 0)
    assert recommended(PAIR, protect=("train", "test")) is None


@pytest.mark.parametrize("locked", [(), ("A", "B")])
def test_unlocking_is_a_remedy_only_where_a_leaking_case_is_locked(locked):
    outcome = plan_repair(
        state_of(document_of({"train": "A", "test": "B"}, ["A B"])), RepairOptions(locked=locked)
    )
    assert ("unlock" in " ".join(outcome.lines()).lower()) == bool(locked)


def photos(count, copies):
    """Test has one copy of each photo, so keeping its size fills it with all the copies of a few."""
    members = [[f"p{photo}-{copy}" for copy in range(copies)] for photo in range(count)]
    train, test = [case for cases in members for case in cases[1:]], [cases[0] for cases in members]
    return grouped({"train": " ".join(train), "test": " ".join(test)}, *map(" ".join, members))


@pytest.mark.parametrize(("count", "left"), [(48, "only 12 groups"), (4, "a single group")])
def test_a_test_set_of_few_groups_is_warned_of_wherever_the_plan_is_offered(tmp_path, count, left):
    found, path = recommended(photos(count, 4)), write_json(tmp_path / "s.json", photos(count, 4))
    assert found.plan.sizes == found.plan.sizes_before
    (warning,) = found.plan.warnings
    assert (f"{count} test cases" in warning, left in warning, left in found.catch) == (True, True, True)
    assert warning in run("repair", path, "--dry-run").stdout
    asked = run("repair", path, "--dry-run", "--strategy", "keep-sizes")
    assert warning in asked.stdout + asked.stderr


def test_a_test_set_that_keeps_its_groups_is_not_warned_of():
    assert recommended(patients(12, 4)).plan.few_groups == ()


def test_a_plan_names_the_label_that_loses_most_of_its_cases():
    document = pairs(12)
    document["cases"] += [{"id": f"c{number}", "partition": "train"} for number in range(200)]
    for case in document["cases"]:
        case["label"] = "common" if case["id"][0] == "c" else "rare"
    sentence = recommended(document).plan.label_loss
    assert ('"rare"' in sentence, "from 20 to 8" in sentence) == (True, True)


def test_excluding_duplicates_does_not_turn_the_advice_to_a_plan_that_guts_training():
    members = [[f"p{photo}-{copy}" for copy in range(6)] for photo in range(48)]
    test = [cases[0] for cases in members[:42]]
    train = [case for cases in members for case in cases if case not in test]
    links = [f"{one} {other}" for cases in members for one, other in combinations(cases, 2)]
    found = recommended(document_of({"train": " ".join(train), "test": " ".join(test)}, links), dedupe=True)
    assert found.plan.sizes == (41, 7)
