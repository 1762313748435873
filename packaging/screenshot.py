"""Make the README's pictures from drawn samples: `python packaging/screenshot.py`."""

import os
import random
import sys
import tempfile
from pathlib import Path

from make_example import GROUNDS, landscape
from PIL import ImageEnhance, ImageOps

ROOT = Path(__file__).parents[1]
MANUAL = ROOT / "resources" / "manual"


def draw_class_folders(folder: Path) -> None:
    """Some test pictures are mirrored, darker copies of training pictures, and are filed as `coast`."""
    rng = random.Random(3)
    for number, label in enumerate([*GROUNDS] * 6):
        picture = landscape(label, rng)
        files = {f"train/{label}/photo-{number}.jpg": picture}
        if label in ("peaks", "forest"):
            copy = ImageEnhance.Brightness(ImageOps.mirror(ImageOps.crop(picture, 12))).enhance(0.85)
            files[f"test/coast/photo-{100 + number}.jpg"] = copy
        for name, each in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            each.save(folder / name, quality=90)


def main(scratch: Path) -> None:
    from PySide6.QtWidgets import QApplication

    from inspector.gui import settings
    from tests.benchmarks.window import Clock
    from tests.gui.driver import Driver
    from tests.support import run

    QApplication(["screenshot"])
    settings.remember("reviewer", "reviewer")
    clock = Clock()
    user = Driver(clock)
    user.drop(ROOT / "resources" / "examples" / "split" / "split.json")
    clock.wait(1)  # for the thumbnails
    user.window.grab().save(str(MANUAL / "window.png"))

    draw_class_folders(scratch / "photos")
    run("scan", scratch / "photos", "-o", scratch / "photos.json")
    user.drop(scratch / "photos.json")
    user.press("Q", "Y", "Y", "Y")
    user.dialog.grab().save(str(MANUAL / "queue.jpg"), quality=85)
    user.close()


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"INSPECTOR_HOME": home, "QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
        main(Path(home))
