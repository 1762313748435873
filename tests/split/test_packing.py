import random

import msgspec
import numpy as np
import pytest
import zstandard

from inspector.split import edits, packing
from inspector.split.change import Move, SplitChange
from inspector.split.packing import pack, unpack
from tests.split.oracle import document_of, random_document, state_of

STATE = state_of(document_of({"a": "A B C", "b": "X Y Z"}))


@pytest.fixture(autouse=True)
def any_move_is_long(monkeypatch):
    monkeypatch.setattr(packing, "LEAST_CASES", 1)


def plain(change):
    return [(move.source, move.to, list(move.ids)) for move in change.moves]


@pytest.mark.parametrize("seed", range(30))
def test_moves_come_back_as_they_were_whether_named_by_id_or_by_case(seed):
    rng = random.Random(seed)
    state = state_of(random_document(rng))
    split = state.split
    targets = [rng.randrange(-1, len(split.partitions)) for _ in range(len(split) - 1)]
    change = edits.assign(state, np.arange(len(split)), np.array([-1, *targets]))
    by_id = SplitChange(moves=[Move(*move) for move in plain(change)])
    assert pack(split, change) == pack(split, by_id)
    assert plain(unpack(split, pack(split, change))) == plain(change)


@pytest.mark.parametrize(
    "change",
    [
        *(SplitChange(moves=[Move("a", "b", list(ids))]) for ids in ("BA", "AA", "?A", "A?")),
        SplitChange(moves=[Move("a", "b", ["A"])], locked=["B"]),
        SplitChange(moves=[Move("a", "b", ["A"])] * 41),
        SplitChange(),
    ],
)
def test_what_would_not_come_back_the_same_or_would_not_pay_is_not_packed(change):
    assert pack(STATE.split, change) == b""


@pytest.mark.parametrize(
    "packed",
    [
        b"no frame",
        zstandard.compress(b"\xc1"),
        zstandard.compress(msgspec.msgpack.encode([["a", "b"]])),
        zstandard.compress(msgspec.msgpack.encode([["a", "b", b"\x80\x00"]])),
    ],
)
def test_other_bytes_are_refused(packed):
    with pytest.raises(ValueError, match=r"\w"):
        unpack(STATE.split, packed)
