"""Caches results between openings of a data set, under a hash of the content that they came from."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from blake3 import blake3

from inspector.base import VERSION
from inspector.base.cache import Cache, CacheKey, file_stamp
from inspector.base.files import file_digest
from inspector.base.folders import RESOURCES
from inspector.picture_tasks.findings import UnusableError
from inspector.picture_tasks.records.pictures import path_inside
from inspector.picture_tasks.records.wordings import WORDINGS_FILE

_MAX_BYTES = 1 << 30
_PACKAGE = Path(__file__).parents[2]
# Whatever a finding depends on, other than the instance: folders with a pattern, and libraries.
RULE_FILES = (
    (_PACKAGE / "picture_tasks", "*.py"),
    (_PACKAGE / "base", "*.py"),
    (RESOURCES / "models", "*"),
    (WORDINGS_FILE.parent, WORDINGS_FILE.name),
)
_LIBRARIES = ("msgspec", "networkx", "numpy", "onnxruntime", "pillow", "scipy")


def open_cache() -> closing[Cache]:
    return closing(Cache("picture_tasks", _MAX_BYTES))


@cache
def checks_version() -> str:
    """A hash of the checks' own code and data, so that nobody has to remember to raise a number."""
    digest = blake3(f"{VERSION} {sys.version} {[_version_of(name) for name in _LIBRARIES]}".encode())
    for path in sorted(path for folder, pattern in RULE_FILES for path in folder.rglob(pattern)):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _version_of(library: str) -> str:
    """Returns an empty string in a bundle without metadata, whose libraries change only with the release."""
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(library)
    return ""


def content_key(purpose: str, *digests: str) -> CacheKey:
    return CacheKey(blake3(" ".join((purpose, *digests)).encode()).digest(16), checks_version())


def file_digests(folder: Path, names: Iterable[str], between: Callable[[], object] = str) -> dict[str, str]:
    """The SHA-256 of each file that can be read within the folder. `between` is called now and then.

    A file is read again unless its inode, size and times are as they were.
    """

    @cache
    def real_folder(name: str) -> str:
        return os.path.realpath(path_inside(folder, name))

    digests, fresh = {}, []
    with open_cache() as kept:
        for number, name in enumerate(names):
            if number % 500 == 0:
                between()
            parent, _, last = name.rpartition("/")
            with suppress(UnusableError, OSError):  # the checks report it
                # These are plain strings, as making a Path for each would take most of the time.
                path = f"{real_folder(parent)}{os.sep}{last}"
                if os.path.islink(path):  # noqa: PTH114
                    path = os.path.realpath(path_inside(folder, name))
                stamp = file_stamp(path)
                key = CacheKey(os.fsencode(path), stamp) if stamp else None
                if digest := kept.get(key):
                    digests[name] = digest.decode()
                elif Path(path).is_file():
                    digests[name] = file_digest(Path(path))
                    fresh.append((key, digests[name].encode()))
        kept.put(fresh)
    return digests
