"""Leaks, no leak found, inconclusive: the same in `check`, the API, the report and `verify`."""

import json

import pytest

import inspector
from tests.split.oracle import document_of
from tests.support import run, write_json

CASES = "id,split\na,train\nb,train\nc,test\nd,test\n"


def imported(folder, links, *options):
    (folder / "cases.csv").write_text(CASES)
    (folder / "pairs.csv").write_text(f"from,to,score\n{links}")
    arguments = folder / "cases.csv", "--links", folder / "pairs.csv", "--min-score", "0.9", *options
    assert run("import", *arguments, "-o", folder / "split.json").exit_code == 0
    return folder / "split.json"


@pytest.mark.parametrize(
    ("links", "options", "code", "verdict", "grounds"),
    [
        ("a,c,1\n", [], 1, "Leaks: 1 of 2 test cases leaks (50%)", "1 link from "),
        ("a,b,1\nc,d,1\n", [], 0, "No leak found", "2 links from "),
        ("a,b,1\n", [], 3, "Inconclusive", "No link touches "),
        ("a,b,1\n", ["--searched", "test"], 0, "No leak found", "the statement at import"),
    ],
)
def test_one_verdict_with_its_grounds_everywhere(tmp_path, links, options, code, verdict, grounds):
    path, out = imported(tmp_path, links, *options), tmp_path / "out"
    check, as_json = run("check", path), run("check", path, "--json")
    assert (check.exit_code, as_json.exit_code) == (code, code)
    assert list(json.loads(as_json.stdout)) == ["components", "mixed", "valid"]
    plan = inspector.repair(path, strategy="none")
    assert (plan.verdict, plan.valid) == (verdict.lower(), code == 0)
    inspector.export(plan, out, reviewer="R")
    verify = run("verify", out, "--require-valid")
    assert verify.exit_code == (code != 0)
    for text in check.stdout, verify.stdout, str(plan), (out / "report.html").read_text():
        assert all(words in text for words in (verdict, grounds, "pairs.csv", "(score at least 0.9)"))
        assert "Valid" not in text
    assert run("check", out / "split.json").exit_code == code


def test_a_repair_that_removes_every_link_is_not_inconclusive(tmp_path):
    assert (
        run("repair", imported(tmp_path, "a,c,1\n"), "-o", tmp_path / "out", "--reviewer", "R").exit_code == 0
    )
    assert json.loads((tmp_path / "out" / "split.json").read_bytes())["links"] == []
    assert run("check", tmp_path / "out" / "split.json").exit_code == 0
    assert run("verify", tmp_path / "out", "--require-valid").exit_code == 0


def test_a_file_with_no_record_is_the_users_own_declaration(tmp_path):
    result = run("check", write_json(tmp_path / "own.json", document_of({"train": "A", "test": "B"})))
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "No leak found.")
    assert "Nothing was compared" in result.stdout


def test_a_record_from_a_later_release_is_no_pass(tmp_path):
    document = document_of({"train": "A", "test": "B"}, inspector={"version": 99})
    result = run("check", write_json(tmp_path / "later.json", document))
    assert (result.exit_code, "version 99" in result.stdout) == (3, True)
