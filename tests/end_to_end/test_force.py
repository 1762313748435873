"""`--force` replaces only what the program wrote, and reports never change data."""

import shutil
from pathlib import Path

import pytest

import inspector
from inspector.base.errors import InputError
from tests.support import SAMPLES, run

WRITERS = {
    "repair": "repair s.json --reviewer ada",
    "approve": "approve reviewed --reviewer ben --reason Fine",
    "merge": "merge reviewed approved --reviewer cy --reason Both",
    "apply": "apply reviewed",
    "generate": "generate --count 1 --seed 1",
}


def status(command):
    return run(*command.split()).exit_code


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused(command):
    before = contents()
    assert status(command) == 2
    assert contents() == before


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The data set `d`, an unrelated copy `other`, the split `s.json`, and its export `reviewed`."""
    monkeypatch.chdir(tmp_path)
    Path("d").mkdir()
    Path("d/train.csv").write_text("id,text\na,the quick brown fox\nb,jumps over\nc,a lazy dog\n")
    Path("d/test.csv").write_text("id,text\nx,the quick brown fox\ny,sleeps all day\n")
    shutil.copytree("d", "other")
    assert status("scan d -o s.json") == 1
    assert status("repair s.json -o reviewed --reviewer ada") == 0


@pytest.mark.parametrize("name", WRITERS)
def test_no_command_deletes_a_folder_that_it_did_not_write(name):
    assert status(f"{WRITERS['approve']} -o approved") == 0
    for target in ("d", "other", "other/train.csv"):
        assert_refused(f"{WRITERS[name]} -o {target} --force")


@pytest.mark.parametrize("name", ["repair", "apply", "generate"])
def test_earlier_output_is_replaced_while_it_holds_nothing_else(name):
    command = f"{WRITERS[name]} -o out --force"
    assert status(command) == 0
    Path("out/.DS_Store").write_text("a file manager's")
    assert status(command) == 0
    Path("out/.git").mkdir()
    Path("out/.git/HEAD").write_text("mine")
    assert_refused(command)
    shutil.rmtree("out/.git")
    changed = min(path for path in contents("out") if path.name != "audit.jsonl")
    changed.write_bytes(changed.read_bytes().swapcase())
    assert_refused(command)


def test_an_export_of_an_earlier_release_is_replaced():
    shutil.copytree(SAMPLES / "split-export", "old")
    assert status(f"{WRITERS['repair']} -o old --force") == 0


def test_a_folder_that_merely_has_an_audit_log_is_no_export():
    Path("other/audit.jsonl").write_text('{"files": {}}\n')
    assert_refused(f"{WRITERS['repair']} -o other --force")
    assert status("scan d -o other/new.json") == 1


def test_a_written_data_set_is_kept_once_it_is_the_source():
    assert status("apply reviewed -o second") == 0
    assert status("scan second -o second.json") == 0
    assert status("repair second.json -o again --reviewer ada") == 0
    shutil.copytree("second", "copy")
    assert_refused("repair second.json -o second --reviewer ada --force")
    assert_refused("approve again -o second --reviewer ben --reason Fine --force")
    assert_refused("apply again --source copy -o second --force")


def test_the_original_is_kept_when_a_copy_is_the_source():
    assert_refused("apply reviewed --source other -o d --force")


def test_python_follows_the_same_rule():
    before = contents()
    with pytest.raises(InputError):
        inspector.export(inspector.repair("s.json"), "other", reviewer="ada", force=True)
    with pytest.raises(InputError):
        inspector.apply("reviewed", output="other", force=True)
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "scan d -o other/train.csv",
        "import d -o other/coco.json",
        "render s.json -o other/cat.png",
        "scan d -o reviewed/split.json",
        "render s.json -o reviewed/new.svg",
        "repair s.json --reviewer ada -o reviewed/inner",
    ],
)
def test_no_file_of_a_data_set_or_an_export_is_replaced(command):
    Path("other/coco.json").write_text('{"images": [], "annotations": []}')
    shutil.copy(next((SAMPLES / "degree-tasks-1").rglob("*.png")), "other/cat.png")
    assert_refused(f"{command} --force")


@pytest.mark.parametrize(
    "command", ["import d -o out.json", "render s.json -o out.svg", "render s.json -o out.png"]
)
def test_a_file_that_the_program_wrote_is_replaced(command, qapp):
    assert [status(command + flag) for flag in ("", "", " --force")] == [0, 2, 0]


@pytest.mark.parametrize(
    "command",
    [
        "scan d --summary s.json",
        "scan d -o new.json --summary new.json",
        "check s.json --summary d/train.csv",
        "check s.json --summary reviewed/notes.md",
        "check s.json --summary reviewed/report.html",
        "check s.json --junit reviewed/junit.xml",
        "check s.json --summary both --junit both",
    ],
)
def test_a_report_changes_no_split_data_set_or_export(command):
    assert_refused(command)


def test_a_summary_is_added_to_what_other_steps_wrote():
    Path("step_summary").write_text("[![badge](b.svg)](b)\n")
    assert [status("check s.json --summary step_summary --junit out.xml") for _ in range(2)] == [1, 1]
    assert Path("step_summary").read_text().count("Graph Inspector") == 2
