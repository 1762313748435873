"""A folder with one subfolder for each partition. Each file below it is a case."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.words import listed, shown
from inspector.split.datasets.listing import CLUTTER, DatasetLayout, DatasetSource, Listing, unread_note
from inspector.split.tables.source import Provenance, storable
from inspector.split.tables.table import TextTable, warning


def _read(source: DatasetSource) -> Listing:
    """A case's id is its path within the folder, since names repeat from one subfolder to the next."""
    folder = source.path
    found: list[str] = []
    notes = []
    for subfolder in source.subfolders:
        before = len(found)
        for path in _files(subfolder, subfolder.name, frozenset({os.path.realpath(folder)})):
            found.append(path)
            limits.check_count(folder, len(found), limits.MOST_CASES, "cases")
        if len(found) == before:
            notes.append(warning(f"The subfolder {shown(subfolder.name)} holds no file."))
    if broken := [path for path in found if storable(path) != path]:
        raise refusal(folder, f"These file names are not valid text: {listed(broken)}.", "Rename the files.")
    paths = pl.Series("id", sorted(found), dtype=pl.String)
    steps = paths.str.split("/")
    cells = paths.to_frame().with_columns(partition=steps.list.first(), path=paths)
    if (steps.list.len() > 2).all():
        cells = cells.with_columns(label=steps.list.get(1))
    origin = Provenance(
        storable(folder.absolute().name), hashlib.sha256("\n".join(paths).encode()).hexdigest()
    )
    notes += unread_note("subfolders", source.tables)
    table = TextTable(str(folder), cells, paths, notes=tuple(notes), is_in_order=False)
    return Listing(table, (origin,), folder, "id", "partition")


def _files(folder: Path, prefix: str, above: frozenset[str]) -> Iterator[str]:
    """Links to folders are followed, as data loaders do, except back into a folder above."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not CLUTTER.match(entry.name)]
    for entry in entries:
        if entry.is_dir():
            yield from _files(Path(entry), f"{prefix}/{entry.name}", above | {real})
        else:
            yield f"{prefix}/{entry.name}"


LAYOUT = DatasetLayout(
    "folders", lambda source: not source.prefers_tables and len(source.subfolders) > 1, _read
)
