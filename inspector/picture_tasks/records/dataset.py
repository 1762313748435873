"""The files of a data set: finding each instance's two records, and building the index files."""

import codecs
import errno
import io
import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

import msgspec
import zstandard
from blake3 import blake3
from msgspec import Struct

from inspector.base import limits
from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.jsonfile import parse_json, utf8_json
from inspector.base.words import counted, quoted
from inspector.picture_tasks.contract import ROWS_FILE, TASK, TRACES_FOLDER
from inspector.picture_tasks.findings import Finding, UnusableError, error
from inspector.picture_tasks.questions import TASKS
from inspector.picture_tasks.records.pictures import path_inside, plain_path
from inspector.picture_tasks.records.schema import ImageRef, TraceRef, decode
from inspector.picture_tasks.records.trace_exports import (
    find_home,
    lines_at_home,
    parquet_errors,
    read_parquet,
    table_bytes,
    table_lines,
)

# This limit is hundreds of times the size of a real record.
MAX_RECORD_BYTES = 16 << 20
_LINES_TO_TRY = 1000
_TOO_LONG = "is longer than the limit of 16 MiB"
_TRACE_TOO_LONG = error("record-unreadable", f"The trace record {_TOO_LONG}.")
_READ_HINT = "Check the path and its permissions."
# Input that is not .jsonl is stored under this name, so that it may still be one record on many lines.
LONE_FILE = "records.json"
_NO_TRACES = Finding(
    "trace-absent",
    "warning",
    "There is no trace record to check against. Put the export in or beside the data set it was made from.",
)
CURRICULUM_FILE, BUILD_REPORT_FILE = "curriculum_index.jsonl", "build_report.json"


class Records(Struct, frozen=True):
    """An instance's two records as JSON text. `fault` says why they cannot be checked."""

    index: int
    id: str
    row: bytes
    trace: bytes
    task: str
    fault: Finding | None = None


class _SceneTask(Struct):
    task_id: str | None = None


class _LineKeys(Struct):
    """The keys of a line that give its task and lead to its trace record."""

    instance_id: str = ""
    task: str | None = None
    trace_ref: TraceRef | None = None
    scene_ir: _SceneTask | None = None
    prompt_mode: msgspec.Raw = msgspec.Raw()


class _RowImages(Struct):
    images: tuple[ImageRef, ...] = ()


@dataclass(frozen=True)
class RecordLine:
    """A line that is not blank. With a `fault`, it cannot be checked."""

    index: int
    offset: int
    text: bytes
    id: str = ""
    reference: TraceRef | None = None
    task: str = ""
    is_exported: bool = False
    fault: Finding | None = None


