"""The main job, from an installed copy and outside the checkout.

INSPECTOR_INSTALLED names the copy: a virtual environment, or the folder of a bundle.
"""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

from tests.evidence.finders.changes import scene
from tests.support import ROOT

INSTALLED = Path(os.environ.get("INSPECTOR_INSTALLED", "")).absolute()
PYTHON = shutil.which("python", path=os.pathsep.join(str(INSTALLED / name) for name in ("bin", "Scripts")))
WHO = "--reviewer", "first reviewer"
ICON_AND_MANUAL = """
from PySide6.QtWidgets import QApplication
from inspector.base.folders import RESOURCES
from inspector.gui.help import Manual
from inspector.gui.window import Window
application = QApplication([])
window = Window()
manual = Manual(window)
print(window.windowIcon().pixmap(64).width())
for page in (RESOURCES / "manual").glob("*.md"):
    manual.browser.show_page(page)
    print(manual.browser.toPlainText().splitlines()[0])
window.close()
"""

pytestmark = pytest.mark.skipif("INSPECTOR_INSTALLED" not in os.environ, reason="no installed copy is named")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PYTHONPATH", "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def resources():
    return next(INSTALLED.glob("**/inspector/resources"))


def command(*arguments):
    program = shutil.which("inspector", path=Path(PYTHON).parent if PYTHON else INSTALLED)
    return [program, *map(str, arguments)]


def inspector(*arguments, status=0):
    result = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", check=False)
    assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
    return result


def test_it_carries_every_resource(resources):
    ours = [path for path in (ROOT / "resources").rglob("*") if path.is_file()]
    assert ours
    for path in ours:
        assert (resources / path.relative_to(ROOT / "resources")).read_bytes() == path.read_bytes()


def test_a_split_is_imported_checked_repaired_verified_and_drawn():
    Path("cases.csv").write_text("id,partition\na,train\nb,train\nc,test\nd,test\n", "utf-8")
    Path("links.csv").write_text("source,target\na,b\nb,c\n", "utf-8")
    inspector("import", "cases.csv", "--links", "links.csv", "-o", "split.json")
    assert json.loads(inspector("check", "split.json", "--json", status=1).stdout)["valid"] is False
    inspector("repair", "split.json", "-o", "export", *WHO)
    inspector("verify", "export", "--require-valid")
    inspector("check", "export/split.json")
    inspector("render", "split.json", "--case", "a", "-o", "leak.png")
    with Image.open("leak.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 50


def scan_repair_and_apply(dataset):
    inspector("scan", dataset, "-o", "scanned.json", status=1)
    inspector("repair", "scanned.json", "-o", "reviewed", *WHO)
    inspector("apply", "reviewed", "-o", "corrected")
    inspector("scan", "corrected")


def test_a_folder_of_pictures_becomes_one_that_passes():
    for name, seed in ("train/a.png", 1), ("train/b.png", 2), ("test/c.jpg", 1):
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        scene(seed).save(Path("photos", name))
    scan_repair_and_apply("photos")
    assert sorted(path.name for path in Path("corrected").glob("*/*")) == ["b.png", "c.jpg"]


def test_worker_processes_generate_tasks_that_pass():
    inspector("generate", "--count", 10, "--seed", 1, "--workers", 2, "-o", "tasks")
    result = json.loads(inspector("check", "tasks", "--json").stdout)
    assert result == {"instances": 10, "findings": [], "valid": True, "skipped": 0}


def test_without_a_display_it_points_to_check():
    if os.name != "posix" or os.uname().sysname == "Darwin":
        pytest.skip("there is always a display")
    assert "inspector check" in inspector(status=2).stderr


@pytest.mark.parametrize("example", ["split/split.json", "chains.json", "degree-tasks"])
def test_the_window_opens_each_example(resources, home, monkeypatch, example):
    """A path joins the recent ones only once its page is on show."""
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    settings, deadline = home / "settings.ini", time.monotonic() + 120

    def is_shown():
        return settings.exists() and example in settings.read_text("utf-8").replace("\\\\", "/")

    with subprocess.Popen(command(resources / "examples" / example), stderr=subprocess.PIPE) as window:
        while window.poll() is None and not is_shown() and time.monotonic() < deadline:
            time.sleep(0.1)
        window.kill()
        said = window.communicate()[1].decode()
    assert (is_shown(), "Traceback" in said) == (True, False), said[-2000:]


@pytest.mark.skipif(PYTHON is None, reason="a bundle has no interpreter to ask")
def test_the_window_has_its_icon_and_manual(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    side, *titles = subprocess.check_output([PYTHON, "-c", ICON_AND_MANUAL], text=True).splitlines()
    assert (side, "Installing" in titles) == ("64", True)


@pytest.mark.skipif(PYTHON is None, reason="a bundle brings Qt's libraries")
def test_every_command_but_the_window_and_a_png_works_where_qt_cannot_load(monkeypatch, resources):
    Path("blocked/PySide6").mkdir(parents=True)
    Path("blocked/PySide6/__init__.py").write_text(
        "raise ImportError('libEGL.so.1: cannot open shared object')"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("blocked").absolute()))
    Path("cases.csv").write_text("id,split,patient\na,train,1\nb,train,2\nc,test,1\n", "utf-8")
    inspector("--help")
    inspector("import", "cases.csv", "--group", "patient", "-o", "split.json")
    inspector("check", "split.json", "--junit", "junit.xml", "--summary", "summary.md", status=1)
    inspector("explain", "split.json", "a", "c")
    for name in "one", "two":
        inspector("repair", "split.json", "-o", name, *WHO)
    inspector("merge", "one", "two", "-o", "merged", *WHO, "--reason", "Both.")
    inspector("approve", "merged", "-o", "approved", "--reviewer", "second reviewer", "--reason", "Seen.")
    inspector("verify", "approved", "--require-valid", "--require-approval", "--data", "cases.csv")
    scan_repair_and_apply(resources / "examples" / "questions")
    Path("predictions.csv").write_text("id,right\nc,1\n", "utf-8")
    inspector("score", "split.json", "predictions.csv", "--metric", "right")
    inspector("generate", "--count", 1, "--seed", 1, "-o", "tasks")
    inspector("check", "tasks")
    inspector("render", "split.json", "-o", "leak.svg")
    assert "Qt cannot be loaded" in inspector("render", "split.json", "-o", "leak.png", status=2).stderr
