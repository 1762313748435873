"""Output that exists, output that cannot be written, signals, and the ways of other systems."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path, PureWindowsPath

import pytest

from inspector.base.quoting import change_folder, command_line
from inspector.review.journal import sqlite_uri
from tests.split.oracle import document_of
from tests.support import ROOT, run, write_json

pytestmark = pytest.mark.slow

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and POSIX signals")
PROGRAM = sys.executable, "-m", "inspector"


@pytest.fixture
def split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    document = document_of({"train": "A B", "test": "C"}, ["A C"])
    document["cases"][0]["path"] = "pictures/a.svg"
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "a.svg").write_text("a picture")
    (tmp_path / "cases.csv").write_text("id,split\na,train\nb,test\n")
    return write_json(tmp_path / "split.json", document)


@pytest.mark.parametrize("is_folder", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "import cases.csv",
        "render split.json",
        "repair split.json --reviewer R",
        "generate --count 1 --seed 1",
    ],
)
def test_nothing_is_replaced_without_force(split, command, is_folder):
    precious = Path("out.svg/notes.txt" if is_folder else "out.svg")
    precious.parent.mkdir(exist_ok=True)
    precious.write_text("a week of work")
    assert run(*command.split(), "-o", "out.svg").exit_code == 2
    assert precious.read_text() == "a week of work"
    forced = run(*command.split(), "-o", "out.svg", "--force")
    assert forced.exit_code == (2 if is_folder else 0)
    assert (precious.is_file() and precious.read_text() == "a week of work") == bool(forced.exit_code)
    assert not list(Path().glob(".unfinished-*"))


@pytest.mark.parametrize(
    "command",
    [
        "render split.json -o pictures/a.svg",
        "render split.json -o pictures/new.svg",
        "repair split.json --reviewer R -o pictures",
        "repair split.json --reviewer R -o pictures/export",
        "repair split.json --reviewer R -o ..",
    ],
)
def test_no_input_is_touched_even_with_force(split, command):
    result = run(*command.split(), "--force")
    assert result.exit_code == 2
    assert [path.read_text() for path in Path("pictures").iterdir()] == ["a picture"]


@linux_only
@pytest.mark.parametrize("command", ["check split.json", "check split.json --json", "--help", "check -h"])
@pytest.mark.parametrize("cause", ["No space left on device", "Broken pipe"])
def test_output_that_cannot_be_written_is_a_message_and_exit_2(split, command, cause):
    if cause == "Broken pipe":
        reader, stdout = os.pipe()
        os.close(reader)
    else:
        stdout = os.open("/dev/full", os.O_WRONLY)
    done = subprocess.run([*PROGRAM, *command.split()], stdout=stdout, stderr=subprocess.PIPE, text=True)
    os.close(stdout)
    assert (done.returncode, done.stderr) == (2, f"The output cannot be written: {cause}.\n")


@linux_only
@pytest.mark.parametrize("workers", ["1", "2"])
def test_sigterm_leaves_nothing_unfinished(split, tmp_path, workers):
    options = "--count", "100000", "--seed", "1", "--workers", workers
    with subprocess.Popen([*PROGRAM, "generate", *options, "-o", "out"], stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".unfinished-*/images/*/*/*.png")):
            assert process.poll() is None
            time.sleep(0.02)
        process.terminate()
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == -signal.SIGTERM
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cases.csv", "pictures", "split.json"]


@linux_only
def test_what_the_solver_prints_does_not_reach_stdout(split):
    script = """
import ctypes, scipy.optimize
from inspector.cli.main import main
def noisy(*arguments, real=scipy.optimize.milp, **options):
    ctypes.CDLL(None).printf(b"solver noise\\n")
    open("solved", "w").close()
    return real(*arguments, **options)
scipy.optimize.milp = noisy
main()
"""
    arguments = "repair", split, "--dry-run", "--strategy", "fewest-moves"
    said = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True).stdout
    assert (Path("solved").exists(), "Sizes:" in said, "noise" in said) == (True, True, False)


@linux_only
def test_sqlite_takes_the_uri_of_a_windows_share(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"C:\a b\j#1.sqlite")) == "file:///C:/a%20b/j%231.sqlite?mode=rw"
    (tmp_path / "j.sqlite").touch()
    share = PureWindowsPath(f"/{tmp_path}/j.sqlite")  # on Linux, //tmp/… leads to /tmp/…
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(f"{share.as_uri()}?mode=rw", uri=True)
    sqlite3.connect(sqlite_uri(share), uri=True).close()


def test_commands_for_windows_are_quoted_for_powershell():
    words = ["inspector", "--min-score", "0.9", r"C:\data\a.csv", "a&b", "it's", "$x", "a,b", "-x.y", "‘q’"]
    assert command_line(words, windows=True) == (
        r"inspector --min-score 0.9 C:\data\a.csv 'a&b' 'it''s' '$x' 'a,b' '-x.y' '‘‘q’’'"
    )
    assert change_folder("set [1]", windows=True) == "cd -LiteralPath 'set [1]'"
