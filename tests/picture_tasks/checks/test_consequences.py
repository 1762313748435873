import cmath
import math
import random
from dataclasses import replace
from itertools import pairwise, permutations

import pytest

from inspector.picture_tasks.checks.consequences import judged_flaws
from inspector.picture_tasks.checks.legibility import Flaw, find_flaws
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.graph import Style
from inspector.picture_tasks.misreadings import Misreading, rerouted, turned
from inspector.picture_tasks.questions import QUESTIONS
from tests.picture_tasks.questions import posed_puzzle, puzzle_task, solutions
from tests.picture_tasks.sketches import SPARE, asking, sketch
from tests.picture_tasks.tasks import RADIUS
from tests.picture_tasks.test_questions import instance_of, one_in_eight_quick


def judged(instance):
    return list(judged_flaws(instance, find_flaws(GraphGeometry(instance.graph))))


def severities(graph, query, *terms):
    return {finding.severity for finding in judged(asking(graph, query, *terms))}


def under(instance, misreading):
    (finding,) = judged_flaws(instance, [Flaw("edges-merge", "A flaw.", (0, 0, 1, 1), [misreading])])
    return finding


@pytest.mark.parametrize("name", one_in_eight_quick(QUESTIONS))
def test_a_missed_or_reversed_edge_is_a_warning_just_where_brute_force_gives_another_answer(name):
    puzzle, solution = posed_puzzle(name, random.Random(3))
    instance = instance_of(puzzle_task(name, puzzle, solution))
    for number, (edge, weight) in enumerate(puzzle.edges.items()):
        rest = {other: value for other, value in puzzle.edges.items() if other != edge}
        answers = {answer for answer, _ in solutions(name, replace(puzzle, edges=rest))}
        assert (under(instance, Misreading((number,))).severity == "warning") == (answers != {solution[0]})
        if puzzle.directed:
            answers = {
                each for each, _ in solutions(name, replace(puzzle, edges=rest | {edge[::-1]: weight}))
            }
            finding = under(instance, turned(instance.graph, [number]))
            assert (finding.severity == "warning") == bool(answers - {solution[0]})


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_every_question_is_answered_for_a_picture_of_nodes_in_a_heap(name):
    rng = random.Random(name)
    puzzle, solution = posed_puzzle(name, rng)
    task = puzzle_task(name, puzzle, solution)
    for node in task.nodes.values():
        x, y = rng.randrange(120), rng.randrange(120)
        node.update(center_px=[x, y], bbox_xyxy=[x - 25, y - 25, x + 25, y + 25])
    assert any(finding.misreading for finding in judged(instance_of(task)))


def test_the_message_names_the_misreading_and_the_answer_that_follows():
    graph = sketch({"A": 100 + 300j, "B": 300 + 305j, "C": 500 + 300j, **SPARE}, ["AC", "XY"])
    (finding,) = judged(asking(graph, "largest_component_size"))
    assert finding.message.endswith("If A–C is read as A–B and B–C, the answer is 3, not 2.")
    assert finding.misreading == rerouted(graph, (0, 0, 1), (0, 1, 2))


def test_a_note_says_whether_the_annotation_would_change():
    graph = sketch({"A": 100 + 300j, "B": 300 + 305j, "C": 500 + 300j, **SPARE}, ["AC", "XY"])
    (near,), (far,) = (judged(asking(graph, "undirected_named_node_degree_value", node)) for node in "AX")
    assert (near.severity, far.severity) == ("note", "note")
    assert ("annotation changes" in near.message, "annotation changes" in far.message) == (True, False)


def test_nodes_that_overlap_in_another_component_do_not_matter():
    graph = sketch({"A": 100 + 300j, "B": 140 + 300j, "C": 500 + 300j, **SPARE}, ["AB", "BC", "XY"])
    assert severities(graph, "same_component_count", "X") == {"note"}
    assert "warning" in severities(graph, "same_component_count", "C")


def test_lines_that_merge_at_a_node_mislead_a_count_but_not_a_path():
    graph = sketch({"A": -400 + 300j, "B": 900 + 270j, "C": 900 + 330j}, ["AB", "AC"])
    merges = [flaw for flaw in find_flaws(GraphGeometry(graph)) if flaw.code == "edges-merge"]
    counting, following = (
        asking(graph, "undirected_max_degree_value"),
        asking(graph, "largest_component_size"),
    )
    assert [finding.severity for finding in judged_flaws(counting, merges)] == ["warning"]
    assert [finding.severity for finding in judged_flaws(following, merges)] == ["note"]


