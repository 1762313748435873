"""The main window: the welcome page, a review's page, or the faults of a file."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from inspector.base import VERSION
from inspector.base.errors import InputError
from inspector.base.words import shown
from inspector.gui import settings
from inspector.gui.actions import FILE, HELP, MENUS, REVIEW, VIEW, Action, Actions
from inspector.gui.bars import Busy, Notice, Offer
from inspector.gui.dialogs import Dialog, ask_files, ask_folder
from inspector.gui.help import Manual, ShortcutSheet
from inspector.gui.merge_dialog import ask_merge
from inspector.gui.page import AnyPage, page_class
from inspector.gui.session import Session, ask_reviewer, read_opened, take_over_journal
from inspector.gui.theme import DARK_MODE, LIGHT_MODE, SYSTEM, application_icon, theme
from inspector.gui.thumbnails import thumbnails
from inspector.gui.welcome import FaultsPage, RecentTable, Welcome
from inspector.gui.widgets import WARN, card, column, label, literal, panel
from inspector.gui.worker import Job, Worker
from inspector.review import store
from inspector.review.journal import ReviewHeading
from inspector.review.opening import Opened, afresh
from inspector.review.store import JournalWriter

_TITLE = "Graph Inspector"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        theme().use(settings.text("theme", SYSTEM))
        self._restyle()
        theme().changed.connect(self._restyle)
        self.writer, self.viewer = Worker(self), Worker(self)
        self.page: AnyPage | None = None
        self.faults: FaultsPage | None = None
        self._journal_writer: JournalWriter | None = None  # belongs to the writer's thread
        # A page and its review refer to each other, so only a garbage collection frees a closed one.
        self._sweep = QTimer(self, singleShot=True, interval=250)
        self._sweep.timeout.connect(lambda: gc.collect())
        self.commands = Actions(self, lambda: self.notice.clear_error())
        self.commands.add([*self._file_actions(), *self._other_actions()])
        self.notice, self.busy, self.welcome = Notice(), Busy(self.writer), Welcome(self.commands)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.welcome)
        layout = column((self.stack, 1), self.notice, self.busy)
        layout.setContentsMargins(8, 4, 8, 8)
        self.setCentralWidget(panel(layout))
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        self._recent_menu = QMenu("Open recent", self)
        self.welcome.chosen.connect(self.open)
        for worker in (self.writer, self.viewer):
            worker.failed.connect(self.notice.say_error)
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.restoreGeometry(settings.layout("window"))
        self._show_current()
        self.viewer.run(lambda job: store.tidy(), lambda _: None, topic="tidy")

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A data set's folder is scanned. Tables, and several files at once, go to the import dialog."""
        from inspector.split.building.opened_files import is_importable  # too slow to load at start-up

        def choose(job: Job) -> Callable[[], object]:
            if not is_importable(paths[0]):
                return partial(self.open, paths[0])
            return partial(self._scan, paths[0]) if paths[0].is_dir() else partial(self._import, paths)

        if len(paths) > 1:
            self._import(paths)
        else:
            self.viewer.run(choose, lambda chosen: chosen(), topic="open")

    def open(self, what: Path | ReviewHeading) -> None:
        """The current page stays until the new review is ready, and is kept if opening fails."""
        name = what.name or str(what)
        self._switch(
            lambda job: read_opened(job, what, self._journal_writer),
            f"Opening {shown(name, 60)}",
            lambda error: self._show_faults(error, name, lambda: self.open(what)),
        )

    def close_review(self) -> None:
        def release(job: Job) -> None:
            if self._journal_writer is not None:
                self._journal_writer.close()
            self._journal_writer = None

        self.writer.cancel_all()
        self.stack.setEnabled(False)
        self.writer.run(release, lambda _: self._set_page(None))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        settings.remember_layout("window", self.saveGeometry())
        if self.page is not None:
            self.page.shut()
        self.writer.close(patience=5)  # a cancelled export clears up after itself
        for worker in self.findChildren(Worker):
            worker.close()
        if self._journal_writer is not None:
            self._journal_writer.close()

    def _switch(
        self, read: Callable[[Job], Opened], title: str, failed: Callable[[InputError], object]
    ) -> None:
        def take_over(opened: Opened) -> None:
            def work(job: Job) -> JournalWriter:
                self._journal_writer = take_over_journal(opened, self._journal_writer)
                return self._journal_writer

            # No edit may reach the old review once its journal is given up.
            self.stack.setEnabled(False)
            self.writer.run(work, partial(self._show_review, opened), failed=failed)

        self.writer.run(read, take_over, title=title, topic="open", failed=failed)

    def _show_review(self, opened: Opened, journal_writer: JournalWriter) -> None:
        thumbnails().forget()
        review = opened.review
        page = page_class(review.kind.name)(Session(journal_writer, self.notice, self.writer))
        self.stack.addWidget(page)
        self.notice.hide()
        self._set_page(page)
        if opened.warnings or opened.notices:
            offers: list[Offer] = [("Start a new review", self._start_afresh)] if review.trail.events else []
            offers.append(("Other reviews…", self._choose_review))
            text = " ".join([*opened.warnings, *opened.notices])
            self.notice.say(text, WARN if opened.warnings else "", offers)
        page.show_review()
        settings.remember_path(review.path)

    def _set_page(self, page: AnyPage | None) -> None:
        if self.page is not None:
            self.page.shut()
            self._discard(self.page)
        self.page = page
        if page is None:
            self.notice.hide()
        self._show_current()

    def _show_faults(self, error: InputError, name: str, retry: Callable[[], object]) -> None:
        self._show_current()
        back = "Back" if self.page is None else f"Back to {shown(self.page.session.review.name, 40)}"
        self.faults = FaultsPage(error, name, back, self._show_current, retry)
        self.stack.addWidget(self.faults)
        self.stack.setCurrentWidget(self.faults)
        self.notice.hide()
        self.faults.back.setFocus()
        self._fill_menus()

    def _show_current(self) -> None:
        if self.faults is not None:
            self._discard(self.faults)
            self.faults = None
        self.stack.setEnabled(True)
        self.stack.setCurrentWidget(self.page or self.welcome)
        if self.page is None:
            self.setWindowTitle(_TITLE)
            show = self.welcome.recent.show_recent
            self.viewer.run(
                lambda job: store.recent_reviews(),
                lambda found: show(found, settings.recent_paths()),
                topic="recent",
            )
        else:
            # Qt reads [*] in a title as a placeholder, and the doubled one as text.
            self.setWindowTitle(f"{shown(self.page.session.review.name).replace('[*]', '[*][*]')} – {_TITLE}")
            self.page.take_focus()
        self._fill_menus()

    def _discard(self, widget: QWidget) -> None:
        self.stack.removeWidget(widget)
        widget.deleteLater()
        self._sweep.start()

    def _action_sets(self) -> list[Actions]:
        return [self.commands] if self.page is None or self.faults else [self.page.commands, self.commands]

    def _fill_menus(self) -> None:
        self.commands.refresh()
        for name, menu in self._menus.items():
            menu.clear()
            for actions in self._action_sets():
                actions.fill_menu(menu, name)
            menu.menuAction().setVisible(any(not action.isSeparator() for action in menu.actions()))
        self._recent_menu.clear()
        for path in settings.recent_paths():
            self._recent_menu.addAction(literal(shown(str(path))), partial(self.open, path))
        self._recent_menu.setEnabled(not self._recent_menu.isEmpty())
        self._menus[FILE].insertMenu(self.commands["import"], self._recent_menu)

    def _start_afresh(self) -> None:
        if self.page is not None:
            journal_writer = self.page.session.journal_writer
            self._switch(
                lambda job: afresh(journal_writer.review), "Starting a new review", self.writer.failed.emit
            )

    def _merge(self) -> None:
        if self.page is not None:
            ask_merge(
                self.page.session,
                lambda make: self._switch(lambda job: make(), "Merging", self.writer.failed.emit),
            )

    def _choose_review(self) -> None:
        def offer(reviews: list[ReviewHeading]) -> None:
            dialog = Dialog(self, "Reviews of this original", "Close", cancel="")
            table = RecentTable("No review of it is stored yet.")
            table.show_recent(reviews)
            table.chosen.connect(self.open)
            table.chosen.connect(dialog.accept)
            dialog.set_body(
                card(table, margin=4), footer=(label("Double-click a review to go on with it.", "muted"), 1)
            )
            dialog.resize(860, 340)
            dialog.open()

        if self.page is not None:
            digest = self.page.session.review.outcome.original.sha256
            self.viewer.run(lambda job: store.headings(store.journals_of(digest)), offer, topic="recent")

    def _import(self, paths: Sequence[Path] = ()) -> None:
        from inspector.gui.split.importing.dialog import ImportDialog

        dialog = ImportDialog(self, paths)
        dialog.created.connect(self.open)
        dialog.open()

    def _scan(self, folder: Path) -> None:
        from inspector.gui.split.scan_dialog import ScanDialog
        from inspector.split.building.request import ImportRequest

        dialog = ScanDialog(self, ImportRequest(folder))
        dialog.created.connect(self.open)
        dialog.options_wanted.connect(lambda: self._import([folder]))
        dialog.open()

    def _generate(self) -> None:
        from inspector.gui.picture_tasks.generate_dialog import GenerateDialog

        dialog = GenerateDialog(self)
        dialog.created.connect(self.open)
        dialog.open()

    def _restyle(self) -> None:
        self.setStyleSheet(theme().sheet)

    def _use_theme(self, mode: str) -> None:
        settings.remember("theme", mode)
        theme().use(mode)

    def _show_shortcuts(self) -> None:
        ShortcutSheet(
            self, [entry for actions in self._action_sets() for entry in actions.shortcuts()]
        ).open()

    def _has_review(self) -> bool:
        return self.page is not None

    def _file_actions(self) -> list[Action]:
        open_files = partial(ask_files, self, "Open", self.open_paths)
        title = "Open an export or a data set"
        open_folder = partial(ask_folder, self, title, lambda path: self.open_paths([path]))
        in_review = partial(Action, enabled=self._has_review)
        return [
            Action("open", "Open…", FILE, open_files, ["Ctrl+O"], "folder-open-outline"),
            Action("open-folder", "Open a folder…", FILE, open_folder, ["Ctrl+Shift+O"], "folder-outline"),
            Action("import", "Import tables…", FILE, self._import, ["Ctrl+I"], "table-arrow-right"),
            Action("generate", "Generate degree tasks…", FILE, self._generate, ["Ctrl+G"], "creation"),
            in_review("close", "Close", FILE, self.close_review, ["Ctrl+W"], starts_group=True),
            Action("quit", "Quit", FILE, self.close, ["Ctrl+Q"]),
        ]

    def _other_actions(self) -> list[Action]:
        themes = {SYSTEM: "The system's theme", LIGHT_MODE: "Light theme", DARK_MODE: "Dark theme"}
        about = f"{_TITLE} {VERSION}, under the MIT licence. It uses Qt through PySide6, under the LGPL."
        in_review = partial(Action, enabled=self._has_review)
        rename, cancel = partial(ask_reviewer, self, lambda name: None), self.writer.cancel_all
        return [
            in_review("afresh", "Start a new review", REVIEW, self._start_afresh),
            in_review("merge", "Merge with an export…", REVIEW, self._merge),
            in_review("reviews", "Other reviews of this original…", REVIEW, self._choose_review),
            Action("reviewer", "Change the reviewer's name…", REVIEW, rename, icon="account-outline"),
            *(
                Action(mode, text, VIEW, partial(self._use_theme, mode), checked=partial(_is_theme, mode))
                for mode, text in themes.items()
            ),
            Action("cancel", "Cancel the running job", VIEW, cancel, ["Ctrl+."], starts_group=True),
            Action("manual", "Manual", HELP, lambda: Manual(self).show(), ["F1"], "book-open-outline"),
            Action("shortcuts", "Keyboard shortcuts", HELP, self._show_shortcuts, ["?"], "keyboard-outline"),
            Action("about", "About", HELP, lambda: self.notice.say(about)),
        ]


def _is_theme(mode: str) -> bool:
    return theme().mode == mode
