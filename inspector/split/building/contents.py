"""What the cases of an import hold, in the form that the finders take."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.cases import Cases
from inspector.data.column_roles import without_counters
from inspector.data.layouts.samples import names_companions
from inspector.data.paths import path_under
from inspector.data.tables import columns
from inspector.data.tables.frame import files_in
from inspector.data.tables.typed_cells import bytes_in_cell, holds_binary
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.vector_sources import VectorSources, vectors_of
from inspector.split.building.existing_split import earlier_split

_DIGEST = r"^sha256:[0-9a-f]{64}$"  # which a split holds in place of a large data set's bytes


def text_columns(cases: Cases, names: Sequence[str]) -> tuple[str, ...]:
    """The columns that --text names, as the table spells them. A split keeps some under other keys."""
    earlier, table = earlier_split(cases.listing), cases.table
    keys = {column.name: column.key for column in earlier.split.metadata.columns} if earlier else {}
    wanted = (keys.get(name, name) for name in names)
    return tuple(columns.named_column(table.file, table.cells.columns, name, "text") for name in wanted)


def contents_of(cases: Cases, text: Sequence[str], vectors: VectorSources) -> CaseContents:
    """`text` are the columns that were asked for. With none, all are offered that have no other role."""
    binary = _binary_columns(cases)
    cells = pl.DataFrame({name: cases.table.column(name) for name in text or _offered(cases, binary)})
    files = _files(cases, binary)
    return CaseContents(
        cases.ids,
        None if files is None else [each[0] if each else None for each in files],
        cells,
        vectors_of(cases, vectors),
        [(case, file) for case, each in enumerate(files or ()) for file in each[1:]],
        cases.partitions.codes,
        cases.columns.encoding,
        has_transcripts=bool(cases.listing.compared),
    )


def file_columns(cases: Cases) -> list[str]:
    """The columns whose files are compared. Of several columns of bytes, masks and the like are not."""
    if binary := _binary_columns(cases):
        return [name for name in binary if not names_companions(name)] or [binary[0]]
    has_paths = cases.paths is not None and (cases.paths != "").any()
    return [str(cases.columns.path), *cases.listing.more_paths] if has_paths else []


def _offered(cases: Cases, binary: Sequence[str]) -> list[str]:
    listing, table = cases.listing, cases.table
    taken = {*cases.columns.roles.values(), *binary, *listing.more_paths, *table.resolved}
    if earlier_split(listing):
        taken |= {"label", "path", "original_id"}
    names = [name for name in listing.compared or table.cells.columns if name not in taken]
    kept = {cases.columns.time, *without_counters(table, names, pl.Series(cases.partitions.codes))}
    return [name for name in names if name in kept]


def _binary_columns(cases: Cases) -> Sequence[str]:
    if (earlier := earlier_split(cases.listing)) is None:
        return cases.table.binary
    imported = earlier.split.metadata.columns
    return [each.key for each in imported if each.type and holds_binary(each.type)]


def _files(cases: Cases, binary: Sequence[str]) -> list[list[Path | bytes]] | None:
    """Each case's files. None where the cases have none."""
    if names := file_columns(cases):
        rows = zip(*(_column_files(cases, name, name in binary) for name in names), strict=True)
        return [[file for files in row for file in files if file is not None] for row in rows]
    for name in cases.table.cells.columns if earlier_split(cases.listing) else ():
        if cases.table.column(name).drop_nulls()[:1].str.contains(_DIGEST).any():
            cause = (
                f"The split holds only digests of the bytes of {quoted(name)}, so they cannot be compared."
            )
            raise refusal(cases.table.file, cause, "Scan the data set itself.")
    return None


def _column_files(cases: Cases, name: str, is_binary: bool) -> Iterator[Sequence[Path | bytes | None]]:
    base = cases.listing.base
    if is_binary and not earlier_split(cases.listing):
        for frame in cases.listing.frames():
            own = next(iter(columns.respelled([name], frame.columns).values()), name)
            for value in frame[own] if own in frame.columns else repeat(None, frame.height):
                yield [
                    each if isinstance(each, bytes) else path_under(base, each) for each in files_in(value)
                ]
    else:
        for cell in cases.table.cells.get_column(name, default=cases.ids.clear(len(cases))):
            yield [bytes_in_cell(cell) if is_binary else path_under(base, cell)] if cell else []
