"""What a scan suspects in each data set, and the share of its processor time that the search takes.

python -m tests.benchmarks.suspects [DATASET…]

With no data set, it makes a table of a million rows whose column `unit` tells 300,000 patients apart.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from inspector.split.building.request import scan_request
from inspector.split.building.scan import run_scan


def million_rows(folder):
    random = np.random.default_rng(0)
    unit = random.integers(300_000, size=1_000_000)
    values = random.normal(size=(300_000, 6))[unit] + random.normal(0, 0.02, (len(unit), 6))
    table = pl.DataFrame(values.round(3), list("abcdef")).with_columns(
        unit=unit, label=unit % 10, split=np.where(random.random(len(unit)) < 0.2, "test", "train")
    )
    table.write_csv(folder / "million.csv")
    return folder / "million.csv"


def processor_time():
    return time.process_time() + sum(os.times()[2:4])


def measure(path):
    starts = {}
    start = processor_time()
    scan = run_scan(
        scan_request(path, {}), Path(), lambda step, *_: starts.setdefault(step, processor_time())
    )
    search = starts["Finding components"] - starts["Looking for groups"]
    assert scan.data
    rest = processor_time() - start - search
    names = [each.name for each in scan.state.suspects]
    print(f"{path.name}: {names}; {search:.2f} s on top of {rest:.2f} s, or {search / rest:.0%}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INSPECTOR_HOME"] = folder  # no file is in the cache
        for path in sys.argv[1:] or [million_rows(Path(folder))]:
            measure(Path(path))
