import json
import random

import pytest

from inspector.base import limits
from inspector.base.errors import InputError
from inspector.base.jsonfile import utf8_json
from inspector.chains.check import text_lines
from inspector.chains.file import read_chains
from inspector.chains.state import ChainsState
from tests.chains.oracle import naive_result, random_rows, rows_of, state_of

ROWS = [["é", "B"], ["B", "true"]]


def read(data):
    return ChainsState.of(read_chains(utf8_json(data, "rows.json"), "rows.json"))


def faults(document):
    with pytest.raises(InputError) as caught:
        state_of(document)
    return [(fault.place, fault.cause) for fault in caught.value.faults]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("document", [ROWS, {"note": 1, "links": ROWS}])
def test_both_forms_read_alike_however_they_are_saved(document, encoding):
    text = "\r\n " + json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert rows_of(read(text.encode(encoding))) == ROWS


def places(document):
    return [place for place, _ in faults(document)]


@pytest.mark.parametrize(
    ("document", "place"),
    [
        ([], ""),
        ({"links": []}, ""),
        ({"rows": ROWS}, "links"),
        ({"links": {"A": "true"}}, "links"),
        ("A", ""),
        ([["False", "A"]], "row 1"),
        ([["A", "true", "B"]], "row 1"),
    ],
)
def test_a_malformed_file_is_refused_with_its_place(document, place):
    assert places(document) == [place]


def test_every_malformed_row_is_listed_with_its_own_cause():
    rows = [["A"], "AB", ["", ""], ["ok", True], [True, None], ["B", 1]]
    assert places(rows) == [f"row {number}" for number in (1, 2, 3, 3, 5, 5, 6)]
    assert len({cause for _, cause in faults(rows)}) == 7


def test_only_the_exact_words_are_literals():
    rows = [["true ", "true\n"], ["true\n", "falſe"], ["falſe", "tRuE"]]
    assert json.loads(state_of(rows).resolution.to_json()) == ["falſe:true", "true\n:true", "true :true"]


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    assert places(ROWS) == [""]


@pytest.mark.slow
def test_damaged_files_are_refused_or_read_as_json_reads_them():
    chance, refused = random.Random(0), 0
    pieces = [
        b"",
        b"[",
        b"]",
        b",",
        b'"',
        b"{",
        b"null",
        b"1e999",
        b"\\",
        b"\\ud83d",
        b"\xff",
        b"\0",
        b"true",
    ]
    for seed in range(600):
        data = bytearray(json.dumps(random_rows(seed)).encode())
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(4)] = chance.choice(pieces)
        try:
            state = read(bytes(data))
        except InputError as error:
            refused += bool(error.faults)
            continue
        assert json.loads(state.resolution.to_json()) == naive_result(json.loads(data)), data
        assert list(text_lines(state))[-1].startswith("Valid" if state.valid else "INVALID")
    assert 100 < refused < 590
