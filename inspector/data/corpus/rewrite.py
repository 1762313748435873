"""Writing one shard again without some of its rows, in its own format and in bounded memory."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import file_digest
from inspector.data.corpus.shards import READ_ERRORS, ShardReader, has_lines, open_table, schema_of

_GROUP_BYTES = 32 << 20  # of a row group or a record batch
_BUFFER = 1 << 20


@dataclass(frozen=True)
class ShardCopy:
    """All that a worker needs to write one shard. Doing it twice gives the same file."""

    source: Path
    target: Path
    sha256: str  # of the source, when it was scanned
    dropped: frozenset[int]  # rows
    link: bool


def write_shard(copy: ShardCopy) -> None:
    """Raises InputError if the source is not the one that was scanned, or cannot be read to its end."""
    with explained_os_errors(copy.source, "copied", "Check that it can be read, and that there is room."):
        copy.target.parent.mkdir(parents=True, exist_ok=True)
        copy.target.unlink(missing_ok=True)  # a lost worker may have begun it, perhaps as a link
        if not copy.dropped:
            (os.link if copy.link else shutil.copy)(copy.source, copy.target)
            _refuse_change(copy, file_digest(copy.target))
            return
        reader = ShardReader(copy.source)
        try:
            (_write_lines if has_lines(copy.source) else _write_table)(reader, copy)
        except READ_ERRORS as error:
            _refuse_change(copy, file_digest(copy.source))
            if isinstance(error, OSError) and error.errno:
                raise
            cause = f"This shard has rows to leave out, and cannot be read to its end: {error}."
            raise refusal(copy.source, cause, "Replace it with a whole copy, and scan again.") from error
        _refuse_change(copy, reader.sha256)


def _refuse_change(copy: ShardCopy, sha256: str) -> None:
    if sha256 != copy.sha256:
        raise refusal(copy.source, "This shard has changed since the scan.", "Restore it, or scan again.")


def _write_lines(reader: ShardReader, copy: ShardCopy) -> None:
    kept = (line for row, line, _ in reader.lines() if row not in copy.dropped)
    first = next(kept, b"")  # the reader then knows the compression
    with pa.output_stream(copy.target, reader.compression, _BUFFER) as stream:
        stream.write(first)
        for line in kept:
            stream.write(line)


def _write_table(reader: ShardReader, copy: ShardCopy) -> None:
    with open_table(copy.source) as table:
        if isinstance(table, pq.ParquetFile):
            codec = table.metadata.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
            writer = pq.ParquetWriter(copy.target, schema_of(table), compression=codec)
        else:
            is_file = isinstance(table, pa.ipc.RecordBatchFileReader)
            writer = (pa.ipc.new_file if is_file else pa.ipc.new_stream)(copy.target, schema_of(table))
    with writer:
        for group in _kept_groups(reader, copy.dropped):
            writer.write_table(group)


def _kept_groups(reader: ShardReader, dropped: frozenset[int]) -> Iterator[pa.Table]:
    """Slices work for columns of every type, which `filter` does not."""
    pieces: list[pa.RecordBatch] = []
    first = size = 0
    for batch in reader.batches():
        start = 0
        for stop in (*(at for at in range(len(batch)) if first + at in dropped), len(batch)):
            pieces += [batch.slice(start, stop - start)] * (stop > start)
            start = stop + 1
        first, size = first + len(batch), size + batch.nbytes
        if size > _GROUP_BYTES and pieces:
            yield pa.Table.from_batches(pieces)
            pieces, size = [], 0
    if pieces:
        yield pa.Table.from_batches(pieces)
