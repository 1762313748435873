"""What a split's verdict rests on, and the holes that its own record shows in that evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from inspector.base.arrays import Indices
from inspector.base.verdict import Status
from inspector.base.words import counted, listed, quoted, shown
from inspector.split.format.metadata import (
    METADATA_VERSION,
    Coverage,
    FinderRecord,
    ImportRecord,
    Metadata,
    ScanRecord,
    SourceRecord,
)
from inspector.split.model import Split

VERDICT_WORDS = {Status.FINDINGS: "Leaks", Status.CLEAN: "No leak found", Status.INCONCLUSIVE: "Inconclusive"}
_MAX_SOURCES = 5
_THRESHOLDS = {"min-score": "at least", "max-score": "at most"}


@dataclass(frozen=True)
class Grounds:
    basis: str  # one sentence
    holes: tuple[str, ...]  # a sentence each; with any, a split without a leak is inconclusive

    def status(self, has_leaks: bool) -> Status:
        return Status.FINDINGS if has_leaks else Status.INCONCLUSIVE if self.holes else Status.CLEAN

    def headline(self, mixed: int, components: int) -> str:
        words = VERDICT_WORDS[self.status(mixed > 0)]
        return f"{words}: {mixed:,} of {counted(components, 'component')} mixed" if mixed else words


def grounds_of(split: Split) -> Grounds:
    """A file with no record of an import is the user's own declaration, and so has no hole."""
    stored = split.metadata
    if stored.version > METADATA_VERSION:
        hole = f"Its record has version {stored.version}, and this release reads up to {METADATA_VERSION}."
        return Grounds(_declared(split), (f"{hole} Upgrade to judge its evidence.",))
    if not stored.imports and stored.coverage is None:
        return Grounds(_declared(split), ())
    filled = partitions_of(split, np.arange(len(split)))
    stored = msgspec.structs.replace(stored, coverage=coverage_of(split))
    return recorded_grounds(stored, filled, len(split), len(split.links))


def recorded_grounds(stored: Metadata, partitions: Sequence[str], cases: int, links: int) -> Grounds:
    """For a split that was imported, or is about to be. `partitions` are those that have a case."""
    holes = (
        *_unscanned(stored.scan, cases),
        *_uncovered(partitions, stored),
        *_mostly_dropped(stored.imports),
    )
    return Grounds(_imported(stored, partitions, links), holes)


def coverage_of(split: Split) -> Coverage:
    """As the split records it or, where it records none, as its links and its warnings tell."""
    if split.metadata.coverage is not None:
        return split.metadata.coverage
    linked = set(partitions_of(split, split.links))
    grouped: set[str] = set()
    # A repair may have removed links since, but version 1 warns of each partition that a source missed.
    for record in split.metadata.imports:
        for source in record.sources:
            if source.links_kept:
                linked |= _not_named(split, record.warnings, f"{shown(source.name)}: No link touches ")
        for column in _group_columns(record.options):
            grouped |= _not_named(split, record.warnings, f"{shown(column)}: No case of ")
    in_order = (tuple(name for name in split.partitions if name in names) for names in (linked, grouped))
    return Coverage(*in_order)


def partitions_of(split: Split, cases: Indices) -> list[str]:
    counts = np.bincount(split.partition[cases].ravel(), minlength=len(split.partitions))
    return [split.partitions[code] for code in np.flatnonzero(counts)]


def _not_named(split: Split, warnings: tuple[str, ...], start: str) -> set[str]:
    text = "".join(warning.removeprefix(start) for warning in warnings if warning.startswith(start))
    return set() if " more" in text else {name for name in split.partitions if quoted(name) not in text}


def _unscanned(scan: ScanRecord | None, cases: int) -> list[str]:
    holes = []
    if scan and scan.unreadable:
        names = listed([case.id for case in scan.unreadable[:3]], 3, len(scan.unreadable))
        count = counted(len(scan.unreadable), "case")
        holes.append(f"The scan could not read {count}: {names}. Mend or remove the files, and scan again.")
    if scan and cases > scan.cases:
        holes.append(f"It has {counted(cases - scan.cases, 'case')} more than were scanned. Scan it again.")
    return holes


def _uncovered(partitions: Sequence[str], stored: Metadata) -> list[str]:
    coverage = stored.coverage or Coverage()
    covered = {*coverage.linked, *coverage.grouped, *coverage.searched}
    covered.update(coverage.scanned if stored.scan else ())
    missed = [name for name in partitions if name not in covered]
    if not missed:
        return []
    if stored.scan:
        whose = f"The cases of {listed(missed)}" if covered else "The cases"
        return [f"{whose} hold no file, prose or vector to compare. Give --text, --vectors or --group."]
    if not covered:
        return [
            "No link file or group column covers the cases. Scan them, or import them with --links or "
            "--group, and with --searched all if a search found no pair."
        ]
    them = "it" if len(missed) == 1 else "them"
    return [
        f"No link touches {listed(missed)}, and nothing says that the search included {them}. "
        "If it did, import with --searched."
    ]


