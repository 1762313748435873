"""What the commands share: argument types, JSON on stdout, progress on stderr."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from inspector.base.errors import refusal
from inspector.base.progress import Progress, silent
from inspector.base.quoting import command_line
from inspector.base.spelling import AS_FLAGS

Command = TypeVar("Command", bound=Callable[..., object])

# Whether it exists is for the reader to say, in the same words as in the window.
PATH = click.Path(path_type=Path, readable=False)
FORCE = click.option("--force", is_flag=True, help="Replace earlier output at -o, but never your own data.")
SIGN = click.option(
    "--sign",
    "key",
    metavar="KEY",
    default="",
    help="Sign with this SSH key: its file, or a public key that an agent holds.",
)


def gate_options(command: Command) -> Command:
    """For the commands that give a verdict."""
    junit = click.option("--junit", type=PATH, metavar="FILE", help="Also write the result as JUnit XML.")
    summary = click.option(
        "--summary", type=PATH, metavar="FILE", help="Also add the result to this Markdown file."
    )
    return summary(junit(command))


def export_options(command: Command) -> Command:
    """For the commands that always write an export."""
    for option in (
        FORCE,
        SIGN,
        click.option("--reason", metavar="TEXT", required=True, help="Why, in the trail."),
        click.option("--reviewer", metavar="NAME", required=True, help="Who answers for this, in the trail."),
        click.option(
            "-o", "--output", "folder", type=PATH, required=True, metavar="DIR", help="A new or empty folder."
        ),
    ):
        command = option(command)
    return command


def say(message: str, *, err: bool = False) -> None:
    """Print a message, with the options that it mentions as flags."""
    click.echo(AS_FLAGS(message), err=err)


def say_next_steps(split: Path) -> None:
    """The commands that go on from a split that leaks."""
    name = command_line([str(split)])
    click.echo(f"To see the leaks:   inspector {name}", err=True)
    click.echo(f"To plan a repair:   inspector repair {name} --dry-run", err=True)


def print_export(folder: Path, head: str, notes: Sequence[str]) -> None:
    click.echo(f"Head: {head}")
    say(" ".join([f"Exported to {folder}.", *notes]), err=True)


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
