"""The share of changed copies that the pictures finder links to their originals, and its false links.

python -m tests.benchmarks.finders_recall FOLDER|pages|scans [--count N] [--copies N]

Each change is tried in a scan of its own, among all the originals. pHash is shown if imagehash is installed.
"""

import argparse
import importlib.util
import io
import os
import random
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from inspector.base.arrays import leads
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.finders.links import as_links
from tests.evidence.finders.changes import CHANGES, encoded, page, scan


def originals(source, count):
    if made := {"pages": page, "scans": scan}.get(source):
        return [encoded(made(seed), "JPEG", quality=90) for seed in range(count)]
    files = sorted(
        file for file in Path(source).rglob("*") if file.suffix.lower() in (".jpg", ".jpeg", ".png")
    )
    return list(dict.fromkeys(file.read_bytes() for file in files))[:count]


def components(files):
    links = as_links(find_links(CaseContents(pl.Series(range(len(files))).cast(str), files=files)))
    return leads(len(files), links.select("first", "second").to_numpy()), len(links)


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def main(options):
    rng, files = random.Random(0), originals(options.source, options.count)
    lead, links = components(files)
    print(f"{len(files)} originals, {links} links among them, largest component {np.bincount(lead).max()}")
    chosen = rng.sample(range(len(files)), min(options.copies, len(files)))
    pictures = [opened(files[case]) for case in chosen]
    phash = importlib.util.find_spec("imagehash") and importlib.import_module("imagehash").phash
    hashes = [phash(picture) for picture in pictures] if phash else []
    for name, change in CHANGES.items():
        if options.only not in name:
            continue
        copies = [encoded(change(picture, rng), "JPEG", quality=90) for picture in pictures]
        lead, _ = components(files + copies)
        line = f"{name:24}{np.mean(lead[chosen] == lead[len(files) :]):7.1%}"
        if phash:
            near = [each - phash(opened(copy)) <= 4 for each, copy in zip(hashes, copies, strict=True)]
            line += f"   pHash {np.mean(near):6.1%}"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--copies", type=int, default=200)
    parser.add_argument("--only", default="", help="Only the changes with this in their name.")
    with tempfile.TemporaryDirectory() as os.environ["INSPECTOR_HOME"]:
        main(parser.parse_args())
