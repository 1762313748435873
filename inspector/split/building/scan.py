"""A scan: read a data set as an import does, find links among its cases, and judge the split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.options import as_arguments
from inspector.base.output import check_free_file, staged_file
from inspector.base.progress import Progress, part_of_job, silent
from inspector.base.spelling import AS_FLAGS, Spelling, option
from inspector.base.verdict import Status
from inspector.base.words import counted, quoted, shown
from inspector.data.layouts import list_folds
from inspector.data.paths import refuse_case_file
from inspector.data.tables.text_table import check_split_size
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.finders.registry import check_finders
from inspector.evidence.finders.result import Found
from inspector.split.building.against.scan import find_against
from inspector.split.building.assemble import split_of
from inspector.split.building.contents import contents_of, text_columns
from inspector.split.building.draft import ImportDraft
from inspector.split.building.existing_split import SPLIT_LAYOUT
from inspector.split.building.found_links import with_found
from inspector.split.building.pipeline import Pipeline
from inspector.split.building.request import ScanRequest
from inspector.split.building.summary import ImportSummary, summarise_import
from inspector.split.building.suspects import with_suspects
from inspector.split.building.write import remember_origin, split_pieces
from inspector.split.check import text_lines
from inspector.split.duplicates import label_conflicts
from inspector.split.format.suspects import SuspectRecord
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes, summarise
from inspector.split.verdict.assessment import VERDICT_WORDS
from inspector.split.verdict.suspects import description, open_suspects

VERDICT_KEYS = {Status.CLEAN: "clean", Status.INCONCLUSIVE: "inconclusive", Status.FINDINGS: "leaks"}
_MAX_UNREADABLE = 20


@dataclass(frozen=True, eq=False)
class Scan:
    """The split that a scan made, with the result of each step."""

    draft: ImportDraft
    contents: CaseContents
    found: Found
    summary: ImportSummary
    state: SplitState

    @cached_property
    def data(self) -> bytes:
        """The split file, with paths as seen from the summary's path."""
        data = b"".join(split_pieces(self.draft, self.summary))
        check_split_size(self.draft.cases.table.file, len(data))
        return data

    @property
    def status(self) -> Status:
        return summarise(self.state).verdict.status

    def lines(self) -> list[str]:
        """What was read and found, and then in brief what `check` says of the split."""
        return [*self.reading_lines(), *text_lines(self.state, brief=True)]

    def reading_lines(self) -> list[str]:
        ids, faults = self.contents.ids, list(self.found.unreadable.items())
        lines = [f"{quoted(ids[case], 200)} cannot be read: {shown(why, 200)}" for case, why in faults]
        if len(lines) > _MAX_UNREADABLE:
            lines[_MAX_UNREADABLE:] = [
                f"  and {len(lines) - _MAX_UNREADABLE:,} more; {option('json')} lists them all."
            ]
        return [*self.summary.reading_lines(), *lines]

    def report(self, spelling: Spelling = AS_FLAGS) -> dict[str, Any]:
        """What --json prints."""
        split, summary = self.state.split, summarise(self.state)
        record = split.metadata.scan
        assert record is not None
        keys = "name", "version", "threshold", "cases", "links", "method", "columns"
        return {
            "verdict": VERDICT_KEYS[summary.verdict.status],
            "grounds": list(map(spelling, summary.verdict.explanation)),
            "holes": [_hole_report(hole, spelling) for hole in summary.assessment.holes],
            "suspects": [_suspect_report(each) for each in open_suspects(split.metadata.suspects)],
            "cases": dict(
                zip(split.partitions, partition_sizes(split, split.partition).tolist(), strict=True)
            ),
            "leaked": dict(zip(split.partitions, summary.affected, strict=True)),
            "links": len(split.links),
            "label_conflicts": label_conflicts(self.state),
            "finders": [{key: getattr(finder, key) for key in keys} for finder in record.finders],
            "unreadable": [case.id for case in record.unreadable],
        }


def _arguments(options: Iterable[tuple[str, Any]]) -> list[str]:
    """The command line's words for these options, of which a name may come more than once."""
    return [word for name, value in options for word in as_arguments({name: value})]


def _suspect_report(suspect: SuspectRecord) -> dict[str, Any]:
    accept, dismiss = _arguments(suspect.accept), _arguments(suspect.dismiss)
    facts = {"name": suspect.name, "values": suspect.values, "shared": suspect.shared}
    return {**facts, "text": description(suspect), "accept": accept, "dismiss": dismiss}


def _hole_report(hole: Hole, spelling: Spelling) -> dict[str, Any]:
    answers = [{"label": answer.label, "arguments": _arguments(answer.options)} for answer in hole.answers]
    return {"kind": hole.kind, "name": hole.name, "text": spelling(hole.text), "answers": answers}


