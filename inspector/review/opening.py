"""What opening a path gives the window: a new review, or a stored one where it stopped."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import eq
from pathlib import Path

from inspector.base.errors import InputError, refusal
from inspector.base.progress import Progress, silent
from inspector.base.words import counted, shown
from inspector.drawing.scene import Scene
from inspector.kinds import KINDS
from inspector.review import store
from inspector.review.events import BrokenTrailError, NewerFormatError
from inspector.review.journal import DamagedJournalError, Journal, ReviewHeading
from inspector.review.kind import kind_named
from inspector.review.review import AnyReview, Review, new_review
from inspector.review.source import is_export, read_source
from inspector.review.verify import claimed_names, read_export

_PROBES = 12


@dataclass(frozen=True, eq=False)
class Opened:
    review: AnyReview
    journal: Journal | None = None
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_review(path: Path, progress: Progress = silent) -> AnyReview:
    """An export's review, or a new one of a file. The store is not touched."""
    progress("Reading the file", 0.0)
    return read_export(path, progress) if is_export(path) else new_review(read_source(path), progress)


def read_scene(
    path: Path, case: str | None, index: int | None, progress: Progress
) -> tuple[Scene, list[Path]]:
    """The drawing of whatever a path holds, and the inputs, which no output may replace."""
    if is_export(path):
        review = read_export(path, progress)
        return review.kind.scene(review.outcome, case, index), review.inputs
    source = read_source(path)
    scene, data_paths = kind_named(source.kind).render(source, case, index, progress)
    return scene, [path, *data_paths]


def open_path(path: Path, ours: Journal | None, progress: Progress = silent) -> Opened:
    """`ours` is the journal that the asking window holds; it counts as free."""
    review = read_review(path, progress)
    progress("Looking for earlier reviews", 0.9)
    opened = Opened(review)
    trails = _sound_trails(opened, ours)
    if review.trail.events:
        return _join_stored_review(opened, trails, ours)
    for heading in store.headings(list(trails)):
        if _is_free(heading.journal, ours):
            return _resumed(opened, heading, trails[heading.journal])
    if trails:
        opened.warnings.append("Another window has this file's review open. Edits here start a separate one.")
    elif earlier := _review_before_a_change(review):
        opened.warnings.append(
            f"This file has changed since its review of {_when(earlier.time)}. That review is kept under "
            "Recent. Export it, then carry its decisions here."
        )
    return opened


def open_stored(journal: Journal, ours: Journal | None, progress: Progress = silent) -> Opened:
    """From the store's own copy of the original, whatever has become of the user's."""
    try:
        heading, folder = journal.heading(), journal.path.parent
    except NewerFormatError as error:
        raise refusal(journal.path, f"A later release stored it. {error}", "Upgrade to open it.") from error
    if not _is_free(journal, ours):
        raise refusal(
            heading.name, "Another window has this review open.", "Continue in that window, or close it."
        )
    if heading.kind not in KINDS:
        raise refusal(journal.path, "The journal is damaged.", "Open the original to recover it.")
    kind = kind_named(heading.kind)
    damaged = refusal(
        folder, "The stored copy of the original is damaged.", "Open the original to restore it."
    )
    try:
        outcome = kind.read_copy(folder, heading.assets, progress)
    except InputError as error:
        raise damaged from error
    if outcome.original.sha256 != folder.name:
        raise damaged
    opened = Opened(Review(kind, heading.name, heading.path, outcome))
    trails = _sound_trails(opened, ours)
    if journal not in trails:
        return opened
    return _resumed(opened, heading, trails[journal])


def afresh(review: AnyReview) -> Opened:
    """Start a new review of the same original. The given review stays in the store."""
    return Opened(replace(review.replayed([]), attachments={}))


def _is_free(journal: Journal, ours: Journal | None) -> bool:
    return journal == ours or not journal.is_in_use()


