"""The strip above every page: the four steps of a review, of which one is the current."""

from collections.abc import Container
from enum import IntEnum
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame

from inspector.base.words import counted
from inspector.drawing.palette import Ink
from inspector.gui.theme import icon
from inspector.gui.widgets import Part, button, panel, row, set_look, tooltip


class Step(IntEnum):
    OPEN, CHECK, REVIEW, FINISH = range(4)

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def keys(self) -> list[str]:
        """The first works on every page. A page may have a use of its own for the second."""
        return [f"Alt+{self + 1}", f"Ctrl+{self + 1}"]


_PURPOSES = {
    Step.OPEN: "Choose a data set, or go on with an earlier review",
    Step.CHECK: "See what was read, and answer the questions about it",
    Step.REVIEW: "See what is wrong, and decide",
    Step.FINISH: "Write the corrected data set, the trail and the report",
}


class Strip(QFrame):
    chosen = Signal(object)  # a Step

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Steps")
        self.buttons = {step: button(step.title, partial(self.chosen.emit, step), "step") for step in Step}
        parts: list[Part] = []
        for step, each in self.buttons.items():
            each.setObjectName(f"step-{step.name.lower()}")
            each.setIconSize(QSize(20, 20))
            each.setToolTip(tooltip(f"{_PURPOSES[step]} ({step.keys[0]})"))
            rule = panel(row(), "rule")
            rule.setFixedSize(44, 1)
            parts += [rule, each]
        self.setLayout(row(None, *parts[1:], None, spacing=6))
        self.current = Step.OPEN

    def show_steps(
        self, current: Step, reachable: Container[Step], done: Container[Step], questions: int
    ) -> None:
        """`questions` counts what the Check step has still to ask."""
        self.current = current
        for step, each in self.buttons.items():
            asks = step is Step.CHECK and questions > 0
            if step is current:
                each.setIcon(icon(f"numeric-{step + 1}-circle", Ink.PRIMARY))
            elif asks:
                each.setIcon(icon("help-circle", Ink.WARN))
            elif step in done:
                each.setIcon(icon("check-circle-outline", Ink.GOOD))
            else:
                each.setIcon(icon(f"numeric-{step + 1}-circle-outline"))
            each.setText(f"{step.title}: {counted(questions, 'question')}" if asks else step.title)
            each.setEnabled(step in reachable)
            set_look(each, tone="current" if step is current else "")
