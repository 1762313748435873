"""The decisions of packaging/run, with pip and the package manager stood in for."""

import importlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
PROJECT = """
[project]
dependencies = {}
optional-dependencies = {{ test = ["pytest"], lint = [], bundle = [] }}
"""


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module


class Checkout:
    def __init__(self, environment, root, monkeypatch):
        self.environment, self.root, self.steps, self.is_offline = environment, root, [], False
        places = {"ROOT": root, "FOLDER": root / "env", "_PYTHON": root / "python", "_STAMP": root / "stamp"}
        for name, value in (places | {"run_aloud": self._run}).items():
            monkeypatch.setattr(environment, name, value)
        self.depend_on("click")

    def depend_on(self, *needs):
        (self.root / "pyproject.toml").write_text(PROJECT.format(list(needs)), "utf-8")

    def start(self, *extras):
        self.steps = []
        self.environment.ready_python(*extras)
        return self.steps

    def _run(self, command):
        self.steps.append(command[command.index("-m") + 1])
        (self.root / "python").touch()
        if self.is_offline and self.steps[-1] == "pip":
            raise subprocess.CalledProcessError(1, command)


@pytest.fixture
def checkout(script, tmp_path, monkeypatch):
    return Checkout(script("environment"), tmp_path, monkeypatch)


def test_only_what_has_changed_is_set_up(checkout, capsys):
    assert [checkout.start(), checkout.start()] == [["venv", "pip"], []]
    assert [checkout.start("test"), checkout.start(), checkout.start("test")] == [["pip"], [], []]
    for need in ("click==8", "click==9", "click==8"):
        checkout.depend_on(need)
        assert [checkout.start(), checkout.start("test")] == [["pip"], []]
    assert capsys.readouterr().out == ""


def test_an_unfinished_set_up_starts_afresh(checkout, script):
    checkout.start()
    checkout.is_offline = True
    with pytest.raises(script("system").SetUpError, match="tries again"):
        checkout.start("test")
    checkout.is_offline = False
    assert checkout.start() == ["venv", "pip"]


def test_a_lost_interpreter_is_replaced(checkout):
    checkout.start()
    (checkout.root / "python").unlink()
    assert checkout.start() == ["venv", "pip"]


@pytest.mark.parametrize(
    ("line", "needs_qt"),
    [
        ("", True),
        ("split.json", True),
        ("window", True),
        ("render split.json -o OUT.PNG", True),
        ("render split.json -o out.svg", False),
        ("check split.json", False),
        ("import cases.csv", False),
        ("generate --count 1", False),
        ("--version", False),
    ],
)
def test_only_the_window_and_png_need_qt(script, line, needs_qt):
    assert bool(script("launch").libraries_for(line.split())) == needs_qt


def test_someone_who_is_not_root_is_told_the_command(script, monkeypatch):
    system = script("system")
    monkeypatch.setattr(system.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(system.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(system, "run_aloud", pytest.fail)
    with pytest.raises(system.SetUpError, match=r"sudo apt-get install -y \S+ libabsent1\n"):
        system.ensure_libraries({"libabsent.so.1": "libabsent1", "libc.so.6": "libc6"})


@pytest.mark.skipif(not shutil.which("readelf"), reason="needs binutils")
def test_the_lists_hold_all_that_qt_links_to(script):
    system, qt = script("system"), Path(PySide6.__file__).parent / "Qt"
    always_there = re.compile(r"ld-linux|lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+|xcb)\.so")

    def linked(path):
        for name in re.findall(
            r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", path], text=True)
        ):
            if (qt / "lib" / name).exists():
                yield from linked(qt / "lib" / name)
            elif not always_there.match(name):
                yield name

    for plugin, more in ("offscreen", {}), ("xcb", system.QT_ON_X11):
        assert set(linked(qt / f"plugins/platforms/libq{plugin}.so")) <= set(system.QT | more)


def test_the_manual_names_every_package(script):
    system = script("system")
    words = (ROOT / "resources/manual/installing.md").read_text("utf-8").replace("`", " ").split()
    assert {*(system.QT | system.QT_ON_X11 | system.QT_ON_WAYLAND).values()} <= set(words)


def test_only_qt_modules_under_the_lgpl_are_imported():
    sources = (path.read_text("utf-8") for path in (ROOT / "inspector").rglob("*.py"))
    modules = {module for source in sources for module in re.findall(r"PySide6(?:\.| import )(\w+)", source)}
    assert {"QtCore"} <= modules <= {"QtCore", "QtGui", "QtSvg", "QtWidgets"}
