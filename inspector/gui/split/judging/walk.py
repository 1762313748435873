"""The position in the queue: which pair is shown, which come next, and the edits that the keys make."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from inspector.base.arrays import NO_INDICES, Flags, Indices
from inspector.gui.session import EditCallbacks, Session
from inspector.review.events import REDO, UNDO
from inspector.review.kind import Edit
from inspector.split.edits.change import SplitChange
from inspector.split.judging.queue import (
    Judgement,
    PairFilter,
    PairQueue,
    PairScope,
    has_conflict,
    pair_queue,
)
from inspector.split.state import SplitState

PairEdit = Callable[[SplitState, PairQueue, int], Edit[SplitChange]]


class QueueWalk(QObject):
    """It goes on as soon as an edit is queued, but counts a pair as judged only once that is stored."""

    changed = Signal()
    refused = Signal()

    def __init__(self, parent: QObject, session: Session[SplitState, SplitChange]) -> None:
        super().__init__(parent)
        self._session, self._state = session, session.state
        self.wanted: PairFilter | None = None
        self.queue: PairQueue | None = None
        self.row: int | None = None  # None when no pair is left
        self.judgements: Indices = NO_INDICES
        self.is_open: Flags = np.empty(0, bool)
        self._on_their_way: set[int] = set()
        self._is_closed = False
        session.changed.connect(self._show_state)

    def close(self) -> None:
        self._is_closed = True

    def ask(self, wanted: PairFilter) -> None:
        if wanted != self.wanted:
            self.wanted, self.queue, self.row = wanted, None, None
            self.changed.emit()
            self._list(wanted)

    def following(self) -> list[int]:
        """The next few pairs that are still open, wrapping around at the end."""
        rows = np.flatnonzero(self.is_open)
        start = 0 if self.row is None else int(np.searchsorted(rows, self.row, "right"))
        nearest = np.roll(rows, -start)[: len(self._on_their_way) + 3].tolist()
        return [row for row in nearest if row not in self._on_their_way][:3]

    def go_on(self) -> None:
        self.go_to(next(iter(self.following()), None))

    def step(self, by: int) -> None:
        """Go to the pair before or after, whether it is judged or not."""
        if self.queue:
            self.go_to(
                min(by, 0) % len(self.queue) if self.row is None else (self.row + by) % len(self.queue)
            )

    def go_to(self, row: int | None) -> None:
        self.row = row
        self.changed.emit()

    def judge(self, make: PairEdit, stay: bool = False) -> None:
        """With `stay`, it goes on only when the stored edit turns out to have settled this pair."""
        if (queue := self.queue) is None or (row := self.row) is None:
            return

        was_open = self.is_open[row]

        def queued() -> None:
            if not stay:
                self._on_their_way.add(row)
                self.go_on()

        def settled(is_stored: bool) -> None:
            if not self._is_closed and queue is self.queue:
                self._on_their_way.discard(row)
                if not is_stored:
                    self.go_to(row)
                    self.refused.emit()
                elif self.row is None or (stay and row == self.row and was_open and not self.is_open[row]):
                    self.go_on()

        then = EditCallbacks(queued, partial(settled, True), partial(settled, False))
        self._session.edit(lambda state: make(state, queue, row), then)

    def _list(self, wanted: PairFilter) -> None:
        session = self._session
        session.consult(
            lambda job: pair_queue(session.journal_writer.review.state, wanted),
            self._listed,
            title="",
            topic="pairs",
        )

    def _listed(self, queue: PairQueue) -> None:
        if self._is_closed:
            return
        same = None if self.queue is None or self.row is None else queue.row_of(self.queue, self.row)
        self.queue, self.row, self._on_their_way = queue, None, set()
        self._count(queue)
        self.go_to(next(iter(self.following()), None) if same is None else same)

    def _count(self, queue: PairQueue) -> None:
        state = self._session.state
        self.judgements = queue.judgements(state)
        self.is_open = self.judgements == Judgement.UNJUDGED
        if self.wanted and self.wanted.scope is PairScope.CONFLICTS:
            self.is_open = (self.judgements != Judgement.REJECTED) & has_conflict(state.labels, queue.ends)

    def _show_state(self) -> None:
        before, self._state = self._state.decisions, self._session.state
        if self._is_closed or self.queue is None or self.wanted is None:
            return
        now, was, was_open = self._state.decisions, self.judgements, self.is_open
        self._count(self.queue)
        changed = np.flatnonzero((was != self.judgements) | (was_open != self.is_open))
        if (last := self._session.review.trail.last) and last.action in (UNDO, REDO) and len(changed):
            self.row = int(changed[0])
        self.changed.emit()
        columns = (
            (now.partition, before.partition),
            (now.label, before.label),
            (now.declared, before.declared),
        )
        # Other pairs may fit the filter now. At the end, make sure that no verdict has brought one up.
        if not all(np.array_equal(*each) for each in columns) or (len(changed) and not self.is_open.any()):
            self._list(self.wanted)
