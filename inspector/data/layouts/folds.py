"""Several splits of one data set: a list in one JSON file (nnU-Net), or a file or a folder for each."""

import glob
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from inspector.base.errors import InputError, refusal
from inspector.base.jsonfile import object_members, starts_with, syntax_error
from inspector.base.spelling import option
from inspector.base.words import counted, shown
from inspector.data.inventory import SourceFiles
from inspector.data.layouts import (
    folders,
    id_columns,
    json_lists,
    lists,
    partition_tables,
    record_files,
    single_table,
    yolo,
)
from inspector.data.layouts.json_lists import JsonLists, object_text, read_lists, write_json
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import PARTITION, names_partition, partition_word
from inspector.data.tables import columns
from inspector.data.tables.input_file import storable, unpacked_name
from inspector.data.tables.records import is_json_lines
from inspector.data.tables.rewrite import Json

_NUMBERED = re.compile(r"(?i)(.*(?:fold|split|cv)\D*?)(\d+)")
_OF_A_FOLDER = yolo.LAYOUT, record_files.LAYOUT, lists.LAYOUT, partition_tables.LAYOUT, folders.LAYOUT
_MAX_LISTED = 20


def _objects(source: DatasetSource) -> list[tuple[str, Json]]:
    """The folds of a JSON file, each with its key. In a list they have none."""
    if source.is_folder or not source.file.is_json or is_json_lines(source.file):
        return []
    items: list[tuple[str, Json]] = list(source.json_members or ())
    if source.json_members is None and source.file.starts_like(r"\[\s*\{"):
        try:
            items = [("", raw) for raw in msgspec.json.decode(source.file.json, type=list[msgspec.Raw])]
        except msgspec.DecodeError as error:
            raise syntax_error(source.file.json, source.path, error) from error
    return items if all(_is_split(raw, source.path) for _, raw in items) else []


def _is_split(raw: Json, file: Path) -> bool:
    members = object_members(bytes(raw), file) if starts_with(raw, b"{") else []
    return sum(names_partition(name) and starts_with(value, b"[") for name, value in members) > 1


def _parts(source: DatasetSource) -> list[tuple[DatasetSource, DatasetLayout]]:
    """The numbered files or folders that are each a whole split. Those that are only partitions are not."""
    numbered = {}
    for path in source.entries if not source.picked else ():
        if (found := _NUMBERED.fullmatch(unpacked_name(path).stem)) and (
            path.is_dir() or source.is_table(path)
        ):
            numbered[found[1], int(found[2])] = source.at(path)
    if len(numbered) < 2 or len({start for start, _ in numbered}) > 1:
        return []
    parts = []
    for key in sorted(numbered):
        if (layout := _layout_of(numbered[key])) is None:
            return []
        parts.append((numbered[key], layout))
    return parts


def _layout_of(part: DatasetSource) -> DatasetLayout | None:
    if part.is_folder:
        names = [path.name for path in (*part.entries, *part.at(part.path / "images").entries)]
        is_split = sum(partition_word(name) is not None for name in names) > 1
        return next((each for each in _OF_A_FOLDER if is_split and each.recognises(part)), None)
    if part.json_members is not None:
        return json_lists.LAYOUT if _is_split(part.file.json, part.path) else None
    try:
        name = columns.only_usual_column(part.table.cells.columns, PARTITION)
    except InputError:  # then the layout that reads it says what is wrong
        return None
    if id_columns.LAYOUT.recognises(part):
        return id_columns.LAYOUT
    return single_table.LAYOUT if name and part.table.column(name).n_unique() > 1 else None


def _folds(source: DatasetSource) -> list[str]:
    described = [shown(storable(part.path.name)) for part, _ in _parts(source)]
    for key, raw in _objects(source):
        members = object_members(bytes(raw), source.path)
        sizes = (
            f"{shown(name)} ({len(msgspec.json.decode(value, type=list[msgspec.Raw])):,})"
            for name, value in members
            if starts_with(value, b"[")
        )
        described.append(f"{shown(key)} {', '.join(sizes)}".strip())
    return described


def _read(source: DatasetSource) -> Listing:
    folds, fold = _folds(source), source.options.fold
    if not folds:
        raise refusal(source.path, "The data set has no folds.", f"Leave {option('layout')} out.")
    if fold is None and len(folds) == 1:
        fold = 0
    if fold is None or not 0 <= fold < len(folds):
        lines = "; ".join(f"{number}: {text}" for number, text in enumerate(folds[:_MAX_LISTED]))
        cause = f"The data set has {counted(len(folds), 'fold')}, each a split of its own. {lines}."
        raise refusal(source.path, cause, f"Choose one with {option('fold')}, from 0 to {len(folds) - 1}.")
    if source.is_folder:
        part, layout = _parts(source)[fold]
        listing, start = layout.read(part), f"{storable(part.path.name)}/" if part.is_folder else ""
        origins = tuple(replace(each, name=start + each.name) for each in listing.origins)
        # The other folds are data sets of their own.
        others = tuple(other.path.name for other, _ in _parts(source) if other.path != part.path)
        ignore = (*source.options.ignore, *map(glob.escape, others))
        files = SourceFiles(source.path, source.all_files, ignore, source.link_files)
        roles = listing.roles.under(part.path.name) if part.is_folder else listing.roles
        return replace(listing, origins=origins, files=files, roles=roles)
    listing, chosen = read_lists(source, object_members(bytes(_objects(source)[fold][1]), source.path))
    return replace(listing, write=partial(_write, source, fold, chosen))


def _write(
    source: DatasetSource, fold: int, chosen: JsonLists, correction: Correction, output: DatasetOutput
) -> None:
    if correction.is_empty:
        return
    objects = _objects(source)
    objects[fold] = objects[fold][0], chosen.corrected(correction)
    is_list = source.json_members is None
    write_json(
        source, b"[%b]" % b",".join(raw for _, raw in objects) if is_list else object_text(objects), output
    )


LAYOUT = DatasetLayout("folds", lambda source: bool(_objects(source) or _parts(source)), _read, folds=_folds)
