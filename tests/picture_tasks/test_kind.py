import csv
import json
import shutil

import pytest

from inspector.base.errors import InputError
from inspector.base.verdict import Status
from inspector.drawing.svg import scene_svg
from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.kind import KIND, decision_edit, rendered_scene, strategy_edit
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.picture_tasks.review.blind import blind_subject
from inspector.review import events, store
from inspector.review.export import file_digest, files_in
from inspector.review.opening import open_path, open_stored
from inspector.review.options import RepairRequest
from inspector.review.review import new_review
from inspector.review.source import read_source
from inspector.review.verify import VerificationError, read_export
from tests.picture_tasks.tasks import make_task, mixed_tasks, write_dataset
from tests.picture_tasks.trace_rules import assert_indexes_agree
from tests.support import SAMPLES, export, run, write_json

WHO = "first reviewer"


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set", mixed_tasks())


def opened(path):
    return new_review(read_source(path))


def repaired(review, strategy="reject-warnings"):
    return review.edited(strategy_edit(review.state, strategy), WHO)


def decided(review, positions, judgement, reason="why"):
    return review.edited(decision_edit(review.state, positions, judgement, reason), WHO)


def reseal(folder):
    """What someone who rewrites the export event can do: make every digest right."""
    lines = (folder / "audit.jsonl").read_bytes().splitlines()[:-1]
    last = events.Event.of(events.decode_body(lines[-1]), "", lines[-1])
    files = {name: file_digest(folder / name) for name in files_in(folder)}
    lines.append(events.write_line(last, WHO, events.EXPORT, "", files=files, format=events.FORMAT))
    (folder / "audit.jsonl").write_bytes(b"\n".join(lines) + b"\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "kept"), [("reject-errors", [0, 2, 3, 4]), ("reject-warnings", [0, 3, 4])]
)
def test_the_export_is_a_sound_data_set_of_the_instances_kept(folder, tmp_path, strategy, kept):
    review = opened(folder)
    export(repaired(review, strategy), tmp_path / "out", WHO)
    shutil.rmtree(folder)
    assert read_export(tmp_path / "out").state.valid
    audit = check_dataset(open_dataset(tmp_path / "out/dataset"))
    assert (audit.valid, audit.has_findings) == (True, strategy == "reject-errors")
    assert [each.id for each in audit.instances] == [review.state.instances[n].id for n in kept]
    assert len(list((tmp_path / "out").rglob("*.png"))) == len(kept)
    assert_indexes_agree(tmp_path / "out/dataset")


@pytest.mark.slow
def test_the_verdict_says_how_it_was_reached(folder):
    review = opened(folder)
    assert review.verdict.text == "not valid; 5 instances kept, 1 with errors, 1 with unreviewed warnings"
    review = repaired(decided(review, [1, 2], "accepted"))
    assert review.verdict.text == "valid after 1 rejection, 1 acceptance; 4 instances kept"
    assert not review.undone(WHO).state.valid


@pytest.mark.slow
def test_rejecting_needs_a_reason_and_accepting_does_not(folder):
    assert decided(opened(folder), [0], "accepted", "").state.count("accepted") == 1
    with pytest.raises(InputError, match="needs a reason"):
        decided(opened(folder), [0], "rejected", " ")


@pytest.mark.slow
def test_the_digest_covers_the_pictures_and_not_the_place(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "elsewhere")
    digest = opened(folder).outcome.original.sha256
    assert opened(copy / ROWS_FILE).outcome.original.sha256 == digest
    shutil.copyfile(copy / "images/000000.png", copy / "images/000001.png")
    assert opened(copy).outcome.original.sha256 != digest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change"),
    [
        (f"dataset/{ROWS_FILE}", lambda data: data.replace(b'"value": 2', b'"value": 3')),
        (f"dataset/{ROWS_FILE}", lambda data: data.split(b"\n", 1)[1]),
        ("dataset/traces/trace_shard_0001.jsonl.zst", lambda data: data[:-30]),
        ("dataset/build_report.json", lambda data: data.replace(b":3", b":4")),
        ("dataset/curriculum_index.jsonl", lambda data: data.split(b"\n", 1)[1]),
        ("dataset/images/000000.png", lambda data: data + b"\0"),
        ("dataset/images/000001.png", lambda _: b"a rejected picture, put back"),
        (f"original/{ROWS_FILE}", lambda data: data + b"\n"),
        ("original/manifest.json", lambda data: data.replace(b"000001.png", b"000009.png")),
        ("original/manifest.json", lambda data: data[:-1]),
    ],
)
def test_verify_finds_changed_data_even_when_the_digests_are_made_right(folder, tmp_path, name, change):
    out = tmp_path / "out"
    export(repaired(opened(folder)), out, WHO)
    reseal(out)
    read_export(out)
    (out / name).write_bytes(change((out / name).read_bytes() if (out / name).exists() else b""))
    reseal(out)
    with pytest.raises(VerificationError):
        read_export(out)


