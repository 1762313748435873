"""The result in words: the totals, the verdict, and what each cause is and blocks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.near_miss import NearMiss, nearest
from inspector.base.progress import Progress
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted, listed, quoted, shown
from inspector.chains.file import read_chains
from inspector.chains.model import FALSE, LITERALS, TRUE, NamedRow
from inspector.chains.resolve import CauseKind, Resolution
from inspector.chains.state import ChainsState
from inspector.review.source import Source

NOUNS = {CauseKind.CYCLE: "cycle", CauseKind.DUPLICATE: "duplicate", CauseKind.UNDEFINED: "undefined name"}
_MAX_NAMED = 20
_MAX_PRINTED_CAUSES = 100


@dataclass(frozen=True)
class ChainsSummary:
    rows: int
    evaluations: int
    true: int
    false: int
    causes: tuple[int, ...]  # a count for each CauseKind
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


@dataclass(frozen=True)
class Cause:
    number: int  # in the resolution
    title: str
    where: str
    hint: str
    near_miss: str  # the name that an undefined one is close to, if any


def describe_causes(resolution: Resolution, causes: Indices) -> Iterator[Cause]:
    """Describe many causes in one call, because each call searches all names for near misses."""
    chains = resolution.chains
    counts, misses = resolution.fault_row_counts[causes], _near_misses(resolution, causes)
    # Name each cause's first rows and its last one, which is the row that closes a cycle.
    place = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    wanted = (place < _MAX_NAMED - 1) | (place == np.repeat(counts - 1, counts))
    all_rows = chains.rows(resolution.rows_at_fault(causes)[wanted])
    for cause, count in zip(causes.tolist(), counts.tolist(), strict=True):
        rows, kind = list(islice(all_rows, min(count, _MAX_NAMED))), resolution.kind[cause]
        places, miss = [f"{row.number:,}" for row in rows], None
        if kind == CauseKind.CYCLE:
            title, hint = _cycle(rows, count, int(resolution.cycles.size[cause]))
        elif kind == CauseKind.DUPLICATE:
            title = f"Duplicate: {quoted(rows[0].name)} is defined {count:,} times"
            hint = "Keep one of its rows."
            places = [f"{row.number:,} (→ {shown(row.target)})" for row in rows]
        else:
            title = f"Undefined: no row defines {quoted(rows[0].target)}"
            miss = misses.get(rows[0].target)
            hint = miss.sentence if miss else "Add a row for it, or retarget what points at it."
        where = f"{'Row' if count == 1 else 'Rows'} {', '.join(_elided(places, count))}."
        yield Cause(cause, title, where, hint, near_miss=miss.name if miss else "")


def describe_blocked(resolution: Resolution, cause: int) -> str:
    """How many evaluations a cause blocks, with the first of their names."""
    counts = resolution.blocked_counts
    if not (count := int(counts.count[cause])):
        return "Blocks the duplicates that lead to it, and all that they block."
    causes = resolution.causes_reaching(cause) if count > counts.direct[cause] else np.array([cause])
    names = resolution.chains.names_of(resolution.stopped_by(causes[:_MAX_NAMED])[:_MAX_NAMED])
    how_many = ("" if counts.exact[cause] else "at least ") + counted(count, "evaluation")
    return f"Blocks {how_many}: {listed(names, _MAX_NAMED, count)}."


def text_lines(state: ChainsState) -> Iterator[str]:
    """What `check` prints for people: every value or the worst causes, then the verdict."""
    resolution, summary = state.resolution, summarise(state)
    if state.valid:
        nodes = resolution.evaluations
        for name, end in zip(state.chains.names_of(nodes), resolution.end[nodes].tolist(), strict=True):
            yield f"{shown(name, len(name))}:{LITERALS[end]}"
        yield f"Valid: {summary.headline}, {summary.true:,} true and {summary.false:,} false."
        return
    for cause in describe_causes(resolution, resolution.worst_first[:_MAX_PRINTED_CAUSES]):
        blocked = describe_blocked(resolution, cause.number)
        yield from (cause.title, f"  {cause.where} {cause.hint}", f"  {blocked}", "")
    if (rest := len(resolution.kind) - _MAX_PRINTED_CAUSES) > 0:
        yield from (f"… and {counted(rest, 'more cause')}. The window lists them all.", "")
    yield f"INVALID: {summary.headline} by {summary.causes_in_words}."


def _near_misses(resolution: Resolution, causes: Indices) -> dict[str, NearMiss]:
    chains = resolution.chains
    undefined = resolution.cause_node[causes[resolution.kind[causes] == CauseKind.UNDEFINED]]
    if not len(undefined):
        return {}
    return nearest(chains.names_of(undefined), chains.names.filter(resolution.is_defined))


def _cycle(rows: list[NamedRow], length: int, size: int) -> tuple[str, str]:
    steps = _elided([shown(row.name) for row in rows], length)
    hint = "Retarget it." if length == 1 else "Retarget one of them out of the cycle."
    if size > length:
        hint += f" Through duplicates, it includes {counted(size - length, 'more evaluation')}."
    return f"Cycle: {' → '.join([*steps, steps[0]])}", hint


def _elided(items: list[str], total: int) -> list[str]:
    return items if total == len(items) else [*items[:-1], f"… {total - len(items):,} more …", items[-1]]


def check(source: Source, progress: Progress) -> CheckResult:
    state = ChainsState.of(read_chains(source.text(), source.path, progress))
    return CheckResult(Status.of(state.valid), state.resolution.to_json, lambda: list(text_lines(state)))
