"""The role of each file of a data set. A file that nothing explains could hold cases, and is a hole."""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import msgspec

from inspector.base.holes import Answer, Hole
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.base.written import TRAIL_FILE, has_trail
from inspector.data.files import (
    SCRIPT,
    glob_test,
    is_inert,
    may_be_case,
    relative_name,
    some_of,
    suffix_of,
)
from inspector.data.media import is_picture_name
from inspector.data.tables.input_file import storable

_MAX_RECORDED = 20  # patterns for each role
_MAX_ANSWERS = 3
_OWN_SPLIT = re.compile(rb'\{\r?\n"(partitions|cases)": \[')  # as an import writes it


class FileRole(StrEnum):
    CONTENT = "content"  # holds cases, and is compared
    COMPANION = "companion"  # belongs to a case and follows it
    INDEX = "index"  # names or counts cases, and is rewritten
    INERT = "inert"  # cannot hold cases, or the user says to ignore it
    UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class MissingPath:
    """A path that a file of the data set declares, and that is not there."""

    declared_in: str
    path: str


@dataclass(frozen=True)
class FileRoles:
    """What a layout says of the files that it read. Each is a posix path from the source's folder."""

    content: Collection[str] = ()
    companions: Collection[str] = ()
    index: Collection[str] = ()
    missing: Sequence[MissingPath] = ()
    homes: Collection[str] = ()  # the partitions' folders, where even a script could be a case
    # For each unread file that could be read too, the options that would do it.
    readable: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)

    def under(self, folder: str) -> "FileRoles":
        """As seen from above, for a data set that lies in this subfolder."""
        content, companions, index, homes = (
            [f"{folder}/{name}" for name in names]
            for names in (self.content, self.companions, self.index, self.homes)
        )
        return FileRoles(content, companions, index, self.missing, homes)


@dataclass(frozen=True)
class SourceFiles:
    """All that lies in a data set's folder. `inputs` are other files of the command, such as link files."""

    folder: Path = Path()
    names: Sequence[str] = ()
    ignore: Sequence[str] = ()
    inputs: Collection[Path] = ()


class RoleRecord(msgspec.Struct, frozen=True):
    """How many files have one role, and the first patterns that name them."""

    count: int
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Inventory:
    files: Mapping[FileRole, Sequence[str]] = field(default_factory=dict)
    ignored: Sequence[str] = ()  # those of the inert files that the user named
    holes: tuple[Hole, ...] = ()

    def patterns(self, role: FileRole) -> list[str]:
        """A few patterns that together name the files of this role, and no other."""
        others = (name for other, names in self.files.items() if other != role for name in names)
        return patterns_for(self.files.get(role, ()), others)

    def record(self) -> dict[str, RoleRecord]:
        """What a split stores."""
        return {
            role.value: RoleRecord(len(names), tuple(map(storable, self.patterns(role)[:_MAX_RECORDED])))
            for role, names in self.files.items()
            if names
        }


def take_inventory(source: SourceFiles, roles: FileRoles) -> Inventory:
    """Give each file one role. A file that the layout did not claim is inert or else unexplained."""
    claimed = dict.fromkeys(roles.companions, FileRole.COMPANION) | dict.fromkeys(roles.index, FileRole.INDEX)
    claimed |= dict.fromkeys(roles.content, FileRole.CONTENT)
    files: dict[FileRole, list[str]] = {role: [] for role in FileRole}
    for name in source.names:
        files[claimed.get(name, FileRole.UNEXPLAINED)].append(name)
    is_ignored, rest = glob_test(source.ignore), files[FileRole.UNEXPLAINED]
    ignored = list(filter(is_ignored, rest))
    inert = {*ignored, *_inert_files(source, roles, files[FileRole.CONTENT], rest)}
    files[FileRole.INERT] = [name for name in rest if name in inert]
    files[FileRole.UNEXPLAINED] = [name for name in rest if name not in inert]
    holes = [_missing_hole(each) for each in roles.missing if not is_ignored(each.path)]
    if files[FileRole.UNEXPLAINED]:
        holes.append(_unexplained_hole(Inventory(files), roles))
    return Inventory(files, ignored, tuple(holes))


