"""Merging the open review with an export: the conflicts, and a choice for each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut

from inspector.base.words import counted, listed
from inspector.drawing.palette import Ink
from inspector.gui.dialogs import Dialog, ask_folder
from inspector.gui.session import AnySession
from inspector.gui.table import Cell, Column, Table
from inspector.gui.theme import icon
from inspector.gui.widgets import button, card, field, label, row
from inspector.review.merging import Merge, merge_with_export
from inspector.review.opening import Opened

_SIDES = "This review", "The export"


class MergeDialog(Dialog):
    def __init__(self, session: AnySession, merge: Merge) -> None:
        super().__init__(session.page, "Merge with an export", "Merge")
        self._merge = merge
        self.preferred: list[int | None] = [None] * len(merge.conflicts)
        self.table = Table(
            "Conflicts", [Column("Conflict", 220), *map(Column, _SIDES)], "No decision conflicts.", many=True
        )
        self.reason, self.left = field("Reason", "Why, for the trail"), label(role="strong")
        keep = [
            button(f"Keep {side.lower()}'s", partial(self._keep, number))
            for number, side in enumerate(_SIDES)
        ]
        for number, choice in enumerate(keep):
            choice.setText(f"{choice.text()} ({number + 1})")
            QShortcut(QKeySequence(str(number + 1)), self, choice.click)
            choice.setVisible(bool(merge.conflicts))
        others, agreed = listed(merge.reviews[1].trail.reviewers), len({each.result for each in merge.agreed})
        about = (
            f"A new review gets the decisions of this one and of {others}, each under its author's name: "
            f"{counted(agreed, 'decision')} without conflict. This review is kept. Approvals are left behind."
        )
        self.set_body(
            label(about, "muted", wrap=True),
            (card(self.table, margin=4), 1),
            row(*keep, None, self.left),
            self.reason,
        )
        self.reason.textChanged.connect(self._show_progress)
        self.resize(900, 500)
        self._show_conflicts(0)

    def _keep(self, review: int) -> None:
        rows = self.table.selected_rows().tolist()
        for number in rows:
            self.preferred[number] = review
        self._show_conflicts(self.preferred.index(None) if None in self.preferred else max(rows, default=0))

    def _show_conflicts(self, current: int) -> None:
        self.table.set_rows(len(self.preferred), self._cells)
        self.table.select([current] if self.preferred else [])
        (self.table if None in self.preferred else self.reason).setFocus()
        self._show_progress()

    def _show_progress(self) -> None:
        left = self.preferred.count(None)
        self.left.setText(f"{counted(left, 'conflict')} left" if left else "")
        self.confirm.setEnabled(not left and bool(self.reason.text().strip()))

    def _cells(self, number: int) -> list[Cell]:
        conflict, kept = self._merge.conflicts[number], self.preferred[number]
        return [
            Cell(conflict.topic),
            *(
                Cell(
                    str(conflict.choice_of(side)),
                    Ink.MUTED if kept == 1 - side else None,
                    icon("check", Ink.GOOD) if kept == side else None,
                )
                for side in range(len(_SIDES))
            ),
        ]


def ask_merge(session: AnySession, open_review: Callable[[Callable[[], Opened]], object]) -> None:
    def offer(reviewer: str, merge: Merge) -> None:
        def merged(preferred: list[int | None], reason: str) -> Opened:
            return Opened(merge.review(preferred, reviewer, reason), notices=["This is the merged review."])

        dialog = MergeDialog(session, merge)
        dialog.accepted.connect(lambda: open_review(partial(merged, dialog.preferred, dialog.reason.text())))
        dialog.open()

    def plan(reviewer: str, folder: Path) -> None:
        session.consult(
            lambda job: job.in_child(merge_with_export, session.journal_writer.review, folder),
            partial(offer, reviewer),
            title="Reading the export",
            topic="merge",
        )

    session.with_reviewer(
        lambda name: ask_folder(session.page, "Choose the export to merge", partial(plan, name))
    )
