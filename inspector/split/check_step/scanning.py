"""A scan that is looked at before it is saved, and judged again at other thresholds without a new search."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.folders import imports_folder
from inspector.base.output import staged_file
from inspector.base.progress import Progress
from inspector.data.layouts import list_folds
from inspector.data.tables.input_file import storable
from inspector.evidence.finders.registry import FINDERS
from inspector.review.kind import Outcome
from inspector.review.source import Original, stored_name
from inspector.split.building.existing_split import SPLIT_LAYOUT, earlier_split
from inspector.split.building.pipeline import Pipeline
from inspector.split.building.request import ScanRequest
from inspector.split.building.scan import Scan, run_scan, scan_at
from inspector.split.building.write import remember_origin
from inspector.split.check_step.facts import Facts, facts_of
from inspector.split.state import SplitState


@dataclass(frozen=True, eq=False)
class Checked:
    """A split that is not saved yet, with what there is to show of it."""

    outcome: Outcome[SplitState]
    path: Path  # where it is saved for a review
    facts: Facts
    notes: Sequence[str]  # on how the cases were read
    columns: Sequence[str]
    folds: int

    def save(self) -> Path:
        """The name holds a digest of the content, so a file of that name is this very split."""
        with staged_file(self.path, force=True) as staging:
            staging.write_bytes(b"".join(self.outcome.original.files.values()))
        return self.path


@dataclass(frozen=True, eq=False)
class Refused:
    """A scan that failed, with what the controls can offer to put it right."""

    error: InputError
    columns: Sequence[str]
    folds: int


def checked_review(outcome: Outcome[SplitState], path: Path, progress: Progress) -> Checked:
    """The same for the split of a review, which lies at `path` already."""
    columns = [each.name for each in outcome.first.split.metadata.columns]
    return Checked(outcome, path, facts_of(outcome, progress), (), columns, 1)


class Scanner:
    """Keeps its latest scan, whose scores serve for other thresholds."""

    def __init__(self) -> None:
        self._latest: Scan | None = None

    def __reduce__(self) -> tuple[Callable[[], "Scanner"], tuple[()]]:
        """A scan is too large to send, so the worker process keeps its own."""
        return _scanner_of_this_process, ()

    def check(self, request: ScanRequest, is_refilter: bool, progress: Progress) -> Checked | Refused:
        """`is_refilter` says that only the thresholds differ from the request before."""
        try:
            return _checked(request, self._scan(request, is_refilter, progress), progress)
        except InputError as error:
            return Refused(error, _columns_in(request), _count_folds(request))

    def _scan(self, request: ScanRequest, is_refilter: bool, progress: Progress) -> Scan:
        latest, self._latest = self._latest, None
        defaults = {name: each.threshold for name, each in FINDERS.items() if each.threshold}
        # Of a corpus, only the documents with a hit are kept, and those depend on the threshold.
        can_refilter = latest is not None and is_refilter and latest.found.inputs is not None
        found = (
            latest.found.at({**defaults, **request.finding.thresholds}) if latest and can_refilter else None
        )
        if latest is not None and found is not None:
            self._latest = scan_at(latest, found, request, imports_folder())
        else:
            del latest
            self._latest = run_scan(request, imports_folder(), progress)
        return self._latest


@cache
def _scanner_of_this_process() -> Scanner:
    return Scanner()


def _checked(request: ScanRequest, scan: Scan, progress: Progress) -> Checked:
    listing = scan.draft.cases.listing
    remember_origin(listing)
    outcome = Outcome(Original.of_file(scan.data), scan.state, scan.state, listing.base.absolute())
    location = listing.location.absolute().name if listing.location else ""
    dataset = earlier_split(listing) and next(iter(scan.state.split.metadata.imports)).dataset
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', "-", storable(dataset.name if dataset else location))[:60]
    return Checked(
        outcome,
        imports_folder() / stored_name(name or "data", outcome.original.sha256),
        facts_of(outcome, progress),
        [note.text for note in scan.summary.notes if not note.is_warning],
        listing.table.cells.columns,
        1 if request.reading.options.fold is None else _count_folds(request),
    )


def _columns_in(request: ScanRequest) -> Sequence[str]:
    with suppress(InputError):
        reading = replace(request.reading, options=request.reading.options.reading)
        return Pipeline().listing(reading).table.cells.columns
    return ()


def _count_folds(request: ScanRequest) -> int:
    reading = request.reading
    with suppress(InputError):
        if isinstance(reading.cases, Path):
            return len(
                list_folds(reading.cases, replace(reading.options, fold=None), reading.paths, SPLIT_LAYOUT)
            )
    return 1
