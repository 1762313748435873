import random

import pytest

from inspector.base.folders import RESOURCES
from inspector.picture_tasks.findings import TITLES
from tests.picture_tasks.tasks import EDGES, QUESTIONS, RING, make_task, restate


def put(task, path, value):
    """Set a value at a path such as `row/answer_gt/value`."""
    first, *middle, last = (int(key) if key.lstrip("-").isdigit() else key for key in path.split("/"))
    place = getattr(task, first)
    for key in middle:
        place = place[key]
    place[last] = value
    return task


@pytest.mark.parametrize("shape", ["circle", "hexagon"])
@pytest.mark.parametrize("mode", QUESTIONS)
def test_a_sound_task_has_no_finding(mode, shape):
    assert make_task(mode=mode, shape=shape).findings() == []


@pytest.mark.parametrize(
    ("path", "value", "code"),
    [
        ("row/answer_gt/value", 1, "answer-wrong"),
        ("row/answer_gt/value", 2.5, "answer-wrong"),
        ("row/answer_gt/type", "text", "answer-wrong"),
        ("row/answer_gt/value", True, "record-unreadable"),
        ("trace/answer_gt/value", 0, "answer-wrong"),
        ("run/target_degree", 4, "answer-wrong"),
        ("row/annotation_gt/value", [], "annotation-wrong"),
        ("row/annotation_gt/value/0/0/0", 471, "annotation-wrong"),
        ("trace/projected_annotation/segment_set", [], "annotation-wrong"),
        ("trace/scene_ir/entities/-1/is_counted", True, "annotation-wrong"),
        ("run/matching_edges", [["A", "B"]], "annotation-wrong"),
        ("nodes/B/degree", 5, "degree-wrong"),
        ("nodes/B/in_degree", 0, "degree-wrong"),
        ("nodes/B/out_degree", 0, "degree-wrong"),
        ("nodes/B/queried_degree", 2, "degree-wrong"),
        ("nodes/B/successors", ["A"], "degree-wrong"),
        ("trace/scene_ir/relations", {"adjacency_by_label": {"A": []}}, "degree-wrong"),
        ("row/query_id", "directed_named_node_in_degree_value", "query-wrong"),
        ("run/query_label", "Z", "query-wrong"),
        ("run/degree_mode", "sideways", "query-wrong"),
        ("run/query_label_prompt", '"A"', "prompt-wrong"),
        ("row/prompt", "How many arrows leave node A? Be brief.", "prompt-wrong"),
        ("run/label_variant", "numbers", "graph-invalid"),
        ("run/layout_variant_used", "spiral", "graph-invalid"),
        ("nodes/B/label", "A", "graph-invalid"),
        ("trace/scene_ir/entities/-1/node_v_label", "Z", "graph-invalid"),
        ("trace/scene_ir/entities/-1/edge_weight", 3, "graph-invalid"),
        ("nodes/B/center_px", [1e30, 0], "record-unreadable"),
    ],
)
def test_each_stored_value_is_held_against_the_edges(path, value, code):
    assert {found for severity, found in put(make_task(), path, value).found() if severity == "error"} == {
        code
    }


@pytest.mark.parametrize("extra", [("E", "E"), ("E", "F"), ("F", "E")])
def test_loops_repeats_and_reciprocal_pairs_break_the_contract(extra):
    assert ("error", "graph-invalid") in restate(make_task(), [*EDGES, extra]).found()


def test_node_count_and_answer_keep_to_their_ranges():
    assert make_task(EDGES[:2], {label: RING[label] for label in "ABCD"}).found() == {
        ("error", "graph-invalid")
    }
    assert make_task([("A", other) for other in "BCDEF"]).found() == {("error", "answer-wrong")}


@pytest.mark.parametrize(
    ("mode", "found"), [("out_degree", {("error", "annotation-wrong")}), ("degree", set())]
)
def test_segments_come_in_any_order_and_source_first_when_directed(mode, found):
    task = make_task(mode=mode)
    task.row["annotation_gt"]["value"].reverse()
    assert task.found() == set()
    task.row["annotation_gt"]["value"][0].reverse()
    assert task.found() == found


def paths(value, prefix):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in items:
        yield f"{prefix}/{key}"
        yield from paths(inner, f"{prefix}/{key}")


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_no_value_anywhere_in_a_record_causes_a_crash():
    rng, sound = random.Random(3), make_task()
    panel = {"scene_panel_xyxy": [9, 9, 590, 470], "context_text_elements": [{"bbox_xyxy": [20, 20, 60, 40]}]}
    sound.trace["render_spec"]["panel_geometry"] = panel
    sound.trace["render_spec"]["style"].update(edge_width_px=4, arrow_length_px=12, arrow_half_width_px=7)
    everywhere = [*paths(sound.trace, "trace"), *(p for p in paths(sound.row, "row") if "images" not in p)]
    drawn = [path for path in everywhere if "_px" in path or "xyxy" in path or "canvas" in path]
    values = [None, True, "", "A", "<b>" * 4000, [], {}, [[]], [470, 240], [470, 240, 470, 240], 1e300]
    numbers = [0, 1, -1, 0.5, 60, 240, 470, 999_999, -999_999]
    caught = 0
    for _ in range(200):
        path, value = (
            (rng.choice(drawn), rng.choice(numbers))
            if rng.random() < 0.5
            else (rng.choice(everywhere), rng.choice(values))
        )
        findings = put(sound.copy(), path, value).findings()
        assert all(0 < len(finding.message) < 500 for finding in findings)
        caught += bool(findings)
    assert caught > 100


def test_the_manual_lists_every_code():
    manual = "".join(page.read_text("utf-8") for page in (RESOURCES / "manual").glob("*.md"))
    assert [code for code in TITLES if f"`{code}`" not in manual] == []
