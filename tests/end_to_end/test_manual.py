"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest

import inspector
from inspector.base.folders import RESOURCES
from tests.support import ROOT, run

MANUAL = RESOURCES / "manual"


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(MANUAL / "python.md"), module_relative=False, encoding="utf-8")
    assert failed == 0
    assert tried > 10


def test_the_public_names_are_those_that_were_released():
    released = {"evaluate_split", "evaluate_chains", "import_split", "repair", "export", "verify", "generate"}
    released |= {"Imported", "Repair", "Export", "InputError", "NoPlanError", "VerificationError"}
    released |= {"apply", "Applied"}
    assert set(inspector.__all__) == released
    page = (MANUAL / "python.md").read_text("utf-8")
    assert all(getattr(inspector, name).__name__ in page for name in released)


def test_the_gate_fails_on_a_leak_and_passes_once_it_is_reviewed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text("id,split\na,train\nb,train\nc,test\nd,test\n")
    (tmp_path / "duplicates.csv").write_text("from,to,score\na,c,0.95\nb,d,0.5\n")
    importing, checking, *later = re.findall(r"(?m)^inspector (.*)", (MANUAL / "ci.md").read_text("utf-8"))
    assert [run(*shlex.split(line)).exit_code for line in (importing, checking)] == [0, 1]
    head = inspector.export(inspector.repair("split.json"), "reviewed", reviewer="me").head
    assert [run(*shlex.split(line.replace("$REVIEW_HEAD", head))).exit_code for line in later] == [0, 0, 0]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *MANUAL.glob("*.md")], ids=lambda page: page.name)
def test_every_link_has_its_file(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
