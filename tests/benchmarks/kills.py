"""Kill a window at random moments while it edits and exports; fail if anything shown as done is lost.

python -m tests.benchmarks.kills [KILLS] [WINDOWS AT ONCE]
"""

import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.end_to_end.killing import LARGE, SMALL, giant_split, kill_once, leaky_split

KILLS_A_STORE = 5  # so that a killed first edit and a killed resumed review both occur


def _kill_in_one_store(number):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["INSPECTOR_HOME"] = str(folder / "home")
        path = giant_split(folder) if number % 4 == 2 else leaky_split(folder, LARGE if number % 2 else SMALL)
        seeds = range(number * KILLS_A_STORE, (number + 1) * KILLS_A_STORE)
        return sum((kill_once(path, folder / "home", folder / str(seed), seed) for seed in seeds), Counter())


def main(kills=200, at_once=2):
    counts = Counter()
    with multiprocessing.get_context("spawn").Pool(int(at_once)) as pool:
        for more in pool.imap_unordered(_kill_in_one_store, range(int(kills) // KILLS_A_STORE)):
            counts += more
            print(f"{counts['kills']} kills", file=sys.stderr)
    print("Nothing was lost.", *(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
