"""Seeded ways to spoil a task. Each changes the task in place, or returns False if it does not apply.

A picture is spoiled in two independent ways: by painting on it, and by restating the record
consistently, which leaves the pixels exactly as their maker drew them.
"""

import itertools
import random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tests.picture_tasks.tasks import QUESTIONS, draw_edge, restate

# An error of another kind would be luck, and not a sign that the pixels were read.
PIXEL_CODES = {"edge-not-drawn", "edge-not-declared", "arrowhead-wrong", "node-not-drawn", "picture-mismatch"}


def wrong_answer(task, rng, _):
    value = rng.choice([n for n in range(5) if n != task.row["answer_gt"]["value"]])
    task.row["answer_gt"]["value"] = value
    if rng.random() < 0.5:
        task.trace["answer_gt"]["value"] = task.run["target_degree"] = value
        task.trace["witness_symbolic"]["count"] = value


def wrong_annotation(task, rng, _):
    segments = task.row["annotation_gt"]["value"]
    how = rng.choice(["add", "drop", "shift", "repeat", "flip"][: 4 + task.directed]) if segments else "add"
    if how == "add":
        segments.append([node["center_px"] for node in rng.sample(list(task.nodes.values()), 2)])
    elif how == "drop":
        segments.pop()
    elif how == "shift":
        rng.choice(segments)[rng.randrange(2)][rng.randrange(2)] += rng.choice([-20, -2, 1, 5])
    elif how == "repeat":
        segments.append(segments[0])
    else:
        rng.choice(segments).reverse()
    task.trace["annotation_gt"]["value"] = task.trace["projected_annotation"]["segment_set"] = segments


def wrong_degree(task, rng, _):
    rng.choice(list(task.nodes.values()))["degree"] += rng.choice([-1, 1, 2])


def _reword(task, change):
    task.row["prompt"] = change(task.row["prompt"])
    for mode, text in task.row["prompt_variants"].items():
        task.row["prompt_variants"][mode] = change(text)
        task.trace["query_spec"]["prompt_variants"][mode]["prompt"] = change(text)


def _written(task, label):
    return f'"{label}"' if task.run["label_variant"] == "named" else label


def prompt_names_another_node(task, rng, _):
    label = task.run["query_label"]
    other = rng.choice([name for name in task.nodes if name != label])
    count = rng.choice([1, -1])
    _reword(
        task,
        lambda text: text.replace(f"node {_written(task, label)}", f"node {_written(task, other)}", count),
    )


def prompt_asks_another_degree(task, rng, _):
    mode = task.run["degree_mode"]
    others = [name for name in QUESTIONS if name != mode and {name, mode} != {"degree", "total_degree"}]
    question = QUESTIONS[rng.choice(others)].format(_written(task, task.run["query_label"]))
    _reword(task, lambda text: question + text[text.index("\n") :])


def _radius(task):
    box = next(iter(task.nodes.values()))["bbox_xyxy"]
    return (box[2] - box[0]) / 2


def _mask(task, edges, grown=0):
    image, centers = Image.new("L", task.picture.size), task.centers
    for u, v, control in edges:
        draw_edge(ImageDraw.Draw(image), centers[u], centers[v], control, _radius(task), 255, task.directed)
    return np.asarray(image.filter(ImageFilter.BoxBlur(grown))) > 0


def _glyphs(task):
    image = Image.new("L", task.picture.size)
    square = task.trace["render_spec"]["style"]["node_shape_variant"] == "rounded_square"
    for node in task.nodes.values():
        ImageDraw.Draw(image).rounded_rectangle(
            node["bbox_xyxy"], _radius(task) * (0.35 if square else 1), 255
        )
    return np.asarray(image) > 0


def _paint(task, edges, erased=(), added=()):
    """Take colours from the picture itself, noise included, so that the theme is kept."""
    pixels, glyphs = np.array(task.picture), _glyphs(task)
    strokes = _mask(task, edges)
    ink = np.median(pixels[strokes & ~glyphs], axis=0)
    if erased:
        wide = _mask(task, erased, 4)
        paper = pixels[_mask(task, erased, 8) & ~_mask(task, edges, 4) & ~glyphs]
        paper = paper[np.abs(paper - np.median(paper, axis=0)).max(axis=1) < 25]
        wipe = wide & ~glyphs & ~_mask(task, [edge for edge in edges if edge not in erased])
        pixels[wipe] = paper[np.random.default_rng(0).integers(len(paper), size=wipe.sum())]
    pixels[_mask(task, added) & ~glyphs] = ink
    task.picture = Image.fromarray(pixels)


def _new_edge(task, rng):
    joined = {frozenset(edge[:2]) for edge in task.edges}
    free = [ends for ends in itertools.permutations(task.nodes, 2) if frozenset(ends) not in joined]
    if not free:
        return None
    u, v = rng.choice(free)
    start, stop = task.centers[u], task.centers[v]
    bow = rng.choice([0, 0, 1, -1]) * min(0.22, 76 / abs(stop - start))
    return u, v, (start + stop) / 2 + 1j * bow * (stop - start) if bow else None


def edge_painted_out(task, rng, _):
    _paint(task, task.edges, erased=[rng.choice(task.edges)])


def edge_painted_in(task, rng, _):
    edge = _new_edge(task, rng)
    return edge is not None and _paint(task, task.edges, added=[edge])


def edge_painted_reversed(task, rng, _):
    u, v, control = edge = rng.choice(task.edges)
    return task.directed and _paint(task, task.edges, erased=[edge], added=[(v, u, control)])


def edge_only_in_record(task, rng, _):
    edge = _new_edge(task, rng)
    return edge is not None and restate(task, [*task.edges, edge])


def edge_only_in_picture(task, rng, _):
    edges = task.edges
    edges.remove(rng.choice(edges))
    restate(task, edges)


def edge_reversed_in_record(task, rng, _):
    edges = task.edges
    u, v, control = edges.pop(rng.randrange(len(edges)))
    return task.directed and restate(task, [*edges, (v, u, control)])


def picture_swapped(task, rng, others):
    task.picture = rng.choice(others).picture


OF_RECORDS = {
    wrong_answer: {"answer-wrong"},
    wrong_annotation: {"annotation-wrong"},
    wrong_degree: {"degree-wrong"},
    prompt_names_another_node: {"prompt-wrong"},
    prompt_asks_another_degree: {"prompt-wrong"},
}
OF_PICTURES = dict.fromkeys(
    (
        edge_painted_out,
        edge_painted_in,
        edge_painted_reversed,
        edge_only_in_record,
        edge_only_in_picture,
        edge_reversed_in_record,
        picture_swapped,
    ),
    PIXEL_CODES,
)


def trials(tasks, spoil, codes, seed):
    """Spoil each task once. Yields it, and whether one of the codes was raised as an error."""
    for position, original in enumerate(tasks):
        task, rng = original.copy(), random.Random(f"{seed} {spoil.__name__} {position}")
        if spoil(task, rng, tasks[:position] + tasks[position + 1 :]) is not False:
            yield task, any(severity == "error" and code in codes for severity, code in task.found())
