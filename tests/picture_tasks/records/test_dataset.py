import json
import random

import pytest
import zstandard

from inspector.base import limits
from inspector.base.errors import InputError
from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.records.dataset import MAX_RECORD_BYTES, open_dataset
from tests.picture_tasks.tasks import SHARD, claim_size, make_task, mixed_tasks, write_dataset
from tests.support import run, write_json


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set", [make_task(seed=n, fill=(0, 40 * n, 160)) for n in range(3)])


def found(path):
    result = json.loads(check_dataset(open_dataset(path)).json())
    return [(finding["index"], finding["code"]) for finding in result["findings"]]


def rows_of(folder):
    return [json.loads(line) for line in (folder / ROWS_FILE).read_bytes().splitlines()]


def write_rows(folder, rows):
    (folder / ROWS_FILE).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


@pytest.mark.slow
def test_the_result_has_the_documented_shape(tmp_path):
    audit = check_dataset(open_dataset(write_dataset(tmp_path, mixed_tasks())))
    result = json.loads(audit.json())
    assert (list(result), result["instances"], result["valid"]) == (
        ["instances", "findings", "valid", "skipped"],
        5,
        False,
    )
    message = 'The answer in answer_gt is 3, but the edges give node "A" in-degree 1.'
    assert result["findings"][0] == {
        "index": 1,
        "code": "answer-wrong",
        "severity": "error",
        "message": message,
    }
    assert [instance.severity for instance in audit.instances] == [None, "error", "warning", "note", None]
    assert audit.lines()[0] == "Not valid. 5 instances: 1 with errors, 1 with warnings."


@pytest.mark.parametrize(("which", "has_findings"), [(2, True), (3, False)])
def test_a_warning_is_a_finding_though_valid_and_a_note_is_not(tmp_path, which, has_findings):
    audit = check_dataset(open_dataset(write_dataset(tmp_path, [mixed_tasks()[which]])))
    assert (audit.valid, audit.has_findings) == (True, has_findings)


@pytest.mark.slow
def test_workers_give_the_same_result(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path, mixed_tasks() * 2))
    assert check_dataset(dataset, workers=2) == check_dataset(dataset, workers=1)


def test_a_repeated_picture_is_noted(tmp_path):
    assert found(write_dataset(tmp_path, [make_task(), make_task(seed=2)])) == [(1, "picture-repeated")]


def test_each_hash_is_checked(folder):
    rows = rows_of(folder)
    rows[0]["instance_seed"] = 99
    rows[1]["trace_ref"]["trace_record_hash"] = "blake3:00"
    write_rows(folder, rows)
    with (folder / "images/000002.png").open("ab") as picture:
        picture.write(b"\0")
    assert found(folder) == [(0, "hash-wrong"), (1, "hash-wrong"), (2, "hash-wrong")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rows_may_be_reordered_spaced_and_saved_on_windows(folder, encoding):
    rows = rows_of(folder)[::-1]
    rows[2]["instance_seed"] = 99
    (folder / ROWS_FILE).write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode(encoding))
    assert found(folder) == found(folder / ROWS_FILE) == [(4, "hash-wrong")]


@pytest.mark.parametrize(
    "line", [b"{", b"[]", b"\xff\xfd", b"[" * 9000, b'{"a":' * 9000, b"x" * MAX_RECORD_BYTES], ids=len
)
def test_a_broken_line_is_a_finding_and_the_rest_are_checked(folder, line):
    (folder / ROWS_FILE).write_bytes(line + b"\n" + (folder / ROWS_FILE).read_bytes())
    (folder / "images/000002.png").unlink()
    assert found(folder) == [(0, "record-unreadable"), (3, "picture-missing")]


def test_an_unknown_task_makes_the_verdict_inconclusive_unless_there_is_an_error(folder):
    write_rows(folder, [{"task": "task_other", "answer_gt": {"value": "x"}}, *rows_of(folder)])
    result = run("check", folder, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["instances"], report["valid"], report["skipped"]) == (3, 4, False, 1)
    assert [(each["index"], each["code"], each["severity"]) for each in report["findings"]] == [
        (0, "task-unknown", "warning")
    ]
    assert run("check", folder).stdout.startswith("Inconclusive.")
    (folder / "images/000002.png").unlink()
    assert (run("check", folder).exit_code, found(folder)) == (
        1,
        [(0, "task-unknown"), (3, "picture-missing")],
    )


