"""Equal rows of a table. Cells are compared as values, in the columns that both rows' partitions have."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices
from inspector.data.tables.columns import group_name, is_missing
from inspector.evidence.finders.result import identical

_MAX_SHAPES = 10  # with more sets of columns than this, only the columns that all have are compared
_LONG_NUMBER = r"^-?\d{16,}$"  # a float cannot hold all its digits


@dataclass(frozen=True, eq=False)
class EqualRows:
    covered: Flags
    groups: list[Indices]  # of rows that have the same columns, and are equal in all
    shared: list[Indices]  # of rows that have different columns, and are equal in those that both have


def equal_rows(rows: pl.DataFrame, partitions: Indices | None) -> EqualRows:
    """A partition has a column if any of its rows has a value there.

    Two partitions are not compared if the columns that they share are too few to tell their rows apart.
    """
    values = pl.DataFrame({str(at): _values(column.alias("")) for at, column in enumerate(rows)})
    shapes = _shapes(values, np.zeros(values.height, np.int32) if partitions is None else partitions)
    keys = {shape: _keys(values[own], shape) for shape, own in shapes.items()}
    covered, groups, shared = np.zeros(values.height, bool), list[Indices](), list[Indices]()
    for shape, own in shapes.items():
        covered[own] = keys[shape].is_not_null().to_numpy()
        groups += [own[group] for group in identical(keys[shape])[1]]
    for first, second in combinations(shapes, 2):
        both, count = np.concatenate([shapes[first], shapes[second]]), len(shapes[first])
        common = _keys(values[both], tuple(name for name in first if name in second))
        sides = (common[:count], keys[first]), (common[count:], keys[second])
        if common.count() and all(2 * part.n_unique() > whole.n_unique() for part, whole in sides):
            shared += [np.sort(both[each]) for each in identical(common)[1] if each[0] < count <= each[-1]]
        else:
            covered[min(shapes[first], shapes[second], key=len)] = False
    return EqualRows(covered, groups, shared)


def _values(cells: pl.Series) -> pl.Series:
    """`6`, `6.0` and ` 6` are one value, as are `True` and `true`, and all marks of a missing one."""
    if cells.dtype != pl.String:
        return cells
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() == cells.null_count() and not (numbers.abs() >= 1e15).any():
        return numbers.fill_nan(None)
    text = group_name(pl.first())
    number = (text.cast(pl.Float64, strict=False) + 0.0).cast(pl.String)
    value = (
        pl.when(is_missing(pl.first()))
        .then(None)
        .when(text.str.contains(r"^(?i:true|false)$"))
        .then(text.str.to_lowercase())
        .when(text.str.contains(_LONG_NUMBER))
        .then(text)
        .otherwise(pl.coalesce(number, text))
    )
    return cells.to_frame("cells").select(value).to_series()


def _shapes(values: pl.DataFrame, partitions: Indices) -> dict[tuple[str, ...], Indices]:
    """The rows of the partitions that have each set of columns."""
    filled = values.group_by(pl.Series("partition", partitions)).agg(pl.all().count() > 0).sort("partition")
    codes: dict[tuple[str, ...], list[int]] = {}
    for code, *has in filled.iter_rows():
        codes.setdefault(
            tuple(name for name, each in zip(values.columns, has, strict=True) if each), []
        ).append(code)
    codes.pop((), None)
    if len(codes) > _MAX_SHAPES:
        common = tuple(name for name in values.columns if all(name in shape for shape in codes))
        codes = {common: filled["partition"].to_list()}
    return {shape: np.flatnonzero(np.isin(partitions, own)).astype(np.int32) for shape, own in codes.items()}


def _keys(values: pl.DataFrame, names: tuple[str, ...]) -> pl.Series:
    """The number of the first row that is equal to each in these columns, or null where all are blank."""
    if not names:
        return pl.repeat(None, values.height, dtype=pl.UInt32, eager=True)
    is_filled = pl.any_horizontal(pl.col(names).is_not_null())
    return (
        values.with_row_index("row")
        .select(pl.when(is_filled).then(pl.col("row").first().over(names)))
        .to_series()
    )
