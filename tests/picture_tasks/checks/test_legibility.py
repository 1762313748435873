import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inspector.picture_tasks.geometry import GLYPHS, GraphGeometry
from inspector.picture_tasks.graph import Edge, Graph, Node, Style
from tests.picture_tasks.tasks import RING, make_task

SPARE = {"X": 60 + 60j, "Y": 540 + 60j}
# Each flaw is at node A, and has nothing to do with node X.
FLAWS = {
    "edges-merge": {"edges": [("A", "D"), ("A", "C", 200 + 240j)]},
    "arrowhead-hidden": {
        "edges": [("B", "A")],
        "centers": {"A": 300 + 300j, "B": 400 + 400j, "C": 60 + 400j},
        "shape": "rounded_square",
    },
    "arrowheads-overlap": {
        "edges": [("B", "A"), ("C", "A")],
        "centers": {"A": 100 + 300j, "B": 500 + 255j, "C": 500 + 345j},
    },
    "arrowhead-shared": {
        "edges": [("B", "A"), ("A", "C")],
        "centers": {"A": 100 + 300j, "B": 500 + 265j, "C": 500 + 335j},
    },
    "edge-through-node": {
        "edges": [("B", "C")],
        "centers": {"A": 300 + 310j, "B": 100 + 300j, "C": 500 + 300j},
    },
    "node-clipped": {"edges": [], "centers": {**RING, "A": 590 + 240j}},
    "nodes-overlap": {"edges": [], "centers": {**RING, "A": RING["B"] + 44}},
}


@pytest.mark.parametrize("code", FLAWS)
@pytest.mark.parametrize(("queried", "severity"), [("A", "warning"), ("X", "note")])
def test_a_flaw_is_a_warning_at_the_question_and_a_note_elsewhere(code, queried, severity):
    options = {**FLAWS[code], "centers": {**FLAWS[code].get("centers", RING), **SPARE}}
    findings = make_task(**options, queried=queried).findings()
    assert {finding.severity for finding in findings} == {severity}
    assert next(finding for finding in findings if finding.code == code).place is not None


def test_an_edge_of_the_queried_node_through_another_node_is_a_warning():
    options = FLAWS["edge-through-node"]
    task = make_task(options["edges"], {**options["centers"], **SPARE}, queried="B")
    assert task.found() == {("warning", "edge-through-node")}


def test_an_arc_is_followed_around_a_node_and_into_one():
    centers = {"A": 300 + 300j, "B": 100 + 300j, "C": 500 + 300j, **SPARE}
    assert make_task([("B", "C", 300 + 160j)], centers).found() == set()
    through = make_task([("B", "C", 300 + 160j)], {**centers, "A": 300 + 230j})
    assert through.found() == {("warning", "edge-through-node")}


@pytest.mark.parametrize(
    ("shape", "touches"), [("circle", False), ("hexagon", False), ("rounded_square", True)]
)
def test_a_glyph_has_its_own_outline(shape, touches):
    centers = {"A": 321 + 321j, "B": 200 + 400j, "C": 400 + 200j, **SPARE}
    assert (
        ("warning", "edge-through-node") in make_task([("B", "C")], centers, shape=shape).found()
    ) == touches


def one_edge(control=None, **style):
    nodes = Node("A", (100, 100), (20, 20, 180, 180)), Node("B", (500, 400), (420, 320, 580, 480))
    return GraphGeometry(
        Graph(nodes, (Edge(0, 1, control),), True, Style(**style), (600, 500), (0, 0, 600, 500))
    )


@pytest.mark.parametrize("shape", GLYPHS)
def test_outlines_agree_with_what_pillow_draws(shape):
    picture = Image.new("1", (200, 200))
    if shape == "hexagon":
        ImageDraw.Draw(picture).regular_polygon((100, 100, 80), 6, 30, 1)
    else:
        ImageDraw.Draw(picture).rounded_rectangle((20, 20, 180, 180), 80 if shape == "circle" else 28, 1)
    y, x = np.mgrid[:200, :200]
    gaps = one_edge(node_shape_variant=shape).gap_to_glyph(np.array(0), x + 1j * y)
    assert np.asarray(picture)[gaps < -1.5].all()
    assert not np.asarray(picture)[gaps > 1.5].any()


def test_an_arrow_ends_half_a_box_from_the_centre_unless_it_is_declared_to_meet_the_outline():
    assert abs(
        one_edge(node_shape_variant="rounded_square").arrowheads[0, 0] - (500 + 400j)
    ) == pytest.approx(80)
    figure = one_edge((400, 150), node_shape_variant="rounded_square", edges_meet_outline=True)
    assert figure.gap_to_glyph(np.array(1), figure.arrowheads[0, 0]) == pytest.approx(0, abs=0.05)


def test_distance_to_an_arc_agrees_with_dense_sampling():
    rng = random.Random(2)
    for _ in range(200):
        figure = one_edge((rng.uniform(200, 400), rng.uniform(150, 350)))
        curve = figure.point(np.array(0), np.linspace(0, 1, 5000))
        point = rng.choice(curve) + complex(rng.uniform(-8, 8), rng.uniform(-8, 8))
        assert figure.distance_to_edge(np.array(0), point) == pytest.approx(abs(curve - point).min(), abs=0.3)
