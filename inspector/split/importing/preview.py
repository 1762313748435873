"""What the import dialog shows: small, plain values that pass between processes."""

from dataclasses import dataclass, field, replace

from inspector.base.errors import InputError
from inspector.base.words import shown
from inspector.split.importing.draft import ImportResult
from inspector.split.importing.kept import Counts
from inspector.split.importing.notes import Note
from inspector.split.importing.options import CaseOptions, Match, Reading
from inspector.split.importing.summary import SourceSummary
from inspector.split.importing.unknown import Unknown


@dataclass(frozen=True)
class Sample:
    """The first rows of a table, with long cells cut."""

    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    row_count: int = 0
    has_header: bool = True


@dataclass(frozen=True)
class Histogram:
    """Bins of one width from `low` to `high`: the links in each, and those that cross partitions."""

    low: float
    high: float
    links: tuple[int, ...]
    crossing: tuple[int, ...]


@dataclass(frozen=True)
class CasesPreview:
    sample: Sample = Sample()
    plain: CaseOptions = field(default_factory=CaseOptions)  # the columns that need no asking
    is_split: bool = False
    partitions: tuple[tuple[str, int], ...] = ()  # under their names in the source
    renamed: tuple[str, ...] = ()  # their names in the split
    groups: tuple[SourceSummary, ...] = ()
    notes: tuple[Note, ...] = ()
    error: InputError | None = None


@dataclass(frozen=True)
class FilePreview:
    """Whatever could be found out before `error`, if there is one."""

    name: str = ""
    sample: Sample = Sample()
    is_table: bool = False  # so that it has columns to choose from
    reading: Reading | None = None  # with the format and the columns that were found
    histogram: Histogram | None = None
    counts: Counts | None = None
    unknown: Unknown | None = None
    fitting_match: Match | None = None
    notes: tuple[Note, ...] = ()
    error: InputError | None = None


@dataclass(frozen=True)
class ImportPreview:
    """`outcome` counts the links that are usable so far."""

    cases: CasesPreview
    files: tuple[FilePreview, ...]
    outcome: ImportResult | None = None

    @property
    def is_ready(self) -> bool:
        return self.cases.error is None and all(file.error is None for file in self.files)

    @property
    def sources(self) -> tuple[SourceSummary | FilePreview, ...]:
        """Of links: the group columns, and the files."""
        return *self.cases.groups, *self.files

    @property
    def notes(self) -> tuple[Note, ...]:
        """Those of every source, each after the source's name."""
        notes = list(self.cases.notes)
        for source in self.sources:
            notes += [replace(note, text=f"{shown(source.name)}: {note.text}") for note in source.notes]
        return tuple(notes)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(note.text for note in self.notes if note.is_warning)

    @property
    def is_doubtful(self) -> bool:
        """Whether it shows no leak, but is inconclusive or has a warning."""
        outcome = self.outcome
        if not self.is_ready or outcome is None or outcome.mixed:
            return False
        return outcome.is_inconclusive or bool(self.warnings)
