"""Pascal VOC: lists of image ids under ImageSets/Main, and each id's files in the other folders."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.data.files import refuse_missing, some_of, stem_of
from inspector.data.inventory import FileRoles
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    file_listing,
    left_out_note,
    short_digest,
)
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.media import is_picture_name
from inspector.data.names import union_parts
from inspector.data.tables.input_file import open_source
from inspector.data.tables.text_table import Note, warning

_SETS, _MAIN = "ImageSets", "ImageSets/Main"


def _read(source: DatasetSource) -> Listing:
    root, files = source.path, _files_by_id(source.files)
    lists = {
        path.stem: open_source(path, source.options.encoding) for path in sorted((root / _MAIN).glob("*.txt"))
    }
    # A class's list, such as cat_train, says of each picture whether it shows the class.
    by_class = [name for name in lists if any(name.endswith(f"_{other}") for other in lists)]
    ids = {
        name: [_id(line) for line in file.text.splitlines()]
        for name, file in lists.items()
        if name not in by_class
    }
    rows, notes = [], []
    for partition, names in ids.items():
        parts = union_parts(partition, ids)
        joined = {name for part in parts for name in ids[part]}
        own = [(number, name) for number, name in enumerate(names, 1) if name and name not in joined]
        if parts:
            rest = ", and a partition only for the ids that they lack" if own else ""
            notes.append(Note(f"{partition} is the union of {listed(parts)}{rest}."))
        pictures = {name: _file(files, name, "JPEGImages/") for _, name in own}
        missing = [(f"line {number}", f"JPEGImages/{name}.jpg") for number, name in own if not pictures[name]]
        refuse_missing(lists[partition].path, missing)
        rows += [
            (name, partition, pictures[name], *_annotation(root, _file(files, name, "Annotations/")))
            for _, name in own
        ]
        source.progress(f"Reading annotations: {len(rows):,}", None)
    schema = dict.fromkeys(("id", "partition", "path", "classes", "annotation_digest"), pl.String)
    cells = pl.DataFrame(rows, schema, orient="row")
    if by_class:
        notes.append(Note(f"No partitions: {some_of(by_class, 'list')} of one class."))
    if bare := cells.filter(pl.col("annotation_digest").is_null())["id"].to_list():
        notes.append(
            warning(f"No file in Annotations for {some_of(bare, 'picture')}: add it, unless it is withheld.")
        )
    used = {path for name in cells["id"] for path in files[name]}
    notes += left_out_note((name for name in source.files if not name.startswith(f"{_SETS}/")), used)
    listing = file_listing(root, cells, list(map(source.origin_of, lists.values())), notes)
    roles = FileRoles(companions=used, index=[name for name in source.files if name.startswith(f"{_SETS}/")])
    write = partial(_write, source, cells["id"].to_list(), list(ids))
    return replace(listing, write=write, has_row_order=True, roles=roles)


def _files_by_id(paths: Sequence[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for path in paths:
        folder, slash, name = path.partition("/")
        if slash and folder != _SETS:
            files.setdefault(stem_of(name), []).append(path)
    return files


def _file(files: Mapping[str, list[str]], name: str, folder: str) -> str | None:
    wanted = (path for path in files.get(name, ()) if path.lower().startswith(folder.lower()))
    return next((path for path in wanted if is_picture_name(path) or path.endswith(".xml")), None)


def _id(line: str) -> str:
    """Some lists have a number after the id, and an id can hold spaces."""
    return re.sub(r"\s+-?\d$", "", line.strip())


def _annotation(root: Path, name: str | None) -> tuple[str | None, str | None]:
    """The classes of a picture's objects, and a digest by which a later change shows."""
    if name is None:
        return None, None
    data = (root / name).read_bytes()
    try:
        classes = {(each.text or "").strip() for each in ElementTree.fromstring(data).iterfind("object/name")}
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise refusal(
            root / name, f"Is not valid XML: {error}.", "Correct it, or take its id off the list."
        ) from error
    return ", ".join(sorted(classes)) or None, short_digest(data)


def _write(
    source: DatasetSource,
    ids: Sequence[str],
    names: Sequence[str],
    correction: Correction,
    output: DatasetOutput,
) -> None:
    """Every family of lists follows: the main one, each class's, and those of other tasks."""
    now = {(name, after) for name, after in zip(ids, correction.after, strict=True) if after}
    gone = set(ids) - {name for name, _ in now}
    files = _files_by_id(source.files)
    output.drop(source.path / path for name in gone for path in files[name])
    families: dict[tuple[Path, str], dict[str, Path]] = {}
    for path in (
        source.path / name for name in source.files if name.startswith(f"{_SETS}/") and name.endswith(".txt")
    ):
        name = max(
            (name for name in names if f"_{path.stem}".endswith(f"_{name}")), key=len, default=path.stem
        )
        families.setdefault((path.parent, path.stem.removesuffix(name)), {})[name] = path
    for family in families.values():
        opened = {name: open_source(path, source.options.encoding) for name, path in family.items()}
        lines = {name: file.text.splitlines() for name, file in opened.items()}
        line_of = {(_id(line), name): line for name, each in lines.items() for line in each}
        for name, file in opened.items():
            parts = {name, *union_parts(name, names)}
            left = {ids[row] for row in correction.leaving if correction.before[row] in parts}
            left = {each for each in left if not any((each, part) in now for part in parts)}
            kept = [line for line in lines[name] if _id(line) not in left and _id(line) not in gone]
            there = set(map(_id, kept))
            for row in correction.leaving:
                if (
                    correction.after[row] in parts
                    and ids[row] not in there
                    and (line := line_of.get((ids[row], correction.before[row])))
                ):
                    kept.append(line)
                    there.add(ids[row])
            if kept != lines[name]:
                ending = "\r\n" if "\r\n" in file.text else "\n"
                output.write(file.path, file.stored("".join(line + ending for line in kept)))


LAYOUT = DatasetLayout("voc", lambda source: (source.path / _MAIN).is_dir(), _read, is_marked=True)
