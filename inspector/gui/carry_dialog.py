"""Showing what an earlier review's decisions would do here, before they are applied."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.gui.dialogs import Dialog, ask_folder
from inspector.gui.session import AnySession, EditCallbacks
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import button, card, label, row
from inspector.review.journal import Journal
from inspector.review.kind import NO_REPAIR
from inspector.review.options import PlanOptions, RepairRequest
from inspector.review.repairing import Carry, plan_carry

ShowNew = Callable[[Sequence[int]], object]


class CarryDialog(Dialog):
    def __init__(self, session: AnySession, carry: Carry) -> None:
        super().__init__(session.page, "Carry decisions forward", "Apply")
        stale, news = carry.carried.stale, carry.carried.news
        self.stale = Table(
            "Not carried", [Column(f"Not carried ({len(stale):,})")], "Every decision still applies."
        )
        self.stale.set_rows(len(stale), lambda row: [Cell(stale[row], Ink.WARN)])
        total = len(carry.carried.new_items)
        count = f"the first {len(news):,} of {total:,}" if len(news) < total else f"{total:,}"
        self.news = Table("New", [Column(f"New since then ({count})")], "Nothing new is wrong.")
        self.news.set_rows(len(news), lambda row: [news[row]])
        held_back = counted(carry.carried.held_back, "decision")
        self.unfreeze = button(f"Also carry the {held_back} on the test set", self.reject, "quiet")
        self.set_body(
            label(f"{carry.summary}.", "strong", wrap=True),
            label(f"{carry.edit.reason} It is recorded as one event.", "muted", wrap=True),
            card(self.stale, margin=4),
            card(self.news, margin=4),
            footer=row(self.unfreeze, None),
        )
        self.unfreeze.setVisible(carry.carried.held_back > 0)
        self.resize(720, 480)


def ask_carry(session: AnySession, show_new: ShowNew, earlier: Journal | None = None) -> None:
    """From a stored review or, without one, from an export that the user chooses."""

    def offer(folder: Path | Journal, carry: Carry) -> None:
        dialog = CarryDialog(session, carry)
        then = EditCallbacks(queued=lambda: show_new(carry.carried.new_items))
        dialog.accepted.connect(lambda: session.edit(lambda _: carry.edit, then))
        dialog.unfreeze.clicked.connect(lambda: plan(folder, NO_REPAIR))
        dialog.open()

    def plan(folder: Path | Journal, strategy: str = "") -> None:
        """The default strategy freezes the test set, and that binds carried decisions too."""
        session.consult(
            lambda job: job.in_child(
                plan_carry, session.journal_writer.review, folder, RepairRequest(PlanOptions(strategy))
            ),
            partial(offer, folder),
            title="Reading the earlier review",
            topic="carry",
        )

    if earlier is None:
        ask_folder(session.page, "Choose the earlier export", plan)
    else:
        plan(earlier)
