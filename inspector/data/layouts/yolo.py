"""Ultralytics' and Roboflow's layout: pictures under `images`, a file of boxes for each under `labels`."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
import yaml

from inspector.base.errors import refusal
from inspector.base.files import decode_text
from inspector.base.words import listed
from inspector.data.files import may_be_case, refuse_missing, relative_name, some_of, stem_of, walk, within
from inspector.data.inventory import FileRoles, MissingPath
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    file_listing,
    names_origin,
    short_digest,
)
from inspector.data.layouts.yolo_writing import (
    PARTITION_KEYS,
    YoloDataset,
    YoloPicture,
    YoloSettings,
    label_stems,
    write_yolo,
)
from inspector.data.media import is_picture_name
from inspector.data.names import UNSPLIT, names_partition
from inspector.data.paths import path_under
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import Note, TextTable, warning

_SUFFIXES = (".yaml", ".yml")
_BOX = r"^\d+(\.0*)?([ \t]+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?){4,}$"
_CLASS_LISTS = ("classes.txt", "labels/classes.txt", "obj.names")


def _recognises(source: DatasetSource) -> bool:
    """With no data.yaml and no boxes, `images/train` is a plain folder of pictures."""
    if _settings_files(source):
        return True
    folders = _picture_folders(source)
    places = (source.path / label_stems(f"{folder}/x")[0] for folder in folders.values())
    has_boxes = any(next(place.parent.rglob("*.txt"), None) for place in places)
    return bool(folders) and (has_boxes or source.options.layout is not None)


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
    unsplit = {UNSPLIT: "images"} if source.is_folder and (source.path / "images").is_dir() else {}
    return next((each for each in (found, inner) if any(map(names_partition, each))), unsplit)


def _read(given: DatasetSource) -> Listing:
    source = given if given.is_folder else given.at(given.path.parent)
    root, settings = source.path, _settings(given, source.path)
    holders = _named_by_folder(settings.holders) if settings else {}
    paths = [path for each in holders.values() for path in each]
    lists = {
        path: open_source(root / path, source.options.encoding) for path in paths if (root / path).is_file()
    }
    pictures = [
        picture
        for name, each in holders.items()
        for path in each
        for picture in (
            _listed(source, name, path, lists[path]) if path in lists else _in_folder(source, name, path)
        )
    ]
    named = {picture.path for picture in pictures}
    # A partition's folder that data.yaml forgets is read too. A namesake of one that it names is not.
    for name, folder in _picture_folders(source).items():
        if name in holders or (holders and name == UNSPLIT):
            continue
        found = _in_folder(source, name, folder)
        if named.isdisjoint(each.path for each in found):
            holders[name] = [folder]
            pictures += found
    paths = [picture.path for picture in pictures]
    origins = [names_origin(root, paths), *([settings.file.origin] if settings else [])]
    origins += [lists[path].origin for each in holders.values() for path in each if path in lists]
    label_files = _label_files([*source.files, *_files_near(root, paths)], paths)
    cells = pl.DataFrame(
        {"id": paths, "partition": [picture.partition for picture in pictures], "path": paths},
        dict.fromkeys(("id", "partition", "path"), pl.String),
    )
    annotations, count = _annotations(source, [label_files[path] for path in paths], settings)
    dataset = YoloDataset(root, settings, holders, lists, pictures, label_files, _class_names(source, count))
    orphans = _labels_without_picture(source.files, label_files)
    roles = FileRoles(
        companions=[*(name for names in label_files.values() for name in names), *orphans],
        index=[settings.file.path.name] if settings else (),
        missing=settings.missing if settings else (),
    )
    return replace(
        file_listing(root, cells.hstack(annotations), origins, _label_notes(label_files, orphans)),
        write=partial(write_yolo, dataset),
        roles=roles,
        companions={row: label_files[path] for row, path in enumerate(paths)},
    )


def _settings(source: DatasetSource, root: Path) -> YoloSettings | None:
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
        raise refusal(file.path, "The file is not valid YAML.", "Correct it there.", place) from error
    if not isinstance(values, dict) or not values.get("train"):
        raise refusal(
            file.path, "The file has no key train.", "Give the data.yaml of a YOLO data set, or its folder."
        )
    holders: dict[str, list[str]] = {}
    missing = []
    for key in (key for key in PARTITION_KEYS if values.get(key)):
        for entry in map(str, values[key] if isinstance(values[key], list) else [values[key]]):
            if found := _declared(root, str(values.get("path") or ""), entry):
                holders.setdefault(key, []).append(found)
            else:
                missing.append(MissingPath(file.origin.name, entry))
    return YoloSettings(file, values, holders, missing)


def _declared(root: Path, start: str, entry: str) -> str | None:
    """A path that exists is read where it is. Any other may have been written on another machine."""
    written = posixpath.join(start, entry) if not re.match(r"[A-Za-z]:|\\", entry) else entry
    if (name := _existing(root, written)) is not None:
        return name
    return next((tail for tail in _tails(written) if (root / tail).exists() and _may_hold(tail, entry)), None)


def _existing(root: Path, written: str) -> str | None:
    """The path from `root`, unless nothing is there or it is a folder above the data set."""
    path = path_under(Path(os.path.realpath(root)), written)
    if path is None or not os.path.exists(path):  # noqa: PTH110 (it never raises)
        return None
    name = relative_name(path, Path(os.path.realpath(root)))
    if within(name) is None and within(own := relative_name(path, root)) is not None:
        return own  # It leads into the data set through a link.
    return None if name.endswith("..") else name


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


def _in_folder(source: DatasetSource, partition: str, holder: str) -> list[YoloPicture]:
    start = "" if holder == "." else f"{holder}/"
    files = (
        source.files
        if within(holder)
        else [start + name for name in walk(source.path / holder) if may_be_case(name)]
    )
    names = [name for name in files if name.startswith(start) and is_picture_name(name)]
    inner = [name for name in names if name.startswith(f"{start}images/")]  # The others are masks.
    return [YoloPicture(name, partition, holder) for name in inner or names]


def _listed(source: DatasetSource, partition: str, holder: str, file: InputFile) -> list[YoloPicture]:
    present, pictures, missing = set(source.files), [], []
    for number, line in enumerate(file.text.removesuffix("\x1a").splitlines()):
        if name := line.strip():
            written = posixpath.join(posixpath.dirname(holder), name)
            path = within(written) if within(written) in present else _existing(source.path, written)
            if path := path or next(filter(present.__contains__, _tails(name)), None):
                pictures.append(YoloPicture(path, partition, holder, number))
            else:
                missing.append((f"line {number + 1}", name))
    refuse_missing(file.path, missing)
    return pictures


def _files_near(root: Path, pictures: Sequence[str]) -> list[str]:
    """The files in the label folders of pictures that lie outside the data set's folder."""
    outside = {
        posixpath.dirname(path) for path in pictures if path.startswith(("../", "/")) or path[1:2] == ":"
    }
    folders = {posixpath.dirname(stem) for folder in outside for stem in label_stems(f"{folder}/x")}
    found = (folder for folder in sorted(folders) if (root / folder).is_dir())
    return [
        f"{folder}/{path.name}"
        for folder in found
        for path in sorted((root / folder).iterdir())
        if path.is_file()
    ]


