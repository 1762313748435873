import pickle
import random

import numpy as np
import pytest
import rfc8785

from inspector.split import edits, id_text
from inspector.split.id_text import CaseIds
from tests.split.oracle import document_of, state_of


def split_of(ids):
    return state_of({"cases": [{"id": name, "partition": "reserved"} for name in ids], "links": []}).split


@pytest.mark.parametrize("piece", [1, 3, 1000])
@pytest.mark.parametrize("letters", ["ab", 'a","', "a\n", "a\\", "a\r\x00\x1f\x7f", "a\u2028é😀"])
def test_ids_are_written_as_rfc_8785_writes_their_list(letters, piece, monkeypatch):
    monkeypatch.setattr(id_text, "PIECE", piece)
    rng = random.Random(letters)
    split = split_of({"x" + "".join(rng.choices(letters, k=rng.randrange(7))) for _ in range(60)})
    for count in (0, 1, 2, 3, len(split)):
        cases = np.array(rng.sample(range(len(split)), count), np.int32)
        assert CaseIds(split, cases).to_json() == rfc8785.dumps([split.id(case) for case in cases])


def test_they_read_as_a_list_and_travel_as_one():
    ids = CaseIds(split_of("ABC"), np.array([0, 2]))
    assert (len(ids), ids[-1], ids[:1], list(ids)) == (2, "C", ["A"], ["A", "C"])
    assert ids == ["A", "C"]
    assert ids != ["A", "B"]
    copy = pickle.loads(pickle.dumps(ids))
    assert (type(copy), copy) == (list, ["A", "C"])


def test_a_move_made_for_one_split_finds_its_cases_by_id_in_another():
    first, grown = (state_of(document_of({"x": ids, "y": ""})) for ids in ("B C", "A B C"))
    moved = grown.after([edits.assign(first, first.split.cases_of(["B"]), 1)])
    assert moved.partition.tolist() == [0, 1, 0]
