"""Write a YOLO data set with pictures moved or excluded: its folders, its lists and its data.yaml."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from inspector.base.errors import refusal
from inspector.base.words import listed, quoted
from inspector.data.files import stem_of, within
from inspector.data.inventory import MissingPath
from inspector.data.layouts.output import Correction, DatasetOutput, folder_name
from inspector.data.names import Rank, names_partition, rank_of
from inspector.data.tables.input_file import InputFile

PARTITION_KEYS = ("train", "val", "valid", "validation", "test")
_LABEL_FOLDERS = ("labels", "masks", "annotations", "labelTxt")
_KEY_OF_RANK = {Rank.TRAINING: "train", Rank.VALIDATION: "val", Rank.TEST: "test"}


@dataclass(frozen=True)
class YoloPicture:
    path: str
    partition: str
    holder: str  # the folder or the list file that puts it in its partition
    line: int | None = None  # in that list file


@dataclass(frozen=True, eq=False)
class YoloSettings:
    """A data.yaml. `holders` has what each of its keys names, by the path from the data set's folder."""

    file: InputFile
    values: dict[str, Any]
    holders: dict[str, list[str]]
    missing: list[MissingPath]


@dataclass(frozen=True, eq=False)
class YoloDataset:
    """Paths are from `root`, and may lead out of it."""

    root: Path
    settings: YoloSettings | None
    holders: Mapping[str, list[str]]  # by partition
    lists: Mapping[str, InputFile]  # those of the holders that are files
    pictures: Sequence[YoloPicture]
    label_files: Mapping[str, list[str]]
    classes: Sequence[str]  # for a new data.yaml

    @cached_property
    def first_pictures(self) -> dict[str, str]:
        return {picture.holder: picture.path for picture in reversed(self.pictures)}


def label_stems(picture: str) -> list[str]:
    """Where a picture's label files can be, without their extension. Ultralytics looks in the first place."""
    stem = stem_of(picture)
    before, found, after = f"/{stem}".rpartition("/images/")
    return [*(f"{before}/{folder}/{after}"[1:] for folder in _LABEL_FOLDERS if found), stem]


def write_yolo(source: YoloDataset, correction: Correction, output: DatasetOutput) -> None:
    """Files that data.yaml names outside its folder are copied in, so that the result stands alone."""
    dataset = _with_all_inside(source, output)
    root, pictures = dataset.root, dataset.pictures
    holders = {
        name: dataset.holders.get(name) or [_new_holder(dataset, name)]
        for name in correction.partitions(dataset.holders)
    }
    targets = {row: holders[after][0] for row in correction.leaving if (after := correction.after[row])}
    # From one list to another only the line moves.
    relisted = {
        row for row, holder in targets.items() if pictures[row].line is not None and _is_list(dataset, holder)
    }
    used = {pictures[row].path for row in (*correction.staying(range(len(pictures))), *relisted)}
    for picture in (pictures[row] for row in correction.leaving):
        if picture.line is None and picture.path in used:
            cause = f"{quoted(picture.path)} is to leave its folder, which another partition uses too."
            raise refusal(root, cause, "Give each partition a folder or a list of its own, and import again.")
    used |= {name for path in used for name in dataset.label_files[path]}
    gone = {pictures[row].path for row in correction.leaving}
    output.drop(
        root / name for path in gone for name in (path, *dataset.label_files[path]) if name not in used
    )
    added: dict[str, list[str]] = {}
    for row, holder in targets.items():
        path = pictures[row].path if row in relisted else _move(dataset, pictures[row], holder, output)
        added.setdefault(holder, []).append(path)
    kept = {holder for each in holders.values() for holder in each}
    output.drop(root / holder for holder in dataset.lists if holder not in kept)
    for holder in kept:
        if _is_list(dataset, holder):
            _write_list(dataset, holder, correction, added.get(holder, ()), output)
        else:
            output.keep_folder(root / holder)
    _write_settings(dataset, holders, correction.is_new_split, output)


def _with_all_inside(dataset: YoloDataset, output: DatasetOutput) -> YoloDataset:
    def inside(name: str) -> str:
        return name if within(name) else re.sub(r"^(\.\./|[A-Za-z]:/|/)+", "external/", name)

    def each_inside(groups: Mapping[str, list[str]]) -> dict[str, list[str]]:
        return {inside(key): list(map(inside, names)) for key, names in groups.items()}

    files = {name for path, labels in dataset.label_files.items() for name in (path, *labels)}
    if outside := sorted(name for name in {*files, *dataset.lists} if inside(name) != name):
        output.notes.append('The files that lay outside the data set\'s folder are now in "external".')
    for name in outside:
        output.adopt(inside(name), name)
    return replace(
        dataset,
        settings=dataset.settings
        and replace(dataset.settings, holders=each_inside(dataset.settings.holders)),
        holders=each_inside(dataset.holders),
        lists={inside(name): file for name, file in dataset.lists.items()},
        pictures=[
            replace(each, path=inside(each.path), holder=inside(each.holder)) for each in dataset.pictures
        ]
        if outside
        else dataset.pictures,
        label_files=each_inside(dataset.label_files) if outside else dataset.label_files,
    )


