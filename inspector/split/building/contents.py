"""What the cases of an import hold, in the form that the finders take."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.cases import Cases
from inspector.data.paths import path_under
from inspector.data.tables import columns
from inspector.data.tables.frame import bytes_in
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
    roles = {*cases.columns.roles.values(), *binary}
    if earlier_split(cases.listing):
        roles |= {"label", "path", "original_id"}
    offered = cases.listing.compared or cases.table.cells.columns
    names = text or [name for name in offered if name not in roles]
    cells = pl.DataFrame({name: cases.table.column(name) for name in names})
    return CaseContents(cases.ids, _files(cases, binary), cells, vectors_of(cases, vectors))


def _binary_columns(cases: Cases) -> Sequence[str]:
    if (earlier := earlier_split(cases.listing)) is None:
        return cases.table.binary
    imported = earlier.split.metadata.columns
    return [each.key for each in imported if each.type and holds_binary(each.type)]


def _files(cases: Cases, binary: Sequence[str]) -> list[Path | bytes | None] | None:
    """Of several columns of bytes, such as a picture and its mask, the first is the case."""
    if binary and earlier_split(cases.listing):
        return list(map(bytes_in_cell, cases.table.cells.get_column(binary[0], default=cases.ids.clear())))
    if binary:
        return list(_binary_cells(cases, binary[0]))
    if cases.paths is not None and (cases.paths != "").any():
        return [path_under(cases.listing.base, name) if name else None for name in cases.paths]
    if earlier_split(cases.listing):
        for name in cases.table.cells.columns:
            if cases.table.column(name).drop_nulls()[:1].str.contains(_DIGEST).any():
                cause = f"Holds only digests of the bytes of {quoted(name)}, so they cannot be compared."
                raise refusal(cases.table.file, cause, "Scan the data set itself.")
    return None


def _binary_cells(cases: Cases, column: str) -> Iterator[bytes | None]:
    for frame in cases.listing.frames():
        yield from bytes_in(frame[column]) if column in frame.columns else repeat(None, frame.height)
