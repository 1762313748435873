"""The page of evaluation chains: the causes, the drawing, and the table of values."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, shown
from inspector.chains import edits
from inspector.chains.edits import ADD, MAX_FIXES, REMOVE, RETARGET
from inspector.chains.state import ChainsChange, ChainsState
from inspector.gui.actions import EDIT, GO, Action, canvas_actions
from inspector.gui.chains.causes import CauseList
from inspector.gui.chains.picture import ChainsPicture
from inspector.gui.chains.row_dialog import RowDialog
from inspector.gui.chains.values import ValueTable
from inspector.gui.chains.view import CauseDetail, ChainsView, cause_keys
from inspector.gui.page import Page
from inspector.gui.session import Session
from inspector.gui.widgets import GOOD, WARN, WRONG, label, splitter
from inspector.review.kind import Edit


class ChainsPage(Page[ChainsState, ChainsChange]):
    def __init__(self, session: Session[ChainsState, ChainsChange]) -> None:
        super().__init__(session)
        self.view: ChainsView | None = None
        self._detail: CauseDetail | None = None
        self._new_causes: Sequence[int] | None = None
        self.commands.add([*self._edit_actions(), *self._go_actions()])
        button = self.commands.button
        self.causes = CauseList([button(f"fix-{number + 1}", "choice") for number in range(MAX_FIXES)])
        self.picture = ChainsPicture(session.viewer, button("overview", "quiet"))
        self.values = ValueTable(
            session.viewer, [button(RETARGET), button(ADD, text="Add…"), button(REMOVE, text="Remove")]
        )
        self.commands.add(canvas_actions(self.picture.canvas))
        self._tallies = [label(role="chip", tone=tone) for tone in (GOOD, "", WARN)]
        self._next = button("next", "primary")
        parts = [(self.causes, 286), (self.picture, 590), (self.values, 372)]
        self.lay_out(splitter("chains", parts), [*self._tallies, self._next])
        self.show_verdict("Resolving…", "", "")
        self.causes.show_detail(None)
        self.causes.chosen.connect(lambda: self._show_cause(recentre=True))
        self.values.selection_edited.connect(self._rows_picked)
        self.values.table.row_activated.connect(lambda: self._ask_target(self.values.numbers))
        self.picture.rows_picked.connect(self._boxes_picked)
        self.clear_errors_on(
            self.causes.table.selection_edited, self.values.selection_edited, self.picture.rows_picked
        )
        self.picture.cause_picked.connect(self.causes.go_to)
        self.picture.fold_picked.connect(self.values.narrow)
        self.picture.canvas.menu_requested.connect(self.commands.show_context_menu)
        self.values.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.values.table.customContextMenuRequested.connect(
            lambda at: self.commands.show_context_menu(self.values.table.viewport().mapToGlobal(at))
        )

    def refresh(self) -> None:
        state = self.session.state
        if self._new_causes is not None:
            self.causes.show_only(cause_keys(state.resolution)[list(self._new_causes)])
            self.view, self._new_causes = None, None
        if self.view is None or self.view.state is not state:
            self.session.viewer.run(lambda job: ChainsView.of(state), self._show_view, topic="chains")

    def take_focus(self) -> None:
        (self.values if self.session.state.valid else self.causes).table.setFocus()

    def subject(self) -> str:
        if self.view is None:
            return ""
        chains = self.view.state.chains
        if len(rows := chains.rows_numbered(self.values.numbers[:2])) == 1:
            return chains.name(chains.source[rows[0]])
        return (
            ""
            if self.causes.cause is None
            else chains.name(self.view.resolution.cause_node[self.causes.cause])
        )

    def show_new(self, items: Sequence[int]) -> None:
        self._new_causes = items

    def _show_view(self, view: ChainsView) -> None:
        self.view, summary = view, view.summary
        verdict = summary.verdict[0].upper() + summary.verdict[1:]
        self.show_verdict(
            summary.headline,
            f"{shown(self.session.review.name)}  ·  {verdict}",
            GOOD if view.state.valid else WRONG,
        )
        figures = {"true": summary.true, "false": summary.false, "blocked": summary.blocked}
        for chip, (word, count) in zip(self._tallies, figures.items(), strict=True):
            chip.setText(f"{count:,} {word}")
            chip.setFixedHeight(22)
            chip.setVisible(count > 0)
        left, at_first = len(view.resolution.kind), len(self.session.review.outcome.first.resolution.kind)
        self.history.progress.setText(
            f"{counted(left, 'cause')} left of {at_first:,}" if 0 < left < at_first else ""
        )
        self._next.setVisible(left > 0)
        if not left and self.focusWidget() in self.causes.findChildren(QWidget):
            self.values.table.setFocus()
        self.causes.setVisible(left > 0)
        had_cause = self.causes.cause is not None
        self.causes.show_view(view)
        self._show_cause(recentre=had_cause)

    def _show_cause(self, recentre: bool) -> None:
        """With `recentre`, the drawing moves to the cause or the overview. Otherwise it stays where it is."""
        view, cause = self.view, self.causes.cause
        if view is None:
            return

        def show(detail: CauseDetail | None) -> None:
            self._detail = detail
            self.causes.show_detail(detail)
            self.values.show_view(view, None if detail is None else detail.scope)
            if recentre:
                self.values.select(NO_INDICES)
                self.picture.draw(view, None if cause is None else int(view.resolution.cause_node[cause]))
            else:
                self.picture.redraw(view)
            self.picture.mark(self.values.numbers)
            self.commands.refresh()

        self._detail = None  # a fix is never applied to a cause that has not been shown
        self.session.viewer.run(
            lambda job: None if cause is None else view.detail(cause), show, topic="cause"
        )

    def _rows_picked(self) -> None:
        self.picture.mark(self.values.numbers, seek=True)
        self.commands.refresh()

    def _boxes_picked(self, numbers: Indices) -> None:
        self.values.select(numbers)
        self.commands.refresh()

    def _fix(self, number: int) -> None:
        if self._detail is None or number >= len(self._detail.fixes):
            return
        fix = self._detail.fixes[number]
        if fix.action == REMOVE:
            self._remove(fix.numbers)
        elif fix.action == ADD:
            self._ask_row(fix.name)
        elif fix.name:
            self._retarget(fix.numbers, fix.name, "")
        else:
            self._ask_target(fix.numbers)

    def _ask_target(self, numbers: Indices) -> None:
        if self.view is not None and len(rows := self.view.state.chains.rows_numbered(numbers)):
            dialog = RowDialog(self, self.session.viewer, self.view, rows)
            dialog.accepted.connect(
                lambda: self._retarget(numbers, dialog.target.text(), dialog.reason.text())
            )
            dialog.open()

    def _ask_row(self, name: str = "") -> None:
        if self.view is not None:
            dialog = RowDialog(self, self.session.viewer, self.view, NO_INDICES, name)
            dialog.accepted.connect(
                lambda: self._add(dialog.name.text(), dialog.target.text(), dialog.reason.text())
            )
            dialog.open()

    def _retarget(self, numbers: Indices, target: str, reason: str) -> None:
        def make(state: ChainsState) -> Edit[ChainsChange]:
            rows = state.chains.rows_numbered(numbers)
            return Edit(RETARGET, edits.retarget(state, rows, edits.as_typed(state, target)), reason)

        self.session.edit(make)

    def _add(self, name: str, target: str, reason: str) -> None:
        def make(state: ChainsState) -> Edit[ChainsChange]:
            return Edit(
                ADD, edits.add(state, edits.as_typed(state, name), edits.as_typed(state, target)), reason
            )

        self.values.numbers = np.array([self.session.state.next_number])  # selected once it is there
        self.session.edit(make)

    def _remove(self, numbers: Indices) -> None:
        self.session.edit(
            lambda state: Edit(REMOVE, edits.remove(state, state.chains.rows_numbered(numbers)))
        )

    def _has_rows(self) -> bool:
        return len(self.values.numbers) > 0

    def _has_fix(self, number: int) -> bool:
        return self._detail is not None and number < len(self._detail.fixes)

    def _edit_actions(self) -> list[Action]:
        def retarget() -> None:
            self._ask_target(self.values.numbers)

        def remove() -> None:
            self._remove(self.values.numbers)

        def fixing(number: int) -> Action:
            run, key, can = partial(self._fix, number), str(number + 1), partial(self._has_fix, number)
            return Action(
                f"fix-{key}", f"The cause's fix {key}", EDIT, run, [key], "", can, starts_group=not number
            )

        for_rows = partial(Action, enabled=self._has_rows, in_context_menu=True)
        return [
            for_rows(RETARGET, "Retarget…", EDIT, retarget, ["R"], "arrow-right-top", starts_group=True),
            Action(ADD, "Add a row…", EDIT, self._ask_row, ["A"], "plus", in_context_menu=True),
            for_rows(REMOVE, "Remove the rows", EDIT, remove, ["Del"], "trash-can-outline"),
            *map(fixing, range(MAX_FIXES)),
        ]

    def _go_actions(self) -> list[Action]:
        def draw_around() -> None:
            self.picture.draw_around(self.values.numbers)

        def overview() -> None:
            self.causes.choose(None)

        if_any = partial(Action, enabled=lambda: not self.session.state.valid)
        for_rows = partial(Action, enabled=self._has_rows, in_context_menu=True)
        return [
            if_any("next", "Next cause", GO, lambda: self.causes.step(1), ["J", "N"], "arrow-down"),
            if_any("previous", "Previous cause", GO, lambda: self.causes.step(-1), ["K", "P"], "arrow-up"),
            Action("overview", "Overview", GO, overview, ["O", "Esc"], "view-grid-outline"),
            for_rows("around", "Draw around this row", GO, draw_around, ["D"], "image-filter-center-focus"),
            Action("search", "Search", GO, lambda: self.values.search.setFocus(), ["Ctrl+F", "/"], "magnify"),
        ]


PAGE = ChainsPage
