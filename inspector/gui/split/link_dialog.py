"""Asking which two cases to link, and why."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from inspector.base.arrays import Indices
from inspector.base.words import quoted
from inspector.gui.dialogs import Dialog
from inspector.gui.widgets import WRONG, field, label, row
from inspector.split.edits import declare
from inspector.split.model import NONE
from inspector.split.state import SplitState


class LinkDialog(Dialog):
    def __init__(self, parent: QWidget, state: SplitState, cases: Sequence[int], reason: str) -> None:
        super().__init__(parent, "Declare a link", "Declare")
        self._state = state
        self.ends = field("First case", "The id of one case"), field("Second case", "The id of another")
        self.reason, self.problem = (
            field("Reason", "Why are they near-duplicates?"),
            label(tone=WRONG, wrap=True),
        )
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
