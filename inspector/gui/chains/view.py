"""What the page shows of one state. All of it is worked out in the viewer's thread."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import NO_INDICES, Flags, Indices, stable_order
from inspector.chains.check import NOUNS, Cause, ChainsSummary, describe_blocked, describe_causes, summarise
from inspector.chains.edits import Fix, fixes
from inspector.chains.model import FALSE, LITERALS, TRUE, name_keys
from inspector.chains.resolve import CauseKind, Resolution
from inspector.chains.scenes.forest import Forest, build_forest
from inspector.chains.state import ChainsState

BLOCKED = len(LITERALS)
VALUES = (*LITERALS, "blocked")
FILTERS = {"All": None, "Blocked": BLOCKED, "True": TRUE, "False": FALSE}
_TARGET_COLUMN, _VALUE_COLUMN = 2, 3


@dataclass(frozen=True, eq=False)
class RowScope:
    """A part of the rows. Those in `first` stay on top, in their order."""

    title: str
    rows: Indices
    first: Indices


@dataclass(frozen=True, eq=False)
class RowFilter:
    scope: RowScope | None
    text: str
    value: int | None
    column: int
    descending: bool


@dataclass(frozen=True, eq=False)
class CauseDetail:
    words: Cause
    blocked: str
    fixes: list[Fix]
    scope: RowScope


@dataclass(frozen=True, eq=False)
class ChainsView:
    state: ChainsState
    summary: ChainsSummary
    forest: Forest
    rank: Indices  # for each node: its place in the order of names
    value: Indices  # for each node: an index in VALUES

    @classmethod
    def of(cls, state: ChainsState) -> "ChainsView":
        resolution, names = state.resolution, state.chains.names
        rank = np.arange(len(names))
        if len(names) > len(state.original.names):
            rank[len(LITERALS) :] = name_keys(names[len(LITERALS) :]).rank("dense").to_numpy() + TRUE
        resolution.rows_at_fault(resolution.worst_first[:1])  # fills the caches that the tables read
        value = resolution.end.clip(max=BLOCKED)
        return cls(state, summarise(state), build_forest(resolution), rank=rank, value=value)

    @property
    def resolution(self) -> Resolution:
        return self.state.resolution

    def fault_of(self, node: int) -> str:
        """Such as `cycle`, for a name that is itself at fault."""
        if node < len(LITERALS) or self.resolution.end[node] != node:
            return ""
        return NOUNS[CauseKind(self.resolution.kind[self.resolution.cause[node]])]

    def outcome_of(self, node: int) -> str:
        """Such as `true`, or `blocked by the cycle at A`."""
        if self.value[node] != BLOCKED:
            return VALUES[self.value[node]]
        return f"blocked by {self.title_of(int(self.resolution.cause[node]))}"

    def title_of(self, cause: int) -> str:
        kind = CauseKind(self.resolution.kind[cause])
        name = self.state.chains.name(self.resolution.cause_node[cause])
        return f"the {NOUNS[kind]}{' at' * (kind == CauseKind.CYCLE)} {name}"

    def detail(self, cause: int) -> CauseDetail:
        resolution, causes = self.resolution, np.array([cause])
        first = resolution.rows_at_fault(causes)
        rows = resolution.rows_defining(resolution.blocked_by(cause))
        scope = RowScope(f"Blocked by {self.title_of(cause)}", rows, first)
        words = next(describe_causes(resolution, causes))
        blocked = describe_blocked(resolution, cause)
        return CauseDetail(words, blocked, fixes(resolution, cause, words.near_miss), scope)

    def matching(self, text: str) -> Flags:
        """For each node: whether its name holds the text, in any letter case."""
        return self.state.chains.names.str.to_lowercase().str.contains(text.lower(), literal=True).to_numpy()

    def listed(self, query: RowFilter) -> Indices:
        chains, scope = self.state.chains, query.scope
        wanted = np.full(len(chains), scope is None)
        if scope is not None:
            wanted[scope.rows] = True
        if query.value is not None:
            wanted &= self.value[chains.source] == query.value
        if query.text:
            matches = self.matching(query.text)
            wanted &= matches[chains.source] | matches[chains.target]
        first = NO_INDICES if scope is None else scope.first[wanted[scope.first]]
        wanted[first] = False
        rows = np.flatnonzero(wanted)
        if query.column:
            nodes = (chains.target if query.column == _TARGET_COLUMN else chains.source)[rows]
            rows = rows[stable_order((self.value if query.column == _VALUE_COLUMN else self.rank)[nodes])]
        return np.concatenate([first, rows[::-1] if query.descending else rows])


def cause_keys(resolution: Resolution) -> Indices:
    """For each cause, a number that stays the same across edits."""
    keys: Indices = resolution.cause_node.astype(np.int64) * len(CauseKind) + resolution.kind
    return keys
