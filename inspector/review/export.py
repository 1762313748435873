"""The export folder: the corrected data, what changed, a report, and the trail that covers them all."""

import os
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import file_digest
from inspector.base.output import staged_folder
from inspector.base.progress import Progress, silent
from inspector.base.words import counted
from inspector.review.datafiles import write_csv
from inspector.review.events import FORMAT, decode_body
from inspector.review.report import report_html
from inspector.review.review import AnyReview
from inspector.review.source import TRAIL_FILE

CHANGES_FILE = "changes.csv"
REPORT_FILE = "report.html"
_FILE_MANAGERS_OWN = {".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}


@dataclass(frozen=True)
class Written:
    line: bytes  # the export event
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


def export(
    review: AnyReview, folder: Path, reviewer: str, progress: Progress = silent, *, force: bool = False
) -> Written:
    review = review.opened(reviewer)
    with staged_folder(folder, review.inputs, force=force) as staging:
        return fill_folder(review, staging, folder, reviewer, progress)


def fill_folder(review: AnyReview, staging: Path, home: Path, reviewer: str, progress: Progress) -> Written:
    """The long part of `export`, which the window gives to a process that it can kill."""
    with explained_os_errors(home, "written", "Choose a place that has room."):
        progress("Copying the original", 0.05)
        review.outcome.original.write(staging)
        guarded = review.kind.write_files(review.outcome, staging, home, progress)
        progress("Listing the changes", 0.75)
        guarded += write_csv(changes_table(review), staging / CHANGES_FILE)
        progress("Writing the report", 0.85)
        (staging / REPORT_FILE).write_bytes(report_html(review, reviewer, guarded).encode())
        progress("Sealing the trail", 0.95)
        files = {name: file_digest(staging / name) for name in files_in(staging)}
        events = review.exported(reviewer, "", files).trail.events
        (staging / TRAIL_FILE).write_bytes(b"".join(event.line + b"\n" for event in events))
    return Written(events[-1].line, guarded)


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
    names = []
    for parent, folders, files in os.walk(folder, onerror=_refuse_unreadable):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        names += [
            Path(parent, name).relative_to(folder).as_posix()
            for name in [*files, *links]
            if name.lower() not in _FILE_MANAGERS_OWN and not name.startswith("._")
        ]
    return sorted(name for name in names if name != TRAIL_FILE)


def _refuse_unreadable(error: OSError) -> None:
    """A folder that cannot be listed could hide an added file."""
    if not isinstance(error, FileNotFoundError):
        raise refusal(error.filename, f"Cannot be read: {error.strerror}.", "Check its permissions.")