@pytest.mark.slow
@pytest.mark.parametrize(("options", "kept", "status"), [((), 3, 0), (("--strategy", "reject-errors"), 4, 3)])
def test_the_default_repair_leaves_nothing_unchecked(folder, tmp_path, options, kept, status):
    write_rows(folder, [{"task": "task_other"}, *rows_of(folder)])
    run("repair", folder, "-o", tmp_path / "out", "--reviewer", "R", *options)
    out = tmp_path / "out/dataset"
    assert (len(rows_of(out)), run("check", out).exit_code) == (kept, status)
    assert (run("verify", out.parent, "--require-valid").exit_code == 0) == (status == 0)


def test_a_truncated_shard_loses_only_its_end(folder):
    shard = folder / "traces" / SHARD
    lines = zstandard.decompress(shard.read_bytes()).splitlines(keepends=True)
    shard.write_bytes(b"".join(map(zstandard.compress, lines))[:-20])
    assert found(folder) == [(2, "trace-missing")]
    shard.write_bytes(b"not zstd")
    assert found(folder) == [(index, "trace-missing") for index in range(3)]
    shard.unlink()
    assert found(folder) == [(index, "trace-missing") for index in range(3)]


def test_a_shard_past_the_limit_once_decompressed_is_refused(folder, monkeypatch):
    (folder / "traces" / SHARD).write_bytes(zstandard.compress(bytes(2 * MAX_RECORD_BYTES)))
    monkeypatch.setattr(limits, "MAX_BYTES", MAX_RECORD_BYTES)
    with pytest.raises(InputError, match="larger than the limit"):
        found(folder)


@pytest.mark.parametrize("side", [7100, 10_000, 60_000])
def test_a_huge_picture_is_refused_without_being_decoded(folder, side):
    claim_size(folder / "images/000001.png", side)
    with pytest.raises(InputError, match="index 1: The picture is larger than the limit of 50 megapixels"):
        found(folder)


def test_a_picture_cut_short_is_a_finding(folder):
    path = folder / "images/000001.png"
    path.write_bytes(path.read_bytes()[:900])
    assert found(folder) == [(1, "hash-wrong"), (1, "picture-unreadable")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["../beside", "..\\beside", "a/../../beside", "{absolute}", "C:beside", "link"]
)
def test_a_path_that_leaves_the_folder_is_not_opened(folder, name):
    beside = folder.parent / "beside"
    beside.write_bytes((folder / "images/000000.png").read_bytes())
    if name == "link":
        (folder / "link").symlink_to(beside)
        (folder / "traces/link").symlink_to(beside)
    rows = rows_of(folder)
    rows[0]["images"][0]["path"] = rows[1]["trace_ref"]["shard_id"] = name.format(absolute=beside)
    write_rows(folder, rows)
    assert found(folder) == [(0, "path-outside"), (1, "path-outside")]


def test_a_trace_record_opens_alone_or_as_json_lines(tmp_path):
    sound, _, merged, *_ = (task.trace for task in mixed_tasks())
    (tmp_path / "one.json").write_text(json.dumps(merged, indent=2), "utf-16")
    assert found(tmp_path / "one.json") == [(0, "edges-merge")]
    assert found(write_json(tmp_path / "sound.json", sound)) == []
    (tmp_path / "two.txt").write_text(f"{json.dumps(sound)}\n{json.dumps(merged)}", "utf-8")
    assert found(tmp_path / "two.txt") == [(1, "edges-merge")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"\n", "no record"),
        ("a.jsonl", b'[\n{"scene_ir": {}},\n]', "No line is a whole record"),
        ("a.jsonl", b'{"scene_ir": {}}\r{"scene_ir": {}}\r', "No line is a whole record"),
        ("a.json", b'{\n"scene_ir": x}', "line 2, column 13"),
        ("", None, "holds no"),
        ("gone", None, "cannot be read"),
    ],
)
def test_what_is_no_data_set_is_refused(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_dataset(tmp_path / name)


@pytest.mark.slow
def test_damage_to_any_file_never_causes_a_crash(tmp_path):
    rng, folder = random.Random(4), write_dataset(tmp_path, [make_task()])
    files, noticed = sorted(path for path in folder.rglob("*") if path.is_file()), 0
    for _ in range(200):
        path = rng.choice(files)
        whole = path.read_bytes()
        at = rng.randrange(min(len(whole), rng.choice([60, 10**6])))
        path.write_bytes(whole[:at] + rng.randbytes(rng.randrange(3)) + whole[at + rng.choice([1, 2, 50]) :])
        try:
            noticed += bool(found(folder))
        except InputError:
            noticed += 1
        path.write_bytes(whole)
    assert noticed > 180
