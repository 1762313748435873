"""A large original, put on disk ahead of a review's first edit so that the edit need not wait for it."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.output import staged_file, unfinished_path
from inspector.review.original import ORIGINAL_FILE, Original, has_bytes

_PIECE = 1 << 22  # bytes; a file of one piece is copied too quickly to matter


class EarlyCopy:
    """It is no part of the store until it is adopted. If anything goes wrong, the first edit copies."""

    def __init__(self, original: Original, folder: Path) -> None:
        self._data, self._target = original.files.get(ORIGINAL_FILE, b""), folder / ORIGINAL_FILE
        self._ready: tuple[Path, tuple[int, int]] | None = None  # a whole copy, and its stamp

    def make(self, check: Callable[[], object]) -> None:
        """`check` raises to stop it."""
        if len(self._data) > _PIECE and self._ready is None:
            with suppress(OSError):
                path = self._target if has_bytes(self._target, self._data) else self._write_spare(check)
                self._ready = path, _stamp(path)

    def adopt(self) -> bool:
        """Whether the store now holds the original."""
        if self._ready is None:
            return False
        path, stamp = self._ready
        try:
            if _stamp(path) != stamp:
                return False
            if path != self._target:
                with staged_file(self._target, force=True) as staging:
                    path.replace(staging)
            return True
        except (OSError, InputError):
            return False
        finally:
            self.discard()

    def discard(self) -> None:
        ready, self._ready = self._ready, None
        if ready is not None and ready[0] != self._target:
            with suppress(OSError):
                ready[0].unlink()

    def _write_spare(self, check: Callable[[], object]) -> Path:
        # Beside the original's folder, which is not made for a file that is only looked at.
        spare = unfinished_path(self._target.parent.parent)
        spare.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as undo:
            undo.callback(spare.unlink, missing_ok=True)
            with spare.open("xb") as stream:
                for start in range(0, len(self._data), _PIECE):
                    check()
                    stream.write(memoryview(self._data)[start : start + _PIECE])
                    stream.flush()
                    os.fsync(stream.fileno())  # one for the whole file could not be cancelled
            undo.pop_all()
        return spare


def _stamp(path: Path) -> tuple[int, int]:
    """To see that a file is untouched, since reading it again would take as long as the copy."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns
