"""The export folder: the corrected data, what changed, a report, and the trail that covers them all."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from inspector.base.errors import explained_os_errors
from inspector.base.files import file_digest
from inspector.base.output import staged_folder
from inspector.base.progress import Progress, silent
from inspector.base.words import counted
from inspector.base.written import TRAIL_FILE, files_under
from inspector.review import signatures
from inspector.review.datafiles import write_csv
from inspector.review.events import EXPORT, FORMAT, decode_body
from inspector.review.report import report_html
from inspector.review.review import AnyReview

CHANGES_FILE = "changes.csv"
REPORT_FILE = "report.html"


@dataclass(frozen=True)
class ExportRequest:
    folder: Path
    reviewer: str
    key: str = ""  # to sign with
    force: bool = False

    def inputs(self, review: AnyReview) -> list[Path]:
        return [*review.inputs, *([signatures.key_file(self.key)] if self.key else [])]


@dataclass(frozen=True)
class Written:
    line: bytes  # the export event
    signature_files: dict[str, bytes]
    guarded_cells: int

    @property
    def head(self) -> str:
        return decode_body(self.line).hash

    @property
    def notes(self) -> list[str]:
        if not self.guarded_cells:
            return []
        cells = counted(self.guarded_cells, "CSV cell")
        return [f"{cells} got a leading apostrophe, so that a spreadsheet runs no formula."]


def export(review: AnyReview, request: ExportRequest, progress: Progress = silent) -> Written:
    """Write the review's export folder, whole or not at all."""
    review = review.opened(request.reviewer)
    with staged_folder(request.folder, request.inputs(review), force=request.force) as staging:
        return fill_folder(review, staging, request, progress)


def fill_folder(review: AnyReview, staging: Path, request: ExportRequest, progress: Progress) -> Written:
    """The long part of `export`, which the window gives to a process that it can kill."""
    review = replace(review, outcome=replace(review.outcome, attachments=review.attachments))
    with explained_os_errors(request.folder, "written", "Choose a place that has free space."):
        progress("Copying the original", 0.05)
        review.outcome.original.write(staging)
        _write_files(review.attachments, staging)
        guarded = review.kind.write_files(review.outcome, staging, request.folder, progress)
        progress("Listing the changes", 0.75)
        guarded += write_csv(changes_table(review), staging / CHANGES_FILE)
        progress("Writing the report", 0.85)
        report = report_html(review, request.reviewer, guarded, is_signed=bool(request.key))
        (staging / REPORT_FILE).write_bytes(report.encode())
        progress("Sealing the trail", 0.95)
        files = {name: file_digest(staging / name) for name in files_in(staging)}
        # The event names its signature, so that an export whose signature was stripped does not verify.
        name = signatures.free_name(files) if request.key else ""
        trail = review.exported(request.reviewer, files, name).trail
        last = trail.events[-1]
        signature = signatures.signed(last.reviewer, last.hash, request.key).files(name) if name else {}
        _write_files({TRAIL_FILE: trail.text(), **signature}, staging)
    return Written(last.line, signature, guarded)


def holds_review(folder: Path, review: AnyReview) -> bool:
    """Whether the folder is an export whose trail ends in the review's latest event."""
    if (last := review.trail.last) is None or last.action != EXPORT:
        return False
    try:
        with (folder / TRAIL_FILE).open("rb") as stream:
            stream.seek(-len(last.line) - 1, os.SEEK_END)
            return stream.read() == last.line + b"\n"
    except OSError:
        return False


def _write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


def changes_table(review: AnyReview, version: int = FORMAT) -> pl.DataFrame:
    """A row for each thing that a standing edit changed, under the name of whoever first decided it."""
    rows = []
    for event, cells, author in review.standing_decisions():
        start = str(event.seq), f"{author.time:%Y-%m-%dT%H:%M:%SZ}", author.reviewer, event.action
        rows.append((*start, *cells, author.reason, None if author is event else event.reviewer))
    names = ["event", "time", "reviewer", "action", *review.kind.change_columns, "reason", "carried_by"]
    table = pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")
    return table.drop("carried_by") if version == 1 else table


def files_in(folder: Path) -> list[str]:
    """Everything but the trail and a file manager's own files. A link to a folder counts as a file."""
    return sorted(name for name in files_under(folder) if name != TRAIL_FILE)
