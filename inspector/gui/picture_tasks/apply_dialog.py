"""After an export: asking where the kept instances go, and writing them in the form that was opened."""

from pathlib import Path

from inspector.gui.bars import Offer
from inspector.gui.destinations import folder_problem, free_path, typed_path, write_data_set
from inspector.gui.dialogs import Dialog, ask_folder
from inspector.gui.session import Session
from inspector.gui.widgets import WRONG, button, field, label, row
from inspector.gui.worker import Job
from inspector.picture_tasks.review.state import DegreeChange, DegreeState
from inspector.review.applying import fill_from_export
from inspector.review.kind import ApplyRequest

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
        return typed_path(self.folder)

    def _propose(self, parent: Path) -> None:
        self.folder.setText(str(free_path(parent, f"{self._stem}-kept")))

    def _check(self) -> None:
        problem = folder_problem(self.folder, self.inputs)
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
    def fill(job: Job, staging: Path) -> tuple[str, bool]:
        applied = job.in_child(fill_from_export, ApplyRequest(export, output), staging)
        return applied.headline, applied.valid

    write_data_set(session, output, inputs, fill, apply_offers(session, export))
