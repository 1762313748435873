"""The edits that the gallery's keys and buttons make of the selected rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from inspector.base.arrays import Indices
from inspector.base.words import counted
from inspector.gui.session import NO_CALLBACKS, EditCallbacks, Session
from inspector.gui.split.gallery.rows_view import RowsView
from inspector.gui.widgets import WARN
from inspector.gui.worker import Job
from inspector.review.kind import Edit
from inspector.split.edits.change import SplitChange
from inspector.split.gallery import decisions
from inspector.split.state import SplitState

_DIFFERENT, _ALIKE = "Seen in the gallery: not duplicates.", "Seen among the near misses: duplicates."


class RowEdits:
    """If one match of a row is picked, an edit is about that match alone."""

    def __init__(self, session: Session[SplitState, SplitChange], view: RowsView) -> None:
        self._session, self._view = session, view

    def exclude(self) -> None:
        cases, tile = self._view.selected, self._view.picked_tile
        self._edit(partial(decisions.exclude_copies, cases=cases, only=None if tile is None else tile.cases))

    def reject(self) -> None:
        case, tile = self._view.case, self._view.picked_tile
        if case is not None and tile is not None:
            self._edit(partial(decisions.reject_tile, case=case, matches=tile.cases, reason=_DIFFERENT))
        else:
            reject = partial(self._reject_rows, self._view.selected)
            self._with_reason(reject, "not duplicates", "Mark as not duplicates", _DIFFERENT)

    def declare(self) -> None:
        link = partial(self._link_rows, self._view.selected)
        self._with_reason(link, "duplicates", "Declare the links", _ALIKE)

    def _reject_rows(self, cases: Indices, reason: str) -> None:
        then = EditCallbacks(stored=partial(self._explain, self._session.state, cases))
        self._edit(lambda state: decisions.reject_rows(state, cases, reason), then)

    def _link_rows(self, cases: Indices, reason: str) -> None:
        self._edit(lambda state: decisions.link_near_misses(state, cases, reason))

    def _with_reason(self, given: Callable[[str], None], claim: str, confirm: str, usual: str) -> None:
        """One row has been seen, which is reason enough. For several, the reviewer confirms a reason."""
        cases = self._view.selected
        if len(cases) == 1:
            given(usual)
        else:
            title = f"Mark {counted(len(cases), 'row')} as {claim}?"
            self._session.ask_reason(title, confirm, given, f"Selected together in the gallery: {claim}.")

    def _explain(self, before: SplitState, cases: Indices) -> None:
        """Say it if a rejection has done more than was selected, or has left its row in the list."""
        session, after = self._session, self._session.state

        def work(job: Job) -> str:
            return " ".join([*decisions.side_effects(before, cases), decisions.indirect_leak(after, cases)])

        def say(text: str) -> None:
            if text.strip():
                session.notice.say_for_now(text.strip(), WARN)

        session.viewer.run(work, say, topic="explain")

    def _edit(
        self, make: Callable[[SplitState], Edit[SplitChange]], then: EditCallbacks = NO_CALLBACKS
    ) -> None:
        """After an edit of one whole row, the next row is selected at once, so that quick keys work."""
        view = self._view
        if len(view.selected) == 1 and view.picked_tile is None:
            then = replace(then, queued=partial(view.step, 1), refused=partial(view.return_to, view.case))
        self._session.edit(make, then)
        view.setFocus()
