"""Where reviews under way and settings live."""

import os
from pathlib import Path

import platformdirs

_APPLICATION = "graph-inspector"


def reviews_folder() -> Path:
    return (_home() or platformdirs.user_data_path(_APPLICATION, appauthor=False)) / "reviews"


def settings_file() -> Path:
    return (_home() or platformdirs.user_config_path(_APPLICATION, appauthor=False)) / "settings.ini"


def _home() -> Path | None:
    home = os.environ.get("INSPECTOR_HOME")
    return Path(home).absolute() if home else None
