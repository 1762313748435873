"""Opening Trace's JSON Lines and Parquet, and writing the kept instances back."""

import json
import random
import shutil

import pyarrow.parquet as pq
import pytest

import inspector
from inspector.picture_tasks.contract import ROWS_FILE
from tests.picture_tasks.tasks import mixed_tasks, write_dataset
from tests.picture_tasks.trace_exports import export_rows, read_rows, write_export, write_rows
from tests.support import run

FORMS = [
    ("train.jsonl", "relative"),
    ("train.json", "absolute"),
    ("train.jsonl", "dataset_relative"),
    ("train.parquet", "relative"),
    ("train.parquet", "embedded"),
]


@pytest.fixture
def folder(tmp_path):
    """A sound instance, one with a wrong answer, and another sound one."""
    return write_dataset(tmp_path / "set", [mixed_tasks()[n] for n in (0, 1, 4)])


def checked(path):
    result = run("check", path, "--json")
    return result.exit_code, [(each["index"], each["code"]) for each in json.loads(result.stdout)["findings"]]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "pictures"), FORMS)
def test_an_export_is_checked_and_written_back_in_its_own_form(folder, tmp_path, name, pictures):
    source, review, out = (
        write_export(folder, tmp_path / "exports" / name, pictures),
        tmp_path / "review",
        tmp_path / "out",
    )
    assert checked(source) == checked(folder) == (1, [(1, "answer-wrong")])
    kept = read_rows(source)[::2]
    originals = [(folder / f"images/00000{n}.png").read_bytes() for n in (0, 2)]
    assert run("repair", source, "-o", review, "--reviewer", "R").exit_code == 0
    shutil.rmtree(folder)
    assert run("verify", review, "--require-valid").exit_code == 0
    assert "2 instances kept, 1 rejected" in run("apply", review, "-o", out).stdout
    written = read_rows(out / name)
    if pictures == "embedded":
        assert (written, (out / "images").exists()) == (kept, False)
    else:
        assert [(out / row["images"][0]["path"]).read_bytes() for row in written] == originals
        assert [row | {"images": None} for row in written] == [row | {"images": None} for row in kept]
    if name.endswith(".parquet"):
        assert pq.read_schema(out / name).equals(pq.read_schema(source), check_metadata=True)
    assert checked(out / name) == checked(review / "dataset") == (0, [])


@pytest.mark.slow
def test_a_folder_is_written_back_as_a_folder(folder, tmp_path):
    run("repair", folder, "-o", tmp_path / "review", "--reviewer", "R")
    applied = inspector.apply(tmp_path / "review", output=tmp_path / "out")
    assert (applied.kept, applied.rejected, applied.valid, checked(applied.path)) == (2, 1, True, (0, []))
    assert len(read_rows(tmp_path / "out" / ROWS_FILE)) == 2


@pytest.mark.slow
def test_apply_writes_nothing_from_a_changed_export_or_over_a_folder(folder, tmp_path):
    review = tmp_path / "review"
    run("repair", folder, "-o", review, "--reviewer", "R")
    assert (
        run("apply", review, "-o", folder).exit_code
        == run("apply", review, "-o", review / "in").exit_code
        == 2
    )
    (review / "dataset/images/000000.png").write_bytes(b"another")
    assert run("apply", review, "-o", tmp_path / "out").exit_code != 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["review", "set"]


@pytest.mark.slow
def test_shrunk_pictures_are_checked_and_scored_at_their_own_size(folder, tmp_path):
    source = write_export(folder, tmp_path / "small.parquet", "embedded", 0.8)
    assert checked(source) == (1, [(1, "answer-wrong")])
    row = read_rows(source)[0]
    line = {
        "instance_id": row["instance_id"],
        "answer": 2,
        "annotation": json.loads(row["annotation_gt"])["value"],
    }
    scored = run("score", source, write_rows(tmp_path / "model.jsonl", [line]), "--json")
    assert json.loads(scored.stdout)["overall"] == pytest.approx(1 / 3)


@pytest.mark.slow
def test_a_repaired_copy_beside_the_data_set_is_not_taken_for_it(folder, tmp_path):
    run("repair", folder, "-o", tmp_path / "review", "--reviewer", "R")
    run("apply", tmp_path / "review", "-o", tmp_path / "clean")
    assert checked(write_export(folder, tmp_path / "train.parquet", "embedded")) == (1, [(1, "answer-wrong")])


@pytest.mark.slow
def test_an_export_without_its_trace_records_is_inconclusive(folder, tmp_path):
    source = write_export(folder, tmp_path / "alone/train.parquet", "embedded")
    shutil.rmtree(folder)
    assert checked(source) == (3, [(index, "trace-absent") for index in range(3)])


@pytest.mark.slow
@pytest.mark.parametrize(
    "column",
    ["prompt", "prompt_active", "prompt_answer", "prompt_answer_only", "prompt_answer_and_annotation"],
)
def test_every_column_of_prompts_is_checked(folder, tmp_path, column):
    row = next(export_rows(folder, tmp_path / "train.jsonl"))
    row[column] = row[column].replace("leave", "do not leave")
    assert checked(write_rows(tmp_path / "train.jsonl", [row])) == (1, [(0, "prompt-wrong")])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("images", "code"),
    [
        ([{"bytes": b"no picture", "path": None}], "picture-unreadable"),
        ([{"bytes": None, "path": None}], "picture-missing"),
        ([], "picture-missing"),
        (None, "record-unreadable"),
    ],
)
def test_a_broken_embedded_picture_is_a_finding_on_its_instance(folder, tmp_path, images, code):
    rows = list(export_rows(folder, tmp_path / "train.parquet", "embedded"))
    rows[0]["images"] = images
    assert checked(write_rows(tmp_path / "train.parquet", rows)) == (1, [(0, code), (1, "answer-wrong")])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train.jsonl", "train.parquet"])
def test_a_missing_picture_or_an_unknown_task_does_not_stop_an_export(folder, tmp_path, name):
    rows = list(export_rows(folder, tmp_path / name))
    rows[0].update(task="task_charts__bar", instance_id="blake3:of another data set")
    (folder / "images/000002.png").unlink()
    assert checked(write_rows(tmp_path / name, rows)) == (
        1,
        [(0, "task-unknown"), (1, "answer-wrong"), (2, "picture-missing")],
    )


@pytest.mark.slow
def test_a_path_that_leads_out_of_the_data_set_is_not_opened(folder, tmp_path):
    rows = list(export_rows(folder, tmp_path / "train.jsonl", "absolute"))
    rows[2]["images"][0]["path"] = str(shutil.copy(folder / "images/000002.png", tmp_path))
    assert checked(write_rows(tmp_path / "train.jsonl", rows)) == (
        1,
        [(1, "answer-wrong"), (2, "path-outside")],
    )


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_may_be_saved_on_windows(folder, tmp_path, encoding):
    source = write_export(folder, tmp_path / "train.jsonl")
    source.write_bytes(source.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert checked(source) == (1, [(1, "answer-wrong")])


@pytest.mark.slow
def test_a_damaged_parquet_file_never_causes_a_crash(folder, tmp_path):
    rng, source = random.Random(1), write_export(folder, tmp_path / "train.parquet")
    whole, statuses = source.read_bytes(), set()
    for _ in range(60):
        at = rng.randrange(len(whole))
        source.write_bytes(rng.choice([whole[:at], whole[:at] + rng.randbytes(2) + whole[at + 2 :]]))
        statuses.add(run("check", source).exit_code)
    assert {1, 2} <= statuses <= {1, 2, 3}
