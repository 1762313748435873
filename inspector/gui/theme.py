"""Light and dark: the palette in force, the style sheet made from it, and icons that follow it."""

from functools import cache, lru_cache
from string import Template

import font_roboto
import qtawesome
from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from inspector.base.folders import RESOURCES
from inspector.drawing.palette import DARK, LIGHT, Colour, Ink

SYSTEM, LIGHT_MODE, DARK_MODE = "system", "light", "dark"
_Role = QPalette.ColorRole
_ROLES = {
    Ink.WINDOW: [_Role.Window],
    Ink.SURFACE: [_Role.Base, _Role.Button, _Role.ToolTipBase, _Role.Light],
    Ink.RAISED: [_Role.AlternateBase, _Role.Midlight],
    Ink.BORDER: [_Role.Mid, _Role.Dark],
    Ink.TEXT: [_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText],
    Ink.MUTED: [_Role.PlaceholderText],
    Ink.PRIMARY: [_Role.Highlight, _Role.Link, _Role.Accent],
    Ink.ON_PRIMARY: [_Role.HighlightedText],
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.palette, self.mode = LIGHT, SYSTEM
        # The window gets this sheet. On the application, it would restyle a page at each step of building.
        self.sheet = ""
        # Our own font, so that text looks the same everywhere, and exists on a machine with none.
        for name in ("Roboto", "RobotoMedium", "RobotoBold", "RobotoItalic"):
            QFontDatabase.addApplicationFont(font_roboto.font_files[name])
        QApplication.setStyle("Fusion")
        QApplication.setFont(font())
        QApplication.styleHints().colorSchemeChanged.connect(lambda: self.use(self.mode))

    def use(self, mode: str) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.mode = mode
        self.palette = DARK if mode == DARK_MODE or (mode != LIGHT_MODE and system_is_dark) else LIGHT
        colours = QPalette()
        for ink, roles in _ROLES.items():
            for role in roles:
                colours.setColor(role, colour(ink))
        for role in _ROLES[Ink.TEXT]:
            colours.setColor(QPalette.ColorGroup.Disabled, role, colour(Ink.LINK))
        sheet = Template((RESOURCES / "theme" / "style.qss").read_text(encoding="utf-8")).substitute(
            {ink.value: self.palette[ink] for ink in Ink},
            folder=(RESOURCES / "theme").as_posix(),
            tick="tick-dark" if self.palette.is_dark else "tick-light",
        )
        if sheet != self.sheet:
            self.sheet = sheet
            QApplication.setPalette(colours)
            self.changed.emit()


@cache
def theme() -> Theme:
    return Theme()


def colour(name: Colour, opacity: float = 1.0) -> QColor:
    """Ask at painting time, so that a change of theme needs only a repaint. Do not alter it."""
    return _shared_colour(theme().palette[name], opacity)


@lru_cache(maxsize=1024)
def _shared_colour(name: str, opacity: float) -> QColor:
    value = QColor(name)
    value.setAlphaF(opacity)
    return value


@cache
def font(size: int = 13, bold: bool = False) -> QFont:
    """Shared, so do not alter it."""
    value = QFont("Roboto")
    value.setPixelSize(size)
    value.setWeight(QFont.Weight.Medium if bold else QFont.Weight.Normal)
    return value


def command_font() -> QFont:
    """The letters are spaced out, so that two hyphens do not look like a dash."""
    value = QFont(font(12))
    value.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.4)
    return value


def icon(name: str, ink: Colour = Ink.MUTED) -> QIcon:
    """A Material Design icon by its name, such as `undo`."""
    return QIcon(_Engine(name, ink))


def application_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


@cache
def _coloured(name: str, value: str) -> QIcon:
    made: QIcon = qtawesome.icon(f"mdi6.{name}", color=value, color_disabled=value)
    return made


@lru_cache(maxsize=256)
def _pixmap(name: str, value: str, width: int, height: int) -> QPixmap:
    pixmap = QPixmap(width, height)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        _coloured(name, value).paint(painter, pixmap.rect())
    return pixmap


class _Engine(QIconEngine):
    """Picks its colour when it is painted."""

    def __init__(self, name: str, ink: Colour) -> None:
        super().__init__()
        self._name, self._ink = name, ink

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._ink)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        _coloured(self._name, self._value(mode)).paint(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if size.isEmpty():  # Qt asks this of a button that is not laid out yet
            return QPixmap()
        return QPixmap(_pixmap(self._name, self._value(mode), size.width(), size.height()))

    def _value(self, mode: QIcon.Mode) -> str:
        return theme().palette[Ink.LINK if mode == QIcon.Mode.Disabled else self._ink]
