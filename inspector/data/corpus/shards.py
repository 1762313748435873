"""Reading one shard of JSON Lines, Parquet or Arrow, in bounded memory."""

import codecs
import hashlib
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from inspector.base.files import file_digest

MAX_DOCUMENT_BYTES = 32 << 20
TOO_LONG = f"The document is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB."
# What a damaged file makes the libraries raise.
READ_ERRORS = (OSError, pa.ArrowException, UnicodeError)
_LINES = re.compile(r"(?i)\.(jsonl|ndjson)(\.(gz|zstd?))?$|\.json\.(gz|zstd?)$")
_TABLE = re.compile(r"(?i)\.(parquet|arrow|feather|ipc)$")
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}
_BUFFER = 1 << 20
_ROWS_AT_ONCE = 256


def is_shard_name(name: str) -> bool:
    return bool(_LINES.search(name) or _TABLE.search(name))


def has_lines(path: Path) -> bool:
    """Whether the shard is JSON Lines, where the others are tables."""
    return _LINES.search(path.name) is not None


class BrokenDocument(msgspec.Struct, frozen=True):
    """Stands in for a document that cannot be read."""

    cause: str


class ShardReader:
    """Reads a shard once. `sha256` is known when the last line or batch has been taken."""

    def __init__(self, path: Path) -> None:
        self.path, self.sha256 = path, ""
        self.compression: str | None = None
        self._raw: _HashingFile | None = None

    @property
    def position(self) -> int:
        """How many bytes of a file of lines have been read."""
        return self._raw.position if self._raw else 0

    def documents(self) -> Iterator[tuple[int, object]]:
        """Each document with its row, from 0. In JSON Lines that is its line, and a blank line is none."""
        if not has_lines(self.path):
            yield from enumerate(row for batch in self.batches() for row in _rows_of(batch))
            return
        for row, line, is_whole in self.lines():
            if is_whole and not line.isspace():
                yield row, _parsed(line.removeprefix(codecs.BOM_UTF8))
            elif not is_whole and len(line) > MAX_DOCUMENT_BYTES:
                yield row, BrokenDocument(TOO_LONG)

    def lines(self) -> Iterator[tuple[int, bytes, bool]]:
        """Each line's row, its bytes, and whether those are all of it. A line too long comes in pieces."""
        with self.path.open("rb") as file:
            self.compression = _COMPRESSIONS.get(file.peek(2)[:2])
            self._raw = _HashingFile(file)
            unpacked = (
                pa.CompressedInputStream(self._raw, self.compression) if self.compression else self._raw
            )
            stream, row = io.BufferedReader(unpacked, _BUFFER), 0
            while line := stream.readline(MAX_DOCUMENT_BYTES + 1):
                yield row, line, len(line) <= MAX_DOCUMENT_BYTES
                if len(line) > MAX_DOCUMENT_BYTES:
                    while not line.endswith(b"\n") and (line := stream.readline(_BUFFER)):
                        yield row, line, False
                row += 1
            self._raw.readall()
            self.sha256 = self._raw.hasher.hexdigest()

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The rows of a table, a few at a time. A table is not read in order, so it is hashed apart."""
        digest = file_digest(self.path)
        with open_table(self.path) as table:
            if isinstance(table, pq.ParquetFile):
                yield from table.iter_batches(_ROWS_AT_ONCE, use_threads=False)
            else:
                is_file = isinstance(table, pa.ipc.RecordBatchFileReader)
                for batch in map(table.get_batch, range(table.num_record_batches)) if is_file else table:
                    yield from (batch.slice(at, _ROWS_AT_ONCE) for at in range(0, len(batch), _ROWS_AT_ONCE))
        self.sha256 = digest


@contextmanager
def open_table(path: Path) -> Iterator[Any]:
    """pyarrow's reader of a Parquet file, an Arrow file or an Arrow stream."""
    with path.open("rb") as file:
        if path.suffix.lower() == ".parquet":
            yield pq.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
        else:
            yield (pa.ipc.open_file if file.peek(6).startswith(b"ARROW1") else pa.ipc.open_stream)(file)


def schema_of(table: Any) -> pa.Schema:
    return table.schema_arrow if isinstance(table, pq.ParquetFile) else table.schema


def _rows_of(batch: pa.RecordBatch) -> list[object]:
    """Only the columns that can hold text."""
    texts = batch.select([at for at, kind in enumerate(batch.schema.types) if "string" in str(kind)])
    rows: list[object] = texts.to_pylist() if texts.num_columns else [{}] * len(batch)
    if texts.nbytes > MAX_DOCUMENT_BYTES:
        sizes = (texts.slice(at, 1).nbytes for at in range(len(texts)))
        return [
            BrokenDocument(TOO_LONG) if size > MAX_DOCUMENT_BYTES else row
            for row, size in zip(rows, sizes, strict=True)
        ]
    return rows


def _parsed(line: bytes) -> object:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        try:  # Python's own writer leaves NaN and halves of characters, and only its reader takes those.
            return json.loads(line.decode())
        except UnicodeError:
            return BrokenDocument("The line is not UTF-8 text.")
        except (ValueError, RecursionError):
            return BrokenDocument("The line is not valid JSON.")


class _HashingFile(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.hasher, self.position = file, hashlib.sha256(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self.hasher.update(data)
        self.position += len(data)
        return len(data)
