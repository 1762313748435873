"""Why is this mixed? The answer in words, and a path between chosen cases or else the weak points."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.errors import InputError
from inspector.base.progress import Progress
from inspector.base.words import shown
from inspector.gui.session import Session
from inspector.gui.split.why.path_view import PathView
from inspector.gui.split.why.weak_points import WeakPointsView
from inspector.gui.widgets import column, field, label, row
from inspector.gui.worker import Worker
from inspector.review.kind import Edit
from inspector.split.component_list import named_cases
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange
from inspector.split.explain.paths import LinkPath, nearest_elsewhere, shortest_path
from inspector.split.explain.reasons import why_mixed
from inspector.split.explain.weak_points import WeakPoints, weak_points
from inspector.split.state import SplitState

T = TypeVar("T")
_Found = tuple[list[int], LinkPath | None]  # the ends that were named, and their path
_TOPIC = "why"
_MAX_IN_THREAD = 10_000  # with more cases, the search goes to a process that can be killed


class WhyPanel(QWidget):
    pointed = Signal(object)  # cases to go to and highlight, with the links between consecutive ones

    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__()
        self._session, self._state = session, session.state
        self._selection: list[int] = []
        self._case: int | None = None
        self._scope: int | None = None  # the lead of the component whose weak points are wanted
        self._is_pointing = False
        self._visited: int | None = None  # the last case that the page was sent to, while it stays there
        self._names: tuple[str, ...] = ()  # the ends of the path that is asked for
        self._is_typed = False
        self._question: object = None  # the question that is shown, or is being answered
        self._explained: object = None  # the state and the component that `answer` is about
        # In the viewer, a search of seconds would hold up the drawing.
        worker = self._long_worker = Worker(self)
        self.destroyed.connect(lambda: worker.close())
        self.start, self.end = field("From case", "From id"), field("To case", "To id (optional)")
        self.answer = label(role="strong", wrap=True)
        self.path, self.weak, self.stack = PathView(), WeakPointsView(), QStackedWidget()
        for view in self.weak, self.path:
            self.stack.addWidget(view)
            # The list shrinks first, so that the button below it stays in sight in a low window.
            view.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            view.table.setMinimumHeight(80)
            view.pointed.connect(self._point)
            view.revoke_requested.connect(self._revoke)
        self.weak.exclude_requested.connect(self._exclude)
        for box in self.start, self.end:
            box.setClearButtonEnabled(True)
            box.textEdited.connect(lambda: self._read_fields(is_finished=False))
            box.editingFinished.connect(lambda: self._read_fields(is_finished=True))
        # The timer queues the search behind the page's own jobs for the same change.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._answer)
        self._show_view(self.weak)
        self.setAccessibleName("Why is this mixed?")
        self.setLayout(column(self.answer, row(self.start, self.end, spacing=6), (self.stack, 1), spacing=6))
        self.setContentsMargins(0, 6, 0, 0)

    def show_for(self, state: SplitState, cases: Indices, case: int | None) -> None:
        """`cases` are selected, and `case` is in the component that is shown, or None in the overview."""
        selection, lead = cases.tolist() if len(cases) <= 2 else [], _lead(state, case)
        # If the page moved only because this panel pointed there, keep showing the same answer.
        followed = _are_or_were_joined(state, case, self._visited)
        if not followed:
            self._visited = None
        keeps_typed = followed and self._is_typed and not selection
        moved_on = not followed and lead != _lead(state, self._case)
        if moved_on or (selection != self._selection and not keeps_typed):
            self._fill_in(state, selection)
        self._scope = None if followed and self._scope is None else lead
        self._state, self._selection, self._case = state, selection, case
        self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # not a minimised window
            self._drop_question()
            self._point([])

    def _fill_in(self, state: SplitState, selection: list[int]) -> None:
        """The case that was chosen first stays the start."""
        ordered = sorted(selection, key=lambda case: case not in self._selection)
        self._names, self._is_typed = tuple(map(state.split.id, ordered)), False
        for box, name in zip((self.start, self.end), (*self._names, "", ""), strict=False):
            box.setText(name)

    def _read_fields(self, is_finished: bool) -> None:
        """An id that is still being typed is not reported as unknown."""
        names = tuple(filter(None, (self.start.text(), self.end.text())))
        if names != self._names and (is_finished or NONE not in self._state.split.cases_of(names)):
            self._names, self._is_typed = names, True
            self._ask()

    def _ask(self) -> None:
        state, lead = self._state, _lead(self._state, self._case)
        if self.isVisible() and (state, lead) != self._explained:
            self._explained = state, lead
            self._long_worker.run(lambda job: why_mixed(state, lead), self.answer.setText, topic="answer")
        question = self._state, self._names or self._scope
        if self.isVisible() and question != self._question:
            self._drop_question()
            self._question = question
            self._soon.start()

    def _drop_question(self) -> None:
        self._question = None
        self._soon.stop()
        for worker in self._session.viewer, self._long_worker:
            worker.cancel_topic(_TOPIC)

    def _answer(self) -> None:
        self._show_view(self.path if self._names else self.weak)
        (self._find_path if self._names else self._find_weak_points)(self._state)

    def _find_path(self, state: SplitState) -> None:
        ends, components = state.split.cases_of(self._names), state.components
        # For an unknown id, the search for a similar one reads every id.
        cases = len(state.split) if NONE in ends else components.size[components.lead[ends[0]]]
        self.path.show_message("Looking…", "")
        self._run(partial(_path, state, self._names), partial(self._show_path, state), cases)

    def _find_weak_points(self, state: SplitState) -> None:
        scope, size, mixed = self._scope, state.components.size, state.components.mixed
        cases = size.sum(where=mixed) if scope is None else size[scope] * mixed[scope]
        where = "the whole split" if scope is None else "this component"
        empty = "Removing a single link or case would not help." if cases else "Nothing is mixed."
        show = partial(self.weak.show_points, state.split, heading=f"Weak points of {where}", empty=empty)
        show(None)
        self._point([])
        self._run(partial(_weak_points, state, scope), show, cases)

    def _run(self, search: Callable[[Progress], T], done: Callable[[T], object], cases: int) -> None:
        long = cases > _MAX_IN_THREAD
        worker = self._long_worker if long else self._session.viewer
        worker.run(lambda job: job.call(search, long=long), done, topic=_TOPIC, failed=self._show_failure)

    def _show_view(self, view: PathView | WeakPointsView) -> None:
        had_focus = self.path.table.hasFocus() or self.weak.table.hasFocus()
        self.stack.setCurrentWidget(view)
        self.setFocusProxy(view.table)
        if had_focus:
            view.table.setFocus()

    def _show_path(self, state: SplitState, found: _Found) -> None:
        ends, path = found
        self.path.show_path(state, ends, path)
        self._point([] if path is None else list(path.cases))

    def _show_failure(self, error: InputError) -> None:
        self._show_view(self.path)
        self.path.show_message("No answer", error.message)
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
        self._edit(title, "Revoke", lambda state, why: Edit("revoke", actions.revoke(state, pair), why))

    def _exclude(self, case: int) -> None:
        cases, title = np.array([case]), f"Exclude {self._name(case)}"
        self._edit(title, "Exclude", lambda state, why: Edit("exclude", actions.exclude(state, cases), why))

    def _edit(self, title: str, confirm: str, make: Callable[[SplitState, str], Edit[SplitChange]]) -> None:
        session = self._session
        session.ask_reason(title, confirm, lambda why: session.edit(lambda state: make(state, why)))

    def _name(self, case: int) -> str:
        return shown(self._state.split.id(case), 30)


def _lead(state: SplitState, case: int | None) -> int | None:
    return None if case is None else int(state.components.lead[case])


def _are_or_were_joined(state: SplitState, first: int | None, second: int | None) -> bool:
    if first is None or second is None:
        return False
    return any(lead[first] == lead[second] for lead in (state.components.lead, state.index.lead))


def _path(state: SplitState, names: tuple[str, ...], progress: Progress) -> _Found:
    ends = named_cases(state.split, names, "").tolist()
    if len(ends) == 1:
        return ends, nearest_elsewhere(state, ends[0])
    return ends, shortest_path(state, *ends) if ends[0] != ends[1] else None


def _weak_points(state: SplitState, scope: int | None, progress: Progress) -> WeakPoints:
    return weak_points(state, scope)
