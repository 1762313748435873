"""`inspector score`."""

from pathlib import Path

import click

from inspector.base.options import all_options, filled
from inspector.cli.options import with_options
from inspector.cli.terminal import PATH, print_json, progress_bar, say
from inspector.review.options import ScoreOptions


@click.command("score")
@click.argument("dataset", type=PATH)
@click.argument("predictions", type=PATH)
@with_options(all_options(ScoreOptions))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
def command(dataset: Path, predictions: Path, as_json: bool, **options: str | None) -> None:
    """Score a model with and without a split's leaks, or on picture tasks.

    For a split or its export, PREDICTIONS is a table with an id and a predicted label or a number. It exits
    with 1 when an id is missing, unknown or repeated.

    For picture tasks it is JSON Lines. Each line has "instance_id", and either "answer" and "annotation", or
    the model's raw text as "response".
    """
    from inspector.review.scoring import score_path  # slow to load, and --help needs none of it

    with progress_bar() as progress:
        report = score_path(dataset, predictions, filled(ScoreOptions, options), progress)
    if as_json:
        print_json(report.json)
        for note in report.notes:
            say(note, err=True)
    else:
        say("\n".join(report.lines))
    for warning in report.warnings:
        say(f"Warning: {warning}", err=True)
    raise click.exceptions.Exit(0 if report.is_complete else 1)
