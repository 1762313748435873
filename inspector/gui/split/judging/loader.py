"""The contents of the current pair and of the next ones, read in the background."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inspector.base.pictures import NoPicture
from inspector.gui.split.compare import Content, as_content
from inspector.gui.thumbnails import as_qimage
from inspector.gui.worker import Job, Worker
from inspector.review.kind import Outcome
from inspector.split.judging.viewing import CaseReader
from inspector.split.state import SplitState

Pair = tuple[int, int]
_SIDE = 1600
_THREADS = 3  # so that one huge picture holds up no other pair


@dataclass(frozen=True, eq=False)
class LoadedPair:
    sides: tuple[Content, ...] = (NoPicture.LOADING, NoPicture.LOADING)
    difference: QImage | None = None  # where both are pictures
    remark: str = ""
    captions: tuple[str, ...] = ("", "")


LOADING = LoadedPair()


class PairLoader(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject, outcome: Outcome[SplitState]) -> None:
        super().__init__(parent)
        self._reader = CaseReader(outcome)
        self._idle = [Worker(self) for _ in range(_THREADS)]
        self._wanted: list[Pair] = []
        self._known: dict[Pair, LoadedPair] = {}

    def get(self, pair: Pair) -> LoadedPair:
        return self._known.get(pair, LOADING)

    def want(self, pairs: list[Pair]) -> None:
        """Load these pairs, in this order, and forget all others."""
        self._wanted = pairs
        self._known = {
            pair: known for pair, known in self._known.items() if pair in pairs or known is LOADING
        }
        for pair in pairs:
            if self._idle and pair not in self._known:
                self._known[pair], worker = LOADING, self._idle.pop()
                worker.run(partial(self._load, pair), partial(self._arrived, worker, pair), topic="pair")

    def close(self) -> None:
        for worker in self.findChildren(Worker):
            worker.close()

    def _load(self, pair: Pair, job: Job) -> LoadedPair:
        contents = self._reader.pair(*pair, _SIDE)
        difference = contents.difference()
        return LoadedPair(
            tuple(map(as_content, contents.sides)),
            None if difference is None else as_qimage(difference),
            contents.remark,
            tuple(map(self._reader.caption, pair)),
        )

    def _arrived(self, worker: Worker, pair: Pair, loaded: LoadedPair) -> None:
        self._idle.append(worker)
        self._known[pair] = loaded
        self.loaded.emit()
        self.want(self._wanted)
