from collections import Counter
from dataclasses import replace

import pytest

from inspector.picture_tasks.contract import DEGREES, LABEL_FORMATS, LAYOUTS, NODE_COUNTS, QUERIES
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of


def tasks(count, seed=1, **choices):
    request = GenerateRequest(count, seed, **choices)
    return [task_of(instance_seed(request, index)) for index in range(count)]


@pytest.mark.parametrize("seed", [0, -7, 2**80])
def test_each_round_holds_every_combination_once(seed):
    planned = tasks(960, seed)
    for start in (0, 480):
        assert len({(t.query, t.layout, t.labels, t.degree) for t in planned[start : start + 480]}) == 480
    assert len({task.seed for task in planned}) == 960
    assert all(0 <= task.seed < 2**53 for task in planned)
    assert {task.nodes for task in planned} == set(NODE_COUNTS)


@pytest.mark.parametrize("count", [20, 37, 100])
def test_a_short_run_is_nearly_even(count):
    for axis, values in {
        "query": QUERIES,
        "layout": LAYOUTS,
        "labels": LABEL_FORMATS,
        "degree": DEGREES,
    }.items():
        counts = Counter(getattr(task, axis) for task in tasks(count))
        assert len(counts) == len(values)
        assert max(counts.values()) - min(counts.values()) <= 2


def test_an_instances_number_does_not_tell_its_answer():
    assert {task.degree for task in tasks(400)[::5]} == set(DEGREES)


def test_an_option_fixes_its_own_choice_and_no_other():
    for free, fixed in zip(tasks(40), tasks(40, layout="shell", degree=0, nodes=5), strict=True):
        assert fixed == replace(free, seed=fixed.seed, layout="shell", degree=0, nodes=5)
