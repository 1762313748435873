"""The import dialog, which turns the user's tables and link files into a split."""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QStackedWidget, QWidget

from inspector.base.errors import InputError
from inspector.base.folders import imports_folder
from inspector.base.words import counted, shown
from inspector.data.tables.input_file import storable
from inspector.gui.destinations import free_path
from inspector.gui.dialogs import Dialog, ask_files, ask_folder, ask_paths, resize_within_screen
from inspector.gui.split.importing.cases_page import CasesPage
from inspector.gui.split.importing.links_page import LinksPage
from inspector.gui.split.importing.setup import ImportSetup
from inspector.gui.split.importing.side_panel import DropArea, ResultCard, SourceList
from inspector.gui.theme import command_font
from inspector.gui.widgets import WRONG, Line, button, card, column, field, is_return, label, panel, row
from inspector.split.building.command_text import command_text
from inspector.split.building.request import ImportRequest, LinkFile

_SIZE = QSize(1220, 664)


class Destination(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._folder, self._stem, self._proposed = imports_folder(), "", ""
        self._text = ""
        self.command, self.path = QPlainTextEdit(), field("Save as")
        self.command.setAccessibleName("The same import as a command")
        self.command.setReadOnly(True)
        self.command.setTabChangesFocus(True)
        self.command.setFont(command_font())
        self.command.document().setDocumentMargin(0)
        self.command.setFixedHeight(64)
        self.copy = button("Copy", self._copy, icon_name="content-copy")
        browse = button("Browse…", lambda: ask_folder(self, "Save the split in", self._propose))
        self.controls = self.command, self.copy, self.path, browse
        titles = label("Command"), label("Save as")
        for title, action in zip(titles, (self.copy, browse), strict=True):
            title.setFixedWidth(64)
            action.setFixedWidth(92)
        self.path.textChanged.connect(self.edited)
        self.setLayout(
            column(
                row(titles[0], (self.command, 1), self.copy),
                row(titles[1], (self.path, 1), browse),
                spacing=6,
            )
        )

    @property
    def target(self) -> Path:
        """A bare name is one in the folder that was proposed or chosen."""
        return self._folder / os.path.expanduser(self.path.text().strip())  # noqa: PTH111 (it raises on ~nobody)

    @property
    def problem(self) -> str:
        if self.target.suffix.lower() != ".json":
            return "Save as a file whose name ends in .json."
        return "A file of that name exists. Save under another." if os.path.lexists(self.target) else ""

    def show_request(self, request: ImportRequest[Path]) -> None:
        stem = storable(request.cases.stem)[:60] or "cases"
        if stem != self._stem:
            self._stem = stem
            if self.path.text() == self._proposed:
                self._propose(self._folder)
        if (text := command_text(request, self.target)) != self._text:
            self._text = text
            self.command.setPlainText(text)
            self.copy.setText("Copy")

    def _propose(self, folder: Path) -> None:
        self._folder = folder
        self._proposed = str(free_path(folder, f"{self._stem}-split", ".json"))
        self.path.setText(self._proposed)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)  # the box would change some kinds of space
        self.copy.setText("Copied")


