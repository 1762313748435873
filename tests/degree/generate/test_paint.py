import io
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from inspector.degree.contract import LABEL_FORMATS, QUERY_OF_MODE
from inspector.degree.generate.look import LABELS, NODE_COLOURS, PANELS
from inspector.degree.generate.make import drafts
from inspector.degree.generate.paint import encode_png, glyph_sprite, label_mask, paint
from inspector.degree.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.degree.geometry import GLYPHS, GraphGeometry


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


@pytest.mark.parametrize("label_format", LABEL_FORMATS)
def test_every_label_fits_inside_every_glyphs_border(label_format):
    looks = {
        (look.style.node_shape_variant, look.font_size): look
        for look, _ in first_drafts(30, labels=label_format)
    }
    assert {shape for shape, _ in looks} == set(GLYPHS)
    for (shape, size), look in looks.items():
        sprite = glyph_sprite(shape, look.half_width, look.colour)
        fill = (np.asarray(sprite) == (*look.colour.fill, 255)).all(axis=2)
        for label in LABELS[label_format]:
            assert fill[np.asarray(label_mask(label, size, sprite.width)) > 0].all(), (shape, label)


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
