"""The files of a data set: which there are, and which can be cases."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.progress import Progress, silent
from inspector.base.words import counted, listed
from inspector.data.tables.input_file import storable

CLUTTER = re.compile(r"(?i)\.|~\$|(thumbs\.db|desktop\.ini|__macosx|__pycache__)$")
CACHE = re.compile(r"(?i).*\.cache\d*$|.*\.cache\.npy$|cache-.*\.arrow$|cached_.*_\d+$|.*\.pyc$")
PROSE = re.compile(
    r"(?i)(readme|licen[cs]e|copying)(\.[\w.]*(txt|md|rst|html|pdf))?$|(readme|licen[cs]e)[_-].*\.(txt|md)$"
)
_SKIPPED_FOLDER = re.compile(r"(?i)\.|(__macosx|__pycache__)$")


def walk(folder: Path, progress: Progress = silent) -> list[str]:
    """The path of every file from `folder`, sorted. Hidden folders, such as `.git`, are not entered."""
    names: list[str] = []
    for batch in _batches(os.fspath(folder), "", frozenset()):
        names += batch
        progress(f"Listing files: {len(names):,}", None)
    return sorted(names)


def _batches(folder: str, prefix: str, above: frozenset[str]) -> Iterator[list[str]]:
    """Links to folders are followed, as data loaders do, except back into a folder above."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as scan:
        entries = [(entry.name, entry.is_dir()) for entry in scan]
    yield [prefix + name for name, is_folder in entries if not is_folder]
    for name, is_folder in entries:
        if is_folder and not _SKIPPED_FOLDER.match(name):
            yield from _batches(f"{folder}{os.sep}{name}", f"{prefix}{name}/", above | {real})


def may_be_case(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not (CLUTTER.match(name) or CACHE.match(name) or PROSE.match(name))


def stem_of(path: str) -> str:
    """The path without its extension."""
    stem, dot, suffix = path.rpartition(".")
    return stem if dot and "/" not in suffix else path


def within(*steps: str) -> str | None:
    """The steps as one path from the data set's root. None if they lead out of it."""
    path = posixpath.normpath(posixpath.join(*(step.replace("\\", "/") for step in steps)))
    return None if re.match(r"/|\.\.(/|$)|[A-Za-z]:", path) else path


def refuse_broken_names(folder: Path, names: Iterable[str]) -> None:
    if broken := [name for name in names if not name.isascii() and storable(name) != name]:
        raise refusal(folder, f"These file names are not valid text: {listed(broken)}.", "Rename the files.")


def refuse_missing(file: Path, missing: Sequence[tuple[str, str]]) -> None:
    """`missing` has the place in `file` and the name of each picture that is not in the data set."""
    if missing:
        hint = "Put it there, or remove the entry."
        faults = [
            Fault(place, f"The picture {listed([name])} is not in the data set's folder.", hint)
            for place, name in missing[:MAX_FAULTS]
        ]
        raise InputError(file, faults, len(missing))


def some_of(names: Sequence[str], noun: str) -> str:
    """`2 pictures ("a.jpg", "b.jpg")`."""
    return f"{counted(len(names), noun)} ({listed([storable(name) for name in names[:3]], 3, len(names))})"
