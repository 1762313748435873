"""The finders' speed and memory, side by side with other tools, each in a process of its own.

python -m tests.benchmarks.finders pictures PHOTOS [--count N]    against CleanVision
python -m tests.benchmarks.finders text                           against datasketch and rensa
python -m tests.benchmarks.finders picture-growth DATA_SET       a whole scan of it, and of a tenth
python -m tests.benchmarks.finders vector-growth [--count N]

PHOTOS is a folder of at least N photographs. DATA_SET has pictures in folders, such as train and test.
The other tools must be installed. Imports are not timed.
"""

import argparse
import contextlib
import importlib
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from itertools import combinations, product
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from inspector.base.cache import SETTLING_SECONDS
from inspector.base.processes import usable_cores
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.options import FindOptions
from tests.evidence.finders.changes import CHANGES

BANKING = Path(__file__).parents[3] / "shared" / "data" / "banking77"
BANKING_TRAINING_ROWS = 10_003
COPY_EVERY = 50  # of made-up cases, each fiftieth is a changed copy of the one before


def our_pairs(count, **contents):
    ids, options = (
        pl.Series(range(count)).cast(str),
        FindOptions(by=("text",) if "columns" in contents else ()),
    )
    matches = find_links(CaseContents(ids, **contents), options).finders[-1].matches
    twins = {group[0]: group.tolist() for group in (*matches.groups, *matches.shared)}
    pairs = [pair for group in twins.values() for pair in combinations(group, 2)]
    for ends in matches.pairs.tolist():
        pairs += product(*(twins.get(end, [end]) for end in ends))
    return pairs, matches.method


def ours(source):
    if source.is_dir():
        files = sorted(map(str, source.iterdir()))
        return our_pairs(len(files), files=files)
    if source.suffix == ".npy":
        return our_pairs(len(np.load(source, mmap_mode="r")), vectors=source)
    table = pl.read_parquet(source)
    return our_pairs(len(table), columns=table)


def whole_scan(folder):
    """As a user runs it, up to the split's file."""
    with tempfile.TemporaryDirectory() as scratch:
        split = Path(scratch) / "split.json"
        with contextlib.suppress(SystemExit):
            sys.modules["inspector.cli.main"].inspector(["scan", str(folder), "-o", str(split)])
        return [], f"a split of {split.stat().st_size:,} bytes"


def with_cleanvision(folder, issue_types=("exact_duplicates", "near_duplicates")):
    lab = sys.modules["cleanvision"].Imagelab(data_path=str(folder), verbose=False)
    lab.find_issues({name: {} for name in issue_types} or None, n_jobs=usable_cores(), verbose=False)
    sets = [each for name in ("exact_duplicates", "near_duplicates") for each in lab.info[name]["sets"]]
    pairs = [pair for each in sets for pair in combinations([int(Path(file).stem) for file in each], 2)]
    return pairs, "duplicates only" if issue_types else "its default checks"


def trigram_sets(file):
    texts = (
        " ".join(re.sub(r"[^\w\s]", "", text.casefold()).split()) for text in pl.read_parquet(file)["text"]
    )
    return [{text[at : at + 3] for at in range(len(text) - 2)} for text in texts]


def confirmed(sets, neighbours):
    pairs = ((a, b) for a, others in enumerate(neighbours) for b in others if a < b)
    return [(a, b) for a, b in pairs if len(sets[a] & sets[b]) / len(sets[a] | sets[b]) >= 0.8]


def with_datasketch(file):
    library, sets = sys.modules["datasketch"], trigram_sets(file)
    hashes = library.MinHash.bulk([[each.encode() for each in one] for one in sets], num_perm=128)
    index = library.MinHashLSH(threshold=0.8, num_perm=128)
    for number, each in enumerate(hashes):
        index.insert(number, each)
    return confirmed(sets, map(index.query, hashes)), "128 hashes"


def with_rensa(file):
    library, sets = sys.modules["rensa"], trigram_sets(file)
    hashes = library.RMinHash.from_token_sets([list(each) for each in sets], 128, 42)
    index = library.RMinHashLSH(0.8, 128, 16)
    index.insert_many(hashes)
    return confirmed(sets, index.query_all(hashes)), "128 hashes in 16 bands"


