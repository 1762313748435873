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
from inspector.split.summary import partition_sizes, summarise
from inspector.split.verdict.assessment import assess

_MAX_LISTED = 20


def check(source: Source, progress: Progress) -> CheckResult:
    split = split_from_members(source.members(), source.path, progress)
    progress("Finding components", 0.7)
    result = audit(split)
    status = assess(split).status(not result.valid)
    return CheckResult(status, result.json_pieces, lambda: text_lines(SplitState.of(split)))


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
        for name, size, affected in sizes[:_MAX_LISTED]
    ]
    lines += [f"  and {len(sizes) - _MAX_LISTED:,} more partitions"] * (len(sizes) > _MAX_LISTED)
    if len(mixed := listing(state, ListQuery())):
        lines += [
            "Mixed components, the worst first:",
            *(_component(state, case) for case in mixed[:_MAX_LISTED]),
        ]
        if len(mixed) > _MAX_LISTED:
            lines.append(f"  and {len(mixed) - _MAX_LISTED:,} more; {option('json')} lists them all.")
    return [*lines, *_conflict_lines(state), *split.metadata.warnings, LIMITS_OF_THE_CHECK]


def _component(state: SplitState, case: int) -> str:
    cases = state.members(case)
    counts = partition_sizes(state.split, state.partition[cases])
    shares = [
        f"{counts[code]:,} {shown(state.split.partitions[code], 30)}" for code in np.flatnonzero(counts)[:10]
    ]
    return f"  {listed(state.split.ids_of(cases[:3]), 3, len(cases))}: {', '.join(shares)}"


def _conflict_lines(state: SplitState) -> list[str]:
    if (labels := state.labels) is None or not (counts := conflict_counts(state)):
        return []
    pairs = conflicting_pairs(state)
    lines = [
        "  " + " and ".join(f"{quoted(state.split.id(case))} ({shown(labels.name(case))})" for case in pair)
        for pair in pairs[:_MAX_LISTED]
    ]
    sentence = f"Label conflicts, which do not change the verdict: {counts}."
    return [sentence, *lines, *["  and more; the window lists them all."] * (len(pairs) > _MAX_LISTED)]
