"""Input past a limit is refused by a real process with little memory and little time."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import SAMPLES, run

pytestmark = pytest.mark.slow

resource = pytest.importorskip("resource")
MEMORY, CPU_SECONDS = 1 << 30, 20


def refusal(*arguments, code=2):
    capped = (
        f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY},) * 2);"
        f"resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2);"
        "from inspector.cli.main import main; main()"
    )
    # Each thread reserves memory, so the cap would otherwise depend on the number of cores.
    threads = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"}
    result = subprocess.run(
        [sys.executable, "-c", capped, *arguments], capture_output=True, text=True, env=os.environ | threads
    )
    assert (result.returncode, "Traceback" in result.stderr) == (code, False), result.stderr
    return result.stderr


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "input.json"
    (tmp_path / "input.json").unlink(missing_ok=True)  # pytest keeps its folders


def test_a_file_over_2_gib(path):
    path.write_text('{"cases": [')
    os.truncate(path, 2**31 + 1)
    assert "limit of 2 GiB" in refusal("check", path)


def test_a_trail_over_2_gib(tmp_path):
    folder = shutil.copytree(SAMPLES / "split-export", tmp_path / "export")
    os.truncate(folder / "audit.jsonl", 2**31 + 1)
    assert "limit of 2 GiB" in refusal("verify", folder, code=1)
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("before", "item", "millions", "after", "things"),
    [
        (b'{"links":[],"cases":[', b"{}", 10, b"]}", "cases"),
        (b"[", b"[]", 10, b"]", "rows"),
        (b'{"cases":[],"links":[', b"0", 50, b"]}", "links"),
    ],
)
def test_one_item_more_than_the_limit(path, before, item, millions, after, things):
    """The items are the shortest that can be counted: the limit comes before their content."""
    with path.open("wb") as stream:
        stream.writelines([before, *[(item + b",") * 1_000_000] * millions, item, after])
    assert f"limit of {millions},000,000 {things}" in refusal("check", path)


def test_nesting_of_a_million(path):
    path.write_bytes(b"[" * 1_000_000)
    assert "deeper than the limit of 64" in refusal("check", path)


@pytest.mark.parametrize(("depth", "code"), [(64, 0), (65, 2)])
def test_nesting_up_to_the_limit_goes_through_an_export(path, tmp_path, depth, code):
    inner = depth - 3  # in the document, its cases, and a case
    path.write_bytes(
        b'{"links":[],"cases":[{"id":"a","partition":"reserved","x":%b}]}' % (b"[" * inner + b"]" * inner)
    )
    assert run("repair", path, "-o", tmp_path / "out", "--reviewer", "R").exit_code == code
    assert run("verify", tmp_path / "out").exit_code == code


def test_deep_nesting_in_a_trail(tmp_path):
    (tmp_path / "audit.jsonl").write_bytes(b'{"format":1,"x":%b}\n' % (b"[" * 100_000 + b"]" * 100_000))
    assert "line 1 (event 0)" in refusal("verify", tmp_path, code=1)
