"""Output appears whole or not at all, and never takes the place of an input or of a user's data.

With `force`, a folder is replaced only if this program wrote it and it holds nothing else. A file is replaced
only if it is no part of a data set or an export. `written.py` tells which is which.
"""

import os
import secrets
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inspector.base import written
from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.folders import own_folders
from inspector.base.spelling import option
from inspector.base.words import quoted

_WRITE_HINT = "Choose a place that you can write to and that has room."
_FORCE_HINT = f"Choose another name, or replace it with {option('force')}."
_KEPT_HINT = "Choose another name, or delete it yourself."
_INPUT_HINT = "The program never changes an input. Choose another name."
_UNFINISHED = ".unfinished-"
_DAY = 24 * 3600
STOP_SIGNALS = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]


@contextmanager
def staged_file(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> Iterator[Path]:
    """Yield a path to write; it becomes `target` only if the block ends well."""
    check_free_file(target, inputs, force=force)
    with explained_os_errors(target, "written", _WRITE_HINT), _staging(target) as (staging, final):
        yield staging
        _flush(staging)
        check_free_file(target, force=force)  # another program may have taken the name meanwhile
        staging.replace(final)


@contextmanager
def staged_folder(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> Iterator[Path]:
    """Yield an empty folder to fill; it becomes `target` only if the block ends well."""
    check_free_folder(target, inputs, force=force)
    with explained_os_errors(target, "written", _WRITE_HINT), _staging(target) as (staging, final):
        staging.mkdir()
        yield staging
        for path in staging.rglob("*"):
            _flush(path, drive_too=False)
        _flush(staging)
        receipt = None if written.has_trail(staging) else written.receipt_for(staging)
        if force and final.exists():
            check_free_folder(target, force=True)  # the user may have put something there meanwhile
            _exchange(staging, final)
        else:
            if final.exists():
                final.rmdir()  # fails if something was put there meanwhile
            staging.rename(final)
    if receipt is not None:
        # Without its receipt the folder is still whole. It only cannot be replaced.
        with suppress(InputError), staged_file(written.receipt_path(final), force=True) as file:
            file.write_bytes(receipt)


def _unfinished_path(folder: Path, suffix: str = "") -> Path:
    """A name that tells users what the file is, in case a kill leaves it behind."""
    return folder / f"{_UNFINISHED}{secrets.token_hex(6)}{suffix[:16]}"


def check_free_file(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Raise InputError unless a file may be written at `target`."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        check_place(target, inputs)
        if not (real := _real(target)).exists():
            return
        if not real.is_file():
            raise refusal(
                target, "This exists already, and is not an ordinary file.", "Give the name of a file."
            )
        if written.may_be_data(real) and not any(real.is_relative_to(_real(own)) for own in own_folders()):
            cause = "This file may be part of a data set, so it is never replaced."
            raise refusal(target, cause, _KEPT_HINT)
        if not force:
            raise refusal(target, "The file exists already.", _FORCE_HINT)


def check_free_folder(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Raise InputError unless a folder may be written at `target`."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        check_place(target, inputs)
        if not (real := _real(target)).exists():
            return
        if not force and not (real.is_dir() and _is_empty(real)):
            hint = _FORCE_HINT if written.foreign_files(real) is not None else "Choose another name."
            raise refusal(target, "This exists already, and is not an empty folder.", hint)
        if not real.is_dir():
            check_free_file(target, force=True)
        # The finished folder takes the old one's place, which a shell that stands in it would not see.
        elif _holds(real, Path()) or os.path.ismount(real):
            cause = "The current folder, a folder above it and a mount point cannot be replaced."
            raise refusal(target, cause, "Name a new folder inside it.")
        elif _holds(real, Path(os.path.expanduser("~"))):  # noqa: PTH111 (Path.home raises where there is none)
            raise refusal(target, "This is your home folder, or holds it.", "Name a new folder inside it.")
        elif not _is_empty(real):
            _refuse_foreign_files(target, real)


def check_place(target: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise InputError if writing at `target` would change an input or an export."""
    _refuse_inputs(target, inputs)
    if export := next(filter(written.has_trail, _real(target).parents), None):
        cause = f"This lies in the export {export}, which would no longer verify."
        raise refusal(target, cause, "Choose a place outside it.")


def _refuse_foreign_files(target: Path, folder: Path) -> None:
    if (names := written.foreign_files(folder)) is None:
        cause = "The program has no record of writing this folder, so it never replaces it."
        raise refusal(target, cause, _KEPT_HINT)
    if (name := next(names, None)) is not None:
        cause = f"{quoted(name, 200)} was added or changed after the program wrote this folder."
        raise refusal(target, cause, _KEPT_HINT)


def remove_leftovers(folder: Path) -> None:
    """Delete what a killed process left unfinished in a folder of our own. Recent files may be in use."""
    with suppress(OSError):  # a folder can go while it is listed
        for path in folder.rglob(f"{_UNFINISHED}*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _DAY:
                    path.unlink()


def _is_empty(folder: Path) -> bool:
    with os.scandir(folder) as entries:
        return next(entries, None) is None


def _refuse_inputs(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse a target that is an input, lies in one or holds one.

    Each picture of a data set can be an input, so the usual case costs one system call for each.
    """
    final = _real(target)
    around = {_identity(place) for place in (final, *final.parents)} - {None}
    is_filled = final.is_dir() and not _is_empty(final)
    for source in inputs:
        if (identity := _identity(source)) in around:
            raise refusal(target, f"This is the input {source}, or lies in it.", _INPUT_HINT)
        if is_filled and identity and (_holds(final, source) or _holds(final, source.parent)):
            raise refusal(target, f"This folder holds the input {source}.", _INPUT_HINT)


def _identity(path: Path) -> tuple[int, int] | None:
    """A value that is the same for every spelling of a path and every link to it. None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _holds(outer: Path, inner: Path) -> bool:
    """Whether `inner` is `outer`, which exists, or lies in it."""
    inner = _real(inner)
    return _identity(outer) in map(_identity, (inner, *inner.parents))


def _real(path: Path) -> Path:
    """The place that would really be written. `absent/../input` does not exist, yet leads to the input."""
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError on a loop of links


@contextmanager
def _staging(target: Path) -> Iterator[tuple[Path, Path]]:
    final = _real(target)
    final.parent.mkdir(parents=True, exist_ok=True)
    staging = _unfinished_path(final.parent, final.suffix)
    with _stop_signals_wait_for_cleanup():
        try:
            yield staging, final
            _flush(final.parent)
        finally:
            _remove(staging)


def _exchange(staging: Path, final: Path) -> None:
    """No system call replaces a full folder, so the old one is set aside until the new one is in place."""
    old = _unfinished_path(final.parent)
    try:
        final.rename(old)
        staging.rename(final)
    finally:
        if not final.exists():
            old.rename(final)
        _remove(old)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _stop_signals_wait_for_cleanup() -> Iterator[None]:
    """By default SIGTERM ends the process on the spot. Here it first unwinds the block, as Ctrl+C does."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [each for each in STOP_SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second signal must not interrupt the cleanup
            raise SystemExit(128 + number)

    for each in taken:
        signal.signal(each, unwind)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _flush(path: Path, drive_too: bool = True) -> None:
    """On macOS fsync stops at the drive's cache. Emptying that is slow, so a folder does it once."""
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":
        return  # Windows cannot open a folder
    # Only Windows needs it open for writing, which a hard link to a read-only file does not allow.
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and drive_too:
            import fcntl

            with suppress(OSError):  # network shares do not offer it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
