import pytest
from msgspec.structs import replace

from inspector.picture_tasks.checks.legibility import find_flaws
from inspector.picture_tasks.geometry import GraphGeometry
from tests.picture_tasks.sketches import FLAWS, SPARE, flawed_task, sketch
from tests.picture_tasks.tasks import make_task


@pytest.mark.parametrize("code", FLAWS)
def test_a_flaw_is_a_warning_if_it_can_change_the_answer_and_else_a_note(code):
    finding = next(finding for finding in flawed_task(code).findings() if finding.code == code)
    assert (finding.severity, bool(finding.place), bool(finding.misreading)) == ("warning", True, True)
    assert {severity for severity, _ in flawed_task(code, queried="X").found()} == {"note"}


@pytest.mark.parametrize("code", ["arrowhead-hidden", "arrowheads-overlap", "arrowhead-shared"])
def test_an_arrowhead_does_not_matter_to_a_total_degree(code):
    found = flawed_task(code, mode="total_degree").found()
    assert ("note", code) in found
    assert {severity for severity, _ in found} == {"note"}


def test_an_edge_through_a_node_does_not_change_the_degree_of_its_own_ends():
    assert flawed_task("edge-through-node", queried="B").found() == {("note", "edge-through-node")}


def test_an_arc_is_followed_around_a_node_and_into_one():
    centers = {"A": 300 + 300j, "B": 100 + 300j, "C": 500 + 300j, **SPARE}
    assert make_task([("B", "C", 300 + 160j)], centers).found() == set()
    through = make_task([("B", "C", 300 + 160j)], {**centers, "A": 300 + 230j})
    assert through.found() == {("warning", "edge-through-node")}
    # Each half of the misread arc bends as the drawn one does.
    (finding,) = through.findings()
    controls = [complex(*half.control) for half in finding.misreading.added]
    assert controls == pytest.approx([200 + 230j, 400 + 230j], abs=3)


@pytest.mark.parametrize(
    ("shape", "touches"), [("circle", False), ("hexagon", False), ("rounded_square", True)]
)
def test_a_glyph_has_its_own_outline_and_a_grazing_edge_does_not_mislead(shape, touches):
    centers = {"A": 321 + 321j, "B": 200 + 400j, "C": 400 + 200j, **SPARE}
    assert (("note", "edge-through-node") in make_task([("B", "C")], centers, shape=shape).found()) == touches


def test_opposite_arrows_on_one_line_are_read_as_one_with_two_heads():
    flaws = find_flaws(GraphGeometry(sketch({"A": 100 + 100j, "B": 400 + 100j}, ["AB", "BA"], directed=True)))
    assert flaws
    assert not any(flaw.misreadings for flaw in flaws)


def test_an_arrow_between_nodes_that_nearly_touch_can_be_missed():
    centers = {"A": 200 + 200j, "B": 254 + 200j, "C": 400 + 400j, **SPARE}
    assert ("warning", "edge-too-short") in make_task([("A", "B")], centers).found()


def test_a_node_past_the_panel_but_within_the_picture_does_not_mislead():
    graph = replace(sketch({"A": 100 + 100j, "B": 400 + 100j}, ["AB"]), panel=(90, 0, 600, 480))
    assert [(flaw.code, flaw.misreadings) for flaw in find_flaws(GraphGeometry(graph))] == [
        ("node-clipped", [])
    ]
