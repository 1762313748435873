import os
import subprocess
import sys

import font_roboto
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from inspector.picture_tasks.checks.lettering import Lettering
from inspector.picture_tasks.checks.recognition import Reading, may_close_up
from inspector.picture_tasks.generate.make import drafts
from inspector.picture_tasks.generate.paint import paint
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.graph import Edge, EdgeText, Graph, Node, Style
from tests.picture_tasks.drawings import SPOILERS, Drawing, spoiled
from tests.picture_tasks.tasks import RING, make_task

FILL = "#2060c0"


def rewritten(task, label, text="", colour="white", size=18, **halo):
    """Paints over a node's label, and returns the box that was painted."""
    x, y = map(int, task.nodes[label]["center_px"])
    pen = ImageDraw.Draw(task.picture)
    pen.ellipse((x - 22, y - 22, x + 22, y + 22), FILL)
    pen.text((x, y), text, colour, anchor="mm", font_size=size, **halo)
    return x - 15, y - 15, x + 15, y + 15


def messages(task):
    return [finding.message for finding in task.findings()]


@pytest.mark.slow
@pytest.mark.parametrize("halo", [{}, {"stroke_width": 2, "stroke_fill": "black"}], ids=["plain", "halo"])
@pytest.mark.parametrize("text", ["F", "8", "BB", "Kim"])
def test_another_text_is_an_error_that_says_what_stands_there(text, halo):
    task = make_task()
    rewritten(task, "B", "B", **halo)
    assert task.found() == set()
    rewritten(task, "B", text, **halo)
    assert task.found() == {("error", "label-wrong")}
    assert messages(task) == [f'The label of node "B" reads "{text}", not "B".']


def test_swapped_labels_are_two_errors():
    task = make_task()
    rewritten(task, "E", "F")
    rewritten(task, "F", "E")
    assert messages(task) == [
        'The label of node "E" reads "F", not "E".',
        'The label of node "F" reads "E", not "F".',
    ]


@pytest.mark.parametrize(("label", "severity"), [("A", "error"), ("B", "warning")])
@pytest.mark.parametrize("how", ["blank", "invisible", "smeared", "tiny", "blotted"])
def test_an_unreadable_label_is_an_error_only_if_the_question_names_it(label, severity, how):
    task = make_task()
    text, colour, size = {
        "invisible": (label, "#2868c8", 18),
        "smeared": (label, "white", 18),
        "tiny": (label * 4, "white", 5),
    }.get(how, ("", "white", 18))
    box = rewritten(task, label, text, colour, size)
    if how == "smeared":
        task.picture.paste(task.picture.crop(box).filter(ImageFilter.GaussianBlur(4)), box)
    if how == "blotted":
        task.picture.paste("black", (box[0] + 7, box[1] + 7, box[2] - 7, box[3] - 7))
    assert task.found() == {(severity, "label-unreadable")}


@pytest.mark.parametrize(("label", "severity"), [("A", "warning"), ("B", "note")])
def test_a_faint_label_that_can_be_read_is_no_error(label, severity):
    task = make_task()
    rewritten(task, label, label, "#5088e0")
    assert task.found() == {(severity, "label-unreadable")}


def test_thin_pale_letters_in_a_halo_are_also_read_alone():
    patch = Image.new("RGB", (60, 60), "#34c4e0")
    ImageDraw.Draw(patch).text(
        (30, 30), "Ej", "#999", anchor="mm", font_size=18, stroke_width=2, stroke_fill="white"
    )
    *_, alone = Lettering(np.asarray(patch), np.ones((60, 60), bool)).views()
    levels = np.asarray(alone.convert("L"))
    assert (levels.min(), np.median(levels)) == (0, 255)
    assert Reading(alone).chance("Ej") > 0.9


def named(label):
    centers = {label: RING["A"], **{2 * key: RING[key] for key in "BCDE"}}
    return make_task(centers=centers, edges=[], queried=label)


@pytest.mark.parametrize("overlap", [0, 1, 2])
def test_a_thin_pale_ji_is_no_error(overlap):
    """The halo joins the two letters into one shape, which is about as wide as a B."""
    task = named("Ji")
    left, top, *_ = rewritten(task, "Ji")
    pen, font = ImageDraw.Draw(task.picture), ImageFont.truetype(font_roboto.font_files["RobotoThin"], 18)
    for halo, colour in (2, "white"), (0, "#999"):
        pen.text((left + 15 + overlap, top + 15), "J", colour, font, "rm", stroke_width=halo)
        pen.text((left + 15, top + 15), "i", colour, font, "lm", stroke_width=halo)
    assert task.found() == set()


def test_narrow_letters_that_cannot_be_told_apart_are_unconfirmed_and_not_wrong():
    task, patch = named("Ji"), Image.new("RGB", (60, 30), FILL)
    font = ImageFont.truetype(font_roboto.font_files["RobotoLight"], 16)
    ImageDraw.Draw(patch).text((30, 15), "Ji", "#999", font, "mm", stroke_width=2, stroke_fill="white")
    left, top, *_ = rewritten(task, "Ji")
    task.picture.paste(patch.resize((26, 30), Image.Resampling.LANCZOS), (left + 2, top))
    assert task.found() == {("warning", "label-unreadable")}


