"""A table, or several shards, for each partition: how rows move among the files."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.data.layouts.output import Correction, DatasetOutput, folder_name
from inspector.data.layouts.table_files import TableFile
from inspector.data.names import union_parts
from inspector.data.tables.class_labels import renumbered
from inspector.data.tables.columns import respelled
from inspector.data.tables.input_file import InputFile, unpacked_name
from inspector.data.tables.rewrite import TakenRows, rewritten
from inspector.data.tables.text_table import TextTable

TableOpener = Callable[[Path], tuple[InputFile, TextTable]]


@dataclass(frozen=True, eq=False)
class PartitionTables:
    """`open` reads one file again, so that only a shard or two are in memory at a time."""

    files: Sequence[TableFile]
    unions: Sequence[TableFile]
    open: TableOpener

    def write(self, correction: Correction, output: DatasetOutput) -> None:
        if correction.is_new_split:
            self._write_new_split(correction, output)
            return
        for file in self.files:
            origins = [each.rows for each in self.files if self._target(each, file.partition) is file]
            arriving = [
                row for row in correction.arriving(file.partition) if any(row in each for each in origins)
            ]
            if arriving or correction.touches(file.rows):
                kept = self._taken(file, correction.staying(file.rows), correction, file)
                output.write(
                    file.path, rewritten(kept, self._added(arriving, correction, file, kept, output))
                )
        for union in self.unions if not correction.is_empty else ():
            parts = union_parts(union.partition, self._last)
            rows = [row for row, after in enumerate(correction.after) if after in parts]
            kept = self._taken(union, [], correction, union)
            output.write(union.path, rewritten(kept, self._added(rows, correction, union, kept, output)))

    def _target(self, origin: TableFile, partition: str) -> TableFile:
        """The shard of the same name, which may stand for a class as `pos.fasta` does, or else the last."""
        return self._by_name.get((partition, _shard_name(origin)), self._last[partition])

    @cached_property
    def _last(self) -> dict[str, TableFile]:
        return {file.partition: file for file in self.files}

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], TableFile]:
        return {(file.partition, _shard_name(file)): file for file in self.files}

    def _write_new_split(self, correction: Correction, output: DatasetOutput) -> None:
        """Each partition gets one file or, if the source has shards, one for each of those."""
        model = max(self.files, key=lambda file: len(file.columns))
        if output.copies(model.path.with_name("state.json")):
            cause = "The folder was written by save_to_disk, whose files cannot get new partitions."
            raise refusal(output.root, cause, "Save it with to_parquet, and divide that.")
        output.drop(file.path for file in (*self.files, *self.unions))
        is_sharded = len({file.partition for file in self.files}) < len(self.files)
        for partition in correction.partitions(()):
            members = [row for row, after in enumerate(correction.after) if after == partition]
            shards = (
                [[row for row in members if row in file.rows] for file in self.files]
                if is_sharded
                else [members]
            )
            shards = list(filter(None, shards))
            folder_name(partition, "partition", output.root)
            for number, rows in enumerate(shards):
                name = _new_name(output.name_of(model.path), model.partition, partition, number, len(shards))
                target = replace(model, path=output.root / name, partition=partition)
                empty = self._taken(model, [], correction, model)
                output.write(
                    target.path, rewritten(empty, self._added(rows, correction, target, empty, output))
                )
                output.split_files.setdefault(partition, []).append(name)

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
                assert kept.file is not None
                taken, columns = (
                    renumbered(taken, kept.file) if taken.file and not taken.file.is_text else (taken, [])
                )
                output.renumbered.update(columns)
                yield taken

    def _taken(
        self, file: TableFile, rows: Sequence[int], correction: Correction, target: TableFile
    ) -> TakenRows:
        opened, table = self.open(file.path)
        edits = correction.edits_within(file.rows)
        own = respelled(list({name for cells in edits.values() for name in cells}), table.cells.columns)
        edits = {row: {own.get(name, name): cells[name] for name in cells} for row, cells in edits.items()}
        taken = TakenRows(table, opened, [row - file.rows.start for row in rows], edits)
        for name in {name for cells in taken.edits.values() for name in cells}.difference(
            table.cells.columns
        ):
            raise refusal(
                file.path,
                f"The table has no column {listed([name])} for a new label.",
                "Add it, and import again.",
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
        aliases = respelled(table.cells.columns, target.columns)
        if file.id and target.id and file.id != target.id:
            aliases[file.id] = target.id
        return replace(taken, aliases=aliases)


def _shard_name(file: TableFile) -> str:
    """Without the partition, and without the number of a shard that is only one of a series."""
    folder = file.path.parent.name
    name = f"{'' if folder == file.partition else folder}/{file.path.name.replace(file.partition, '')}"
    return re.sub(r"\d+-of-\d+(-\w+)?|(?i:part|shard|chunk)[-_]?\d+|\d{4,}", "", name)


def _new_name(model: str, old: str, new: str, shard: int, count: int) -> str:
    """A path like `model`, which is that of a file of the partition `old`."""
    *folders, name = model.split("/")
    plain = unpacked_name(Path(name))
    suffix = plain.suffix + name.removeprefix(plain.name) if plain.suffix[1:] != old else ".txt"
    number = f"-{shard:05}-of-{count:05}" if count > 1 or "-of-" in name else ""
    return "/".join([*(new if step == old else step for step in folders), new + number + suffix])
