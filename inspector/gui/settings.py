"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from inspector.base.folders import settings_file

_VERSION = 1
_MAX_RECENT = 10


def text(key: str, default: str = "") -> str:
    value = _open().value(key)
    return value if isinstance(value, str) else default


def layout(key: str) -> QByteArray:
    value = _open().value(f"layout/{key}")
    return value if isinstance(value, QByteArray) else QByteArray()


def remember(key: str, value: str | list[str] | QByteArray) -> None:
    settings = _open()
    settings.setValue("version", _VERSION)
    settings.setValue(key, value)


def remember_layout(key: str, state: QByteArray) -> None:
    remember(f"layout/{key}", state)


def recent_paths() -> list[Path]:
    value = _open().value("recent")
    # An INI file gives a list of one back as a string.
    return [
        Path(path)
        for path in ([value] if isinstance(value, str) else value if isinstance(value, list) else [])
    ]


def remember_path(path: Path) -> None:
    remember("recent", [str(recent) for recent in dict.fromkeys([path, *recent_paths()])][:_MAX_RECENT])


def _open() -> QSettings:
    return QSettings(str(settings_file()), QSettings.Format.IniFormat)
