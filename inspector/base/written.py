"""Recognising what this program wrote, so that nothing else is ever replaced.

An export lists its own files in its trail. A data set must hold nothing but data, so its list is a receipt
that is kept among the user's own files. A single file is recognised by its first bytes.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from inspector.base.errors import refusal
from inspector.base.files import file_digest
from inspector.base.folders import receipts_folder

TRAIL_FILE = "audit.jsonl"
DRAWING_MARK = "Drawn by Graph Inspector"  # near the start of each PNG and SVG
SUMMARY_HEADING = "### Graph Inspector:"
JUNIT_SUITE = "graph-inspector"
_MARKS = DRAWING_MARK.encode(), f'<testsuite name="{JUNIT_SUITE}"'.encode()
_TRAIL_START = b'{"action":"open",'
_FILE_MANAGERS_OWN = {".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}
_SPLIT_START = re.compile(rb'\s*\{\s*"(cases|partitions|inspector)"\s*:')
_DATA_START = re.compile(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[]\[{\"]|<\?xml|<svg)|[^\0]*\0")
_OUTPUT_SUFFIXES = (".json", ".png", ".svg")
_MARKDOWN_SUFFIXES = ("", ".md", ".markdown")


class _Receipt(msgspec.Struct):
    """Each file's size, and its time of change in nanoseconds. Linked files are too many bytes to hash."""

    version: int
    files: dict[str, tuple[int, int]]


class _ExportEvent(msgspec.Struct):
    files: dict[str, str]
    signature: str = ""


def files_under(folder: Path) -> Iterator[str]:
    """The path from `folder` of everything but a file manager's own files. A link counts as a file."""
    for parent, folders, files in os.walk(folder, onerror=_refuse_unreadable):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in [*files, *links]:
            if name.lower() not in _FILE_MANAGERS_OWN and not name.startswith("._"):
                yield Path(parent, name).relative_to(folder).as_posix()


def receipt_for(folder: Path) -> bytes:
    """The receipt for a folder as it is now. It is to be stored at `receipt_path`."""
    files = {_key(name): _size_and_time(folder / name) for name in files_under(folder)}
    return msgspec.json.encode(_Receipt(1, files))


def receipt_path(folder: Path) -> Path:
    """Where the receipt is kept for the folder with this real path."""
    return receipts_folder() / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()}.json"


def has_trail(folder: Path) -> bool:
    """Whether the folder is an export, whole or not."""
    try:
        return _start(folder / TRAIL_FILE).startswith(_TRAIL_START)
    except OSError:
        return False


def foreign_files(folder: Path) -> Iterator[str] | None:
    """The files that were added or changed since the program wrote the folder. None if it did not."""
    try:
        if has_trail(folder):
            last_line = (folder / TRAIL_FILE).read_bytes().rstrip().rpartition(b"\n")[2]
            return _not_exported(folder, msgspec.json.decode(last_line, type=_ExportEvent))
        files = msgspec.json.decode(receipt_path(folder).read_bytes(), type=_Receipt).files
    except (OSError, ValueError):
        return None
    return (name for name in files_under(folder) if files.get(_key(name)) != _size_and_time(folder / name))


def may_be_data(file: Path) -> bool:
    """Whether a file could belong to a data set. A split, our own output and an empty file cannot."""
    start = _start(file)
    if not start or _SPLIT_START.match(start) or any(mark in start for mark in _MARKS):
        return False
    return file.suffix.lower() not in _OUTPUT_SUFFIXES or _DATA_START.match(start) is not None


def is_markdown(file: Path) -> bool:
    """Whether a summary can be added to the file: it is Markdown, is empty, or begins with a summary."""
    start = _start(file)
    if not start or start.lstrip().startswith(SUMMARY_HEADING.encode()):
        return True
    return file.suffix.lower() in _MARKDOWN_SUFFIXES and _DATA_START.match(start) is None


def _not_exported(folder: Path, event: _ExportEvent) -> Iterator[str]:
    unlisted = TRAIL_FILE, event.signature, f"{event.signature}.sig"  # the trail holds no digest of these
    for name in files_under(folder):
        path = folder / name
        is_listed = name in event.files and path.is_file()
        if name not in unlisted and not (is_listed and file_digest(path) == event.files[name]):
            yield name


def _key(name: str) -> str:
    """A file's name need not be valid text, as a key in JSON must be."""
    return os.fsencode(name).decode("latin-1")


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_size, status.st_mtime_ns


def _start(file: Path) -> bytes:
    if not file.is_file():  # opening a pipe would wait
        return b""
    with file.open("rb") as stream:
        return stream.read(1024)


def _refuse_unreadable(error: OSError) -> None:
    """A folder that cannot be listed could hide an added file."""
    if not isinstance(error, FileNotFoundError):
        raise refusal(error.filename, f"It cannot be read: {error.strerror}.", "Check its permissions.")
