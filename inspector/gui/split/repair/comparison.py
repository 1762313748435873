"""Every strategy's plan for one state and one set of options, made in a child process."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.base.errors import InputError
from inspector.gui.worker import Worker
from inspector.review.kind import NO_REPAIR
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import STRATEGIES, plan_repair
from inspector.split.state import SplitState

Outcome = Plan | NoPlan | InputError | None  # None while it is being planned


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of the comparison: a strategy's outcome, or the nearest plan if it has none."""

    asked: RepairOptions
    outcome: Outcome
    is_nearest: bool = False

    @property
    def key(self) -> tuple[str, bool]:
        return self.asked.strategy, self.is_nearest

    @property
    def plan(self) -> Plan | None:
        return self.outcome if isinstance(self.outcome, Plan) else None

    @property
    def options(self) -> RepairOptions:
        return self.plan.options if self.plan else self.asked


class Comparison(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._state: SplitState | None = None
        self._entries: dict[str, Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        """A nearest plan follows its strategy, unless it is listed already."""
        entries: list[Entry] = []
        for entry in (self._entries[strategy] for strategy in _compared()):
            entries.append(entry)
            nearest = entry.outcome.nearest if isinstance(entry.outcome, NoPlan) else None
            listed = [other.options for other in (*self._entries.values(), *entries) if other.plan]
            if nearest and nearest.options not in listed:
                entries.append(Entry(entry.asked, nearest, is_nearest=True))
        return entries

    def ask(self, state: SplitState, options: RepairOptions) -> None:
        """Plan again for each strategy whose options have changed. The quick strategies run first."""
        if state is not self._state:
            self._state, self._entries = state, {}
        has_started = False
        quick_first = sorted(_compared(), key=lambda name: not STRATEGIES[name].is_quick)
        for asked in map(options.for_strategy, quick_first):
            known = self._entries.get(asked.strategy)
            if known is None or known.asked != asked or (has_started and known.outcome is None):
                self._start(state, asked)
                has_started = True
        self.changed.emit()

    def _start(self, state: SplitState, asked: RepairOptions) -> None:
        self._entries[asked.strategy] = Entry(asked, None)
        arrived = partial(self._arrived, asked)
        self.worker.run(
            lambda job: job.in_child(plan_repair, state, asked), arrived, topic=asked.strategy, failed=arrived
        )

    def _arrived(self, asked: RepairOptions, outcome: Outcome) -> None:
        self._entries[asked.strategy] = Entry(asked, outcome)
        self.changed.emit()


def _compared() -> list[str]:
    return [name for name in STRATEGIES if name != NO_REPAIR]
