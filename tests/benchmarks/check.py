"""`inspector check --json` against the networkx script, as whole processes.

python -m tests.benchmarks.check [--ten-million]
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from tests.benchmarks.inputs import split_file

OURS = ["-m", "inspector", "check", "--json"]
BASELINE = ["-m", "tests.benchmarks.baseline"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    digest: str


def measure(command, path, times):
    """The best of some runs."""
    runs = []
    for _ in range(times):
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, *command, path], stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            assert process.returncode in (0, 1)
            output.seek(0)
            runs.append(
                Run(seconds, usage.ru_maxrss / 1024, hashlib.file_digest(output, "sha256").hexdigest())
            )
    return min(runs)


def compare(name, path, times):
    ours, theirs = measure(OURS, path, times), measure(BASELINE, path, times)
    print(
        f"{name:<20} {ours.seconds:6.2f} s {ours.megabytes:6.0f} MB | baseline {theirs.seconds:6.2f} s "
        f"{theirs.megabytes:6.0f} MB | {theirs.seconds / ours.seconds:5.2f} times as fast, "
        f"{ours.megabytes / theirs.megabytes:.2f} of the memory, "
        f"{'same output' if ours.digest == theirs.digest else 'OUTPUT DIFFERS'}",
        flush=True,
    )
    return ours


def main():
    small = compare("100,000", split_file("usual", 100_000), 3)
    large = compare("1,000,000", split_file("usual", 1_000_000), 2)
    print(f"Ten times the input takes {large.seconds / small.seconds:.1f} times as long.")
    for shape in ("path", "star", "dense", "no links"):
        compare(f"1,000,000, {shape}", split_file(shape, 1_000_000), 2)
    if "--ten-million" in sys.argv:
        # In turns, since a shared machine changes its speed within minutes.
        paths = [split_file("usual", size) for size in (1_000_000, 10_000_000)]
        turns = [[measure(OURS, path, 1) for path in paths] for _ in range(3)]
        million, run = map(min, zip(*turns, strict=True))
        ratio = run.seconds / million.seconds
        print(f"10,000,000: {run.seconds:.1f} s, {run.megabytes:.0f} MB; {ratio:.1f} times a million's time")


if __name__ == "__main__":
    main()
