"""Write a COCO data set with pictures moved or excluded. Ids stay unique, and categories match by name."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from inspector.base.errors import refusal
from inspector.base.jsonfile import unmasked
from inspector.base.words import quoted
from inspector.data.files import stem_of
from inspector.data.layouts.output import UNLABELLED_HINT, Correction, DatasetOutput, folder_name
from inspector.data.names import UNSPLIT
from inspector.data.tables.input_file import open_source
from inspector.data.tables.records import decode

Id = int | str
_Document = dict[str, Any]


@dataclass(frozen=True, eq=False)
class AnnotationFile:
    name: str
    partition: str
    rows: Mapping[Id, int]  # the case of each image id
    has_annotations: bool  # An `image_info` file only lists pictures.
    mask_folder: str | None = None  # of panoptic pictures


@dataclass(frozen=True, eq=False)
class CocoDataset:
    """Paths are from `root`. `paths` and `masks` are by case."""

    root: Path
    files: Sequence[AnnotationFile]
    folders: Mapping[str, str]  # of each partition's pictures
    paths: Sequence[str]
    masks: Mapping[int, Sequence[str]]
    has_pictures: bool

    def files_of(self, partition: str) -> list[AnnotationFile]:
        return [file for file in self.files if file.partition == partition]


def write_coco(dataset: CocoDataset, correction: Correction, output: DatasetOutput) -> None:
    """Each annotation goes to the file of its kind, such as captions, in the picture's new partition."""
    root, partitions = dataset.root, correction.partitions(dataset.folders)

    @cache
    def document(name: str) -> _Document:
        contents = decode(open_source(root / name).json, str(root / name))
        assert isinstance(contents, dict)
        return contents

    used = {dataset.paths[row] for row in correction.staying(range(len(dataset.paths)))}
    gone = (name for row in correction.leaving for name in (dataset.paths[row], *dataset.masks.get(row, ())))
    output.drop(root / name for name in gone if name not in used)
    output.drop(root / file.name for file in dataset.files if file.partition not in partitions)
    for partition in (name for name in partitions if name in correction.touched):
        folder_name(partition, "partition", root)
        arriving = set(correction.arriving(partition))
        sources = [file for file in dataset.files if not arriving.isdisjoint(file.rows.values())]
        targets = {file.name: file for file in dataset.files_of(partition)}
        documents = {
            name: _without_leaving(document(name), file, correction) for name, file in targets.items()
        }
        routes = [(source, _counterpart(dataset, source, partition)) for source in sources]
        changes = _move_pictures(dataset, partition, routes, correction, output)
        for source, target in routes:
            targets.setdefault(target.name, target)
            documents.setdefault(target.name, _without_leaving(document(source.name), source, None))
            own = {old: changes[row] for old, row in source.rows.items() if row in arriving}
            _add(documents[target.name], document(source.name), own)
            # A test set's list of pictures names all of them.
            if lists := [file for file in targets.values() if not file.has_annotations]:
                name = max(lists, key=lambda file: len(file.rows)).name
                _add(documents[name], {"images": document(source.name)["images"]}, own)
        for name, corrected in documents.items():
            output.write(root / name, unmasked(msgspec.json.encode(corrected)))


def _counterpart(dataset: CocoDataset, source: AnnotationFile, partition: str) -> AnnotationFile:
    """The file of the same kind in another partition. It may be a new one."""
    ours, theirs = (
        [file for file in dataset.files_of(name) if file.has_annotations == source.has_annotations]
        for name in (source.partition, partition)
    )
    name = _renamed(source.name, source.partition, partition) or _name_in_first_split(source, ours, partition)
    existing = [file for file in theirs if file.name == name or not source.has_annotations]
    if existing or len(ours) == len(theirs) == 1:
        return max(existing or theirs, key=lambda file: len(file.rows))
    mask_folder = source.mask_folder and stem_of(name)
    return replace(source, name=name, partition=partition, rows={}, mask_folder=mask_folder)


def _renamed(path: str, old: str, new: str) -> str | None:
    return path.replace(old, new) if old != UNSPLIT and old in path else None


def _name_in_first_split(source: AnnotationFile, all_files: Sequence[AnnotationFile], partition: str) -> str:
    if source.name == "_annotations.coco.json":
        return f"{partition}/{source.name}"
    kind = "instances" if len(all_files) == 1 and not source.mask_folder else stem_of(Path(source.name).name)
    return f"annotations/{kind}_{partition}.json"


def _picture_folder(dataset: CocoDataset, old: str, new: str) -> str:
    if new in dataset.folders:
        return dataset.folders[new]
    folder = dataset.folders[old]
    if old == UNSPLIT:
        return f"images/{new}" if folder == "images" else new
    return _renamed(folder, old, new) or _renamed(folder, old.rstrip("0123456789") or old, new) or folder