@dataclass(frozen=True)
class Dataset:
    """`rows` holds the instances, with `traces/` beside it. Paths of pictures start from `pictures`.

    With `contents`, the records are read from those bytes and not from the disk. A Trace export has its
    `traces/` in another folder, its `home`.
    """

    rows: Path
    pictures: Path
    contents: Mapping[Path, bytes] | None = field(default=None, repr=False)
    home: Path | None = None
    # The name of the file that was opened, unless it is a folder's train_instances.jsonl.
    form: str = ""
    # If that file is Parquet: its table, with a path in place of each picture.
    table: bytes = field(default=b"", repr=False)

    def in_memory(self) -> "Dataset":
        """A copy that keeps the records in memory, so that later changes to the files do not affect it."""
        if self.contents and len(self.contents) > 1:  # its shards are in memory already
            return self
        contents = {self.rows: self.contents[self.rows] if self.contents else read_bytes(self.rows)}
        lines = replace(self, contents=contents).lines()
        for shard in {line.reference.shard_id for line in lines if line.reference}:
            with suppress(UnusableError, OSError):  # the checks report it
                if (path := self._shard_path(shard)).is_file():
                    contents[path] = read_bytes(path)
        return replace(self, contents=contents)

    def record_files(self) -> dict[str, bytes]:
        """The records that are in memory, by their paths in a data set's folder."""
        rows_name = ROWS_FILE if self.rows.suffix.lower() in (".jsonl", ".parquet") else LONE_FILE
        return {
            rows_name if path == self.rows else path.relative_to(self._folder).as_posix(): data
            for path, data in (self.contents or {}).items()
        }

    def lines(self) -> Iterator[RecordLine]:
        with self._open_rows() as stream:
            yield from _read_rows(stream, self.rows)

    def records(self, only: Container[int] | None = None) -> Iterator[Records]:
        """The instances in the order of their trace records, so that each shard is read once."""
        wanted: dict[str, array[int]] = defaultdict(lambda: array("q"))
        with self._open_rows() as stream:
            for line in _read_rows(stream, self.rows):
                if only is not None and line.index not in only:
                    continue
                if line.reference and not line.fault:
                    wanted[line.reference.shard_id].extend(
                        (line.reference.line_index, line.index, line.offset)
                    )
                else:
                    row = line.text if line.task else b""
                    yield Records(line.index, line.id, row, line.text, line.task, line.fault)
            for shard, numbers in wanted.items():
                places = sorted(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))
                traces, is_absent = self.traces(shard, [place[0] for place in places]), self._lacks(shard)
                for (_, index, offset), trace in zip(places, traces, strict=True):
                    stream.seek(offset)
                    line = _read_line(index, offset, stream.readline().strip())
                    if isinstance(trace, Finding):
                        fault = _NO_TRACES if line.is_exported and is_absent else trace
                        yield Records(index, line.id, line.text, b"", line.task, fault)
                    else:
                        yield Records(index, line.id, line.text, trace, line.task)

    def traces(self, shard: str, positions: list[int]) -> Iterator[bytes | Finding]:
        """The lines of a shard at the positions, which are in order and may repeat."""
        done, count = 0, 0
        try:
            path = self._shard_path(shard)
            with self._open(path) as file:
                for count, text in enumerate(shard_lines(file, path), 1):
                    while positions[done] == count - 1:
                        yield _TRACE_TOO_LONG if text is None else text
                        done += 1
                        if done == len(positions):
                            return
            why = f"ends after {counted(count, 'whole record')}"
        except UnusableError as fault:
            yield from [fault.finding] * (len(positions) - done)
            return
        except zstandard.ZstdError:
            why = "is damaged"
        except OSError as fault:
            why = f"cannot be read ({fault.strerror})"
        for position in positions[done:]:
            message = f"The trace record is line {position} of shard {quoted(shard)}, which {why}."
            yield error("trace-missing", message)

    @property
    def _folder(self) -> Path:
        return self.home or self.rows.parent

    def _shard_path(self, shard: str) -> Path:
        path_inside(self._folder / TRACES_FOLDER, shard)
        return path_inside(self._folder, f"{TRACES_FOLDER}/{shard}")

    def _lacks(self, shard: str) -> bool:
        try:
            self._open(self._shard_path(shard)).close()
        except (UnusableError, OSError) as fault:
            return isinstance(fault, FileNotFoundError)
        return False

    def _open(self, path: Path) -> IO[bytes]:
        if self.contents is not None and path in self.contents:
            return io.BytesIO(self.contents[path])
        if self.contents is not None or not path.is_file():  # a pipe would block
            raise FileNotFoundError(errno.ENOENT, "there is no such file")
        return path.open("rb")

    @contextmanager
    def _open_rows(self) -> Iterator[IO[bytes]]:
        """The records as UTF-8, one a line."""
        path = self.rows
        with explained_os_errors(path, "read", _READ_HINT), self._open(path) as file:
            encoding, stream = json.detect_encoding(file.read(4)), file
            file.seek(len(codecs.BOM_UTF8) if encoding == "utf-8-sig" else 0)
            if not encoding.startswith("utf-8"):
                stream = io.BytesIO(decode_text(file.read(), path).encode())
            if path.suffix.lower() not in (".jsonl", ".parquet") and not _starts_with_whole_line(stream):
                text = utf8_json(stream.read(), path)
                parse_json(text, path)
                stream = io.BytesIO(msgspec.json.format(text, indent=-1))
            yield stream


def open_dataset(path: Path) -> Dataset:
    """A folder, its train_instances.jsonl, JSON Lines of records, one record, or a Trace export."""
    with explained_os_errors(path, "read", _READ_HINT):
        rows = path / ROWS_FILE if path.is_dir() else path
        if path.is_dir() and not rows.is_file():
            raise refusal(path, f"The folder holds no {ROWS_FILE}.", "Give the folder of a data set.")
        limits.check_size(rows, rows.stat().st_size)
        if not rows.is_file():
            raise refusal(rows, "This is not an ordinary file.", "Save the records to a file first.")
    if rows.suffix == ".zst":
        raise refusal(rows, "This is a shard of trace records.", f"Give the folder that holds {ROWS_FILE}.")
    dataset = Dataset(rows, rows.parent, form="" if rows.name == ROWS_FILE else rows.name)
    if rows.suffix.lower() == ".parquet":
        table, home, unpacked = read_parquet(rows)
        with parquet_errors(rows):
            text, data = table_lines(table), table_bytes(table)
        return Dataset(rows, unpacked or home or rows.parent, {rows: text}, home, rows.name, data).in_memory()
    first = next(dataset.lines(), None)
    if first is None:
        raise refusal(rows, "The file holds no record.", "Check that it was saved or copied whole.")
    is_one_object = first.text[:1] + first.text[-1:] == b"{}" and b"\r" not in first.text
    if not is_one_object and all(line.fault for line in islice(dataset.lines(), _LINES_TO_TRY)):
        hint = "Write each record as a JSON object on a line of its own, or one record in a .json file."
        raise refusal(rows, "No line is a whole record.", hint, f"line {first.index + 1}")
    exported = next((line for line in islice(dataset.lines(), _LINES_TO_TRY) if line.id), first)
    if dataset.form and exported.is_exported:
        with dataset._open_rows() as stream:
            text = stream.read()
        if home := find_home(rows, text):
            return Dataset(rows, home, {rows: lines_at_home(rows, home, text)}, home, rows.name).in_memory()
    return dataset


