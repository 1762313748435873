import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inspector.picture_tasks.geometry import GLYPHS, GraphGeometry
from inspector.picture_tasks.graph import Edge, Graph, Node, Style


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
