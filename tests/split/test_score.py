"""`inspector score` on a split."""

import json
import random

import numpy as np
import pytest

from inspector.split.judging import verdicts
from tests.split.judging.questions import judged, opened
from tests.support import export, run, write_json

# The test cases a3, b2, c2 and p2 are leaked, and z is clean. Only p2 and z are predicted wrongly.
ROWS = "id,prediction\na3,2\nb2,3\nc2,3\np2,1\nz,3\n"


def scored(folder, table, *flags, split="questions.json", name="predictions.csv"):
    opened(folder)
    (folder / name).write_bytes(table if isinstance(table, bytes) else table.encode())
    result = run("score", folder / split, folder / name, "--json", *flags)
    return result.exit_code, json.loads(result.stdout or "null"), result.stderr


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (ROWS, []),
        (ROWS.replace("\n", "\r\n").replace(",", ";").encode("utf-16"), []),
        ("prediction\n2\n3\n3\n1\n3\n", []),
        ("qid,prediction\nz,3.0\np2,1.0\nc2,3.0\nb2,3.0\na3,2.0\n", []),
        ("id;right\nz;0,0\np2;0\nc2;1,0\nb2;1\na3;1\n", ["--metric", "right"]),
        (ROWS + "a1,1\n", []),
        ("key,right\nz,False\np2,0\nc2,1\nb2,1.0\na3,True\n", ["--id", "key", "--metric", "right"]),
    ],
)
def test_the_score_on_all_leaked_and_clean_cases(tmp_path, table, flags):
    code, score, _ = scored(tmp_path, table, *flags)
    assert (code, list(score)) == (
        0,
        ["partition", "all", "leaked", "clean", "inflation", "interval", "by_label", "missing"],
    )
    assert [tuple(score[key].values()) for key in ("all", "leaked", "clean")] == [(5, 0.6), (4, 0.75), (1, 0)]
    assert (score["inflation"], score["by_label"]["2"]["leaked"]) == (0.6, {"cases": 2, "score": 0.5})


def test_what_was_assumed_is_said_beside_the_json(tmp_path):
    _, score, said = scored(tmp_path, "prediction\n2\n3\ncat\n1\n3\n")
    assert score["all"] == {"cases": 5, "score": 0.4}
    assert "taken in the partition's order" in said
    assert 'Counted as wrong: 1 prediction of no known label, such as "cat"' in said


def test_a_shuffled_frame_is_matched_by_its_row_numbers(tmp_path):
    cases = [{"id": f"test/{row}", "partition": "test", "label": label} for row, label in enumerate("xyz")]
    write_json(tmp_path / "rows.json", {"partitions": ["train", "test"], "cases": cases, "links": []})
    code, score, _ = scored(tmp_path, ",prediction\n2,z\n0,x\n1,y\n", split="rows.json")
    assert (code, score["all"]["score"]) == (0, 1)
    assert "has no case" in scored(tmp_path, ROWS, "--partition", "train", split="rows.json")[2]


def test_unknown_repeated_and_missing_ids_are_named(tmp_path):
    code, score, said = scored(tmp_path, "id,prediction\na3,2\na3,2\nb2,3\nb2,1\nc2,\nz,1\nnobody,1\n")
    assert (code, score["all"]["cases"]) == (1, 2)
    assert (score["missing"], score["unknown"], score["repeated"]) == (
        ["b2", "c2", "p2"],
        ["nobody"],
        ["a3", "b2"],
    )
    assert '1 id is not in the split: "nobody"' in said


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        ("prediction\n2\n3\n", [], "2 rows cannot stand for the partition's 5 cases"),
        ("id,prediction\na3,cat\n", [], "is one of the labels"),
        ("id,prediction\na1,1\n", [], 'No row is about a case of "test"'),
        ("id,guess\na3,1\n", [], "--prediction"),
        ("id,loss\na3,1\nb2,inf\n", ["--metric", "loss"], "not a finite number"),
        (ROWS, ["--partition", "tset"], "is not a partition"),
    ],
)
def test_what_cannot_be_scored_is_refused(tmp_path, table, flags, words):
    code, score, said = scored(tmp_path, table, *flags)
    assert (code, score) == (2, None)
    assert words in said


@pytest.mark.slow
def test_of_an_export_the_verdicts_count_and_the_repair_does_not(tmp_path):
    export(judged(opened(tmp_path), verdicts.reject_pair, ("b1", "b2")), tmp_path / "judged", "me")
    (tmp_path / "model.csv").write_text(ROWS)
    flags = "--predictions", tmp_path / "model.csv", "-o", tmp_path / "out", "--reviewer", "me"
    assert run("repair", tmp_path / "judged", *flags).exit_code == 0
    _, score, _ = scored(tmp_path, ROWS, split="out")
    assert score["clean"] == {"cases": 2, "score": 0.5}
    assert json.loads((tmp_path / "out" / "score.json").read_bytes()) == score
    assert "only retraining" in (tmp_path / "out" / "report.html").read_text("utf-8").lower()


@pytest.mark.slow
def test_the_interval_is_that_of_a_plain_bootstrap_over_components(tmp_path):
    chance = random.Random(1)
    components = [[1] * 10 for _ in range(10)] + [[chance.random() < 0.6] for _ in range(200)]
    cases, links, rows = [{"id": f"t{n}", "partition": "development"} for n in range(10)], [], ["id,right"]
    for number, values in enumerate(components):
        for place, value in enumerate(values):
            cases.append({"id": f"{number}-{place}", "partition": "reserved"})
            links += [[f"t{number}", f"{number}-{place}"]] * (number < 10)
            rows.append(f"{number}-{place},{value}")
    write_json(tmp_path / "many.json", {"cases": cases, "links": links})
    gaps = []
    for _ in range(2000):
        drawn = chance.choices(components, k=len(components))
        clean = [each[0] for each in drawn if len(each) == 1]
        gaps.append(sum(map(sum, drawn)) / sum(map(len, drawn)) - sum(clean) / len(clean))
    first, second = (
        scored(tmp_path, "\n".join(rows), "--metric", "right", split="many.json")[1] for _ in "12"
    )
    assert first == second
    assert first["interval"] == pytest.approx(np.quantile(gaps, [0.025, 0.975]), abs=0.01)
