"""The main window: the strip of steps, and below it the current step or the faults of a file."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QStackedWidget, QWidget

from inspector.base.errors import InputError
from inspector.base.words import shown
from inspector.gui import settings
from inspector.gui.actions import FILE, GO, HELP, MENUS, REVIEW, VIEW, Action, Actions
from inspector.gui.bars import Busy, Notice, Offer
from inspector.gui.check_step import CheckStep
from inspector.gui.dialogs import Dialog, ask_files, ask_folder, ask_to_stop
from inspector.gui.help import About, Manual, ShortcutSheet
from inspector.gui.merge_dialog import ask_merge
from inspector.gui.page import AnyPage, page_class
from inspector.gui.recent import RecentTable, recent_files, remember_visit
from inspector.gui.session import Session, ask_reviewer, read_opened, take_over_journal
from inspector.gui.strip import Step, Strip
from inspector.gui.theme import DARK_MODE, LIGHT_MODE, SYSTEM, application_icon, theme
from inspector.gui.thumbnails import thumbnails
from inspector.gui.welcome import FaultsPage, Welcome
from inspector.gui.widgets import WARN, card, column, label, literal, panel, set_look
from inspector.gui.worker import Job, Worker
from inspector.review import store
from inspector.review.events import EXPORT
from inspector.review.journal import ReviewHeading
from inspector.review.opening import Opened, afresh
from inspector.review.source import plain_name
from inspector.review.store import JournalWriter

if TYPE_CHECKING:
    from inspector.split.building.request import ImportRequest

_TITLE = "Graph Inspector"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        theme().use(settings.text("theme", SYSTEM))
        self._restyle()
        theme().changed.connect(self._restyle)
        self.writer, self.viewer = Worker(self), Worker(self)
        self.page: AnyPage | None = None
        self.check: CheckStep | None = None
        self.faults: FaultsPage | None = None
        self._step, self._may_quit = Step.OPEN, False
        self._journal_writer: JournalWriter | None = None  # belongs to the writer's thread
        # A page and its review refer to each other, so only a garbage collection frees a closed one.
        self._sweep = QTimer(self, singleShot=True, interval=250)
        self._sweep.timeout.connect(lambda: gc.collect())
        self.commands = Actions(self, lambda: self.notice.clear_error())
        self.commands.add([*self._file_actions(), *self._step_actions(), *self._other_actions()])
        self.notice, self.busy, self.welcome = Notice(), Busy(self.writer), Welcome(self.commands)
        self.strip, self.stack = Strip(), QStackedWidget()
        self.stack.addWidget(self.welcome)
        layout = column(column(self.strip, (self.stack, 1), spacing=4), self.notice, self.busy)
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 0, 8, 8)
        self.setCentralWidget(panel(layout))
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        self._recent_menu = QMenu("Open recent", self)
        self.welcome.chosen.connect(self.open)
        self.strip.chosen.connect(self.go_to)
        for worker in (self.writer, self.viewer):
            worker.failed.connect(self.notice.say_error)
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.restoreGeometry(settings.layout("window"))
        self._show_current()
        self.viewer.run(lambda job: store.tidy(), lambda _: None, topic="tidy")

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A data set is checked. Link files, and several files at once, go to the import dialog."""
        # These are too slow to load at start-up.
        from inspector.evidence.link_files import has_link_suffix
        from inspector.split.building.opened_files import is_importable
        from inspector.split.building.request import ImportRequest

        def choose(job: Job) -> Callable[[], object]:
            if not is_importable(paths[0]):
                return partial(self.open, paths[0])
            if paths[0].is_file() and has_link_suffix(paths[0]):
                return partial(self._import, paths)
            return partial(self._scan, ImportRequest(paths[0].absolute()))

        if len(paths) > 1:
            self._import(paths)
        else:
            self.viewer.run(choose, lambda chosen: chosen(), topic="open")

    def open(self, what: Path | ReviewHeading, behind: Callable[[AnyPage], object] | None = None) -> None:
        """The current page stays until the new review is ready, and is kept if opening fails.

        With `behind`, the Check step stays in front, and that function gets the new page.
        """
        name = plain_name(what.name) or str(what)
        self._switch(
            lambda job: read_opened(job, what, self._journal_writer),
            f"Opening {shown(name, 60)}",
            lambda error: self._show_faults(error, name, lambda: self.open(what, behind)),
            behind,
        )

    def go_to(self, step: Step) -> None:
        """Review and Finish first open the review of the data set that is being checked."""
        if step is Step.CHECK and self.check is None and self.page is None:
            self.commands["open-folder"].trigger()
        elif step is Step.CHECK and self.check is None and self.page is not None:
            self._set_check(self.page.check_step())
        elif step < Step.REVIEW:
            self._show_step(step)
        elif step is Step.FINISH and self.check is not None and self.check.finishes_itself:
            self._show_step(Step.CHECK)
            self.check.go_on.click()
        elif self.check is not None:
            self.check.with_review(partial(self._show_step, step))
        else:
            self._show_step(step)

    def close_review(self) -> None:
        def release(job: Job) -> None:
            if self._journal_writer is not None:
                self._journal_writer.close()
            self._journal_writer = None

        # A check of other data is closed first, which leads back to the review.
        if self.check is not None and not self.check.is_of_open_review:
            self._set_check(None)
            self._show_step(Step.OPEN if self.page is None else Step.REVIEW)
            return
        self.writer.cancel_all()
        self.stack.setEnabled(False)
        self.writer.run(release, lambda _: self._show_nothing())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()
            set_look(self.welcome.drop_place, tone="current")

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_look(self.welcome.drop_place, tone="")

    def dropEvent(self, event: QDropEvent) -> None:
        set_look(self.welcome.drop_place, tone="")
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def quit_now(self) -> None:
        """Quit without asking. A folder that is still being written is removed."""
        self._may_quit = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = [each for each in self.findChildren(Dialog) if each.is_writing]
        if writing and not self._may_quit:
            event.ignore()
            ask_to_stop(writing[0], "Stop and quit", self.quit_now)
            return
        settings.remember_layout("window", self.saveGeometry())
        for dialog in self.findChildren(QDialog):
            dialog.done(QDialog.DialogCode.Rejected)
        if self.page is not None:
            self._remember_visit()
            self.page.shut()
        self.writer.close(patience=5)  # a cancelled export clears up after itself
        for worker in self.findChildren(Worker):
            worker.close()
        if self._journal_writer is not None:
            self._journal_writer.close()

    def _switch(
        self,
        read: Callable[[Job], Opened],
        title: str,
        failed: Callable[[InputError], object],
        behind: Callable[[AnyPage], object] | None = None,
    ) -> None:
        def take_over(opened: Opened) -> None:
            def work(job: Job) -> JournalWriter:
                self._journal_writer = take_over_journal(opened, self._journal_writer)
                return self._journal_writer

            # No edit may reach the old review once its journal is given up.
            self.stack.setEnabled(False)
            self.writer.run(work, partial(self._show_review, opened, behind), failed=failed)

        self.writer.run(read, take_over, title=title, topic="open", failed=failed)

    def _show_review(
        self, opened: Opened, behind: Callable[[AnyPage], object] | None, journal_writer: JournalWriter
    ) -> None:
        thumbnails().forget()
        review = opened.review
        page = page_class(review.kind.name)(Session(journal_writer, self.notice, self.writer))
        self.stack.addWidget(page)
        self.notice.hide()
        page.step_wanted.connect(self.go_to)
        page.check_wanted.connect(self._in_check)
        page.session.changed.connect(self._tell_check)
        page.judged.connect(self._show_steps)
        self._set_page(page)
        if behind is None:
            self._set_check(None)
        self._show_step(Step.REVIEW if behind is None else self._step)
        if opened.warnings or (opened.notices and behind is None):
            offers: list[Offer] = [("Start a new review", self._start_afresh)] if review.trail.events else []
            offers.append(("Other reviews…", self._choose_review))
            text = " ".join([*opened.warnings, *opened.notices])
            self.notice.say(text, WARN if opened.warnings else "", offers)
        page.show_review()
        settings.remember_path(review.path)
        if behind is not None and self.check is not None:
            behind(page)
        elif page.starts_at_check:
            self.go_to(Step.CHECK)

    def _show_nothing(self) -> None:
        self._set_check(None)
        self._set_page(None)
        self.notice.hide()
        self._show_step(Step.OPEN)

    def _set_page(self, page: AnyPage | None) -> None:
        if self.page is not None:
            self._remember_visit()
            self.page.shut()
            self._discard(self.page)
        self.page = page

    def _set_check(self, check: CheckStep | None) -> None:
        """Replace the Check step, and show the new one."""
        if self.check is not None:
            self.check.shut()
            self._discard(self.check)
        self.check = check
        if check is not None:
            self.stack.addWidget(check)
            check.changed.connect(self._show_steps)
            check.step_wanted.connect(self.go_to)
            check.open_wanted.connect(self.open)
            check.attach_wanted.connect(self.open)
            check.check_wanted.connect(lambda path: self.open_paths([path]))
            check.afresh_wanted.connect(self._start_afresh)
            check.import_wanted.connect(lambda request: self._import((), request))
            self._show_step(Step.CHECK)

    def _remember_visit(self) -> None:
        if self.page is not None:
            remember_visit(self.page.session.review, self.page.session.journal_writer.journal)

    def _show_step(self, step: Step) -> None:
        """Finish is a dialog over the review."""
        if step is not self._step:
            self.notice.clear_error()
        if step is Step.OPEN:
            self._remember_visit()
        self._step = min(step, Step.REVIEW)
        self._show_current()
        if step is Step.FINISH and self.page is not None:
            self.page.finish()

    def _show_steps(self) -> None:
        check, page = self.check, self.page
        if check is not None and not check.is_of_open_review:  # the open review, if any, is of other data
            page = None
        reachable = [step for step in Step if self._can_reach(step)]
        done = [Step.OPEN] * bool(check or page) + [Step.CHECK] * bool(page)
        last = page and page.session.review.trail.last
        done += [Step.REVIEW, Step.FINISH] * bool(last and last.action == EXPORT)
        asker = check if check and check.has_waiting_answers else page or check
        questions = asker.open_questions if asker else 0
        current = Step.FINISH if page and page.is_finishing else self._step
        self.strip.show_steps(current, reachable, done, questions)
        self.commands.refresh()

    def _can_reach(self, step: Step) -> bool:
        return step < Step.REVIEW or (self.page is not None if self.check is None else self.check.is_ready)

    def _show_faults(self, error: InputError, name: str, retry: Callable[[], object]) -> None:
        self._show_current()
        back = "Back" if self._step is Step.OPEN else f"Back to {shown(self._name, 40)}"
        self.faults = FaultsPage(
            error, name, back, self._show_current, retry, self.commands["open-folder"].trigger
        )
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
        front = {Step.CHECK: self.check, Step.REVIEW: self.page}.get(self._step)
        self.stack.setCurrentWidget(front or self.welcome)
        if front is None:
            self.setWindowTitle(_TITLE)
            self.welcome.main_button.setFocus()
            show = self.welcome.recent.show_recent
            self.viewer.run(
                lambda job: store.recent_reviews(),
                lambda found: show(found, settings.recent_paths()),
                topic="recent",
            )
        else:
            # Qt reads [*] in a title as a placeholder, and the doubled one as text.
            self.setWindowTitle(f"{shown(self._name).replace('[*]', '[*][*]')} – {_TITLE}")
            front.take_focus()
        self._show_steps()
        self._fill_menus()

    @property
    def _name(self) -> str:
        if self._step is Step.CHECK and self.check is not None:
            return self.check.name
        return self.page.session.review.name if self.page else ""

    def _discard(self, widget: QWidget) -> None:
        self.stack.removeWidget(widget)
        widget.deleteLater()
        self._sweep.start()

    def _action_sets(self) -> list[Actions]:
        page = self.page if self.stack.currentWidget() is self.page else None
        return [self.commands] if page is None else [page.commands, self.commands]

    def _fill_menus(self) -> None:
        self.commands.leave_keys_to(self._action_sets()[:-1])
        self.commands.refresh()
        for name, menu in self._menus.items():
            menu.clear()
            for actions in self._action_sets():
                actions.fill_menu(menu, name)
            menu.menuAction().setVisible(any(not action.isSeparator() for action in menu.actions()))
        self._recent_menu.clear()
        for title, path in recent_files():
            self._recent_menu.addAction(literal(shown(title)), partial(self.open, path))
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
                card(table, margin=4), footer=(label("Click a review to go on with it.", "muted"), 1)
            )
            dialog.resize(1000, 340)
            dialog.open()

        if self.page is not None:
            digest = self.page.session.review.outcome.original.sha256
            self.viewer.run(lambda job: store.headings(store.journals_of(digest)), offer, topic="recent")

    def _import(self, paths: Sequence[Path] = (), request: "ImportRequest[Path] | None" = None) -> None:
        from inspector.gui.split.importing.dialog import ImportDialog

        dialog = ImportDialog(self, paths, request)
        dialog.scan_wanted.connect(self._scan)
        dialog.created.connect(self.open)
        dialog.open()

    def _scan(self, reading: "ImportRequest[Path]") -> None:
        from inspector.gui.split.check.page import CheckPage

        self.notice.hide()
        self._set_check(CheckPage.scanning(reading))

    def _tell_check(self) -> None:
        if self.check is not None:
            self.check.review_changed()

    def _in_check(self, then: Callable[[CheckStep], object]) -> None:
        self.go_to(Step.CHECK)
        if self.check is not None:
            then(self.check)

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
        return self.page is not None and self._step is Step.REVIEW

    def _step_actions(self) -> list[Action]:
        return [
            Action(
                f"step-{step.name.lower()}",
                f"Step {step + 1}: {step.title}",
                GO,
                partial(self.go_to, step),
                step.keys,
                enabled=partial(self._can_reach, step),
            )
            for step in Step
        ]

    def _file_actions(self) -> list[Action]:
        open_files = partial(ask_files, self, "Open", self.open_paths)
        title = "Choose the folder of a data set or an export"
        open_folder = partial(ask_folder, self, title, lambda path: self.open_paths([path]))
        with_data = partial(Action, enabled=lambda: bool(self.page or self.check))
        return [
            Action("open-folder", "Check a data set…", FILE, open_folder, ["Ctrl+Shift+O"], "magnify"),
            Action("open", "Open a file…", FILE, open_files, ["Ctrl+O"], "file-outline"),
            Action("import", "Import tables…", FILE, self._import, ["Ctrl+I"], "table-arrow-right"),
            Action("generate", "Generate degree tasks…", FILE, self._generate, ["Ctrl+G"], "creation"),
            with_data("close", "Close", FILE, self.close_review, ["Ctrl+W"], starts_group=True),
            Action("quit", "Quit", FILE, self.close, ["Ctrl+Q"]),
        ]

    def _other_actions(self) -> list[Action]:
        themes = {SYSTEM: "The system's theme", LIGHT_MODE: "Light theme", DARK_MODE: "Dark theme"}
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
            Action("about", "About", HELP, lambda: About(self).open(), icon="information-outline"),
        ]


def _is_theme(mode: str) -> bool:
    return theme().mode == mode
