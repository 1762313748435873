"""One review's events in one SQLite file, so that damage to a file touches no other review."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath

import filelock

from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.output import staged_file
from inspector.base.words import shown
from inspector.review.events import Body, Event, NewerFormatError, decode_body
from inspector.review.source import plain_name

JOURNAL_VERSION = 2  # the highest that can be read. Version 2 may hold packed changes; new journals have 1
# A new journal is written under another name and flushed once, so SQLite need not sync while making it.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = MEMORY;
BEGIN;
PRAGMA user_version = 1;
CREATE TABLE events (seq INTEGER PRIMARY KEY, line BLOB NOT NULL);
CREATE TABLE heading (events INTEGER NOT NULL, path BLOB NOT NULL, assets BLOB NOT NULL);
INSERT INTO heading VALUES (0, x'', x'');
"""
_SETTINGS = {
    # This lets SQLite read the first rows of a file that is cut off.
    "read": "PRAGMA writable_schema = ON",
    # A commit is the removal of the rollback file; EXTRA makes that reach the disk too. On macOS it takes
    # fullfsync to get past the drive's cache.
    "written": "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON",
}
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT")
_HINT = "Free some room there, or check its permissions, and try again."


class DamagedJournalError(InputError):
    pass


@dataclass(frozen=True)
class ReviewHeading:
    """What the list of stored reviews shows about one review."""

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

    def attachments(self) -> dict[str, bytes]:
        """The review's signatures and earlier trails, which lie in a folder beside the journal."""
        folder = self.path.with_suffix(".files")
        with explained_os_errors(folder, "read"):
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.glob("*/[!.]*")}

    def keep_attachments(self, attachments: Mapping[str, bytes]) -> None:
        for name, data in attachments.items():
            if not (path := self.path.with_suffix(".files") / name).exists():
                with staged_file(path) as staging:
                    staging.write_bytes(data)

    def is_in_use(self) -> bool:
        try:
            with self.lock():
                return False
        except filelock.Timeout:
            return True
        except OSError:
            return False  # a store that cannot be written; the first edit will say so

    def create(self, events: Sequence[Event], path: Path, assets: Path) -> None:
        with staged_file(self.path, force=True) as staging:
            staging.touch()
            with Journal(staging)._connection("written") as database:
                database.executescript(_SCHEMA)
                _insert(database, events, 0, path, assets)
            # SQLite would roll the new file back with what is left of the old one.
            Path(f"{self.path}-journal").unlink(missing_ok=True)

    def append(self, events: Sequence[Event], start: int, path: Path, assets: Path) -> None:
        """Store the events from `start` on in one transaction. They are on disk when it returns."""
        with self._connection("written") as database:
            _insert(database, events, start, path, assets)

    def lines(self) -> Generator[bytes]:
        """Yields the lines that can be read, and then raises if the file is damaged."""
        count = 0
        with self._readable() as database:
            for (line,) in database.execute("SELECT CAST(line AS BLOB) FROM events ORDER BY seq"):
                count += 1
                yield line or b""
            if count != self._heading_row(database)[0]:
                raise self._damaged("events are missing")

    def heading(self) -> ReviewHeading:
        """A journal whose end is damaged still has one, so that it is listed and can be recovered."""
        with self._readable() as database:
            if (first := _end_event(database, "ASC")) is None:
                raise self._damaged("its first event cannot be read")
            last = _end_event(database, "DESC") or first
            events, path, assets = self._heading_row(database)
        name = plain_name(first.name)  # release 0.2.0 named a scan by its file
        return ReviewHeading(self, name, first.kind, last.reviewer, last.time, events, path, assets)

    def _heading_row(self, database: sqlite3.Connection) -> tuple[int, Path, Path]:
        match database.execute("SELECT events, path, assets FROM heading").fetchone():
            case (int(events), bytes(path), bytes(assets)) if b"\0" not in path + assets:
                return events, Path(os.fsdecode(path)), Path(os.fsdecode(assets))
        raise self._damaged("its heading cannot be read")

    @contextmanager
    def _readable(self) -> Iterator[sqlite3.Connection]:
        with self._connection("read") as database:
            database.execute("BEGIN")  # one view, though another window may be writing
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > JOURNAL_VERSION:
                raise NewerFormatError(f"Its journal has version {version}.")
            yield database
            database.rollback()  # a commit would fail on damage that the reader has got around

    @contextmanager
    def _connection(self, doing: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(sqlite_uri(self.path), uri=True)) as database, database:
                database.executescript(_SETTINGS[doing])
                yield database
        except UnicodeDecodeError as error:  # SQLite's message quotes a garbled schema
            raise self._damaged(error) from error
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise self._damaged(error) from error
            raise refusal(self.path.parent, f"The journal cannot be {doing}: {error}.", _HINT) from error

    def _damaged(self, error: Exception | str) -> DamagedJournalError:
        fault = refusal(
            self.path, f"The journal is damaged ({shown(str(error))}).", "Open the original to recover it."
        )
        return DamagedJournalError(fault.file, fault.faults)


def sqlite_uri(path: PurePath) -> str:
    """To open the file without creating it. SQLite takes no host, so a Windows share goes in the path."""
    host, _, rest = path.as_uri().removeprefix("file://").partition("/")
    return f"file:////{host}/{rest}?mode=rw" if host else f"file:///{rest}?mode=rw"


def _end_event(database: sqlite3.Connection, order: str) -> Body | None:
    try:
        query = f"SELECT CAST(line AS BLOB) FROM events ORDER BY seq {order} LIMIT 1"
        return decode_body(database.execute(query).fetchone()[0])
    except (ValueError, TypeError, sqlite3.DatabaseError):
        return None


def _insert(
    database: sqlite3.Connection, events: Sequence[Event], start: int, path: Path, assets: Path
) -> None:
    database.executemany(
        "INSERT INTO events VALUES (?, ?)", [(each.seq, each.line) for each in events[start:]]
    )
    heading = len(events), os.fsencode(path), os.fsencode(assets)
    database.execute("UPDATE heading SET events = ?, path = ?, assets = ?", heading)
