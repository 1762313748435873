"""Small data sets shaped like real ones, through scan, repair and apply.

In each folder, expected.json has the arguments of `scan`, the results that are right, and the leaked cases
by partition. Every part of a sample carries a token such as `q12345z`, in a name or in its content. After
the default repair, those under `gone` must be nowhere in what `apply` writes, and all others must be there
as often as in the source.
"""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.support import SAMPLES, run

FOLDERS = sorted((SAMPLES / "reading-cases").iterdir())
RESULTS = {0: "no leak found", 1: "leaks", 2: "refused", 3: "inconclusive"}


def tokens_in(folder):
    found = Counter()
    for path in (path for path in Path(folder).rglob("*") if path.is_file()):
        # NumPy stores text with four bytes a character.
        content = path.relative_to(folder).as_posix().encode() + b" " + path.read_bytes().replace(b"\0", b"")
        found.update(token.decode() for token in re.findall(rb"q\d{5}z", content))
    return found


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_data_set_gives_its_listed_result(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    expected = json.loads(Path("expected.json").read_bytes())
    split, export, fixed = (tmp_path / name for name in ("split.json", "export", "fixed"))

    scan = run("scan", *expected["scan"], "-o", split, "--json", "--workers", 1)
    result = RESULTS[scan.exit_code]
    assert result in expected["result"], scan.output
    if result == "refused":
        assert not split.exists()
        return
    assert RESULTS[run("check", split).exit_code] == result
    if result != "leaks":
        return
    leaked = json.loads(scan.stdout)["leaked"]
    assert {name: leaked[name] for name in expected.get("leaked", {})} == expected.get("leaked", {})
    if "apply" not in expected:
        return

    repair = run("repair", split, "-o", export, "--reviewer", "me")
    assert export.exists(), repair.output
    applied = run("apply", export, "-o", fixed)
    if applied.exit_code == 2 and "refuses" in expected["apply"]:
        assert not fixed.exists()
        return
    assert fixed.exists(), applied.output
    source = tokens_in("set")
    assert set(expected["gone"]) <= set(source)
    assert tokens_in(fixed) == {token: n for token, n in source.items() if token not in expected["gone"]}
    assert RESULTS[run("scan", fixed, *expected["scan"][1:], "--workers", 1).exit_code] != "leaks"
