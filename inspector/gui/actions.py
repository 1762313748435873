"""Every action is declared once. Menus, context menus, buttons and the shortcut sheet come from that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QToolButton, QWidget

from inspector.gui import widgets
from inspector.gui.canvas import Canvas
from inspector.gui.theme import icon

FILE, EDIT, REVIEW, GO, VIEW, HELP = MENUS = ("File", "Edit", "Review", "Go", "View", "Help")


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    menu: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    icon: str = ""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    starts_group: bool = False  # a separator goes before it
    in_context_menu: bool = False


class Actions:
    """The actions of a widget. Their keys work while it is visible."""

    def __init__(self, owner: QWidget, before_each: Callable[[], object] = lambda: None) -> None:
        self._before_each = before_each
        self._owner = owner
        self._made: dict[str, tuple[Action, QAction]] = {}
        self._buttons: list[tuple[QAbstractButton, QAction]] = []

    def __getitem__(self, name: str) -> QAction:
        return self._made[name][1]

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            made = QAction(widgets.literal(action.text), self._owner)
            made.setShortcuts([QKeySequence(key) for key in action.keys])
            made.setCheckable(action.checked is not None)
            if action.icon:
                made.setIcon(icon(action.icon))
            made.triggered.connect(lambda: self._before_each())
            made.triggered.connect(lambda _=False, run=action.run: run())
            made.triggered.connect(lambda: self.refresh())
            self._owner.addAction(made)
            self._made[action.name] = action, made

    def leave_keys_to(self, others: Sequence["Actions"]) -> None:
        """Give up the keys that the others have, since Qt runs neither of two actions with one key."""
        taken = {key for each in others for action, _ in each._made.values() for key in action.keys}
        for action, made in self._made.values():
            made.setShortcuts([QKeySequence(key) for key in action.keys if key not in taken])

    def refresh(self) -> None:
        """Call it when what `enabled` or `checked` depends on has changed."""
        for action, made in self._made.values():
            made.setEnabled(action.enabled())
            if action.checked is not None:
                made.setChecked(action.checked())
        for button, made in self._buttons:
            button.setEnabled(made.isEnabled())
            button.setChecked(made.isChecked())

    def button(self, name: str, role: str = "", text: str = "", *, show_key: bool = False) -> QPushButton:
        action, made = self._made[name]
        button = widgets.button(text or action.text, made.trigger, role, action.icon)
        self._bind(button, name)
        return widgets.with_key(button, action.keys[0]) if show_key else button

    def icon_button(self, name: str) -> QToolButton:
        action, made = self._made[name]
        button = widgets.icon_button(action.icon, action.text, made.trigger)
        self._bind(button, name)
        return button

    def fill_menu(self, menu: QMenu, name: str) -> None:
        self._fill(menu, lambda action: action.menu == name)

    def _fill(self, menu: QMenu, wanted: Callable[[Action], bool]) -> None:
        menu.addSeparator()
        for action, made in self._made.values():
            if wanted(action):
                if action.starts_group:
                    menu.addSeparator()
                menu.addAction(made)

    def show_context_menu(self, at: QPoint) -> None:
        self.refresh()
        menu = QMenu(self._owner)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fill(menu, lambda action: action.in_context_menu and action.enabled())
        menu.popup(at)

    def shortcuts(self) -> list[tuple[str, str, str]]:
        """Menu, text and keys of each action that has keys."""
        return [
            (action.menu, action.text, _keys(made)) for action, made in self._made.values() if action.keys
        ]

    def _bind(self, button: QAbstractButton, name: str) -> None:
        action, made = self._made[name]
        button.setObjectName(name)
        button.setCheckable(made.isCheckable())
        button.setToolTip(widgets.tooltip(f"{action.text} ({_keys(made)})" if action.keys else action.text))
        self._buttons.append((button, made))


def canvas_actions(canvas: Canvas) -> list[Action]:
    return [
        Action("zoom-in", "Zoom in", VIEW, lambda: canvas.zoom(1.4), ["+", "="], "magnify-plus-outline"),
        Action("zoom-out", "Zoom out", VIEW, lambda: canvas.zoom(1 / 1.4), ["-"], "magnify-minus-outline"),
        Action("fit", "Fit", VIEW, canvas.fit, ["F"], "fit-to-screen-outline"),
    ]


def _keys(action: QAction) -> str:
    return " or ".join(keys.toString(QKeySequence.SequenceFormat.NativeText) for keys in action.shortcuts())
