"""The `inspector` command. A command's module is imported only when it runs, to keep start-up light."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from inspector.base import VERSION, processes
from inspector.base.errors import InputError, NoPlanError

_COMMANDS = {
    "check": "check",
    "import": "import_",
    "scan": "scan",
    "split": "split",
    "explain": "explain",
    "repair": "repair",
    "verify": "verify",
    "approve": "approve",
    "merge": "merge",
    "apply": "apply",
    "render": "render",
    "generate": "generate",
    "score": "score",
    "models": "models",
}
_WINDOW = "window"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        module = importlib.import_module(f"inspector.cli.{_COMMANDS.get(cmd_name, _WINDOW)}")
        command: click.Command = module.command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or not (args[0] in _COMMANDS or args[0].startswith("-")):
            args = [_WINDOW, *args]
        with _explained_errors():  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _explained_errors():
            try:
                return super().invoke(ctx)
            except NoPlanError as error:
                click.echo(str(error))
                raise click.exceptions.Exit(1) from error


@contextmanager
def _explained_errors() -> Iterator[None]:
    """Left to click, a closed pipe would exit with 1, which means a finding."""
    try:
        yield
        return
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory for this input. Free some, or divide the input."
    except OSError as error:
        where = f"{error.filename}: It cannot be used" if error.filename else "The output cannot be written"
        message = f"{where}: {error.strerror or error}."
    with suppress(OSError):  # stderr may lead to the same place
        click.echo(message, err=True)
    raise click.exceptions.Exit(2)


@click.group(
    "inspector",
    cls=_Commands,
    subcommand_metavar="[PATH] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="Graph Inspector")
def inspector() -> None:
    """Find, explain and repair what is wrong in splits, evaluation chains and picture tasks.

    With a PATH, or with nothing, it opens the window.

    Exit codes: 0 clean or done, 1 findings, 2 unusable input or usage, 3 inconclusive.
    """


def main() -> None:
    if sys.argv[1:] == [processes.WORKER_FLAG]:
        processes.serve()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ids can hold what the console cannot
    try:
        # On Windows click would expand *, ~ and %NAME% in every argument, ids and column names included.
        inspector(prog_name="inspector", windows_expand_args=False)
    finally:
        _drop_unwritable_output()
        gc.freeze()  # spares the last collection, which takes a tenth of a short run


def _drop_unwritable_output() -> None:
    """Python flushes once more as it exits, and a failure then would turn the exit code into 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
