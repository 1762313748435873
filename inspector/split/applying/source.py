"""The data set that a split was imported from: where it is now, and whether it is still what was reviewed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base.codes import NONE, codes_in
from inspector.base.errors import Fault, InputError, refusal
from inspector.base.jsonfile import top_level, utf8_json
from inspector.base.options import from_recorded
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.cases import Cases, cases_in
from inspector.data.layouts import read_listing
from inspector.data.options import CaseOptions, InMemory
from inspector.data.tables.records import decode, records_table
from inspector.data.tables.text_table import numbered_places
from inspector.review.kind import Outcome
from inspector.review.source import ORIGINAL_FILE
from inspector.split.building.known_sources import known_sources
from inspector.split.format.file_list import FileList, changed_files
from inspector.split.format.metadata import ImportRecord, Metadata
from inspector.split.state import SplitState

_CHANGED = (
    f"Restore it, give the reviewed one with {option('source')}, or import again and carry the review over."
)
_IN_MEMORY = ("frame", "frames")


def has_source(metadata: Metadata) -> bool:
    """Whether the split was imported from a data set, and is not the user's own file."""
    return bool(metadata.imports and metadata.columns)


def is_from_files(metadata: Metadata) -> bool:
    return has_source(metadata) and not (
        (dataset := metadata.imports[0].dataset) and dataset.layout in _IN_MEMORY
    )


def _digests(record: ImportRecord) -> list[tuple[str, str]]:
    return [(source.name, source.sha256) for source in record.sources if source.role == "cases"]


def find_source(metadata: Metadata, export: Path, assets: Path) -> Path | None:
    """Where the export says that its files are, or where this user imported it from, or beside the export."""
    record = metadata.imports[0]
    recorded = record.dataset.name if record.dataset else next((name for name, _ in _digests(record)), "")
    name, export = Path(recorded).name or "?", Path(os.path.realpath(export))
    stated = [] if Path(os.path.realpath(assets)) == export else [assets, assets.parent, assets / name]
    known = known_sources([digest for _, digest in _digests(record)])
    # Of several copies, the one nearest to the export.
    known.sort(key=lambda path: -sum(map(export.is_relative_to, (path, *path.parents))))
    places = [
        *(path for path in stated if path.name == name),
        *known,
        export.parent / name,
        Path(name).absolute(),
    ]
    return next((path for path in places if os.path.exists(path)), None)  # noqa: PTH110 (never raises)


def recorded_options(record: ImportRecord) -> CaseOptions:
    try:
        return from_recorded(CaseOptions, record.options)
    except (InputError, LookupError, ValueError, TypeError) as error:
        raise refusal(
            "", f"The split's record of its import cannot be read: {error}.", "Import again."
        ) from error


def read_again(source: Path | InMemory, metadata: Metadata, progress: Progress) -> Cases:
    """With the options of the import, and in the layout that it found."""
    record = metadata.imports[0]
    options = recorded_options(record)
    if record.dataset and record.dataset.layout not in _IN_MEMORY:
        options = replace(options, layout=record.dataset.layout)
    names = [each.name for each in record.sources if each.role != "cases"]
    names += [each.within for each in metadata.against.benchmarks if each.within] if metadata.against else []
    link_files = [source / name for name in names] if isinstance(source, Path) else []
    return cases_in(read_listing(source, options, link_files, progress), options)


def refuse_changes(cases: Cases, reviewed: Outcome[SplitState], progress: Progress) -> None:
    """Compare the source's cases, tables and files with what the export records."""
    split, recorded = reviewed.first.split, FileList.parsed(reviewed.file_list)
    faults = _changed_cases(cases, reviewed)
    if (recorded.cases or split.metadata.scanned_files) and not faults:
        faults += [Fault("", text) for text in changed_files(split, recorded, cases.listing.base, progress)]
    if faults:
        first = Fault("", "This is not the data set that was reviewed.", _CHANGED)
        raise InputError(cases.table.file, [first, *faults[:20]], len(faults) + 1)


def source_differences(reviewed: Outcome[SplitState], data: Path, progress: Progress) -> list[str]:
    """A sentence for each case or table of the source that is not as it was read, such as a later addition.

    `data` is the source, or the folder that holds it. A table that was left behind changes no file.
    """
    metadata = reviewed.first.split.metadata
    if not is_from_files(metadata) or (dataset := metadata.imports[0].dataset) is None:
        return []
    source = data / dataset.name if os.path.isfile(data / dataset.name) else data  # noqa: PTH113 (never raises)
    if dataset.is_file and source.is_dir():
        return []
    try:
        return list(map(str, _changed_cases(read_again(source, metadata, progress), reviewed)))
    except InputError as error:
        return [f"The data set cannot be read as it was. {error.message}"]


def _changed_cases(cases: Cases, reviewed: Outcome[SplitState]) -> list[Fault]:
    metadata = reviewed.first.split.metadata
    original = top_level(utf8_json(reviewed.original.files[ORIGINAL_FILE], ORIGINAL_FILE), ORIGINAL_FILE)
    now = [(origin.name, origin.sha256) for origin in cases.listing.origins]
    then = _digests(metadata.imports[0])
    is_same = [digest for _, digest in now] == [digest for _, digest in then]
    if (faults := list(_changed_rows(cases, metadata, original, is_same))) or is_same:
        return faults
    names = dict.fromkeys(name for name, _ in sorted(set(now) ^ set(then)) or now)
    return [Fault(quoted(name), "Its SHA-256 is not the one that was imported.") for name in names]


def _changed_rows(
    cases: Cases, metadata: Metadata, original: Mapping[str, msgspec.Raw], is_same: bool
) -> Iterator[Fault]:
    """With the same digests, a case that the split lacks or moved is the work of an earlier review."""
    items = decode(original["cases"], "")
    assert isinstance(items, list)
    then = records_table("", items, numbered_places("case", len(items))).cells
    columns = metadata.columns
    if metadata.against:  # only the first source is written
        then = then.filter(~pl.col("partition").is_in(metadata.benchmarks))
        columns = tuple(each for each in columns if each.name in metadata.against.columns)
    rows = codes_in(then["id"], cases.ids)
    yield from (Fault(quoted(name, 200), "The case is missing.") for name in then["id"].filter(rows == NONE))
    if not is_same:
        is_new = codes_in(cases.ids, then["id"]) == NONE
        yield from (Fault(quoted(name, 200), "The case was added.") for name in cases.ids.filter(is_new))
    then, rows = then.filter(rows != NONE), rows[rows != NONE]
    for column in columns:
        if column.name not in cases.table.cells.columns:
            yield Fault("", f"The column {quoted(column.name)} is missing.")
        elif not (is_same and column.key in ("partition", "label")):
            is_partition = column.key == "partition"
            old, new = (
                then.get_column(column.key, default=pl.repeat("", len(rows), eager=True)).fill_null(""),
                (cases.partitions.column if is_partition else cases.table.column(column.name))
                .gather(rows)
                .fill_null(""),
            )
            for at in np.flatnonzero((old != new).to_numpy()).tolist():
                cause = f"Its {quoted(column.name)} was {quoted(old[at])}, and is {quoted(new[at])}."
                yield Fault(quoted(then["id"][at], 200), cause)
