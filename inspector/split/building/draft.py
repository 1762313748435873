"""An import that is ready to be written: its cases, its links by source, and what they add up to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from inspector.base import limits
from inspector.base.arrays import NO_PAIRS, Indices, leads
from inspector.base.errors import InputError, refusal
from inspector.base.options import Recorded, recorded
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.cases import Cases
from inspector.data.names import name_key
from inspector.data.partitions import Partitions
from inspector.data.tables.input_file import Provenance, storable
from inspector.data.tables.text_table import Note, warning
from inspector.evidence.endpoints.filtering import KeptLinks, no_links_error
from inspector.evidence.endpoints.unknown import UnknownEndpoints
from inspector.evidence.groups import SAME_FILE, SAME_ID
from inspector.evidence.link_files.parsed import ParsedLinks
from inspector.evidence.options import LinkOptions
from inspector.split.audit import mixed_leads
from inspector.split.building.against.joining import JoinedListing
from inspector.split.building.against.links import across
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.inventory_record import inventory_record
from inspector.split.building.request import ALL
from inspector.split.format.against import AgainstRecord
from inspector.split.format.metadata import (
    METADATA_VERSION,
    Coverage,
    DatasetRecord,
    ImportRecord,
    Metadata,
    ScanRecord,
    SourceRecord,
)
from inspector.split.format.migrations import coverage_of
from inspector.split.format.suspects import SuspectRecord
from inspector.split.verdict.assessment import VERDICT_WORDS, Assessment, assess_record
from inspector.split.verdict.headline import LeakedShare, leaked_share
from inspector.split.verdict.holes import Record


@dataclass(frozen=True, eq=False)
class LinkSource:
    """A link file, read, matched and thresholded."""

    file: str
    origin: Provenance
    options: LinkOptions
    parsed: ParsedLinks
    kept: KeptLinks
    unknown: UnknownEndpoints | None
    matching_notes: tuple[Note, ...]

    @property
    def record(self) -> SourceRecord:
        """What the split stores about this file, including the format and columns that were detected."""
        counts = self.kept.counts
        return SourceRecord(
            self.origin.name,
            self.origin.sha256,
            "links",
            replace(self.options, reading=self.parsed.reading).recorded(),
            links_read=counts.read,
            links_kept=counts.kept,
            links_past_threshold=counts.past_threshold,
            links_unknown=counts.unknown,
        )

    @property
    def error(self) -> InputError | None:
        """The fault that blocks the import until the user fixes it or allows it with an option."""
        if self.unknown and not self.options.filtering.drop_unknown:
            return self.unknown.error(self.file)
        if not self.kept.counts.kept and not self.options.filtering.allow_no_links:
            error = no_links_error(self.file, self.parsed, self.kept)
            if self.unknown:
                return InputError(self.file, [*error.faults, *self.unknown.error(self.file).faults])
            return error
        return None

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = [*self.parsed.notes, *self.matching_notes]
        if self.unknown and self.options.filtering.drop_unknown:
            notes.append(warning(self.unknown.dropped(self.kept.counts.unknown)))
        counts = self.kept.counts
        if counts.past_threshold and not counts.kept and self.options.filtering.allow_no_links:
            notes.append(warning("The threshold leaves out every link."))
        return (*notes, *self.kept.notes)


@dataclass(frozen=True, eq=False)
class ScanLinks:
    """What a scan adds to an import."""

    record: ScanRecord
    by_source: Mapping[str, KeptLinks]
    scanned: tuple[str, ...]  # the partitions whose cases it compared
    files: dict[str, str]  # the SHA-256 of each file that it compared, by its path
    columns: tuple[str, ...]  # those whose files, texts or values it compared
    suspects: tuple[SuspectRecord, ...] = ()


@dataclass(frozen=True)
class ImportResult:
    links: int
    components: int
    mixed: int
    largest: int
    assessment: Assessment
    share: LeakedShare

    @property
    def is_inconclusive(self) -> bool:
        return not self.mixed and bool(self.assessment.holes)

    @property
    def verdict(self) -> str:
        return VERDICT_WORDS[self.assessment.status(self.mixed > 0)]

    @property
    def headline(self) -> str:
        return self.assessment.headline(self.share)


@dataclass(frozen=True, eq=False)
class ImportDraft:
    """`identities` holds the links for same id and same file. `groups` are by column and pattern."""

    cases: Cases
    identities: Mapping[str, KeptLinks]
    groups: Sequence[KeptLinks]
    files: Sequence[LinkSource]
    searched: frozenset[str]  # partitions, as the source names them
    scan: ScanLinks | None = None

    @property
    def against(self) -> AgainstRecord | None:
        if isinstance(listing := self.cases.listing, JoinedListing):
            return listing.against
        earlier = earlier_split(listing)
        return earlier.split.metadata.against if earlier else None

    def counting_links(self, kept: KeptLinks) -> KeptLinks:
        """Those of the links that count. Against benchmarks, each has one end in the data set itself."""
        return kept if self.against is None else across(kept, self.cases, self.against.partitions)

    @cached_property
    def new_links(self) -> list[KeptLinks]:
        found = self.scan.by_source.values() if self.scan else ()
        others = *self.identities.values(), *self.groups, *(source.kept for source in self.files)
        return [*found, *map(self.counting_links, others)]

    @property
    def source_names(self) -> list[str]:
        """For each of `new_links`, before those that are taken get a number."""
        files, found = (source.origin.name for source in self.files), self.scan.by_source if self.scan else ()
        return [*found, *self.identities, *self.cases.columns.group_sources, *files]

    @property
    def inputs(self) -> list[Path]:
        origins = [*self.cases.listing.origins, *(source.origin for source in self.files)]
        origins += [source.parsed.index for source in self.files if source.parsed.index]
        return [origin.path for origin in origins if origin.path]

    @cached_property
    def coverage(self) -> Coverage:
        files = [source.kept for source in self.files]
        coverage = coverage_after(self.cases, self.groups, files, self.searched)
        scanned = {*coverage.scanned, *(self.scan.scanned if self.scan else ())}
        in_order = tuple(name for name in self.cases.partitions.names if name in scanned)
        return msgspec.structs.replace(coverage, scanned=in_order)

    @cached_property
    def record(self) -> ImportRecord:
        """What the split stores about the import: the case options, and those all link files share."""
        per_file = [source.options.recorded() for source in self.files]
        shared: Recorded = {
            name: value
            for name, value in (per_file[0] if per_file else {}).items()
            if all(flags.get(name) == value for flags in per_file)
        }
        listing = self.cases.listing
        place = listing.location
        identities = {name: len(kept.ends) for name, kept in self.identities.items()}
        earlier = earlier_split(listing)
        is_first = earlier is not None and not earlier.split.metadata.imports
        return ImportRecord(
            sources=tuple(source.record for source in self.files),
            options=shared
            | recorded((listing.parts[0] if isinstance(listing, JoinedListing) else self.cases).columns),
            links_left_out=sum(source.kept.counts.unknown for source in self.files),
            declared_links=len(self.earlier_links) if is_first else 0,
            same_id_links=identities.get(SAME_ID, 0),
            same_file_links=identities.get(SAME_FILE, 0),
            rows=len(self.cases) if listing.table.is_in_order else 0,
            dataset=None
            if earlier
            else DatasetRecord(
                listing.layout, storable(place.name) if place else "", bool(place and place.is_file())
            ),
        )

    @cached_property
    def metadata(self) -> Metadata:
        """The record of the evidence. The split stores each part, and the verdict follows from them."""
        earlier = earlier_split(self.cases.listing)
        before = earlier.split.metadata if earlier else Metadata()
        return msgspec.structs.replace(
            before,
            version=METADATA_VERSION,
            imports=(*before.imports, self.record),
            coverage=self.coverage,
            against=self.against,
            scan=self.scan.record if self.scan else before.scan,
            suspects=tuple(each.under(self.cases.columns) for each in (self.scan or before).suspects),
            scanned_files=self.scan.files if self.scan else before.scanned_files,
            inventory=inventory_record(self.cases, self.scan.columns if self.scan else ()),
            holes=(*before.holes, *(hole.to_store() for hole in self.cases.holes)),
        )

    def outcome(self) -> ImportResult:
        cases = self.cases
        ends = np.concatenate([self.earlier_links, *(kept.ends for kept in self.new_links)])
        limits.check_count(cases.table.file, len(ends), limits.MAX_LINKS, "links")
        lead = leads(len(cases), ends)
        sizes = np.bincount(lead)
        mixed = mixed_leads(lead, cases.partitions.codes)
        assessment = assess_record(Record(self.metadata, cases.partitions.filled, len(cases), len(ends)))
        partitions = cases.partitions
        share = leaked_share(
            partitions.names, partitions.codes, lead, mixed[lead], cases.paths, self.metadata
        )
        return ImportResult(
            len(ends), int(np.count_nonzero(sizes)), int(mixed.sum()), int(sizes.max()), assessment, share
        )

    @property
    def earlier_links(self) -> Indices:
        """Those of the split that is added to, as pairs of rows."""
        earlier = earlier_split(self.cases.listing)
        return NO_PAIRS if earlier is None else earlier.split.rows[earlier.split.links]


def searched_partitions(cases: Cases, stated: Sequence[str]) -> frozenset[str]:
    """The partitions that --searched names, as the source names them. A name after --map comes first."""
    partitions = cases.partitions
    parts: set[str] = set()
    for name in stated:
        if not (found := _parts_named(partitions, name)):
            raise refusal(
                cases.table.file,
                f"There is no partition {quoted(name)}, which {option('searched')} names.",
                f"The partitions are {listed(partitions.names, 20)}; or give {option('searched', ALL)}.",
            )
        parts.update(found)
    return frozenset(parts)


def coverage_after(
    cases: Cases, groups: Sequence[KeptLinks], files: Sequence[KeptLinks], searched: Collection[str]
) -> Coverage:
    """The partitions that have evidence now. A merged one is searched only if all its parts were."""
    earlier, partitions = earlier_split(cases.listing), cases.partitions
    before = coverage_of(earlier.split) if earlier else Coverage()

    def reached(by_earlier: Collection[str], sources: Sequence[KeptLinks]) -> tuple[str, ...]:
        names = {new for old, new in partitions.renamed if old in by_earlier}
        names.update(name for kept in sources for name in kept.reached)
        return tuple(name for name in partitions.names if name in names)

    left_out = {new for old, new in partitions.renamed if old not in searched and old not in before.searched}
    return Coverage(
        reached(before.linked, files),
        reached(before.grouped, groups),
        tuple(name for name in partitions.names if name not in left_out),
        reached(before.scanned, ()),
    )


def _parts_named(partitions: Partitions, name: str) -> list[str]:
    if name == ALL:
        return [old for old, _ in partitions.renamed]
    key = name_key(name)
    after = [old for old, new in partitions.renamed if name_key(new) == key]
    return after or [old for old, _ in partitions.renamed if name_key(old) == key]
