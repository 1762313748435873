"""An import that is ready to be written: its cases, its links by source, and what they add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from inspector.base import limits
from inspector.base.arrays import NO_PAIRS, Indices, leads
from inspector.base.errors import InputError
from inspector.split.audit import mixed_leads
from inspector.split.coverage import VERDICT_WORDS, Grounds, recorded_grounds
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.covered import coverage_after
from inspector.split.importing.kept import Kept, no_links_error
from inspector.split.importing.links.found import Found
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.options import Flags, LinkOptions
from inspector.split.importing.source import Provenance
from inspector.split.importing.twins import SAME_FILE, SAME_ID
from inspector.split.importing.unknown import Unknown
from inspector.split.metadata import Coverage, ImportRecord, SourceRecord


@dataclass(frozen=True, eq=False)
class LinkSource:
    """A link file, read, matched and thresholded."""

    file: str
    origin: Provenance
    options: LinkOptions
    found: Found
    kept: Kept
    unknown: Unknown | None
    matching_notes: tuple[Note, ...]

    @property
    def record(self) -> SourceRecord:
        """Its options are those that were used, with the format and the columns that were found."""
        counts = self.kept.counts
        return SourceRecord(
            self.origin.name,
            self.origin.sha256,
            "links",
            replace(self.options, reading=self.found.reading).flags(),
            links_read=counts.read,
            links_kept=counts.kept,
            links_past_threshold=counts.past_threshold,
            links_unknown=counts.unknown,
        )

    @property
    def error(self) -> InputError | None:
        """What the user has yet to accept or put right."""
        if self.unknown and not self.options.keeping.drop_unknown:
            return self.unknown.error(self.file)
        if not self.kept.counts.kept and not self.options.keeping.allow_no_links:
            error = no_links_error(self.file, self.found, self.kept)
            return (
                InputError(self.file, [*error.faults, *self.unknown.error(self.file).faults])
                if self.unknown
                else error
            )
        return None

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = [*self.found.notes, *self.matching_notes]
        if self.unknown and self.options.keeping.drop_unknown:
            notes.append(warning(self.unknown.dropped(self.kept.counts.unknown)))
        if (
            self.kept.counts.past_threshold
            and not self.kept.counts.kept
            and self.options.keeping.allow_no_links
        ):
            notes.append(warning("The threshold leaves out every link."))
        return (*notes, *self.kept.notes)


@dataclass(frozen=True)
class ImportResult:
    links: int
    components: int
    mixed: int
    largest: int
    grounds: Grounds

    @property
    def is_inconclusive(self) -> bool:
        return not self.mixed and bool(self.grounds.holes)

    @property
    def verdict(self) -> str:
        return VERDICT_WORDS[self.grounds.status(self.mixed > 0)]

    @property
    def headline(self) -> str:
        return self.grounds.headline(self.mixed, self.components)


@dataclass(frozen=True, eq=False)
class Draft:
    """`twins` are by their source's name, and `groups` are parallel to the group columns of the cases."""

    cases: Cases
    twins: Mapping[str, Kept]
    groups: Sequence[Kept]
    files: Sequence[LinkSource]
    searched: frozenset[str]  # partitions, as the source names them

    @property
    def new_links(self) -> list[Kept]:
        return [*self.twins.values(), *self.groups, *(source.kept for source in self.files)]

    @property
    def inputs(self) -> list[Path]:
        origins = [*self.cases.listing.origins, *(source.origin for source in self.files)]
        origins += [source.found.index for source in self.files if source.found.index]
        return [origin.path for origin in origins if origin.path]

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_after(self.cases, self.groups, [source.kept for source in self.files], self.searched)

    @cached_property
    def record(self) -> ImportRecord:
        """Its options are those of the cases, and those that all link files share."""
        per_file = [source.options.flags() for source in self.files]
        shared: Flags = {
            name: value
            for name, value in (per_file[0] if per_file else {}).items()
            if all(flags.get(name) == value for flags in per_file)
        }
        listing, twins = self.cases.listing, {name: len(kept.ends) for name, kept in self.twins.items()}
        is_first = listing.earlier is not None and not listing.earlier.split.metadata.imports
        return ImportRecord(
            sources=tuple(source.record for source in self.files),
            options=shared | self.cases.columns.flags(),
            links_left_out=sum(source.kept.counts.unknown for source in self.files),
            declared_links=len(self._earlier_links()) if is_first else 0,
            same_id_links=twins.get(SAME_ID, 0),
            same_file_links=twins.get(SAME_FILE, 0),
            rows=len(self.cases) if listing.table.is_in_order else 0,
        )

    def outcome(self) -> ImportResult:
        cases, earlier = self.cases, self.cases.listing.earlier
        ends = np.concatenate([self._earlier_links(), *(kept.ends for kept in self.new_links)])
        limits.check_count(cases.table.file, len(ends), limits.MOST_LINKS, "links")
        lead = leads(len(cases), ends)
        sizes = np.bincount(lead)
        mixed = mixed_leads(lead, cases.partitions.codes)
        imports = (*(earlier.split.metadata.imports if earlier else ()), self.record)
        grounds = recorded_grounds(imports, self.coverage, cases.partitions.filled, len(ends))
        return ImportResult(
            len(ends), int(np.count_nonzero(sizes)), int(mixed.sum()), int(sizes.max()), grounds
        )

    def _earlier_links(self) -> Indices:
        earlier = self.cases.listing.earlier
        return NO_PAIRS if earlier is None else earlier.split.rows[earlier.split.links]
