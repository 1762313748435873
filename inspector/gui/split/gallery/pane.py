"""The gallery as a whole: which rows it lists, and its buttons and keys."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import Indices
from inspector.gui.actions import EDIT, GO, Action, Actions
from inspector.gui.session import Session
from inspector.gui.split.gallery.closer import CloserLook
from inspector.gui.split.gallery.edits import RowEdits
from inspector.gui.split.gallery.painting import RowShape
from inspector.gui.split.gallery.rows_view import OWN, RowsView
from inspector.gui.split.gallery.sidebar import Sidebar
from inspector.gui.widgets import Line, Segments, button, card, row
from inspector.gui.worker import Job, Worker
from inspector.split.duplicates import has_duplicates
from inspector.split.edits.change import SplitChange
from inspector.split.gallery.contents import Contents
from inspector.split.gallery.near_misses import NearMissRows
from inspector.split.gallery.rows import GalleryFilter, Leaks, Listing, Progress, Standing
from inspector.split.state import SplitState
from inspector.split.summary import LabelLeaks, summarise
from inspector.split.verdict.headline import LeakedShare

LEAKS, NEAR_MISSES = range(2)
_LINES_BY_LENGTH = ((75, 2), (150, 3), (300, 4))  # a tile's lines, for texts up to this usual length
_MAX_LINES = 6


@dataclass(frozen=True, eq=False)
class _Listed:
    """What one job in the background has worked out."""

    leaks: Leaks
    near_misses: NearMissRows
    which: int
    wanted: GalleryFilter
    listing: Listing
    share: LeakedShare
    labels: LabelLeaks
    shape: RowShape

    @property
    def rows(self) -> Leaks | NearMissRows:
        return self.leaks if self.which == LEAKS else self.near_misses


class Gallery(QWidget):
    selection_changed = Signal()

    def __init__(self, session: Session[SplitState, SplitChange], views: QWidget) -> None:
        super().__init__()
        self._session, split = session, session.state.split
        self._worker = Worker(self)  # a search that reads files must not hold up the verdict
        self._worker.failed.connect(session.notice.say_error)
        self._state: SplitState | None = None
        self._contents: Contents | None = None
        self._listed: _Listed | None = None
        self._is_previewing = False
        self.sidebar, self.view = Sidebar(split, views), RowsView(session.state)
        self.lists, self.scope = Segments("List", ["Leaks", "Near misses"]), Line(role="muted")
        self.lists.hide()
        self.widen = button("Clear filters", self._widen, "quiet")
        self.widen.hide()
        self.sidebar.changed.connect(self._ask)
        self.sidebar.search.returnPressed.connect(self.view.setFocus)
        self.lists.chosen.connect(self.show_list)
        self.view.row_activated.connect(lambda: self._look_closer())
        for signal in (self.view.selection_edited, self.view.pick_changed):
            signal.connect(self._show_selection)

    def lay_out(self, commands: Actions) -> None:
        split = self._session.state.split
        self._buttons = {
            name: commands.button(name, role, text, show_key=True)
            for name, role, text in (
                ("exclude-copies", "", "Exclude the copies"),
                ("not-duplicate", "", "Not a duplicate" if has_duplicates(split) else "Not related"),
                ("link-near-miss", "", "Declare a link"),
                ("switch", "", "Show in the graph"),
            )
        }
        self._select_all = commands.button("select-all", "quiet", "Select all")
        bar = row(
            self.lists, self._select_all, self.widen, (self.scope, 1), *self._buttons.values(), spacing=6
        )
        bar.setContentsMargins(2, 2, 2, 0)
        self.setLayout(row(self.sidebar, (card(bar, (self.view, 1), margin=4, spacing=6), 1)))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(
            lambda at: commands.show_context_menu(self.view.viewport().mapToGlobal(at))
        )
        self._show_buttons()

    def commands(self, is_shown: Callable[[], bool]) -> list[Action]:
        """They share their keys with the graph's, of which only one is enabled at a time."""

        def when(can: Callable[[], object]) -> Callable[..., Action]:
            return partial(Action, enabled=lambda: is_shown() and bool(can()), in_context_menu=True)

        def deciding(which: int) -> Callable[..., Action]:
            return when(lambda: self._may_decide(which))

        leak, near, row_of = deciding(LEAKS), deciding(NEAR_MISSES), when(lambda: self.view.case is not None)
        edits = RowEdits(self._session, self.view)
        return [
            leak(
                "exclude-copies",
                "Exclude the copies",
                EDIT,
                edits.exclude,
                ["X", "Del"],
                "minus-circle-outline",
            ),
            leak("not-duplicate", "Not a duplicate", EDIT, edits.reject, ["R"], "link-variant-off"),
            near("link-near-miss", "Link the near miss", EDIT, edits.declare, ["D"], "link-variant-plus"),
            when(lambda: self.view.count)("select-all", "Select all rows", EDIT, self._toggle_all),
            row_of("look-closer", "Look closer", GO, self._look_closer, icon="magnify-plus-outline"),
            Action(
                "near-misses",
                "Near misses, or back to the leaks",
                GO,
                self._switch_list,
                ["I"],
                enabled=is_shown,
            ),
        ]

    @property
    def pair(self) -> list[int]:
        """The current row's case and its picked or first match, if links have ever joined the two."""
        if self.view.case is None:
            return []
        shown = self.view.current
        if shown is None or not shown.tiles or self.view.is_near_misses:
            return [self.view.case]
        return [self.view.case, int((self.view.picked_tile or shown.tiles[0]).cases[0])]

    def show_state(self, state: SplitState, is_previewing: bool) -> None:
        """A plan's preview lists every row, so that it shows what the plan would exclude."""
        outcome = self._session.review.outcome
        if self._contents is None or self._contents.reader.assets != outcome.assets:
            self._contents = Contents(outcome)
            self.view.read_from(self._contents)
        elif state is self._state and is_previewing == self._is_previewing:
            return
        if is_previewing and not self._is_previewing:
            self.lists.current = LEAKS
            self.sidebar.widen()
        if is_previewing != self._is_previewing:
            self.sidebar.progress.current = Progress.ALL if is_previewing or state.valid else Progress.OPEN
        if self._state and [each.answer for each in state.suspects] != [
            e.answer for e in self._state.suspects
        ]:
            self._listed = None  # an answer changes the whole list, so it starts from the top
        self._state, self._is_previewing = state, is_previewing
        self._ask()

    def show_list(self, which: int) -> None:
        self.lists.current, self.sidebar.progress.current = which, Progress.OPEN
        self.view.setFocus()
        self._ask()

    def start_search(self) -> None:
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def go_back(self) -> bool:
        """One step of Esc: leave a field, drop the pick or the selection, or clear the filters."""
        if not self.view.hasFocus():
            self.view.setFocus()
        elif self.view.picked != OWN:
            self.view.pick(OWN)
        elif self.view.has_ticks:
            self.view.step(0)
        elif self.sidebar.is_narrowed:
            self.sidebar.widen()
        else:
            return False
        return True

    def _ask(self) -> None:
        state, contents, last, which = self._state, self._contents, self._listed, self.lists.current
        if state is None or contents is None:
            return
        asked = self.sidebar.wanted()

        def work(job: Job) -> _Listed:
            is_known = last is not None and last.rows.state is state
            leaks = last.leaks if last and is_known else Leaks(state)
            near_misses = last.near_misses if last and is_known else NearMissRows(state)
            share, rows = summarise(state).share, leaks if which == LEAKS else near_misses
            wanted = asked if asked.partitions else replace(asked, partitions=rows.usual_partitions(share))
            found = contents.holding(wanted.text, rows.cases(), job.check) if wanted.text else None
            shape = last.shape if last else _shape(state, contents, rows.cases())
            labels = LabelLeaks.of(state, wanted.partitions)
            return _Listed(
                leaks, near_misses, which, wanted, rows.listing(wanted, found), share, labels, shape
            )

        if asked.text:
            self.scope.setText("Searching…")
        self._worker.run(work, self._show, topic="listing")

    def _show(self, made: _Listed) -> None:
        last, self._listed, view, cases = self._listed, made, self.view, made.listing.cases
        is_same_list = last is not None and (last.which, last.wanted) == (made.which, made.wanted)
        case, picked = view.case, view.picked
        kept = self._rows_to_select(cases) if is_same_list else [0]
        view.is_near_misses, view.empty_text = made.which == NEAR_MISSES, self._why_empty(made)
        view.set_shape(replace(made.shape, is_pair=made.which == NEAR_MISSES))
        view.show_rows(
            made.rows.state, cases, made.rows.row, is_edit=last is not None and last.which == made.which
        )
        # After a filter has changed by itself, keys that are still on their way must not decide unseen rows.
        if len(cases) and (is_same_list or last is None or last.rows.state is made.rows.state):
            view.select(kept)
        if not is_same_list:
            view.scrollToTop()
        elif view.case == case:  # a decided match goes to the end of its row, so this picks the next one
            view.pick(picked)
        listing, near_misses = made.listing, made.near_misses
        self.sidebar.show_counts(listing, made.rows.usual_partitions(made.share))
        self.sidebar.show_hint(made.shape.has_pictures)
        self.sidebar.show_labels(made.labels)
        self.sidebar.progress.setVisible(made.which == LEAKS)
        self.lists.setVisible(len(near_misses) > 0 or made.which == NEAR_MISSES)
        self.lists.buttons[NEAR_MISSES].setText(f"Near misses {len(near_misses):,}")
        self.widen.setVisible(self.sidebar.is_narrowed)
        self._show_buttons()
        self._show_selection()

    def _rows_to_select(self, cases: Indices) -> list[int]:
        """After an edit: a row that an undo brought back, or else the first that is left from here on."""
        before, number = self.view.cases, self.view.currentIndex().row()
        if len(back := np.flatnonzero(~np.isin(cases, before))):
            return [int(back[0])]
        following = before[max(number, 0) :]
        left = following[np.isin(following, cases)]
        return [int(np.flatnonzero(cases == left[0])[0]) if len(left) else len(cases) - 1]

    def _why_empty(self, made: _Listed) -> str:
        listing = made.listing
        if self.sidebar.is_narrowed and not listing.open_count + listing.done_count:
            return "No row fits the search and the filters."
        if made.which == NEAR_MISSES:
            if not len(made.near_misses):
                return "There is no near miss. A scan keeps the pairs that score just under its threshold."
            return "These cases have no near miss."
        if made.wanted.progress is Progress.DONE:
            return "Nothing is fixed yet."
        if not made.rows.state.valid:
            return "No leak is left in this list, but other cases still leak."
        text = "No leak is left." if listing.done_count else "No leak was found."
        return text + " To be surer, look through the near misses." * bool(len(made.near_misses))

    def _show_buttons(self) -> None:
        is_near = self.lists.current == NEAR_MISSES
        for name, each in self._buttons.items():
            if name != "switch":
                each.setVisible(is_near == (name == "link-near-miss"))

    def _show_selection(self) -> None:
        count, tile = len(self.view.selected_rows()), self.view.picked_tile
        text = f"{count:,} of {self.view.count:,} selected" if count > 1 or self.view.has_ticks else ""
        self.scope.setText("Decide on the picked match only" if tile else text)
        self._select_all.setText("Select none" if count == self.view.count > 1 else "Select all")
        self.selection_changed.emit()

    def _widen(self) -> None:
        self.view.setFocus()
        self.sidebar.widen()

    def _switch_list(self) -> None:
        self.show_list(NEAR_MISSES if self.lists.current == LEAKS else LEAKS)

    def _toggle_all(self) -> None:
        if len(self.view.selected_rows()) == self.view.count > 1:
            self.view.select([max(self.view.currentIndex().row(), 0)])
        else:
            self.view.selectAll()
        self._show_selection()
        self.view.setFocus()

    def _may_decide(self, which: int) -> bool:
        listed, tile = self._listed, self.view.picked_tile
        if listed is None or listed.which != which or self._is_previewing or self.view.case is None:
            return False
        if tile is not None:
            return tile.standing in (Standing.LINKED, Standing.NEAR_MISS)
        return bool(listed.rows.are_open(self.view.selected).any())

    def _look_closer(self) -> None:
        if (shown := self.view.current) is not None and shown.tiles and self._state is not None:
            dialog = CloserLook(
                self, self._session.review.outcome, self._state, shown, max(self.view.picked, 0)
            )
            dialog.open()


def _shape(state: SplitState, contents: Contents, cases: Indices) -> RowShape:
    cases = cases if len(cases) else np.arange(len(state.split))
    length = contents.usual_length(cases)
    lines = next((lines for limit, lines in _LINES_BY_LENGTH if length <= limit), _MAX_LINES)
    return RowShape(contents.has_pictures(cases), state.labels is not None, lines)
