"""A whole data set, written as it is made."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path

import zstandard

from inspector.base.output import staged_folder
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.degree.contract import ROWS_FILE, TRACES_FOLDER
from inspector.degree.generate.make import Made, make_instance
from inspector.degree.generate.plan import GenerateRequest
from inspector.degree.generate.record import picture_path, shard_name
from inspector.degree.indexes import BUILD_REPORT_FILE, CURRICULUM_FILE, Indexer


def generate_dataset(
    request: GenerateRequest,
    folder: Path,
    workers: int | None = None,
    progress: Progress = silent,
    *,
    force: bool = False,
) -> None:
    """Fill a new or empty folder, whole or not at all. The bytes do not depend on `workers`."""
    with staged_folder(folder, force=force) as staging:
        fill_dataset(request, staging, workers, progress)


def fill_dataset(request: GenerateRequest, staging: Path, workers: int | None, progress: Progress) -> None:
    """The work of `generate_dataset`, for a caller that stages the folder itself."""
    workers = min(workers or workers_for(request.count), request.count)
    with closing(map_in_order(partial(make_instance, request), range(request.count), workers)) as instances:
        progress("Starting")
        for done in store(instances, staging):
            progress(f"Made {done:,} of {request.count:,} instances", done / request.count)


def store(instances: Iterator[Made], folder: Path) -> Iterator[int]:
    """Yield how many are stored after each one."""
    (folder / TRACES_FOLDER).mkdir()
    (folder / picture_path(0)).parent.mkdir(parents=True)
    indexer = Indexer()
    with (folder / ROWS_FILE).open("wb") as rows, (folder / CURRICULUM_FILE).open("wb") as curriculum:
        for name, members in groupby(enumerate(instances), lambda numbered: shard_name(numbered[0])):
            with zstandard.open(folder / TRACES_FOLDER / name, "wb") as shard:
                for index, made in members:
                    (folder / picture_path(index)).write_bytes(made.png)
                    rows.write(made.row + b"\n")
                    curriculum.write(indexer.entry(made.row) + b"\n")
                    shard.write(made.trace + b"\n")
                    yield index + 1
    (folder / BUILD_REPORT_FILE).write_bytes(indexer.build_report() + b"\n")