@dataclass(frozen=True)
class _Change:
    """What is new for a picture that moves. `masks` has the new name of each panoptic picture."""

    id: Id
    file_name: str | None
    masks: Mapping[str, str]


def _move_pictures(
    dataset: CocoDataset,
    partition: str,
    routes: Sequence[tuple[AnnotationFile, AnnotationFile]],
    correction: Correction,
    output: DatasetOutput,
) -> dict[int, _Change]:
    root, own = dataset.root, dataset.files_of(partition)
    old_ids = {row: old for source, _ in reversed(routes) for old, row in source.rows.items()}
    ids = _FreeIds(each for file in own for each in file.rows)
    annotated = {row for source, _ in routes if source.has_annotations for row in source.rows.values()}
    changes = {}
    for row in correction.arriving(partition):
        if row not in annotated and any(file.has_annotations for file in own):
            cause = (
                f"{quoted(dataset.paths[row])} has no annotations, so it cannot move to {quoted(partition)}."
            )
            raise refusal(root, cause, UNLABELLED_HINT)
        path, before = dataset.paths[row], correction.before[row]
        old, new = dataset.folders[before], _picture_folder(dataset, before, partition)
        moves = {path: (old, new)} if dataset.has_pictures and old != new else {}
        if dataset.has_pictures and old == new and not output.copies(root / path):
            output.copied[path] = path  # The partitions share their folder, so only the entry moves.
        for source, target in routes:
            masks = (mask for mask in dataset.masks.get(row, ()) if mask.startswith(f"{source.mask_folder}/"))
            moves |= dict.fromkeys(
                masks, (str(source.mask_folder), target.mask_folder or stem_of(target.name))
            )
        placed = (
            output.place(
                {root / name: root / to / _inside(name, start) for name, (start, to) in moves.items()}
            )
            if moves
            else []
        )
        names = {
            name: _inside(output.name_of(at), to)
            for (name, (_, to)), at in zip(moves.items(), placed, strict=True)
        }
        renamed_masks = {_inside(name, moves[name][0]): each for name, each in names.items() if name != path}
        changes[row] = _Change(ids.claim(old_ids[row]), names.get(path), renamed_masks)
    return changes


def _inside(path: str, folder: str) -> str:
    start = posixpath.join(folder, "")
    return path.removeprefix(start) if path.startswith(start) else posixpath.basename(path)


class _FreeIds:
    def __init__(self, taken: Iterable[Id]) -> None:
        self._taken = set(taken)
        self._numbers = count(max((each for each in self._taken if isinstance(each, int)), default=0) + 1)

    def claim(self, wanted: Id) -> Id:
        """The id itself if it is free, or else a new one of its type."""
        free = wanted
        while free in self._taken:
            free = next(self._numbers) if isinstance(wanted, int) else f"{wanted}_{next(self._numbers)}"
        self._taken.add(free)
        return free


def _without_leaving(document: _Document, file: AnnotationFile, correction: Correction | None) -> _Document:
    """With no correction, every picture leaves, which gives the frame of a new file."""
    rows = set(correction.staying(file.rows.values())) if correction else set()
    kept = document | {"images": [image for image in document["images"] if file.rows[image["id"]] in rows]}
    if file.has_annotations:
        kept["annotations"] = [
            each for each in document["annotations"] if file.rows[each["image_id"]] in rows
        ]
    return kept


def _add(target: _Document, source: _Document, changes: Mapping[Id, _Change]) -> None:
    """Add the images that `changes` has new values for, with their annotations."""
    listed = {image["id"] for image in target["images"]}
    for image in source["images"]:
        if (change := changes.get(image["id"])) and change.id not in listed:
            target["images"].append(
                image | {"id": change.id, "file_name": change.file_name or image["file_name"]}
            )
    ids = _FreeIds(each["id"] for each in target.get("annotations") or () if "id" in each)
    theirs = {category["id"]: category for category in source.get("categories", ())}

    @cache
    def category_id(old: Id) -> Any:
        return _category_id(target, theirs[old])

    def with_category(item: _Document) -> _Document:
        return (
            item
            if item.get("category_id") is None
            else item | {"category_id": category_id(item["category_id"])}
        )

    for annotation in source.get("annotations") or ():
        if change := changes.get(annotation["image_id"]):
            moved: _Document = with_category(annotation) | {"image_id": change.id}
            if "id" in moved:
                moved["id"] = ids.claim(moved["id"])
            if moved.get("file_name") in change.masks:
                moved["file_name"] = change.masks[moved["file_name"]]
            if "segments_info" in moved:
                moved["segments_info"] = list(map(with_category, moved["segments_info"]))
            target["annotations"].append(moved)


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
        category | {"id": _FreeIds(each["id"] for each in ours).claim(category["id"])},
    ]
    return target["categories"][-1]["id"]
