"""The near misses that a scan stored: pairs that scored just below a finder's threshold, and are no links."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Floats, Indices
from inspector.base.codes import NONE
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.state import SplitState

_SCHEMA = pl.Schema(
    {
        "case": pl.String(),
        "nearest": pl.String(),
        "score": pl.Float64(),
        "source": pl.String(),
        "gap": pl.Float64(),
    }
)


@dataclass(frozen=True, eq=False)
class NearMisses:
    """Parallel arrays, the closest first. `cases` are held out, and `others` their nearest in training."""

    cases: Indices
    others: Indices
    scores: Floats
    sources: list[str]  # the finder of each

    def __len__(self) -> int:
        return len(self.cases)


def near_misses(state: SplitState) -> NearMisses:
    """One for each case, while the two still lie in different partitions and components.

    Finders score on different scales, so the closest is the one that is least below its threshold.
    """
    scan = state.split.metadata.scan
    rows = [
        (*miss, finder.name, (finder.threshold or 1) - miss[2])
        for finder in (scan.finders if scan else ())
        for miss in finder.near_misses
    ]
    stored = pl.DataFrame(rows, _SCHEMA, orient="row").sort("gap", "case", maintain_order=True)
    cases, others = (state.split.cases_of(stored[end].to_list()) for end in ("case", "nearest"))
    kept = np.flatnonzero((cases != NONE) & (others != NONE))
    ends, lead = np.stack([cases[kept], others[kept]]), state.components.lead
    is_apart = np.not_equal(*state.partition[ends]) & np.not_equal(*lead[ends])
    kept = kept[is_apart & (state.partition[ends] != EXCLUDED).all(axis=0)]
    kept = kept[np.sort(np.unique(cases[kept], return_index=True)[1])]
    return NearMisses(
        cases[kept], others[kept], stored["score"].to_numpy()[kept], stored["source"].gather(kept).to_list()
    )
