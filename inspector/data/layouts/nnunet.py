"""nnU-Net and the Medical Segmentation Decathlon: `imagesTr`, `labelsTr`, `imagesTs` and a `dataset.json`."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from inspector.base.errors import refusal
from inspector.data.layouts.file_tree import FileTree, checked_names, read_tree
from inspector.data.layouts.homes import Home, files_in
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.tables.input_file import InputFile, open_source

_FOLDER = re.compile(r"(images|labels)([A-Z]\w*)")
_ENDINGS = {"train": "Tr", "test": "Ts"}
_CHANNEL = re.compile(r"_\d{4}(?=\.[\w.]+$)")
_DESCRIPTION = "dataset.json"
_KEYS = {"train": ("training", "numTraining"), "test": ("test", "numTest")}


@dataclass(frozen=True)
class _Home(Home):
    def for_partition(self, name: str) -> Home:
        return _Home(name, self.part + _ENDINGS.get(name, name.capitalize()), self.part)


def _read(source: DatasetSource) -> Listing:
    partitions = {ending: name for name, ending in _ENDINGS.items()}
    matches = filter(None, (_FOLDER.fullmatch(path.name) for path in source.subfolders))
    homes: list[Home] = [
        _Home(partitions.get(each[2], each[2].lower()), each[0], each[1]) for each in matches
    ]
    files = files_in(homes, checked_names(source))
    tree, listing = read_tree(
        source, homes, files, r"\d{4}" if _has_channels(files["inner"].to_list()) else None
    )
    if _DESCRIPTION not in source.files:
        return listing
    file = open_source(source.path / _DESCRIPTION)
    try:
        values = json.loads(file.text)
    except (ValueError, RecursionError) as error:
        raise refusal(file.path, f"The file is not valid JSON: {error}.", "Correct it.") from error
    # With these keys it lists the cases in a way of its own, which the folders do not show.
    if not isinstance(values, dict) or values.get("validation") or values.get("dataset"):
        return listing
    roles = replace(listing.roles, index=[*listing.roles.index, _DESCRIPTION])
    return replace(listing, roles=roles, write=partial(_write, tree, file, values))


def _has_channels(paths: Sequence[str]) -> bool:
    """Whether `a_0001.nii.gz` is the second channel of the case `a`, and not a case of its own."""
    images, labels = (
        {path[7:] for path in paths if path.startswith(part)} for part in ("images/", "labels/")
    )
    firsts = {_CHANNEL.sub("_0000", name) for name in images}
    return all(map(_CHANNEL.search, images)) and firsts <= images and images.isdisjoint(labels)


def _write(
    tree: FileTree, file: InputFile, values: Mapping[str, Any], correction: Correction, output: DatasetOutput
) -> None:
    moves, corrected = tree.write(correction, output), dict(values)
    for partition, (list_key, count_key) in _KEYS.items():
        if partition not in correction.touched:
            continue
        rows = correction.members(partition)
        if count_key in values:
            corrected[count_key] = len(rows)
        if isinstance(values.get(list_key), list):
            files = [[moves.get(row, {}).get(name, name) for name in tree.samples.files(row)] for row in rows]
            corrected[list_key] = _entries(values[list_key], files, partition == "train")
    if corrected != values:
        output.write(file.path, file.stored(json.dumps(corrected, indent=4, ensure_ascii=False) + "\n"))


def _entries(old: list[Any], cases: Sequence[list[str]], has_labels: bool) -> list[Any]:
    """The old entries of the cases that stay, in their order, and then entries for the new ones."""
    has_channels = _has_channels([re.sub(r"(?<=^\w{6})\w*", "", name) for files in cases for name in files])
    by_name = {_CHANNEL.sub("", files[0]) if has_channels else files[0]: files for files in cases}
    entries = []
    for entry in old:
        name = posixpath.normpath(str(entry.get("image") if isinstance(entry, dict) else entry))
        if by_name.pop(name, None) or by_name.pop(_CHANNEL.sub("", name), None):
            entries.append(entry)
    new = ({"image": f"./{name}", "label": f"./{files[-1]}"} for name, files in by_name.items())
    return [*entries, *(entry if has_labels else entry["image"] for entry in new)]


def _recognises(source: DatasetSource) -> bool:
    return any(path.name in ("imagesTr", "imagesFold_0") for path in source.subfolders)


LAYOUT = DatasetLayout("nnunet", _recognises, _read, is_marked=True)
