"""How the window keeps up. A stall is the longest gap between the ticks of a 4 ms timer.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.window [million|shapes|chains|reopen|limit]
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from inspector.gui import settings
from inspector.gui.app import prepare
from tests.benchmarks.inputs import split_file
from tests.benchmarks.long_review import store_review
from tests.gui.driver import Driver

EDIT_TARGET = 100  # milliseconds, for components of up to 10,000 cases


def stolen_seconds():
    """How long a virtual machine has been kept from running, where the system tells."""
    stat = Path("/proc/stat")
    return int(stat.read_text().split()[8]) / os.sysconf("SC_CLK_TCK") if stat.exists() else 0.0


class Clock:
    """Stands in for qtbot, with a real event loop."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0.0
        self.timer = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)

    def waitUntil(self, condition, timeout=600_000):
        deadline = time.perf_counter() + timeout / 1000
        loop, pause = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        pause.timeout.connect(loop.quit)
        pause.start()
        while not condition():
            assert time.perf_counter() < deadline, "The window never came to what was waited for."
            loop.exec()

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        self.waitUntil(lambda: time.perf_counter() > end)

    @contextmanager
    def phase(self, name):
        start = self.last = time.perf_counter()
        self.longest, stolen = 0.0, stolen_seconds()
        yield
        self.tick()
        seconds = time.perf_counter() - start
        taken = (stolen_seconds() - stolen) / seconds
        remark = f" (the host withheld {taken:.0%} of a core)" if taken > 0.05 else ""
        print(f"{name:<44} {seconds:7.2f} s, longest stall {self.longest * 1000:4.0f} ms{remark}", flush=True)


def million(clock, user, folder):
    path = split_file("usual", 1_000_000)
    user.drop(path, wait=False)
    clock.wait(1.0)
    with clock.phase("Cancel while opening"):
        user.click("Cancel")
    assert user.page is None
    with clock.phase("Open a million cases"):
        user.drop(path, wait=False)
        clock.waitUntil(lambda: user.page is not None and user.page.stage.canvas.scene.layers)
    with clock.phase("Find its weak points, in the background"):
        user.settle()
    with clock.phase("Search"):
        user.press("Ctrl+F")
        user.type("00a1")
        user.type("")
        user.press("Esc")
    with clock.phase("List all, and sort by each column"):
        user.click("All")
        for column in (0, 1, 2):
            user.page.components.table.sort_by(column, True)
            user.settle()
        user.click(user.page.components.filter.buttons[0])
    user.page.take_focus()
    _first_edit(clock, user)
    clock.wait(0.3)
    with clock.phase("Assign and undo the largest components"):
        _edits(clock, user)
    user.click("All")
    user.page.take_focus()
    with clock.phase("The same, with all components listed"):
        _edits(clock, user)
    user.click(user.page.components.filter.buttons[0])
    user.page.take_focus()
    user.page.components.table.sort_by(1, False)
    user.press("O", "J")
    with clock.phase("Assign and undo the smallest"):
        _edits(clock, user)
    with clock.phase("Preview the default repair"):
        user.press("A")
    with clock.phase("Apply it"):
        user.press("A")
    with clock.phase("Undo and redo that"):
        user.press("Ctrl+Z", "Ctrl+Y")
    user.press("Ctrl+E")
    user.aim_export(folder / "cancelled")
    user.press("Return", wait=False)
    clock.wait(2.0)
    with clock.phase("Cancel while exporting"):
        user.press("Esc", wait=False)
        user.click("Stop writing")
    user.press("Esc")
    with clock.phase("Export"):
        user.export(folder / "export")
    user.press("Ctrl+Z")
    with clock.phase("Compare all repairs"):
        user.press("Ctrl+R")
    user.press("Esc")
    user.drop(path, wait=False)
    clock.wait(1.0)
    with clock.phase("Quit while opening"):
        user.window.close()
    user.restart()
    prepare(user.window)


class Wait(NamedTuple):
    milliseconds: float
    is_disturbed: bool  # the host withheld processor time meanwhile


def _shown_after(clock, user, key):
    """From the key until the verdict, the list and the drawing are all painted anew."""
    page, before, stolen, start = user.page, user.page.session.state, stolen_seconds(), time.perf_counter()
    user.press(key, wait=False)
    clock.waitUntil(
        lambda: (
            before is not page.session.state is page.components.listing.state
            and (page.case is None or (page.focus and page.focus.state is page.session.state))
            and not any(job.topic == "drawing" for job in page.session.viewer._jobs)
            and page.stage.canvas.is_current
        ),
        timeout=30_000,
    )
    QApplication.processEvents()
    return Wait((time.perf_counter() - start) * 1000, stolen_seconds() > stolen)


def _print_waits(name, waits):
    def figures(some):
        times = [wait.milliseconds for wait in some]
        late = sum(each > EDIT_TARGET for each in times)
        text = f"{len(times)}, median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        return text + (f", {late} LATE" if late else "")

    calm = [wait for wait in waits if not wait.is_disturbed]
    print(f"  {name}: {figures(waits)}" + (f"; left alone by the host: {figures(calm)}" if calm else ""))


