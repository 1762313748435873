"""What the export of a split holds."""

import csv
import json
import random
import shutil

import numpy as np
import polars as pl
import pytest

from inspector import evaluate_split
from inspector.base.folders import RESOURCES
from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.case_files import file_of
from inspector.split.edits import actions
from tests.split.oracle import PlainReview, document_of, random_document
from tests.support import SAMPLES, export, run, write_json


def edited(review, make, *arguments):
    return review.edited(Edit("assign", make(review.state, *arguments), "a reason"), "me")


def cases(review, ids):
    return review.state.split.cases_of(ids.split())


def exported(review, tmp_path):
    folder = tmp_path / "export"
    export(review, folder, "me")
    assert run("verify", folder).exit_code == 0
    return folder


def rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize("seed", range(15))
def test_the_corrected_split_is_what_a_plain_model_gives(tmp_path, seed):
    rng = random.Random(seed)
    document = random_document(rng)
    review, plain = read_review(write_json(tmp_path / "split.json", document)), PlainReview(document)
    split = review.state.split
    for _ in range(5):
        pair = rng.sample(list(plain.partition), 2) if len(split) > 1 else list(plain.partition) * 2
        ends, code = split.cases_of(pair), rng.randrange(-1, len(split.partitions))
        review = edited(review, actions.assign, ends[:1], code)
        plain.partition[pair[0]] = None if code < 0 else split.partitions[code]
        review = edited(
            review, actions.revoke if frozenset(pair) in plain.pairs else actions.declare, ends[None]
        )
        plain.pairs ^= {frozenset(pair)}
    folder = exported(review, tmp_path)
    written = json.loads((folder / "split.json").read_bytes())
    stored = {key: written[key] for key in ("components", "mixed", "valid")}
    assert stored == plain.result() == evaluate_split(written) == PlainReview(written).result()
    remaining = [(i, name) for i, name in plain.partition.items() if name]
    assert [(case["id"], case["partition"]) for case in written["cases"]] == remaining
    table = pl.read_parquet(folder / "split.parquet")
    assert table.select("id", "partition").rows() == remaining
    assert all(i in written["components"][number] for i, number in table.select("id", "component").rows())
    assert json.loads((folder / "original.result.json").read_bytes()) == evaluate_split(document)


def test_other_keys_keep_their_spelling(tmp_path):
    values = '"big": 9007199254740993123456, "price": 1.10, "half": "\\ud83d", "huge": 1e999'
    (tmp_path / "split.json").write_text(
        f'{{{values}, "links": [], "cases": [{{"id": "A", "partition": "reserved", {values}}}]}}'
    )
    review = read_review(tmp_path / "split.json")
    folder = exported(edited(review, actions.assign, cases(review, "A"), 0), tmp_path)
    text = (folder / "split.json").read_text()
    assert [text.count(value) for value in ("9007199254740993123456", "1.10", "\\ud83d", "1e999")] == [2] * 4
    assert rows(folder / "split.csv")[1] == [
        "A",
        "development",
        "9007199254740993123456",
        "1.10",
        "\\ud83d",
        "1e999",
        "0",
    ]


def test_excluding_a_groups_centre_leaves_the_others_joined(tmp_path):
    evidence = [{"group": 7, "source": "patient", "score": 0.5}] * 3
    document = document_of({"x": "A B C", "y": "D"}, ["A B", "A C", "A D"], link_evidence=evidence)
    review = read_review(write_json(tmp_path / "split.json", document))
    folder = exported(edited(review, actions.exclude, cases(review, "A")), tmp_path)
    written = json.loads((folder / "split.json").read_bytes())
    assert written["mixed"] == [["B", "C", "D"]]
    assert written["link_evidence"] == [{"source": "patient", "group": 7}] * 2
    assert "(100%) after 1 exclusion" in (folder / "report.html").read_text("utf-8")


def test_tables_have_the_users_own_columns_and_partition_names(tmp_path):
    (tmp_path / "cases.csv").write_text("dx,image,component,fold,id\nnv,007,1.10,Train,a\nmel,7,NA,Test,b\n")
    run(
        "import",
        tmp_path / "cases.csv",
        "-o",
        tmp_path / "a.json",
        "--id",
        "image",
        "--partition",
        "fold",
        "--label",
        "dx",
    )
    review = read_review(tmp_path / "a.json")
    folder = exported(edited(review, actions.assign, cases(review, "7"), 0), tmp_path)
    assert rows(folder / "split.csv") == [
        ["dx", "image", "component", "fold", "id", "component_2"],
        ["nv", "007", "1.10", "Train", "a", "0"],
        ["mel", "7", "NA", "Train", "b", "1"],
    ]
    assert pl.read_parquet(folder / "split.parquet").row(0) == ("nv", "007", "1.10", "Train", "a", 0)


def test_parquet_keeps_types_and_never_rounds(tmp_path):
    document = document_of({"x": "A B", "y": ""})
    document["cases"][0] |= {
        "n": 1,
        "f": 0.5,
        "ok": True,
        "mixed": "1",
        "long": 2**53 + 1,
        "": [1, {"a": 2}],
        "^.*$": 1,
    }
    document["cases"][1] |= {"n": 2**62, "f": 2, "mixed": 1, "long": 0.5, "*": "all"}
    (tmp_path / "split.json").write_text(json.dumps(document, indent=2))
    table = pl.read_parquet(exported(read_review(tmp_path / "split.json"), tmp_path) / "split.parquet")
    assert {column.name: column.to_list() for column in table} == {
        "id": ["A", "B"],
        "partition": ["x", "x"],
        "n": [1, 2**62],
        "f": [0.5, 2.0],
        "ok": [True, None],
        "mixed": ['"1"', "1"],
        "long": ["9007199254740993", "0.5"],
        "": ['[1,{"a":2}]', None],
        "^.*$": [1, None],
        "*": [None, "all"],
        "component": [0, 1],
    }


