"""From what is picked on the page to edits of the review."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import msgspec
import numpy as np
from PySide6.QtWidgets import QComboBox

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, shown
from inspector.gui.actions import EDIT, Action
from inspector.gui.dialogs import Dialog
from inspector.gui.session import Sequel, Session
from inspector.gui.split.details import KEYED_PARTITIONS
from inspector.gui.split.focus import Focus, Picked, remaining_case
from inspector.gui.split.link_dialog import LinkDialog
from inspector.review.kind import Edit
from inspector.split import edits
from inspector.split.change import SplitChange
from inspector.split.state import SplitState


class Selection(Protocol):
    """What the page has before the reviewer."""

    session: Session[SplitState, SplitChange]
    case: int | None  # runs ahead of `focus` while keys come quickly
    focus: Focus | None
    picked: Picked

    @property
    def is_previewing(self) -> bool: ...
    @property
    def reason(self) -> str: ...
    def go_on(self) -> None: ...

    def go_to(self, case: int | None) -> None: ...

    def go_to_next_link(self, after: int) -> None: ...


class EditActions:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._session = selection, selection.session

    def actions(self) -> list[Action]:
        selection, names = self._selection, self._session.state.split.partitions

        def action(
            name: str,
            text: str,
            run: Callable[[], object],
            keys: list[str],
            icon: str = "",
            can: Callable[[], object] = lambda: selection.case is not None,
        ) -> Action:
            is_first = name in ("assign-1", "exclude")
            return Action(
                name,
                text,
                EDIT,
                run,
                keys,
                icon,
                lambda: bool(can()) and not selection.is_previewing,
                None,
                is_first,
                True,
            )

        assigning = [
            action(
                f"assign-{code + 1}",
                f"Assign to {shown(name, 40)}",
                partial(self._assign, code),
                [str((code + 1) % 10)],
            )
            for code, name in enumerate(names[:KEYED_PARTITIONS])
        ]
        if len(names) > KEYED_PARTITIONS:
            assigning.append(
                action("assign-other", "Assign to another partition…", self._ask_partition, ["."])
            )
        return [
            *assigning,
            action(
                "exclude",
                "Exclude the selected cases",
                self._exclude,
                ["X", "Del"],
                "minus-circle-outline",
                lambda: len(selection.picked.cases),
            ),
            action(
                "revoke",
                "Revoke the selected links…",
                self._revoke,
                ["R"],
                "link-variant-off",
                lambda: len(self._revocable()),
            ),
            action("declare", "Declare a link…", self._declare, ["D"], "link-variant-plus", lambda: True),
            action("lock", "Lock or unlock", self._lock, ["L"], "lock-outline"),
        ]

    def _scope(self) -> Callable[[SplitState], Indices]:
        """The picked cases or, with none, the component as it is when the edit is made."""
        cases, case = self._selection.picked.cases, self._selection.case
        return lambda state: (
            cases if len(cases) or case is None else state.members(remaining_case(state, case))
        )

    def _assign(self, code: int) -> None:
        selection, scope, case, reason = (
            self._selection,
            self._scope(),
            self._selection.case,
            self._selection.reason,
        )
        then = (
            Sequel()
            if len(selection.picked.cases)
            else Sequel(queued=selection.go_on, refused=lambda: selection.go_to(case))
        )
        self._session.edit(
            lambda state: Edit("assign", edits.assign(state, scope(state), code), reason), then
        )

    def _ask_partition(self) -> None:
        dialog, choice = Dialog(self._session.page, "Assign to a partition", "Assign"), QComboBox()
        choice.setAccessibleName("Partition")
        choice.addItems([shown(name, 60) for name in self._session.state.split.partitions])
        dialog.set_body(choice)
        dialog.accepted.connect(lambda: self._assign(choice.currentIndex()))
        dialog.open()
        choice.setFocus()

    def _exclude(self) -> None:
        cases, reason = self._selection.picked.cases, self._selection.reason
        self._session.edit(lambda state: Edit("exclude", edits.exclude(state, cases), reason))

    def _lock(self) -> None:
        scope, reason = self._scope(), self._selection.reason

        def make(state: SplitState) -> Edit[SplitChange]:
            change = edits.lock(state, scope(state))
            return (
                Edit("lock", change, reason)
                if change
                else Edit("unlock", edits.unlock(state, scope(state)), reason)
            )

        self._session.edit(make)

    def _revocable(self) -> Indices:
        """The picked ties; else the link between two picked cases, or the only one that there is."""
        focus, picked = self._selection.focus, self._selection.picked
        if focus is None or focus.case != self._selection.case:
            return NO_INDICES
        ties, family = picked.ties, focus.family
        if not len(ties) and len(picked.cases) == 2:
            ties = np.array(focus.ties_along(picked.cases.tolist()), np.int32)
            ties = ties[ties < family.link_count]
        elif not len(ties) and len(family.cases) == 2:
            ties = np.arange(family.link_count or len(family.groups) == 1)
        return np.compress(~focus.standing.revoked[ties], ties)

    def _revoke(self) -> None:
        if (focus := self._selection.focus) is None:
            return
        ties, family = self._revocable(), focus.family

        def make(reason: str, state: SplitState) -> Edit[SplitChange]:
            left = edits.leave_groups(state, *family.members(ties)).left
            return Edit(
                "revoke", msgspec.structs.replace(edits.revoke(state, family.pairs(ties)), left=left), reason
            )

        title = f"Revoke {focus.tie_name(ties[0]) if len(ties) == 1 else counted(len(ties), 'link')}"
        then = Sequel()
        if focus.standing.crossing.any():
            then = Sequel(stored=partial(self._selection.go_to_next_link, int(ties[-1])))
        self._session.ask_reason(title, "Revoke", lambda why: self._session.edit(partial(make, why), then))

    def _declare(self) -> None:
        focus, picked, session = self._selection.focus, self._selection.picked, self._session
        cases = focus.ends(picked.ties[0]) if focus and len(picked.ties) else picked.cases[:2].tolist()

        def ask(reviewer: str) -> None:
            dialog = LinkDialog(session.page, session.state, cases, session.last_reason)
            dialog.accepted.connect(lambda: declare(dialog.pair, dialog.reason.text()))
            dialog.open()

        def declare(pair: Indices, reason: str) -> None:
            session.last_reason = reason
            session.edit(lambda state: Edit("declare", edits.declare(state, pair[None]), reason))

        session.with_reviewer(ask)
