"""Make the pictures of the README and the manual from drawn samples: `python packaging/screenshot.py`."""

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


def draw_videos(folder: Path) -> None:
    """The frames of some videos, each of which pans over one landscape. They were split at random."""
    rng = random.Random(5)
    for video, label in enumerate([*GROUNDS] * 2):
        scene = landscape(label, rng)
        width, height = scene.size
        for frame in range(6):
            left = frame * width // 16
            path = (
                folder
                / ("test" if frame == 1 + video % 4 else "train")
                / label
                / f"video{video}_{frame:03}.jpg"
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            scene.crop((left, height // 6, left + width * 2 // 3, height * 5 // 6)).save(path, quality=90)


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

    draw_videos(scratch / "landscapes")
    user.drop(scratch / "landscapes")
    user.window.grab().save(str(MANUAL / "check.png"))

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
