"""Make the README's picture from the example split: `python packaging/screenshot.py`."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def main() -> None:
    from PySide6.QtWidgets import QApplication

    from inspector.gui import settings
    from tests.benchmarks.window import Clock
    from tests.gui.driver import Driver

    QApplication(["screenshot"])
    settings.remember("reviewer", "reviewer")
    clock = Clock()
    user = Driver(clock)
    user.drop(ROOT / "resources" / "examples" / "split" / "split.json")
    user.press("J", "1", "3", "J", "E")
    clock.wait(1)  # for the thumbnails
    user.window.grab().save(str(ROOT / "resources" / "manual" / "window.png"))
    user.close()


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"INSPECTOR_HOME": home, "QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
        main()
