"""The likely assignments of a large component, worked out while the reviewer looks at it."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject

from inspector.base.errors import InputError
from inspector.gui.split.focus import Focus
from inspector.gui.worker import Job, Worker
from inspector.review.review import Solved
from inspector.split import edits
from inspector.split.change import SplitChange
from inspector.split.id_text import CaseIds
from inspector.split.state import SplitState

Moves = Mapping[tuple[int, int], Solved[SplitState, SplitChange]]  # by the component's lead, and partition
_LARGE = 5000  # cases; a smaller component is solved at once anyway
_LIKELY = 2  # partitions; each takes about 25 MB for a million cases
_TOPIC = "moves"


class ReadyMoves:
    def __init__(self, owner: QObject) -> None:
        self.moves: Moves = {}
        self._worker = Worker(owner)  # in the viewer, this would hold up the drawing
        self._focus: Focus | None = None

    def prepare(self, focus: Focus) -> None:
        if self._focus is not None and (self._focus.state, self._focus.case) == (focus.state, focus.case):
            return
        self.drop()
        if focus.counts.sum() >= _LARGE and np.count_nonzero(focus.counts) > 1:
            self._focus = focus
            self._worker.run(lambda job: _likely_moves(focus, job), self._keep, topic=_TOPIC)

    def drop(self) -> None:
        self._worker.cancel_topic(_TOPIC)
        self.moves, self._focus = {}, None

    def _keep(self, moves: Moves) -> None:
        self.moves = moves


def _likely_moves(focus: Focus, job: Job) -> Moves:
    state, moves = focus.state, {}
    lead, members = int(state.components.lead[focus.case]), state.members(focus.case)
    for code in np.argsort(-focus.counts, kind="stable")[:_LIKELY].tolist():
        with suppress(InputError):  # a locked case: the edit itself will say so
            job.check()
            change = edits.assign(state, members, code)
            for move in change.moves:
                job.check()
                if isinstance(move.ids, CaseIds):
                    move.ids.to_json()
            job.check()
            moves[lead, code] = Solved(state, change, state.after([change]))
    return moves
