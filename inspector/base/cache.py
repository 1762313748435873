"""Results kept between runs. A cache that is lost, damaged or locked only costs time."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from blake3 import blake3

from inspector.base import limits
from inspector.base.folders import cache_folder

# A file system's clock may tick this slowly, so a younger file could change again and keep its times.
SETTLING_SECONDS = 2.0


class CacheKey(NamedTuple):
    name: bytes  # a name has one row, which its next version replaces
    stamp: str  # differs whenever the value would


def file_stamp(path: str) -> str | None:
    """A value that changes whenever the file does, or None if the file is too recent to tell.

    Take it before reading the file.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        is_too_large = sys.platform == "win32" and status.st_size > limits.MAX_BYTES  # to be hashed below
        if time.time() - status.st_ctime < SETTLING_SECONDS or not status.st_size or is_too_large:
            return None
        # Programs can set a file's modification time back, but not its change time, which Windows lacks.
        change = blake3().update_mmap(path).hexdigest() if sys.platform == "win32" else status.st_ctime_ns
    except (OSError, ValueError):
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {change}"


class Cache:
    """One SQLite file, which is emptied when it grows past `max_bytes`. A key of None is never kept."""

    def __init__(self, name: str, max_bytes: int, page_size: int = 4096) -> None:
        self._file, self._table = cache_folder() / f"{name}.sqlite", name
        self._database: sqlite3.Connection | None = None
        with self._giving_up_on_errors():
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if self._file.exists() and self._file.stat().st_size > max_bytes:
                self._file.unlink()
            self._database = sqlite3.connect(self._file, timeout=2)
            self._database.executescript(
                f"PRAGMA page_size = {page_size}; PRAGMA synchronous = OFF;"
                f"CREATE TABLE IF NOT EXISTS {name} (name BLOB PRIMARY KEY, checksum, value)"
            )

    def get(self, key: CacheKey | None) -> bytes | None:
        with self._giving_up_on_errors():
            if key and self._database:
                query = f"SELECT checksum, value FROM {self._table} WHERE name = ?"
                checksum, value = self._database.execute(query, (key.name,)).fetchone() or (None, None)
                if isinstance(value, bytes) and checksum == _checksum(key, value):
                    return value
        return None

    def put(self, entries: Iterable[tuple[CacheKey | None, bytes]]) -> None:
        rows = [(key.name, _checksum(key, value), value) for key, value in entries if key]
        with self._giving_up_on_errors():
            if self._database and rows:
                self._database.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?)", rows)
                self._database.commit()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self.close()
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:  # another run has it
                with suppress(OSError):
                    self._file.unlink()


def _checksum(key: CacheKey, value: bytes) -> bytes:
    """The checksum covers the stamp too, so one comparison rejects a damaged row and a stale one."""
    return blake3(key.name + key.stamp.encode()).update(value).digest(16)
