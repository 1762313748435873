"""The cases of a data set and of its benchmarks, as one table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.progress import Progress
from inspector.base.words import free_name, quoted, shown
from inspector.data.cases import Cases, cases_in
from inspector.data.layouts import read_listing
from inspector.data.layouts.listing import Listing
from inspector.data.names import UNSPLIT, is_partition_name, name_key
from inspector.data.options import CaseOptions, Input
from inspector.data.partitions import ONE_PARTITION, Partitions, renamed
from inspector.data.tables.input_file import storable
from inspector.data.tables.text_table import TextTable
from inspector.split.building.request import as_input
from inspector.split.format.against import AgainstRecord, BenchmarkRecord, ShardRecord
from inspector.split.format.metadata import base_from

TRAINING = "train"  # the partition of a first source that has none
_ABOUT_PARTITIONS = (ONE_PARTITION, "may-be-classes")  # holes that a comparison with benchmarks lacks


@dataclass(frozen=True, eq=False, kw_only=True)
class JoinedListing(Listing):
    """All but the table is the first source's."""

    parts: tuple[Cases, ...]  # the first source, and then each benchmark
    against: AgainstRecord


def read_benchmarks(given: Sequence[object], options: CaseOptions, progress: Progress) -> dict[str, Cases]:
    """Each benchmark under its name. Only the options about any file's text and the ignored files apply."""
    shared = CaseOptions(encoding=options.encoding, ignore=options.ignore)
    benchmarks: dict[str, Cases] = {}
    for name, source in (each for item in given for each in _named(item)):
        name = free_name(name, benchmarks)
        progress(f"Reading {shown(name)}")
        benchmarks[name] = cases_in(read_listing(source, shared, (), progress), shared)
    return benchmarks


def joined(first: Cases, benchmarks: Mapping[str, Cases], shards: Sequence[ShardRecord] = ()) -> Cases:
    """The first source's cases keep their ids and come first. A benchmark's ids start with its name."""
    if not first.has_partitions:
        renames = ((UNSPLIT, TRAINING),)
        own = renamed(first.table.file, (UNSPLIT,), first.partitions.codes, renames)
        first = replace(first, partitions=own, columns=replace(first.columns, renames=renames))
    names = _partition_names(first, list(benchmarks))
    parts = dict(zip(names, benchmarks.values(), strict=True))
    roles = _roles(first, list(parts.values()))
    tables = [_own_cells(first, roles), *(_cells(name, part, first, roles) for name, part in parts.items())]
    cells = pl.concat(tables, how="diagonal")
    ids = pl.concat([first.ids, *(f"{name}/" + _short_ids(part) for name, part in parts.items())]).alias("")
    if ids.is_duplicated().any():
        cause = f"The id {quoted(ids.filter(ids.is_duplicated())[0])} is also that of a benchmark's case."
        raise refusal(first.table.file, cause, "Give the benchmark's file or folder another name.")
    sizes = [len(part) for part in parts.values()]
    codes = np.repeat(np.arange(len(names), dtype=np.int32) + len(first.partitions.names), sizes)
    partitions = Partitions(
        (*first.partitions.names, *names),
        np.concatenate([first.partitions.codes, codes]),
        (*first.partitions.renamed, *zip(names, names, strict=True)),
        (),
    )
    record = AgainstRecord(
        tuple(_record(name, part, first) for name, part in parts.items()),
        tuple(first.table.cells.columns),
        tuple(shards),
    )
    table = _table(cells, ids, [first, *parts.values()])
    listing = JoinedListing(
        **vars(replace(first.listing, table=table)), parts=(first, *parts.values()), against=record
    )
    return replace(
        first,
        listing=listing,
        columns=roles,
        ids=ids,
        partitions=partitions,
        own_ids=first.own_ids
        if first.own_ids is None
        else pl.concat([first.own_ids.alias(""), ids[len(first) :]]),
        sameness=None,
        notes=(
            *first.notes,
            *(note.about(name) for name, part in parts.items() for note in part.notes if note.is_warning),
        ),
        holes=(*_holes("", first), *(hole for name, part in parts.items() for hole in _holes(name, part))),
    )


