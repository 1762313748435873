"""The gallery with 100,000 rows: its first screen, its pauses while it scrolls, and its memory.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.gallery [texts|pictures]
"""

import json
import os
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from inspector.gui import settings
from inspector.gui.app import prepare
from inspector.gui.split.gallery.rows_view import OWN
from tests.benchmarks.window import Clock
from tests.gui.driver import Driver

ROWS, FILES, MATCHES = 100_000, 200, 2
WORDS = ["card", "transfer", "refund", "account", "pending", "why", "how", "my", "is", "not", "fee"]


def texts(folder):
    rng = random.Random(0)
    for _ in range(ROWS):
        words = rng.choices(WORDS, k=14)
        yield [{"text": " ".join([*words, rng.choice(WORDS)])} for _ in range(1 + MATCHES)]


def pictures(folder):
    """The files repeat, but the gallery keeps pictures by case, and so decodes each tile anew."""
    rng = np.random.default_rng(0)
    for number in range(FILES):
        small = Image.fromarray(rng.integers(0, 255, (24, 32, 3), np.uint8))
        small.resize((640, 480)).save(folder / f"{number}.jpg")
    for row in range(ROWS):
        yield [{"path": f"{row % FILES}.jpg"}] * (1 + MATCHES)


def write_split(folder, contents):
    cases, links = [], []
    for row, (own, *matches) in enumerate(contents(folder)):
        cases.append({"id": f"test/{row}", "partition": "test", "label": f"label {row % 50}", **own})
        for number, match in enumerate(matches):
            cases.append({**cases[-1], "id": f"train/{row}-{number}", "partition": "train", **match})
            links.append([f"test/{row}", cases[-1]["id"]])
    columns = [{"name": key, "key": key} for key in cases[0]]
    document = {"partitions": ["train", "test"], "cases": cases, "links": links}
    path = folder / "split.json"
    path.write_text(json.dumps(document | {"inspector": {"version": 2, "columns": columns}}))
    return path


def is_filled(view):
    """Whether every tile in sight shows its content."""
    if not view.count:
        return False
    rows = [view.row(at) for at in range(view.rowAt(0), view.rowAt(view.viewport().height() - 1) + 1)]
    return all(row and view.content(row, at) for row in rows for at in range(OWN, MATCHES))


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def measure(clock, user, path):
    user.drop(path, wait=False)
    clock.waitUntil(lambda: user.page is not None and " leak " in user.page.headline.text())
    view, bar = user.page.gallery.view, user.page.gallery.view.verticalScrollBar()
    start = time.process_time()
    with clock.phase("From the verdict to the first full screen"):
        clock.waitUntil(lambda: is_filled(view))
    print(f"  {time.process_time() - start:.2f} s of CPU")
    assert view.count == ROWS
    user.settle()
    for name, step, seconds, frames in (
        ("Stand still, for comparison", 0, 0.016, 400),
        ("Scroll with the wheel", 108, 0.016, 400),
        ("Drag through all the rows", bar.maximum() // 400, 0.016, 400),
        ("Page down, ten times a second", view.height(), 0.1, 100),
        ("The same again", view.height(), 0.1, 100),
    ):
        bar.setValue(bar.value() % (bar.maximum() // 2) if step < 10_000 else 0)
        costs = []
        with clock.phase(name):
            for _ in range(frames):
                start = time.thread_time()
                bar.setValue(bar.value() + step)
                QApplication.processEvents()
                costs.append((time.thread_time() - start) * 1000)
                clock.wait(seconds)
        cost = f"{np.median(costs):.0f} ms of CPU for a frame, and {max(costs):.0f} at most"
        print(f"  {cost}; {resident_megabytes():,.0f} MB in use")
    for name, keys in ("Exclude one row's copies", "X"), ("The next row's", "X"):
        with clock.phase(name):
            user.press(keys)
    for name, text in ("The first search", "f"), ("The next", "w"):
        start = time.process_time()
        with clock.phase(name):
            user.press("/")
            user.type(text)
        print(f"  {time.process_time() - start:.2f} s of CPU")
    user.press("Ctrl+W")


def main():
    kinds = {each.__name__: each for each in (texts, pictures)}
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"INSPECTOR_HOME": home, "OPENBLAS_NUM_THREADS": "1"}  # as the command sets it
        QApplication(["benchmark"])
        settings.remember("reviewer", "benchmark")
        clock = Clock()
        user = Driver(clock)
        prepare(user.window)
        for name in sys.argv[1:] or kinds:
            print(name, f"(load average {os.getloadavg()[0]:.1f})")
            (folder := Path(home) / name).mkdir()
            measure(clock, user, write_split(folder, kinds[name]))
        user.close()


if __name__ == "__main__":
    main()
