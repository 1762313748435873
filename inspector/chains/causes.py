"""Each cause in words: what is wrong, in which rows, and what it blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.near_miss import near_misses
from inspector.base.words import counted, listed, quoted, shown
from inspector.chains.model import LITERALS
from inspector.chains.resolve import Kind, Resolution
from inspector.chains.state import ChainsState
from inspector.chains.summary import summarise

_MOST_NAMED = 20


@dataclass(frozen=True)
class Cause:
    kind: Kind
    title: str
    where: str
    hint: str
    blocks: str


def undefined_hints(resolution: Resolution) -> dict[str, str]:
    """The near miss of each undefined name that has one."""
    chains, undefined = resolution.chains, resolution.at[resolution.kind == Kind.UNDEFINED]
    if not len(undefined):
        return {}
    known = resolution.definitions > 0
    known[: len(LITERALS)] = True
    return near_misses(chains.names_of(undefined), chains.names.filter(known))


def rows_at_fault(resolution: Resolution, cause: int) -> Indices:
    """A cycle's rows in order, a duplicate's rows, or the rows that point at an undefined name."""
    at = resolution.at[cause : cause + 1]
    if resolution.kind[cause] == Kind.UNDEFINED:
        return resolution.rows_targeting(at)
    if resolution.kind[cause] == Kind.DUPLICATE:
        return resolution.rows_defining(at)
    loop = resolution.cycles.loop(cause)
    rows = resolution.rows_defining(loop)
    following = np.repeat(np.roll(loop, -1), resolution.definitions[loop])
    return np.compress(resolution.chains.target[rows] == following, rows)


def describe(resolution: Resolution, cause: int, hints: dict[str, str]) -> Cause:
    chains, kind = resolution.chains, Kind(resolution.kind[cause])
    name, rows = chains.name(resolution.at[cause]), rows_at_fault(resolution, cause)
    places = [f"{number:,}" for number in chains.number[rows[:_MOST_NAMED]].tolist()]
    if kind == Kind.CYCLE:
        title, hint = _cycle(resolution, cause)
    elif kind == Kind.DUPLICATE:
        title, hint = f"Duplicate: {quoted(name)} is defined {len(rows):,} times", "Keep one of its rows."
        targets = chains.names_of(chains.target[rows[:_MOST_NAMED]])
        places = [f"{place} (→ {shown(target)})" for place, target in zip(places, targets, strict=True)]
    else:
        title = f"Undefined: no row defines {quoted(name)}"
        hint = hints.get(name, "Add a row for it, or retarget what points at it.")
    rest = f" and {len(rows) - len(places):,} more" if len(rows) > len(places) else ""
    where = f"{'Row' if len(rows) == 1 else 'Rows'} {', '.join(places)}{rest}."
    return Cause(kind, title, where, hint, _blocks(resolution, cause))


def text_lines(state: ChainsState) -> Iterator[str]:
    """What `check` prints for people: every value or every cause, then the verdict."""
    resolution, summary = state.resolution, summarise(state)
    if state.valid:
        nodes = resolution.evaluations
        for name, end in zip(state.chains.names_of(nodes), resolution.end[nodes].tolist(), strict=True):
            yield f"{shown(name, len(name))}:{LITERALS[end]}"
        yield f"Valid: {summary.headline}, {summary.true:,} true and {summary.false:,} false."
        return
    hints = undefined_hints(resolution)
    for number in resolution.worst_first.tolist():
        cause = describe(resolution, number, hints)
        yield from (cause.title, f"  {cause.where} {cause.hint}", f"  {cause.blocks}", "")
    yield f"INVALID: {summary.headline} by {summary.causes_in_words}."


def _cycle(resolution: Resolution, cause: int) -> tuple[str, str]:
    loop = resolution.cycles.loop(cause)
    steps = [shown(name) for name in resolution.chains.names_of(loop[:_MOST_NAMED])]
    if len(loop) > _MOST_NAMED:
        steps[-1:] = [f"… {len(loop) - _MOST_NAMED:,} more …", shown(resolution.chains.name(loop[-1]))]
    hint = "Retarget it." if len(loop) == 1 else "Retarget one of them out of the cycle."
    if others := len(resolution.cycles.members_of(cause)) - len(loop):
        hint += f" Duplicates tie {counted(others, 'more evaluation')} into it."
    return f"Cycle: {' → '.join([*steps, steps[0]])}", hint


def _blocks(resolution: Resolution, cause: int) -> str:
    count = int(resolution.blocked_counts.count[cause])
    if not count:
        return "Blocks the duplicates that lead to it, and all that they block."
    names = resolution.chains.names_of(resolution.first_blocked_by(cause, _MOST_NAMED))
    bound = "" if resolution.blocked_counts.exact[cause] else "at least "
    return f"Blocks {bound}{counted(count, 'evaluation')}: {listed(names, _MOST_NAMED, count)}."
