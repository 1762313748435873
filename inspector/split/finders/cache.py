"""Pictures' fingerprints, kept between scans. A cache that is lost, damaged or locked only costs time."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import PIL
from blake3 import blake3

from inspector.base import limits
from inspector.base.folders import cache_folder
from inspector.split.finders.fingerprint import VERSION, Fingerprint, Source

# A file system's clock may tick this slowly, so a younger file could change again and keep its times.
SETTLING_SECONDS = 2.0
_MOST_BYTES = 8 * 1024**3
_MAKERS = f"{VERSION} {PIL.__version__}"


class CacheKey(NamedTuple):
    name: bytes  # a file has one row, which its next version replaces
    stamp: str  # differs whenever the content does


def cache_key(source: Source, decode_fully: bool) -> CacheKey | None:
    """None for a file that must not be cached. Take the key before reading the file."""
    way = bytes([decode_fully])
    if isinstance(source, bytes):
        return CacheKey(way + blake3(source).digest(), _MAKERS)
    try:
        status = os.stat(source)  # noqa: PTH116 (a Path costs more than the call)
        if time.time() - status.st_ctime < SETTLING_SECONDS or not 0 < status.st_size <= limits.MOST_BYTES:
            return None
        # Programs can set a file's modification time back, but not its change time, which Windows lacks.
        change = blake3().update_mmap(source).hexdigest() if sys.platform == "win32" else status.st_ctime_ns
    except (OSError, ValueError):
        return None
    stamp = f"{_MAKERS} {status.st_ino} {status.st_size} {status.st_mtime_ns} {change}"
    return CacheKey(way + os.fsencode(source), stamp)


class FingerprintCache:
    def __init__(self) -> None:
        self._file: Path = cache_folder() / "fingerprints.sqlite"
        self._database: sqlite3.Connection | None = None
        with self._giving_up_on_errors():
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if self._file.exists() and self._file.stat().st_size > _MOST_BYTES:
                self._file.unlink()
            self._database = sqlite3.connect(self._file, timeout=2)
            self._database.executescript(
                "PRAGMA page_size = 65536; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS fingerprints (name BLOB PRIMARY KEY, checksum, value)"
            )

    def get(self, key: CacheKey | None) -> Fingerprint | None:
        with self._giving_up_on_errors():
            if key and self._database:
                query = "SELECT checksum, value FROM fingerprints WHERE name = ?"
                checksum, value = self._database.execute(query, (key.name,)).fetchone() or (None, None)
                if isinstance(value, bytes) and checksum == _checksum(key, value):
                    return msgspec.msgpack.decode(value, type=Fingerprint)
        return None

    def put(self, entries: Iterable[tuple[CacheKey | None, Fingerprint]]) -> None:
        """Faults may pass and texts are private, so neither is kept."""
        kept = ((key, each) for key, each in entries if not each.fault and each.text is None)
        values = ((key, msgspec.msgpack.encode(each)) for key, each in kept if key)
        rows = [(key.name, _checksum(key, value), value) for key, value in values]
        with self._giving_up_on_errors():
            if self._database:
                self._database.executemany("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?)", rows)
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
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:  # another scan has it
                with suppress(OSError):
                    self._file.unlink()


def _checksum(key: CacheKey, value: bytes) -> bytes:
    """Covers the stamp too, so one comparison rejects a damaged row and a stale one."""
    return blake3(key.name + key.stamp.encode() + value).digest(16)
