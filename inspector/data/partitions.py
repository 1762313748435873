"""Partitions from the values of a column, however those are spelled, and the holes that they leave."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.codes import BLANK, codes_in
from inspector.base.errors import Fault, InputError, refusal
from inspector.base.holes import Answer, Hole
from inspector.base.jsonfile import LONE_SURROGATE
from inspector.base.limits import MAX_PARTITIONS
from inspector.base.spelling import command, option
from inspector.base.words import listed, quoted
from inspector.data.names import PARTITION, UNSPLIT, folded, name_key, names_partition, partition_order
from inspector.data.tables.columns import lookalike_warning, loose_key, missing
from inspector.data.tables.grid import HEADER_HINT
from inspector.data.tables.text_table import Note, TextTable, warning

ONE_PARTITION = "one-partition"  # the kind of hole
_SEVERAL = r"^\s*\[.*,.*\]\s*$"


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

    @property
    def filled(self) -> list[str]:
        return [name for name, size in zip(self.names, self.sizes, strict=True) if size]

    @property
    def column(self) -> pl.Series:
        """The partition of each case."""
        return pl.Series(self.names).gather(self.codes)

    def of(self, cases: Indices) -> tuple[str, ...]:
        """The partitions that these cases are in."""
        counts = np.bincount(self.codes[cases].ravel(), minlength=len(self.names))
        return tuple(self.names[code] for code in np.flatnonzero(counts))


def refuse_two_spellings(file: str, partitions: Partitions) -> None:
    """The user must say whether `val` and `valid` are one partition: a wrong guess could hide a leak."""
    spellings: dict[str, list[str]] = {}
    sizes = dict(zip(partitions.names, partitions.sizes, strict=True))
    for name in sorted(sizes, key=lambda name: (-sizes[name], len(name))):
        spellings.setdefault(_meaning(name), []).append(name)
    faults = []
    for first, *others in spellings.values():
        if others:
            parts = [old for old, new in partitions.renamed if new in others]
            joining = " ".join(option("map", f"{old}={first}") for old in parts)
            hint = f"Join them with {joining}, or if they differ give one another name with {option('map')}."
            faults.append(
                Fault("", f"{listed([first, *others])} look like one partition, spelled differently.", hint)
            )
    if faults:
        raise InputError(file, faults)


def partitions_in(table: TextTable, column: str | None, renames: Sequence[tuple[str, str]]) -> Partitions:
    """Values that differ only in letter case or outer spaces are one. With no column, all rows are in one."""
    if column is None:
        return renamed(table.file, [UNSPLIT], np.zeros(table.cells.height, np.int32), renames)
    cells = table.column(column).fill_null("")
    table.refuse_rows(cells.str.contains(BLANK), "The partition is blank.", "Fill it in, or remove the row.")
    table.refuse_rows(
        cells.str.contains(LONE_SURROGATE), "The partition holds half a character.", "Rename it."
    )
    counts = cells.to_frame("spelling").group_by("spelling", maintain_order=True).len()
    if counts.height > MAX_PARTITIONS:
        cause = f"The column {quoted(column)} has more than the limit of {MAX_PARTITIONS:,} partitions."
        raise refusal(table.file, cause, f"Name the right column with {option('partition')}.")
    spellings = counts.sort("len", descending=True, maintain_order=True)["spelling"]
    if spellings.str.contains(_SEVERAL).any():
        table.refuse_rows(
            cells.str.contains(_SEVERAL), "The partition is a list.", "A case is in one partition: keep one."
        )
    if table.has_header and table.is_header_guessed and column in spellings:
        cause = f"The first row could be a case, since {quoted(column)} is a partition too."
        raise refusal(table.file, cause, HEADER_HINT)
    variants: dict[str, list[str]] = {}
    for spelling in spellings:
        variants.setdefault(name_key(spelling), []).append(spelling)
    # The commonest spelling names the partition.
    name_of = {spelling: alike[0].strip() for alike in variants.values() for spelling in alike}
    names = sorted(set(name_of.values()), key=partition_order)
    position = np.array([names.index(name_of[spelling]) for spelling in spellings], np.int32)

    notes = [Note(f"{listed(alike)} are one partition.") for alike in variants.values() if len(alike) > 1]
    found = pl.Series(names, dtype=pl.String)
    notes += lookalike_warning(
        pl.Series(list({_meaning(name): name for name in names}.values())),
        loose_key(pl.first()),
        "partitions",
    )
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
        and len(set(map(_meaning, merged))) > 1
    ]
    if len(final) < 2 <= len(names):
        cause = f"All partitions are merged into {listed(final)}, so no leak could show."
        raise refusal(file, cause, f"A split needs two or more: check {option('map')}.")
    position = np.array([final.index(target) for target in targets], np.int32)
    return Partitions(final, position[codes], tuple(zip(names, targets, strict=True)), (*notes, *merges))


def one_partition_hole(name: str, answers: Sequence[Answer] = ()) -> Hole:
    """The hole for cases that are all in one partition, where no leak could show."""
    state = "The data set has no partitions" if name == UNSPLIT else f"Every case is in {quoted(name)}"
    ways = [
        " ".join(option(*each) for each in answer.options) for answer in answers if len(answer.options) < 6
    ]
    ways = ways or [option("partition"), option("file", "PARTITION=GLOB")]
    return Hole(
        ONE_PARTITION,
        f"{state}, so no leak could show. Divide it with {command('split')} or, if it is divided already, "
        f"say how with {' or '.join(ways)}.",
        tuple(answers),
    )


def partition_column_answers(table: TextTable) -> list[Answer]:
    """An answer for each column whose values are a few usual names of partitions."""
    sample = table.cells.gather_every(table.cells.height // 1000 + 1)
    values = {column.name: column.drop_nulls().unique() for column in sample}
    return [
        Answer(f"The column {quoted(name)} holds the partitions", (("partition", name),))
        for name, each in values.items()
        if len(each) <= 10
        and len({name_key(value) for value in each}) > 1
        and any(map(names_partition, each))
    ]


def may_be_classes(partitions: Partitions, column: str | None) -> list[Hole]:
    """A hole if no partition has a usual name. `column` is the table's own column that holds them."""
    is_named_so = column is not None and folded(column) in PARTITION[0] - {"set", "subset"}
    if is_named_so or len(partitions.names) < 2 or any(map(names_partition, partitions.names)):
        return []
    first = partitions.names[0]
    text = (
        f"{listed(partitions.names)} were taken as partitions, but may be classes. If they are partitions, "
        f"say so by naming one, as in {option('map', f'{first}={first}')}. "
        f"If they are classes, divide the data set with {command('split')}."
    )
    return [Hole("may-be-classes", text, (Answer("They are partitions", (("map", f"{first}={first}"),)),))]


