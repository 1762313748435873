"""A colour that a question is about must be the one in the picture."""

import io

import pytest
from PIL import Image, ImageDraw

from inspector.picture_tasks.checks.colours import colour_findings
from inspector.picture_tasks.geometry import GraphGeometry
from tests.picture_tasks.tasks import RADIUS, draw_edge
from tests.picture_tasks.test_questions import instance_of, posed

BROWN = 136, 112, 68


def painted(task, odd=None, width=4):
    """The picture in the record's colours, but for one node or edge, which is brown."""
    picture = Image.new("RGB", task.picture.size, "white")
    pen, entities = ImageDraw.Draw(picture), task.trace["scene_ir"]["entities"]
    for entity, (u, v, _) in zip(entities[len(task.nodes) :], task.edges, strict=True):
        colour = BROWN if entity is odd else tuple(entity.get("edge_color_rgb", (90, 90, 90)))
        draw_edge(pen, task.centers[u], task.centers[v], None, RADIUS, colour, task.directed, width)
    for label, node in task.nodes.items():
        pen.ellipse(node["bbox_xyxy"], BROWN if node is odd else tuple(node.get("fill_rgb", (90, 90, 90))))
        pen.text(node["center_px"], label, "white", anchor="mm", font_size=18)
    return picture


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "at"), [("node_color_count", 0), ("cross_color_edge_count", 1), ("edge_color_count", -1)]
)
def test_one_node_or_edge_in_another_colour_is_an_error(name, at):
    task = posed(name)
    task.picture = painted(task)
    assert not {code for severity, code in task.found() if severity == "error"}
    task.picture = painted(task, task.trace["scene_ir"]["entities"][at])
    assert [each.code for each in task.findings() if each.severity == "error"] == ["colour-wrong"]


def test_a_thin_edge_keeps_its_colour_when_it_is_shrunk_or_compressed():
    task = posed("edge_color_count")
    picture, figure = painted(task, width=2), GraphGeometry(instance_of(task).graph)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    shrunk = picture.resize((480, 384), Image.Resampling.LANCZOS).resize(
        picture.size, Image.Resampling.LANCZOS
    )
    assert [list(colour_findings(each, figure)) for each in (Image.open(jpeg), shrunk)] == [[], []]
