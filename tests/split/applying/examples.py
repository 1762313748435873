"""The small data sets under tests/split/data-sets, and a review of any decisions."""

import json
import shutil
from pathlib import Path

from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.edits import actions
from inspector.split.edits.decisions import EXCLUDED
from tests.support import export, run

FOLDER = Path(__file__).parents[1] / "data-sets"
EXPECTED = {path.parent.name: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*/expected.json"))}


def copy_example(desk, name):
    """Returns the arguments of its import."""
    shutil.copytree(FOLDER / name, desk.folder, dirs_exist_ok=True)
    return EXPECTED[name]["import"]


def reviewed(decisions, split="out.json", folder="export"):
    """Export a review that puts each id in a partition, or with None excludes it."""
    review = read_review(Path(split))
    for name, partition in decisions.items():
        state = review.state
        (case,) = cases = state.split.cases_of([name])
        assert case >= 0, name
        code = EXCLUDED if partition is None else state.split.partitions.index(partition)
        review = review.edited(Edit("assign", actions.assign(state, cases, code), ""), "me")
    export(review, Path(folder), "me")
    return folder


def applied(decisions, *options):
    outcome = run("apply", reviewed(decisions), "-o", "fixed", *options)
    assert outcome.exit_code == 0, outcome.stderr
    return outcome.stdout


def not_applied(*options):
    outcome = run("apply", "export", "-o", "fixed", *options)
    assert outcome.exit_code == 2, outcome.stdout
    assert not [path for path in Path().iterdir() if path.name.startswith(("fixed", ".unfinished"))]
    return outcome.stderr


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
