"""`inspector generate`."""

from pathlib import Path
from typing import Any

import click

from inspector.base.words import counted
from inspector.cli.terminal import FORCE, PATH, progress_bar, say
from inspector.picture_tasks.contract import LABEL_FORMATS, LAYOUTS, QUERIES
from inspector.picture_tasks.generate.plan import GenerateRequest


@click.command("generate", short_help="Write a data set of degree tasks.")
@click.option("--count", type=int, required=True, metavar="N", help="How many instances to make.")
@click.option("--seed", type=int, required=True, metavar="S", help="The same seed gives the same bytes.")
@click.option(
    "-o", "--output", "folder", type=PATH, required=True, metavar="DIR", help="A new or empty folder."
)
@FORCE
@click.option("--query", metavar="ID", help=f"One of {', '.join(QUERIES)}.")
@click.option("--layout", metavar="NAME", help=f"One of {', '.join(LAYOUTS)}.")
@click.option("--labels", metavar="FORMAT", help=f"One of {', '.join(LABEL_FORMATS)}.")
@click.option("--degree", type=int, metavar="D", help="The answer, from 0 to 4.")
@click.option("--nodes", type=int, metavar="N", help="Nodes in each graph, from 5 to 10.")
@click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes. By default, up to one a core."
)
def command(folder: Path, force: bool, workers: int | None, **choices: Any) -> None:
    """Write a data set of degree tasks, each of which passes every check.

    What an option does not fix is spread evenly.
    """
    request = GenerateRequest(**choices)
    # Not at the top, since `inspector --help` imports every command.
    from inspector.picture_tasks.generate.make import generate_dataset

    with progress_bar() as progress:
        generate_dataset(request, folder, workers, progress, force=force)
    say(f"Wrote {counted(request.count, 'instance')} to {folder}.", err=True)
