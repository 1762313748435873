"""Paint the example split's pictures and write its file: `python packaging/make_example.py`.

Everything in it is made up, the scores too. It holds each thing that a reviewer meets: plain
near-duplicates, a group, a wrong link between two clusters, and a component across three partitions.
"""

import itertools
import json
import math
import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance

FOLDER = Path(__file__).parents[1] / "resources" / "examples" / "split"
PARTITIONS = {"t": "train", "v": "validation", "x": "test"}
SKIES = [("#6db3f2", "#e3f2fd"), ("#f4845f", "#ffe1a8"), ("#3d348b", "#f7a9a8"), ("#2a9d8f", "#e9f5db")]
GROUNDS = {
    "coast": ["#48a9c9", "#1b7fa8", "#f1dca7"],
    "desert": ["#f0c27b", "#df9f55", "#b9713a"],
    "forest": ["#86b98a", "#4c9062", "#1f5c3f"],
    "peaks": ["#b8c4dc", "#7585ad", "#3d4a6b"],
}
# A scene's label, and the partition of each shot of it.
SCENES = [
    ("peaks", "tttx"), ("coast", "ttv"), ("desert", "txx"), ("forest", "tvx"), ("coast", "tx"),
    ("desert", "ttv"), ("forest", "tx"), ("peaks", "vx"), ("coast", "xx"), ("forest", "ttt"), ("peaks", "tt"),
]  # fmt: skip
SINGLES = "t" * 52 + "v" * 11 + "x" * 9
GROUPED_SCENE = 5
SIDE = 480


def landscape(label: str, rng: random.Random) -> Image.Image:
    top, bottom = (Image.new("RGB", (SIDE, SIDE), colour) for colour in rng.choice(SKIES))
    picture = Image.composite(bottom, top, Image.linear_gradient("L").resize((SIDE, SIDE)))
    pen = ImageDraw.Draw(picture)
    pen.circle((rng.randint(90, 390), rng.randint(90, 170)), rng.randint(28, 50), "#fff6d6")
    for depth, colour in enumerate(GROUNDS[label]):
        level, phase = 250 + depth * 72, rng.uniform(0, math.tau)
        if label == "peaks":
            ridge = [(x, level - (rng.randint(30, 120) if x % 160 else 0)) for x in range(0, SIDE + 1, 80)]
        else:
            swell = 3 if label == "coast" and depth < 2 else 24
            ridge = [(x, level + swell * math.sin(x / 85 + phase)) for x in range(0, SIDE + 1, 8)]
        pen.polygon([*ridge, (SIDE, SIDE), (0, SIDE)], colour)
        for x, y in rng.sample(ridge, 5) if label == "forest" else []:
            pen.polygon([(x - 22, y + 12), (x, y - 50 - depth * 18), (x + 22, y + 12)], colour)
    if label == "coast":
        x = rng.randint(120, 340)
        pen.polygon([(x, 215), (x, 290), (x + 46, 290)], "white")
        pen.polygon([(x - 22, 295), (x + 52, 295), (x + 38, 312), (x - 10, 312)], "#7a3b2e")
    return picture


def shot(scene: Image.Image, rng: random.Random) -> Image.Image:
    left, top = rng.randint(0, 70), rng.randint(0, 70)
    framed = scene.resize((144, 144), Image.Resampling.LANCZOS, (left, top, left + 410, top + 410))
    return ImageEnhance.Brightness(framed).enhance(rng.uniform(0.88, 1.08))


def main() -> None:
    rng = random.Random(4)
    (FOLDER / "pictures").mkdir(parents=True, exist_ok=True)
    scenes = [*SCENES, *zip(itertools.cycle(GROUNDS), SINGLES)]
    numbers = iter(rng.sample(range(100, 1000), sum(len(shots) for _, shots in scenes)))
    cases, links, clusters = [], [], []
    for index, (label, shots) in enumerate(scenes):
        scene, names = landscape(label, rng), [f"photo-{next(numbers)}" for _ in shots]
        clusters.append(names)
        for name, key in zip(names, shots, strict=True):
            path = f"pictures/{name}.jpg"
            shot(scene, rng).save(FOLDER / path, quality=82)
            cases.append({"id": name, "partition": PARTITIONS[key], "label": label, "path": path})
        if index == GROUPED_SCENE:
            links += [([names[0], name], {"source": "camera log", "group": "burst 12"}) for name in names[1:]]
        else:
            for pair in [*itertools.pairwise(names), *([(names[0], names[2])] if len(names) > 2 else [])]:
                links.append((pair, {"score": round(rng.uniform(0.93, 0.99), 2), "source": "similarity"}))
    links.append(([clusters[9][0], clusters[8][0]], {"score": 0.81, "source": "similarity"}))
    members = {
        "partitions": list(PARTITIONS.values()),
        "cases": sorted(cases, key=lambda case: case["id"]),
        "links": [pair for pair, _ in links],
        "link_evidence": [evidence for _, evidence in links],
    }
    arrays = (f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]" for key, items in members.items())
    (FOLDER / "split.json").write_text("{\n" + ",\n".join(arrays) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
