"""Reading and checking the user's vectors."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.arrays import Flags
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import MAX_FAULTS, Fault, InputError, explained_os_errors, refusal
from inspector.base.words import counted, quoted

MAX_NUMBERS = 1_000_000_000
_AT_ONCE = 4096


def unit_vectors(given: Path | pl.DataFrame | NDArray[Any], ids: pl.Series) -> NDArray[np.float32]:
    """A row of length 1 for each id."""
    file = given if isinstance(given, Path) else ""
    if isinstance(given, Path):
        rows = _read_npy(given)
    else:
        rows = _from_table(given, ids) if isinstance(given, pl.DataFrame) else given
    if rows.ndim != 2 or rows.dtype.kind not in "fiub" or not rows.shape[1]:
        cause = f"The vectors have shape {rows.shape} and type {rows.dtype}."
        raise refusal(file, cause, "Give one row of numbers for each case.")
    if len(rows) != len(ids):
        cause = f"There are {counted(len(rows), 'vector')} for {counted(len(ids), 'case')}."
        raise refusal(file, cause, "Give one row for each case, in the order of the cases.")
    if rows.size > MAX_NUMBERS:
        cause = f"The vectors hold more than the limit of {MAX_NUMBERS:,} numbers."
        raise refusal(file, cause, "Reduce their dimensions.")
    units, lengths = np.empty(rows.shape, np.float32), np.empty(len(rows))
    with np.errstate(all="ignore"):
        for start in range(0, len(rows), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            values = rows[part].astype(np.float64)
            lengths[part] = np.linalg.norm(values, axis=1)
            units[part] = values / lengths[part, None]
    _refuse_any(~np.isfinite(lengths), ids, file, "Its vector holds NaN, infinity or no number.")
    _refuse_any(lengths == 0, ids, file, "Its vector is all zeros, and so has no direction.")
    return units


def _read_npy(path: Path) -> NDArray[Any]:
    with explained_os_errors(path, "read", "Check the path and its permissions."):
        try:
            rows: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
        except OSError:
            raise
        except Exception as error:  # a damaged header raises errors of many types
            raise refusal(
                path, "This is not a whole .npy file of numbers.", "Save it with numpy.save."
            ) from error
    return rows


def _from_table(table: pl.DataFrame, ids: pl.Series) -> NDArray[Any]:
    """After the ids comes one column of lists, or one column for each dimension."""
    hint = "Give ids in the first column, and then one list of numbers or one column for each number."
    if table.width < 2 or table.is_empty():
        raise refusal("", "The table of vectors has no vectors.", hint)
    try:
        names, numbers = table.to_series().cast(pl.String), table[:, 1:]
        _refuse_any(names.is_duplicated().to_numpy(), names, "", "It has more than one vector.")
        places = codes_in(ids, names)
        _refuse_any(places == NONE, ids, "", "It has no vector.")
        numbers = numbers[places]
        if numbers.width > 1 or not numbers.dtypes[0].is_nested():
            return numbers.cast(pl.Float64, strict=False).to_numpy()
        lists = numbers.to_series().cast(pl.List(pl.Float32))
        lengths = lists.list.len().fill_null(0).to_numpy()
        usual = int(np.bincount(lengths, minlength=1).argmax())
        _refuse_any(lengths != usual, ids, "", f"Its vector does not have {usual:,} numbers like the rest.")
        return lists.list.to_array(usual).to_numpy()
    except pl.exceptions.PolarsError as error:
        raise refusal("", "The table of vectors holds something other than numbers.", hint) from error


def _refuse_any(wrong: Flags, ids: pl.Series, file: str | Path, cause: str) -> None:
    if len(cases := np.flatnonzero(wrong)):
        hint = "Every case needs one usable vector."
        faults = [Fault(f"case {quoted(str(name))}", cause, hint) for name in ids.gather(cases[:MAX_FAULTS])]
        raise InputError(file, faults, len(cases))
