"""An import that is being set up. It remembers each step, so a new threshold reads and matches nothing."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar, cast

from inspector.base.errors import InputError, refusal
from inspector.split.importing import columns
from inspector.split.importing.cases.cases import Cases, cases_in
from inspector.split.importing.cases.listing import Listing
from inspector.split.importing.cases.partitions import is_usual_partition, refuse_two_spellings
from inspector.split.importing.cases.sources import read_listing
from inspector.split.importing.covered import searched_parts
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.first_row import with_first_row_settled
from inspector.split.importing.glance import link_sample, plain_columns, sample_of, score_histogram
from inspector.split.importing.group_column import column_groups
from inspector.split.importing.importable import LINK_SUFFIXES
from inspector.split.importing.links.fastdup import INDEX_FILE
from inspector.split.importing.links.formats import open_links, read_links
from inspector.split.importing.links.found import Groups, LinkInput
from inspector.split.importing.matching import match_endpoints
from inspector.split.importing.options import CaseOptions, ImportRequest, LinkFile
from inspector.split.importing.preview import CasesPreview, FilePreview, ImportPreview
from inspector.split.importing.source import Provenance, storable
from inspector.split.importing.steps import link_source
from inspector.split.importing.summary import group_summaries, summarise_import
from inspector.split.importing.twins import twin_links
from inspector.split.importing.write import write_split

Result = TypeVar("Result")


class Workbench:
    def __init__(self) -> None:
        self._known: dict[Hashable, object] = {}
        self._used: set[Hashable] = set()

    def __reduce__(self) -> tuple[Callable[[], "Workbench"], tuple[()]]:
        """Sent to another process, it is that process's own workbench, with what that remembers."""
        return _resident, ()

    def add(self, request: ImportRequest | None, paths: Sequence[Path]) -> ImportRequest:
        """More link files; but until the cases are usable, any of the files may be the cases."""
        if request and self._cases(request.with_links(paths))[1] is not None:
            return request.with_links(paths)
        cases, links = self._arranged(list(dict.fromkeys([*(request.paths if request else ()), *paths])))
        earlier = {file.path: file for file in request.links} if request else {}
        files = tuple(earlier.get(path, LinkFile(path)) for path in links)
        if request and request.cases == cases:
            return replace(request, links=files)
        return self.with_cases(ImportRequest(cases, links=files), cases)

    def with_cases(self, request: ImportRequest | None, cases: Path) -> ImportRequest:
        """Other cases for the same link files, with the label and path columns that are plain."""
        fresh = ImportRequest(
            cases, links=tuple(f for f in (request.links if request else ()) if f.path != cases)
        )
        with suppress(InputError):
            plain = plain_columns(self._listing(fresh))
            return replace(fresh, options=CaseOptions(label=plain.label, path=plain.path))
        return fresh

    def preview(self, request: ImportRequest) -> ImportPreview:
        return self._work(request)[0]

    def write(self, request: ImportRequest, seen: ImportPreview, output: Path, staging: Path) -> None:
        """Only what the user has `seen` is written, to `staging`, for the caller to move to `output`."""
        preview, draft = self._work(request)
        for error in (preview.cases.error, *(file.error for file in preview.files)):
            if error:
                raise error
        if (preview.outcome, preview.warnings) != (seen.outcome, seen.warnings):
            raise refusal(
                "", "A file has changed since it was read.", "Check the new result, and import again."
            )
        assert draft is not None
        write_split(draft, summarise_import(draft, output), staging)

    def _arranged(self, paths: Sequence[Path]) -> tuple[Path, list[Path]]:
        """The cases and the link files, among files that were opened together."""
        named = [path for path in paths if is_usual_partition(path.stem)] if len(paths) > 1 else []
        tables = [path for path in named if self._merit(path)[:2] == (False, True)]
        if len(tables) > 1 and len({path.parent for path in tables}) == 1:
            return tables[0].parent, [path for path in paths if path not in tables]
        cases = max(paths, key=self._merit) if len(paths) > 1 else paths[0]
        return cases, [path for path in paths if path != cases]

    def _work(self, request: ImportRequest) -> tuple[ImportPreview, Draft | None]:
        self._used = set()
        shown, cases = self._cases(request)
        files = [self._file(file, cases) for file in request.links]
        draft = outcome = None
        if cases is not None:
            groups = [
                self._once((cases, name), partial(column_groups, cases, name))
                for name in cases.columns.groups
            ]
            twins = self._once((cases, twin_links), partial(twin_links, cases))
            sources = [source for _, source in files if source]
            draft = Draft(cases, twins, groups, sources, searched_parts(cases, request.searched))
            shown, outcome = replace(shown, groups=tuple(group_summaries(draft))), draft.outcome()
        self._known = {key: value for key, value in self._known.items() if key in self._used}
        return ImportPreview(shown, tuple(preview for preview, _ in files), outcome), draft

    def _once(self, key: Hashable, step: Callable[[], Result]) -> Result:
        self._used.add(key)
        if key not in self._known:
            self._known[key] = step()
        return cast(Result, self._known[key])

    def _listing(self, request: ImportRequest) -> Listing:
        path, options = (
            request.cases,
            CaseOptions(encoding=request.options.encoding, header=request.options.header),
        )
        others: tuple[Path, ...] = ()
        if path.is_dir():
            options, others = (
                replace(options, id=request.options.id),
                tuple(file.path for file in request.links),
            )
        return self._once((_version(path), options, others), partial(read_listing, path, options, others))

    def _merit(self, path: Path) -> tuple[bool, bool, bool]:
        """As cases: whether it reads whole under usual names, has a column of ids, and reads at all."""
        has_ids = is_listing = False
        if path.suffix.lower() not in LINK_SUFFIXES:
            with suppress(InputError):
                listing = self._listing(ImportRequest(path))
                if listing.earlier:
                    return True, True, True
                is_listing = True
                has_ids = listing.id is None and bool(
                    columns.fitting(listing.table.cells.columns, columns.ID)
                )
                names = cases_in(listing, CaseOptions()).partitions.names
                return has_ids or any(map(is_usual_partition, names)), has_ids, True
        return False, has_ids, is_listing

    def _cases(self, request: ImportRequest) -> tuple[CasesPreview, Cases | None]:
        shown = CasesPreview()
        try:
            listing = self._listing(request)
            shown = CasesPreview(
                sample_of(listing.table.cells), plain_columns(listing), listing.earlier is not None
            )
            # The partitions are shown before they are renamed, so that a bad new name can be put right.
            as_written = replace(request.options, renames=())
            per_source = any(map(self._names_sources, request.links))
            cases = self._once(
                (listing, as_written, per_source), partial(cases_in, listing, as_written, per_source)
            )
            shown = replace(
                shown, partitions=tuple(zip(cases.partitions.names, cases.partitions.sizes, strict=True))
            )
            cases = self._once(
                (listing, request.options, per_source),
                partial(cases_in, listing, request.options, per_source),
            )
            shown = replace(shown, renamed=cases.partitions.names)
            refuse_two_spellings(listing.table.file, cases.partitions)
            searched_parts(cases, request.searched)
        except InputError as error:
            return replace(shown, error=error), None
        return replace(shown, notes=cases.notes), cases

    def _opened(self, file: LinkFile) -> tuple[LinkInput, Provenance]:
        reading = file.options.reading
        version = _version(file.path), _version(file.path.with_name(INDEX_FILE))
        return self._once((version, reading), partial(open_links, file.path, reading))

    def _names_sources(self, file: LinkFile) -> bool:
        """A file that cannot be read shows its fault on its own page."""
        with suppress(InputError):
            link = self._opened(file)[0]
            return self._once(link, partial(read_links, link)).names_sources
        return False

    def _file(self, file: LinkFile, cases: Cases | None) -> tuple[FilePreview, LinkSource | None]:
        shown, options = FilePreview(storable(file.path.name)), file.options
        try:
            link, origin = self._opened(file)
            try:
                found = self._once(link, partial(read_links, link))
            finally:
                shown = replace(shown, sample=link_sample(link), is_table=link.parsed_table is not None)
            shown = replace(
                shown,
                reading=found.reading,
                sample=shown.sample
                if shown.sample.columns
                else sample_of(found.links.rows.drop("place", "implied", strict=False)),
            )
            if cases is None:
                return shown, None
            are_rows = isinstance(found.links, Groups) and found.links.are_rows
            if are_rows and cases.table.is_in_order and options.matching.match != "row":
                shown = replace(shown, fitting_match="row")
            found = self._once(
                (link, cases, options.matching),
                partial(with_first_row_settled, link, found, cases, options.matching),
            )
            endpoints = self._once(
                (found, cases, options.matching),
                partial(match_endpoints, link.file, found, cases, options.matching),
            )
            shown = replace(
                shown,
                histogram=self._once(endpoints, partial(score_histogram, found, endpoints, cases)),
                fitting_match=None,
            )
            options.check(has_files=True)
            source = self._once(
                (endpoints, options),
                partial(link_source, link.file, origin, options, found, endpoints, cases),
            )
        except InputError as error:
            return replace(shown, error=error), None
        fitting = source.unknown.match if source.unknown else None
        return replace(
            shown,
            counts=source.kept.counts,
            unknown=source.unknown,
            fitting_match=fitting,
            notes=source.notes,
            error=source.error,
        ), source


@cache
def _resident() -> Workbench:
    return Workbench()


def _version(path: Path) -> Hashable:
    """Changes when the user saves the file again."""
    try:
        entries = [path, *sorted(path.iterdir())] if path.is_dir() else [path]
        return tuple(
            (entry, entry.lstat().st_mtime_ns, entry.stat().st_size if entry.exists() else 0)
            for entry in entries
        )
    except OSError:
        return path