# The modules to load beforehand, and the work.
TOOLS = {
    "inspector": ("faiss inspector.evidence.finders.altered.proposals scipy.sparse.csgraph", ours),
    "scan": ("faiss inspector.evidence.finders.altered.proposals inspector.cli.main", whole_scan),
    "cleanvision": ("cleanvision", with_cleanvision),
    "cleanvision-all": ("cleanvision", lambda folder: with_cleanvision(folder, ())),
    "datasketch": ("datasketch", with_datasketch),
    "rensa": ("rensa", with_rensa),
}


def run_tool(name, source):
    modules, work = TOOLS[name]
    for module in modules.split():
        importlib.import_module(module)
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    pairs, method = work(source)
    wall, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu
    figures = {"wall s": round(wall, 2), "CPU s": round(cpu, 2), "pairs": len(pairs)}
    status = Path("/proc/self/status")  # the figure of getrusage includes the process that started this one
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text())[1] if status.exists() else None
    figures["peak MB"] = int(peak or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024) // 1024
    if source.stem == "banking77":
        figures["across"] = sum(min(pair) < BANKING_TRAINING_ROWS <= max(pair) for pair in pairs)
    else:
        figures["planted"] = sum(abs(a - b) == 1 and max(a, b) % COPY_EVERY == 1 for a, b in pairs)
    print(json.dumps(figures | {"method": str(method)}))


def measure(name, source, home, note=""):
    command = [sys.executable, "-m", __spec__.name, "run", source, "--tool", name]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"INSPECTOR_HOME": str(home)}
    )
    print(
        name,
        source.name,
        note,
        f"load {os.getloadavg()[0]:.1f}",
        done.stdout.strip() or done.stderr,
        flush=True,
    )


def make_pictures(photos, folder, count, size):
    """The first photographs at one size, with changed copies among them."""
    rng, files = random.Random(0), pictures_in(photos)
    if len(files) < count:
        sys.exit(f"{photos} has {len(files):,} photographs. Give a lower --count.")
    folder.mkdir()
    for number, file in enumerate(files[:count]):
        if number % COPY_EVERY != 1:
            picture = Image.open(file).convert("RGB").resize(size)
        else:
            picture = rng.choice([*CHANGES.values()])(picture, rng)
        picture.save(folder / f"{number:07}.jpg", quality=85)
    time.sleep(SETTLING_SECONDS)
    return folder


def make_tenth(data_set, folder):
    """It goes by the digits in a file's name, so that copies with the same number stay together."""
    for file in pictures_in(data_set):
        if zlib.crc32(re.sub(r"\D", "", file.stem).encode()) % 10 == 0:
            (copy := folder / file.relative_to(data_set)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    time.sleep(SETTLING_SECONDS)
    return folder


def pictures_in(folder):
    return sorted(file for file in folder.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg", ".png"))


def banking():
    return pl.concat(pl.read_csv(BANKING / f"{name}.csv") for name in ("train", "test")).select("text")


def make_vectors(file, count):
    """128 dimensions around a thousand centres."""
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(1000, 128))[rng.integers(1000, size=count)] + rng.normal(size=(count, 128))
    copies = vectors[1::COPY_EVERY]
    copies[:] = vectors[:-1:COPY_EVERY] + 0.3 * rng.normal(size=copies.shape)
    np.save(file, vectors.astype(np.float32))
    return file


def main(options, work):
    if options.job == "pictures":
        folder = make_pictures(options.source, work / "photos", options.count or 20_000, (500, 374))
        measure("inspector", folder, work, "cold")
        measure("inspector", folder, work, "warm")
        for name in ("cleanvision", *["cleanvision-all"] * options.all_checks):
            measure(name, folder, work)
    elif options.job == "text":
        banking().write_parquet(work / "banking77.parquet")
        for name in ("inspector", "datasketch", "rensa") * 3:
            measure(name, work / "banking77.parquet", work)
    elif options.job == "picture-growth":
        for folder in (make_tenth(options.source, work / "tenth"), options.source):
            measure("scan", folder, work / f"home-{folder.name}", f"{len(pictures_in(folder)):,} pictures")
    else:
        for count in ((options.count or 200_000) // 10, options.count or 200_000):
            measure("inspector", make_vectors(work / f"{count}.npy", count), work / f"home-{count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job")
    parser.add_argument("source", nargs="?", type=Path)
    parser.add_argument("--count", type=int)
    parser.add_argument("--all-checks", action="store_true", help="also CleanVision's default checks")
    parser.add_argument("--tool", choices=TOOLS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.job == "run":
        run_tool(arguments.tool, arguments.source)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(arguments, Path(scratch))
