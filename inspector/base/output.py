"""Output that appears whole or not at all, and never in the place of an input."""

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

from inspector.base.errors import explained_os_errors, refusal

_WRITE_HINT = "Choose a place that you can write to and that has room."
_FORCE_HINT = "Choose another name, or replace it with --force."
_INPUT_HINT = "Inputs are never changed: choose another."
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
        if force and final.exists():
            _exchange(staging, final)
            return
        if final.exists():
            final.rmdir()  # fails if something was put there meanwhile
        staging.rename(final)


def _unfinished_path(folder: Path, suffix: str = "") -> Path:
    """A name that tells users what the file is, in case a kill leaves it behind."""
    return folder / f"{_UNFINISHED}{secrets.token_hex(6)}{suffix[:16]}"


def check_free_file(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Refuse a place where a new file would change an input or, without `force`, replace anything."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        refuse_inputs(target, inputs)
        if not (real := _real(target)).exists():
            return
        if not real.is_file():
            raise refusal(target, "Exists, and is not an ordinary file.", "Give the name of a file.")
        if not force:
            raise refusal(target, "Exists already.", _FORCE_HINT)


def check_free_folder(target: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Refuse a place where a new folder would change an input or, without `force`, replace anything."""
    with explained_os_errors(target, "written", _WRITE_HINT):
        refuse_inputs(target, inputs)
        if not (real := _real(target)).exists():
            return
        if not force and not (real.is_dir() and _is_empty(real)):
            raise refusal(target, "Exists, and is not an empty folder.", _FORCE_HINT)
        # The finished folder takes the old one's place, which a shell that stands in it would not see.
        if _holds(real, Path()) or os.path.ismount(real):
            cause = "Is the current folder, one above it or a mounted one, so it cannot be replaced."
            raise refusal(target, cause, "Name a new folder inside it.")
        if _holds(real, Path(os.path.expanduser("~"))):  # noqa: PTH111 (Path.home raises where there is none)
            raise refusal(target, "Is your home folder, or holds it.", "Name a new folder inside it.")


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


def refuse_inputs(target: Path, inputs: Iterable[Path]) -> None:
    """Each picture of a data set can be an input, so most cost only one look at the disk."""
    final = _real(target)
    around = {_identity(place) for place in (final, *final.parents)} - {None}
    is_filled = final.is_dir() and not _is_empty(final)
    for source in inputs:
        if (identity := _identity(source)) in around:
            raise refusal(target, f"Is the input {source}, or lies in it.", _INPUT_HINT)
        if is_filled and identity and (_holds(final, source) or _holds(final, source.parent)):
            raise refusal(target, f"Holds the input {source}.", _INPUT_HINT)


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every spelling of a path and every link to it. None where nothing is there."""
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
