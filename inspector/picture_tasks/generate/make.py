"""Makes each instance from its seed, checks it, and writes it into the data set."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path

import zstandard
from PIL import Image

from inspector.base.errors import refusal
from inspector.base.output import staged_folder
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.picture_tasks.checks.run import check_instance
from inspector.picture_tasks.contract import ROWS_FILE, TRACES_FOLDER
from inspector.picture_tasks.generate.degree_graph import DegreeGraph
from inspector.picture_tasks.generate.fonts import FONTS
from inspector.picture_tasks.generate.look import Look, choose_look
from inspector.picture_tasks.generate.paint import encode_png, paint
from inspector.picture_tasks.generate.placement import graph_for_answer, placements
from inspector.picture_tasks.generate.plan import GenerateRequest, Task, instance_seed, task_of
from inspector.picture_tasks.generate.record import picture_path, shard_name, write_records
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.records.dataset import BUILD_REPORT_FILE, CURRICULUM_FILE, Indexer

_MAX_DRAFTS = 20


@dataclass(frozen=True)
class GeneratedInstance:
    row: bytes
    trace: bytes
    png: bytes
    graph: DegreeGraph


def drafts(task: Task) -> Iterator[tuple[Look, DegreeGraph]]:
    """Candidate graphs for the task. They are built to be readable, but are not yet checked."""
    rng = task.rng("look")
    look = choose_look(rng, task.labels, task.nodes)
    for placement in placements(task.rng("stage"), task.query, task.layout, look):
        yield look, graph_for_answer(task.rng("edges"), task, look, placement)
        # New positions would not help a draft that is turned down for a label.
        look = replace(look, font=rng.choice(FONTS))


def make_instance(request: GenerateRequest, index: int) -> GeneratedInstance:
    """The first draft on which the checks find nothing at all."""
    task = task_of(instance_seed(request, index))
    for look, graph in islice(drafts(task), _MAX_DRAFTS):
        figure = GraphGeometry(graph)
        pixels = paint(figure, look)
        png = encode_png(pixels)
        row, trace = write_records(index, task, look, graph, png)
        if not check_instance(row, trace, Image.fromarray(pixels)):
            return GeneratedInstance(row, trace, png, graph)
    raise refusal("", "No readable picture was found.", "Try another seed.", place=f"instance {index}")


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


def store(instances: Iterator[GeneratedInstance], folder: Path) -> Iterator[int]:
    """Writes the instances, and yields the number written so far after each."""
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
