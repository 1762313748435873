"""The user's vectors. Those without ids are accepted only where their order is certain."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base import limits, parquet
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.cases import Cases
from inspector.data.layouts.in_memory import as_polars
from inspector.data.names import ID, name_key
from inspector.data.tables import columns, read_table
from inspector.data.tables.frame import typed_frame
from inspector.data.tables.input_file import open_source
from inspector.data.tables.text_table import TableHints
from inspector.evidence.finders.vector_files import unit_vectors

VectorSources = Sequence[tuple[str | None, object]]
Vectors = Path | pl.DataFrame | NDArray[Any]


def vectors_of(cases: Cases, sources: VectorSources) -> Vectors | None:
    """A table with ids, or rows in the order of the cases."""
    if not sources:
        return None
    if all(name is not None for name, _ in sources):
        return _by_partition(cases, sources)
    by_partition = " ".join(option("vectors", f"{name}=FILE") for name in _source_partitions(cases)[:3])
    if len(sources) > 1:
        raise refusal(
            "", "There are several files of vectors.", f"Name each one's partition: {by_partition}."
        )
    vectors = _opened(sources[0][1])
    if not isinstance(vectors, pl.DataFrame) and not (
        cases.table.is_in_order and len(cases.listing.origins) == 1
    ):
        raise refusal(
            vectors if isinstance(vectors, Path) else "",
            "The vectors have no ids, and the cases come from several files, so their order is not certain.",
            f"Give the vectors of each partition apart, as in {by_partition}, or a table of ids and vectors.",
        )
    return vectors


def _by_partition(cases: Cases, sources: VectorSources) -> NDArray[np.float32]:
    """Partitions go by their names in the source, since the order of two that were merged is not certain."""
    names = _source_partitions(cases)
    given: dict[str, object] = {}
    for name, source in sources:
        if (key := name_key(str(name))) not in map(name_key, names):
            cause = f"There is no partition {quoted(str(name))}, which {option('vectors')} names."
            raise refusal(cases.table.file, cause, f"The partitions are {listed(names, 20)}.")
        if key in given:
            raise refusal("", f"The partition {quoted(str(name))} has two files of vectors.", "Keep one.")
        given[key] = source
    if missing := [name for name in names if name_key(name) not in given]:
        hint = f"Add {option('vectors', f'{missing[0]}=FILE')}."
        raise refusal("", f"No vectors are given for {listed(missing)}.", hint)
    column = cases.stated_partitions
    keys = column.replace_strict({name: name_key(name) for name in column.unique()})
    rows = [(keys == key).arg_true().to_numpy() for key in given]
    parts = [
        unit_vectors(_opened(source), cases.ids.gather(own))
        for source, own in zip(given.values(), rows, strict=True)
    ]
    if len(widths := {part.shape[1] for part in parts}) > 1:
        cause = f"Some partitions' vectors have {min(widths):,} numbers, and others {max(widths):,}."
        raise refusal("", cause, "Embed all partitions with one model.")
    vectors = np.empty((len(cases), widths.pop()), np.float32)
    for own, part in zip(rows, parts, strict=True):
        vectors[own] = part
    return vectors


def _source_partitions(cases: Cases) -> list[str]:
    return cases.stated_partitions.unique(maintain_order=True).to_list()


def _opened(given: object) -> Vectors:
    if isinstance(given, np.ndarray):
        return given
    if not isinstance(given, Path):
        return as_polars(given)
    if given.suffix.lower() == ".npy":
        return given
    source = open_source(given, None)
    if source.is_arrow or (source.is_parquet and parquet.is_readable(source.data, limits.MAX_CASES)):
        return typed_frame(source)
    hints = TableHints(columns.vocabulary((), ID), limits.MAX_CASES, are_cases=True)
    cells = read_table(source, hints).cells
    if cells.width != 2 or not cells.to_series(1).str.contains(r"^\s*\[").any():
        return cells.select(pl.all().str.strip_chars())
    # JSON and Python put commas between the numbers of a list, and NumPy only spaces.
    numbers = pl.nth(1).str.extract_all(r"[^\s,\[\]]+").cast(pl.List(pl.Float32), strict=False)
    return cells.with_columns(numbers)
