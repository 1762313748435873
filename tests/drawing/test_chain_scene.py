import json
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from inspector.base.folders import RESOURCES
from inspector.chains.scenes.forest import build_forest
from inspector.chains.scenes.scene import FOLD, NAME, ROW, draw_chains
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Boxes, Labels, Lines
from inspector.drawing.svg import scene_svg
from tests.chains.oracle import SHAPES, random_rows, shape, state_of


def drawn(rows, name=None):
    state = state_of(rows)
    return draw_chains(build_forest(state.resolution), name and state.chains.nodes_of([name])[name])


def boxes(drawing, *kinds):
    layers = [layer for layer in drawing.scene.layers if isinstance(layer, Boxes) and layer.targets]
    return [layer for layer in layers if layer.targets.kind in kinds]


def looks(drawing):
    """The outline of the box under each label."""
    layers = drawing.scene.layers
    return {
        label.texts[0]: box.outline
        for box, label in pairwise(layers)
        if isinstance(box, Boxes) and box.targets and isinstance(label, Labels)
    }


@pytest.mark.slow
def test_each_place_of_the_forest_hangs_from_the_target_of_its_row():
    for seed in range(200):
        resolution = state_of(random_rows(seed)).resolution
        forest, chains = build_forest(resolution), resolution.chains
        assert sorted(forest.row[forest.row >= 0]) == list(range(len(chains))), seed
        for place in range(1, len(forest.node)):
            parent, row = forest.parent[place], forest.row[place]
            assert parent < place < place + forest.size[place] <= parent + forest.size[parent], seed
            assert forest.depth[place] == forest.depth[parent] + 1, seed
            if parent:
                assert (chains.source[row], chains.target[row]) == (forest.node[place], forest.node[parent])
            else:
                assert row < 0 or row in resolution.cycles.rows, seed


@pytest.mark.slow
def test_every_row_is_drawn_once_or_counted_in_a_fold_and_no_boxes_overlap():
    for seed in range(120):
        rows = random_rows(seed)
        for name in (None, rows[0][0]):
            drawing = drawn(rows, name)
            shown = [int(box.targets.numbers[0]) for box in boxes(drawing, ROW)]
            assert len(set(shown)) == len(shown), seed
            if name:
                assert name in [rows[row][0] for row in shown], seed
            elif "causes drawn" not in drawing.scene.caption:
                assert len(shown) + sum(fold.folded for fold in drawing.folds) == len(rows), seed
            for a, b in combinations([box.rects[0] for box in boxes(drawing, ROW, NAME, FOLD)], 2):
                assert (a[2:] <= b[:2]).any() or (b[2:] <= a[:2]).any(), seed


def test_the_example_marks_each_cause_and_what_it_blocks():
    found = looks(drawn(json.loads((RESOURCES / "examples" / "chains.json").read_bytes())))
    assert {text for text, ink in found.items() if ink == Ink.WRONG} == {
        *("labelQuality", "raterAgreement", "subgroupRecall", "privacyScan ×2", "toxicityScna")
    }
    assert found["regionalLaunch"] == found["retrainJob"] == found["publicDemo"] == Ink.WARN
    assert found["22 rows"] == found["safetyReview"] == found["true"] == Ink.GOOD


def test_arrows_flow_toward_the_literals_on_the_right():
    drawing = drawn(shape("tree", 30))
    (arrows,) = (layer for layer in drawing.scene.layers if isinstance(layer, Lines) and layer.arrow)
    assert (arrows.segments[:, 2] > arrows.segments[:, 0]).all()
    assert arrows.segments[:, 2].max() == boxes(drawing, NAME)[0].rects[0, 0]


@pytest.mark.slow
def test_a_long_run_is_folded_between_its_ends_and_opens_around_a_name():
    assert list(looks(drawn(shape("chain", 100_000)))) == ["true", "E99999", "99,998 rows", "E0"]
    assert {"E499", "E500", "E501", "true"} < set(looks(drawn(shape("chain", 1000), "E500")))


@pytest.mark.parametrize("name", SHAPES)
def test_a_drawing_stays_small_enough_to_read(name):
    for around in (None, "E777"):
        drawing = drawn(shape(name, 10_000), around)
        assert len(boxes(drawing, ROW, FOLD)) < 70
        assert (np.array(drawing.scene.bounds[2:]) < (900, 700)).all()


def test_names_stay_text_in_svg():
    svg = scene_svg(drawn([["<b>x</b>", "=1+1"], ["\0" + "y" * 10_000, "true"]]).scene, 900, 500)
    assert {"<b>x</b>", "=1+1"} < {element.text for element in ElementTree.fromstring(svg).iter()}
