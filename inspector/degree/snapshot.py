"""A data set as a review keeps it: its records, the digests of its files, and what the checks found.

The findings are stored and never computed again. An export lacks the rejected pictures, and a later release,
whose checks may differ, must reach the same verdict from it.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from inspector.base.errors import refusal
from inspector.base.files import file_digest, read_bytes
from inspector.base.progress import Progress
from inspector.base.words import quoted, shown
from inspector.degree.check import DatasetAudit, check_dataset
from inspector.degree.contract import ROWS_FILE, TRACES_FOLDER
from inspector.degree.dataset import Dataset, RecordLine
from inspector.degree.findings import Finding, UnusableError
from inspector.degree.instance import Instance, read_instance
from inspector.degree.pictures import path_inside, plain_path
from inspector.degree.records import ImageRef, Row, Trace, decode
from inspector.degree.summary import summarise

_MANIFEST = "manifest.json"
# Input that is not .jsonl is stored under this name, so that it may still be one record on many lines.
_LONE_FILE = "records.json"


class _Manifest(msgspec.Struct, frozen=True):
    version: Literal[1]
    files: list[tuple[str, str]]  # sorted paths, with their SHA-256
    findings: dict[int, tuple[Finding, ...]]  # by index


class _RowImages(msgspec.Struct):
    images: tuple[ImageRef, ...] = ()


@dataclass(frozen=True, eq=False)
class Snapshot:
    dataset: Dataset
    digests: dict[str, str]
    audit: DatasetAudit
    # These are MessagePack, because ten thousand decoded instances are slow to pass between processes.
    _instances: dict[int, bytes]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(msgspec.json.encode(sorted(self.digests.items()))).hexdigest()

    @cached_property
    def severities(self) -> NDArray[np.str_]:
        """The severity of each instance's worst finding, or an empty string."""
        return np.array([each.severity or "" for each in self.audit.instances], str)

    def instance(self, index: int) -> Instance | None:
        """None if its records describe no graph."""
        packed = self._instances.get(index)
        return None if packed is None else msgspec.msgpack.decode(packed, type=Instance)

    def trace_text(self, index: int) -> str:
        """An instance's trace record for people to read. It takes a pass over the shard."""
        records = next(self.dataset.records({index}))
        try:
            keys = decode(records.trace, dict[str, msgspec.Raw], "trace record")
        except UnusableError as fault:
            return (records.fault or fault.finding).message
        first = {key: keys[key] for key in ("execution_trace", "answer_gt", "annotation_gt") if key in keys}
        return msgspec.json.format(msgspec.json.encode(first | keys), indent=2).decode(errors="replace")

    def files(self) -> dict[str, bytes]:
        """All that `read_snapshot` needs."""
        findings = {each.index: each.findings for each in self.audit.instances if each.findings}
        manifest = _Manifest(1, sorted(self.digests.items()), findings)
        return {**_record_files(self.dataset), _MANIFEST: msgspec.json.encode(manifest)}


def take_snapshot(opened: Dataset, progress: Progress) -> Snapshot:
    dataset = opened.in_memory()
    audit = check_dataset(dataset, progress, for_review=True)
    progress("Taking the files' digests", 1)
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in _record_files(dataset).items()}
    for name in {name for line in dataset.lines() for name in picture_names(line)}:
        with suppress(UnusableError, OSError):  # the checks report it
            if (path := path_inside(dataset.pictures, name)).is_file():
                digests[name] = file_digest(path)
    return _snapshot(dataset, digests, {each.index: each.findings for each in audit.instances})


def read_snapshot(folder: Path, pictures: Path) -> Snapshot:
    """From a folder that holds `Snapshot.files`."""
    try:
        manifest = msgspec.json.decode(read_bytes(folder / _MANIFEST), type=_Manifest)
    except (ValueError, RecursionError) as error:
        raise refusal(folder / _MANIFEST, f"Cannot be read: {shown(str(error), 200)}.") from error
    digests = dict(manifest.files)
    dataset = Dataset(folder / (ROWS_FILE if ROWS_FILE in digests else _LONE_FILE), pictures).in_memory()
    found = {name: hashlib.sha256(data).hexdigest() for name, data in _record_files(dataset).items()}
    for name in sorted({*found, *filter(_is_record_file, digests)}):
        if found.get(name) != digests.get(name):
            raise refusal(folder, f"{quoted(name)} is not the file that was reviewed.")
    return _snapshot(dataset, digests, manifest.findings)


def picture_names(line: RecordLine) -> list[str]:
    """The plain paths of a line's pictures, whatever its task."""
    try:
        names = [plain_path(image.path) for image in decode(line.text, _RowImages, "instance").images]
    except UnusableError:
        return []
    return [name for name in names if name and not _is_record_file(name)]


def _is_record_file(name: str) -> bool:
    return name in (ROWS_FILE, _LONE_FILE) or name.split("/")[0] == TRACES_FOLDER


def _record_files(dataset: Dataset) -> dict[str, bytes]:
    rows_name = ROWS_FILE if dataset.rows.suffix.lower() == ".jsonl" else _LONE_FILE
    return {
        rows_name if path == dataset.rows else path.relative_to(dataset.rows.parent).as_posix(): data
        for path, data in (dataset.contents or {}).items()
    }


def _snapshot(
    dataset: Dataset, digests: dict[str, str], findings: dict[int, tuple[Finding, ...]]
) -> Snapshot:
    summaries, instances = [], {}
    for records in dataset.records():
        row, instance = None, None
        with suppress(UnusableError):
            row = decode(records.row, Row, "instance")
            instance = read_instance(row, decode(records.trace, Trace, "trace record"))
            instances[records.index] = msgspec.msgpack.encode(instance)
        summaries.append(summarise(records, row, instance, "", findings.get(records.index, ())))
    summaries.sort(key=lambda summary: summary.index)
    audit = DatasetAudit(tuple(summaries), sum(line.other_task for line in dataset.lines()))
    return Snapshot(dataset, digests, audit, instances)
