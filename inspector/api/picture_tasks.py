"""Generating picture tasks."""

from pathlib import Path

from inspector.api.edge import PathLike, public
from inspector.picture_tasks.generate.make import generate_dataset
from inspector.picture_tasks.generate.plan import GenerateRequest


@public()
def generate(
    folder: PathLike,
    *,
    count: int,
    seed: int,
    query: str | None = None,
    layout: str | None = None,
    labels: str | None = None,
    degree: int | None = None,
    nodes: int | None = None,
    workers: int = 1,
    force: bool = False,
) -> None:
    """Write degree tasks as `inspector generate` does. Raises InputError."""
    generate_dataset(
        GenerateRequest(count, seed, query, layout, labels, degree, nodes),
        Path(folder),
        max(workers, 1),
        force=force,
    )
