"""Each cause in words: what is wrong, in which rows, and what it blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from inspector.base.arrays import Buckets, Flags, Indices, stable_order
from inspector.base.near_miss import NearMiss, nearest
from inspector.base.progress import Progress
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted, listed, quoted, shown
from inspector.chains.model import LITERALS, NONE
from inspector.chains.read import read_chains
from inspector.chains.resolve import CauseKind, Resolution
from inspector.chains.state import ChainsState
from inspector.chains.summary import summarise
from inspector.review.source import Source

_MOST_NAMED = 20
_Row = tuple[int, str, str]


@dataclass(frozen=True)
class Cause:
    kind: CauseKind
    title: str
    where: str
    hint: str
    blocks: str
    near_miss: str  # the name that an undefined one is close to, if any


class CauseWording:
    """Describes the causes of one resolution. Describe many in one call: each looks through all names."""

    def __init__(self, resolution: Resolution) -> None:
        self._resolution = resolution
        blocked = np.flatnonzero((resolution.cause != NONE) & (resolution.definitions > 0))
        blocked = blocked[stable_order(resolution.cause[blocked])]
        self._named = blocked[_among_first(resolution.blocked_counts.direct)]
        self._named_by_cause = Buckets(resolution.cause[self._named], len(resolution.kind))

    def describe(self, causes: Indices) -> Iterator[Cause]:
        resolution, chains = self._resolution, self._resolution.chains
        counts, misses = resolution.fault_row_counts[causes], _near_misses(resolution, causes)
        # The last row stands in for the last of those named, since it closes a cycle.
        wanted = _among_first(counts, _MOST_NAMED - 1)
        wanted[np.cumsum(counts) - 1] = True
        at = resolution.rows_at_fault(causes)[wanted]
        sources, targets = chains.names_of(chains.source[at]), chains.names_of(chains.target[at])
        all_rows = zip(chains.number[at].tolist(), sources, targets, strict=True)
        for cause, count, blocks in zip(causes.tolist(), counts.tolist(), self._blocks(causes), strict=True):
            rows, kind = list(islice(all_rows, min(count, _MOST_NAMED))), CauseKind(resolution.kind[cause])
            places, miss = [f"{number:,}" for number, _, _ in rows], None
            if kind == CauseKind.CYCLE:
                title, hint = _cycle(rows, count, int(resolution.cycles.size[cause]))
            elif kind == CauseKind.DUPLICATE:
                title = f"Duplicate: {quoted(rows[0][1])} is defined {count:,} times"
                hint = "Keep one of its rows."
                places = [f"{number:,} (→ {shown(target)})" for number, _, target in rows]
            else:
                title = f"Undefined: no row defines {quoted(rows[0][2])}"
                miss = misses.get(rows[0][2])
                hint = miss.sentence if miss else "Add a row for it, or retarget what points at it."
            where = f"{'Row' if count == 1 else 'Rows'} {', '.join(_elided(places, count))}."
            yield Cause(kind, title, where, hint, blocks, miss.name if miss else "")

    def _blocks(self, causes: Indices) -> Iterator[str]:
        counts = self._resolution.blocked_counts
        all_names = iter(self._names_under(causes))
        figures = (column[causes].tolist() for column in (counts.count, counts.direct, counts.exact))
        for cause, count, direct, exact in zip(causes.tolist(), *figures, strict=True):
            names = list(islice(all_names, min(direct, _MOST_NAMED)))
            if count > direct:
                names = self._names_under(self._resolution.causes_reaching(cause)[:_MOST_NAMED])
            if count:
                how_many = ("" if exact else "at least ") + counted(count, "evaluation")
                yield f"Blocks {how_many}: {listed(names, _MOST_NAMED, count)}."
            else:
                yield "Blocks the duplicates that lead to it, and all that they block."

    def _names_under(self, causes: Indices) -> list[str]:
        return self._resolution.chains.names_of(self._named[self._named_by_cause.take(causes)])


def text_lines(state: ChainsState) -> Iterator[str]:
    """What `check` prints for people: every value or every cause, then the verdict."""
    resolution, summary = state.resolution, summarise(state)
    if state.valid:
        nodes = resolution.evaluations
        for name, end in zip(state.chains.names_of(nodes), resolution.end[nodes].tolist(), strict=True):
            yield f"{shown(name, len(name))}:{LITERALS[end]}"
        yield f"Valid: {summary.headline}, {summary.true:,} true and {summary.false:,} false."
        return
    for cause in CauseWording(resolution).describe(resolution.worst_first):
        yield from (cause.title, f"  {cause.where} {cause.hint}", f"  {cause.blocks}", "")
    yield f"INVALID: {summary.headline} by {summary.causes_in_words}."


def _near_misses(resolution: Resolution, causes: Indices) -> dict[str, NearMiss]:
    chains, undefined = (
        resolution.chains,
        resolution.at[causes[resolution.kind[causes] == CauseKind.UNDEFINED]],
    )
    if not len(undefined):
        return {}
    known = resolution.definitions > 0
    known[: len(LITERALS)] = True
    return nearest(chains.names_of(undefined), chains.names.filter(known))


def _among_first(sizes: Indices, most: int = _MOST_NAMED) -> Flags:
    """For items in groups of these sizes: whether each is among the first of its group."""
    place: Indices = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return place < most


def _cycle(rows: list[_Row], length: int, size: int) -> tuple[str, str]:
    steps = _elided([shown(name) for _, name, _ in rows], length)
    hint = "Retarget it." if length == 1 else "Retarget one of them out of the cycle."
    if size > length:
        hint += f" Duplicates tie {counted(size - length, 'more evaluation')} into it."
    return f"Cycle: {' → '.join([*steps, steps[0]])}", hint


def _elided(items: list[str], total: int) -> list[str]:
    return items if total == len(items) else [*items[:-1], f"… {total - len(items):,} more …", items[-1]]


def check(source: Source, as_json: bool, progress: Progress) -> CheckResult:
    state = ChainsState.of(read_chains(source.text(), source.path, progress))
    return Status.of(state.valid), state.resolution.to_json() if as_json else list(text_lines(state))