def _named(given: object) -> list[tuple[str, Input]]:
    """`gsm8k/test.jsonl` is named `gsm8k`. In Python, a mapping names each of its sources."""
    if isinstance(given, Mapping) and not all(is_partition_name(str(name)) for name in given):
        return [(str(name), as_input(source)) for name, source in given.items()]
    if not isinstance(source := as_input(given), Path):
        return [("benchmark", source)]
    path = Path(os.path.abspath(source))  # noqa: PTH100 (it also resolves "..")
    steps = [path.name if path.is_dir() else path.name.partition(".")[0], *reversed(path.parent.parts[1:])]
    return [
        (
            storable(
                next((each for each in steps if each.strip() and not is_partition_name(each)), "benchmark")
            ),
            source,
        )
    ]


def _partition_names(first: Cases, wanted: list[str]) -> list[str]:
    taken, names = set(map(name_key, first.partitions.names)), []
    for name in wanted:
        names.append(free_name(name_key(name), taken) if name_key(name) in taken else name)
        taken.add(name_key(names[-1]))
    return names


def _roles(first: Cases, benchmarks: Sequence[Cases]) -> CaseOptions:
    """The first source's, with a column for the partition and, if only a benchmark has them, for paths."""
    taken, own = first.table.cells.columns, first.columns
    has_paths = any(part.paths is not None for part in benchmarks)
    path = own.path or (free_name("path", taken) if has_paths else None)
    if path == own.id and has_paths:  # the ids of benchmarks are no paths
        own = replace(own, id=None)
    return replace(own, partition=own.partition or free_name("partition", taken), path=path)


def _own_cells(first: Cases, roles: CaseOptions) -> pl.DataFrame:
    if first.columns.partition is not None:
        return first.table.cells
    return first.table.cells.with_columns(first.partitions.column.alias(str(roles.partition)))


def _cells(name: str, part: Cases, first: Cases, roles: CaseOptions) -> pl.DataFrame:
    """A benchmark's columns, with its labels and paths under the first source's names for them."""
    own = part.columns
    dropped = {own.id, own.partition, own.path, own.label if roles.label else None} - set(roles.groups)
    taken = set(filter(None, roles.roles.values()))
    cells = {
        free_name(column.name, taken): column for column in part.table.cells if column.name not in dropped
    }
    cells[str(roles.partition)] = pl.repeat(name, len(part), eager=True)
    if roles.label and own.label:
        cells[roles.label] = part.table.column(own.label)
    if roles.path and part.paths is not None:
        way = storable(base_from(first.listing.base, part.listing.base))
        paths = part.paths.replace("", None)
        is_whole = paths.str.contains(r"^([/\\]|[A-Za-z]:|\w+://)") | (way == ".")
        cells[roles.path] = paths.zip_with(is_whole.fill_null(True), f"{way}/" + paths)
    return pl.DataFrame(cells)


def _short_ids(part: Cases) -> pl.Series:
    return part.ids if part.has_partitions else part.ids.str.strip_prefix(f"{UNSPLIT}/")


def _table(cells: pl.DataFrame, ids: pl.Series, parts: Sequence[Cases]) -> TextTable:
    """A column keeps its type only if all the sources that have it agree."""
    types = {name: kind for part in parts for name, kind in part.table.types.items() if name in cells.columns}
    for part in parts:
        types = {
            name: kind
            for name, kind in types.items()
            if name not in part.table.cells.columns or part.table.types.get(name) == kind
        }
    binary = dict.fromkeys(name for part in parts for name in part.table.binary if name in cells.columns)
    return replace(
        parts[0].table, cells=cells, places=ids, is_in_order=False, types=types, binary=tuple(binary)
    )


def _record(partition: str, part: Cases, first: Cases) -> BenchmarkRecord:
    place, folder = part.listing.location, first.listing.location
    within = (
        storable(place.relative_to(folder).as_posix()) if place and folder and folder in place.parents else ""
    )
    sources = {each.name: each.sha256 for each in part.listing.origins}
    return BenchmarkRecord(partition, part.listing.layout, sources, within)


def _holes(name: str, part: Cases) -> list[Hole]:
    """Of the options that close a benchmark's hole, only ignoring files reaches it."""
    holes = [hole for hole in part.holes if hole.kind not in _ABOUT_PARTITIONS]
    if not name:
        return holes
    return [
        Hole(
            hole.kind,
            f"In {quoted(name)}: {hole.text}",
            tuple(each for each in hole.answers if all(key == "ignore" for key, _ in each.options)),
            f"{name}/{hole.name}",
        )
        for hole in holes
    ]
