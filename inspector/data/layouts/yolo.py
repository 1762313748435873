"""Ultralytics' and Roboflow's layout: pictures under `images`, a file of boxes for each under `labels`."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from inspector.base.errors import refusal
from inspector.base.files import decode_text
from inspector.base.words import listed, quoted
from inspector.data.files import refuse_missing, some_of, stem_of, within
from inspector.data.inventory import FileRoles, MissingPath
from inspector.data.layouts.coco import annotation_files
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    file_listing,
    left_out_note,
    names_origin,
    short_digest,
)
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.media import is_picture_name
from inspector.data.names import names_partition
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import Note, TextTable, warning

_SUFFIXES = (".yaml", ".yml")
_KEYS = ("train", "val", "valid", "validation", "test")
_LABEL_FOLDERS = ("labels", "masks", "annotations", "labelTxt")
_BOX = r"^\d+(\.0*)?([ \t]+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?){4,}$"


@dataclass(frozen=True)
class _YoloPicture:
    path: str
    partition: str
    holder: str  # the folder or the list file that puts it in its partition
    line: int | None = None  # in that list file


@dataclass(frozen=True, eq=False)
class _Settings:
    """A data.yaml. `holders` has what each of its keys names, by the path from the root."""

    file: InputFile
    values: dict[str, Any]
    holders: dict[str, list[str]]
    missing: list[MissingPath]


def _recognises(source: DatasetSource) -> bool:
    """Without labels, a folder `images/train` may as well be that of a COCO data set."""
    if _settings_files(source):
        return True
    folders = _picture_folders(source)
    has_labels = any(
        (source.path / _label_stems(f"{folder}/x")[0]).parent.is_dir() for folder in folders.values()
    )
    return len(folders) > 1 and (has_labels or not annotation_files(source))


def _settings_files(source: DatasetSource) -> list[Path]:
    if not source.is_folder:
        return [source.path] if source.path.suffix.lower() in _SUFFIXES else []
    paths = [path for path in source.entries if path.suffix.lower() in _SUFFIXES and path.is_file()]
    paths = [
        path
        for path in paths
        if re.search(rb"(?m)(^|\r)(names|nc)\s*:", text := path.read_bytes()) and b"train" in text
    ]
    return [path for path in paths if path.stem == "data"] or paths


def _picture_folders(source: DatasetSource) -> dict[str, str]:
    found = {path.name: f"{path.name}/images" for path in source.subfolders if (path / "images").is_dir()}
    inner = {path.name: f"images/{path.name}" for path in source.at(source.path / "images").subfolders}
    return next((each for each in (found, inner) if any(map(names_partition, each))), {})


def _label_stems(picture: str) -> list[str]:
    """Where a picture's label files can be, without their extension. Ultralytics looks in the first place."""
    stem = stem_of(picture)
    before, found, after = f"/{stem}".rpartition("/images/")
    return [f"{before}/{folder}/{after}"[1:] for folder in _LABEL_FOLDERS] if found else [stem]


def _read(given: DatasetSource) -> Listing:
    source = given if given.is_folder else given.at(given.path.parent)
    root, notes = source.path, list[Note]()
    settings = _settings(given, root)
    holders = _named_by_folder(settings.holders) if settings else {}
    pictures = [
        each for name, paths in holders.items() for path in paths for each in _pictures(source, name, path)
    ]
    named = {picture.path for picture in pictures}
    for name, folder in _picture_folders(source).items():
        found = [] if name in holders else _pictures(source, name, folder)
        if name not in holders and named.isdisjoint(each.path for each in found):
            holders[name] = [folder]
            pictures += found
    paths = [picture.path for picture in pictures]
    origins = [names_origin(root, paths), *([settings.file.origin] if settings else [])]
    origins += [
        open_source(root / path).origin
        for each in holders.values()
        for path in each
        if (root / path).is_file()
    ]
    label_files = _label_files(source.files, paths)
    notes += _label_notes(source.files, label_files, {origin.name for origin in origins})
    cells = pl.DataFrame(
        {"id": paths, "partition": [picture.partition for picture in pictures], "path": paths},
        dict.fromkeys(("id", "partition", "path"), pl.String),
    )
    cells = cells.hstack(_annotations(source, [label_files[path] for path in paths], settings))
    write = partial(_write, _Folder(root, settings, holders, pictures, label_files))
    roles = FileRoles(
        companions=[name for names in label_files.values() for name in names],
        index=[settings.file.path.name] if settings else (),
        missing=settings.missing if settings else (),
    )
    return replace(file_listing(root, cells, origins, notes), write=write, roles=roles)


