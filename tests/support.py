"""What tests of every part share."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from inspector.base.progress import silent
from inspector.cli.main import inspector
from inspector.review import export as exporting

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
SHARED = ROOT.parent / "shared"


def real_data(relative):
    """A path under the real data, which is not part of the project. Skips the test without it."""
    path = SHARED / "data" / relative
    if not path.exists():
        pytest.skip(f"real data is absent: {relative}")
    return path


def run(*arguments):
    """Run the command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(inspector, [str(argument) for argument in arguments], catch_exceptions=False)


def write_json(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def export(review, folder, reviewer, progress=silent, key=""):
    return exporting.export(review, exporting.ExportRequest(folder, reviewer, str(key)), progress)