def test_a_key_for_every_case_does_not_make_a_column_for_every_case(tmp_path):
    document = {
        "links": [],
        "cases": [{"id": str(n), "partition": "reserved", f"k{n}": n} for n in range(300)],
    }
    table = rows(exported(read_review(write_json(tmp_path / "split.json", document)), tmp_path) / "split.csv")
    assert table[:2] == [["id", "partition", "other_keys", "component"], ["0", "reserved", '{"k0":0}', "0"]]


def test_a_split_with_no_case_exports(tmp_path):
    folder = exported(read_review(write_json(tmp_path / "split.json", {"cases": [], "links": []})), tmp_path)
    assert rows(folder / "split.csv") == [["id", "partition", "component"]]


def test_changes_list_each_case_and_link_with_its_event(tmp_path):
    review = read_review(write_json(tmp_path / "split.json", document_of({"x": "A B", "y": "C D"}, ["A C"])))
    review = edited(review, actions.assign, cases(review, "A B"), 1)
    review = edited(review, actions.exclude, cases(review, "D"))
    review = edited(review, actions.revoke, cases(review, "C A")[None])
    review = edited(review, actions.declare, cases(review, "A B")[None]).undone("me")
    listed = [[row[0], *row[4:9]] for row in rows(exported(review, tmp_path) / "changes.csv")[1:]]
    assert listed == [
        ["1", "moved", "A", "", "x", "y"],
        ["1", "moved", "B", "", "x", "y"],
        ["2", "excluded", "D", "", "y", ""],
        ["3", "link revoked", "A", "C", "", ""],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("moved", ["nothing", "the whole project"])
def test_a_colleague_who_opens_the_export_finds_the_pictures(tmp_path, moved):
    project, elsewhere = tmp_path / "project", tmp_path / "another" / "place"
    shutil.copytree(RESOURCES / "examples" / "split", project / "data")
    folder = exported(read_review(project / "data" / "split.json"), project)
    if moved == "the whole project":
        folder = shutil.move(project, elsewhere) / "export"
    for path in (folder, folder / "split.json"):
        outcome = read_review(path).outcome
        assert file_of(outcome.state.split, 0, outcome.assets).is_file()


@pytest.mark.parametrize("where", ["beside the data", "outside the home folder"])
def test_an_export_names_no_folder_of_its_author(tmp_path, monkeypatch, where):
    data = shutil.copytree(RESOURCES / "examples" / "split", tmp_path / "alice" / "secret-project")
    monkeypatch.setenv("HOME", str(tmp_path / "alice"))
    folder = exported(read_review(data / "split.json"), data if where == "beside the data" else tmp_path)
    for path in folder.iterdir():
        assert not any(word.encode() in path.read_bytes() for word in (tmp_path.name, "alice", "secret"))


def test_continuing_an_export_of_format_1_drops_the_full_path_that_it_held(tmp_path):
    old = SAMPLES / "split-export" / "split.json"
    assert b"absolute_base" in old.read_bytes()
    assert b"absolute_base" not in (exported(read_review(old), tmp_path) / "split.json").read_bytes()


def test_ids_and_labels_come_back_exactly_from_the_csv_and_no_cell_can_call_anything(tmp_path):
    plain = ["-abc", "-x_Y9-z", "+pos", "@user", "-", "-1", "-1.5e3", "-5Kq/a.jpg", "'quoted", "'-abc"]
    formulas = [
        "=1+1",
        "-2+3",
        "-1-1",
        "@SUM(1)",
        "+cmd|' /C calc'!A0",
        "-A1!B2",
        "\t=1",
        " =1",
        "'=1",
        "''=1",
    ]
    cases = [{"id": text, "partition": "reserved", "label": text} for text in plain + formulas]
    cases[0]["partition"] = "development"
    folder = exported(read_review(write_json(tmp_path / "s.json", {"cases": cases, "links": []})), tmp_path)
    table = pl.read_csv(folder / "split.csv", infer_schema=False)
    for column in table["id"], table["label"]:
        assert column.to_list() == plain + [f"'{text}" for text in formulas]
    assert run("import", folder / "split.csv", "-o", tmp_path / "again.json").exit_code == 0
    again = json.loads((tmp_path / "again.json").read_bytes())["cases"]
    assert [case["id"] for case in again] == plain + formulas
    # Labels that differ only in outer spaces are one label.
    assert [case["label"].strip() for case in again] == [text.strip() for text in plain + formulas]


@pytest.mark.slow
def test_the_report_stays_small_for_a_large_change(tmp_path):
    ids = [f"case-{number}" for number in range(30_000)]
    document = {
        "cases": [
            {"id": i, "partition": ("development", "reserved")[n % 2], "label": i} for n, i in enumerate(ids)
        ],
        "links": [[ids[n // 2 if n < 9000 else n - n % 5], ids[n]] for n in range(len(ids))],
    }
    review = read_review(write_json(tmp_path / "split.json", document))
    report = exported(edited(review, actions.assign, np.arange(20_000), 0), tmp_path) / "report.html"
    assert report.stat().st_size < 300_000
    text = report.read_text("utf-8")
    assert review.outcome.original.sha256 in text
    assert "<script" not in text
    assert "http" not in text.replace("http://www.w3.org/2000/svg", "").replace("http-equiv", "")
