"""Times of cases, and the links between cases that are closer in time than a gap."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Floats, Indices
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.cases import Cases
from inspector.data.tables.columns import named_column
from inspector.evidence.endpoints.filtering import KeptLinks, links_within_groups

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_GAP = re.compile(rf"\s*(\d+\.?\d*(?:e[-+]?\d+)?|\.\d+)\s*({'|'.join(_SECONDS)})?\s*")
_ROUND_GAPS = "1s 2s 5s 10s 30s 1m 2m 5m 10m 30m 1h 2h 6h 12h 1d 2d 7d 14d 30d 90d 365d".split()  # noqa: SIM905
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p")
_YEAR_FIRST = (
    *(f"%Y-%m-%d{clock}" for clock in _CLOCKS),
    *("%Y%m%d %H%M%S%.f", "%Y%m%d%H%M%S", "%Y%m%d"),
)
_DAY_FIRST, _MONTH_FIRST = ([date + clock for clock in _CLOCKS] for date in ("%d-%m-%Y", "%m-%d-%Y"))
_COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?$"
# Patterns for the names of the groups that times give, and for those that depend on the partitions.
TIME_GROUP, MARGIN_GROUP = r": (period|margin) of time \d+$", r": margin of time \d+$"
_ROUNDING = 1 - 1e-9  # so that 0.3 - 0.2 is not less than 0.1


@dataclass(frozen=True, eq=False)
class Times:
    values: Floats  # NaN where a cell cannot be read
    per_second: float | None  # units in a second, where that is known
    are_numbers: bool = False  # the cells are the values themselves
    is_ambiguous: bool = False  # days and months could be either way round

    def gap(self, text: str) -> float:
        """A gap such as `10m` in the units of the values. Raises InputError if it does not suit them."""
        if not (found := _GAP.fullmatch(text)) or not math.isfinite(number := float(found[1])):
            hint = "Write a number, or a length of time such as 30s, 10m, 2h or 7d."
            raise refusal("", f"{option('gap')} cannot be {quoted(text)}.", hint)
        if found[2] and self.per_second:
            return number * _SECONDS[found[2]] * self.per_second
        if found[2]:
            cause = f"The times are numbers with no known unit, so the gap cannot be {quoted(text)}."
            raise refusal("", cause, f"Give {option('gap')} as a plain number, in the column's own unit.")
        if number and not self.are_numbers:
            cause = f"The times are dates or clock times, so the gap {quoted(text)} needs a unit."
            raise refusal("", cause, f"Add s, m, h or d, as in {option('gap', f'{found[1]}m')}.")
        return number

    def round_gap(self, distance: float) -> str:
        """The smallest round gap that is longer than a distance."""
        if self.per_second:
            return next((text for text in _ROUND_GAPS if self.gap(text) > distance), _ROUND_GAPS[-1])
        if not distance:
            return "0"
        power = 10.0 ** math.floor(math.log10(distance))
        return f"{next(step * power for step in (2, 5, 10, 20) if step * power > distance):.12g}"


def are_close(distance: Floats, gap: float) -> Flags:
    """Cases with the same time are close under any gap."""
    close: Flags = (distance < gap * _ROUNDING) | (distance == 0)
    return close


def times_in(cells: pl.Series) -> Times:
    """Read numbers, dates with or without a time, or clock times: whichever fits most cells."""
    cells = cells.str.strip_chars()
    numbers = cells.cast(pl.Float64, strict=False).to_numpy()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    is_number = ~np.isnan(numbers)
    if 2 * is_number.sum() > len(cells) and not cells.filter(is_number).str.contains(_COMPACT_DATE).all():
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        # Unix times of the years 1973 to 2128, in seconds or in a finer unit.
        unit = next((unit for unit in (1, 1e3, 1e6, 1e9) if low > 1e8 * unit and high < 5e9 * unit), None)
        return Times(numbers, unit, are_numbers=True)
    texts = (
        cells.str.replace(r"^(\d{1,4})[/.:](\d\d?)[/.:](\d{4}|\d\d?[ T].*:.*)", "${1}-${2}-${3}")
        .str.replace(r"^(\d{4})[/.](\d\d?)[/.](\d\d?)$", "${1}-${2}-${3}")
        .str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
        .str.replace(r"^(\d\d?:\d\d)", "1970-01-01 ${1}")
        .str.replace(r"(\d)[T_](\d)", "${1} ${2}")
        .str.replace(r" ?(Z|UTC)$", "+00:00")
    )
    has_year_first = texts.str.contains(r"^\d{4}")
    values = _parsed(texts.set(~has_year_first.fill_null(False), None), _YEAR_FIRST)
    others = texts.set(~texts.str.contains(r"^\d\d?-\d\d?-\d{4}").fill_null(False), None)
    days, months = (values.fill_null(_parsed(others, formats)) for formats in (_DAY_FIRST, _MONTH_FIRST))
    is_ambiguous = days.null_count() == months.null_count() and not days.equals(months)
    best = min(days, months, key=pl.Series.null_count)
    return Times(best.cast(pl.Float64).to_numpy(), 1e6, is_ambiguous=is_ambiguous)


def _parsed(texts: pl.Series, formats: tuple[str, ...] | list[str]) -> pl.Series:
    """Microseconds since 1970, by the first format that fits each text."""
    values = pl.repeat(None, len(texts), dtype=pl.Int64, eager=True)
    for each in formats:
        if (left := texts.set(values.is_not_null(), None)).null_count() < len(texts):
            parsed = left.str.to_datetime(each, time_unit="us", strict=False)
            values = values.fill_null(parsed.dt.epoch("us"))
    return values


def case_times(cases: Cases, column: str) -> Times:
    """Raises InputError, with the rows, unless every case has a time that can be read in one way."""
    table = cases.table
    column = named_column(table.file, table.cells.columns, column, "time")
    times = times_in(table.column(column).fill_null(""))
    hint = "Write a number, or a date such as 2024-03-31 or 2024-03-31 14:05:00."
    table.refuse_rows(
        pl.Series(np.isnan(times.values)), f"The time in {quoted(column)} cannot be read.", hint
    )
    if times.is_ambiguous:
        cause = f"The dates in {quoted(column)} could have the day or the month first."
        raise refusal(table.file, cause, "Write them with the year first, such as 2024-03-31.")
    return times


def time_groups(cases: Cases, column: str, gap: str | None) -> KeptLinks:
    """The links that `--time` and `--gap` ask for."""
    times = case_times(cases, column)
    if gap is None:
        cause = f"{option('time')} needs a gap, which says how close is too close."
        raise refusal("", cause, f"Add one, such as {option('gap', '10' if times.are_numbers else '10m')}.")
    return close_in_time(cases, times.values, times.gap(gap))


def close_in_time(cases: Cases, times: Floats, gap: float) -> KeptLinks:
    """Groups that join every two cases closer than the gap, with links that grow only as the cases do.

    Time is cut into stretches as long as the gap. Each is a group, and is tied to the next if their nearest
    cases are close, which gives the right components. Then, for each two partitions, the cases that are close
    to a case of the other one form a group for each unbroken run, so a repair must clear the whole margin.
    """
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))].astype(np.int32)
    times, sides = times[order], cases.partitions.codes[order]
    stretch = np.floor((times - times[0]) / (gap * _ROUNDING)) if gap else times
    is_first = np.diff(stretch, prepend=-np.inf) > 0
    ties = np.flatnonzero(is_first & are_close(np.diff(times, prepend=-np.inf), gap))
    rows: list[Indices] = [np.arange(len(times)), np.column_stack([ties - 1, ties]).ravel()]
    starts = [is_first, np.tile([True, False], len(ties))]
    pair, near = _near_another_partition(times, sides, gap)
    rows.append(near)
    starts.append((np.diff(pair, prepend=-1) > 0) | ~are_close(np.diff(times[near], prepend=-np.inf), gap))
    group = pl.Series(np.concatenate(starts).cumsum()).cast(pl.String)
    kind = pl.Series(["period", "margin"]).gather(np.repeat([0, 0, 1], list(map(len, rows))))
    members = pl.DataFrame({"group": kind + " of time " + group, "case": order[np.concatenate(rows)]})
    return replace(links_within_groups(members, cases), reached=cases.partitions.of(order))


def distance_to(times: Floats, others: Floats) -> Floats:
    """From each time to the nearest of some others, which are sorted."""
    padded = np.concatenate([[-np.inf], others, [np.inf]])
    after = np.searchsorted(padded, times)
    distance: Floats = np.minimum(padded[after] - times, times - padded[after - 1])
    return distance


def _near_another_partition(times: Floats, sides: Indices, gap: float) -> tuple[Indices, Indices]:
    """Each pair of partitions as one number, with each row of one that is close to the other, sorted."""
    pairs, rows, sides = [], [], sides.astype(np.int64)
    for side in np.unique(sides):
        near = np.flatnonzero((sides != side) & are_close(distance_to(times, times[sides == side]), gap))
        pairs.append(np.minimum(sides[near], side) << 32 | np.maximum(sides[near], side))
        rows.append(near)
    pair, row = np.concatenate(pairs), np.concatenate(rows)
    order = np.lexsort((row, pair))
    return pair[order], row[order]
