"""What every layout takes and returns: the path to look at, and the cases that it lists."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from inspector.base import limits
from inspector.base.jsonfile import object_members
from inspector.base.words import listed
from inspector.split.import_options import CaseOptions
from inspector.split.model import Split
from inspector.split.tables import TABLE_SUFFIXES, columns
from inspector.split.tables.records import is_json_object
from inspector.split.tables.source import InputFile, Provenance, open_source, storable
from inspector.split.tables.table import Note, TableHints, TextTable

MOST_PARTITIONS = 1_000
USUAL_PARTITIONS = ("train", "development", "dev", "val", "test", "eval", "hold", "reserved")
CLUTTER = re.compile(r"(?i)\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$")
_PROSE = re.compile(r"(?i)readme|licen[cs]e")
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$")


@dataclass(frozen=True)
class ExistingSplit:
    """A split that links are added to. `members` are its top-level keys, unparsed."""

    members: dict[str, msgspec.Raw]
    split: Split


@dataclass(frozen=True, eq=False)
class Listing:
    """The cases as a table. `id` and `partition` name their columns if the layout itself fixes them."""

    table: TextTable
    origins: tuple[Provenance, ...]
    base: Path  # the folder that the cases' paths start from
    id: str | None = None
    partition: str | None = None
    earlier: ExistingSplit | None = None


@dataclass(frozen=True)
class DatasetSource:
    """A file or a folder of cases. It is read once, however many layouts look at it."""

    path: Path
    options: CaseOptions
    link_files: Collection[Path] = ()  # never partitions, even if they lie in the folder

    @cached_property
    def file(self) -> InputFile:
        return open_source(self.path, self.options.encoding)

    @cached_property
    def json_members(self) -> list[tuple[str, msgspec.Raw]] | None:
        """The keys and unparsed values, if the source is one JSON object."""
        is_object = not self.path.is_dir() and is_json_object(self.file)
        return object_members(self.file.json, self.path) if is_object else None

    @cached_property
    def entries(self) -> list[Path]:
        entries = self.path.iterdir() if self.path.is_dir() else ()
        return sorted((path for path in entries if not CLUTTER.match(path.name)), key=lambda path: path.name)

    @cached_property
    def subfolders(self) -> list[Path]:
        return [path for path in self.entries if path.is_dir()]

    @cached_property
    def tables(self) -> list[Path]:
        used = {os.path.realpath(path) for path in self.link_files}
        tables = (path for path in self.entries if _is_table_name(path.name) and path.is_file())
        return [path for path in tables if os.path.realpath(path) not in used]

    @property
    def prefers_tables(self) -> bool:
        """Whether the folder's tables look at least as much like partitions as its subfolders do."""
        return _likeness_to_partitions(self.tables) >= _likeness_to_partitions(self.subfolders)


@dataclass(frozen=True)
class DatasetLayout:
    """One way to store the cases of a data set."""

    name: str
    recognises: Callable[[DatasetSource], bool]
    read: Callable[[DatasetSource], Listing]
    suffixes: Collection[str] = ()  # of the files that the window offers to import


def unread_note(partitions: str, unread: list[Path]) -> list[Note]:
    names = [path.name for path in unread]
    return [Note(f"The partitions are the {partitions}. Not read: {listed(names)}.")] if names else []


def is_usual_partition(name: str) -> bool:
    return name.casefold().startswith((*USUAL_PARTITIONS, "fold"))


def _is_table_name(name: str) -> bool:
    stem, _, suffix = name.lower().rpartition(".")
    if suffix == "json":  # most JSON beside the tables is settings, or an earlier import
        return is_usual_partition(stem)
    return f".{suffix}" in TABLE_SUFFIXES and not _PROSE.match(name)


def _likeness_to_partitions(entries: list[Path]) -> tuple[bool, int]:
    return len(entries) > 1, sum(is_usual_partition(partition_of(entry)) for entry in entries)


def partition_of(table: Path) -> str:
    return storable(_SHARD.sub("", table.stem))


def case_table_hints(options: CaseOptions) -> TableHints:
    names = columns.vocabulary(options.columns, columns.ID, columns.PARTITION)
    return TableHints(names, limits.MOST_CASES, header=options.header, are_cases=True)
