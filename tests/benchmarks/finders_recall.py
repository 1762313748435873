"""How many copies the altered finder links to their originals, and what else it links.

python -m tests.benchmarks.finders_recall planted FOLDER|pages|scans [--count N] [--copies N] [--every N]
python -m tests.benchmarks.finders_recall labelled FOLDER PAIRS.csv

`planted` scans the originals alone, and then with the copies of each change. `labelled` takes a table of
`test,train,judgment` with paths within FOLDER, in which judgment 1 marks two pictures of the same shot.
"""

import argparse
import io
import os
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from inspector.base.arrays import leads
from inspector.data.media import is_picture_name
from inspector.evidence.finders.links import as_links
from tests.evidence.finders.changes import CHANGES, encoded, page, scan, tiles
from tests.evidence.finders.scanning import linked, scanned


def pictures_in(folder):
    return sorted(file for file in Path(folder).rglob("*") if is_picture_name(file.name))


def originals(source, count, every):
    if made := {"pages": page, "scans": scan}.get(source):
        return [encoded(made(seed), "JPEG", quality=90) for seed in range(1000, 1000 + count)]
    files = pictures_in(source)[every - 1 :: every]
    return list(dict.fromkeys(file.read_bytes() for file in files))[:count]


def planted(options):
    rng, files = random.Random(1), originals(options.source, options.count, options.every)
    found = scanned(files)
    links = as_links(found).select("first", "second").to_numpy()
    suspected = sum(len(group) for suspect in found.suspects for group in suspect.groups)
    largest = np.bincount(leads(len(files), links)).max()
    print(f"{len(files)} originals: {len(links)} links, largest component {largest}, {suspected} suspected")
    chosen = rng.sample(range(len(files)), min(options.copies, len(files)))
    pictures = [Image.open(io.BytesIO(files[case])).convert("RGB") for case in chosen]
    for name in [name for name in (*CHANGES, "tiles") if chosen and options.only in name]:
        sought = list(files)
        if name == "tiles":
            firsts, copies = zip(*(tiles(picture, rng) for picture in pictures), strict=True)
            for case, first in zip(chosen, firsts, strict=True):
                sought[case] = encoded(first, "JPEG", quality=90)
        else:
            copies = [CHANGES[name](picture, rng) for picture in pictures]
        pairs = linked(scanned([*sought, *(encoded(copy, "JPEG", quality=90) for copy in copies)]))
        hits = len(pairs & {(case, len(files) + number) for number, case in enumerate(chosen)})
        print(f"{name:30}{hits} of {len(chosen)}, and {len(pairs) - hits} other pairs", flush=True)


def labelled(options):
    files = pictures_in(options.source)
    names = [file.relative_to(options.source).as_posix() for file in files]
    found = scanned(files)
    pairs = {(names[first], names[second]) for first, second in linked(found)}
    copies = pl.read_csv(options.pairs).filter(judgment=1).select("test", "train").rows()
    wanted, hits = (
        Counter(Path(test).parent.name for test, _ in each) for each in (copies, pairs & {*copies})
    )
    for label in sorted(wanted):
        print(f"{label:12}{hits[label]} of {wanted[label]}")
    crossing = {pair for pair in pairs if pair[0].startswith("test/") and pair[1].startswith("train/")}
    print(f"{hits.total()} of {wanted.total()} labelled copies; {len(dict(crossing))} test pictures linked")
    if options.save:
        pl.DataFrame(sorted(crossing), ["test", "train"], orient="row").write_csv(options.save)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["planted", "labelled"])
    parser.add_argument("source")
    parser.add_argument("pairs", nargs="?")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--every", type=int, default=1, help="Only each Nth picture is an original.")
    parser.add_argument("--only", default="", help="Only the changes with this in their name.")
    parser.add_argument("--save", metavar="CSV", help="Where to list the linked pairs of test and train.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("INSPECTOR_HOME", scratch)
        {"planted": planted, "labelled": labelled}[arguments.job](arguments)