def _when(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def _from_a_later_release(error: NewerFormatError) -> str:
    return f"A later release stored a review of this file. {error} Upgrade to open it."


def _review_before_a_change(review: AnyReview) -> ReviewHeading | None:
    """The latest review of other bytes at the same path."""
    others = (each for each in store.recent_reviews() if each.path == review.path)
    return next(
        (each for each in others if each.journal.path.parent.name != review.outcome.original.sha256), None
    )


def _resumed(opened: Opened, heading: ReviewHeading, lines: list[bytes]) -> Opened:
    review = opened.review
    try:
        review = review.replayed(lines, is_checked=True).with_attachments(heading.journal.attachments())
    except BrokenTrailError as error:
        opened.warnings.append(f"A stored review cannot be resumed at event {error.seq}. {error.cause}")
        return opened
    except NewerFormatError as error:
        opened.warnings.append(_from_a_later_release(error))
        return opened
    if review.path == heading.path:  # the pictures may have been located by hand
        review = replace(review, outcome=replace(review.outcome, assets=heading.assets))
    with suppress(InputError):  # restores a damaged copy; a store that cannot be written is reported later
        review.outcome.original.write(heading.journal.path.parent)
    last = review.trail.events[-1]
    decisions = counted(len(review.trail.standing), "decision")
    when = _when(last.time)
    opened.notices.append(f"Resumed where {shown(last.reviewer, 40)} stopped on {when}, with {decisions}.")
    return replace(opened, review=review, journal=heading.journal)


def _join_stored_review(opened: Opened, trails: dict[Journal, list[bytes]], ours: Journal | None) -> Opened:
    """Of an export and its stored review, go on with whichever is ahead. If they diverged, keep both."""
    exported = [event.line for event in opened.review.trail.events]
    related = [
        heading for heading in store.headings(list(trails)) if trails[heading.journal][0] == exported[0]
    ]
    opened.notices.append(
        f"The export verifies. {opened.review.trail.approval_text()} {claimed_names(opened.review)}"
    )
    in_line = [each for each in related if all(map(eq, trails[each.journal], exported))]
    if heading := next((each for each in in_line if _is_free(each.journal, ours)), None):
        stored, opened = trails[heading.journal], _with_files_found(opened, heading.assets)
        if len(stored) > len(exported):
            opened.warnings.append(
                "The stored review has gone on since this export, and is shown as it is now."
            )
            return _resumed(opened, heading, stored)
        return replace(opened, journal=heading.journal)
    if in_line:
        opened.warnings.append("Another window has this review open. This one works on a separate copy.")
    elif related:
        opened.warnings.append("This export and the stored review have diverged. Both are kept.")
    return opened


def _with_files_found(opened: Opened, assets: Path) -> Opened:
    """An export does not always say where its cases' files are, but its author's stored review knows."""
    review = opened.review
    paths = review.kind.data_paths(review.outcome)[:_PROBES]
    if not paths or any(path.exists() for path in paths):
        return opened
    return replace(opened, review=replace(review, outcome=replace(review.outcome, assets=assets)))


def _sound_trails(opened: Opened, ours: Journal | None) -> dict[Journal, list[bytes]]:
    """The lines of each stored review of this original. A damaged one is recovered as far as it is sound."""
    trails = {}
    for journal in store.journals_of(opened.review.outcome.original.sha256):
        lines: list[bytes] = []
        try:
            if _read_into(lines, journal, opened.review) or _recover(opened, journal, lines, ours):
                trails[journal] = lines
        except NewerFormatError as error:
            opened.warnings.append(_from_a_later_release(error))
        except (InputError, BrokenTrailError) as error:
            opened.warnings.append(f"A stored review cannot be read. {error}")
    return trails


def _read_into(lines: list[bytes], journal: Journal, review: AnyReview) -> bool:
    """Whether the whole journal is sound. `review` is any one of its original."""
    try:
        with closing(journal.lines()) as rows:
            lines.extend(review.journal_lines(rows))
        return bool(lines)
    except (BrokenTrailError, DamagedJournalError):
        return False


def _recover(opened: Opened, journal: Journal, lines: list[bytes], ours: Journal | None) -> bool:
    if not _is_free(journal, ours):
        raise refusal(
            journal.path,
            "The journal is damaged.",
            "Close the window that has it open, so that it can be recovered.",
        )
    kept = store.replace_damaged(journal, opened.review.replayed(lines))
    recovered = (
        f"Recovered: its first {counted(len(lines), 'event')}." if lines else "No event could be read."
    )
    opened.warnings.append(f"A review's journal is damaged. {recovered} The damaged file is kept as {kept}.")
    return bool(lines)