def _label_files(files: Sequence[str], pictures: Sequence[str]) -> dict[str, list[str]]:
    by_stem: dict[str, list[str]] = {}
    cases = set(pictures)
    for name in files:
        if name not in cases:
            by_stem.setdefault(stem_of(name), []).append(name)
    return {path: [name for stem in label_stems(path) for name in by_stem.get(stem, ())] for path in pictures}


def _labels_without_picture(files: Sequence[str], label_files: Mapping[str, list[str]]) -> list[str]:
    used = {name for names in label_files.values() for name in names}
    others = (name for name in files if name not in used and not name.endswith("classes.txt"))
    return [name for name in others if re.search(r"(^|/)labels/.*\.txt$", name)]


def _label_notes(label_files: Mapping[str, list[str]], orphans: Sequence[str]) -> list[Note]:
    notes = []
    if bare := [path for path, names in label_files.items() if not names]:
        notes.append(
            warning(
                f"There is no label file for {some_of(bare, 'picture')}. Add it, unless it shows no object."
            )
        )
    if orphans:
        notes.append(
            warning(
                f"There is no picture for {some_of(orphans, 'label file')}. "
                "Put it back, or remove the label file."
            )
        )
    return notes


def _class_names(source: DatasetSource, count: int) -> list[str]:
    """From a list of classes if there is one, and otherwise their numbers."""
    lists = [source.path / name for name in _CLASS_LISTS if name in source.files]
    text = lists[0].read_bytes().decode("utf-8-sig", "replace") if lists else ""
    names = [line.strip() for line in text.splitlines() if line.strip()]
    return names + [str(number) for number in range(len(names), min(count, 100_000))]


def _annotations(
    source: DatasetSource, label_files: Sequence[list[str]], settings: YoloSettings | None
) -> tuple[pl.DataFrame, int]:
    """For each picture, the classes of its boxes and a digest of its labels; and the number of classes."""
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
        "The line is not a class and its coordinates.",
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
    columns = rows.join(classes, on="row", how="left", maintain_order="left").select(
        "classes", "annotation_digest"
    )
    numbers = lines["line"].str.extract(r"^(\d{1,9})").cast(pl.Int64).to_numpy()
    return columns, int(numbers.max(initial=-1)) + 1


LAYOUT = DatasetLayout("yolo", _recognises, _read, _SUFFIXES, is_marked=True)