@pytest.mark.parametrize("text", ["B", "J"])
def test_one_clear_letter_in_place_of_two_narrow_ones_is_an_error(text):
    task = named("Ji")
    rewritten(task, "Ji", text)
    assert task.found() == {("error", "label-wrong")}


def test_only_narrow_letters_close_up_with_a_neighbour():
    assert all(may_close_up(*pair) for pair in [("Ji", "B"), ("Job", "bb"), ("TTI", "T"), ("Ili", "di")])
    assert not any(may_close_up(*pair) for pair in [("Bo", "B"), ("Job", "bd"), ("Ji", "Jo"), ("17", "3")])


def test_a_text_that_is_too_wide_for_its_glyph_is_also_read_whole():
    patch = Image.new("RGB", (70, 50), "#c0d0f0")
    ImageDraw.Draw(patch).text((35, 25), "WMD", "black", anchor="mm", font_size=24)
    inside = np.zeros((50, 70), bool)
    inside[4:-4, 15:-15] = True
    cut, *_, whole = map(Reading, Lettering(np.asarray(patch), inside).views())
    assert cut.chance("WMD") < 0.5 < whole.chance("WMD")


def test_two_letters_that_run_together_are_not_another_label():
    task = named("Uvv")
    rewritten(task, "Uvv", "Uw")
    assert ("error", "label-wrong") not in task.found()
    rewritten(task, "Uvv", "Um")
    assert ("error", "label-wrong") in task.found()


def test_a_script_that_the_model_lacks_is_not_passed_in_silence():
    task = make_task(centers=RING | {"Ж": 540 + 430j})
    assert task.found() == {("warning", "label-unreadable")}
    assert "only Latin and Greek" in messages(task)[0]


@pytest.mark.parametrize(("drawn", "errors"), [("17", set()), ("12", {"label-wrong"})])
def test_the_text_on_an_edge_is_read(drawn, errors):
    nodes = tuple(Node(name, (x, 60), (x - 25, 35, x + 25, 85)) for name, x in (("A", 50), ("B", 350)))
    tag = EdgeText("17", (178, 44, 222, 76), 18)
    graph = Graph(nodes, (Edge(0, 1, text=tag),), False, Style(), (400, 120), (0, 0, 400, 120))
    picture = Image.new("RGB", graph.size, "white")
    pen = ImageDraw.Draw(picture)
    pen.line((50, 60, 350, 60), "#556070", 4)
    for node in nodes:
        pen.ellipse(node.box, FILL)
        pen.text(node.center, node.label, "white", anchor="mm", font_size=18)
    pen.rounded_rectangle(tag.box, 6, "white", "grey", 2)
    pen.text((200, 60), drawn, "black", anchor="mm", font_size=18)
    assert Drawing(picture, graph, (tag.box,)).errors() == errors


def test_a_reading_gives_its_chance_to_the_text_and_its_lookalikes_alone():
    strip = Image.new("RGB", (110, 48), "white")
    ImageDraw.Draw(strip).text((55, 24), "Otto", "black", ImageFont.load_default(40), "mm")
    reading = Reading(strip)
    assert reading.text == "Otto"
    assert all(0.9 < reading.chance(text) <= 1.001 for text in ("Otto", "0tto", "otto"))
    assert all(reading.chance(text) < 0.01 for text in ("Oto", "Ottto", "Otta", "Ott", ""))


@pytest.mark.slow
@pytest.mark.parametrize("labels", ["letters", "numbers", "named"])
def test_each_corruption_of_a_generated_picture_brings_its_own_error(labels):
    request = GenerateRequest(1, 3, query="directed_named_node_in_degree_value", labels=labels)
    look, graph = next(drafts(task_of(instance_seed(request, 0))))
    drawing = Drawing(Image.fromarray(paint(GraphGeometry(graph), look)), graph)
    assert drawing.findings() == []
    changed = {spoil: spoiled(drawing, spoil, 1) for spoil in SPOILERS}
    caught = {spoil.__name__: SPOILERS[spoil] in each.errors() for spoil, each in changed.items() if each}
    assert len(caught) >= 12
    assert caught == dict.fromkeys(caught, True)


@pytest.mark.slow
def test_the_runtime_loads_with_telemetry_off_and_leaves_no_file(tmp_path):
    program = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime" and os.environ["ORT_DISABLE_TELEMETRY"] != "1":
        os._exit(9)

sys.addaudithook(watch)
from tests.picture_tasks.tasks import make_task
assert not make_task().found() and "onnxruntime" in sys.modules
"""
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"), str(tmp_path))
    environment = os.environ | homes | {"ORT_DISABLE_TELEMETRY": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
