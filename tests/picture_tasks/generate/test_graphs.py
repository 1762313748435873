"""What holds of the graphs by construction, before any check has turned one down."""

import math
from itertools import product
from random import Random

import numpy as np
import pytest

from inspector.picture_tasks.checks.legibility import find_flaws
from inspector.picture_tasks.contract import DEGREES, LAYOUTS, NODE_COUNTS, QUERIES
from inspector.picture_tasks.generate.degree_graph import DegreeGraph
from inspector.picture_tasks.generate.layouts import TRANSFORMS, arrange
from inspector.picture_tasks.generate.make import drafts
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.generate.record import complexity, crossings
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.graph import Edge, Node, Style


def draft(index, **choices):
    task = task_of(instance_seed(GenerateRequest(1, 11, **choices), index))
    return task, *next(drafts(task))


@pytest.fixture(scope="module")
def sample():
    return [draft(index) for index in range(480)]


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_request_is_realised_and_only_the_queried_nodes_edges_tell_the_answer(layout):
    for index, (query, nodes) in enumerate(product(QUERIES, NODE_COUNTS)):
        seen = set()
        for degree in DEGREES:
            _, look, graph = draft(index, layout=layout, query=query, nodes=nodes, degree=degree)
            assert (graph.answer, len(graph.nodes)) == (degree, nodes)
            seen.add((look, graph.nodes, graph.queried, len(graph.edges)))
        assert len(seen) == 1


@pytest.mark.slow
def test_graphs_are_simple_and_readable_before_they_are_checked(sample):
    for _, look, graph in sample:
        pairs = {frozenset((edge.source, edge.target)) for edge in graph.edges}
        assert len(pairs) == len(graph.edges)
        assert all(len(pair) == 2 for pair in pairs)
        assert any(edge.control for edge in graph.edges) == (look.routing == "mixed_arc")
        assert find_flaws(GraphGeometry(graph)) == []


@pytest.mark.slow
def test_graphs_are_not_trivial(sample):
    counts = [len(graph.edges) for *_, graph in sample]
    assert min(counts) == 5
    assert 22 <= max(counts) <= 25
    assert sum(crossings(GraphGeometry(graph)) > 0 for *_, graph in sample) > len(sample) / 3


def test_no_other_edge_comes_near_the_queried_node(sample):
    for *_, graph in sample:
        figure = GraphGeometry(graph)
        others = figure.edges[(figure.sources != graph.queried) & (figure.targets != graph.queried)]
        points = figure.point(others[:, None], np.linspace(0, 1, 100))
        assert figure.gap_to_glyph(np.array(graph.queried), points).min() > 28


def test_the_wrong_kind_of_degree_gives_a_wrong_answer_wherever_it_can(sample):
    for task, _, graph in sample:
        entering = sum(edge.target == graph.queried for edge in graph.edges)
        leaving = sum(edge.source == graph.queried for edge in graph.edges)
        unavoidable = task.degree < 2 if graph.mode == "total_degree" else (task.nodes, task.degree) == (5, 4)
        if graph.directed and not unavoidable:
            assert [entering, leaving, entering + leaving].count(task.degree) == 1


def arranged(layout, count, transform="identity"):
    return np.array(arrange(layout, transform, Random(count), count=count, box=700 + 500j, slack=0).points)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_stays_in_its_box_under_every_transform(layout):
    for count, transform in product(NODE_COUNTS, TRANSFORMS):
        points = arranged(layout, count, transform)
        assert max(np.abs(points.real).max() / 350, np.abs(points.imag).max() / 250) == pytest.approx(1)


@pytest.mark.parametrize("count", NODE_COUNTS)
def test_layouts_have_their_own_form(count):
    ring = arranged("circular", count)
    assert np.ptp(np.abs(ring - ring.mean())) < 1e-6
    assert 2 <= len(set(arranged("layered", count).real.round())) <= 4
    assert (np.diff(np.sort(arranged("grid_jitter", count).real)) > 40).sum() <= 3
    spine = arranged("path_spine", count)
    assert (np.abs(spine.imag - spine[0].imag) < 25).sum() > count / 2


def test_complexity_follows_its_definition():
    angles = [math.tau * corner / 5 for corner in range(5)]
    centers = [(300 + 200 * math.cos(angle), 300 + 200 * math.sin(angle)) for angle in angles]
    nodes = tuple(Node(str(x), (x, y), (x - 20, y - 20, x + 20, y + 20)) for x, y in centers)
    star = (*(Edge(corner, (corner + 2) % 5) for corner in range(5)), Edge(1, 0))
    graph = DegreeGraph(nodes, star, True, Style(), (600, 600), (0, 0, 600, 600), queried=0, mode="in_degree")
    figure = GraphGeometry(graph)
    assert crossings(figure) == 5
    assert complexity(graph) == pytest.approx(
        {
            "topology_reasoning": 0.75,
            "visual_scan": 1 / 25,
            "ambiguity": (1 / 3 + 1) / 2,
            "clutter": (0.6 + 5 / 6) / 2,
        },
        abs=0.001,
    )
