"""The default repair: the test set stays as it is, and the lower end of each leak goes."""

import json
import random

import networkx as nx
import pytest

from inspector.data.names import Rank, rank_of
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan
from inspector.split.repair.planner import plan_repair
from tests.split.oracle import PlainReview, document_of, state_of
from tests.split.repair.brute import assignment
from tests.support import real_data, run, write_json

NAMES = {
    Rank.TEST: "test Testing TEST test_2019 testA reserved holdout held-out hold_out test-dev public.test",
    Rank.VALIDATION: "val val2017 Valid validation dev dev-clean eval evaluation train_val",
    Rank.TRAINING: "train training development fold0 latest contest attest devices interval trainval 1",
}


def excluded(document, **options):
    state = state_of(document)
    plan = plan_repair(state, RepairOptions(**options))
    assert (plan.options.strategy, plan.moved) == ("keep-test", 0)
    return {name for name, partition in assignment(state, plan).items() if partition is None}


@pytest.mark.parametrize("rank", NAMES)
def test_a_name_ranks_by_its_words(rank):
    assert {name: rank_of(name) for name in NAMES[rank].split()} == dict.fromkeys(NAMES[rank].split(), rank)


@pytest.mark.parametrize("seed", range(100))
def test_it_excludes_what_the_rule_says_and_the_fewest_among_equals(seed):
    rng = random.Random(seed)
    names = ["train", *["extra"] * (seed % 2), "val", "test"]
    place = {f"c{number}": rng.choice(names) for number in range(rng.randint(4, 18))}
    links = [(rng.sample(list(place), 2), None) for _ in range(rng.randint(0, 12))]
    for number in range(rng.randint(0, 2)):
        centre, *rest = rng.sample(list(place), rng.randint(2, 4))
        links += [([centre, member], {"group": f"g{number}"}) for member in rest]
    place |= {name: name for name in names}
    document = {
        "partitions": names,
        "cases": [{"id": case, "partition": name} for case, name in place.items()],
        "links": [pair for pair, _ in links],
        "link_evidence": [evidence for _, evidence in links],
    }
    graph, forced = nx.Graph(PlainReview(document).graph()), set()
    for higher, lower in (({"test"}, {"val"}), ({"test", "val"}, {"train", "extra"})):
        kept = {case for case in place if place[case] in higher} - forced
        forced |= {case for case in place if place[case] in lower and kept & set(graph[case])}
    rest = nx.Graph((a, b) for a, b in graph.edges if place[a] != place[b] and not {a, b} & forced)
    fewest = len(rest) - nx.max_weight_clique(nx.complement(rest), None)[1]
    gone = excluded(document)
    assert forced <= gone <= forced | set(rest)
    assert len(gone) == len(forced) + fewest
    assert all(a in gone or b in gone for a, b in rest.edges)


def test_a_training_case_stays_when_its_validation_twin_goes_anyway():
    assert excluded(document_of({"train": "A X", "val": "B Y", "test": "C"}, ["A B", "B C"])) == {"B"}


def test_without_a_test_set_the_validation_set_is_frozen():
    assert excluded(document_of({"train": "A X", "val2017": "B", "test": ""}, ["A B"])) == {"A"}


def test_freeze_replaces_the_guess_and_gives_folds_one():
    assert excluded(document_of({"train": "A", "test": "B Y"}, ["A B"]), freeze=("train",)) == {"B"}
    folds = document_of({"0": "A X", "1": "B Y"}, ["A B"])
    assert excluded(folds, freeze=("0",)) == {"B"}
    assert plan_repair(state_of(folds), RepairOptions()).options.strategy == "fewest-moves"
    assert isinstance(plan_repair(state_of(folds), RepairOptions("keep-test")), NoPlan)


def test_a_locked_training_case_costs_its_validation_twin_but_never_a_test_case():
    document = document_of({"train": "A D X", "val": "B Y", "test": "C"}, ["A B", "C D"])
    assert excluded(document, locked=("A",)) == {"B", "D"}
    assert isinstance(plan_repair(state_of(document), RepairOptions(locked=("D",))), NoPlan)


@pytest.mark.parametrize(
    ("partitions", "options", "words"),
    [
        ({"train": "X", "test_a": "A Y", "test_b": "B Z"}, [], '"test_a", "test_b"'),
        ({"train": "A", "test": "B"}, [], '"train"'),
        (
            {"train": "A X", "test": "B"},
            ["--strategy", "into", "--into", "train"],
            '"test"',
        ),
    ],
)
def test_without_a_safe_plan_nothing_is_written(tmp_path, partitions, options, words):
    path = write_json(tmp_path / "split.json", document_of(partitions, ["A B"]))
    result = run("repair", path, "-o", tmp_path / "out", "--reviewer", "R", *options)
    assert (result.exit_code, words in result.stdout, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.slow
def test_pdbbinds_test_set_comes_out_as_it_went_in(tmp_path):
    def reserved(path):
        return [case for case in json.loads(path.read_bytes())["cases"] if case["partition"] == "reserved"]

    path = real_data("pdbbind/split.json")
    said = run("repair", path, "-o", tmp_path / "out", "--reviewer", "R").stdout
    assert "388" in said.splitlines()[0]
    assert reserved(tmp_path / "out" / "split.json") == reserved(path)
    moves = plan_repair(state_of(json.loads(path.read_bytes())), RepairOptions("fewest-moves"))
    assert (moves.lost(1), moves.gained(1)) == (53, 34)
