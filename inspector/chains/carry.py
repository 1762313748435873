"""Carries an earlier review's decisions over to new chains, matching rows by name and target."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.words import quoted
from inspector.chains.model import Chains
from inspector.chains.resolve import Resolution
from inspector.chains.state import ChainsChange, ChainsState, RowEdit


class _Definitions:
    """The rows of some names: their numbers by name and target, and how often each target occurs."""

    def __init__(self, chains: Chains, names: set[str]) -> None:
        self.numbers: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.targets: dict[str, Counter[str]] = defaultdict(Counter)
        rows = np.flatnonzero(np.isin(chains.source, list(chains.nodes_of(names).values())))
        for number, name, target in chains.rows(rows):
            self.numbers[name, target].append(number)
            self.targets[name][target] += 1


def carry(earlier: ChainsState, state: ChainsState) -> tuple[ChainsChange, list[str], dict[int, int]]:
    """Returns the change that repeats the decisions, a sentence for each that no longer applies, and each
    changed row's number in the earlier review.
    """
    # Removals come last, so that a row added in place of another is there by then.
    decisions = sorted(earlier.differences.values(), key=lambda decision: decision.after is None)
    names = {decision.name for decision in decisions}
    first, reviewed = _Definitions(earlier.original, names), _Definitions(earlier.chains, names)
    now = _Definitions(state.chains, names)
    rows_of = {name: now.targets[name].total() for name in names}
    settled = {name for name in names if now.targets[name] == reviewed.targets[name]}
    redefined = {name for name in names if now.targets[name] - first.targets[name]}
    edits, stale, next_number, rows = [], [], state.next_number, len(state.chains)
    earlier_rows = {}

    def obstacle(decision: RowEdit) -> str:
        name = decision.name
        if name in settled:
            return "the new file already has it so"
        if decision.before is None:
            return f"the new file defines {quoted(name)} itself" if name in redefined else ""
        if not now.numbers[name, decision.before]:
            return "the new file has no such row"
        if decision.after is None and (rows == 1 or (rows_of[name] == 1 and reviewed.targets[name])):
            return f"it is now the only row of {quoted(name)}"
        return ""

    for decision in decisions:
        if why := obstacle(decision):
            stale.append(f"{ChainsChange([decision]).describe()}: {why}.")
            continue
        if decision.before is None:
            number, next_number = next_number, next_number + 1
        else:
            number = now.numbers[decision.name, decision.before].pop()
        growth = (decision.before is None) - (decision.after is None)
        rows_of[decision.name] += growth
        rows += growth
        earlier_rows[number] = decision.row
        edits.append(RowEdit(number, decision.name, decision.before, decision.after))
    return ChainsChange(edits), stale, earlier_rows


def new_causes(earlier: Collection[Resolution], now: Resolution) -> Indices:
    """The causes that none of the earlier resolutions has, worst first."""
    known = {key for resolution in earlier for key in _cause_keys(resolution)}
    is_new = np.array([key not in known for key in _cause_keys(now)], bool)
    return np.compress(is_new[now.worst_first], now.worst_first)


def _cause_keys(resolution: Resolution) -> list[tuple[int, str]]:
    return list(zip(resolution.kind.tolist(), resolution.chains.names_of(resolution.cause_node), strict=True))
