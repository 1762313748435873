"""What an import did, for a person to check."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inspector.base.words import counted, listed, quoted, shown
from inspector.data.inventory import files_line
from inspector.data.options import CaseOptions
from inspector.data.tables.text_table import Note, warning
from inspector.evidence.endpoints.filtering import LinkCounts, reasons_left_out
from inspector.evidence.groups import IDENTITY_MEANINGS
from inspector.split.building.draft import ImportDraft, ImportResult, LinkSource
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.inventory_record import columns_line
from inspector.split.format.metadata import InventoryRecord
from inspector.split.model import LIMITS_OF_THE_CHECK


@dataclass(frozen=True)
class SourceSummary:
    """A link file, a group column or a finder."""

    name: str
    read_as: str
    counts: LinkCounts
    notes: tuple[Note, ...]
    is_finder: bool = False

    def __str__(self) -> str:
        if not self.is_finder:
            return counts_text(self.counts)
        groups = f", with {counted(self.counts.groups, 'group')}" if self.counts.groups else ""
        return f"{counted(self.counts.kept, 'link')} found{groups}."


def counts_text(counts: LinkCounts) -> str:
    left_out = f"{counts.left_out:,} left out" + (f" ({reasons_left_out(counts)})" if counts.left_out else "")
    in_groups = f" in {counted(counts.groups, 'group')}" if counts.groups else ""
    return (
        f"{counted(counts.read, 'link')} read, {counts.kept:,} kept{in_groups}, {left_out}, "
        f"{counts.crossing:,} crossing."
    )


@dataclass(frozen=True)
class ImportSummary:
    path: Path
    layout: str
    columns: CaseOptions
    has_own_columns: bool  # a table has; the others are made from the files' names and places
    partitions: dict[str, int]
    inventory: InventoryRecord | None  # none where the cases came from a split
    notes: tuple[Note, ...]
    sources: tuple[SourceSummary, ...]
    outcome: ImportResult

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the verdict."""
        notes = *self.notes, *(note.about(source.name) for source in self.sources for note in source.notes)
        return tuple(note.text for note in notes if note.is_warning)

    def reading_lines(self) -> list[str]:
        """What was read, and the links that each source gave."""
        sizes = ", ".join(f"{shown(name)} ({size:,})" for name, size in self.partitions.items())
        lines = [
            f"{counted(sum(self.partitions.values()), 'case')}: {sizes}",
            f"  Layout: {self.layout}.",
            *(f"  {line}" for line in self._inventory_lines()),
            *(f"  {note.text}" for note in self.notes if not note.is_warning),
        ]
        for source in self.sources:
            notes = [note.text for note in source.notes if not note.is_warning]
            if source.is_finder:  # its method is in the split and in the report
                lines.append(" ".join([f"{shown(source.name)}: {source}", *notes]))
            else:
                lines += [
                    f"{shown(source.name)} ({source.read_as})",
                    *(f"  {each}" for each in (source, *notes)),
                ]
        return lines

    def _inventory_lines(self) -> Iterator[str]:
        if self.inventory and sum(each.count for each in self.inventory.files.values()) > 1:
            yield files_line(self.inventory.files)
        if self.inventory and self.has_own_columns:
            yield columns_line(self.inventory.columns)

    def __str__(self) -> str:
        """Everything but the warnings."""
        lines = [
            *self.reading_lines(),
            f"Wrote {shown(str(self.path), 500)}, with {counted(self.outcome.links, 'link')}; "
            f"the largest component has {counted(self.outcome.largest, 'case')}.",
            LIMITS_OF_THE_CHECK,
            self.outcome.assessment.basis,
            *self.outcome.assessment.hole_texts,
            f"{self.outcome.headline}.",
        ]
        return "\n".join(lines)


def summarise_import(draft: ImportDraft, path: Path) -> ImportSummary:
    cases, outcome = draft.cases, draft.outcome()
    return ImportSummary(
        path=path,
        layout=cases.listing.layout,
        columns=cases.columns,
        has_own_columns=cases.listing.editable is None or cases.listing.layout == "records",
        partitions=dict(zip(cases.partitions.names, cases.partitions.sizes, strict=True)),
        inventory=None if earlier_split(cases.listing) else draft.metadata.inventory,
        notes=cases.notes,
        sources=(*_finder_summaries(draft), *group_summaries(draft), *map(file_summary, draft.files)),
        outcome=outcome,
    )


def _finder_summaries(draft: ImportDraft) -> list[SourceSummary]:
    if draft.scan is None:
        return []
    methods = {finder.source: finder.method for finder in draft.scan.record.finders}
    return [
        SourceSummary(source, methods.get(source, "accepted"), kept.counts, kept.notes, is_finder=True)
        for source, kept in draft.scan.by_source.items()
    ]


def group_summaries(draft: ImportDraft) -> list[SourceSummary]:
    """The sources of links that lie in the cases themselves."""
    summaries = [
        SourceSummary(name, IDENTITY_MEANINGS[name], kept.counts, ())
        for name, kept in draft.identities.items()
    ]
    coverage = draft.coverage
    for name, kept in zip(draft.cases.columns.group_sources, draft.groups, strict=True):
        notes = list(kept.notes)
        # Warn only about partitions that other evidence covers. The verdict names the uncovered ones.
        covered = {*coverage.linked, *coverage.grouped, *coverage.searched}.difference(kept.reached)
        if blank := [partition for partition in draft.cases.partitions.filled if partition in covered]:
            notes.append(
                warning(f"No case of {listed(blank)} has a value, so this column shows no leak there.")
            )
        kind = "group column" if name in draft.cases.columns.groups else "groups from names"
        if name in draft.cases.columns.time_sources:
            kind = f"closer than {draft.cases.columns.gap}"
        summaries.append(SourceSummary(name, kind, kept.counts, tuple(notes)))
    return summaries


def file_summary(source: LinkSource) -> SourceSummary:
    reading = source.parsed.reading
    roles = {"from": reading.from_column, "to": reading.to_column, "score": reading.score_column}
    read_as = ", ".join(
        [str(reading.format), *(f"{role} {quoted(name)}" for role, name in roles.items() if name)]
    )
    return SourceSummary(source.origin.name, read_as, source.kept.counts, source.notes)
