"""A verdict is about the files that the scan compared, and about the vectors in the order of their cases."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import run


def picture(path, seed):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (24, 24, 3), np.uint8)).save(path)


def repair(folder="export"):
    return run("repair", "split.json", "-o", folder, "--reviewer", "me")


@pytest.fixture(params=["set", "set/cases.csv"])
def scanned(request, tmp_path, monkeypatch):
    """A clean data set, as class folders or as a table of paths."""
    monkeypatch.chdir(tmp_path)
    names = ["train/cat/a.png", "train/dog/b.png", "test/cat/c.png", "test/dog/d.png"]
    for seed, name in enumerate(names):
        picture(f"set/{name}", seed)
    if request.param.endswith(".csv"):
        Path(request.param).write_text(
            "path,split\n" + "".join(f"{name},{name.split('/')[0]}\n" for name in names)
        )
    assert run("scan", request.param, "-o", "split.json", "--workers", "1").exit_code == 0
    return request.param


def test_an_unchanged_data_set_is_certified(scanned):
    assert repair().exit_code == 0
    assert run("verify", "export", "--require-valid", "--data", "set").exit_code == 0
    assert run("apply", "export", "-o", "fixed").exit_code == 0


def test_a_file_that_changed_after_the_scan_is_not_exported(scanned):
    shutil.copy("set/train/cat/a.png", "set/test/cat/c.png")
    result = repair()
    assert (result.exit_code, "test/cat/c.png" in result.stderr, Path("export").exists()) == (2, True, False)


def test_an_export_made_away_from_the_files_still_holds_them_to_the_scan(scanned):
    Path("set").rename("away")
    assert repair().exit_code == 0
    Path("away").rename("set")
    assert run("verify", "export", "--data", "set").exit_code == 0
    shutil.copy("set/train/cat/a.png", "set/test/cat/c.png")
    for command, code in (("verify", "--data", "set"), 1), (("apply", "-o", "fixed", "--source", scanned), 2):
        result = run(command[0], "export", *command[1:])
        assert (result.exit_code, "test/cat/c.png" in result.stderr) == (code, True)


def test_a_case_that_was_added_after_the_scan_is_not_certified(scanned):
    shutil.copy("set/train/cat/a.png", "set/test/cat/e.png")
    if scanned.endswith(".csv"):
        Path(scanned).write_text(Path(scanned).read_text() + "test/cat/e.png,test\n")
    assert repair().exit_code == 0
    result = run("verify", "export", "--require-valid", "--data", "set")
    assert (result.exit_code, "test/cat/e.png" in result.stderr) == (1, True)
    assert run("apply", "export", "-o", "fixed").exit_code == 2


def test_a_blank_file_that_was_filled_after_the_scan_is_not_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {
        "train/a": "The parcel is late again",
        "train/b": "I paid twice by card",
        "test/c": "",
        "test/d": "My lamp is broken",
    }
    for name, text in texts.items():
        Path("set", name).parent.mkdir(parents=True, exist_ok=True)
        Path("set", name + ".txt").write_text(text)
    assert run("scan", "set", "-o", "split.json", "--workers", "1").exit_code in (0, 3)
    shutil.copy("set/train/a.txt", "set/test/c.txt")
    assert repair().exit_code == 2


def test_the_verdict_claims_no_recall(scanned):
    assert "%" not in " ".join(json.loads(run("scan", scanned, "--json", "--workers", "1").stdout)["grounds"])


@pytest.fixture
def embedded(tmp_path, monkeypatch):
    """Two tables, in which only the vectors show that train's last row is test's first."""
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    Path("set/train.csv").write_text("id\na\nb\nc\n")
    Path("set/test.csv").write_text("id\nd\ne\n")
    axes = np.eye(4)
    np.save("train.npy", axes[[0, 1, 2]])
    np.save("test.npy", axes[[2, 3]])
    np.save("both.npy", axes[[2, 3, 0, 1, 2]])


@pytest.mark.parametrize("order", [("train", "test"), ("Test", "train")])
def test_each_partition_has_its_own_file_of_vectors(embedded, order):
    options = [word for name in order for word in ("--vectors", f"{name}={name.lower()}.npy")]
    assert run("scan", "set", "-o", "split.json", *options).exit_code == 1
    assert list(map(sorted, json.loads(Path("split.json").read_text())["links"])) == [["c", "d"]]


@pytest.mark.parametrize(
    "files",
    [
        ["both.npy"],
        ["train=train.npy"],
        ["train.npy", "test.npy"],
        ["train=test.npy", "test=train.npy"],
        ["train=train.npy", "val=test.npy"],
        ["train=train.npy", "train=train.npy", "test=test.npy"],
    ],
)
def test_vectors_whose_order_is_not_certain_are_refused(embedded, files):
    result = run("scan", "set", "-o", "split.json", *(word for file in files for word in ("--vectors", file)))
    assert (result.exit_code, Path("split.json").exists()) == (2, False)


def test_one_table_takes_one_file_of_vectors(embedded):
    Path("one.csv").write_text("id,split\nd,test\ne,test\na,train\nb,train\nc,train\n")
    assert run("scan", "one.csv", "-o", "split.json", "--vectors", "both.npy").exit_code == 1
    assert json.loads(Path("split.json").read_text())["links"] == [["d", "c"]]
