"""What Qt needs from a Linux system. Elsewhere its wheels bring everything."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# Each library that Qt links to (`readelf -d`), with its Debian package.
QT = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
QT_ON_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
QT_ON_WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}


class SetUpError(Exception):
    pass


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_aloud(command: Sequence[str | Path], check: bool = True) -> None:
    """Stdin and stdout belong to the program that is about to start."""
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment, check=check)


def ensure_libraries(libraries: dict[str, str]) -> None:
    missing = [name for name in libraries if sys.platform == "linux" and not _loads(name)]
    if missing:
        install(
            f"Qt's system libraries ({', '.join(missing)})",
            apt=sorted({libraries[name] for name in missing}),
            rpm=[f"{name}()(64bit)" for name in missing],
        )


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def install(what: str, apt: Sequence[str], rpm: Sequence[str] = ()) -> None:
    """Root installs the packages. Anyone else is told the command."""
    if shutil.which("apt-get"):
        commands = [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *apt]]
    elif rpm and (manager := next(filter(shutil.which, ("dnf", "zypper")), None)):
        commands = [[manager, "install", "-y", *rpm]]
    else:
        raise SetUpError(f"Missing: {what}. Use the system's package manager, then try again.")
    is_root = os.geteuid() == 0
    if is_root:
        say(f"Installing {what}.")
        try:
            for command in commands:
                # One broken source fails an update, though the others may have the packages.
                run_aloud(command, check=command is commands[-1])
        except subprocess.CalledProcessError:
            pass
        else:
            return
    line = " && ".join(("" if is_root else "sudo ") + shlex.join(command) for command in commands)
    raise SetUpError(f"Missing: {what}. Run this, then try again:\n\n    {line}\n")
