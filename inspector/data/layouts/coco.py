"""COCO: a JSON file of pictures and annotations for each partition."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from inspector.base.errors import refusal
from inspector.base.jsonfile import syntax_error, unmasked
from inspector.base.words import quoted
from inspector.data.files import refuse_missing, within
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    file_listing,
    left_out_note,
)
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import names_partition
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.records import decode
from inspector.data.tables.text_table import warning

_Id = int | str
_Document = dict[str, Any]
_HINT = "Correct the entry, or remove it."


class _Image(msgspec.Struct):
    id: _Id
    file_name: str


class _Annotation(msgspec.Struct):
    image_id: _Id
    id: _Id | None = None
    category_id: _Id | None = None


class _Category(msgspec.Struct):
    id: _Id
    name: str


class _Contents(msgspec.Struct):
    """The part of an annotation file that is checked."""

    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category] = []


@dataclass(frozen=True, eq=False)
class _Entries:
    """Each case's image id and picture. An item of `files` is one kind of annotation, by partition."""

    root: Path
    files: Sequence[Mapping[str, Path]]
    folders: Mapping[str, str]  # of each partition's pictures
    ids: Sequence[_Id]
    paths: Sequence[str]
    has_pictures: bool


def annotation_files(source: DatasetSource) -> dict[str, Path]:
    """By partition."""
    beside = {path.name: path / "_annotations.coco.json" for path in source.subfolders}
    found = {name: path for name, path in beside.items() if path.is_file()}
    return found or _kinds(source).get("instances_", {})


def _kinds(source: DatasetSource) -> dict[str, dict[str, Path]]:
    """The files under `annotations` by their kind, such as `captions_`, and then by partition."""
    paths = [path for path in source.at(source.path / "annotations").entries if path.suffix == ".json"]
    partitions = [
        path.stem.removeprefix("instances_") for path in paths if path.stem.startswith("instances_")
    ]
    kinds: dict[str, dict[str, Path]] = {}
    for path in paths if any(map(names_partition, partitions)) else ():
        if fitting := [name for name in partitions if path.stem.endswith(f"_{name}")]:
            partition = max(fitting, key=len)
            kinds.setdefault(path.stem.removesuffix(partition), {})[partition] = path
    return kinds


def _read(source: DatasetSource) -> Listing:
    root, files, present = source.path, annotation_files(source), set(source.files)
    if not files:
        hint = "It needs train/_annotations.coco.json, or annotations/instances_train.json."
        raise refusal(root, "Holds no COCO annotation file.", hint)
    rows, ids, origins, folders, missing = [], [], [], {}, {}
    for partition, path in files.items():
        source.progress(f"Reading the annotations of {partition}", None)
        file = open_source(path)
        contents = _checked(file)
        origins.append(source.origin_of(file))
        folder = folders[partition] = _picture_folder(partition, contents.images, present)
        classes, missing[path] = _classes(contents), list[tuple[str, str]]()
        for at, image in enumerate(contents.images):
            name = within(folder, image.file_name)
            if name not in present:
                missing[path].append((f"images[{at}]", name or image.file_name))
            rows.append((name or image.file_name, partition, ", ".join(sorted(classes[image.id])) or None))
            ids.append(image.id)
    cells = pl.DataFrame(rows, dict.fromkeys(("id", "partition", "classes"), pl.String), orient="row")
    others = [kind for kind in _kinds(source).values() if kind != files]
    origins += [source.origin_of(open_source(path)) for kind in others for path in kind.values()]
    read = {path.relative_to(root).as_posix() for kind in (files, *others) for path in kind.values()}
    notes = left_out_note(source.files, read.union(cells["id"]))
    if has_pictures := sum(map(len, missing.values())) < len(rows):
        for path, names in missing.items():
            refuse_missing(path, names)
        cells = cells.with_columns(path="id")
    else:
        notes.append(warning("None of the pictures is in the folder, so only the annotations are read."))
    entries = _Entries(root, [files, *others], folders, ids, cells["id"].to_list(), has_pictures)
    return replace(
        file_listing(root, cells, origins, notes), write=partial(_write, entries), has_row_order=True
    )


def _checked(file: InputFile) -> _Contents:
    try:
        contents = msgspec.json.decode(file.json, type=_Contents)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $.")
        raise refusal(file.path, f"Is not a COCO annotation file: {cause}.", _HINT, place) from error
    except msgspec.DecodeError as error:
        raise syntax_error(file.json, file.path, error) from error
    images: set[_Id] = set()
    for at, image in enumerate(contents.images):
        if image.id in images:
            cause = f"The id {quoted(str(image.id))} is given twice, so its annotations fit two pictures."
            raise refusal(file.path, cause, _HINT, f"images[{at}]")
        images.add(image.id)
    categories = {None, *(category.id for category in contents.categories)}
    for at, annotation in enumerate(contents.annotations):
        for key, known in (("image_id", images), ("category_id", categories)):
            if (value := getattr(annotation, key)) not in known:
                cause = f"Its {key}, {quoted(str(value))}, is not in the file."
                raise refusal(file.path, cause, _HINT, f"annotations[{at}]")
    return contents


