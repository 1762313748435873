"""The generator's speed and memory, and a study of what it makes.

python -m tests.benchmarks.generate [speed] [memory] [study] [sheet] [--count N]

`study` needs scikit-learn. `sheet` redraws the manual's contact sheet.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inspector.base.folders import RESOURCES
from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.contract import LAYOUTS
from inspector.picture_tasks.generate.make import drafts, make_instance
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.generate.record import crossings
from inspector.picture_tasks.geometry import GraphGeometry, as_pair
from inspector.picture_tasks.records.dataset import open_dataset
from tests.picture_tasks.generate.stored import counted_degree, entities, files, read_pairs

SEED, WORKERS = 42, 2
UNITS_A_MB = 2**20 if sys.platform == "darwin" else 2**10
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def generate(folder, count, workers, wrapper=()):
    options = "--count", count, "--seed", SEED, "--workers", workers, "-o", folder
    command = [*wrapper, sys.executable, "-m", "inspector", "generate", *map(str, options)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def seconds_to_save(path):
    pixels = Image.fromarray(np.asarray(Image.open(path)))
    start = time.perf_counter()
    pixels.save(io.BytesIO(), "PNG")
    return time.perf_counter() - start


def speed(scratch, count):
    """The whole command, start-up and disk included, against nothing but Pillow's encoding."""
    start = time.perf_counter()
    generate(scratch / "timed", count, WORKERS)
    whole = time.perf_counter() - start
    saving = sum(map(seconds_to_save, (scratch / "timed").rglob("*.png"))) / WORKERS
    print(f"{count:,} instances on {WORKERS} workers: {whole:.1f} s, {count / whole:.1f} a second (aim: 60)")
    print(f"Pillow's default PNG: {saving:.1f} s; ratio {whole / saving:.2f} (target: at most 3)")


def memory(scratch, count):
    for size in (count // 10, count):
        peak = int(generate(scratch / f"sized-{size}", size, WORKERS, (sys.executable, "-c", PEAK_MEMORY)))
        print(f"{size:,} instances: largest process {peak / UNITS_A_MB:.0f} MB")


def study(scratch, count):
    for workers in (1, 2):
        generate(scratch / f"by-{workers}", count, workers)
    print("one worker and two give the same bytes:", files(scratch / "by-1") == files(scratch / "by-2"))
    audit = check_dataset(open_dataset(scratch / "by-2"))
    print(f"findings on {len(audit.instances):,} instances:", sum(len(i.findings) for i in audit.instances))
    pairs = read_pairs(scratch / "by-2")
    traces, answers = [trace for _, trace in pairs], [row["answer_gt"]["value"] for row, _ in pairs]
    runs = [trace["execution_trace"] for trace in traces]
    print("layouts swapped:", sum(r["layout_variant_used"] != r["layout_variant_requested"] for r in runs))
    cells = Counter((run["query_id"], run["target_degree"], run["scene_variant"]) for run in runs)
    print(
        f"query, degree and layout: {len(cells)} of 160, {min(cells.values())} to {max(cells.values())} each"
    )
    print(
        "answers that a recount disputes:",
        sum(counted_degree(t) != a for t, a in zip(traces, answers, strict=True)),
    )
    edges = [run["edge_count"] for run in runs]
    print(f"edges: {min(edges)} to {max(edges)}, mean {np.mean(edges):.1f}")
    report_drafts(traces)
    report_confusion(traces)
    report_classifiers(traces, answers)


def report_drafts(traces):
    replaced = crossed = 0
    for index, trace in enumerate(traces):
        figure = GraphGeometry(next(drafts(task_of(instance_seed(GenerateRequest(1, SEED), index))))[1])
        stored = [tuple(node["center_px"]) for node in entities(trace, "node")]
        replaced += stored != [as_pair(center) for center in figure.centers]
        crossed += crossings(figure) > 0
    print(f"first drafts turned down by the checks: {replaced}; with crossings: {crossed / len(traces):.1%}")


def report_confusion(traces):
    modes = "in_degree", "out_degree", "total_degree"
    for asked in modes:
        wrong = [
            counted_degree(trace, mode=taken) != counted_degree(trace)
            for trace in traces
            for taken in modes
            if trace["execution_trace"]["degree_mode"] == asked != taken
        ]
        print(f"another degree taken for {asked} is wrong: {np.mean(wrong):.1%}")


def clues(trace):
    """What can be known without following an edge."""
    run = trace["execution_trace"]
    centers = {node["label"]: complex(*node["center_px"]) for node in entities(trace, "node")}
    center = centers[run["query_label"]]
    keys = "query_id", "scene_variant", "layout_transform_variant", "label_variant", "query_label"
    return {key: run[key] for key in (*keys, "node_count", "edge_count")} | {
        **{key: str(value) for key, value in trace["render_spec"]["style"].items()},
        "x": center.real,
        "y": center.imag,
        "from_middle": abs(center - np.mean(list(centers.values()))),
        "edges_a_node": run["edge_count"] / run["node_count"],
    }


def report_classifiers(traces, answers):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    known = DictVectorizer(sparse=False).fit_transform(map(clues, traces))
    # A control: the same classifiers must find a shortcut that is put there.
    planted = np.column_stack([known, answers + np.random.default_rng(0).normal(0, 1.5, len(answers))])
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, model in {
        "random forest": RandomForestClassifier(200, min_samples_leaf=3, random_state=0),
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    }.items():
        plain, control = (cross_val_score(model, x, answers, cv=folds).mean() for x in (known, planted))
        print(f"{name}: {plain:.1%} right (chance: 20%); with a planted noisy clue {control:.1%}")


def sheet(*_):
    """Two instances of each layout, with 8 and 10 nodes."""
    width, height, caption = 216, 160, 24
    picture = Image.new("RGB", (4 * width, 2 * (2 * height + caption)), "white")
    for place, layout in enumerate(LAYOUTS):
        left, top = place % 4 * width, place // 4 * (2 * height + caption)
        ImageDraw.Draw(picture).text((left + 6, top + 5), layout, "black", ImageFont.load_default(14))
        for row, nodes in enumerate((8, 10)):
            made = make_instance(GenerateRequest(16, SEED, layout=layout, nodes=nodes), 2 * place + row)
            small = Image.open(io.BytesIO(made.png)).resize((width, height), Image.Resampling.LANCZOS)
            picture.paste(small, (left, top + caption + row * height))
    picture.save(RESOURCES / "manual" / "layouts.jpg", quality=88, subsampling=0, optimize=True)


def main():
    parts = {part.__name__: part for part in (speed, memory, study, sheet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "memory"], help=", ".join(parts))
    parser.add_argument("--count", type=int, default=2000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts:
            parts[name](Path(scratch), arguments.count)


if __name__ == "__main__":
    main()
