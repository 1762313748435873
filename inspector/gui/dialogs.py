"""Dialogs. None blocks: each is opened, and calls back when it is accepted."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QHeaderView, QToolButton, QTreeView, QWidget

from inspector.gui import settings
from inspector.gui.theme import icon
from inspector.gui.widgets import Line, Part, button, column, field, label, row

WINDOW_FRAME = QSize(20, 40)  # The real size is known only once a window or dialog is shown.
# By the names of the buttons in Qt's own file dialog.
_FILE_DIALOG_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "format-list-bulleted",
}


def resize_within_screen(dialog: QDialog, size: QSize) -> None:
    """As near to that size as leaves its title bar and its buttons on the screen."""
    room = dialog.screen().availableSize()
    if (parent := dialog.parentWidget()) and (window := parent.window()):
        room = room.expandedTo(window.size())
    dialog.resize(size.boundedTo(room - WINDOW_FRAME))


class Dialog(QDialog):
    """A heading, a body, and a row that ends in Cancel and the main button, `confirm`."""

    def __init__(self, parent: QWidget, title: str, confirm: str, cancel: str = "Cancel") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.cancel, self.confirm = button(cancel, self.reject), button(confirm, self.accept, "primary")
        if not cancel:
            self.cancel.hide()

    @property
    def is_writing(self) -> bool:
        """Whether quitting now would stop a write."""
        return False

    def set_body(self, *parts: Part, footer: Part = None, has_heading: bool = True) -> None:
        heading = [Line(self.windowTitle(), "heading")] if has_heading else []
        buttons = row(footer, self.cancel, self.confirm)
        self.setLayout(column(*heading, *parts, buttons, margin=16, spacing=10))
        self.confirm.setDefault(True)

    def name_confirm(self, text: str) -> None:
        """The button never shrinks, or Cancel would slide under a pointer that is aimed at it."""
        self.confirm.setText(text)
        self.confirm.setMinimumWidth(max(self.confirm.minimumWidth(), self.confirm.sizeHint().width()))


class TextDialog(Dialog):
    """Asks for one line, which `required` keeps from being blank."""

    def __init__(
        self, parent: QWidget, title: str, prompt: str, confirm: str, start: str, required: bool
    ) -> None:
        super().__init__(parent, title, confirm)
        self.text = field(prompt)
        self.text.textChanged.connect(
            lambda text: self.confirm.setEnabled(bool(text.strip()) or not required)
        )
        self.text.setText(start)
        self.text.selectAll()
        self.confirm.setEnabled(bool(start.strip()) or not required)
        self.set_body(label(prompt, "muted", wrap=True), self.text)
        self.setFixedWidth(460)
        self.text.setFocus()


def ask_text(
    parent: QWidget,
    title: str,
    prompt: str,
    confirm: str,
    then: Callable[[str], object],
    start: str = "",
    required: bool = True,
) -> None:
    dialog = TextDialog(parent, title, prompt, confirm, start, required)
    dialog.accepted.connect(lambda: then(dialog.text.text()))
    dialog.open()


def ask_to_stop(parent: QWidget, confirm: str, then: Callable[[], object]) -> None:
    """Ask before a write is stopped. Return and Esc both let it go on."""
    dialog = Dialog(parent, "Files are still being written", confirm, "Keep writing")
    dialog.set_body(
        label("If you stop now, the unfinished folder is removed. Your decisions are saved.", wrap=True)
    )
    dialog.setFixedWidth(460)
    dialog.accepted.connect(then)
    dialog.cancel.setFocus()
    dialog.open()


def ask_paths(
    parent: QWidget, title: str, then: Callable[[list[Path]], object], mode: QFileDialog.FileMode
) -> None:
    dialog = QFileDialog(parent, title, settings.text("folder"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    _restyle(dialog)

    def chosen() -> None:
        paths = [Path(name) for name in dialog.selectedFiles()]
        settings.remember("folder", str(paths[0].parent))
        then(paths)

    dialog.accepted.connect(chosen)
    dialog.open()


def _restyle(dialog: QFileDialog) -> None:
    """Where the system has no dialog of its own, Qt's cuts dates short, and has black arrows in any theme."""
    for files in dialog.findChildren(QTreeView):
        files.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    for tool in dialog.findChildren(QToolButton):
        if name := _FILE_DIALOG_ICONS.get(tool.objectName()):
            tool.setIcon(icon(name))
    dialog.resize(820, 480)


def ask_files(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> None:
    ask_paths(parent, title, then, QFileDialog.FileMode.ExistingFiles)


def ask_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    ask_paths(parent, title, lambda paths: then(paths[0]), QFileDialog.FileMode.Directory)
