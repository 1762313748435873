"""What the import dialog shows of a run of the pipeline: small values that pass between processes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base.errors import InputError, refusal
from inspector.base.progress import Progress, silent
from inspector.data.cases import Cases
from inspector.data.column_roles import default_columns
from inspector.data.layouts import list_folds
from inspector.data.options import CaseOptions
from inspector.data.tables.input_file import storable
from inspector.data.tables.text_table import Note
from inspector.evidence.endpoints.filtering import LinkCounts
from inspector.evidence.endpoints.matching import Endpoints
from inspector.evidence.endpoints.unknown import UnknownEndpoints
from inspector.evidence.groups import captures
from inspector.evidence.link_files import read_links
from inspector.evidence.link_files.parsed import Groups, Pairs, ParsedLinks
from inspector.evidence.options import Match, ReadOptions
from inspector.split.building.draft import ImportResult
from inspector.split.building.existing_split import cases_of, earlier_split
from inspector.split.building.pipeline import CachedPipeline, ImportRun, LinkRun
from inspector.split.building.request import ImportRequest
from inspector.split.building.summary import SourceSummary, group_summaries, summarise_import
from inspector.split.building.write import write_split

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_LETTERS = 100, 200, 200
_BINS = 48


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
    detected: CaseOptions = field(default_factory=CaseOptions)  # the columns found by their usual names
    is_split: bool = False
    layout: str = ""
    folds: tuple[str, ...] = ()  # a line on each
    captures: Sample = Sample()  # some ids, each with the group that the pattern finds in it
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
    reading: ReadOptions | None = None  # with the format and the columns that were found
    histogram: Histogram | None = None
    counts: LinkCounts | None = None
    unknown: UnknownEndpoints | None = None
    fitting_match: Match | None = None
    notes: tuple[Note, ...] = ()
    error: InputError | None = None


@dataclass(frozen=True)
class ImportPreview:
    """`outcome` leaves out the link files that cannot be read or matched yet."""

    cases: CasesPreview
    files: tuple[FilePreview, ...]
    outcome: ImportResult | None = None

    @property
    def is_ready(self) -> bool:
        return self.cases.error is None and all(file.error is None for file in self.files)

    @property
    def sources(self) -> tuple[SourceSummary | FilePreview, ...]:
        """The sources of links: the group columns, and the files."""
        return *self.cases.groups, *self.files

    @property
    def notes(self) -> tuple[Note, ...]:
        """Those of every source, each after the source's name."""
        return *self.cases.notes, *(note.about(each.name) for each in self.sources for note in each.notes)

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


def preview_import(
    pipeline: CachedPipeline, request: ImportRequest[Path], progress: Progress = silent
) -> ImportPreview:
    return _preview(pipeline, request, pipeline.run(request, progress))


def write_previewed(
    pipeline: CachedPipeline,
    request: ImportRequest[Path],
    seen: ImportPreview,
    output: Path,
    staging: Path,
    progress: Progress = silent,
) -> None:
    """Write to `staging`, for the caller to move to `output`, unless the result differs from `seen`."""
    run = pipeline.run(request)
    if error := run.error or next((link.error for link in run.links if link.error), None):
        raise error
    preview = _preview(pipeline, request, run)
    if (preview.outcome, preview.warnings) != (seen.outcome, seen.warnings):
        raise refusal("", "A file has changed since it was read.", "Check the new result, and import again.")
    assert run.draft is not None
    write_split(run.draft, summarise_import(run.draft, output), staging)


def _preview(pipeline: CachedPipeline, request: ImportRequest[Path], run: ImportRun) -> ImportPreview:
    cases = run.draft.cases if run.draft else None
    files = tuple(
        _file_preview(pipeline, storable(file.path.name), link, cases)
        for file, link in zip(request.links, run.links, strict=True)
    )
    return ImportPreview(
        _cases_preview(pipeline, request, run), files, run.draft.outcome() if run.draft else None
    )


