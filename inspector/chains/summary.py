"""The figures and the verdict of chains under review, for the window, the commands and the report."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from inspector.base.words import counted
from inspector.chains.model import FALSE, TRUE
from inspector.chains.resolve import CauseKind
from inspector.chains.state import ChainsState

NOUNS = {CauseKind.CYCLE: "cycle", CauseKind.DUPLICATE: "duplicate", CauseKind.UNDEFINED: "undefined name"}


@dataclass(frozen=True)
class ChainsSummary:
    rows: int
    evaluations: int
    true: int
    false: int
    causes: tuple[int, ...]  # for each Kind
    edits: tuple[tuple[str, int], ...]  # such as ("added", 2)

    @property
    def blocked(self) -> int:
        return self.evaluations - self.true - self.false

    @property
    def causes_in_words(self) -> str:
        return ", ".join(counted(self.causes[kind], NOUNS[kind]) for kind in CauseKind if self.causes[kind])

    @property
    def headline(self) -> str:
        if self.blocked:
            return f"{self.blocked:,} of {counted(self.evaluations, 'evaluation')} blocked"
        return f"{counted(self.evaluations, 'evaluation')} resolved"

    @property
    def verdict(self) -> str:
        """Such as `valid after 2 retargeted rows, 1 removed row`."""
        text = f"not valid: {self.causes_in_words}" if self.blocked else "valid"
        edits = [counted(count, f"{verb} row") for verb, count in self.edits]
        return f"{text} after {', '.join(edits)}" if edits else text


def summarise(state: ChainsState) -> ChainsSummary:
    resolution = state.resolution
    ends = resolution.end[resolution.definitions > 0]
    verbs = Counter(edit.verb for edit in state.differences.values())
    return ChainsSummary(
        rows=len(state.chains),
        evaluations=len(ends),
        true=int(np.count_nonzero(ends == TRUE)),
        false=int(np.count_nonzero(ends == FALSE)),
        causes=tuple(np.bincount(resolution.kind, minlength=len(CauseKind)).tolist()),
        edits=tuple((verb, verbs[verb]) for verb in ("retargeted", "added", "removed") if verbs[verb]),
    )
