"""Where output goes: the name that is proposed, the path that is typed, and writing a data set there."""

import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit

from inspector.base.errors import InputError
from inspector.base.output import check_free_folder, staged_folder
from inspector.gui.bars import Offer
from inspector.gui.session import AnySession
from inspector.gui.widgets import GOOD, WARN, WRONG
from inspector.gui.worker import Job


def free_path(parent: Path, stem: str, suffix: str = "") -> Path:
    """Numbered from 2 on if the name is taken."""
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(parent / name for name in names if not os.path.lexists(parent / name))


def typed_path(box: QLineEdit) -> Path:
    return Path(os.path.expanduser(box.text().strip())).absolute()  # noqa: PTH111 (it raises on ~nobody)


def folder_problem(box: QLineEdit, inputs: Sequence[Path]) -> str:
    """Why the typed folder cannot be written, or an empty text."""
    if not box.text().strip():
        return "Name a folder."
    try:
        check_free_folder(typed_path(box), inputs)
    except InputError as error:
        return f"{error.faults[0].cause} Choose another folder."
    return ""


def write_data_set(
    session: AnySession,
    output: Path,
    inputs: Sequence[Path],
    fill: Callable[[Job, Path], tuple[str, bool]],
    retry: list[Offer],
) -> None:
    """`fill` writes into the folder that it is given. It returns a summary, and whether the data passes."""

    def work(job: Job) -> None:
        # Staged here, since Cancel kills the child process before it could tidy up.
        with staged_folder(output, inputs) as staging:
            text, is_valid = fill(job, staging)
            job.check()
        # From here on the folder is there, so that is said even if Cancel came meanwhile.
        offers = [("Open folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(output)))]
        session.writer.post(lambda: session.notice.say(text, GOOD if is_valid else WARN, offers))

    def failed(error: InputError) -> None:
        session.notice.say(str(error), WRONG, retry)

    session.writer.run(work, lambda _: None, title="Writing the data set", failed=failed)
