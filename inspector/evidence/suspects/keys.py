"""The keys that cases may share: parts of their names, their folders, their columns and their times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.words import free_name, quoted
from inspector.data import names
from inspector.data.tables.columns import PLACEHOLDERS, usual_columns
from inspector.evidence.groups import captured
from inspector.evidence.times import Times, times_in

_SEPARATORS = "-_ ."
_MAX_PARTS = 8  # of a name
_MAX_COLUMNS = 40  # that are tested against the data, besides those that are named as a source
_MAX_VALUE_LENGTH = 200
_SOURCE_IN_NAME = rf"(?i)(?:^|[^a-z])({names.SOURCE_WORDS}|sub)[-_ ]?\d+[^\d.]"
_FRACTION = re.compile(r"\s*[-+]?\d*\.\d*[1-9]")
_DATE = re.compile(r"\s*(\d{1,4}[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d\d?:\d\d|\d{4}:\d\d:|(19|20)\d{6})")
_COMPOUND_ID = re.compile(r"(?=.*\d)(?![-+]?[\d.]+([eE][-+]?\d+)?$)\S{3,200}")


@dataclass(frozen=True, eq=False)
class Key:
    """A value for each case of the sample. Cases with the same value may belong together."""

    name: str
    where: str  # such as: the column "patient"
    option: str  # that makes groups of it: group, group-from or time
    argument: str  # of that option
    codes: Indices  # NONE for no value
    is_named: bool = False  # its name says that it is a person or a source
    is_last_resort: bool = False  # it counts only if nothing else is suspected
    times: Times | None = None
    id_column: str | None = None  # which must be named as the ids, for the pattern to apply to it


def codes_of(values: pl.Series) -> Indices:
    """Number the values in the order in which they first occur, so that equal keys have equal codes."""
    ranks = values.rank("dense").fill_null(0).to_numpy()
    first = np.full(int(ranks.max(initial=0)) + 1, len(ranks))
    np.minimum.at(first, ranks, np.arange(len(ranks)))
    codes: Indices = np.append(NONE, first[1:].argsort().argsort()).astype(np.int32)[ranks]
    return codes


def column_keys(cells: pl.DataFrame, are_comparable: bool) -> Iterator[Key]:
    """Columns of names or whole numbers. Measurements, prose and labels are no keys.

    Where cases cannot be compared with each other, only a column's name can make it a suspect.
    """
    labels, untested = set(usual_columns(cells.columns, names.LABEL)), _MAX_COLUMNS * are_comparable
    for column in (column for column in cells if column.name not in labels):
        name, is_named, first = column.name, names.is_source_column(column.name), _first_cells(column)
        if not first or 2 * sum(len(cell) > _MAX_VALUE_LENGTH for cell in first) > len(first):
            continue
        if not is_named and (not untested or any(map(_FRACTION.match, first))):
            continue
        untested -= not is_named
        values = column.alias("").str.strip_chars()
        values = values.set(values.str.to_lowercase().is_in(["", *PLACEHOLDERS]).fill_null(True), None)
        yield Key(name, f"the column {quoted(name)}", "group", name, codes_of(values), is_named)


def time_keys(cells: pl.DataFrame) -> Iterator[Key]:
    """Columns of dates, and columns of numbers that are named as times."""
    for column in cells:
        name, is_named, first = column.name, names.is_time_column(column.name), _first_cells(column)
        if is_named or 2 * sum(_DATE.match(cell) is not None for cell in first) > len(first):
            times = times_in(column.alias("").fill_null(""))
            if np.isnan(times.values).mean() < 0.1 and (is_named or not times.are_numbers):
                codes = codes_of(pl.Series(times.values, nan_to_null=True))
                yield Key(name, f"the column {quoted(name)}", "time", name, codes, times=times)


def id_keys(cells: pl.DataFrame) -> Iterator[Key]:
    """For a table that has no ids: the parts of a column such as `MouseID`, which could be its ids."""
    for column in cells:
        first = _first_cells(column)
        if first and all(map(_COMPOUND_ID.fullmatch, first)) and not all(map(_DATE.match, first)):
            values = column.alias("")
            if not values.null_count() and values.is_unique().all():
                keys = name_keys([values], f"names in {quoted(column.name)}", are_files=False)
                yield from (replace(key, id_column=column.name) for key in keys)
                return


def _first_cells(column: pl.Series) -> list[str]:
    return [cell for cell in column[:50].to_list() if cell]


def name_keys(sources: list[pl.Series], whose: str, are_files: bool) -> Iterator[Key]:
    """`sources` are the ids and the paths, as `--group-from` reads them."""
    seen: set[bytes] = set()
    taken: set[str] = set()
    for name, where, pattern in (each for source in sources for each in _patterns(source, whose, are_files)):
        values = captured(sources, pattern)
        codes = codes_of(values)
        if codes.tobytes() in seen or values.drop_nulls().is_unique().all():
            continue
        seen.add(codes.tobytes())
        if name == "name":  # by how many words it has, which does not depend on what else was found
            name = f"name-{values.drop_nulls().str.count_matches(r'[^-_ .]+').mode().min()!s}"
        taken.add(name := free_name(name, taken))
        is_named = re.fullmatch(f"{names.SOURCE_WORDS}|sub", name) is not None
        yield Key(name, where, "group-from", pattern, codes, is_named, name.startswith("sequence"))


def _patterns(source: pl.Series, whose: str, are_files: bool) -> Iterator[tuple[str, str, str]]:
    """A name, a description and a pattern for each part of the names. The plainest patterns come first."""
    source = source.drop_nulls()
    slash = r"/\\" if source.str.contains("\\", literal=True).any() else "/"
    mark, other = f"[{slash}]" if slash[1:] else slash, f"[^{slash}]"
    start, end = f"(?:^|{mark})", f"{other}*$"
    words = source.str.extract(_SOURCE_IN_NAME)
    if _mostly(words.is_not_null()):
        word = str(words.drop_nulls().mode().min())
        yield word.lower(), f"the {word.lower()} in the {whose}", rf"({word}[-_ ]?\d+)"
    last = source.str.extract(f"({end[:-1]})$")
    if are_files:
        last = last.str.replace(r"\.\w+$", ".")
    counts = (
        {
            each: min(int(np.median(last.str.count_matches(each, literal=True))), _MAX_PARTS)
            for each in _SEPARATORS
        }
        if len(last)
        else {}
    )
    parts = [
        (count, rf"\{each}" if each == "." else each, f"[^{slash}{each}]")
        for count in range(_MAX_PARTS)
        for each in counts
        if count < counts[each]
    ]
    for count, separator, inner in parts:
        before = f"(?:{inner}*{separator}){{{count}}}" if count else ""
        yield "name", f"the start of the {whose}", f"{start}({before}{inner}+){separator}{end}"
    yield "name", f"the start of the {whose}", rf"{start}([^{slash}\d]*\d+){end}"
    to_last_number = rf"\d+[^{slash}\d]*(?:\.\w+)?$"
    yield "name", f"the start of the {whose}", rf"{start}({other}*?[^{slash}\d]){to_last_number}"
    for count, separator, inner in parts:
        pattern = f"{start}(?:{inner}*{separator}){{{count + 1}}}([^.{inner[2:]}+){end}"
        yield f"name-part-{count + 2}", f"part {count + 2} of the {whose}", pattern
    yield "folder", "the folder", f"({other}+){mark}{end}"
    yield "folder-path", "the last two folders", f"({other}+{mark}{other}+){mark}{end}"
    yield "outer-folder", "the folder above the last", f"({other}+){mark}{other}+{mark}{end}"
    for digits in (2, 1) if are_files else ():  # frames that have a running number and nothing else
        pattern = rf"{start}({other}*?\d)\d{{{digits}}}[^{slash}\d]*(?:\.\w+)?$"
        yield f"sequence-{10**digits}", f"each run of {10**digits} numbers in the {whose}", pattern


def _mostly(flags: pl.Series) -> bool:
    return 2 * flags.sum() > len(flags)
