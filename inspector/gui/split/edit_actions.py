"""The actions that edit the review, based on what is selected on the page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

import msgspec
import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.codes import NONE
from inspector.base.words import counted, quoted, shown
from inspector.gui.actions import EDIT, Action
from inspector.gui.dialogs import Dialog
from inspector.gui.session import EditCallbacks, Session
from inspector.gui.split.details import KEYED_PARTITIONS
from inspector.gui.split.focus import Focus, Picked, remaining_case
from inspector.gui.widgets import WRONG, combo, field, label, row
from inspector.review.kind import Edit
from inspector.split.edits import actions
from inspector.split.edits.actions import declare
from inspector.split.edits.change import SplitChange
from inspector.split.state import SplitState


class LinkDialog(Dialog):
    def __init__(self, parent: QWidget, state: SplitState, cases: Sequence[int], reason: str) -> None:
        super().__init__(parent, "Declare a link", "Declare")
        self._state = state
        self.ends = field("First case", "The id of one case"), field("Second case", "The id of another")
        self.reason = field("Reason", "Why are they near-duplicates?")
        self.problem = label(tone=WRONG, wrap=True)
        for end, case in zip(self.ends, cases, strict=False):
            end.setText(state.split.id(case))
        self.reason.setText(reason)
        prompt = "The two cases join one component. A link that was revoked comes back with its evidence."
        self.set_body(label(prompt, "muted", wrap=True), row(*self.ends), self.reason, self.problem)
        self.setFixedWidth(520)
        fields = [*self.ends, self.reason]
        for each in fields:
            each.textChanged.connect(self._check)
        self._check()
        fields[min(len(cases), 2)].setFocus()
        self.reason.selectAll()

    @property
    def pair(self) -> Indices:
        """Spaces around an id count only where the split has such an id."""
        typed = [end.text() for end in self.ends]
        exact, trimmed = (
            self._state.split.cases_of(ids) for ids in (typed, [text.strip() for text in typed])
        )
        return np.where(exact == NONE, trimmed, exact)

    def _check(self) -> None:
        pair, problem = self.pair, ""
        if (pair == NONE).any():
            unknown = [
                end.text() for end, case in zip(self.ends, pair, strict=True) if case == NONE and end.text()
            ]
            problem = f"No case has the id {quoted(unknown[0])}." if unknown else ""
        elif pair[0] == pair[1]:
            problem = "Name two different cases."
        elif not declare(self._state, pair[None]):
            problem = "They are already linked."
        self.problem.setText(problem)
        self.confirm.setEnabled(bool(not problem and (pair != NONE).all() and self.reason.text().strip()))


class Selection(Protocol):
    """What is selected on the page, and how to go on from there."""

    session: Session[SplitState, SplitChange]
    focus: Focus | None
    picked: Picked

    @property
    def is_previewing(self) -> bool: ...
    @property
    def current_case(self) -> int | None:
        """A case of the component to act on. When keys come quickly, it changes before `focus` is drawn."""

    @property
    def shows_near_misses(self) -> bool: ...
    @property
    def reason(self) -> str: ...
    def go_on(self) -> None: ...
    def return_to(self, case: int | None) -> None: ...
    def go_to_next_link(self, after: int) -> None: ...


class EditActions:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._session = selection, selection.session

    def actions(self) -> list[Action]:
        selection, names = self._selection, self._session.state.split.partitions

        def offered_when(can: Callable[[], object]) -> Callable[..., Action]:
            def is_enabled() -> bool:
                return bool(can()) and not selection.is_previewing

            return partial(Action, enabled=is_enabled, in_context_menu=True)

        for_component = offered_when(lambda: selection.current_case is not None)
        for_cases = partial(offered_when(lambda: len(selection.picked.cases)), starts_group=True)
        for_links = offered_when(lambda: len(self._revocable()))
        for_any_pair = offered_when(lambda: not selection.shows_near_misses)  # there, D links the row's pair
        actions = []
        for code, name in enumerate(names[:KEYED_PARTITIONS]):
            text, run, key = f"Assign to {shown(name, 40)}", partial(self._assign, code), str((code + 1) % 10)
            actions.append(for_component(f"assign-{code + 1}", text, EDIT, run, [key], starts_group=not code))
        if len(names) > KEYED_PARTITIONS:
            text = "Assign to another partition…"
            actions.append(for_component("assign-other", text, EDIT, self._ask_partition, ["."]))
        return [
            *actions,
            for_cases(
                "exclude",
                "Exclude the selected cases",
                EDIT,
                self._exclude,
                ["X", "Del"],
                "minus-circle-outline",
            ),
            for_links("revoke", "Revoke the selected links…", EDIT, self._revoke, ["R"], "link-variant-off"),
            for_any_pair("declare", "Declare a link…", EDIT, self._declare, ["D"], "link-variant-plus"),
            for_component("lock", "Lock or unlock", EDIT, self._lock, ["L"], "lock-outline"),
        ]

    def _scope(self) -> Callable[[SplitState], Indices]:
        """The picked cases or, with none, the component as it is when the edit is made."""
        cases, case = self._selection.picked.cases, self._selection.current_case
        return lambda state: (
            cases if len(cases) or case is None else state.members(remaining_case(state, case))
        )

    def _assign(self, code: int) -> None:
        selection, scope = self._selection, self._scope()
        case, reason, then = selection.current_case, selection.reason, EditCallbacks()
        if not len(selection.picked.cases):
            then = EditCallbacks(queued=selection.go_on, refused=lambda: selection.return_to(case))
        self._session.edit(
            lambda state: Edit("assign", actions.assign(state, scope(state), code), reason), then
        )

    def _ask_partition(self) -> None:
        dialog, choice = Dialog(self._session.page, "Assign to a partition", "Assign"), combo("Partition")
        choice.addItems([shown(name, 60) for name in self._session.state.split.partitions])
        dialog.set_body(choice)
        dialog.accepted.connect(lambda: self._assign(choice.currentIndex()))
        dialog.open()
        choice.setFocus()

    def _exclude(self) -> None:
        cases, reason = self._selection.picked.cases, self._selection.reason
        self._session.edit(lambda state: Edit("exclude", actions.exclude(state, cases), reason))

    def _lock(self) -> None:
        scope, reason = self._scope(), self._selection.reason

        def make(state: SplitState) -> Edit[SplitChange]:
            if change := actions.lock(state, scope(state)):
                return Edit("lock", change, reason)
            return Edit("unlock", actions.unlock(state, scope(state)), reason)

        self._session.edit(make)

    def _revocable(self) -> Indices:
        """The selected edges. With none, the link between two selected cases, or a pair's only link."""
        focus, picked = self._selection.focus, self._selection.picked
        if focus is None or focus.case != self._selection.current_case:
            return NO_INDICES
        edges, graph = picked.edges, focus.graph
        if not len(edges) and len(picked.cases) == 2:
            edges = np.array(focus.edges_along(picked.cases.tolist()), np.int32)
            edges = edges[edges < graph.link_count]
        elif not len(edges) and len(graph.cases) == 2:
            edges = np.arange(graph.link_count or len(graph.groups) == 1)
        return np.compress(~focus.standing.revoked[edges], edges)

    def _revoke(self) -> None:
        if (focus := self._selection.focus) is None:
            return
        edges, graph = self._revocable(), focus.graph

        def make(reason: str, state: SplitState) -> Edit[SplitChange]:
            left = actions.leave_groups(state, *graph.members(edges)).left
            return Edit(
                "revoke",
                msgspec.structs.replace(actions.revoke(state, graph.pairs(edges)), left=left),
                reason,
            )

        title = f"Revoke {focus.edge_name(edges[0]) if len(edges) == 1 else counted(len(edges), 'link')}"
        then = EditCallbacks()
        if focus.standing.crossing.any():
            then = EditCallbacks(stored=partial(self._selection.go_to_next_link, int(edges[-1])))
        self._session.ask_reason(title, "Revoke", lambda why: self._session.edit(partial(make, why), then))

    def _declare(self) -> None:
        focus, picked, session = self._selection.focus, self._selection.picked, self._session
        cases = focus.ends(picked.edges[0]) if focus and len(picked.edges) else picked.cases[:2].tolist()

        def ask(reviewer: str) -> None:
            dialog = LinkDialog(session.page, session.state, cases, session.last_reason)
            dialog.accepted.connect(lambda: link(dialog.pair, dialog.reason.text()))
            dialog.open()

        def link(pair: Indices, reason: str) -> None:
            session.last_reason = reason
            session.edit(lambda state: Edit("declare", actions.declare(state, pair[None]), reason))

        session.with_reviewer(ask)
