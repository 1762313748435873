"""`inspector score`."""

from pathlib import Path

import click

from inspector.base.errors import refusal
from inspector.cli.terminal import PATH, print_json, progress_bar, say, score_options
from inspector.kinds import PICTURE_TASKS, SPLIT
from inspector.review.source import is_export, read_source


@click.command("score")
@click.argument("dataset", type=PATH)
@click.argument("predictions", type=PATH)
@score_options
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
def command(dataset: Path, predictions: Path, as_json: bool, **options: str | None) -> None:
    """Score a model with and without a split's leaks, or on picture tasks.

    For a split or its export, PREDICTIONS is a table with an id and a predicted label or a number. It exits
    with 1 when an id is missing, unknown or repeated.

    For picture tasks it is JSON Lines. Each line has "instance_id", and either "answer" and "annotation", or
    the model's raw text as "response".
    """
    from inspector.review.review import new_review
    from inspector.review.verify import read_export
    from inspector.split.scoring.predictions import ScoreOptions, read_predictions
    from inspector.split.scoring.score import leak_score

    source = None if is_export(dataset) else read_source(dataset)
    if source is not None and source.kind == PICTURE_TASKS.name:
        if given := [name for name, value in options.items() if value is not None]:
            raise refusal(dataset, f"--{given[0]} does not apply to picture tasks.", "Leave it out.")
        _score_picture_tasks(dataset, predictions, as_json)
        return
    with progress_bar() as progress:
        review = read_export(dataset, progress) if source is None else new_review(source, progress)
        if review.kind.name != SPLIT.name:
            hint = "Give a split, its export, or a folder of picture tasks such as an export's dataset."
            raise refusal(dataset, "Cannot be scored.", hint)
        score = leak_score(
            review.state, read_predictions(review.state.split, predictions, ScoreOptions(**options))
        )
    if as_json:
        print_json(score.json())
        for note in score.predictions.notes:
            say(note, err=True)
    else:
        say("\n".join(score.lines()))
    for warning in score.warnings:
        say(f"Warning: {warning}", err=True)
    raise click.exceptions.Exit(1 if score.predictions.faults else 0)


def _score_picture_tasks(dataset: Path, predictions: Path, as_json: bool) -> None:
    from inspector.picture_tasks.check import check_dataset
    from inspector.picture_tasks.records.dataset import open_dataset
    from inspector.picture_tasks.score import read_predictions, score

    opened, predicted = open_dataset(dataset), read_predictions(predictions)
    with progress_bar() as progress:
        scores = score(check_dataset(opened, progress), predicted)
    if as_json:
        print_json(scores.json())
    else:
        say("\n".join(scores.lines()))
