"""Lists and tables with a row for each file of a folder, such as `metadata.csv`. Rows follow their files."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import InputError, refusal
from inspector.base.words import quoted
from inspector.data.files import is_inert, stem_of
from inspector.data.layouts.homes import Home
from inspector.data.layouts.listing import DatasetSource
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.layouts.samples import Samples
from inspector.data.layouts.table_files import LIST_SUFFIXES
from inspector.data.names import PARTITION, names_partition, partition_in
from inspector.data.tables import columns, read_table
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import Dialect, TableHints, TextTable, numbered_places

# Hugging Face and Roboflow write these. They are never cases, even among files of their own type.
USUAL_INDEX = r"(^|/)(metadata\.(csv|jsonl|parquet)|_(classes|annotations)\.csv)$"
_MAX_TRIED = 100  # More such files than this are labels that have lost their cases.
Moves = Mapping[
    int, Mapping[str, str]
]  # For each row that gets new paths, the new path of each of its files.


@dataclass(frozen=True, eq=False)
class FileIndex:
    """`cases` has the case that each row of the table names. `partition` is None in an index of all."""

    name: str
    file: InputFile
    table: TextTable
    cases: Sequence[int | None]
    partition: str | None
    column: str  # the one that names the files


@dataclass(frozen=True, eq=False)
class _Names:
    samples: Samples

    @cached_property
    def _rows(self) -> dict[str, list[tuple[int, str, str]]]:
        rows: dict[str, list[tuple[int, str, str]]] = {}
        for row, (path, partition) in enumerate(self.samples.cases.select("path", "partition").iter_rows()):
            name = posixpath.basename(path)
            for key in {name, stem_of(name)}:
                rows.setdefault(key, []).append((row, path, partition))
        return rows

    def case_of(self, cell: str, partition: str | None, is_line: bool) -> int | None:
        """The one case that a cell names. A line can go on after the path, which may hold spaces."""
        text = cell.strip().replace("\\", "/")
        ends = [found.start() for found in re.finditer(r"[\s,;:|]|$", text)] if is_line else [len(text)]
        for name in (text[:end] for end in ends):
            rows = self._rows.get(posixpath.basename(name), [])
            fits = [
                (_shared_steps(name, path), row)
                for row, path, own in rows
                if partition in (None, own) and not _is_elsewhere(name, path)
            ]
            best = sorted(fits, reverse=True)[:2]
            if best and (len(best) == 1 or best[0][0] > best[1][0]):
                return best[0][1]
        return None


def _shared_steps(first: str, second: str) -> int:
    """How many folders the two paths end with alike."""
    steps = [path.split("/")[-2::-1] for path in (first, second)]
    return len(posixpath.commonprefix(steps))


def _is_elsewhere(name: str, path: str) -> bool:
    """`test/1.jpg` is not `train/1.jpg`."""
    theirs, ours = (
        {step for step in each.split("/")[-4:-1] if names_partition(step)} for each in (name, path)
    )
    return bool(theirs and ours and theirs.isdisjoint(ours))


def find_indexes(
    source: DatasetSource, candidates: Sequence[str], samples: Samples, homes: Sequence[Home]
) -> list[FileIndex]:
    """Those of the files whose rows each name a case. Any other stays unexplained."""
    names, indexes = _Names(samples), []
    tables = [name for name in candidates if source.is_table(source.path / name) and not is_inert(name)]
    for name in tables[:_MAX_TRIED]:
        with suppress(InputError):
            file = open_source(source.path / name, source.options.encoding)
            if index := _as_index(name, file, names, _partition_of(name, homes)):
                indexes.append(index)
    return indexes


def index_columns(indexes: Sequence[FileIndex], taken: Collection[str], count: int) -> list[pl.Series]:
    """What the tables with one row for each case say of it, such as its patient. `count` is that of cases."""
    values: dict[str, dict[int | None, str | None]] = {}
    for index in indexes:
        table = index.table
        if not table.has_header or len(set(index.cases)) < len(index.cases):
            continue
        others = {*taken, index.column, *table.binary, *columns.usual_columns(table.cells.columns, PARTITION)}
        for name in (name for name in table.cells.columns if name not in others):
            if not table.column(name).str.contains(columns.FILE_NAME).all():
                values.setdefault(name, {}).update(zip(index.cases, table.column(name), strict=True))
    return [pl.Series(name, list(map(cells.get, range(count))), pl.String) for name, cells in values.items()]


def _partition_of(name: str, homes: Sequence[Home]) -> str | None:
    word = partition_in(name)
    inside = (home for home in homes if home.folder and name.startswith(f"{home.folder}/"))
    named = (home for home in homes if word and _short(word) == _short(home.partition))
    return next((home.partition for home in (*inside, *named)), None)


def _short(partition: str) -> str:
    """The same for `val` and `validation`."""
    return re.sub(r"(?<=[a-z]{3})[a-z]+", "", partition.lower())


def _as_index(name: str, file: InputFile, names: _Names, partition: str | None) -> FileIndex | None:
    is_list, is_usual = file.suffix in LIST_SUFFIXES, bool(re.search(USUAL_INDEX, name))
    for table in [_lines(file)] if is_list else _tables(file, is_usual):
        for column in table.cells.columns:
            cells = table.column(column).fill_null("")
            # Plain numbers can match the names of files by chance.
            if cells.is_empty() or cells[:20].str.contains(r"^\s*\d{1,3}(\s|$)").all():
                continue
            if not any(names.case_of(cell, partition, is_list) is not None for cell in cells[:20]):
                continue
            cases = [names.case_of(cell, partition, is_list) for cell in cells]
            if (is_usual or None not in cases) and _agrees(table, cases, names.samples):
                return FileIndex(name, file, table, cases, partition, column)
    return None


def _tables(file: InputFile, is_usual: bool) -> list[TextTable]:
    """Read without a header, a table fits only if its first row names a case too."""
    hints = TableHints(frozenset(), limits.MAX_CASES, is_wide=False)
    headers = (True,) if is_usual or not file.is_text or file.is_json else (False, True)
    return [read_table(file, replace(hints, header=header)) for header in headers]


def _lines(file: InputFile) -> TextTable:
    lines = pl.Series("line", file.unix_text.split("\n"))
    is_filled = lines.str.contains(r"[^\s\x1a]")
    places = numbered_places("line", len(lines)).filter(is_filled)
    cells = lines.filter(is_filled).to_frame()
    return TextTable(str(file.path), cells, places, False, dialect=Dialect("\x1f"), positions={"line": 0})


def _agrees(table: TextTable, cases: Sequence[int | None], samples: Samples) -> bool:
    """A table that puts the files in other partitions than their folders do is a split of its own."""
    own = samples.cases["partition"].gather(pl.Series(cases, dtype=pl.Int64))
    stated = columns.usual_columns(table.cells.columns, PARTITION)
    return all((table.column(name) == own).all() for name in stated)


def write_indexes(
    indexes: Sequence[FileIndex],
    homes: Sequence[Home],
    correction: Correction,
    moves: Moves,
    output: DatasetOutput,
) -> None:
    """Each row goes where its file goes, and gets the file's new path. `homes` includes any new ones."""
    targets: dict[str, list[TakenRows]] = {}
    for index in indexes:
        rows: dict[str, list[int]] = {}
        edits = {}
        for at, case in enumerate(index.cases):
            after = index.partition if case is None else correction.after[case]
            if case is not None and after is None:
                continue
            rows.setdefault(name := _name_in(index, after, homes), []).append(at)
            if case is not None and case in moves:
                paths = {_from(index.name, old): _from(name, new) for old, new in moves[case].items()}
                edits[at] = _edited(index.table, at, case, correction, paths)
        for name, taken in rows.items():
            added = TakenRows(index.table, index.file, taken, edits)
            targets.setdefault(name, []).insert(0 if name == index.name else len(indexes), added)
    existing = {index.name: index for index in indexes}
    kept = set(correction.partitions(home.partition for home in homes))
    for name in {*targets, *existing}:
        parts, own = targets.get(name, []), existing.get(name)
        if own and not any(part.table is own.table for part in parts):
            parts = [TakenRows(own.table, own.file, []), *parts]
        if own is None and output.copies(output.root / name):
            cause = (
                f"Rows of {quoted(Path(parts[0].table.file).name)} "
                "would move into it, but it does not list its files."
            )
            raise refusal(
                output.root / name, cause, "Correct it, or exclude the cases in place of moving them."
            )
        first = parts[0]
        if (name not in targets and own and own.partition not in (None, *kept)) or (
            name not in targets and own and _lies_in_unsplit_root(own) and correction.is_new_split
        ):
            output.drop([output.root / name])
        elif not own or len(parts) > 1 or first.edits or len(first.rows) < len(own.cases):
            output.write(output.root / name, rewritten(first, parts[1:]))


