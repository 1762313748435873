import csv
import json
import random
import shutil

import numpy as np
import pytest

from inspector.base.errors import InputError
from inspector.chains import edits
from inspector.chains.carry import carry
from inspector.review.kind import Edit
from inspector.review.options import RepairRequest
from inspector.review.review import new_review
from inspector.review.source import read_source
from inspector.review.verify import VerificationError, read_export
from tests.chains.oracle import random_edit, random_rows, rows_of, state_of
from tests.support import SAMPLES, export, write_json

ROWS = [["A", "B"], ["B", "A"], ["C", True], ["C", "FALSE"], ["=D", "<i>E</i>"]]


def opened(path, document):
    return new_review(read_source(write_json(path, document)))


def fixed(review):
    for action, make in (
        ("retarget", lambda state: edits.retarget(state, np.array([1]), "C")),
        ("remove", lambda state: edits.remove(state, np.array([3]))),
        ("add", lambda state: edits.add(state, "<i>E</i>", "False")),
    ):
        review = review.edited(Edit(action, make(review.state)), "first reviewer")
    return review


def test_an_export_holds_the_corrected_rows_in_the_originals_form_and_verifies(tmp_path):
    review = fixed(opened(tmp_path / "rows.json", {"suite": ["é", 1.50], "links": ROWS}))
    export(review.undone("first reviewer").redone("second reviewer"), tmp_path / "out", "second reviewer")
    files = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").iterdir()}
    assert sorted(files) == [
        *("audit.jsonl", "chains.json", "changes.csv", "original.json", "original.result.json", "report.html")
    ]
    assert json.loads(files["chains.json"]) == {
        "suite": ["é", 1.5],
        "links": [["A", "B"], ["B", "C"], ["C", True], ["=D", "<i>E</i>"], ["<i>E</i>", "false"]],
    }
    assert json.loads(files["original.result.json"]) == ["INVALID"]
    assert [row[4:9] for row in csv.reader(files["changes.csv"].splitlines())][1:] == [
        ["retargeted", "2", "B", "A", "C"],
        ["removed", "4", "C", "false", ""],
        ["added", "6", "<i>E</i>", "", "false"],
    ]
    assert "<i>E" not in files["report.html"]
    assert "Cycle: A → B → A" in files["report.html"]
    again = read_export(tmp_path / "out")
    assert again.verdict.text == "valid after 1 retargeted row, 1 added row, 1 removed row"


def test_a_name_with_a_lone_surrogate_is_exported_as_it_was_written(tmp_path):
    review = opened(tmp_path / "rows.json", [["\ud83d", "x"], ["B", "\ud83d"]])
    review = review.edited(Edit("retarget", edits.retarget(review.state, np.array([0]), "true")), "first")
    export(review, tmp_path / "out", "first")
    assert json.loads((tmp_path / "out" / "chains.json").read_bytes()) == [
        ["\ud83d", "true"],
        ["B", "\ud83d"],
    ]
    assert read_export(tmp_path / "out").state.valid


def test_rows_that_the_trail_does_not_give_are_found(tmp_path):
    review = fixed(opened(tmp_path / "rows.json", ROWS))
    export(review, tmp_path / "out", "first reviewer")
    with pytest.raises(InputError, match=r"chains\.json: "):
        review.kind.compare_files(review.undone("first reviewer").outcome, tmp_path / "out", 1, print)


def test_the_sample_export_verifies_until_any_file_changes(tmp_path):
    assert read_export(SAMPLES / "chains-export").state.valid
    for path in (SAMPLES / "chains-export").iterdir():
        folder = shutil.copytree(path.parent, tmp_path / path.name)
        (folder / path.name).write_bytes(path.read_bytes() + b" ")
        with pytest.raises(VerificationError, match=path.name):
            read_export(folder)


def test_decisions_are_carried_by_name_and_only_new_causes_are_news(tmp_path):
    earlier = fixed(opened(tmp_path / "old.json", ROWS))
    new = opened(tmp_path / "new.json", [["N", "N"], ["C", "false"], ["B", "A"], ["A", "B"], ROWS[4]])
    carried = new.kind.carry(earlier.outcome, new.outcome, RepairRequest())
    assert rows_of(new.state.after([carried.change])) == [
        *(["N", "N"], ["C", "false"], ["B", "C"], ["A", "B"], ROWS[4], ["<i>E</i>", "false"])
    ]
    assert carried.stale == ['Removed C → false (row 4): it is now the only row of "C".']
    assert carried.news == ["Cycle: N → N. Row 1."]


@pytest.mark.parametrize(
    ("rows", "reasons"),
    [
        ([["B", "C"], ["C", True], ["<i>E</i>", False]], ["already has it so"] * 3),
        ([["B", "Z"], ["<i>E</i>", "B"]], ["has no such row", "itself", "has no such row"]),
    ],
)
def test_a_decision_that_no_longer_applies_is_listed(tmp_path, rows, reasons):
    change, stale, _ = carry(fixed(opened(tmp_path / "old.json", ROWS)).state, state_of(rows))
    assert not change
    assert all(text.endswith(f"{reason}.") for text, reason in zip(stale, reasons, strict=True))


@pytest.mark.slow
def test_carrying_to_the_same_rows_in_another_order_gives_the_same_outcome():
    for seed in range(60):
        chance, earlier = random.Random(seed), state_of(random_rows(seed))
        rows = rows_of(earlier)
        state = state_of(chance.sample(rows, len(rows)))
        for _ in range(6):
            earlier = earlier.after([random_edit(chance, earlier, rows)])
        assert sorted(rows_of(state.after([carry(earlier, state)[0]]))) == sorted(rows), seed
        other = state_of(random_rows(seed + 1))
        change, stale, _ = carry(earlier, other)
        assert len(other.after([change]).differences) + len(stale) == len(earlier.differences), seed


def test_render_names_a_near_miss_of_an_unknown_case(tmp_path):
    review = opened(tmp_path / "rows.json", ROWS)
    assert review.kind.scene(review.outcome, "A", None).caption == "Around A"
    with pytest.raises(InputError, match=r'"a".*"A"'):
        review.kind.scene(review.outcome, "a", None)