def _settings(source: DatasetSource, root: Path) -> _Settings | None:
    paths = _settings_files(source)
    if len(paths) > 1:
        cause = f"{listed([path.name for path in paths])} each describe a data set."
        raise refusal(root, cause, "Give one of those files in place of the folder.")
    if not paths:
        return None
    file = open_source(paths[0], source.options.encoding)
    try:
        values = yaml.safe_load(file.text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = f"line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise refusal(file.path, "Is not valid YAML.", "Correct it there.", place) from error
    if not isinstance(values, dict) or not values.get("train"):
        raise refusal(file.path, "Has no key train.", "Give the data.yaml of a YOLO data set, or its folder.")
    holders: dict[str, list[str]] = {}
    missing = []
    for key in (key for key in _KEYS if values.get(key)):
        for entry in map(str, values[key] if isinstance(values[key], list) else [values[key]]):
            tails = _tails(posixpath.join(str(values.get("path") or ""), entry))
            if found := next(
                (tail for tail in tails if (root / tail).exists() and _may_hold(tail, entry)), None
            ):
                holders.setdefault(key, []).append(found)
            else:
                missing.append(MissingPath(file.origin.name, entry))
    return _Settings(file, values, holders, missing)


def _tails(path: str) -> Iterator[str]:
    """Ever shorter ends of a path, since it was often written on another machine or for another folder."""
    steps = path.replace("\\", "/").split("/")
    return filter(None, (within("/".join(steps[start:]) or "/") for start in range(len(steps))))


def _may_hold(tail: str, entry: str) -> bool:
    """The end `images` of `test/images` is some other folder."""
    return tail != "images" or not any(map(names_partition, re.split(r"[/\\]", entry)[-2:]))


def _named_by_folder(holders: dict[str, list[str]]) -> dict[str, list[str]]:
    """The key `val` often names the folder `valid`, which is the name that users see."""
    names = []
    for key, paths in holders.items():
        steps = [step for step in paths[0].split("/") if step.lower().startswith(key[:3]) and "." not in step]
        names.append(steps[0] if len(paths) == 1 and steps else key)
    return dict(zip(names, holders.values(), strict=True)) if len(set(names)) == len(names) else dict(holders)


def _pictures(source: DatasetSource, partition: str, holder: str) -> list[_YoloPicture]:
    if (source.path / holder).is_dir():
        start = "" if holder == "." else f"{holder}/"
        names = [name for name in source.files if name.startswith(start) and is_picture_name(name)]
        inner = [name for name in names if name.startswith(f"{start}images/")]  # the others are masks
        return [_YoloPicture(name, partition, holder) for name in inner or names]
    present, pictures, missing = set(source.files), [], []
    for number, line in enumerate(
        open_source(source.path / holder, source.options.encoding).text.splitlines()
    ):
        if name := line.strip():
            beside = within(posixpath.dirname(holder), name)
            if (
                path := beside
                if beside in present
                else next(filter(present.__contains__, _tails(name)), None)
            ):
                pictures.append(_YoloPicture(path, partition, holder, number))
            else:
                missing.append((f"line {number + 1}", name))
    refuse_missing(source.path / holder, missing)
    return pictures


def _label_files(files: Sequence[str], pictures: Sequence[str]) -> dict[str, list[str]]:
    by_stem: dict[str, list[str]] = {}
    cases = set(pictures)
    for name in files:
        if name not in cases:
            by_stem.setdefault(stem_of(name), []).append(name)
    return {
        path: [name for stem in _label_stems(path) for name in by_stem.get(stem, ())] for path in pictures
    }


def _label_notes(files: Sequence[str], label_files: Mapping[str, list[str]], read: set[str]) -> list[Note]:
    used = {*label_files, *(name for names in label_files.values() for name in names), *read}
    notes = []
    if bare := [path for path, names in label_files.items() if not names]:
        notes.append(
            warning(f"No label file for {some_of(bare, 'picture')}: add it, unless it shows no object.")
        )
    if lone := [
        name
        for name in files
        if name not in used and re.search(r"(^|/)labels/.*\.txt$", name) and not name.endswith("classes.txt")
    ]:
        notes.append(
            warning(f"No picture for {some_of(lone, 'label file')}: put it back, or remove the label file.")
        )
    return notes + left_out_note(files, used.union(lone))


def _annotations(
    source: DatasetSource, label_files: Sequence[list[str]], settings: _Settings | None
) -> pl.DataFrame:
    """For each picture, the classes of its boxes, and a digest by which a later change shows."""
    digests, boxes, folder = [], [], str(source.path)
    for row, names in enumerate(label_files):
        if row % 2000 == 0:
            source.progress("Reading labels", 0.3 * row / len(label_files))
        contents = []
        for name in names:
            with open(f"{folder}/{name}", "rb", buffering=0) as stream:  # noqa: PTH123 (a Path is slow to make)
                contents.append(stream.read())
            if name.endswith(".txt") and "labelTxt/" not in name:
                boxes.append((row, name, decode_text(contents[-1], f"{folder}/{name}")))
        digests.append(short_digest(b"\0".join(contents)) if names else None)
    line = pl.col("line")
    lines = pl.DataFrame(boxes, {"row": pl.Int64, "file": pl.String, "line": pl.String}, orient="row")
    lines = lines.with_columns(line.str.replace_all(r"\r\n?", "\n").str.split("\n")).with_columns(
        number=pl.int_ranges(1, line.list.len() + 1)
    )
    lines = lines.explode("line", "number").with_columns(line.str.strip_chars()).filter(line != "")
    TextTable(folder, lines, lines["file"] + ", line " + lines["number"].cast(pl.String)).refuse_rows(
        ~lines["line"].str.contains(_BOX),
        "Is not a class and its coordinates.",
        "Correct the line, or remove it.",
    )
    stated = (settings.values.get("names") if settings else None) or {}
    pairs = (
        stated.items() if isinstance(stated, dict) else enumerate(stated) if isinstance(stated, list) else ()
    )
    name_of = line.str.extract(r"^(\d+)").replace({str(number): str(name) for number, name in pairs})
    classes = (
        lines.select("row", classes=name_of)
        .unique()
        .sort("classes")
        .group_by("row")
        .agg(pl.col("classes").str.join(", "))
    )
    rows = pl.DataFrame({"annotation_digest": digests}, {"annotation_digest": pl.String}).with_columns(
        row=pl.int_range(pl.len())
    )
    return rows.join(classes, on="row", how="left", maintain_order="left").select(
        "classes", "annotation_digest"
    )


@dataclass(frozen=True, eq=False)
class _Folder:
    root: Path
    settings: _Settings | None
    holders: Mapping[str, list[str]]  # by partition
    pictures: Sequence[_YoloPicture]
    label_files: Mapping[str, list[str]]


def _write(folder: _Folder, correction: Correction, output: DatasetOutput) -> None:
    root, pictures = folder.root, folder.pictures
    targets = {
        row: folder.holders[after][0] for row in correction.leaving if (after := correction.after[row])
    }
    # From one list to another only the line moves.
    relisted = {
        row for row, holder in targets.items() if pictures[row].line is not None and (root / holder).is_file()
    }
    used = {pictures[row].path for row in (*correction.staying(range(len(pictures))), *relisted)}
    for picture in (pictures[row] for row in correction.leaving):
        if picture.line is None and picture.path in used:
            cause = f"{quoted(picture.path)} is to leave its folder, which another partition uses too."
            raise refusal(root, cause, "Give each partition a folder or a list of its own, and import again.")
    used |= {name for path in used for name in folder.label_files[path]}
    gone = {pictures[row].path for row in correction.leaving}
    output.drop(
        root / name for path in gone for name in (path, *folder.label_files[path]) if name not in used
    )
    added: dict[str, list[str]] = {}
    for row, holder in targets.items():
        path = root / pictures[row].path if row in relisted else _move(folder, pictures[row], holder, output)
        added.setdefault(holder, []).append(
            "./" + Path(os.path.relpath(path, (root / holder).parent)).as_posix()
        )
    for holder in {holder for holders in folder.holders.values() for holder in holders}:
        left = {pictures[row].line for row in correction.leaving if pictures[row].holder == holder}
        if (root / holder).is_dir():
            output.keep_folder(root / holder)
        elif left or holder in added:
            _refuse_shared_list(folder, holder)
            file = open_source(root / holder)
            lines = [line for number, line in enumerate(file.text.splitlines()) if number not in left]
            output.write(
                file.path, file.stored("".join(f"{line}\n" for line in (*lines, *added.get(holder, ()))))
            )
    if folder.settings:
        _write_settings(folder.settings, output)


def _refuse_shared_list(folder: _Folder, holder: str) -> None:
    if len(names := [name for name, holders in folder.holders.items() if holder in holders]) > 1:
        cause = f"Is the list of {listed(names)} alike, so it cannot change for one of them."
        raise refusal(folder.root / holder, cause, "Give each partition a list of its own, and import again.")


def _move(folder: _Folder, picture: _YoloPicture, holder: str, output: DatasetOutput) -> Path:
    root, first = (
        folder.root,
        next((each.path for each in folder.pictures if each.holder == holder), f"{holder}/x"),
    )
    home = posixpath.dirname(first)
    if (root / holder).is_dir():
        home = f"{holder}/images" if first.startswith(f"{holder}/images/") else holder
    inside = posixpath.basename(picture.path)
    if picture.line is None:
        inside = posixpath.relpath(picture.path, picture.holder).removeprefix("images/")
    new = posixpath.join(home, inside)
    stems = dict(zip(_label_stems(picture.path), _label_stems(new), strict=False))
    files = {root / picture.path: root / new}
    for name in folder.label_files[picture.path]:
        files[root / name] = root / (
            stems.get(stem_of(name), stem_of(new)) + name.removeprefix(stem_of(name))
        )
    return output.place(files, [root / f"{_label_stems(new)[0]}.txt"])


def _write_settings(settings: _Settings, output: DatasetOutput) -> None:
    """A path that leads to the old folder would have training go on with the leaks."""
    values = settings.values
    is_local = str(values.get("path") or ".") in (".", "./")
    for key, holders in settings.holders.items():
        entries = values[key] if isinstance(values[key], list) else [values[key]]
        is_local &= set(holders) <= {within(str(entry).removeprefix("../")) for entry in entries}
    if not is_local:
        values = {key: value for key, value in values.items() if key not in ("path", "download")}
        values |= {
            key: holders if len(holders) > 1 else holders[0] for key, holders in settings.holders.items()
        }
        output.write(settings.file.path, yaml.safe_dump(values, sort_keys=False, allow_unicode=True).encode())
        output.notes.append(f"{settings.file.origin.name} now names the folders beside it.")


LAYOUT = DatasetLayout("yolo", _recognises, _read, _SUFFIXES, is_marked=True)
