"""Pascal VOC: lists of image ids under ImageSets, and each id's files in the other folders."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.files import refuse_missing, some_of, stem_of
from inspector.data.inventory import FileRoles
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    file_listing,
    names_origin,
    short_digest,
)
from inspector.data.layouts.output import Correction, DatasetOutput, folder_name
from inspector.data.media import is_picture_name
from inspector.data.names import UNSPLIT, union_parts
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import Note, warning

_SETS, _MAIN, _PICTURES = "ImageSets", "ImageSets/Main", "JPEGImages"


@dataclass(frozen=True, eq=False)
class _Lists:
    """The lists of one task, such as Main or Segmentation, or those of one class, such as `cat_train`."""

    start: str  # the path up to the partition's name
    files: Mapping[str, InputFile]  # by partition
    lines: Mapping[str, Sequence[tuple[str, str]]]  # Each line has its image id before it.

    @property
    def is_of_a_class(self) -> bool:
        return not self.start.endswith("/")

    @cached_property
    def ids(self) -> dict[str, set[str]]:
        return {name: {each for each, _ in lines if each} for name, lines in self.lines.items()}

    def parts_of(self, name: str) -> list[str]:
        """The lists that this one joins, as `trainval` does, or extends, as `trainaug` does."""
        shorter = (other for other in self.ids if other != name and name.startswith(other))
        extended = [other for other in shorter if self.ids[other] and self.ids[other] < self.ids[name]]
        return union_parts(name, self.ids) or extended


def _recognises(source: DatasetSource) -> bool:
    if (source.path / _MAIN).is_dir():
        return True
    pictures = source.at(source.path / _PICTURES)
    others = {path.name for path in source.subfolders}
    return bool(
        pictures.entries and not pictures.subfolders and others & {_SETS, "Annotations", "SegmentationClass"}
    )


def _read(source: DatasetSource) -> Listing:
    root, files = source.path, _files_by_id(source.files)
    families = _families(source, files)
    tasks = [family for family in families if not family.is_of_a_class]
    notes = list[Note]()
    members = list(_members(tasks, files, notes))
    if not tasks:
        members = [(name, UNSPLIT) for name in files if _file(files, name, _PICTURES)]
    rows, companions = [], {}
    for row, (name, partition) in enumerate(members):
        if row % 2000 == 0:
            source.progress("Reading annotations", 0.3 * row / len(members))
        picture = _file(files, name, _PICTURES)
        rows.append((name, partition, picture, *_annotation(root, _file(files, name, "Annotations"))))
        companions[row] = [path for path in files[name] if path != picture]
    schema = dict.fromkeys(("id", "partition", "path", "classes", "annotation_digest"), pl.String)
    cells = pl.DataFrame(rows, schema, orient="row")
    if bare := [name for row, (name, _) in enumerate(members) if not companions[row]]:
        notes.append(
            warning(f"There is no annotation for {some_of(bare, 'picture')}. Add it, unless it is withheld.")
        )
    # Main's lists stand for the data set where they name every case.
    main = [family for family in families if family.start.startswith(f"{_MAIN}/")]
    is_enough = {name for family in main for ids in family.ids.values() for name in ids} >= set(cells["id"])
    read = [file for family in (main if is_enough else families) for file in family.files.values()]
    origins = [source.origin_of(file) for file in sorted(read, key=lambda file: file.path)]
    roles = FileRoles(
        companions=[path for paths in companions.values() for path in paths],
        index=[source.name_of(file.path) for family in families for file in family.files.values()],
    )
    listing = file_listing(root, cells, origins or [names_origin(root, cells["id"].to_list())], notes)
    write = partial(_write, root, cells["id"].to_list(), families)
    return replace(listing, write=write, has_row_order=True, roles=roles, companions=companions)


def _families(source: DatasetSource, files: Mapping[str, list[str]]) -> list[_Lists]:
    """Main comes first. A class's list says of each picture whether it shows the class."""
    paths = [name for name in source.files if name.startswith(f"{_SETS}/") and name.endswith(".txt")]
    stems = set(map(stem_of, paths))
    by_start: dict[str, dict[str, InputFile]] = {}
    for path in sorted(paths, key=lambda name: not name.startswith(f"{_MAIN}/")):
        folder, name = posixpath.split(stem_of(path))
        endings = (name[found.end() :] for found in re.finditer("_", name))
        partition = next((each for each in endings if f"{folder}/{each}" in stems), name)
        opened = open_source(source.path / path, source.options.encoding)
        by_start.setdefault(stem_of(path).removesuffix(partition), {})[partition] = opened
    return [
        _Lists(start, opened, {name: _lines(file, files) for name, file in opened.items()})
        for start, opened in by_start.items()
    ]


def _lines(file: InputFile, files: Mapping[str, list[str]]) -> list[tuple[str, str]]:
    return [(_id(line, files), line) for line in file.text.removesuffix("\x1a").splitlines()]


def _id(line: str, files: Mapping[str, list[str]]) -> str:
    """Some lists have numbers after the id, which can hold spaces itself. Others give the picture's path."""
    name = line.strip()
    if name in files:
        return name
    shorter = re.sub(r"\s+-?\d+$", "", name)
    picture = re.search(rf"{_PICTURES}/(.+?)\.\w+(\s|$)", name)
    readings = shorter, re.sub(r"\s+-?\d+$", "", shorter), picture[1] if picture else stem_of(name)
    return next((each for each in readings if each in files), shorter)


