"""Chains cost time in proportion to their rows, whatever their shape.

python -m tests.benchmarks.chains [--rows N]

For each shape, the CPU seconds of each step at N rows, and in brackets how many times the cost at a
tenth of N that is. Linear is 10; sorting the names and missing the processor's cache add to it.
"""

import argparse
import gc
import json
import time

import numpy as np

from inspector.base.jsonfile import utf8_json
from inspector.chains import edits
from inspector.chains.check import text_lines
from inspector.chains.file import read_chains
from inspector.chains.scenes.forest import build_forest
from inspector.chains.scenes.scene import draw_chains
from inspector.chains.state import ChainsState
from tests.chains.oracle import SHAPES, shape


def costs(name, count):
    data, seconds = json.dumps(shape(name, count)).encode(), {}

    def timed(step, work):
        gc.collect()
        start = time.process_time()
        result = work()
        seconds[step] = time.process_time() - start
        return result

    chains = timed("read", lambda: read_chains(utf8_json(data, name), name))
    state = timed("resolve", lambda: ChainsState.of(chains))
    timed("text", lambda: sum(map(len, text_lines(state))))
    timed("draw", lambda: draw_chains(build_forest(state.resolution)))
    timed("edit", lambda: state.after([edits.retarget(state, np.array([1]), "false")]))
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    costs("undefined", 100)  # pays for the late imports
    for name in SHAPES:
        small, large = costs(name, rows // 10), costs(name, rows)
        steps = (f"{step} {large[step]:5.2f} s ({large[step] / small[step]:4.1f})" for step in large)
        print(f"{name:<10}", *steps, sep="  ", flush=True)
