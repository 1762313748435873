"""An import that is ready to be written: its cases, its links by source, and what they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inspector.base import limits
from inspector.base.arrays import NO_PAIRS, Indices, leads
from inspector.base.errors import InputError
from inspector.base.words import counted
from inspector.split.audit import mixed_leads
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.kept import Kept, no_links_error
from inspector.split.importing.links.found import Found
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.options import LinkOptions
from inspector.split.importing.source import Origin
from inspector.split.importing.unknown import Unknown


@dataclass(frozen=True, eq=False)
class LinkSource:
    """A link file, read, matched and thresholded."""

    file: str
    origin: Origin
    options: LinkOptions
    found: Found
    kept: Kept
    unknown: Unknown | None
    matching_notes: tuple[Note, ...]

    @property
    def options_used(self) -> LinkOptions:
        """With the format and the columns that were found."""
        return replace(self.options, reading=self.found.reading)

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
        if not self.kept.counts.kept and self.options.keeping.allow_no_links:
            notes.append(warning("It gives no link between two cases, so it shows no leak."))
        return (*notes, *self.kept.notes)


@dataclass(frozen=True)
class Outcome:
    links: int
    components: int
    mixed: int
    largest: int

    @property
    def headline(self) -> str:
        if not self.links:
            return "Nothing is checked, since there are no links"
        if self.mixed:
            return f"{self.mixed:,} of {counted(self.components, 'component')} mixed"
        return f"No mixed component among {self.components:,}"


@dataclass(frozen=True, eq=False)
class Draft:
    """`groups` are parallel to the group columns of the cases."""

    cases: Cases
    groups: Sequence[Kept]
    files: Sequence[LinkSource]

    @property
    def new_links(self) -> list[Kept]:
        return [*self.groups, *(source.kept for source in self.files)]

    @property
    def inputs(self) -> list[Path]:
        origins = [*self.cases.listing.origins, *(source.origin for source in self.files)]
        return [origin.path for origin in origins if origin.path]

    def outcome(self) -> Outcome:
        ends = np.concatenate([self._earlier_links(), *(kept.ends for kept in self.new_links)])
        limits.check_count(self.cases.table.file, len(ends), limits.MOST_LINKS, "links")
        lead = leads(len(self.cases), ends)
        sizes = np.bincount(lead)
        mixed = mixed_leads(lead, self.cases.partitions.codes)
        return Outcome(len(ends), int(np.count_nonzero(sizes)), int(mixed.sum()), int(sizes.max()))

    def _earlier_links(self) -> Indices:
        earlier = self.cases.listing.earlier
        return NO_PAIRS if earlier is None else earlier.split.rows[earlier.split.links]
