"""Confirmations and new labels in the trail, the export, a carry and a merge."""

import hashlib
import json
import re

import polars as pl
import pytest

from inspector import InputError
from inspector.review.merging import plan_merge
from inspector.review.options import PlanOptions, RepairRequest
from inspector.review.repairing import plan_carry
from inspector.review.verify import read_export
from inspector.split.judging import verdicts
from inspector.split.judging.queue import PairFilter, pair_queue
from tests.split.judging.questions import document, judged, opened, relabelled, reviewed
from tests.support import SAMPLES, export, run

REVIEWED = [2, 1, 1], "1"


def decided(review):
    state = review.state
    judgements = pair_queue(state, PairFilter()).judgements(state).tolist()
    return judgements, state.labels.name(state.split.cases_of(["a3"])[0])


@pytest.mark.slow
def test_they_replay_undo_and_reach_the_export(tmp_path):
    review = reviewed(opened(tmp_path))
    export(review, tmp_path / "out", "me")
    again = read_export(tmp_path / "out")
    assert decided(again) == REVIEWED
    assert json.loads((tmp_path / "out" / "split.json").read_bytes())["cases"][2]["label"] == 1
    assert pl.read_parquet(tmp_path / "out" / "split.parquet")["label"][:3].to_list() == [1, 1, 1]
    assert pl.read_csv(tmp_path / "out" / "changes.csv", infer_schema=False)[
        "change", "id", "other", "from", "to"
    ].rows() == [
        ("membership confirmed", "a3", "text-1", None, None),
        ("link confirmed", "c1", "c2", None, None),
        ("link revoked", "b1", "b2", None, None),
        ("relabelled", "a3", None, "2", "1"),
    ]
    for _ in range(4):
        again = again.undone("me")
    assert decided(again.replayed(event.line for event in again.trail.events)) == ([0, 0, 0], "2")


@pytest.mark.slow
def test_the_stored_sample_keeps_them_and_its_predictions(tmp_path):
    sample = SAMPLES / "judged-export"
    assert decided(read_export(sample)) == REVIEWED
    run("repair", sample, "--strategy", "none", "-o", tmp_path / "out", "--reviewer", "me")
    assert json.loads((tmp_path / "out" / "score.json").read_bytes())["leaked"] == {
        "cases": 3,
        "score": 2 / 3,
    }


def test_confirming_a_rejected_pair_brings_its_link_back(tmp_path):
    review = opened(tmp_path)
    for verdict in (verdicts.confirm_pair, verdicts.reject_pair, verdicts.confirm_pair):
        review = judged(judged(review, verdict, ("a1", "a3")), verdict, ("b1", "b2"))
    assert (decided(review)[0], review.state.components.mixed_count) == ([1, 1, 0], 4)


def carried(tmp_path, newer):
    export(reviewed(opened(tmp_path)), tmp_path / "out", "first reviewer")
    review = opened(tmp_path, newer, "newer.json")
    return review.edited(
        plan_carry(review, tmp_path / "out", RepairRequest(PlanOptions("none"))).edit, "second reviewer"
    )


@pytest.mark.slow
@pytest.mark.parametrize("label", [1, 2], ids=["corrected since", "as it was"])
def test_they_carry_though_a_new_scan_renumbers_the_groups(tmp_path, label):
    newer = document(near="text-9")
    newer["cases"][2]["label"] = label
    review = carried(tmp_path, newer)
    assert decided(review) == REVIEWED
    assert {author.reviewer for _, _, author in review.standing_decisions()} == {"first reviewer"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "edit", "left"),
    [
        (0, {"text": "New"}, ([2, 0, 1], "1")),
        (2, {"label": 3}, ([2, 0, 1], "3")),
        (5, {"text": "New"}, ([2, 1, 0], "1")),
    ],
)
def test_a_verdict_on_a_case_that_has_changed_is_not_carried(tmp_path, row, edit, left):
    newer = document()
    newer["cases"][row] |= edit
    assert decided(carried(tmp_path, newer)) == left


