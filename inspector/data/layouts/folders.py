"""A folder with one subfolder for each partition. Each file below it is a case."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from inspector.base.errors import InputError, refusal
from inspector.base.words import quoted, shown
from inspector.data.files import some_of, stem_of, within
from inspector.data.inventory import FileRoles
from inspector.data.layouts.listing import (
    DatasetLayout,
    DatasetSource,
    Listing,
    case_table_hints,
    file_listing,
    names_origin,
    short_digest,
)
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.media import is_picture_name
from inspector.data.names import PARTITION, PATH, names_partition
from inspector.data.options import CaseOptions
from inspector.data.tables import columns, read_table
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import Note, TextTable, warning

_NO_PARTITION = re.compile(
    r"(?i)(images?|imgs?|jpegimages|labels?|masks?|annotations?|audio|wavs?|data|meta(data)?|scripts?|src|docs?"
    r"|runs|logs|models?|weights|cache)$"
)
_LABEL_FILE = re.compile(r"(?i)\.(txt|xml|json)$")
# A table with a row for each file beside it, as Hugging Face and Roboflow write one.
_INDEX = re.compile(r"[^/]+/(metadata\.(csv|jsonl|parquet)|_(classes|annotations)\.csv)$")


@dataclass(frozen=True, eq=False)
class _Tree:
    """Paths are from `root`. `homes` has the folder of each partition."""

    root: Path
    options: CaseOptions
    paths: Sequence[str]
    homes: Mapping[str, str]
    label_files: Mapping[str, list[str]]  # by the stem that they share with a picture
    indexes: Mapping[str, str]  # by partition


def partition_folders(source: DatasetSource) -> list[Path]:
    return [path for path in source.subfolders if not _NO_PARTITION.match(path.name)]


def _recognises(source: DatasetSource) -> bool:
    """Subfolders with no usual name are the last resort: a table may tell better, or they hold splits."""
    folders = partition_folders(source)
    if source.picked or source.options.layout or any(names_partition(path.name) for path in folders):
        return bool(source.picked) or len(folders) > 1
    if len(source.tables) == 1:
        with suppress(InputError):
            if columns.usual_columns(source.at(source.tables[0]).table.cells.columns, PARTITION):
                return False
    inner = ([path.name for path in source.at(folder).subfolders] for folder in folders)
    return len(folders) > 1 and not any(sum(map(names_partition, names)) > 1 for names in inner)


def _read(source: DatasetSource) -> Listing:
    """A case's id is its path within the folder, since names repeat from one subfolder to the next."""
    root, (members, notes) = source.path, _members(source)
    stems = {stem_of(name) for names in members.values() for name in names if is_picture_name(name)}
    label_files: dict[str, list[str]] = {}
    indexes, rows = {}, []
    for partition, names in members.items():
        for name in names:
            if _LABEL_FILE.search(name) and stem_of(name) in stems:
                label_files.setdefault(stem_of(name), []).append(name)
            elif _INDEX.match(name):
                indexes[partition] = name
            else:
                rows.append((name, partition))
    rows.sort()
    paths, beside = (
        [name for name, _ in rows],
        sorted(name for names in label_files.values() for name in names),
    )
    origins = [names_origin(root, paths)]
    if described := [*beside, *indexes.values()]:
        notes.append(Note(f"No cases, but they follow theirs: {some_of(described, 'label file')}."))
        origins += [open_source(root / name).origin for name in indexes.values()]
    cells = pl.DataFrame(rows, dict.fromkeys(("id", "partition"), pl.String), orient="row").with_columns(
        path="id"
    )
    steps = cells["id"].str.split("/")
    has_classes = not source.picked and (steps.list.len() > 2).all()
    if has_classes:
        cells = cells.with_columns(label=steps.list.get(1))
    if label_files:
        digests = [_digest(root, label_files.get(stem_of(name), [])) for name in paths]
        cells = cells.with_columns(annotation_digest=pl.Series(digests, dtype=pl.String))
    homes = {
        partition: _common_folder(names) if source.picked else partition
        for partition, names in members.items()
    }
    tree = _Tree(root, source.options.reading, paths, homes, label_files, indexes)
    listing = file_listing(root, cells, origins, notes)
    roles = FileRoles(companions=beside, index=list(indexes.values()), homes=list(homes.values()))
    return replace(
        listing, write=partial(_write, tree), editable=["label"] if has_classes else [], roles=roles
    )


def _members(source: DatasetSource) -> tuple[dict[str, list[str]], list[Note]]:
    if source.picked:
        return source.picked, []
    folders = partition_folders(source)
    members: dict[str, list[str]] = {path.name: [] for path in folders}
    for name in source.files:
        partition, slash, _ = name.partition("/")
        if slash and partition in members:
            members[partition].append(name)
    notes = [
        warning(f"The subfolder {shown(name)} holds no file.") for name, names in members.items() if not names
    ]
    return members, notes


