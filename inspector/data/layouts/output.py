"""What a layout's writer takes: the decisions by row, and the new folder that it fills."""

import os
import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.files import CACHE, some_of, stem_of, within
from inspector.data.tables.rewrite import CellEdits

UNLABELLED_HINT = "Exclude it, or move the cases that it is linked to."
# File managers keep thumbnails and names of a folder's files in these.
_FOLDER_CACHE = re.compile(r"(?i)\._|(\.ds_store|thumbs\.db)$")
_EXECUTABLE = 0o111


@dataclass(frozen=True, eq=False)
class Correction:
    """For each row of a listing: its partition as the source spells it, then and now. None is excluded.

    In a new split, `after` may name partitions that the source lacks, and those that it does not name go.
    """

    before: Sequence[str]
    after: Sequence[str | None]
    edits: CellEdits = field(default_factory=dict)
    is_new_split: bool = False
    new_column: str | None = None  # A table with no partitions gets this column, with the values of `after`.

    @cached_property
    def leaving(self) -> list[int]:
        """The rows that are moved or excluded."""
        return [row for row, (old, new) in enumerate(zip(self.before, self.after, strict=True)) if old != new]

    @cached_property
    def touched(self) -> set[str]:
        """The partitions that lose or gain a row."""
        names = (name for row in self.leaving for name in (self.before[row], self.after[row]))
        return {name for name in names if name is not None}

    @property
    def is_empty(self) -> bool:
        return not self.leaving and not self.edits

    def partitions(self, existing: Iterable[str]) -> list[str]:
        """The partitions to write, given those that the source has."""
        filled = dict.fromkeys(name for name in self.after if name is not None)
        kept = [name for name in existing if name in filled or not self.is_new_split]
        return list(dict.fromkeys([*kept, *filled]))

    def staying(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if self.after[row] == self.before[row]]

    def arriving(self, partition: str) -> list[int]:
        return [row for row in self.leaving if self.after[row] == partition]

    def members(self, partition: str) -> list[int]:
        """The partition's rows in their new order: those that stay, and then those that arrive."""
        own = (row for row, before in enumerate(self.before) if before == partition)
        return [*self.staying(own), *self.arriving(partition)]

    def touches(self, rows: Iterable[int]) -> bool:
        return any(self.after[row] != self.before[row] or row in self.edits for row in rows)

    def edits_within(self, rows: range) -> CellEdits:
        """With the rows counted from the start of the range."""
        return {row - rows.start: cells for row, cells in self.edits.items() if row in rows}


