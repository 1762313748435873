"""Paths, weak points and sweeps against networkx, on seeded splits with groups and edits."""

import json
import random
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from inspector.split.edits import actions
from inspector.split.explain.paths import nearest_elsewhere, shortest_path
from inspector.split.explain.threshold import Threshold, has_scores, revoke_beyond, sweep
from inspector.split.explain.weak_points import weak_points
from tests.split.oracle import PlainReview, document_of, random_document, state_of
from tests.support import run, write_json

CHAIN = document_of(
    {"train": "A B E", "test": "C D"},
    ["A B", "C B", "B C", "C D"],
    link_evidence=[None, {"score": 0.9, "source": "near.csv"}, {"score": 0.75}, {"group": "patient=7"}],
)


def edited(seed):
    """A random split with, half of the time, one case excluded."""
    rng = random.Random(seed)
    document = random_document(rng, 18)
    state, review = state_of(document), PlainReview(document)
    if seed % 2:
        case = rng.randrange(len(state.split))
        state = state.after([actions.exclude(state, np.array([case]))])
        review.partition[state.split.id(case)] = None
    return document, state, review


def moves(review):
    counts = (Counter(review.partition[i] for i in members) for members in review.result()["components"])
    return sum(count.total() - max(count.values()) for count in counts)


@pytest.mark.parametrize("seed", range(40))
def test_a_path_is_a_shortest_one_over_the_links_of_the_file(seed):
    document = random_document(random.Random(seed))
    state, graph = state_of(document), nx.Graph(map(tuple, document["links"]))
    ids = state.split.ids.to_list()
    graph.add_nodes_from(ids)
    lengths = nx.shortest_path_length(graph, ids[0])
    for end, name in enumerate(ids):
        path = shortest_path(state, 0, end)
        assert (path and len(path.steps)) == lengths.get(name)
        if path:
            assert (path.cases[0], path.cases[-1]) == (0, end)
            assert all(graph.has_edge(ids[a], ids[b]) for a, b in pairwise(path.cases))


@pytest.mark.parametrize("seed", range(40))
def test_the_nearest_case_elsewhere_counts_a_group_as_one_step(seed):
    _, state, review = edited(seed)
    graph = review.graph()
    for case, name in enumerate(state.split.ids):
        lengths = nx.shortest_path_length(graph, name) if name in graph else {}
        others = [length for i, length in lengths.items() if review.partition[i] != review.partition[name]]
        path = nearest_elsewhere(state, case)
        assert (path and lengths[state.split.id(path.cases[-1])]) == min(others, default=None)
        assert path is None or state.partition[path.cases[-1]] != state.partition[case]


def test_a_path_follows_the_reviews_links():
    state = state_of(CHAIN)
    state = state.after([actions.revoke(state, np.array([[1, 2]]))])
    assert shortest_path(state, 0, 3) is None
    state = state.after([actions.declare(state, np.array([[0, 3]]))])
    assert [str(step) for step in shortest_path(state, 0, 3).steps] == ["declared in this review"]


@pytest.mark.parametrize("seed", range(120))
def test_weak_points_save_what_their_removal_saves(seed):
    _, state, review = edited(seed)
    before, pieces, bridges, hubs = moves(review), len(review.result()["components"]), {}, {}
    for pair in list(review.pairs):
        review.pairs.remove(pair)
        if saved := before - moves(review):
            bridges[pair] = saved, {i: len(nx.node_connected_component(review.graph(), i)) for i in pair}
        review.pairs.add(pair)
    for name, partition in list(review.partition.items()):
        review.partition[name] = None
        if (more := len(review.result()["components"]) - pieces) > 0 and (saved := before - moves(review)):
            hubs[name] = saved, more + 1
        review.partition[name] = partition
    found = weak_points(state)
    sides = [
        dict(zip(map(state.split.id, bridge.ends), bridge.sides, strict=True)) for bridge in found.bridges
    ]
    assert {frozenset(side): (b.saved, side) for b, side in zip(found.bridges, sides, strict=True)} == bridges
    assert {state.split.id(hub.case): (hub.saved, hub.pieces) for hub in found.hubs} == hubs
    for ranked in (found.bridges, found.hubs):
        assert all(first.saved >= second.saved for first, second in pairwise(ranked))
    assert set(weak_points(state, 0).hubs) == {hub for hub in found.hubs if hub.case in state.members(0)}


def test_a_groups_star_is_never_weak():
    star = document_of({"train": "A B", "test": "C D"}, ["A B", "A C", "A D"])
    assert weak_points(state_of(star)).hubs[0].case == 0
    found = weak_points(state_of(star | {"link_evidence": [{"group": "g"}] * 3}))
    assert (found.bridges, found.hubs) == ((), ())


def test_a_long_chain_needs_no_recursion():
    ids = [f"{number:05}" for number in range(5000)]
    halves = {"train": " ".join(ids[:3000]), "test": " ".join(ids[3000:])}
    best = weak_points(state_of(document_of(halves, map(" ".join, pairwise(ids))))).bridges[0]
    assert (best.ends, best.sides, best.saved) == ((2999, 3000), (3000, 2000), 2000)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("keep_high", [True, False])
def test_the_sweep_tells_what_revoking_beyond_any_threshold_gives(seed, keep_high):
    document, state, review = edited(seed)
    curve, pairs = sweep(state, keep_high), review.pairs
    for score in (-1, 0.0, 0.25, 0.5, 0.8, 1.0, 2):
        review.pairs = {
            frozenset(link)
            for link, item in zip(document["links"], document["link_evidence"], strict=True)
            if item is None
            or ("score" in item and (item["score"] >= score if keep_high else item["score"] <= score))
        }
        gone = {pair for pair in pairs - review.pairs if all(review.partition[i] for i in pair)}
        result, step = review.result(), curve.step(score)
        assert set(map(frozenset, revoke_beyond(state, Threshold(score, keep_high)).revoked)) == gone
        assert (curve.revoked[step], curve.mixed[step]) == (len(gone), len(result["mixed"]))
        assert curve.largest[step] == max(map(len, result["components"]), default=0)


def test_only_an_ordinary_links_score_invites_a_threshold():
    assert has_scores(state_of(CHAIN).split)
    assert not has_scores(state_of(CHAIN | {"link_evidence": [{"group": "g", "score": 1}] * 4}).split)
    assert not has_scores(state_of(document_of({"p": "A", "q": "B"}, ["A B"])).split)


def test_the_command_prints_each_link_with_its_evidence(tmp_path):
    result = run("explain", write_json(tmp_path / "split.json", CHAIN), "A", "D")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "A path of 3 links, 1 crossing:",
        "  A (train)",
        "    | no score or source given",
        "  B (train)",
        "    x crossing; score 0.75, 0.9; from near.csv",
        "  C (test)",
        '    | both in group "patient=7"',
        "  D (test)",
    ]


@pytest.mark.parametrize(
    ("end", "path", "code"), [("C", ["A", "B", "C"], 0), ("A", ["A"], 0), ("E", None, 1)]
)
def test_the_command_prints_only_the_path_as_json(tmp_path, end, path, code):
    result = run("explain", write_json(tmp_path / "split.json", CHAIN), "A", end, "--json")
    assert (json.loads(result.stdout), result.exit_code) == ({"path": path}, code)


@pytest.mark.parametrize(("name", "hint"), [("a", 'Did you mean "A"?'), ("\udcff", "Write it exactly")])
def test_an_unknown_id_is_unusable_input(tmp_path, name, hint):
    result = run("explain", write_json(tmp_path / "split.json", CHAIN), name, "B", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert hint in result.stderr
