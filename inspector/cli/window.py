"""`inspector [PATH]`: the window."""

import os
import sys
from pathlib import Path

import click

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.cli.terminal import PATH, explained_qt_imports

_WITHOUT_A_WINDOW = "`inspector check PATH` needs no display; `inspector --help` lists the other commands."


@click.command("inspector")
@click.argument("paths", metavar="[PATH]", type=PATH, nargs=-1)
def command(paths: tuple[Path, ...]) -> None:
    """Open the window: on a split, chains, picture tasks, tables to import, an export folder, or nothing."""
    if len(paths) > 1 and not os.path.lexists(paths[0]):
        cause = f"{quoted(str(paths[0]))} is neither a command nor a file."
        raise refusal("", cause, "`inspector --help` lists the commands.")
    displays = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, displays)):
        raise refusal("", "There is no display, so the window cannot open.", _WITHOUT_A_WINDOW)
    with explained_qt_imports():
        from inspector.gui.app import run_window
    raise click.exceptions.Exit(run_window(paths, _WITHOUT_A_WINDOW))
