"""What `inspector check` says of a split."""

import numpy as np

from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.verdict import CheckResult
from inspector.base.words import counted, listed, quoted, shown
from inspector.review.source import Source
from inspector.split.audit import audit
from inspector.split.component_list import ListQuery, listing
from inspector.split.duplicates import conflict_counts
from inspector.split.format.read import split_from_members
from inspector.split.judging.queue import conflicting_pairs
from inspector.split.model import LIMITS_OF_THE_CHECK
from inspector.split.state import SplitState
from inspector.split.summary import SplitSummary, partition_sizes, summarise
from inspector.split.verdict.assessment import assess

_MAX_PARTITIONS, _MAX_LISTED, _MAX_IN_BRIEF = 20, 10, 2
_ROOM_FOR_IDS = 50  # letters


def check(source: Source, progress: Progress) -> CheckResult:
    split = split_from_members(source.members(), source.path, progress)
    progress("Finding components", 0.7)
    result = audit(split)
    status = assess(split).status(not result.valid)
    return CheckResult(
        status, result.json_pieces, lambda: text_lines(SplitState.of(split)), ends_in_verdict=True
    )


def text_lines(state: SplitState, *, brief: bool = False) -> list[str]:
    """The verdict comes last, where a terminal leaves it in sight. `brief` is for the end of a scan."""
    split, summary = state.split, summarise(state)
    most = _MAX_IN_BRIEF if brief else _MAX_LISTED
    headline, *explanation = summary.verdict.lines()
    lines = [] if brief else _size_lines(state, summary)
    if len(mixed := listing(state, ListQuery())):
        lines += [f"{summary.detail(split.partitions)}."] * brief
        lines.append(f"{counted(len(mixed), 'mixed component')}, the worst first:")
        lines += [_component(state, case) for case in mixed[:most]]
        if len(mixed) > most and not brief:
            lines.append(f"  and {len(mixed) - most:,} more; {option('json')} lists them all.")
    lines += _conflict_lines(state, most)
    return [*lines, LIMITS_OF_THE_CHECK, *split.metadata.warnings, *explanation, headline]


def _size_lines(state: SplitState, summary: SplitSummary) -> list[str]:
    split = state.split
    sizes = list(zip(split.partitions, summary.sizes, summary.affected, strict=True))
    return [
        f"{counted(len(split), 'case')}, {counted(len(split.links), 'link')}, {summary.crossing:,} crossing; "
        f"{counted(summary.components, 'component')}.",
        *(
            f"  {shown(name)}: {counted(size, 'case')}" + (f", {leaked:,} leaked" if leaked else "")
            for name, size, leaked in sizes[:_MAX_PARTITIONS]
        ),
        *[f"  and {len(sizes) - _MAX_PARTITIONS:,} more partitions"] * (len(sizes) > _MAX_PARTITIONS),
    ]


def _component(state: SplitState, case: int) -> str:
    """It names as many cases as fit on a line, and at least one."""
    cases = state.members(case)
    counts = partition_sizes(state.split, state.partition[cases])
    shares = [
        f"{counts[code]:,} {shown(state.split.partitions[code], 30)}" for code in np.flatnonzero(counts)[:10]
    ]
    names = state.split.ids_of(cases[:3])
    fitting = max(int((np.cumsum([len(name) + 4 for name in names]) <= _ROOM_FOR_IDS).sum()), 1)
    return f"  {listed(names, fitting, len(cases))}: {', '.join(shares)}"


def _conflict_lines(state: SplitState, most: int) -> list[str]:
    if (labels := state.labels) is None or not (counts := conflict_counts(state)):
        return []
    pairs = conflicting_pairs(state)
    lines = [
        "  " + " and ".join(f"{quoted(state.split.id(case))} ({shown(labels.name(case))})" for case in pair)
        for pair in pairs[:most]
    ]
    more = " The window lists them all." * (len(pairs) > most)
    return [f"Label conflicts, which do not change the verdict: {counts}.{more}", *lines]