def _members(
    tasks: Sequence[_Lists], files: Mapping[str, list[str]], notes: list[Note]
) -> Iterator[tuple[str, str]]:
    """Each id with each partition that the list of any task puts it in."""
    seen: dict[str, set[str]] = {}
    for task in tasks:
        earlier, elsewhere = {name: set(each) for name, each in seen.items()}, []
        for partition, lines in task.lines.items():
            parts = task.parts_of(partition)
            joined = {name for part in parts for name in task.ids[part]}
            own = [(number, name) for number, (name, _) in enumerate(lines, 1) if name and name not in joined]
            missing = [
                (f"line {at}", f"{_PICTURES}/{name}.jpg")
                for at, name in own
                if not _file(files, name, _PICTURES)
            ]
            refuse_missing(task.files[partition].path, missing)
            if parts:
                rest = ", and is a partition only for the other ids" if own else ""
                notes.append(Note(f"{quoted(partition)} includes {listed(parts)}{rest}."))
            for _, name in own:
                known = seen.setdefault(name, set())
                # Tasks other than Main have a line for each person in a picture.
                if task.start == f"{_MAIN}/" or not any(_overlap(partition, other) for other in known):
                    elsewhere += [name] * bool(earlier.get(name))
                    known.add(partition)
                    yield name, partition
        if elsewhere:
            folder = task.start.rstrip("/")
            notes.append(
                warning(
                    f"{quoted(folder)} puts {some_of(elsewhere, 'picture')} "
                    "in another partition than an earlier "
                    f"task does. If you do not use that task, give {option('ignore', folder)}."
                )
            )


def _overlap(first: str, second: str) -> bool:
    return first == second or bool(union_parts(first, [second]) or union_parts(second, [first]))


def _files_by_id(paths: Sequence[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for path in paths:
        folder, slash, name = path.partition("/")
        if slash and folder != _SETS:
            files.setdefault(stem_of(name), []).append(path)
    return files


def _file(files: Mapping[str, list[str]], name: str, folder: str) -> str | None:
    wanted = (path for path in files.get(name, ()) if path.lower().startswith(f"{folder.lower()}/"))
    return next((path for path in wanted if is_picture_name(path) or path.endswith(".xml")), None)


def _annotation(root: Path, name: str | None) -> tuple[str | None, str | None]:
    """The classes of a picture's objects, and a digest by which a later change shows."""
    if name is None:
        return None, None
    data = (root / name).read_bytes()
    try:
        classes = {(each.text or "").strip() for each in ElementTree.fromstring(data).iterfind("object/name")}
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = f"The file is not valid XML: {error}."
        raise refusal(root / name, cause, "Correct it, or take its id off the list.") from error
    return ", ".join(sorted(classes)) or None, short_digest(data)


def _write(
    root: Path, ids: Sequence[str], families: Sequence[_Lists], correction: Correction, output: DatasetOutput
) -> None:
    """The files stay where they are, and every list follows: those of each task, and of each class."""
    tasks = [family for family in families if not family.is_of_a_class]
    old = dict.fromkeys(name for task in tasks for name in task.lines)
    partitions = [folder_name(name, "partition", root) for name in correction.partitions(old)]
    now = {(name, after) for name, after in zip(ids, correction.after, strict=True) if after}
    moved = {ids[row] for row in correction.leaving}
    output.merge_repeats(ids, correction)
    unlisted = _Lists(f"{_MAIN}/", {}, {UNSPLIT: [(name, name) for name in ids]})
    for family in families if tasks else [unlisted]:
        task = next((each for each in tasks if family.start.startswith(each.start)), family)
        for name in dict.fromkeys([*family.files, *partitions]):
            parts = {name, *union_parts(name, partitions), *(task.parts_of(name) if name in task.ids else ())}
            wanted = {each for each in moved if any((each, part) in now for part in parts)}
            lines = _corrected(family, name, moved - wanted, wanted)
            path, file = root / f"{family.start}{name}.txt", family.files.get(name)
            if parts.isdisjoint(partitions):
                output.drop([path])
            elif file and lines != [line for _, line in family.lines[name]]:
                ending = "\r\n" if "\r\n" in file.text else "\n"
                output.write(path, file.stored("".join(line + ending for line in lines)))
            elif (
                not file
                and lines
                and (name not in old or not any(name in union_parts(each, [name]) for each in family.files))
            ):
                output.write(path, "".join(f"{line}\n" for line in lines).encode())


def _corrected(family: _Lists, name: str, leaving: set[str], wanted: set[str]) -> list[str]:
    """An id that arrives brings the lines that it has in the first other list of the family."""
    kept = [(each, line) for each, line in family.lines.get(name, ()) if each not in leaving]
    # A repeated line goes if the correction touches its id.
    lines = list({(line if each in wanted else at): line for at, (each, line) in enumerate(kept)}.values())
    lacking = wanted - family.ids.get(name, set())
    for other, theirs in family.lines.items():
        lines += dict.fromkeys(line for each, line in theirs if each in lacking)
        lacking -= family.ids[other]
    return lines


LAYOUT = DatasetLayout("voc", _recognises, _read, is_marked=True)
