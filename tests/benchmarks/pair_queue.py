"""From a verdict's key to the next pair on screen: `python -m tests.benchmarks.pair_queue SPLIT.json`."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from inspector.gui import settings
from inspector.gui.split.judging.loader import LOADING
from tests.benchmarks.window import Clock
from tests.gui.driver import Driver

PAIRS = 50


def main(path):
    QApplication(["benchmark"])
    settings.remember("reviewer", "reviewer")
    clock = Clock()
    user = Driver(clock)
    user.drop(path)
    user.press("Q")
    queue = user.dialog
    for pause in (0.3, 0):
        times = []
        for number in range(PAIRS):
            clock.wait(pause)
            row, start = queue.walk.row, time.perf_counter()
            user.press("YN"[number % 5 == 0], wait=False)
            clock.waitUntil(lambda row=row: queue.walk.row != row and queue.stage.loaded is not LOADING)
            queue.repaint()
            times.append((time.perf_counter() - start) * 1000)
        print(
            f"{pause} s on each pair: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms"
        )
    user.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["INSPECTOR_HOME"] = home
        main(Path(sys.argv[1]).absolute())
