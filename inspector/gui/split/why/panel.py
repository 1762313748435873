"""Why is this mixed? A path between the chosen cases or, with none chosen, the bridges and hubs."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from inspector.base.arrays import Indices
from inspector.base.errors import InputError
from inspector.base.progress import Progress
from inspector.base.words import shown
from inspector.gui.session import Session
from inspector.gui.split.why.path_view import PathView
from inspector.gui.split.why.weak_view import WeakView
from inspector.gui.widgets import column, field, row
from inspector.gui.worker import Job
from inspector.review.review import Edit
from inspector.split import edits
from inspector.split.change import SplitChange
from inspector.split.explain.paths import LinkPath, nearest_elsewhere, shortest_path
from inspector.split.explain.weak_points import WeakPoints, weak_points
from inspector.split.lookup import named_cases
from inspector.split.model import NONE
from inspector.split.state import SplitState

T = TypeVar("T")
_Found = tuple[list[int], LinkPath | None]  # the ends that were named, and their path
_MOST_IN_THREAD = 50_000  # cases to search; more would hold the GIL, and could not be cancelled


class WhyPanel(QWidget):
    pointed = Signal(object)  # cases to go to and highlight, with the links between consecutive ones

    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__()
        self._session, self._state = session, session.state
        self._selection: list[int] = []
        self._scope: int | None = None  # the lead of the component whose weak points are wanted
        self._is_pointing = False
        self._visited: int | None = None  # the last case that the page was sent to, while it stays there
        self._names: tuple[str, ...] = ()  # the ends of the path that is asked for
        self._is_typed = False
        self._answered: object = None
        self._job: Job | None = None
        self.start, self.end = field("From case", "From id"), field("To case", "To id (optional)")
        self.path, self.weak, self.stack = PathView(), WeakView(), QStackedWidget()
        for view in self.weak, self.path:
            self.stack.addWidget(view)
            view.pointed.connect(self._point)
            view.revoke_requested.connect(self._revoke)
        self.weak.exclude_requested.connect(self._exclude)
        for box in self.start, self.end:
            box.setClearButtonEnabled(True)
            box.textEdited.connect(lambda: self._read_fields(is_finished=False))
            box.editingFinished.connect(lambda: self._read_fields(is_finished=True))
        # After the page's own jobs for the same change, since the viewer works in order.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._answer)
        self.setAccessibleName("Why is this mixed?")
        self.setLayout(column(row(self.start, self.end, spacing=6), (self.stack, 1), margin=8))

    def show_for(self, state: SplitState, cases: Indices, case: int | None) -> None:
        """`cases` are selected, and `case` is in the component on show; None in the overview."""
        lead = state.components.lead
        selection = cases.tolist() if len(cases) <= 2 else []
        # Where the page has only followed our pointing, the question stays.
        followed = case is not None and self._visited is not None and lead[case] == lead[self._visited]
        if not followed:
            self._visited = None
        scope = None if case is None or (followed and self._scope is None) else int(lead[case])
        moved_on = scope != self._scope and not followed and state is self._state
        if (selection != self._selection and (selection or not (followed and self._is_typed))) or moved_on:
            self._fill_in(state, selection)
        self._state, self._selection, self._scope = state, selection, scope
        self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # not a minimised window
            self._drop_answer()

    def _fill_in(self, state: SplitState, selection: list[int]) -> None:
        """The case that was chosen first stays the start."""
        ordered = sorted(selection, key=lambda case: case not in self._selection)
        self._names, self._is_typed = tuple(map(state.split.id, ordered)), False
        for box, name in zip((self.start, self.end), (*self._names, "", ""), strict=False):
            box.setText(name)

    def _read_fields(self, is_finished: bool) -> None:
        """Half an id is no mistake yet."""
        names = tuple(filter(None, (self.start.text(), self.end.text())))
        if names != self._names and (is_finished or NONE not in self._state.split.cases_of(names)):
            self._names, self._is_typed = names, True
            self._soon.start()

    def _drop_answer(self) -> None:
        if self._job is not None:
            self._session.viewer.cancel(self._job)
        self._answered = self._job = None
        self._point([])

    def _answer(self) -> None:
        state, scope, names = self._state, self._scope, self._names
        question = state, names or scope
        if not self.isVisible() or question == self._answered:
            return
        self._answered = question
        self.stack.setCurrentWidget(self.path if names else self.weak)
        if names:
            self.path.show_message("Looking…", "")
            self._run(partial(_path, state, names), partial(self._show_path, state))
            return
        self._point([])
        components = state.components
        mixed = not state.valid if scope is None else components.mixed[scope]
        where = "the whole split" if scope is None else "this component"
        empty = (
            f"No single link or case holds a leak of {where} together." if mixed else "Nothing is mixed here."
        )
        show = partial(self.weak.show_points, state.split, heading=f"Weak points of {where}", empty=empty)
        show(None)
        self._run(partial(_weak_points, state, scope), show)

    def _run(self, work: Callable[[Job], T], done: Callable[[T], object]) -> None:
        self._job = self._session.viewer.run(work, done, topic="why", failed=self._show_failure)

    def _show_path(self, state: SplitState, found: _Found) -> None:
        ends, path = found
        self.path.show_path(state, ends, path)
        self._point([] if path is None else list(path.cases))

    def _show_failure(self, error: InputError) -> None:
        self.stack.setCurrentWidget(self.path)
        self.path.show_message("No answer", str(error))
        self._point([])

    def _point(self, cases: list[int]) -> None:
        if cases:
            self._visited = cases[0]
        if cases or self._is_pointing:
            self._is_pointing = bool(cases)
            self.pointed.emit(cases)

    def _revoke(self, first: int, second: int) -> None:
        pair = np.array([[first, second]])
        title = f"Revoke the link {self._name(first)} – {self._name(second)}"
        self._edit(title, "Revoke", lambda state, why: Edit("revoke", edits.revoke(state, pair), why))

    def _exclude(self, case: int) -> None:
        cases, title = np.array([case]), f"Exclude {self._name(case)}"
        self._edit(title, "Exclude", lambda state, why: Edit("exclude", edits.exclude(state, cases), why))

    def _edit(self, title: str, confirm: str, make: Callable[[SplitState, str], Edit[SplitChange]]) -> None:
        session = self._session
        session.ask_reason(title, confirm, lambda why: session.edit(lambda state: make(state, why)))

    def _name(self, case: int) -> str:
        return shown(self._state.split.id(case), 30)


def _path(state: SplitState, names: tuple[str, ...], job: Job) -> _Found:
    ends, components = state.split.cases_of(names), state.components
    # The search for a near miss reads every id.
    cases = len(state.split) if NONE in ends else components.size[components.lead[ends[0]]]
    return job.call(_search_path, state, names, long=bool(cases > _MOST_IN_THREAD))


def _search_path(state: SplitState, names: tuple[str, ...], progress: Progress) -> _Found:
    ends = named_cases(state.split, names, "").tolist()
    if len(ends) == 1:
        return ends, nearest_elsewhere(state, ends[0])
    return ends, shortest_path(state, *ends) if ends[0] != ends[1] else None


def _weak_points(state: SplitState, scope: int | None, job: Job) -> WeakPoints:
    size, mixed = state.components.size, state.components.mixed
    cases = size[mixed].sum() if scope is None else size[scope] * mixed[scope]
    return job.call(_search_weak_points, state, scope, long=bool(cases > _MOST_IN_THREAD))


def _search_weak_points(state: SplitState, scope: int | None, progress: Progress) -> WeakPoints:
    return weak_points(state, scope)
