"""Choosing a threshold on the scores, and revoking every link beyond it as one event."""

import math

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QRadioButton

from inspector.base.errors import InputError
from inspector.base.progress import Progress
from inspector.base.words import counted
from inspector.gui.dialogs import Dialog, resize_within_screen
from inspector.gui.session import Session
from inspector.gui.split.why.threshold_plot import ThresholdPlot
from inspector.gui.widgets import WRONG, Line, card, field, label, row, set_look
from inspector.gui.worker import Worker
from inspector.review.kind import Edit
from inspector.split.edits.change import SplitChange
from inspector.split.explain.threshold import Sweep, Threshold, revoke_beyond, sweep
from inspector.split.judging.directions import has_foreign_scores
from inspector.split.state import SplitState

_MAX_IN_THREAD = 50_000  # cases and links


class ThresholdDialog(Dialog):
    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__(session.page, "Threshold on the scores", "Revoke links")
        self._session, self._worker = session, Worker(self)
        self._sweep: Sweep | None = None
        self.high = QRadioButton("A higher score is more alike (similarity, identity)")
        self.low = QRadioButton("A lower score is more alike (distance, E-value)")
        self.plot, self.score, self.outlook = ThresholdPlot(), field("Threshold"), Line(role="strong")
        self.reason = field("Reason", "Why are these links wrong? It goes into the trail.")
        self.score.setFixedWidth(170)
        note = "Confirmed links, links without a score, identical cases and imported groups always stay."
        self.set_body(
            row(self.high, self.low, None, spacing=24),
            (card(self.plot), 1),
            self.outlook,
            row(label("Threshold"), self.score, label("Reason"), (self.reason, 1)),
            footer=(Line(note, "small"), 1),
        )
        resize_within_screen(self, QSize(860, 600))
        for direction in self.high, self.low:
            direction.toggled.connect(lambda on: self._start() if on else None)
        self.plot.moved.connect(lambda score: self.score.setText(repr(score)))
        for box in self.score, self.reason:
            box.textChanged.connect(self._show_threshold)
        session.changed.connect(self._start)
        self.finished.connect(self._worker.close)
        if has_foreign_scores(session.state.split):
            self._show_nothing("Tools disagree on which way a score runs. Say above which way these do.")
            self.high.setFocus()
        else:  # the finders all give similarities
            self.high.hide()
            self.low.hide()
            self.high.setChecked(True)

    @property
    def threshold(self) -> Threshold | None:
        try:
            score = float(self.score.text())
        except ValueError:
            return None
        return Threshold(score, self._sweep.keep_high) if self._sweep and math.isfinite(score) else None

    def accept(self) -> None:
        threshold, reason = self.threshold, self.reason.text()
        if threshold is not None:
            super().accept()
            self._session.edit(
                lambda state: Edit("revoke", revoke_beyond(state, threshold), reason, threshold.recorded())
            )

    def _start(self) -> None:
        if not self.high.isChecked() and not self.low.isChecked():
            return
        state, keep_high = self._session.state, self.high.isChecked()
        long = len(state.split) + len(state.split.links) > _MAX_IN_THREAD
        self._show_nothing("Trying every threshold…")
        self._worker.run(
            lambda job: job.call(_swept, state, keep_high, long=long),
            self._show_sweep,
            topic="sweep",
            failed=self._show_failure,
        )

    def _show_failure(self, error: InputError) -> None:
        self._show_nothing(error.message)

    def _show_nothing(self, message: str) -> None:
        self._sweep = None
        self.plot.show_message(message)
        self.score.setEnabled(False)
        self.score.clear()
        self._show_threshold()

    def _show_sweep(self, found: Sweep) -> None:
        if not len(found.scores):
            self._show_nothing("No link with a score is left.")
            return
        self._sweep = found
        self.plot.show_sweep(found)
        self.score.setEnabled(True)
        self.score.setText(repr(float(found.scores[0])))
        if self.high.isHidden():
            self.plot.setFocus()

    def _show_threshold(self) -> None:
        found, threshold, revoked = self._sweep, self.threshold, 0
        text = "" if found is None else "Give the threshold as a number with a decimal point, such as 0.35."
        if found is not None and threshold is not None:
            step = found.step(threshold.score)
            revoked = int(found.revoked[step])
            self.plot.show_score(threshold.score)
            text = (
                f"Revokes {revoked:,} of {counted(int(found.revoked[-1]), 'scored link')}. "
                f"Mixed components: {found.mixed[0]:,} → {found.mixed[step]:,}. "
                f"Largest component: {found.largest[0]:,} → {counted(int(found.largest[step]), 'case')}."
            )
        self.outlook.setText(text)
        set_look(self.outlook, tone="" if threshold else WRONG)
        self.plot.setAccessibleDescription(text)
        self.name_confirm(f"Revoke {counted(revoked, 'link')}" if revoked else "Revoke links")
        self.confirm.setEnabled(revoked > 0 and bool(self.reason.text().strip()))


def _swept(state: SplitState, keep_high: bool, progress: Progress) -> Sweep:
    return sweep(state, keep_high)
