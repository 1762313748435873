"""The instances that a review keeps, as a data set of their own.

Only `trace_ref` changes, since shards lose records. No hash covers it, so every id and hash stays right.
"""

import shutil
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import groupby, zip_longest
from operator import itemgetter
from pathlib import Path

import msgspec
import zstandard

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import file_digest, read_bytes
from inspector.base.progress import Progress
from inspector.picture_tasks.contract import ROWS_FILE, TRACES_FOLDER, shard_file
from inspector.picture_tasks.records.dataset import (
    BUILD_REPORT_FILE,
    CURRICULUM_FILE,
    Dataset,
    Indexer,
    picture_names,
    shard_lines,
)
from inspector.picture_tasks.records.schema import canonical
from inspector.picture_tasks.review.snapshot import Snapshot

_PICTURE_HINT = "Open the data set where its pictures are as they were checked, or reject the instance."


def write_subset(
    snapshot: Snapshot, rejected: Container[int], source: Path, folder: Path, progress: Progress
) -> None:
    """Writes the kept instances into `folder`, with their pictures copied from `source`."""
    (folder / TRACES_FOLDER).mkdir(parents=True)
    (folder / ROWS_FILE).touch()
    progress("Writing the records", 0.1)
    for name, lines in groupby(_kept_lines(snapshot.dataset, rejected), itemgetter(0)):
        with (
            (folder / name).open("wb") as file,
            zstandard.ZstdCompressor().stream_writer(file) if name.endswith(".zst") else file as stream,
        ):
            for _, line in lines:
                stream.write(line + b"\n")
    pictures = kept_pictures(snapshot, rejected)
    for done, (name, digest) in enumerate(pictures.items()):
        if done % 50 == 0:
            progress("Copying the pictures", 0.2 + 0.5 * done / len(pictures))
        if not (source / name).is_file():
            raise refusal(source / name, "The picture is no longer there.", _PICTURE_HINT)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if file_digest(shutil.copyfile(source / name, folder / name)) != digest:
            raise refusal(source / name, "The picture has changed since it was checked.", _PICTURE_HINT)


def first_difference(
    snapshot: Snapshot, rejected: Container[int], folder: Path, present: list[str]
) -> tuple[Path, str] | None:
    """A file under `folder` that is not as `write_subset` leaves it, and how. `present` names them all."""
    pictures = kept_pictures(snapshot, rejected)
    for name, digest in pictures.items():
        if not (folder / name).is_file() or file_digest(folder / name) != digest:
            return folder / name, "It is not the picture that was reviewed."
    expected = set(pictures)
    for name, lines in groupby(_kept_lines(snapshot.dataset, rejected), itemgetter(0)):
        expected.add(name)
        if name in (CURRICULUM_FILE, BUILD_REPORT_FILE) and name not in present:
            continue  # they are optional in the format; the trail's digests show one that was removed
        if detail := _line_that_differs((line for _, line in lines), folder / name):
            return folder / name, detail
    if ROWS_FILE not in expected and read_bytes(folder / ROWS_FILE):
        return folder / ROWS_FILE, "No instance was kept."
    extra = sorted(set(present) - expected - {ROWS_FILE})
    return (folder / extra[0], "No kept instance refers to it.") if extra else None


def _kept_lines(dataset: Dataset, rejected: Container[int]) -> Iterator[tuple[str, bytes]]:
    """Yields the file name and text of every line to write."""
    wanted: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line in dataset.lines():
        if line.index not in rejected and line.reference:
            wanted[line.reference.shard_id].append((line.reference.line_index, line.index))
    moved: dict[int, tuple[str, int]] = {}
    for number, (shard, places) in enumerate(wanted.items(), 1):
        name, count = shard_file(number), 0
        places.sort()
        for (_, index), trace in zip(places, dataset.traces(shard, [at for at, _ in places]), strict=True):
            if isinstance(trace, bytes):
                moved[index], count = (name, count), count + 1
                yield f"{TRACES_FOLDER}/{name}", trace
    indexer, entries = Indexer(), []
    for line in dataset.lines():
        if line.index not in rejected:
            if not line.text:
                raise refusal(
                    dataset.rows, "The line is too long to export.", "Reject it.", f"index {line.index}"
                )
            row = _referring_to(line.text, *moved[line.index]) if line.index in moved else line.text
            entries.append(indexer.entry(row))
            yield ROWS_FILE, row
    yield from ((CURRICULUM_FILE, entry) for entry in entries)
    yield BUILD_REPORT_FILE, indexer.build_report()


def _referring_to(text: bytes, shard: str, position: int) -> bytes:
    row = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    reference = msgspec.json.decode(row["trace_ref"], type=dict[str, msgspec.Raw])
    return msgspec.json.encode({**row, "trace_ref": {**reference, "shard_id": shard, "line_index": position}})


def kept_pictures(snapshot: Snapshot, rejected: Container[int]) -> dict[str, str]:
    """The digests of the kept instances' pictures. One that was missing at the check is left out."""
    lines = (line for line in snapshot.dataset.lines() if line.index not in rejected)
    names = (name for line in lines for name in picture_names(line.text))
    return {name: snapshot.digests[name] for name in names if name in snapshot.digests}


def _line_that_differs(expected: Iterator[bytes], path: Path) -> str | None:
    with explained_os_errors(path, "read"), path.open("rb") as file:
        found = shard_lines(file, path) if path.suffix == ".zst" else (line.strip() for line in file)
        try:
            for number, (wanted, line) in enumerate(zip_longest(expected, found), 1):
                if not _same_content(wanted, line):
                    return f"Line {number} differs."
        except zstandard.ZstdError:
            return "It cannot be decompressed."
    return None


def _same_content(one: bytes | None, other: bytes | None) -> bool:
    with suppress(ValueError, RecursionError):
        return one is not None and other is not None and (one == other or canonical(one) == canonical(other))
    return False
