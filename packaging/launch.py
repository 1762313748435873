"""Set up what a job needs, then do it: `launch.py run|test|lint|bundle [ARGS]`. Standard library only."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, ready_python
from system import QT, QT_ON_WAYLAND, QT_ON_X11, SetUpError, ensure_libraries, install


def run(arguments: list[str]) -> list[str | Path]:
    python = ready_python()
    ensure_libraries(libraries_for(arguments))
    return [python, "-P", "-m", "inspector", *arguments]  # -P: users' folders may hold Python files


def libraries_for(arguments: list[str]) -> dict[str, str]:
    """Only the window, and a drawing saved as PNG, load Qt."""
    first = arguments[0] if arguments else ""
    if first.startswith("-") or {"-h", "--help"} & set(arguments):
        return {}
    if first == "render":
        return QT if any(argument.lower().endswith(".png") for argument in arguments) else {}
    if first in {module.stem.rstrip("_") for module in ROOT.glob("inspector/cli/*.py")} - {"", "window"}:
        return {}
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return QT
    if os.environ.get("DISPLAY"):
        return QT | QT_ON_X11
    return QT | QT_ON_WAYLAND if os.environ.get("WAYLAND_DISPLAY") else {}


def test(arguments: list[str]) -> list[str | Path]:
    python = ready_python("test")
    ensure_libraries(QT)
    if sys.platform == "linux" and not shutil.which("ssh-keygen"):
        install(
            "ssh-keygen, for the tests of signatures", apt=["openssh-client"], rpm=["/usr/bin/ssh-keygen"]
        )
    if not Path.cwd().is_relative_to(ROOT / "tests"):
        os.chdir(ROOT)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return [python, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", *arguments]


def lint(arguments: list[str]) -> list[str | Path]:
    python = ready_python("lint")
    os.chdir(ROOT)
    for tool, *options in ["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]:
        subprocess.run([python.with_name(tool), *options], check=True)
    return [python.with_name("lint-imports"), *arguments]


def bundle(arguments: list[str]) -> list[str | Path]:
    python = ready_python("bundle")
    ensure_libraries(QT | QT_ON_X11 | QT_ON_WAYLAND)
    os.chdir(ROOT)
    return [python, "-m", "PyInstaller", "--noconfirm", *arguments, "packaging/bundle.spec"]


def main() -> int:
    jobs = {job.__name__: job for job in (run, test, lint, bundle)}
    try:
        if len(sys.argv) < 2 or sys.argv[1] not in jobs:
            raise SetUpError(f"Usage: launch.py {'|'.join(jobs)} [ARGS]")
        command = jobs[sys.argv[1]](sys.argv[2:])
    except SetUpError as error:
        print(error, file=sys.stderr)
        return 2
    except subprocess.CalledProcessError as error:
        return error.returncode
    except KeyboardInterrupt:
        return 130
    if sys.platform != "win32":  # where exec does not wait
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
