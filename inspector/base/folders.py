"""Where the program's own files are: its resources, and the user's reviews under way, settings and cache."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package; a checkout has it alongside.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
_APPLICATION = "graph-inspector"


def reviews_folder() -> Path:
    return (_home() or platformdirs.user_data_path(_APPLICATION, appauthor=False)) / "reviews"


def imports_folder() -> Path:
    """Holds the splits that the window makes, so that nothing lands beside the user's files unasked."""
    return reviews_folder().with_name("imports")


def cache_folder() -> Path:
    """Holds only what can be made again."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path(_APPLICATION, appauthor=False)


def receipts_folder() -> Path:
    """Holds a list of the files of each data set that the program wrote."""
    return reviews_folder().with_name("written")


def own_folders() -> list[Path]:
    """The folders in which every file is the program's own."""
    return [reviews_folder(), reviews_folder().with_name("sources"), receipts_folder(), cache_folder()]


def settings_file() -> Path:
    return (_home() or platformdirs.user_config_path(_APPLICATION, appauthor=False)) / "settings.ini"


def _home() -> Path | None:
    home = os.environ.get("INSPECTOR_HOME")
    return Path(home).absolute() if home else None
