"""The cost of checking degree tasks, and the share of seeded corruptions that the checks catch.

python -m tests.benchmarks.degree_checks [--count N]      time against decoding alone, and memory
python -m tests.benchmarks.degree_checks --corruptions    catch rates
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import zstandard

from tests.support import SHARED

TRACE = SHARED / "data" / "trace"
ROWS = "train_instances.jsonl"
DECODE = """
import multiprocessing, pathlib, sys
from PIL import Image
def decode(path):
    Image.open(path).load()
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool() as pool:
        pool.map(decode, sorted(pathlib.Path(sys.argv[1]).rglob("*.png")), 8)
"""


def repeat_dataset(folder, count, source=TRACE):
    """The real set over and over, each instance with its own picture file and trace record."""
    rows = (source / ROWS).read_bytes().splitlines()
    (shard,) = (source / "traces").iterdir()
    with zstandard.open(shard) as stream:
        traces = stream.read().splitlines(keepends=True)
    (folder / "images").mkdir(parents=True)
    (folder / "traces").mkdir()
    with (
        (folder / ROWS).open("w", encoding="utf-8") as lines,
        zstandard.open(folder / "traces" / shard.name, "wb") as out,
    ):
        for index in range(count):
            row = json.loads(rows[index % len(rows)])
            image, path = row["images"][0], f"images/{index}.png"
            shutil.copyfile(source / image["path"], folder / path)
            image["path"], row["trace_ref"]["line_index"] = path, index
            lines.write(json.dumps(row) + "\n")
            out.write(traces[index % len(rows)])
    return folder


def measure(*arguments):
    """Wall seconds, CPU seconds of all its processes, and the peak megabytes of the largest."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def speed(largest):
    for count in (largest // 5, largest):
        with tempfile.TemporaryDirectory() as scratch:
            folder, script = repeat_dataset(Path(scratch) / "set", count), Path(scratch) / "decode.py"
            script.write_text(DECODE, "utf-8")
            decode, check = measure(script, folder), measure("-m", "inspector", "check", folder, "--json")
        print(
            f"{count:>6,} pictures: decoding {decode[0]:.1f} s, checking {check[0]:.1f} s: "
            f"{check[0] / decode[0]:.1f} times ({check[1] / decode[1]:.1f} in CPU), peak {check[2]:.0f} MB"
        )


def corruptions():
    """Thresholds are tuned on the even instances with seed 1 only."""
    from tests.picture_tasks.corruptions import OF_PICTURES, OF_RECORDS, trials
    from tests.picture_tasks.tasks import read_tasks

    tasks = list(read_tasks(TRACE))
    for part, chosen, seeds in ("tuning", tasks[::2], [1]), ("held out", tasks[1::2], [101, 102]):
        for kind, spoilers in ("records", OF_RECORDS), ("pictures", OF_PICTURES):
            every = []
            for spoil, codes in spoilers.items():
                caught = [hit for seed in seeds for _, hit in trials(chosen, spoil, codes, seed)]
                print(f"{part:<9} {spoil.__name__:<28} {sum(caught):>4} of {len(caught)}")
                every += caught
            print(f"{part:<9} {'ALL ' + kind:<28} {sum(every):>4} of {len(every)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--corruptions", action="store_true")
    options = parser.parse_args()
    corruptions() if options.corruptions else speed(options.count)
