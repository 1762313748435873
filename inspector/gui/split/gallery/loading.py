"""Values that are loaded in the background when they come into sight, and forgotten some time after."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from inspector.gui.worker import Job, Worker

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
_BATCH_SECONDS = 0.04  # what has been loaded by then is shown


class InSight(Generic[K, V]):
    """A view calls `get` while it paints and `load_missing` after that, and paints again on `arrived`.

    Only what the latest painting asked for is loaded, so fast scrolling leaves no backlog.
    """

    def __init__(self, parent: QObject, capacity: int, arrived: Callable[[], object]) -> None:
        self._worker, self._capacity, self._arrived = Worker(parent), capacity, arrived
        self._load: Callable[[K], V] | None = None
        self._known: OrderedDict[K, V] = OrderedDict()
        self._outdated: dict[K, V] = {}
        self._missing: list[K] = []

    def load_with(self, load: Callable[[K], V], *, keep_showing: bool = False) -> None:
        """With `keep_showing`, each value stays until its successor is there, so that nothing flickers."""
        self._worker.cancel_all()
        self._outdated = dict(self._known or self._outdated) if keep_showing else {}
        self._load, self._known, self._missing = load, OrderedDict(), []

    def get(self, key: K) -> V | None:
        if key in self._known:
            self._known.move_to_end(key)
            return self._known[key]
        self._missing.append(key)
        return self._outdated.get(key)

    def load_missing(self) -> None:
        keys, self._missing = list(dict.fromkeys(self._missing)), []
        if keys and self._load is not None and self._worker.is_idle:
            self._worker.run(partial(_some, self._load, keys), self._store, topic="in sight")

    def _store(self, loaded: dict[K, V]) -> None:
        self._known.update(loaded)
        while len(self._known) > self._capacity:
            self._known.popitem(last=False)
        self._arrived()


def _some(load: Callable[[K], V], keys: list[K], job: Job) -> dict[K, V]:
    loaded, end = {}, time.monotonic() + _BATCH_SECONDS
    for key in keys:
        loaded[key] = load(key)
        if time.monotonic() > end:
            break
    return loaded
