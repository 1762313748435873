"""A folder with a subfolder for each partition. Each sample below it is a case."""

import posixpath
from contextlib import suppress

import polars as pl

from inspector.base.errors import InputError
from inspector.data.files import refuse_broken_names
from inspector.data.layouts.file_tree import checked_names, read_tree
from inspector.data.layouts.homes import (
    Home,
    files_in,
    homes_below_parts,
    homes_side_by_side,
    may_be_partition,
)
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.samples import is_recording_or_picture
from inspector.data.layouts.table_files import LIST_SUFFIXES
from inspector.data.names import PARTITION, names_partition, partition_word
from inspector.data.tables import columns


def _subfolders(source: DatasetSource) -> list[str]:
    return [path.name for path in source.subfolders if may_be_partition(path.name)]


def _has_usual_names(names: list[str]) -> bool:
    """Among many classes, one can be `train` or `valley`."""
    words = [name for name in names if partition_word(name)]
    return len(words) > 1 or 0 < len(names) <= 2 * sum(map(names_partition, names))


def _inner_folders(source: DatasetSource) -> dict[str, list[str]]:
    return {path.name: [each.name for each in source.at(path).subfolders] for path in source.subfolders}


def has_inner_partitions(source: DatasetSource) -> bool:
    """Whether some subfolder is divided into partitions."""
    return any(
        sum(map(names_partition, names)) > 1 and _has_usual_names(names)
        for names in _inner_folders(source).values()
    )


def _has_partition_column(source: DatasetSource) -> bool:
    """Whether the folder's one table says which partition each case is in."""
    with suppress(InputError):
        if len(source.tables) == 1:
            return bool(columns.usual_columns(source.at(source.tables[0]).table.cells.columns, PARTITION))
    return False


def has_lists_of_its_files(source: DatasetSource) -> bool:
    """Whether each partition has a folder of pictures or recordings, and any table beside them is a list."""
    if (
        source.picked
        or source.options.records
        or any(path.suffix not in LIST_SUFFIXES for path in source.tables)
    ):
        return False
    named = {partition_word(path.name) for path in source.tables} - {None}
    filled = (
        {name.partition("/")[0] for name in source.files if is_recording_or_picture(name)} if named else ()
    )
    return len(named) > 1 and named <= set(filled)


def _homes_below_parts(source: DatasetSource) -> list[Home]:
    if _has_usual_names(_subfolders(source)) or not has_inner_partitions(source):
        return []
    return homes_below_parts(_inner_folders(source), checked_names(source))


def _recognises(source: DatasetSource) -> bool:
    """Subfolders with no usual name are partitions only if the user says so."""
    names = _subfolders(source)
    if source.picked or _has_usual_names(names) or _homes_below_parts(source):
        return True
    if source.options.layout:
        return len(names) > 1
    is_renamed = any(old in names for old, _ in source.options.renames)
    return len(names) > 1 and is_renamed and not _has_partition_column(source)


def _read(source: DatasetSource) -> Listing:
    if source.picked:
        homes, frames = [], []
        for partition, names in source.picked.items():
            refuse_broken_names(source.path, names)
            homes.append(Home(partition, posixpath.commonpath(list(map(posixpath.dirname, names)))))
            frames.append(files_in(homes[-1:], names))
        return read_tree(source, homes, pl.concat(frames))[1]
    names = checked_names(source)
    homes = _homes_below_parts(source) or homes_side_by_side(_subfolders(source), names)
    return read_tree(source, homes, files_in(homes, names))[1]


LAYOUT = DatasetLayout("folders", _recognises, _read)
