"""The files that can be aligned by row: lines of text, tables and NumPy arrays. Each is read and written."""

import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.files import read_bytes
from inspector.base.words import listed
from inspector.data.layouts.listing import DatasetSource, case_table_hints
from inspector.data.tables import TABLE_SUFFIXES, read_table
from inspector.data.tables.columns import respelled
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import TextTable

_TABLES = TABLE_SUFFIXES - {".txt", ".lst", ".list"} | {".json"}
Taken = tuple["Part", Sequence[int], Mapping[int, Mapping[str, str]]]  # a file, some rows, and their edits


@dataclass(frozen=True, eq=False)
class Part:
    """One file. Lines and arrays give one column, named "". A text file has neither `table` nor `array`."""

    file: InputFile
    cells: pl.DataFrame
    table: TextTable | None = None
    array: Any = None

    def with_rows(self, count: int, source: DatasetSource) -> "Part":
        """Read so that it has this many rows, if it can be. The other files show whether it has a header."""
        if len(self.cells) == count:
            return self
        if self.table and self.table.dialect and source.options.header is None:
            hints = replace(case_table_hints(source.options), is_wide=False, header=not self.table.has_header)
            table = read_table(self.file, hints)
            return Part(self.file, table.cells, table) if len(table.cells) == count else self
        is_text = self.table is None and self.array is None
        if is_text and not self.cells.to_series()[count:].str.contains(r"\S").any():
            return replace(self, cells=self.cells[:count])
        return self

    @property
    def min_rows(self) -> int:
        """Without the empty lines at its end."""
        if self.table or self.array is not None:
            return len(self.cells)
        filled = self.cells.to_series().str.contains(r"\S").arg_true()
        return filled[-1] + 1 if len(filled) else 0

    def rewritten(self, pieces: Sequence[Taken]) -> bytes:
        """A file of this form that holds the given rows."""
        if self.table:
            own = self.cells.columns
            taken = [
                TakenRows(part.table, part.file, rows, edits, respelled(part.cells.columns, own))
                for part, rows, edits in pieces
                if part.table
            ]
            is_first = bool(pieces) and pieces[0][0] is self
            return rewritten(taken[0] if is_first else TakenRows(self.table, self.file, []), taken[is_first:])
        if self.array is not None:
            return self._array_of(pieces)
        ending = found[0] if (found := re.search(r"\r?\n|\r$", self.file.text)) else "\n"
        lines = []
        for part, rows, edits in pieces:
            old = part.cells.to_series().gather(list(rows))
            lines += [edits.get(row, {}).get("", line) for row, line in zip(rows, old, strict=True)]
        return self.file.stored("".join(line + ending for line in lines))

    def _array_of(self, pieces: Sequence[Taken]) -> bytes:
        arrays = [self.array[:0], *(part.array[list(rows)] for part, rows, _ in pieces)]
        if len({(each.shape[1:], each.dtype.kind in "SU") for each in arrays}) > 1:
            cause = f"The arrays in {listed([part.file.path.name for part, _, _ in pieces])} differ in form."
            raise refusal(self.file.path, cause, "Exclude cases in place of moving them.")
        stream = io.BytesIO()
        np.save(stream, np.concatenate(arrays), allow_pickle=False)
        return stream.getvalue()


def read_part(source: DatasetSource, path: Path) -> Part:
    if path.suffix.lower() == ".npy":
        return _array(path)
    file = open_source(path, source.options.encoding)
    if file.suffix in _TABLES or not file.is_text:
        table = read_table(file, replace(case_table_hints(source.options), is_wide=False))
        return Part(file, table.cells, table)
    # An empty line is a row. Programs that read such files end a line only at a line feed.
    text = file.text.removesuffix("\x1a")
    if "\0" in text:
        raise refusal(path, "The file is not text, a table or a NumPy array.", "Save it as one of those.")
    text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    limits.check_count(path, text.count("\n"), limits.MAX_CASES, "lines")
    return Part(
        file, pl.Series("", text.removesuffix("\n").split("\n") if text else [], pl.String).to_frame()
    )


def _array(path: Path) -> Part:
    """A row of several numbers is known by its digest."""
    data = read_bytes(path)
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
        count = len(array[:])
    except (ValueError, EOFError, IndexError, KeyError, MemoryError) as error:
        cause = "The file is not an array of numbers or texts with a row for each case."
        raise refusal(path, cause, "Save it with numpy.save, and without Python objects.") from error
    limits.check_count(path, count, limits.MAX_CASES, "rows")
    if array.size == count and array.dtype.kind != "V":
        values = array.ravel().tolist()
        cells = [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in values]
    else:
        rows = (row.astype("<f8") if array.dtype.kind in "biuf" else row for row in array)
        cells = [hashlib.sha256(row.tobytes()).hexdigest()[:32] for row in rows]
    return Part(InputFile(path, data), pl.Series("", cells, pl.String).to_frame(), array=array)
