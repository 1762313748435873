"""The drawing of whatever a path holds."""

from pathlib import Path

from inspector.base.progress import Progress
from inspector.degree.dataset import open_dataset
from inspector.drawing.scene import Scene
from inspector.review.kinds.degree import data_set_folder, rendered_scene
from inspector.review.review import new_review
from inspector.review.source import DEGREE, is_export, read_source
from inspector.review.verify import read_export


def scene_of(path: Path, case: str | None, index: int | None, progress: Progress) -> tuple[Scene, list[Path]]:
    """And the inputs, which the drawing may not replace."""
    if is_export(path):
        review = read_export(path, progress)
    elif (source := read_source(path)).kind == DEGREE:
        dataset = open_dataset(path)  # a review would check every instance
        return rendered_scene(dataset, case, index), [path, *data_set_folder(dataset.pictures)]
    else:
        review = new_review(source, progress)
    return review.kind.scene(review.outcome, case, index), review.inputs
