"""The Markdown summary and the JUnit report of `check`."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from inspector.base.folders import RESOURCES
from tests.split.oracle import document_of
from tests.support import ROOT, run, write_json

HOLE = {"version": 2, "imports": [{}], "coverage": {}}


@pytest.mark.parametrize(
    ("links", "more", "code", "outcome"),
    [(["A B"], {}, 1, "failed"), ([], {}, 0, "passed"), ([], {"inspector": HOLE}, 3, "inconclusive")],
)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_both_give_the_verdict_and_only_a_pass_passes(tmp_path, links, more, code, outcome, flags):
    path = write_json(tmp_path / "split.json", document_of({"train": "A", "test": "B"}, links, **more))
    summary, junit = tmp_path / "summary.md", tmp_path / "reports" / "junit.xml"
    summary.write_text("An earlier step.\n")
    for _ in range(2):
        result = run("check", path, "--summary", summary, "--junit", junit, *flags)
    assert (result.exit_code, result.stdout) == (code, run("check", path, *flags).stdout)
    verdict = run("check", path).stdout.splitlines()[-1]
    assert summary.read_text().startswith(f"An earlier step.\n\n### Graph Inspector: {outcome}\n")
    assert verdict in summary.read_text()
    failures = ElementTree.parse(junit).findall("testsuite/testcase/failure")
    assert [(each.get("type"), each.get("message")) for each in failures] == [(outcome, verdict)] * bool(code)


def test_users_text_stays_text(tmp_path):
    name = "```\x00<img>]]>"
    path = write_json(tmp_path / "split.json", document_of({"train": name, "test": "B"}, [f"{name} B"]))
    run("check", path, "--summary", tmp_path / "summary.md", "--junit", tmp_path / "junit.xml")
    assert "<img>" in (tmp_path / "summary.md").read_text().split("````")[1]
    assert "<img>]]>" in ElementTree.parse(tmp_path / "junit.xml").find("testsuite/testcase/failure").text


@pytest.mark.parametrize(
    ("flag", "name"), [("--summary", "split.json"), ("--junit", "split.json"), ("--junit", "mine.xml")]
)
def test_no_input_and_no_foreign_file_is_written_to(tmp_path, flag, name):
    path = write_json(tmp_path / "split.json", document_of({"train": "A", "test": "B"}))
    (tmp_path / "mine.xml").write_text("<notes/>")
    before = (tmp_path / name).read_bytes()
    assert (run("check", path, flag, tmp_path / name).exit_code, (tmp_path / name).read_bytes()) == (
        2,
        before,
    )


def manual_commands(start):
    """Those of the manual's example that starts with these words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (RESOURCES / "manual" / "ci.md").read_text("utf-8"), re.DOTALL)
    (block,) = [each for each in blocks if each.startswith(start)]
    if start.startswith("import"):
        Path("test_leaks.py").write_text(block)
        return ["python -m pytest -q -p no:cacheprovider -p no:pytest-qt test_leaks.py"]
    return re.findall(r"(?:run|entry): (inspector .*)", block)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("example", ["name: Leaks", "repos:", "import inspector"])
@pytest.mark.parametrize(("tested", "code"), [("The lamp arrived broken", 0), ("where is my parcel", 1)])
def test_each_example_of_the_manual_fails_on_a_leak_and_only_then(
    tmp_path, monkeypatch, example, tested, code
):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/train.csv").write_text("text,label\nWhere is my parcel?,a\nCan I pay by card?,b\n")
    Path("data/test.csv").write_text(f"text,label\n{tested},a\nNobody rang the bell,b\n")
    functions = 'set -e; python() { "$PYTHON" "$@"; }; inspector() { python -m inspector "$@"; }'
    variables = {
        "PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT),
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    script = "\n".join([functions, *manual_commands(example)])
    done = subprocess.run(["sh", "-c", script], env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
