"""What a layout's writer takes: the decisions by row, and the new folder that it fills."""

import os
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


@dataclass(frozen=True, eq=False)
class Correction:
    """For each row of a listing: its partition as the source spells it, then and now. None is excluded."""

    before: Sequence[str]
    after: Sequence[str | None]
    edits: CellEdits = field(default_factory=dict)

    @cached_property
    def leaving(self) -> list[int]:
        """The rows that are moved or excluded."""
        return [row for row, (old, new) in enumerate(zip(self.before, self.after, strict=True)) if old != new]

    @property
    def is_empty(self) -> bool:
        return not self.leaving and not self.edits

    def staying(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if self.after[row] == self.before[row]]

    def arriving(self, partition: str) -> list[int]:
        return [row for row in self.leaving if self.after[row] == partition]

    def touches(self, rows: Iterable[int]) -> bool:
        return any(self.after[row] != self.before[row] or row in self.edits for row in rows)

    def edits_within(self, rows: range) -> CellEdits:
        """With the rows counted from the start of the range."""
        return {row - rows.start: cells for row, cells in self.edits.items() if row in rows}


class DatasetOutput:
    """A copy of the source's `files` in a new folder, but for what a writer replaces, moves or drops.

    Only ordinary files and folders are made, under checked names, so nothing can land outside it.
    """

    def __init__(self, root: Path, files: Iterable[str], folder: Path) -> None:
        self.root, self._folder = root, folder
        self.notes: list[str] = []
        self.renamed: list[tuple[str, str]] = []
        self._copies = {name: name for name in files}  # by the new name
        # By stem, since a.jpg and a.png would share a.txt, and in one letter case, as some disks have it.
        self._taken = Counter(map(_key, self._copies))

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def copies(self, path: Path) -> bool:
        return self.name_of(path) in self._copies

    def write(self, path: Path, data: bytes) -> None:
        """New content for a file of the source."""
        name = self.name_of(path)
        self._copies.pop(name, None)
        with self._new(name).open("xb") as stream:
            stream.write(data)

    def drop(self, paths: Iterable[Path]) -> None:
        for name in map(self.name_of, paths):
            if self._copies.pop(name, None):
                self._taken[_key(name)] -= 1

    def place(self, files: Mapping[Path, Path], reserved: Sequence[Path] = ()) -> Path:
        """Copy a case's files to other paths, and return where the first one went.

        If a name is taken, all get the same number. `reserved` are paths that a loader would look for.
        """
        wanted = [self.name_of(path) for path in (*files.values(), *reserved)]
        for number in count(1):
            names = [_numbered(name, number) for name in wanted]
            if not any(self._taken[_key(name)] for name in names):
                break
        self._taken.update(map(_key, names))
        for old, name in zip(map(self.name_of, files), names, strict=False):
            self._copies[name] = old
            if number > 1:
                self.renamed.append((old, name))
        return self.root / names[0]

    def keep_folder(self, path: Path) -> None:
        """A folder that a loader expects, even if no file is left in it."""
        self._new(self.name_of(path)).mkdir(exist_ok=True)

    def finish(self, link: bool, progress: Progress) -> None:
        caches, others = [], []
        for done, (name, old) in enumerate(self._copies.items()):
            if done % 100 == 0:
                progress("Linking files" if link else "Copying files", 0.3 + 0.7 * done / len(self._copies))
            source = self.root / old
            if CACHE.match(source.name):
                caches.append(old)
            elif source.is_file():
                self._copy(source, self._new(name), link)
            else:
                others.append(old)
        if caches:
            self.notes.append(f"Not copied, so that none is stale: {some_of(caches, 'cache')}.")
        if others:
            self.notes.append(f"Not copied: {some_of(others, 'broken link or special file')}.")

    def _copy(self, source: Path, target: Path, link: bool) -> None:
        if link:
            with explained_os_errors(
                source, "linked", f"Write to the same disk, or leave {option('link')} out."
            ):
                os.link(os.path.realpath(source), target)
            return
        hint = "Check that it can be read, and that the new folder's disk has room."
        with explained_os_errors(source, "copied", hint), source.open("rb") as old, target.open("xb") as new:
            shutil.copyfileobj(old, new)

    def _new(self, name: str) -> Path:
        if name.startswith(("../", "/")) or within(name) is None:
            cause = f"The file {quoted(name)} would lie outside the new folder."
            raise refusal(self.root, cause, "Move it into the data set, and import that again.")
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _key(name: str) -> str:
    return stem_of(name).casefold()


def _numbered(name: str, number: int) -> str:
    stem = stem_of(name).removesuffix(".nii")
    return name if number == 1 else f"{stem}_{number}{name[len(stem) :]}"
