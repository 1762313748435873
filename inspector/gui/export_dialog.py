"""Asking where an export goes, and making it."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication

from inspector.base.errors import InputError
from inspector.base.output import staged_folder
from inspector.base.words import sentence
from inspector.gui import settings
from inspector.gui.bars import Offer
from inspector.gui.destinations import folder_problem, free_path, typed_path
from inspector.gui.dialogs import Dialog, ask_files, ask_folder
from inspector.gui.session import AnySession
from inspector.gui.widgets import GOOD, WARN, WRONG, button, field, label, row, set_look
from inspector.gui.worker import Job
from inspector.review.export import REPORT_FILE, ExportRequest, Written, fill_folder

_Offers = Callable[[Path], list[Offer]]


class ExportDialog(Dialog):
    def __init__(self, session: AnySession) -> None:
        review = session.review
        super().__init__(session.page, "Export the review", "Export")
        self._session, self._review = session, review
        self.folder, self.problem = field("Export folder"), label(tone=WRONG, wrap=True)
        self.verdict, self.grounds = label(role="strong", wrap=True), label(role="small", wrap=True)
        session.changed.connect(self._show_verdict)  # an edit may still be on its way to the journal
        contents = "A new folder gets the corrected data, the original, the changes, a report and the trail."
        browse = button("Browse…", lambda: ask_folder(self, "Export into", self._propose))
        self.key = field(
            "SSH key to sign with", "SSH key to sign with (optional): its file, or a public key in your agent"
        )
        self.key.setText(settings.text("signing_key"))
        choose_key = button(
            "Key…", lambda: ask_files(self, "Sign with", lambda paths: self.key.setText(str(paths[0])))
        )
        self.set_body(
            self.verdict,
            self.grounds,
            label(contents, "muted", wrap=True),
            row((self.folder, 1), browse),
            row((self.key, 1), choose_key),
            self.problem,
        )
        self.setFixedWidth(600)
        self._show_verdict()
        self.folder.textChanged.connect(self._check)
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self._propose(Path(settings.text("export_folder", documents)))
        self.folder.setFocus()
        self.folder.selectAll()

    @property
    def target(self) -> Path:
        return typed_path(self.folder)

    def _show_verdict(self) -> None:
        verdict = self._session.review.verdict
        warning = "" if verdict.passes else " The report will say so on top."
        self.verdict.setText(sentence(verdict.text) + warning)
        set_look(self.verdict, tone=GOOD if verdict.passes else WARN)
        self.grounds.setText(" ".join([*verdict.explanation, self._review.kind.limits]))
        self.name_confirm("Export" if verdict.passes else "Export anyway")
        self._fit()

    def _propose(self, parent: Path) -> None:
        stem = re.sub(r"[^\w.-]+", "-", Path(self._review.name).stem)[:60]
        self.folder.setText(str(free_path(parent, f"{stem}-reviewed")))

    def _check(self) -> None:
        problem = folder_problem(self.folder, [self._review.path])
        self.problem.setText(problem)
        self.confirm.setEnabled(not problem)
        self._fit()

    def _fit(self) -> None:
        self.resize(self.width(), self.heightForWidth(self.width()))


def ask_export(session: AnySession, long: bool, offers: _Offers) -> None:
    def ask(reviewer: str) -> None:
        dialog = ExportDialog(session)
        dialog.accepted.connect(
            lambda: _export(
                session, ExportRequest(dialog.target, reviewer, dialog.key.text().strip()), long, offers
            )
        )
        dialog.open()

    session.with_reviewer(ask)


def _export(session: AnySession, request: ExportRequest, long: bool, offers: _Offers) -> None:
    folder = request.folder

    def work(job: Job) -> None:
        review = session.journal_writer.review.opened(request.reviewer)
        with staged_folder(folder, request.inputs(review)) as staging:
            written = job.call(fill_folder, review, staging, request, long=long)
            job.check()
        # From here on the folder is there, so that is said even if Cancel came meanwhile.
        unsaved = ""
        try:
            session.journal_writer.commit(
                review.with_line(written.line).with_attachments(written.signature_files)
            )
        except InputError as error:
            unsaved = f"The export is whole, but the stored review does not list it. {error}"
        session.publish()
        session.writer.post(lambda: _announce(session, folder, written, unsaved, offers(folder)))

    settings.remember("export_folder", str(folder.parent))
    # The key's name is kept only once it has signed, so that nothing pasted by mistake is stored.
    session.writer.run(work, lambda _: settings.remember("signing_key", request.key), title="Exporting")


def _announce(session: AnySession, folder: Path, written: Written, unsaved: str, more: list[Offer]) -> None:
    text = f"Exported to {folder}. Keep its head, {written.head[:12]}…, somewhere else, such as a commit."
    if written.signature_files:
        text = f"Exported to {folder}, and signed."
    offers = [
        *more,
        ("Copy head", lambda: QGuiApplication.clipboard().setText(written.head)),
        ("Open report", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder / REPORT_FILE))),
    ]
    session.notice.say(" ".join([text, *written.notes, unsaved]).strip(), WARN if unsaved else GOOD, offers)
