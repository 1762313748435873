"""COCO: JSON files of pictures and annotations for each partition. They are detected by their content."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import polars as pl

from inspector.base.errors import refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import syntax_error
from inspector.base.words import quoted
from inspector.data.files import refuse_missing, stem_of, within
from inspector.data.inventory import FileRoles
from inspector.data.layouts.coco_writing import AnnotationFile, CocoDataset, Id, write_coco
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing, file_listing
from inspector.data.layouts.samples import names_companions
from inspector.data.names import UNSPLIT, names_partition, partition_in
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import warning

_HINT = "Correct the entry, or remove it."
_USUAL_NAME = re.compile(r"[^/]+/(?<!annotations/)_annotations\.coco\.json|annotations/instances_(.+)\.json")
_IMAGES = re.compile(rb'"images"\s*:\s*\[\s*(\{[^{}]*"file_name"|\])')
_MAX_JSON_FILES = 40  # A folder with more has one for each picture.
_MAX_FOLDERS = 20


class _Image(msgspec.Struct):
    id: Id
    file_name: str


class _Segment(msgspec.Struct):
    category_id: Id


class _Annotation(msgspec.Struct):
    image_id: Id
    id: Id | None = None
    category_id: Id | None = None
    file_name: str | None = None  # A panoptic annotation is a picture and its segments.
    segments_info: list[_Segment] = []


class _Category(msgspec.Struct):
    id: Id
    name: str


class _Contents(msgspec.Struct):
    """The part of an annotation file that is checked."""

    images: list[_Image]
    annotations: list[_Annotation] | None = None
    categories: list[_Category] = []


def annotation_files(source: DatasetSource) -> dict[str, str]:
    """The partition of each annotation file, by its path from the folder. Files of instances come first."""
    if not source.is_folder:
        return {}
    named = [path for path in source.subfolders if names_partition(path.name) or names_companions(path.name)]
    inner = (each for path in named[:_MAX_FOLDERS] for each in source.at(path).subfolders[:_MAX_FOLDERS])
    folders = [source.path, *named, *(path for path in inner if names_companions(path.name))]
    paths = {path for folder in source.subfolders if (path := folder / "_annotations.coco.json").is_file()}
    for folder in folders:
        found = list(folder.glob("*.json"))
        paths.update(found if len(found) <= _MAX_JSON_FILES else folder.glob("*annotation*.json"))
    names = sorted(map(source.name_of, paths), key=lambda name: ("instances" not in name, name))
    kinds = {name: name.replace(_partition_of(name), "") for name in names if not source.is_ignored(name)}
    # A damaged file is known by the name of its counterpart in another partition.
    found_kinds = {kind for name, kind in kinds.items() if _is_coco(source.path, name)}
    names = [name for name, kind in kinds.items() if kind in found_kinds]
    partitions = {name: _partition_of(name) for name in names}
    if not any(map(names_partition, partitions.values())):
        in_folders = {
            name: name.partition("/")[0] for name in names if name.endswith("/_annotations.coco.json")
        }
        if len(in_folders) > 1:
            return in_folders
        # One folder further down, the data set is that folder.
        return {
            name: UNSPLIT for name in names if "/" not in name or names_companions(name.partition("/")[0])
        }
    return {name: partition for name, partition in partitions.items() if partition}


def _is_coco(root: Path, name: str) -> bool:
    if not (root / name).is_file() or posixpath.basename(name).startswith("."):
        return False
    if _USUAL_NAME.fullmatch(name):
        return True
    with (root / name).open("rb") as stream:
        if not re.match(rb"[\xef\xbb\xbf\xfe\xff\s\0]*\{", stream.read(100)):
            return False
    data = read_bytes(root / name).replace(b"\0", b"")  # UTF-16 has zeros between the letters.
    found = _IMAGES.search(data)
    return found is not None and (found[1] != b"]" or b'"categories"' in data or b'"annotations"' in data)


def _partition_of(name: str) -> str:
    """`val2017` for `captions_val2017.json`. `test-dev2017` is a part of `test2017`."""
    *folders, file = stem_of(name).split("/")
    if usual := _USUAL_NAME.fullmatch(name):
        return usual[1] or folders[0]
    if folder := next(filter(names_partition, folders), None):
        return folder
    if joined := re.search(r"(?i)train[-_]?val\d*", file):
        return joined[0]
    word = partition_in(file)
    return word + re.sub(r"(?s)^(?:-dev)?(\d*).*", r"\1", file.partition(word)[2]) if word else ""


def _read(source: DatasetSource) -> Listing:
    root, present = source.path, set(source.files)
    partitions = annotation_files(source)
    if not partitions:
        hint = 'It needs JSON files with the key "images", such as annotations/instances_train.json.'
        raise refusal(root, "The folder holds no COCO annotation file.", hint)
    # A case is a picture in a partition, however many files describe it.
    rows: dict[tuple[str, str, int], int] = {}
    classes: dict[int, set[str]] = {}
    masks: dict[int, list[str]] = {}
    files, origins, folders, missing = [], [], dict[str, str](), dict[Path, list[tuple[str, str]]]()
    for name, partition in partitions.items():
        source.progress(f"Reading {name}", None)
        file = open_source(root / name)
        contents = _checked(file)
        origins.append(source.origin_of(file))
        if partition not in folders:
            folders[partition] = _picture_folder(name, partition, contents.images, source.files, present)
        repeats, by_id = Counter[str](), {}
        for at, image in enumerate(contents.images):
            path = _path_of(folders[partition], image.file_name, present)
            repeats[path] += 1
            by_id[image.id] = rows.setdefault((partition, path, repeats[path]), len(rows))
            if path not in present:
                missing.setdefault(file.path, []).append((f"images[{at}]", path))
        mask_folder = _mask_folder(name, contents, present)
        _note_annotations(contents, by_id, classes, masks, mask_folder, present)
        files.append(AnnotationFile(name, partition, by_id, contents.annotations is not None, mask_folder))

    labels = (", ".join(sorted(classes.get(row, ()))) or None for row in range(len(rows)))
    cells = pl.DataFrame(
        [(path, partition, label) for (partition, path, _), label in zip(rows, labels, strict=True)],
        dict.fromkeys(("id", "partition", "classes"), pl.String),
        orient="row",
    )
    notes = []
    if has_pictures := not present.isdisjoint(cells["id"]):
        for file_path, names in missing.items():
            refuse_missing(file_path, names)
        cells = cells.with_columns(path="id")
    else:
        notes.append(warning("None of the pictures is in the folder, so only the annotations are read."))
    dataset = CocoDataset(root, files, folders, cells["id"].to_list(), masks, has_pictures)
    return replace(
        file_listing(root, cells, origins, notes),
        write=partial(write_coco, dataset),
        has_row_order=True,
        roles=FileRoles(
            companions=[name for each in masks.values() for name in each], index=list(partitions)
        ),
        companions=masks,
    )


def _checked(file: InputFile) -> _Contents:
    try:
        contents = msgspec.json.decode(file.json, type=_Contents)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $.")
        raise refusal(file.path, f"The file is not a COCO annotation file: {cause}.", _HINT, place) from error
    except msgspec.DecodeError as error:
        raise syntax_error(file.json, file.path, error) from error
    images: set[Id | None] = set()
    for at, image in enumerate(contents.images):
        if image.id in images:
            cause = f"The id {quoted(str(image.id))} is given twice, so its annotations fit two pictures."
            raise refusal(file.path, cause, _HINT, f"images[{at}]")
        images.add(image.id)
    categories = {None, *(category.id for category in contents.categories)}
    for at, annotation in enumerate(contents.annotations or ()):
        references = [("image_id", annotation.image_id, images)]
        references += [("category_id", each, categories) for each in _categories_of(annotation)]
        for key, value, known in references:
            if value not in known:
                cause = f"Its {key}, {quoted(str(value))}, is not in the file."
                raise refusal(file.path, cause, _HINT, f"annotations[{at}]")
    return contents


def _categories_of(annotation: _Annotation) -> list[Id]:
    own = [] if annotation.category_id is None else [annotation.category_id]
    return own + [segment.category_id for segment in annotation.segments_info]


def _path_of(folder: str, file_name: str, present: set[str]) -> str:
    literal = posixpath.join(folder, file_name)
    return literal if literal in present else within(folder, file_name) or file_name


def _picture_folder(
    name: str, partition: str, images: Sequence[_Image], files: Sequence[str], present: set[str]
) -> str:
    """The place that holds most of the pictures. The usual ones come first."""
    own, word = posixpath.dirname(name), re.sub(r"\d+$", "", partition)
    places = [partition, f"images/{partition}", f"{partition}/images", word, "images", ""]
    if word != UNSPLIT:
        places.insert(3 if names_partition(own) else len(places), own)
    for image in images[:1]:
        ending = f"/{within(image.file_name)}"
        others = (path.removesuffix(ending) for path in files if path.endswith(ending))
        places += sorted(others, key=lambda place: (word not in place, names_companions(place)))
    return max(
        places,
        key=lambda place: sum(_path_of(place, each.file_name, present) in present for each in images[:200]),
    )


def _mask_folder(name: str, contents: _Contents, present: set[str]) -> str | None:
    """Panoptic pictures lie in a folder that is named after the annotation file."""
    masks = [each.file_name for each in (contents.annotations or ())[:20] if each.file_name]
    places = stem_of(name), posixpath.basename(stem_of(name))
    return next((place for place in places if any(within(place, mask) in present for mask in masks)), None)


def _note_annotations(
    contents: _Contents,
    rows: dict[Id, int],
    classes: dict[int, set[str]],
    masks: dict[int, list[str]],
    mask_folder: str | None,
    present: set[str],
) -> None:
    """Add each case's classes and panoptic pictures."""
    names = {category.id: category.name for category in contents.categories}
    for annotation in contents.annotations or ():
        row = rows[annotation.image_id]
        classes.setdefault(row, set()).update(names[each] for each in _categories_of(annotation))
        if (
            mask_folder
            and annotation.file_name
            and (mask := within(mask_folder, annotation.file_name)) in present
        ):
            masks.setdefault(row, []).append(str(mask))


LAYOUT = DatasetLayout("coco", lambda source: bool(annotation_files(source)), _read, is_marked=True)
