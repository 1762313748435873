"""What the commands share: argument types, JSON on stdout, progress on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from inspector.base.errors import refusal
from inspector.base.progress import Progress, silent

# Whether it exists is for the reader to say, in the same words as in the window.
PATH = click.Path(path_type=Path, readable=False)
FORCE = click.option("--force", is_flag=True, help="Replace what is at -o. An input is never replaced.")


def print_json(encoded: bytes | Iterator[bytes]) -> None:
    """Whole or in pieces. UTF-8 whatever the console's encoding is."""
    for piece in [encoded] if isinstance(encoded, bytes) else encoded:
        click.echo(piece, nl=False)  # with the newline, it would copy all of it
    click.echo(b"")


@contextmanager
def explained_qt_imports() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        hint = "Install Qt's system libraries: the manual lists them under Installing."
        raise refusal("", f"Qt cannot be loaded: {error}.", hint) from error


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    import rich.console
    import rich.progress

    columns = rich.progress.TextColumn("{task.description}", markup=False), rich.progress.BarColumn()
    with rich.progress.Progress(*columns, console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def show(stage: str, fraction: float | None = None, /) -> None:
            bar.update(task, description=stage, completed=fraction, total=None if fraction is None else 1)

        yield show
