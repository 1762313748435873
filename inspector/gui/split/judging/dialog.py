"""The pair queue: one pair fills the window, and one key judges it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QStackedWidget, QWidget

from inspector.base.codes import NONE
from inspector.base.words import counted, shown
from inspector.gui.actions import EDIT, Action, Actions
from inspector.gui.bars import Notice
from inspector.gui.dialogs import Dialog, resize_within_screen
from inspector.gui.session import Session
from inspector.gui.split.judging.filters import PairFilters
from inspector.gui.split.judging.loader import Pair, PairLoader
from inspector.gui.split.judging.stage import PairStage
from inspector.gui.split.judging.walk import QueueWalk
from inspector.gui.widgets import (
    GOOD,
    WRONG,
    Line,
    button,
    card,
    column,
    combo,
    label,
    row,
    set_look,
)
from inspector.split.edits.change import SplitChange
from inspector.split.judging import verdicts
from inspector.split.judging.queue import Judgement, PairQueue, PairScope, has_conflict
from inspector.split.state import SplitState

_CHIPS = {
    Judgement.UNJUDGED: ("Not judged", ""),
    Judgement.CONFIRMED: ("Confirmed as duplicates", WRONG),
    Judgement.REJECTED: ("Rejected", GOOD),
}
_NO_PAIR = "No pair fits this filter.\nCases that only share a group, such as a patient, are not listed."
_DONE = "No pair of this list is left.\n← looks back at them, and Esc returns to the split."
_RELABELLED = "Compared side by side with a duplicate."


class QueueDialog(QDialog):
    def __init__(self, session: Session[SplitState, SplitChange], scope: PairScope) -> None:
        super().__init__(session.page)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Judge pairs")
        self._session, split = session, session.state.split
        self._can_relabel = verdicts.has_plain_labels(split)
        self.walk, self._loader = QueueWalk(self, session), PairLoader(self, session.review.outcome)
        self.filters, self.notice = PairFilters(split, scope), Notice()
        self.commands = Actions(self, self.notice.hide)
        self._add_actions()
        self.stage = PairStage([self._relabel_buttons(side) for side in range(2)])
        self.commands.add(self.stage.view_actions())
        self.position, self.status, self.evidence = (
            label(role="heading"),
            label(role="chip"),
            Line(role="muted"),
        )
        self.progress, self._bar, self.message = (
            label(role="muted"),
            QProgressBar(),
            label(role="heading", wrap=True),
        )
        self._lay_out()

        self.filters.changed.connect(self._ask)
        self.walk.changed.connect(self._show)
        session.writer.idle_changed.connect(self._refresh_commands)
        self.walk.refused.connect(self._show_refusal)
        self._loader.loaded.connect(self._show_contents)
        self.finished.connect(self.walk.close)
        self.finished.connect(self._loader.close)
        resize_within_screen(self, session.page.window().size())
        self._ask()

    def _lay_out(self) -> None:
        make, modes = self.commands.button, self.stage.modes
        self._bar.setAccessibleName("Pairs done")
        self._bar.setFixedWidth(160)
        modes.setFixedHeight(modes.sizeHint().height())
        policy = modes.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the pictures would jump while the next ones load
        modes.setSizePolicy(policy)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = row(self.position, self.status, (self.evidence, 1), modes, spacing=10)
        self._pages = QStackedWidget()
        self._pages.addWidget(card(top, (self.stage, 1), spacing=6))
        self._pages.addWidget(card(self.message))
        keys = row(
            make("confirm", "primary", "Duplicates (Y)"),
            make("reject", text="Not duplicates (N)"),
            make("skip", text="Skip (Space)"),
            *map(self.commands.icon_button, ("previous", "next", "undo", "redo")),
            make("confirm-from", "quiet", "Confirm from here up (A)"),
            None,
            self.progress,
            self._bar,
            button("Close", self.reject),
        )
        self.setLayout(column(self.filters, self.notice, (self._pages, 1), keys, margin=10))

    def _relabel_buttons(self, side: int) -> QWidget:
        both = self.commands.button(f"take-{side}", "quiet", f"Use for both ({side + 1})")
        buttons = QWidget()
        buttons.setLayout(row(both, self.commands.icon_button(f"relabel-{side}"), spacing=0))
        if not self._can_relabel:
            buttons.hide()
        return buttons

    def _add_actions(self) -> None:
        walk, session = self.walk, self._session

        def action(
            name: str,
            text: str,
            run: Callable[[], object],
            keys: list[str],
            icon: str = "",
            can: Callable[[], object] = lambda: True,
        ) -> Action:
            return Action(name, text, EDIT, run, keys, icon, lambda: walk.row is not None and bool(can()))

        deciding = [
            action(
                "confirm", "They are duplicates", partial(walk.judge, verdicts.confirm_pair), ["Y"], "check"
            ),
            action(
                "reject",
                "They are not duplicates",
                partial(walk.judge, verdicts.reject_pair),
                ["N"],
                "link-variant-off",
            ),
            action(
                "confirm-from",
                "Confirm all of this finder at this score or above",
                self._confirm_from,
                ["A"],
                can=self._has_score,
            ),
        ]
        for side, name in enumerate(("first", "second")):
            deciding += [
                action(
                    f"take-{side}",
                    f"Give both the {name} case's label",
                    partial(self._take_label, side),
                    [f"{side + 1}"],
                    can=lambda: self._can_relabel and self._is_conflict(),
                ),
                action(
                    f"relabel-{side}",
                    f"Relabel the {name} case",
                    partial(self._ask_label, side),
                    [f"Ctrl+{side + 1}"],
                    "pencil-outline",
                    lambda: self._can_relabel,
                ),
            ]
        self.commands.add(
            [
                *deciding,
                action("skip", "Skip", walk.go_on, ["Space"]),
                Action("previous", "Previous pair", EDIT, partial(walk.step, -1), ["Left"], "arrow-left"),
                Action("next", "Next pair", EDIT, partial(walk.step, 1), ["Right"], "arrow-right"),
                Action("undo", "Undo", EDIT, session.undo, ["Ctrl+Z", "U"], "undo", session.can_undo),
                Action(
                    "redo", "Redo", EDIT, session.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo", session.can_redo
                ),
            ]
        )
        for each in deciding:  # a key that is held down must not judge pairs that nobody saw
            self.commands[each.name].setAutoRepeat(False)

    def _refresh_commands(self) -> None:
        self.commands.refresh()

    def _ask(self) -> None:
        self.walk.ask(self.filters.wanted)
        self._pages.setFocus()

    def _pair(self, row: int | None = None) -> Pair:
        """The cases of this row, or by default of the pair that is shown."""
        assert self.walk.queue is not None
        first, second = self.walk.queue.ends[self.walk.row if row is None else row].tolist()
        return first, second

    def _is_conflict(self) -> bool:
        return bool(has_conflict(self._session.state.labels, np.array([self._pair()]))[0])

    def _has_score(self) -> bool:
        return self.walk.queue is not None and not np.isnan(self.walk.queue.score[self.walk.row])

    def _show(self) -> None:
        walk, queue = self.walk, self.walk.queue
        self.commands.refresh()
        self._show_progress()
        self._pages.setCurrentIndex(int(walk.row is None))
        if queue is None or walk.row is None:
            self.message.setText("Listing the pairs…" if queue is None else _DONE if len(queue) else _NO_PAIR)
            return
        self.position.setText(f"Pair {walk.row + 1:,} of {len(queue):,}")
        text, tone = _CHIPS[Judgement(walk.judgements[walk.row])]
        self.status.setText(text)
        set_look(self.status, tone=tone)
        for heading, case in zip(self.stage.headings, self._pair(), strict=True):
            heading.show_case(self._session.state, case, self._is_conflict())
        self._loader.want([self._pair(row) for row in (walk.row, *walk.following(), walk.row - 1)])
        self._show_contents()

    def _show_progress(self) -> None:
        walk = self.walk
        total, done = len(walk.is_open), int(np.count_nonzero(~walk.is_open))
        _, confirmed, rejected = np.bincount(walk.judgements, minlength=len(Judgement))
        text = f"{done:,} of {total:,} judged: {confirmed:,} confirmed, {rejected:,} rejected"
        if self.filters.scope.current == PairScope.CONFLICTS:
            text = f"{done:,} of {counted(total, 'conflict')} settled"
        self.progress.setText(text if walk.queue else "")
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done if walk.queue else 0)

    def _show_contents(self) -> None:
        if (queue := self.walk.queue) is not None and (row := self.walk.row) is not None:
            loaded = self._loader.get(self._pair())
            self.stage.show_loaded(loaded)
            self.evidence.setText(
                "  ·  ".join(filter(None, [queue.evidence(row), _about_group(queue, row), loaded.remark]))
            )

    def _show_refusal(self) -> None:
        """Repeat the window's notice here, since this dialog covers it."""
        self.notice.say(self._session.notice.message.text(), WRONG)

    def _confirm_from(self) -> None:
        if (queue := self.walk.queue) is None or (row := self.walk.row) is None:
            return
        count = len(verdicts.unjudged_from(self._session.state, queue, row))
        side = "or above" if queue.strength[row] == queue.score[row] else "or below"
        what = f"{queue.evidence(row)} {side}"
        dialog = Dialog(self, f"Confirm {counted(count, 'pair')}", "Confirm")
        text = (
            f"These are the pairs of this list that are not judged yet, from {what}. One undo takes it back."
        )
        dialog.set_body(label(text, "muted", wrap=True))
        dialog.setFixedWidth(460)
        dialog.confirm.setEnabled(count > 0)
        reason = f"Confirmed together, not one by one: {what}."
        dialog.accepted.connect(
            lambda: self.walk.judge(partial(verdicts.confirm_from, reason=reason), stay=True)
        )
        dialog.open()
        dialog.confirm.setFocus()

    def _take_label(self, side: int) -> None:
        pair = self._pair()
        self._relabel(pair[1 - side], int(self._session.state.decisions.label[pair[side]]))

    def _ask_label(self, side: int) -> None:
        case, state = self._pair()[side], self._session.state
        assert state.labels is not None
        dialog, choice = Dialog(self, f"Relabel {shown(state.split.id(case), 60)}", "Relabel"), combo("Label")
        choice.addItems([shown(name, 80) for name in state.labels.names])
        choice.setCurrentIndex(max(int(state.labels.codes[case]), 0))
        dialog.set_body(choice)
        dialog.accepted.connect(lambda: self._relabel(case, choice.currentIndex()))
        dialog.open()
        choice.setFocus()

    def _relabel(self, case: int, code: int) -> None:
        self.walk.judge(
            lambda state, queue, row: verdicts.relabel_case(state, case, code, _RELABELLED), stay=True
        )


def _about_group(queue: PairQueue, row: int) -> str:
    if queue.group[row] == NONE or (twins := len(queue.twins[row]) - 1) == 0:
        return ""
    return f"It holds for the second case's {counted(twins, 'twin')} too."