def _is_list(dataset: YoloDataset, holder: str) -> bool:
    return holder in dataset.lists or holder.endswith(".txt")


def _new_holder(dataset: YoloDataset, partition: str) -> str:
    """It has the form that the source's first partition has."""
    old, (holder, *_) = next(iter(dataset.holders.items()))
    name, steps = folder_name(partition, "partition", dataset.root), holder.split("/")
    if holder in dataset.lists:
        return posixpath.join(posixpath.dirname(holder), f"{name}.txt")
    return "/".join(name if step == old else step for step in steps) if old in steps else f"images/{name}"


def _move(dataset: YoloDataset, picture: YoloPicture, holder: str, output: DatasetOutput) -> str:
    root, first = dataset.root, dataset.first_pictures.get(holder, f"{holder}/x")
    if _is_list(dataset, holder):
        home = posixpath.dirname(dataset.first_pictures.get(holder, "images/x"))
    else:
        home = f"{holder}/images" if first.startswith(f"{holder}/images/") else holder
    inside = posixpath.basename(picture.path)
    if picture.line is None:
        inside = posixpath.relpath(picture.path, picture.holder).removeprefix("images/")
    new = posixpath.join(home, inside)
    old_stems, new_stems = label_stems(picture.path), label_stems(new)
    # A label beside its picture goes to `labels` if the new place has such a folder.
    stems = dict(zip(old_stems, new_stems, strict=False))
    files = {root / picture.path: root / new}
    for name in dataset.label_files[picture.path]:
        files[root / name] = root / (
            stems.get(stem_of(name), stem_of(new)) + name.removeprefix(stem_of(name))
        )
    return output.name_of(output.place(files, [root / f"{new_stems[0]}.txt"])[0])


def _write_list(
    dataset: YoloDataset, holder: str, correction: Correction, added: Sequence[str], output: DatasetOutput
) -> None:
    """A line that led to another folder now leads into the new one."""
    folder, file = posixpath.dirname(holder), dataset.lists.get(holder)
    old = file.text.splitlines() if file else []
    lines = dict(enumerate(old))
    for row, picture in enumerate(dataset.pictures):
        if picture.holder == holder and picture.line is not None:
            text = old[picture.line].strip()
            if correction.after[row] != correction.before[row]:
                lines.pop(picture.line, None)
            elif picture.line in lines and picture.path not in (within(folder, text), within(text)):
                lines[picture.line] = f"./{posixpath.relpath(picture.path, folder or '.')}"
    new = [*lines.values(), *(f"./{posixpath.relpath(path, folder or '.')}" for path in added)]
    if file and new == old:
        return
    names = [name for name, holders in dataset.holders.items() if holder in holders]
    if len(names) > 1 and (added or len(lines) < len(old)):
        cause = f"The list serves {listed(names)}, so it cannot change for one of them."
        raise refusal(
            dataset.root / holder, cause, "Give each partition a list of its own, and import again."
        )
    text = "".join(f"{line}\n" for line in new)
    output.write(dataset.root / holder, file.stored(text) if file else text.encode())


def _write_settings(
    dataset: YoloDataset, holders: Mapping[str, list[str]], is_new_split: bool, output: DatasetOutput
) -> None:
    """A path that leads to the old folder would have training go on with the leaks."""
    settings = dataset.settings
    values = settings.values if settings else {"names": list(dataset.classes)}
    if is_new_split:
        usual = [name for name in holders if names_partition(name) and not name.startswith("fold")]
        keyed = {_KEY_OF_RANK[rank_of(name)]: holders[name] for name in reversed(usual)}
        # Ultralytics wants the key val, and takes the test set if it is empty.
        named = {
            key: keyed.get(key, [])
            for key in _KEY_OF_RANK.values()
            if key in keyed or (keyed and key == "val")
        }
        values = {key: value for key, value in values.items() if key not in PARTITION_KEYS}
    elif settings is None or _is_local(settings):
        return
    else:
        named = settings.holders
    values = {key: value for key, value in values.items() if key not in ("path", "download")}
    values |= {key: paths if len(paths) > 1 else next(iter(paths), None) for key, paths in named.items()}
    path = settings.file.path if settings else dataset.root / "data.yaml"
    output.write(path, yaml.safe_dump(values, sort_keys=False, allow_unicode=True).encode())
    output.notes.append(f"{quoted(path.name)} names the folders beside it.")


def _is_local(settings: YoloSettings) -> bool:
    """Roboflow's paths start one folder too high, which Ultralytics forgives."""
    values = settings.values
    is_local = str(values.get("path") or ".") in (".", "./")
    for key, holders in settings.holders.items():
        entries = values[key] if isinstance(values[key], list) else [values[key]]
        is_local &= set(holders) <= {within(str(entry).removeprefix("../")) for entry in entries}
    return is_local
