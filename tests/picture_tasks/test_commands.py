"""Degree tasks from the command line."""

import json

import msgspec
import numpy as np
import pytest
from PIL import Image

from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.findings import error
from inspector.picture_tasks.records.instance import read_instance
from inspector.picture_tasks.records.schema import Row, Trace
from inspector.picture_tasks.review.scenes import Overlay, instance_scene
from tests.picture_tasks.tasks import SHARD, claim_size, make_task, mixed_tasks, write_dataset
from tests.support import real_data, run

WHO = "--reviewer", "first reviewer"


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set", mixed_tasks())


def ids(folder):
    return [json.loads(line)["instance_id"] for line in (folder / ROWS_FILE).read_bytes().splitlines()]


def codes(result):
    return {(finding["index"], finding["code"]) for finding in json.loads(result.stdout)["findings"]}


@pytest.mark.parametrize(
    ("which", "status", "valid"), [(0, 0, True), (1, 1, False), (2, 1, True), (3, 0, True)]
)
def test_errors_and_warnings_exit_with_1_and_notes_do_not(tmp_path, which, status, valid):
    folder = write_dataset(tmp_path / "set", [mixed_tasks()[which]])
    as_json, as_text = run("check", folder, "--json"), run("check", folder / ROWS_FILE)
    assert (as_json.exit_code, json.loads(as_json.stdout)["valid"], as_json.stderr) == (status, valid, "")
    assert (as_text.exit_code, as_text.stdout.startswith("Valid.")) == (status, valid)


@pytest.mark.slow
def test_damaged_files_are_findings_on_their_instances(folder):
    (folder / "images/000000.png").unlink()
    (folder / "images/000004.png").write_bytes(b"not a picture")
    assert codes(run("check", folder, "--json")) >= {(0, "picture-missing"), (4, "picture-unreadable")}
    (folder / "traces" / SHARD).write_bytes((folder / "traces" / SHARD).read_bytes()[:-40])
    result = run("check", folder, "--json")
    assert (result.exit_code, (4, "trace-missing") in codes(result)) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "kept", "status"),
    [(None, [0, 3, 4], 0), ("reject-errors", [0, 2, 3, 4], 1), ("reject-warnings", [0, 3, 4], 0)],
)
def test_a_repair_exports_a_set_that_verifies(folder, tmp_path, strategy, kept, status):
    out, options = tmp_path / "out", ["--strategy", strategy] if strategy else []
    repair = run("repair", folder, "-o", out, *WHO, *options)
    assert repair.exit_code == 0
    assert f"Rejects {5 - len(kept)} of 5 instances." in repair.stdout
    assert ids(out / "dataset") == [ids(folder)[index] for index in kept]
    assert run("verify", out, "--require-valid", "--head", repair.stdout.split()[-1]).exit_code == 0
    assert run("check", out / "dataset").exit_code == status


def test_a_repair_shows_what_it_keeps_and_warns_of_a_skew(tmp_path):
    tasks = [make_task(seed=n, mode="in_degree" if n < 3 else "out_degree") for n in range(5)]
    for task in tasks[:3]:
        task.run["target_degree"] = 4
    repair = run("repair", write_dataset(tmp_path / "set", tasks), "-o", tmp_path / "out", *WHO)
    rows = [" ".join(line.split()) for line in repair.stdout.splitlines()]
    assert {"named_node_degree_value 2 of 5 (40%)", "1 0 of 3 (0%)"} <= set(rows)
    assert "answer 1 keeps 0 of 3" in repair.output
    assert "answer 1 keeps 0 of 3" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_change_to_any_file_of_an_export_fails_verify(folder, tmp_path):
    run("repair", folder, "-o", tmp_path / "out", *WHO)
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(files) == 13
    assert {"build_report.json", "curriculum_index.jsonl"} < {path.name for path in files}
    for path in files:
        content = path.read_bytes()
        path.write_bytes(content + b"x")
        assert run("verify", tmp_path / "out").exit_code == 1, path
        path.unlink()
        assert run("verify", tmp_path / "out").exit_code != 0, path
        path.write_bytes(content)
    assert run("verify", tmp_path / "out").exit_code == 0


