"""The `inspector` command. A command's module is imported only when it runs, to keep start-up light."""

import gc
import importlib
import io
import multiprocessing
import os
import sys

import click

from inspector.base.errors import InputError
from inspector.base.version import VERSION

_COMMANDS = {
    "check": "check",
    "import": "import_",
    "explain": "explain",
    "repair": "repair",
    "verify": "verify",
    "render": "render",
    "generate": "generate",
    "score": "score",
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
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
        except MemoryError:
            click.echo("There is not enough memory for this input. Free some, or divide the input.", err=True)
        raise click.exceptions.Exit(2)


@click.group(
    "inspector",
    cls=_Commands,
    subcommand_metavar="[PATH] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="Graph Inspector")
def inspector() -> None:
    """Find, explain and repair what is wrong in splits, evaluation chains and degree tasks.

    With a PATH, or with nothing, it opens the window.

    Exit codes: 0 clean or done, 1 findings, 2 unusable input or usage.
    """


def main() -> None:
    multiprocessing.freeze_support()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ids can hold what the console cannot
    try:
        inspector(prog_name="inspector")
    finally:
        gc.freeze()  # spares the last collection, which takes a tenth of a short run
