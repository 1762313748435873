"""A strategy is one function and one line in the registry."""

import json

import numpy as np

from inspector.split.edits.decisions import EXCLUDED
from inspector.split.repair.planner import STRATEGIES, Strategy
from inspector.split.repair.problem import Solution
from tests.split.oracle import document_of
from tests.support import run, write_json


def drop_mixed(problem):
    components = problem.state.components
    return Solution(np.where(components.mixed[components.lead], EXCLUDED, problem.state.partition))


def test_one_from_outside_plans_exports_and_verifies(tmp_path, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "drop-mixed", Strategy("Drop mixed", "Excludes each leak.", drop_mixed))
    path = write_json(tmp_path / "split.json", document_of({"train": "A X", "test": "B Y"}, ["A B"]))
    said = run("repair", path, "--strategy", "drop-mixed", "-o", tmp_path / "out", "--reviewer", "R").stdout
    assert said.startswith("drop-mixed excludes 2 cases.")
    assert json.loads((tmp_path / "out" / "split.json").read_bytes())["components"] == [["X"], ["Y"]]
    assert run("verify", tmp_path / "out", "--require-valid").exit_code == 0