def _lies_in_unsplit_root(index: FileIndex) -> bool:
    return index.partition is None and re.match(USUAL_INDEX, index.name) is not None


def _name_in(index: FileIndex, partition: str | None, homes: Sequence[Home]) -> str:
    """The file that lists the same things for another partition."""
    if partition in (None, index.partition):
        return index.name
    own = next((home for home in homes if home.folder and index.name.startswith(f"{home.folder}/")), None)
    if own or (_lies_in_unsplit_root(index) and any(not home.folder for home in homes)):
        part, folder = (own.part, own.folder) if own else ("", ".")
        theirs = next(home for home in homes if (home.partition, home.part) == (partition, part))
        inside = posixpath.relpath(index.name, folder)
        return posixpath.join(theirs.folder, _with_word(inside, str(partition)))
    return index.name if index.partition is None else _with_word(index.name, str(partition))


def _from(index: str, path: str) -> str:
    """The path from the index's folder, if the file lies there."""
    return path.removeprefix(posixpath.join(posixpath.dirname(index), ""))


def _with_word(name: str, partition: str) -> str:
    word = partition_in(name)
    return name.replace(word, partition_in(partition) or partition, 1) if word else name


def _edited(
    table: TextTable, at: int, case: int, correction: Correction, paths: Mapping[str, str]
) -> dict[str, str]:
    edits = {}
    for name, cell in table.cells.row(at, named=True).items():
        text = correction.after[case] if cell == correction.before[case] else cell
        for old, new in paths.items() if text and name not in table.binary else ():
            text = _with_new_path(str(text), old, new)
        if text != cell:
            edits[name] = str(text)
    return edits


def _with_new_path(text: str, old: str, new: str) -> str:
    """A list may give any end of a path, with either kind of slash, and with or without the suffix."""
    for before, after in ((old, new), (stem_of(old), stem_of(new))):
        steps, new_steps = before.split("/"), after.split("/")
        for length, slash in product(range(len(steps), 0, -1), "/\\"):
            pattern = rf"(?<![^\s,;|/\\]){re.escape(slash.join(steps[-length:]))}(?![^\s,;:|])"
            if found := re.search(pattern, text):
                tail = (
                    new_steps
                    if slash.join(steps[-length:]) == slash.join(old.split("/"))
                    else new_steps[-length:]
                )
                return text[: found.start()] + slash.join(tail) + text[found.end() :]
    return text
