"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil

import pytest

import inspector
from inspector.base.folders import RESOURCES
from tests.support import ROOT, run

MANUAL = RESOURCES / "manual"


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(MANUAL / "python.md"), module_relative=False, encoding="utf-8")
    assert failed == 0
    assert tried > 10


def test_the_public_names_are_those_that_were_released():
    released = {"evaluate_split", "evaluate_chains", "import_split", "repair", "export", "verify", "generate"}
    released |= {"Imported", "Repair", "Export", "InputError", "NoPlanError", "VerificationError"}
    released |= {"apply", "Applied", "scan", "Scanned"}
    released |= {"score", "Score", "make_split", "NewSplit", "component_ids"}
    assert set(inspector.__all__) == released
    page = (MANUAL / "python.md").read_text("utf-8")
    assert all(getattr(inspector, name).__name__ in page for name in released)


@pytest.mark.slow
def test_the_gate_fails_on_a_leak_and_passes_once_it_is_reviewed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text("id,split\na,train\nb,train\nc,test\nd,test\n")
    (tmp_path / "duplicates.csv").write_text("from,to,score\na,c,0.95\nb,d,0.5\n")
    shutil.copytree(RESOURCES / "examples" / "questions", "data")
    lines = re.findall(r"(?m)^inspector (.*)", (MANUAL / "ci.md").read_text("utf-8"))
    first, later = lines[:3], lines[3:]
    assert [run(*shlex.split(line)).exit_code for line in first] == [1, 0, 1]
    head = inspector.export(inspector.repair("split.json"), "reviewed", reviewer="me").head
    assert [run(*shlex.split(line.replace("$REVIEW_HEAD", head))).exit_code for line in later] == [0, 0, 0]


@pytest.mark.slow
def test_the_main_example_of_the_readme_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RESOURCES / "examples" / "questions", "resources/examples/questions")
    lines = re.findall(r"(?m)^packaging/run (\w.*?) +#", (ROOT / "README.md").read_text("utf-8"))
    results = [run(*shlex.split(line)) for line in lines]
    assert [result.exit_code for result in results] == [1, 0, 0, 0]
    assert "Leaks: 4 of 12 test texts leak" in results[0].stdout
    assert "6 cases excluded from train" in results[1].stdout
    assert "No leak found" in results[3].stdout


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *MANUAL.glob("*.md")], ids=lambda page: page.name)
def test_every_link_has_its_file(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