def _targets(file: str, names: Sequence[str], renames: Sequence[tuple[str, str]]) -> list[str]:
    keys = list(map(name_key, names))
    given: dict[int, str] = {}
    for old, new in renames:
        key = name_key(old)
        if key not in keys:
            raise refusal(
                file,
                f"The data set has no partition {quoted(old)}, which {option('map')} names.",
                f"The partitions are {listed(names, 20)}.",
            )
        if pl.Series([new]).str.contains(BLANK)[0]:
            raise refusal(file, f"{option('map')} gives {quoted(old)} a blank name.", "Write OLD=NEW.")
        if (
            given.setdefault(names.index(old) if old in names else keys.index(key), new.strip())
            != new.strip()
        ):
            raise refusal(file, f"{option('map')} gives {quoted(old)} two names.", "Keep one.")
    # `--map test=reserved` holds for `Test` too, unless that has a name of its own.
    by_key = {keys[index]: new for index, new in given.items()}
    given = {index: given.get(index, by_key[key]) for index, key in enumerate(keys) if key in by_key}
    # `--map val=Train` means the partition `train`.
    spelling = {
        key: name for index, (key, name) in enumerate(zip(keys, names, strict=True)) if index not in given
    }
    return [
        spelling.setdefault(name_key(given[index]), given[index]) if index in given else name
        for index, name in enumerate(names)
    ]


def _meaning(name: str) -> str:
    """A key that is the same for `Valid_2` and `val2`, and for the folds `1` and `1.0`."""
    plain = unicodedata.normalize("NFKC", name_key(name)).rstrip(".")
    short = re.sub(r"(?<=val)id(ation)?|(?<=train)ing|(?<=test)ing|(?<=\d)\.0+$", "", plain)
    return re.sub(r"(?<=[a-z])[\s_-]+", "", short)
