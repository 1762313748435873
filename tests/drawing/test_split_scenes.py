import random
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

from inspector.drawing.layout import MAX_NODES, lay_out
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Labels, Lines, Marks, Radius, Scene
from inspector.drawing.svg import scene_svg
from inspector.split.component_list import ListQuery, Show, listing
from inspector.split.edits import actions
from inspector.split.scenes.component import draw_case
from inspector.split.scenes.overview import draw_overview
from tests.split.oracle import document_of, random_document, state_of


def places(scene):
    marks = [layer for layer in scene.layers if isinstance(layer, Marks) and layer.targets]
    return {
        int(case): tuple(point)
        for layer in marks
        if layer.targets.kind == "case"
        for case, point in zip(layer.targets.numbers, layer.points, strict=True)
    }


def lines(scene, **look):
    layers = [layer for layer in scene.layers if isinstance(layer, Lines)]
    return sum(len(layer.segments) for layer in layers if look.items() <= vars(layer).items())


@pytest.mark.parametrize(
    "graph", [nx.star_graph(80), nx.complete_graph(40), nx.path_graph(60), nx.complete_bipartite_graph(6, 27)]
)
def test_no_two_nodes_touch(graph):
    points = lay_out(len(graph), np.array(graph.edges))
    distances = np.hypot(*(points[:, None] - points).T) + np.eye(len(graph))
    assert distances.min() > 0.6


def test_repeats_are_one_line_and_crossing_links_have_the_accent():
    state = state_of(document_of({"x": "A B", "y": "C"}, ["A B", "B A", "B C", "C B", "C C"]))
    scene = draw_case(state, 0)
    assert (lines(scene), lines(scene, colour=Ink.WRONG)) == (2, 1)


def test_nodes_stay_put_through_every_kind_of_edit():
    state = state_of(document_of({"x": "A B C", "y": "D E"}, ["A B", "B C", "C D", "D E"]))
    first = places(draw_case(state, 0))
    for make, *arguments in (
        (actions.assign, np.array([3]), 0),
        (actions.revoke, np.array([[1, 2]])),
        (actions.declare, np.array([[0, 4]])),
        (actions.exclude, np.array([0])),
    ):
        state = state.after([make(state, *arguments)])
        assert places(draw_case(state, 2)) == first
    scene = draw_case(state, 2)
    assert lines(scene, dashed=True) == 3
    looks = [(key.shape, key.hollow) for key in scene.legend if key.shape]
    assert {"moved from here", "excluded"} <= {key.text for key in scene.legend}
    assert len(set(looks)) == len(looks)


def test_a_group_has_no_centre_among_its_members():
    evidence = [{"group": "patient 7"}] * 3
    scene = draw_case(
        state_of(document_of({"x": "B C D", "y": "A"}, ["A B", "A C", "A D"], link_evidence=evidence)), 0
    )
    assert (lines(scene), lines(scene, colour=Ink.WRONG)) == (4, 1)
    assert any("patient 7" in layer.texts for layer in scene.layers if isinstance(layer, Labels))


def test_a_large_component_is_folded_around_a_crossing_link():
    ids = [f"c{number:05}" for number in range(MAX_NODES * 4)]
    links = [f"{first} {second}" for first, second in nx.utils.pairwise(ids)]
    state = state_of(document_of({"x": " ".join(ids[:1500]), "y": " ".join(ids[1500:])}, links))
    scene = draw_case(state, 0)
    assert {1499, 1500} <= places(scene).keys()
    assert len(places(scene)) < 100
    assert lines(scene, colour=Ink.WRONG) == 1
    assert "of 2,000 cases" in scene.caption


def test_the_overview_summarises_a_dense_component():
    ids = [f"c{number}" for number in range(20)]
    links = [f"{first} {second}" for first in ids for second in ids]
    state = state_of(document_of({"x": " ".join(ids[:17]), "y": " ".join(ids[17:])}, links))
    scene = draw_overview(state, listing(state, ListQuery()))
    assert lines(scene) == 1
    assert ["17", "3"] in [layer.texts for layer in scene.layers if isinstance(layer, Labels)]


@pytest.mark.parametrize(("folds", "caption"), [(6, ""), (7, "Each card's 6 largest partitions")])
def test_the_overview_says_when_a_summary_leaves_partitions_out(folds, caption):
    ids = [f"c{number}" for number in range(42)]
    partitions = {f"fold{fold}": " ".join(ids[fold::folds]) for fold in range(folds)}
    state = state_of(document_of(partitions, [f"c0 {name}" for name in ids[1:]]))
    assert draw_overview(state, listing(state, ListQuery())).caption == caption


@pytest.mark.parametrize("seed", range(25))
def test_a_component_shows_a_crossing_exactly_when_it_is_mixed(seed):
    rng = random.Random(seed)
    state = state_of(random_document(rng))
    for _ in range(3):
        case = np.array([rng.randrange(len(state.split))])
        state = state.after([actions.assign(state, case, rng.randrange(-1, len(state.split.partitions)))])
    for case in range(len(state.split)):
        scene, graph = draw_case(state, case), state.ever_linked(np.array([case]))
        assert sorted(places(scene)) == graph.tolist()
        assert bool(lines(scene, colour=Ink.WRONG)) == state.components.mixed[graph].any()
    assert "nan" not in scene_svg(draw_overview(state, listing(state, ListQuery(Show.ALL))), 600, 400)


def test_a_dense_component_of_pictures_is_drawn_as_its_distinct_ones():
    names = [f"c{number}" for number in range(9)]
    links = [f"{one} {other}" for one in names for other in names if one < other]
    evidence = [{}] * len(links) + [{"source": "exact", "score": 1, "group": "exact: 1"}] * 2
    made = document_of({"train": " ".join(names[1:]), "test": "c0"}, [*links, "c0 c1", "c0 c2"])
    made["link_evidence"] = evidence
    assert any(isinstance(layer, Lines) for layer in draw_case(state_of(made), 0).layers)
    for case in made["cases"]:
        case["path"] = f"{case['id']}.png"
    layers = draw_case(state_of(made), 0).layers
    assert not any(isinstance(layer, Lines) for layer in layers)
    assert [len(layer.rects) for layer in layers if isinstance(layer, Boxes)] == [6, 1]
    assert sum(len(layer.points) for layer in layers if isinstance(layer, Marks)) == 9


def test_a_label_keeps_clear_of_the_lines_at_its_mark():
    mark = np.array([[0.0, 0.0]])
    downwards = Lines(np.array([[0.0, 0, 0, 1]]), Ink.LINK)
    heights = []
    for layers in [], [downwards]:
        scene = Scene((-1, -1, 1, 1), [*layers, Labels(mark, ["name"], beside=Radius(0.1))])
        text = next(
            each for each in ElementTree.fromstring(scene_svg(scene, 200, 200)).iter() if each.text == "name"
        )
        heights.append(float(text.get("y")))
    assert heights[0] > 100 > heights[1]
