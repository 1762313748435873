"""Small copies of users' pictures, loaded in the background."""

import queue
import threading
from collections import OrderedDict
from enum import Enum
from functools import cache
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from inspector.base import limits

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")
_MOST_BYTES = 192 << 20


class NoPicture(Enum):
    LOADING = "Loading…"
    NO_PATH = "The case names no file"
    MISSING = "Missing file"
    BROKEN = "Not a readable picture"
    TOO_LARGE = "Over 50 megapixels"


class Thumbnails(QObject):
    loaded = Signal()
    _arrived = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._known: OrderedDict[tuple[Path, int], QImage | NoPicture] = OrderedDict()
        self._bytes, self._guard = 0, threading.Lock()
        # The latest request is for the picture in view.
        self._wanted: queue.LifoQueue[tuple[Path, int]] = queue.LifoQueue()
        self._arrived.connect(self.loaded, Qt.ConnectionType.QueuedConnection)
        threading.Thread(target=self._serve, daemon=True).start()

    def get(self, path: Path, side: int) -> QImage | NoPicture:
        """At most `side` pixels wide and high. After LOADING, `loaded` says when to ask again."""
        with self._guard:
            if (path, side) not in self._known:
                self._known[path, side] = NoPicture.LOADING
                self._wanted.put((path, side))
            self._known.move_to_end((path, side))
            return self._known[path, side]

    def forget(self) -> None:
        with self._guard:
            self._known.clear()
            self._bytes = 0

    def _serve(self) -> None:
        while True:
            key = self._wanted.get()
            picture = load_picture(*key)
            with self._guard:
                self._known[key] = picture
                self._bytes += _size(picture)
                while self._bytes > _MOST_BYTES and self._known:
                    self._bytes -= _size(self._known.popitem(last=False)[1])
            self._arrived.emit()


@cache
def thumbnails() -> Thumbnails:
    return Thumbnails()


def _size(picture: QImage | NoPicture) -> int:
    return picture.sizeInBytes() if isinstance(picture, QImage) else 0


def load_picture(path: Path, side: int) -> QImage | NoPicture:
    try:
        if not path.is_file():
            return NoPicture.MISSING
        with Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > limits.MOST_PIXELS:
                return NoPicture.TOO_LARGE
            picture.draft("RGB", (side, side))
            small = ImageOps.exif_transpose(picture)
            if small.mode.startswith("I;16"):  # a plain conversion would clip it to white
                small = small.convert("I").point(lambda value: value / 256)
            small = small.convert("RGBA")
            small.thumbnail((side, side))
    except Image.DecompressionBombError:
        return NoPicture.TOO_LARGE
    except Exception:  # Pillow's decoders raise errors of many types on a damaged file
        return NoPicture.BROKEN
    return QImage(small.tobytes(), small.width, small.height, QImage.Format.Format_RGBA8888).copy()
