"""Which partitions the evidence of an import covers, with that of the split that it adds to."""

from collections.abc import Collection, Sequence

from inspector.base.errors import refusal
from inspector.base.words import listed, quoted
from inspector.split.coverage import coverage_of
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cases.partitions import Partitions, name_key
from inspector.split.importing.kept import Kept
from inspector.split.importing.options import ALL
from inspector.split.metadata import Coverage


def searched_parts(cases: Cases, stated: Sequence[str]) -> frozenset[str]:
    """The partitions that --searched names, as the source names them. A name after --map comes first."""
    partitions = cases.partitions
    parts: set[str] = set()
    for name in stated:
        if not (found := _parts_named(partitions, name)):
            raise refusal(
                cases.table.file,
                f"Has no partition {quoted(name)}, which --searched names.",
                f"The partitions are {listed(partitions.names, 20)}; or give --searched {ALL}.",
            )
        parts.update(found)
    return frozenset(parts)


def coverage_after(
    cases: Cases, groups: Sequence[Kept], files: Sequence[Kept], searched: Collection[str]
) -> Coverage:
    """`searched` are names in the source. A merged partition is searched only if all its parts were."""
    earlier, partitions = cases.listing.earlier, cases.partitions
    before = coverage_of(earlier.split) if earlier else Coverage()

    def reached(by_earlier: Collection[str], sources: Sequence[Kept]) -> tuple[str, ...]:
        names = {new for old, new in partitions.renamed if old in by_earlier}
        names.update(name for kept in sources for name in kept.reached)
        return tuple(name for name in partitions.names if name in names)

    left_out = {new for old, new in partitions.renamed if old not in searched and old not in before.searched}
    return Coverage(
        reached(before.linked, files),
        reached(before.grouped, groups),
        tuple(name for name in partitions.names if name not in left_out),
    )


def _parts_named(partitions: Partitions, name: str) -> list[str]:
    if name == ALL:
        return [old for old, _ in partitions.renamed]
    key = name_key(name)
    after = [old for old, new in partitions.renamed if name_key(new) == key]
    return after or [old for old, _ in partitions.renamed if name_key(old) == key]
