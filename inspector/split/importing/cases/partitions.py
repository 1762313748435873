"""From the spellings in a column to partitions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.errors import refusal
from inspector.base.jsonfile import LONE_SURROGATE
from inspector.base.words import counted, listed, quoted
from inspector.split.codes import codes_in
from inspector.split.importing.cells import evaluated, lookalikes, loosely, missing, tidy
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.tables.table import Table
from inspector.split.model import BLANK

MOST_PARTITIONS = 1_000
_USUAL_ORDER = ("train", "development", "dev", "val", "test", "eval", "hold", "reserved")


@dataclass(frozen=True, eq=False)
class Partitions:
    names: tuple[str, ...]
    codes: Indices
    # Each name in the source, with its name here.
    renamed: tuple[tuple[str, str], ...]
    notes: tuple[Note, ...]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.codes, minlength=len(self.names)).tolist())


def is_usual_partition(name: str) -> bool:
    return name.casefold().startswith((*_USUAL_ORDER, "fold"))


def partitions_in(table: Table, column: str, renames: Sequence[tuple[str, str]]) -> Partitions:
    cells = table.cells[column].fill_null("")
    table.refuse_rows(cells.str.contains(BLANK), "The partition is blank.", "Fill it in, or remove the row.")
    table.refuse_rows(
        cells.str.contains(LONE_SURROGATE), "The partition holds half a character.", "Rename it."
    )
    counts = cells.to_frame("spelling").group_by("spelling", maintain_order=True).len()
    if counts.height > MOST_PARTITIONS:
        cause = f"The column {quoted(column)} has more than the limit of {MOST_PARTITIONS:,} partitions."
        raise refusal(table.file, cause, "Name the right column with --partition.")
    spellings = counts.sort("len", descending=True, maintain_order=True)["spelling"]
    variants: dict[str, list[str]] = {}
    for spelling, key in zip(spellings, _keys(spellings), strict=True):
        variants.setdefault(key, []).append(spelling)
    # The commonest spelling names the partition.
    name_of = {spelling: alike[0].strip() for alike in variants.values() for spelling in alike}
    names = sorted(set(name_of.values()), key=_order)
    position = np.array([names.index(name_of[spelling]) for spelling in spellings], np.int32)

    notes = [Note(f"{listed(alike)} are one partition.") for alike in variants.values() if len(alike) > 1]
    found = pl.Series(names, dtype=pl.String)
    notes += lookalikes(found, loosely(pl.first()), "partitions")
    notes += [
        warning(f"{quoted(name)} looks like a missing value, but is taken as a partition.")
        for name in found.filter(missing(found))
    ]
    return renamed(table.file, names, position[codes_in(cells, spellings)], renames, notes)


def renamed(
    file: str,
    names: Sequence[str],
    codes: Indices,
    renames: Sequence[tuple[str, str]],
    notes: Sequence[Note] = (),
) -> Partitions:
    targets = _targets(file, names, renames)
    final = tuple(dict.fromkeys(targets))
    merges = [
        warning(f"{listed(merged)} are merged into {quoted(name)}: leaks between them will not show.")
        for name in final
        if len(merged := [old for old, new in zip(names, targets, strict=True) if new == name]) > 1
    ]
    if len(final) < 2:
        cause = (
            f"Has {counted(len(final), 'partition')}{', ' if final else ''}{listed(final)}, "
            "so no leak could show."
        )
        raise refusal(
            file,
            cause,
            "A split needs two or more: check --map."
            if renames
            else "A split needs two or more: check --partition.",
        )
    position = np.array([final.index(target) for target in targets], np.int32)
    return Partitions(final, position[codes], tuple(zip(names, targets, strict=True)), (*notes, *merges))


def _targets(file: str, names: Sequence[str], renames: Sequence[tuple[str, str]]) -> list[str]:
    keys = _keys(pl.Series(names, dtype=pl.String))
    given: dict[int, str] = {}
    for old, new in renames:
        key = _keys(pl.Series([old]))[0]
        if key not in keys:
            raise refusal(
                file,
                f"Has no partition {quoted(old)}, which --map names.",
                f"The partitions are {listed(names, 20)}.",
            )
        if pl.Series([new]).str.contains(BLANK)[0]:
            raise refusal(file, f"--map gives {quoted(old)} a blank name.", "Write OLD=NEW.")
        if (
            given.setdefault(names.index(old) if old in names else keys.index(key), new.strip())
            != new.strip()
        ):
            raise refusal(file, f"--map gives {quoted(old)} two names.", "Keep one.")
    # `--map val=Train` means the partition `train`, as it would in the table.
    spelling = {
        key: name for index, (key, name) in enumerate(zip(keys, names, strict=True)) if index not in given
    }
    for (index, new), key in zip(
        given.items(), _keys(pl.Series(list(given.values()), dtype=pl.String)), strict=True
    ):
        given[index] = spelling.setdefault(key, new)
    return [given.get(index, name) for index, name in enumerate(names)]


def _keys(spellings: pl.Series) -> list[str]:
    return [key.casefold() for key in evaluated(tidy(pl.first()), spellings)]


def _order(name: str) -> tuple[int, str]:
    """Train before test, and fold 2 before fold 10."""
    lower = name.casefold()
    rank = next(
        (rank for rank, start in enumerate(_USUAL_ORDER) if lower.startswith(start)), len(_USUAL_ORDER)
    )
    return rank, re.sub(r"\d+", lambda digits: digits[0].zfill(20), lower) + name
