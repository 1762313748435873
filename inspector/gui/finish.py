"""The Finish step, for every kind: what will change, and writing the data set, the trail and the report."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit

from inspector.base.errors import InputError
from inspector.base.output import staged_folder
from inspector.base.spelling import mentions_in
from inspector.base.verdict import Status
from inspector.base.words import counted, sentence, shown
from inspector.drawing.palette import Ink
from inspector.gui import settings
from inspector.gui.bars import Offer
from inspector.gui.destinations import Destination, overlap_problem, show_outside, typed_path
from inspector.gui.dialogs import ask_folder, ask_paths
from inspector.gui.session import AnySession
from inspector.gui.spelling import CONTROLS
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import (
    GOOD,
    WARN,
    WRONG,
    Fold,
    button,
    card,
    column,
    field,
    label,
    panel,
    row,
    set_look,
)
from inspector.gui.worker import Job
from inspector.gui.writing import WritingDialog
from inspector.review.applying import dataset_inputs, fill_from_export
from inspector.review.export import REPORT_FILE, ExportRequest, Written, fill_folder, holds_review
from inspector.review.kind import AppliedData, ApplyRequest, SizeChange
from inspector.review.options import ApplyOptions

_DATA = "A copy in its own layout, with your decisions carried out. Your files are only read."
_TRAIL = "A report to read and pass on, and the record of who decided what, which anyone can verify."
_ROW, _MAX_ROWS, _MAX_DECISIONS, _MAX_CAUTIONS = 24, 4, 4, 4


class FinishDialog(WritingDialog):
    """The data set is always written from an export, so none is ever without its trail."""

    check_wanted = Signal()

    def __init__(self, session: AnySession, reviewer: str, is_long: bool) -> None:
        review = session.review
        super().__init__(session.page, f"Finish the review of {shown(review.name, 60)}", session.writer)
        self._session, self._reviewer, self._is_long = session, reviewer, is_long
        self._has_dataset = review.kind.has_dataset(review.outcome)
        self._reads_source = self._has_dataset and review.kind.reads_source
        self._told: list[str] = []
        self._report: Path | None = None
        self._just_exported: Path | None = None
        self.verdict, self.remark = label(role="strong", wrap=True), label(role="small", wrap=True)
        self._banner = panel(column(self.verdict, self.remark, margin=10, spacing=2), "notice")
        self.cautions = label(wrap=True)
        self._costs = panel(column(self.cautions, margin=10), "notice")
        set_look(self._costs, tone=WARN)
        self._costs.hide()
        numbers = [Column(title, 62, numeric=True) for title in ("Before", "Leave", "Enter", "After")]
        self.sizes = Table("Sizes before and after", [Column("What will change"), *numbers])
        self.decisions = label(wrap=True)
        self.data = Destination("Corrected data set", _DATA, review.name, "corrected")
        title = CONTROLS["export"] if self._has_dataset else "Corrected data, trail and report"
        self.trail = Destination(title, _TRAIL, review.name, "reviewed")
        self.source = field(CONTROLS["source"], "Where the data set is now")
        self.ignore = field(CONTROLS["ignore"], "Files to copy unchecked, such as notes/*, with ; between")
        self.key = field(CONTROLS["sign"], "An SSH key: its file, or a public key in your agent")
        self.link = QCheckBox(CONTROLS["link"])
        self._arrange()
        self.key.setText(settings.text("signing_key"))
        if source := review.kind.find_dataset(review.outcome, session.export or review.path):
            self.source.setText(str(source))
        self.more.set_open(bool(self.key.text()) or (self._reads_source and source is None))
        self.data.wanted.setChecked(self._has_dataset)
        self.trail.wanted.setChecked(self._export is None or not self._has_dataset)
        for signal in (self.data.edited, self.trail.edited, self.source.textChanged):
            signal.connect(self._check)
        session.changed.connect(self._show_review)  # an edit may still be on its way to the journal
        self.finished.connect(self._leave_notice)
        self._show_review()
        next_step = self.confirm if review.verdict.passes else self.cancel
        (self.source if self._reads_source and source is None else next_step).setFocus()

    @property
    def _export(self) -> Path | None:
        """The export that holds the review as it stands, if there is one."""
        folder = self._session.export or self._session.review.path
        return folder if holds_review(folder, self._session.review) else None

    def write(self) -> None:
        trail, key = self.trail.target, self.key.text().strip()
        export = None if trail is None else ExportRequest(trail, self._reviewer, key)
        dataset = None if self.data.target is None else self._dataset_request(self.data.target)

        def work(job: Job) -> None:
            if export is not None:
                self._write_export(job, export)
            if dataset is not None:
                self._write_dataset(job, dataset)

        if folder := trail or self.data.target:
            settings.remember("export_folder", str(folder.parent))
        self.start(work, self._show_failure)

    def stop(self) -> None:
        super().stop()
        self._show_trail_choice()

    def _arrange(self) -> None:
        form = QFormLayout()
        if self._reads_source:
            folder = button("Folder…", lambda: ask_folder(self, "The data set", partial(_fill, self.source)))
            form.addRow(
                CONTROLS["source"], row(self.source, folder, button("File…", self._ask_file(self.source)))
            )
            form.addRow(CONTROLS["ignore"], self.ignore)
        form.addRow(CONTROLS["sign"], row(self.key, button("Key…", self._ask_file(self.key))))
        if self._has_dataset:
            form.addRow("", self.link)
        self.more = Fold("More options", form)
        self.more.toggled.connect(lambda: self.reveal(self.more))
        self.sizes.verticalHeader().setDefaultSectionSize(_ROW)
        self.sizes.setSelectionMode(Table.SelectionMode.NoSelection)
        self._sizes_card = card(self.sizes, None, margin=4)
        decisions = card(label("Your decisions", "small"), self.decisions, None, margin=12, spacing=6)
        changes = row((self._sizes_card, 5), (decisions, 4))
        self.lay_out(column(self._banner, self._costs), changes, self.data, self.trail, self.more)
        self.data.setVisible(self._has_dataset)

    def _ask_file(self, box: QLineEdit) -> Callable[[], None]:
        mode = QFileDialog.FileMode.ExistingFile
        return partial(ask_paths, self, box.accessibleName(), lambda paths: _fill(box, paths[0]), mode)

    def _show_review(self) -> None:
        review = self._session.review
        verdict = review.verdict
        warning = "" if verdict.passes else " The report will say so on top."
        self.verdict.setText(sentence(verdict.text) + warning)
        set_look(self._banner, tone=GOOD if verdict.passes else WARN)
        left = ["You can go back to Review and fix that first."] * (verdict.status is Status.FINDINGS)
        left += [f"Check has {counted(len(verdict.holes), 'open question')}."] * bool(verdict.holes)
        self.remark.setText(" ".join(left) or review.kind.limits)
        sizes = review.kind.size_changes(review.outcome)
        self.sizes.set_rows(len(sizes), lambda at: _size_cells(sizes[at]))
        self._sizes_card.setVisible(bool(sizes))
        self.sizes.setFixedHeight(32 + _ROW * min(max(len(sizes), 2), _MAX_ROWS))
        self.decisions.setText("\n".join(self._decision_lines()) or "None yet, so nothing changes.")
        if not self.is_done:
            self.name_confirm("Write" if verdict.passes else "Write anyway")
        self._show_trail_choice()
        self._session.viewer.run(
            lambda job: review.kind.cautions(review.state),
            self._show_cautions,
            topic="cautions",
        )

    def _show_cautions(self, cautions: Sequence[str]) -> None:
        if not self.is_open:
            return
        more = [f"… and {len(cautions) - _MAX_CAUTIONS:,} more."] * (len(cautions) > _MAX_CAUTIONS)
        self.cautions.setText(" ".join(["This comes at a cost.", *cautions[:_MAX_CAUTIONS], *more]))
        self._costs.setVisible(bool(cautions))
        self.fit()

    def _decision_lines(self) -> list[str]:
        review = self._session.review
        standing = review.trail.standing
        summaries = (review.trail.events[at].summary for at in standing[-_MAX_DECISIONS:])
        lines = [f"• {review.kind.in_reviewers_words(review.state, each)}" for each in summaries]
        if (earlier := len(standing) - len(lines)) > 0:
            lines.append(f"History also lists {counted(earlier, 'earlier decision')}.")
        return lines

    def _show_trail_choice(self) -> None:
        """The choices stand still during a write. If it ends halfway, only the rest is left to write."""
        if self.is_writing or not self.is_open:
            return
        export = self._export
        if (written := self._just_exported) is not None:
            self.trail.propose(written.parent)
            if export is not None:  # the review may not list it yet
                self._just_exported = None
                self.trail.wanted.setChecked(False)
        if export is None:
            self.trail.wanted.setChecked(True)
        else:
            self.trail.about.setText(
                f"They are already in {shown(str(export), 300)}. Tick this for another copy."
            )
        self.trail.wanted.setEnabled(export is not None)
        self._check()

    def _dataset_request(self, folder: Path) -> ApplyRequest:
        source = typed_path(self.source) if self._reads_source else None
        ignored = tuple(filter(None, map(str.strip, self.ignore.text().split(";"))))
        export = self.trail.target or self._export or self._session.review.path
        return ApplyRequest(export, folder, ApplyOptions(source, self.link.isChecked(), ignored))

    def _inputs(self, request: ApplyRequest) -> list[Path]:
        review = self._session.review
        return [*dataset_inputs(review, request), *([review.path] if self._reads_source else review.inputs)]

    def _check(self) -> None:
        review, data, trail = self._session.review, self.data.target, self.trail.target
        is_there = bool(self.source.text().strip()) and os.path.exists(typed_path(self.source))  # noqa: PTH110 (never raises)
        if self.is_writing:
            problem = ""
        elif data is None and trail is None:
            problem = "Tick what is to be written."
        elif data is not None and self._reads_source and not is_there:
            problem = f"Say under “{CONTROLS['source']}” where the data set is now."
        else:
            problems = [
                overlap_problem(data, trail),
                self.trail.problem(lambda _: [review.path]),
                self.data.problem(lambda folder: self._inputs(self._dataset_request(folder))),
            ]
            problem = next(filter(None, problems), "")
        self.show_problem(problem)

    def _write_export(self, job: Job, request: ExportRequest) -> None:
        """In the writer's thread. The folder is staged here, since Stop kills the child process."""
        session = self._session
        review = session.journal_writer.review.opened(request.reviewer)
        with staged_folder(request.folder, request.inputs(review)) as staging:
            written = job.call(fill_folder, review, staging, request, long=self._is_long)
            job.check()
        # From here on the folder is there, so that is said even if Stop came meanwhile.
        unsaved = ""
        try:
            review = review.with_line(written.line).with_attachments(written.signature_files)
            session.journal_writer.commit(review)
        except InputError as error:
            unsaved = f"The export is whole, but the stored review does not list it. {error.message}"
        session.writer.post(partial(self._show_export, request, written, unsaved))
        session.publish()

    def _write_dataset(self, job: Job, request: ApplyRequest) -> None:
        with staged_folder(request.output, self._inputs(request)) as staging:
            applied = job.in_child(fill_from_export, request, staging)
            job.check()
        self._session.writer.post(partial(self._show_dataset, applied))

    def _show_export(self, request: ExportRequest, written: Written, unsaved: str) -> None:
        # The key's name is kept only once it has signed, so that nothing pasted by mistake is stored.
        settings.remember("signing_key", request.key)
        self._session.export = request.folder
        self._report = report = request.folder / REPORT_FILE
        told = f"Exported to {request.folder}{', and signed' if written.signature_files else ''}."
        proof = (
            ""
            if written.signature_files
            else "To prove later that it is unchanged, keep its checksum (the head) elsewhere."
        )
        offers = [
            ("Open report", lambda: self.show_path(report)),
            ("Copy checksum", lambda: QGuiApplication.clipboard().setText(written.head)),
        ]
        self._tell("The trail and the report are written", [told, *written.notes, unsaved], proof, offers)
        self._just_exported = request.folder
        self._show_trail_choice()

    def _show_dataset(self, applied: AppliedData) -> None:
        offers = [("Open folder", lambda: self.show_path(applied.folder))]
        self._tell("The corrected data set is written", [applied.headline], " ".join(applied.remarks), offers)

    def _tell(self, title: str, sentences: Sequence[str], more: str, offers: Sequence[Offer]) -> None:
        self._told += filter(None, sentences)
        if self.is_open:
            self.add_result(title, " ".join(filter(None, [*sentences, more[:600]])), offers)
        else:
            self._leave_notice()

    def _leave_notice(self) -> None:
        notice, report = self._session.notice, self._report
        if self._told:
            offers = [("Open report", lambda: notice.say(show_outside(report)))] if report else []
            notice.say(" ".join(self._told), GOOD, offers)

    def _show_failure(self, error: InputError) -> None:
        offers: list[Offer] = []
        mentioned = {each.name for each in mentions_in(error.message)}
        if "ignore" in mentioned and (
            names := [each.place.strip('"') for each in error.faults if each.place]
        ):
            offers.append(("Ignore these files", partial(self._ignore, names)))
        elif self._reads_source:
            offers.append(("Check the data set again", self._check_again))
        if mentioned & {"source", "link", "sign"}:
            self.more.set_open(True)
        lead = "The data set was not written." if self._report or self._export else "Nothing was written."
        self.failure.say(f"{lead}\n{error.message}", WRONG, offers)
        self._check()

    def _ignore(self, names: Sequence[str]) -> None:
        self.ignore.setText("; ".join(filter(None, [self.ignore.text(), *dict.fromkeys(names)])))
        self.failure.hide()
        self.more.set_open(True)
        self.confirm.setFocus()

    def _check_again(self) -> None:
        self.reject()
        self.check_wanted.emit()


def _fill(box: QLineEdit, path: Path) -> None:
    box.setText(str(path))


def _size_cells(size: SizeChange) -> list[Cell | str]:
    """A partition can keep its size and still change, so what leaves and what enters are both shown."""
    moves = (("\N{MINUS SIGN}", size.left), ("+", size.after - size.before + size.left))
    changes = [
        Cell(f"{sign}{count:,}", Ink.PRIMARY) if count else Cell("0", Ink.MUTED) for sign, count in moves
    ]
    return [size.name, Cell(f"{size.before:,}", Ink.MUTED), *changes, f"{size.after:,}"]
