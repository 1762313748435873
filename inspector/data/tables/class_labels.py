"""Hugging Face stores a class as a number, and the classes' names in the schema of each file."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.data.tables.frame import arrow_table
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.rewrite import TakenRows


def renumbered(taken: TakenRows, target: InputFile) -> tuple[TakenRows, list[str]]:
    """The rows with the numbers that `target` gives their classes, and the columns that this changed."""
    theirs, ours = _class_names(taken.file), _class_names(target)
    edits = {row: dict(cells) for row, cells in taken.edits.items()}
    columns = [name for name in theirs if ours.get(name, theirs[name]) != theirs[name]]
    for column in columns:
        numbers = {str(old): name for old, name in enumerate(theirs[column])}
        cells = taken.table.column(column)
        for row in taken.rows:
            if (cell := edits.get(row, {}).get(column, cells[row])) in (None, "", "-1"):  # It has no label.
                continue
            if numbers.get(cell) not in ours[column]:
                cause = (
                    f"The file numbers the classes of {quoted(column)} in its own way, "
                    f"and has no number for {quoted(numbers.get(cell, cell))}."
                )
                raise refusal(
                    target.path, cause, "Give the partitions the same features, or exclude the case."
                )
            edits.setdefault(row, {})[column] = str(ours[column].index(numbers[cell]))
    return replace(taken, edits=edits), columns


def _class_names(file: InputFile | None) -> dict[str, list[str]]:
    """By column. A column of lists or records has the names of all its class features in a row."""
    if file is None or not (file.is_parquet or file.is_arrow):
        return {}
    try:
        features = json.loads((arrow_table(file).schema.metadata or {})[b"huggingface"])["info"]["features"]
        return {column: names for column, each in features.items() if (names := list(_names_in(each)))}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _names_in(feature: Any) -> Iterator[str]:
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        yield from map(str, feature["names"])
    elif isinstance(feature, dict | list):
        for inner in feature.values() if isinstance(feature, dict) else feature:
            yield from _names_in(inner)