def picture_names(row: bytes) -> tuple[str, ...]:
    """The plain paths of a line's pictures, whatever its task."""
    try:
        names = [plain_path(image.path or "") for image in decode(row, _RowImages, "instance").images]
    except UnusableError:
        return ()
    return tuple(name for name in names if name and not is_record_file(name))


def is_record_file(name: str) -> bool:
    return name in (ROWS_FILE, LONE_FILE) or name.split("/")[0] == TRACES_FOLDER


def _starts_with_whole_line(stream: IO[bytes]) -> bool:
    start = stream.tell()
    first = next((text for text in _bounded_lines(stream) if text is None or text.strip()), None)
    stream.seek(start)
    try:
        msgspec.json.decode(first or b"", type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True


def _read_rows(stream: IO[bytes], path: Path) -> Iterator[RecordLine]:
    offset = stream.tell()
    for index, text in enumerate(_bounded_lines(stream)):
        limits.check_count(path, index + 1, limits.MAX_ROWS, "lines")
        if text is None:
            yield RecordLine(index, offset, b"", fault=error("record-unreadable", f"The line {_TOO_LONG}."))
        elif text := text.strip():
            yield _read_line(index, offset, text)
        offset = stream.tell()


def _read_line(index: int, offset: int, text: bytes) -> RecordLine:
    try:
        head = decode(text, _LineKeys, "instance")
    except UnusableError as fault:
        return RecordLine(index, offset, text, fault=fault.finding)
    task = head.task or (head.scene_ir and head.scene_ir.task_id) or TASK
    line = partial(
        RecordLine, index, offset, text, head.instance_id, task=task, is_exported=bool(head.prompt_mode)
    )
    if task not in TASKS:
        message = f"{quoted(task, 100)} is not a node-link task, so the instance is not checked."
        return line(head.trace_ref, fault=Finding("task-unknown", "warning", message))
    if head.scene_ir is not None:
        return line()
    if head.trace_ref is None or head.trace_ref.line_index >= limits.MAX_ROWS:
        message = "The instance has neither a usable trace_ref nor a scene_ir of its own."
        return line(fault=error("trace-missing", message))
    return line(head.trace_ref)


def _bounded_lines(stream: IO[bytes], file: Path | str = "") -> Iterator[bytes | None]:
    """Each line, or None for one that is too long to hold."""
    total, too_long = 0, False
    while piece := stream.readline(MAX_RECORD_BYTES):
        total += len(piece)
        limits.check_size(file, total)
        if len(piece) == MAX_RECORD_BYTES and not piece.endswith(b"\n"):
            too_long = True
            continue
        yield None if too_long else piece
        too_long = False
    if too_long:
        yield None


def shard_lines(file: IO[bytes], path: Path) -> Iterator[bytes | None]:
    """Each whole record, or None for one that is too long to hold. Raises ZstdError."""
    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    for text in _bounded_lines(io.BufferedReader(reader, 1 << 16), path):
        # A truncated shard raises no error. It ends in the middle of a record, which is dropped here.
        if text is None or text.endswith(b"\n") or _starts_with_whole_line(io.BytesIO(text)):
            yield text and text.strip()


class _CurriculumEntry(Struct, omit_defaults=True):
    domain: str = ""
    instance_id: str = ""
    query_id: str = ""
    scene_id: str = ""
    task: str = ""
    trace_ref: TraceRef | None = None


class Indexer:
    """Builds the curriculum index and the build report, which Trace's validator requires.

    Pass each line of train_instances.jsonl to `entry` in turn, then call `build_report`.
    """

    def __init__(self) -> None:
        self._tasks, self._shards, self._ids = Counter[str](), Counter[str](), blake3()

    def entry(self, row: bytes) -> bytes:
        """The row's line in the curriculum index."""
        try:
            entry = decode(row, _CurriculumEntry, "instance")
        except UnusableError:  # a reviewer may keep a broken line
            entry = _CurriculumEntry()
        self._tasks[entry.task] += 1
        self._ids.update(f"{entry.instance_id}\n".encode())
        if entry.trace_ref is not None:
            self._shards[entry.trace_ref.shard_id] += 1
        return msgspec.json.encode(msgspec.structs.replace(entry, trace_ref=None))

    def build_report(self) -> bytes:
        shards = [
            {"path": f"{TRACES_FOLDER}/{name}", "record_count": count, "shard_id": name}
            for name, count in sorted(self._shards.items())
        ]
        report = {
            "accepted_counts_by_task": self._tasks,
            "build_report_schema_version": "v0",
            "dataset_id": f"blake3:{self._ids.hexdigest()}",
            "trace_hash_policy": {"algorithm": "blake3", "canonicalization": "RFC8785 JCS"},
            "trace_shard_manifest": {"shards": shards},
        }
        return msgspec.json.encode(report)