def test_a_shared_arrowhead_misleads_a_count_but_not_a_reader_who_follows_the_line():
    graph = sketch({"A": 100 + 300j, "B": 500 + 270j, "C": 500 + 330j}, ["BA", "AC"], directed=True)
    assert severities(graph, "directed_named_node_out_degree_value", "A") == {"warning"}
    assert severities(graph, "reachable_count", "B") == {"note"}
    merged = sketch({"A": 100 + 300j, "B": 500 + 288j, "C": 560 + 312j}, ["BA", "AC"], directed=True)
    assert "warning" in severities(merged, "reachable_count", "B")


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("heading", [0, 50, 200])
@pytest.mark.parametrize(("gap", "expected"), [(-1.5, {"warning"}), (0.5, {"warning"}), (1.5, set())])
def test_a_line_that_leaves_within_a_pixel_of_an_arrowhead_misleads_a_count(side, heading, gap, expected):
    style, way = Style(), cmath.rect(200, math.radians(heading))
    barb = complex(RADIUS + style.arrow_length_px, style.arrow_half_width_px)
    angle = cmath.phase(barb) + math.asin((style.edge_width_px / 2 + gap) / abs(barb))
    centers = {"A": 0, "B": way, "C": way * cmath.rect(1, side * angle)}
    graph = sketch({label: 300 + 240j + at for label, at in centers.items()}, ["BA", "AC"], directed=True)
    assert severities(graph, "directed_named_node_out_degree_value", "A") - {"note"} == expected
    assert severities(graph, "directed_named_node_in_degree_value", "A") - {"note"} == expected
    assert "warning" not in severities(graph, "reachable_count", "B")


@pytest.mark.parametrize(("length", "expected"), [(3, {"warning"}), (6, {"warning"}), (10, set())])
def test_an_edge_that_is_a_mere_speck_can_be_missed(length, expected):
    graph = sketch({"A": 100 + 300j, "B": 100 + 2 * RADIUS + length + 300j, **SPARE}, ["AB", "XY"])
    assert severities(graph, "same_component_count", "A") == expected
    assert "warning" not in severities(graph, "same_component_count", "X")


@pytest.mark.parametrize(("length", "expected"), [(13, {"warning"}), (25, set())])
def test_an_arrow_that_is_only_a_head_can_be_reversed(length, expected):
    graph = sketch({"A": 100 + 300j, "B": 100 + 2 * RADIUS + length + 300j, **SPARE}, ["AB"], directed=True)
    assert severities(graph, "directed_named_node_out_degree_value", "A") - {"note"} == expected


@pytest.mark.parametrize(("gap", "is_warned"), [(8, True), (20, False)])
def test_an_edge_that_runs_through_another_nodes_arrowhead_can_seem_to_end_there(gap, is_warned):
    line = 300 - RADIUS - gap
    centers = {"A": complex(60, line), "B": complex(540, line), "C": 300 + 60j, "D": 300 + 300j}
    graph = sketch(centers, ["AB", "CD"], directed=True)
    assert ("warning" in severities(graph, "reachable_count", "A")) == is_warned


CROSSING = {"A": 100 + 240j, "B": 500 + 240j, "C": 300 + 60j, "D": 300 + 420j}


def crossing(first, second, values=("lane", "path")):
    """Two edges that cross at (300, 240), with their texts at these places, and a third edge."""
    texts = {"AB": (values[0], first), "CD": (values[1], second), "AC": (values[0], 160 + 140j)}
    return sketch(CROSSING, list(texts), texts=texts)


def test_a_text_that_lies_as_near_another_edge_can_be_given_to_it():
    graph = crossing(325 + 225j, 325 + 330j)
    (finding,) = judged(asking(graph, "edge_between_nodes_label", "C", "D"))
    assert (finding.code, finding.severity) == ("text-ambiguous", "warning")
    assert finding.message.endswith('the answer is "lane", not "path".')
    assert severities(graph, "edge_between_nodes_label", "A", "B") == {"note"}
    assert severities(graph, "edge_text_count", "lane") == {"note"}
    assert severities(crossing(400 + 225j, 325 + 330j), "edge_between_nodes_label", "C", "D") == set()


@pytest.mark.parametrize(("gap", "is_warned"), [(0, True), (6, False)])
def test_a_text_that_touches_another_edge_can_be_given_to_it_even_near_its_end(gap, is_warned):
    centers = {"A": 40 + 240j, "B": 560 + 240j, "C": 490 + 60j, "D": 490 + 420j}
    texts = {"AB": ("lane", 250 + 225j), "CD": ("path", complex(515, 230 - gap))}
    graph = sketch(centers, list(texts), texts=texts)
    assert ("warning" in severities(graph, "edge_between_nodes_label", "A", "B")) == is_warned


def test_weights_that_can_be_swapped_matter_only_if_the_tree_then_weighs_more_or_less():
    texts = {"AB": (2, 325 + 225j), "CD": (9, 275 + 255j), "AC": (1, 160 + 140j)}
    assert severities(sketch(CROSSING, list(texts), texts=texts), "mst_weight") == {"note"}
    texts |= {"AD": (3, 160 + 340j)}
    assert "warning" in severities(sketch(CROSSING, list(texts), texts=texts), "mst_weight")


def test_a_picture_with_too_many_misreadings_to_try_gets_warnings():
    centers = {label: complex(30 + 54 * k, 240) for k, label in enumerate("ABCDEFGHIJK")}
    graph = sketch(centers | SPARE, ["".join(pair) for pair in pairwise(centers)])
    flaws = [Flaw("edges-merge", "", (0, 0, 1, 1), [Misreading(each)]) for each in permutations(range(10), 3)]
    findings = list(judged_flaws(asking(graph, "undirected_named_node_degree_value", "X"), flaws))
    assert (findings[0].severity, findings[-1].severity) == ("note", "warning")
