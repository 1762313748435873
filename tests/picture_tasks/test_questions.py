"""The solvers against brute force, and each task's records against the solvers."""

import json
import random
from contextlib import suppress

import msgspec
import pytest

from inspector.picture_tasks.checks.run import check_instance
from inspector.picture_tasks.findings import UnusableError
from inspector.picture_tasks.questions import QUESTIONS, TASKS
from inspector.picture_tasks.records.instance import read_instance
from inspector.picture_tasks.records.schema import Row, Trace
from inspector.picture_tasks.review.scenes import Overlay, close_up, instance_scene
from tests.picture_tasks.checks.test_run import paths, put
from tests.picture_tasks.questions import (
    Puzzle,
    is_well_posed,
    posed_puzzle,
    puzzle_task,
    random_puzzle,
    solutions,
)


def instance_of(task):
    return read_instance(msgspec.convert(task.row, Row), msgspec.convert(task.trace, Trace))


def errors(task):
    task.seal()
    findings = check_instance(json.dumps(task.row).encode(), json.dumps(task.trace).encode(), None)
    return {finding.code for finding in findings if finding.severity == "error"}


def posed(name, seed=1):
    return puzzle_task(name, *posed_puzzle(name, random.Random(seed)))


def one_in_eight_quick(names):
    return [pytest.param(name, marks=[pytest.mark.slow] if n % 8 else []) for n, name in enumerate(names)]


def test_all_26_tasks_are_known():
    assert len(TASKS) == 26


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_solver_agrees_with_brute_force(name, seed):
    rng, form = random.Random(seed), QUESTIONS[name].annotation
    puzzles = [posed_puzzle(name, rng)[0], *(random_puzzle(name, rng) for _ in range(0 if seed == 1 else 30))]
    for puzzle in puzzles:
        expected, task = solutions(name, puzzle), puzzle_task(name, puzzle)
        if not is_well_posed(name, expected):
            with pytest.raises(UnusableError, match="more than one solution" if expected else "no solution"):
                instance_of(task)
            continue
        witness, order = instance_of(task).witness, list if form == "point_sequence" else sorted
        marked = (
            [puzzle.nodes[n] for n in witness.nodes]
            if "point" in form
            else [list(puzzle.edges)[n] for n in witness.edges]
        )
        assert (witness.answer, order(marked)) in [(answer, order(marks)) for answer, marks in expected], (
            puzzle
        )


@pytest.mark.parametrize("name", one_in_eight_quick(QUESTIONS))
def test_a_right_record_passes_and_a_wrong_answer_or_annotation_does_not(name):
    task = posed(name)
    assert errors(task) == set()
    wrong = task.copy()
    wrong.row["answer_gt"]["value"] += "x" if isinstance(task.row["answer_gt"]["value"], str) else 1
    assert errors(wrong) == {"answer-wrong"}
    marks = task.row["annotation_gt"]["value"]
    for changed in (
        (marks[1:], marks + marks[:1]) if "_" in QUESTIONS[name].annotation else ([n + 2 for n in marks],)
    ):
        assert errors(put(task.copy(), "row/annotation_gt/value", changed)) == {"annotation-wrong"}


def test_a_path_is_annotated_in_order():
    task = posed("longest_path_length")
    task.row["annotation_gt"]["value"].reverse()
    assert errors(task) == {"annotation-wrong"}


def test_opposite_arrows_are_allowed_only_in_the_count_of_nodes_reached():
    puzzle = Puzzle(
        dict.fromkeys("BCDEF", "red"), {("B", "C"): 1, ("C", "B"): 1, ("C", "D"): 1}, True, ("B",)
    )
    for name, solution, found in (
        ("reachable_count", (2, "CD"), set()),
        ("unique_successor_label", ("C", "C"), {"graph-invalid"}),
    ):
        task = puzzle_task(name, puzzle, solution)
        for node in task.nodes.values():
            del node["neighbors"]
        assert errors(task) == found


def test_any_of_the_largest_chordless_cycles_may_be_stored():
    name, rng = "largest_chordless_cycle_size", random.Random(1)
    puzzle = next(p for p in iter(lambda: random_puzzle(name, rng), None) if len(solutions(name, p)) > 1)
    assert [errors(puzzle_task(name, puzzle, each)) for each in solutions(name, puzzle)[:2]] == [set(), set()]


@pytest.mark.parametrize(
    ("name", "legend", "edges"),
    [
        (
            "directed_shortest_path_length",
            ["queried node", "witness edge", "witness node"],
            lambda answer: answer,
        ),
        ("unique_cycle_size", ["witness edge", "witness node"], lambda answer: answer),
        ("next_in_hamiltonian_cycle_label", ["queried node", "witness edge", "witness node"], None),
        ("largest_component_size", ["witness edge", "witness node"], None),
        ("bridge_count", ["counted edge"], lambda answer: answer),
        ("articulation_point_count", ["witness node"], lambda answer: 0),
        ("edge_text_count", ["witness edge", "witness text"], lambda answer: answer),
    ],
)
def test_the_witness_is_drawn(name, legend, edges):
    instance = instance_of(posed(name))
    assert [key.text for key in instance_scene(instance, b"picture").legend] == legend
    assert edges is None or len(instance.witness.edges) == edges(instance.answer)
    assert len(instance_scene(instance, b"picture", overlays={Overlay.COUNTED}).layers) > 1
    assert len(close_up(instance, b"picture").layers) == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", QUESTIONS)
def test_no_value_in_a_record_of_any_task_causes_a_crash(name):
    rng, sound, caught = random.Random(name), posed(name), 0
    everywhere = [*paths(sound.trace, "trace"), *(p for p in paths(sound.row, "row") if "images" not in p)]
    ends = [path for path in everywhere if path.endswith("label")]
    for _ in range(20):
        path, value = rng.choice(
            [
                (rng.choice(ends), rng.choice(list(sound.nodes))),
                (rng.choice(everywhere), rng.choice([None, "", "B", [], {}, 0, -1, 1e300])),
            ]
        )
        caught += bool(errors(task := put(sound.copy(), path, value)))
        with suppress(UnusableError, msgspec.ValidationError):
            instance_scene(instance_of(task), None, overlays=set(Overlay), predicted=())
    assert caught > 3
