import random

import numpy as np
import pytest

from inspector.split import edits
from inspector.split.listing import Order, Query, Show, listing, relisting, search
from tests.split.oracle import document_of, random_document, state_of


def names(state, rows):
    return " ".join(state.split.ids_of(rows))


@pytest.mark.parametrize("show", [Show.MIXED, Show.ALL])
@pytest.mark.parametrize("seed", range(20))
def test_a_list_that_is_kept_up_is_the_list_made_anew(seed, show):
    rng = random.Random(seed)
    ids = [str(number) for number in range(80)]
    document = random_document(rng) | {"links": [rng.choices(ids, k=2) for _ in range(36)]}
    document["cases"] = [{"id": i, "partition": rng.choice(document["partitions"])} for i in ids]
    del document["link_evidence"]
    state, query = state_of(document), Query(show, rng.choice(list(Order)), rng.random() < 0.5)
    rows = listing(state, query)
    for _ in range(20):
        cases = np.array(rng.sample(range(80), 3))
        alone = state.index.size[state.index.lead[cases]] == 1  # to exclude one breaks no component up
        targets = np.array([rng.randrange(-int(is_alone), 2) for is_alone in alone])
        state = state.after([edits.assign(state, cases, targets)])
        rows = relisting(state, query, rows, np.unique(state.components.lead[cases]))
        assert rows.tolist() == listing(state, query).tolist()


def test_a_leak_is_fixed_only_when_no_piece_of_it_is_mixed():
    state = state_of(document_of({"x": "A C E G", "y": "B D F"}, ["A B", "B C", "C D", "E F"]))
    for make, cases, mixed, fixed in (
        (edits.revoke, [[1, 2]], "A C E", ""),
        (edits.exclude, [0], "C E", ""),
        (edits.exclude, [2, 5], "", "A E"),
        (edits.declare, [[3, 6]], "D", "E"),
    ):
        state = state.after([make(state, np.array(cases))])
        listed = (listing(state, Query(show, Order.NAME, False)) for show in (Show.MIXED, Show.FIXED))
        assert [names(state, rows) for rows in listed] == [mixed, fixed]


def test_search_finds_ids_labels_and_groups_with_the_exact_id_first():
    document = document_of(
        {"x": "Bobcat cat dog", "y": "elk fox gnu"}, ["elk fox"], link_evidence=[{"group": "Cattle"}]
    )
    document["cases"][2]["label"] = "no cat"
    state = state_of(document)
    assert names(state, search(state.split, "cat")) == "cat Bobcat dog elk fox"
    assert names(state, search(state.split, ".*")) == ""