def _first_edit(clock, user):
    with clock.phase("The first component"):
        user.press("J")
    clock.wait(0.3)
    with clock.phase("The first edit, which copies the original"):
        _print_waits("Assign", [_shown_after(clock, user, "1")])


def _edits(clock, user):
    waits = {"Assign": [], "Undo that": [], "Undo further back": []}

    def press(key, name):
        waits[name].append(_shown_after(clock, user, key))
        clock.wait(0.3)  # a quick reviewer's pace

    for _ in range(10):
        press("1", "Assign")
        press("Ctrl+Z", "Undo that")
        press("1", "Assign")
    for _ in range(10):
        press("Ctrl+Z", "Undo further back")
    for name, each in waits.items():
        _print_waits(name, each)


def _assign_whole(clock, user, path):
    """Each time to the partition that moves the most cases, as soon as the component is drawn."""
    waits = defaultdict(list)

    def look():
        if user.page.case is None:
            user.press("J", wait=False)
        clock.waitUntil(lambda: user.page.focus is not None and user.page.stage.canvas.is_current)

    def press(key, name):
        waits[name].append(_shown_after(clock, user, key))
        clock.wait(0.3)

    def assign():
        look()
        press(str((user.page.focus.counts.argmin() + 1) % 10), "Assign")

    with clock.phase("  assign it, and undo"):
        for _ in range(2):
            assign()
            press("Ctrl+Z", "Undo that")
            assign()
            assign()
            for name in ("Undo that", "Undo further back"):
                look()
                press("Ctrl+Z", name)
        assign()
    user.press("Ctrl+W")
    user.drop(path, wait=False)
    clock.waitUntil(lambda: user.page is not None and user.page.stage.canvas.scene.layers)
    clock.wait(0.3)
    press("Ctrl+Z", "Undo after reopening")
    for name, each in waits.items():
        _print_waits(name, each)


def shapes(clock, user, folder):
    for shape, size in (
        ("giant", 500),
        *((shape, 10_000) for shape in ("giant", "star")),
        ("pairs", 82_000),
        ("giant", 100_000),
        ("path", 1_000_000),
    ):
        path = split_file(shape, size)
        with clock.phase(f"{shape}, {size:,}: open"):
            user.drop(path)
        with clock.phase("  first picture of a component"):
            user.press("J")
        assert user.page.focus is not None
        _frames(clock, user.page.stage.canvas)
        _assign_whole(clock, user, path)
        user.settle()


def _frames(clock, canvas):
    start = time.perf_counter()
    for frame in range(60):
        canvas.zoom(1.04 if frame < 30 else 1 / 1.04)
        canvas.pan(6 if frame < 30 else -6, 0)
        canvas.repaint()
        QApplication.processEvents()
    print(f"  pans and zooms at {60 / (time.perf_counter() - start):.0f} frames a second")


def chains(clock, user, folder):
    for name, size in (("chain", 100_000), ("cycle", 100_000), ("chain", 1_000_000)):
        path, end = folder / f"{name}-{size}.json", "true" if name == "chain" else "E0"
        path.write_text(json.dumps([[f"E{n}", f"E{n + 1}" if n + 1 < size else end] for n in range(size)]))
        with clock.phase(f"A {name} of {size:,} rows: open and draw"):
            user.drop(path)
        assert user.page.picture.canvas.scene.layers


def reopen(clock, user, folder):
    bare, reviewed = folder / "bare.json", folder / "reviewed.json"
    for path, ending in ((bare, b"\n"), (reviewed, b"\n\n")):  # other bytes, so other reviews
        path.write_bytes(split_file("usual", 1_000_000).read_bytes() + ending)
    store_review(reviewed, 10_000)
    user.press("Ctrl+W")
    times = {bare: [], reviewed: []}
    for path in [bare, reviewed] * 5:
        start = time.perf_counter()
        user.drop(path, wait=False)
        clock.waitUntil(lambda: user.page is not None and user.page.components.listing is not None)
        times[path].append(time.perf_counter() - start)
        assert len(user.page.session.review.trail.events) == 10_000 * (path == reviewed)
        user.press("Ctrl+W")
    first, second = map(statistics.median, times.values())
    print(f"A million cases open in {first:.2f} s, and with 10,000 events in {second:.2f} s (medians of 5)")


def limit(clock, user, folder):
    """Run only when named: it needs about 5 GB."""
    path = split_file("usual", 10_000_000)
    with clock.phase("Open ten million cases"):
        user.drop(path, wait=False)
        clock.waitUntil(lambda: user.page is not None and user.page.stage.canvas.scene.layers)
    _first_edit(clock, user)
    with clock.phase("Assign and undo the largest components"):
        _edits(clock, user)
    with clock.phase("Search"):
        user.press("Ctrl+F")
        user.type("00a1")


def main():
    usual = [million, shapes, chains, reopen]
    parts = {part.__name__: part for part in (*usual, limit)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"INSPECTOR_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}  # as the command sets it
        QApplication(["benchmark"])
        settings.remember("reviewer", "benchmark")
        clock = Clock()
        user = Driver(clock)
        prepare(user.window)
        for part in [parts[name] for name in sys.argv[1:]] or usual:
            clock.wait(2)
            part(clock, user, Path(folder))
        user.close()


if __name__ == "__main__":
    main()