class ImportDialog(Dialog):
    created = Signal(object)  # the Path of the split that was written
    scan_wanted = Signal(object)  # the ImportRequest

    def __init__(
        self, parent: QWidget, paths: Sequence[Path] = (), request: ImportRequest[Path] | None = None
    ) -> None:
        super().__init__(parent, "Import tables", "Import")
        self.setup, self.sources, self.result_card = ImportSetup(self), SourceList(), ResultCard()
        self.destination, self.cases, self.links = Destination(), CasesPage(), LinksPage()
        self.invitation, self.problem = DropArea(self._ask_files, self._ask_folder), Line()
        self.problem.setProperty("tone", WRONG)
        self.scan = button("Scan for duplicates…", self._scan, icon_name="magnify")
        self._pages, self._failure = QStackedWidget(), ""
        self._arrange()
        self._connect()
        # With room for its longer text from the start, the button and Cancel never move.
        self.name_confirm("Import with 10 warnings")
        self.setAcceptDrops(True)
        resize_within_screen(self, _SIZE)
        if request is not None:
            self.setup.request = request
            self.setup.refresh()
        self.setup.add(paths)
        self._show()

    @property
    def is_writing(self) -> bool:
        return self.setup.is_writing

    def accept(self) -> None:
        """Start writing. The dialog closes once the file is there."""
        self._show()
        if self.confirm.isEnabled():
            self._failure = ""
            self.setup.write(self.destination.target)
            self.cancel.setFocus()

    def reject(self) -> None:
        """While the file is written, Cancel stops that and keeps the choices."""
        if self.setup.is_writing:
            self.setup.stop_writing()
        else:
            super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Pressing Return in an option's field must not start the import."""
        if not (is_return(event) and self._pages.isAncestorOf(self.focusWidget())):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.setup.is_writing and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.setup.add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _arrange(self) -> None:
        add = button("Add link files…", self._ask_files, "quiet", "plus")
        again = button("Read again", self._read_again, "quiet", "refresh")
        files = card(self.sources, row(add, None, again), margin=6, spacing=2)
        side = panel(column(files, (self.result_card, 1)))
        side.setFixedWidth(330)
        self._work = panel(column((row(side, (card(self._pages, margin=12), 1)), 1), self.destination))
        footer = row((self.problem, 1), self.scan)
        self.set_body((self.invitation, 1), (self._work, 1), footer=(footer, 1))
        self._pages.addWidget(self.cases)
        self._pages.addWidget(self.links)
        for box in self.findChildren(QWidget):  # or a file dropped on a field would be typed into it
            box.setAcceptDrops(False)
        last_controls = [
            self.links.contents.faults,
            *self.destination.controls,
            self.scan,
            self.cancel,
            self.confirm,
        ]
        for before, after in pairwise(last_controls):
            self.setTabOrder(before, after)

    def _connect(self) -> None:
        setup = self.setup
        self.cases.edited.connect(setup.set_case_options)
        self.cases.searched_edited.connect(setup.set_searched)
        self.cases.file_wanted.connect(self._ask_cases)
        self.cases.folder_wanted.connect(self._ask_folder)
        self.links.edited.connect(lambda options: setup.set_link_options(self._file.path, options))
        self.links.removal_wanted.connect(lambda: setup.set_link_options(self._file.path, None))
        self.links.swap_wanted.connect(lambda: setup.swap_cases(self._file.path))
        setup.changed.connect(self._show)
        setup.arranged.connect(self._go_to_next_step)
        setup.written.connect(self._finish)
        setup.failed.connect(self._fail)
        setup.worker.progressed.connect(lambda stage, _: self.invitation.stage.setText(shown(stage)))
        self.finished.connect(setup.worker.close)
        self.sources.selection_edited.connect(self._show)
        self.sources.row_activated.connect(lambda: self._page.next_step.setFocus())
        self.destination.edited.connect(lambda: self._fail(""))
        self.result_card.accepted.clicked.connect(self._show)

    @property
    def _page(self) -> CasesPage | LinksPage:
        return self.links if self.sources.current else self.cases

    @property
    def _file(self) -> LinkFile[Path]:
        assert self.setup.request
        return self.setup.request.links[self.sources.current - 1]

    def _show(self) -> None:
        setup, request, preview = self.setup, self.setup.request, self.setup.preview
        self.invitation.setVisible(preview is None)
        self._work.setVisible(preview is not None)
        self._work.setEnabled(not setup.is_writing)
        self.invitation.show_work(setup.is_busy)
        problem, is_ready = "", False
        if request and preview:
            self.sources.show_sources(setup)
            if self.sources.current:
                self.links.show_file(self._file, setup.file(self._file.path))
            else:
                self.cases.show_cases(request, setup.cases)
            self._pages.setCurrentWidget(self._page)
            self.destination.show_request(request)
            if setup.is_writing:
                self.result_card.show_work("Writing the split…")
            elif setup.is_current:
                self.result_card.show_preview(preview, request.cases.name)
            elif setup.is_busy:
                self.result_card.expect_change()
            else:
                self.result_card.show_work("Not ready to import", is_running=False)
            problem = self.destination.problem
            is_accepted = not preview.is_doubtful or self.result_card.accepted.isChecked()
            is_ready = setup.is_current and preview.is_ready and is_accepted and not setup.is_writing
        self.scan.setEnabled(request is not None and setup.is_current and not setup.is_writing)
        self.problem.setText(problem or self._failure)
        self.confirm.setEnabled(is_ready and not problem)
        warnings = len(preview.warnings) if preview and preview.is_ready else 0
        self.name_confirm(f"Import with {counted(warnings, 'warning')}" if warnings else "Import")

    def _go_to_next_step(self) -> None:
        """The first source with a fault, else the last one."""
        preview = self.setup.preview
        assert preview
        errors = [
            preview.cases.error or len(preview.cases.partitions) < 2,
            *(file.error for file in preview.files),
        ]
        self.sources.select([next((at for at, error in enumerate(errors) if error), len(errors) - 1)])
        self._show()
        (self.confirm if self.confirm.isEnabled() else self._page.next_step).setFocus()

    def _scan(self) -> None:
        assert self.setup.request
        request = self.setup.request
        super().accept()
        self.scan_wanted.emit(request)

    def _read_again(self) -> None:
        self._failure = ""
        self.setup.refresh()

    def _fail(self, error: InputError | str) -> None:
        self._failure = error if isinstance(error, str) else error.message
        self._show()

    def _finish(self, path: Path) -> None:
        super().accept()
        self.created.emit(path)

    def _ask_files(self) -> None:
        ask_files(
            self, "Add link files" if self.setup.request else "Choose tables and link files", self.setup.add
        )

    def _ask_cases(self) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        ask_paths(self, "Choose the cases", lambda paths: self.setup.use_cases(paths[0]), mode)

    def _ask_folder(self) -> None:
        ask_folder(self, "Choose the data set's folder", self.setup.use_cases)
