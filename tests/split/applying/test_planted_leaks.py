"""A leak in any layout, among any stray files, never gives a pass, and its repair never tears a sample."""

import csv
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

from tests.data.datasets import LAYOUTS, assert_in_place, draw, save, token_counts, write
from tests.support import run

HARMLESS = [
    {"README.md": "# Data\n\nIt has 2 classes and 9 pictures.\n"},
    {"LICENSE": "Use it freely.\n", "scripts/load.py": "for at in range(9):\n    print(at)\n"},
    {".DS_Store": b"\0\0\0\1Bud1", "docs/paper.pdf": b"%PDF-1.4"},
]
# Each takes the partitions, and gives files that go out of date when the right case leaves.
STRAYS = [
    lambda parts: {"hard.txt": "".join(f"seen in {each.token}\n" for each in parts["train"][:3])},
    lambda parts: {"extra/weights.npy": np.arange(len(parts["train"]))},
    lambda parts: {f"edges/{each.token}_edge.bin": b"\0\1" for each in parts["train"]},
    lambda parts: {"order.pkl": pickle.dumps([f"{each.token}.png" for each in parts["train"]])},
    lambda parts: {"scores.json": {each.token: 1 for samples in parts.values() for each in samples}},
    lambda parts: {"NOTES.md": f"See {parts['train'][0].token} and {parts['test'][0].token}.\n"},
]


@pytest.mark.parametrize("seed", range(2 * len(LAYOUTS)))
def test_planted_leak_never_passes_and_no_sample_is_torn(tmp_path, seed):
    rng, layout = random.Random(seed), list(LAYOUTS)[seed % len(LAYOUTS)]
    parts = draw(rng, {"train": rng.randint(6, 9), "test": rng.randint(3, 5)} | rng.choice([{}, {"val": 3}]))
    parts["test"][0] = replace(parts["test"][0], content=parts["train"][0].content)
    source, export, fixed = write(tmp_path / "set", layout, parts), tmp_path / "export", tmp_path / "fixed"
    strays = rng.sample(STRAYS, rng.randint(1, 2)) if seed >= len(LAYOUTS) else []
    for files in (*rng.sample(HARMLESS, rng.randint(0, 2)), *(stray(parts) for stray in strays)):
        save(source, files)

    scan = run("scan", source, "-o", tmp_path / "split.json", "--by", "exact", "--workers", 1)
    assert scan.exit_code == 1 or (strays and scan.exit_code == 2), (layout, scan.output)
    if scan.exit_code == 2:
        return
    strategy = rng.choice(["keep-test", "fewest-moves"])
    run("repair", tmp_path / "split.json", "-o", export, "--reviewer", "me", "--strategy", strategy)
    applied = run("apply", export, "-o", fixed)
    if strays and applied.exit_code == 2:
        assert not fixed.exists()
        return
    assert applied.exit_code == 0, (layout, applied.output)

    before, after = token_counts(source), token_counts(fixed)
    twins = parts["train"][0], parts["test"][0]
    with (export / "split.csv").open(newline="", encoding="utf-8-sig") as stream:
        sizes = [row["partition"] for row in csv.DictReader(stream)]
    if strategy == "keep-test":
        del before[twins[0].token], parts["train"][0]
    elif sizes.count("train") > len(parts["train"]):
        parts["train"].append(parts["test"].pop(0))
    else:
        parts["test"].append(parts["train"].pop(0))
    assert after == before, layout
    assert_in_place(fixed, parts)
    if (fixed / "extra").exists():
        assert len(np.load(fixed / "extra/weights.npy")) == len(parts["train"])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_leak_that_lies_where_nothing_reads_it_never_passes(tmp_path, layout):
    parts = draw(random.Random(layout), {"train": 4, "test": 3})
    copy = replace(parts["test"][0], token="q00000z")
    source = write(tmp_path / "set", layout, parts)
    write(source / "more" / "added", layout, {"test": [copy]})
    assert run("scan", source, "--by", "exact", "--workers", 1).exit_code != 0
