"""A table, or several shards, for each partition: which files those are, and how rows move among them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, shown
from inspector.data.layouts.listing import DatasetSource, short_digest
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.names import names_partition, partition_word, union_parts
from inspector.data.tables.input_file import InputFile, storable, unpacked_name
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import Note, TextTable

LIST_SUFFIXES = (".txt", ".lst", ".list")
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$|[-_.](part|shard|chunk)[-_]?\d+$|(?<!fold)[-_.]\d{4,}$")
_SHARD_NAME = re.compile(r"(?i)(data|part|shard|chunk)([-_.]?\d.*)?$")
_ONLY_TABLES = (".parquet", ".pq", ".arrow", ".feather", ".jsonl", ".ndjson")
_BOOKKEEPING = ("state.json", "dataset_info.json", "dataset_dict.json", "dataset_infos.json", "_SUCCESS")


@dataclass(frozen=True)
class TableFile:
    path: Path
    partition: str
    rows: range = range(0)  # its rows in the listing
    id: str | None = None  # its own name for the id column
    is_picked: bool = False


def partition_of(table: Path) -> str:
    return storable(_SHARD.sub("", unpacked_name(table).stem))


def table_files(source: DatasetSource) -> list[TableFile]:
    """Those that --file picks, or else those in the folder, or else those in one place below it."""
    if source.picked:
        files = [
            TableFile(source.path / name, part, is_picked=True)
            for part, names in source.picked.items()
            for name in names
        ]
        return files if all(source.is_table(file.path) for file in files) else []
    own = [TableFile(path, partition_of(path)) for path in source.tables]
    if sum(names_partition(file.partition) for file in own) > 1:
        return own
    places = _places_below(source)
    if len(places) > 1:
        cause = f"Holds a set of tables in each of {listed([place or '.' for place in places])}."
        raise refusal(
            source.path,
            cause,
            f"Give one of those folders, or pick files with {option('file', 'PARTITION=GLOB')}.",
        )
    return next(iter(places.values()), own)


def _places_below(source: DatasetSource) -> dict[str, list[TableFile]]:
    """A table is named after its partition, or lies with other shards in a folder that is."""
    folders: dict[str, list[str]] = {}
    for path in source.files:
        folder, _, name = path.rpartition("/")
        if folder and name not in _BOOKKEEPING:
            folders.setdefault(folder, []).append(name)
    places: dict[str, list[TableFile]] = {}
    is_saved = (source.path / "dataset_dict.json").is_file()
    for folder, names in folders.items():
        *above, last = folder.split("/")
        paths = (source.path / folder / name for name in names)
        if any(map(names_partition, above)):
            continue
        if names_partition(last) or is_saved:
            if all(_is_shard(source, path) for path in paths):
                places.setdefault("/".join(above), []).extend(
                    TableFile(source.path / folder / name, last) for name in names
                )
        else:
            named = (source.path / folder / name for name in names if partition_word(name))
            places.setdefault(folder, []).extend(
                TableFile(path, partition_of(path)) for path in named if source.is_table(path)
            )
    return {place: files for place, files in places.items() if len({file.partition for file in files}) > 1}


def _is_shard(source: DatasetSource, path: Path) -> bool:
    """A CSV or text file with any other name is taken as one case."""
    name = unpacked_name(path)
    is_named_so = (
        _SHARD_NAME.match(name.stem) or "-of-" in name.stem or partition_of(path) == path.parent.name
    )
    return (
        source.is_table(path) and name.suffix != ".txt" and bool(name.suffix in _ONLY_TABLES or is_named_so)
    )


def without_unions(files: Sequence[TableFile]) -> tuple[list[TableFile], list[TableFile]]:
    """The partitions' files, and those such as `trainval.txt` that only join two of them."""
    names = {file.partition for file in files}
    unions = [file for file in files if not file.is_picked and len(union_parts(file.partition, names)) > 1]
    return [file for file in files if file not in unions], unions


