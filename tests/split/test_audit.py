import json
import random

import networkx as nx
import numpy as np
import polars as pl
import pytest

from inspector import evaluate_split
from inspector.base.arrays import ascending, leads, stable_order
from inspector.base.codes import NONE, codes_in
from inspector.base.order import sort_keys, sorted_rows
from tests.split.oracle import ALPHABET, PlainReview, document_of, random_document, utf16


def test_a_leak_is_found_through_a_case_between():
    document = {
        "cases": [
            {"id": "A", "partition": "development"},
            {"id": "B", "partition": "development"},
            {"id": "C", "partition": "reserved"},
        ],
        "links": [["A", "B"], ["B", "C"]],
    }
    assert evaluate_split(document) == {
        "components": [["A", "B", "C"]],
        "mixed": [["A", "B", "C"]],
        "valid": False,
    }


def test_nothing_is_valid():
    assert evaluate_split({"cases": [], "links": []}) == {"components": [], "mixed": [], "valid": True}


def test_self_links_and_repeats_join_nothing_new():
    result = evaluate_split(document_of({"x": "A B", "y": "C"}, ["A A", "A B", "B A", "C C"]))
    assert result == {"components": [["A", "B"], ["C"]], "mixed": [], "valid": True}


def test_ids_sort_as_javascript_does():
    result = evaluate_split(document_of({"x": "\uff5e \U0001f600 a B", "y": ""}))
    assert result["components"] == [["B"], ["a"], ["\U0001f600"], ["\uff5e"]]


def test_a_stored_verdict_is_not_trusted():
    assert not evaluate_split(document_of({"x": "A", "y": "B"}, ["A B"], valid=True, mixed=[]))["valid"]


@pytest.mark.parametrize("seed", range(60))
def test_the_result_is_that_of_networkx(seed):
    document = random_document(random.Random(seed), most_cases=40)
    assert evaluate_split(document) == PlainReview(document).result()


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "case-", "\U0001f600\x00"])
def test_a_large_split_gives_the_result_of_networkx(prefix):
    """Large enough for the sort by leading bytes and the join by hashes."""
    rng = random.Random(prefix)
    ids = list({prefix + "".join(rng.choices(ALPHABET, k=rng.randint(1, 9))) for _ in range(9000)})
    document = {
        "cases": [{"id": i, "partition": rng.choice(["development", "reserved"])} for i in ids],
        "links": [rng.choices(ids, k=2) for _ in range(4000)],
    }
    assert evaluate_split(document) == PlainReview(document).result()
    keys = sort_keys(pl.Series(ids))
    assert [ids[row] for row in sorted_rows(keys)] == sorted(ids, key=utf16)


@pytest.mark.parametrize("piece", [1, 2, 7])
def test_the_result_is_the_same_wherever_its_pieces_end(piece, monkeypatch):
    monkeypatch.setattr("inspector.split.audit._PIECE", piece)
    for seed in range(10):
        document = random_document(random.Random(seed), most_cases=40)
        assert evaluate_split(document) == PlainReview(document).result()


def test_repeated_and_missing_names_do_not_upset_a_look_up():
    for count in (10, 5000):
        names = pl.Series([None, *["twin"] * count, *map(str, range(count))])
        codes = codes_in(pl.Series(["twin", "7", None, "other"]), names)
        assert (names.gather(codes[:2]).to_list(), codes[2:].tolist()) == (["twin", "7"], [NONE, NONE])


@pytest.mark.parametrize("count", [0, 1, 9_999, 10_000, 30_000])
@pytest.mark.parametrize("kind", [np.int32, np.int64])
def test_few_and_many_values_are_sorted_alike(count, kind):
    values = np.random.default_rng(count).integers(-5, 9000, (count, 1)).astype(kind)
    plain = values.ravel().tolist()
    assert (ascending(values).tolist(), ascending(values).dtype) == (sorted(plain), kind)
    assert stable_order(values.ravel()).tolist() == sorted(range(count), key=plain.__getitem__)


@pytest.mark.parametrize("count", [0, 1, 300_000])
def test_names_are_looked_up_as_a_dict_would(count):
    rng = random.Random(count)
    rows = {f"case {number}": row for row, number in enumerate(rng.sample(range(6000), 5000))}
    values = [f"case {rng.randrange(6000)}" for _ in range(count)]
    codes = codes_in(pl.Series(values, dtype=pl.String), pl.Series(list(rows)))
    assert codes.tolist() == [rows.get(value, NONE) for value in values]


@pytest.mark.parametrize(
    "shape", [nx.path_graph, nx.star_graph, nx.wheel_graph, nx.empty_graph, nx.ladder_graph]
)
@pytest.mark.parametrize("numbering", ["as made", "reversed", "shuffled"])
def test_leads_are_the_smallest_nodes_in_hard_shapes(shape, numbering):
    graph = nx.disjoint_union(shape(700), shape(3))
    order = list(graph)[:: -1 if numbering == "reversed" else 1]
    if numbering == "shuffled":
        random.Random(1).shuffle(order)
    graph = nx.relabel_nodes(graph, dict(enumerate(order)))
    expected = {node: min(members) for members in nx.connected_components(graph) for node in members}
    found = leads(len(graph), np.array(graph.edges, int).reshape(-1, 2))
    assert dict(enumerate(found.tolist())) == expected


def test_the_callers_document_is_left_as_it_was():
    document = random_document(random.Random(3))
    before = json.dumps(document)
    evaluate_split(document)
    assert json.dumps(document) == before
