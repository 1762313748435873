"""Seeded ways to make a picture and its graph disagree, for any node-link task.

Each takes a drawing and returns a spoiled one, or None if it does not apply. Some paint on the picture. The
others change the graph, which leaves the pixels exactly as their maker drew them.
"""

import itertools
import random
import string
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from inspector.picture_tasks.checks.ink import PictureInk
from inspector.picture_tasks.checks.pixels import pixel_findings
from inspector.picture_tasks.generate.names import NAMES
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.graph import Edge, Graph


@dataclass(frozen=True)
class Drawing:
    picture: Image.Image
    graph: Graph
    decorations: tuple = ()

    def findings(self):
        return pixel_findings(self.picture, GraphGeometry(self.graph), self.decorations)

    def errors(self):
        return {finding.code for finding in self.findings() if finding.severity == "error"}

    def restated(self, **parts):
        return Drawing(self.picture, replace(self.graph, **parts), self.decorations)

    def repainted(self, picture):
        return Drawing(picture, self.graph, self.decorations)

    def relabelled(self, labels):
        nodes = (replace(node, label=labels.get(k, node.label)) for k, node in enumerate(self.graph.nodes))
        return self.restated(nodes=tuple(nodes))

    def with_edge(self, number, *edges):
        return self.restated(edges=(*self.graph.edges[:number], *edges, *self.graph.edges[number + 1 :]))

    def glyph_mask(self, nodes, inset=0):
        figure, mask = GraphGeometry(self.graph), Image.new("L", self.picture.size)
        for node in nodes:
            offsets = figure.outline(np.array(node)) - figure.centers[node]
            outline = figure.centers[node] + offsets * (1 - inset / np.abs(offsets))
            ImageDraw.Draw(mask).polygon([(round(at.real), round(at.imag)) for at in outline], 255)
        return mask

    def with_copy(self, node, center):
        """A node's glyph and label, painted once more at another place."""
        picture, start = self.picture.copy(), self.graph.nodes[node].center
        shift = round(center[0] - start[0]), round(center[1] - start[1])
        picture.paste(self.picture, shift, self.glyph_mask([node]))
        return self.repainted(picture)

    def with_text(self, node, text):
        """The node's label painted over, and this text in its place."""
        picture, inner = self.picture.copy(), self.glyph_mask([node], 2.5)
        rim = (np.asarray(inner) > 0) & (np.asarray(self.glyph_mask([node], 5)) == 0)
        fill = np.median(np.asarray(picture)[rim], axis=0).astype(int)
        picture.paste(tuple(fill), mask=inner)
        center, box = self.graph.nodes[node].center, self.graph.nodes[node].box
        size = (box[2] - box[0]) * min(0.45, 1.1 / max(len(text), 1))
        colour = "black" if fill.mean() > 120 else "white"
        ImageDraw.Draw(picture).text(center, text, colour, ImageFont.load_default(size), "mm")
        return self.repainted(picture)


def _two_nodes(drawing, rng):
    return rng.sample(range(len(drawing.graph.nodes)), 2)


def _unused_like(label, taken, rng):
    pool = NAMES if len(label) > 1 else string.ascii_uppercase
    pool = map(str, range(1, 21)) if label.isdigit() else pool
    return rng.choice([text for text in pool if text.casefold() not in {each.casefold() for each in taken}])


def labels_swapped_in_picture(drawing, rng):
    one, other = _two_nodes(drawing, rng)
    picture = drawing.with_copy(one, drawing.graph.nodes[other].center).picture
    picture.paste(
        drawing.with_copy(other, drawing.graph.nodes[one].center).picture, mask=drawing.glyph_mask([one])
    )
    return drawing.repainted(picture)


def labels_swapped_in_record(drawing, rng):
    (one, other), nodes = _two_nodes(drawing, rng), drawing.graph.nodes
    return drawing.relabelled({one: nodes[other].label, other: nodes[one].label})


def label_replaced_in_picture(drawing, rng):
    node, labels = _two_nodes(drawing, rng)[0], [node.label for node in drawing.graph.nodes]
    return drawing.with_text(node, _unused_like(labels[node], labels, rng))


def label_replaced_in_record(drawing, rng):
    node, labels = _two_nodes(drawing, rng)[0], [node.label for node in drawing.graph.nodes]
    return drawing.relabelled({node: _unused_like(labels[node], labels, rng)})


def label_one_letter_off(drawing, rng):
    node = _two_nodes(drawing, rng)[0]
    label = drawing.graph.nodes[node].label
    if len(label) == 1 or not label.isalpha():
        return None
    place = rng.randrange(len(label))
    letters = string.ascii_uppercase if label[place].isupper() else string.ascii_lowercase
    letter = rng.choice(letters.replace(label[place], ""))
    return drawing.relabelled({node: label[:place] + letter + label[place + 1 :]})


def label_on_two_nodes(drawing, rng):
    one, other = _two_nodes(drawing, rng)
    return drawing.with_copy(one, drawing.graph.nodes[other].center)


def label_written_twice(drawing, rng):
    node = _two_nodes(drawing, rng)[0]
    label = drawing.graph.nodes[node].label
    return drawing.with_text(node, 2 * label) if len(label) <= 2 else None


