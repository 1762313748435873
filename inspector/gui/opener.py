"""Opening a path or a stored review, in the writer's thread, and taking over its journal."""

from pathlib import Path

from inspector.base.errors import InputError
from inspector.gui.worker import Job
from inspector.review import opening
from inspector.review.journal import Heading
from inspector.review.opening import Opened
from inspector.review.store import Keeper

_LONG_FILE = 200_000  # bytes


def read(job: Job, what: Path | Heading, current: Keeper | None) -> Opened:
    ours = None
    if current is not None:
        current.mend()
        ours = current.journal
    if isinstance(what, Heading):
        return job.call(
            opening.open_stored, what.journal, ours, long=_is_long(what.journal.path.parent / "original.json")
        )
    return job.call(opening.open_path, what, ours, long=_is_long(what))


def take_over(opened: Opened, current: Keeper | None) -> Keeper:
    """The review that was open keeps its journal unless this succeeds."""
    if current is not None and current.journal == opened.journal:
        current.close()  # it takes its lock again with its next edit
    keeper = Keeper(opened.review, opened.journal)
    if keeper.is_behind:
        try:
            keeper.commit(opened.review)
        except InputError as error:
            opened.warnings.append(str(error))
    if current is not None:
        current.close()
    return keeper


def _is_long(path: Path) -> bool:
    try:
        return not path.is_file() or path.stat().st_size > _LONG_FILE
    except OSError:
        return False