def _picture_folder(partition: str, images: Sequence[_Image], present: set[str]) -> str:
    """The usual place that holds most of the pictures."""
    places = (
        partition,
        f"images/{partition}",
        f"{partition}/images",
        re.sub(r"\d+$", "", partition),
        "images",
        "",
    )
    return max(
        places, key=lambda place: sum(within(place, image.file_name) in present for image in images[:200])
    )


def _classes(contents: _Contents) -> dict[_Id, set[str]]:
    names = {category.id: category.name for category in contents.categories}
    classes: dict[_Id, set[str]] = {image.id: set() for image in contents.images}
    for annotation in contents.annotations:
        if annotation.category_id is not None:
            classes[annotation.image_id].add(names[annotation.category_id])
    return classes


def _write(entries: _Entries, correction: Correction, output: DatasetOutput) -> None:
    names = _move_pictures(entries, correction, output)
    new_ids: dict[int, _Id] = {}  # the same in every kind of annotation
    for partition in entries.folders:
        rows = [row for row, before in enumerate(correction.before) if before == partition]
        ids = _FreeIds([entries.ids[row] for row in rows])
        new_ids |= {row: ids.claim(entries.ids[row]) for row in correction.arriving(partition)}
    touched = {name for row in correction.leaving for name in (correction.before[row], correction.after[row])}
    for kind in entries.files:
        files = {name: open_source(path) for name, path in kind.items() if name in touched}
        documents: dict[str, Any] = {
            name: _checked(file) and decode(file.json, str(file.path)) for name, file in files.items()
        }
        gone = {
            name: {entries.ids[row]: row for row in correction.leaving if correction.before[row] == name}
            for name in files
        }
        for partition, document in documents.items():
            corrected = _without(document, gone[partition])
            for other, rows_by_id in gone.items():
                changes = {
                    old: {"id": new_ids[row]} | ({"file_name": names[row]} if row in names else {})
                    for old, row in rows_by_id.items()
                    if correction.after[row] == partition
                }
                _add(corrected, documents[other], changes)
            output.write(files[partition].path, unmasked(msgspec.json.encode(corrected)))


def _move_pictures(entries: _Entries, correction: Correction, output: DatasetOutput) -> dict[int, str]:
    """The new `file_name` of each picture that changes its folder."""
    if not entries.has_pictures:
        return {}
    root, folders, paths = entries.root, entries.folders, entries.paths
    homes = {row: folders[after] for row, after in enumerate(correction.after) if after is not None}
    moved = {row for row, folder in homes.items() if folder != folders[correction.before[row]]}
    used = {paths[row] for row in homes.keys() - moved}
    output.drop(root / paths[row] for row in correction.leaving if paths[row] not in used)
    names = {}
    for row in sorted(moved):
        path = root / paths[row]
        old = root / folders[correction.before[row]]
        inside = path.relative_to(old) if path.is_relative_to(old) else path.name
        names[row] = (
            output.place({path: root / homes[row] / inside}).relative_to(root / homes[row]).as_posix()
        )
    return names


class _FreeIds:
    def __init__(self, taken: Sequence[_Id]) -> None:
        self._taken = set(taken)
        self._numbers = count(max((each for each in taken if isinstance(each, int)), default=0) + 1)

    def claim(self, wanted: _Id) -> _Id:
        """The id itself if it is free, or else a new one of its type."""
        free = wanted
        while free in self._taken:
            free = next(self._numbers) if isinstance(wanted, int) else f"{wanted}_{next(self._numbers)}"
        self._taken.add(free)
        return free


def _without(document: _Document, ids: Mapping[_Id, int]) -> _Document:
    kept = document | {"images": [image for image in document["images"] if image["id"] not in ids]}
    if "annotations" in document:
        kept["annotations"] = [each for each in document["annotations"] if each["image_id"] not in ids]
    return kept


def _add(target: _Document, source: _Document, changes: Mapping[_Id, _Document]) -> None:
    """Add the images that `changes` has new values for, with their annotations."""
    target["images"] += [image | changes[image["id"]] for image in source["images"] if image["id"] in changes]
    ids = _FreeIds([each["id"] for each in target.get("annotations", ()) if "id" in each])
    theirs = {category["id"]: category for category in source.get("categories", ())}
    for annotation in source.get("annotations", ()):
        if annotation["image_id"] in changes:
            moved = annotation | {"image_id": changes[annotation["image_id"]]["id"]}
            if "id" in moved:
                moved["id"] = ids.claim(moved["id"])
            if moved.get("category_id") is not None:
                moved["category_id"] = _category_id(target, theirs[moved["category_id"]])
            target.setdefault("annotations", []).append(moved)


def _category_id(target: _Document, category: _Document) -> Any:
    """Roboflow can give a class the name of the heading above it, so the closest match counts."""
    ours = target.get("categories", [])
    if alike := [each for each in ours if each["name"] == category["name"]]:
        return max(
            alike,
            key=lambda each: (each.get("supercategory") == category.get("supercategory"), each == category),
        )["id"]
    target["categories"] = [
        *ours,
        category | {"id": _FreeIds([each["id"] for each in ours]).claim(category["id"])},
    ]
    return target["categories"][-1]["id"]


LAYOUT = DatasetLayout("coco", lambda source: bool(annotation_files(source)), _read, is_marked=True)