@pytest.mark.slow
@pytest.mark.parametrize(("content", "cause"), [(None, "no longer there"), (b"other", "has changed")])
def test_a_picture_that_changed_after_the_check_stops_the_export(folder, tmp_path, content, cause):
    review, picture = opened(folder), folder / "images/000000.png"
    picture.write_bytes(content) if content else picture.unlink()
    with pytest.raises(InputError, match=cause):
        export(review, tmp_path / "out", WHO)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_an_export_can_be_reviewed_further_and_exported_again(folder, tmp_path):
    export(repaired(opened(folder), "reject-errors"), tmp_path / "first", WHO)
    shutil.rmtree(folder)
    export(repaired(read_export(tmp_path / "first")), tmp_path / "second", WHO)
    assert read_export(tmp_path / "second").state.rejected_indices == {1, 2}


@pytest.mark.slow
@pytest.mark.parametrize("strategy", [None, "reject-errors"])
def test_broken_lines_can_be_kept_or_rejected_and_other_tasks_are_kept(folder, tmp_path, strategy):
    rows = (folder / ROWS_FILE).read_text("utf-8").splitlines()
    rows[0] = json.dumps({**json.loads(rows[0]), "task": "task_other"})
    rows[3] = rows[3].replace("images/", "../")
    rows[4] = rows[4].replace("_0001", "_0002")
    (folder / ROWS_FILE).write_text("\n".join([*rows, "", "{broken", "{broken"]), "utf-8")
    review = opened(folder)
    export(repaired(review, strategy) if strategy else review, tmp_path / "out", WHO)
    audit = check_dataset(open_dataset(tmp_path / "out/dataset"))
    status = Status.INCONCLUSIVE if strategy else Status.FINDINGS
    assert read_export(tmp_path / "out").verdict.status == audit.status == status
    assert (audit.skipped, len(audit.instances)) == (1, 2 if strategy else 7)
    assert (tmp_path / "out/dataset/images/000000.png").exists()


def test_a_lone_record_is_exported_too(tmp_path):
    (tmp_path / "one.json").write_text(json.dumps(make_task().trace, indent=1), "utf-8")
    export(decided(opened(tmp_path / "one.json"), [0], "accepted"), tmp_path / "out", WHO)
    assert read_export(tmp_path / "out").state.count("accepted") == 1
    assert len((tmp_path / "out/dataset" / ROWS_FILE).read_bytes().splitlines()) == 1