@pytest.mark.slow
def test_a_dry_run_names_what_would_go_and_writes_nothing(folder, tmp_path):
    result = run("repair", folder, "--strategy", "reject-warnings", "--dry-run", "-o", tmp_path / "out")
    assert [line.split(":")[0] for line in result.stdout.splitlines()[1:3]] == ["  index 1", "  index 2"]
    assert (result.exit_code, list(tmp_path.iterdir())) == (0, [folder])


@pytest.mark.slow
@pytest.mark.parametrize("options", [("--strategy", "fewest-moves"), ("--protect", "reserved")])
def test_what_is_meant_for_a_split_is_refused(folder, tmp_path, options):
    assert run("repair", folder, "-o", tmp_path / "out", *WHO, *options).exit_code == 2
    assert list(tmp_path.iterdir()) == [folder]


def test_an_export_cannot_go_into_the_data_set(folder):
    assert run("repair", folder, "-o", folder / "images/out", *WHO).exit_code == 2
    assert not (folder / "images/out").exists()


def test_a_repair_that_keeps_nothing_exports_nothing(tmp_path):
    folder = write_dataset(tmp_path / "set", [mixed_tasks()[1]])
    assert "That leaves nothing to export." in run("repair", folder, "--dry-run").stdout
    result = run("repair", folder, "-o", tmp_path / "out", *WHO)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [folder])
    assert "Every instance is rejected" in result.stderr


@pytest.mark.slow
def test_a_huge_picture_is_refused_until_a_repair_rejects_it(folder, tmp_path):
    claim_size(folder / "images/000003.png", 8000)
    (tmp_path / "p.jsonl").write_text(json.dumps({"instance_id": ids(folder)[0], "answer": 1}), "utf-8")
    for command in (
        ("check", folder, "--json"),
        ("score", folder, tmp_path / "p.jsonl"),
        ("render", folder, "--index", 3, "-o", tmp_path / "3.svg"),
    ):
        result = run(*command)
        assert (result.exit_code, result.stdout) == (2, "")
        assert "index 3: The picture is larger than the limit of 50 megapixels." in result.stderr
    assert run("repair", folder, "-o", tmp_path / "out", *WHO, "--strategy", "reject-warnings").exit_code == 0
    assert run("check", tmp_path / "out/dataset").exit_code == 0


@pytest.mark.slow
def test_render_draws_the_instance_that_is_asked_for(folder, tmp_path, qapp):
    for name in ("1.svg", "1.png"):
        assert run("render", folder, "--index", 1, "-o", tmp_path / name).exit_code == 0
    assert "Stored 3, recomputed 1." in (tmp_path / "1.svg").read_text("utf-8")
    with Image.open(tmp_path / "1.png") as picture:
        counts = {colour: count for count, colour in picture.convert("RGB").getcolors(1 << 24)}
    assert counts[0x90, 0x30, 0x50] > 1000  # the fill that only this instance's nodes have


def test_the_overlay_does_not_paint_over_a_missing_edge():
    def overlay_length(findings):
        lines = instance_scene(instance, b"picture", findings, {Overlay.COUNTED}).layers[-1].segments
        return np.hypot(*(lines[:, 2:] - lines[:, :2]).T).sum()

    task = make_task()
    instance = read_instance(msgspec.convert(task.row, Row), msgspec.convert(task.trace, Trace))
    assert 0 < overlay_length([error("edge-not-drawn", "")]) < overlay_length([]) / 5


@pytest.mark.parametrize(("options", "cause"), [(("--index", 5), "index 5"), (("--case", "A"), "no cases")])
def test_render_refuses_what_is_not_there(folder, tmp_path, options, cause):
    result = run("render", folder, *options, "-o", tmp_path / "out.svg")
    assert (result.exit_code, cause in result.stderr, list(tmp_path.iterdir())) == (2, True, [folder])


@pytest.mark.slow
def test_the_real_set_is_handed_on_clean(tmp_path):
    out = tmp_path / "out"
    repair = run("repair", real_data("trace"), "-o", out, *WHO, "--strategy", "reject-warnings")
    assert "  index 73: " in repair.stdout
    assert run("verify", out, "--require-valid").exit_code == run("check", out / "dataset").exit_code == 0
