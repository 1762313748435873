"""The gallery's rows and decisions, against a plain model of the review."""

import random

import networkx as nx
import numpy as np
import pytest

from inspector.base.errors import InputError
from inspector.split.edits import actions
from inspector.split.gallery import decisions
from inspector.split.gallery.rows import GalleryFilter, Leaks, Progress, Standing
from inspector.split.state import SplitState
from tests.split.judging.questions import document
from tests.split.oracle import PlainReview, document_of, random_document, state_of

NAMES = {"p0": "test", "p1": "train", "p2": "valid", "p3": "train_extra"}


def random_split(seed):
    made = random_document(random.Random(seed))
    made["partitions"] = [NAMES[name] for name in made["partitions"]]
    for case in made["cases"]:
        case["partition"] = NAMES[case["partition"]]
    made["cases"] += [{"id": f"clean {name}", "partition": name} for name in made["partitions"]]
    return state_of(made), PlainReview(made)


def plain_copies(plain, name):
    graph, home = plain.graph(), plain.partition[name]
    island = nx.node_connected_component(graph.subgraph(n for n in graph if plain.partition[n] == home), name)
    return nx.node_boundary(graph, island)


def named(state, *names):
    return state.split.cases_of(names)


def listed(state, **wanted):
    wanted = GalleryFilter((state.split.partitions.index("test"),), **wanted)
    return state.split.ids_of(Leaks(state).listing(wanted).cases)


def tiles(state, name):
    row = Leaks(state).row(int(named(state, name)[0]))
    return [(state.split.ids_of(tile.cases), tile.standing) for tile in row.tiles]


def test_each_leaked_test_case_has_a_row_with_the_cases_that_make_it_leak():
    for seed in range(25):
        state, plain = random_split(seed)
        leaked = {name for members in plain.result()["mixed"] for name in members}
        assert sorted(listed(state)) == sorted(name for name in leaked if plain.partition[name] == "test")
        for name in listed(state):
            assert {each for ids, _ in tiles(state, name) for each in ids} == plain_copies(plain, name)


def test_excluding_the_copies_fixes_the_rows_and_never_touches_the_test_set():
    for seed in range(25):
        state, plain = random_split(seed)
        chosen = listed(state)[: seed % 3 + 1]
        if chosen:
            after = state.after([decisions.exclude_copies(state, named(state, *chosen)).change])
            gone = set(state.split.ids_of(np.flatnonzero(after.partition < 0)))
            assert gone == set().union(*(plain_copies(plain, name) for name in chosen))
            assert all(plain.partition[name] != "test" for name in gone)
            assert set(chosen) <= set(listed(after, progress=Progress.DONE))


def test_rejecting_every_row_leaves_no_test_case_leaked_and_excludes_none():
    for seed in range(25):
        state, _ = random_split(seed)
        if chosen := listed(state):
            change = decisions.reject_rows(state, named(state, *chosen), "why").change
            after = state.after([change])
            assert (listed(after), change.moves) == ([], [])
            assert listed(after.after([change.inverse()])) == chosen


def test_a_row_of_a_lower_partition_cannot_exclude_a_test_case():
    state = state_of(document_of({"train": "a b", "valid": "v w", "test": "t"}, ["a v", "v t", "w t"]))
    assert decisions.exclude_copies(state, named(state, "v")).change.moves[0].ids == ["a"]
    for name in "w", "a":
        with pytest.raises(InputError):
            decisions.exclude_copies(state, named(state, name))


def test_no_partition_is_emptied():
    state = state_of(document_of({"train": "a", "test": "t"}, ["a t"]))
    with pytest.raises(InputError):
        decisions.exclude_copies(state, named(state, "t"))


def test_of_two_folds_that_copy_each_other_one_keeps_its_case():
    state = state_of(document_of({"fold 1": "a", "fold 2": "b c"}, ["a b"]))
    assert decisions.exclude_copies(state, named(state, "a", "b")).change.moves[0].ids == ["b"]


def test_twins_share_a_tile_and_a_verdict():
    state = state_of(document())
    assert tiles(state, "a3") == [(["a1", "a2"], Standing.LINKED)]
    edit = decisions.reject_tile(state, named(state, "a3")[0], named(state, "a1", "a2"), "why")
    after = state.after([edit.change])
    assert tiles(after, "a3") == [(["a1", "a2"], Standing.REJECTED)]
    assert after.split.ids_of(after.members(named(state, "a1")[0])) == ["a1", "a2"]


def test_rejecting_a_row_keeps_the_links_that_were_not_judged():
    made = document()
    made["cases"][1]["partition"] = "test"  # a2, which is identical to a1, and near a3
    state = state_of(made)
    after = state.after([decisions.reject_rows(state, named(state, "a2"), "why").change])
    assert "a3" in listed(after)
    assert after.components.lead[named(state, "a2")] == after.components.lead[named(state, "a3")]


def test_a_case_that_leaks_only_through_another_has_nothing_to_reject():
    state = state_of(document_of({"train": "a", "test": "s t"}, ["a s", "s t"]))
    assert listed(state) == ["s", "t"]
    with pytest.raises(InputError):
        decisions.reject_rows(state, named(state, "t"), "why")


def test_a_fixed_row_shows_what_became_of_its_matches():
    state = state_of(document_of({"train": "a b c", "test": "t"}, ["a t", "b t", "c t"]))
    a, b, c, t = named(state, "a", "b", "c", "t")
    changes = actions.exclude(state, np.array([a])), actions.assign(state, np.array([b]), 1)
    state = state.after([*changes, actions.revoke(state, np.array([[c, t]]))])
    assert [each for _, each in tiles(state, "t")] == [Standing.EXCLUDED, Standing.MOVED, Standing.REJECTED]
    moved = SplitState.of(state.split)
    moved = moved.after([actions.assign(moved, np.array([t]), 0)])
    assert {each for _, each in tiles(moved, "t")} == {Standing.TOGETHER}


@pytest.mark.parametrize(
    ("wanted", "rows"),
    [
        ({}, ["c2", "a3", "b2", "p2"]),
        ({"source": "customer"}, ["p2"]),
        ({"min_score": 0.85}, ["c2", "a3"]),
        ({"max_score": 0.85, "label": 2}, ["b2"]),
        ({"progress": Progress.DONE}, []),
    ],
)
def test_rows_are_filtered_and_the_closest_come_first(wanted, rows):
    assert listed(state_of(document()), **wanted) == rows


def test_a_series_of_pictures_lends_no_score_to_a_pair_and_scored_pairs_come_first():
    series = {"source": "altered", "score": 1.0, "group": "altered: 1"}
    evidence = [series] * 3 + [{"source": "altered", "score": score} for score in (0.85, 0.9)]
    made = document_of(
        {"train": "a b c d", "test": "t"}, ["a b", "a c", "a t", "c t", "d t"], link_evidence=evidence
    )
    scan = document()["inspector"]["scan"]
    finder = scan["finders"][1] | {"name": "altered", "source": "altered"}
    state = state_of(made | {"inspector": document()["inspector"] | {"scan": scan | {"finders": [finder]}}})
    row = Leaks(state).row(int(named(state, "t")[0]))
    assert [(state.split.id(tile.cases[0]), tile.evidence) for tile in row.tiles] == [
        ("d", "score 0.90"),
        ("c", "score 0.85"),
        ("a", "same series"),
        ("b", "same series"),
    ]
    assert listed(state, min_score=0.95) == []