def _cases_preview(pipeline: CachedPipeline, request: ImportRequest[Path], run: ImportRun) -> CasesPreview:
    options, listing, folds = request.options, run.listing, list[str]()
    if listing is None or listing.layout == "folds":
        with suppress(InputError):
            folds = pipeline.step(
                list_folds, request.cases, replace(options.reading, fold=None), request.paths
            )
    if listing is None:
        return CasesPreview(folds=tuple(folds), error=run.error)
    sizes: tuple[tuple[str, int], ...] = ()
    # The partitions are shown as they were before renaming, so that a bad new name can be corrected.
    with suppress(InputError):
        original = pipeline.step(cases_of, listing, replace(options, renames=())).partitions
        sizes = tuple(zip(original.names, original.sizes, strict=True))
    return CasesPreview(
        sample=sample_of(listing.table.cells),
        detected=CaseOptions() if earlier_split(listing) else default_columns(listing),
        is_split=earlier_split(listing) is not None,
        layout=listing.layout,
        folds=tuple(folds),
        captures=_captures_sample(run.draft.cases) if run.draft and options.group_patterns else Sample(),
        partitions=sizes,
        renamed=run.cases.partitions.names if run.cases else (),
        groups=tuple(group_summaries(run.draft)) if run.draft else (),
        notes=run.draft.cases.notes if run.draft else (),
        error=run.error,
    )


def _captures_sample(cases: Cases) -> Sample:
    """Cases from all over the data set, since the first ones are mostly of one partition and one group."""
    cells = pl.DataFrame(
        {
            "group": captures(cases, cases.columns.group_patterns[0]),
            "id": cases.ids,
            "partition": cases.partitions.column,
        }
    )
    return replace(sample_of(cells.gather_every(len(cases) // _SAMPLE_ROWS + 1)), row_count=len(cases))


def _file_preview(pipeline: CachedPipeline, name: str, link: LinkRun, cases: Cases | None) -> FilePreview:
    preview = FilePreview(name, error=link.error)
    if link.opened and (table := link.opened.parsed_table):
        sample = replace(sample_of(table.cells), has_header=table.has_header)
        preview = replace(preview, sample=sample, is_table=True)
    if link.opened is None or link.parsed is None:
        return preview
    # The sample shows the file as it was first read, so the chosen columns must come from that reading too.
    parsed = pipeline.step(read_links, link.opened)
    preview = replace(preview, reading=parsed.reading)
    if not preview.sample.columns:
        preview = replace(preview, sample=sample_of(parsed.links.rows.drop("place", "implied", strict=False)))
    if cases is None:
        return preview
    if link.endpoints is None:
        are_rows = isinstance(parsed.links, Groups) and parsed.links.are_rows
        offers_rows = are_rows and cases.table.is_in_order and link.options.matching.match != "row"
        return replace(preview, fitting_match="row" if offers_rows else None)
    preview = replace(preview, histogram=pipeline.step(score_histogram, link.parsed, link.endpoints, cases))
    if (source := link.source) is None:
        return preview
    match = source.unknown.match if source.unknown else None
    return replace(
        preview, counts=source.kept.counts, unknown=source.unknown, fitting_match=match, notes=source.notes
    )


def sample_of(cells: pl.DataFrame) -> Sample:
    head = cells[:_SAMPLE_ROWS, :_SAMPLE_COLUMNS].select(pl.all().fill_null("").str.slice(0, _SAMPLE_LETTERS))
    return Sample(tuple(cells.columns), tuple(head.rows()), cells.height)


def score_histogram(parsed: ParsedLinks, endpoints: Endpoints, cases: Cases) -> Histogram | None:
    if (
        not isinstance(parsed.links, Pairs)
        or parsed.links.scores is None
        or parsed.links.scores.range is None
    ):
        return None
    scores, (low, high) = parsed.links.scores.values, parsed.links.scores.range
    first, second = endpoints.cases.reshape(2, -1)
    counted = np.isfinite(scores) & ((first != second) | (first < 0))
    sides = cases.partitions.codes
    crossing = (first >= 0) & (second >= 0) & (sides[np.maximum(first, 0)] != sides[np.maximum(second, 0)])
    # In halves, since the range of two huge scores can overflow.
    shares = (scores[counted] / 2 - low / 2) / ((high / 2 - low / 2) or 1)
    bins = np.minimum((shares * _BINS).astype(np.int64), _BINS - 1)
    return Histogram(
        low,
        high,
        tuple(np.bincount(bins, minlength=_BINS).tolist()),
        tuple(np.bincount(bins[crossing[counted]], minlength=_BINS).tolist()),
    )
