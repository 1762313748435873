"""A decision carries only to the same case, within the constraints, and under its first author's name."""

import csv
import json

import pytest

import inspector
from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.edits.change import Move, SplitChange
from tests.review.forgery import events_of
from tests.split.oracle import document_of
from tests.support import SAMPLES, export, run, write_json

PLAIN = document_of({"train": "A B C X", "val": "V W", "test": "D E F Y"}, ["A D", "B E"])
DROP_A = Edit("exclude", SplitChange(moves=[Move("train", None, ["A"])]), "Blurred.")
REVOKE = Edit("revoke", SplitChange(revoked=[("B", "E")]), "Two patients.")


def moved(case, source, to):
    return Edit("assign", SplitChange(moves=[Move(source, to, [case])]))


def with_keys(**keys):
    return PLAIN | {"cases": [case | keys.get(case["id"], {}) for case in PLAIN["cases"]]}


def reviewed(folder, document, **edits):
    """Each edit under the name of its reviewer."""
    review = read_review(write_json(folder.with_suffix(".json"), document))
    for name, edit in edits.items():
        review = review.edited(edit, name)
    export(review, folder, "exporter")
    return folder


def carried(folder, document, *options):
    """What the command printed, and each case's partition afterwards."""
    result = run(
        "repair",
        write_json(folder.with_suffix(".json"), document),
        "-o",
        folder,
        "--reviewer",
        "CI",
        *options,
    )
    assert result.exit_code == 0, result.output
    assert run("verify", folder).exit_code == 0
    cases = json.loads((folder / "split.json").read_bytes())["cases"]
    return result.stdout, {case["id"]: case["partition"] for case in cases}


def changes(folder):
    with (folder / "changes.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--strategy none", {"C": "test", "F": "train", "V": "train"}),
        ("", {"C": "train", "F": "test", "V": "train"}),
        ("--strategy none --freeze test", {"C": "train", "F": "test", "V": "train"}),
        ("--strategy none --protect test", {"C": "test", "F": "test", "V": "train"}),
        ("--strategy none --lock lock.txt", {"C": "test", "F": "train", "V": "val"}),
    ],
)
def test_freeze_protect_and_lock_bind_carried_decisions(tmp_path, monkeypatch, options, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lock.txt").write_text("V\n")
    edits = {
        "a": moved("C", "train", "test"),
        "b": moved("F", "test", "train"),
        "c": moved("V", "val", "train"),
    }
    said, placed = carried(
        tmp_path / "new", PLAIN, "--carry", reviewed(tmp_path / "old", PLAIN, **edits), *options.split()
    )
    assert {case: placed[case] for case in expected} == expected
    assert ("Not carried:" in said) == (options != "--strategy none")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("now", "carries"),
    [
        ({"text": "a cat", "label": "x"}, True),
        ({"text": "a cat", "label": "x", "added": 1}, True),
        ({"text": "a dog", "label": "x"}, False),
        ({"text": "a cat", "label": "y"}, False),
        ({"sentence": "a dog", "label": "x"}, False),
    ],
)
def test_a_case_whose_columns_changed_gets_no_decision(tmp_path, now, carries):
    before = {"text": "a cat", "label": "x"}
    old = reviewed(tmp_path / "old", with_keys(A=before, E=before), ann=DROP_A, ben=REVOKE)
    said, placed = carried(tmp_path / "new", with_keys(A=now, E=now), "--carry", old, "--strategy", "none")
    assert ("A" not in placed, len(changes(tmp_path / "new"))) == (carries, 2 * carries)
    assert said.count("content has changed") == 2 * (not carries)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.png", b"cat", ""),
        ("moved.png", b"cat", ""),
        ("a.png", b"dog", "content has changed"),
        ("a.png", None, "cannot be read here"),
    ],
)
def test_a_case_whose_file_changed_gets_no_decision(tmp_path, name, content, reason):
    (tmp_path / "a.png").write_bytes(b"cat")
    old = reviewed(tmp_path / "old", with_keys(A={"path": "a.png"}), ann=DROP_A)
    (tmp_path / "a.png").unlink()
    if content:
        (tmp_path / name).write_bytes(content)
    export(read_review(old), tmp_path / "continued", "lead")  # which must not take the new file for the old
    options = "--carry", tmp_path / "continued", "--strategy", "none"
    said, placed = carried(tmp_path / "new", with_keys(A={"path": name}), *options)
    assert ("A" in placed, reason in said) == (bool(reason), True)


@pytest.mark.slow
def test_an_export_of_format_1_cannot_vouch_for_files(tmp_path):
    old = SAMPLES / "split-export"
    document = json.loads((old / "original.json").read_bytes())
    assert "dog-3" not in carried(tmp_path / "no-files", document, "--carry", old, "--strategy", "none")[1]
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "6.png").write_bytes(b"a dog, or by now a cat")
    said, placed = carried(tmp_path / "files", document, "--carry", old, "--strategy", "none")
    assert ("dog-3" in placed, "has no record of the case's file" in said) == (True, True)


@pytest.mark.slow
def test_several_exports_apply_in_order_and_a_conflict_is_reported(tmp_path):
    first = reviewed(tmp_path / "first", PLAIN, ann=moved("V", "val", "train"), ben=DROP_A)
    second = reviewed(tmp_path / "second", PLAIN, cy=moved("V", "val", None), di=REVOKE)
    said, placed = carried(tmp_path / "new", PLAIN, "--carry", first, "--carry", second)
    assert (placed["V"], "A" in placed, "B" in placed) == ("train", False, True)
    assert '1 exclusion, as this review has decided otherwise: "V"' in said
    assert inspector.repair(tmp_path / "new.json", carry=[first, second]).verdict in said.lower()


@pytest.mark.slow
def test_a_decision_keeps_its_first_author_through_two_carries(tmp_path):
    old = reviewed(tmp_path / "old", PLAIN, ann=DROP_A, ben=REVOKE)
    carried(tmp_path / "second", PLAIN, "--carry", old)
    carried(tmp_path / "third", PLAIN, "--carry", tmp_path / "second")
    first, last = (
        [(row["time"], row["reviewer"], row["id"], row["reason"]) for row in changes(each)]
        for each in (old, tmp_path / "third")
    )
    assert last == first
    assert [row["carried_by"] for row in changes(tmp_path / "third")] == ["CI", "CI"]
    assert [origin["subjects"] for origin in events_of(tmp_path / "third")[1]["origins"]] == [
        [["case", "A"]],
        [["link", "B", "E"]],
    ]
    assert "Two patients." in (tmp_path / "third" / "report.html").read_text()
    assert read_review(tmp_path / "third").approved("ann").trail.approval is None


@pytest.mark.parametrize(("kind", "original"), [("chains", "original.json"), ("degree", "dataset")])
def test_the_other_kinds_keep_their_authors_too(tmp_path, kind, original):
    old = SAMPLES / f"{kind}-export"
    options = "-o", tmp_path / "new", "--reviewer", "CI", "--carry", old, "--strategy", "none"
    assert run("repair", old / original, *options).exit_code == 0
    authors = {(row["time"], row["reviewer"], row["reason"]) for row in changes(tmp_path / "new")}
    assert set() < authors <= {(row["time"], row["reviewer"], row["reason"]) for row in changes(old)}
