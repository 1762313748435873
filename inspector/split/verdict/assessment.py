"""What a split's verdict rests on, and the holes in that evidence."""

from dataclasses import dataclass

import msgspec
import numpy as np

from inspector.base.holes import Hole
from inspector.base.verdict import Status
from inspector.base.words import listed
from inspector.split.format.metadata import METADATA_VERSION
from inspector.split.format.migrations import coverage_of
from inspector.split.model import Split
from inspector.split.verdict.basis import declared_basis, recorded_basis
from inspector.split.verdict.headline import LeakedShare
from inspector.split.verdict.holes import Record, holes_in

VERDICT_WORDS = {Status.FINDINGS: "Leaks", Status.CLEAN: "No leak found", Status.INCONCLUSIVE: "Inconclusive"}


@dataclass(frozen=True)
class Assessment:
    """How far the evidence goes."""

    basis: str  # one sentence on what was compared
    holes: tuple[Hole, ...]  # with any, a split without a leak is inconclusive

    @property
    def hole_texts(self) -> tuple[str, ...]:
        return tuple(hole.text for hole in self.holes)

    def status(self, has_leaks: bool) -> Status:
        return Status.FINDINGS if has_leaks else Status.INCONCLUSIVE if self.holes else Status.CLEAN

    def headline(self, share: LeakedShare) -> str:
        """The verdict's name and, for leaks, their share."""
        words = VERDICT_WORDS[self.status(share.leaked > 0)]
        return f"{words}: {share}" if share.leaked else words


def assess(split: Split) -> Assessment:
    """A file with no record of an import is the user's own declaration, and so has no hole."""
    stored = split.metadata
    if stored.version > METADATA_VERSION:
        cause = f"Its record has version {stored.version}, and this release reads up to {METADATA_VERSION}."
        return Assessment(declared_basis(split), (Hole("newer-record", f"{cause} Upgrade to judge it."),))
    if stored.damaged:
        cause = f"The split's record of its evidence is damaged: {listed(stored.damaged)} cannot be read."
        return Assessment(declared_basis(split), (Hole("damaged-record", f"{cause} Scan the data again."),))
    if not stored.imports and stored.coverage is None and not stored.holes:
        return Assessment(declared_basis(split), ())
    stored = msgspec.structs.replace(stored, coverage=coverage_of(split))
    filled = split.partitions_of(np.arange(len(split)))
    return assess_record(Record(stored, filled, len(split), len(split.links)))


def assess_record(record: Record) -> Assessment:
    """For a split that was imported, or is about to be."""
    return Assessment(recorded_basis(record), holes_in(record))
