"""The holes that a split's record shows in its evidence. A new rule is one function in `_RULES`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from inspector.base.holes import Answer, Hole
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.data.partitions import ONE_PARTITION, one_partition_hole
from inspector.split.format.metadata import Coverage, Metadata, SourceRecord
from inspector.split.format.suspects import ACCEPTED
from inspector.split.verdict.suspects import open_suspects, suspect_hole


@dataclass(frozen=True)
class Record:
    """What a split stores of its evidence, with what it holds now."""

    stored: Metadata
    partitions: Sequence[str]  # those that have a case
    cases: int
    links: int


def holes_in(record: Record) -> tuple[Hole, ...]:
    return tuple(hole for rule in _RULES for hole in rule(record))


def _found_while_reading(record: Record) -> Iterator[Hole]:
    """Readers and finders report their own holes, and the split stores those."""
    stored = record.stored
    holes = [hole.from_store() for hole in (*stored.holes, *(stored.scan.holes if stored.scan else ()))]
    # A review can divide the cases later, or empty a partition.
    if len(record.partitions) != 1 or stored.is_corpus:
        return (hole for hole in holes if hole.kind != ONE_PARTITION)
    is_stored = any(hole.kind == ONE_PARTITION for hole in holes)
    return iter(holes if is_stored else [*holes, one_partition_hole(record.partitions[0])])


def _suspected(record: Record) -> Iterator[Hole]:
    return map(suspect_hole, open_suspects(record.stored.suspects))


def _unscanned(record: Record) -> Iterator[Hole]:
    if (scan := record.stored.scan) is None:
        return
    if scan.unreadable:
        names = listed([case.id for case in scan.unreadable[:3]], 3, len(scan.unreadable))
        cause = f"The scan could not read {counted(len(scan.unreadable), 'case')}: {names}."
        yield Hole("unreadable", f"{cause} Repair or remove the files, and scan again.")
    if record.cases > scan.cases:
        more = counted(record.cases - scan.cases, "case")
        yield Hole("added-after-scan", f"The split has {more} more than were scanned. Scan it again.")


def _uncovered(record: Record) -> Iterator[Hole]:
    stored = record.stored
    coverage = stored.coverage or Coverage()
    covered = {*coverage.linked, *coverage.grouped, *coverage.searched}
    covered.update(coverage.scanned if stored.scan else ())
    covered.update(name for each in stored.suspects if each.answer == ACCEPTED for name in each.reached)
    if stored.draw and covered.issuperset(stored.draw.replaces):
        covered.update(stored.draw.partitions)
    if not (missed := [name for name in record.partitions if name not in covered]):
        return
    if stored.scan and stored.scan.equality_only:
        by_name = tuple(("by", finder.name) for finder in stored.scan.finders)
        yield Hole(
            "equality-only",
            f"{counted(stored.scan.equality_only, 'case was', 'cases were')} only tested for equality, "
            f"so a near copy in {listed(missed)} would not show. "
            f"Cover them with {option('group')}, {option('links')} or {option('vectors')} or, if equality is "
            f"enough, give {' '.join(option(*each) for each in by_name)}.",
            (Answer("Equality is enough", by_name),),
        )
    elif stored.scan:
        ways = f"{option('text')}, {option('path')}, {option('vectors')} or {option('group')}"
        yield Hole(
            "nothing-to-compare", f"Most cases of {listed(missed)} had nothing to compare. Give {ways}."
        )
    elif not covered:
        yield Hole(
            "no-evidence",
            "No link file or group column covers the cases. "
            f"Scan them, or import them with {option('links')} "
            f"or {option('group')}, and with {option('searched', 'all')} if a search found no pair.",
        )
    else:
        them = "it" if len(missed) == 1 else "them"
        yield Hole(
            "not-searched",
            f"No link touches {listed(missed)}, and nothing says that the search included {them}. "
            f"If it did, import with {option('searched')}.",
            (Answer(f"The search included {them}", tuple(("searched", name) for name in missed)),),
        )


def _mostly_dropped(record: Record) -> list[Hole]:
    """Rows outside the threshold do not count, or they would hide the loss of all that matter."""
    holes: dict[str, Hole] = {}
    whole = set()  # importing the same file again, with options that fit, closes its hole
    for source in record.stored.link_files:
        judged, unknown = source.links_read - source.links_past_threshold, _unknown_links(source)
        if 2 * unknown > judged:
            text = (
                f"{unknown:,} of the {counted(judged, 'link')} of {quoted(source.name)} were dropped for an "
                f"unknown endpoint. Import it with the {option('match')} or the prefixes that fit."
            )
            holes[source.sha256] = Hole("links-dropped", text, name=source.name)
        elif source.links_kept:
            whole.add(source.sha256)
    return [hole for digest, hole in holes.items() if digest not in whole]


def _unknown_links(source: SourceRecord) -> int:
    if source.links_unknown is not None:
        return source.links_unknown
    return len(source.left_out) + len(source.members_left_out)


_RULES: tuple[Callable[[Record], Iterable[Hole]], ...] = (
    _found_while_reading,
    _suspected,
    _unscanned,
    _uncovered,
    _mostly_dropped,
)
