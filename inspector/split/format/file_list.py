"""The size and the hash of each case's file, as an export records them."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from inspector.base.arrays import Indices
from inspector.base.errors import Fault, InputError, refusal
from inspector.base.files import file_digest
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import quoted, shown
from inspector.data.paths import path_under
from inspector.split.case_files import data_paths, file_of
from inspector.split.model import Split

_BATCH = 256
_MISSING = "is missing"


class CaseFile(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class FileList(msgspec.Struct, frozen=True):
    cases: dict[str, CaseFile] = {}  # by id, of those whose file could be read
    others: list[str] = []  # files of the same types that lay among them, and are no case

    @classmethod
    def of(cls, split: Split, base: Path, progress: Progress) -> "FileList":
        return cls(
            case_files(split, np.arange(len(split)), base, progress), sorted(_other_files(split, base))
        )

    @classmethod
    def parsed(cls, text: bytes) -> "FileList":
        return msgspec.json.decode(text or b"{}", type=cls)

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, order="sorted"), indent=1) + b"\n"


def case_files(split: Split, cases: Indices, base: Path, progress: Progress = silent) -> dict[str, CaseFile]:
    """By id, for those of the cases whose file can be read."""
    files: dict[str, CaseFile] = {}
    with ThreadPoolExecutor() as threads:  # hashing lets go of the GIL
        for start in range(0, len(cases) if split.paths is not None else 0, _BATCH):
            progress(f"Hashing the files: {start:,} of {len(cases):,}")
            batch = cases[start : start + _BATCH]
            found = threads.map(_case_file, [file_of(split, case, base) for case in batch])
            files |= {name: file for name, file in zip(split.ids_of(batch), found, strict=True) if file}
    return files


def changed_files(split: Split, recorded: FileList, data: Path, progress: Progress) -> list[str]:
    """A sentence for each file in `data` that changed, is missing or was added."""
    if split.paths is None:
        return _changed_sources(split, data)
    if not recorded.cases and not split.metadata.scanned_files:
        hint = "Export it again where the files can be read."
        raise refusal("", "The export records none of the cases' files.", hint, option("data"))
    if not data.exists():
        raise refusal(data, "This path does not exist.", "Name the folder that the cases' paths start from.")
    data = Path(os.path.realpath(data))
    base = data if data.is_dir() else data.parent
    now = FileList.of(split, base, progress)
    sentences = [f"{quoted(path, 300)} {fate}." for path, fate in _since_the_scan(split, now, base)]
    if not recorded.cases:
        return sentences
    elsewhere = _benchmark_paths(split)
    for name, path in zip(split.ids, split.paths, strict=True):
        before, after = recorded.cases.get(name), now.cases.get(name)
        if before != after and (after or path not in elsewhere):
            fate = "is missing" if after is None else "was added" if before is None else "has changed"
            sentences.append(f"{quoted(path, 300)} {fate}.")
    added = set(now.others) - set(recorded.others)
    return [*dict.fromkeys(sentences), *(f"{quoted(path, 300)} was added." for path in sorted(added))]


def refuse_unscanned_files(split: Split, files: FileList, base: Path) -> None:
    """The verdict is about the files that the scan compared. Those that are not here can be checked later."""
    changed = [(path, fate) for path, fate in _since_the_scan(split, files, base) if fate != _MISSING]
    if changed:
        hint = "Restore it, or scan again and carry the review over."
        faults = [
            Fault(quoted(path, 300), f"This file {fate} since the scan.", hint) for path, fate in changed[:20]
        ]
        raise InputError(base, faults, len(changed))


def _since_the_scan(split: Split, files: FileList, base: Path) -> Iterator[tuple[str, str]]:
    """Each file that is not as the scan saw it, and what became of it. `files` has most digests already."""
    if split.paths is None or not (scanned := split.metadata.scanned_files):
        return
    now = {path: files.cases.get(name) for name, path in zip(split.ids, split.paths, strict=True) if path}
    now |= {path: _case_file(path_under(base, path)) for path in scanned.keys() - now.keys()}
    elsewhere = _benchmark_paths(split)
    for path, file in now.items():
        if file is None and path in scanned and path not in elsewhere:
            yield path, _MISSING
        elif file is not None and file.sha256 != scanned.get(path):
            yield path, "has changed" if path in scanned else "was added"


def _benchmark_paths(split: Split) -> set[str]:
    """A benchmark's files need not come along with a copy of the data set."""
    return set() if split.paths is None else set(split.paths.filter(split.is_benchmark))


def _changed_sources(split: Split, data: Path) -> list[str]:
    """Where cases are rows, the import has recorded the hashes of their tables."""
    sources = [
        each for record in split.metadata.imports[:1] for each in record.sources if each.role == "cases"
    ]
    if not sources:
        raise refusal(
            "", "The split names no file, and was not imported from one.", "Leave it out.", option("data")
        )
    sentences = []
    for source in sources:
        path = data if len(sources) == 1 and not data.is_dir() else data / source.name
        if (file := _case_file(path)) is None or file.sha256 != source.sha256:
            sentences.append(f"{quoted(source.name, 300)} {'is missing' if file is None else 'has changed'}.")
    return sentences


def _case_file(path: Path | None) -> CaseFile | None:
    try:
        return CaseFile(path.stat().st_size, file_digest(path)) if path and path.is_file() else None
    except OSError:
        return None


def _other_files(split: Split, base: Path) -> Iterator[str]:
    own = {path for case in range(len(split)) if (path := file_of(split, case, base))}
    suffixes = {path.suffix.lower() for path in own}
    for path in _files_near(data_paths(split, base)):
        if path not in own and path.suffix.lower() in suffixes and path.is_relative_to(base):
            yield shown(path.relative_to(base).as_posix(), 4096)


def _files_near(places: list[Path]) -> set[Path]:
    """All that lies in the folders among them, and beside the files."""
    folders = {place for place in places if os.path.isdir(place)}  # noqa: PTH112 (a name can be too long)
    walks: list[Iterator[tuple[str, list[str], list[str]]]] = [os.walk(folder) for folder in folders]
    walks += [
        islice(os.walk(folder), 1)
        for folder in {place.parent for place in places if place.suffix and place not in folders}
    ]
    return {
        Path(parent, name) for walk in walks for parent, _, names in walk for name in names if name[0] != "."
    }