def test_labels_and_reasons_stay_text(tmp_path):
    task = make_task()
    task.nodes["B"]["label"] = "<script>x"
    folder = write_dataset(tmp_path / "set", [task, make_task(seed=2)])
    export(decided(opened(folder), [0], "rejected", "=1+1 <script>"), tmp_path / "out", WHO)
    assert "<script" not in (tmp_path / "out/report.html").read_text("utf-8")
    with (tmp_path / "out/changes.csv").open(encoding="utf-8", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert (row["index"], row["to"], row["reason"]) == ("0", "rejected", "'=1+1 <script>")


@pytest.mark.slow
def test_judgements_carry_over_by_id(folder, tmp_path):
    earlier = decided(decided(opened(folder), [0, 3, 4], "accepted"), [2], "rejected")
    tasks = mixed_tasks()
    tasks[3].nodes["B"]["degree"] = 9
    later = opened(write_dataset(tmp_path / "later", [tasks[2], tasks[3], tasks[1], tasks[0]]))
    carried = KIND.carry(earlier.outcome, later.outcome, RepairRequest())
    state = later.state.after([carried.change])
    assert [state.judgement(n) for n in range(4)] == ["rejected", "unreviewed", "unreviewed", "accepted"]
    assert carried.stale == [
        "Instance 3 was accepted, and now has an error.",
        "Instance 4 was accepted, and is not in this data set.",
    ]
    assert carried.new_items == [1]


def test_an_instance_is_drawn_over_its_picture_or_from_its_record(folder, tmp_path):
    svg = scene_svg(rendered_scene(open_dataset(folder), None, 1), 900, 700)
    assert "<image" in svg
    assert "Stored 3, recomputed 1." in svg
    alone = open_dataset(write_json(tmp_path / "one.json", make_task().trace))
    svg = scene_svg(rendered_scene(alone, None, None), 900, 700)
    assert "<image" not in svg
    assert all(f">{label}</text>" in svg for label in "ABCDEF")
    with pytest.raises(InputError, match="No picture task has index 5"):
        rendered_scene(open_dataset(folder), None, 5)


@pytest.mark.slow
def test_a_merge_reports_the_first_blind_answer_of_each_reviewer(folder, tmp_path):
    first = decided(opened(folder), [0], "accepted").noted(WHO, "2", blind_subject(0))
    second = first.noted(WHO, "9", blind_subject(0)).noted("second reviewer", "3", blind_subject(0))
    for name, review in ("a", first.noted(WHO, "3", blind_subject(1))), ("b", second):
        export(review, tmp_path / name, WHO)
    assert (
        run(
            "merge",
            tmp_path / "a",
            tmp_path / "b",
            "-o",
            tmp_path / "both",
            "--reviewer",
            WHO,
            "--reason",
            "why",
        ).exit_code
        == 0
    )
    assert read_export(tmp_path / "both").remarks == [
        "Blind answers that agree with the stored one: 2 of 3 (67%).",
        "They differ on 1 instance: 0.",
    ]


def test_an_export_keeps_the_misreading_of_each_finding(tmp_path):
    folder = write_dataset(tmp_path / "set", mixed_tasks())
    assert run("repair", folder, "-o", tmp_path / "out", "--reviewer", WHO).exit_code == 0
    checked, stored = (
        check_dataset(open_dataset(folder)).instances,
        read_export(tmp_path / "out").state.instances,
    )
    assert stored[2].findings[0].misreading
    assert [each.findings for each in stored] == [each.findings for each in checked]


def test_the_sample_export_still_verifies():
    review = read_export(SAMPLES / "degree-export")
    assert review.verdict.text == "valid after 1 rejection, 1 acceptance; 2 instances kept"


def test_an_export_from_before_other_tasks_were_read_verifies_and_is_written_back(tmp_path):
    review = read_export(SAMPLES / "mixed-tasks-export")
    assert review.verdict.text == "valid after 1 rejection; 1 instance kept"
    assert "read no label" in run("verify", SAMPLES / "mixed-tasks-export").stdout
    assert "read no label" not in run("verify", SAMPLES / "parquet-tasks-export").stdout
    assert (
        "3 instances kept, 1 rejected"
        in run("apply", SAMPLES / "mixed-tasks-export", "-o", tmp_path / "out").stdout
    )
    assert (
        run("repair", SAMPLES / "mixed-tasks-export", "-o", tmp_path / "next", "--reviewer", WHO).exit_code
        == 0
    )
    assert read_export(tmp_path / "next").state.rejected_indices == {3}


def test_a_journal_from_before_other_tasks_were_read_opens_and_gains_them(home):
    shutil.copytree(SAMPLES / "mixed-tasks-store", home, dirs_exist_ok=True)
    journal = store.recent_reviews()[0].journal
    alone, with_data = open_stored(journal, None), open_path(SAMPLES / "mixed-tasks", None)
    for each, count in (alone, 2), (with_data, 4), (open_stored(journal, None), 4):
        assert (each.warnings, each.review.state.rejected_indices, len(each.review.state.instances)) == (
            [],
            {3},
            count,
        )


def test_the_stored_review_of_a_parquet_file_verifies_and_is_written_back(tmp_path):
    sample = SAMPLES / "parquet-tasks-export"
    assert "agree with the stored one: 1 of 1" in run("verify", sample, "--require-valid").stdout
    assert run("apply", sample, "-o", tmp_path / "out").exit_code == 0
    assert len(check_dataset(open_dataset(tmp_path / "out/train.parquet")).instances) == 2