@dataclass(frozen=True, eq=False)
class PartitionTables:
    """`open` reads one file again, so that only a shard or two are in memory at a time."""

    files: Sequence[TableFile]
    unions: Sequence[TableFile]
    open: Callable[[Path], tuple[InputFile, TextTable]]

    def union_notes(self) -> list[Note]:
        """A union with other rows than its parts could hide a leak, and `write` would lose those rows."""
        notes = []
        for union in self.unions:
            parts = union_parts(union.partition, dict.fromkeys(file.partition for file in self.files))
            size = sum(len(file.rows) for file in self.files if file.partition in parts)
            if (own := self.open(union.path)[1].cells.height) != size:
                cause = f"Is named as the union of {listed(parts)}, but has {own:,} rows to their {size:,}."
                raise refusal(
                    union.path, cause, f"Pick the partitions with {option('file', 'PARTITION=GLOB')}."
                )
            notes.append(Note(f"{shown(union.partition)} is the union of {listed(parts)}."))
        return notes

    def write(self, correction: Correction, output: DatasetOutput) -> None:
        last = {file.partition: file for file in self.files}
        for file in self.files:
            arriving = correction.arriving(file.partition) if file is last[file.partition] else []
            if arriving or correction.touches(file.rows):
                kept = self._taken(file, correction.staying(file.rows), correction, file)
                output.write(
                    file.path, rewritten(kept, self._added(arriving, correction, file, kept, output))
                )
        for union in self.unions if not correction.is_empty else ():
            parts = union_parts(union.partition, last)
            rows = [row for row, after in enumerate(correction.after) if after in parts]
            kept = self._taken(union, [], correction, union)
            output.write(union.path, rewritten(kept, self._added(rows, correction, union, kept, output)))
        if correction.leaving or correction.edits:
            _write_bookkeeping(self.files, correction, output)

    def _added(
        self,
        rows: Sequence[int],
        correction: Correction,
        target: TableFile,
        kept: TakenRows,
        output: DatasetOutput,
    ) -> Iterator[TakenRows]:
        for file in self.files:
            if own := [row for row in rows if row in file.rows]:
                taken = self._taken(file, own, correction, target)
                names = [taken.aliases.get(name, name) for name in taken.table.cells.columns]
                if lost := [
                    name for name in names if kept.table.cells.width and name not in kept.table.cells.columns
                ]:
                    text = f"Rows moved to {output.name_of(target.path)} lose {listed(lost)}, which it lacks."
                    output.notes.append(text)
                yield taken

    def _taken(
        self, file: TableFile, rows: Sequence[int], correction: Correction, target: TableFile
    ) -> TakenRows:
        opened, table = self.open(file.path)
        taken = TakenRows(
            table, opened, [row - file.rows.start for row in rows], correction.edits_within(file.rows)
        )
        for name in {name for cells in taken.edits.values() for name in cells}.difference(
            table.cells.columns
        ):
            raise refusal(
                file.path, f"Has no column {listed([name])} for a new label.", "Add it, and import again."
            )
        mirrors = [
            name
            for name in table.cells.columns
            if len(table.cells) and (table.column(name) == file.partition).all()
        ]
        if mirrors and target.partition != file.partition:  # a column such as `split` says where a row is
            edits = {
                row: {
                    **taken.edits.get(row, {}),
                    **dict.fromkeys(mirrors, str(correction.after[row + file.rows.start])),
                }
                for row in taken.rows
            }
            taken = replace(taken, edits=edits)
        return (
            replace(taken, aliases={file.id: target.id})
            if file.id and target.id and file.id != target.id
            else taken
        )


def _write_bookkeeping(files: Sequence[TableFile], correction: Correction, output: DatasetOutput) -> None:
    """Hugging Face refuses a repository that states wrong sizes, and keys its caches by a fingerprint."""
    sizes = {name: (size, correction.after.count(name)) for name, size in Counter(correction.before).items()}
    folders = {folder for file in files for folder in file.path.parents if folder.is_relative_to(output.root)}
    for path in (
        folder / name for folder in folders for name in ("README.md", *_BOOKKEEPING[:2], "dataset_infos.json")
    ):
        if output.copies(path):
            with suppress(ValueError):  # then it is not the file that its name suggests
                text = path.read_bytes().decode()
                if (
                    new := _resized_card(text, sizes)
                    if path.suffix == ".md"
                    else _resized_json(text, sizes, correction)
                ) != text:
                    output.write(path, new.encode())


def _resized_card(text: str, sizes: Mapping[str, tuple[int, int]]) -> str:
    for name, (old, new) in sizes.items():
        entry = (
            rf"(?m)(^ *- name: ['\"]?{re.escape(name)}['\"]?\s+(?:num_bytes: \S+\s+)?num_examples: ){old}\b"
        )
        text = re.sub(entry, rf"\g<1>{new}", text)
    return text


def _resized_json(text: str, sizes: Mapping[str, tuple[int, int]], correction: Correction) -> str:
    def corrected(members: dict[str, Any]) -> dict[str, Any]:
        old, new = sizes.get(str(members.get("name")), (-1, -1))
        if members.get("num_examples") == old:
            members["num_examples"] = new
        if "_fingerprint" in members:
            members["_fingerprint"] = short_digest(
                repr((members["_fingerprint"], correction.after, correction.edits)).encode()
            )
        return members

    values = json.loads(text, object_hook=corrected)
    return text if values == json.loads(text) else json.dumps(values, indent=2)
