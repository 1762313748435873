import gzip
import json
import os
import shutil

import polars as pl
import pytest

from inspector.review.opening import read_review
from tests.review import pets
from tests.review.forgery import events_of, reseal
from tests.review.pets import FIRST, SECOND
from tests.support import SAMPLES, export, run, write_json

FILES = ["original.json", "original.result.json", "split.json", "split.parquet", "split.csv"]
FILES += ["changes.csv", "files.json", "report.html", "audit.jsonl"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    parent = tmp_path_factory.mktemp("made")
    export(pets.reviewed(pets.write(parent)), parent / "export", SECOND)
    return parent / "export"


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "moved")


def failure(folder, *options, code=1):
    result = run("verify", folder, *options)
    assert result.exit_code == code, result.output
    return result.stderr


def replace(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new, 1))


def test_an_export_verifies_anywhere_and_says_how_its_verdict_was_reached(folder, home):
    assert sorted(path.name for path in folder.iterdir()) == sorted(FILES)
    head = events_of(folder)[-1]["hash"]
    result = run("verify", folder, "--head", f" {head.upper()}", "--require-valid", "--require-approval")
    assert result.exit_code == 0
    assert "No leak found after 2 moves, 1 exclusion, 2 revoked links, 1 declared link." in result.stdout
    assert "no proof of independence" in result.stdout
    assert f"Head: {head}" in result.stdout
    assert not any(home.iterdir())


@pytest.mark.parametrize("name", FILES)
def test_a_file_changed_or_missing_is_named(folder, name):
    with (folder / name).open("ab") as stream:
        stream.write(b" ")
    assert f"{folder / name}: " in failure(folder)
    (folder / name).unlink()
    assert f"{folder / name}: " in failure(folder)
    (folder / name).mkdir()
    assert f"{folder / name}: " in failure(folder)


@pytest.mark.parametrize("name", ["notes.txt", ".hidden", "more/audit.jsonl", "a/b/split.json"])
def test_an_added_file_is_named_even_when_the_trail_lists_it(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("x")
    assert f"{folder / name}: " in failure(folder)
    reseal(folder)
    assert f"{folder / name}: " in failure(folder)


def test_a_file_managers_own_files_are_let_be(folder):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._split.json"):
        (folder / name).write_text("x")
    assert run("verify", folder).exit_code == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["audit.jsonl", "split.csv"])
def test_a_pipe_in_a_files_place_is_not_waited_for(folder, name):
    (folder / name).unlink()
    os.mkfifo(folder / name)
    assert f"{folder / name}: " in failure(folder)


@pytest.mark.slow
def test_each_event_edited_removed_reordered_or_cut_off_is_located(folder):
    trail = folder / "audit.jsonl"
    lines = trail.read_bytes().splitlines(keepends=True)
    for at, line in enumerate(lines):
        before, after = lines[:at], lines[at + 1 :]
        for changed, cause in (
            ([*before, line.replace(b" reviewer", b" someone", 1), *after], "It was edited"),
            ([*before, line.replace(b",", b", ", 1), *after], "It was edited"),
            ([*before, line[:40]], "cut off"),
            (before, "cut off"),
            ([*before, *after], "removed or reordered" if after else "cut off"),
            ([*before, *after[:1], line, *after[1:]], "removed or reordered") if after else (before, ""),
        ):
            trail.write_bytes(b"".join(changed))
            message = failure(folder)
            assert f"audit.jsonl: line {at + 1} (event {at})" in message
            assert cause in message