def test_a_merge_keeps_what_agrees_and_lists_what_does_not(tmp_path):
    ours, theirs = reviewed(opened(tmp_path)), relabelled(opened(tmp_path), "a3", "3", "other")
    for pair in (("a1", "a3"), ("b1", "b2"), ("c1", "c2")):
        theirs = judged(theirs, verdicts.reject_pair, pair, "other")
    merge = plan_merge([ours, theirs])
    assert [each.topic for each in merge.conflicts] == [
        '"a3" in "text-1"',
        'the label of "a3"',
        'the link "c1" – "c2"',
    ]
    assert decided(merge.review([0] * 3, "lead", "Agreed.")) == REVIEWED
    assert decided(merge.review([1] * 3, "lead", "Agreed.")) == ([2, 2, 2], "3")


def test_a_class_in_brackets_is_no_box(tmp_path):
    made = document()
    made["cases"][0]["label"] = "[UNK]"
    assert decided(relabelled(opened(tmp_path, made), "a3", "[UNK]"))[1] == "[UNK]"


@pytest.mark.parametrize("label", ["[[0, 0.5, 0.5, 0.1, 0.1]]", [{"class": 0}], "masks/a.PNG"])
def test_boxes_and_masks_are_not_relabelled(tmp_path, label):
    boxes = document()
    for case in boxes["cases"]:
        case["label"] = label
    with pytest.raises(InputError, match="not plain classes"):
        verdicts.relabel_case(opened(tmp_path, boxes).state, 0, 0, "Misread.")


def test_check_and_the_report_list_the_conflicts_and_show_texts_as_text(tmp_path):
    export(opened(tmp_path), tmp_path / "out", "me")
    printed, page = (
        run("check", tmp_path / "questions.json").stdout,
        (tmp_path / "out" / "report.html").read_text("utf-8"),
    )
    assert "3 pairs across partitions, and 0 within one" in printed
    assert '"b1" (2) and "b2" (3)' in printed
    assert "3 pairs across partitions" in page
    assert "<mark>&lt;b&gt;old&lt;/b&gt; </mark>" in page


def test_the_report_names_each_finder_and_link_file_even_one_without_links(tmp_path):
    (tmp_path / "cases.csv").write_text(
        "id,split,text\na,train,how do i top up\nb,test,How do I top up?\nc,test,where is it now\n"
    )
    links = tmp_path / "pairs.csv"
    links.write_text("from,to,similarity\na,c,0.7\n")
    run("import", tmp_path / "cases.csv", "--links", links, "--min-score", "0.6", "-o", tmp_path / "a.json")
    run("scan", tmp_path / "a.json", "--threshold", "text=0.9", "-o", tmp_path / "b.json")
    run("repair", tmp_path / "b.json", "--strategy", "none", "-o", tmp_path / "out", "--reviewer", "me")
    table = (tmp_path / "out" / "report.html").read_text("utf-8").split("What the verdict rests on")[1]
    rows = [re.findall(r"<td.*?>(.*?)</td>", row) for row in table.split("</table>")[0].split("<tr>")[2:]]
    assert [row[:3] for row in rows] == [
        ["exact", "0", "–"],
        ["text", "1", "at least 0.9"],
        ["contained", "0", "at least 0.8"],
        ["pairs.csv", "1", "at least 0.6"],
    ]
    assert rows[3][4].endswith(hashlib.sha256(links.read_bytes()).hexdigest())


def test_the_report_shows_no_file_but_pictures_and_plain_texts(tmp_path):
    made = document()
    for row, name in ((3, "key"), (4, "b2.txt")):
        made["cases"][row]["path"] = name
        (tmp_path / name).write_text(f"Contents of {name}")
    export(opened(tmp_path, made), tmp_path / "out", "me")
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert ("Contents of b2.txt" in page, "Contents of key" in page) == (True, False)