def _mostly_dropped(imports: Sequence[ImportRecord]) -> list[str]:
    """Rows outside the threshold do not count, or they would hide the loss of all that matter."""
    holes: dict[str, str] = {}
    whole = set()  # importing the same file again, with options that fit, closes its hole
    for source in _link_files(imports):
        judged, unknown = source.links_read - source.links_past_threshold, _unknown_links(source)
        if 2 * unknown > judged:
            holes[source.sha256] = (
                f"{unknown:,} of the {counted(judged, 'link')} of {quoted(source.name)} were dropped for an "
                "unknown endpoint. Import it with the --match or the prefixes that fit."
            )
        elif source.links_kept:
            whole.add(source.sha256)
    return [hole for digest, hole in holes.items() if digest not in whole]


def _unknown_links(source: SourceRecord) -> int:
    if source.links_unknown is not None:
        return source.links_unknown
    return len(source.left_out) + len(source.members_left_out)


def _declared(split: Split) -> str:
    if not len(split.links):
        return "Nothing was compared: the file declares no link."
    names = [] if split.evidence is None else split.evidence.sources.names.to_list()
    sources = f", from {listed(names, _MAX_SOURCES)}" if names else ""
    return f"It rests on the {counted(len(split.links), 'link')} that the file declares{sources}."


def _imported(stored: Metadata, partitions: Sequence[str], links: int) -> str:
    imports, coverage = stored.imports, stored.coverage or Coverage()
    columns = (column for record in imports for column in _group_columns(record.options))
    patterns = (pattern for record in imports for pattern in _group_columns(record.options, "group-from"))
    sources = [
        *([_scan_text(stored.scan)] if stored.scan else []),
        *(f"the groups that {quoted(pattern)} finds in names" for pattern in dict.fromkeys(patterns)),
        *(f"the group column {quoted(column)}" for column in dict.fromkeys(columns)),
        *dict.fromkeys(map(_described, _link_files(imports))),
    ]
    if any(record.same_id_links for record in imports):
        sources.append("cases with the same id")
    if any(record.same_file_links for record in imports):
        sources.append("cases with the same file")
    if any(record.declared_links for record in imports):
        sources.insert(0, "the split's own declaration")
    if not sources and not links and not coverage.searched:
        return "Nothing was compared: the import had no link file and no group column."
    if len(sources) > _MAX_SOURCES:
        sources[_MAX_SOURCES:] = [counted(len(sources) - _MAX_SOURCES, "more source")]
    text = f"It rests on {counted(links, 'link')}"
    if sources:
        text += f" from {' and '.join(sources)}"
    if coverage.searched:
        is_all = set(coverage.searched) >= set(partitions)
        searched = "every partition" if is_all else listed(coverage.searched)
        text += f", and on the statement at import that the search compared {searched} with the rest"
    return f"{text}."


def _scan_text(scan: ScanRecord) -> str:
    columns = list(dict.fromkeys(name for finder in scan.finders for name in finder.columns))
    of_what = f" of the {'columns' if columns[1:] else 'column'} {listed(columns)}" if columns else ""
    return f"a scan{of_what} ({'; '.join(map(_finder_text, scan.finders))})"


def _finder_text(finder: FinderRecord) -> str:
    text = finder.name if finder.threshold is None else f"{finder.name} at {finder.threshold:g}"
    recall = finder.measured_recall or finder.expected_recall
    return f"{text}, which finds about {recall:.1%} of such pairs" if recall else text


def _described(source: SourceRecord) -> str:
    bounds = [
        f"{words} {source.options[flag]}" for flag, words in _THRESHOLDS.items() if flag in source.options
    ]
    if not bounds:
        return quoted(source.name)
    score = (
        f"{source.options.get('score', 'score')} {' and '.join(each.removesuffix('.0') for each in bounds)}"
    )
    return f"{quoted(source.name)} ({shown(score)})"


def _link_files(imports: Sequence[ImportRecord]) -> list[SourceRecord]:
    return [source for record in imports for source in record.sources if source.role == "links"]


def _group_columns(options: dict[str, object], flag: str = "group") -> list[str]:
    columns = options.get(flag)
    return list(map(str, columns)) if isinstance(columns, list) else []
