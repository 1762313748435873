"""`inspector import` against a process that only reads the same data, as whole processes.

python -m tests.benchmarks.importing [FOLDER]    (a folder that keeps the inputs between runs)
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.check import measure

ROWS, PICTURES = 1_000_000, 100_000
READ = ["-c", "import sys, polars; polars.read_csv(sys.argv[1])"]
WALK = ["-c", "import os, sys; print(sum(len(files) for _, _, files in os.walk(sys.argv[1])))"]


def make_table(path):
    """About four rows for each patient."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    numbers = pl.DataFrame({"row": np.arange(ROWS), "patient": rng.integers(ROWS // 4, size=ROWS)})
    numbers.select(
        id=pl.format("case-{}", "row"),
        split=pl.Series(rng.choice(["train", "val", "test"], ROWS, p=[0.8, 0.1, 0.1])),
        patient=pl.format("p{}", "patient"),
        label=pl.Series(rng.choice(["cat", "dog", "bird"], ROWS)),
    ).write_csv(path)


def make_pictures(folder, is_yolo):
    """The pictures are empty, since an import does not read them."""
    for number in range(PICTURES):
        partition = folder / ("train" if number % 5 else "test")
        files = {f"images/{number}.jpg": "", f"labels/{number}.txt": "0 0.5 0.5 0.25 0.25\n"}
        for name, text in (files if is_yolo else {f"class{number % 101}/{number}.jpg": ""}).items():
            (partition / name).parent.mkdir(parents=True, exist_ok=True)
            (partition / name).write_text(text)


def compare(name, path, baseline, *options):
    output, turns = path.with_name("split.json"), []
    for _ in range(3):
        output.unlink(missing_ok=True)
        command = ["-m", "inspector", "import", "-o", output, *options]
        turns.append((measure(command, path, 1), measure(baseline, path, 1)))
    ours, theirs = map(min, zip(*turns, strict=True))
    print(
        f"{name:<24} {ours.seconds:5.2f} s {ours.megabytes:5.0f} MB | baseline {theirs.seconds:5.2f} s "
        f"{theirs.megabytes:5.0f} MB | {ours.seconds / theirs.seconds:.1f} times the time, "
        f"{ours.megabytes / theirs.megabytes:.1f} times the memory",
        flush=True,
    )


def main(folder):
    os.environ["INSPECTOR_HOME"] = str(folder / "home")
    if not (folder / "yolo").exists():
        folder.mkdir(exist_ok=True)
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(make_table, folder / "table.csv").result()
        make_pictures(folder / "folders", is_yolo=False)
        make_pictures(folder / "yolo", is_yolo=True)
    compare("1,000,000 rows", folder / "table.csv", READ, "--group", "patient")
    compare("100,000 pictures", folder / "folders", WALK)
    compare("100,000 pictures, YOLO", folder / "yolo", WALK)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