def _inert_files(
    source: SourceFiles, roles: FileRoles, content: Sequence[str], names: Sequence[str]
) -> Iterator[str]:
    if not names:
        return
    homes, case_suffixes = tuple(f"{home}/" for home in roles.homes), set(map(suffix_of, content))
    inputs = {relative_name(path, source.folder) for path in source.inputs}
    trails = (name.removesuffix(TRAIL_FILE) for name in names if name.endswith(f"/{TRAIL_FILE}"))
    exports = tuple(folder for folder in trails if has_trail(source.folder / folder))
    readme = b"".join(_head(source.folder / name, 1 << 20) for name in names if re.match(r"(?i)readme", name))
    shown = {name.decode(errors="replace") for name in re.findall(rb"[^\s\"'()<>=/?]+\.\w{3,4}\b", readme)}
    for name in names:
        is_outside = not name.startswith(homes)
        # Where the cases are programs or documents, another one may be a case too.
        is_like_a_case = SCRIPT.search(name) and (suffix_of(name) in case_suffixes or not is_outside)
        if (
            not may_be_case(name)
            or name in inputs
            or name.startswith(exports)
            or (is_inert(name) and not is_like_a_case)
            or (is_outside and is_picture_name(name) and name.rpartition("/")[2] in shown)
            or (name.endswith(".json") and _OWN_SPLIT.match(_head(source.folder / name, 20)))
            or _is_empty(source.folder / name)
        ):
            yield name


def _head(path: Path, size: int) -> bytes:
    """Empty for what is no regular file, since a pipe would never answer."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return b""
    with path.open("rb") as stream:
        return stream.read(size)


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def patterns_for(names: Iterable[str], others: Iterable[str]) -> list[str]:
    """Patterns of whole folders, of one type of file in a folder, or of one file. None fits `others`."""
    shared_types = {(name.rpartition("/")[0], suffix_of(name)) for name in others}
    shared_folders = {folder for inner, _ in shared_types for folder in _folders_down_to(inner)}
    by_type: dict[tuple[str, str], list[str]] = {}
    for name in names:
        by_type.setdefault((name.rpartition("/")[0], suffix_of(name)), []).append(name)
    patterns = Counter[str]()
    for (folder, suffix), members in by_type.items():
        if whole := next((each for each in _folders_down_to(folder) if each not in shared_folders), None):
            patterns[glob.escape(whole)] += len(members)
        elif suffix and len(members) > 3 and (folder, suffix) not in shared_types:
            patterns[f"{glob.escape(folder)}/*{glob.escape(suffix)}".lstrip("/")] += len(members)
        else:
            patterns.update(map(glob.escape, members))
    return [pattern for pattern, _ in patterns.most_common()]


def _folders_down_to(folder: str) -> list[str]:
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:depth]) for depth in range(1, len(steps) + 1)]


def _missing_hole(missing: MissingPath) -> Hole:
    pattern = glob.escape(missing.path)
    return Hole(
        "missing-path",
        f"{quoted(missing.declared_in)} names {quoted(missing.path, 200)}, which is not there. "
        f"Put it there or, if it is no part of the data set, give {option('ignore', pattern)}.",
        (Answer("It is no part of the data set", (("ignore", pattern),)),),
        missing.path,
    )


def _unexplained_hole(inventory: Inventory, roles: FileRoles) -> Hole:
    names = inventory.files[FileRole.UNEXPLAINED]
    patterns = list(map(storable, inventory.patterns(FileRole.UNEXPLAINED)))
    they, them, hold = ("It", "it", "it holds") if len(names) == 1 else ("They", "them", "they hold")
    ignoring = " ".join(option("ignore", each) for each in patterns[:5]) + (
        " and so on" * (len(patterns) > 5)
    )
    readable = [name for name in names if name in roles.readable][:_MAX_ANSWERS]
    reading = option("file", "PARTITION=GLOB")
    if len(readable) == 1 and len(roles.readable[readable[0]]) < 6:
        reading = " ".join(option(*each) for each in roles.readable[readable[0]])
    return Hole(
        "unexplained-files",
        f"{some_of(names, 'file')} could hold cases, and {'was' if len(names) == 1 else 'were'} not read. "
        f"Read {them} with {reading} or, if {hold} no case, give {ignoring}.",
        (
            *(Answer(f"Read {quoted(name)} as a partition", roles.readable[name]) for name in readable),
            Answer(f"{they} can be ignored", tuple(("ignore", each) for each in patterns)),
        ),
    )


def files_line(record: Mapping[str, RoleRecord]) -> str:
    """`Files: 2 content ("train.csv", "test.csv"), 1 inert ("README.md").`"""
    parts = (f"{each.count:,} {role} ({listed(each.patterns, 3)})" for role, each in record.items())
    return f"{counted(sum(each.count for each in record.values()), 'file')}: {', '.join(parts)}."