def test_a_trail_cut_back_to_an_earlier_export_fails(folder, tmp_path):
    export(read_review(folder).noted(FIRST, "Do not use this."), tmp_path / "later", FIRST)
    shutil.copy(folder / "audit.jsonl", tmp_path / "later")
    assert "SHA-256" in failure(tmp_path / "later")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("split.json", b'"cat-2","partition":"train"', b'"cat-2","partition":"test"'),
        ("split.json", b'"cat-2","partition":"train"', b'"cat-2","partition":"test","partition":"train"'),
        ("split.json", b'"valid": true', b'"valid": 1'),
        ("split.json", b'["cat-2","cat-1"]', b'["cat-1","cat-1"]'),
        ("split.json", b'"name": "pets"', b'"name": "pets", "more": null'),
        ("split.json", b'"weight":-0.5', b'"weight":-0.25'),
        ("split.json", b"{", b"["),
        ("split.csv", b"cat-2,train", b"cat-2,test"),
        ("split.csv", b"'=owl", b"=owl"),
        ("split.csv", b"id,", b"key,"),
        ("split.csv", b"\ncat-2", b"\ndog-3,test\ncat-2"),
        ("original.result.json", b'"valid":false', b'"valid":true'),
        ("changes.csv", b"Blurred.", b"Sharp."),
        ("changes.csv", b"first reviewer", b"second reviewer"),
    ],
)
def test_a_resealed_file_that_does_not_follow_from_the_trail_is_named(folder, name, old, new):
    replace(folder / name, old, new)
    reseal(folder)
    assert f"{folder / name}: " in failure(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    "forge",
    [
        lambda table: table.with_columns(partition=pl.lit("train")),
        lambda table: table.with_columns(pl.col("weight").cast(pl.String)),
        lambda table: table.head(-1),
        lambda table: pl.concat([table, table]),
        lambda table: table.reverse(),
        lambda table: table.drop("label"),
    ],
)
def test_a_resealed_parquet_file_that_does_not_follow_is_named(folder, forge):
    forge(pl.read_parquet(folder / "split.parquet")).write_parquet(folder / "split.parquet")
    reseal(folder)
    assert "split.parquet: " in failure(folder)


@pytest.mark.slow
@pytest.mark.parametrize(("at", "byte"), [(675, 0), (772, 127)], ids=["panics", "aborts"])
def test_a_parquet_file_that_polars_does_not_survive_is_named(tmp_path, capfd, at, byte):
    folder = shutil.copytree(SAMPLES / "split-export", tmp_path / "copy")
    data = bytearray((folder / "split.parquet").read_bytes())
    data[at] = byte
    (folder / "split.parquet").write_bytes(data)
    reseal(folder)
    assert "split.parquet: " in failure(folder)
    assert not capfd.readouterr().err


def test_a_csv_file_must_be_text(folder):
    (folder / "split.csv").write_bytes(gzip.compress((folder / "split.csv").read_bytes()))
    reseal(folder)
    assert "split.csv: " in failure(folder)


@pytest.mark.slow
def test_content_is_compared_as_parsed_so_that_another_writer_passes(folder):
    for name in ("split.json", "original.result.json"):
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_bytes()), sort_keys=True))
    pl.read_parquet(folder / "split.parquet").write_parquet(folder / "split.parquet", compression="snappy")
    table = pl.read_csv(folder / "changes.csv", infer_schema=False)
    table.write_csv(folder / "changes.csv", quote_style="always", line_terminator="\r\n")
    reseal(folder)
    assert run("verify", folder).exit_code == 0


def test_a_resealed_other_original_fails(folder):
    replace(folder / "original.json", b'"pets"', b'"pots"')
    reseal(folder)
    assert "names another original" in failure(folder)


@pytest.mark.parametrize(
    ("seq", "keys", "cause"),
    [
        (1, {"change": {"moves": [{"from": "validation", "to": "train", "ids": ["cat-2"]}]}}, "is not in"),
        (1, {"change": {"moves": [{"from": "test", "to": "train", "ids": ["fox"]}]}}, "is not a case"),
        (1, {"change": {"merged": []}}, "cannot be read"),
        (1, {"action": "open"}, "Only the first event"),
        (1, {"options": {"share": 0.5}}, "fraction"),
        (1, {"time": "2030-01-01T00:00:00+02:00"}, "UTC"),
        (2, {"reason": " "}, "lacks the reason"),
        (9, {"target": 1}, "not next to undo"),
        (14, {"reviewer": ""}, "names no reviewer"),
        (0, {"kind": "../x"}, "is not known"),
        (0, {"format": 0}, "no format version"),
        (15, {"format": 0}, "no format version"),
    ],
)
def test_a_resealed_event_that_breaks_the_rules_is_located(folder, seq, keys, cause):
    events = events_of(folder)
    events[seq] |= keys
    reseal(folder, events)
    message = failure(folder)
    assert f"(event {seq})" in message
    assert cause in message


