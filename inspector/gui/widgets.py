"""Small parts with the product's look. All text given to them stays text."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inspector.drawing.palette import Ink
from inspector.gui import settings
from inspector.gui.spelling import in_window
from inspector.gui.theme import icon

# A widget, a layout, or None for stretch. `(part, 1)` lets that part take the spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
WRONG, WARN, GOOD = "wrong", "warn", "good"
_LAYOUT_DELAY = 30  # milliseconds


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(in_window(text))


def label(text: str = "", role: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    """Roles: hero, title, heading, strong, muted, small, chip. Tones: WRONG, WARN, GOOD."""
    widget = _Label()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    widget.setProperty("tone", tone)
    if wrap:
        widget.setMinimumWidth(1)  # one long word must not widen the window
    return widget


class Line(QLabel):
    """One line of text that is cut with an ellipsis where room is short. Its tooltip has all of it."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        text = in_window(text)
        super().setText(" ".join(text[:2000].splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), text)


def elided(
    metrics: QFontMetrics, text: str, width: int, mode: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle
) -> str:
    """Cuts a text to the width. A name that was shortened before starts with the part that tells it apart."""
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight if "…" in text else mode, width)


def set_look(widget: QWidget, **properties: str) -> None:
    """Change `role` or `tone` of a widget that is already shown."""
    for name, value in properties.items():
        if widget.property(name) != value:
            widget.setProperty(name, value)
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so every one is made markup, and escaped."""
    text = in_window(text)
    cut = text if len(text) <= 1200 else text[:1200] + "…"
    wrapping = "pre" if max(map(len, cut.splitlines()), default=0) < 70 else "pre-wrap"
    return f"<p style='white-space:{wrapping}'>{html.escape(cut)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons, menus and tabs, where & marks a shortcut."""
    return text.replace("&", "&&")


def is_return(event: QKeyEvent) -> bool:
    has_modifier = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not has_modifier


class _Button(QPushButton):
    """Return presses it while it has the focus. Qt would press the dialog's main button, or none."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_return(event):
            self.click()
        else:
            super().keyPressEvent(event)


class _IconButton(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_return(event):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, clicked: Callable[[], object], role: str = "", icon_name: str = "") -> QPushButton:
    """Roles: primary, quiet, link, row, choice."""
    widget = _Button(literal(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    if icon_name:
        widget.setIcon(icon(icon_name, Ink.ON_PRIMARY if role == "primary" else Ink.MUTED))
    widget.clicked.connect(lambda: clicked())
    return widget


def with_key(widget: QPushButton, key: str) -> QPushButton:
    """Shows the button's key at its right end."""
    layout = row(None, label(key, "key"))
    layout.setContentsMargins(0, 5, 6, 5)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
    widget.setLayout(layout)
    widget.setProperty("keyed", True)
    return widget


def icon_button(icon_name: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    widget = _IconButton()
    widget.setProperty("role", "quiet")
    widget.setIcon(icon(icon_name))
    widget.setIconSize(QSize(18, 18))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    widget.clicked.connect(lambda: clicked())
    return widget


def field(name: str, placeholder: str = "", icon_name: str = "") -> QLineEdit:
    widget = QLineEdit()
    widget.setAccessibleName(name)
    widget.setPlaceholderText(placeholder)
    if icon_name:
        widget.addAction(icon(icon_name), QLineEdit.ActionPosition.LeadingPosition).setText(name)
    return widget


def combo(name: str, texts: Sequence[str] = ()) -> QComboBox:
    """A list to choose from. Its tooltip has the chosen text, which a narrow one cuts."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.currentTextChanged.connect(lambda text: widget.setToolTip(tooltip(text)))
    widget.addItems(texts)
    return widget


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def card(*parts: Part, margin: int = 10, spacing: int = 8) -> QFrame:
    return panel(column(*parts, margin=margin, spacing=spacing), "card")


def after_layout(owner: QWidget, run: Callable[[], object]) -> None:
    """Call `run` once the layout has made room for what changed, unless `owner` is gone by then."""
    QTimer.singleShot(_LAYOUT_DELAY, owner, run)


def scrolling(content: QWidget) -> QScrollArea:
    """For a panel that must not make the window taller than a small screen."""
    area = _Scrolling(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class _Scrolling(QScrollArea):
    def minimumSizeHint(self) -> QSize:
        content = self.widget()
        return QSize(0 if content is None else content.minimumSizeHint().width(), 80)


def splitter(name: str, parts: Sequence[tuple[QWidget, int]], vertical: bool = False) -> QSplitter:
    """Parts with their first sizes; the largest takes spare room. Sizes are remembered under `name`."""
    widget = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    sizes = [size for _, size in parts]
    for number, (part, size) in enumerate(parts):
        widget.addWidget(part)
        widget.setStretchFactor(number, int(size == max(sizes)))
    widget.setSizes(sizes)
    widget.restoreState(settings.layout(name))
    widget.setChildrenCollapsible(False)
    widget.setHandleWidth(8)
    widget.splitterMoved.connect(lambda: settings.remember_layout(name, widget.saveState()))
    return widget


class Segments(QFrame):
    """A row of choices, of which one is on."""

    chosen = Signal(int)

    def __init__(self, name: str, texts: Sequence[str]) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self.setAccessibleName(name)
        self._group = QButtonGroup(self)
        self.buttons = [button(text, lambda: None, "segment") for text in texts]
        for number, choice in enumerate(self.buttons):
            choice.setCheckable(True)
            self._group.addButton(choice, number)
        self.current = 0
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, margin=2, spacing=2))

    @property
    def current(self) -> int:
        return self._group.checkedId()

    @current.setter
    def current(self, number: int) -> None:
        self.buttons[number].setChecked(True)


class Fold(QWidget):
    """Rare controls, under a title that shows or hides them."""

    toggled = Signal()

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self.content = panel(content)
        self.opener = button(title, lambda: self.set_open(self.content.isHidden()), "quiet")
        self.setLayout(column(row(self.opener, None), self.content, spacing=4))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.content.setVisible(is_open)
        self.opener.setIcon(icon("chevron-down" if is_open else "chevron-right", Ink.PRIMARY))
        self.toggled.emit()


def replace_parts(layout: QLayout, widgets: Sequence[QWidget]) -> None:
    """Fill a layout that holds only widgets anew."""
    while (item := layout.takeAt(0)) is not None:
        if (old := item.widget()) is not None:
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()


def focus_order(part: QWidget | QLayout | None) -> list[QWidget]:
    """The controls in a part that Tab can reach, in the order of its layouts."""
    if isinstance(part, QWidget) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        return [part]
    layout = part.layout() if isinstance(part, QWidget) else part
    items = [layout.itemAt(at) for at in range(layout.count())] if layout else []
    if isinstance(layout, QFormLayout):  # it lists its rows in the order in which they were added
        items = [layout.itemAt(at, layout.ItemRole.FieldRole) for at in range(layout.rowCount())]
    return [each for item in items if item for each in focus_order(item.widget() or item.layout())]


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
