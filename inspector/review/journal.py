"""One review's events in one SQLite file, so that damage to a file touches no other review."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import filelock
import msgspec

from inspector.base.errors import InputError, refusal
from inspector.base.output import staged_file
from inspector.review.events import Event, NewerFormatError, decode_body

JOURNAL_VERSION = 1
_SCHEMA = f"""
PRAGMA user_version = {JOURNAL_VERSION};
CREATE TABLE events (seq INTEGER PRIMARY KEY, line BLOB NOT NULL);
CREATE TABLE places (path BLOB NOT NULL, assets BLOB NOT NULL);
INSERT INTO places VALUES (x'', x'');
"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_HINT = "Free some room there, or check its permissions, and try again."


class DamagedJournalError(InputError):
    pass


@dataclass(frozen=True)
class Heading:
    """What a list of reviews shows of one."""

    journal: "Journal"
    name: str
    kind: str
    reviewer: str
    time: datetime
    events: int
    path: Path
    assets: Path


@dataclass(frozen=True)
class Journal:
    path: Path

    def lock(self) -> filelock.BaseFileLock:
        """Held by the one window that may write. The system frees it when that process ends."""
        return filelock.FileLock(self.path.with_suffix(".lock"), timeout=0, thread_local=False)

    def is_in_use(self) -> bool:
        try:
            with self.lock():
                return False
        except filelock.Timeout:
            return True
        except OSError:
            return False  # a store that cannot be written; the first edit will say so

    def create(self, events: Sequence[Event], path: Path, assets: Path) -> None:
        with staged_file(self.path) as staging:
            staging.touch()
            with Journal(staging)._connection("written") as database:
                database.executescript(_SCHEMA)
                _insert(database, events, path, assets)

    def append(self, events: Sequence[Event], path: Path, assets: Path) -> None:
        """All of them or none, and on disk when it returns."""
        with self._connection("written") as database:
            _insert(database, events, path, assets)

    def lines(self) -> Generator[bytes]:
        """Yields as far as the file can be read, then raises."""
        with self._readable() as database:
            for (line,) in database.execute("SELECT CAST(line AS BLOB) FROM events ORDER BY seq"):
                yield line or b""

    def heading(self) -> Heading:
        with self._readable() as database:
            query = "SELECT line FROM events ORDER BY seq {} LIMIT 1"
            try:
                first, last = (
                    decode_body(database.execute(query.format(order)).fetchone()[0])
                    for order in ("ASC", "DESC")
                )
                path, assets = (
                    Path(os.fsdecode(p)) for p in database.execute("SELECT * FROM places").fetchone()
                )
            except (msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
                raise self._damaged(error) from error
        return Heading(self, first.name, first.kind, last.reviewer, last.time, last.seq + 1, path, assets)

    @contextmanager
    def _readable(self) -> Iterator[sqlite3.Connection]:
        with self._connection("read") as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > JOURNAL_VERSION:
                raise NewerFormatError(f"Its journal has version {version}.")
            yield database

    @contextmanager
    def _connection(self, doing: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as database, database:
                # A commit is the removal of the rollback file; EXTRA makes that reach the disk too.
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except UnicodeDecodeError as error:  # SQLite's message quotes a garbled schema
            raise self._damaged(error) from error
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise self._damaged(error) from error
            raise refusal(self.path.parent, f"The journal cannot be {doing}: {error}.", _HINT) from error

    def _damaged(self, error: Exception) -> DamagedJournalError:
        fault = refusal(self.path, f"The journal is damaged ({error}).", "Open the original to recover it.")
        return DamagedJournalError(fault.file, fault.faults)


def _insert(database: sqlite3.Connection, events: Sequence[Event], path: Path, assets: Path) -> None:
    database.executemany("INSERT INTO events VALUES (?, ?)", [(event.seq, event.line) for event in events])
    database.execute("UPDATE places SET path = ?, assets = ?", (os.fsencode(path), os.fsencode(assets)))
