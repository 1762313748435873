"""Chooses each instance's task. The instance's seed encodes the whole task, so it alone can remake it."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from random import Random
from typing import Any

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.picture_tasks.contract import (
    DEGREES,
    LABEL_FORMATS,
    LAYOUTS,
    NODE_COUNTS,
    QUERIES,
    SEED_LIMIT,
    Query,
)

# Keeps train_instances.jsonl well within the size that can be opened again.
MAX_INSTANCES = 500_000

_AXES: dict[str, Sequence[Any]] = {
    "query": tuple(QUERIES),
    "layout": LAYOUTS,
    "label format": LABEL_FORMATS,
    "degree": DEGREES,
    "node count": NODE_COUNTS,
}
_TASKS = math.prod(map(len, _AXES.values()))
_ROUND = _TASKS // len(NODE_COUNTS)


@dataclass(frozen=True)
class GenerateRequest:
    """A data set to make. What is left as None is spread evenly."""

    count: int
    seed: int
    query: str | None = None
    layout: str | None = None
    labels: str | None = None
    degree: int | None = None
    nodes: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_INSTANCES:
            raise refusal(
                "", f"A set cannot have {self.count:,} instances.", f"Ask for 1 to {MAX_INSTANCES:,}."
            )
        for (name, values), wanted in zip(_AXES.items(), self.choices, strict=True):
            if wanted is not None and wanted not in values:
                hint = f"Choose one of {', '.join(map(str, values))}."
                raise refusal("", f"No task has the {name} {quoted(str(wanted))}.", hint)

    @property
    def choices(self) -> tuple[str | int | None, ...]:
        return astuple(self)[2:]


@dataclass(frozen=True)
class Task:
    seed: int
    query: Query
    layout: str
    labels: str
    degree: int
    nodes: int

    def rng(self, purpose: str) -> Random:
        """Returns random numbers that do not depend on the answer."""
        return Random(f"{self.seed // _TASKS} {purpose}")


def instance_seed(request: GenerateRequest, index: int) -> int:
    """The seed of the instance at this place in the data set, whatever its length."""
    rng = Random(f"{request.seed} instance {index}")
    seed = rng.randrange(SEED_LIMIT // _TASKS)
    spread = [*_even_spread(request.seed, index), rng.randrange(len(NODE_COUNTS))]
    for values, wanted, free in zip(_AXES.values(), request.choices, spread, strict=True):
        seed = seed * len(values) + (free if wanted is None else values.index(wanted))
    return seed


def task_of(seed: int) -> Task:
    rest, choices = seed, []
    for values in reversed(_AXES.values()):
        rest, digit = divmod(rest, len(values))
        choices.append(values[digit])
    nodes, degree, labels, layout, query = choices
    return Task(seed, QUERIES[query], layout=layout, labels=labels, degree=degree, nodes=nodes)


def _even_spread(seed: int, index: int) -> list[int]:
    """The query, layout, label format and degree, each as a place among its values.

    The 32 pairs of query and layout, the 3 formats and the 5 degrees each repeat in a cycle. Those sizes
    share no factor, so a round of 480 holds every combination once, and a short run is nearly even too.
    Each run of five is shuffled, because an instance's index would otherwise reveal its answer.
    """
    five, within = divmod(index, len(DEGREES))
    order = Random(f"{seed} five {five}").sample(range(len(DEGREES)), len(DEGREES))
    turn = five * len(DEGREES) + order[within]
    steps = [turn + turn // len(LAYOUTS), turn, turn, turn]
    sizes = map(len, (QUERIES, LAYOUTS, LABEL_FORMATS, DEGREES))
    rng = Random(f"{seed} round {index // _ROUND}")
    return [rng.sample(range(size), size)[step % size] for step, size in zip(steps, sizes, strict=True)]
