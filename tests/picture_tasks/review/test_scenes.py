import numpy as np
import pytest

from inspector.drawing.scene import Lines
from inspector.picture_tasks.findings import Finding
from inspector.picture_tasks.misreadings import Misreading, rerouted, text_taken, turned
from inspector.picture_tasks.review.scenes import Overlay, instance_scene
from tests.picture_tasks.sketches import asking, sketch

TEXTS = {"AB": ("lane", 300 + 80j), "BC": ("path", 540 + 250j)}
GRAPH = sketch({"A": 100 + 100j, "B": 500 + 100j, "C": 500 + 400j}, list(TEXTS), directed=True, texts=TEXTS)


@pytest.mark.parametrize(
    ("misreading", "name", "point"),
    [
        (Misreading((0,)), "missed", (309, 109)),  # an arm of the cross
        (Misreading(missed_node=2), "missed", (518, 418)),
        (turned(GRAPH, [0]), "misread as", (149, 114)),  # a barb at the source
        (rerouted(GRAPH, (0, 0, 2)), "misread as", (300, 250)),
        (text_taken(GRAPH, 0, 1), "misread as", (520, 240)),  # where the tie meets the other text
    ],
)
def test_each_kind_of_misreading_is_drawn_where_it_lies(misreading, name, point):
    finding = Finding("edges-merge", "warning", "", None, misreading)
    scene = instance_scene(asking(GRAPH, "reachable_count", "A"), None, [finding], {Overlay.MISREADING})
    assert [key.text for key in scene.legend] == [name]
    lines = scene.layers[-1]
    assert isinstance(lines, Lines)
    assert np.linalg.norm(lines.segments.reshape(-1, 2) - point, axis=1).min() < 1
