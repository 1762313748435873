"""After an export: asking where the kept instances go, and writing them in the form that was opened."""

import itertools
import os
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from inspector.base.errors import InputError
from inspector.base.output import check_free_folder, staged_folder
from inspector.degree.applying import AppliedTasks, fill_tasks
from inspector.degree.state import DegreeChange, DegreeState
from inspector.gui.bars import Offer
from inspector.gui.dialogs import Dialog, ask_folder
from inspector.gui.session import Session
from inspector.gui.widgets import GOOD, WARN, WRONG, button, field, label, row
from inspector.gui.worker import Job

_TaskSession = Session[DegreeState, DegreeChange]
_ABOUT = "A new folder gets the instances that were not rejected, in the form that was opened."


class ApplyTasksDialog(Dialog):
    def __init__(self, session: _TaskSession, export: Path) -> None:
        super().__init__(session.page, "Write the kept instances", "Write")
        self.inputs, self._stem = [export, *session.review.inputs], Path(session.review.name).stem[:60]
        self.folder, self.problem = field("New folder"), label(tone=WRONG, wrap=True)
        browse = button("Browse…", lambda: ask_folder(self, "Write into", self._propose))
        self.set_body(label(_ABOUT, "muted", wrap=True), row((self.folder, 1), browse), self.problem)
        self.setFixedWidth(600)
        self.folder.textChanged.connect(self._check)
        self._propose(export.parent)
        self.folder.setFocus()
        self.folder.selectAll()

    @property
    def target(self) -> Path:
        return Path(os.path.expanduser(self.folder.text().strip())).absolute()  # noqa: PTH111 (it raises on ~nobody)

    def _propose(self, parent: Path) -> None:
        names = (f"{self._stem}-kept{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
        self.folder.setText(str(next(parent / name for name in names if not os.path.lexists(parent / name))))

    def _check(self) -> None:
        problem = "" if self.folder.text().strip() else "Name a folder."
        try:
            check_free_folder(self.target, self.inputs)
        except InputError as error:
            problem = problem or f"{error.faults[0].cause} Choose another folder."
        self.problem.setText(problem)
        self.confirm.setEnabled(not problem)
        self.resize(self.width(), self.heightForWidth(self.width()))


def apply_offers(session: _TaskSession, export: Path) -> list[Offer]:
    def ask() -> None:
        dialog = ApplyTasksDialog(session, export)
        dialog.accepted.connect(lambda: _write(session, export, dialog.target, dialog.inputs))
        dialog.open()

    return [("Write the data set…", ask)]


def _write(session: _TaskSession, export: Path, output: Path, inputs: list[Path]) -> None:
    def work(job: Job) -> None:
        # Staged here, since Cancel kills the child process before it could tidy up.
        with staged_folder(output, inputs) as staging:
            applied = job.in_child(fill_tasks, export, output, staging, False)
            job.check()
        # From here on the folder is there, so that is said even if Cancel came meanwhile.
        session.writer.post(lambda: _announce(session, applied))

    def failed(error: InputError) -> None:
        session.notice.say(str(error), WRONG, apply_offers(session, export))

    session.writer.run(work, lambda _: None, title="Writing the data set", failed=failed)


def _announce(session: _TaskSession, applied: AppliedTasks) -> None:
    offers = [("Open folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(applied.folder)))]
    session.notice.say(applied.headline, GOOD if applied.valid else WARN, offers)
