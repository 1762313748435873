"""The steps of an import, in order: read the cases and the link files, match, filter, write.

The command and the API run them once and stop at the first fault. The dialog runs the same steps after
every edit, through `CachedPipeline`.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar, TypeVarTuple, cast

from inspector.base.errors import InputError
from inspector.base.output import check_free_file, staged_file
from inspector.base.progress import Progress, silent
from inspector.data.cases import Cases
from inspector.data.layouts import read_listing
from inspector.data.layouts.in_memory import as_polars
from inspector.data.layouts.listing import Listing
from inspector.data.options import CaseOptions, Input
from inspector.data.partitions import refuse_two_spellings
from inspector.evidence.endpoints.filtering import KeptLinks, filter_links
from inspector.evidence.endpoints.matching import Endpoints, match_endpoints, settle_first_row
from inspector.evidence.endpoints.unknown import explain_unknown
from inspector.evidence.groups import column_groups, identity_links, name_groups
from inspector.evidence.link_files import open_links, read_links
from inspector.evidence.link_files.fastdup import INDEX_FILE
from inspector.evidence.link_files.parsed import LinkInput, ParsedLinks
from inspector.evidence.options import LinkOptions, ReadOptions
from inspector.evidence.times import time_groups
from inspector.split.building.draft import ImportDraft, LinkSource, searched_partitions
from inspector.split.building.existing_split import SPLIT_LAYOUT, cases_of, earlier_split
from inspector.split.building.request import ImportRequest
from inspector.split.building.summary import ImportSummary, summarise_import
from inspector.split.building.write import write_split

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


@dataclass
class LinkRun:
    """The result of each step on one link file, as far as they got before `error`."""

    options: LinkOptions
    opened: LinkInput | None = None
    parsed: ParsedLinks | None = None
    endpoints: Endpoints | None = None
    source: LinkSource | None = None
    error: InputError | None = None


@dataclass
class ImportRun:
    """The result of each step of an import. `error` is a fault in the cases, and leaves no draft."""

    links: list[LinkRun]
    listing: Listing | None = None
    cases: Cases | None = None
    draft: ImportDraft | None = None
    error: InputError | None = None


class Pipeline:
    _progress: Progress = staticmethod(silent)

    def run(self, request: ImportRequest[Input], progress: Progress = silent) -> ImportRun:
        run = ImportRun([LinkRun(file.options) for file in request.links])
        self._progress = progress
        progress("Reading cases", 0.0)
        with self._attempt(run):
            run.listing = self.listing(request)
        progress("Reading links", 0.3)
        for file, link in zip(request.links, run.links, strict=True):
            with self._attempt(link):
                link.opened = self.step(_opened, file.path, link.options.reading)
                link.parsed = self.step(read_links, link.opened)
        if run.listing is None:
            return run
        with self._attempt(run):
            cases = run.cases = self.cases(run.listing, request.options)
            refuse_two_spellings(cases.table.file, cases.partitions)
            searched = searched_partitions(cases, request.searched)
            groups = [self.step(column_groups, cases, name) for name in cases.columns.groups]
            groups += [self.step(name_groups, cases, pattern) for pattern in cases.columns.group_patterns]
            if cases.columns.time is not None:
                groups.append(self.step(time_groups, cases, cases.columns.time, cases.columns.gap))
        if run.error:
            return run
        for link in run.links:
            with self._attempt(link):
                self._match_and_filter(link, cases)
        progress("Linking cases", 0.5)
        files = [link.source for link in run.links if link.source]
        run.draft = ImportDraft(cases, self.step(_identity_links, cases), groups, files, searched)
        return run

    def listing(self, request: ImportRequest[Input]) -> Listing:
        return self.step(self._read_listing, request.cases, request.options, request.paths)

    def cases(self, listing: Listing, options: CaseOptions) -> Cases:
        return self.step(cases_of, listing, options)

    def _read_listing(self, cases: Input, options: CaseOptions, inputs: tuple[Path, ...]) -> Listing:
        return read_listing(cases, options, inputs, self._progress, SPLIT_LAYOUT)

    def step(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return function(*arguments)

    @contextmanager
    def _attempt(self, run: ImportRun | LinkRun) -> Iterator[None]:
        yield

    def _match_and_filter(self, link: LinkRun, cases: Cases) -> None:
        if link.opened is None or link.parsed is None:
            return
        options = link.options
        parsed = link.parsed = self.step(settle_first_row, link.opened, link.parsed, cases, options.matching)
        link.endpoints = self.step(match_endpoints, link.opened.file, parsed, cases, options.matching)
        options.check(has_files=True)
        link.source = self.step(_filtered, link.opened, options, parsed, link.endpoints, cases)
        if error := link.source.error:
            raise error


class CachedPipeline(Pipeline):
    """Repeats only the steps whose input changed, and goes on after a fault so that all can be shown."""

    def __init__(self) -> None:
        self._results: dict[Hashable, object] = {}
        self._used: set[Hashable] = set()

    def __reduce__(self) -> tuple[Callable[[], "CachedPipeline"], tuple[()]]:
        """The cache is too large to send to a worker process, so the worker keeps its own."""
        return _pipeline_of_this_process, ()

    def run(self, request: ImportRequest[Input], progress: Progress = silent) -> ImportRun:
        """Forgets the results that nothing has used since the run before."""
        self._results = {key: result for key, result in self._results.items() if key in self._used}
        self._used = set()
        return super().run(request, progress)

    def listing(self, request: ImportRequest[Input]) -> Listing:
        """The dialog offers only columns that were read, so choosing one need not read a file again."""
        options = request.options.reading
        if isinstance(request.cases, Path) and request.cases.is_dir():
            return super().listing(replace(request, options=replace(options, id=request.options.id)))
        return super().listing(ImportRequest(request.cases, options))

    def step(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        key = function, *(_version(each) if isinstance(each, Path) else each for each in arguments)
        self._used.add(key)
        if key not in self._results:
            self._results[key] = function(*arguments)
        return cast(Result, self._results[key])

    @contextmanager
    def _attempt(self, run: ImportRun | LinkRun) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            run.error = error


def run_import(
    request: ImportRequest[Input], output: Path, progress: Progress = silent, *, force: bool = False
) -> ImportSummary:
    check_free_file(output, request.paths, force=force)
    draft = Pipeline().run(request, progress).draft
    assert draft is not None
    progress("Writing", 0.7)
    summary = summarise_import(draft, output)
    with staged_file(output, [*request.paths, *draft.inputs], force=force) as staging:
        write_split(draft, summary, staging)
    return summary


def _identity_links(cases: Cases) -> dict[str, KeptLinks]:
    """A split that was imported has them already, and a review may have revoked some."""
    earlier = earlier_split(cases.listing)
    return {} if earlier and earlier.split.metadata.coverage is not None else identity_links(cases)


def _opened(links: Input, reading: ReadOptions) -> LinkInput:
    return open_links(links if isinstance(links, Path) else as_polars(links.data), reading)


def _filtered(
    link: LinkInput, options: LinkOptions, parsed: ParsedLinks, endpoints: Endpoints, cases: Cases
) -> LinkSource:
    kept, unknown = filter_links(link.file, parsed, endpoints, cases, options.filtering), None
    if kept.unknown is not None:
        unknown = explain_unknown(kept.unknown, parsed, cases, parsed.matching(options.matching))
    return LinkSource(link.file, link.origin, options, parsed, kept, unknown, endpoints.notes)


@cache
def _pipeline_of_this_process() -> CachedPipeline:
    return CachedPipeline()


def _version(path: Path) -> Hashable:
    """A value that changes when the user saves the file, or a file that is read with it, again."""
    try:
        entries = [path, *sorted(path.iterdir())] if path.is_dir() else [path, *path.parent.glob(INDEX_FILE)]
        return tuple(
            (entry, entry.lstat().st_mtime_ns, entry.stat().st_size if entry.exists() else 0)
            for entry in entries
        )
    except OSError:
        return path
