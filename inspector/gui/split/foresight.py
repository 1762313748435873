"""Components kept ready, picture and all: the last few, the next, and the one that Undo would show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inspector.drawing.layout import MOST_NODES
from inspector.gui.canvas import Canvas
from inspector.gui.session import Session
from inspector.gui.split.focus import Focus
from inspector.gui.worker import Job, Worker
from inspector.review.review import Review
from inspector.split.change import SplitChange
from inspector.split.state import SplitState

SplitReview = Review[SplitState, SplitChange]
_LONG_EVENT = 50_000  # bytes


class Foresight:
    def __init__(self, session: Session[SplitState, SplitChange], canvas: Canvas) -> None:
        self._session, self._canvas = session, canvas
        self._solver = Worker(canvas)  # in the viewer, a large component would hold up the drawing
        self._seen: list[Focus] = []
        self._foreseen: list[Focus] = []

    @property
    def known(self) -> list[Focus]:
        """For `Focus.of`: those that were on show come first."""
        return [*self._seen, *self._foreseen]

    def remember(self, focus: Focus) -> None:
        self._seen = [focus, *(each for each in self._seen[:3] if each.scene is not focus.scene)]

    def look_around(self, state: SplitState, following: int | None, base: Path) -> None:
        """`state` is the one on show, and `following` a case of the next component in the list."""
        review, known = self._session.review, self.known

        def keep(foreseen: list[Focus]) -> None:
            self._foreseen = foreseen
            self._canvas.prepare([focus.scene for focus in foreseen])

        self._session.viewer.run(
            lambda job: [Focus.of(*view, (), base, known) for view in _next_views(review, state, following)],
            keep,
            topic="ahead",
        )
        self._solver.run(partial(_solve_across, review), lambda _: None, topic="ahead")


def case_of_edit(review: SplitReview, seq: int | None) -> int | None:
    """A case of the event's edit, if that lies in one component."""
    if seq is None or (event := review.trail.events[seq]).packed or len(event.line) > _LONG_EVENT:
        return None
    cases = review.state.split.cases_of([name for ids in review.change_of(seq).id_lists() for name in ids])
    roots = review.state.index.lead[cases]
    return int(cases[0]) if len(cases) and (len(cases) == 2 or (roots == roots[0]).all()) else None


def _solve_across(review: SplitReview, job: Job) -> None:
    """What Undo and Redo would give, which the review keeps. Reading many ids would stall the window."""
    for seq in (*review.trail.standing[-1:], *review.trail.undone[-1:]):
        if (event := review.trail.events[seq]).packed or len(event.line) <= _LONG_EVENT:
            job.check()
            review.state_across(seq)


def _next_views(
    review: SplitReview, state: SplitState, following: int | None
) -> Iterator[tuple[SplitState, int]]:
    def is_small(case: int) -> bool:
        return bool(state.index.size[state.index.lead[case]] <= MOST_NODES)

    if following is not None and is_small(following):
        yield state, following
    for seq in review.trail.standing[-1:]:
        if (case := case_of_edit(review, seq)) is not None and is_small(case):
            undone = review.state_across(seq)
            yield undone, int(undone.components.lead[case])
