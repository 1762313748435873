"""One instance, from its seed to its checked bytes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from PIL import Image

from inspector.base.errors import refusal
from inspector.degree.checks.single import check_instance
from inspector.degree.generate.edges import realise
from inspector.degree.generate.look import Look, choose_look
from inspector.degree.generate.paint import paint
from inspector.degree.generate.plan import GenerateRequest, Task, instance_seed, task_of
from inspector.degree.generate.png import encode_png
from inspector.degree.generate.record import write_records
from inspector.degree.generate.stage import stages
from inspector.degree.geometry import GraphGeometry
from inspector.degree.graph import Graph

_MOST_DRAFTS = 20


@dataclass(frozen=True)
class Made:
    row: bytes
    trace: bytes
    png: bytes
    graph: Graph


def drafts(task: Task) -> Iterator[tuple[Look, Graph]]:
    """Graphs that realise the task and are built to be readable, but are not yet checked."""
    look = choose_look(task.chance("look"), task.labels, task.nodes)
    for stage in stages(task.chance("stage"), task.query, task.layout, look):
        yield look, realise(task.chance("edges"), task, look, stage)


def make_instance(request: GenerateRequest, index: int) -> Made:
    """The first draft on which the checks find nothing at all."""
    task = task_of(instance_seed(request, index))
    for look, graph in islice(drafts(task), _MOST_DRAFTS):
        figure = GraphGeometry(graph)
        pixels = paint(figure, look)
        png = encode_png(pixels)
        row, trace = write_records(index, task, look, figure, png)
        if not check_instance(row, trace, Image.fromarray(pixels)):
            return Made(row, trace, png, graph)
    raise refusal("", "No readable picture was found.", "Try another seed.", place=f"instance {index}")
