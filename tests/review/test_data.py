"""`verify --data` holds a data set against the files that the export lists."""

import json

import pytest

from tests.support import SAMPLES, run


@pytest.fixture(params=["pictures/", ""])
def data(request, tmp_path):
    """The folder of the pictures, one of which is no case."""
    folder = tmp_path / "data" / request.param
    folder.mkdir(parents=True)
    for name in "abcdx":
        (folder / f"{name}.jpg").write_text(f"picture {name}")
    rows = [
        f"{name},{side},{request.param}{name}.jpg"
        for name, side in zip("abcd", ["train", "test"] * 2, strict=True)
    ]
    (tmp_path / "data" / "cases.csv").write_text("\n".join(["id,split,path", *rows]))
    assert run("import", tmp_path / "data" / "cases.csv", "-o", tmp_path / "split.json").exit_code == 0
    assert run("repair", tmp_path / "split.json", "-o", tmp_path / "out", "--reviewer", "R").exit_code == 0
    return folder


def test_the_export_lists_every_file_and_passes_wherever_the_data_has_moved(data, tmp_path):
    listed = json.loads((tmp_path / "out" / "files.json").read_bytes())["cases"]
    assert {name: file["size"] for name, file in listed.items()} == dict.fromkeys("abcd", 9)
    (data / "notes.md").write_text("Not a picture.")
    result = run("verify", tmp_path / "out", "--data", (tmp_path / "data").rename(tmp_path / "moved"))
    assert (result.exit_code, "The data set is the one that was reviewed." in result.stdout) == (0, True)


@pytest.mark.slow
def test_each_file_that_changed_is_missing_or_was_added_is_named_even_after_an_approval(data, tmp_path):
    (data / "a.jpg").write_text("picture z")
    (data / "b.jpg").unlink()
    (data / "new.JPG").write_text("another")
    run("approve", tmp_path / "out", "-o", tmp_path / "approved", "--reviewer", "L", "--reason", "Fine.")
    for export in "out", "approved":
        result = run("verify", tmp_path / export, "--data", tmp_path / "data")
        named = [
            line.split('"')[1].removeprefix("pictures/") + line.split('"')[2]
            for line in result.stderr.splitlines()[1:]
        ]
        assert (result.exit_code, named) == (
            1,
            ["a.jpg has changed.", "b.jpg is missing.", "new.JPG was added."],
        )


def test_a_table_of_rows_is_held_against_its_hash(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("id,split\na,train\nb,test\n")
    run("import", table, "-o", tmp_path / "split.json")
    run("repair", tmp_path / "split.json", "-o", tmp_path / "out", "--reviewer", "R")
    assert run("verify", tmp_path / "out", "--data", table).exit_code == 0
    table.write_text("id,split\na,test\nb,train\n")
    assert '"rows.csv" has changed' in run("verify", tmp_path / "out", "--data", table).stderr


@pytest.mark.parametrize("kind", ["split", "chains", "degree"])
def test_an_export_that_lists_no_file_never_passes_for_the_data(tmp_path, kind):
    assert run("verify", SAMPLES / f"{kind}-export", "--data", tmp_path).exit_code == 2
