"""A model's score on whatever a path holds."""

from pathlib import Path

from inspector.base.progress import Progress, silent
from inspector.review.kind import ScoreReport, kind_named
from inspector.review.options import ScoreOptions
from inspector.review.source import is_export, read_source
from inspector.review.verify import read_export


def score_path(
    path: Path, predictions: object, options: ScoreOptions, progress: Progress = silent
) -> ScoreReport:
    """`path` is a file of any kind, or an export. The predictions are a path or a frame."""
    if is_export(path):
        review = read_export(path, progress)
        return review.kind.score(review.outcome, predictions, options)
    source = read_source(path)
    return kind_named(source.kind).score_source(source, predictions, options, progress)
