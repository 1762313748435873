"""What the cases of an import hold, in the form that the finders take."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.cases import Cases
from inspector.data.layouts.in_memory import as_polars
from inspector.data.tables import columns, read_table
from inspector.data.tables.frame import bytes_in, typed_frame
from inspector.data.tables.input_file import open_source
from inspector.data.tables.text_table import TableHints
from inspector.data.tables.typed_cells import bytes_in_cell, holds_binary
from inspector.evidence.finders.contents import CaseContents
from inspector.split.case_files import path_under

_DIGEST = r"^sha256:[0-9a-f]{64}$"  # which a split holds in place of a large data set's bytes


def text_columns(cases: Cases, names: Sequence[str]) -> tuple[str, ...]:
    """The columns that --text names, as the table spells them. A split keeps some under other keys."""
    earlier, table = cases.listing.earlier, cases.table
    keys = {column.name: column.key for column in earlier.split.metadata.columns} if earlier else {}
    wanted = (keys.get(name, name) for name in names)
    return tuple(columns.named_column(table.file, table.cells.columns, name, "--text") for name in wanted)


def contents_of(cases: Cases, text: Sequence[str], vectors: object) -> CaseContents:
    """`text` are the columns that were asked for. With none, all are offered that have no other role."""
    binary = _binary_columns(cases)
    roles = {*cases.columns.roles.values(), *binary}
    if cases.listing.earlier:
        roles |= {"label", "path", "original_id"}
    names = text or [name for name in cases.table.cells.columns if name not in roles]
    cells = pl.DataFrame({name: cases.table.column(name) for name in names})
    return CaseContents(cases.ids, _files(cases, binary), cells, _vectors(vectors))


def _binary_columns(cases: Cases) -> Sequence[str]:
    if (earlier := cases.listing.earlier) is None:
        return cases.table.binary
    imported = earlier.split.metadata.columns
    return [each.key for each in imported if each.type and holds_binary(each.type)]


def _files(cases: Cases, binary: Sequence[str]) -> list[Path | bytes | None] | None:
    """Of several columns of bytes, such as a picture and its mask, the first is the case."""
    if binary and cases.listing.earlier:
        return list(map(bytes_in_cell, cases.table.cells.get_column(binary[0], default=cases.ids.clear())))
    if binary:
        return list(_binary_cells(cases, binary[0]))
    if cases.paths is not None and (cases.paths != "").any():
        return [path_under(cases.listing.base, name) if name else None for name in cases.paths]
    if cases.listing.earlier:
        for name in cases.table.cells.columns:
            if cases.table.column(name).drop_nulls()[:1].str.contains(_DIGEST).any():
                cause = f"Holds only digests of the bytes of {quoted(name)}, so they cannot be compared."
                raise refusal(cases.table.file, cause, "Scan the data set itself.")
    return None


def _binary_cells(cases: Cases, column: str) -> Iterator[bytes | None]:
    for frame in cases.listing.frames():
        yield from bytes_in(frame[column]) if column in frame.columns else repeat(None, frame.height)


def _vectors(given: object) -> Path | pl.DataFrame | NDArray[Any] | None:
    if given is None or isinstance(given, np.ndarray):
        return given
    if not isinstance(given, Path):
        return as_polars(given)
    if given.suffix.lower() == ".npy":
        return given
    source = open_source(given, None)
    if source.is_arrow or (source.is_parquet and parquet.is_readable(source.data, limits.MAX_CASES)):
        return typed_frame(source)
    hints = TableHints(columns.vocabulary((), columns.ID), limits.MAX_CASES, are_cases=True)
    cells = read_table(source, hints).cells
    if cells.width != 2 or not cells.to_series(1).str.contains(r"^\s*\[").any():
        return cells.select(pl.all().str.strip_chars())
    # JSON and Python put commas between the numbers of a list, and NumPy only spaces.
    numbers = pl.nth(1).str.extract_all(r"[^\s,\[\]]+").cast(pl.List(pl.Float32), strict=False)
    return cells.with_columns(numbers)
