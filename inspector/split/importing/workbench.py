"""An import that is being set up. It remembers each step, so a new threshold reads and matches nothing."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import polars as pl

from inspector.base.errors import InputError
from inspector.split.importing import columns
from inspector.split.importing.cases.cases import Cases, cases_in
from inspector.split.importing.cases.listing import Listing
from inspector.split.importing.cases.partitions import is_usual_partition
from inspector.split.importing.cases.sources import read_listing
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.importable import LINK_SUFFIXES
from inspector.split.importing.kept import column_groups
from inspector.split.importing.links.formats import open_links, read_links
from inspector.split.importing.links.found import Found, Groups, LinkInput, Pairs
from inspector.split.importing.matching import Endpoints, match_endpoints
from inspector.split.importing.options import CaseOptions, LinkFile, Request
from inspector.split.importing.preview import CasesPreview, FilePreview, Histogram, Preview, Sample
from inspector.split.importing.steps import finish, link_source
from inspector.split.importing.summary import ImportSummary, group_summaries

Result = TypeVar("Result")
_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_LETTERS = 100, 200, 200
_BINS = 48


class Workbench:
    def __init__(self) -> None:
        self._known: dict[Hashable, object] = {}
        self._used: set[Hashable] = set()

    def arrange(self, paths: Sequence[Path]) -> Request:
        """Tell the cases from the link files, among files that were opened together."""
        tables = [
            path for path in paths if is_usual_partition(path.stem) and self._merit(path)[:2] == (False, True)
        ]
        if len(tables) > 1 and len({path.parent for path in tables}) == 1:
            return Request(
                tables[0].parent, links=tuple(LinkFile(path) for path in paths if path not in tables)
            )
        cases = max(paths, key=self._merit) if len(paths) > 1 else paths[0]
        return Request(cases, links=tuple(LinkFile(path) for path in paths if path != cases))

    def preview(self, request: Request) -> Preview:
        return self._work(request)[0]

    def write(self, request: Request, output: Path) -> ImportSummary:
        preview, draft = self._work(request)
        for error in (preview.cases.error, *(file.error for file in preview.files)):
            if error:
                raise error
        assert draft is not None
        return finish(draft, output)

    def _work(self, request: Request) -> tuple[Preview, Draft | None]:
        self._used = set()
        shown, cases = self._cases(request)
        files = [self._file(file, cases) for file in request.links]
        draft = outcome = None
        if cases is not None:
            groups = [
                self._once((cases, name), partial(column_groups, cases, name))
                for name in cases.columns.groups
            ]
            draft = Draft(cases, groups, [source for _, source in files if source])
            shown, outcome = replace(shown, groups=tuple(group_summaries(draft))), draft.outcome()
        self._known = {key: value for key, value in self._known.items() if key in self._used}
        return Preview(shown, tuple(preview for preview, _ in files), outcome), draft

    def _once(self, key: Hashable, step: Callable[[], Result]) -> Result:
        self._used.add(key)
        if key not in self._known:
            self._known[key] = step()
        return cast(Result, self._known[key])

    def _listing(self, request: Request) -> Listing:
        path, options = request.cases, CaseOptions(encoding=request.options.encoding)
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
                listing = self._listing(Request(path))
                is_listing = True
                has_ids = listing.id is None and bool(
                    columns.fitting(listing.table.cells.columns, columns.ID)
                )
                names = cases_in(listing, CaseOptions()).partitions.names
                return has_ids or any(map(is_usual_partition, names)), has_ids, True
        return False, has_ids, is_listing

    def _cases(self, request: Request) -> tuple[CasesPreview, Cases | None]:
        shown = CasesPreview()
        try:
            listing = self._listing(request)
            shown = CasesPreview(
                _sample(listing.table.cells), _plain_columns(listing), listing.earlier is not None
            )
            # The partitions are shown before they are renamed, so that a bad new name can be put right.
            as_written = replace(request.options, renames=())
            cases = self._once((listing, as_written), partial(cases_in, listing, as_written))
            shown = replace(
                shown, partitions=tuple(zip(cases.partitions.names, cases.partitions.sizes, strict=True))
            )
            cases = self._once((listing, request.options), partial(cases_in, listing, request.options))
        except InputError as error:
            return replace(shown, error=error), None
        return replace(shown, notes=cases.notes), cases

    def _file(self, file: LinkFile, cases: Cases | None) -> tuple[FilePreview, LinkSource | None]:
        shown, options = FilePreview(), file.options
        try:
            link, origin = self._once(
                (_version(file.path), options.reading), partial(open_links, file.path, options.reading)
            )
            try:
                found = self._once(link, partial(read_links, link))
            finally:
                shown = FilePreview(_link_sample(link))
            shown = replace(
                shown,
                reading=found.reading,
                sample=shown.sample
                if shown.sample.columns
                else _sample(found.links.rows.drop("place", "implied", strict=False)),
            )
            if isinstance(found.links, Groups) and found.links.are_rows and options.matching.match != "row":
                shown = replace(shown, fitting_match="row")
            if cases is None:
                return shown, None
            endpoints = self._once(
                (found, cases, options.matching),
                partial(match_endpoints, link.file, found, cases, options.matching),
            )
            shown = replace(
                shown,
                histogram=self._once(endpoints, partial(_histogram, found, endpoints, cases)),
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


def _sample(cells: pl.DataFrame) -> Sample:
    head = cells[:_SAMPLE_ROWS, :_SAMPLE_COLUMNS].select(pl.all().fill_null("").str.slice(0, _SAMPLE_LETTERS))
    return Sample(tuple(cells.columns), tuple(head.rows()), cells.height)


def _link_sample(link: LinkInput) -> Sample:
    return Sample() if link.parsed_table is None else _sample(link.parsed_table.cells)


def _plain_columns(listing: Listing) -> CaseOptions:
    if listing.earlier:
        return CaseOptions()
    cells = listing.table.cells
    path = columns.plain_choice(cells.columns, columns.PATH)
    if path not in (None, "path") and not any(
        _is_file(listing.base, name) for name in cells[str(path)].drop_nulls()[:5]
    ):
        path = None
    return CaseOptions(
        id=listing.id or columns.plain_choice(cells.columns, columns.ID),
        partition=listing.partition or columns.plain_choice(cells.columns, columns.PARTITION),
        label=columns.plain_choice(cells.columns, columns.LABEL),
        path=path,
    )


def _is_file(base: Path, name: str) -> bool:
    """A path in a cell that leads to another machine is not followed."""
    with suppress(OSError):
        return not name.startswith(("//", "\\\\")) and (base / name).is_file()
    return False


def _histogram(found: Found, endpoints: Endpoints, cases: Cases) -> Histogram | None:
    if not isinstance(found.links, Pairs) or found.links.scores is None or found.links.scores.range is None:
        return None
    scores, (low, high) = found.links.scores.values, found.links.scores.range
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
