"""What a review starts from: a path with its kind, and the bytes of the original."""

import hashlib
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import starts_with, top_level, utf8_json
from inspector.base.output import staged_file
from inspector.base.spelling import command
from inspector.base.words import quoted
from inspector.base.written import TRAIL_FILE
from inspector.kinds import KINDS

_ARRAY_KIND = next(entry.name for entry in KINDS.values() if entry.is_array)
_IMPORT_HINT = f"For a table or a list of ids for each partition, use {command('import')}."
_MEDIA = {"image": "picture", "audio": "recording", "video": "video"}
ORIGINAL_FILE = "original.json"


@dataclass(frozen=True, eq=False)
class Source:
    """A path and its kind. It keeps what was read to detect the kind, so that the file is read once."""

    path: Path
    kind: str
    data: bytes = b""
    _text: bytes | None = None
    _members: dict[str, msgspec.Raw] | None = None

    def text(self) -> bytes:
        return utf8_json(self.data, self.path) if self._text is None else self._text

    def members(self) -> dict[str, msgspec.Raw]:
        return top_level(self.text(), self.path) if self._members is None else self._members


def stored_name(name: str, sha256: str) -> str:
    """The file in which the window keeps a scan of the data set of this name."""
    return f"{name}-{sha256[:12]}.json"


def plain_name(name: str) -> str:
    """What to call a file. For one of `stored_name`, that is the data set's name."""
    return re.sub(r"(?<=.)-[0-9a-f]{12}\.json$", "", name)


def is_export(path: Path) -> bool:
    """Whether the path is a folder with a trail. `read_export` says whether it is whole."""
    with explained_os_errors(path, "read"):
        return (path / TRAIL_FILE).is_file()


def read_source(path: Path, kind: str | None = None) -> Source:
    """Detect a path's kind. Broken JSON gets the kind that its start suggests, whose reader reports it."""
    if kind is None and (detected := _kind_by_name(path)):
        return Source(path, detected)
    if kind is not None and KINDS[kind].marker:  # it reads its own files
        return Source(path, kind)
    data = read_bytes(path)
    if kind is not None:
        return Source(path, kind, data)
    try:
        text = utf8_json(data, path)
        if starts_with(text, b"["):
            return Source(path, _ARRAY_KIND, data, text)
        members = top_level(text, path)
    except InputError as error:
        return Source(path, _kind_of_broken(data, path, error), data)
    for entry in KINDS.values():
        if any(key in members for key in entry.keys):
            return Source(path, entry.name, data, text, members)
    keys = (f"{' or '.join(map(quoted, entry.keys))} ({entry.title.lower()})" for entry in KINDS.values())
    raise refusal(path, f"The file has none of the keys {', '.join(keys)}.", _IMPORT_HINT)


def kind_of_parquet(path: Path) -> str | None:
    """None for any other file, and for a table that has to be imported."""
    if path.suffix.lower() != ".parquet" or not path.is_file():
        return None
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    try:
        columns = pq.read_schema(path).names
    except (pa.ArrowException, OSError, ValueError):
        return None
    return next((entry.name for entry in KINDS.values() if entry.column and entry.column in columns), None)


def _kind_by_name(path: Path) -> str | None:
    if is_export(path):
        raise refusal(
            path, "This is an export folder.", f"Run {command('verify')} on it, or name a file in it."
        )
    if not path.is_dir():
        _refuse_single_case(path)
        return kind_of_parquet(path) or next(
            (each.name for each in KINDS.values() if each.suffix and each.suffix == path.suffix), None
        )
    markers = {entry.marker: entry.name for entry in KINDS.values() if entry.marker}
    for marker, kind in markers.items():
        if (path / marker).exists():
            return kind
    raise refusal(path, f"The folder has no {' or '.join([*markers, TRAIL_FILE])}.", _IMPORT_HINT)


def _refuse_single_case(path: Path) -> None:
    medium = (mimetypes.guess_type(path.name)[0] or "").partition("/")[0]
    if medium in _MEDIA and path.is_file():
        hint = "Choose the folder that holds the whole data set."
        raise refusal(path, f"This is a single {_MEDIA[medium]}, not a data set.", hint)


def _kind_of_broken(data: bytes, path: Path, error: InputError) -> str:
    start = data[: 1 << 20].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if re.match(rb"\s*\[", start):
        return _ARRAY_KIND
    for entry in KINDS.values():
        if any(re.search(rb'"%b"\s*:' % key.encode(), start) for key in entry.keys):
            return entry.name
    if data.startswith(b"PAR1") and not data.endswith(b"PAR1"):
        raise refusal(
            path, "The Parquet file is cut short.", "Check that it was saved or copied whole."
        ) from error
    if start.strip() and not re.match(rb"\s*[{/]", start):
        raise refusal(path, "The file is not JSON.", _IMPORT_HINT, "line 1") from error
    raise error


@dataclass(frozen=True, eq=False)
class Original:
    files: dict[str, bytes]  # by the path that each has in an export, and in the store
    sha256: str

    @classmethod
    def of_file(cls, data: bytes) -> "Original":
        return cls({ORIGINAL_FILE: data}, hashlib.sha256(data).hexdigest())

    def write(self, folder: Path) -> None:
        """Files that are already there, with the right bytes, are left alone."""
        for name, data in self.files.items():
            if not _has_bytes(folder / name, data):
                with staged_file(folder / name, force=True) as staging:
                    staging.write_bytes(data)


def _has_bytes(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except OSError:
        return False
