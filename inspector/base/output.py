"""Output that appears whole or not at all, and never in the place of an input."""

import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from inspector.base.errors import explained_os_errors, refusal

_WRITE_HINT = "Choose a place that you can write to and that has room."
_UNFINISHED = ".unfinished-"
_DAY = 24 * 3600


@contextmanager
def staged_file(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path to write; it becomes `target` only if the block ends well."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        if (real := _real(target)).exists():
            _refuse_inputs(target, inputs)
            if not real.is_file():
                raise refusal(target, "Exists, and is not an ordinary file.", "Give the name of a file.")
        with _staging(target) as (staging, final):
            yield staging
            _flush(staging)
            staging.replace(final)


@contextmanager
def staged_folder(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder to fill; it becomes `target` only if the block ends well."""
    check_free_folder(target, inputs)
    with explained_os_errors(target, "written", _WRITE_HINT), _staging(target) as (staging, final):
        staging.mkdir()
        yield staging
        for path in chain(staging.rglob("*"), [staging]):
            _flush(path)
        if final.exists():
            final.rmdir()  # fails if something was put there meanwhile
        staging.rename(final)


def unfinished_path(folder: Path, suffix: str = "") -> Path:
    """The name says what it is, should a kill leave it behind."""
    return folder / f"{_UNFINISHED}{secrets.token_hex(6)}{suffix[:16]}"


def check_free_folder(target: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place where a new folder would replace something, or change an input."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        _refuse_inputs(target, inputs)
        if not (real := _real(target)).exists():
            return
        if not real.is_dir() or not _is_empty(real):
            raise refusal(target, "Exists, and is not an empty folder.", "Choose a new or empty folder.")
        # The finished folder takes the empty one's place, which a shell that stands in it would not see.
        if real.samefile(".") or os.path.ismount(real):
            cause = "Is the current folder or a mounted one, so it cannot be filled in one step."
            raise refusal(target, cause, "Name a new folder inside it.")


def remove_leftovers(folder: Path) -> None:
    """Files that a killed process left unfinished in a folder of our own. Recent ones may be in use."""
    with suppress(OSError):  # a folder can go while it is listed
        for path in folder.rglob(f"{_UNFINISHED}*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _DAY:
                    path.unlink()


def _is_empty(folder: Path) -> bool:
    with os.scandir(folder) as entries:
        return next(entries, None) is None


def _refuse_inputs(target: Path, inputs: Iterable[Path]) -> None:
    final = _real(target)
    places = [place for place in (final, *final.parents) if place.exists()]
    for source in inputs:
        if source.exists() and any(place.samefile(source) for place in places):
            raise refusal(
                target, f"Is the input {source}, or lies in it.", "Inputs are never changed: choose another."
            )


def _real(path: Path) -> Path:
    """What is written to. `absent/../input` does not exist, and yet it leads to the input."""
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links


@contextmanager
def _staging(target: Path) -> Iterator[tuple[Path, Path]]:
    final = _real(target)
    final.parent.mkdir(parents=True, exist_ok=True)
    staging = unfinished_path(final.parent, final.suffix)
    try:
        yield staging, final
        _flush(final.parent)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with suppress(OSError):
            staging.unlink()


def _flush(path: Path) -> None:
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
