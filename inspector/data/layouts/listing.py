"""What every layout takes and returns: the path to look at, and the cases that it lists."""

import glob
import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

import msgspec
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.holes import Answer, Hole
from inspector.base.jsonfile import object_members
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.files import (
    CLUTTER,
    glob_test,
    is_inert,
    may_be_case,
    refuse_broken_names,
    relative_name,
    walk,
    within,
)
from inspector.data.inventory import FileRoles, SourceFiles
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import ID, PARTITION, names_partition
from inspector.data.options import CaseOptions
from inspector.data.records import RECORD_SUFFIXES
from inspector.data.tables import TABLE_SUFFIXES, columns, read_table
from inspector.data.tables.input_file import InputFile, Provenance, open_source, storable, unpacked_name
from inspector.data.tables.records import is_json_object
from inspector.data.tables.text_table import Note, TableHints, TextTable

_SUFFIXES = TABLE_SUFFIXES | RECORD_SUFFIXES | {".json"}
Result = TypeVar("Result")
DatasetWriter = Callable[[Correction, DatasetOutput], None]


@dataclass(frozen=True, eq=False)
class Listing:
    """The cases as a table. `id`, `partition` and `path` name their columns if the layout fixes them."""

    table: TextTable
    origins: tuple[Provenance, ...]
    base: Path  # the folder that the cases' paths start from
    id: str | None = None
    partition: str | None = None
    path: str | None = None
    write: DatasetWriter | None = None  # writes the corrected data set
    editable: Collection[str] | None = None  # the columns whose cells `write` can change; None for all
    has_row_order: bool = True  # within a partition, any program would number the cases as we do
    # The typed tables again, in the order of the rows, for the bytes that the cells do not hold.
    frames: Callable[[], Iterable[pl.DataFrame]] = tuple
    holes: tuple[Hole, ...] = ()  # what the layout did not understand
    more_paths: tuple[str, ...] = ()  # further columns of files that are compared, beside `path`
    # By row, the files that follow a case and are not compared. It is None unless the layout moves files.
    companions: Mapping[int, Sequence[str]] | None = None
    compared: tuple[str, ...] | None = None  # the columns that hold a case's content, if the format says so
    sample_names: pl.Series | None = None  # what the files of each sample have in common in their paths
    can_add_column: bool = False  # whether `write` can put new partitions in a new column
    ways_to_divide: tuple[Answer, ...] = ()  # for an unsplit listing, other readings that give partitions
    roles: FileRoles = field(default_factory=FileRoles)
    # These three are filled in for every layout, by `read_listing`.
    files: SourceFiles = field(default_factory=SourceFiles)
    layout: str = ""
    location: Path | None = None  # what the user gave as the data set, in full