@pytest.mark.parametrize("seq", [0, 5, -1])
def test_a_newer_format_is_refused_plainly_wherever_it_begins(folder, seq):
    events = events_of(folder)
    events[seq] |= {"format": 99, "time": 1.5}
    reseal(folder, events)
    message = failure(folder, code=2)
    assert "format version 99" in message


@pytest.mark.parametrize("action", ["rename", "reject", "Assign", ""])
def test_an_unknown_action_is_refused_by_name_and_never_taken_for_an_edit(folder, action):
    events = events_of(folder)
    events[1]["action"] = action
    reseal(folder, events)
    assert f'"{action}"' in failure(folder, code=2)


def test_only_the_head_shows_that_the_whole_trail_was_rewritten(folder):
    events = events_of(folder)
    head = events[-1]["hash"]
    events[14]["reviewer"] = "someone else"
    reseal(folder, events)
    assert run("verify", folder, "--require-approval").exit_code == 0
    for given in (head, "", events[-1]["hash"][:12]):
        assert events_of(folder)[-1]["hash"] in failure(folder, "--head", given)


@pytest.mark.slow
def test_each_requirement_fails_by_itself(folder, tmp_path):
    export(read_review(folder / "original.json"), tmp_path / "bare", FIRST)
    assert run("verify", tmp_path / "bare").exit_code == 0
    assert "Leaks: " in failure(tmp_path / "bare", "--require-valid")
    assert "Nobody has approved" in failure(tmp_path / "bare", "--require-approval")
    export(pets.assigned(read_review(folder), "cat-3", "test"), tmp_path / "edited", FIRST)
    assert run("verify", tmp_path / "edited", "--require-valid").exit_code == 0
    assert "A later edit voided" in failure(tmp_path / "edited", "--require-approval")


@pytest.mark.slow
@pytest.mark.parametrize("name", [FIRST, " First  Reviewer", "first.reviewer", "ｆirst reviewer"])
def test_an_authors_own_approval_does_not_count(folder, tmp_path, name):
    review = pets.assigned(read_review(folder), "cat-3", "test").approved(name)
    export(review, tmp_path / "own", FIRST)
    assert "who also made edits, does not count" in failure(tmp_path / "own", "--require-approval")
    assert "Not approved." in (tmp_path / "own" / "report.html").read_text()
    export(review.approved(SECOND).approved(name), tmp_path / "both", FIRST)
    assert f"Approved by {SECOND}" in run("verify", tmp_path / "both", "--require-approval").stdout


def test_what_is_no_folder_is_unusable_input(folder):
    for path in (folder / "split.json", folder / "absent"):
        assert f"{path}: " in failure(path, code=2)


@pytest.mark.parametrize("kind", ["chains", "degree"])
def test_every_file_of_the_other_kinds_is_covered(tmp_path, kind):
    folder = shutil.copytree(SAMPLES / f"{kind}-export", tmp_path / "copy")
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        data = path.read_bytes()
        path.write_bytes(data + b" ")
        assert f"{path}: " in failure(folder)
        path.write_bytes(data)
    for name in ("added.txt", "original/added.txt", "dataset/added.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("x")
        reseal(folder)
        assert "added.txt" in failure(folder)
        (folder / name).unlink()


@pytest.mark.parametrize(
    "text", ["=1+1", "\ufeffx", "x^", 'a,"b"\r\nc', "\0", "\u202eabc", "'=1", "x" * 200_000]
)
def test_awkward_text_comes_through_an_export(tmp_path, text):
    cases = [
        {"id": text, "partition": "development", text: text},
        {"id": "b", "partition": "reserved", text: ""},
        {"id": "c", "partition": "development", text: ""},
    ]
    path = write_json(tmp_path / "split.json", {"cases": cases, "links": [[text, "b"]]})
    out, options = tmp_path / "out", ["--reviewer", f"{text}.", "--reason", text, "--protect", "reserved"]
    options += ["--strategy", "fewest-moves"]
    assert run("repair", path, "-o", out, *options).exit_code == 0
    assert run("verify", out, "--require-valid").exit_code == 0
    assert pl.read_parquet(out / "split.parquet").row(0) == (text, "reserved", text, 0)
    assert events_of(out)[1]["change"]["moves"][0]["ids"] == [text]
