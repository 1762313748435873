"""The strategies of repair side by side. It chooses a plan; the page previews and applies it."""

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QApplication, QScrollArea

from inspector.base.quoting import command_line
from inspector.gui.dialogs import Dialog, resize_within_screen
from inspector.gui.session import Session
from inspector.gui.spelling import COMMANDS
from inspector.gui.split.repair import wording
from inspector.gui.split.repair.chart import Chart
from inspector.gui.split.repair.comparison import Comparison, Entry
from inspector.gui.split.repair.form import OptionsForm
from inspector.gui.table import Table
from inspector.gui.widgets import (
    WARN,
    Line,
    button,
    card,
    column,
    label,
    panel,
    row,
)
from inspector.review.kind import Edit
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange
from inspector.split.repair.advice import recommend
from inspector.split.repair.options import KEEP_TEST, RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.problem import has_labels, settled_options, unlocked_moves
from inspector.split.state import SplitState

_SIZE, _MIN_WIDTH = QSize(1220, 660), 1100


class RepairDialog(Dialog):
    chosen = Signal(object)  # a Plan, made for `session.state` as it is at that moment
    redraw_wanted = Signal()

    def __init__(self, session: Session[SplitState, SplitChange], can_redraw: bool) -> None:
        super().__init__(session.page, "Repair the split", "Preview")
        self._session, self._comparison = session, Comparison(self)
        self.entries: list[Entry] = []
        self._key = settled_options(session.state.split, RepairOptions()).strategy, False
        self.table, self.chart = Table("Plans", wording.COLUMNS), Chart()
        self.heading, self.text = Line(role="heading"), label(role="muted", wrap=True)
        self.warnings = label(tone=WARN, wrap=True)
        self.nearest = button("Select the nearest plan", lambda: self._go_to(self._nearest_entry()), "quiet")
        self.form = OptionsForm(session.state.split)
        self.advice, self._is_chosen = label("Comparing the plans…", "strong", wrap=True), False
        self.recommended: Entry | None = None
        self.second_thought, self._can_redraw = label(wrap=True), can_redraw
        self._lossless: Entry | None = None
        self.other_plan = button("", lambda: self._go_to(self._lossless))
        self.redraw = button(f"{COMMANDS['split']}…", self._redraw, icon_name="call-split")
        self._lay_out()

        self._comparison.changed.connect(self._show_entries)
        self.form.changed.connect(self._plan)
        self.form.lock_requested.connect(self._lock)
        self.table.selection_edited.connect(self._row_picked)
        self.table.clicked.connect(self._row_picked)  # also the row that is selected already
        self.table.row_activated.connect(lambda: self.confirm.click())
        self.chart.picked.connect(self._select)
        session.changed.connect(self._show_state)
        self.finished.connect(self._comparison.worker.close)
        self._show_state()
        self.table.setFocus()

    @property
    def selected(self) -> Entry:
        """The selected entry. If that was a nearest plan and is gone, it is the entry of its strategy."""
        same = [entry for entry in self.entries if entry.asked.strategy == self._key[0]]
        return next((entry for entry in same if entry.key == self._key), same[0])

    def accept(self) -> None:
        if plan := self.selected.plan:
            super().accept()
            self.chosen.emit(plan)

    def _lay_out(self) -> None:
        self.table.setColumnHidden(wording.LABELS_COLUMN, not has_labels(self._session.state.split))
        account = QScrollArea()
        account.setAccessibleName("About the selected plan")
        account.setWidgetResizable(True)
        account.setWidget(panel(column(self.warnings, self.text, None, spacing=3)))
        account.setMinimumHeight(40)
        sentences = column(self.advice, self.second_thought, spacing=1)
        advice = panel(row((sentences, 1), self.other_plan, self.redraw), "notice")
        advice.setContentsMargins(12, 5, 6, 5)
        plans = column(
            card(self.table, margin=6),
            card(self.chart, margin=8),
            (card(row((self.heading, 1), self.nearest), account, spacing=3), 1),
        )
        copy = button("Copy as command-line options", self._copy_options, "quiet", "content-copy")
        footer = row(copy, None)
        self.set_body(advice, (row(self.form, (plans, 1)), 1), footer=(footer, 1), has_heading=False)
        self.setMinimumWidth(_MIN_WIDTH)
        resize_within_screen(self, _SIZE)
        self.redraw.setVisible(self._can_redraw)

    def _show_state(self) -> None:
        state = self._session.state
        self.form.show_locks(len(unlocked_moves(state)), int(np.count_nonzero(state.decisions.locked)))
        self._plan()

    def _plan(self) -> None:
        self._comparison.ask(self._session.state, self.form.options)

    def _lock(self) -> None:
        self.table.setFocus()
        self._session.edit(lambda state: Edit("lock", actions.lock(state, unlocked_moves(state))))

    def _show_entries(self) -> None:
        entries = self.entries = self._comparison.entries
        self._recommend()
        best = self.recommended
        self.table.set_rows(
            len(entries), lambda number: wording.cells(entries[number], entries[number] is best)
        )
        self.table.clearSpans()
        for number in (number for number, entry in enumerate(entries) if entry.plan is None):
            self.table.setSpan(number, wording.STATUS_COLUMN, 1, len(wording.COLUMNS) - wording.STATUS_COLUMN)
        header = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header + self.table.verticalHeader().length() + 2)
        self._show_selected()

    def _recommend(self) -> None:
        """The recommended plan is selected until the reviewer chooses another."""
        outcomes = [each.outcome for each in self.entries if not each.is_nearest]
        found = recommend(each for each in outcomes if isinstance(each, Plan | NoPlan))
        self.recommended = self._entry_of(found.plan) if found else None
        self._lossless = self._entry_of(found.lossless) if found else None
        self.second_thought.setText(wording.second_thought(found, self._can_redraw) if found else "")
        self.second_thought.setVisible(bool(self.second_thought.text()))
        self.other_plan.setText(f"Select {wording.title(self._lossless)}" if self._lossless else "")
        self.other_plan.setVisible(self._lossless is not None)
        if found is None or self.recommended is None:
            self.advice.setText("Comparing the plans…" if None in outcomes else "No plan fits these options.")
            return
        so_far = " so far" * (None in outcomes and found.plan.options.strategy != KEEP_TEST)
        self.advice.setText(f"Recommended{so_far}: {wording.title(self.recommended)}. {found.reason}")
        if not self._is_chosen:
            self._key = self.recommended.key

    def _entry_of(self, plan: Plan | None) -> Entry | None:
        matching = (each for each in self.entries if plan and each.plan and each.options == plan.options)
        return next(matching, None)

    def _redraw(self) -> None:
        self.reject()
        self.redraw_wanted.emit()

    def _copy_options(self) -> None:
        QApplication.clipboard().setText(command_line(self.selected.options.flags()))

    def _row_picked(self) -> None:
        rows = self.table.selected_rows()
        self._select(self.entries[rows[0]] if len(rows) else self.selected)

    def _select(self, entry: Entry) -> None:
        self._key, self._is_chosen = entry.key, True
        self._show_selected()

    def _nearest_entry(self) -> Entry | None:
        outcome = self.selected.outcome
        return self._entry_of(outcome.nearest) if isinstance(outcome, NoPlan) else None

    def _go_to(self, entry: Entry | None) -> None:
        if entry is not None:
            self.table.setFocus()
            self._select(entry)

    def _show_selected(self) -> None:
        entry, nearest = self.selected, self._nearest_entry()
        if self.table.selected_rows().tolist() != [self.entries.index(entry)]:
            self.table.select([self.entries.index(entry)])
        self.chart.show_entries(self.entries, entry)
        heading, text = wording.account(entry)
        self.heading.setText(heading)
        self.text.setText(text)
        self.warnings.setText(" ".join(entry.plan.warnings) if entry.plan else "")
        self.warnings.setVisible(bool(self.warnings.text()))
        self.nearest.setVisible(nearest is not None)
        self.confirm.setEnabled(entry.plan is not None and bool(entry.plan.change))