def named_label_blank(drawing, rng):
    return drawing.with_text(rng.choice(sorted(drawing.graph.named)), "") if drawing.graph.named else None


def edge_text_replaced(drawing, rng):
    tagged = [(number, edge) for number, edge in enumerate(drawing.graph.edges) if edge.text]
    if not tagged:
        return None
    number, edge = rng.choice(tagged)
    others = sorted({each.text.text for _, each in tagged} - {edge.text.text}) or ["other"]
    return drawing.with_edge(number, replace(edge, text=replace(edge.text, text=rng.choice(others))))


def node_added(drawing, rng):
    """Anywhere in the panel that is clear of nodes and notes, even on top of edges."""
    graph = drawing.graph
    half = (graph.nodes[0].box[2] - graph.nodes[0].box[0]) / 2 + 2
    left, top, right, bottom = np.add(graph.panel, (2 * half, 2 * half, -2 * half, -2 * half))
    boxes = [*(node.box for node in graph.nodes), *drawing.decorations]
    while True:
        x, y = rng.uniform(left, right), rng.uniform(top, bottom)
        if not any(b[0] - half < x < b[2] + half and b[1] - half < y < b[3] + half for b in boxes):
            return drawing.with_copy(_two_nodes(drawing, rng)[0], (x, y))


def node_left_out_of_record(drawing, rng):
    graph, last = drawing.graph, len(drawing.graph.nodes) - 1
    edges = tuple(edge for edge in graph.edges if last not in (edge.source, edge.target))
    return drawing.restated(nodes=graph.nodes[:-1], edges=edges, named=graph.named - {last})


def second_arrowhead(drawing, rng):
    """In the edge's colour and under the glyphs, as a renderer would draw it."""
    graph, figure = drawing.graph, GraphGeometry(drawing.graph)
    pairs = {(edge.source, edge.target) for edge in graph.edges}
    one_way = [k for k, edge in enumerate(graph.edges) if (edge.target, edge.source) not in pairs]
    if not graph.directed or not one_way:
        return None
    edge = rng.choice(one_way)
    line = figure.stroke(edge).round()[:, None] + np.array([0, -1, -1j])
    along = np.asarray(drawing.picture)[line.imag.astype(int), line.real.astype(int)].astype(int)
    paper = np.median(np.asarray(drawing.picture)[::16, ::16], axis=(0, 1))
    colour = np.median(along[np.arange(len(along)), np.abs(along - paper).sum(axis=2).argmax(axis=1)], axis=0)
    tip, way = (part[len(graph.edges) + edge] for part in figure.tips(figure.drawn_end_t))
    drawn = PictureInk(drawing.picture, figure, drawing.decorations).figure.style
    style = drawn if abs(drawn.arrow_length_px - graph.style.arrow_length_px) > 2 else graph.style
    length, half = style.arrow_length_px, style.arrow_half_width_px
    corners = (tip + way * np.array([0, complex(-length, half), complex(-length, -half)])).round()
    picture = drawing.picture.copy()
    ImageDraw.Draw(picture).polygon([(at.real, at.imag) for at in corners], tuple(colour.astype(int)))
    picture.paste(drawing.picture, mask=drawing.glyph_mask(range(len(graph.nodes))))
    return drawing.repainted(picture)


def edge_reversed(drawing, rng):
    if not drawing.graph.directed or not drawing.graph.edges:
        return None
    number, edge = rng.choice(list(enumerate(drawing.graph.edges)))
    return drawing.with_edge(number, replace(edge, source=edge.target, target=edge.source))


def edge_left_out_of_record(drawing, rng):
    return drawing.with_edge(rng.randrange(len(drawing.graph.edges))) if drawing.graph.edges else None


def edge_left_out_of_picture(drawing, rng):
    graph = drawing.graph
    joined = {frozenset((edge.source, edge.target)) for edge in graph.edges}
    free = [ends for ends in itertools.permutations(range(len(graph.nodes)), 2) if {*ends} not in joined]
    return drawing.restated(edges=(*graph.edges, Edge(*rng.choice(free)))) if free else None


# The error that each must bring. Another would be luck, and no sign that the picture was read.
SPOILERS = {
    labels_swapped_in_picture: "label-wrong",
    labels_swapped_in_record: "label-wrong",
    label_replaced_in_picture: "label-wrong",
    label_replaced_in_record: "label-wrong",
    label_one_letter_off: "label-wrong",
    label_on_two_nodes: "label-wrong",
    label_written_twice: "label-wrong",
    edge_text_replaced: "label-wrong",
    named_label_blank: "label-unreadable",
    node_added: "node-not-recorded",
    node_left_out_of_record: "node-not-recorded",
    second_arrowhead: "arrowhead-wrong",
    edge_reversed: "arrowhead-wrong",
    edge_left_out_of_record: "edge-not-declared",
    edge_left_out_of_picture: "edge-not-drawn",
}


def spoiled(drawing, spoil, seed):
    return spoil(drawing, random.Random(f"{seed} {spoil.__name__}"))
