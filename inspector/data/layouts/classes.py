"""A folder of files that has no partitions yet. Its subfolders, if it has any, are the classes."""

import posixpath
from dataclasses import replace

from inspector.base.holes import Answer
from inspector.data.files import is_inert
from inspector.data.layouts.file_tree import checked_names, read_tree
from inspector.data.layouts.folders import has_inner_partitions
from inspector.data.layouts.homes import Home, files_in, may_be_partition
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.samples import names_inputs
from inspector.data.names import UNSPLIT

_FEW_FILES = 20


def _recognises(source: DatasetSource) -> bool:
    if not source.is_folder or source.options.layout:
        return source.is_folder
    names = [name for name in source.files if not is_inert(name)]
    # A few tables side by side each hold many cases.
    tables = [name for name in names[:_FEW_FILES] if "/" not in name and source.is_table(source.path / name)]
    are_tables = len(names) <= _FEW_FILES and 2 * sum(not name.endswith(".txt") for name in tables) >= len(
        names
    )
    return len(names) > 1 and not are_tables and not has_inner_partitions(source)


def _read(source: DatasetSource) -> Listing:
    names = checked_names(source)
    # A script beside the classes is no case, unless the cases are scripts.
    data = [name for name in names if not is_inert(name)]
    # A folder such as `Dataset` may hold all the classes.
    common = posixpath.commonpath(list({posixpath.dirname(name) for name in data}) or [""])
    homes = [Home(UNSPLIT, common if "/" not in common and not names_inputs(common) else "")]
    _, listing = read_tree(source, homes, files_in(homes, data if 2 * len(data) > len(names) else names))
    if sum(may_be_partition(path.name) for path in source.subfolders) < 2:
        return listing
    return replace(
        listing, ways_to_divide=(Answer("The subfolders are partitions", (("layout", "folders"),)),)
    )


LAYOUT = DatasetLayout("classes", _recognises, _read)