@dataclass(frozen=True)
class DatasetSource:
    """A file or a folder of cases. It is read once, however many layouts look at it."""

    path: Path
    options: CaseOptions
    link_files: Collection[Path] = ()  # these are never partitions, even if they lie in the folder
    progress: Progress = silent
    whole: "DatasetSource | None" = None  # the data set that this one is a part of

    def at(self, path: Path) -> "DatasetSource":
        """A part of the data set that is a data set itself."""
        options = replace(self.options, layout=None, fold=None)
        return replace(self, path=path, options=options, whole=self.whole or self)

    def once(self, look: Callable[["DatasetSource"], Result]) -> Result:
        """What `look` gives for this source, computed once however many layouts ask."""
        if look not in self._results:
            self._results[look] = look(self)
        return cast(Result, self._results[look])

    @cached_property
    def _results(self) -> dict[object, object]:
        return {}

    @cached_property
    def folder(self) -> Path:
        return self.path if self.is_folder else self.path.parent

    @cached_property
    def is_ignored(self) -> Callable[[str], bool]:
        """Tests a path from this folder. The patterns start from the folder of the whole data set."""
        start = relative_name(self.folder, (self.whole or self).folder)
        fits = glob_test(self.options.ignore)
        return (lambda name: fits(f"{start}/{name}")) if self.options.ignore else fits

    @cached_property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @cached_property
    def file(self) -> InputFile:
        return open_source(self.path, self.options.encoding)

    @cached_property
    def table(self) -> TextTable:
        if self.file.starts_like(">"):
            hint = "Give a table with an id and a partition column."
            raise refusal(self.path, "The file holds clusters, and is no table of cases.", hint)
        return read_table(self.file, case_table_hints(self.options))

    @cached_property
    def json_members(self) -> list[tuple[str, msgspec.Raw]] | None:
        """The keys and unparsed values, if the source is one JSON object."""
        is_object = not self.is_folder and is_json_object(self.file)
        return object_members(self.file.json, self.path) if is_object else None

    @cached_property
    def entries(self) -> list[Path]:
        entries = self.path.iterdir() if self.is_folder else ()
        kept = (path for path in entries if not (CLUTTER.match(path.name) or self.is_ignored(path.name)))
        return sorted(kept, key=lambda path: path.name)

    @cached_property
    def subfolders(self) -> list[Path]:
        return [path for path in self.entries if path.is_dir()]

    @cached_property
    def all_files(self) -> list[str]:
        return walk(self.path, self.progress) if self.is_folder else []

    @cached_property
    def files(self) -> list[str]:
        """Every file in the folder or below it that could be a case, by its path from there."""
        return [name for name in self.all_files if may_be_case(name) and not self.is_ignored(name)]

    @cached_property
    def picked(self) -> dict[str, list[str]]:
        """The files that --file names for each partition, by their path from the folder."""
        picked: dict[str, list[str]] = {}
        for partition, pattern in self.options.files:
            is_plain = (self.path / pattern).exists()
            matches = [pattern] if is_plain else glob.glob(pattern, root_dir=self.path, recursive=True)  # noqa: PTH207
            names = []
            for name in filter(None, map(within, sorted(matches))):
                is_folder = (self.path / name).is_dir()
                names += [f"{name}/{each}" for each in walk(self.path / name)] if is_folder else [name]
            if not (names := [name for name in names if may_be_case(name) and not self.is_ignored(name)]):
                raise refusal(
                    self.path,
                    f"No file fits {quoted(pattern)}, which {option('file')} names.",
                    "Check the pattern.",
                )
            picked[partition] = list(dict.fromkeys([*picked.get(partition, ()), *names]))
        return picked

    @cached_property
    def tables(self) -> list[Path]:
        """The tables in the folder itself. Most JSON beside them is settings, or an earlier import."""
        tables = (
            path
            for path in self.entries
            if self.is_table(path) and not is_inert(path.name) and path.is_file()
        )
        return [
            path for path in tables if unpacked_name(path).suffix != ".json" or names_partition(path.name)
        ]

    def name_of(self, path: Path) -> str:
        """The path from the folder."""
        return path.relative_to(self.folder).as_posix()

    def origin_of(self, file: InputFile) -> Provenance:
        """The file's provenance, under its path from the data set's folder."""
        return replace(file.origin, name=storable(self.name_of(file.path)))

    def is_table(self, path: Path) -> bool:
        """Whether the suffix is that of a table, a list or a file of records."""
        is_named_so = unpacked_name(path).suffix.lower() in _SUFFIXES and may_be_case(path.name)
        return is_named_so and not self.is_input(path)

    def is_input(self, path: Path) -> bool:
        """Whether the command uses the file for something else, such as links."""
        return os.path.realpath(path) in self._inputs

    @cached_property
    def _inputs(self) -> set[str]:
        return set(map(os.path.realpath, self.link_files)) - {os.path.realpath(self.path)}


@dataclass(frozen=True)
class DatasetLayout:
    """One way to store the cases of a data set. `name` is its value for --layout."""

    name: str
    recognises: Callable[[DatasetSource], bool]
    read: Callable[[DatasetSource], Listing]
    suffixes: Collection[str] = ()  # of the files that the window offers to import
    folds: Callable[[DatasetSource], list[str]] | None = None  # gives a line that describes each fold
    is_marked: bool = False  # only this layout has such files, so a source that fits two is refused


def file_listing(
    folder: Path, cells: pl.DataFrame, origins: Sequence[Provenance], notes: Sequence[Note]
) -> Listing:
    """A listing of cases that are files. `cells` has the columns id and partition, and may have others."""
    limits.check_count(folder, cells.height, limits.MAX_CASES, "cases")
    table = TextTable(str(folder), cells, cells["id"], notes=tuple(notes), is_in_order=False)
    return Listing(table, tuple(origins), folder, "id", "partition", editable=(), has_row_order=False)


def names_origin(folder: Path, names: Sequence[str]) -> Provenance:
    """A folder's digest is that of the names in it, since to read every picture would take long."""
    refuse_broken_names(folder, names)
    name = storable(Path(os.path.abspath(folder)).name)  # noqa: PTH100 (it also resolves "..")
    return Provenance(name, hashlib.sha256("\n".join(names).encode()).hexdigest())


def short_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def case_table_hints(options: CaseOptions) -> TableHints:
    names = columns.vocabulary([name for name in options.columns if not name.isdigit()], ID, PARTITION)
    return TableHints(names, limits.MAX_CASES, header=options.header, are_cases=True)
