"""After an export: asking where the corrected data set goes, and writing it."""

import os
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog

from inspector.gui.bars import Offer
from inspector.gui.destinations import folder_problem, free_path, typed_path, write_data_set
from inspector.gui.dialogs import Dialog, ask_folder, ask_paths
from inspector.gui.session import Session
from inspector.gui.widgets import WRONG, button, field, label, row
from inspector.gui.worker import Job
from inspector.review.applying import fill_from_export
from inspector.review.kind import ApplyRequest
from inspector.review.options import ApplyOptions
from inspector.split.applying.source import find_source, is_from_files
from inspector.split.edits.change import SplitChange
from inspector.split.state import SplitState

_SplitSession = Session[SplitState, SplitChange]
_ABOUT = (
    "A new folder gets the data set in its own layout, with the review carried out. The source is only read."
)


class ApplyDialog(Dialog):
    def __init__(self, session: _SplitSession, export: Path) -> None:
        super().__init__(session.page, "Write the corrected data set", "Write")
        self._export, self._review = export, session.review
        self.source, self.folder = field("The data set", "Where it is now"), field("New folder")
        self.link = QCheckBox("Make hard links in place of copies")
        self.problem = label(tone=WRONG, wrap=True)
        titles = label("Data set"), label("New folder")
        for title in titles:
            title.setFixedWidth(84)
        pick_folder = button("Folder…", lambda: ask_folder(self, "The data set", self._use_source))
        mode = QFileDialog.FileMode.ExistingFile
        pick_file = button(
            "File…", lambda: ask_paths(self, "The data set", lambda paths: self._use_source(paths[0]), mode)
        )
        browse = button("Browse…", lambda: ask_folder(self, "Write into", self._propose))
        self.set_body(
            label(_ABOUT, "muted", wrap=True),
            row(titles[0], (self.source, 1), pick_folder, pick_file),
            row(titles[1], (self.folder, 1), browse),
            self.link,
            self.problem,
        )
        self.setFixedWidth(680)
        for box in (self.source, self.folder):
            box.textChanged.connect(self._check)
        if found := find_source(session.state.split.metadata, export, session.review.outcome.assets):
            self._use_source(found)
        self._propose(export.parent)
        (self.folder if found else self.source).setFocus()
        self.folder.selectAll()

    @property
    def request(self) -> ApplyRequest:
        options = ApplyOptions(typed_path(self.source), self.link.isChecked())
        return ApplyRequest(self._export, typed_path(self.folder), options)

    def _use_source(self, path: Path) -> None:
        self.source.setText(str(path))

    def _propose(self, parent: Path) -> None:
        stem = (typed_path(self.source).stem if self.source.text() else "data-set")[:60]
        self.folder.setText(str(free_path(parent, f"{stem}-corrected")))

    def _check(self) -> None:
        request = self.request
        if not self.source.text().strip() or not os.path.exists(typed_path(self.source)):  # noqa: PTH110 (never raises)
            problem = "Say where the data set is now."
        else:
            problem = folder_problem(
                self.folder, self._review.kind.apply_inputs(self._review.outcome, request)
            )
        self.problem.setText(problem)
        self.confirm.setEnabled(not problem)
        self.resize(self.width(), self.heightForWidth(self.width()))


def apply_offers(session: _SplitSession, export: Path) -> list[Offer]:
    def ask() -> None:
        dialog = ApplyDialog(session, export)
        dialog.accepted.connect(lambda: _write(session, dialog.request))
        dialog.open()

    return [("Write the data set…", ask)] if is_from_files(session.state.split.metadata) else []


def _write(session: _SplitSession, request: ApplyRequest) -> None:
    def fill(job: Job, staging: Path) -> tuple[str, bool]:
        applied = job.in_child(fill_from_export, request, staging)
        return " ".join([applied.headline, *applied.remarks]), applied.valid

    inputs = session.review.kind.apply_inputs(session.review.outcome, request)
    write_data_set(session, request.output, inputs, fill, apply_offers(session, request.export))
