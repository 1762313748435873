"""What earlier versions of the `inspector` key did not store, worked out from what they did."""

from inspector.base.words import quoted, shown
from inspector.split.format.metadata import Coverage
from inspector.split.model import Split


def coverage_of(split: Split) -> Coverage:
    """The partitions that the split has evidence on."""
    return split.metadata.coverage or _coverage_of_version_1(split)


def _coverage_of_version_1(split: Split) -> Coverage:
    """A repair may have removed links since, but version 1 warns of each partition that a source missed."""
    linked = set(split.partitions_of(split.links))
    grouped: set[str] = set()
    for record in split.metadata.imports:
        for source in record.sources:
            if source.links_kept:
                linked |= _not_named(split, record.warnings, f"{shown(source.name)}: No link touches ")
        for column in record.values_of("group"):
            grouped |= _not_named(split, record.warnings, f"{shown(column)}: No case of ")
    in_order = (tuple(name for name in split.partitions if name in names) for names in (linked, grouped))
    return Coverage(*in_order)


def _not_named(split: Split, warnings: tuple[str, ...], start: str) -> set[str]:
    text = "".join(warning.removeprefix(start) for warning in warnings if warning.startswith(start))
    return set() if " more" in text else {name for name in split.partitions if quoted(name) not in text}
