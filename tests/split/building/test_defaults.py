"""Small inputs shaped like real ones. Each folder's expected.json gives the arguments and the result."""

import json
import shutil
from collections import Counter

import pytest

from tests.support import SAMPLES

FOLDERS = sorted((SAMPLES / "import-cases").iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_input_gives_its_expected_result(desk, folder):
    shutil.copytree(folder, desk.folder, dirs_exist_ok=True)
    expected = json.loads((folder / "expected.json").read_bytes())
    if expected["result"] == "refused":
        assert "--" in desk.refuses(*expected["import"])
        return
    imported = desk.imports(*expected["import"])
    assert imported.verdict.lower() == expected["result"]
    assert len(imported.result["mixed"]) == expected.get("mixed", 0)
    if "cases" in expected:
        assert Counter(partition for _, partition in imported.cases) == expected["cases"]