def _digest(root: Path, names: Sequence[str]) -> str | None:
    return short_digest(b"\0".join((root / name).read_bytes() for name in names)) if names else None


def _common_folder(names: Sequence[str]) -> str:
    return posixpath.commonpath([posixpath.dirname(name) for name in names])


def _write(tree: _Tree, correction: Correction, output: DatasetOutput) -> None:
    root, rows = tree.root, sorted({*correction.leaving, *correction.edits})
    if rows and len(set(tree.homes.values())) < len(tree.homes):
        moved = [row for row in correction.leaving if correction.after[row] is not None]
        if moved:
            cause = f"Its partitions share a folder, so {quoted(tree.paths[moved[0]])} has nowhere to move."
            raise refusal(root, cause, "Repair by excluding cases, or give each partition a folder.")
    files = {row: [tree.paths[row], *tree.label_files.get(stem_of(tree.paths[row]), ())] for row in rows}
    used = {stem_of(path) for row, path in enumerate(tree.paths) if row not in files}
    output.drop(
        root / name for row in rows for name in files[row][: 1 if stem_of(files[row][0]) in used else None]
    )
    placed = {}
    for row in rows:
        if (partition := correction.after[row]) is not None:
            steps = (root / files[row][0]).parent.relative_to(root / tree.homes[correction.before[row]]).parts
            if row in correction.edits:
                steps = (_class_folder(root, correction.edits[row]["label"]), *steps[1:])
            folder = root.joinpath(tree.homes[partition], *steps)
            placed[row] = output.place({root / name: folder / Path(name).name for name in files[row]})
    for home in tree.homes.values():
        output.keep_folder(root / home)
    if rows and tree.indexes:
        _write_indexes(tree, correction, {tree.paths[row]: row for row in rows}, placed, output)
    _note_lost_classes(tree, correction, placed, output)


def _class_folder(root: Path, label: str) -> str:
    if not label.strip() or re.search(r"^\.|[/\\\0]", label):
        raise refusal(
            root, f"The label {quoted(label)} cannot be the name of a folder.", "Give the case another."
        )
    return label


def _note_lost_classes(
    tree: _Tree, correction: Correction, placed: Mapping[int, Path], output: DatasetOutput
) -> None:
    """Loaders number the classes by the folders that they find, so one folder less shifts the labels."""
    before = {"/".join(path.split("/")[:2]) for path in tree.paths if path.count("/") > 1}
    changed = {*correction.leaving, *correction.edits}
    now = [path for row, path in enumerate(tree.paths) if row not in changed]
    now += [path.relative_to(tree.root).as_posix() for path in placed.values()]
    if lost := sorted(before - {"/".join(path.split("/")[:2]) for path in now}):
        output.notes.append(
            f"No case is left in {some_of(lost, 'folder')}. Check how your loader numbers classes."
        )


def _write_indexes(
    tree: _Tree,
    correction: Correction,
    changed: Mapping[str, int],
    placed: Mapping[int, Path],
    output: DatasetOutput,
) -> None:
    """Each row of a table such as metadata.csv goes where its file goes."""
    tables = {partition: _index(tree, name) for partition, name in tree.indexes.items()}
    taken: dict[tuple[str, str], TakenRows] = {}  # by the partition that the rows leave, and that they join
    for partition, (file, table, column) in tables.items():
        targets: dict[str, list[int]] = {name: [] for name in tables}
        edits = {}
        for at, name in enumerate(table.column(column).fill_null("")):
            row = changed.get(within(tree.homes[partition], name) or "")
            if (target := partition if row is None else correction.after[row]) in targets:
                targets[target].append(at)
                if row is not None:
                    edits[at] = {column: placed[row].relative_to(tree.root / tree.homes[target]).as_posix()}
        taken |= {
            (partition, target): TakenRows(table, file, rows, edits) for target, rows in targets.items()
        }
    for partition, (file, _, _) in tables.items():
        added = (taken[other, partition] for other in tables if other != partition)
        output.write(file.path, rewritten(taken[partition, partition], added))


def _index(tree: _Tree, name: str) -> tuple[InputFile, TextTable, str]:
    file = open_source(tree.root / name, tree.options.encoding)
    table = read_table(file, case_table_hints(CaseOptions(header=True)))
    if (column := columns.only_usual_column(table.cells.columns, PATH)) is None:
        raise refusal(
            file.path, "No column names the files, so its rows cannot follow them.", "Name it file_name."
        )
    return file, table, column


LAYOUT = DatasetLayout("folders", _recognises, _read)
