"""Checking an export folder with nothing but the folder."""

import io
from collections.abc import Iterable
from pathlib import Path

from inspector.base.errors import Fault, InputError, VerificationError, explained_os_errors, refusal
from inspector.base.files import file_digest, read_bytes
from inspector.base.progress import Progress, silent
from inspector.base.words import quoted, sentence, shown
from inspector.kinds import KINDS
from inspector.review import events
from inspector.review.datafiles import compare_csv
from inspector.review.events import Body, BrokenTrailError, NewerFormatError
from inspector.review.export import CHANGES_FILE, REPORT_FILE, changes_table, files_in
from inspector.review.kind import kind_named
from inspector.review.review import AnyReview, Review
from inspector.review.source import TRAIL_FILE

_HINT = "Get the export again from whoever made it."


def read_export(folder: Path, progress: Progress = silent) -> AnyReview:
    """The export's review, once everything in the folder has been checked."""
    with explained_os_errors(folder, "read"):
        if not folder.is_dir():
            raise refusal(folder, "Is not a folder.", "Give the folder that holds audit.jsonl.")
    try:
        return _checked(folder, progress)
    except NewerFormatError as error:
        raise refusal(folder, f"A later release made this export. {error}", "Upgrade to open it.") from error
    except BrokenTrailError as error:
        failure = refusal(
            folder / TRAIL_FILE, error.cause, _HINT, f"line {error.seq + 1} (event {error.seq})"
        )
    except InputError as error:
        failure = error
    raise VerificationError(failure.file, failure.faults[:1])


def check_requirements(review: AnyReview, *, head: str | None, valid: bool, approval: bool) -> None:
    unmet = []
    found = review.trail.events[-1].hash
    if head is not None and head.strip().lower() != found:
        unmet.append(f"The head is {found}, not {quoted(head)}.")
    if valid and not (verdict := review.verdict).passes:
        unmet.append(
            " ".join([f"The corrected data does not pass. {sentence(verdict.text)}", *verdict.holes])
        )
    if approval and review.trail.approval is None:
        unmet.append(review.trail.why_not_approved())
    if unmet:
        raise VerificationError(review.path, [Fault("", cause) for cause in unmet])


def _checked(folder: Path, progress: Progress) -> AnyReview:
    progress("Checking the trail", 0.02)
    lines, first, last = _chain(folder)
    progress("Checking the digests", 0.08)
    _check_digests(folder, last.files)
    if first.kind not in KINDS:
        raise BrokenTrailError(0, f"Its kind {quoted(first.kind)} is not known.")
    kind = kind_named(first.kind)
    outcome = kind.read_copy(folder, None, progress)
    progress("Replaying the trail", 0.5)
    review = Review(kind, first.name, folder.absolute(), outcome).replayed(lines)
    progress("Comparing the files", 0.6)
    _refuse_unknown_files(folder, last.files, [*outcome.original.files, *kind.exported_files(last.format)])
    kind.compare_files(review.outcome, folder, last.format, progress)
    compare_csv(changes_table(review, last.format), folder / CHANGES_FILE, last.format)
    return review


def _chain(folder: Path) -> tuple[list[bytes], Body, Body]:
    path = folder / TRAIL_FILE
    if not path.is_file():
        raise refusal(path, "Is missing.", _HINT)
    lines: list[bytes] = []
    bodies: list[Body] = []
    for seq, line in enumerate(io.BytesIO(read_bytes(path))):
        if not line.endswith(b"\n"):
            raise BrokenTrailError(seq, "It is cut off, or was added: the line has no end.")
        lines.append(line[:-1])
        bodies.append(events.read_line(lines[-1], seq, bodies[-1].hash if bodies else None))
    if not bodies or bodies[-1].action != events.EXPORT:
        raise BrokenTrailError(len(lines), "The trail is cut off: it does not end with its export event.")
    if bodies[-1].format < 1:
        raise BrokenTrailError(len(lines) - 1, "It has no format version.")
    return lines, bodies[0], bodies[-1]


def _refuse_unknown_files(folder: Path, names: Iterable[str], data_files: list[str]) -> None:
    """An unknown file is refused even if the trail lists it, since nothing checks its content."""
    known = {*data_files, CHANGES_FILE, REPORT_FILE}
    for name in names:
        if name not in known and name[: name.find("/") + 1] not in known:
            raise refusal(
                folder / shown(name, 200), "Is no part of an export, though the trail lists it.", _HINT
            )


def _check_digests(folder: Path, digests: dict[str, str]) -> None:
    present = set(files_in(folder))
    for name in sorted({*present, *digests, CHANGES_FILE, REPORT_FILE}):
        path, named = folder / name, folder / shown(name, 200)
        if name not in present:
            raise refusal(named, "Is missing.", _HINT)
        if name not in digests:
            raise refusal(named, "Was added after the export.", "Move it out of the folder.")
        with explained_os_errors(named, "read"):
            if not path.is_file() or file_digest(path) != digests[name]:
                raise refusal(named, "Was changed: its SHA-256 is not the one in the trail.", _HINT)
