import numpy as np

from inspector.split.component_list import ListQuery, Order, Show, listing, search
from inspector.split.edits import actions
from tests.split.oracle import document_of, state_of


def names(state, rows):
    return " ".join(state.split.ids_of(rows))


def test_a_leak_is_fixed_only_when_no_piece_of_it_is_mixed():
    state = state_of(document_of({"x": "A C E G", "y": "B D F"}, ["A B", "B C", "C D", "E F"]))
    for make, cases, mixed, fixed in (
        (actions.revoke, [[1, 2]], "A C E", ""),
        (actions.exclude, [0], "C E", ""),
        (actions.exclude, [2, 5], "", "A E"),
        (actions.declare, [[3, 6]], "D", "E"),
    ):
        state = state.after([make(state, np.array(cases))])
        listed = (listing(state, ListQuery(show, Order.NAME, False)) for show in (Show.MIXED, Show.FIXED))
        assert [names(state, rows) for rows in listed] == [mixed, fixed]


def test_search_finds_ids_labels_and_groups_with_the_exact_id_first():
    document = document_of(
        {"x": "Bobcat cat dog", "y": "elk fox gnu"}, ["elk fox"], link_evidence=[{"group": "Cattle"}]
    )
    document["cases"][2]["label"] = "no cat"
    state = state_of(document)
    assert names(state, search(state.split, "cat")) == "cat Bobcat dog elk fox"
    assert names(state, search(state.split, ".*")) == ""
