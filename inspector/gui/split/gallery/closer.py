"""A row's case and one of its matches at full size."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from inspector.gui.actions import VIEW, Action, Actions
from inspector.gui.split.judging.loader import PairLoader
from inspector.gui.split.judging.stage import PairStage
from inspector.gui.widgets import Line, button, card, column, label, row
from inspector.review.kind import Outcome
from inspector.split.gallery.rows import Row
from inspector.split.state import SplitState


class CloserLook(QDialog):
    """`tile` is the match on show. Left and Right go through the others."""

    def __init__(
        self, parent: QWidget, outcome: Outcome[SplitState], state: SplitState, shown: Row, tile: int
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Look closer")
        self._state, self._row, self.tile = state, shown, tile
        self._loader, self.stage = PairLoader(self, outcome), PairStage([QWidget(), QWidget()])
        self.position, self.evidence = label(role="heading"), Line(role="muted")
        self.commands, last = Actions(self), len(shown.tiles) - 1
        self.commands.add(
            [
                Action(
                    "previous",
                    "Previous match",
                    VIEW,
                    partial(self._step, -1),
                    ["Left"],
                    "arrow-left",
                    lambda: self.tile > 0,
                ),
                Action(
                    "next",
                    "Next match",
                    VIEW,
                    partial(self._step, 1),
                    ["Right"],
                    "arrow-right",
                    lambda: self.tile < last,
                ),
                *self.stage.view_actions(),
            ]
        )
        close = button("Close", self.reject)
        top = row(self.position, (self.evidence, 1), self.stage.modes, spacing=10)
        steps = map(self.commands.button, ("previous", "next"))
        self.setLayout(column((card(top, (self.stage, 1)), 1), row(*steps, None, close), margin=10))
        self._loader.loaded.connect(self._show_contents)
        self.finished.connect(self._loader.close)
        self.setGeometry(parent.window().geometry().adjusted(40, 40, -40, -30))
        self._step(0)
        close.setDefault(True)
        close.setFocus()

    @property
    def _pair(self) -> tuple[int, int]:
        return self._row.case, int(self._row.tiles[self.tile].cases[0])

    def _step(self, by: int) -> None:
        self.tile += by
        self.position.setText(f"Match {self.tile + 1:,} of {self._row.tile_count:,}")
        labels = self._state.labels
        is_conflict = labels is not None and len({labels.name(case) for case in self._pair}) > 1
        for heading, case in zip(self.stage.headings, self._pair, strict=True):
            heading.show_case(self._state, case, is_conflict)
        self._loader.want([self._pair])
        self._show_contents()
        self.commands.refresh()

    def _show_contents(self) -> None:
        loaded = self._loader.get(self._pair)
        self.stage.show_loaded(loaded)
        self.evidence.setText(f"{self._row.tiles[self.tile].explanation} {loaded.remark}")
