"""From frames to corrected frames, with no file."""

import copy
import inspect
import json
import pickle
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import inspector
from tests.support import ROOT

TRAIN = ["Where is my parcel now?", "Can I pay by card here?", "How do I close my account?"]
TEST = ["where is my parcel now", "The lamp arrived broken today"]


@pytest.fixture(params=[pl.DataFrame, pd.DataFrame])
def frames(request, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return {
        "train": request.param({"text": TRAIN, "label": [0, 1, 1]}),
        "test": request.param({"text": TEST, "label": [0, 1]}),
    }


def test_scan_repair_and_apply_need_no_file(frames, tmp_path):
    fixed = inspector.apply(inspector.repair(inspector.scan(frames)), frames)
    assert {name: list(frame["text"]) for name, frame in fixed.items()} == {"train": TRAIN[1:], "test": TEST}
    assert type(fixed["train"]) is type(frames["train"])
    assert list(fixed["train"]["label"]) == [1, 1]
    assert list(frames["train"]["text"]) == TRAIN
    assert inspector.scan(fixed).verdict == "No leak found"
    assert not list((tmp_path / "work").iterdir())


def test_other_frames_than_the_scanned_ones_are_refused(frames):
    plan = inspector.repair(inspector.scan(frames))
    with pytest.raises(inspector.InputError):
        inspector.apply(plan, frames | {"train": frames["train"][::-1]})


def test_the_results_give_pairs_and_cases_as_frames(frames):
    found = inspector.scan(frames)
    assert found.pairs.select("first", "second", "crossing").unique().rows() == [("train/0", "test/0", True)]
    assert found.leaked_cases.select("id", "partition", "label").rows() == [
        ("train/0", "train", "0"),
        ("test/0", "test", "0"),
    ]
    assert inspector.evaluate_split(found)["components"][found.leaked_cases["component"][0]] == [
        "test/0",
        "train/0",
    ]
    plan = inspector.repair(found)
    assert (plan.excluded_cases["id"].to_list(), plan.moved_cases.height) == (["train/0"], 0)
    assert plan.leaked_cases.equals(found.leaked_cases)
    moved = inspector.repair(found, strategy="into", into="train")
    assert (moved.moved_cases.select("id", "to").rows(), moved.excluded_cases.height) == (
        [("test/0", "train")],
        0,
    )


def test_a_review_in_memory_exports_and_verifies(frames):
    done = inspector.export(inspector.repair(inspector.scan(frames)), "reviewed", reviewer="me")
    assert inspector.verify("reviewed", require_valid=True) == done
    assert len(inspector.apply(done, frames)["train"]) == 2


def test_a_link_that_the_caller_adds_to_the_result_is_repaired_too(frames):
    found = inspector.scan(frames)
    found["links"].append(["train/1", "test/1"])
    found["link_evidence"].append(None)
    for document in (
        found,
        json.loads(json.dumps(found)),
        copy.deepcopy(found),
        pickle.loads(pickle.dumps(found)),
    ):
        assert inspector.repair(document).excluded_cases["id"].to_list() == ["train/0", "train/1"]


def test_a_scan_on_disk_is_applied_without_being_saved(tmp_path):
    (tmp_path / "set").mkdir()
    pl.DataFrame({"text": TRAIN, "label": [0, 1, 1]}).write_csv(tmp_path / "set/train.csv")
    pl.DataFrame({"text": TEST, "label": [0, 1]}).write_csv(tmp_path / "set/test.csv")
    applied = inspector.apply(
        inspector.repair(inspector.scan(tmp_path / "set")), tmp_path / "set", tmp_path / "new"
    )
    assert (applied.excluded, pl.read_csv(tmp_path / "new/train.csv")["text"].to_list()) == (1, TRAIN[1:])


def test_score_takes_results_and_frames(frames):
    found, predictions = inspector.scan(frames), pl.DataFrame({"prediction": [0, 0]})
    for data in (found, inspector.repair(found)):
        score = inspector.score(data, predictions)
        assert [score.report[part]["score"] for part in ("all", "leaked", "clean")] == [0.5, 1, 0]
        assert score.complete
    assert not inspector.score(found, pl.DataFrame({"id": ["test/0"], "prediction": [0]})).complete


def test_a_notebook_shows_the_verdict_and_keeps_ids_as_text():
    table = pl.DataFrame(
        {"id": ["<script>x", "b", "c"], "split": ["train", "train", "test"], "text": [*TRAIN[:2], TEST[0]]}
    )
    found = inspector.scan(table)
    for page in (found._repr_html_(), inspector.repair(found)._repr_html_()):
        assert "<script>" not in page
        assert "<td>&lt;script&gt;x</td>" in page
    assert len(repr(found)) < 200


def test_messages_name_keywords_and_no_flags():
    table = pl.DataFrame({"id": ["a", "b"], "split": ["train", "test"]})
    with pytest.raises(inspector.InputError) as refused:
        inspector.scan(table, group="patient")
    assert "`group`" in str(refused.value)
    found = inspector.scan(table)
    assert found.verdict == "Inconclusive"
    assert "--" not in f"{refused.value} {found} {inspector.repair(found)}"
    assert "\u2063" not in f"{refused.value} {found} {found.report} {inspector.repair(found)}"


def test_the_keywords_are_the_declared_options():
    assert {"min_score", "from_column", "threshold"} <= set(inspect.signature(inspector.scan).parameters)
    with pytest.raises(TypeError, match="min_scor"):
        inspector.scan("nowhere", min_scor=1)


@pytest.mark.parametrize(
    "code",
    [
        "from inspector import evaluate_split",
        "import sys; sys.argv[1:] = ['--help']; from inspector.cli.main import main; main()",
        "import sys; sys.argv[1:] = ['scan', '--help']; from inspector.cli.main import main; main()",
    ],
)
def test_help_and_the_import_of_a_name_load_no_large_library(code):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = subprocess.run(
        [sys.executable, "-c", f"{listing}\n{code}"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    loaded = set(done.stderr.split())
    assert "inspector" in loaded
    assert not loaded & {"numpy", "polars", "scipy", "networkx", "PIL", "PySide6", "pyarrow", "jinja2"}