class DatasetOutput:
    """A copy of the source's `files` in a new folder, except for what a writer replaces, moves or drops.

    Only ordinary files and folders are made, under checked names, so nothing can land outside the folder.
    Paths are given as if the new folder were at `root`, the source's folder.
    """

    def __init__(self, root: Path, files: Iterable[str], folder: Path) -> None:
        self.root, self.folder = root, folder
        self.notes: list[str] = []
        self.renamed: list[tuple[str, str]] = []
        self.written: list[str] = []
        self.merged: set[int] = set()  # the rows that became one with another row
        self.renumbered: set[str] = set()  # the columns of class numbers that changed with their file
        self.split_files: dict[str, list[str]] = {}  # the tables of each partition of a new split
        self.copied = {name: name for name in files}  # The source's name of each copy, by its new name.
        # Names are taken by stem, since a.jpg and a.png would share a.txt. Some disks ignore letter case.
        self._taken = Counter(map(_key, self.copied))
        self._adopted: dict[str, str] = {}

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def source_of(self, path: str, start: str = ".") -> str:
        """Where a file of the new folder came from. Both paths are from its subfolder `start`."""
        if start == ".":
            return self.copied.get(path, path)
        name = posixpath.join(start, path)
        return posixpath.relpath(self.copied.get(name, name), start)

    def copies(self, path: Path) -> bool:
        return self.name_of(path) in self.copied

    def write(self, path: Path, data: bytes) -> None:
        """Write a new file, or new content for a file of the source."""
        name = self.name_of(path)
        self.copied.pop(name, None)
        self.written.append(name)
        with (target := self._new(name)).open("xb") as stream:
            stream.write(data)
        if path.is_file():
            _keep_executable(path, target)

    def adopt(self, name: str, outside: str) -> None:
        """Treat a file that lies outside the source's folder as if it lay at `name`."""
        self.copied[name] = self._adopted[name] = outside
        self._taken[_key(name)] += 1

    def drop(self, paths: Iterable[Path]) -> None:
        for name in map(self.name_of, paths):
            if self.copied.pop(name, None):
                self._taken[_key(name)] -= 1

    def place(self, files: Mapping[Path, Path], reserved: Sequence[Path] = (), stem: str = "") -> list[Path]:
        """Copy a case's files to other paths, and return where they went.

        If a name is taken, all get the same number: after `stem`, if that is what their names share.
        `reserved` are paths that a loader would look for.
        """
        wanted = [self.name_of(path) for path in (*files.values(), *reserved)]
        for number in count(1):
            names = [_numbered(name, number, stem) for name in wanted]
            if not any(self._taken[_key(name)] for name in names):
                break
        self._taken.update(map(_key, names))
        for old, name in zip(map(self.name_of, files), names, strict=False):
            self.copied[name] = self._adopted.get(old, old)
            if number > 1:
                self.renamed.append((old, name))
        return [self.root / name for name in names[: len(files)]]

    def merge_repeats(self, ids: Sequence[str], correction: Correction) -> None:
        """For a layout that lists an id once in a partition, record the cases that meet their namesake."""
        moved, first = {ids[row] for row in correction.leaving}, dict[tuple[str, str], int]()
        for row, (name, after) in enumerate(zip(ids, correction.after, strict=True)):
            if name in moved and after is not None and first.setdefault((name, after), row) != row:
                self.merged.add(row)
        if names := [ids[row] for row in sorted(self.merged)]:
            self.notes.append(
                f"A partition lists each id once, so it has no second line for {some_of(names, 'case')}."
            )

    def keep_folder(self, path: Path) -> None:
        """Make a folder that a loader expects, even if no file is left in it."""
        self._new(self.name_of(path)).mkdir(exist_ok=True)

    def finish(self, link: bool, progress: Progress) -> None:
        """Make the copies. Afterwards `copied` has only those that were made."""
        caches, others = list[str](), list[str]()
        for done, (name, old) in enumerate(list(self.copied.items())):
            if done % 100 == 0:
                progress("Linking files" if link else "Copying files", done / len(self.copied))
            source = self.root / old
            is_cache = CACHE.match(source.name) or _FOLDER_CACHE.match(source.name)
            if not is_cache and source.is_file():
                self._copy(source, self._new(name), link)
            else:
                (caches if is_cache else others).append(name)
        for name in (*caches, *others):
            del self.copied[name]
        if caches:
            self.notes.append(
                f"Caches would be out of date, so they are not copied: {some_of(caches, 'file')}."
            )
        if others:
            self.notes.append(f"Broken links and special files are not copied: {some_of(others, 'file')}.")

    def _copy(self, source: Path, target: Path, link: bool) -> None:
        if link:
            hint = f"Write to the same disk, or leave {option('link')} out."
            with explained_os_errors(source, "linked", hint):
                os.link(os.path.realpath(source), target)
            return
        hint = "Check that it can be read, and that the new folder's disk has room."
        with explained_os_errors(source, "copied", hint):
            with source.open("rb") as old, target.open("xb") as new:
                shutil.copyfileobj(old, new)
            _keep_executable(source, target)

    def _new(self, name: str) -> Path:
        if name.startswith(("../", "/")) or within(name) is None:
            cause = f"The file {quoted(name)} would lie outside the new folder."
            raise refusal(self.root, cause, "Move it into the data set, and import that again.")
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def folder_name(name: str, what: str, root: Path) -> str:
    """A label or a partition, checked for use in a path."""
    if not name.strip() or re.search(r"^\.|[/\\\0]", name):
        cause = f"The {what} {quoted(name)} cannot be the name of a folder."
        raise refusal(root, cause, f"Choose another {what}.")
    return name


def _keep_executable(source: Path, target: Path) -> None:
    """Other permissions are not kept, so that the copy of a read-only source is the user's to change."""
    if bits := source.stat().st_mode & _EXECUTABLE:
        target.chmod(target.stat().st_mode | bits)


def _key(name: str) -> str:
    return stem_of(name).casefold()


def _numbered(name: str, number: int, shared: str) -> str:
    if number == 1:
        return name
    stem = stem_of(name).removesuffix(".nii")
    # The shared part is looked for in the file's own name, and then in the name of its folder.
    pattern = re.compile(rf"(?<![^\W_]){re.escape(shared)}(?![^\W_])")
    starts = (stem.rfind("/") + 1, posixpath.dirname(stem).rfind("/") + 1) if shared else ()
    end = next((found.end() for start in starts if (found := pattern.search(stem, start))), len(stem))
    return f"{name[:end]}_{number}{name[end:]}"
