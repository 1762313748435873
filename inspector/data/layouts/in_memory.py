"""Data in memory: a pandas or polars frame, a Hugging Face data set, or one of those for each partition.

pandas and `datasets` are never imported here unless the caller's own objects come from them.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.layouts.joining import id_column_of, joined_tables
from inspector.data.layouts.listing import Listing, case_table_hints
from inspector.data.layouts.output import Correction
from inspector.data.options import CaseOptions, InMemory
from inspector.data.tables.frame import FRAME_NAME, frame_table
from inspector.data.tables.rewrite import CellEdits, in_schema, with_cells


def _is_from(library: str, kind: str, data: object) -> bool:
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))


def as_polars(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame):
        return data
    if _is_from("datasets", "Dataset", data):
        return pl.DataFrame(data.with_format("arrow")[:])
    if _is_from("pandas", "DataFrame", data):
        data = (
            data.reset_index()
            if all(name and name not in data.columns for name in data.index.names)
            else data
        )
        return pl.DataFrame({str(name): _from_pandas(values) for name, values in data.items()})
    raise TypeError(
        f"Expected a path, a data frame, a Dataset or a mapping of them, not {type(data).__name__}."
    )


def _from_pandas(values: Any) -> pl.Series:
    import pyarrow as pa

    try:
        return pl.Series(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError):  # numbers among text, or objects such as pictures
        plain = [
            None if is_missing else value for value, is_missing in zip(values, values.isna(), strict=True)
        ]
        if all(isinstance(value, str | int | float | None) for value in plain):
            return pl.Series([None if value is None else str(value) for value in plain], dtype=pl.String)
        return pl.Series(plain, dtype=pl.Object)


def read_frames(source: InMemory, options: CaseOptions) -> Listing:
    data, hints = source.data, case_table_hints(options)
    if not isinstance(data, Mapping):
        table, origin = frame_table(as_polars(data), hints)
        return Listing(table, (origin,), Path(), frames=lambda: [as_polars(data)], layout="frame")
    if not data:
        raise refusal(FRAME_NAME, "The mapping is empty.", 'Write {"train": frame, "test": frame}.')
    frames = {str(name): as_polars(frame) for name, frame in data.items()}
    hints = replace(hints, size=sum(int(frame.estimated_size()) for frame in frames.values()))
    parts, origins = [], []
    for name, frame in frames.items():
        table, origin = frame_table(frame, hints)
        parts.append(
            (name, replace(table, places=f"{quoted(name)}, " + table.places), id_column_of(table, options))
        )
        origins.append(replace(origin, name=name))
    listing = joined_tables(FRAME_NAME, parts)
    return replace(listing, origins=tuple(origins), frames=partial(list, frames.values()), layout="frames")


def corrected_frames(source: InMemory, correction: Correction) -> Any:
    """An object of the same kind as the source, which is left as it is."""
    import pyarrow as pa

    data = source.data
    frames = dict(data) if isinstance(data, Mapping) else {"": data}
    ends = [0, *accumulate(map(len, frames.values()))]
    spans = [range(start, end) for start, end in pairwise(ends)]
    try:
        edited = [
            _edited(frame, correction.edits_within(span))
            for frame, span in zip(frames.values(), spans, strict=True)
        ]
        result = {}
        for name, frame, span in zip(frames, edited, spans, strict=True):
            arriving = correction.arriving(str(name))
            parts = [(frame, [row - span.start for row in correction.staying(span)])]
            parts += [
                (other, [row - rows.start for row in arriving if row in rows])
                for other, rows in zip(edited, spans, strict=True)
            ]
            result[name] = _joined(parts[:1] + [part for part in parts[1:] if part[1]])
    except (pa.ArrowException, pl.exceptions.PolarsError, ValueError, TypeError) as error:
        cause = f"A moved row or a new label does not fit the types of its columns: {error}."
        raise refusal(
            FRAME_NAME, cause, "Give the partitions the same columns, and a label of their type."
        ) from error
    if not isinstance(data, Mapping):
        return result[""]
    return (
        sys.modules["datasets"].DatasetDict(result) if _is_from("datasets", "DatasetDict", data) else result
    )


def _edited(frame: Any, edits: CellEdits) -> Any:
    for name in {name for cells in edits.values() for name in cells}:
        own = {row: {name: cells[name]} for row, cells in edits.items() if name in cells}
        values = with_cells(as_polars(frame).select(pl.selectors.by_name(name)).to_arrow(), own)[
            name
        ].to_pylist()
        if isinstance(frame, pl.DataFrame):
            frame = frame.with_columns(pl.Series(name, values).cast(frame.schema[name]))
        elif _is_from("datasets", "Dataset", frame):
            changed = frame.remove_columns(name).add_column(name, values, feature=frame.features[name])
            frame = changed.select_columns(frame.column_names)
        else:
            frame, key = frame.copy(), next(key for key in frame.columns if str(key) == name)
            if frame[key].dtype == "category":
                frame[key] = frame[key].cat.add_categories(
                    sorted({*values} - {None, *frame[key].cat.categories})
                )
            frame.iloc[list(own), frame.columns.get_loc(key)] = [values[row] for row in own]
    return frame


def _joined(parts: Sequence[tuple[Any, list[int]]]) -> Any:
    """Some rows of each frame, with the columns and types of the first."""
    first = parts[0][0]
    if isinstance(first, pl.DataFrame):
        schema = first.to_arrow().schema
        others = (
            pl.DataFrame(in_schema(as_polars(frame)[rows].to_arrow(), schema)) for frame, rows in parts[1:]
        )
        return pl.concat([first[parts[0][1]], *(frame.cast(first.schema) for frame in others)])
    if _is_from("datasets", "Dataset", first):
        # In memory, or `select` would write its indices beside the source's files.
        taken = [frame.select(rows, keep_in_memory=True) for frame, rows in parts]
        return sys.modules["datasets"].concatenate_datasets(taken) if len(taken) > 1 else taken[0]
    pandas = sys.modules["pandas"]
    joined = pandas.concat([frame.iloc[rows] for frame, rows in parts])[first.columns]
    for name in first.columns[first.dtypes == "category"]:
        joined[name] = joined[name].astype("category")
    # Row numbers of two frames would repeat.
    return (
        joined.reset_index(drop=True)
        if len(parts) > 1 and first.index.names == [None] and first.index.dtype.kind == "i"
        else joined
    )
