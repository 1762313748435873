"""What `check` prints about a split for people."""

import numpy as np

from inspector.base.words import counted, listed, shown
from inspector.split.listing import Query, listing
from inspector.split.model import LIMITS_OF_THE_CHECK
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes, summarise

_MOST_LISTED = 20


def text_lines(state: SplitState) -> list[str]:
    split, summary = state.split, summarise(state)
    lines = [
        *summary.verdict.lines(),
        f"{counted(len(split), 'case')}, {counted(len(split.links), 'link')}, {summary.crossing:,} crossing; "
        f"{counted(summary.components, 'component')}.",
    ]
    sizes = list(zip(split.partitions, summary.sizes, summary.affected, strict=True))
    lines += [
        f"  {shown(name)}: {counted(size, 'case')}"
        + (f", {affected:,} in mixed components" if affected else "")
        for name, size, affected in sizes[:_MOST_LISTED]
    ]
    lines += [f"  and {len(sizes) - _MOST_LISTED:,} more partitions"] * (len(sizes) > _MOST_LISTED)
    if len(mixed := listing(state, Query())):
        lines += [
            "Mixed components, the worst first:",
            *(_component(state, case) for case in mixed[:_MOST_LISTED]),
        ]
        if len(mixed) > _MOST_LISTED:
            lines.append(f"  and {len(mixed) - _MOST_LISTED:,} more; --json lists them all.")
    return [*lines, *split.stored.warnings, LIMITS_OF_THE_CHECK]


def _component(state: SplitState, case: int) -> str:
    cases = state.members(case)
    counts = partition_sizes(state.split, state.partition[cases])
    shares = [
        f"{counts[code]:,} {shown(state.split.partitions[code], 30)}" for code in np.flatnonzero(counts)[:10]
    ]
    return f"  {listed(state.split.ids_of(cases[:3]), 3, len(cases))}: {', '.join(shares)}"
