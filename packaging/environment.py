"""The checkout's own virtual environment, made on first use and kept in step with pyproject.toml."""

import importlib.util
import json
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from system import SetUpError, install, run_aloud, say

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "build" / f"python{sys.version_info.major}.{sys.version_info.minor}"
_PYTHON = FOLDER / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
# Exists only while the environment is whole, so one without it was interrupted.
_STAMP = FOLDER / "installed.json"


def ready_python(*extras: str) -> Path:
    """The environment's interpreter, with the project and these extras installed."""
    if not _is_ready(extras):
        try:
            with _lock():
                if not _is_ready(extras):
                    _set_up(extras)
        except OSError as error:
            raise SetUpError(f"Cannot set up {FOLDER}: {error}. The checkout must be writable.") from error
    return _PYTHON


def _needs(extras: tuple[str, ...]) -> set[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = (need for extra in extras for need in project["optional-dependencies"][extra])
    return {*project["dependencies"], *optional}


def _installed() -> set[str]:
    """Empty for an environment that is unfinished, was moved, or has lost its interpreter."""
    try:
        stamp = json.loads(_STAMP.read_bytes())
    except (OSError, ValueError):
        return set()
    return set(stamp["needs"]) if stamp["root"] == str(ROOT) and _PYTHON.exists() else set()


def _is_ready(extras: tuple[str, ...]) -> bool:
    return _needs(extras) <= _installed()


def _set_up(extras: tuple[str, ...]) -> None:
    needs, installed = _needs(extras), _installed()
    _STAMP.unlink(missing_ok=True)
    say(f"{'Updating' if installed else 'Setting up'} {FOLDER}. Later runs start at once.")
    try:
        if not installed:
            if importlib.util.find_spec("ensurepip") is None:  # Debian packages it apart
                install("Python's venv module", apt=[f"{FOLDER.name}-venv"])
            run_aloud([sys.executable, "-m", "venv", "--clear", FOLDER])
        pip = _PYTHON, "-I", "-m", "pip", "--quiet", "--disable-pip-version-check"
        run_aloud([*pip, "install", "--editable", ROOT, *sorted(needs)])
    except subprocess.CalledProcessError as error:
        raise SetUpError("The set-up failed, for the reason above. The next run tries again.") from error
    # A pin that has changed replaced the old one, which must not count as installed if it returns.
    current = _needs(("test", "lint", "bundle"))
    _STAMP.write_text(json.dumps({"root": str(ROOT), "needs": sorted(needs | installed & current)}))


@contextmanager
def _lock() -> Iterator[None]:
    """Two first runs at once take turns."""
    FOLDER.parent.mkdir(exist_ok=True)
    with (FOLDER.parent / f"{FOLDER.name}.lock").open("w") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
