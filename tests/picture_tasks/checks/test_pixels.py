import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from tests.picture_tasks.tasks import EDGES, RADIUS, RING, draw_edge, make_task, restate

DARK = {"paper": "#14181f", "ink": "#9aa8bc", "fill": "#e0b030", "text": "black"}


def noisy(picture):
    noise = np.random.default_rng(1).normal(0, 9, (picture.height, picture.width, 3))
    return Image.fromarray(np.clip(np.asarray(picture) + noise, 0, 255).astype(np.uint8))


def specked(picture):
    pixels, chance = np.array(picture), np.random.default_rng(1).random((picture.height, picture.width))
    pixels[chance < 0.004], pixels[chance > 0.996] = 0, 255
    return Image.fromarray(pixels)


def shaded(picture):
    return Image.fromarray((picture * np.linspace(0.7, 1, picture.width)[:, None]).astype(np.uint8))


def compressed(picture):
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=35)
    return Image.open(jpeg).convert("RGB")


def blurred(picture):
    return picture.filter(ImageFilter.GaussianBlur(1))


@pytest.mark.slow
@pytest.mark.parametrize("wear", [Image.Image.copy, noisy, specked, shaded, compressed, blurred])
@pytest.mark.parametrize("theme", [{}, DARK], ids=["light", "dark"])
def test_a_worn_picture_passes_and_its_faults_are_still_found(theme, wear):
    task = make_task(**theme)
    task.picture = wear(task.picture)
    assert task.found() == set()
    for code, edges in [
        ("edge-not-drawn", [*EDGES, ("B", "F")]),
        ("edge-not-declared", EDGES[1:]),
        ("edge-not-declared", EDGES[:2] + EDGES[3:]),
        ("arrowhead-wrong", [("B", "A"), *EDGES[1:]]),
    ]:
        assert restate(task.copy(), edges).found() == {("error", code)}


@pytest.mark.parametrize("width", [2, 3, 6, 7])
def test_strokes_of_another_width_raise_no_alarm_and_hide_no_fault(width):
    task = make_task(width=width)
    assert task.found() == set()
    assert restate(task.copy(), [*EDGES, ("B", "F")]).found() == {("error", "edge-not-drawn")}
    assert restate(task.copy(), EDGES[:2] + EDGES[3:]).found() == {("error", "edge-not-declared")}


@pytest.mark.parametrize("degrees", range(3, 90, 12))
def test_a_hairline_is_seen_at_any_slant(degrees):
    way = np.exp(1j * np.radians(degrees))
    centers = {"A": 60 + 60j, "B": 60 + 60j + 350 * way, "C": 540 + 420j, "D": 560 + 50j, "E": 560 + 150j}
    task = make_task([("A", "B"), ("B", "C")], centers, mode="degree", width=1)
    assert task.found() == set()
    assert restate(task, [("B", "C")]).found() == {("error", "edge-not-declared")}


def test_an_undeclared_edge_is_named_and_placed():
    (finding,) = restate(make_task(), EDGES[:2] + EDGES[3:]).findings()
    assert 'between nodes "A" and "D"' in finding.message
    left, top, right, bottom = finding.place
    assert left < 300 < right
    assert top < 210 < bottom


def test_a_second_edge_between_joined_nodes_is_found():
    task = make_task()
    task.picture = make_task([*EDGES, ("A", "D", 300 + 260j)]).picture
    assert ("error", "edge-not-declared") in task.found()


def test_an_edge_in_a_graph_that_declares_none_is_found():
    assert restate(make_task(EDGES[:1]), []).found() == {("error", "edge-not-declared")}


def test_a_line_that_leads_to_no_declared_node_is_found():
    task = make_task()
    ImageDraw.Draw(task.picture).line([(496, 240), (570, 240)], "#556070", 4)
    assert [finding.message for finding in task.findings()] == [
        'A line that is not in the record leaves node "A".'
    ]


def test_an_edge_with_a_gap_is_found():
    task = make_task()
    ImageDraw.Draw(task.picture).rectangle((280, 80, 320, 105), "white")
    assert [finding.message for finding in task.findings()] == ["Edge E→F is only partly drawn."]


def test_arrowheads_must_match_the_directionality():
    directed, undirected = make_task(EDGES[:2]), make_task(EDGES[:2], mode="degree")
    directed.picture, undirected.picture = undirected.picture, directed.picture
    assert directed.found() == undirected.found() == {("error", "arrowhead-wrong")}


@pytest.mark.parametrize("short_by", [5, 8, 12])
@pytest.mark.parametrize(("has_head", "found"), [(True, set()), (False, {("error", "arrowhead-wrong")})])
def test_an_arrow_may_stop_short_of_its_node_but_needs_its_head(short_by, has_head, found):
    task = make_task(width=6)
    task.picture = make_task(EDGES[1:], width=6).picture
    ends = task.centers["A"], task.centers["B"]
    draw_edge(ImageDraw.Draw(task.picture), *ends, None, RADIUS + short_by, "#556070", has_head, 6)
    assert task.found() == found


def test_a_line_that_crosses_near_the_target_is_not_taken_for_a_head():
    centers = {"A": 100 + 240j, "B": 400 + 240j, "C": 358 + 60j, "D": 358 + 420j, "E": 540 + 60j}
    task = make_task([("A", "B"), ("C", "D")], centers, width=6)
    task.picture = make_task([("C", "D")], centers, width=6).picture
    draw_edge(ImageDraw.Draw(task.picture), centers["A"], centers["B"], None, RADIUS, "#556070", False, 6)
    assert ("error", "arrowhead-wrong") in task.found()


def test_an_arrowhead_at_both_ends_is_found():
    task = make_task()
    task.picture = make_task([*EDGES, ("F", "E")]).picture
    assert [finding.message for finding in task.findings()] == [
        'Edge E→F has an arrowhead at its source, "E".'
    ]


def test_a_second_head_on_a_short_edge_is_not_taken_for_part_of_the_first():
    centers = {"A": 200 + 200j, "B": 290 + 200j, "C": 200 + 290j, "D": 400 + 100j, "E": 400 + 300j}
    task = make_task([("A", "B")], centers)
    task.picture = make_task([("A", "B"), ("B", "A")], centers).picture
    assert task.found() == {("error", "arrowhead-wrong")}


@pytest.mark.parametrize("theme", [{}, DARK], ids=["light", "dark"])
@pytest.mark.parametrize("place", [300 + 330j, 300 + 93j], ids=["alone", "on an edge"])
def test_an_extra_node_is_found_and_placed(theme, place):
    task = make_task(**theme)
    task.picture = make_task(centers=RING | {"G": place}, **theme).picture
    (finding,) = task.findings()
    left, top, right, bottom = finding.place
    assert (finding.severity, finding.code) == ("error", "node-not-recorded")
    assert left < place.real < right
    assert top < place.imag < bottom


def test_an_erased_node_is_found():
    task = make_task()
    ImageDraw.Draw(task.picture).ellipse(task.nodes["B"]["bbox_xyxy"], "white")
    assert task.found() == {("error", "node-not-drawn")}


def test_another_picture_is_one_finding():
    task = make_task()
    turned = make_task(centers={label: at + 40 + 30j for label, at in RING.items()}).picture
    for picture in (turned, Image.new("RGB", turned.size, "white"), task.picture.resize((300, 240))):
        task.picture = picture
        assert task.found() == {("error", "picture-mismatch")}


def test_a_blot_over_the_graph_is_an_error():
    task = make_task()
    ImageDraw.Draw(task.picture).rectangle((150, 0, 420, 480), "black")
    assert "error" in {severity for severity, _ in task.found()}
