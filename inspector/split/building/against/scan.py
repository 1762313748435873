"""The steps of a scan against benchmarks, up to what the finders found."""

from dataclasses import replace
from pathlib import Path

from inspector.base.errors import InputError, refusal
from inspector.base.progress import Progress, part_of_job
from inspector.base.spelling import option
from inspector.data.cases import Cases
from inspector.data.corpus.listing import Corpus, list_corpus
from inspector.data.layouts.listing import Listing
from inspector.data.options import CaseOptions, Input
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.finders.result import Found
from inspector.evidence.streaming.found import can_stream
from inspector.evidence.streaming.run import size_of
from inspector.evidence.vector_sources import vectors_of
from inspector.split.building.against.contents import FILE_TEXT, joined_contents
from inspector.split.building.against.corpus import scan_corpus
from inspector.split.building.against.joining import JoinedListing, joined, read_benchmarks
from inspector.split.building.contents import text_columns
from inspector.split.building.draft import ImportDraft
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.pipeline import Pipeline
from inspector.split.building.request import ImportRequest, ScanRequest

MAX_BYTES_AS_DATA_SET = 64 << 20  # Shards up to this size may be read whole, so that every finder can run.


def find_against(request: ScanRequest, progress: Progress) -> tuple[ImportDraft, CaseContents, Found]:
    """Read the first source with its benchmarks, and run the finders."""
    reading, finding = request.reading, request.finding
    benchmarks = read_benchmarks(finding.against, reading.options, part_of_job(progress, 0, 0.02))
    corpus, draft = _corpus(request, progress), None
    if corpus is None or _may_be_data_set(corpus):
        try:
            draft = _JoiningPipeline(benchmarks).run(reading, part_of_job(progress, 0.02, 0.08)).draft
        except InputError:
            if corpus is None:
                raise  # Otherwise it streams, which names what is broken and goes on.
    if draft is not None:
        return _find_in_data_set(draft, request, progress)
    assert corpus is not None
    assert isinstance(reading.cases, Path)
    streaming = part_of_job(progress, 0.02, 0.93)
    cases, found = scan_corpus(reading.cases, corpus, benchmarks, reading.options, finding, streaming)
    return ImportDraft(cases, {}, [], [], frozenset()), CaseContents(cases.ids), found


def _corpus(request: ScanRequest, progress: Progress) -> Corpus | None:
    """None unless the source is shards of text, and no option needs its whole table."""
    reading, options = request.reading, request.reading.options
    streamable = CaseOptions(
        files=options.files, renames=options.renames, ignore=options.ignore, encoding=options.encoding
    )
    if (
        not isinstance(reading.cases, Path)
        or reading.links
        or options != streamable
        or not can_stream(request.finding)
    ):
        return None
    corpus = list_corpus(reading.cases, options, request.finding.paths, progress)
    return corpus if corpus.shards and not corpus.has_pictures else None


def _may_be_data_set(corpus: Corpus) -> bool:
    """One small file, or small files that are named as partitions."""
    is_named = len(corpus.shards) == 1 or all(corpus.shards.values())
    return is_named and sum(map(size_of, corpus.paths)) <= MAX_BYTES_AS_DATA_SET


class _JoiningPipeline(Pipeline):
    def __init__(self, benchmarks: dict[str, Cases]) -> None:
        self._benchmarks = benchmarks

    def listing(self, request: ImportRequest[Input]) -> Listing:
        """A benchmark that lies in the data set's folder is no part of it."""
        places = filter(None, (each.listing.location for each in self._benchmarks.values()))
        return self._read_listing(request.cases, request.options, (*request.paths, *places))

    def cases(self, listing: Listing, options: CaseOptions) -> Cases:
        if earlier_split(listing):
            cause = f"This is a split, and {option('against')} compares a data set with others."
            raise refusal(listing.table.file, cause, "Scan the data set itself.")
        return joined(super().cases(listing, options), self._benchmarks)


def _find_in_data_set(
    draft: ImportDraft, request: ScanRequest, progress: Progress
) -> tuple[ImportDraft, CaseContents, Found]:
    cases, finding = draft.cases, request.finding
    assert isinstance(cases.listing, JoinedListing)
    text = text_columns(cases, finding.text)
    contents = replace(
        joined_contents(cases.listing.parts, text),
        ids=cases.ids,
        partitions=cases.partitions.codes,
        vectors=vectors_of(cases, finding.vector_sources),
    )
    if text and contents.columns is not None and FILE_TEXT in contents.columns:
        text = (*text, FILE_TEXT)
    found = find_links(contents, replace(finding, text=text), part_of_job(progress, 0.1, 0.85))
    return draft, contents, found