def run_scan(request: ScanRequest, folder: Path, progress: Progress = silent) -> Scan:
    """Writes nothing. The split that it returns is one to be saved in `folder`."""
    check_finders(request.finding)
    draft, contents, found = (find_against if request.finding.against else _find)(request, progress)
    return _judged(draft, contents, found, request, folder, progress)


def scan_at(scan: Scan, found: Found, request: ScanRequest, folder: Path) -> Scan:
    """The same search at other thresholds, for which `Found.at` gave `found`."""
    return _judged(scan.draft, scan.contents, found, request, folder, silent)


def _judged(
    draft: ImportDraft,
    contents: CaseContents,
    found: Found,
    request: ScanRequest,
    folder: Path,
    progress: Progress,
) -> Scan:
    draft = with_found(draft, found)
    if found.inputs is not None:  # a corpus has passed by, and cannot be looked at again
        progress("Looking for groups", 0.95)
        draft = with_suspects(draft, found, request.finding.as_groups, request.keeps_partitions)
    progress("Finding components", 0.98)
    summary = summarise_import(draft, folder / "split.json")
    return Scan(draft, contents, found, summary, SplitState.of(split_of(draft, summary)))


def _find(request: ScanRequest, progress: Progress) -> tuple[ImportDraft, CaseContents, Found]:
    draft = Pipeline().run(request.reading, part_of_job(progress, 0, 0.1)).draft
    assert draft is not None
    if draft.against and draft.against.shards:
        cause = "This split holds only those documents of a corpus that have a hit."
        raise refusal(draft.cases.table.file, cause, "Scan the corpus itself.")
    finding = replace(request.finding, text=text_columns(draft.cases, request.finding.text))
    contents = contents_of(draft.cases, finding.text, finding.vector_sources)
    return draft, contents, find_links(contents, finding, part_of_job(progress, 0.1, 0.85))


def scan_to(request: ScanRequest, output: Path | None, progress: Progress, *, force: bool) -> Scan:
    """Also saves the split, if there is an `output`."""
    if output is None:
        return run_scan(request, Path(), progress)
    check_free_file(output, request.paths, force=force)
    scan = run_scan(request, output.parent, progress)
    cases = scan.draft.cases
    refuse_case_file(cases.paths, cases.listing.base, output)
    with staged_file(output, [*request.paths, *scan.draft.inputs], force=force) as staging:
        staging.write_bytes(scan.data)
    remember_origin(cases.listing)
    return scan


def fold_requests(request: ScanRequest, output: Path | None) -> list[ScanRequest]:
    """A request for each fold, where the data set has several and none is chosen. Otherwise none."""
    reading = request.reading
    if request.finding.against or reading.options.fold is not None or not isinstance(reading.cases, Path):
        return []
    count = len(list_folds(reading.cases, reading.options, reading.paths, SPLIT_LAYOUT))
    if count > 1 and output is not None:
        cause = f"The data set has {counted(count, 'fold')}, and a split file holds one."
        raise refusal(reading.cases, cause, f"Choose one with {option('fold')}, from 0 to {count - 1}.")
    options = (replace(reading.options, fold=fold) for fold in range(count if count > 1 else 0))
    return [replace(request, reading=replace(reading, options=each)) for each in options]


@dataclass(frozen=True)
class ScanOutcome:
    """Of one split, or of all the folds of a data set."""

    status: Status
    headline: str
    lines: Sequence[str]
    report: dict[str, Any]


def scan_each_fold(
    request: ScanRequest, output: Path | None, progress: Progress, *, force: bool
) -> ScanOutcome:
    """The verdict on several folds is the worst of theirs."""
    if not (requests := fold_requests(request, output)):
        scan = scan_to(request, output, progress, force=force)
        return ScanOutcome(scan.status, summarise(scan.state).verdict.lines()[0], scan.lines(), scan.report())
    statuses, lines, reports = [], [], []
    for fold, each in enumerate(requests):
        scan = run_scan(each, Path(), part_of_job(progress, fold / len(requests), 1 / len(requests)))
        statuses.append(scan.status)
        lines += [f"Fold {fold}:", *(f"  {line}" for line in scan.lines())]
        reports.append({"fold": fold, **scan.report()})
    worst = max(statuses, key=list(VERDICT_KEYS).index)
    headline = f"{VERDICT_WORDS[worst]}: {statuses.count(worst)} of {counted(len(statuses), 'fold')}."
    return ScanOutcome(
        worst, headline, [*lines, headline], {"verdict": VERDICT_KEYS[worst], "folds": reports}
    )
