import dataclasses
import io
from itertools import product
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from inspector.base.folders import RESOURCES
from inspector.picture_tasks.contract import LABEL_FORMATS, QUERY_OF_MODE
from inspector.picture_tasks.generate.fonts import FONTS, label_mask
from inspector.picture_tasks.generate.look import LABELS, NODE_COLOURS, PANELS, choose_look
from inspector.picture_tasks.generate.make import drafts
from inspector.picture_tasks.generate.paint import encode_png, glyph_sprite, paint
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.geometry import GraphGeometry


def first_drafts(count, **choices):
    return [
        next(drafts(task_of(instance_seed(GenerateRequest(count, 2, **choices), k)))) for k in range(count)
    ]


def contrast(*colours):
    """WCAG 2's ratio."""
    shares = np.array(colours) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    dark, light = sorted(linear @ (0.2126, 0.7152, 0.0722) + 0.05)
    return light / dark


def test_labels_and_edges_have_a_contrast_of_at_least_four_and_a_half():
    assert min(contrast(colour.label, colour.fill) for colour in NODE_COLOURS) >= 4.5
    assert min(contrast(panel.edge, panel.fill) for panel in PANELS) >= 4.5
    assert min(contrast(c.border, panel.fill) for c, panel in product(NODE_COLOURS, PANELS)) >= 3


@pytest.mark.parametrize("font", FONTS)
def test_labels_fit_inside_every_glyphs_border_at_a_readable_size(font):
    rng = Random(font)
    for label_format, _ in product(LABEL_FORMATS, range(6)):
        look = dataclasses.replace(choose_look(rng, label_format, 10), font=font)
        sprite = glyph_sprite(look.style.node_shape_variant, look.half_width, look.colour)
        fill = (np.asarray(sprite) == (*look.colour.fill, 255)).all(axis=2)
        assert look.font_size >= 12
        for label in look.labels:
            assert fill[np.asarray(label_mask(label, font, look.font_size, sprite.width)) > 0].all(), label


def test_there_are_a_dozen_fonts_with_licences_and_three_hundred_names():
    assert len({label_mask("Greg", font, 17, 60).tobytes() for font in FONTS}) == len(FONTS) >= 12
    licences = {path.parent.name: path.read_text("utf-8") for path in RESOURCES.glob("fonts/*/LICENSE")}
    assert licences.keys() == set(FONTS) - {"roboto"}
    assert all("SIL Open Font License" in text for text in licences.values())
    assert len({name.casefold() for name in LABELS["named"]}) == len(LABELS["named"]) >= 300


@pytest.mark.slow
def test_lines_are_smooth_and_unbroken():
    for look, graph in first_drafts(8, query=QUERY_OF_MODE["degree"].id):
        for edge in graph.edges[:3]:
            figure = GraphGeometry(replace(graph, edges=(edge,)))
            pixels = paint(figure, look)
            y, x = np.mgrid[30:610:3, 30:834:3]
            clear = figure.gap_to_glyph(figure.nodes[:, None, None], x + 1j * y).min(axis=0) > 2
            depth = look.style.edge_width_px / 2 - figure.distance_to_edge(np.array(0), x + 1j * y)
            inked = (look.panel.fill[0] - pixels[y, x, 0].astype(int)) / (
                look.panel.fill[0] - look.panel.edge[0]
            )
            assert np.abs(inked - np.clip(depth + 0.5, 0, 1))[clear].max() < 0.1


@pytest.mark.slow
def test_arrowheads_touch_the_painted_outline():
    for look, graph in first_drafts(12, query=QUERY_OF_MODE["total_degree"].id):
        figure = GraphGeometry(graph)
        tips, heading = (part[: len(graph.edges)] for part in figure.tips(figure.end_t))
        bare, whole = paint(GraphGeometry(replace(graph, edges=graph.edges[:1])), look), paint(figure, look)

        def is_blank(pixels, points, look=look):
            places = points.imag.round().astype(int), points.real.round().astype(int)
            return (pixels[places] == look.panel.fill).all(axis=1)

        assert not is_blank(bare, tips + 1.5 * heading).any()
        assert is_blank(bare, tips - 3 * heading)[1:].all()
        assert not is_blank(whole, tips - 3 * heading).any()
        assert not is_blank(whole, tips + heading * complex(2 - look.style.arrow_length_px, 4)).any()


def test_pillow_reads_back_the_same_pixels():
    pixels = np.random.default_rng(0).integers(0, 256, (7, 5, 3), np.uint8)
    Image.open(io.BytesIO(encode_png(pixels))).verify()
    picture = Image.open(io.BytesIO(encode_png(pixels)))
    assert picture.mode == "RGB"
    assert np.array_equal(picture, pixels)
