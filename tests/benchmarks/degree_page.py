"""How the page of degree tasks keeps up. A stall is the longest gap between the ticks of a 4 ms timer.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.degree_page [COUNT]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from inspector.gui import settings
from inspector.gui.app import prepare
from tests.benchmarks.degree_checks import ROWS, repeat_dataset
from tests.benchmarks.picture_tasks import fill_cache
from tests.benchmarks.window import Clock
from tests.gui.driver import Driver


def review(clock, user, dataset, scratch):
    filters = user.page.filters
    with clock.phase("Step through 30, and jump to the end"):
        user.press(*["J"] * 30, "End", "Home")
    with clock.phase("Filter by finding, and search"):
        filters.choices["finding"].setFocus()
        user.press("Down", "Down", "Home")
        user.page.take_focus()
        user.press("Ctrl+F")
        user.type("ab")
        user.type("")
        user.press("Return")
    with clock.phase("Wide gallery, spread and blind mode"):
        user.press("G", "PgDown", "PgDown", "G", "Ctrl+2", "Ctrl+1", "B", "2", "B")
    with clock.phase("Prompts and trace"):
        for tab in (1, 2, 0):
            user.page.viewer.details.tabs.setCurrentIndex(tab)
            user.settle()
    with clock.phase("Accept 10"):
        user.press(*["A"] * 10)
    with clock.phase("Accept all, and undo"):
        user.press("Ctrl+A", "A", "Ctrl+Z")
    with clock.phase("Reject what is flagged"):
        user.press("Ctrl+R")
        user.answer("flagged")
    ids = {json.loads(line)["instance_id"] for line in (dataset / ROWS).read_bytes().splitlines()}
    predictions = scratch / "predictions.jsonl"
    predictions.write_text("\n".join(json.dumps({"instance_id": id_, "answer": 2}) for id_ in ids), "utf-8")
    with clock.phase("Score predictions"):
        user.press("Ctrl+P")
        user.choose_path(predictions)
    with clock.phase("Export"):
        user.export(scratch / "export")


def main(count):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INSPECTOR_HOME"] = scratch
        dataset = repeat_dataset(Path(scratch) / "set", count)
        fill_cache(dataset)
        QApplication(["benchmark"])
        settings.remember("reviewer", "benchmark")
        clock = Clock()
        user = Driver(clock)
        prepare(user.window)
        clock.wait(2)
        with clock.phase(f"Open {count:,} instances that were checked before"):
            user.drop(dataset)
        review(clock, user, dataset, Path(scratch))
        user.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
