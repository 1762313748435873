"""`inspector score`."""

from pathlib import Path

import click

from inspector.cli.terminal import PATH, print_json, progress_bar


@click.command("score")
@click.argument("dataset", type=PATH)
@click.argument("predictions", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
def command(dataset: Path, predictions: Path, as_json: bool) -> None:
    """Score a model's answers to degree tasks.

    PREDICTIONS is JSON Lines. Each line has "instance_id", and either "answer" and "annotation", or the
    model's raw text as "response".
    """
    from inspector.degree.check import check_dataset
    from inspector.degree.dataset import open_dataset
    from inspector.degree.score import read_predictions, score

    opened, predicted = open_dataset(dataset), read_predictions(predictions)
    with progress_bar() as progress:
        scores = score(check_dataset(opened, progress), predicted)
    if as_json:
        print_json(scores.json())
    else:
        click.echo("\n".join(scores.lines()))
