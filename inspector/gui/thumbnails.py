"""Small copies of users' pictures, loaded in the background."""

import queue
import threading
from collections import OrderedDict
from functools import cache
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from inspector.base.pictures import NoPicture
from inspector.data.media.preview import small_picture

_MAX_BYTES = 192 << 20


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
                while self._bytes > _MAX_BYTES and self._known:
                    self._bytes -= _size(self._known.popitem(last=False)[1])
            self._arrived.emit()


@cache
def thumbnails() -> Thumbnails:
    return Thumbnails()


def _size(picture: QImage | NoPicture) -> int:
    return picture.sizeInBytes() if isinstance(picture, QImage) else 0


def load_picture(path: Path, side: int) -> QImage | NoPicture:
    picture = small_picture(path, side)
    return picture if isinstance(picture, NoPicture) else as_qimage(picture)


def as_qimage(picture: Image.Image) -> QImage:
    return QImage(picture.tobytes(), picture.width, picture.height, QImage.Format.Format_RGBA8888).copy()
