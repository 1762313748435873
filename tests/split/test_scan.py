"""`inspector scan` and `inspector.scan`: from a data set to a verdict, and on to a data set that passes."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import ImageOps

import inspector
from inspector.base.folders import RESOURCES
from tests.evidence.finders.changes import encoded, scene
from tests.support import real_data, run, write_json

QUESTIONS = RESOURCES / "examples" / "questions"
SENTENCES = [
    "Where is my parcel now?",
    "The lamp arrived broken",
    "Can I pay by card?",
    "Nobody rang the bell",
]
SPLITS = ["train", "train", "test", "test"]


def scan(*arguments):
    result = run("scan", *arguments, "--json")
    assert result.exit_code in (0, 1, 3), result.output
    report = json.loads(result.stdout)
    assert result.exit_code == {"clean": 0, "leaks": 1, "inconclusive": 3}[report["verdict"]]
    return report


def table(path, **columns):
    pl.DataFrame({"id": list("abcd"), "split": SPLITS, **columns}).write_csv(path)
    return path


def sources(split):
    return sorted(each["source"] for each in json.loads(split.read_bytes())["link_evidence"])


@pytest.fixture
def pictures(tmp_path):
    """The first test picture is a training picture, mirrored and saved again."""
    files = {f"train/cat/{seed}.png": encoded(scene(seed)) for seed in range(3)}
    files["test/cat/0.jpg"] = encoded(ImageOps.mirror(scene(1)), "JPEG")
    files["test/cat/1.png"] = encoded(scene(7))
    for name, data in files.items():
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "set" / name).write_bytes(data)
    return tmp_path / "set"


def contents(folder, start=""):
    files = (path for path in folder.rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in files}
    return {name: path.read_bytes() for name, path in named.items() if name.startswith(start)}


def corrected(dataset, tmp_path):
    """Scans, repairs and applies with no options, and checks what must hold of any data set."""
    before = contents(dataset)
    report = scan(dataset, "-o", tmp_path / "split.json")
    assert run("repair", tmp_path / "split.json", "-o", tmp_path / "export", "--reviewer", "a").exit_code == 0
    applied = run("apply", tmp_path / "export", "-o", tmp_path / "clean")
    assert applied.exit_code == 0, applied.output
    again = scan(tmp_path / "clean")
    assert (report["verdict"], again["verdict"]) == ("leaks", "clean")
    assert contents(tmp_path / "clean", "test") == contents(dataset, "test") != {}
    assert contents(dataset) == before
    assert run("verify", tmp_path / "export", "--require-valid").exit_code == 0
    return report, again


@pytest.mark.slow
def test_the_bundled_questions_end_as_a_data_set_that_passes(tmp_path):
    report, again = corrected(QUESTIONS, tmp_path)
    assert (report["cases"], report["leaked"]) == ({"train": 26, "test": 12}, {"train": 6, "test": 4})
    assert (report["label_conflicts"], report["unreadable"], again["cases"]["train"]) == (1, [], 20)
    found = [(each["name"], each["threshold"], each["cases"], each["columns"]) for each in report["finders"]]
    assert found == [
        ("exact", None, 38, ["text"]),
        *((name, 0.8, 38, ["text"]) for name in ("text", "contained")),
    ]
    assert report["links"] == sum(each["links"] for each in report["finders"])


@pytest.mark.slow
def test_a_folder_of_pictures_ends_as_one_that_passes(pictures, tmp_path):
    report, _ = corrected(pictures, tmp_path)
    assert [(each["name"], each["links"]) for each in report["finders"]] == [("exact", 0), ("altered", 1)]
    assert sorted(contents(tmp_path / "clean", "train")) == ["train/cat/0.png", "train/cat/2.png"]


def test_real_data_banking77(tmp_path):
    report, again = corrected(real_data("banking77"), tmp_path)
    assert (report["leaked"]["test"], report["label_conflicts"]) == (325, 24)  # 318 by `text` alone
    assert again["cases"] == {"train": 10_003 - 362, "test": 3080}


def test_real_data_pakcoy(tmp_path):
    report, again = corrected(real_data("pakcoy"), tmp_path)
    assert again["cases"]["train"] > 400  # false links would chain, and take most of these too
    assert report["leaked"]["test"] >= 108  # so many have a twin by their bytes


@pytest.mark.slow
def test_an_unreadable_file_is_named_and_no_later_step_gives_a_pass(pictures, tmp_path):
    (pictures / "test/cat/0.jpg").write_bytes(b"\xff\xd8 cut short")
    split, export = tmp_path / "split.json", tmp_path / "export"
    report = scan(pictures, "-o", split)
    assert (report["verdict"], report["unreadable"]) == ("inconclusive", ["test/cat/0.jpg"])
    assert '"test/cat/0.jpg" cannot be read' in run("scan", pictures).stdout
    checked = run("check", split)
    assert (checked.exit_code, "test/cat/0.jpg" in checked.stdout) == (3, True)
    assert run("import", split, "--searched", "all", "-o", tmp_path / "stated.json").exit_code == 0
    assert run("check", tmp_path / "stated.json").exit_code == 3
    run("repair", split, "-o", export, "--reviewer", "a")
    assert run("verify", export).exit_code == 0
    assert run("verify", export, "--require-valid").exit_code == 1
    (pictures / "test/cat/0.jpg").write_bytes(encoded(scene(9), "JPEG"))
    assert scan(split)["verdict"] == "clean"


@pytest.mark.parametrize(
    ("columns", "options", "verdict"),
    [
        ({}, [], "inconclusive"),
        ({"height": [1.5, 1.6, 1.7, 1.8]}, [], "inconclusive"),
        ({"height": [1.5, 1.6, 1.5, 1.8]}, [], "leaks"),
        ({"height": [1.5, 1.6, 1.7, 1.8], "patient": [1, 1, 2, 3]}, ["--group", "patient"], "clean"),
        ({"text": [*SENTENCES[:2], "", " "]}, [], "inconclusive"),
        ({"text": SENTENCES}, [], "clean"),
        ({"word": ["apple", "pear", "Apple!", "plum"]}, ["--text", "WORD"], "leaks"),
    ],
)
def test_a_pass_needs_something_that_was_compared(tmp_path, columns, options, verdict):
    source = table(tmp_path / "cases.csv", **columns)
    assert scan(source, *options, "-o", tmp_path / "split.json")["verdict"] == verdict
    assert run("check", tmp_path / "split.json").exit_code == run("scan", source, *options).exit_code


def test_cases_added_after_the_scan_make_it_inconclusive(tmp_path):
    split = dict(inspector.scan(table(tmp_path / "cases.csv", text=SENTENCES)))
    assert run("check", write_json(tmp_path / "a.json", split)).exit_code == 0
    split["cases"].append({"id": "e", "partition": "test", "text": SENTENCES[0]})
    assert run("check", write_json(tmp_path / "b.json", split)).exit_code == 3
    assert scan(tmp_path / "b.json")["verdict"] == "leaks"


def test_a_second_scan_replaces_that_finders_links_and_keeps_the_rest(tmp_path):
    texts = [
        "I was charged twice for the same order",
        SENTENCES[1],
        "I was charged twice for this same order",
    ]
    source = table(tmp_path / "cases.csv", question=[*texts, SENTENCES[1]], text=[1, 1, 2, 3])
    first, second, third = (tmp_path / f"{number}.json" for number in range(3))
    scan(source, "--group", "text", "-o", first)
    assert sources(first) == ["exact", "text", "text (2)"]
    report = scan(first, "--by", "text", "--threshold", "text=0.99", "-o", second)
    assert [(each["name"], each["threshold"]) for each in report["finders"]] == [
        ("exact", None),
        ("contained", 0.8),
        ("text", 0.99),
    ]
    links = json.loads(second.read_bytes())["links"]
    assert (["a", "b"] in links, ["b", "d"] in links, ["a", "c"] in links) == (True, True, False)
    scan(second, "-o", third)
    assert sources(third) == sources(first)


@pytest.mark.slow
def test_the_same_data_gives_the_same_split_on_any_number_of_workers(pictures, tmp_path):
    for workers in "12":
        scan(pictures, "--workers", workers, "-o", tmp_path / f"{workers}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()


@pytest.mark.parametrize("form", ["npy", "parquet", "wide.csv", "lists.csv", "jsonl"])
def test_vectors_come_in_any_form(tmp_path, form):
    source, file = table(tmp_path / "cases.csv"), tmp_path / f"vectors.{form}"
    rows = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.01, 1, 0]])
    frame = pl.DataFrame({"id": list("abcd"), "vector": rows.tolist()}).reverse()
    {
        "npy": lambda: np.save(file, rows),
        "parquet": lambda: frame.write_parquet(file),
        "wide.csv": lambda: frame.select(
            "id", pl.col("vector").list.to_struct(fields=list("xyz")).struct.unnest()
        ).write_csv(file),
        "lists.csv": lambda: frame.with_columns(vector=pl.Series(list(map(str, rows[::-1])))).write_csv(file),
        "jsonl": lambda: frame.write_ndjson(file),
    }[form]()
    scan(source, "--vectors", file, "-o", tmp_path / "split.json")
    assert json.loads((tmp_path / "split.json").read_bytes())["links"] == [["b", "d"]]
    assert scan(source, "--vectors", file, "--threshold", "vectors=1")["verdict"] == "clean"


@pytest.mark.slow
@pytest.mark.parametrize("most_carried", [0, 1 << 25])
def test_pictures_in_a_column_are_compared(tmp_path, monkeypatch, most_carried):
    monkeypatch.setattr("inspector.data.tables.frame.MAX_CARRIED_BYTES", most_carried)
    (tmp_path / "set").mkdir()
    shown = {"train": [scene(0), scene(1)], "test": [scene(2), ImageOps.flip(scene(0))]}
    for name, scenes in shown.items():
        cells = [{"bytes": encoded(each), "path": "x.png"} for each in scenes]
        pl.DataFrame({"image": cells, "label": [0, 1]}).write_parquet(tmp_path / "set" / f"{name}.parquet")
    assert scan(tmp_path / "set", "-o", tmp_path / "split.json")["leaked"] == {"train": 1, "test": 1}
    again = run("scan", tmp_path / "split.json")
    assert (again.exit_code, "Scan the data set itself" in again.output) == (
        (1, False) if most_carried else (2, True)
    )


def test_each_fold_is_judged_and_the_worst_verdict_counts(tmp_path):
    (folds := tmp_path / "folds").mkdir()
    table(folds / "fold0.csv", text=SENTENCES)
    table(folds / "fold1.csv", text=[*SENTENCES[:3], SENTENCES[0]])
    report = scan(folds)
    assert (report["verdict"], [each["verdict"] for each in report["folds"]]) == ("leaks", ["clean", "leaks"])
    assert scan(folds, "--fold", 0)["verdict"] == "clean"
    refused = run("scan", folds, "-o", tmp_path / "split.json")
    assert (refused.exit_code, "--fold" in refused.output) == (2, True)


def test_it_writes_the_reports_of_a_gate(tmp_path):
    summary, junit = tmp_path / "summary.md", tmp_path / "junit.xml"
    assert run("scan", QUESTIONS, "--summary", summary, "--junit", junit).exit_code == 1
    assert "Graph Inspector: failed" in summary.read_text("utf-8")
    assert ElementTree.parse(junit).find(".//failure").get("message").startswith("Leaks: 4 of")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "sound"], 'no finder "sound"'),
        (["--by", "altered"], "nothing to compare"),
        (["--threshold", "text=0,9"], "decimal point"),
        (["--threshold", "text=90"], "at most 1"),
        (["--text", "txet"], 'Did you mean "text"'),
        (["--vectors", "missing.npy"], "missing.npy"),
        (["-o", "set/split.json"], "lies in it"),
        (["-o", "taken.json"], "--force"),
        (["--junit", "set/train.csv"], "lies in it"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_and_nothing_is_written(
    tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(QUESTIONS, "set")
    (tmp_path / "taken.json").write_text("mine")
    before, result = contents(tmp_path), run("scan", "set", *options)
    assert (result.exit_code, message in result.output, contents(tmp_path)) == (2, True, before), (
        result.output
    )


def test_python_scans_frames_and_returns_the_split(tmp_path):
    frames = {
        "train": pl.DataFrame({"q": SENTENCES}),
        "test": pl.DataFrame({"q": ["can I pay by card", "No"]}),
    }
    split = inspector.scan(frames, tmp_path / "split.json", threshold={"text": 0.9})
    assert (split.verdict, split.report["leaked"]) == ("Leaks", {"train": 1, "test": 1})
    assert inspector.evaluate_split(split)["mixed"] == [["test/0", "train/2"]]
    assert split == json.loads(split.path.read_bytes())
    assert "text at 0.9" in str(split)
    with pytest.raises(TypeError, match="lable"):
        inspector.scan(frames, lable="q")
